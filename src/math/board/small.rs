//! Boards of up to 128 cells, as bit masks. A narrow board has a byte for each row, so that a reflection takes only a
//! few instructions.

use std::hint::select_unpredictable;

use arrayvec::ArrayVec;
use itertools::Itertools;

use super::Cell;
use crate::base::Mask;

#[derive(Clone, Copy, Debug)]
pub struct Small {
    pub rows: u8,
    pub cols: u8,
    pub cells: u128,
}

/// The mask of the first column, for each stride (the length of a row in bits).
const FIRST_COLUMN: [u128; 129] = {
    let (mut masks, mut stride) = ([0; 129], 1);
    while stride <= 128 {
        let mut bit = 0;
        while bit < 128 {
            masks[stride] |= 1 << bit;
            bit += stride;
        }
        stride += 1;
    }
    masks
};

/// The bit length of each byte value.
const WIDTHS: [u8; 256] = {
    let (mut widths, mut byte) = ([0; 256], 1);
    while byte < 256 {
        widths[byte] = widths[byte / 2] + 1;
        byte += 1;
    }
    widths
};

impl Small {
    pub fn empty(rows: usize, cols: usize) -> Option<Small> {
        (rows <= 128 && cols <= 128 && rows * cols <= 128).then_some(Small {
            rows: rows as u8,
            cols: cols as u8,
            cells: 0,
        })
    }

    /// The distance in bits from one row to the next.
    #[inline]
    pub fn stride(self) -> u32 {
        if self.cols <= 8 && self.rows <= 16 { 8 } else { self.cols.max(1).into() }
    }

    /// The bytes of `cells` that can be in use.
    #[inline]
    pub fn byte_count(self) -> usize {
        (usize::from(self.rows) * self.stride() as usize).div_ceil(8)
    }

    pub fn index(self, (row, col): Cell) -> u32 {
        row as u32 * self.stride() + col as u32
    }

    /// The cells of the columns `start..end`, in any number of rows.
    pub(super) fn columns(self, start: u32, end: u32) -> u128 {
        (start..end).fold(0, |mask, col| mask | FIRST_COLUMN[self.stride() as usize] << col)
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let stride = self.stride();
        Mask::from(self.cells).ones().map(move |bit| ((bit as u32 / stride).into(), (bit as u32 % stride).into()))
    }

    #[inline]
    pub(super) fn pieces(self) -> impl Iterator<Item = Small> {
        let (stride, mut rest) = (self.stride(), Mask::from(self.cells));
        std::iter::from_fn(move || {
            let all = Some(rest.get()).filter(|&all| all != 0)?;
            let cells = match u64::try_from(all) {
                Ok(all) if stride < 64 => flood(all, stride, FIRST_COLUMN[stride as usize] as u64).into(),
                _ => flood(all, stride.min(127), FIRST_COLUMN[stride as usize]),
            };
            rest = (all & !cells).into();
            Some(Small { cells, ..self })
        })
    }

    #[inline]
    pub fn canonical(self) -> Small {
        if self.cells == 0 {
            return Small { rows: 0, cols: 0, cells: 0 };
        }
        if self.stride() != 8 {
            let ([rows, cols], cells) =
                canonical_mask(self.cells, self.stride(), |[rows, cols]| Small { rows, cols, cells: 0 }.stride());
            return Small { rows, cols, cells };
        }
        let cells = self.cells >> (self.cells.trailing_zeros() & !7);
        if let Ok(cells) = u64::try_from(cells) {
            let ([rows, cols], cells) = canonical_bytes(cells);
            return Small { rows, cols, cells: cells.into() };
        }
        // With over eight rows, the board is taller than it is wide.
        let (left, cols) = used_columns(cells as u64 | (cells >> 64) as u64);
        let (cells, rows) = (cells >> left, 16 - cells.swap_bytes().trailing_zeros() / 8);
        let turned = cells.reverse_bits() >> (8 * (16 - rows) + 8 - cols);
        let upended = |cells: u128| cells.swap_bytes() >> (8 * (16 - rows));
        Small { rows: rows as u8, cols: cols as u8, cells: cells.min(turned).min(upended(cells)).min(upended(turned)) }
    }
}

/// The first column that has a cell, and the width from there, of a board with a byte for each row.
#[inline(always)]
fn used_columns(cells: u64) -> (u32, u32) {
    let used = [32, 16, 8].into_iter().fold(cells, |used, shift| used | used >> shift) as u8;
    // The binary cannot assume `lzcnt`, without which counting leading zeros is slow on AMD, so this avoids it.
    (used.trailing_zeros(), u32::from(WIDTHS[usize::from(used)]) - used.trailing_zeros())
}

/// The rectangle and the cells of the canonical form of a board of up to 8 by 8 that is not empty.
#[inline(always)]
pub fn canonical_bytes(cells: u64) -> ([u8; 2], u64) {
    let (left, cols) = used_columns(cells);
    let cells = cells >> ((cells.trailing_zeros() & !7) + left);
    let rows = 8 - cells.swap_bytes().trailing_zeros() / 8;
    // The pieces of a board come in every shape, so a branch on it would be guessed wrong.
    let upright = select_unpredictable(rows >= cols, least_flip(cells, rows, cols), u64::MAX);
    let turned = select_unpredictable(rows <= cols, least_flip(transpose(cells), cols, rows), u64::MAX);
    ([rows.max(cols) as u8, rows.min(cols) as u8], upright.min(turned))
}

/// The rectangle and the cells of the canonical form, with the stride that `new_stride` gives for that rectangle.
pub fn canonical_mask(cells: u128, stride: u32, new_stride: impl FnOnce([u8; 2]) -> u32) -> ([u8; 2], u128) {
    let cells: ArrayVec<[u32; 2], 128> =
        Mask::from(cells).ones().map(|bit| [bit as u32 / stride, bit as u32 % stride]).collect();
    let [rows, cols] = [0, 1].map(|axis| cells.iter().map(|cell| cell[axis]).minmax().into_option());
    let Some(((top, bottom), (left, right))) = rows.zip(cols) else { return ([0, 0], 0) };
    let (height, width) = (bottom - top + 1, right - left + 1);
    let rectangle = [height.max(width) as u8, height.min(width) as u8];
    let (stride, mut images) = (new_stride(rectangle), [[0u128; 4]; 2]);
    let is_tall = [height >= width, width >= height];
    for [row, col] in cells {
        let ways = [
            [row - top, col - left],
            [row - top, right - col],
            [bottom - row, col - left],
            [bottom - row, right - col],
        ];
        for turned in (0..2).filter(|&turned| is_tall[turned]) {
            images[turned]
                .iter_mut()
                .zip(ways)
                .for_each(|(image, way)| *image |= 1 << (way[turned] * stride + way[1 - turned]));
        }
    }
    (rectangle, images.into_iter().flatten().filter(|&image| image != 0).min().unwrap_or(0))
}

/// Returns the connected piece of `all` that holds its first cell.
#[inline]
fn flood<T>(all: T, stride: u32, first_column: T) -> T
where
    T: num_traits::PrimInt + num_traits::WrappingNeg,
{
    // A sideways step must not wrap round from the end of one row to the start of the next.
    let from_left = all & !first_column;
    let (mut piece, stride) = (all & all.wrapping_neg(), stride as usize);
    let vertical = if stride == 127 && first_column == T::one() { T::zero() } else { all };
    loop {
        let grown = piece
            | (piece << 1 & from_left)
            | ((piece & from_left) >> 1 & all)
            | ((piece << stride | piece >> stride) & vertical);
        if grown == piece {
            return piece;
        }
        piece = grown;
    }
}

/// The least of a cropped board, its half turn, and their mirror images.
#[inline]
fn least_flip(cells: u64, rows: u32, cols: u32) -> u64 {
    let turned = cells.reverse_bits() >> (8 * (8 - rows) + 8 - cols);
    let upended = |cells: u64| cells.swap_bytes() >> (8 * (8 - rows));
    cells.min(turned).min(upended(cells)).min(upended(turned))
}

/// Transposes an 8 by 8 board by swapping ever larger blocks across the diagonal.
#[inline]
fn transpose(cells: u64) -> u64 {
    [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)].into_iter().fold(
        cells,
        |cells, (shift, mask)| {
            let swapped = (cells ^ cells >> shift) & mask;
            cells ^ swapped ^ swapped << shift
        },
    )
}
