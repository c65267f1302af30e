//! What the readers of an edge list's notations share: the text, the notes so far, and the rows that they all make.

use crate::base::Limits;

/// A line without its comment. It goes on over a line break in quotes.
pub(super) struct TextLine<'a> {
    pub number: usize,
    pub text: &'a str,
    pub had_attributes: bool,
}

/// How the fields of a row were parted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    /// By blanks or tabs alone, as a contest parts its numbers.
    Blanks,
    Delimited,
    /// By an arrow or a dash.
    Drawn,
    /// With networkx's attributes after them. Such a row is no header.
    Attributed,
    /// It is a vertex with no edge, as `print` writes one.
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

    /// Only the first note that starts with these words is kept.
    pub fn note(&mut self, words: &str, rest: impl FnOnce() -> String) {
        if !self.notes.iter().any(|note| note.starts_with(words)) {
            self.notes.push(format!("{words}{}", rest()));
        }
    }
}
