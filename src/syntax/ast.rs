//! The syntax tree: a program as it was written.

use std::sync::Arc;

use crate::problem::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Import { path: String, span: Span },
    Declare(Declaration),
    Command(Command),
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub kind: DeclarationKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum DeclarationKind {
    Let { is_position: bool, ty: Option<TypeName>, value: Expr },
    Function { parameters: Vec<Parameter>, result: Option<TypeName>, body: Expr },
    Game { loopy: bool, parameters: Vec<Parameter>, rules: Vec<GameRule> },
}

#[derive(Clone, Debug)]
pub struct Parameter {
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
    End(Expr),
    Move { label: Option<Name>, clauses: Vec<Clause>, result: Expr },
    Reduce { exact: bool, clauses: Vec<Clause>, result: Expr, span: Span },
}

#[derive(Clone, Debug)]
pub struct Command {
    pub verb: Verb,
    pub subjects: Vec<Expr>,
    pub cases: Vec<Clause>,
    pub for_all: Option<Vec<Name>>,
    pub destination: Option<(String, Span)>,
    pub span: Span,
}

impl Command {
    pub fn of(verb: Verb, subject: Expr) -> Self {
        let span = subject.span;
        Self { verb, subjects: vec![subject], cases: Vec::new(), for_all: None, destination: None, span }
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
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
    Let(Pattern, Expr),
}

impl Clause {
    pub fn expr(&self) -> &Expr {
        let (Clause::For(_, expr) | Clause::If(expr) | Clause::Let(_, expr)) = self;
        expr
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Ignore,
    Name(Arc<str>),
    Tuple(Vec<Pattern>),
    List(Vec<Pattern>),
    Game(Name, Vec<Pattern>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
    /// The number of nodes on the longest way down.
    pub height: u32,
    pub parenthesised: bool,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Int(i64),
    Bool(bool),
    Str(String),
    Name(Arc<str>),
    Negate(Expr),
    Not(Expr),
    Binary(Operator, Expr, Expr),
    Chain(Expr, Vec<(Operator, Expr)>),
    Range {
        start: Expr,
        end: Expr,
        inclusive: bool,
        step: Option<Expr>,
    },
    If(Expr, Expr, Expr),
    Let(Pattern, Expr, Expr),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    /// The set of a list or a comprehension.
    Set(Expr),
    Comprehension(Expr, Vec<Clause>),
    Call(Name, Vec<Argument>),
    Index(Expr, Expr),
    Slice {
        whole: Expr,
        start: Option<Expr>,
        end: Option<Expr>,
        inclusive: bool,
    },
}

impl ExprKind {
    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match self {
            Int(_) | Bool(_) | Str(_) | Name(_) => Vec::new(),
            Negate(a) | Not(a) | Set(a) => vec![a],
            Binary(_, a, b) | Let(_, a, b) | Index(a, b) => vec![a, b],
            If(a, b, c) => vec![a, b, c],
            Chain(first, rest) => std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand)).collect(),
            Range { start, end, step, .. } => [start, end].into_iter().chain(step).collect(),
            Tuple(items) | List(items) => items.iter().collect(),
            Comprehension(item, clauses) => clauses.iter().map(Clause::expr).chain([item]).collect(),
            Call(_, arguments) => arguments.iter().map(|argument| &argument.value).collect(),
            Slice { whole, start, end, .. } => std::iter::once(whole).chain(start).chain(end).collect(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

/// An infix operator, by its ASCII spelling.
pub type Operator = &'static str;
