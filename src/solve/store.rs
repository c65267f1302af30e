//! A hash table from packed positions to one word each.

use hashbrown::HashMap;

use super::slots::Slots;
use super::{Known, Values, Worth};
use crate::limits::Limits;
use crate::problem::Fallible;

const SOLVED: u64 = 1 << 63;
const OPEN: u64 = 1 << 62;
const SUDDEN_WIN: u64 = u64::MAX;

/// No key may be the start of another, since short ones are padded with zeros.
#[derive(Default)]
pub struct Store {
    /// Keys of up to 16 bytes.
    short: Slots,
    long: HashMap<Box<[u8]>, u64>,
}

#[inline(always)]
fn padded(key: &[u8]) -> Option<[u64; 2]> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    match (key.first_chunk(), key.last_chunk()) {
        _ if key.len() > 16 => None,
        (Some(first), Some(last)) => {
            let rest = u64::from_le_bytes(*last).checked_shr(8 * (16 - key.len() as u32)).unwrap_or(0);
            Some([u64::from_le_bytes(*first), rest])
        }
        _ if let (Some(first), Some(last)) = (key.first_chunk(), key.last_chunk()) => Some([
            u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (key.len() - 4)),
            0,
        ]),
        _ => Some([word(key), 0]),
    }
}

impl Store {
    #[inline(always)]
    pub fn word(&self, key: &[u8]) -> Option<u64> {
        padded(key).map_or_else(|| self.long.get(key).copied(), |short| self.short.get(short))
    }

    /// Prepares for looking these keys up.
    #[inline]
    pub fn touch<'a>(&self, keys: impl Iterator<Item = &'a [u8]>) {
        self.short.touch(keys.filter_map(padded));
    }

    /// The key's word, which is `new` if it had none.
    #[inline]
    pub fn word_or_insert(&mut self, key: &[u8], new: u64) -> u64 {
        match padded(key) {
            Some(short) => *self.short.entry(short, new),
            None => self.long.get(key).copied().unwrap_or_else(|| *self.long.entry(key.into()).or_insert(new)),
        }
    }

    pub fn set_word(&mut self, key: &[u8], word: u64) {
        match padded(key) {
            Some(short) => *self.short.entry(short, word) = word,
            None if let Some(known) = self.long.get_mut(key) => *known = word,
            None => drop(self.long.insert(key.into(), word)),
        }
    }

    /// Asks for the memory that the next new key may need.
    #[inline]
    pub fn make_room(&self, limits: &Limits) -> Fallible<()> {
        let long = if self.long.len() == self.long.capacity() { 58 * self.long.len() } else { 0 };
        limits.reserve(self.short.coming_bytes() + long, 1)
    }

    #[inline(always)]
    pub fn get(&self, key: &[u8]) -> Known {
        match self.word(key).unwrap_or(0) {
            SUDDEN_WIN => Known::Solved(Worth::SuddenWin),
            word if word & SOLVED != 0 => Known::Solved(Worth::Grundy(word & !SOLVED)),
            word => Known::Unsolved { ruled_out: Values(word & Values::SMALL), open: word & OPEN != 0 },
        }
    }

    pub fn set(&mut self, key: &[u8], known: Known) {
        let word = match known {
            Known::Solved(Worth::SuddenWin) => SUDDEN_WIN,
            Known::Solved(Worth::Grundy(value)) => SOLVED | value,
            Known::Unsolved { ruled_out, open } => ruled_out.0 & Values::SMALL | if open { OPEN } else { 0 },
        };
        self.set_word(key, word);
    }
}
