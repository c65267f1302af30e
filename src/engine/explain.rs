//! Gathers what `solve` and `explain` say about a position.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use itertools::Itertools;

use super::Machine;
use super::results::*;
use crate::builtins::{Solver, games};
use crate::problem::Fallible;
use crate::value::{Part, Position};

const MAX_LISTED_MOVES: usize = 1000;
const MAX_LISTED_NIM_HEAP: i64 = 16;
const MAX_TERMS: u64 = 8;

impl Machine {
    pub(super) fn solution(&mut self, position: &Position) -> Fallible<Solution> {
        let valuation = self.valuation(position)?;
        let mut parts = Vec::new();
        for run in position.runs() {
            parts.push((run.clone(), self.valuation(&run.part.clone().into())?));
        }
        let (mut winning_moves, mut more_moves) = (Vec::new(), 0);
        let _ = self.each_winning_move(position, &mut |_, run, action| {
            if winning_moves.len() == MAX_LISTED_MOVES {
                more_moves += 1;
            } else {
                let after = position.replacing(run, 0, &action.result)?;
                winning_moves.push(Played { part: position.runs()[run].part.clone(), action, after });
            }
            Ok(Continue(()))
        })?;
        Ok(Solution {
            position: position.clone(),
            valuation,
            outcome: self.outcome(position)?,
            parts,
            winning_moves,
            more_moves,
        })
    }

    pub(super) fn explanation(&mut self, position: &Position) -> Fallible<Explanation> {
        let solution = self.solution(position)?;
        let mut parts = Vec::new();
        for (run, valuation) in solution.parts.iter().unique_by(|(run, _)| &run.part) {
            parts.push(PartExplanation {
                part: run.part.clone(),
                valuation: valuation.clone(),
                reason: self.reason(&run.part)?,
            });
        }
        Ok(Explanation { solution, parts })
    }

    fn reason(&mut self, part: &Part) -> Fallible<Reason> {
        if part.game.id == games::NIM && part.arguments[0].int() > MAX_LISTED_NIM_HEAP {
            return Ok(Reason::NimHeap);
        }
        if part.game.id == games::DROP_OR_HOP && !self.settings.plain {
            return part.arguments[0].pebbles().report(&self.limits).map(Reason::Board);
        }
        let (mut options, mut more, mut values) = (Vec::new(), 0, BTreeSet::new());
        let _ = self.each_move(part, &mut |this, action| {
            let valuation = this.valuation(&action.result)?;
            if let Valuation::Grundy(value) = valuation {
                values.insert(value);
            }
            if options.len() == MAX_LISTED_MOVES {
                more += 1;
                return Ok(Continue(()));
            }
            let mut terms = Vec::new();
            for run in action.result.runs().iter().filter(|_| (2..=MAX_TERMS).contains(&action.result.part_count())) {
                terms.extend(std::iter::repeat_n(this.valuation(&run.part.clone().into())?, run.copies as usize));
            }
            options.push(ValuedMove { action, valuation, terms });
            Ok(Continue(()))
        })?;
        Ok(Reason::Options { options, more, values })
    }
}
