//! The vertices and edges that a graph shares with all of its subgraphs.

use itertools::Itertools;

use super::Adjacency;
use crate::base::{Bits, Fallible, Problem};

/// A vertex's place in its frame.
pub type Index = u32;
pub type Edge = (i64, i64);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub directed: bool,
    /// Whether the frame was built for a single canonical form, and so is not worth keeping for other graphs to share.
    pub transient: bool,
    /// The vertex at each index, ascending; empty where every vertex is its own index.
    names: Vec<i64>,
    successors: Adjacency,
    /// The predecessors of each vertex. An undirected frame leaves this empty.
    predecessors: Adjacency,
    /// The neighbours of each vertex as bit masks. A frame of more than 128 indexes leaves this empty.
    pub(super) masks: Vec<Neighborhood>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Neighborhood {
    pub out: u128,
    either_way: u128,
}

impl Frame {
    /// Returns the frame, and the set of its indexes that stand for vertices.
    pub(super) fn new(directed: bool, vertices: impl Iterator<Item = i64>, edges: &[Edge]) -> Fallible<(Frame, Bits)> {
        if let Some((u, v)) = edges.iter().find(|&&(u, v)| u.min(v) < 0) {
            return Err(
                Problem::mistake(format!("{} cannot be a vertex", u.min(v))).help("vertices are natural numbers")
            );
        }
        let mut names: Vec<i64> = vertices.collect();
        let largest = names.iter().copied().chain(edges.iter().map(|&(u, v)| u.max(v))).max().unwrap_or(-1);
        let ends = edges.iter().flat_map(|&(u, v)| [u, v]);
        // A vertex is its own index, unless the unused indexes would waste memory or take a small graph past 128.
        let cheap = (largest as usize) < 128.max(2 * (names.len() + edges.len()));
        let alive = cheap
            .then(|| Bits::of(largest as usize + 1, names.iter().copied().chain(ends.clone()).map(|v| v as usize)));
        let (len, alive) = match alive.filter(|alive| largest < 128 || alive.count() > 128) {
            Some(alive) => {
                names.clear();
                (largest as usize + 1, alive)
            }
            None => {
                names = names.into_iter().chain(ends).sorted_unstable().dedup().collect();
                (names.len(), Bits::full(names.len()))
            }
        };
        let (successors, predecessors) = Default::default();
        let mut frame = Frame { directed, transient: false, names, successors, predecessors, masks: Vec::new() };
        let index = |vertex: i64| {
            if frame.is_dense() { vertex as Index } else { frame.names.partition_point(|&name| name < vertex) as Index }
        };
        let backwards = Adjacency::from_pairs(len, edges.iter().map(|&(u, v)| (index(v), index(u))));
        let forwards = backwards.reversed(len).without_repeats();
        let backwards = forwards.reversed(len);
        let either_way = |from: Index| forwards.of(from).iter().merge(backwards.of(from)).dedup().copied();
        if len <= 128 {
            let mask = |indices: &mut dyn Iterator<Item = Index>| indices.fold(0, |mask, index| mask | 1 << index);
            frame.masks.extend((0..len as Index).map(|from| {
                let either_way = mask(&mut either_way(from));
                Neighborhood {
                    out: if directed { mask(&mut forwards.of(from).iter().copied()) } else { either_way },
                    either_way,
                }
            }));
        }
        if directed {
            (frame.successors, frame.predecessors) = (forwards, backwards);
        } else {
            (0..len as Index).for_each(|from| frame.successors.push(either_way(from)));
        }
        Ok((frame, alive))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.successors.len()
    }

    #[inline]
    pub fn is_small(&self) -> bool {
        self.len() <= 128
    }

    #[inline]
    pub fn is_dense(&self) -> bool {
        self.names.is_empty()
    }

    #[inline]
    pub(super) fn name(&self, index: Index) -> i64 {
        if self.is_dense() { index.into() } else { self.names[index as usize] }
    }

    #[inline]
    pub(super) fn index_of(&self, vertex: i64) -> Option<Index> {
        let index = if self.is_dense() { usize::try_from(vertex).ok() } else { self.names.binary_search(&vertex).ok() };
        index.filter(|&index| index < self.len()).map(|index| index as Index)
    }

    /// The successors of every index.
    pub fn adjacency(&self) -> &Adjacency {
        &self.successors
    }

    /// The successors of an index in a small frame, and its neighbours in either direction.
    pub fn neighbor_masks(&self, index: usize) -> [u128; 2] {
        [self.masks[index].out, self.masks[index].either_way]
    }

    pub(super) fn successors(&self, index: Index) -> &[Index] {
        self.successors.of(index)
    }

    pub(super) fn predecessors(&self, index: Index) -> &[Index] {
        if self.directed { self.predecessors.of(index) } else { &[] }
    }

    /// Puts an edge in its standard form, in which an undirected edge has its lower end first.
    pub(super) fn oriented(&self, from: Index, to: Index) -> (Index, Index) {
        if self.directed || from < to { (from, to) } else { (to, from) }
    }

    /// The connected component of `alive` that holds `start`. The frame must be small.
    #[inline]
    pub(super) fn flood(&self, alive: u128, start: Index) -> u128 {
        if let Ok(alive) = u64::try_from(alive) {
            return flood(alive, start, |index| self.masks[index].either_way as u64).into();
        }
        flood(alive, start, |index| self.masks[index].either_way)
    }
}

/// Searches breadth first, a whole frontier at a time, so that the memory loads do not wait for each other.
#[inline]
fn flood<T: num_traits::PrimInt>(alive: T, start: Index, around: impl Fn(usize) -> T) -> T {
    let mut piece = T::one() << start as usize;
    let mut frontier = piece;
    while !frontier.is_zero() && piece != alive {
        let mut reached = T::zero();
        while !frontier.is_zero() {
            reached = reached | around(frontier.trailing_zeros() as usize);
            frontier = frontier & (frontier - T::one());
        }
        frontier = reached & alive & !piece;
        piece = piece | frontier;
    }
    piece
}
