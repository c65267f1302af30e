//! Lets a monoid tell more sums apart, by taking its product with small monoids that keep track of some generators.

use itertools::Itertools;

use super::StepBudget;
use super::monoid::{Element, Member, Monoid, Word, too_large};
use crate::base::Fallible;

/// A sum that fails is often followed by one with two more copies, so a count goes this much further at once.
const LOOK_AHEAD: usize = 2;
/// A count that has to go this far keeps failing as it rises, and calls for stronger means.
const LONG_COUNT: usize = 10;

/// A monoid whose elements are *states*, from 0 for the identity.
#[derive(Clone, Debug)]
pub(super) enum Tracker {
    /// Counts the copies of some generators exactly below `index`, and from there on modulo `period`.
    Count { generators: Vec<usize>, index: usize, period: usize },
    /// Keeps the element of a sum's part below one generator. Those elements are the first `states` of the monoid.
    Below { generator: usize, states: usize },
}

impl Tracker {
    /// A count that tells `sum` from each lesser sum that first differs from it in `generator`. Later generators with the
    /// same element mostly need the same new one, and so are counted along.
    pub fn count(monoid: &Monoid, sum: &Word, generator: usize) -> Self {
        let is_alike = |&other: &usize| monoid.images()[other] == monoid.images()[generator];
        let generators = (generator..monoid.images().len()).filter(is_alike).collect_vec();
        let counted = sum.iter().filter(|(own, _)| generators.binary_search(own).is_ok());
        let index = counted.map(|&(_, copies)| copies as usize).sum::<usize>() + LOOK_AHEAD;
        // Nearly all elements have the period 2. Any other is caught by a multiple of more and more periods.
        let period = match index {
            ..6 => 2,
            6..60 => 12,
            _ => 120,
        };
        Tracker::Count { generators, index, period }
    }

    /// The sums with more copies may need all that has been learned about the lesser generators. Without it, each rise of
    /// a long count would have to learn that again, and so never end.
    pub fn below_long_count(&self, monoid: &Monoid) -> Option<Self> {
        let Tracker::Count { generators, index: LONG_COUNT.., .. } = self else { return None };
        let is_below = |&element: &Element| monoid.least_sum(element).first().is_none_or(|last| last.0 < generators[0]);
        Some(Tracker::Below { generator: generators[0], states: monoid.elements().take_while(is_below).count() })
    }

    fn states(&self) -> usize {
        match *self {
            Tracker::Count { index, period, .. } => index + period,
            Tracker::Below { states, .. } => states,
        }
    }

    /// The state after one more copy of a generator.
    fn next(&self, state: usize, added: usize, monoid: &Monoid) -> usize {
        match self {
            Tracker::Count { generators, index, .. } if generators.binary_search(&added).is_ok() => {
                if state + 1 == self.states() { *index } else { state + 1 }
            }
            Tracker::Below { generator, .. } if added < *generator => {
                monoid.times(state as Element, monoid.images()[added]) as usize
            }
            _ => state,
        }
    }
}

impl Monoid {
    /// The part of the product with the trackers that the generators reach. It is still to be marked.
    pub(super) fn expanded(&self, trackers: &[Tracker], budget: &mut StepBudget) -> Fallible<Self> {
        // The element and the state of each tracker have some bits of a member each.
        let widths = [self.order()].into_iter().chain(trackers.iter().map(Tracker::states));
        let widths = widths.map(|states| states.next_power_of_two().ilog2()).collect_vec();
        if widths.iter().sum::<u32>() >= Member::BITS {
            return Err(too_large());
        }
        let next = |member: Member, generator: usize, of_element: &dyn Fn(usize) -> usize| {
            let (mut next, mut shift) = (0, 0);
            for (field, &width) in widths.iter().enumerate() {
                let state = (member >> shift) as usize & ((1 << width) - 1);
                let state =
                    if field == 0 { of_element(state) } else { trackers[field - 1].next(state, generator, self) };
                (next, shift) = (next | (state as Member) << shift, shift + width);
            }
            next
        };
        let images =
            self.images().iter().enumerate().map(|(generator, &image)| next(0, generator, &|_| image as usize));
        let multiplier = |generator: usize| {
            let (multiples, next) = (self.multiples(self.images()[generator]), &next);
            move |member| next(member, generator, &|element| multiples[element] as usize)
        };
        Ok(Self::generated(&images.collect_vec(), multiplier, budget)?.0)
    }
}
