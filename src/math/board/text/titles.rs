//! Tells the titles above and below a pasted board from its rows.

use itertools::Itertools;

use super::symbols::{OFF, ON, UNCLEAR, cell_count, characters, is_among, is_separator};
use super::{DrawnLine, ReadOptions, labels};
use crate::base::Fallible;

fn is_symbol(text: &str, reading: ReadOptions) -> bool {
    [&ON[..], &OFF, &UNCLEAR].iter().any(|known| is_among(text, known)) || reading.on == Some(text)
}

/// Whether a line starts as a comment does in C, or in a file of Sokoban levels.
pub(super) fn is_comment(text: &str) -> bool {
    text.trim_start().starts_with("//") || text.strip_prefix("; ").is_some_and(|rest| !rest.contains(';'))
}

/// Whether the text is a comment, or has letters that are no cells.
pub(super) fn has_word(text: &str, reading: ReadOptions) -> bool {
    if is_comment(text) {
        return true;
    }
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

/// What follows the number of a title such as `Level 101`. That number may look like cells, but it is no row.
fn after_number(title: &str) -> Option<&str> {
    let after_word = tidy(title).trim_start_matches(char::is_alphabetic);
    let number =
        after_word.strip_prefix(' ').filter(|_| tidy(title).len() > after_word.len() + 1)?.trim_start_matches('#');
    Some(number.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|rest| rest.len() < number.len())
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
    let width = cell_count(lines[first].text);
    let below = lines.split_off(last + 1);
    let titles = lines.drain(..first).chain(below).collect_vec();
    for title in &titles {
        // A row with a typo or a remark in it looks like a title, and must be refused instead of dropped.
        let text = match after_number(title.text) {
            Some(rest) if has_word(rest, reading) || rest.starts_with('/') => continue,
            Some(rest) => rest.trim_start_matches(['.', ':', ' ', '-']),
            None => title.text.trim_start_matches("# "),
        };
        let cells = characters(text).filter(is_cell).count();
        let is_row_with_typo = cells + 1 == width
            && cells > 0
            && after_number(title.text).is_none()
            && (!text.starts_with(char::is_alphabetic) || text.contains(is_separator));
        if cells >= width || is_row_with_typo {
            return Err(title.refuse(
                "this line has cells, and also words".to_owned(),
                "keep a title on a line of its own, without the board's symbols",
            ));
        }
    }
    Ok(titles)
}
