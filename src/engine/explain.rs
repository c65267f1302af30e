//! Gathers what `solve` and `explain` say about a position.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use itertools::Itertools;

use super::Machine;
use super::player::played;
use super::results::*;
use super::winning::Found;
use crate::base::Fallible;
use crate::language::builtins::{Solver, games};
use crate::language::value::{Position, Run, brief};

const MAX_LISTED_MOVES: usize = 1000;
const MAX_LISTED_LONG_MOVES: usize = 20;
/// Of each rule, in a huge part.
const MAX_LISTED_HUGE_MOVES: u128 = 8;
const MAX_LISTED_NIM_HEAP: i64 = 16;
const MAX_TERMS: u64 = 8;

impl Machine {
    pub(super) fn solution(&mut self, position: &Position) -> Fallible<Solution> {
        let valuation = self.valuation(position)?;
        let mut parts = Vec::new();
        // In misère play, the parts have no values of their own.
        for run in position.runs().iter().filter(|_| !position.is_misere()) {
            parts.push((run.clone(), self.valuation(&run.part.clone().into())?));
        }
        let (mut winning_moves, mut more_moves, mut some_moves_only) = (Vec::new(), 0u64, false);
        let most = if brief(position).ends_with('…') { MAX_LISTED_LONG_MOVES } else { MAX_LISTED_MOVES };
        let _ = self.each_winning_move(position, &mut |this, run, found| {
            let is_huge = this.is_huge_part(&position.runs()[run].part);
            let (rule_ends, most_of_a_rule) = match &found {
                Found::All(moves) if is_huge => (&moves.rule_ends[..], MAX_LISTED_HUGE_MOVES),
                _ => (&[found.len()][..], u64::MAX.into()),
            };
            for (&start, &end) in [&0].into_iter().chain(rule_ends).tuple_windows() {
                let shown = (end - start).min(most_of_a_rule);
                let listed = shown.min((most - winning_moves.len()) as u128);
                for index in start..start + listed {
                    winning_moves.push(played(position, run, found.get(index)?)?);
                }
                more_moves = more_moves.saturating_add((shown - listed) as u64);
                some_moves_only |= shown < end - start;
            }
            Ok(Continue(()))
        })?;
        let mut laws = Vec::new();
        for run in position.runs().iter().filter(|_| !position.is_misere()) {
            laws.extend(self.law_used_for(&run.part).map(|(game, law)| format!("{game}: {law}")));
        }
        // The result itself says this.
        self.notes.retain(|note| !laws.contains(note));
        let laws = laws.into_iter().unique().collect();
        let genus = if position.is_misere() { self.find_genus(position)? } else { None };
        let (convention, outcome) = (self.convention(position), self.outcome(position)?);
        Ok(Solution {
            position: position.clone(),
            convention,
            valuation,
            genus,
            outcome,
            parts,
            winning_moves,
            more_moves,
            some_moves_only,
            laws,
        })
    }

    pub(super) fn explanation(&mut self, position: &Position) -> Fallible<Explanation> {
        let solution = self.solution(position)?;
        let mut parts = Vec::new();
        for (run, valuation) in solution.parts.iter().unique_by(|(run, _)| &run.part) {
            parts.push(PartExplanation {
                part: run.part.clone().into(),
                valuation: valuation.clone(),
                reason: self.reason(&run.part.clone().into())?,
            });
        }
        if position.is_misere() {
            parts.push(PartExplanation {
                part: position.clone(),
                valuation: solution.valuation.clone(),
                reason: self.reason(position)?,
            });
        }
        Ok(Explanation { solution, parts })
    }

    /// `position` is one part, or a whole misère position.
    fn reason(&mut self, position: &Position) -> Fallible<Reason> {
        if let Some(part) = position.only_part().filter(|_| !position.is_misere())
            && let Some((_, law)) = self.law_used_for(part)
            && (self.is_huge_part(part) || self.moves_by_formula(part)?.is_some())
        {
            return Ok(Reason::Law(law));
        }
        let is_large_heap =
            |run: &Run| run.part.game.id == games::NIM && run.part.arguments[0].int() > MAX_LISTED_NIM_HEAP;
        match position.only_part() {
            _ if position.is_misere() && self.by_bouton(position).is_none() => {}
            _ if position.runs().iter().any(is_large_heap) => return Ok(Reason::NimHeap),
            Some(part) if part.game.id == games::DROP_OR_HOP && !self.settings.plain => {
                return part.arguments[0].pebbles().report(&self.limits).map(Reason::Board);
            }
            _ => {}
        }
        let (mut options, mut more, mut values) = (Vec::new(), 0, BTreeSet::new());
        let _ = self.each_move_of(position, &mut |this, run, action| {
            let action = Move { result: position.replacing(run, 0, &action.result)?, ..action };
            let valuation = this.valuation(&action.result)?;
            if let Valuation::Grundy(value) = valuation {
                values.insert(value);
            }
            if options.len() == MAX_LISTED_MOVES {
                more += 1;
                return Ok(Continue(()));
            }
            let mut terms = Vec::new();
            for run in action
                .result
                .runs()
                .iter()
                .filter(|_| !position.is_misere() && (2..=MAX_TERMS).contains(&action.result.part_count()))
            {
                terms.extend(std::iter::repeat_n(this.valuation(&run.part.clone().into())?, run.copies as usize));
            }
            options.push(ValuedMove { action, valuation, terms });
            Ok(Continue(()))
        })?;
        Ok(Reason::Options { options, more, values })
    }
}
