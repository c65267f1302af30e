//! Runs commands over their cases.

mod assert;
mod cases;
mod exports;
mod pattern;
mod pattern_quotient;
mod pattern_subject;
mod printed_law;
mod prove;
mod sink;
mod table;

use cases::each_case;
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
use crate::language::value::{Position, Value};
use crate::math::lights::chasing::chasing;

/// A `dag` has at most as many positions as can be read in a picture, read as text, or laid out by another tool.
const MAX_DRAWN_POSITIONS: usize = 40;
const MAX_LISTED_POSITIONS: usize = 60;
const MAX_EXPORTED_POSITIONS: usize = 500;

pub fn run_command(engine: &mut Engine, command: &Command, scope: &Scope, sink: &mut dyn Sink) -> Fallible<()> {
    let result = match command.verb {
        Verb::Table | Verb::Plot => table::table(engine, command, sink).map_err(Into::into),
        Verb::Play => each_case(engine, command, &mut |run, values| Ok(sink.play(Player::new(run.host), &values[0])?)),
        Verb::Dag => each_case(engine, command, &mut |run, values| dag(run.host, values[0].position(), command, sink)),
        Verb::Prove => prove(engine, command, sink).map_err(Into::into),
        Verb::Pattern => pattern(engine, command, scope, sink).map_err(Into::into),
        Verb::Assert => assert::assert(engine, command, sink),
        Verb::Print => each_case(engine, command, &mut |_, values| Ok(sink.report(Report::Print(values))?)),
        verb => each_case(engine, command, &mut |run, values| {
            values.into_iter().try_for_each(|value| {
                let report = examine(run.host, verb, value)?;
                let shortfall = report.shortfall();
                Ok(sink.report(report).and(shortfall)?)
            })
        }),
    };
    result.map_err(|halt| halt.into_problem().outside(games::SOURCE).at(command.span))
}

fn dag(engine: &mut Engine, start: &Position, command: &Command, sink: &mut dyn Sink) -> Haltable<()> {
    let destination = sink::destination(engine.world.sources(), command);
    let most = match destination.as_ref().and_then(|(path, _)| Extension::of(path)) {
        Some(Extension::Svg) => MAX_DRAWN_POSITIONS,
        Some(Extension::Dot | Extension::Json | Extension::Csv) => MAX_EXPORTED_POSITIONS,
        _ => MAX_LISTED_POSITIONS,
    };
    let report = Report::Dag(query::dag(engine, start, most)?);
    Ok(match destination {
        Some((path, place)) => sink.export(&report, &path).map_err(|problem| problem.at(place)),
        None => sink.report(report),
    }?)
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
