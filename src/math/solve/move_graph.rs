//! A move graph held in memory, for what search with a memo cannot do: cycles, and misère play.
//!
//! The graph is explored depth first and cut into strongly connected components (Tarjan), each listed after those it
//! leads to. So a labelling can take the components in order, and needs retrograde analysis only inside each.

use std::ops::Range;

use super::Store;
use crate::base::{Fallible, Limits, Problem};

pub type NodeId = u32;

pub const PLACES: usize = 1 << 24;

const UNSEEN: u32 = 0;
const FINISHED: u32 = 1 << 31;
/// This flag on an edge says that the move is in a game that is not loopy, so it must not lie on a cycle.
const ACYCLIC_EDGE: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// The node is a position, and its edges lead to its options.
    Position,
    /// The node is a sum of games, and its edges lead to its parts.
    Sum,
    SuddenWin,
    /// The node's Grundy value was found by other means, and is in `MoveGraph::settled`.
    Settled,
}

#[derive(Clone, Copy)]
struct Node {
    key: u32,
    edges: u32,
    edge_count: u32,
    /// One of `UNSEEN`, Tarjan's low link (a place on the stack plus 1), or `FINISHED` with the component's number.
    mark: u32,
}

#[derive(Default)]
pub struct MoveGraph {
    ids: Store,
    /// The nodes whose keys have a `place`, each as its id plus 1. Untouched pages take no room.
    placed: Vec<NodeId>,
    keys: Vec<u8>,
    nodes: Vec<Node>,
    kinds: Vec<NodeKind>,
    edges: Vec<u32>,
    pub settled: hashbrown::HashMap<NodeId, u64>,
    /// The finished nodes, component by component.
    order: Vec<NodeId>,
    component_ends: Vec<u32>,
}

/// Supplies the edges of a move graph's nodes as they are explored.
pub trait GraphSource {
    fn limits(&self) -> &Limits;
    /// Adds the node's edges with [`MoveGraph::link`], and returns the node's kind.
    fn add_edges(&mut self, graph: &mut MoveGraph, node: NodeId, key: &[u8]) -> Fallible<NodeKind>;
    /// The error for a forbidden cycle through `keys`. `grows` means that it is forbidden for passing through a sum.
    fn refuse_cycle(&self, keys: &[&[u8]], grows: bool) -> Problem;
    /// Adds to `problem` how deep the search was, and which position it had reached.
    fn annotate(&self, problem: Problem, depth: usize, key: &[u8]) -> Problem;
}

impl MoveGraph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// `place` is a number below `PLACES` that stands for this key alone. A key must always come with it, or never.
    #[inline]
    pub fn node(&mut self, key: &[u8], place: Option<usize>) -> NodeId {
        let next = self.nodes.len() as NodeId;
        let id = match place {
            None => self.ids.word_or_insert(key, next.into()) as NodeId,
            Some(place) => {
                if self.placed.is_empty() {
                    self.placed = vec![0; PLACES];
                }
                if self.placed[place] == 0 {
                    self.placed[place] = next + 1;
                }
                self.placed[place] - 1
            }
        };
        if id == next {
            self.nodes.push(Node { key: self.keys.len() as u32, edges: 0, edge_count: 0, mark: UNSEEN });
            self.kinds.push(NodeKind::Position);
            self.keys.extend_from_slice(key);
        }
        id
    }

    pub fn key(&self, node: NodeId) -> &[u8] {
        let end = self.nodes.get(node as usize + 1).map_or(self.keys.len(), |next| next.key as usize);
        &self.keys[self.nodes[node as usize].key as usize..end]
    }

    /// Reserves memory for linking to these keys, and prefetches their slots.
    pub fn prepare<'a>(&mut self, keys: impl Iterator<Item = &'a [u8]> + Clone, limits: &Limits) -> Fallible<()> {
        let (count, bytes) = keys.clone().fold((0, 0), |(count, bytes), key| (count + 1, bytes + key.len()));
        limits.grow(&mut self.keys, bytes)?;
        limits.grow(&mut self.nodes, count)?;
        limits.grow(&mut self.kinds, count)?;
        limits.grow(&mut self.edges, count)?;
        self.ids.make_room_for(count, limits)?;
        if self.placed.is_empty() {
            self.ids.prefetch(keys);
        }
        Ok(())
    }

    /// Adds an edge from the node that is being expanded to the node with this key.
    #[inline]
    pub fn link(&mut self, key: &[u8], place: Option<usize>, is_acyclic: bool) {
        let target = self.node(key, place);
        self.edges.push(target | if is_acyclic { ACYCLIC_EDGE } else { 0 });
    }

    pub fn kind(&self, node: NodeId) -> NodeKind {
        self.kinds[node as usize]
    }

    fn edge_range(&self, node: NodeId) -> Range<usize> {
        let Node { edges, edge_count, .. } = self.nodes[node as usize];
        edges as usize..(edges + edge_count) as usize
    }

    #[inline]
    pub fn successors(&self, node: NodeId) -> impl ExactSizeIterator<Item = NodeId> + Clone {
        self.edges[self.edge_range(node)].iter().map(|edge| edge & !ACYCLIC_EDGE)
    }

    /// The number of the component that holds `node`, which must be finished.
    #[inline]
    pub fn component_of(&self, node: NodeId) -> u32 {
        self.nodes[node as usize].mark & !FINISHED
    }

    pub fn component_count(&self) -> usize {
        self.component_ends.len()
    }

    pub fn component(&self, index: usize) -> &[NodeId] {
        &self.order
            [if index == 0 { 0 } else { self.component_ends[index - 1] as usize }..self.component_ends[index] as usize]
    }

    pub fn moves_from(&self, nodes: &[NodeId]) -> usize {
        nodes.iter().map(|&node| self.successors(node).len()).sum()
    }

    pub fn is_cyclic(&self, component: &[NodeId]) -> bool {
        component.len() > 1 || self.successors(component[0]).any(|next| next == component[0])
    }

    /// Asks `source` for the edges of `node`. `key` is a scratch buffer, and is left holding the node's key.
    pub fn expand(&mut self, node: NodeId, source: &mut impl GraphSource, key: &mut Vec<u8>) -> Fallible<()> {
        source.limits().poll()?;
        self.ids.make_room(source.limits())?;
        if self.keys.len().max(self.edges.len()) >= (FINISHED / 2) as usize {
            return Err(Problem::limit("this game has too many positions to hold").help("ask about a smaller position"));
        }
        key.clear();
        key.extend_from_slice(self.key(node));
        let start = self.edges.len();
        self.kinds[node as usize] = source.add_edges(self, node, key)?;
        let entry = &mut self.nodes[node as usize];
        (entry.edges, entry.edge_count) = (start as u32, (self.edges.len() - start) as u32);
        Ok(())
    }

    /// Explores `root` and every node that it leads to, and puts them all into components.
    pub fn explore(&mut self, root: NodeId, source: &mut impl GraphSource) -> Fallible<()> {
        let mut stack = Vec::new();
        let result = self.search_from(root, source, &mut stack);
        stack.into_iter().for_each(|node| self.nodes[node as usize].mark = UNSEEN);
        result
    }

    fn search_from(&mut self, root: NodeId, source: &mut impl GraphSource, stack: &mut Vec<NodeId>) -> Fallible<()> {
        // `path` holds each open node's place on the stack, and how many of its edges have been followed.
        let (mut path, mut key): (Vec<(u32, u32)>, _) = Default::default();
        let mut fresh = Some(root).filter(|&root| self.nodes[root as usize].mark == UNSEEN);
        loop {
            if let Some(node) = fresh.take() {
                self.expand(node, source, &mut key)
                    .and_then(|()| source.limits().grow(&mut path, 1).and(source.limits().grow(stack, 1)))
                    .map_err(|problem| source.annotate(problem, path.len(), &key))?;
                path.push((stack.len() as u32, 0));
                stack.push(node);
                self.nodes[node as usize].mark = stack.len() as u32;
            }
            let Some((place, followed)) = path.last_mut() else { return Ok(()) };
            let (place, node) = (*place as usize, stack[*place as usize]);
            for edge in self.edge_range(node).skip(*followed as usize) {
                let next = self.edges[edge] & !ACYCLIC_EDGE;
                match self.nodes[next as usize].mark {
                    UNSEEN => {
                        fresh = Some(next);
                        break;
                    }
                    mark => self.nodes[node as usize].mark = self.nodes[node as usize].mark.min(mark),
                }
                *followed += 1;
            }
            if fresh.is_none() {
                path.pop();
                if self.nodes[node as usize].mark as usize == place + 1 {
                    self.check_cycles(&stack[place..], place as u32, source)?;
                    source.limits().grow(&mut self.order, stack.len() - place)?;
                    source.limits().grow(&mut self.component_ends, 1)?;
                    let mark = FINISHED | self.component_ends.len() as u32;
                    stack[place..].iter().for_each(|&member| self.nodes[member as usize].mark = mark);
                    self.order.extend(stack.drain(place..));
                    self.component_ends.push(self.order.len() as u32);
                }
            }
        }
    }

    /// Refuses a cycle through an acyclic edge or a sum. The members are the unfinished nodes with marks above `place`.
    fn check_cycles(&self, component: &[NodeId], place: u32, source: &impl GraphSource) -> Fallible<()> {
        let is_inside = |node: NodeId| (place + 1..FINISHED).contains(&self.nodes[node as usize].mark);
        let forbidden = |from: NodeId| {
            let edges = self.edges[self.edge_range(from)]
                .iter()
                .filter(|&edge| edge & ACYCLIC_EDGE != 0 || self.kind(from) == NodeKind::Sum);
            edges.map(|edge| (from, edge & !ACYCLIC_EDGE)).find(|&(_, to)| is_inside(to))
        };
        let Some((from, to)) = component.iter().find_map(|&node| forbidden(node)) else { return Ok(()) };
        let (mut came_from, mut queue) =
            (hashbrown::HashMap::<NodeId, NodeId>::from([(to, from)]), std::collections::VecDeque::from([to]));
        while let Some(node) = queue.pop_front().filter(|&node| node != from) {
            queue.extend(
                self.successors(node).filter(|&next| is_inside(next) && came_from.try_insert(next, node).is_ok()),
            );
        }
        let mut cycle: Vec<NodeId> =
            std::iter::successors(Some(from), |node| (*node != to).then(|| came_from[node])).collect();
        cycle[1..].reverse();
        let grows =
            cycle.iter().all(|&node| self.edges[self.edge_range(node)].iter().all(|edge| edge & ACYCLIC_EDGE == 0));
        Err(source.refuse_cycle(&cycle.into_iter().map(|node| self.key(node)).collect::<Vec<_>>(), grows))
    }
}
