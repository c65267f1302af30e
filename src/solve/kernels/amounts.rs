//! Fixed amounts. A step that leaves a block of neighbouring cells finds their options side by side, and all on record.
//! So a tile of cells shares each load, and the tiles are marked at the same time.

use super::values::Cell;
use crate::threads::Threads;

pub(super) const TILE: usize = 32;
/// Fewer marks than this are done before another thread could wake.
const MIN_SHARED_MARKS: usize = 1 << 19;
/// The tiles that a thread takes at a time. Neighbours share their cache lines.
const JOB: usize = 4;

/// For a tile of one-byte cells: bit `c % 8` of `[c / 8][i]` is set if cell i has an option that holds c.
pub(super) type Planes = [[u8; TILE]; 32];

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
    /// No cell holds more.
    pub fullest: usize,
    pub start: usize,
    /// Each leaves the block from any of its cells.
    pub amounts: &'a [Amount],
}

/// Whether the machine has the vector instructions that fill planes.
pub(super) fn has_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl<T: Cell> Block<'_, T> {
    /// `marks` has `row` bytes for each cell. An option stamps the byte at what its cell holds; or, if its tile has
    /// `planes`, it may be noted there instead.
    pub fn mark(&self, marks: &mut [u8], row: usize, stamp: u8, planes: &mut [Planes], threads: &Threads) {
        let (is_shared, mut planes) =
            (marks.len() / row * self.amounts.len() >= MIN_SHARED_MARKS, planes.chunks_mut(JOB));
        let jobs =
            marks.chunks_mut(JOB * TILE * row).map(|marks| (marks, planes.next().unwrap_or_default())).enumerate();
        let mark = |(job, (marks, planes)): (usize, (&mut [u8], &mut [Planes]))| {
            for (tile, marks) in marks.chunks_mut(TILE * row).enumerate() {
                let start = self.start + (job * JOB + tile) * TILE;
                let noted = planes.get_mut(tile).map_or(0, |planes| self.note_tile(start, planes));
                self.stamp_tile(start, &self.amounts[noted..], marks, row, stamp);
            }
        };
        if is_shared { threads.share(jobs, mark) } else { jobs.for_each(mark) }
    }

    /// The portable twin of `note_tile`.
    fn stamp_tile(&self, start: usize, amounts: &[Amount], marks: &mut [u8], row: usize, stamp: u8) {
        let end = start + marks.len() / row;
        for amount in amounts.iter().take_while(|amount| amount.from < end) {
            let first = amount.from.max(start);
            let options = &self.cells[first - amount.distance..end - amount.distance];
            for (marks, &cell) in marks[(first - start) * row..].chunks_exact_mut(row).zip(options) {
                marks[cell.as_()] = stamp;
            }
        }
    }

    /// Takes the amounts that are open all over the tile, and gives their number.
    #[allow(unsafe_code)]
    fn note_tile(&self, start: usize, planes: &mut Planes) -> usize {
        let open = &self.amounts[..self.amounts.partition_point(|amount| amount.from <= start)];
        match bytemuck::cast_slice::<T, u8>(self.cells).get(..start + TILE) {
            #[cfg(target_arch = "x86_64")]
            Some(cells) if size_of::<T>() == 1 && has_vectors() => {
                // SAFETY: the machine has AVX2.
                unsafe { avx2::note(cells, open, self.fullest, planes) };
                open.len()
            }
            _ => {
                *planes = Planes::default();
                0
            }
        }
    }
}

/// The least content from `least` that the cell at `place` has in no option of its tile's planes.
#[inline(always)]
pub(super) fn first_unnoted(planes: &[Planes], place: usize, least: usize) -> usize {
    let Some(planes) = planes.get(place / TILE) else { return least };
    let mut below = (1 << (least % 8)) - 1;
    for (index, plane) in planes.iter().enumerate().skip(least / 8) {
        let noted: u8 = plane[place % TILE] | below;
        if noted != u8::MAX {
            return 8 * index + noted.trailing_ones() as usize;
        }
        below = 0;
    }
    least.max(8 * planes.len())
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::{cast, pod_read_unaligned};

    use super::{Amount, Planes, TILE};

    /// For the last tile of the cells. The planes above `fullest` are left as they are.
    #[target_feature(enable = "avx2")]
    pub fn note(cells: &[u8], amounts: &[Amount], fullest: usize, planes: &mut Planes) {
        for (group, planes) in planes[..2 * (fullest / 16 + 1)].chunks_mut(8).enumerate() {
            let note = match planes.len() / 2 {
                1 => note_windows::<1>(cells, amounts, 64 * group),
                2 => note_windows::<2>(cells, amounts, 64 * group),
                3 => note_windows::<3>(cells, amounts, 64 * group),
                _ => note_windows::<4>(cells, amounts, 64 * group),
            };
            planes.iter_mut().zip(note.as_flattened()).for_each(|(plane, bits)| *plane = cast(*bits));
        }
    }

    /// Takes N windows of sixteen contents from `base`. A shuffle turns a content into its bit, or into 0 if its index
    /// has the top bit set; adding 0x70 sets that for all that lie outside the window.
    #[target_feature(enable = "avx2")]
    fn note_windows<const N: usize>(cells: &[u8], amounts: &[Amount], base: usize) -> [[__m256i; 2]; 4] {
        let bits = 0x8040_2010_0804_0201_u64;
        let tables: [__m256i; 2] = [cast([bits, 0, bits, 0]), cast([0, bits, 0, bits])];
        let mut noted = [[_mm256_setzero_si256(); 2]; 4];
        for amount in amounts {
            let end = cells.len() - amount.distance;
            let options: __m256i = pod_read_unaligned(&cells[end - TILE..end]);
            let mut from_window = _mm256_sub_epi8(options, _mm256_set1_epi8(base as i8));
            for noted in &mut noted[..N] {
                let index = _mm256_adds_epu8(from_window, _mm256_set1_epi8(0x70));
                noted[0] = _mm256_or_si256(noted[0], _mm256_shuffle_epi8(tables[0], index));
                noted[1] = _mm256_or_si256(noted[1], _mm256_shuffle_epi8(tables[1], index));
                from_window = _mm256_sub_epi8(from_window, _mm256_set1_epi8(16));
            }
        }
        noted
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZero;

    use super::*;

    #[test]
    fn planes_and_stamps_hold_the_options_of_each_cell() {
        const ROW: usize = 256;
        let (mut random, threads) = (fastrand::Rng::with_seed(4), Threads::new(NonZero::new(3)));
        for round in 0..40 {
            let (start, len, fullest) = (3000, random.usize(1..700), random.u8(1..));
            let cells: Vec<u8> = (0..start + len).map(|_| random.u8(..=fullest)).collect();
            let amount = |_| Amount { distance: random.usize(len..start), from: start - 300 + random.usize(..500) };
            let mut amounts: Vec<Amount> = (0..if round < 4 { 3000 } else { 40 }).map(amount).collect();
            amounts.sort_by_key(|amount| amount.from);
            for tiles in [0, len.div_ceil(TILE)] {
                let (mut marks, mut planes) = (vec![0; len * ROW], vec![Planes::default(); tiles]);
                Block { cells: &cells, fullest: fullest.into(), start, amounts: &amounts }.mark(
                    &mut marks,
                    ROW,
                    7,
                    &mut planes,
                    &threads,
                );
                for place in 0..len {
                    let mut plain = [false; ROW];
                    let open = amounts.iter().filter(|amount| amount.from <= start + place);
                    open.for_each(|amount| plain[usize::from(cells[start + place - amount.distance])] = true);
                    let marked = |held| marks[place * ROW + held] == 7 || first_unnoted(&planes, place, held) != held;
                    assert_eq!(std::array::from_fn(marked), plain);
                }
            }
        }
    }
}
