//! Cuts a pack into the texts of its boards. Each is then read alone, so that a bad one spoils no other.

mod arrays;
mod json;
mod line_kinds;
mod lines;

use std::borrow::Cow;
use std::ops::Range;

use super::{Grid, ReadOptions, Size, titles};
use crate::base::{Fallible, Problem};

/// The text of one board in a pack.
pub struct Entry<'a> {
    /// Where it is in the pack, in bytes.
    pub place: Range<usize>,
    /// The number of the line on which it starts.
    pub line: usize,
    pub text: Cow<'a, str>,
    /// A title that stands outside `text`.
    pub title: Option<String>,
    /// The rules that the pack states for this board, such as `states`. Only their names are read.
    pub stated_rules: Vec<&'static str>,
    /// Why there is no board to read, where that is known already.
    refusal: Option<Problem>,
    /// The size that the board must have, if one is stated.
    pub(super) size: Option<Size>,
    /// Whether its text has no other board.
    pub(super) is_alone: bool,
}

impl<'a> Entry<'a> {
    /// `board` is a slice of `pack`.
    pub(super) fn of(board: &'a str, pack: &str, title: Option<String>, size: Option<Size>) -> Self {
        let start = offset_in(pack, board);
        Entry {
            place: start..start + board.len(),
            line: 1,
            text: board.into(),
            title,
            stated_rules: Vec::new(),
            refusal: None,
            size,
            is_alone: true,
        }
    }

    pub fn read(&self, reading: ReadOptions) -> Fallible<Grid> {
        self.refusal.clone().map_or_else(|| super::read_entry(self, reading), Err)
    }

    /// What to call a board that cannot be read.
    pub fn likely_title(&self, reading: ReadOptions) -> Option<String> {
        let first = self.text.lines().next().filter(|first| !self.is_alone && first.len() < self.text.len());
        let own = first.filter(|first| titles::is_title(first, reading)).map(|first| titles::tidy(first).to_owned());
        self.title.clone().or(own)
    }
}

fn offset_in(whole: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - whole.as_ptr().addr()
}

pub struct Pack<'a> {
    /// There is at least one, though it may hold no board.
    pub entries: Vec<Entry<'a>>,
    /// Notes that tell the user what was passed over.
    pub notes: Vec<String>,
}

/// With a `size`, boards need nothing between them, and may each be one line of cells.
pub fn split<'a>(text: &'a str, size: Option<Size>, reading: ReadOptions) -> Pack<'a> {
    let mut pack = match json::entries(text, size, reading).or_else(|| arrays::entries(text, size, reading)) {
        Some(entries) => Pack { entries, notes: Vec::new() },
        None => lines::split(text, size, reading),
    };
    let (mut line, mut counted, is_alone) = (1, 0, pack.entries.len() == 1);
    for entry in &mut pack.entries {
        line += text[counted..entry.place.start].matches('\n').count();
        (entry.line, entry.is_alone, counted) = (line, is_alone, entry.place.start);
    }
    pack
}
