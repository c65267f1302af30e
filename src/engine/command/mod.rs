//! Runs commands over their cases.

mod assert;
mod cases;
mod destination;
mod exports;
mod pattern;
mod pattern_quotient;
mod pattern_sources;
mod pattern_subject;
mod printed_law;
mod prove;
mod sheet;
mod sink;
mod table;

use cases::each_case;
use destination::{Destination, deliver};
use exports::{pattern, prove};
pub use sink::Sink;

use super::query::{self, Player};
use super::results::{LightsExplanation, LightsSolution, Report};
use super::state::Engine;
use crate::base::{Extension, Fallible, Haltable};
use crate::language::builtins::games;
use crate::language::check::Scope;
use crate::language::check::program::Command;
use crate::language::syntax::ast::Verb;
use crate::language::value::Value;
use crate::math::lights::chasing::chasing;

/// A `dag` has at most as many positions as can be read in a picture, read as text, or laid out by another tool.
const MAX_DRAWN_POSITIONS: usize = 40;
const MAX_LISTED_POSITIONS: usize = 60;
const MAX_EXPORTED_POSITIONS: usize = 500;

pub fn run_command(engine: &mut Engine, command: &Command, scope: &Scope, sink: &mut dyn Sink) -> Fallible<()> {
    let destination = Destination::of(engine, command, sink);
    let result = destination.and_then(|destination| perform(engine, command, scope, destination.as_ref(), sink));
    result.map_err(|halt| halt.into_problem().outside(games::SOURCE).at(command.span))
}

fn perform(
    engine: &mut Engine,
    command: &Command,
    scope: &Scope,
    destination: Option<&Destination>,
    sink: &mut dyn Sink,
) -> Haltable<()> {
    match command.verb {
        Verb::Plot if command.columns.is_sheet => {
            let report = Report::Sheet(sheet::sheet(engine, command)?);
            let shortfall = report.shortfall();
            Ok(deliver(report, destination, sink).and(shortfall)?)
        }
        Verb::Table | Verb::Plot => Ok(table::table(engine, command, destination, sink)?),
        Verb::Play => each_case(engine, command, &mut |run, values| Ok(sink.play(Player::new(run.host), &values[0])?)),
        Verb::Dag => each_case(engine, command, &mut |run, values| {
            let dag = query::dag(run.host, values[0].position(), most_positions(destination))?;
            Ok(deliver(Report::Dag(dag), destination, sink)?)
        }),
        Verb::Prove => Ok(prove(engine, command, destination, sink)?),
        Verb::Pattern => Ok(pattern(engine, command, scope, destination, sink)?),
        Verb::Assert => assert::assert(engine, command, sink),
        Verb::Print => each_case(engine, command, &mut |_, values| Ok(sink.report(Report::Print(values))?)),
        verb => each_case(engine, command, &mut |run, values| {
            values.into_iter().try_for_each(|value| {
                let report = examine(run.host, verb, value)?;
                let shortfall = report.shortfall();
                Ok(sink.report(report).and(shortfall)?)
            })
        }),
    }
}

fn most_positions(destination: Option<&Destination>) -> usize {
    match destination.map(|destination| destination.extension) {
        Some(Extension::Svg | Extension::Png) => MAX_DRAWN_POSITIONS,
        Some(Extension::Dot | Extension::Json | Extension::Csv) => MAX_EXPORTED_POSITIONS,
        _ => MAX_LISTED_POSITIONS,
    }
}

fn examine(engine: &mut Engine, verb: Verb, subject: Value) -> Haltable<Report> {
    Ok(match (verb, &subject) {
        (Verb::Solve | Verb::Show, Value::Position(position)) => Report::Solve(query::solution(engine, position)?),
        (Verb::Explain, Value::Position(position)) => Report::Explain(query::explanation(engine, position)?),
        (Verb::Solve | Verb::Show, Value::Lights(lights)) => {
            Report::SolveLights(LightsSolution::of(lights.clone(), &engine.limits)?)
        }
        (Verb::Explain, Value::Lights(lights)) => Report::ExplainLights(LightsExplanation {
            chasing: chasing(lights, &engine.limits)?,
            solution: LightsSolution::of(lights.clone(), &engine.limits)?,
        }),
        _ => Report::Print(vec![subject]),
    })
}
