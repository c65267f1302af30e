//! Looks for a period in each *state* of a game on one heap, such as the kind of the last move.
//!
//! A variable holds a state if it is a bool, or if its values all act alike from some small one on.

use hashbrown::HashMap;
use itertools::Itertools;

use super::{Guess, LawShape, Sample, ValueRow};
use crate::math::laws::term::{Term, Var, choose, number};

/// So many values of a variable must have been seen to act alike.
const ALIKE_VALUES: usize = 6;
const MAX_STATES: usize = 64;

pub struct HeapWithStates {
    heap_axis: usize,
    /// For each other axis, the number of its values that act differently. It is 1 for the heap's.
    counts: Vec<usize>,
}

impl HeapWithStates {
    /// The points fill a box with these sides. One axis must be a heap, and all others must hold states.
    pub fn of(points: &[Sample], sides: &[usize]) -> Option<Self> {
        let values: HashMap<&[i128], i64> = points.iter().map(|(at, value)| (&at[..], *value)).collect();
        let count_on = |axis: usize| {
            let differs_from_lower = |(at, value): &&Sample| {
                let mut lower = at.clone();
                lower[axis] -= 1;
                values.get(&lower[..]).is_some_and(|own| own != value)
            };
            let count =
                1 + points.iter().filter(differs_from_lower).map(|(at, _)| at[axis] as usize).max().unwrap_or(0);
            (sides[axis] == 2 || count + ALIKE_VALUES <= sides[axis]).then_some(count)
        };
        let counts = (0..sides.len()).map(count_on).collect_vec();
        let heap_axis = counts.iter().positions(Option::is_none).exactly_one().ok()?;
        let counts = counts.into_iter().map(|count| count.unwrap_or(1)).collect_vec();
        (counts.iter().product::<usize>() <= MAX_STATES).then_some(Self { heap_axis, counts })
    }

    /// The sides of the box that has each state once, with so many heaps.
    pub fn sides(&self, heaps: usize) -> Vec<usize> {
        let mut sides = self.counts.clone();
        sides[self.heap_axis] = heaps;
        sides
    }

    /// The points fill such a box, in lexicographic order.
    pub fn guess(&self, points: &[Sample], of_truths: bool) -> Option<Guess> {
        Some(Guess::new(LawShape::Formula, self.by_cases(&points.iter().collect_vec(), 0, of_truths)?))
    }

    /// The law of points whose states agree on the axes before `axis`.
    fn by_cases(&self, points: &[&Sample], axis: usize, of_truths: bool) -> Option<Term> {
        if axis == self.counts.len() {
            let values = points.iter().map(|point| point.1).collect_vec();
            let law = ValueRow { first: 0, values: &values }.by_residues(of_truths)?.formula?;
            return Some(law.at(&[Term::Var(self.heap_axis as Var)]));
        }
        let law_in = |state: usize| {
            let own = points.iter().filter(|(at, _)| axis == self.heap_axis || at[axis] == state as i128);
            self.by_cases(&own.copied().collect_vec(), axis + 1, of_truths)
        };
        let last = self.counts[axis] - 1;
        let usual = law_in(last)?;
        (0..last).rev().try_fold(usual.clone(), |rest, state| {
            let own = law_in(state)?;
            Some(if own == usual {
                rest
            } else {
                choose(Term::Var(axis as Var).equals(&number(state as u64)), own, rest)
            })
        })
    }
}
