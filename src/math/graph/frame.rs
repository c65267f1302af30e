//! The vertices and edges that a graph shares with all of its subgraphs.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Adjacency;
use crate::base::{Bits, Fallible, Problem, saturating_usize};

/// A vertex's place in its frame.
pub type Index = u32;
pub type Edge = (i64, i64);

/// Edges that can be run through more than once.
pub trait Edges: ExactSizeIterator<Item = Edge> + Clone {}

impl<T: ExactSizeIterator<Item = Edge> + Clone> Edges for T {}

#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "FrameParts")]
pub struct Frame {
    pub directed: bool,
    /// Whether the frame was built for a single canonical form, and so is not worth keeping for other graphs to share.
    pub transient: bool,
    /// The vertex at each index, ascending; empty where every vertex is its own index.
    names: Vec<i64>,
    successors: Adjacency,
    /// The predecessors of each vertex in a directed frame, once they have been needed.
    #[serde(skip)]
    predecessors: OnceLock<Adjacency>,
    /// A hash of all that tells frames apart, once it has been needed.
    #[serde(skip)]
    fingerprint: OnceLock<u64>,
    /// The neighbours of each vertex as bit masks. A frame of more than 128 indexes leaves this empty.
    #[serde(skip)]
    pub(super) masks: Vec<Neighborhood>,
}

#[derive(Debug)]
pub(super) struct Neighborhood {
    pub out: u128,
    either_way: u128,
}

/// The fields of a frame from which the others follow.
#[derive(Deserialize)]
struct FrameParts {
    directed: bool,
    transient: bool,
    names: Vec<i64>,
    successors: Adjacency,
}

/// Parts that come from a cache may not fit together.
impl TryFrom<FrameParts> for Frame {
    type Error = &'static str;

    fn try_from(parts: FrameParts) -> Result<Self, Self::Error> {
        let len = parts.successors.len();
        let is_sound = parts.successors.has_items_below(len) && [0, len].contains(&parts.names.len());
        is_sound.then(|| parts.into_frame()).ok_or("this is no graph")
    }
}

impl FrameParts {
    fn into_frame(self) -> Frame {
        let FrameParts { directed, transient, names, successors } = self;
        let (predecessors, fingerprint, masks) = Default::default();
        let mut frame = Frame { directed, transient, names, successors, predecessors, fingerprint, masks };
        if frame.is_small() {
            let mask = |indices: &[Index]| indices.iter().fold(0, |mask, index| mask | 1 << index);
            let around = |from: Index| {
                let out = mask(frame.successors(from));
                Neighborhood { out, either_way: out | mask(frame.predecessors(from)) }
            };
            frame.masks = (0..frame.len() as Index).map(around).collect();
        }
        frame
    }
}

impl Frame {
    /// Returns the frame, and the set of its indexes that stand for vertices.
    pub(super) fn new(
        directed: bool,
        vertices: impl Iterator<Item = i64>,
        edges: impl Edges,
    ) -> Fallible<(Frame, Bits)> {
        let (least, largest) =
            edges.clone().fold((0, -1), |(least, largest), (u, v)| (u.min(v).min(least), u.max(v).max(largest)));
        if let Some((u, v)) = (least < 0).then(|| edges.clone().find(|&(u, v)| u.min(v) < 0)).flatten() {
            return Err(
                Problem::mistake(format!("{} cannot be a vertex", u.min(v))).help("vertices are natural numbers")
            );
        }
        let (names, len, alive) = indexed(vertices.collect(), edges.clone(), largest);
        let index = |vertex: i64| {
            if names.is_empty() { vertex as Index } else { names.partition_point(|&name| name < vertex) as Index }
        };
        let arrows = edges.map(|(u, v)| (index(u), index(v)));
        let successors = match directed {
            true => Adjacency::from_pairs(len, arrows),
            false => Adjacency::from_pairs(len, arrows.clone().map(|(u, v)| (v, u)).chain(arrows)),
        };
        Ok((FrameParts { directed, transient: false, names, successors: successors.into_sets() }.into_frame(), alive))
    }

    /// A hash that is the same for frames with the same vertices and edges.
    pub(super) fn fingerprint(&self) -> u64 {
        let hash =
            || BuildHasherDefault::<DefaultHasher>::new().hash_one((self.directed, &self.names, &self.successors));
        *self.fingerprint.get_or_init(hash)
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
        if self.directed {
            self.predecessors.get_or_init(|| self.successors.reversed(self.len())).of(index)
        } else {
            &[]
        }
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

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        (self.fingerprint(), self.directed, self.transient) == (other.fingerprint(), other.directed, other.transient)
            && (&self.names, &self.successors) == (&other.names, &other.successors)
    }
}

impl Eq for Frame {}

impl Hash for Frame {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint().hash(state);
    }
}

/// The names of a frame, its number of indexes, and those that stand for vertices. A vertex is its own index, unless
/// the unused indexes would waste memory or take a small graph past 128.
fn indexed(vertices: Vec<i64>, edges: impl Edges, largest_end: i64) -> (Vec<i64>, usize, Bits) {
    let largest = vertices.iter().copied().fold(largest_end, i64::max);
    let is_cheap = saturating_usize(largest) < 128.max(2 * (vertices.len() + edges.len()));
    let ends = edges.flat_map(|(u, v)| [u, v]);
    if is_cheap {
        let len = largest as usize + 1;
        let mut alive = Bits::of(len, vertices.iter().map(|&vertex| vertex as usize));
        if alive.count() < len {
            ends.clone().for_each(|end| alive.set(end as usize, true));
        }
        if largest < 128 || alive.count() > 128 {
            return (Vec::new(), len, alive);
        }
    }
    let names: Vec<i64> = vertices.into_iter().chain(ends).sorted_unstable().dedup().collect();
    let len = names.len();
    (names, len, Bits::full(len))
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
