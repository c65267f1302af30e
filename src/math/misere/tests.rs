//! Holds merged games, their search and their quotients to a naive search of random games.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;

use super::{Forms, Marking, Quotient, StepBudget, Sum, SumId, SumSearch};
use crate::base::Limits;

/// The options of each game. An option is a sum of earlier games.
struct Games {
    options: Vec<Vec<Vec<usize>>>,
    values: BTreeMap<Vec<usize>, u64>,
}

impl Games {
    fn random(random: &mut Rng, count: usize) -> Self {
        let mut of = |game: usize| {
            let (moves, mut option) = (game.min(random.usize(1..4)), || {
                let parts = [0, 1, 1, 1, 1, 2][random.usize(..6)];
                (0..parts).map(|_| random.usize(..game)).collect()
            });
            (0..moves).map(|_| option()).collect()
        };
        Self { options: (0..count).map(&mut of).collect(), values: BTreeMap::new() }
    }

    fn misere_value(&mut self, sum: &[usize]) -> u64 {
        let sum = sum.iter().copied().filter(|&game| game > 0).sorted().collect_vec();
        if let Some(&known) = self.values.get(&sum) {
            return known;
        }
        let mut seen = BTreeSet::new();
        for (place, &game) in sum.iter().enumerate() {
            for option in self.options[game].clone() {
                seen.insert(self.misere_value(&[&sum[..place], &option, &sum[place + 1..]].concat()));
            }
        }
        let value = if seen.is_empty() { 1 } else { (0..).find(|value| !seen.contains(value)).unwrap() };
        *self.values.entry(sum).or_insert(value)
    }

    fn merged(&self, forms: &mut Forms, budget: &mut StepBudget) -> Vec<SumId> {
        let mut merged = Vec::new();
        for options in &self.options {
            let mut number =
                |option: &Vec<usize>| forms.number(sum_of(option, &merged, forms), &budget.limits).unwrap();
            let options = options.iter().map(&mut number).collect();
            merged.push(forms.game_with(options, budget).unwrap());
        }
        merged
    }
}

fn sum_of(games: &[usize], merged: &[SumId], forms: &Forms) -> Sum {
    games.iter().fold(Sum::default(), |sum, &game| sum.plus(forms.sum(merged[game]), 1).unwrap())
}

#[test]
fn merged_search_and_quotients_equal_naive_search() {
    const GAMES: usize = 9;
    let (mut random, limits, mut orders, mut merges) = (Rng::with_seed(181), Limits::default(), BTreeSet::new(), 0);
    for _ in 0..150 {
        let (mut games, mut forms) = (Games::random(&mut random, GAMES), Forms::default());
        let budget = &mut StepBudget::unlimited(&limits);
        let merged = games.merged(&mut forms, budget);
        merges += GAMES - 1 - forms.len();
        // A small budget leaves some quotients unfinished, and what they cover must be right all the same.
        let [outcomes, values] = [Marking::Outcomes, Marking::Values].map(|marking| {
            let mut quotient = Quotient::new(marking);
            for steps in [random.u64(..3000), 300_000] {
                let _ = quotient.cover(forms.after_first(0), &forms, &mut StepBudget::of_steps(steps, &limits));
            }
            quotient
        });
        orders.insert(outcomes.monoid().order());
        let (mut search, nothing) = (SumSearch::default(), Quotient::default());
        for _ in 0..30 {
            let parts = (0..random.usize(..5)).map(|_| random.usize(..GAMES)).collect_vec();
            let (sum, value) = (sum_of(&parts, &merged, &forms), games.misere_value(&parts));
            assert_eq!(search.is_lost(&sum, &forms, &nothing, budget).unwrap(), value == 0);
            assert_eq!(search.value(&sum, &forms, &nothing, budget).unwrap(), value);
            assert_eq!(search.exponents(&sum, &forms, budget).unwrap()[0], value);
            assert!(outcomes.element_of(&sum).is_none_or(|element| outcomes.monoid().is_lost(element) == (value == 0)));
            assert!(values.element_of(&sum).is_none_or(|element| u64::from(values.monoid().mark(element)) == value));
        }
    }
    assert!(merges > 150 && orders.len() > 8, "{merges} merges, orders {orders:?}");
}

#[test]
fn a_quotient_is_reduced_and_keeps_its_products_under_fewer_letters() {
    let (mut random, limits) = (Rng::with_seed(182), Limits::default());
    for _ in 0..60 {
        let (games, mut forms, mut quotient) = (Games::random(&mut random, 9), Forms::default(), Quotient::default());
        games.merged(&mut forms, &mut StepBudget::unlimited(&limits));
        let _ = quotient.cover(forms.after_first(0), &forms, &mut StepBudget::of_steps(300_000, &limits));
        let monoid = quotient.monoid();
        let outcomes_beside = |a| monoid.elements().map(|b| monoid.is_lost(monoid.times(a, b))).collect_vec();
        assert!(monoid.elements().map(outcomes_beside).all_unique());
        let (short, numbers) = monoid.with_fewest_letters(&mut StepBudget::unlimited(&limits)).unwrap();
        let renumbered = |element| numbers[element as usize];
        for (a, b) in monoid.elements().cartesian_product(monoid.elements()) {
            assert_eq!(short.times(renumbered(a), renumbered(b)), renumbered(monoid.times(a, b)));
            assert_eq!(short.is_lost(renumbered(a)), monoid.is_lost(a));
        }
    }
}
