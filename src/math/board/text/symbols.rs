//! What the characters of a drawn board mean.

use itertools::Itertools;

use super::{DrawnLine, DrawnRow, ReadOptions};
use crate::base::{Fallible, Problem, clip};

pub(super) const ON: [&str; 14] = ["#", "*", "■", "█", "●", "◼", "▪", "★", "💡", "🟨", "🟡", "true", "on", "yes"];
pub(super) const OFF: [&str; 11] = [".", "-", "□", "░", "○", "◻", "▫", "☆", "·", "false", "off"];
/// People use these symbols for both on and off, so one is read only as the opposite of a clear symbol.
pub(super) const UNCLEAR: [&str; 6] = ["x", "o", "⬛", "⬜", "⚫", "⚪"];
pub(super) const GAP: &str = "_";

pub(super) fn is_among(symbol: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(symbol))
}

pub(super) fn is_padding(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '"' | '\'' | '[' | ']' | '(' | ')' | '{' | '}' | '\u{feff}' | '\u{200b}' | '\u{fe0f}')
}

pub(super) fn is_separator(c: char) -> bool {
    matches!(c, ',' | ';' | '|' | '\t' | '│' | '，')
}

pub(super) fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().filter(|&(_, c)| !is_padding(c)).map(|(at, c)| &text[at..at + c.len_utf8()])
}

pub(super) fn cell_count(text: &str) -> usize {
    characters(text).filter(|symbol| !symbol.starts_with(is_separator)).count()
}

pub(super) fn is_one_cell(field: &str, reading: ReadOptions) -> bool {
    characters(field).count() <= 1 || is_word(field) || (reading.states > 10 && field.parse::<u32>().is_ok())
}

pub(super) fn is_word(field: &str) -> bool {
    let field = field.trim_matches(is_padding);
    field.len() > 1 && field.is_ascii() && (is_among(field, &ON) || is_among(field, &OFF))
}

pub(super) fn states_of(rows: &[DrawnRow], reading: ReadOptions) -> Fallible<Vec<Option<u32>>> {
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
