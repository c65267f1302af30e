//! Grundy values that depend only on how many holes each class of vertices has.

use super::dag::ConnectedDag;
use crate::base::{Fallible, Limits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Classes {
    pub of: Vec<u32>,
    /// The vertices of each class, in ascending order.
    pub members: Vec<Vec<usize>>,
    /// The most holes that each class can have.
    pub room: Vec<u64>,
}

impl Classes {
    /// The classes must be numbered from 0, with none left out.
    pub fn new(dag: &ConnectedDag, of: Vec<u32>) -> Classes {
        let mut members = vec![Vec::new(); of.iter().max().map_or(0, |&last| last as usize + 1)];
        of.iter().enumerate().for_each(|(vertex, &class)| members[class as usize].push(vertex));
        let room =
            members.iter().map(|class| class.iter().map(|&vertex| u64::from(dag.capacity[vertex])).sum()).collect();
        Classes { of, members, room }
    }

    /// The number of ways to give each class a count of holes, saturating at `u64::MAX`.
    pub fn size(&self) -> u64 {
        self.room.iter().fold(1, |size, room| size.saturating_mul(room + 1))
    }
}

/// Two classes that form one alternating path, which starts in the first.
#[derive(Debug)]
pub(super) struct Zigzag {
    pub classes: [usize; 2],
    pub capacities: [u64; 2],
}

impl Zigzag {
    /// Returns `(from, to)` if class `from` has more holes than it would with all holes packed at the path's start.
    pub fn excess(&self, counts: &[u64]) -> Option<(usize, usize)> {
        let ([first, second], round) = (self.classes, self.capacities[0] + self.capacities[1]);
        let holes = counts[first] + counts[second];
        let share = holes / round * self.capacities[0] + (holes % round).min(self.capacities[0]);
        (counts[first] != share).then_some(if counts[first] > share { (first, second) } else { (second, first) })
    }
}

/// Given the counts of holes, calls back with each `(from, to)` pair of classes between which a hole can move.
pub(super) type Hops<'a> = &'a dyn Fn(&[u64], &mut dyn FnMut(usize, usize));

/// A memo of the Grundy value for each list of counts: the mex over the drops, and the hops between classes.
#[derive(Debug)]
pub(super) struct CountTable {
    pub strides: Vec<usize>,
    /// Each entry is the Grundy value plus 1, or 0 if that is not yet known.
    values: Vec<u16>,
    /// The positions that wait for an option's value, outermost first, and the moves of each in turn.
    path: Vec<OpenCounts>,
    moves: Vec<HoleMove>,
}

/// The class that loses a hole, and for a hop the class that gains it.
type HoleMove = (usize, Option<usize>);

#[derive(Debug)]
struct OpenCounts {
    index: usize,
    first_move: usize,
    next_move: usize,
}

impl CountTable {
    pub fn new(classes: &Classes, limits: &Limits) -> Fallible<CountTable> {
        limits.reserve(classes.size(), 2)?;
        let strides =
            classes.room.iter().scan(1, |stride, &room| Some(std::mem::replace(stride, *stride * (room as usize + 1))));
        let values = vec![0; classes.size() as usize];
        Ok(CountTable { strides: strides.collect(), values, path: Vec::new(), moves: Vec::new() })
    }

    pub fn index(&self, counts: &[u64]) -> usize {
        counts.iter().zip(&self.strides).map(|(&count, stride)| count as usize * stride).sum()
    }

    /// The Grundy value at `index`, which `value` must already have computed.
    pub fn known(&self, index: usize) -> u64 {
        u64::from(self.values[index]) - 1
    }

    /// Play may be as long as the table, so the open positions are kept on a path and not on the stack.
    pub fn value(&mut self, counts: &mut [u64], hops: Hops, limits: &Limits) -> Fallible<u64> {
        let root = self.index(counts);
        if self.values[root] != 0 {
            return Ok(self.known(root));
        }
        self.path.clear();
        self.moves.clear();
        self.open(root, counts, hops, limits)?;
        while let Some(OpenCounts { index, first_move, next_move }) = self.path.last_mut() {
            let option = |&(from, to): &HoleMove| *index - self.strides[from] + to.map_or(0, |to| self.strides[to]);
            if let Some(skipped) = self.moves[*next_move..].iter().position(|each| self.values[option(each)] == 0) {
                let unknown @ (from, to) = self.moves[*next_move + skipped];
                let option = option(&unknown);
                *next_move += skipped + 1;
                move_hole(counts, Some(from), to);
                self.open(option, counts, hops, limits)?;
                continue;
            }
            let mut seen = smallvec::SmallVec::<[bool; 32]>::from_elem(false, self.moves.len() - *first_move + 1);
            for each in self.moves.drain(*first_move..) {
                seen.get_mut(usize::from(self.values[option(&each)]) - 1).into_iter().for_each(|seen| *seen = true);
            }
            self.values[*index] = seen.iter().take_while(|&&seen| seen).count() as u16 + 1;
            self.path.pop();
            if let Some(outer) = self.path.last() {
                let (from, to) = self.moves[outer.next_move - 1];
                move_hole(counts, to, Some(from));
            }
        }
        Ok(self.known(root))
    }

    fn open(&mut self, index: usize, counts: &[u64], hops: Hops, limits: &Limits) -> Fallible<()> {
        limits.poll()?;
        let first_move = self.moves.len();
        limits.grow(&mut self.moves, counts.len())?;
        self.moves.extend((0..counts.len()).filter(|&class| counts[class] > 0).map(|class| (class, None)));
        hops(counts, &mut |from, to| self.moves.push((from, Some(to))));
        limits.push(&mut self.path, OpenCounts { index, first_move, next_move: first_move })
    }
}

fn move_hole(counts: &mut [u64], from: Option<usize>, to: Option<usize>) {
    from.into_iter().for_each(|from| counts[from] -= 1);
    to.into_iter().for_each(|to| counts[to] += 1);
}

/// Runs `work` with one hole moved from class `from` to class `to`, or just removed if `to` is `None` (a drop).
pub(super) fn with_hole_moved<T>(
    counts: &mut [u64],
    from: usize,
    to: Option<usize>,
    work: impl FnOnce(&mut [u64]) -> T,
) -> T {
    move_hole(counts, Some(from), to);
    let result = work(counts);
    move_hole(counts, to, Some(from));
    result
}
