//! Finds the labels of rows and columns, as a spreadsheet or a printed diagram has them: `A B C` on top, `1 2 3` down.

use itertools::Itertools;

use super::symbols::{characters, is_padding, is_separator};
use super::{DrawnLine, ReadOptions};

/// A number that is at least this far past the last state is surely a label, and not a sign of more states.
const MARGIN: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Number(u32),
    /// `A` is 1.
    Letter(u32),
}

impl Label {
    fn of(word: &str, reading: ReadOptions) -> Option<Label> {
        match word.as_bytes() {
            _ if reading.on.is_some_and(|on| on.eq_ignore_ascii_case(word) && on != "0" && on != "1") => None,
            [letter] if letter.is_ascii_alphabetic() => {
                Some(Label::Letter((letter.to_ascii_lowercase() - b'a' + 1).into()))
            }
            [b'0', _, ..] => None,
            _ => word.parse().ok().map(Label::Number),
        }
    }

    fn next(self) -> Label {
        match self {
            Label::Number(number) => Label::Number(number.wrapping_add(1)),
            Label::Letter(letter) => Label::Letter(letter + 1),
        }
    }

    fn cannot_be_a_cell(self, reading: ReadOptions) -> bool {
        !matches!(self, Label::Number(number) if number < reading.states + MARGIN)
    }
}

fn counts_up(mut labels: impl Iterator<Item = Label>) -> bool {
    let first = labels.next().filter(|first| matches!(first, Label::Number(0 | 1) | Label::Letter(1)));
    first.and_then(|first| labels.try_fold(first, |last, label| (label == last.next()).then_some(label))).is_some()
}

fn is_between_words(c: char) -> bool {
    is_padding(c) || is_separator(c) || c == ':'
}

/// The labels of a line that names the columns. Its corner may have a word such as `row`.
fn column_labels(text: &str, reading: ReadOptions) -> Option<Vec<Label>> {
    let mut words = text.split(is_between_words).filter(|word| !word.is_empty()).peekable();
    words.next_if(|corner| corner.len() > 1 && corner.starts_with(char::is_alphabetic) || *corner == "\\");
    let labels: Vec<Label> = words.map(|word| Label::of(word, reading)).collect::<Option<_>>()?;
    (labels.len() > 1 && counts_up(labels.iter().copied())).then_some(labels)
}

/// The label that a line starts with, and the rest of the line, which is not empty.
fn row_label<'a>(text: &'a str, reading: ReadOptions) -> Option<(Label, &'a str)> {
    let text = text.trim_start_matches(is_between_words);
    let (word, rest) = text.split_at(text.find(is_between_words)?);
    let rest = rest.trim_start_matches([':', '"', ' ']);
    Some((Label::of(word, reading)?, rest)).filter(|_| width(rest) > 0)
}

fn width(row: &str) -> usize {
    let words = row.split(is_between_words).filter(|word| !word.is_empty()).collect_vec();
    if let [only] = words[..] { characters(only).count() } else { words.len() }
}

/// Whether a line has letters only because it has labels.
pub(super) fn is_labelled(text: &str, reading: ReadOptions) -> bool {
    column_labels(text, reading).is_some()
        || row_label(text, reading).is_some_and(|(_, rest)| width(rest) > 1 && !super::titles::has_word(rest, reading))
}

/// Removes the labels, and returns a note on each kind that was found.
pub(super) fn strip(lines: &mut Vec<DrawnLine>, reading: ReadOptions) -> Vec<String> {
    let Some(top) = lines.iter().position(|line| !super::titles::is_title(line.text, reading)) else { return vec![] };
    let header = column_labels(lines[top].text, reading).filter(|_| top + 1 < lines.len());
    let fits_header = |row: &str| header.as_ref().is_some_and(|labels| labels.len() == width(row));
    let first = top + usize::from(header.is_some());
    let rows = lines[first..].iter().map_while(|line| row_label(line.text, reading)).collect_vec();
    let labels = || rows.iter().map(|&(label, _)| label);
    let has_row_labels = (counts_up(labels()) || counts_up(labels().rev()))
        && (fits_header(rows[0].1) || rows.len() > 1 && labels().any(|label| label.cannot_be_a_cell(reading)));
    let mut notes = Vec::new();
    if has_row_labels {
        lines[first..].iter_mut().zip(&rows).for_each(|(line, (_, rest))| line.text = rest);
        notes.push("the first column is taken for the labels of the rows".to_owned());
    }
    let is_surely_header = header.iter().flatten().any(|label| label.cannot_be_a_cell(reading));
    if is_surely_header || (has_row_labels && fits_header(rows[0].1)) {
        lines.remove(top);
        notes.push("the first row is taken for the labels of the columns".to_owned());
    }
    notes
}
