//! Dense tables of Grundy values over a box of naturals, in the narrowest integer that fits. Generated code reads
//! them through a [`View`].

use super::{Known, Values, Worth};
use crate::limits::Limits;
use crate::problem::Fallible;

pub const MAX_AXES: usize = 8;
/// No coordinate in a table reaches this, which lets generated code drop most overflow checks.
pub const MAX_EXTENT: u64 = 1 << 31;

/// A cell holds 0 while nothing is known, so that fresh memory needs no filling.
const OPEN_CELL: u32 = 1;
pub const SUDDEN_WIN_CELL: u32 = 2;
/// A cell holds a Grundy value plus this.
pub const CELL_BIAS: u32 = 3;
/// Generated code may load four bytes at any cell.
const PADDING: usize = 4;

pub struct Table {
    extents: Vec<u64>,
    /// Row by row, the last axis fastest; `1 << shift` little-endian bytes each.
    cells: Vec<u8>,
    shift: u32,
    largest: u64,
}

/// The layout of a table, valid until the table grows or widens.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct View {
    pub cells: usize,
    pub shift: u64,
    pub mask: u64,
    pub extents: [u64; MAX_AXES],
}

impl View {
    /// It covers no position.
    pub const EMPTY: View = View { cells: 0, shift: 0, mask: 0, extents: [0; MAX_AXES] };
}

impl Table {
    pub fn new(axes: usize) -> Self {
        Self { extents: vec![0; axes], cells: Vec::new(), shift: 0, largest: 0 }
    }

    pub fn view(&self) -> View {
        let mut extents = [0; MAX_AXES];
        extents[..self.extents.len()].copy_from_slice(&self.extents);
        View { cells: self.cells.as_ptr() as usize, shift: self.shift.into(), mask: self.mask().into(), extents }
    }

    /// The base-2 logarithm of a cell's bytes.
    pub fn shift(&self) -> u32 {
        self.shift
    }

    pub fn largest(&self) -> u64 {
        self.largest
    }

    pub fn len(&self) -> u64 {
        self.extents.iter().product()
    }

    fn mask(&self) -> u32 {
        u32::MAX >> (32 - (8 << self.shift))
    }

    #[inline]
    pub fn index(&self, point: &[i64]) -> Option<usize> {
        let step = |index: u64, (&x, &extent): (&i64, &u64)| ((x as u64) < extent).then(|| index * extent + x as u64);
        point.iter().zip(&self.extents).try_fold(0, step).map(|index| index as usize)
    }

    #[inline]
    fn cell(&self, index: usize) -> u32 {
        let bytes = self.cells[index << self.shift..].first_chunk().expect("the table is padded");
        u32::from_le_bytes(*bytes) & self.mask()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Known {
        match self.cell(index) {
            SUDDEN_WIN_CELL => Known::Solved(Worth::SuddenWin),
            cell @ CELL_BIAS.. => Known::Solved(Worth::Grundy((cell - CELL_BIAS).into())),
            cell => Known::Unsolved { ruled_out: Values::NONE, open: cell == OPEN_CELL },
        }
    }

    /// Whether a cell of any width could hold this.
    pub fn can_hold(worth: Worth) -> bool {
        !matches!(worth, Worth::Grundy(MAX_EXTENT..))
    }

    /// Gives true if the cells had to be widened, which moves them.
    #[inline]
    pub fn set(&mut self, index: usize, known: Known) -> bool {
        let cell = match known {
            Known::Solved(Worth::SuddenWin) => SUDDEN_WIN_CELL,
            Known::Solved(Worth::Grundy(value)) => {
                self.largest = self.largest.max(value);
                u32::try_from(value + u64::from(CELL_BIAS)).expect("a mex is at most the number of options in memory")
            }
            Known::Unsolved { open, .. } => OPEN_CELL * u32::from(open),
        };
        let widened = cell > self.mask();
        if widened {
            self.widen(if cell > 0xffff { 2 } else { 1 });
        }
        match (self.shift, cell.to_le_bytes()) {
            (0, [low, ..]) => self.cells[index] = low,
            (1, [low, high, ..]) => self.cells[2 * index..][..2].copy_from_slice(&[low, high]),
            (_, bytes) => self.cells[4 * index..][..4].copy_from_slice(&bytes),
        }
        widened
    }

    #[cold]
    fn widen(&mut self, shift: u32) {
        let mut cells = vec![0; ((self.len() as usize) << shift) + PADDING];
        let old = self.cells.chunks_exact(1 << self.shift).take(self.len() as usize);
        for (new, old) in
            cells.chunks_exact_mut(1 << shift).zip(old).filter(|(_, old)| old.iter().any(|&byte| byte != 0))
        {
            new[..old.len()].copy_from_slice(old);
        }
        (self.cells, self.shift) = (cells, shift);
    }

    /// Grows to take in `point`, unless that needs more than `max_cells` cells, or more memory than there is.
    pub fn grow_to(&mut self, point: &[i64], max_cells: u64, limits: &Limits) -> Fallible<bool> {
        // Odd extents keep a walk down a column from landing in one cache set.
        let grown = |(&x, &extent): (&i64, &u64)| match u64::try_from(x).ok()? {
            x if x < extent => Some(extent),
            x => Some((x + 1).max(extent + extent / 2) | 1).filter(|&extent| extent < MAX_EXTENT),
        };
        let Some(extents) = point.iter().zip(&self.extents).map(grown).collect::<Option<Vec<u64>>>() else {
            return Ok(false);
        };
        let count = extents.iter().try_fold(1u64, |count, &extent| count.checked_mul(extent));
        // Room for wider cells is asked for now, since widening cannot fail.
        let Some(count) = count.filter(|&count| count <= max_cells && limits.reserve(count, 4).is_ok()) else {
            return limits.poll().map(|()| false);
        };
        let mut cells = vec![0; ((count as usize) << self.shift) + PADDING];
        let row_bytes = (self.extents[extents.len() - 1] as usize) << self.shift;
        let rows = self.len().checked_div(self.extents[extents.len() - 1]).unwrap_or(0);
        for row in 0..rows {
            let (mut rest, mut start, mut stride) = (row, 0, extents[extents.len() - 1]);
            for (old, new) in self.extents.iter().zip(&extents).rev().skip(1) {
                (rest, start, stride) = (rest / old, start + rest % old * stride, stride * new);
            }
            // Pages that hold nothing are not touched, so a thinly filled table stays small.
            let old = self.cells[row as usize * row_bytes..][..row_bytes].chunks(4096);
            for (new, old) in cells[(start as usize) << self.shift..][..row_bytes].chunks_mut(4096).zip(old) {
                if old.iter().fold(0, |any, byte| any | byte) != 0 {
                    new.copy_from_slice(old);
                }
            }
        }
        (self.extents, self.cells) = (extents, cells);
        Ok(true)
    }
}

/// Scratch space for a mex: generated code stamps the byte of each value that it meets.
#[derive(Default)]
pub struct Stamps {
    bytes: Vec<u8>,
    stamp: u8,
}

impl Stamps {
    /// A fresh stamp, and bytes for every xor of values up to `largest`, and for their mex.
    #[inline]
    pub fn begin(&mut self, largest: u64) -> (&mut [u8], u8) {
        let needed = 2 * (largest as usize + 1).next_power_of_two().max(32);
        if self.stamp == u8::MAX || self.bytes.len() < needed {
            self.bytes = vec![0; needed.max(self.bytes.len())];
            self.stamp = 0;
        }
        self.stamp += 1;
        (&mut self.bytes, self.stamp)
    }

    /// `None` if every byte is stamped: the mex may then depend on values that had none.
    #[inline]
    pub fn mex(&self) -> Option<u64> {
        let all = u64::from_le_bytes([self.stamp; 8]);
        let words = self.bytes.as_chunks::<8>().0.iter().map(|&word| u64::from_le_bytes(word) ^ all);
        words
            .zip(0..)
            .find(|&(word, _)| word != 0)
            .map(|(word, index)| 8 * index + u64::from(word.trailing_zeros() / 8))
    }
}
