//! Reads a grid as people draw or paste it: for `board(text)`, `lights(text)` and `gamelang lights`.

mod labels;
mod markdown;
pub mod pack;
mod titles;
mod wrapped_rows;

use itertools::Itertools;
use pack::Entry;

use crate::base::{Fallible, Problem, clip, counted};

const ON: [&str; 14] = ["#", "*", "■", "█", "●", "◼", "▪", "★", "💡", "🟨", "🟡", "true", "on", "yes"];
const OFF: [&str; 11] = [".", "-", "□", "░", "○", "◻", "▫", "☆", "·", "false", "off"];
/// People use these symbols for both on and off, so one is read only as the opposite of a clear symbol.
const UNCLEAR: [&str; 6] = ["x", "o", "⬛", "⬜", "⚫", "⚪"];
const GAP: &str = "_";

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

fn is_among(symbol: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(symbol))
}

fn is_padding(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '"' | '\'' | '[' | ']' | '(' | ')' | '{' | '}' | '\u{feff}' | '\u{200b}' | '\u{fe0f}')
}

fn is_separator(c: char) -> bool {
    matches!(c, ',' | ';' | '|' | '\t' | '│' | '，')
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

fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().filter(|&(_, c)| !is_padding(c)).map(|(at, c)| &text[at..at + c.len_utf8()])
}

fn cell_count(text: &str) -> usize {
    characters(text).filter(|symbol| !symbol.starts_with(is_separator)).count()
}

fn split_rows<'a>(lines: &[DrawnLine<'a>], reading: ReadOptions) -> Fallible<Vec<DrawnRow<'a>>> {
    let has_cells = |text: &str| text.chars().any(|c| !is_padding(c) && !is_separator(c));
    let mut rows = Vec::new();
    for &line in lines {
        // In a one-line text, `|` or `;` separates rows if some piece between the marks has more than one cell.
        let holds_rows = |mark: char| {
            lines.len() == 1 && line.text.split(mark).any(|piece| characters(piece).count() > 1 && !is_word(piece))
        };
        let mut marks = vec!['/', ']', '}'];
        marks.extend(
            ['|', ';']
                .into_iter()
                .filter(|&mark| line.text.contains(mark) && (holds_rows(mark) || line.text.contains('['))),
        );
        let pieces: Vec<&str> = line.text.split(&marks[..]).filter(|piece| has_cells(piece)).collect();
        let in_brackets = line.text.contains(['[', ']', '{', '}']);
        for piece in &pieces {
            let piece = if in_brackets { piece.trim_matches(|c| is_padding(c) || is_separator(c)) } else { piece };
            let fields = fields(piece);
            let is_one_cell = |field: &&str| is_one_cell(field, reading);
            let filled = || fields.iter().filter(|field| !field.is_empty());
            if filled().count() == 1 && !is_word(piece) {
                rows.push(DrawnRow { line, symbols: filled().flat_map(|field| characters(field)).collect() });
            } else if fields.iter().all(is_one_cell) {
                rows.push(DrawnRow { line, symbols: fields });
            } else if lines.len() == 1
                && pieces.len() == 1
                && filled().map(|field| characters(field).count()).all_equal()
            {
                rows.extend(filled().map(|field| DrawnRow { line, symbols: characters(field).collect() }));
            } else if reading.guess
                && rows.is_empty()
                && filled().all(|field| field.parse::<u32>().is_ok())
                && fields.len() == 2
            {
                rows.push(DrawnRow { line, symbols: fields });
            } else {
                let field = clip(fields.iter().find(|field| !is_one_cell(field)).unwrap_or(&piece), 20);
                return Err(line.refuse(
                    format!("`{field}` is not one cell"),
                    "put a space between all the cells of a row, or between none",
                ));
            }
        }
    }
    Ok(rows)
}

fn is_one_cell(field: &str, reading: ReadOptions) -> bool {
    characters(field).count() <= 1 || is_word(field) || (reading.states > 10 && field.parse::<u32>().is_ok())
}

fn is_word(field: &str) -> bool {
    let field = field.trim_matches(is_padding);
    field.len() > 1 && field.is_ascii() && (is_among(field, &ON) || is_among(field, &OFF))
}

fn fields(row: &str) -> Vec<&str> {
    let fields: Vec<&str> = match row.trim_matches(' ').contains(is_separator) {
        true => row
            .split(is_separator)
            .flat_map(|field| {
                let mut words = field.split(is_padding).filter(|word| !word.is_empty());
                [words.next().unwrap_or("")].into_iter().chain(words)
            })
            .collect(),
        false => row.split(is_padding).filter(|word| !word.is_empty()).collect(),
    };
    // Spreadsheets and NumPy write whole numbers as `1.0` or `1.`.
    let whole = |field: &'_ str| {
        field
            .split_once('.')
            .filter(|(whole, rest)| whole.parse::<u32>().is_ok() && rest.bytes().all(|b| b == b'0'))
            .map(|(whole, _)| whole.len())
    };
    if fields.len() > 1 && fields.iter().all(|field| field.is_empty() || whole(field).is_some()) {
        return fields.into_iter().map(|field| &field[..whole(field).unwrap_or(0)]).collect();
    }
    fields
}

/// Drops the blank fields that start every row, and those that end any row, since they are not cells.
fn drop_blank_columns(rows: &mut [DrawnRow]) {
    let margin =
        rows.iter().map(|row| row.symbols.iter().take_while(|symbol| symbol.is_empty()).count()).min().unwrap_or(0);
    for row in rows {
        row.symbols.drain(..margin);
        row.symbols.truncate(row.symbols.iter().rposition(|symbol| !symbol.is_empty()).map_or(0, |last| last + 1));
    }
}

fn check_lengths(rows: &[DrawnRow]) -> Fallible<usize> {
    let counts = rows.iter().map(|row| row.symbols.len()).counts();
    let usual = rows.iter().rev().map(|row| row.symbols.len()).max_by_key(|length| counts[length]).unwrap_or(0);
    match rows.iter().position(|row| row.symbols.len() != usual) {
        None => Ok(usual),
        Some(index) => Err(rows[index].line.refuse(
            format!(
                "row {} has {}, but the others have {usual}",
                index + 1,
                counted(rows[index].symbols.len(), "cell")
            ),
            "all rows must be equally long; write `_` where there is no cell",
        )),
    }
}

fn states_of(rows: &[DrawnRow], reading: ReadOptions) -> Fallible<Vec<Option<u32>>> {
    let mut kinds: Vec<(&str, DrawnLine)> = Vec::new();
    for (symbol, line) in rows.iter().flat_map(|row| row.symbols.iter().map(|&symbol| (symbol, row.line))) {
        if symbol != GAP && kinds.len() < 1000 && !kinds.iter().any(|(known, _)| known.eq_ignore_ascii_case(symbol)) {
            kinds.push((symbol, line));
        }
    }
    let clear = |symbol: &str| match reading.on {
        _ if symbol.is_empty() => None,
        Some(on) => Some(on.eq_ignore_ascii_case(symbol).into()),
        None if is_among(symbol, &ON) || is_among(symbol, &OFF) => Some(is_among(symbol, &ON).into()),
        None => symbol.parse::<u32>().ok(),
    };
    let (known, unknown): (Vec<_>, Vec<_>) = kinds.iter().partition(|(symbol, _)| clear(symbol).is_some());
    if let Some(on) = reading.on
        && let [(a, _), (b, line), ..] = known.iter().filter(|(symbol, _)| clear(symbol) == Some(0)).collect_vec()[..]
    {
        return Err(line.refuse(
            format!("`{on}` is on, but both `{a}` and `{b}` are left for off"),
            "use two symbols, and name one of them",
        ));
    }
    let contrast =
        known.iter().filter_map(|(symbol, _)| clear(symbol)).all_equal_value().ok().filter(|&state| state < 2);
    let by_contrast = match unknown[..] {
        [] => 0,
        [(symbol, _)]
            if let Some(other) = contrast
                && is_among(symbol, &UNCLEAR) =>
        {
            1 - other
        }
        _ => return Err(unreadable(&unknown, reading)),
    };
    let mut cells = Vec::new();
    for row in rows {
        for &symbol in &row.symbols {
            let state = (symbol != GAP).then(|| clear(symbol).unwrap_or(by_contrast));
            if let Some(state) = state.filter(|&state| state >= reading.states) {
                let how = if reading.guess {
                    format!("`--states {}`", u64::from(state) + 1)
                } else {
                    format!("`lights` with `states = {}`", u64::from(state) + 1)
                };
                let message = format!("a cell is {state}, but the states run from 0 to {}", reading.states - 1);
                return Err(row.line.refuse(message, &format!("for more states, use {how}")));
            }
            cells.push(state);
        }
    }
    Ok(cells)
}

fn unreadable(unknown: &[(&str, DrawnLine)], reading: ReadOptions) -> Problem {
    const SYMBOLS: &str = "a digit is a state, `#` and `*` are on, `.` is off, and `_` is a gap";
    if let Some((_, line)) = unknown.iter().find(|(symbol, _)| symbol.is_empty()) {
        return line.refuse("a cell is blank".to_owned(), SYMBOLS);
    }
    let (first, line) = unknown.iter().find(|(symbol, _)| !is_among(symbol, &UNCLEAR)).unwrap_or(&unknown[0]);
    let options = unknown.iter().take(2).map(|(symbol, _)| format!("`--on {symbol}`")).join(" or ");
    let help = if reading.guess {
        format!("say which symbol is on, with {options}; otherwise {SYMBOLS}")
    } else {
        SYMBOLS.to_owned()
    };
    line.refuse(format!("it is not clear whether `{}` is on or off", clip(first, 20)), &help)
}
