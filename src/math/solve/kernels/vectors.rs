//! Moves that take a fixed amount, in vector registers, for cells of one byte. The options of a tile of cells are
//! gathered into bit sets, which avoids a store to memory for each option.

use std::ops::Range;

use super::amounts::{Amount, MIN_SHARED_MARKS};
use super::values::BIAS;
use crate::base::Threads;
use crate::math::solve::table::Table;

const TILE: usize = 32;
/// The number of tiles that a thread takes at a time, since adjacent tiles read the same cache lines.
const JOB: usize = 8;
/// While no value exceeds this, the next mex still fits in a byte.
pub(super) const MAX_VALUE: usize = u8::MAX as usize - BIAS - 1;

/// Bit `c % 8` of `[c / 8][i]` is set if cell i of the tile has an option that holds c.
type Planes = [[u8; TILE]; 32];

pub(super) fn are_available() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Fills a block of a row whose only moves are `amounts`, and returns the index of the next cell to fill. It stops
/// early after a value above `MAX_VALUE`.
pub(super) fn fill(table: &mut Table, block: Range<usize>, amounts: &[Amount], threads: &Threads) -> usize {
    // Steps that reach back before the whole block go first, in parallel. The others are taken tile by tile.
    let leaves = |cells: &Range<usize>| {
        let (start, len) = (cells.start, cells.len().next_multiple_of(TILE));
        move |amount: &&Amount| amount.distance >= len && amount.from <= start
    };
    let (far, rest): (Vec<Amount>, Vec<Amount>) = amounts.iter().partition(|amount| leaves(&block)(amount));
    let mut tiles = vec![Planes::default(); block.len().div_ceil(TILE)];
    let (jobs, earlier) = (tiles.chunks_mut(JOB).enumerate(), &*table);
    let note_job = |(job, tiles): (usize, &mut [Planes])| {
        tiles
            .iter_mut()
            .zip(job * JOB..)
            .for_each(|(planes, tile)| note(earlier, block.start + tile * TILE, &far, planes));
    };
    if block.len() * far.len() >= MIN_SHARED_MARKS {
        threads.share(jobs, note_job)
    } else {
        jobs.for_each(note_job)
    }
    let (mut middle, mut near): (Vec<Amount>, Vec<Amount>) = Default::default();
    for (planes, start) in tiles.iter_mut().zip(block.clone().step_by(TILE)) {
        let tile = start..block.end.min(start + TILE);
        middle.clear();
        near.clear();
        for amount in rest.iter().take_while(|amount| amount.from < tile.end) {
            (if leaves(&tile)(&amount) { &mut middle } else { &mut near }).push(*amount);
        }
        note(table, start, &middle, planes);
        let next = table.fill(tile, MAX_VALUE, |cells: &[u8]| {
            let place = cells.len() - start;
            for amount in near.iter().filter(|amount| amount.from <= cells.len()) {
                let held = cells[cells.len() - amount.distance];
                planes[usize::from(held / 8)][place] |= 1 << (held % 8);
            }
            planes[0][place] |= (1 << BIAS) - 1;
            let full = planes.iter().take_while(|plane| plane[place] == u8::MAX).count();
            8 * full + planes[full][place].trailing_ones() as usize - BIAS
        });
        if table.largest() as usize > MAX_VALUE {
            return next;
        }
    }
    block.end
}

/// Adds to `planes` the options of the tile at `start`. Each amount must leave the tile and be legal all over it.
#[allow(unsafe_code)]
fn note(table: &Table, start: usize, amounts: &[Amount], planes: &mut Planes) {
    match (table.cells::<u8>(), table.largest() as usize + BIAS) {
        // SAFETY: the machine has AVX2.
        #[cfg(target_arch = "x86_64")]
        (cells, fullest) if are_available() => unsafe { avx2::note(cells, start, amounts, fullest, planes) },
        (cells, _) => note_portably(cells, start, amounts, planes),
    }
}

fn note_portably(cells: &[u8], start: usize, amounts: &[Amount], planes: &mut Planes) {
    for amount in amounts {
        for (place, &held) in cells[start - amount.distance..][..TILE].iter().enumerate() {
            planes[usize::from(held / 8)][place] |= 1 << (held % 8);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::{cast, pod_read_unaligned};

    use super::{Amount, Planes, TILE};

    /// The AVX2 version of `note_portably`. No cell may hold more than `fullest`.
    #[target_feature(enable = "avx2")]
    pub fn note(cells: &[u8], start: usize, amounts: &[Amount], fullest: usize, planes: &mut Planes) {
        for (group, planes) in planes[..2 * (fullest / 16 + 1)].chunks_mut(8).enumerate() {
            let note = match planes.len() / 2 {
                1 => note_windows::<1>(cells, start, amounts, 64 * group),
                2 => note_windows::<2>(cells, start, amounts, 64 * group),
                3 => note_windows::<3>(cells, start, amounts, 64 * group),
                _ => note_windows::<4>(cells, start, amounts, 64 * group),
            };
            planes
                .iter_mut()
                .zip(note.as_flattened())
                .for_each(|(plane, bits)| *plane = cast(_mm256_or_si256(cast(*plane), *bits)));
        }
    }

    /// Collects the cell contents in `N` windows of 16 values from `base` up. A shuffle turns a content into its bit,
    /// or into 0 if the index has its top bit set. Adding 0x70 sets that bit for all contents outside the window.
    #[target_feature(enable = "avx2")]
    fn note_windows<const N: usize>(cells: &[u8], start: usize, amounts: &[Amount], base: usize) -> [[__m256i; 2]; 4] {
        let bits = 0x8040_2010_0804_0201_u64;
        let tables: [__m256i; 2] = [cast([bits, 0, bits, 0]), cast([0, bits, 0, bits])];
        let mut noted = [[_mm256_setzero_si256(); 2]; 4];
        for amount in amounts {
            let options: __m256i = pod_read_unaligned(&cells[start - amount.distance..][..TILE]);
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
    use super::*;

    #[test]
    fn the_vector_planes_are_those_of_the_portable_twin() {
        let mut random = fastrand::Rng::with_seed(4);
        for largest in 0..=MAX_VALUE {
            let (mut table, start) = (Table::new(1), 500);
            assert!(table.grow_to(&[start as i64], u64::MAX, 0, &Default::default()).unwrap());
            table.fill::<u8>(0..start, MAX_VALUE, |_| random.usize(..=largest));
            let amounts: Vec<Amount> =
                (0..40).map(|_| Amount { distance: random.usize(TILE..=start), from: 0 }).collect();
            let [mut ours, mut plain] = [[[random.u8(..); TILE]; 32]; 2];
            note(&table, start, &amounts, &mut ours);
            note_portably(table.cells(), start, &amounts, &mut plain);
            assert_eq!(ours, plain);
        }
    }
}
