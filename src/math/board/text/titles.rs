//! Tells the titles above and below a pasted board from its rows.

use itertools::Itertools;

use super::{DrawnLine, OFF, ON, ReadOptions, UNCLEAR, characters, is_among, is_separator, labels};
use crate::base::Fallible;

fn is_symbol(text: &str, reading: ReadOptions) -> bool {
    [&ON[..], &OFF, &UNCLEAR].iter().any(|known| is_among(text, known)) || reading.on == Some(text)
}

/// Whether the text has letters that are no cells.
pub(super) fn has_word(text: &str, reading: ReadOptions) -> bool {
    let is_word = |word: &str| !is_symbol(word, reading) && !characters(word).all(|c| is_symbol(c, reading));
    // With `--on`, any letter may be a cell, so a title must also have more than two different letters or digits.
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).any(is_word)
        && (reading.on.is_none() || text.chars().filter(|c| c.is_alphanumeric()).unique().count() > 2)
}

pub(super) fn is_title(text: &str, reading: ReadOptions) -> bool {
    has_word(text, reading) && !labels::is_labelled(text, reading)
}

/// A title without the marks of a comment or a heading, or the empty fields of a spreadsheet's row.
pub(super) fn tidy(title: &str) -> &str {
    let is_mark = |c: char| c.is_whitespace() || is_separator(c) || "#/*=-%:\"".contains(c);
    title.trim_matches(is_mark)
}

/// Whether a title starts as `Level 101` does. Its number may look like cells, but it is no row.
fn is_numbered(title: &str) -> bool {
    let after_word = tidy(title).trim_start_matches(char::is_alphabetic);
    tidy(title).len() > after_word.len() + 1
        && after_word
            .strip_prefix(' ')
            .is_some_and(|rest| rest.trim_start_matches('#').starts_with(|c: char| c.is_ascii_digit()))
}

/// Removes the titles above and below the rows, and returns them.
pub(super) fn take<'a>(lines: &mut Vec<DrawnLine<'a>>, reading: ReadOptions) -> Fallible<Vec<DrawnLine<'a>>> {
    let Some((first, last)) = lines.iter().positions(|line| !has_word(line.text, reading)).minmax().into_option()
    else {
        return Ok(Vec::new());
    };
    let is_cell = |symbol: &&str| match symbol.parse::<u32>() {
        Ok(state) => state < reading.states,
        Err(_) => !symbol.starts_with(char::is_alphabetic) && is_symbol(symbol, reading),
    };
    let width = characters(lines[first].text).filter(|symbol| !symbol.starts_with(is_separator)).count();
    let below = lines.split_off(last + 1);
    let titles = lines.drain(..first).chain(below).collect_vec();
    for title in titles.iter().filter(|title| !is_numbered(title.text)) {
        // A row with a typo or a remark in it looks like a title, and must be refused instead of dropped.
        let text = title.text.trim_start_matches("# ");
        let cells = characters(text).filter(is_cell).count();
        let is_row_with_typo =
            cells + 1 == width && cells > 0 && (!text.starts_with(char::is_alphabetic) || text.contains(is_separator));
        if cells >= width || is_row_with_typo {
            return Err(title.refuse(
                "this line has cells, and also words".to_owned(),
                "keep a title on a line of its own, without the board's symbols",
            ));
        }
    }
    Ok(titles)
}
