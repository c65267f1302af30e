//! `gamelang lights`: a pasted board, with no program.

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;

use super::console::{Console, note};
use crate::base::{Fallible, Limits, Problem, Source, SourceId, Sources, Span};
use crate::engine::results::{LightsSolution, Report};
use crate::engine::{Files, Sink};
use crate::host::files::{Disk, display_name};
use crate::language::builtins::lights::{Setup, checked_states};
use crate::language::value::Value;
use crate::math::board::Cell;
use crate::math::board::text::{self, ReadOptions};
use crate::math::lights::{DIAGONAL, KNIGHT, PLUS};

#[derive(Debug, Args)]
pub struct LightsArguments {
    /// The board as text, or `-` for standard input
    file: PathBuf,
    /// How many states a light has
    #[arg(long, default_value_t = 2, value_name = "N")]
    states: i64,
    /// Presses reach round the edges, as on a torus
    #[arg(long)]
    wrap: bool,
    /// What a press reaches: plus, diagonal, knight, or offsets such as '[(0, 0), (0, 1)]'
    #[arg(long, default_value = "plus", value_parser = parse_shape, allow_hyphen_values = true)]
    shape: Shape,
    /// One state for all lights, a list of states, or a drawn board such as 111/101/111
    #[arg(long, default_value = "0")]
    goal: String,
    /// The symbol for a light that is on, where that is not clear
    #[arg(long, value_name = "SYMBOL", allow_hyphen_values = true)]
    on: Option<String>,
}

#[derive(Clone, Debug)]
struct Shape(Vec<Cell>);

fn parse_shape(text: &str) -> Result<Shape, String> {
    let numbers = text.split(|c: char| c.is_whitespace() || "[](),;".contains(c)).filter(|word| !word.is_empty());
    match (text, numbers.map(str::parse).collect::<Result<Vec<i64>, _>>()) {
        ("plus", _) => Ok(Shape(PLUS.into())),
        ("diagonal", _) => Ok(Shape(DIAGONAL.into())),
        ("knight", _) => Ok(Shape(KNIGHT.into())),
        (_, Ok(numbers)) if !numbers.is_empty() && numbers.len() % 2 == 0 => {
            Ok(Shape(numbers.into_iter().tuples().collect()))
        }
        _ => Err("write plus, diagonal, knight, or (row, column) offsets such as '[(0, 0), (0, 1)]'".to_owned()),
    }
}

pub fn solve(
    arguments: LightsArguments,
    limits: &Limits,
    sources: &mut Sources,
    console: &mut Console,
) -> Fallible<()> {
    let (states, text) = (checked_states(arguments.states)?, Disk::new(limits).read(&arguments.file)?);
    limits.reserve(text.len(), 40)?;
    let reading = ReadOptions { states, on: arguments.on.as_deref(), guess: true };
    let source = sources.add(Source::inline(&display_name(&arguments.file), &text));
    let grid = text::read(&text, reading).map_err(|problem| pointing_into(problem, source, &text))?;
    grid.notes.iter().for_each(|guess| note(guess));
    let goal = match arguments.goal.trim() {
        "on" => Value::Int(1),
        "off" => Value::Int(0),
        state
            if let Ok(all) = state.parse::<i64>()
                && (state.len() == 1 || (0..states.into()).contains(&all) && !state.starts_with('0')) =>
        {
            all.into()
        }
        drawn => {
            let on = reading.on.filter(|on| drawn.contains(on));
            let goal = text::read(drawn, ReadOptions { guess: false, on, states })
                .map_err(|problem| problem.during(|| "in `--goal`".to_owned()))?;
            goal.cells.into_iter().flatten().map(i64::from).collect()
        }
    };
    let lights =
        Setup { states, goal: Some(&goal), wrap: arguments.wrap, shape: Some(arguments.shape.0) }.drawn(&grid)?;
    let report = Report::SolveLights(LightsSolution::of(lights, limits)?);
    let shortfall = report.shortfall();
    console.report(report).and(shortfall)
}

/// Replaces the excerpt in an error from the board parser with a span for that line of the source.
fn pointing_into(problem: Problem, source: SourceId, text: &str) -> Problem {
    let Some(number) = problem.excerpt.as_ref().map(|excerpt| excerpt.line_number) else { return problem };
    let start: usize = text.split_inclusive('\n').take(number - 1).map(str::len).sum();
    problem.without_excerpt().at(Span::new(source, start, start + text[start..].lines().next().map_or(0, str::len)))
}
