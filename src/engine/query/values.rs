//! Values positions under every convention, and measures the length of their play.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use super::misere;
use super::smith::by_move_graph;
use crate::base::{Cause, Fallible, Haltable, Problem};
use crate::engine::memo::GraphMode;
use crate::engine::results::{Convention, LawOf, Played, Valuation};
use crate::engine::runtime::options::each_move_of;
use crate::engine::state::Engine;
use crate::engine::strategy::by_law::{can_fill_box, is_huge, known_law, point_for_law};
use crate::engine::strategy::law_hunt::hunt;
use crate::engine::strategy::misere_sums::Effort;
use crate::engine::strategy::retrograde::{GraphBuilder, with_builder, with_node};
use crate::engine::strategy::search::ask;
use crate::language::builtins::Solver;
use crate::language::eval::Interpreter;
use crate::language::value::{List, Position, brief};
use crate::math::solve::ValueMask;
use crate::math::solve::measures::Genus;
use crate::math::solve::move_graph::{GraphSource, MoveGraph, NodeId};
use crate::math::solve::search::without_unwinding;

/// Play may reach few of the positions in a box that is too large to fill, so search still has this long.
const PATIENCE_FOR_A_VALUE: Duration = Duration::from_millis(500);
/// A box that fits in memory may still have too many moves.
const PATIENCE_FOR_A_BOX: Duration = Duration::from_secs(10);

pub fn convention(engine: &Engine, position: &Position) -> Convention {
    Convention { misere: position.is_misere(), draws: engine.world.may_draw(position) }
}

pub fn valuation(engine: &mut Engine, position: &Position) -> Haltable<Valuation> {
    if position.is_misere() {
        return misere::exact_valuation(engine, position);
    }
    if !engine.world.may_draw(position) {
        return Ok(ask(engine, position, ValueMask::ALL)?.expect("every value is wanted").into());
    }
    Ok(by_move_graph(engine, position)?)
}

/// The value, unless search cannot reach it and something else has told who wins.
pub(super) fn valuation_within_reach(engine: &mut Engine, position: &Position) -> Haltable<Option<Valuation>> {
    let without_law = |engine: &mut Engine| match position.is_misere() {
        true => misere::valuation_within_reach(engine, position),
        false => valuation(engine, position).map(Some),
    };
    let at = position.only_part().and_then(|part| point_for_law(engine, part, position.is_misere()));
    let Some(at) = at.filter(|at| is_huge(engine, &at.coordinates)) else { return without_law(engine) };
    engine.outcome(position)?;
    if known_law(engine, &at, LawOf::Losses).is_none_or(|proved| proved.of() == LawOf::Values) {
        return without_law(engine);
    }
    hunt(engine, &at, LawOf::Values)?;
    if known_law(engine, &at, LawOf::Values).is_some() {
        return valuation(engine, position).map(Some);
    }
    let patience = if can_fill_box(engine, &at.coordinates) { PATIENCE_FOR_A_BOX } else { PATIENCE_FOR_A_VALUE };
    let limits = engine.limits.clone();
    match limits.attempt(patience, || without_unwinding(engine, |engine| valuation(engine, position))) {
        Err(problem) if problem.cause == Cause::Limit && limits.poll().is_ok() => Ok(None),
        value => Ok(value?),
    }
}

/// `None` if play can go round in a cycle.
pub(super) fn find_genus(engine: &mut Engine, position: &Position, effort: Effort) -> Haltable<Option<Genus>> {
    let normal = position.in_normal_play();
    let exponents = misere::exponents(engine, &normal.misere()?, effort)?;
    exponents.map(|exponents| Ok(Genus { value: engine.grundy(&normal)?, exponents })).transpose()
}

/// The length of play depends on the whole sum, and not only on its parts.
fn whole_positions(position: &Position) -> GraphMode {
    if position.is_misere() { GraphMode::Misere } else { GraphMode::Whole }
}

pub(super) fn find_remoteness(engine: &mut Engine, position: &Position) -> Haltable<i64> {
    let length = with_node(engine, whole_positions(position), position, |labelled, node, limits| {
        labelled.remoteness.of(node, &labelled.graph, position.is_misere(), limits)
    })?;
    let is_a_draw = || Problem::mistake(format!("{} is a draw, so its play has no length", brief(position)));
    Ok(length.ok_or_else(|| is_a_draw().help("ask `draws(P)` first"))?.moves as i64)
}

pub(super) fn find_shortest(engine: &mut Engine, position: &Position) -> Haltable<List> {
    let play = shortest_play(engine, position, Ends::Any)?.ok_or_else(|| {
        Problem::mistake(format!("no play from {} ever ends", brief(position)))
            .help("a play ends at a position with no move; see `end if`")
    })?;
    Ok(List::collect(play.into_iter().map(|played| played.after.into()), &engine.limits)?)
}

/// The positions without a move at which a play may stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ends {
    Any,
    /// Not those at which a player alone is stuck.
    Aims,
}

/// Whether a position without a move falls short of its aim: it is one part, whose game has `end if` and none holds.
pub(super) fn is_stuck(engine: &mut Engine, position: &Position) -> Haltable<bool> {
    let Some(part) = position.only_part() else { return Ok(false) };
    let game = engine.world.game(part.game.id).clone();
    Ok(!game.ends.is_empty() && !Interpreter::new(engine, &part.borrowed(), game.slots).has_ended(&game)?)
}

/// Searches packed positions breadth first, and then plays the way that it has found again in the user's terms.
pub(super) fn shortest_play(engine: &mut Engine, position: &Position, ends: Ends) -> Haltable<Option<Vec<Played>>> {
    let (mode, mut graph) = (whole_positions(position), MoveGraph::default());
    let Some(way) = with_builder(engine, mode, |builder| nodes_to_an_end(&mut graph, builder, position, ends))? else {
        return Ok(None);
    };
    let mut play: Vec<Played> = Vec::new();
    for next in way.into_iter().rev().skip(1) {
        let from = play.last().map_or(position, |last| &last.after).clone();
        let _ = each_move_of(engine, &from, &mut |engine, run, action| {
            let tried = Played::new(&from, run, action)?;
            if with_builder(engine, mode, |builder| builder.node_of(&mut graph, &tried.after))? != next {
                return Ok(Continue(()));
            }
            Ok(Break(engine.limits.push(&mut play, tried)?))
        })?;
    }
    Ok(Some(play))
}

/// The nodes of a shortest play, from its end back to `position`.
fn nodes_to_an_end(
    graph: &mut MoveGraph,
    builder: &mut GraphBuilder,
    position: &Position,
    ends: Ends,
) -> Fallible<Option<Vec<NodeId>>> {
    let (root, mut key) = (builder.node_of(graph, position)?, Vec::new());
    // Nodes are numbered as they are met, which is the order in which to take them.
    let (mut parents, mut node) = (vec![root], 0);
    while (node as usize) < graph.len() {
        graph.expand(node, builder, &mut key)?;
        builder.limits().resize(&mut parents, graph.len(), node)?;
        if graph.successors(node).len() == 0 && (ends == Ends::Any || !builder.ask_about(graph.key(node), is_stuck)?) {
            let parent = |&node: &NodeId| (node != root).then(|| parents[node as usize]);
            return Ok(Some(std::iter::successors(Some(node), parent).collect()));
        }
        node += 1;
    }
    Ok(None)
}
