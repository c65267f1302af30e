//! Translates what can be said about counts of digits: their residues, how they compare with constants, and how the
//! places of two digits compare.

use itertools::Itertools;

use super::automaton::too_large;
use super::formula::FirstOrder;
use super::relations::{self, Reduction, WhichTerm};
use super::translation::{LinearCase, Quantity, Sum, Translator, beyond_automata, holds, outputs};
use crate::base::{Fallible, IntOp, saturating_usize};
use crate::math::laws::functions::{DigitTally, NumberFunction};
use crate::math::laws::linear::LinearForm;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Claim, Term, Var, choose, number};

/// The tallies of one sum may be told apart in this many ways.
const MAX_COMBINATIONS: usize = 300;
/// Two places may be this far apart.
const MAX_PLACE_GAP: i128 = 64;

/// The variables that are added into an exponent.
pub(super) fn exponents_of(claim: &Claim) -> Vec<Var> {
    let of = |term: &Term| match term {
        Term::Binary(IntOp::Power | IntOp::ShiftLeft, _, exponent) => {
            exponent.parts().vars().filter(|&var| exponent.factor_of(var).is_some_and(|factor| factor != 0)).collect()
        }
        _ => Vec::new(),
    };
    claim.parts().terms().flat_map(of).unique().collect()
}

pub(super) fn is_power_of_two(var: Var) -> FirstOrder {
    let is_zero = FirstOrder::linear(LinearForm::atom(var), true);
    FirstOrder::all([is_zero.negated(), holds(relations::term(Numeration::BINARY, WhichTerm::Lowest), &[var, var])])
}

impl Translator {
    /// Gives 2 to the power of a digit's place. The track is read as it stands, even if it is that of an exponent.
    fn weight_of_place(&self, tally: &DigitTally, var: Var) -> Term {
        let n = Term::Var(var);
        match tally {
            DigitTally::TrailingZeros => NumberFunction::LowestTerm(Numeration::BINARY).of(&n),
            _ => {
                choose(n.equals(&number(0)), number(1), NumberFunction::HighestTerm(Numeration::BINARY).of(&n).times(2))
            }
        }
    }

    /// Runs `work` on terms whose variables stand for their tracks.
    fn on_tracks<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let exponents = std::mem::take(&mut self.exponents);
        let result = work(self);
        self.exponents = exponents;
        result
    }

    /// The cases of `factor` times 2 to the power of a sum, which must be one place and a constant.
    pub fn power_of_two(&mut self, exponent: &Sum, factor: i128) -> Fallible<Vec<LinearCase>> {
        match &exponent.atoms[..] {
            [(Quantity::Tally(tally, var), 1)] if tally.is_place() && exponent.constant.abs() <= MAX_PLACE_GAP => {
                let shift = if exponent.constant < 0 { IntOp::ShiftRight } else { IntOp::ShiftLeft };
                let power = self.weight_of_place(tally, *var).op(shift, &number(exponent.constant.abs()));
                self.on_tracks(|this| this.flatten(&power.times(factor)))
            }
            _ => Err(beyond_automata("a power of 2 with this exponent")),
        }
    }

    /// Does the work of `atom` for a sum with a tally in it.
    pub fn compare_tallies(&mut self, sum: &Sum, is_equation: bool) -> Fallible<FirstOrder> {
        let by_sign = sum.atoms.iter().sorted_by_key(|(_, factor)| *factor).collect_vec();
        match by_sign[..] {
            [(Quantity::Tally(right, b), -1), (Quantity::Tally(left, a), 1)]
                if left.is_place() && right.is_place() && sum.constant.abs() <= MAX_PLACE_GAP =>
            {
                let low = self.weight_of_place(left, *a).times(1i128 << sum.constant.max(0));
                let high = self.weight_of_place(right, *b).times(1i128 << -sum.constant.min(0));
                self.on_tracks(|this| this.compare(&low, &high, is_equation))
            }
            _ if sum.atoms.iter().any(|(quantity, _)| matches!(quantity, Quantity::Var(_))) => {
                Err(beyond_automata("a count of digits beside an unbounded number"))
            }
            // Once one of them is beyond the constant, the sign of the sum is settled.
            _ if by_sign.iter().map(|(_, factor)| factor.signum()).all_equal() => {
                let most = i64::try_from(sum.constant.abs() + 1).map_err(|_| too_large())?;
                let way = |case: &LinearCase| Ok(case.close(self.atom(&case.sum, is_equation)?));
                Ok(FirstOrder::any(
                    reduced(sum, Reduction::AtMost(most))?.iter().map(way).collect::<Fallible<Vec<_>>>()?,
                ))
            }
            _ => Err(beyond_automata("the difference of two counts of digits")),
        }
    }
}

/// Cases with no tally, whose sums have the same residue as this one.
pub(super) fn modulo(sum: &Sum, modulus: i128) -> Fallible<Vec<LinearCase>> {
    reduced(sum, Reduction::Modulo(modulus.try_into().unwrap_or(i64::MAX)))
}

/// Replaces each tally by a case for each of its reduced values.
fn reduced(sum: &Sum, reduction: Reduction) -> Fallible<Vec<LinearCase>> {
    let (Reduction::Modulo(values) | Reduction::AtMost(values)) = reduction;
    let mut cases = vec![LinearCase::of(sum.clone())];
    for (quantity, factor) in &sum.atoms {
        let Quantity::Tally(tally, var) = quantity else { continue };
        if cases.len().saturating_mul(saturating_usize(values)) > MAX_COMBINATIONS {
            return Err(too_large());
        }
        let by_value = outputs(&relations::reduced_tally(tally, reduction).into(), &[*var]);
        let replaced = |(case, value): (&LinearCase, &LinearCase)| {
            Ok(case.then(value).with_sum(case.sum.split(quantity).1.checked_plus(&value.sum, *factor)?))
        };
        cases = cases.iter().cartesian_product(&by_value).map(replaced).collect::<Fallible<_>>()?;
    }
    Ok(cases)
}
