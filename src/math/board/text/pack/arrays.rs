//! Packs of arrays of rows, as Python, C and NumPy write them.

use super::super::{ReadOptions, Size, is_padding, is_separator, is_word, titles};
use super::{Entry, offset_in};

/// Gives `None` unless there are several such arrays, and no cells outside them.
pub(super) fn entries<'a>(text: &'a str, size: Option<Size>, reading: ReadOptions) -> Option<Vec<Entry<'a>>> {
    // Each open bracket has its place, and the depth of the brackets that have been closed inside it.
    let (mut open, mut boards) = (Vec::<(usize, usize)>::new(), Vec::new());
    for (at, bracket) in text.match_indices(['[', '{', ']', '}']) {
        if matches!(bracket, "[" | "{") {
            open.push((at, 0));
        } else if let Some((start, depth)) = open.pop() {
            // Strings of several cells are rows, just as inner arrays are.
            let strings = || text[start..at].split(['"', '\'']).skip(1).step_by(2);
            let has_rows = depth == 0 && strings().filter(|row| row.chars().count() > 1 && !is_word(row)).count() > 1;
            let depth = depth + usize::from(has_rows);
            boards.extend((depth == 1).then(|| &text[start..=at]));
            open.last_mut().into_iter().for_each(|(_, outer)| *outer = (depth + 1).max(*outer));
        }
    }
    let starts = boards.iter().map(|board| offset_in(text, board));
    let ends = boards.iter().map(|board| offset_in(text, board) + board.len());
    let gaps: Vec<&str> =
        [0].into_iter().chain(ends).zip(starts.chain([text.len()])).map(|(a, b)| &text[a..b]).collect();
    let is_worded = |line: &&str| titles::has_word(line, reading);
    let is_empty = |line: &str| line.chars().all(|c| is_padding(c) || is_separator(c) || c == '`');
    if boards.len() < 2 || gaps.iter().flat_map(|gap| gap.lines()).any(|line| !is_empty(line) && !is_worded(&line)) {
        return None;
    }
    // Words before only some boards are code, such as `levels = [`, and no titles.
    let title = |gap: &&str| Some(titles::tidy(gap.lines().rfind(is_worded)?.trim_matches(is_padding)).to_owned());
    let titles: Option<Vec<String>> = gaps[..boards.len()].iter().map(title).collect();
    let mut titles = titles.into_iter().flatten();
    Some(boards.into_iter().map(|board| Entry::of(board, text, titles.next(), size)).collect())
}
