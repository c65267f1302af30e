//! Runs commands over their cases.

use std::ops::ControlFlow::{Break, Continue};

use super::results::{Cell, LightsExplanation, LightsSolution, Report, Table, Valuation};
use super::{Machine, Sink};
use crate::builtins::folds::Fold;
use crate::builtins::{Role, games};
use crate::check::program::{Clause, Command, Expr, Kind};
use crate::eval::{Interpreter, describe_variables};
use crate::extension::Extension;
use crate::lights::chasing::chasing;
use crate::problem::{Cause, Fallible, Problem};
use crate::syntax::ast::Verb;
use crate::value::{List, Value, brief};

/// The positions of a `dag` that can still be read, as a picture and as text, and that another tool can lay out.
const MAX_DRAWN_POSITIONS: usize = 40;
const MAX_LISTED_POSITIONS: usize = 60;
const MAX_EXPORTED_POSITIONS: usize = 500;

pub(super) type Run<'h> = Interpreter<'h, Machine>;

impl Machine {
    pub(super) fn run_command(&mut self, command: &Command, sink: &mut dyn Sink) -> Fallible<()> {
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
            Verb::Pattern => self.pattern(command).and_then(|pattern| sink.report(Report::Pattern(pattern))),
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

    fn deliver(&self, report: Report, command: &Command, sink: &mut dyn Sink) -> Fallible<()> {
        match &command.destination {
            Some((path, place)) => sink
                .export(report, &self.sources.get(place.source).folder.join(path))
                .map_err(|problem| problem.at(*place)),
            None => sink.report(report),
        }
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

    fn table(&mut self, command: &Command, sink: &mut dyn Sink) -> Fallible<()> {
        // A variable that is asked for by name needs no column of its own.
        let is_subject =
            |slot: usize| command.subjects.iter().any(|s| matches!(*s.kind, Kind::Local(named) if named == slot));
        let variables: Vec<_> = command
            .variables
            .iter()
            .filter(|variable| command.verb == Verb::Plot || !is_subject(variable.slot))
            .collect();
        let names = variables.iter().map(|variable| variable.name.to_string());
        let loops = command.cases.iter().filter(|clause| matches!(clause, Clause::For(..))).count();
        let mut table = Table {
            headings: names.chain(command.subjects.iter().map(|subject| self.sources.heading(subject.span))).collect(),
            variables: variables.len(),
            is_matrix: loops == 2 && variables.len() == 2 && command.subjects.len() == 1,
            cells: Vec::new(),
            convention: None,
            is_mixed: false,
        };
        let filled = self.each_case(command, &mut |run, values| {
            for value in &values {
                if let Value::Position(position) = value {
                    let own = run.host.convention(position);
                    let all = table.convention.get_or_insert(own);
                    table.is_mixed |= all.misere != own.misere;
                    all.draws |= own.draws;
                }
            }
            let row = values.into_iter().map(|value| run.host.cell_for(value)).collect::<Fallible<Vec<_>>>()?;
            run.host.limits.grow(&mut table.cells)?;
            table
                .cells
                .extend(variables.iter().map(|variable| Cell::Value(run.locals[variable.slot].clone())).chain(row));
            Ok(())
        });
        // The rows that were finished in time are worth having.
        let timed_out = self.limits.time_left().is_some_and(|left| left.is_zero());
        if filled.is_ok() || (timed_out && command.destination.is_none() && !table.cells.is_empty()) {
            if command.verb == Verb::Plot && table.cells.is_empty() {
                return Err(Problem::mistake("this `plot` has no case to draw")
                    .help("its range is empty, or its `if` lets nothing through"));
            }
            self.deliver(
                if command.verb == Verb::Plot { Report::Plot(table) } else { Report::Table(table) },
                command,
                sink,
            )?;
        }
        filled
    }

    pub(super) fn cell_for(&mut self, value: Value) -> Fallible<Cell> {
        let Value::Position(position) = &value else { return Ok(Cell::Value(value)) };
        Ok(match self.valuation(position)? {
            Valuation::Grundy(value) => Cell::Value(Value::Int(value as i64)),
            special => Cell::Special(special),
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
            return crate::limits::with_stack(|| blame(run, culprit, problem));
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
