//! Cuts an edge list into lines, and takes off their comments and networkx's attributes.

use super::arrows::has_arrow;
use super::cutter::{Cutter, TextLine};
use super::quoting::{DELIMITERS, unquoted};
use super::refuse;
use crate::base::{Fallible, clip};

const COMMENT_MARKS: [&str; 3] = ["#", "%", "//"];

/// Whether a field is the dictionary that networkx writes after an edge.
pub(super) fn is_attributes(field: &str) -> bool {
    let is_dictionary = |inside: &str| inside.is_empty() || (inside.starts_with(['\'', '"']) && inside.contains(':'));
    field.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).is_some_and(is_dictionary)
}

impl<'a> Cutter<'a> {
    pub(super) fn lines(&mut self) -> Fallible<Vec<TextLine<'a>>> {
        let (mut lines, mut rest, mut number) = (Vec::new(), self.text, 1);
        while !rest.is_empty() {
            self.limits.poll()?;
            let stop = self.end_of_fields(rest, number)?;
            let end = stop.and_then(|at| Some(at + rest[at..].find('\n')?)).unwrap_or(rest.len());
            let code = rest[..stop.unwrap_or(end)].trim_matches(|c: char| c.is_whitespace() && c != '\t');
            if stop.is_none() && code.contains('\n') && code.matches('"').count() % 2 == 1 {
                let help = "close it, or double a quote inside a name";
                return Err(refuse(self.text, number, "a quote on this line is never closed", help));
            }
            let is_markdown_rule = code.contains('|') && code.chars().all(|c| "|-: ".contains(c));
            if !code.trim().is_empty() && !is_markdown_rule {
                lines.push(self.without_attributes(TextLine { number, text: code, had_attributes: false }));
            }
            number += 1 + rest[..end].matches('\n').count();
            rest = rest.get(end + 1..).unwrap_or("");
        }
        Ok(lines)
    }

    /// The offset at which the first line of `rest` ends or its comment starts, or `None` if the text ends first.
    fn end_of_fields(&mut self, rest: &str, line: usize) -> Fallible<Option<usize>> {
        for (at, c, _) in unquoted(rest) {
            let is_mark = COMMENT_MARKS.iter().any(|mark| rest[at..].starts_with(mark))
                && rest[..at].chars().next_back().is_none_or(char::is_whitespace);
            if is_mark {
                self.limits.poll()?;
            }
            if c == '\n' || (is_mark && self.is_comment_at(rest, at, line)) {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// Whether the mark at `at` starts a comment. It may instead be inside networkx's attributes, or inside a name
    /// between delimiters, since a spreadsheet puts no quotes round `Room #1`.
    fn is_comment_at(&mut self, rest: &str, at: usize, line: usize) -> bool {
        let (before, after) = (rest[..at].trim(), rest[at..].lines().next().unwrap_or(""));
        let is_attached = after.trim_start_matches(['#', '%', '/']).starts_with(|c: char| !c.is_whitespace());
        let has_delimiter = |text: &str| text.trim().contains(DELIMITERS);
        let is_in_name = before.rsplit(DELIMITERS).next().is_some_and(|field| field.contains(char::is_alphabetic));
        let is_in_columns = has_delimiter(before) || (has_delimiter(after) && !before.contains(' '));
        if before.contains("{'") && !before.ends_with('}') && after.trim_end().ends_with('}') {
            return false;
        } else if before.is_empty() && is_attached && has_delimiter(after) {
            self.note("a line that starts with `#` or `%` is taken for a comment", || {
                format!(", as line {line} is; put quotes round a name that starts so")
            });
        } else if is_in_name && is_in_columns && !before.ends_with('"') && !has_arrow(before) {
            let (words, mend) = match is_attached {
                true => (
                    "a `#` or `%` with no blank after it is taken for part of a name",
                    "put a blank after it to start a comment",
                ),
                false => (
                    "a `#` or `%` between blanks is taken to start a comment",
                    "put quotes round a name that holds one",
                ),
            };
            self.note(words, || format!(", as on line {line}; {mend}"));
            return !is_attached;
        }
        true
    }

    fn without_attributes(&mut self, line: TextLine<'a>) -> TextLine<'a> {
        let mut starts = line.text.match_indices('{').map(|(at, _)| at).filter(|&at| at > 0);
        let Some(start) = starts.find(|&at| is_attributes(&line.text[at..])) else { return line };
        self.note_attributes(&line.text[start..], line.number);
        let text = line.text[..start].trim_end_matches(|c: char| c.is_whitespace() || DELIMITERS.contains(&c));
        TextLine { text, had_attributes: true, ..line }
    }

    pub(super) fn note_attributes(&mut self, attributes: &str, line: usize) {
        if attributes != "{}" {
            self.note("the edges' attributes are passed over", || {
                format!(", such as `{}` on line {line}", clip(attributes, 40))
            });
        }
    }
}
