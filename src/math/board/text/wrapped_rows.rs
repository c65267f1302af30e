//! Joins the lines of a row that a formatter has broken, as indented JSON does with a number on each line.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;

use super::symbols::{cell_count, is_separator, is_word};

/// The places of the arrays that hold no other, and whether each lies inside one.
fn innermost_arrays(text: &str) -> Vec<(Range<usize>, bool)> {
    let (mut arrays, mut last_open, mut depth) = (Vec::new(), None, 0usize);
    for (at, bracket) in text.match_indices(['[', '{', ']', '}']) {
        if matches!(bracket, "[" | "{") {
            (last_open, depth) = (Some(at), depth + 1);
        } else {
            depth = depth.saturating_sub(1);
            arrays.extend(last_open.take().map(|start| (start..at, depth > 0)));
        }
    }
    arrays
}

/// Returns each line with its number, counted from `first`. A joined row has the number of its first line.
pub(super) fn joined(text: &str, first: usize) -> Vec<(usize, Cow<'_, str>)> {
    let arrays = innermost_arrays(text);
    // The lines of a lone array are rows, as in MATLAB, unless they are a list of single cells.
    let is_one_cell = |line: &str| cell_count(line) <= 1 || is_word(line.trim_end_matches(is_separator));
    let is_list = |inside: &str| inside.contains(',') && inside.lines().all(is_one_cell);
    let is_row =
        |(place, is_inner): &&(Range<usize>, bool)| *is_inner && arrays.len() > 1 || is_list(&text[place.clone()]);
    let mut rows = arrays.iter().filter(is_row).map(|(place, _)| place).peekable();
    let (mut lines, mut start) = (Vec::<(usize, Cow<str>)>::new(), 0);
    for (line, number) in text.split_inclusive('\n').zip(first..) {
        rows.peeking_take_while(|row| row.end < start).for_each(drop);
        let content = line.trim_end_matches(['\n', '\r']);
        match lines.last_mut().filter(|_| rows.peek().is_some_and(|row| row.start < start)) {
            Some((_, row)) => row.to_mut().extend([" ", content.trim_start()]),
            None => lines.push((number, content.into())),
        }
        start += line.len();
    }
    lines
}
