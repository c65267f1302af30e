//! The questions that programs and commands put to the solver.

use std::ops::ControlFlow::{Break, Continue};

use hashbrown::HashSet;

use super::Machine;
use super::results::Valuation;
use crate::builtins::{Outcome, Solver, games};
use crate::eval::{Flow, Move};
use crate::problem::{Fallible, Problem};
use crate::solve::search::Answer;
use crate::solve::{Values, Worth};
use crate::value::{List, ListBuilder, Part, Position, Value, brief};

/// Takes the index of the run that is moved in, and the move.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&mut Machine, usize, Move) -> Flow;

pub(super) fn outcome_of(answer: Answer) -> Outcome {
    if answer == Some(Worth::ZERO) { Outcome::Loss } else { Outcome::Win }
}

impl Machine {
    pub(super) fn valuation(&mut self, position: &Position) -> Fallible<Valuation> {
        self.worth(position).map(Valuation::from)
    }

    /// Visits the moves of each run once.
    pub(super) fn each_move_of(&mut self, position: &Position, visit: Visit) -> Flow {
        for (index, run) in position.runs().iter().enumerate() {
            if self.each_move(&run.part, &mut |this, action| visit(this, index, action))?.is_break() {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }

    /// Visits the winning moves of each run once. A move wins if it gives its part the value of all the others.
    pub(super) fn each_winning_move(&mut self, position: &Position, visit: Visit) -> Flow {
        if self.outcome(position)? != Outcome::Win {
            return Ok(Continue(()));
        }
        for (index, others) in self.worth_of_others(position)?.into_iter().enumerate() {
            let part = &position.runs()[index].part;
            let flow = match others {
                Worth::Grundy(target) if part.game.id == games::NIM => match nim_move(part, target)? {
                    Some(action) => visit(self, index, action)?,
                    None => Continue(()),
                },
                Worth::Grundy(target) => self.each_move(part, &mut |this, action| {
                    let wins = this.ask(&action.result, Values::only(target))? == Some(others);
                    if wins { visit(this, index, action) } else { Ok(Continue(())) }
                })?,
                Worth::SuddenWin => Continue(()),
            };
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(Continue(()))
    }

    /// For each run, the worth of the position without one of its parts.
    fn worth_of_others(&mut self, position: &Position) -> Fallible<Vec<Worth>> {
        if position.only_part().is_some() {
            return Ok(vec![Worth::ZERO]);
        }
        let runs = position.runs();
        let worths = runs.iter().map(|run| self.worth(&run.part.clone().into())).collect::<Fallible<Vec<_>>>()?;
        let mut others = vec![Worth::ZERO; runs.len()];
        for backwards in [false, true] {
            let mut passed = Worth::ZERO;
            for index in (0..runs.len()).map(|step| if backwards { runs.len() - 1 - step } else { step }) {
                others[index] = others[index].plus(passed, 1);
                passed = passed.plus(worths[index], runs[index].copies);
            }
        }
        let with_own_copies = |index: usize| match runs[index].copies {
            1 => others[index],
            copies => others[index].plus(worths[index], copies - 1),
        };
        Ok((0..runs.len()).map(with_own_copies).collect())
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

/// The move that leaves `target` stones in a Nim heap.
fn nim_move(heap: &Part, target: u64) -> Fallible<Option<Move>> {
    let (size, target) = (heap.arguments[0].int(), target as i64);
    let result = Part::new(&heap.game, &[&Value::Int(target)])?.into();
    Ok((target < size).then(|| Move {
        label: Some("take".into()),
        variables: vec![("k".into(), (size - target).into())],
        result,
    }))
}

impl Solver for Machine {
    fn grundy(&mut self, position: &Position) -> Fallible<i64> {
        match self.valuation(position)? {
            Valuation::Grundy(value) => Ok(value as i64),
            Valuation::SuddenWin => Err(Problem::mistake(format!("{} has no Grundy value", brief(position)))
                .help("it has a move that wins at once, whatever is added to it; ask `wins(P)` instead")),
        }
    }

    fn outcome(&mut self, position: &Position) -> Fallible<Outcome> {
        self.ask(position, Values::only(0)).map(outcome_of)
    }

    fn options(&mut self, position: &Position) -> Fallible<List> {
        for heap in position.runs().iter().filter(|run| run.part.game.id == games::NIM) {
            self.limits.reserve(heap.part.arguments[0].int(), 128)?;
        }
        self.positions_after(position, Self::each_move_of)
    }

    fn winning_moves(&mut self, position: &Position) -> Fallible<List> {
        self.positions_after(position, Self::each_winning_move)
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
