//! Gathers the move graph that `dag` shows.

use hashbrown::HashMap;

use super::player::{best_move, first_moves};
use super::shown::add_shown;
use super::values::{convention, valuation};
use crate::base::Haltable;
use crate::engine::results::{Dag, DagEdge, DagNode, Shown};
use crate::engine::state::Engine;
use crate::language::builtins::Solver;
use crate::language::value::Position;

const MAX_MOVES_LOOKED_AT: usize = 2000;

/// The `most` positions nearest to `start`, with reorderings of a sum as one.
pub fn dag(engine: &mut Engine, start: &Position, most: usize) -> Haltable<Dag> {
    let (mut positions, mut nodes) = (vec![start.clone()], Vec::new());
    let mut numbers: HashMap<Position, usize> = HashMap::from([(start.sorted()?, 0)]);
    while let Some(position) = positions.get(nodes.len()).cloned() {
        let (moves, mut is_cut) = first_moves(engine, &position, MAX_MOVES_LOOKED_AT)?;
        let winning = engine.winning_moves(&position)?;
        // If there is room for only some of the options, a winning one is among them.
        let lacks_room = is_cut || positions.len() + moves.len() > most;
        let first_winning = if lacks_room && winning.len() > 0 { best_move(engine, &position)? } else { None };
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
                    let wins = winning.index_of(&played.after.clone().into(), &engine.limits)?.is_some();
                    edges.push(DagEdge { to, label: played.action.to_string(), wins });
                }
            }
        }
        nodes.push(DagNode {
            valuation: valuation(engine, &position)?,
            outcome: engine.outcome(&position)?,
            position,
            edges,
            is_cut,
        });
    }
    let mut shown = Shown::default();
    positions.iter().try_for_each(|position| add_shown(engine, position, &mut shown))?;
    Ok(Dag { convention: convention(engine, start), nodes, shown })
}
