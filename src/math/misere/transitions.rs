//! Checks a candidate for a quotient on all sums at once (Plambeck and Siegel, "Misère quotients for impartial games").
//!
//! The candidate is right exactly if no move joins two lost elements, and every other sum with a move has one to a lost
//! element; for values, if no move keeps the value and some move leads to each smaller one. A sum's *transition* is its
//! element with the set of its options' elements. For the second condition, a transition is not needed if a lesser sum
//! has the same element and a subset of its options.

use itertools::Itertools;

use super::monoid::{Element, Monoid, Word};
use super::{Marking, StepBudget};
use crate::base::Fallible;

/// The transitions of the sums of the generators so far, in the order of their least sums.
pub(super) struct Transitions {
    marking: Marking,
    /// The first is that of the empty sum.
    sums: Vec<SumTransition>,
    /// The option sets of all transitions, end to end.
    options: Vec<Element>,
    /// The sets that each element has had, as places in `options`. The empty sum has no part in this.
    sets: Vec<Vec<OptionSet>>,
    /// The set that is being built is `options[start..]`, and its members have `stamp` here.
    stamps: Vec<u64>,
    stamp: u64,
    generators: usize,
}

struct SumTransition {
    element: Element,
    set: OptionSet,
    /// The sum is that of an earlier transition, plus this generator.
    rest: u32,
    generator: u32,
}

#[derive(Clone, Copy, Default)]
struct OptionSet {
    start: usize,
    len: u32,
    /// Each member sets one bit, so that most sets are ruled out as subsets at a glance.
    bits: u64,
}

fn with_generator(mut sum: Word, generator: usize) -> Word {
    match sum.binary_search_by(|(own, _)| generator.cmp(own)) {
        Ok(place) => sum[place].1 += 1,
        Err(place) => sum.insert(place, (generator, 1)),
    }
    sum
}

/// The least sum that has a move in `generator` which keeps a mark that it must not.
pub(super) fn least_idle_move(
    monoid: &Monoid,
    marking: Marking,
    (generator, options): (usize, &[Element]),
    budget: &mut StepBudget,
) -> Fallible<Option<Word>> {
    budget.spend(monoid.order())?;
    for (rest, sum) in monoid.elements().zip(monoid.multiples(monoid.images()[generator])) {
        let mark = monoid.mark(sum);
        if marking.must_change(mark) {
            budget.spend(options.len())?;
            if options.iter().any(|&option| monoid.mark(monoid.times(rest, option)) == mark) {
                return Ok(Some(with_generator(monoid.least_sum(rest), generator)));
            }
        }
    }
    Ok(None)
}

impl Transitions {
    pub fn new(monoid: &Monoid, marking: Marking) -> Self {
        let empty = SumTransition { element: Monoid::IDENTITY, set: OptionSet::default(), rest: 0, generator: 0 };
        let (sets, stamps) = (vec![Vec::new(); monoid.order()], vec![0; monoid.order()]);
        Self { marking, sums: vec![empty], options: Vec::new(), sets, stamps, stamp: 0, generators: 0 }
    }

    pub fn generators(&self) -> usize {
        self.generators
    }

    /// Adds the sums that have the next generator, with up to `most_copies` of it. It stops at the least that lacks a
    /// move which its mark calls for, and returns that. After that, or an error, `self` is of no more use.
    pub fn add_generator(
        &mut self,
        monoid: &Monoid,
        options: &[Element],
        most_copies: u64,
        budget: &mut StepBudget,
    ) -> Fallible<Option<Word>> {
        let generator = self.generators;
        self.generators += 1;
        budget.spend(monoid.order())?;
        let multiples = monoid.multiples(monoid.images()[generator]);
        let mut moves = MovesBeside { monoid, options, starts: vec![usize::MAX; monoid.order()], all: Vec::new() };
        let mut round = 0..self.sums.len();
        for _ in 0..most_copies {
            for rest in round.clone() {
                let SumTransition { element, set, .. } = self.sums[rest];
                budget.limits.grow(&mut self.options, set.len as usize + options.len())?;
                let set = self.joined(set, &multiples, moves.of(element, budget)?);
                let element = multiples[element as usize];
                budget.spend(set.len as usize + self.sets[element as usize].len() / 4)?;
                if !self.has_subset(element, set) {
                    let marks = self.options[set.start..].iter().map(|&option| monoid.mark(option));
                    if self.marking.mex(marks) < monoid.mark(element) {
                        return Ok(Some(with_generator(self.sum_at(rest), generator)));
                    }
                    self.sets[element as usize].push(set);
                    let (rest, generator) = (rest as u32, generator as u32);
                    budget.limits.push(&mut self.sums, SumTransition { element, set, rest, generator })?;
                    continue;
                }
                self.options.truncate(set.start);
                // If the generator alone brings nothing new, no sum with it does.
                if rest == 0 {
                    return Ok(None);
                }
            }
            round = round.end..self.sums.len();
            if round.is_empty() {
                break;
            }
        }
        Ok(None)
    }

    /// Appends the options of a sum plus the generator.
    #[inline]
    fn joined(&mut self, of_rest: OptionSet, multiples: &[Element], in_generator: &[Element]) -> OptionSet {
        self.stamp += 1;
        let (start, most) = (self.options.len(), of_rest.len as usize + in_generator.len());
        self.options.resize(start + most, 0);
        let (earlier, own) = self.options.split_at_mut(start);
        let in_rest = earlier[of_rest.start..][..of_rest.len as usize].iter().map(|&option| multiples[option as usize]);
        let (mut len, mut bits) = (0, 0);
        in_generator.iter().copied().chain(in_rest).for_each(|option| {
            own[len] = option;
            len += usize::from(std::mem::replace(&mut self.stamps[option as usize], self.stamp) != self.stamp);
            bits |= 1 << (option.wrapping_mul(0x9E37_79B1) >> 26);
        });
        self.options.truncate(start + len);
        OptionSet { start, len: len as u32, bits }
    }

    /// Whether an earlier set of the element lies inside the one that has just been built.
    #[inline]
    fn has_subset(&self, element: Element, built: OptionSet) -> bool {
        let is_built = |&option: &Element| self.stamps[option as usize] == self.stamp;
        let is_inside = |set: &OptionSet| {
            set.bits & !built.bits == 0 && self.options[set.start..][..set.len as usize].iter().all(is_built)
        };
        self.sets[element as usize].iter().any(is_inside)
    }

    fn sum_at(&self, place: usize) -> Word {
        let places = std::iter::successors(Some(place), |&place| Some(self.sums[place].rest as usize));
        let generators = places.take_while(|&place| place != 0).map(|place| self.sums[place].generator as usize);
        generators.dedup_with_count().map(|(copies, generator)| (generator, copies as u64)).collect()
    }
}

/// Where the moves in one generator lead, beside each element. They are worked out when they are first needed.
struct MovesBeside<'a> {
    monoid: &'a Monoid,
    options: &'a [Element],
    starts: Vec<usize>,
    all: Vec<Element>,
}

impl MovesBeside<'_> {
    #[inline]
    fn of(&mut self, element: Element, budget: &mut StepBudget) -> Fallible<&[Element]> {
        let start = &mut self.starts[element as usize];
        if *start == usize::MAX {
            budget.spend(2 * self.options.len())?;
            budget.limits.grow(&mut self.all, self.options.len())?;
            *start = self.all.len();
            self.all.extend(self.options.iter().map(|&option| self.monoid.times(element, option)));
        }
        Ok(&self.all[*start..][..self.options.len()])
    }
}
