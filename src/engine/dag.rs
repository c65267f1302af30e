//! Gathers the move graph that `dag` shows.

use hashbrown::HashMap;

use super::Machine;
use super::results::{Dag, DagEdge, DagNode};
use crate::base::Fallible;
use crate::language::builtins::Solver;
use crate::language::value::Position;

const MAX_MOVES_LOOKED_AT: usize = 2000;

impl Machine {
    /// The `most` positions nearest to `start`, with reorderings of a sum as one.
    pub(super) fn dag(&mut self, start: &Position, most: usize) -> Fallible<Dag> {
        let (mut positions, mut nodes) = (vec![start.clone()], Vec::new());
        let mut numbers: HashMap<Position, usize> = HashMap::from([(start.sorted()?, 0)]);
        while let Some(position) = positions.get(nodes.len()).cloned() {
            let (moves, mut is_cut) = self.first_moves(&position, MAX_MOVES_LOOKED_AT)?;
            let winning = self.winning_moves(&position)?;
            // If there is room for only some of the options, a winning one is among them.
            let lacks_room = is_cut || positions.len() + moves.len() > most;
            let first_winning = if lacks_room && winning.len() > 0 { self.best_move(&position)? } else { None };
            let mut edges: Vec<DagEdge> = Vec::new();
            for played in first_winning.iter().chain(&moves) {
                let key = played.after.sorted()?;
                if positions.len() < most && numbers.try_insert(key.clone(), positions.len()).is_ok() {
                    positions.push(played.after.clone());
                }
                match numbers.get(&key) {
                    None => is_cut = true,
                    Some(&to) if edges.iter().any(|edge| edge.to == to) => {}
                    Some(&to) => {
                        let wins = winning.index_of(&played.after.clone().into(), &self.limits)?.is_some();
                        edges.push(DagEdge { to, label: played.action.to_string(), wins });
                    }
                }
            }
            nodes.push(DagNode {
                valuation: self.valuation(&position)?,
                outcome: self.outcome(&position)?,
                position,
                edges,
                is_cut,
            });
        }
        Ok(Dag { convention: self.convention(start), nodes })
    }
}
