//! Graphs whose vertices are naturals. A subgraph shares its parent's edges; up to 128 vertices it is just a bit mask.

mod adjacency;
mod canonical;
pub mod families;
mod frame;
pub mod text;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::{Either, Itertools};
use serde::{Deserialize, Serialize};

use crate::base::{Bits, Fallible, Mask, Problem};
pub use adjacency::Adjacency;
pub use frame::{Edge, Edges, Frame, Index};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Graph {
    /// The subgraph that the vertices in `alive` induce in a frame of at most 128 indexes.
    Small {
        frame: Arc<Frame>,
        alive: Mask,
    },
    General(Arc<Subgraph>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Subgraph {
    frame: Arc<Frame>,
    pub alive: Bits,
    /// The edges that were removed although both of their ends remain, in ascending order.
    pub cut: Vec<(Index, Index)>,
}

impl Graph {
    /// Whether its vertices and edges lie in its frame, as those of a graph from a cache need not.
    pub fn fits_its_frame(&self) -> bool {
        let is_inside = |index: usize| index < self.frame().len();
        match self {
            Graph::Small { frame, alive } => frame.is_small() && alive.ones().all(is_inside),
            Graph::General(own) => {
                own.alive.ones().all(is_inside) && own.cut.iter().all(|&(u, v)| is_inside(u.max(v) as usize))
            }
        }
    }

    /// Vertices and edges may repeat, and `vertices` need not name the ends of the edges.
    pub fn new(directed: bool, vertices: impl Iterator<Item = i64>, edges: &[Edge]) -> Fallible<Graph> {
        Graph::of_edges(directed, vertices, edges.iter().copied())
    }

    pub fn of_edges(directed: bool, vertices: impl Iterator<Item = i64>, edges: impl Edges) -> Fallible<Graph> {
        let (frame, alive) = Frame::new(directed, vertices, edges)?;
        Ok(Graph::within(Arc::new(frame), alive, Vec::new()))
    }

    /// Builds a graph on the vertices `0..count`, from edges that are known to be valid.
    pub fn numbered(directed: bool, count: usize, edges: &[Edge]) -> Graph {
        Graph::new(directed, 0..count as i64, edges).expect("the vertices are naturals")
    }

    pub fn within(frame: Arc<Frame>, alive: Bits, mut cut: Vec<(Index, Index)>) -> Graph {
        cut.retain(|&(u, v)| alive.get(u as usize) && alive.get(v as usize));
        if cut.is_empty() && frame.is_small() {
            let word = |index: usize| alive.words.get(index).copied().unwrap_or(0);
            return Graph::Small { frame, alive: Mask([word(0), word(1)]) };
        }
        Graph::General(Arc::new(Subgraph { frame, alive, cut }))
    }

    #[inline]
    pub fn frame(&self) -> &Arc<Frame> {
        match self {
            Graph::Small { frame, .. } => frame,
            Graph::General(subgraph) => &subgraph.frame,
        }
    }

    fn alive(&self) -> Bits {
        match self {
            Graph::Small { frame, alive } => Bits { words: alive.0[..frame.len().div_ceil(64)].to_vec() },
            Graph::General(subgraph) => subgraph.alive.clone(),
        }
    }

    fn cut(&self) -> &[(Index, Index)] {
        if let Graph::General(subgraph) = self { &subgraph.cut } else { &[] }
    }

    /// Whether the graph has every index and every edge of its frame, and each vertex is its own index.
    pub fn is_whole_frame(&self) -> bool {
        self.frame().is_dense() && self.cut().is_empty() && self.len() == self.frame().len()
    }

    pub fn is_directed(&self) -> bool {
        self.frame().directed
    }

    pub fn len(&self) -> usize {
        match self {
            Graph::Small { alive, .. } => alive.len(),
            Graph::General(subgraph) => subgraph.alive.count(),
        }
    }

    #[inline]
    fn is_alive(&self, index: Index) -> bool {
        match self {
            Graph::Small { alive, .. } => alive.contains(index as usize),
            Graph::General(subgraph) => subgraph.alive.get(index as usize),
        }
    }

    #[inline]
    pub fn find(&self, vertex: i64) -> Option<Index> {
        self.frame().index_of(vertex).filter(|&index| self.is_alive(index))
    }

    #[inline]
    fn index_of(&self, vertex: i64) -> Fallible<Index> {
        self.find(vertex).ok_or_else(|| {
            Problem::mistake(format!("the graph has no vertex {vertex}"))
                .help("check `v in vertices(g)` first; removing vertices keeps the others' numbers")
        })
    }

    fn indices(&self) -> impl Iterator<Item = Index> + use<> {
        match self.clone() {
            Graph::Small { alive, .. } => Either::Left(alive.ones()),
            Graph::General(subgraph) => {
                Either::Right(std::iter::successors(subgraph.alive.next_one(0), move |&index| {
                    subgraph.alive.next_one(index + 1)
                }))
            }
        }
        .map(|index| index as Index)
    }

    pub fn vertices(&self) -> impl Iterator<Item = i64> + use<> {
        let frame = self.frame().clone();
        self.indices().map(move |index| frame.name(index))
    }

    fn is_cut(&self, from: Index, to: Index) -> bool {
        !self.cut().is_empty() && self.cut().binary_search(&self.frame().oriented(from, to)).is_ok()
    }

    fn successors(&self, from: Index) -> impl Iterator<Item = Index> {
        self.frame().successors(from).iter().copied().filter(move |&to| self.is_alive(to) && !self.is_cut(from, to))
    }

    /// Yields nothing in an undirected graph, where `successors` already gives every neighbour.
    fn predecessors(&self, to: Index) -> impl Iterator<Item = Index> {
        self.frame().predecessors(to).iter().copied().filter(move |&from| self.is_alive(from) && !self.is_cut(from, to))
    }

    /// The successors of `vertex`: a mask of vertex numbers in a small, dense frame, or else an ascending list.
    #[inline]
    pub fn neighbors(&self, vertex: i64) -> Fallible<Either<Mask, Vec<i64>>> {
        let index = self.index_of(vertex)?;
        Ok(match self {
            Graph::Small { frame, alive } if frame.is_dense() => {
                Either::Left((frame.masks[index as usize].out & alive.get()).into())
            }
            _ => Either::Right(self.successors(index).map(|to| self.frame().name(to)).collect()),
        })
    }

    /// Yields each edge once, in ascending order. An undirected edge has its lower end first.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        let frame = self.frame();
        self.indices().flat_map(move |from| {
            self.successors(from)
                .filter(move |&to| frame.directed || from <= to)
                .map(move |to| (frame.name(from), frame.name(to)))
        })
    }

    /// The successors of each vertex, with the vertices numbered from 0 in ascending order.
    pub fn adjacency(&self) -> Adjacency {
        let mut number = vec![0; self.frame().len()];
        self.indices().zip(0..).for_each(|(index, rank)| number[index as usize] = rank);
        let mut adjacency = Adjacency::default();
        self.indices().for_each(|from| adjacency.push(self.successors(from).map(|to| number[to as usize])));
        adjacency
    }

    /// Removes the vertices in `mask`, whose bits are vertex numbers and not indexes in the frame.
    #[inline]
    pub fn without_mask(&self, mask: Mask) -> Graph {
        match self {
            Graph::Small { frame, alive } if frame.is_dense() => {
                Graph::Small { frame: frame.clone(), alive: (alive.get() & !mask.get()).into() }
            }
            _ => self.without(mask.ones().map(|vertex| vertex as i64)),
        }
    }

    /// Removes `vertices`, ignoring any that the graph does not have.
    pub fn without(&self, vertices: impl Iterator<Item = i64>) -> Graph {
        let indices = vertices.filter_map(|vertex| self.frame().index_of(vertex));
        if let Graph::Small { frame, alive } = self {
            return Graph::Small {
                frame: frame.clone(),
                alive: indices.fold(alive.get(), |rest, index| rest & !(1 << index)).into(),
            };
        }
        let mut alive = self.alive();
        indices.for_each(|index| alive.set(index as usize, false));
        Graph::within(self.frame().clone(), alive, self.cut().to_vec())
    }

    pub fn without_edge(&self, from: i64, to: i64) -> Fallible<Graph> {
        let (u, v) = (self.index_of(from)?, self.index_of(to)?);
        if self.frame().successors(u).binary_search(&v).is_err() || self.is_cut(u, v) {
            return Err(Problem::mistake(format!("the graph has no edge from {from} to {to}"))
                .help("take the pair from `edges(g)`"));
        }
        let (mut cut, edge) = (self.cut().to_vec(), self.frame().oriented(u, v));
        cut.insert(cut.partition_point(|&earlier| earlier < edge), edge);
        Ok(Graph::within(self.frame().clone(), self.alive(), cut))
    }

    pub fn piece(&self, vertex: i64) -> Fallible<Graph> {
        let start = self.index_of(vertex)?;
        Ok(match self {
            Graph::Small { frame, alive } => {
                Graph::Small { frame: frame.clone(), alive: frame.flood(alive.get(), start).into() }
            }
            Graph::General(_) => self.plain_piece(start, &mut self.alive()),
        })
    }

    /// The piece that holds `start`, which it takes out of `rest`.
    fn plain_piece(&self, start: Index, rest: &mut Bits) -> Graph {
        // A bit for each index of a frame this large is worth saving.
        const LARGE_FRAME: usize = 1 << 12;
        let (mut found, mut next, frame) = (vec![start], 0, self.frame());
        rest.set(start as usize, false);
        while let Some(&index) = found.get(next) {
            next += 1;
            for near in self.successors(index).chain(self.predecessors(index)) {
                if rest.get(near as usize) {
                    rest.set(near as usize, false);
                    found.push(near);
                }
            }
        }
        if frame.len() < LARGE_FRAME.max(256 * found.len()) {
            return Graph::within(
                frame.clone(),
                Bits::of(frame.len(), found.iter().map(|&index| index as usize)),
                self.cut().to_vec(),
            );
        }
        let edges =
            found.iter().flat_map(|&from| self.successors(from).map(move |to| (frame.name(from), frame.name(to))));
        Graph::transient(frame.directed, found.iter().map(|&index| frame.name(index)), &edges.collect_vec())
    }

    /// The connected components, ignoring the directions of edges, in order of their least vertices.
    #[inline]
    pub fn pieces(&self) -> impl Iterator<Item = Graph> + use<> {
        if let Graph::Small { frame, mut alive } = self.clone() {
            return Either::Left(std::iter::from_fn(move || {
                let piece = frame.flood(alive.get(), alive.ones().next()? as Index);
                alive = (alive.get() & !piece).into();
                Some(Graph::Small { frame: frame.clone(), alive: piece.into() })
            }));
        }
        let (graph, mut rest, mut start) = (self.clone(), self.alive(), 0);
        Either::Right(std::iter::from_fn(move || {
            start = rest.next_one(start)?;
            Some(graph.plain_piece(start as Index, &mut rest))
        }))
    }

    /// Whether both graphs are the very same memory.
    pub fn is_identical(&self, other: &Graph) -> bool {
        match (self, other) {
            (Graph::Small { frame: a, alive: x }, Graph::Small { frame: b, alive: y }) => Arc::ptr_eq(a, b) && x == y,
            (Graph::General(a), Graph::General(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// Returns a note for the user if `edges`, from which `graph` was built, has the same ordered pair twice.
pub fn note_on_repeats(graph: &Graph, edges: impl Edges) -> Option<String> {
    let distinct = if graph.is_directed() { graph.frame().adjacency().pair_count() } else { graph.edges().count() };
    if distinct == edges.len() {
        return None;
    }
    let sorted = edges.sorted_unstable();
    let mut repeated = sorted.dedup_with_count().filter(|(count, _)| *count > 1).map(|(_, edge)| edge);
    let (u, v) = repeated.next()?;
    Some(match repeated.count() {
        0 => format!("the edge ({u}, {v}) is given more than once, and counts once"),
        more => format!("the edge ({u}, {v}) and {more} more are given more than once, and each counts once"),
    })
}

impl Ord for Graph {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.is_identical(other) {
            return Ordering::Equal;
        }
        let by_vertices =
            self.is_directed().cmp(&other.is_directed()).then_with(|| self.vertices().cmp(other.vertices()));
        by_vertices.then_with(|| self.edges().cmp(other.edges()))
    }
}

impl PartialOrd for Graph {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        let is_large_and_whole = |graph: &Graph| matches!(graph, Graph::General(_)) && graph.is_whole_frame();
        let differs = || {
            is_large_and_whole(self)
                && is_large_and_whole(other)
                && self.frame().fingerprint() != other.frame().fingerprint()
        };
        self.is_identical(other) || (!differs() && self.cmp(other).is_eq())
    }
}

impl Eq for Graph {}

impl Hash for Graph {
    fn hash<H: Hasher>(&self, state: &mut H) {
        const MAX_HASHED: usize = 1 << 12;
        self.vertices().take(MAX_HASHED).for_each(|vertex| vertex.hash(state));
        self.edges().take(MAX_HASHED).for_each(|edge| edge.hash(state));
    }
}
