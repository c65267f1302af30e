//! Computes the remoteness (the length of best play) and the genus, on a move graph of whole positions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use super::move_graph::{MoveGraph, NodeId};
use crate::base::{Fallible, Limits};

/// How a position ends when the winner hurries and the loser delays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlayLength {
    pub moves: u64,
    pub won: bool,
}

#[derive(Default)]
pub struct Remoteness {
    /// How play ends from each node, or `None` for a draw.
    endings: Vec<Option<PlayLength>>,
    done: usize,
}

impl Remoteness {
    /// How play ends from `node`, or `None` for a draw. `misere` says whether the player with no move has won.
    pub fn of(
        &mut self,
        node: NodeId,
        graph: &MoveGraph,
        misere: bool,
        limits: &Limits,
    ) -> Fallible<Option<PlayLength>> {
        limits.resize(&mut self.endings, graph.len(), None)?;
        while self.done < graph.component_count() {
            limits.poll()?;
            // Labelling puts each member in two hash tables, and each of its moves in a list and a heap.
            let members = graph.component(self.done);
            limits.reserve(160 * members.len() as u64 + 40 * graph.moves_from(members) as u64, 1)?;
            self.label(graph, members, misere);
            self.done += 1;
        }
        Ok(self.endings[node as usize])
    }

    /// Takes the options' endings shortest first. The first lost option decides a node, or else the last won one.
    fn label(&mut self, graph: &MoveGraph, members: &[NodeId], misere: bool) {
        let (mut waiting, mut predecessors): (HashMap<NodeId, usize>, HashMap<NodeId, Vec<NodeId>>) =
            Default::default();
        let mut news = BinaryHeap::new();
        for &node in members {
            waiting.insert(node, graph.successors(node).len());
            self.endings[node as usize] =
                (graph.successors(node).len() == 0).then_some(PlayLength { moves: 0, won: misere });
            for option in graph.successors(node) {
                if graph.component_of(option) as usize == self.done {
                    predecessors.entry(option).or_default().push(node);
                } else if let Some(PlayLength { moves, won }) = self.endings[option as usize] {
                    news.push(Reverse((moves, won, node)));
                }
            }
        }
        while let Some(Reverse((moves, option_won, node))) = news.pop() {
            let left = waiting.entry(node).and_modify(|left| *left -= 1).or_default();
            if self.endings[node as usize].is_none() && (!option_won || *left == 0) {
                self.endings[node as usize] = Some(PlayLength { moves: moves + 1, won: !option_won });
                news.extend(
                    predecessors
                        .get(&node)
                        .into_iter()
                        .flatten()
                        .map(|&before| Reverse((moves + 1, !option_won, before))),
                );
            }
        }
    }
}

/// The misère values of a position plus 0, 1, 2, … Nim heaps of 2, until the last two alternate for ever.
pub type Exponents = SmallVec<[u64; 4]>;

#[derive(Debug)]
pub struct Genus {
    pub value: i64,
    pub exponents: Exponents,
}

/// This is Conway's notation, which the built-in `genus` gives to programs too.
impl std::fmt::Display for Genus {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.exponents.iter().all(|&exponent| exponent < 10) {
            true => write!(f, "{}^{}", self.value, self.exponents.iter().format("")),
            false => write!(f, "{}^({})", self.value, self.exponents.iter().format(", ")),
        }
    }
}

#[derive(Default)]
pub struct GenusLabels {
    /// The exponents of each node. They are empty if play from the node can reach a cycle.
    exponents: Vec<Exponents>,
    done: usize,
}

impl GenusLabels {
    pub fn of(&mut self, node: NodeId, graph: &MoveGraph, limits: &Limits) -> Fallible<Option<&Exponents>> {
        limits.resize(&mut self.exponents, graph.len(), Exponents::new())?;
        while self.done < graph.component_count() {
            limits.poll()?;
            let members = graph.component(self.done);
            let options: Vec<&Exponents> =
                graph.successors(members[0]).map(|option| &self.exponents[option as usize]).collect();
            if options.iter().all(|option| !option.is_empty()) {
                self.exponents[members[0] as usize] = exponents(&options);
            }
            self.done += 1;
        }
        Ok(Some(&self.exponents[node as usize]).filter(|exponents| !exponents.is_empty()))
    }
}

/// The least natural that is not among the values.
pub fn mex(values: impl Iterator<Item = u64>) -> u64 {
    values.sorted_unstable().dedup().zip(0..).take_while(|(value, place)| value == place).count() as u64
}

/// A move in a heap of 2 reaches the last exponent or that xor 1. Once all exponents alternate, they always will.
pub fn exponents(options: &[&Exponents]) -> Exponents {
    let settled = options.iter().map(|option| option.len()).max().unwrap_or(0);
    let mut own = Exponents::new();
    while own.len() <= settled.max(2) || own[own.len() - 1] != own[own.len() - 3] {
        let at = |option: &&Exponents| {
            option.get(own.len()).copied().unwrap_or_else(|| option[option.len() - 2 + (own.len() - option.len()) % 2])
        };
        let in_heap = own.last().into_iter().flat_map(|&last| [last, last ^ 1]);
        let is_end = options.is_empty() && own.is_empty();
        let next = if is_end { 1 } else { mex(options.iter().map(at).chain(in_heap)) };
        own.push(next);
    }
    shortened(own)
}

/// Drops the exponents that only repeat the last two.
pub fn shortened(mut exponents: Exponents) -> Exponents {
    while exponents.len() > 2 && exponents[exponents.len() - 1] == exponents[exponents.len() - 3] {
        exponents.pop();
    }
    exponents
}
