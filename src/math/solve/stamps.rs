//! Scratch space for a mex. The value of each option is marked with the current stamp, and the mex is the first byte
//! without it. Taking a new stamp clears all marks at once.

use crate::base::{Fallible, Limits};

/// Rows of bytes, one row for each position whose mex is being found.
#[derive(Default)]
pub struct Stamps {
    bytes: Vec<u8>,
    rows: usize,
    row_len: usize,
    stamp: u8,
}

/// The marks of one position, with a byte for each value.
pub struct StampRow<'a> {
    pub bytes: &'a mut [u8],
    pub stamp: u8,
}

/// The length of a row that has a byte for every xor of values up to `largest`, and for their mex.
#[inline]
pub fn row_len_for(largest: u64) -> usize {
    2 * (largest as usize + 1).next_power_of_two().max(32)
}

impl Stamps {
    /// Lays out `rows` rows with no mark in them.
    #[inline]
    pub fn begin(&mut self, rows: usize, row_len: usize, limits: &Limits) -> Fallible<()> {
        if self.stamp == u8::MAX || self.bytes.len() < rows * row_len {
            self.clear(rows * row_len, limits)?;
        }
        (self.rows, self.row_len, self.stamp) = (rows, row_len, self.stamp + 1);
        Ok(())
    }

    #[inline(never)]
    fn clear(&mut self, len: usize, limits: &Limits) -> Fallible<()> {
        self.bytes.clear();
        self.stamp = 0;
        limits.resize(&mut self.bytes, len, 0)
    }

    #[inline]
    pub fn row(&mut self, index: usize) -> StampRow<'_> {
        StampRow { bytes: &mut self.bytes[index * self.row_len..][..self.row_len], stamp: self.stamp }
    }

    pub fn rows(&mut self) -> impl ExactSizeIterator<Item = StampRow<'_>> {
        let (row_len, StampRow { bytes, stamp }) = (self.row_len, self.all_rows());
        bytes.chunks_mut(row_len).map(move |bytes| StampRow { bytes, stamp })
    }

    /// All the rows end to end, for a kernel that marks many positions at once.
    pub fn all_rows(&mut self) -> StampRow<'_> {
        StampRow { bytes: &mut self.bytes[..self.rows * self.row_len], stamp: self.stamp }
    }
}

impl StampRow<'_> {
    #[inline]
    pub fn reborrow(&mut self) -> StampRow<'_> {
        StampRow { bytes: self.bytes, stamp: self.stamp }
    }

    pub fn is_empty(&self) -> bool {
        !self.bytes.contains(&self.stamp)
    }

    /// The first unmarked value from `least` on. If there is none, the mex may depend on values that had no byte.
    #[inline]
    pub fn first_unstamped(&self, least: usize) -> Option<usize> {
        let (words, rest) = self.bytes.get(least..)?.as_chunks::<8>();
        let differences = words.iter().map(|&word| u64::from_le_bytes(word) ^ u64::from_le_bytes([self.stamp; 8]));
        match differences.enumerate().find(|&(_, difference)| difference != 0) {
            Some((index, difference)) => Some(least + 8 * index + difference.trailing_zeros() as usize / 8),
            None => rest.iter().position(|&byte| byte != self.stamp).map(|place| least + 8 * words.len() + place),
        }
    }
}
