//! The questions that programs and commands put to the solver.

use std::ops::ControlFlow::{Break, Continue};

use hashbrown::HashSet;

use super::Machine;
use super::results::Valuation;
use crate::builtins::{Outcome, Solver, games};
use crate::eval::{Flow, Move};
use crate::problem::{Fallible, Problem};
use crate::solve::{Values, Worth};
use crate::value::{List, ListBuilder, Position, Value, brief};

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

    /// The position after each move that `source` visits, for each copy of the part in turn.
    fn positions_after(
        &mut self,
        position: &Position,
        source: fn(&mut Self, &Position, Visit) -> Flow,
    ) -> Fallible<List> {
        let mut results: Vec<(usize, Position)> = Vec::new();
        let _ = source(self, position, &mut |this, run, action| {
            this.limits.grow(&mut results)?;
            results.push((run, action.result));
            Ok(Continue(()))
        })?;
        let mut list = ListBuilder::default();
        for of_run in results.chunk_by(|a, b| a.0 == b.0) {
            let copies = position.runs()[of_run[0].0].copies;
            self.limits.reserve(copies.saturating_mul(of_run.len() as u64), 128)?;
            for (copy, (run, result)) in (0..copies).flat_map(|copy| of_run.iter().map(move |result| (copy, result))) {
                list.push(position.replacing(*run, copy, result)?.into(), &self.limits)?;
            }
        }
        Ok(list.finish())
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
            return Ok(if self.ask(position, Values::only(0))? == Some(Worth::ZERO) {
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
        for heap in position.runs().iter().filter(|run| run.part.game.id == games::NIM) {
            self.limits.reserve(heap.part.arguments[0].int(), 128)?;
        }
        self.positions_after(position, Self::each_move_of)
    }

    fn winning_moves(&mut self, position: &Position) -> Fallible<List> {
        self.positions_after(position, |this, position, visit| {
            this.each_winning_move(position, &mut |this, run, spell| visit(this, run, spell()?))
        })
    }

    fn reachable(&mut self, position: &Position) -> Fallible<List> {
        let mut found = vec![position.clone()];
        let mut seen: HashSet<Position> = HashSet::from([position.sorted()?]);
        let mut next = 0;
        while let Some(from) = found.get(next).cloned() {
            next += 1;
            let _ = self.each_move_of(&from, &mut |this, run, action| {
                let after = from.replacing(run, 0, &action.result)?;
                if seen.insert(after.sorted()?) {
                    this.limits.grow(&mut found)?;
                    found.push(after);
                }
                Ok(Continue(()))
            })?;
        }
        List::collect(found.into_iter().map(Value::from), &self.limits)
    }
}
