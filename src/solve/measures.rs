//! Other labels on a web of whole positions: the length of play, and the genus.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::web::{NodeId, Web};
use crate::limits::Limits;
use crate::problem::Fallible;

/// How a position ends when the winner hurries and the loser delays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    pub moves: u64,
    pub won: bool,
}

#[derive(Default)]
pub struct Remoteness {
    /// `None` for a draw.
    endings: Vec<Option<Ending>>,
    done: usize,
}

impl Remoteness {
    /// `misere` says whether the player with no move has won.
    pub fn of(&mut self, node: NodeId, web: &Web, misere: bool, limits: &Limits) -> Fallible<Option<Ending>> {
        limits.resize(&mut self.endings, web.len(), None)?;
        while self.done < web.component_count() {
            limits.poll()?;
            // Each member is in two hash tables, and each of its moves in a list and a heap.
            let members = web.component(self.done);
            limits.reserve(160 * members.len() + 40 * web.moves_from(members), 1)?;
            self.label(web, members, misere);
            self.done += 1;
        }
        Ok(self.endings[node as usize])
    }

    /// Hears the options' endings, shortest first. The first lost option decides, and otherwise the last won one.
    fn label(&mut self, web: &Web, members: &[NodeId], misere: bool) {
        let (mut waiting, mut predecessors): (HashMap<NodeId, usize>, HashMap<NodeId, Vec<NodeId>>) =
            Default::default();
        let mut news = BinaryHeap::new();
        for &node in members {
            waiting.insert(node, web.successors(node).len());
            self.endings[node as usize] = (web.successors(node).len() == 0).then_some(Ending { moves: 0, won: misere });
            for option in web.successors(node) {
                if web.component_of(option) as usize == self.done {
                    predecessors.entry(option).or_default().push(node);
                } else if let Some(Ending { moves, won }) = self.endings[option as usize] {
                    news.push(Reverse((moves, won, node)));
                }
            }
        }
        while let Some(Reverse((moves, option_won, node))) = news.pop() {
            let left = waiting.entry(node).and_modify(|left| *left -= 1).or_default();
            if self.endings[node as usize].is_none() && (!option_won || *left == 0) {
                self.endings[node as usize] = Some(Ending { moves: moves + 1, won: !option_won });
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

#[derive(Default)]
pub struct Genus {
    /// Empty where play can reach a cycle.
    exponents: Vec<Exponents>,
    done: usize,
}

impl Genus {
    pub fn of(&mut self, node: NodeId, web: &Web, limits: &Limits) -> Fallible<Option<&Exponents>> {
        limits.resize(&mut self.exponents, web.len(), Exponents::new())?;
        while self.done < web.component_count() {
            limits.poll()?;
            let members = web.component(self.done);
            let options: Vec<&Exponents> =
                web.successors(members[0]).map(|option| &self.exponents[option as usize]).collect();
            if options.iter().all(|option| !option.is_empty()) {
                self.exponents[members[0] as usize] = exponents(&options);
            }
            self.done += 1;
        }
        Ok(Some(&self.exponents[node as usize]).filter(|exponents| !exponents.is_empty()))
    }
}

/// A move in a heap of 2 leaves the last exponent, or that xor 1. Once all options alternate and this does too, it stays so.
fn exponents(options: &[&Exponents]) -> Exponents {
    let settled = options.iter().map(|option| option.len()).max().unwrap_or(0);
    let mut own = Exponents::new();
    while own.len() <= settled.max(2) || own[own.len() - 1] != own[own.len() - 3] {
        let at = |option: &&Exponents| {
            option.get(own.len()).copied().unwrap_or_else(|| option[option.len() - 2 + (own.len() - option.len()) % 2])
        };
        let mut seen: Vec<u64> =
            options.iter().map(at).chain(own.last().into_iter().flat_map(|&last| [last, last ^ 1])).collect();
        seen.sort_unstable();
        seen.dedup();
        own.push(if seen.is_empty() { 1 } else { seen.iter().zip(0..).take_while(|(a, b)| *a == b).count() as u64 });
    }
    while own.len() > 2 && own[own.len() - 1] == own[own.len() - 3] {
        own.pop();
    }
    own
}
