//! Fixed amounts. A step that leaves a block of neighbouring cells finds their options side by side, and all on record.
//! So a tile of cells shares each load, and the tiles are marked at the same time.

use crate::base::Threads;
use crate::math::solve::table::CellInt;

const TILE: usize = 128;
/// Fewer marks than this are done before another thread could wake.
pub(super) const MIN_SHARED_MARKS: usize = 1 << 19;

/// A step within the present row.
#[derive(Clone, Copy)]
pub(super) struct Amount {
    /// In cells.
    pub distance: usize,
    /// The first cell of the table, in this row, at which it is open.
    pub from: usize,
}

/// What the cells of a block look back at.
pub(super) struct FarSteps<'a, T> {
    pub cells: &'a [T],
    pub start: usize,
    /// Each leaves the block from any of its cells.
    pub amounts: &'a [Amount],
}

impl<T: CellInt> FarSteps<'_, T> {
    /// `marks` has `row` bytes for each cell. An option stamps the byte at what its cell holds.
    pub fn mark(&self, marks: &mut [u8], row: usize, stamp: u8, threads: &Threads) {
        let is_shared = marks.len() / row * self.amounts.len() >= MIN_SHARED_MARKS;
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
