//! Finds winning moves. In a sum, a move wins if it gives its part the value of all the others.

use std::ops::ControlFlow::{Break, Continue};

use itertools::Either::{self, Left, Right};

use super::found::{Found, VisitInPart, VisitInSum, nim_move, visit_all};
use super::law_moves::moves_by_law;
use super::misere_moves::misere_moves;
use super::smith::component_and_rank;
use super::values::valuation;
use crate::base::{Fallible, Haltable};
use crate::engine::results::Valuation;
use crate::engine::runtime::options::each_move;
use crate::engine::settings::Strategy;
use crate::engine::state::Engine;
use crate::engine::strategy::search::ask;
use crate::language::builtins::{Outcome, Solver, games};
use crate::language::eval::{Flow, Move};
use crate::language::value::{Part, Position};
use crate::math::pebbles;
use crate::math::solve::{PartValue, ValueMask};

fn pebble_move(part: &Part, action: pebbles::PebbleMove) -> Fallible<Move> {
    let (label, variables) = match action {
        pebbles::PebbleMove::Drop(v) => ("drop", vec![("v", v)]),
        pebbles::PebbleMove::Hop(u, v) => ("hop", vec![("u", u), ("v", v)]),
    };
    let variables = variables.into_iter().map(|(name, vertex)| (name.into(), i64::from(vertex).into())).collect();
    let after = part.arguments[0].pebbles().after(action)?.into();
    Ok(Move { label: Some(label.into()), variables, result: Part::new(&part.game, &[&after])?.into() })
}

/// Visits the winning moves of each run once. Where play can circle, these are the ones that make progress.
pub(super) fn each_winning_move(engine: &mut Engine, position: &Position, visit: VisitInSum) -> Flow {
    if engine.outcome(position)? != Outcome::Win {
        return Ok(Continue(()));
    }
    if !engine.world.may_draw(position) {
        return each_move_to_a_loss(engine, position, visit);
    }
    let mut kept = Vec::new();
    let _ = each_move_to_a_loss(engine, position, &mut |engine, run, found| {
        let action = match found {
            Found::One(spell) => spell()?,
            // A game with a law has no cycle, so each of its moves leaves its component.
            Found::All(moves) => {
                return Ok(Continue(engine.limits.push(&mut kept, ((run, Right(moves.clone())), None))?));
            }
        };
        let (before, after) = match position.is_misere() {
            true => (position.clone(), position.replacing(run, 0, &action.result)?),
            false => (position.runs()[run].part.clone().into(), action.result.clone()),
        };
        let (before, after) = (component_and_rank(engine, &before)?, component_and_rank(engine, &after)?);
        let change = (before.0 == after.0).then_some(after.1 - before.1);
        Ok(Continue(engine.limits.push(&mut kept, ((run, Left(action)), change))?))
    })?;
    // The move graph stops at a sudden win, and so cannot tell whether another move from there comes back.
    let wins_at_once = |moves: &Either<Move, _>| matches!(moves, Left(action) if action.result.is_win());
    if kept.iter().any(|((_, moves), _)| wins_at_once(moves)) {
        kept.retain(|((_, moves), _)| wins_at_once(moves));
    }
    for (run, moves) in making_progress(kept) {
        let flow = match moves {
            Left(action) => visit(engine, run, Found::One(&|| Ok(action.clone())))?,
            Right(moves) => visit(engine, run, Found::All(&moves))?,
        };
        if flow.is_break() {
            return Ok(flow);
        }
    }
    Ok(Continue(()))
}

fn each_move_to_a_loss(engine: &mut Engine, position: &Position, visit: VisitInSum) -> Flow {
    let others = if position.is_misere() { Vec::new() } else { values_of_others(engine, position)? };
    for (index, run) in position.runs().iter().enumerate() {
        let visit = &mut |engine: &mut Engine, found: Found| visit(engine, index, found);
        let flow = match others.get(index) {
            None => misere_moves(engine, position, index, visit)?,
            Some(&Valuation::Grundy(target)) => moves_to_value(engine, &run.part, target, visit)?,
            Some(_) if valuation(engine, &run.part.clone().into())? != Valuation::SuddenWin => Continue(()),
            Some(_) => each_move(engine, &run.part, &mut |engine, action| {
                if action.result.is_win() {
                    visit(engine, Found::One(&|| Ok(action.clone())))
                } else {
                    Ok(Continue(()))
                }
            })?,
        };
        if flow.is_break() {
            return Ok(flow);
        }
    }
    Ok(Continue(()))
}

fn moves_to_value(engine: &mut Engine, part: &Part, target: u64, visit: VisitInPart) -> Flow {
    if let Some(moves) = moves_by_law(engine, part, false, target)? {
        return visit_all(engine, &moves, visit);
    }
    match part.game.id {
        games::NIM if (target as i64) < part.arguments[0].int() => {
            visit(engine, Found::One(&|| nim_move(part, target as i64)))
        }
        games::NIM => Ok(Continue(())),
        games::DROP_OR_HOP if engine.may_use(Strategy::Theorem) => {
            for action in part.arguments[0].pebbles().moves_to(target, &engine.limits)? {
                if visit(engine, Found::One(&|| pebble_move(part, action)))?.is_break() {
                    return Ok(Break(()));
                }
            }
            Ok(Continue(()))
        }
        _ => each_move(engine, part, &mut |engine, action| {
            let wins = match &action.result {
                result if result.is_win() => true,
                result if engine.world.may_draw(result) => valuation(engine, result)? == Valuation::Grundy(target),
                result => ask(engine, result, ValueMask::only(target))? == Some(PartValue::Grundy(target)),
            };
            if wins { visit(engine, Found::One(&|| Ok(action.clone()))) } else { Ok(Continue(())) }
        }),
    }
}

/// For each run, the value of the position without one of its parts.
fn values_of_others(engine: &mut Engine, position: &Position) -> Haltable<Vec<Valuation>> {
    if position.only_part().is_some() {
        return Ok(vec![Valuation::ZERO]);
    }
    let runs = position.runs();
    let values = runs.iter().map(|run| valuation(engine, &run.part.clone().into())).collect::<Haltable<Vec<_>>>()?;
    let mut others: Vec<Valuation> =
        runs.iter().zip(&values).map(|(run, own)| Valuation::ZERO.plus(own, run.copies - 1)).collect();
    for backwards in [false, true] {
        let mut passed = Valuation::ZERO;
        for index in (0..runs.len()).map(|step| if backwards { runs.len() - 1 - step } else { step }) {
            others[index] = others[index].plus(&passed, 1);
            passed = passed.plus(&values[index], runs[index].copies);
        }
    }
    Ok(others)
}

/// Picks, from moves that keep a win, those that cannot be part of a cycle. Each comes with how it changes the rank. A move
/// that leaves its component has `None`, and a play has only so many of those. Failing one, the greatest fall in rank is
/// safe: it is at least as great as the rise that the opponent has just made.
fn making_progress<T>(moves: Vec<(T, Option<i64>)>) -> impl Iterator<Item = T> {
    let best = moves.iter().map(|(_, change)| *change).min();
    moves.into_iter().filter(move |(_, change)| Some(*change) == best).map(|(action, _)| action)
}
