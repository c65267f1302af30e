//! The questions that can be asked about a misère sum, each with its answer by a quotient and by search.

use crate::base::Fallible;
use crate::math::misere::{Element, Forms, Marking, Monoid, Quotient, StepBudget, Sum, SumSearch};
use crate::math::solve::measures::{Exponents, shortened};

pub trait MisereGoal {
    type Answer;
    const MARKING: Marking;
    /// The sizes of the Nim heaps that the quotient must cover as well.
    const NIM_HEAPS: &[i64] = &[];

    fn by_quotient(sum: Element, nim_heaps: &[Element], monoid: &Monoid) -> Self::Answer;
    fn by_search(searching: Searching, sum: &Sum, budget: &mut StepBudget) -> Fallible<Self::Answer>;
}

pub struct Searching<'a> {
    pub search: &'a mut SumSearch,
    pub forms: &'a Forms,
    /// The quotient as far as it has got.
    pub quotient: &'a Quotient,
}

pub struct IsLost;
pub struct MisereValue;
pub struct GenusExponents;

impl MisereGoal for IsLost {
    type Answer = bool;
    const MARKING: Marking = Marking::Outcomes;

    fn by_quotient(sum: Element, _: &[Element], monoid: &Monoid) -> bool {
        monoid.is_lost(sum)
    }

    fn by_search(
        Searching { search, forms, quotient }: Searching,
        sum: &Sum,
        budget: &mut StepBudget,
    ) -> Fallible<bool> {
        search.is_lost(sum, forms, quotient, budget)
    }
}

impl MisereGoal for MisereValue {
    type Answer = u64;
    const MARKING: Marking = Marking::Values;

    fn by_quotient(sum: Element, _: &[Element], monoid: &Monoid) -> u64 {
        monoid.mark(sum).into()
    }

    fn by_search(
        Searching { search, forms, quotient }: Searching,
        sum: &Sum,
        budget: &mut StepBudget,
    ) -> Fallible<u64> {
        search.value(sum, forms, quotient, budget)
    }
}

impl MisereGoal for GenusExponents {
    type Answer = Exponents;
    const MARKING: Marking = Marking::Values;
    const NIM_HEAPS: &[i64] = &[2];

    /// Adds heaps of 2 until the element is one that it has been before. From there on the values alternate.
    fn by_quotient(sum: Element, nim_heaps: &[Element], monoid: &Monoid) -> Exponents {
        let (mut sums, two) = (vec![sum], nim_heaps[0]);
        while let [earlier @ .., last] = &sums[..]
            && !earlier.contains(last)
        {
            sums.push(monoid.times(*last, two));
        }
        shortened(sums.iter().map(|&sum| monoid.mark(sum).into()).collect())
    }

    fn by_search(
        Searching { search, forms, .. }: Searching,
        sum: &Sum,
        budget: &mut StepBudget,
    ) -> Fallible<Exponents> {
        search.exponents(sum, forms, budget)
    }
}
