//! A hash table from packed positions to one word each.

use hashbrown::HashMap;

use super::{Known, Values, Worth};
use crate::limits::Limits;
use crate::problem::Fallible;

const SOLVED: u64 = 1 << 63;
const OPEN: u64 = 1 << 62;
const SUDDEN_WIN: u64 = u64::MAX;

/// No key may be the start of another, since short ones are padded with zeros.
#[derive(Default)]
pub struct Store {
    /// Keys of up to 16 bytes stand in the table itself, at 25 bytes an entry.
    short: HashMap<[u64; 2], u64>,
    long: HashMap<Box<[u8]>, u64>,
}

#[inline]
fn padded(key: &[u8]) -> Option<[u64; 2]> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    match (key.first_chunk(), key.last_chunk()) {
        _ if key.len() > 16 => None,
        (Some(first), Some(last)) => {
            let rest = u64::from_le_bytes(*last).checked_shr(8 * (16 - key.len() as u32)).unwrap_or(0);
            Some([u64::from_le_bytes(*first), rest])
        }
        _ => Some([word(key), 0]),
    }
}

impl Store {
    #[inline]
    pub fn word(&self, key: &[u8]) -> Option<u64> {
        padded(key).map_or_else(|| self.long.get(key), |short| self.short.get(&short)).copied()
    }

    /// The key's word, which is `new` if it had none.
    #[inline]
    pub fn word_or_insert(&mut self, key: &[u8], new: u64) -> u64 {
        match padded(key) {
            Some(short) => *self.short.entry(short).or_insert(new),
            None => self.long.get(key).copied().unwrap_or_else(|| *self.long.entry(key.into()).or_insert(new)),
        }
    }

    pub fn set_word(&mut self, key: &[u8], word: u64) {
        match padded(key) {
            Some(short) => drop(self.short.insert(short, word)),
            None if let Some(known) = self.long.get_mut(key) => *known = word,
            None => drop(self.long.insert(key.into(), word)),
        }
    }

    /// Asks for the memory that the next new key may need.
    #[inline]
    pub fn make_room(&self, limits: &Limits) -> Fallible<()> {
        let full = |len: usize, capacity: usize| if len == capacity { len } else { 0 };
        let doubling = full(self.short.len(), self.short.capacity()) + full(self.long.len(), self.long.capacity());
        limits.reserve(doubling, 58)
    }

    #[inline]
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
