//! Fixed amounts. A step that leaves a block of neighbouring cells finds their options side by side, and all on record.
//! So a tile of cells shares each load, and the tiles are marked at the same time.

use super::values::Cell;
use crate::threads::Threads;

const TILE: usize = 64;
/// The marks of one cell, while values fit a byte.
pub(super) const NARROW_ROW: usize = 256 + 64;
/// Fewer marks than this are done before another thread could wake.
const MIN_SHARED_MARKS: usize = 1 << 18;

/// A step within the present row.
#[derive(Clone, Copy)]
pub(super) struct Amount {
    /// In cells.
    pub distance: usize,
    /// The first cell of the table, in this row, at which it is open.
    pub from: usize,
}

/// What the cells of a block look back at.
pub(super) struct Block<'a, T> {
    pub cells: &'a [T],
    pub start: usize,
    /// Each leaves the block from any of its cells.
    pub amounts: &'a [Amount],
}

impl<T: Cell> Block<'_, T> {
    /// `marks` has `row` bytes for each cell. An option stamps the byte at its value plus `CELL_BIAS`.
    pub fn mark(&self, marks: &mut [u8], row: usize, stamp: u8, threads: &Threads) {
        let is_shared = marks.len() / row * self.amounts.len() >= MIN_SHARED_MARKS;
        let tiles = marks.chunks_mut(TILE * row).enumerate();
        let mark = |(tile, marks)| self.mark_tile(self.start + tile * TILE, marks, row, stamp);
        if is_shared { threads.share(tiles, mark) } else { tiles.for_each(mark) }
    }

    fn mark_tile(&self, start: usize, marks: &mut [u8], row: usize, stamp: u8) {
        let mut amounts = self.amounts;
        if size_of::<T>() == 1 && marks.len() == TILE * row && row == NARROW_ROW {
            let open;
            (open, amounts) = amounts.split_at(amounts.partition_point(|amount| amount.from <= start));
            mark_narrow(&bytemuck::cast_slice(self.cells)[..start + TILE], open, marks.as_chunks_mut().0, stamp);
        }
        let end = start + marks.len() / row;
        for amount in amounts.iter().take_while(|amount| amount.from < end) {
            let first = amount.from.max(start);
            let options = &self.cells[first - amount.distance..end - amount.distance];
            for (marks, &cell) in marks[(first - start) * row..].chunks_exact_mut(row).zip(options) {
                marks[cell.as_()] = stamp;
            }
        }
    }
}

/// For the last `TILE` of the cells.
fn mark_narrow(cells: &[u8], amounts: &[Amount], marks: &mut [[u8; NARROW_ROW]], stamp: u8) {
    let marks: &mut [_; TILE] = marks.try_into().expect("the tile is whole");
    for amount in amounts {
        let options: &[u8; TILE] = cells[..cells.len() - amount.distance].last_chunk().expect("the step is open");
        for (marks, &cell) in marks.iter_mut().zip(options) {
            marks[usize::from(cell)] = stamp;
        }
    }
}
