//! Computes who wins, at one bit a position, for a game that has only fixed moves.
//!
//! A move to an earlier row is handled for a whole word of positions at once, by shifting that row's bits. Inside a row
//! only the lost positions do any work, by marking those that can move to them.

use super::{AXES, FixedMoves, Point, Step, WonEnds, index, is_in_row, place_in, point_at, reaches};
use crate::base::{Bits, Fallible, Limits};
use crate::math::solve::memory::Memory;
use crate::math::solve::table::BitView;

const LAST: usize = AXES - 1;

/// The rays along one stride that leaves the row.
struct RayGroup {
    stride: Point,
    firsts: Vec<Step>,
    /// A ring of the latest rows, one stride deep. A bit is set if its position can move to a lost one on these rays.
    wins: Vec<u64>,
}

pub struct Outcomes {
    /// The size of the box on each axis. The last is a multiple of 64, so that a row is a whole number of words.
    extents: Point,
    lost: Memory,
    solved_rows: usize,
    ray_groups: Vec<RayGroup>,
    far_steps: Vec<Step>,
    /// The moves inside a row, shortest first. Each comes with its stride if it is a ray.
    near: Vec<(Step, Option<usize>)>,
    /// Many more such moves, which are legal wherever they fit, as a bit for each length. It is empty if they are few.
    near_lengths: Vec<u64>,
    won_ends: WonEnds,
}

impl Outcomes {
    pub fn new(extents: Point, fixed: FixedMoves, limits: &Limits) -> Fallible<Self> {
        limits.reserve(extents.iter().map(|&extent| extent as u64).product::<u64>() / 8, 1)?;
        let (words, rows) = (extents[LAST] / 64, extents[..LAST].iter().product::<usize>());
        let lost = Memory::dense(8 * rows * words);
        let (mut ray_groups, mut near, won_ends) = (Vec::new(), Vec::new(), fixed.won_ends());
        for (stride, firsts) in fixed.rays_by_stride() {
            if is_in_row(&stride) {
                near.extend(firsts.into_iter().map(|step| (step, Some(stride[LAST]))));
            } else {
                let len = index(&stride[..LAST], &extents) * words;
                limits.reserve(len, 8)?;
                ray_groups.push(RayGroup { stride, firsts, wins: vec![0; len] });
            }
        }
        let (mut near_steps, far_steps): (Vec<_>, _) = fixed.steps.into_iter().partition(|step| is_in_row(&step.by));
        let near_lengths = take_dense_lengths(&mut near_steps);
        near.extend(near_steps.into_iter().map(|step| (step, None)));
        near.sort_unstable();
        Ok(Self { extents, lost, solved_rows: 0, ray_groups, far_steps, near, near_lengths, won_ends })
    }

    pub fn extents(&self) -> Point {
        self.extents
    }

    /// A view of the bits for a game with `axes` axes. A bit is set where its position is lost.
    pub fn view(&self, axes: usize) -> BitView {
        let extents = std::array::from_fn(|axis| self.extents.get(AXES - axes + axis).map_or(0, |&n| n as u64));
        BitView { words: self.lost.items::<u64>().as_ptr() as usize, known: self.solved(), extents }
    }

    /// How many positions, from the start of the box, are solved.
    pub fn solved(&self) -> u64 {
        self.solved_rows as u64 * self.extents[LAST] as u64
    }

    /// Whether the player to move loses at `point`, or `None` if that is not solved yet.
    #[inline]
    pub fn is_lost(&self, point: Point) -> Option<bool> {
        let place = place_in(point, self.extents).filter(|&place| place < self.solved())?;
        Some(self.lost.items::<u64>()[(place / 64) as usize] >> (place % 64) & 1 == 1)
    }

    /// Solves whole rows until at least `end` positions are solved. After an error, `self` must not be used again.
    pub fn advance(&mut self, end: u64, limits: &Limits) -> Fallible<()> {
        let words = self.extents[LAST] / 64;
        let (mut won, mut behind) = (vec![0; words], vec![0; words]);
        let mut first_column = self.extents;
        first_column[LAST] = 1;
        while self.solved() < end {
            let (row, point) = (self.solved_rows, point_at(self.solved_rows, first_column));
            let (earlier, lost) = self.lost.items_mut::<u64>().split_at_mut(row * words);
            let take = |step: &Step, wins: &mut [u64]| {
                if reaches(&point[..LAST], &step.from) {
                    let options = &earlier[(row - index(&step.by[..LAST], &self.extents)) * words..][..words];
                    add_shifted(wins, options, step.by[LAST], step.from[LAST]);
                }
            };
            won.fill(0);
            let ends = Bits::full(self.won_ends.in_row(&point, self.extents[LAST])).words;
            won[..ends.len()].copy_from_slice(&ends);
            self.far_steps.iter().for_each(|step| take(step, &mut won));
            for RayGroup { stride, firsts, wins } in &mut self.ray_groups {
                let start = row * words % wins.len();
                let wins = &mut wins[start..][..words];
                if !reaches(&point[..LAST], stride) {
                    wins.fill(0);
                } else if stride[LAST] > 0 {
                    behind.copy_from_slice(wins);
                    wins.fill(0);
                    add_shifted(wins, &behind, stride[LAST], stride[LAST]);
                }
                firsts.iter().for_each(|step| take(step, wins));
                won.iter_mut().zip(wins).for_each(|(won, wins)| *won |= *wins);
            }
            limits.poll()?;
            for word in 0..words {
                while won[word] != u64::MAX {
                    limits.poll()?;
                    let bit = won[word].trailing_ones() as usize;
                    (won[word], lost[word]) = (won[word] | 1 << bit, lost[word] | 1 << bit);
                    mark_winners(&mut won, 64 * word + bit, &self.near, &point[..LAST]);
                    if !self.near_lengths.is_empty() {
                        mark_by_lengths(&mut won, 64 * word + bit, &self.near_lengths);
                    }
                }
            }
            self.solved_rows += 1;
        }
        Ok(())
    }
}

/// Removes the steps that are legal wherever they fit, if one shift of all their lengths is quicker than a mark for
/// each, and returns those lengths as bits.
fn take_dense_lengths(steps: &mut Vec<Step>) -> Vec<u64> {
    /// One mark takes about as long as shifting this many words.
    const WORDS_PER_MARK: usize = 4;
    const MIN_STEPS: usize = 8;
    let is_plain = |step: &Step| step.from == step.by;
    let lengths: Vec<usize> = steps.iter().filter(|step| is_plain(step)).map(|step| step.by[LAST]).collect();
    let longest = lengths.iter().copied().max().unwrap_or(0);
    if lengths.len() < MIN_STEPS.max(longest / 64 / WORDS_PER_MARK) {
        return Vec::new();
    }
    steps.retain(|step| !is_plain(step));
    // A shift carries bits into one more word.
    Bits::of(longest + 1 + 64, lengths).words
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn mark_by_lengths(won: &mut [u64], place: usize, lengths: &[u64]) {
    add_shifted(won, lengths, place, place);
}

/// Sets each bit of `to`, from `least` on, whose bit `by` places back is set in `from`.
#[inline(always)]
fn add_shifted(to: &mut [u64], from: &[u64], by: usize, least: usize) {
    let (first, whole, part) = (least / 64, by / 64, by % 64);
    let Some((head, rest)) = to.get_mut(first..).and_then(<[u64]>::split_first_mut) else { return };
    let joined = |low: u64, high: u64| high << part | low >> 1 >> (63 - part);
    let below = if first > whole { from[first - whole - 1] } else { 0 };
    *head |= joined(below, from[first - whole]) & u64::MAX << (least % 64);
    for ((to, &low), &high) in rest.iter_mut().zip(&from[first - whole..]).zip(&from[first - whole + 1..]) {
        *to |= joined(low, high);
    }
}

/// Marks the positions of a row that can move to the lost one at `place`.
#[inline]
fn mark_winners(won: &mut [u64], place: usize, moves: &[(Step, Option<usize>)], row: &[usize]) {
    let len = 64 * won.len();
    for (step, stride) in moves.iter().take_while(|(step, _)| place + step.by[LAST] < len) {
        let first = place + step.by[LAST];
        match stride {
            _ if first < step.from[LAST] || !reaches(row, &step.from) => {}
            None => won[first / 64] |= 1 << (first % 64),
            Some(1) => {
                won[first / 64] |= u64::MAX << (first % 64);
                won[first / 64 + 1..].fill(u64::MAX);
            }
            Some(stride) => (first..len).step_by(*stride).for_each(|place| won[place / 64] |= 1 << (place % 64)),
        }
    }
}
