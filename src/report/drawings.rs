//! Positions and puzzles, drawn with characters.

use itertools::Itertools;

use super::layout::columns;
use crate::engine::results::Shown;
use crate::language::value::{Part, Position, Run, Value, brief, draw_digits, picture};
use crate::math::lights::{Digits, Layout};

/// More copies of a part are drawn once, with their number.
const MAX_DRAWN_COPIES: u64 = 4;
const MAX_LINES: usize = 100;
const MAX_COLUMNS: usize = 200;

/// What a part's `show` rule gives, or else its only argument, if that can be drawn.
pub fn figure_of<'a>(part: &'a Part, shown: &'a Shown) -> Option<&'a Value> {
    shown.values.get(part).or(match &part.arguments[..] {
        [only @ (Value::Board(_) | Value::Graph(_) | Value::Lights(_) | Value::Pebbles(_))] => Some(only),
        _ => None,
    })
}

/// Draws lights, presses or weights. Each row of hexagons is moved right by half a cell.
pub fn digits(layout: Option<&Layout>, digits: &Digits) -> String {
    let drawing = draw_digits(layout, digits);
    if !layout.is_some_and(Layout::is_hexagonal) {
        return drawing;
    }
    let cell = (digits.states() - 1).to_string().len() + 1;
    drawing.lines().enumerate().map(|(row, line)| " ".repeat(row * cell / 2) + line).join("\n")
}

/// Draws a string, a board, a graph, lights or pebbles, unless that would fill the screen.
pub fn value(value: &Value) -> Option<String> {
    let size = match value {
        Value::Str(text) => text.as_str().len(),
        Value::Board(board) => board.size().0 * board.size().1,
        Value::Graph(graph) => graph.len(),
        Value::Lights(lights) => lights.values.len(),
        other => other.pebbles().counts.len(),
    };
    let drawing = match value {
        _ if size > MAX_LINES * MAX_COLUMNS => return None,
        // A control character could move the cursor, or break the columns.
        Value::Str(text) => text.as_str().replace(|c: char| c.is_control() && c != '\n', " "),
        Value::Lights(lights) => digits(lights.wiring.layout(), &lights.values),
        other => picture(other).unwrap_or_else(|| brief(other)),
    };
    let fits = drawing.lines().count() <= MAX_LINES && drawing.lines().all(|line| line.chars().count() <= MAX_COLUMNS);
    fits.then_some(drawing)
}

/// Draws a position by its `show` rules, if it has any.
pub fn as_shown(position: &Position, shown: &Shown) -> Option<String> {
    sum(position, |part| value(shown.values.get(part)?))
}

/// Draws a position by its `show` rules, or by its parts' only arguments.
pub fn as_it_looks(position: &Position, shown: &Shown) -> Option<String> {
    sum(position, |part| value(figure_of(part, shown)?))
}

pub enum Summand<'a> {
    Part(&'a Part),
    /// A plus sign, or a number of copies.
    Sign(String),
}

/// What stands side by side in the drawing of a sum. Gives `None` if there are too many parts.
pub fn summands(position: &Position) -> Option<Vec<Summand<'_>>> {
    let mut summands = Vec::new();
    for Run { part, copies } in Some(position.runs()).filter(|runs| runs.len() <= Shown::MAX_RUNS)? {
        let is_counted = *copies > MAX_DRAWN_COPIES;
        for _ in 0..if is_counted { 1 } else { *copies } {
            if !summands.is_empty() {
                summands.push(Summand::Sign("+".to_owned()));
            }
            if is_counted {
                summands.push(Summand::Sign(format!("{copies} *")));
            }
            summands.push(Summand::Part(part));
        }
    }
    Some(summands)
}

/// Sets the parts side by side, and names those that `draw` declines. Gives `None` if it declines them all.
pub fn sum(position: &Position, draw: impl Fn(&Part) -> Option<String>) -> Option<String> {
    let summands = summands(position)?;
    if position.runs().iter().all(|run| draw(&run.part).is_none()) {
        return None;
    }
    let text = |summand: Summand| match summand {
        Summand::Part(part) => draw(part).unwrap_or_else(|| brief(part)),
        Summand::Sign(sign) => sign,
    };
    Some(columns(&[summands.into_iter().map(text).collect()], ""))
}
