//! The periodicity theorem of Guy and Smith.

use super::automata::Prover;
use super::induction::{GameFormulas, Moves};
use super::numbering::FIRST_PROOF_VAR;
use super::term::{Claim, Term, all, any, exists, number, total};
use crate::base::{Fallible, IntOp, saturating_usize};

/// The values of a take-and-break game repeat with this length from this heap on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub start: usize,
    pub length: usize,
    /// The most that a move removes.
    pub reach: usize,
}

/// A heap game that removes at most `reach`, and whose moves depend on nothing but the amount.
pub struct TakeAndBreak {
    pub reach: u64,
    pub splits: bool,
}

impl GameFormulas {
    /// Whether the periodicity theorem of Guy and Smith applies. That is read from what the moves are, however they are
    /// written: with empty heaps left out, the same amounts must be allowed from every heap, in every way.
    pub fn take_and_break(&self, prover: &mut Prover) -> Fallible<Option<TakeAndBreak>> {
        if self.parameters != 1 || self.moves.iter().any(|moves| moves.parts.len() > 2 || !moves.others.is_empty()) {
            return Ok(None);
        }
        let ([heap, a, b, amount], zero) =
            ([0, FIRST_PROOF_VAR, FIRST_PROOF_VAR + 1, FIRST_PROOF_VAR + 2].map(Term::Var), number(0));
        let leads_to = |moves: &Moves| {
            let [x, y] = [0, 1].map(|index| moves.parts.get(index).map_or(number(0), |part| part[0].clone()));
            moves.such_that(any([x.equals(&a).and(&y.equals(&b)), x.equals(&b).and(&y.equals(&a))]))
        };
        let is_move = any(self.moves.iter().map(leads_to));
        let takes = heap.equals(&total(&[a.clone(), b.clone(), amount.clone()]));
        let heaps_left = [
            a.equals(&zero).and(&b.equals(&zero)),
            zero.below(&a).and(&b.equals(&zero)),
            zero.below(&a).and(&zero.below(&b)),
        ];
        let allows = |kind: &Claim| {
            exists(&[0, FIRST_PROOF_VAR, FIRST_PROOF_VAR + 1], all([is_move.clone(), takes.clone(), kind.clone()]))
        };
        let irregular =
            any(heaps_left.iter().map(|kind| all([allows(kind), takes.clone(), kind.clone(), is_move.negated()])));
        let fails_to_shrink = is_move.and(&any([heap.below(&a.op(IntOp::Add, &b)), heap.equals(&a)]));
        if prover.is_possible(&fails_to_shrink)? || prover.is_possible(&irregular)? {
            return Ok(None);
        }
        let takes_more = exists(
            &[0, FIRST_PROOF_VAR, FIRST_PROOF_VAR + 1],
            is_move.and(&total(&[a.clone(), b.clone(), amount]).below(&heap)),
        );
        let reach =
            prover.least(&takes_more.negated(), &[FIRST_PROOF_VAR + 2])?.and_then(|reach| u64::try_from(reach[0]).ok());
        let splits = prover.is_possible(&is_move.and(&heaps_left[2]))?;
        Ok(reach.map(|reach| TakeAndBreak { reach, splits }))
    }
}

impl TakeAndBreak {
    /// The least period that the values from heap 0 prove to go on for ever.
    pub fn proved_period(&self, values: &[i64]) -> Option<Period> {
        let reach = saturating_usize(self.reach);
        let agreement = crate::math::numbers::agreement_from_end(values, values.len() / 2);
        let proves = |&(start, period): &(usize, usize)| {
            let start = start.max(1);
            (if self.splits { 2 * start + period } else { start }).saturating_add(reach).saturating_add(period)
                <= values.len()
        };
        let mut periods = (1..agreement.len()).map(|period| (values.len() - period - agreement[period], period));
        periods.find(proves).map(|(start, length)| Period { start, length, reach })
    }
}
