//! The game in which any amount from `least` to `most` may be taken from a heap.
//!
//! Cut the heaps into rounds of `least + most`, and each round into steps of `least`. A heap's value is the number of
//! its step. Its options lie from `least` to `most` below it. Those in its own round meet every earlier step, and not its
//! own. Those in the round before lie at least `least` further into that round than it does, and so in later steps.

use super::automata::Prover;
use super::induction::GameFormulas;
use super::numbering::FIRST_PROOF_VAR;
use super::term::{Claim, Term, any, number};
use crate::base::{Fallible, IntOp};

#[derive(Clone, Copy, Debug)]
pub struct IntervalTake {
    least: i128,
    most: i128,
}

impl GameFormulas {
    /// Whether the moves are just those of such a game, however they are written.
    pub fn interval_take(&self, prover: &mut Prover) -> Fallible<Option<IntervalTake>> {
        if self.parameters != 1 || self.moves.iter().any(|moves| moves.parts.len() != 1 || !moves.others.is_empty()) {
            return Ok(None);
        }
        let (heap, left) = (Term::Var(0), Term::Var(FIRST_PROOF_VAR));
        let leaves = |left: &Term| any(self.moves.iter().map(|moves| moves.such_that(moves.parts[0][0].equals(left))));
        let can_be_emptied = leaves(&number(0));
        let Some(&[least @ 1..=i128::MAX]) = prover.least(&can_be_emptied, &[0])?.as_deref() else { return Ok(None) };
        let is_too_large = number(least).below(&heap).and(&can_be_emptied.negated());
        let Some(&[beyond]) = prover.least(&is_too_large, &[0])?.as_deref() else { return Ok(None) };
        let is_in_interval = left.plus(least).at_most(&heap).and(&heap.below(&left.plus(beyond)));
        let differs = prover.is_possible(&leaves(&left).same_as(&is_in_interval).negated())?;
        Ok((!differs).then_some(IntervalTake { least, most: beyond - 1 }))
    }
}

impl IntervalTake {
    /// The Grundy value of the heap, which is variable 0.
    pub fn formula(&self) -> Term {
        Term::Var(0).op(IntOp::Remainder, &number(self.least + self.most)).op(IntOp::Divide, &number(self.least))
    }

    /// The claim that an option of `heap` has this value. It is linear, where the formula would divide by large numbers.
    pub fn option_has_value(&self, heap: i128, option: &Term, value: i128) -> Claim {
        let round = self.least + self.most;
        let in_round = |start: i128| {
            let first = start + value.min(round / self.least + 1) * self.least;
            number(first).at_most(option).and(&option.below(&number((first + self.least).min(start + round))))
        };
        let own_start = heap - heap % round;
        any([own_start, own_start - round].map(in_round))
    }
}
