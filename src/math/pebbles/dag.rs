//! A connected part of a board, renumbered so that every edge leads to a higher number.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::PebbleBoard;
use crate::math::graph::{Adjacency, Index};

#[derive(Debug)]
pub(super) struct ConnectedDag {
    pub predecessors: Adjacency,
    pub capacity: Vec<u32>,
    /// The user's number for each vertex.
    pub names: Vec<Index>,
}

impl ConnectedDag {
    /// The connected parts among the vertices that are `kept`.
    pub fn parts(table: &PebbleBoard, kept: &[bool]) -> Vec<ConnectedDag> {
        let edges = || table.successors.pairs().filter(|&(from, to)| kept[from as usize] && kept[to as usize]);
        let mut joined = UnionFind::<Index>::new(table.len());
        edges().for_each(|(from, to)| _ = joined.union(from, to));
        let (roots, mut part_of, mut number) =
            (joined.into_labeling(), vec![usize::MAX; table.len()], vec![0; table.len()]);
        let into = Adjacency::from_pairs(table.len(), edges().map(|(from, to)| (to, from)));
        let mut parts: Vec<ConnectedDag> = Vec::new();
        for &vertex in table.order.iter().filter(|&&vertex| kept[vertex as usize]) {
            let part = &mut part_of[roots[vertex as usize] as usize];
            if *part == usize::MAX {
                *part = parts.len();
                parts.push(ConnectedDag {
                    predecessors: Adjacency::default(),
                    capacity: Vec::new(),
                    names: Vec::new(),
                });
            }
            let part = &mut parts[*part];
            number[vertex as usize] = part.len() as Index;
            part.predecessors.push(into.of(vertex).iter().map(|&from| number[from as usize]));
            part.capacity.push(table.capacity[vertex as usize]);
            part.names.push(vertex);
        }
        parts
    }

    pub fn len(&self) -> usize {
        self.capacity.len()
    }

    pub fn before(&self, vertex: usize) -> impl Iterator<Item = usize> + Clone {
        self.predecessors.of(vertex as Index).iter().map(|&from| from as usize)
    }

    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.predecessors.pairs().map(|(to, from)| (from as usize, to as usize))
    }

    /// A vertex's colour is the Grundy value of a lone hole on it, minus 1. No edge joins two vertices of one colour.
    pub fn colours(&self) -> Vec<u32> {
        let mut colours: Vec<u32> = Vec::with_capacity(self.len());
        for vertex in 0..self.len() {
            let small = self.before(vertex).fold(0u64, |seen, from| seen | 1 << colours[from].min(63)).trailing_ones();
            let large = || {
                self.before(vertex)
                    .map(|from| colours[from])
                    .sorted()
                    .dedup()
                    .zip(0..)
                    .take_while(|(a, b)| a == b)
                    .count()
            };
            colours.push(if small < 63 { small } else { large() as u32 });
        }
        colours
    }
}
