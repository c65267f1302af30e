//! The typed, resolved program: small ids, and no names to look up.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::{Comparison, IntOp, Span, with_stack};
use crate::language::builtins::folds::Fold;
use crate::language::builtins::{Builtin, Role, games};
use crate::language::syntax::ast::Verb;
use crate::language::value::{GameId, GameSignature, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(pub usize);

/// The index of a local variable. Parameters come first, and a slot is used again once its scope has ended.
pub type Slot = usize;

/// Every function and game that has been checked. It only grows: a redefinition gets a new id.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: Vec<Arc<Function>>,
    pub games: Vec<Arc<Game>>,
    pub global_types: Vec<Type>,
    /// Whether the program uses `loopy game` or `draw`, so that play may never end.
    pub has_endless_play: bool,
    /// Whether some move leads to `win`.
    pub has_sudden_wins: bool,
}

#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<Type>,
    pub body: Expr,
    pub slots: usize,
    pub recursive: bool,
    /// Whether results are memoised, which they are if one call can make more than one recursive call.
    pub is_memoised: bool,
    pub calls_solver: bool,
    /// Where it is written, unless the checker has made it.
    pub declaration: Option<Span>,
}

impl Function {
    /// Whether a call of `next` that gives this function's result is made in its place, and so takes no stack. A
    /// remembered function has to stay, to keep its result.
    pub fn passes_on_to(&self, next: &Function) -> bool {
        [self, next].iter().all(|function| function.recursive && !function.is_memoised)
    }
}

#[derive(Clone, Debug)]
pub struct Game {
    pub signature: Arc<GameSignature>,
    pub name_span: Span,
    pub declaration: Span,
    pub loopy: bool,
    pub ends: Vec<Expr>,
    pub moves: Vec<Rule>,
    pub reduces: Vec<Rule>,
    /// No value depends on these, so they are not among the game's `expressions`.
    pub shows: Vec<Rule>,
    pub slots: usize,
    pub calls_solver: bool,
    /// For each parameter, whether no move changes it.
    pub fixed: Vec<bool>,
    /// If no move splits a position: the game whose normal play is this one's misère play. It has the same name.
    pub stand_in: Option<Arc<GameSignature>>,
    /// A stand-in has its game here. Its last move is the one that only an end has.
    pub stands_in_for: Option<Arc<GameSignature>>,
}

/// A `move`, a `reduce` or a `show`.
#[derive(Clone, Debug)]
pub struct Rule {
    pub label: Option<Arc<str>>,
    /// Whether this is a `reduce exact`, which preserves the game tree and not just the Grundy value.
    pub exact: bool,
    /// The span that messages about this rule point to.
    pub span: Span,
    pub clauses: Vec<Clause>,
    /// The variables of the `for` clauses, whose values name a move in the output.
    pub variables: Vec<Variable>,
    pub result: Expr,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Arc<str>,
    pub slot: Slot,
    pub ty: Type,
}

/// The work that a checked statement leaves for run time.
#[derive(Debug)]
pub enum ProgramStep {
    Define(GlobalId, Arc<Definition>),
    Command(Box<Command>),
}

/// The right side of a `let`.
#[derive(Debug)]
pub struct Definition {
    pub value: Expr,
    pub slots: usize,
    pub declaration: Span,
}

#[derive(Debug)]
pub struct Command {
    pub verb: Verb,
    pub subjects: Vec<Expr>,
    pub cases: Vec<Clause>,
    /// The variables of the cases, in the first slots.
    pub variables: Vec<Variable>,
    /// For an `assert`, an expression that gives `[]`, or a list of one tuple: the first failing case's variables.
    pub first_failure: Option<Expr>,
    pub columns: ColumnPlan,
    /// The name of a file, which depends on no case.
    pub destination: Option<Expr>,
    pub slots: usize,
    pub span: Span,
}

/// The columns of a `table` or a `plot`: some variables, and then the subjects.
#[derive(Debug, Default)]
pub struct ColumnPlan {
    /// In a plot of values, these are the axes.
    pub variables: Vec<Variable>,
    /// The name of each subject, where it has one.
    pub names: Vec<Option<Arc<str>>>,
    /// Whether a `plot` draws figures, which the other columns only label.
    pub is_sheet: bool,
}

impl ColumnPlan {
    /// The most values in one scatter plot.
    pub const MAX_SERIES: usize = 6;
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

    /// Returns the slots that the clause's pattern binds.
    pub fn bound_slots(&self) -> Vec<Slot> {
        if let Clause::For(pattern, _) | Clause::Let(pattern, _) = self { pattern.slots() } else { Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Ignore,
    Bind(Slot),
    Tuple(Vec<Pattern>),
    List(Vec<Pattern>, Span),
    Game(Arc<GameSignature>, Vec<Pattern>),
}

impl Pattern {
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Pattern::Ignore => Vec::new(),
            Pattern::Bind(slot) => vec![*slot],
            Pattern::Tuple(inner) | Pattern::List(inner, _) | Pattern::Game(_, inner) => {
                inner.iter().flat_map(Pattern::slots).collect()
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Box<Kind>,
    pub ty: Type,
    pub span: Span,
    /// The lowest slot that the expression reads, or `Slot::MAX` if it reads none.
    pub lowest_slot: Slot,
    /// Whether the expression reads no local bound outside itself, and so has the same value every time.
    pub closed: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Constant(Value),
    Local(Slot),
    Global(GlobalId),
    Arithmetic(IntOp, Expr, Expr),
    Compare(Expr, Vec<(Comparison, Expr)>),
    Not(Expr),
    And(Expr, Expr),
    Or(Expr, Expr),
    If(Expr, Expr, Expr),
    Let(Pattern, Expr, Expr),
    Tuple(Vec<Expr>),
    Field(Expr, usize),
    List(Vec<Expr>),
    /// A comprehension, fused with the fold that consumes it. The default, which is the modulus of a
    /// `SumModulo`, is evaluated before the loop.
    Loop {
        fold: Fold,
        clauses: Vec<Clause>,
        item: Expr,
        default: Option<Expr>,
    },
    Builtin(&'static Builtin, Vec<Option<Expr>>),
    Call(FunctionId, Vec<Expr>),
    Part(Arc<GameSignature>, Vec<Expr>),
}

impl Kind {
    pub fn children(&self) -> SmallVec<[&Expr; 4]> {
        use Kind::*;
        match self {
            Constant(_) | Local(_) | Global(_) => SmallVec::new(),
            Not(a) | Field(a, _) => [a].into_iter().collect(),
            Arithmetic(_, a, b) | And(a, b) | Or(a, b) | Let(_, a, b) => [a, b].into_iter().collect(),
            If(a, b, c) => [a, b, c].into_iter().collect(),
            Compare(first, rest) => [first].into_iter().chain(rest.iter().map(|(_, operand)| operand)).collect(),
            Tuple(items) | List(items) | Call(_, items) | Part(_, items) => items.iter().collect(),
            Loop { clauses, item, default, .. } => {
                default.iter().chain(clauses.iter().map(Clause::expr)).chain([item]).collect()
            }
            Builtin(_, arguments) => arguments.iter().flatten().collect(),
        }
    }
}

impl Expr {
    /// Visits this node and all below it.
    pub fn visit<'a>(&'a self, visitor: &mut dyn FnMut(&'a Expr)) {
        visitor(self);
        with_stack(|| self.kind.children().into_iter().for_each(|child| child.visit(visitor)));
    }

    pub fn contains(&self, test: impl Fn(&Kind) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |expr| found |= test(&expr.kind));
        found
    }

    pub fn size(&self) -> usize {
        let mut size = 0;
        self.visit(&mut |_| size += 1);
        size
    }

    /// The functions whose result can be the value, with nothing left to do after the call.
    pub fn last_calls(&self) -> Vec<FunctionId> {
        with_stack(|| match &*self.kind {
            Kind::Call(id, _) => vec![*id],
            Kind::If(_, then, otherwise) => [then.last_calls(), otherwise.last_calls()].concat(),
            Kind::And(_, last) | Kind::Or(_, last) | Kind::Let(_, _, last) => last.last_calls(),
            _ => Vec::new(),
        })
    }

    /// Reads `grundy(P) == 0` as `P` and true, and `grundy(P) != 0` or `grundy(P) > 0` as `P` and false.
    pub fn as_zero_test(&self) -> Option<(&Expr, bool)> {
        let Kind::Compare(left, links) = &*self.kind else { return None };
        let [(comparison, right)] = &links[..] else { return None };
        let is_zero = |side: &Expr| matches!(*side.kind, Kind::Constant(Value::Int(0)));
        let (question, holds_for_zero) = match comparison {
            Comparison::Equal | Comparison::NotEqual if is_zero(left) => (right, *comparison == Comparison::Equal),
            Comparison::Equal | Comparison::NotEqual | Comparison::Greater if is_zero(right) => {
                (left, *comparison == Comparison::Equal)
            }
            _ => return None,
        };
        let (_, operands) = question.role().filter(|(role, _)| *role == Role::Grundy)?;
        Some((operands[0], holds_for_zero))
    }

    /// Returns the role and the given arguments of a call to a built-in, or `None` for any other expression.
    pub fn role(&self) -> Option<(Role, SmallVec<[&Expr; 4]>)> {
        match &*self.kind {
            Kind::Builtin(builtin, _) => Some((builtin.role, self.kind.children())),
            _ => None,
        }
    }
}

impl Command {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.cases.iter().map(Clause::expr).chain(&self.subjects)
    }
}

impl Rule {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.clauses.iter().map(Clause::expr).chain([&self.result])
    }
}

impl Game {
    /// The name, with `misere` round it for a stand-in.
    pub fn title(&self) -> String {
        let name = &self.signature.name;
        if self.stands_in_for.is_some() { format!("misere({name})") } else { name.to_string() }
    }

    /// The slots of the parameters that moves change.
    pub fn varying(&self) -> impl Iterator<Item = usize> {
        (0..self.fixed.len()).filter(|&slot| !self.fixed[slot])
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.ends.iter().chain(self.moves.iter().chain(&self.reduces).flat_map(Rule::expressions))
    }
}

impl Program {
    /// Whether every position has a Grundy value, which is then 0 exactly when the position is lost.
    pub fn values_every_position(&self) -> bool {
        !self.has_endless_play && !self.has_sudden_wins
    }

    pub fn function(&self, id: FunctionId) -> &Arc<Function> {
        &self.functions[id.0]
    }

    pub fn game(&self, id: GameId) -> &Arc<Game> {
        &self.games[id.index()]
    }

    /// The game to ask about the misère play of one part. Nim is left to Bouton's rule.
    pub fn stand_in_of(&self, id: GameId) -> Option<&Arc<GameSignature>> {
        self.game(id).stand_in.as_ref().filter(|_| id != games::NIM)
    }
}
