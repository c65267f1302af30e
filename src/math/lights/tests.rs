//! Checks every method against brute force, or against another method.

use fastrand::Rng;
use itertools::{Either, Itertools};

use super::elimination::Elimination;
use super::fewest::{Budget, Coset};
use super::*;
use crate::math::graph::Adjacency;

fn rectangle(rows: usize, cols: usize, states: u32) -> Lights {
    let wiring = Wiring::new(Either::Left(Layout::rectangle(rows, cols)), rows * cols, states, Goal::All(0));
    Lights::new(wiring, Digits::filled(rows * cols, states, 1))
}

#[test]
fn random_wirings_agree_with_brute_force() {
    let (mut random, limits) = (Rng::with_seed(11), Limits::default());
    for (states, most) in [(2, 10), (3, 6), (4, 5), (6, 4)].repeat(150) {
        let (count, buttons) = (random.usize(..7), random.usize(1..=most));
        let mut lists = Adjacency::default();
        (0..buttons).for_each(|_| lists.push((0..count as u32).filter(|_| random.bool()).collect_vec()));
        let wiring =
            Wiring::new(Either::Right(lists), count, states, Goal::Each(Digits::random(count, states, random.u64(..))));
        let lights = Lights::new(wiring, Digits::random(count, states, random.u64(..)));
        let all = (0..buttons)
            .map(|_| 0..states)
            .multi_cartesian_product()
            .map(|presses| Digits::new(states, presses))
            .collect_vec();
        let solutions = all.iter().filter(|presses| lights.pressed_all(presses).is_solved()).collect_vec();
        match lights.fewest(&limits).unwrap() {
            Solvability::Solvable(minimum) => {
                assert!(minimum.is_proved() && solutions.contains(&&minimum.presses));
                assert_eq!(
                    Some(minimum.presses.total()),
                    solutions.iter().map(|presses| presses.total()).min(),
                    "{lights:?}"
                );
                assert_eq!(lights.orders(&limits).unwrap().iter().product::<u32>() as usize, solutions.len());
            }
            Solvability::Unsolvable(weights) => {
                let goal = weights.dot(&lights.wiring.goal_values());
                assert!(
                    solutions.is_empty()
                        && all.iter().all(|presses| weights.dot(&lights.pressed_all(presses).values) != goal)
                );
            }
        }
    }
}

#[test]
fn polynomials_agree_with_elimination_on_rectangles() {
    let limits = Limits::default();
    let wide = [(1, 200), (2, 127), (5, 131), (63, 64), (64, 64), (65, 65), (47, 191), (130, 3), (9, 129)];
    for (seed, (rows, cols)) in (1..13).cartesian_product(1..13).chain(wide).enumerate() {
        let blank = rectangle(rows, cols, 2);
        let (elimination, random) =
            (Elimination::new(&blank.wiring, &limits).unwrap(), Digits::random(rows * cols, 2, seed as u64));
        assert_eq!(blank.wiring.effect(&random), blank.wiring.plain_effect(&random));
        assert_eq!(blank.orders(&limits).unwrap(), elimination.orders(), "{rows} by {cols}");
        let quiet = blank.quiet_patterns(&limits).unwrap();
        assert!(quiet.iter().all(|pattern| blank.wiring.plain_effect(pattern).is_zero()));
        assert_eq!(Coset::new(random.clone(), quiet, &limits).unwrap().generators.len(), elimination.orders().len());
        for lights in [blank.scrambled(1), blank.with_values(random)] {
            let [fast, plain] = [lights.any_solution(&limits), elimination.solve(&lights.change(), &limits)];
            assert_eq!(
                matches!(fast.unwrap(), Solvability::Solvable(_)),
                matches!(plain.unwrap(), Solvability::Solvable(_))
            );
        }
    }
}

#[test]
fn every_way_to_minimise_finds_the_same_total() {
    let (mut random, limits) = (Rng::with_seed(12), Limits::default());
    for round in 0..120 {
        // Each class depends on a random third of the generators, much as each class of a grid depends on half.
        let (nullity, len) = (random.usize(6..16), random.usize(20..70));
        let seen: Vec<Vec<bool>> = (0..4).map(|_| (0..nullity).map(|_| random.u8(..3) == 0).collect()).collect();
        let classes = (0..len).map(|button| (button % 4) as u8).collect_vec();
        let mut generator =
            |bit: usize| Digits::new(2, (0..len).map(|button| (seen[button % 4][bit] && random.bool()).into()));
        let generators = (0..nullity).map(&mut generator).collect_vec();
        let solution = Digits::random(len, 2, round);
        let sum = |chosen: Vec<&Digits>| {
            chosen.into_iter().fold(solution.clone(), |mut sum, generator| {
                sum.add(generator, 1);
                sum
            })
        };
        let least = generators.iter().powerset().map(|chosen| sum(chosen).total()).min().unwrap();
        type CosetSearch<'a> = &'a dyn Fn(&mut Coset, &mut Budget) -> Fallible<()>;
        let split: CosetSearch = &|coset, budget| transforms::parity_split(coset, &classes, budget);
        for (index, search) in
            [split, &transforms::weigh_all, &information_sets::search, &Coset::branch_and_bound].into_iter().enumerate()
        {
            for budget in [u64::MAX, 3000] {
                let mut coset = Coset::new(solution.clone(), generators.iter().cloned(), &limits).unwrap();
                Budget::new(&limits).capped(budget, |budget| search(&mut coset, budget)).unwrap();
                assert!(coset.lower_bound <= least && least <= coset.total, "method {index}, round {round}");
                assert!(
                    coset.is_settled() || budget == 3000 || (index == 0 && coset.lower_bound == 0),
                    "method {index}, round {round}"
                );
            }
        }
    }
}

#[test]
fn the_chasing_table_solves_the_classic_board() {
    let lights = rectangle(5, 5, 2);
    let chasing = chasing::chasing(&lights, &Limits::default()).unwrap().unwrap();
    assert!(chasing.is_whole && chasing.table.len() == 7);
    assert!(chasing.table.iter().any(|(last, _)| *last == chasing.left_over));
}
