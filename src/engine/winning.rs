//! Finds winning moves. In a sum, a move wins if it gives its part the value of all the others.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use itertools::Either::{self, Left, Right};

use super::Machine;
use super::chosen_moves::ChosenMoves;
use super::endings::making_progress;
use super::results::Valuation;
use crate::base::Fallible;
use crate::language::builtins::{Outcome, Solver, games};
use crate::language::eval::{Flow, Move};
use crate::language::value::{Part, Position, Value};
use crate::math::pebbles;
use crate::math::solve::{PartValue, ValueMask};

pub(super) enum Found<'a> {
    /// A way to spell the move out, which on a huge board is costly.
    One(&'a dyn Fn() -> Fallible<Move>),
    /// All the winning moves of a part, which may be too many to list.
    All(&'a Arc<ChosenMoves>),
}

/// Takes the index of the run that is moved in.
pub(super) type VisitLazily<'a> = &'a mut dyn FnMut(&mut Machine, usize, Found) -> Flow;

type VisitInPart<'a> = &'a mut dyn FnMut(&mut Machine, Found) -> Flow;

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

/// The move that leaves `target` stones in a Nim heap.
pub fn nim_move(heap: &Part, target: i64) -> Fallible<Move> {
    let variables = vec![("k".into(), (heap.arguments[0].int() - target).into())];
    Ok(Move { label: Some("take".into()), variables, result: Part::new(&heap.game, &[&Value::Int(target)])?.into() })
}

fn pebble_move(part: &Part, action: pebbles::PebbleMove) -> Fallible<Move> {
    let (label, variables) = match action {
        pebbles::PebbleMove::Drop(v) => ("drop", vec![("v", v)]),
        pebbles::PebbleMove::Hop(u, v) => ("hop", vec![("u", u), ("v", v)]),
    };
    let variables = variables.into_iter().map(|(name, vertex)| (name.into(), i64::from(vertex).into())).collect();
    let after = part.arguments[0].pebbles().after(action)?.into();
    Ok(Move { label: Some(label.into()), variables, result: Part::new(&part.game, &[&after])?.into() })
}

impl Machine {
    /// Visits the winning moves of each run once. Where play can circle, these are the ones that make progress.
    pub(super) fn each_winning_move(&mut self, position: &Position, visit: VisitLazily) -> Flow {
        if self.outcome(position)? != Outcome::Win {
            return Ok(Continue(()));
        }
        if !self.may_draw(position) {
            return self.each_move_to_a_loss(position, visit);
        }
        let mut kept = Vec::new();
        let _ = self.each_move_to_a_loss(position, &mut |this, run, found| {
            let action = match found {
                Found::One(spell) => spell()?,
                // A game with a law has no cycle, so each of its moves leaves its component.
                Found::All(moves) => {
                    return this.limits.push(&mut kept, ((run, Right(moves.clone())), None)).map(Continue);
                }
            };
            let (before, after) = match position.is_misere() {
                true => (position.clone(), position.replacing(run, 0, &action.result)?),
                false => (position.runs()[run].part.clone().into(), action.result.clone()),
            };
            let (before, after) = (this.standing(&before)?, this.standing(&after)?);
            let change = (before.0 == after.0).then_some(after.1 - before.1);
            this.limits.push(&mut kept, ((run, Left(action)), change)).map(Continue)
        })?;
        // The web stops at a sudden win, and so cannot tell whether another move from there comes back.
        let wins_at_once = |moves: &Either<Move, _>| matches!(moves, Left(action) if action.result.is_win());
        if kept.iter().any(|((_, moves), _)| wins_at_once(moves)) {
            kept.retain(|((_, moves), _)| wins_at_once(moves));
        }
        for (run, moves) in making_progress(kept) {
            let flow = match moves {
                Left(action) => visit(self, run, Found::One(&|| Ok(action.clone())))?,
                Right(moves) => visit(self, run, Found::All(&moves))?,
            };
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(Continue(()))
    }

    fn each_move_to_a_loss(&mut self, position: &Position, visit: VisitLazily) -> Flow {
        let others = if position.is_misere() { Vec::new() } else { self.values_of_others(position)? };
        for (index, run) in position.runs().iter().enumerate() {
            let visit = &mut |this: &mut Self, found: Found| visit(this, index, found);
            let flow = match others.get(index) {
                None => self.misere_moves(position, index, visit)?,
                Some(&Valuation::Grundy(target)) => self.moves_to_value(&run.part, target, visit)?,
                Some(_) if self.valuation(&run.part.clone().into())? != Valuation::SuddenWin => Continue(()),
                Some(_) => self.each_move(&run.part, &mut |this, action| {
                    if action.result.is_win() {
                        visit(this, Found::One(&|| Ok(action.clone())))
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

    fn moves_to_value(&mut self, part: &Part, target: u64, visit: VisitInPart) -> Flow {
        if let Some(moves) = self.moves_by_law(part, target)? {
            return if moves.len() == 0 { Ok(Continue(())) } else { visit(self, Found::All(&moves)) };
        }
        match part.game.id {
            games::NIM if (target as i64) < part.arguments[0].int() => {
                visit(self, Found::One(&|| nim_move(part, target as i64)))
            }
            games::NIM => Ok(Continue(())),
            games::DROP_OR_HOP if !self.settings.plain => {
                for action in part.arguments[0].pebbles().moves_to(target, &self.limits)? {
                    if visit(self, Found::One(&|| pebble_move(part, action)))?.is_break() {
                        return Ok(Break(()));
                    }
                }
                Ok(Continue(()))
            }
            _ => self.each_move(part, &mut |this, action| {
                let wins = match &action.result {
                    result if result.is_win() => true,
                    result if this.may_draw(result) => this.valuation(result)? == Valuation::Grundy(target),
                    result => this.ask(result, ValueMask::only(target))? == Some(PartValue::Grundy(target)),
                };
                if wins { visit(this, Found::One(&|| Ok(action.clone()))) } else { Ok(Continue(())) }
            }),
        }
    }

    fn misere_moves(&mut self, position: &Position, run: usize, visit: VisitInPart) -> Flow {
        let part = &position.runs()[run].part;
        let mut offer =
            |this: &mut Self, action: Move| match this.outcome(&position.replacing(run, 0, &action.result)?)? {
                Outcome::Loss => visit(this, Found::One(&|| Ok(action.clone()))),
                _ => Ok(Continue(())),
            };
        let Some((sum, _)) = self.by_bouton(position) else { return self.each_move(part, &mut offer) };
        // A lost position has the xor 0 or 1.
        let (heap, balancing) = (part.arguments[0].int(), part.arguments[0].int() ^ sum as i64);
        for target in [balancing | 1, balancing & !1].into_iter().filter(|&target| target < heap) {
            if offer(self, nim_move(part, target)?)?.is_break() {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }

    /// For each run, the value of the position without one of its parts.
    fn values_of_others(&mut self, position: &Position) -> Fallible<Vec<Valuation>> {
        if position.only_part().is_some() {
            return Ok(vec![Valuation::ZERO]);
        }
        let runs = position.runs();
        let values = runs.iter().map(|run| self.valuation(&run.part.clone().into())).collect::<Fallible<Vec<_>>>()?;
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
}
