//! The syntax tree: a program as it was written.

use std::sync::Arc;

use itertools::Itertools;

use crate::base::{Extension, Fallible, Problem, Span};
use crate::language::value::{Type, Value};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Import { path: String, span: Span },
    Declare(Declaration),
    Command(CommandSyntax),
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub kind: DeclarationKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum DeclarationKind {
    Let { is_position: bool, ty: Option<TypeName>, value: ExprSyntax },
    Function { parameters: Vec<ParameterSyntax>, result: Option<TypeName>, body: ExprSyntax },
    Game { loopy: bool, parameters: Vec<ParameterSyntax>, rules: Vec<GameRule> },
}

#[derive(Clone, Debug)]
pub struct ParameterSyntax {
    pub name: Name,
    pub ty: Option<TypeName>,
}

#[derive(Clone, Debug)]
pub enum TypeName {
    Named(Name),
    List(Box<TypeName>),
    Set(Box<TypeName>),
    Tuple(Vec<TypeName>),
}

#[derive(Clone, Debug)]
pub enum GameRule {
    End(ExprSyntax),
    Move { label: Option<Name>, clauses: Vec<ClauseSyntax>, result: ExprSyntax },
    Reduce { exact: bool, clauses: Vec<ClauseSyntax>, result: ExprSyntax, span: Span },
    Show { clauses: Vec<ClauseSyntax>, result: ExprSyntax },
}

#[derive(Clone, Debug)]
pub struct CommandSyntax {
    pub verb: Verb,
    pub subjects: Vec<ExprSyntax>,
    /// The name of each subject's column, where it has one.
    pub names: Vec<Option<Name>>,
    pub cases: Vec<ClauseSyntax>,
    pub for_all: Option<Vec<Name>>,
    pub destination: Option<ExprSyntax>,
    pub span: Span,
}

impl CommandSyntax {
    pub fn of(verb: Verb, subject: ExprSyntax) -> Self {
        let span = subject.span;
        Self {
            verb,
            subjects: vec![subject],
            names: vec![None],
            cases: Vec::new(),
            for_all: None,
            destination: None,
            span,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Print,
    Solve,
    Explain,
    Table,
    Assert,
    Pattern,
    Prove,
    Plot,
    Dag,
    Play,
    /// A bare expression.
    Show,
}

impl Verb {
    pub const WORDS: [(&str, Verb); 10] = [
        ("print", Verb::Print),
        ("solve", Verb::Solve),
        ("explain", Verb::Explain),
        ("table", Verb::Table),
        ("assert", Verb::Assert),
        ("pattern", Verb::Pattern),
        ("prove", Verb::Prove),
        ("plot", Verb::Plot),
        ("dag", Verb::Dag),
        ("play", Verb::Play),
    ];

    pub fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(_, verb)| *verb == self).map_or("print", |(word, _)| word)
    }

    /// The kinds of file that the command can write.
    pub fn extensions(self) -> &'static [Extension] {
        use Extension::*;
        match self {
            Verb::Table => &[Csv, Json, Txt, Tex, Md],
            Verb::Plot => &[Svg, Png, Csv, Json, Txt],
            Verb::Dag => &[Svg, Png, Dot, Csv, Json, Txt],
            Verb::Pattern => &[Cpp, Py],
            Verb::Prove => &[Txt],
            _ => &[],
        }
    }

    /// The kind of the file with this name, which must be one that the command can write.
    pub fn extension_of(self, name: &str) -> Fallible<Extension> {
        Extension::of(name.as_ref()).filter(|extension| self.extensions().contains(extension)).ok_or_else(|| {
            let known = self.extensions().iter().map(|extension| format!(".{}", extension.name())).join(", ");
            Problem::mistake(format!("`{}` does not write this kind of file", self.word()))
                .help(format!("end the name in one of {known}"))
        })
    }
}

#[derive(Clone, Debug)]
pub enum ClauseSyntax {
    For(PatternSyntax, ExprSyntax),
    If(ExprSyntax),
    Let(PatternSyntax, ExprSyntax),
}

impl ClauseSyntax {
    pub fn expr(&self) -> &ExprSyntax {
        let (ClauseSyntax::For(_, expr) | ClauseSyntax::If(expr) | ClauseSyntax::Let(_, expr)) = self;
        expr
    }
}

#[derive(Clone, Debug)]
pub struct PatternSyntax {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Ignore,
    Name(Arc<str>),
    Tuple(Vec<PatternSyntax>),
    List(Vec<PatternSyntax>),
    Game(Name, Vec<PatternSyntax>),
}

#[derive(Clone, Debug)]
pub struct ExprSyntax {
    pub kind: Box<ExprKind>,
    pub span: Span,
    /// The number of nodes on the longest path from this node to a leaf.
    pub height: u32,
    pub parenthesised: bool,
}

impl ExprSyntax {
    pub fn leaf(kind: ExprKind, span: Span) -> Self {
        Self { kind: Box::new(kind), span, height: 1, parenthesised: false }
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Int(i64),
    Bool(bool),
    Str(String),
    /// A value that the library was handed. No text spells it.
    Given(Value, Type),
    Name(Arc<str>),
    Negate(ExprSyntax),
    Not(ExprSyntax),
    Binary(Operator, ExprSyntax, ExprSyntax),
    Chain(ExprSyntax, Vec<(Operator, ExprSyntax)>),
    Range {
        start: ExprSyntax,
        end: ExprSyntax,
        inclusive: bool,
        step: Option<ExprSyntax>,
    },
    If(ExprSyntax, ExprSyntax, ExprSyntax),
    Let(PatternSyntax, ExprSyntax, ExprSyntax),
    Tuple(Vec<ExprSyntax>),
    List(Vec<ExprSyntax>),
    /// A set literal, which wraps the list or comprehension of its members.
    Set(ExprSyntax),
    Comprehension(ExprSyntax, Vec<ClauseSyntax>),
    Call(Name, Vec<Argument>),
    Index(ExprSyntax, ExprSyntax),
    Slice {
        whole: ExprSyntax,
        start: Option<ExprSyntax>,
        end: Option<ExprSyntax>,
        inclusive: bool,
    },
}

impl ExprKind {
    pub fn children(&self) -> Vec<&ExprSyntax> {
        use ExprKind::*;
        match self {
            Int(_) | Bool(_) | Str(_) | Given(..) | Name(_) => Vec::new(),
            Negate(a) | Not(a) | Set(a) => vec![a],
            Binary(_, a, b) | Let(_, a, b) | Index(a, b) => vec![a, b],
            If(a, b, c) => vec![a, b, c],
            Chain(first, rest) => std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand)).collect(),
            Range { start, end, step, .. } => [start, end].into_iter().chain(step).collect(),
            Tuple(items) | List(items) => items.iter().collect(),
            Comprehension(item, clauses) => clauses.iter().map(ClauseSyntax::expr).chain([item]).collect(),
            Call(_, arguments) => arguments.iter().map(|argument| &argument.value).collect(),
            Slice { whole, start, end, .. } => std::iter::once(whole).chain(start).chain(end).collect(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: ExprSyntax,
}

/// An infix operator, by its ASCII spelling.
pub type Operator = &'static str;
