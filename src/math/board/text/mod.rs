//! Reads a grid as people draw or paste it: for `board(text)`, `lights(text)` and `gamelang lights`.

mod labels;
mod markdown;
pub mod pack;
mod rows;
mod symbols;
mod titles;
mod wrapped_rows;

use itertools::Itertools;
use pack::Entry;
use rows::{check_lengths, drop_blank_columns, split_rows};
use symbols::{characters, is_padding, is_separator, states_of};

use crate::base::{Fallible, Problem, clip};

#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    /// The number of states that a cell can have.
    pub states: u32,
    /// The symbol for "on", if the user has named one.
    pub on: Option<&'a str>,
    /// Whether to skip titles and labels, and to fold one long line into a square.
    pub guess: bool,
}

/// The rows and the columns of a board.
pub type Size = (usize, usize);

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Grid {
    pub rows: usize,
    pub cols: usize,
    /// The state of each cell, in reading order. `None` is a gap in the board.
    pub cells: Vec<Option<u32>>,
    /// Notes that tell the user what the reader had to guess.
    pub notes: Vec<String>,
    /// The words that stand beside the rows.
    pub title: Option<String>,
}

#[derive(Clone, Copy)]
struct DrawnLine<'a> {
    number: usize,
    text: &'a str,
}

struct DrawnRow<'a> {
    line: DrawnLine<'a>,
    /// The symbol of each cell. An empty string is a blank field between two separators.
    symbols: Vec<&'a str>,
}

impl DrawnLine<'_> {
    /// All that stand before this one among the `written` lines.
    fn above<'a, 'b>(self, written: &'b [DrawnLine<'a>]) -> &'b [DrawnLine<'a>] {
        &written[..written.partition_point(|other| other.number < self.number)]
    }

    fn refuse(self, message: String, help: &str) -> Problem {
        Problem::mistake(message).on_line(self.number, self.text).help(help)
    }
}

pub fn read(text: &str, reading: ReadOptions) -> Fallible<Grid> {
    read_entry(&Entry::of(text, text, None, None), reading)
}

fn read_entry(entry: &Entry, reading: ReadOptions) -> Fallible<Grid> {
    let (mut notes, mut titles) = (Vec::new(), Vec::new());
    let joined = wrapped_rows::joined(&entry.text, entry.line);
    let written = joined.iter().map(|(number, text)| DrawnLine { number: *number, text }).collect_vec();
    let mut lines = written.iter().copied().filter(|line| is_content(line.text)).collect_vec();
    let doubtful_rule = markdown::take_rule(&mut lines, &written);
    if reading.guess {
        drop_assignment(&mut lines);
        notes.extend(labels::strip(&mut lines, reading));
        titles = titles::take(&mut lines, reading)?;
    }
    // The result of each board in a pack shows its title.
    for DrawnLine { number, text } in titles.iter().filter(|_| entry.is_alone) {
        notes.push(format!("line {number} is taken for a title, not a row: {}", clip(text.trim(), 60)));
    }
    refuse_second_board(&lines, &written)?;
    if let Some(line) = second_in_a_pack(&lines) {
        // A program may mix `/` and line breaks between the rows of one board, so there this is only a note.
        if reading.guess {
            let help = "write every board of a pack in one way, and part all the rows of a board in one way";
            return Err(line.refuse("a second board seems to start here".to_owned(), help));
        }
        notes.push(format!("line {} looks like a second board, but is read as more rows of the first", line.number));
    }
    let mut rows = split_rows(&lines, reading)?;
    drop_blank_columns(&mut rows);
    notes.extend(doubtful_rule.map(|line| markdown::settle_rule(line, &mut rows)));
    let has_size_line = reading.guess && drop_size_line(&mut rows, reading, &mut notes);
    let drawn = (rows.len(), check_lengths(&rows)?);
    let size = match (entry.size, rows.first()) {
        (Some(stated), Some(first)) => require_size(drawn, stated, first.line)?,
        (None, Some(first)) if reading.guess && !has_size_line && (entry.is_alone || drawn.0 == 1) => {
            guess_size(drawn, first.line, &mut notes)
        }
        _ => drawn,
    };
    // Words below the rows are the title only where there are none above.
    let is_above = |title: &DrawnLine| lines.first().is_some_and(|first| title.number < first.number);
    let title = titles.chunk_by(|a, b| is_above(a) == is_above(b)).next();
    let title = title.map(|lines| lines.iter().map(|line| titles::tidy(line.text)).join(" "));
    Ok(Grid { rows: size.0, cols: size.1, cells: states_of(&rows, reading)?, notes, title })
}

fn require_size(drawn: Size, (rows, cols): Size, first: DrawnLine) -> Fallible<Size> {
    if drawn == (rows, cols) || drawn == (1, rows.saturating_mul(cols)) {
        return Ok((rows, cols));
    }
    let message = format!("this board is {} by {}, not {rows} by {cols}", drawn.0, drawn.1);
    Err(first.refuse(message, "a size is the rows, and then the columns"))
}

/// Folds one line of cells into a square.
fn guess_size((rows, cols): Size, first: DrawnLine, notes: &mut Vec<String>) -> Size {
    let side = cols.isqrt();
    if rows == 1 && side > 1 && side * side == cols {
        notes.push(format!("one line of {cols} symbols is read as a square of {side} by {side}"));
        return (side, side);
    }
    if side > 2 && side * side == cols && rows != cols && !first.text.contains('/') {
        notes.push(format!(
            "the lines are read as the rows of one board; if each is a board, say `--size {side}x{side}`"
        ));
    }
    (rows, cols)
}

fn is_border(line: &str) -> bool {
    let is_ruled = |marks: &str| line.chars().all(|c| marks.contains(c) || c.is_whitespace());
    (is_ruled("+-=") && line.contains("+-")) || is_ruled("─┌┐└┘├┤┬┴┼")
}

/// Whether a line is more than a blank, a Markdown fence or a drawn border.
fn is_content(line: &str) -> bool {
    let is_blank = line.chars().all(|c| is_padding(c) || is_separator(c));
    !(is_blank || is_border(line) || line.trim_start().starts_with("```"))
}

fn has_slashed_rows(line: &str) -> bool {
    line.split('/').filter(|row| characters(row).next().is_some()).count() > 1
}

/// A long board may be wrapped after a `/`, or before one.
fn is_wrapped(line: &str) -> bool {
    line.trim().starts_with('/') || line.trim().ends_with('/')
}

/// Finds the line where a second board starts, in a text with one board to a line or one to an array.
fn second_in_a_pack<'a>(lines: &[DrawnLine<'a>]) -> Option<DrawnLine<'a>> {
    let has_rows = |line: &&DrawnLine| has_slashed_rows(line.text);
    let by_lines = lines.iter().filter(has_rows).nth(1).filter(|_| !lines.iter().any(|line| is_wrapped(line.text)));
    let mut closed = 0;
    let follows_array = |line: &&DrawnLine| {
        line.text.chars().any(|c| {
            let is_cell = !is_padding(c) && !is_separator(c);
            let starts_anew = closed >= 2 && is_cell && c.is_ascii_digit() && line.text.contains(['[', '{']);
            closed = if is_cell && closed < 2 { 0 } else { closed + usize::from("]}".contains(c)) };
            starts_anew
        })
    };
    by_lines.or_else(|| lines.iter().find(follows_array)).copied()
}

/// Strips any code that comes before an array, as in `board = np.array([[…`.
fn drop_assignment(lines: &mut Vec<DrawnLine>) {
    let start_of = |line: &DrawnLine| {
        let from = line.text.find('=').map_or(0, |at| at + 1);
        line.text[from..]
            .find(['[', '{'])
            .map(|at| from + at)
            .filter(|&at| line.text[..at].trim_end().ends_with(['=', '(', ':']))
    };
    if let Some((line, start)) = lines.iter_mut().find_map(|line| start_of(line).map(|start| (line, start))) {
        line.text = &line.text[start..];
    }
    // The dash before an array is a bullet, as in YAML, and no cell.
    for line in lines.iter_mut() {
        line.text = line.text.trim_start().strip_prefix("- ").filter(|rest| rest.starts_with('[')).unwrap_or(line.text);
    }
    lines.retain(|line| !line.text.chars().all(is_padding));
}

/// A blank line between only some rows separates two boards, and is refused. One between all rows is just spacing.
fn refuse_second_board(lines: &[DrawnLine], written: &[DrawnLine]) -> Fallible<()> {
    let follows_blank =
        |line: &&DrawnLine| line.above(written).last().is_some_and(|above| above.text.trim().is_empty());
    match lines.iter().skip(1).find(follows_blank) {
        Some(line) if !lines[1..].iter().all(|line| follows_blank(&line)) => Err(line.refuse(
            "a second board seems to start here".to_owned(),
            "keep one board in a text, with no blank line inside it",
        )),
        _ => Ok(()),
    }
}

/// Drops a first line that gives the size of the board, as a contest's input does. Returns whether there was one.
fn drop_size_line(rows: &mut Vec<DrawnRow>, reading: ReadOptions, notes: &mut Vec<String>) -> bool {
    let [first, second, ..] = &rows[..] else { return false };
    let given: Vec<Option<usize>> = first
        .line
        .text
        .split([' ', '\t', ',', '×'])
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().ok())
        .collect();
    let (height, width) = (rows.len() - 1, second.symbols.len());
    let could_be_row =
        first.symbols.len() == width && first.symbols.iter().all(|s| s.parse().is_ok_and(|n: u32| n < reading.states));
    let is_size = given == [Some(height), Some(width)] || (given == [Some(height)] && height == width);
    if is_size && !could_be_row {
        notes.push(format!("line {} is taken for the board's size", first.line.number));
        rows.remove(0);
    } else if is_size {
        notes.push(format!("line {} is taken for a row; if it is the board's size, delete it", first.line.number));
    }
    is_size && !could_be_row
}
