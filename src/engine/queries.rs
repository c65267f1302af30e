//! The questions that programs and commands put to the solver.

use std::ops::ControlFlow::{Break, Continue};

use hashbrown::HashSet;

use super::Machine;
use super::move_list::{MoveList, Selection};
use super::results::Valuation;
use super::winning::Found;
use crate::base::{Fallible, Problem};
use crate::language::builtins::{Outcome, Solver};
use crate::language::eval::{Flow, Move};
use crate::language::value::{List, Position, Run, Value, brief};
use crate::math::solve::{PartValue, ValueMask};

/// Takes the index of the run that is moved in, and the move.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&mut Machine, usize, Move) -> Flow;

impl Machine {
    /// Visits the moves of each run once.
    pub(super) fn each_move_of(&mut self, position: &Position, visit: Visit) -> Flow {
        for (index, run) in position.runs().iter().enumerate() {
            if self.each_move(&run.part, &mut |this, action| visit(this, index, action))?.is_break() {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }
}

impl Solver for Machine {
    fn grundy(&mut self, position: &Position) -> Fallible<i64> {
        match self.valuation(position)? {
            Valuation::Grundy(value) => Ok(value as i64),
            Valuation::SuddenWin => Err(Problem::mistake(format!("{} has no Grundy value", brief(position)))
                .help("it has a move that wins at once, whatever is added to it; ask `wins(P)` instead")),
            Valuation::Infinite(_) => {
                Err(Problem::mistake(format!("{} has no Grundy value: play may go on for ever", brief(position)))
                    .help("ask `wins(P)`, `loses(P)` or `draws(P)`; `solve` and `table` show its infinite value"))
            }
        }
    }

    fn outcome(&mut self, position: &Position) -> Fallible<Outcome> {
        if !position.is_misere() && !self.may_draw(position) {
            return Ok(if self.ask(position, ValueMask::only(0))? == Some(PartValue::ZERO) {
                Outcome::Loss
            } else {
                Outcome::Win
            });
        }
        Ok(match self.valuation(position)? {
            Valuation::Grundy(0) => Outcome::Loss,
            Valuation::Infinite(options) if !options.contains(&0) => Outcome::Draw,
            _ => Outcome::Win,
        })
    }

    fn genus(&mut self, position: &Position) -> Fallible<String> {
        self.find_genus(position)?.ok_or_else(|| {
            Problem::mistake(format!("{} has no genus: its play can go round in a cycle", brief(position)))
                .help("ask `wins(misere(P))` instead")
        })
    }

    fn remoteness(&mut self, position: &Position) -> Fallible<i64> {
        self.find_remoteness(position)
    }

    fn shortest(&mut self, position: &Position) -> Fallible<List> {
        self.find_shortest(position)
    }

    fn options(&mut self, position: &Position) -> Fallible<List> {
        let mut list = MoveList::new(position, Selection::Options);
        for (run, Run { part, .. }) in position.runs().iter().enumerate() {
            match self.moves_by_formula(part)? {
                Some(moves) => list.add_chosen(run, &moves, &self.limits)?,
                None => {
                    let _ = self.each_move(part, &mut |this, action| {
                        list.add(run, action.result, &this.limits).map(Continue)
                    })?;
                }
            }
        }
        list.finish(&self.limits)
    }

    fn winning_moves(&mut self, position: &Position) -> Fallible<List> {
        let mut list = MoveList::new(position, Selection::WinningMoves);
        let _ = self.each_winning_move(position, &mut |this, run, found| {
            match found {
                Found::One(spell) => list.add(run, spell()?.result, &this.limits),
                Found::All(moves) => list.add_chosen(run, moves, &this.limits),
            }
            .map(Continue)
        })?;
        list.finish(&self.limits)
    }

    fn reachable(&mut self, position: &Position) -> Fallible<List> {
        let mut found = vec![position.clone()];
        let mut seen: HashSet<Position> = HashSet::from([position.sorted()?]);
        let mut next = 0;
        while let Some(from) = found.get(next).cloned() {
            next += 1;
            let _ = self.each_move_of(&from, &mut |this, run, action| {
                let after = from.replacing(run, 0, &action.result)?;
                this.limits.grow(&mut seen, 1)?;
                if seen.insert(after.sorted()?) {
                    this.limits.push(&mut found, after)?;
                }
                Ok(Continue(()))
            })?;
        }
        List::collect(found.into_iter().map(Value::from), &self.limits)
    }
}
