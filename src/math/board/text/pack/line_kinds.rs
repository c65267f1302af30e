//! Tells what each line of a pack is: a row, a title, a whole board, or what parts two boards.

use itertools::Itertools;

use super::super::symbols::cell_count;
use super::super::{ReadOptions, has_slashed_rows, is_border, is_wrapped, titles};
use super::offset_in;
use crate::math::lights::flip_id::FlipId;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineKind<'a> {
    Blank,
    /// A line such as `-----` or a Markdown fence, which parts boards as a blank line does.
    Rule,
    Title,
    Row,
    /// A whole board, which may have a title before it.
    Whole {
        board: &'a str,
        title: &'a str,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    pub kind: LineKind<'a>,
}

/// The one mark that a line is made of, if it could be a rule.
fn rule_mark(line: &str) -> Option<char> {
    line.trim().chars().all_equal_value().ok().filter(|&mark| "-=*#".contains(mark) && line.trim().len() > 2)
}

/// Whether a text is rows between slashes. A few stray letters leave it a board, so that it is refused as one.
fn is_slashed_board(text: &str, reading: ReadOptions) -> bool {
    let letters = text.matches(char::is_alphabetic).count();
    text.split('/').filter(|row| cell_count(row) > 1).count() > 1
        && (!titles::has_word(text, reading) || 4 * letters <= cell_count(text) && !titles::is_comment(text))
}

pub(super) fn classified<'a>(text: &'a str, reading: ReadOptions) -> Vec<Line<'a>> {
    let kind = |line: &str| match line {
        _ if line.trim_start().starts_with("```") || rule_mark(line).is_some() => LineKind::Rule,
        // A spreadsheet saves an empty row as its separators.
        _ if line.chars().all(|c| c.is_whitespace() || ",;".contains(c)) => LineKind::Blank,
        _ if titles::is_title(line, reading) => LineKind::Title,
        _ => LineKind::Row,
    };
    let mut lines = text.lines().zip(1..).map(|(text, number)| Line { number, text, kind: kind(text) }).collect_vec();
    let rows = lines.iter().filter(|line| line.kind == LineKind::Row).map(|line| line.text).collect_vec();
    let is_used = |symbols: &[char]| rows.iter().any(|row| !is_border(row) && row.contains(symbols));
    // A line of marks is cells, unless the rows have another symbol for that state, and never this one.
    let cell_marks = [('-', &['0', '.'][..]), ('*', &['1', '#']), ('#', &['1', '*'])]
        .into_iter()
        .filter(|&(mark, others)| is_used(&[mark]) || !is_used(others))
        .map(|(mark, _)| mark)
        .collect_vec();
    let slashed = lines.iter().filter(|line| match line.kind {
        LineKind::Row => has_slashed_rows(line.text),
        _ => is_slashed_board(line.text, reading),
    });
    let has_board_a_line = slashed.count() > 1 && !rows.iter().any(|row| is_wrapped(row));
    for line in &mut lines {
        let whole = LineKind::Whole { board: line.text, title: "" };
        line.kind = match line.kind {
            LineKind::Rule if rule_mark(line.text).is_some_and(|mark| cell_marks.contains(&mark)) => LineKind::Row,
            LineKind::Title | LineKind::Row if let Some(titled) = titled_board(line.text, rows.is_empty(), reading) => {
                titled
            }
            LineKind::Title if has_board_a_line && is_slashed_board(line.text, reading) => whole,
            LineKind::Row if has_board_a_line && has_slashed_rows(line.text) => whole,
            kind => kind,
        };
    }
    lines
}

/// Reads a line that has a game ID of Flip, or a title and then a board such as `101/010`.
fn titled_board<'a>(line: &'a str, has_no_rows: bool, reading: ReadOptions) -> Option<LineKind<'a>> {
    if titles::is_comment(line) {
        return None;
    }
    let before = |board: &str| &line[..offset_in(line, board)];
    let ids = line.split_whitespace().filter(|word| FlipId::of(word).is_some()).collect_vec();
    if let Some(&first) = ids.first() {
        // Several IDs stay together, to be refused.
        let board = if ids.len() == 1 { first } else { &line[before(first).len()..] };
        return Some(LineKind::Whole { board, title: titles::tidy(before(first)) });
    }
    let is_board = |text: &&str| is_slashed_board(text, reading);
    let after_colon = line.rsplit_once([':', '=']).map(|(_, rest)| rest).filter(is_board);
    let in_field = || line.split([',', ';', '\t']).skip(1).filter(is_board).exactly_one().ok();
    // Above a drawn board, `Level 10/10` is all title.
    let last_word = || line.split_whitespace().next_back().filter(|word| has_no_rows && is_board(word));
    let board = after_colon.or_else(in_field).or_else(last_word)?.trim();
    let title = titles::tidy(before(board));
    let is_titled = titles::has_word(title, reading) || title.parse::<u64>().is_ok() && after_colon.is_some();
    // Words that merely stand inside a board must not cut off its first rows.
    (is_titled && (after_colon.is_some() || !title.contains('/'))).then_some(LineKind::Whole { board, title })
}
