//! A canonical numbering, by refinement and individualisation (McKay, "Practical graph isomorphism"). It is written
//! here because the search can take long, and must heed the limits.
//!
//! Neither refinement nor the choice of a cell depends on the numbering, so isomorphic graphs have the same leaves, and
//! the least is canonical. A branch is skipped only where an automorphism maps it to one already taken.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashMap;
use petgraph::unionfind::UnionFind;

use super::{Adjacency, Edge, Frame, Graph, Index};
use crate::base::{Fallible, Limits, with_stack};

/// The canonical forms of the latest graphs, by their edges with the vertices numbered in order. A game meets the same
/// pieces again and again.
#[derive(Default)]
struct RecentForms {
    forms: HashMap<(bool, Adjacency), Graph>,
    /// The number of their vertices and edges.
    size: usize,
}

thread_local! {
    static RECENT: RefCell<RecentForms> = RefCell::default();
}

impl RecentForms {
    fn keep(&mut self, structure: (bool, Adjacency), canonical: &Graph) {
        const MAX_SIZE: usize = 1 << 18;
        self.size += structure.1.len() + structure.1.pair_count() + 8;
        if self.size > MAX_SIZE {
            *self = Self::default();
        } else {
            self.forms.insert(structure, canonical.clone());
        }
    }
}

impl Graph {
    /// Renumbers the graph from 0, so that two graphs give equal results exactly when they are isomorphic.
    pub fn canonical(&self, limits: &Limits) -> Fallible<Graph> {
        let structure = (self.is_directed(), self.adjacency());
        if let Some(known) = RECENT.with_borrow(|recent| recent.forms.get(&structure).cloned()) {
            return Ok(known);
        }
        let canonical = self.find_canonical(limits)?;
        RECENT.with_borrow_mut(|recent| recent.keep(structure, &canonical));
        Ok(canonical)
    }

    fn find_canonical(&self, limits: &Limits) -> Fallible<Graph> {
        let mut pieces = Vec::new();
        for piece in self.pieces() {
            pieces.push((piece.len(), least_edges(&piece, limits)?));
        }
        pieces.sort_unstable();
        let (mut count, mut edges) = (0, Vec::new());
        for (len, own) in pieces {
            edges.extend(own.into_iter().map(|(u, v)| (count + i64::from(u), count + i64::from(v))));
            count += len as i64;
        }
        Ok(Graph::transient(self.is_directed(), 0..count, &edges))
    }

    /// Builds a graph whose frame is not meant to be shared; see [`Frame::transient`].
    pub fn transient(directed: bool, vertices: impl Iterator<Item = i64>, edges: &[Edge]) -> Graph {
        let (mut frame, alive) =
            Frame::new(directed, vertices, edges.iter().copied()).expect("the edges come from a graph");
        frame.transient = true;
        Graph::within(Arc::new(frame), alive, Vec::new())
    }
}

fn least_edges(graph: &Graph, limits: &Limits) -> Fallible<Vec<(Index, Index)>> {
    let out = graph.adjacency();
    let len = out.len();
    let mut search = LabelSearch {
        back: graph.is_directed().then(|| out.reversed(len)),
        out,
        limits,
        counts: vec![0; len],
        chosen: Vec::new(),
        first: None,
        best: None,
        automorphisms: Vec::new(),
    };
    let order: Vec<Index> = (0..len as Index).collect();
    let mut partition = Partition { place: order.clone(), order, cell: vec![0; len], end: vec![len as Index; len] };
    search.refine(&mut partition, [0].into());
    search.explore(partition)?;
    Ok(search.best.expect("every search reaches a leaf").edges)
}

/// An ordered partition of the vertices into cells. A cell is identified by the index in `order` where it starts.
#[derive(Clone)]
struct Partition {
    order: Vec<Index>,
    place: Vec<Index>,
    cell: Vec<Index>,
    end: Vec<Index>,
}

impl Partition {
    fn members(&self, cell: Index) -> &[Index] {
        &self.order[cell as usize..self.end[cell as usize] as usize]
    }

    fn put(&mut self, vertex: Index, place: Index) {
        let (old, other) = (self.place[vertex as usize], self.order[place as usize]);
        self.order.swap(old as usize, place as usize);
        (self.place[other as usize], self.place[vertex as usize]) = (old, place);
    }

    /// Splits `vertices` off the end of their cell, and returns the new cell. The old cell must keep some vertex.
    fn split_off(&mut self, vertices: &[Index]) -> Index {
        let old = self.cell[vertices[0] as usize] as usize;
        let (end, start) = (self.end[old], self.end[old] - vertices.len() as Index);
        for (&vertex, place) in vertices.iter().zip(start..) {
            self.put(vertex, place);
            self.cell[vertex as usize] = start;
        }
        (self.end[old], self.end[start as usize]) = (start, end);
        start
    }

    fn smallest_open_cell(&self) -> Option<Index> {
        let cells = std::iter::successors(Some(0), |&cell| {
            Some(self.end[cell as usize]).filter(|&next| (next as usize) < self.end.len())
        });
        cells.filter(|&cell| self.members(cell).len() > 1).min_by_key(|&cell| self.members(cell).len())
    }
}

#[derive(Clone)]
struct Leaf {
    edges: Vec<(Index, Index)>,
    order: Vec<Index>,
    chosen: Vec<Index>,
}

struct LabelSearch<'a> {
    out: Adjacency,
    /// The reversed edges, or `None` for an undirected graph.
    back: Option<Adjacency>,
    limits: &'a Limits,
    /// Scratch space in which `refine` counts each vertex's edges to a cell. It is all zero between uses.
    counts: Vec<u64>,
    /// The vertices singled out on the way to the present node.
    chosen: Vec<Index>,
    first: Option<Leaf>,
    best: Option<Leaf>,
    /// The automorphisms found so far, each as the vertices that it moves, paired with their images.
    automorphisms: Vec<Vec<(Index, Index)>>,
}

impl LabelSearch<'_> {
    /// Splits cells until the members of each have equally many edges to and from every cell.
    fn refine(&mut self, partition: &mut Partition, mut queue: VecDeque<Index>) {
        let mut queued = vec![false; partition.order.len()];
        queue.iter().for_each(|&cell| queued[cell as usize] = true);
        let (mut touched, mut fragments): (Vec<Index>, Vec<Index>) = Default::default();
        while let Some(splitter) = queue.pop_front() {
            queued[splitter as usize] = false;
            for (edges, weight) in [(&self.out, 1)].into_iter().chain(self.back.iter().map(|back| (back, 1 << 32))) {
                for &near in partition.members(splitter).iter().flat_map(|&member| edges.of(member)) {
                    touched.extend((self.counts[near as usize] == 0).then_some(near));
                    self.counts[near as usize] += weight;
                }
            }
            touched.sort_unstable_by_key(|&vertex| (partition.cell[vertex as usize], self.counts[vertex as usize]));
            let mut rest = &touched[..];
            while let Some(&first) = rest.first() {
                let cell = partition.cell[first as usize];
                let within = rest
                    .split_off(..rest.partition_point(|&vertex| partition.cell[vertex as usize] == cell))
                    .unwrap_or(&[]);
                fragments.clear();
                for equal in within.chunk_by(|&a, &b| self.counts[a as usize] == self.counts[b as usize]) {
                    if equal.len() < partition.members(cell).len() {
                        fragments.push(partition.split_off(equal));
                    }
                }
                // Counts against the largest fragment follow from the rest, so skip it unless the cell is still queued.
                if !queued[cell as usize] {
                    fragments.push(cell);
                    let largest = (0..fragments.len()).max_by_key(|&index| partition.members(fragments[index]).len());
                    fragments.remove(largest.unwrap_or(0));
                }
                fragments.iter().for_each(|&fragment| queued[fragment as usize] = true);
                queue.extend(&fragments);
            }
            touched.drain(..).for_each(|vertex| self.counts[vertex as usize] = 0);
        }
    }

    /// Whether swapping two vertices, and nothing else, is an automorphism.
    fn are_twins(&self, u: Index, v: Index) -> bool {
        let apart = |&&near: &&Index| near != u && near != v;
        let alike = |edges: &Adjacency| edges.of(u).iter().filter(apart).eq(edges.of(v).iter().filter(apart));
        alike(&self.out)
            && self.back.as_ref().is_none_or(alike)
            && self.out.of(u).contains(&v) == self.out.of(v).contains(&u)
            && self.out.of(u).contains(&u) == self.out.of(v).contains(&v)
    }

    /// Searches the tree below `partition`, and returns the depth at which the search should resume.
    fn explore(&mut self, mut partition: Partition) -> Fallible<usize> {
        let members = loop {
            self.limits.poll()?;
            let Some(cell) = partition.smallest_open_cell() else { return Ok(self.leaf(partition)) };
            let members = partition.members(cell).to_vec();
            if !members[1..].iter().all(|&other| self.are_twins(members[0], other)) {
                break members;
            }
            let singles = members[1..].iter().map(|&twin| partition.split_off(&[twin])).collect();
            self.refine(&mut partition, singles);
        };
        let depth = self.chosen.len();
        let (mut orbits, mut heard, mut taken) = (UnionFind::<Index>::new(partition.order.len()), 0, Vec::new());
        for vertex in members {
            let is_single = |vertex: Index| partition.members(partition.cell[vertex as usize]).len() == 1;
            for automorphism in
                self.automorphisms[heard..].iter().filter(|moved| !moved.iter().any(|&(from, _)| is_single(from)))
            {
                automorphism.iter().for_each(|&(from, to)| _ = orbits.union(from, to));
            }
            heard = self.automorphisms.len();
            if taken.iter().any(|&earlier| orbits.equiv(earlier, vertex)) {
                continue;
            }
            taken.push(vertex);
            let mut child = partition.clone();
            let single = child.split_off(&[vertex]);
            self.refine(&mut child, [single].into());
            self.chosen.push(vertex);
            let resume = with_stack(|| self.explore(child))?;
            self.chosen.pop();
            if resume < depth {
                return Ok(resume);
            }
        }
        Ok(depth)
    }

    fn leaf(&mut self, Partition { order, place, .. }: Partition) -> usize {
        let renumbered = self.out.pairs().map(|(from, to)| (place[from as usize], place[to as usize]));
        let mut edges: Vec<_> = renumbered.filter(|(from, to)| self.back.is_some() || from <= to).collect();
        edges.sort_unstable();
        if let Some(same) = [&self.first, &self.best].into_iter().flatten().find(|known| known.edges == edges) {
            // An automorphism maps the earlier leaf's branch to this one, so the rest of this one can be skipped.
            self.automorphisms.push(same.order.iter().copied().zip(order).filter(|(from, to)| from != to).collect());
            return same.chosen.iter().zip(&self.chosen).take_while(|(a, b)| a == b).count();
        }
        if self.best.as_ref().is_none_or(|best| edges < best.edges) {
            let earlier = self.best.replace(Leaf { edges, order, chosen: self.chosen.clone() });
            self.first = self.first.take().or(earlier);
        }
        self.chosen.len()
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::math::graph::families;

    fn relabelled(graph: &Graph, names: &[i64]) -> Graph {
        let edges = graph.edges().map(|(u, v)| (names[u as usize], names[v as usize])).collect_vec();
        Graph::new(graph.is_directed(), names.iter().copied(), &edges).unwrap()
    }

    fn random_graph(random: &mut fastrand::Rng, len: i64) -> Graph {
        let (directed, has_loops, density) = (random.bool(), random.bool(), random.u8(1..9));
        let pairs =
            (0..len).cartesian_product(0..len).filter(|&(u, v)| if u == v { has_loops } else { u < v || directed });
        Graph::numbered(directed, len as usize, &pairs.filter(|_| random.u8(..10) < density).collect_vec())
    }

    #[test]
    fn relabelling_never_changes_the_form() {
        let (mut random, limits) = (fastrand::Rng::with_seed(5), Limits::default());
        let tree = Graph::numbered(false, 127, &(1..127).map(|v| ((v - 1) / 2, v)).collect_vec());
        let rook = (0..16).array_combinations().filter(|[u, v]| u / 4 == v / 4 || u % 4 == v % 4).map(|[u, v]| (u, v));
        let mut graphs =
            vec![tree, Graph::numbered(false, 16, &rook.collect_vec()), families::hypercube(6), families::complete(40)];
        graphs.extend([families::complete_bipartite(9, 200), families::grid(12, 12, true), families::cube_surface(3)]);
        graphs.extend((3..14).flat_map(|n| (1..5).map(move |k| families::petersen(n, k))));
        graphs.extend((0..400).map(|len| random_graph(&mut random, len % 12)));
        // Unions of permutations are nearly regular, so refinement does little and the search must branch.
        graphs.extend((0..150).map(|round| {
            let mut edges = Vec::new();
            for _ in 0..2 {
                let mut images = (0..12).collect_vec();
                random.shuffle(&mut images);
                edges.extend((0..12).zip(images).filter(|(u, v)| u != v));
            }
            Graph::numbered(round % 2 == 0, 12, &edges.into_iter().unique().collect_vec())
        }));
        for graph in graphs.iter().flat_map(|graph| [graph; 3]) {
            let mut names = (0..graph.len() as i64).map(|v| v * v).collect_vec();
            random.shuffle(&mut names);
            assert_eq!(relabelled(graph, &names).canonical(&limits), graph.canonical(&limits), "{graph:?}");
        }
    }

    #[test]
    fn the_form_is_isomorphic_to_its_graph_so_that_no_two_classes_share_one() {
        let (mut random, limits) = (fastrand::Rng::with_seed(6), Limits::default());
        for len in (0..200).map(|round| round % 7) {
            let graph = random_graph(&mut random, len);
            let form = graph.canonical(&limits).unwrap();
            assert!((0..len).permutations(len as usize).any(|names| relabelled(&graph, &names) == form), "{graph:?}");
        }
        let pairs = (0..5).array_combinations().map(|[u, v]| (u, v));
        let forms = pairs.powerset().map(|edges| Graph::numbered(false, 5, &edges).canonical(&limits).unwrap());
        assert_eq!(forms.unique().count(), 34, "OEIS A000088");
        let pairs = (0..4).flat_map(|v| (0..=v).map(move |u| (u, v)));
        let forms = pairs.powerset().map(|edges| Graph::numbered(false, 4, &edges).canonical(&limits).unwrap());
        assert_eq!(forms.unique().count(), 90, "OEIS A000666, with loops");
    }

    #[test]
    fn masks_give_the_pieces_of_the_plain_method() {
        let mut random = fastrand::Rng::with_seed(7);
        for len in [5, 20, 64, 65, 128].repeat(20) {
            let edges = (0..len)
                .map(|_| (random.i64(0..len), random.i64(0..len)))
                .filter(|(u, v)| u != v)
                .unique()
                .collect_vec();
            let graph = Graph::numbered(random.bool(), len as usize, &edges).without([0, 3].into_iter());
            for piece in graph.pieces() {
                assert!(piece.indices().all(|index| graph.plain_piece(index, &mut graph.alive()) == piece));
            }
            assert_eq!(graph.pieces().map(|piece| piece.len()).sum::<usize>(), graph.len());
        }
    }
}
