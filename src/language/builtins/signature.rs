//! The signatures of built-ins, read from the text that the manual shows.
//!
//! `digits(n: int, base: int = 10) -> [int]` has an optional argument, and `zero -> position` is a constant. `T`, `U`
//! and `V` stand for any type. An argument after `;` can only be given by name, and `int | str` takes either type.

use crate::language::value::Type;

#[derive(Debug)]
pub struct Signature {
    pub name: &'static str,
    pub is_constant: bool,
    pub parameters: Vec<FormalParameter>,
    pub result: Scheme,
}

#[derive(Debug)]
pub struct FormalParameter {
    pub name: &'static str,
    pub scheme: Scheme,
    pub optional: bool,
    pub by_name_only: bool,
}

/// A type that may contain the type variables `T`, `U` and `V`.
#[derive(Debug)]
pub enum Scheme {
    Exactly(Type),
    Variable(usize),
    Tuple(Vec<Scheme>),
    List(Box<Scheme>),
    Set(Box<Scheme>),
    /// A parameter that takes any of these.
    OneOf(Vec<Scheme>),
}

pub type Bindings = [Type; 3];

impl Scheme {
    /// Whether `ty` fits the scheme, binding its type variables. If `loose`, any collection will do for a list.
    pub fn accepts(&self, ty: &Type, loose: bool, bindings: &mut Bindings) -> bool {
        match (self, ty) {
            (_, Type::Unknown) => true,
            (Scheme::OneOf(choices), _) => choices.iter().any(|choice| choice.accepts(ty, loose, bindings)),
            (Scheme::Exactly(wanted), _) => wanted == ty,
            (Scheme::Variable(index), _) => bindings[*index].join(ty).map(|joined| bindings[*index] = joined).is_some(),
            (Scheme::Tuple(wanted), Type::Tuple(fields)) => {
                wanted.len() == fields.len() && wanted.iter().zip(&**fields).all(|(w, f)| w.accepts(f, loose, bindings))
            }
            (Scheme::List(wanted), Type::List(item)) | (Scheme::Set(wanted), Type::Set(item)) => {
                wanted.accepts(item, loose, bindings)
            }
            (Scheme::List(wanted), _) => loose && ty.item().is_some_and(|item| wanted.accepts(&item, loose, bindings)),
            _ => false,
        }
    }

    pub fn instance(&self, bindings: &Bindings) -> Type {
        match self {
            Scheme::Exactly(ty) => ty.clone(),
            Scheme::Variable(index) => bindings[*index].clone(),
            Scheme::Tuple(fields) => Type::Tuple(fields.iter().map(|field| field.instance(bindings)).collect()),
            Scheme::List(item) => Type::List(item.instance(bindings).into()),
            Scheme::Set(item) => Type::Set(item.instance(bindings).into()),
            Scheme::OneOf(_) => unreachable!("a result has one type"),
        }
    }
}

impl Signature {
    pub fn parse(text: &'static str) -> Signature {
        let name_length = text.find(['(', ' ']).expect("a signature has a result");
        let mut reader = SignatureParser(&text[name_length..]);
        let is_constant = !reader.eat("(");
        let (mut parameters, mut by_name_only) = (Vec::new(), false);
        while !is_constant && !reader.eat(")") {
            let name = reader.word();
            reader.eat(":");
            let scheme = reader.choice_of_schemes();
            let optional = reader.eat("=");
            reader.0 = reader.0.trim_start_matches(|c| !",;)".contains(c));
            parameters.push(FormalParameter { name, scheme, optional, by_name_only });
            by_name_only |= !reader.eat(",") && reader.eat(";");
        }
        reader.eat("->");
        Signature { name: &text[..name_length], is_constant, parameters, result: reader.scheme() }
    }

    pub fn is_operator(&self) -> bool {
        !self.name.starts_with(char::is_alphabetic) || ["in", "xor"].contains(&self.name)
    }
}

struct SignatureParser(&'static str);

impl SignatureParser {
    fn eat(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> &'static str {
        let text = self.0.trim_start();
        let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
        self.0 = rest;
        word
    }

    fn scheme(&mut self) -> Scheme {
        if self.eat("[") {
            Scheme::List(Box::new(self.schemes_until("]").remove(0)))
        } else if self.eat("{") {
            Scheme::Set(Box::new(self.schemes_until("}").remove(0)))
        } else if self.eat("(") {
            Scheme::Tuple(self.schemes_until(")"))
        } else {
            let word = self.word();
            let variable = || Scheme::Variable("TUV".find(word).expect("a signature names only known types"));
            Type::named(word).map_or_else(variable, Scheme::Exactly)
        }
    }

    fn choice_of_schemes(&mut self) -> Scheme {
        let mut choices = vec![self.scheme()];
        while self.eat("|") {
            choices.push(self.scheme());
        }
        if choices.len() == 1 { choices.remove(0) } else { Scheme::OneOf(choices) }
    }

    fn schemes_until(&mut self, closer: &str) -> Vec<Scheme> {
        let mut schemes = vec![self.scheme()];
        while self.eat(",") {
            schemes.push(self.scheme());
        }
        self.eat(closer);
        schemes
    }
}
