//! The form in which winning moves are handed to whoever has asked for them.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use super::chosen_moves::ChosenMoves;
use crate::base::Fallible;
use crate::engine::state::Engine;
use crate::language::eval::{Flow, Move};
use crate::language::value::{Part, Value};

pub(super) enum Found<'a> {
    /// The function spells the move out, which is costly on a huge board.
    One(&'a dyn Fn() -> Fallible<Move>),
    /// All the winning moves of a part, which may be too many to list.
    All(&'a Arc<ChosenMoves>),
}

/// The visitor is given the index of the run that is moved in.
pub(super) type VisitInSum<'a> = &'a mut dyn FnMut(&mut Engine, usize, Found) -> Flow;

pub(super) type VisitInPart<'a> = &'a mut dyn FnMut(&mut Engine, Found) -> Flow;

impl Found<'_> {
    pub fn len(&self) -> u128 {
        if let Found::All(moves) = self { moves.len() } else { 1 }
    }

    pub fn get(&self, index: u128) -> Fallible<Move> {
        match self {
            Found::One(spell) => spell(),
            Found::All(moves) => Ok(moves.get(index)),
        }
    }
}

pub(super) fn visit_all(engine: &mut Engine, moves: &Arc<ChosenMoves>, visit: VisitInPart) -> Flow {
    if moves.len() == 0 { Ok(Continue(())) } else { visit(engine, Found::All(moves)) }
}

/// The move that leaves `target` stones in a Nim heap.
pub(super) fn nim_move(heap: &Part, target: i64) -> Fallible<Move> {
    let variables = vec![("k".into(), (heap.arguments[0].int() - target).into())];
    Ok(Move { label: Some("take".into()), variables, result: Part::new(&heap.game, &[&Value::Int(target)])?.into() })
}
