//! Names and types: from the syntax tree to a typed, resolved program.
//!
//! Types flow forwards, from operands to results. What has no value yet has `Type::Unknown`, which fits everywhere;
//! so the result of a recursive function is found by checking it again until its type stops changing.

mod calls;
mod clauses;
mod columns;
mod commands;
mod declarations;
mod expressions;
mod facts;
mod foreign_names;
pub mod program;
mod stand_ins;
pub mod uses;

use std::sync::Arc;

use hashbrown::HashMap;

use crate::base::{Problem, Span};
use crate::language::syntax::ast::{ExprSyntax, Statement};
use crate::language::value::{GameSignature, Type, Value};
use program::*;

const MAX_PROBLEMS: usize = 20;
/// The name of a local that no program can mention.
const HIDDEN: &str = "";
/// The most nodes in one type. It also bounds how deep a value can nest.
const MAX_TYPE_SIZE: usize = 600;

/// What the names at the top level stand for.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub callables: HashMap<Arc<str>, Callable>,
    pub values: HashMap<Arc<str>, GlobalId>,
}

#[derive(Clone, Debug)]
pub enum Callable {
    Function { id: FunctionId, parameters: Vec<(Arc<str>, Type)>, result: Type },
    Game(Arc<GameSignature>),
}

impl Callable {
    /// Returns a key that is different for every definition, even for two with the same name.
    pub fn identity(&self) -> (bool, usize) {
        match self {
            Callable::Function { id, .. } => (false, id.0),
            Callable::Game(game) => (true, game.id.index()),
        }
    }
}

/// Adds the declarations to `program` and `scope`, and returns the steps to run. An error leaves both unusable.
pub fn check(
    program: &mut Program,
    scope: &mut Scope,
    statements: &[Statement],
) -> Result<Vec<ProgramStep>, Vec<Problem>> {
    with_checker(program, scope, |checker| {
        checker.declare_all(statements);
        let mut steps: Vec<Option<ProgramStep>> = statements.iter().map(|_| None).collect();
        if checker.problems.is_empty() {
            for group in uses::groups(statements, &mut checker.problems) {
                checker.functions(group.iter().map(|&index| &statements[index]));
                group.into_iter().for_each(|index| steps[index] = checker.statement(&statements[index]));
            }
        }
        steps.into_iter().flatten().collect()
    })
}

/// Checks an expression whose first locals are `parameters`. An error leaves `program` unusable.
pub fn check_expression(
    program: &mut Program,
    scope: &mut Scope,
    parameters: &[(Arc<str>, Type)],
    expression: &ExprSyntax,
) -> Result<Definition, Vec<Problem>> {
    with_checker(program, scope, |checker| {
        checker.begin_body(parameters.iter().cloned());
        let value = checker.expr(expression);
        Definition { value: checker.lifted(value), slots: checker.slots, declaration: expression.span }
    })
}

fn with_checker<T>(
    program: &mut Program,
    scope: &mut Scope,
    work: impl FnOnce(&mut Checker) -> T,
) -> Result<T, Vec<Problem>> {
    let earlier_games = program.games.len();
    let mut checker = Checker {
        functions: program.functions.drain(..).map(Some).collect(),
        games: program.games.drain(..).map(Some).collect(),
        global_types: &mut program.global_types,
        has_endless_play: &mut program.has_endless_play,
        has_sudden_wins: &mut program.has_sudden_wins,
        places_for_win: Vec::new(),
        scope,
        locals: Vec::new(),
        slots: 0,
        problems: Vec::new(),
        drafting: false,
    };
    let checked = work(&mut checker);
    let Checker { functions, games, mut problems, .. } = checker;
    if !problems.is_empty() {
        problems.sort_by_key(|problem| problem.labels.first().map(|(span, _)| *span));
        problems.dedup();
        problems.truncate(MAX_PROBLEMS);
        return Err(problems);
    }
    program.functions = functions.into_iter().flatten().collect();
    program.games = games.into_iter().flatten().collect();
    stand_ins::add_stand_ins(program, earlier_games);
    Ok(checked)
}

struct Checker<'a> {
    /// The functions by id. An entry is `None` until that function has been checked.
    functions: Vec<Option<Arc<Function>>>,
    games: Vec<Option<Arc<Game>>>,
    global_types: &'a mut Vec<Type>,
    has_endless_play: &'a mut bool,
    has_sudden_wins: &'a mut bool,
    scope: &'a mut Scope,
    /// The variables in scope; the index is the slot.
    locals: Vec<(Arc<str>, Type)>,
    /// The most slots that the body being checked has needed.
    slots: usize,
    problems: Vec<Problem>,
    /// The spans of the branches of the current move's result, which are the only places where `win` may appear.
    places_for_win: Vec<Span>,
    /// True while result types are still being inferred, when an unknown type must not select an overload.
    drafting: bool,
}

impl Checker<'_> {
    fn begin_body(&mut self, parameters: impl IntoIterator<Item = (Arc<str>, Type)>) {
        self.locals = parameters.into_iter().collect();
        self.slots = self.locals.len();
    }

    fn node(&mut self, kind: Kind, mut ty: Type, span: Span) -> Expr {
        if ty.size() > MAX_TYPE_SIZE {
            let problem = Problem::limit("the type of this value is too large").at(span);
            self.problems.push(problem.help("use a list in the place of a very long or very deep tuple"));
            ty = Type::Unknown;
        }
        let lowest_slot = match kind {
            Kind::Local(slot) => slot,
            _ => kind.children().iter().map(|child| child.lowest_slot).min().unwrap_or(Slot::MAX),
        };
        Expr { kind: Box::new(kind), ty, span, lowest_slot, closed: lowest_slot >= self.locals.len() }
    }

    fn constant(&mut self, value: impl Into<Value>, ty: Type, span: Span) -> Expr {
        self.node(Kind::Constant(value.into()), ty, span)
    }

    /// Reports a mistake, and returns a placeholder of unknown type so that no further errors follow from it.
    fn fail(&mut self, problem: Problem, span: Span) -> Expr {
        self.problems.push(problem.at(span));
        self.constant(false, Type::Unknown, span)
    }

    /// Reports a mistake unless `expr` has the type `wanted`. The message calls the expression `role`.
    fn require(&mut self, expr: &Expr, wanted: &Type, role: &str) {
        if expr.ty.join(wanted).is_none() {
            let problem = Problem::mistake(format!("{role} must be `{wanted}`, but this is `{}`", expr.ty));
            self.problems.push(problem.at(expr.span).help(conversion(&expr.ty, wanted)));
        }
    }
}

/// Returns the help text that tells the user how to turn a value of type `found` into one of type `wanted`.
fn conversion(found: &Type, wanted: &Type) -> String {
    match (found, wanted) {
        (Type::Int, Type::Bool) => "an int is never a bool: compare it, as in `n != 0`".into(),
        (Type::Bool, Type::Int) => "a bool is never an int: write `if condition then 1 else 0`".into(),
        (Type::Position, Type::Int) => "`grundy(P)` is a position's value".into(),
        (Type::Position, Type::Bool) => "ask `wins(P)` or `loses(P)`".into(),
        (Type::List(item), Type::Position) if **item == Type::Position => "add the positions up with `sum(…)`".into(),
        (Type::Pebbles, Type::Position) => "write `DropOrHop(p)` for the built-in game".into(),
        (_, Type::Position) => "a position is a game with its arguments, as in `Nim(3)`".into(),
        (Type::Set(_) | Type::Str, Type::List(_)) => "`list(…)` makes a list of it".into(),
        (Type::List(_), Type::Set(_)) => "`set(…)` makes a set of it".into(),
        (_, Type::Int) => format!("a parameter without a type is an int; to take this, declare it as in `x: {found}`"),
        (_, Type::Str) => "`str(…)` gives the text of a value".into(),
        _ => format!("give a `{wanted}`"),
    }
}
