//! Runs commands over their cases.

use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;

use super::results::{LightsExplanation, LightsSolution, Report};
use super::{Machine, Sink};
use crate::base::{Cause, Extension, Fallible, Problem, Span};
use crate::language::builtins::folds::Fold;
use crate::language::builtins::{Role, games};
use crate::language::check::Scope;
use crate::language::check::program::{Command, Expr, Kind};
use crate::language::eval::{Interpreter, describe_variables};
use crate::language::syntax::ast::Verb;
use crate::language::value::{List, Value, brief};
use crate::math::lights::chasing::chasing;

/// The positions of a `dag` that can still be read, as a picture and as text, and that another tool can lay out.
const MAX_DRAWN_POSITIONS: usize = 40;
const MAX_LISTED_POSITIONS: usize = 60;
const MAX_EXPORTED_POSITIONS: usize = 500;

pub(super) type Run<'h> = Interpreter<'h, Machine>;

impl Machine {
    pub(super) fn run_command(&mut self, command: &Command, scope: &Scope, sink: &mut dyn Sink) -> Fallible<()> {
        let result = match command.verb {
            Verb::Table | Verb::Plot => self.table(command, sink),
            Verb::Play => self.each_case(command, &mut |run, values| sink.play(run.host, &values[0])),
            Verb::Dag => self.each_case(command, &mut |run, values| {
                let most = match command.destination.as_ref().and_then(|(path, _)| Extension::of(path.as_ref())) {
                    Some(Extension::Svg) => MAX_DRAWN_POSITIONS,
                    Some(Extension::Dot | Extension::Json | Extension::Csv) => MAX_EXPORTED_POSITIONS,
                    _ => MAX_LISTED_POSITIONS,
                };
                let dag = run.host.dag(values[0].position(), most)?;
                run.host.deliver(Report::Dag(dag), command, sink)
            }),
            Verb::Prove => self.prove(command).and_then(|proof| sink.report(Report::Proof(proof))),
            Verb::Pattern => self.pattern(command, scope).and_then(|pattern| sink.report(Report::Pattern(pattern))),
            Verb::Assert => self.assert(command, sink),
            verb => self.each_case(command, &mut |run, values| match verb {
                Verb::Print => sink.report(Report::Print(values)),
                _ => values.into_iter().try_for_each(|value| {
                    let report = run.host.examine(verb, value)?;
                    let shortfall = report.shortfall();
                    sink.report(report).and(shortfall)
                }),
            }),
        };
        result.map_err(|problem| problem.outside(games::SOURCE).at(command.span))
    }

    pub(super) fn deliver(&self, report: Report, command: &Command, sink: &mut dyn Sink) -> Fallible<()> {
        match self.destination(command) {
            Some((path, place)) => sink.export(&report, &path).map_err(|problem| problem.at(place)),
            None => sink.report(report),
        }
    }

    /// The file after `to`, found from the program's folder.
    pub(super) fn destination(&self, command: &Command) -> Option<(PathBuf, Span)> {
        command.destination.as_ref().map(|(path, place)| (self.sources.get(place.source).folder.join(path), *place))
    }

    fn examine(&mut self, verb: Verb, subject: Value) -> Fallible<Report> {
        Ok(match (verb, &subject) {
            (Verb::Solve | Verb::Show, Value::Position(position)) => Report::Solve(self.solution(position)?),
            (Verb::Explain, Value::Position(position)) => Report::Explain(self.explanation(position)?),
            (Verb::Solve | Verb::Show, Value::Lights(lights)) => {
                Report::SolveLights(LightsSolution::of(lights.clone(), &self.limits)?)
            }
            (Verb::Explain, Value::Lights(lights)) => Report::ExplainLights(LightsExplanation {
                chasing: chasing(lights, &self.limits)?,
                solution: LightsSolution::of(lights.clone(), &self.limits)?,
            }),
            _ => Report::Print(vec![subject]),
        })
    }

    fn assert(&mut self, command: &Command, sink: &mut dyn Sink) -> Fallible<()> {
        let (claim, search) = (&command.subjects[0], command.first_failure.as_ref().expect("an `assert` has a search"));
        let mut run = self.interpreter(&[], command.slots);
        if run.for_each(&command.cases, &mut |_| Ok(Break(())))?.is_continue() {
            return Err(Problem::mistake("this `assert` has no case to check")
                .help("its range is empty, or its `if` lets nothing through; `a..b` runs upwards, and includes `b`"));
        }
        let failure = match run.eval(search) {
            // The search cannot say in which case it was, so the cases are taken one by one.
            Err(problem)
                if problem.cause == Cause::Mistake && problem.context.is_none() && !command.cases.is_empty() =>
            {
                return self.each_case(command, &mut |_, _| Ok(())).and(Err(problem));
            }
            found => found?,
        };
        let Some(case) = List::iter(failure.list()).next() else {
            return sink.report(Report::Asserted { claim: self.sources.heading(command.span) });
        };
        (0..command.variables.len()).for_each(|slot| run.locals[slot] = case.field(slot));
        let message = match describe_variables(&command.variables, &run.locals) {
            case if case.is_empty() => "the assertion is false".to_owned(),
            case => format!("the assertion is false for {case}"),
        };
        blame(&mut run, claim, Problem::new(Cause::Refuted, message)).and_then(Err)
    }
}

/// Labels the part of a false claim that makes it so, with the values on both sides.
pub(super) fn blame(run: &mut Run, claim: &Expr, problem: Problem) -> Fallible<Problem> {
    let sides: Vec<&Expr> = match (&*claim.kind, claim.role()) {
        (Kind::And(a, b), _) => {
            let culprit = if run.holds(a)? { b } else { a };
            return crate::base::with_stack(|| blame(run, culprit, problem));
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

fn label_values(run: &mut Run, sides: &[&Expr], problem: Problem) -> Fallible<Problem> {
    sides
        .iter()
        .try_fold(problem, |problem, side| Ok(problem.label(side.span, format!("this is {}", brief(&run.eval(side)?)))))
}
