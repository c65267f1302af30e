//! Reads values and outcomes off the move graph by Smith's theory, which serves loopy and misère play alike.

use crate::base::Fallible;
use crate::engine::memo::{GraphMode, LabelledGraph};
use crate::engine::results::{Outcome, Valuation};
use crate::engine::state::Engine;
use crate::engine::strategy::retrograde::with_node;
use crate::language::value::Position;
use crate::math::solve::move_graph::NodeId;

pub(super) fn outcome_of(valuation: &Valuation) -> Outcome {
    match valuation {
        Valuation::Grundy(0) => Outcome::Loss,
        Valuation::Infinite(options) if !options.contains(&0) => Outcome::Draw,
        _ => Outcome::Win,
    }
}

pub(super) fn by_move_graph(engine: &mut Engine, position: &Position) -> Fallible<Valuation> {
    with_smith_labels(engine, position, |labelled, node| labelled.smith.valuation(&labelled.graph, node))
}

/// A position's component in its move graph, and its rank there.
pub(super) fn component_and_rank(engine: &mut Engine, position: &Position) -> Fallible<(u32, i64)> {
    with_smith_labels(engine, position, |labelled, node| {
        (labelled.graph.component_of(node), labelled.smith.rank(node).into())
    })
}

fn with_smith_labels<T>(
    engine: &mut Engine,
    position: &Position,
    read: impl FnOnce(&LabelledGraph, NodeId) -> T,
) -> Fallible<T> {
    let mode = if position.is_misere() { GraphMode::Misere } else { GraphMode::Parts };
    with_node(engine, mode, position, |labelled, node, limits| {
        labelled.smith.label_new_components(&labelled.graph, limits).map(|()| read(labelled, node))
    })
}
