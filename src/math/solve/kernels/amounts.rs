//! Moves that take a fixed amount. If a step is longer than a block of adjacent cells, their options by that step are
//! also adjacent and already solved. So a tile of cells reads them together, and tiles can be marked in parallel.

use crate::base::Threads;
use crate::math::solve::table::CellInt;

const TILE: usize = 128;
/// With fewer marks than this, one thread finishes before another could wake.
pub(super) const MIN_SHARED_MARKS: usize = 1 << 19;

/// A step as it applies to the row that is being filled.
#[derive(Clone, Copy)]
pub(super) struct Amount {
    /// How many cells back in the table the option lies.
    pub distance: usize,
    /// The table index of the first cell in this row at which the move is legal.
    pub from: usize,
}

/// The steps whose options all lie before the block that begins at `start`, and so are already solved.
pub(super) struct FarSteps<'a, T> {
    pub cells: &'a [T],
    pub start: usize,
    /// Every distance is at least the length of the block.
    pub amounts: &'a [Amount],
}

impl<T: CellInt> FarSteps<'_, T> {
    /// Sets the byte for each option's cell content to `stamp`. `marks` has `row` bytes for each cell of the block.
    pub fn mark(&self, marks: &mut [u8], row: usize, stamp: u8, threads: &Threads) {
        let is_shared = (marks.len() / row).saturating_mul(self.amounts.len()) >= MIN_SHARED_MARKS;
        let tiles = marks.chunks_mut(TILE * row).enumerate();
        let mark = |(tile, marks)| self.mark_tile(self.start + tile * TILE, marks, row, stamp);
        if is_shared { threads.share(tiles, mark) } else { tiles.for_each(mark) }
    }

    fn mark_tile(&self, start: usize, marks: &mut [u8], row: usize, stamp: u8) {
        let end = start + marks.len() / row;
        for amount in self.amounts.iter().take_while(|amount| amount.from < end) {
            let first = amount.from.max(start);
            let options = &self.cells[first - amount.distance..end - amount.distance];
            for (marks, &cell) in marks[(first - start) * row..].chunks_exact_mut(row).zip(options) {
                marks[cell.as_()] = stamp;
            }
        }
    }
}
