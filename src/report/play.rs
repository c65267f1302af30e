//! What `play` shows between moves.

use std::ops::Range;

use itertools::Itertools;

use super::layout::{pad_left, write_columns};
use crate::engine::results::Played;
use crate::language::value::{Position, Value, brief, draw_digits, picture};
use crate::math::lights::Lights;

const MAX_DRAWN_BYTES: usize = 20_000;

fn columns(rows: &[Vec<String>]) -> String {
    let mut text = Vec::new();
    // Writing to memory cannot fail.
    let _ = write_columns(rows, "  ", &mut text);
    String::from_utf8_lossy(&text).trim_end().to_owned()
}

/// The numbers, from 1, of the parts that a run stands for.
pub fn part_numbers(position: &Position, run: usize) -> Range<u64> {
    let first = position.runs()[..run].iter().fold(1, |first: u64, earlier| first.saturating_add(earlier.copies));
    first..first.saturating_add(position.runs()[run].copies)
}

/// Lays out a grid of cells, with row numbers down the left and column numbers along the top.
fn with_rulers(rows: Vec<Vec<String>>) -> String {
    let (side, size) =
        ((rows.len().max(2) - 1).to_string().len(), rows.iter().flatten().map(String::len).max().unwrap_or(1));
    let size = size.max((rows.first().map_or(0, Vec::len).max(2) - 1).to_string().len());
    let line = |head: String, cells: &[String]| {
        format!("{}  {}", pad_left(&head, side), cells.iter().map(|cell| pad_left(cell, size)).join(" "))
    };
    let heading = line(String::new(), &(0..rows.first().map_or(0, Vec::len)).map(|col| col.to_string()).collect_vec());
    [heading].into_iter().chain(rows.iter().enumerate().map(|(index, row)| line(index.to_string(), row))).join("\n")
}

pub fn numbered_lights(lights: &Lights) -> String {
    let picture = draw_digits(lights.wiring.layout(), &lights.values);
    if picture.len() > MAX_DRAWN_BYTES {
        return format!("({} lights are not at 0)", lights.values.count_nonzero());
    }
    with_rulers(picture.lines().map(|line| line.split_whitespace().map(str::to_owned).collect()).collect())
}

/// The position, with its boards drawn.
pub fn position(position: &Position) -> String {
    let picture = |value: &Value| match value {
        Value::Lights(lights) => Some(numbered_lights(lights)),
        Value::Board(board) => {
            Some(with_rulers(board.lines().map(|line| line.chars().map(String::from).collect()).collect()))
        }
        Value::Pebbles(_) => picture(value),
        _ => None,
    };
    let arguments = position.runs().iter().take(8).flat_map(|run| run.part.arguments.iter());
    let pictures = arguments.filter_map(picture).filter(|picture| picture.len() <= MAX_DRAWN_BYTES).collect_vec();
    if pictures.is_empty() { brief(position) } else { format!("{}\n{}", brief(position), columns(&[pictures])) }
}

pub fn played(position: &Position, played: &Played) -> String {
    match position.part_count() {
        1 => format!("`{}`", played.action),
        _ => format!("`{} in {}`", played.action, part_numbers(position, played.run).start),
    }
}

pub fn numbered_moves(position: &Position, moves: &[Played]) -> String {
    let row = |(number, choice): (usize, &Played)| {
        let name = played(position, choice).trim_matches('`').to_owned();
        vec![pad_left(&format!("{}.", number + 1), 3), name, "->".to_owned(), brief(&choice.after)]
    };
    columns(&moves.iter().enumerate().map(row).collect_vec())
}
