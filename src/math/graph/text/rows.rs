//! Cuts an edge list into rows of fields, in whichever notation it has: columns, arrows, or pairs in brackets.

use itertools::Itertools;

use super::arrows::{Drawing, has_arrow, is_mermaid_heading, is_printed};
use super::cutter::{Cutter, FieldRow, Notation, TextLine};
use super::quoting::{DELIMITERS, split_outside, unquoted, without_quotes};
use super::refuse;
use crate::base::Fallible;

/// The number of lines that are examined to choose the delimiter and the notation.
const SAMPLE: usize = 1000;

impl Cutter<'_> {
    pub(super) fn rows(&mut self) -> Fallible<Vec<FieldRow>> {
        let mut lines = self.lines()?;
        // Excel may name the delimiter on the first line, and Mermaid the kind of diagram.
        let hint = lines.first().and_then(|first| first.text.strip_prefix("sep=")?.chars().exactly_one().ok());
        let is_mermaid = lines.first().is_some_and(|first| is_mermaid_heading(first.text));
        lines.drain(..usize::from(hint.is_some() || is_mermaid));
        if let Some(rows) = self.bracketed(&lines)? {
            return Ok(rows);
        }
        let sample = &lines[..lines.len().min(SAMPLE)];
        let delimiter = hint.filter(char::is_ascii).or_else(|| usual_delimiter(sample));
        let are_most_drawn = sample.iter().filter(|line| has_arrow(line.text)).count() * 2 > sample.len();
        let (mut rows, mut in_columns) = (Vec::new(), Vec::new());
        for line in lines {
            self.limits.poll()?;
            let has_delimiter = |text: &str| delimiter.is_some_and(|mark| unquoted(text).any(|(_, c, _)| c == mark));
            let has_columns = has_delimiter(line.text.trim_end_matches([',', ';']));
            let may_be_drawn = !line.had_attributes && (are_most_drawn || !has_columns);
            if !line.had_attributes && is_printed(line.text) {
                rows.extend(self.drawn_edges(&line, Drawing::Printed)?);
            } else if may_be_drawn && has_arrow(line.text) {
                rows.extend(self.drawn_edges(&line, if is_mermaid { Drawing::Mermaid } else { Drawing::Arrows })?);
            } else if has_delimiter(line.text) && !is_wrapped_list(line.text) {
                in_columns.push(line);
            } else {
                rows.push(words(&line));
            }
        }
        if let Some(delimiter) = delimiter {
            rows.extend(self.records(&in_columns, delimiter)?);
        }
        rows.sort_by_key(|row| row.line);
        rows.retain(|row| row.fields.iter().any(|field| !field.is_empty()));
        Ok(rows)
    }

    /// Parses the lines as CSV. Each line must be exactly one record.
    fn records(&self, lines: &[TextLine], delimiter: char) -> Fallible<Vec<FieldRow>> {
        let texts = lines.iter().map(|line| without_padding(line.text) + "\n").collect_vec();
        let whole = texts.concat();
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter as u8)
            .has_headers(false)
            .flexible(true)
            .from_reader(whole.as_bytes());
        let (mut rows, mut record, mut end) = (Vec::new(), csv::StringRecord::new(), 0);
        for (line, text) in lines.iter().zip(&texts) {
            self.limits.poll()?;
            end += text.len() as u64;
            if reader.read_record(&mut record).is_err() || reader.position().byte() != end {
                let help = "put quotes round the whole of a name, and double a quote inside it";
                return Err(refuse(self.text, line.number, "it is unclear where the quotes on this line end", help));
            }
            let mut fields = record.iter().map(|field| field.trim().to_owned()).collect_vec();
            // A line may end in `;` or `,`, like a statement in a program, even if that is not the delimiter.
            if let Some(last) = fields.last_mut().filter(|_| line.text.ends_with([';', ','])) {
                last.truncate(last.trim_end_matches([';', ',']).len());
            }
            let notation = match delimiter {
                _ if line.had_attributes => Notation::Attributed,
                '\t' => Notation::Blanks,
                _ => Notation::Delimited,
            };
            rows.push(FieldRow { line: line.number, fields, notation });
        }
        Ok(rows)
    }
}

/// The delimiter that is on the most lines.
fn usual_delimiter(lines: &[TextLine]) -> Option<char> {
    let has = |line: &TextLine, mark: char| unquoted(line.text).any(|(_, c, depth)| c == mark && depth == 0);
    let count = |mark: char| lines.iter().filter(|line| has(line, mark)).count();
    // A mark that only ends lines separates nothing, so any mark that occurs inside a line is preferred.
    let parts = |mark: char| lines.iter().any(|line| line.text.trim_end_matches(mark).contains(mark));
    let counted = DELIMITERS.into_iter().rev().map(|mark| ((parts(mark), count(mark)), mark));
    counted.filter(|((_, count), _)| *count > 0).max_by_key(|(merit, _)| *merit).map(|(_, mark)| mark)
}

/// Whether a line starts with a pair in brackets, as `(0, 1) (1, 1)` does. CSV would split the pair.
fn is_wrapped_list(line: &str) -> bool {
    line.starts_with('(') && unquoted(line).any(|(_, c, depth)| c == ',' && depth > 0)
}

/// Splits a line whose fields are separated by blanks, or by a different delimiter from the other lines.
fn words(line: &TextLine) -> FieldRow {
    let mut fields = split_outside(line.text, |c| DELIMITERS.contains(&c));
    let mut notation = Notation::Delimited;
    if let [only] = fields[..] {
        (fields, notation) = (split_outside(only, char::is_whitespace), Notation::Blanks);
    }
    let notation = if line.had_attributes { Notation::Attributed } else { notation };
    FieldRow { line: line.number, fields: fields.into_iter().map(without_quotes).collect(), notation }
}

/// Removes the blanks before a field's opening quote, which people write but CSV does not allow.
fn without_padding(line: &str) -> String {
    let blanks = unquoted(line).filter(|&(at, c, _)| c == ' ' && line[at + 1..].starts_with('"'));
    let (mut tight, mut copied_to) = (String::new(), 0);
    for (at, ..) in blanks {
        tight += line[copied_to..at].trim_end_matches(' ');
        copied_to = at + 1;
    }
    tight + &line[copied_to..]
}
