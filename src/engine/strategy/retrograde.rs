//! Builds move graphs from the program's positions: part by part for loopy games, and as whole sums for the length of
//! play and for misère play that is loopy or plain.

use std::ops::ControlFlow::Break;

use itertools::Itertools;
use smallvec::SmallVec;

use crate::base::{Cause, Fallible, Halt, Haltable, Limits, Problem, read_natural, write_natural};
use crate::engine::memo::{FamilyId, GraphMode, LabelledGraph};
use crate::engine::results::Technique;
use crate::engine::runtime::options::{each_move, list_exact_options, packed_exactly};
use crate::engine::runtime::refusals::{cycle_problem, misere_reaches_win};
use crate::engine::state::Engine;
use crate::language::value::LONG_LINE;
use crate::language::value::{Position, Run, brief};
use crate::math::solve::move_graph::{GraphSource, MoveGraph, NodeId, NodeKind, PLACES};
use crate::math::solve::search::{self, without_unwinding};
use crate::math::solve::{Options, PartValue, ValueMask};

/// A part's key, and its copies.
type Summand<'a> = (&'a [u8], u64);

/// A node's key is the number of its different parts, and then each part's copies and key, in a fixed order.
fn write_key(summands: &mut [Summand], out: &mut Vec<u8>) {
    summands.sort_unstable();
    out.clear();
    append_key(summands, out);
}

#[inline(always)]
fn append_key(summands: &[Summand], out: &mut Vec<u8>) {
    write_natural(summands.chunk_by(|a, b| a.0 == b.0).count() as u64, out);
    for equal in summands.chunk_by(|a, b| a.0 == b.0) {
        write_natural(equal.iter().fold(0, |copies: u64, summand| copies.saturating_add(summand.1)), out);
        write_natural(equal[0].0.len() as u64, out);
        out.extend_from_slice(equal[0].0);
    }
}

fn read_key(mut key: &[u8]) -> SmallVec<[Summand<'_>; 4]> {
    let count = read_natural(&mut key);
    let summand = |_| {
        let (copies, len) = (read_natural(&mut key), read_natural(&mut key) as usize);
        (key.split_off(..len).unwrap_or_default(), copies)
    };
    (0..count).map(summand).collect()
}

pub struct GraphBuilder<'m> {
    engine: &'m mut Engine,
    mode: GraphMode,
    options: Options,
    /// The keys that one part's moves lead to.
    targets: Options,
    key: Vec<u8>,
}

impl GraphBuilder<'_> {
    /// Leaves the key of a sum in `self.key`. Finished parts are dropped.
    fn write_sum_key<'a>(&mut self, summands: impl Iterator<Item = Summand<'a>>) -> Fallible<()> {
        let mut summands: SmallVec<[Summand; 4]> = summands.filter(|summand| summand.1 > 0).collect();
        if !matches!(summands[..], [(_, 1)]) {
            for index in (0..summands.len()).rev() {
                if is_finished(self.engine, summands[index].0)? {
                    summands.swap_remove(index);
                }
            }
        }
        write_key(&mut summands, &mut self.key);
        Ok(())
    }

    /// Numbers the single parts of the family of the graph's first node, if that has a table and they are small.
    /// Neighbouring positions then lie side by side, as they would not in a hash table.
    #[inline]
    fn place(&self, graph: &MoveGraph, key: &[u8]) -> Option<usize> {
        fn only_part(key: &[u8]) -> Option<&[u8]> {
            if let [1, 1, ..0x80, part @ ..] = key { Some(part) } else { None }
        }
        let (part, first) = (only_part(key)?, only_part(if graph.len() == 0 { key } else { graph.key(0) })?);
        let (family, point) = self.engine.memo.locate(part);
        let point = point.filter(|_| family == FamilyId::of_key(first))?;
        let bits = PLACES.ilog2() / point.len() as u32;
        point.iter().try_fold(0, |place, &x| ((x as u64) >> bits == 0).then_some(place << bits | x as usize))
    }

    pub fn node_of(&mut self, graph: &mut MoveGraph, position: &Position) -> Fallible<NodeId> {
        let options = packed_exactly(self.engine, std::slice::from_ref(position))?;
        self.write_sum_key(options.parts(0).map(|part| (part.key, part.copies)))?;
        Ok(graph.node(&self.key, self.place(graph, &self.key)))
    }

    /// Adds the moves in one part of a sum; false if one of them wins at once.
    fn link_moves(&mut self, graph: &mut MoveGraph, summands: &[Summand], moved: usize) -> Fallible<bool> {
        let mut options = std::mem::take(&mut self.options);
        let game = list_exact_options(self.engine, summands[moved].0, &mut options)?;
        let technique = if self.mode == GraphMode::Parts { Technique::Retrograde } else { Technique::WholePositions };
        self.engine.counters.note(game, technique);
        let (strict, wins) = (!self.engine.world.game(game).loopy, options.wins);
        self.targets.clear();
        // Each option becomes a key that holds all the parts of the sum.
        let key_bytes = summands.iter().map(|(key, _)| key.len() + 2).sum::<usize>();
        self.engine.limits.reserve(options.len(), 2 * (key_bytes + 32))?;
        for option in (0..options.len()).filter(|_| !wins) {
            if let (&[(_, 1)], Some(part)) = (summands, options.only_part(option)) {
                self.targets.add_part(1, |key| {
                    append_key(&[(part, 1)], key);
                    0
                });
                continue;
            }
            let others =
                summands.iter().enumerate().map(|(index, &(key, copies))| (key, copies - u64::from(index == moved)));
            self.write_sum_key(others.chain(options.parts(option).map(|part| (part.key, part.copies))))?;
            self.targets.add_part(1, |key| {
                key.extend_from_slice(&self.key);
                0
            });
        }
        graph.prepare(self.targets.keys(), &self.engine.limits)?;
        self.targets.keys().for_each(|key| graph.link(key, self.place(graph, key), strict));
        self.options = options;
        Ok(!wins)
    }

    /// Puts a question about the position of a node to the engine.
    pub fn ask_about<T>(&mut self, key: &[u8], question: fn(&mut Engine, &Position) -> Haltable<T>) -> Fallible<T> {
        let position = self.position(key);
        without_unwinding(self.engine, |engine| question(engine, &position))
    }

    fn position(&self, key: &[u8]) -> Position {
        let runs = read_key(key).into_iter().map(|(key, copies)| Run { part: self.engine.part_of(key), copies });
        Position::from_runs(runs).unwrap_or_default()
    }
}

impl GraphSource for GraphBuilder<'_> {
    fn limits(&self) -> &Limits {
        &self.engine.limits
    }

    fn add_edges(&mut self, graph: &mut MoveGraph, node: NodeId, key: &[u8]) -> Fallible<NodeKind> {
        let summands = read_key(key);
        self.engine.counters.add_positions(1);
        match (self.mode, &summands[..]) {
            (GraphMode::Parts, &[(part, 1)])
                if self.engine.world.game_may_draw(self.engine.memo[FamilyId::of_key(part)].game_id()) =>
            {
                return Ok(if self.link_moves(graph, &summands, 0)? {
                    NodeKind::Position
                } else {
                    NodeKind::SuddenWin
                });
            }
            (GraphMode::Parts, &[(part, 1)]) => {
                let Some(PartValue::Grundy(value)) =
                    search::ask(self.engine, part, ValueMask::ALL).map_err(Halt::into_problem)?
                else {
                    return Ok(NodeKind::SuddenWin);
                };
                graph.settled.insert(node, value);
                return Ok(NodeKind::Settled);
            }
            (GraphMode::Parts, _) => {
                for &(part, copies) in &summands {
                    write_key(&mut [(part, 1)], &mut self.key);
                    // Two more copies change no sum that already has two.
                    (0..copies.min(2 + copies % 2))
                        .for_each(|_| graph.link(&self.key, self.place(graph, &self.key), false));
                }
                return Ok(NodeKind::Sum);
            }
            _ => {}
        }
        for moved in 0..summands.len() {
            if !self.link_moves(graph, &summands, moved)? {
                if self.mode == GraphMode::Misere {
                    return Err(misere_reaches_win(&self.position(key)));
                }
                // Like `zero`, `win` is an end that its player has lost.
                write_key(&mut [], &mut self.key);
                graph.link(&self.key, self.place(graph, &self.key), false);
            }
        }
        Ok(NodeKind::Position)
    }

    fn refuse_cycle(&self, keys: &[&[u8]], grows: bool) -> Problem {
        let positions = keys.iter().map(|key| self.position(key)).collect_vec();
        if !grows {
            return cycle_problem(self.engine.world.program(), keys.len(), &|index| positions[index].clone());
        }
        let way = positions[1..].iter().chain(&positions[..1]).take(8).map(brief).join(" -> ");
        Problem::limit(format!("this game grows without end, so no memory would hold it: {way}"))
            .help("cap it with a move to `draw`, which then means \"unknown\"")
    }

    fn annotate(&self, problem: Problem, depth: usize, key: &[u8]) -> Problem {
        if problem.cause != Cause::Limit || depth < LONG_LINE {
            return problem;
        }
        let last = brief(&self.position(key));
        problem.with_context(format!(
            "play was {depth} moves deep, at {last}; if it grows without end, cap it with `draw`"
        ))
    }
}

/// Runs `work` on a builder. No unwinding leaves it, since a graph cannot be left half explored.
pub fn with_builder<T>(
    engine: &mut Engine,
    mode: GraphMode,
    work: impl FnOnce(&mut GraphBuilder) -> Fallible<T>,
) -> Fallible<T> {
    let (options, targets, key) = Default::default();
    without_unwinding(engine, |engine| Ok(work(&mut GraphBuilder { engine, mode, options, targets, key })?))
}

/// Explores all that follows a position, and hands its node to `read`.
pub fn with_node<T>(
    engine: &mut Engine,
    mode: GraphMode,
    position: &Position,
    read: impl FnOnce(&mut LabelledGraph, NodeId, &Limits) -> Fallible<T>,
) -> Fallible<T> {
    let mut labelled = engine.memo.graphs().take(mode);
    let explored = with_builder(engine, mode, |builder| {
        let node = builder.node_of(&mut labelled.graph, position)?;
        labelled.graph.explore(node, builder).map(|()| node)
    });
    let result = explored.and_then(|node| read(&mut labelled, node, &engine.limits));
    // A graph that met a limit would keep the memory that the next question needs.
    if !result.as_ref().is_err_and(|problem| problem.cause == Cause::Limit) {
        engine.memo.graphs().put_back(mode, labelled);
    }
    result
}

fn is_finished(engine: &mut Engine, part: &[u8]) -> Fallible<bool> {
    if let Some(known) = engine.memo.graphs().is_finished(part) {
        return Ok(known);
    }
    let first_move = each_move(engine, &engine.part_of(part), &mut |_, _| Ok(Break(()))).map_err(Halt::into_problem)?;
    engine.memo.graphs().set_finished(part, first_move.is_continue(), &engine.limits)?;
    Ok(first_move.is_continue())
}
