//! Works out constants ahead of time. The code that holds one may never be reached, so this has no effects, reports no
//! mistake, and gives up at anything slow.

use std::time::Duration;

use crate::base::{Cause, Fallible, Halt, Haltable, Limits, Problem, Span, Unwind};
use crate::language::builtins::{Body, Call, Context, Outcome, Role, Solver};
use crate::language::check::program::{Expr, FunctionId, GlobalId, Kind, Program};
use crate::language::eval::{Host, Interpreter, LongTotals};
use crate::language::value::{List, MisereQuotient, Position, Value};
use crate::math::misere::Element;
use crate::math::solve::measures::Genus;

const PATIENCE: Duration = Duration::from_millis(20);
const MAX_STEPS: u64 = 20_000;
const MAX_CALLS: usize = 200;
/// A longer stream, such as all subsets of a long list, is better taken one member at a time.
const MAX_STREAMED: usize = 1 << 12;
const MAX_PRIMES: usize = 1 << 17;

/// What a program has defined so far.
pub trait Definitions {
    fn program(&self) -> &Program;
    fn global(&self, id: GlobalId) -> Option<&Value>;
    fn limits(&self) -> &Limits;
}

/// Runs `expr` once for each set of `locals`. An entry of the result is `None` where that is a mistake, and the whole
/// result is `None` if the work is slow or has effects.
pub fn evaluate(
    expr: &Expr,
    locals: impl Iterator<Item = Vec<Value>>,
    definitions: &dyn Definitions,
) -> Option<Vec<Option<Value>>> {
    let mut sandbox = Sandbox { definitions, calls: 0, has_effects: false };
    let run = |locals: Vec<Value>| {
        sandbox.calls = 0;
        let result = Interpreter { host: &mut sandbox, locals, fuel: MAX_STEPS, reports_progress: false }.eval(expr);
        match result {
            _ if sandbox.has_effects => Err(given_up()),
            Ok(value) => Ok(Some(value)),
            Err(Halt::Problem(problem)) if problem.cause == Cause::Mistake => Ok(None),
            Err(_) => Err(given_up()),
        }
    };
    definitions.limits().attempt(PATIENCE, || locals.map(run).collect()).ok()?
}

/// The value of an expression that reads no local bound outside itself. It uses fewer than `slots`.
pub(super) fn constant(expr: &Expr, slots: usize, definitions: &dyn Definitions) -> Option<Value> {
    match &*expr.kind {
        Kind::Builtin(builtin, arguments) if let Body::Stream(_) = builtin.body => {
            let value =
                |argument: &Expr| if let Kind::Constant(value) = &*argument.kind { Some(value.clone()) } else { None };
            let values: Vec<Option<Value>> = arguments.iter().map(|argument| value(argument.as_ref()?)).collect();
            let arguments: Vec<Option<&Value>> = values.iter().map(Option::as_ref).collect();
            let most = if builtin.role == Role::Primes { MAX_PRIMES } else { MAX_STREAMED };
            let (limits, mut sandbox) = (definitions.limits(), Sandbox { definitions, calls: 0, has_effects: false });
            let list = limits.attempt(PATIENCE, || {
                let members =
                    builtin.stream(&mut Call { arguments: &arguments, context: &mut sandbox, place: expr.span });
                List::collect(members.map_err(|_| given_up())?.take(most + 1), limits)
            });
            list.ok()?.filter(|list| list.len() <= most as u64 && !sandbox.has_effects).map(Value::List)
        }
        kind => {
            let slots = if matches!(kind, Kind::Loop { .. }) { slots } else { 0 };
            evaluate(expr, std::iter::once(vec![Value::Int(0); slots]), definitions)?.pop()?
        }
    }
}

fn given_up() -> Problem {
    Problem::limit("this is not worked out ahead of time")
}

/// A host with no solver, files or notes.
struct Sandbox<'a> {
    definitions: &'a dyn Definitions,
    calls: usize,
    has_effects: bool,
}

impl Host for Sandbox<'_> {
    fn global(&self, id: GlobalId) -> Haltable<&Value> {
        Ok(self.definitions.global(id).ok_or_else(given_up)?)
    }

    fn call(&mut self, id: FunctionId, arguments: &[&Value]) -> Haltable<Value> {
        self.calls += 1;
        if self.calls > MAX_CALLS {
            return Err(Unwind::OutOfFuel.into());
        }
        let function = self.definitions.program().function(id);
        Interpreter { fuel: MAX_STEPS, ..Interpreter::new(self, arguments, function.slots) }.eval(&function.body)
    }
}

impl LongTotals for Sandbox<'_> {
    fn long_total(&mut self, _: &Expr, _: &[Value]) -> Fallible<Option<i64>> {
        Ok(None)
    }
}

impl Context for Sandbox<'_> {
    fn limits(&self) -> &Limits {
        self.definitions.limits()
    }

    fn note(&mut self, _: Span, _: String) {
        self.has_effects = true;
    }

    fn read(&mut self, _: &Value, _: Span) -> Fallible<Value> {
        Err(given_up())
    }
}

macro_rules! refused_questions {
    ($($question:ident -> $answer:ty),*) => {$(
        fn $question(&mut self, _: &Position) -> Haltable<$answer> {
            Err(given_up().into())
        }
    )*};
}

impl Solver for Sandbox<'_> {
    refused_questions!(grundy -> i64, has_value_zero -> bool, outcome -> Outcome, genus -> Genus, remoteness -> i64);
    refused_questions!(options -> List, winning_moves -> List, reachable -> List, shortest -> List);

    fn misere_quotient(&mut self, _: &[Position]) -> Haltable<MisereQuotient> {
        Err(given_up().into())
    }

    fn element(&mut self, _: &MisereQuotient, _: &Position) -> Haltable<Element> {
        Err(given_up().into())
    }
}
