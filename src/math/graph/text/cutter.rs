//! What the readers of an edge list's notations share: the text, the notes so far, and the rows that they all make.

use crate::base::Limits;

/// A line without its comment. It spans several lines of the text if a line break is inside quotes.
pub(super) struct TextLine<'a> {
    pub number: usize,
    pub text: &'a str,
    pub had_attributes: bool,
}

/// How the fields of a row were separated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    /// The fields are separated only by blanks or tabs.
    Blanks,
    Delimited,
    /// The fields are joined by an arrow or a dash.
    Drawn,
    /// The fields are followed by networkx's attributes, so the row cannot be a header.
    Attributed,
    /// The row is a single vertex with no edge, as `print` writes one.
    Vertex,
}

pub(super) struct FieldRow {
    pub line: usize,
    pub fields: Vec<String>,
    pub notation: Notation,
}

pub(super) struct Cutter<'a> {
    pub text: &'a str,
    pub directed: bool,
    pub limits: &'a Limits,
    pub notes: Vec<String>,
}

impl<'a> Cutter<'a> {
    pub fn new(text: &'a str, directed: bool, limits: &'a Limits) -> Self {
        Self { text, directed, limits, notes: Vec::new() }
    }

    /// Adds a note for the user, unless an earlier note starts with the same `words`.
    pub fn note(&mut self, words: &str, rest: impl FnOnce() -> String) {
        if !self.notes.iter().any(|note| note.starts_with(words)) {
            self.notes.push(format!("{words}{}", rest()));
        }
    }
}
