//! Smith's values: Grundy values for games with cycles, where endless play is a draw.
//!
//! A position has the finite value n if n is the mex of its options' finite values, and each option without one has a
//! move to a position that was given n earlier. A position that never gets a value in this way is infinite.

use std::collections::BTreeSet;

use super::PartValue;
use super::move_graph::{MoveGraph, NodeId, NodeKind};
use crate::base::{Fallible, Limits};
use crate::math::graph::Adjacency;

/// What a position is worth in a sum, under any rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Valuation {
    Grundy(u64),
    /// The position has a move that wins at once, and so has no Grundy value.
    SuddenWin,
    /// Play may go on for ever. The set holds the finite values of the position's options.
    Infinite(BTreeSet<u64>),
}

impl From<PartValue> for Valuation {
    fn from(part_value: PartValue) -> Self {
        match part_value {
            PartValue::Grundy(value) => Valuation::Grundy(value),
            PartValue::SuddenWin => Valuation::SuddenWin,
        }
    }
}

impl Valuation {
    pub const ZERO: Valuation = Valuation::Grundy(0);

    pub fn plus(&self, other: &Valuation, copies: u64) -> Valuation {
        use Valuation::*;
        match (self, other) {
            _ if copies == 0 => self.clone(),
            (SuddenWin, _) | (_, SuddenWin) => SuddenWin,
            (Grundy(a), Grundy(b)) => Grundy(a ^ (b * (copies & 1))),
            (Infinite(options), Grundy(n)) => {
                Infinite(options.iter().map(|option| option ^ (n * (copies & 1))).collect())
            }
            (Grundy(_), Infinite(_)) if copies == 1 => other.plus(self, 1),
            _ => Infinite(BTreeSet::new()),
        }
    }
}

const UNLABELLED: u64 = u64::MAX;
const INFINITE: u64 = u64::MAX - 1;
const SUDDEN_WIN: u64 = u64::MAX - 2;

#[derive(Default)]
pub struct Labels {
    /// The value of a position with no move: 1 in misère play.
    end_value: u64,
    values: Vec<u64>,
    /// The step at which each node of a cyclic component got its finite value. Moving to lower ranks ends the play.
    ranks: Vec<u32>,
    /// The index of each node within the component that is being labelled.
    places: Vec<u32>,
    done: usize,
}

impl Labels {
    pub fn misere() -> Labels {
        Labels { end_value: 1, ..Labels::default() }
    }

    pub fn rank(&self, node: NodeId) -> u32 {
        self.ranks[node as usize]
    }

    fn finite(&self, node: NodeId) -> Option<u64> {
        Some(self.values[node as usize]).filter(|&value| value < SUDDEN_WIN)
    }

    pub fn valuation(&self, graph: &MoveGraph, node: NodeId) -> Valuation {
        match self.values[node as usize] {
            SUDDEN_WIN => Valuation::SuddenWin,
            INFINITE if graph.kind(node) == NodeKind::Sum => self.sum(graph, node),
            INFINITE => Valuation::Infinite(graph.successors(node).filter_map(|option| self.finite(option)).collect()),
            value => Valuation::Grundy(value),
        }
    }

    fn sum(&self, graph: &MoveGraph, node: NodeId) -> Valuation {
        graph.successors(node).fold(Valuation::ZERO, |sum, part| sum.plus(&self.valuation(graph, part), 1))
    }

    /// Whether `option` denies its parent the value `level`, by being infinite and having no move to that value.
    fn blocks(&self, graph: &MoveGraph, option: NodeId, level: u64) -> bool {
        self.values[option as usize] == INFINITE
            && match graph.kind(option) {
                NodeKind::Sum => {
                    !matches!(self.sum(graph, option), Valuation::Infinite(options) if options.contains(&level))
                }
                _ => graph.successors(option).all(|back| self.values[back as usize] != level),
            }
    }

    /// Labels the components that have been finished since the last time.
    pub fn label_new_components(&mut self, graph: &MoveGraph, limits: &Limits) -> Fallible<()> {
        limits.resize(&mut self.values, graph.len(), UNLABELLED)?;
        limits.resize(&mut self.ranks, graph.len(), 0)?;
        let mut seen = Vec::new();
        while self.done < graph.component_count() {
            limits.poll()?;
            match graph.component(self.done) {
                members if graph.is_cyclic(members) => self.label_cycles(graph, members, limits)?,
                members => self.values[members[0] as usize] = self.label_one(graph, members[0], &mut seen),
            }
            self.done += 1;
        }
        Ok(())
    }

    fn label_one(&self, graph: &MoveGraph, node: NodeId, seen: &mut Vec<bool>) -> u64 {
        match graph.kind(node) {
            NodeKind::SuddenWin => SUDDEN_WIN,
            NodeKind::Settled => graph.settled[&node],
            NodeKind::Sum => match self.sum(graph, node) {
                Valuation::Grundy(value) => value,
                Valuation::SuddenWin => SUDDEN_WIN,
                Valuation::Infinite(_) => INFINITE,
            },
            NodeKind::Position if graph.successors(node).len() == 0 => self.end_value,
            NodeKind::Position => {
                seen.clear();
                seen.resize(graph.successors(node).len() + 1, false);
                for value in graph.successors(node).filter_map(|option| self.finite(option)) {
                    seen.get_mut(value as usize).into_iter().for_each(|seen| *seen = true);
                }
                let mex = seen.iter().take_while(|&&seen| seen).count() as u64;
                if graph.successors(node).any(|option| self.blocks(graph, option, mex)) { INFINITE } else { mex }
            }
        }
    }

    /// Finds the positions of value 0, then of value 1, and so on, each time by retrograde analysis. A position that
    /// has neither the value nor a move to it can have no larger one.
    fn label_cycles(&mut self, graph: &MoveGraph, members: &[NodeId], limits: &Limits) -> Fallible<()> {
        limits.resize(&mut self.places, graph.len(), 0)?;
        // Labelling keeps some counts and flags for each member, and each of its moves both forwards and backwards.
        limits.reserve(48 * members.len() as u64 + 12 * graph.moves_from(members) as u64, 1)?;
        for (&node, place) in members.iter().zip(0..) {
            (self.values[node as usize], self.places[node as usize]) = (UNLABELLED, place);
        }
        let (mut inward, mut exits) = (Adjacency::default(), Vec::new());
        for (&node, place) in members.iter().zip(0u32..) {
            let inside = |option: &NodeId| graph.component_of(*option) as usize == self.done;
            inward.push(graph.successors(node).filter(inside).map(|option| self.places[option as usize]));
            exits.extend(graph.successors(node).filter(|option| !inside(option)).map(|option| (place, option)));
        }
        let predecessors = inward.reversed(members.len());
        // For each member, this counts the options inside the component that have no finite value yet.
        let mut open_options: Vec<u32> = (0..members.len() as u32).map(|place| inward.of(place).len() as u32).collect();
        drop(inward);
        let mut candidates: Vec<u32> = (0..members.len() as u32).collect();
        let (mut is_candidate, mut is_finite) = (vec![true; members.len()], vec![false; members.len()]);
        let mut rank = 0;
        for level in 0.. {
            limits.poll()?;
            if candidates.is_empty() {
                break;
            }
            let (mut blockers, mut covered) = (open_options.clone(), vec![false; members.len()]);
            let mut reached = Vec::new();
            for &(place, option) in &exits {
                blockers[place as usize] +=
                    u32::from(is_candidate[place as usize] && self.blocks(graph, option, level));
                if self.values[option as usize] == level
                    && !is_finite[place as usize]
                    && !std::mem::replace(&mut covered[place as usize], true)
                {
                    reached.push(place);
                }
            }
            let mut ready: Vec<u32> =
                candidates.iter().copied().filter(|&place| blockers[place as usize] == 0).collect();
            while !(ready.is_empty() && reached.is_empty()) {
                for &before in reached.drain(..).flat_map(|place| predecessors.of(place)) {
                    blockers[before as usize] -= 1;
                    ready.extend((blockers[before as usize] == 0 && is_candidate[before as usize]).then_some(before));
                }
                rank += 1;
                for place in ready.drain(..) {
                    if covered[place as usize] {
                        continue;
                    }
                    let node = members[place as usize] as usize;
                    (self.values[node], self.ranks[node], is_finite[place as usize]) = (level, rank, true);
                    for &before in predecessors.of(place) {
                        open_options[before as usize] -= 1;
                        if !is_finite[before as usize] && !std::mem::replace(&mut covered[before as usize], true) {
                            reached.push(before);
                        }
                    }
                }
            }
            candidates.retain(|&place| {
                is_candidate[place as usize] = covered[place as usize];
                covered[place as usize]
            });
        }
        members
            .iter()
            .zip(is_finite)
            .filter(|(_, finite)| !finite)
            .for_each(|(&node, _)| self.values[node as usize] = INFINITE);
        Ok(())
    }
}
