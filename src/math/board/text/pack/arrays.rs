//! Packs of arrays of rows, as Python, JavaScript, C and NumPy write them.

use itertools::Itertools;

use super::super::symbols::{is_one_cell, is_padding, is_separator};
use super::super::{ReadOptions, Size, titles};
use super::{Entry, offset_in};

const COMMENT_MARKS: [&str; 3] = ["//", "/*", "#"];

/// Gives `None` unless there are several such arrays, and no cells outside them.
pub(super) fn entries<'a>(text: &'a str, size: Option<Size>, reading: ReadOptions) -> Option<Vec<Entry<'a>>> {
    let boards = arrays_of_rows(text, reading);
    let starts = boards.iter().map(|board| offset_in(text, board)).chain([text.len()]);
    let ends = boards.iter().map(|board| offset_in(text, board) + board.len());
    let gaps = [0].into_iter().chain(ends).zip(starts).map(|(start, end)| &text[start..end]).collect_vec();
    let has_cells = |line: &str| {
        let (code, _) = split_comment(line);
        !titles::has_word(code, reading) && !code.chars().all(|c| is_padding(c) || is_separator(c) || c == '`')
    };
    if boards.len() < 2 || gaps.iter().flat_map(|gap| gap.lines()).any(has_cells) {
        return None;
    }
    // Words beside only some boards are code, such as `levels = [`, and no titles.
    let after: Option<Vec<&str>> = gaps[1..].iter().map(|gap| title_after(gap)).collect();
    let before = || gaps[..boards.len()].iter().map(|gap| title_before(gap, reading)).collect();
    let mut titles = after.or_else(before).into_iter().flatten().map(str::to_owned);
    Some(boards.into_iter().map(|board| Entry::of(board, text, titles.next(), size)).collect())
}

/// Leaves out the arrays that are commented out, and those that are called a solution.
fn arrays_of_rows<'a>(text: &'a str, reading: ReadOptions) -> Vec<&'a str> {
    // Each open bracket has its place, and the depth of the brackets that have been closed inside it.
    let (mut open, mut arrays) = (Vec::<(usize, usize)>::new(), Vec::new());
    let live_lines = text.lines().filter(|line| !["//", "# "].iter().any(|mark| line.trim_start().starts_with(mark)));
    for bracket in live_lines.flat_map(|line| line.matches(['[', '{', ']', '}'])) {
        let at = offset_in(text, bracket);
        if matches!(bracket, "[" | "{") {
            open.push((at, 0));
        } else if let Some((start, inner_depth)) = open.pop() {
            // Strings of several cells are rows, just as inner arrays are.
            let strings = || text[start..at].split(['"', '\'']).skip(1).step_by(2);
            let has_strings = inner_depth == 0 && strings().filter(|row| !is_one_cell(row, reading)).count() > 1;
            let depth = inner_depth + usize::from(has_strings);
            if depth == 1 && !text[..start].trim_end_matches([' ', ':', '=', '"', '\'']).ends_with("solution") {
                arrays.push(&text[start..=at]);
            }
            if let Some((_, outer)) = open.last_mut() {
                *outer = (depth + 1).max(*outer);
            }
        }
    }
    arrays
}

fn split_comment(line: &str) -> (&str, &str) {
    // Without a space after it, `#` is a cell.
    let is_comment = |&at: &usize| !line[at..].starts_with('#') || line[at..].starts_with("# ");
    let marks = COMMENT_MARKS.iter().filter_map(|mark| line.find(mark));
    line.split_at(marks.filter(is_comment).min().unwrap_or(line.len()))
}

/// The comment that ends the line of the board before this gap.
fn title_after(gap: &str) -> Option<&str> {
    Some(titles::tidy(split_comment(gap.lines().next()?).1)).filter(|title| !title.is_empty())
}

/// The last quoted name, comment or words in the gap before a board.
fn title_before<'a>(gap: &'a str, reading: ReadOptions) -> Option<&'a str> {
    let title = |line: &'a str| {
        let (code, comment) = split_comment(line);
        let quoted = code.split(['"', '\'']).skip(1).step_by(2).last();
        let words = Some(code.trim_matches(is_padding)).filter(|code| titles::has_word(code, reading));
        let comment = Some(comment).filter(|comment| !comment.is_empty() && !comment.contains('['));
        comment.or(quoted).or(words).map(titles::tidy)
    };
    gap.lines().rev().find_map(title)
}
