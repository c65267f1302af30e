//! Moves along rays. A position's options along a stride are those of the position one stride back, plus one for each
//! ray. So each line through the box keeps one bit set of Grundy values, and a mex is a few ORs.

use super::amounts::Amount;
use super::values::BIAS;
use super::{AXES, Point, Step, index, reaches};
use crate::base::{Fallible, Limits};
use crate::math::solve::table::CellInt;

/// The lines along one stride. A line's cells lie `count` apart, so a cell's index modulo `count` names its line.
pub(super) struct Lines {
    stride: Point,
    count: usize,
    firsts: Vec<Step>,
    /// For the current row: the rays' first steps that are legal, and the first cell that continues an earlier line.
    open: Vec<Amount>,
    goes_on_from: usize,
    /// Each line has a count of its leading words that are all ones, and then the `words` words of its bit set.
    sets: Vec<u64>,
    words: usize,
    /// The number of the line that the next cell lies on.
    next: usize,
    /// The index in `sets` at which the bit set of the current cell's line starts.
    start: usize,
}

impl Lines {
    pub fn new(stride: Point, firsts: Vec<Step>, extents: Point) -> Self {
        let (count, open, sets) = (index(&stride, &extents), Vec::new(), Vec::new());
        Self { stride, count, firsts, open, goes_on_from: 0, sets, words: 0, next: 0, start: 0 }
    }

    /// Makes room for values up to `largest`, and for one spare bit above them.
    pub fn fit(&mut self, largest: usize, limits: &Limits) -> Fallible<()> {
        if (largest + 1) / 64 < self.words {
            return Ok(());
        }
        let words = (largest + 1) / 64 * 5 / 4 + 1;
        limits.reserve(self.count, 8 * (words + 1))?;
        let mut sets = vec![0; self.count * (words + 1)];
        for (new, old) in sets.chunks_exact_mut(words + 1).zip(self.sets.chunks_exact(self.words + 1)) {
            new[..old.len()].copy_from_slice(old);
        }
        (self.sets, self.words) = (sets, words);
        Ok(())
    }

    /// The largest value that there is room for.
    pub fn room(&self) -> usize {
        64 * self.words - 2
    }

    /// Prepares for the row that holds `point`, which starts at the cell `row_start`.
    pub fn begin_row(&mut self, point: &Point, row_start: usize, extents: &Point) {
        let from = |least: &Point| reaches(&point[..AXES - 1], least).then(|| row_start + least[AXES - 1]);
        self.goes_on_from = from(&self.stride).unwrap_or(usize::MAX);
        self.open.clear();
        self.open.extend(
            self.firsts
                .iter()
                .filter_map(|step| Some(Amount { distance: index(&step.by, extents), from: from(&step.from)? })),
        );
    }

    /// Moves on to the cell after `cells`. Returns a bound below which every value is among that cell's options.
    #[inline(always)]
    pub fn enter<T: CellInt>(&mut self, cells: &[T]) -> usize {
        self.start = self.next * (self.words + 1) + 1;
        self.next = if self.next + 1 == self.count { 0 } else { self.next + 1 };
        let (full, set) = self.sets[self.start - 1..][..self.words + 1].split_first_mut().expect("a line has a count");
        if cells.len() < self.goes_on_from {
            *full = 0;
            set.fill(0);
        }
        for amount in self.open.iter().filter(|amount| amount.from <= cells.len()) {
            let value = cells[cells.len() - amount.distance].as_() - BIAS;
            set[value / 64] |= 1 << (value % 64);
        }
        while set[*full as usize] == u64::MAX {
            *full += 1;
        }
        64 * *full as usize
    }
}

/// The least value, from `least` up, that no option of the current cell has along any of the lines.
#[inline(always)]
pub(super) fn first_unseen(lines: &[Lines], least: usize) -> usize {
    let Some(words) = lines.first().map(|lines| lines.words) else { return least };
    let mut below = (1 << (least % 64)) - 1;
    for word in least / 64..words {
        let seen: u64 = lines.iter().fold(below, |seen, lines| seen | lines.sets[lines.start + word]);
        if seen != u64::MAX {
            return 64 * word + seen.trailing_ones() as usize;
        }
        below = 0;
    }
    least.max(64 * words)
}
