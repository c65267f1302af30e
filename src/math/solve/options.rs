//! The options of one position, packed into buffers that are used again for the next.

use std::ops::Range;

use crate::base::{Fallible, Limits, Problem};

pub struct Options {
    keys: Vec<u8>,
    parts: Vec<PackedPart>,
    /// Each entry says where the parts of one option end.
    ends: Vec<usize>,
    /// One of the moves wins at once.
    pub wins: bool,
    /// Listing fails once there are this many options. It is checked only when the buffers grow large.
    pub most: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { keys: Vec::new(), parts: Vec::new(), ends: Vec::new(), wins: false, most: usize::MAX }
    }
}

struct PackedPart {
    key: Range<usize>,
    copies: u64,
    size: u64,
}

#[derive(Clone, Copy)]
pub struct OptionPart<'a> {
    pub key: &'a [u8],
    pub copies: u64,
    /// This estimates how much play is left in the part, so that the search can take small parts first.
    pub size: u64,
}

impl Options {
    pub fn clear(&mut self) {
        self.keys.clear();
        self.parts.clear();
        self.ends.clear();
        self.wins = false;
    }

    /// Adds a part to the option being built. `write` appends its key, and gives its size.
    #[inline(always)]
    pub fn add_part(&mut self, copies: u64, write: impl FnOnce(&mut Vec<u8>) -> u64) {
        let start = self.keys.len();
        let size = write(&mut self.keys);
        self.parts.push(PackedPart { key: start..self.keys.len(), copies, size });
    }

    #[inline]
    pub fn end_option(&mut self) {
        self.ends.push(self.parts.len());
    }

    /// Makes room for another option like the last.
    #[inline]
    pub fn make_room(&mut self, limits: &Limits) -> Fallible<()> {
        // The buffers of an ordinary position are too small to matter.
        if self.keys.len() + self.ends.len() < 1 << 14 { Ok(()) } else { self.grow(limits) }
    }

    fn grow(&mut self, limits: &Limits) -> Fallible<()> {
        if self.ends.len() >= self.most {
            return Err(Problem::limit("there are too many moves"));
        }
        let last = self.packed(self.len() - 1);
        let (parts, bytes) = (last.len(), last.iter().map(|part| part.key.len()).sum::<usize>());
        limits.grow(&mut self.keys, 2 * bytes + 32)?;
        limits.grow(&mut self.parts, 2 * parts + 2)?;
        limits.grow(&mut self.ends, 1)
    }

    /// Drops the parts that were added after the first `count`.
    pub fn truncate_parts(&mut self, count: usize) {
        self.parts.truncate(count);
    }

    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// The keys of all parts.
    #[inline]
    pub fn keys(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.parts.iter().map(|part| &self.keys[part.key.clone()])
    }

    #[inline(always)]
    fn packed(&self, option: usize) -> &[PackedPart] {
        let start = if option == 0 { 0 } else { self.ends[option - 1] };
        &self.parts[start..self.ends[option]]
    }

    /// The key of an option that is one part.
    #[inline(always)]
    pub fn only_part(&self, option: usize) -> Option<&[u8]> {
        match self.packed(option) {
            [PackedPart { key, copies: 1, .. }] => Some(&self.keys[key.clone()]),
            _ => None,
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn parts(&self, option: usize) -> impl ExactSizeIterator<Item = OptionPart<'_>> + Clone {
        self.packed(option).iter().map(|part| OptionPart {
            key: &self.keys[part.key.clone()],
            copies: part.copies,
            size: part.size,
        })
    }
}
