//! What `play` shows between moves.

use itertools::Itertools;

use super::drawings;
use super::layout::{columns, pad_left};
use crate::engine::results::{Played, Shown};
use crate::language::value::{Position, Value, brief, draw_digits};
use crate::math::lights::{Layout, Lights};

const MAX_DRAWN_BYTES: usize = 20_000;
const MOVES_IN_A_LINE: usize = 3;

/// Lays out a grid of cells, with row numbers down the left and column numbers along the top. Rows of hexagons slant.
fn with_rulers(rows: Vec<Vec<String>>, is_hexagonal: bool) -> String {
    let (side, size) =
        ((rows.len().max(2) - 1).to_string().len(), rows.iter().flatten().map(String::len).max().unwrap_or(1));
    let size = size.max((rows.first().map_or(0, Vec::len).max(2) - 1).to_string().len());
    let line = |lines_above: usize, head: String, cells: &[String]| {
        let slant = " ".repeat(if is_hexagonal { lines_above * (size + 1) / 2 } else { 0 });
        format!("{slant}{}  {}", pad_left(&head, side), cells.iter().map(|cell| pad_left(cell, size)).join(" "))
    };
    let numbers = (0..rows.first().map_or(0, Vec::len)).map(|col| col.to_string()).collect_vec();
    let body = rows.iter().enumerate().map(|(index, row)| line(index + 1, index.to_string(), row));
    [line(0, String::new(), &numbers)].into_iter().chain(body).join("\n")
}

pub fn numbered_lights(lights: &Lights) -> String {
    let (layout, values) = (lights.wiring.layout(), &lights.values);
    let picture = draw_digits(layout, values);
    if picture.len() > MAX_DRAWN_BYTES {
        return format!("({} lights are not at 0)", values.count_nonzero());
    }
    let rows = picture.lines().map(|line| line.split_whitespace().map(str::to_owned).collect()).collect();
    with_rulers(rows, layout.is_some_and(Layout::is_hexagonal))
}

/// Draws a value so that a person can name its cells.
fn numbered(value: &Value) -> Option<String> {
    let drawing = drawings::value(value)?;
    Some(match value {
        Value::Lights(lights) => numbered_lights(lights),
        Value::Board(board) => {
            with_rulers(board.lines().map(|line| line.chars().map(String::from).collect()).collect(), false)
        }
        _ => drawing,
    })
}

/// The position as its `show` rules draw it, or else its text with its boards drawn.
pub fn position(position: &Position, shown: &Shown) -> String {
    if let Some(drawing) = drawings::sum(position, |part| numbered(shown.values.get(part)?)) {
        return columns(&[vec![drawing]], "  ");
    }
    let arguments = position.runs().iter().take(8).flat_map(|run| run.part.arguments.iter());
    let boards = arguments.filter(|value| matches!(value, Value::Lights(_) | Value::Board(_) | Value::Pebbles(_)));
    let pictures = boards.filter_map(numbered).collect_vec();
    if pictures.is_empty() { brief(position) } else { format!("{}\n{}", brief(position), columns(&[pictures], "  ")) }
}

/// A move as a person would type it.
fn move_name(position: &Position, played: &Played) -> String {
    match position.part_count() {
        1 => played.action.to_string(),
        _ => format!("{} in {}", played.action, position.part_numbers(played.run).start),
    }
}

pub fn played(position: &Position, played: &Played) -> String {
    format!("`{}`", move_name(position, played))
}

/// A position that a `show` rule draws may hold what a player is not meant to see, so then only the moves are named.
pub fn numbered_moves(position: &Position, moves: &[Played], shown: &Shown) -> String {
    let named =
        |(index, choice): (usize, &Played)| vec![pad_left(&format!("{}.", index + 1), 3), move_name(position, choice)];
    let rows = moves.iter().enumerate().map(named);
    let are_told_apart = moves.iter().map(|choice| move_name(position, choice)).all_unique();
    if shown.values.is_empty() || !are_told_apart {
        let with_result =
            |(row, choice): (Vec<String>, &Played)| [row, vec!["->".to_owned(), brief(&choice.after)]].concat();
        return columns(&rows.zip(moves).map(with_result).collect_vec(), "  ");
    }
    columns(&rows.chunks(MOVES_IN_A_LINE).into_iter().map(Itertools::concat).collect_vec(), "  ")
}
