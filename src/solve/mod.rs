//! Grundy values of anything that has positions and options. A position is a string of bytes here: this layer knows
//! nothing of the language.

pub mod kernels;
pub mod measures;
mod memory;
mod options;
mod pruning;
pub mod search;
mod slots;
pub mod smith;
mod store;
pub mod table;
pub mod web;

pub use options::Options;
pub use store::Store;

/// What a part is worth in a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worth {
    Grundy(u64),
    /// It has a move that wins at once, whatever else is in the sum.
    SuddenWin,
}

impl Worth {
    pub const ZERO: Worth = Worth::Grundy(0);

    #[inline]
    pub fn plus(self, other: Worth, copies: u64) -> Worth {
        match (self, other) {
            (Worth::Grundy(a), Worth::Grundy(b)) => Worth::Grundy(a ^ (b * (copies & 1))),
            _ => Worth::SuddenWin,
        }
    }
}

/// What is on record about a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Solved(Worth),
    /// `ruled_out` holds values that it does not have. `open` is true while its options are being searched.
    Unsolved {
        ruled_out: Values,
        open: bool,
    },
}

impl Known {
    pub const NOTHING: Known = Known::Unsolved { ruled_out: Values::NONE, open: false };
}

/// A set of small Grundy values, or all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Values(u64);

impl Values {
    /// Two bits of a word are left for the store's flags.
    const LIMIT: u64 = 62;
    const SMALL: u64 = (1 << Self::LIMIT) - 1;
    pub const NONE: Values = Values(0);
    pub const ALL: Values = Values(u64::MAX);

    pub fn only(value: u64) -> Values {
        if value < Self::LIMIT { Values(1 << value) } else { Values::ALL }
    }

    fn single(self) -> Option<u64> {
        self.0.is_power_of_two().then(|| self.0.ilog2().into())
    }

    fn is_within(self, other: Values) -> bool {
        self.0 & !other.0 == 0
    }

    /// Each value xor `shift`.
    fn shifted(self, shift: u64) -> Values {
        if self == Values::ALL || shift >= 64 {
            return Values::ALL;
        }
        let mut bits = self.0;
        for level in (0..6).filter(|level| shift >> level & 1 == 1) {
            let low = u64::MAX / ((1 << (1 << level)) + 1);
            bits = (bits & low) << (1 << level) | (bits >> (1 << level)) & low;
        }
        if bits & !Self::SMALL == 0 { Values(bits) } else { Values::ALL }
    }
}
