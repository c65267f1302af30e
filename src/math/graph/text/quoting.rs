//! Finds the parts of a line that stand outside its quotes and brackets.

use itertools::Itertools;

/// The delimiters of fields, in order of preference for a text that has several.
pub(super) const DELIMITERS: [char; 4] = ['\t', ';', ',', '|'];

/// The characters of a line that stand outside quotes, each with its offset and with the number of brackets round it. A
/// quote opens only at the start of a field, so `5" disk` is a name.
pub(super) fn unquoted(line: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let (mut is_quoted, mut depth, mut previous) = (false, 0usize, ' ');
    line.char_indices().filter_map(move |(at, c)| {
        let was_quoted = is_quoted;
        is_quoted ^= c == '"' && (is_quoted || !previous.is_alphanumeric());
        previous = c;
        if was_quoted || is_quoted {
            return None;
        }
        depth = depth.saturating_sub(")]}".contains(c).into());
        let around = depth;
        depth += usize::from("([{".contains(c));
        Some((at, c, around))
    })
}

/// Splits outside quotes and brackets, and leaves the empty pieces out.
pub(super) fn split_outside(text: &str, is_mark: impl Fn(char) -> bool) -> Vec<&str> {
    let marks =
        unquoted(text).filter(|&(_, c, depth)| depth == 0 && is_mark(c)).map(|(at, c, _)| (at, at + c.len_utf8()));
    let bounds = [(0, 0)].into_iter().chain(marks).chain([(text.len(), 0)]);
    bounds
        .tuple_windows()
        .map(|((_, start), (end, _))| text[start..end].trim())
        .filter(|piece| !piece.is_empty())
        .collect()
}

pub(super) fn without_quotes(field: &str) -> String {
    let inside = |quote: char| field.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(field).to_owned()
}

/// The text inside the brackets, if one pair of them encloses the whole of `text`.
pub(super) fn inside_brackets(text: &str) -> Option<&str> {
    let is_one_group = unquoted(text).filter(|&(_, _, depth)| depth == 0).count() == 2;
    text.strip_prefix(['(', '[', '{'])?.strip_suffix([')', ']', '}']).filter(|_| is_one_group)
}
