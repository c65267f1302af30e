//! `assert`: checks a claim in every case, and shows the part of it that is false.

use std::ops::ControlFlow::{Break, Continue};

use super::cases::each_case;
use super::sink::Sink;
use crate::base::{Cause, Halt, Haltable, Problem, with_stack};
use crate::engine::results::Report;
use crate::engine::state::Engine;
use crate::language::builtins::Role;
use crate::language::builtins::folds::Fold;
use crate::language::check::program::{Command, Expr, Kind};
use crate::language::eval::{Interpreter, describe_variables};
use crate::language::value::{List, brief};

pub(super) fn assert(engine: &mut Engine, command: &Command, sink: &mut dyn Sink) -> Haltable<()> {
    let (claim, search) = (&command.subjects[0], command.first_failure.as_ref().expect("an `assert` has a search"));
    let mut run = Interpreter::new(engine, &[], command.slots);
    if run.for_each(&command.cases, &mut |_| Ok(Break(())))?.is_continue() {
        return Err(Problem::mistake("this `assert` has no case to check")
            .help("its range is empty, or its `if` lets nothing through; `a..b` runs upwards, and includes `b`")
            .into());
    }
    let failure = match run.eval(search) {
        // The search cannot say in which case it was, so the cases are taken one by one.
        Err(Halt::Problem(problem)) if problem.lacks_context() && !command.cases.is_empty() => {
            return each_case(engine, command, &mut |_, _| Ok(())).and(Err(problem.into()));
        }
        found => found?,
    };
    let Some(case) = List::iter(failure.list()).next() else {
        return Ok(sink.report(Report::Asserted { claim: engine.world.sources().heading(command.span) })?);
    };
    (0..command.variables.len()).for_each(|slot| run.locals[slot] = case.field(slot));
    let message = match describe_variables(&command.variables, &run.locals) {
        case if case.is_empty() => "the assertion is false".to_owned(),
        case => format!("the assertion is false for {case}"),
    };
    Err(blame(&mut run, claim, Problem::new(Cause::Refuted, message))?.into())
}

/// Labels the part of a false claim that makes it so, with the values on both sides.
pub(super) fn blame(run: &mut Interpreter<Engine>, claim: &Expr, problem: Problem) -> Haltable<Problem> {
    let sides: Vec<&Expr> = match (&*claim.kind, claim.role()) {
        (Kind::And(a, b), _) => {
            let culprit = if run.holds(a)? { b } else { a };
            return with_stack(|| blame(run, culprit, problem));
        }
        (Kind::Loop { fold: Fold::All, clauses, item, .. }, _) => {
            let _ = run.for_each(clauses, &mut |run| Ok(if run.holds(item)? { Continue(()) } else { Break(()) }))?;
            return blame(run, item, problem);
        }
        (Kind::Compare(first, rest), _) => {
            let mut left = first;
            for (comparison, right) in rest {
                if !comparison.holds(run.eval(left)?.cmp(&run.eval(right)?)) {
                    return label_values(run, &[left, right], problem);
                }
                left = right;
            }
            Vec::new()
        }
        (_, Some((Role::Member | Role::Wins | Role::Loses, operands))) => operands.to_vec(),
        _ => Vec::new(),
    };
    if sides.is_empty() { Ok(problem.label(claim.span, "this is false")) } else { label_values(run, &sides, problem) }
}

fn label_values(run: &mut Interpreter<Engine>, sides: &[&Expr], problem: Problem) -> Haltable<Problem> {
    sides
        .iter()
        .try_fold(problem, |problem, side| Ok(problem.label(side.span, format!("this is {}", brief(&run.eval(side)?)))))
}
