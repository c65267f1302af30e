//! Checks every method against brute force, or against another method.

use std::collections::HashMap;

use fastrand::Rng;
use itertools::{Either, Itertools};

use super::elimination::Elimination;
use super::fewest::{Budget, Coset, by_unshared_lights};
use super::groups::Group;
use super::levels::Climber;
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
        let split: CosetSearch = &|coset, budget| parity_split::parity_split(coset, &classes, budget);
        let short_lists: CosetSearch = &|coset, budget| wide_split::search(coset, &classes, 5, budget);
        let whole_lists: CosetSearch = &|coset, budget| wide_split::search(coset, &classes, 1 << 15, budget);
        let searches = [
            split,
            short_lists,
            whole_lists,
            &transforms::weigh_all,
            &information_sets::search,
            &Coset::branch_and_bound,
        ];
        for (index, search) in searches.into_iter().enumerate() {
            for budget in [u64::MAX, 3000] {
                let mut coset = Coset::new(solution.clone(), generators.iter().cloned(), &limits).unwrap();
                Budget::new(&limits).capped(budget, |budget| search(&mut coset, budget)).unwrap();
                assert!(coset.lower_bound <= least && least <= coset.total, "method {index}, round {round}");
                let is_done =
                    |coset: &Coset| coset.is_settled() || (index == 0 && coset.lower_bound == 0) || index == 1;
                assert!(is_done(&coset) || budget == 3000, "method {index}, round {round}");
                // A search that was cut short goes on from where it was.
                search(&mut coset, &mut Budget::new(&limits)).unwrap();
                assert!(coset.lower_bound <= least && least <= coset.total, "method {index}, round {round}");
                assert!(is_done(&coset), "method {index}, round {round}");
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

/// A small wiring with many quiet patterns, some locked buttons, and any goal.
fn small_wiring(random: &mut Rng, states: u32, most_buttons: usize) -> Lights {
    let (count, buttons) = (random.usize(1..=most_buttons), random.usize(1..=most_buttons));
    let mut lists = Adjacency::default();
    (0..buttons).for_each(|_| lists.push((0..count as u32).filter(|_| random.u8(..3) == 0).collect_vec()));
    let goal = Goal::Each(Digits::random(count, states, random.u64(..)));
    let locked = (0..buttons).filter(|_| random.u8(..8) == 0).collect_vec();
    let wiring = Wiring::new(Either::Right(lists), count, states, goal).with_locked(locked);
    Lights::new(wiring, Digits::random(count, states, random.u64(..)))
}

/// Every solvable board with all of its solutions, found by trying every way to press the buttons.
fn solutions_by_board(lights: &Lights) -> HashMap<Digits, Vec<Digits>> {
    let (wiring, states) = (&lights.wiring, lights.wiring.states);
    let counts = (0..wiring.buttons()).map(|button| 0..if wiring.is_locked(button) { 1 } else { states });
    let all = counts.multi_cartesian_product().map(|presses| Digits::new(states, presses)).sorted_by_key(Digits::total);
    all.into_group_map_by(|presses| {
        let mut board = wiring.goal_values();
        board.add(&wiring.plain_effect(presses), states - 1);
        board
    })
}

const SMALL_WIRINGS: [(u32, usize); 5] = [(2, 11), (3, 7), (4, 5), (5, 4), (6, 4)];

#[test]
fn counts_levels_and_solutions_agree_with_brute_force() {
    let (mut random, limits) = (Rng::with_seed(13), Limits::default());
    for (states, most_buttons) in SMALL_WIRINGS.repeat(40) {
        let lights = small_wiring(&mut random, states, most_buttons);
        let boards = solutions_by_board(&lights);
        let by_fewest = boards.values().counts_by(|solutions| solutions[0].total());
        let expected = (0..by_fewest.len() as u64).map(|fewest| by_fewest[&fewest] as i64).collect_vec();
        assert_eq!(lights.difficulties(&limits).unwrap(), expected, "{lights:?}");
        let hardest = expected.len() as u64 - 1;
        assert_eq!(lights.hardest(&mut Budget::new(&limits)).unwrap(), hardest..=hardest);
        assert!(Budget::new(&limits).capped(0, |budget| lights.hardest(budget)).unwrap().contains(&hardest));
        for presses in 0..=hardest {
            let level = lights.level(random.u64(..), presses, &limits).unwrap();
            assert_eq!(boards[&*level.values][0].total(), presses, "{level:?}");
            assert!(by_unshared_lights(&level.wiring, &level.change(), &limits).unwrap() <= presses);
        }
        for board in [lights.scrambled(random.u64(..)), lights] {
            let solutions = boards.get(&*board.values).cloned().unwrap_or_default();
            assert_eq!(board.solutions(&limits).unwrap(), solutions);
            let fewest = match board.fewest(&limits).unwrap() {
                Solvability::Solvable(minimum) => Some(minimum.presses.total()),
                Solvability::Unsolvable(_) => None,
            };
            assert_eq!(fewest, solutions.first().map(Digits::total));
        }
    }
}

#[test]
fn all_ways_to_count_agree() {
    let (mut random, limits) = (Rng::with_seed(14), Limits::default());
    let of_more_states = SMALL_WIRINGS
        .repeat(10)
        .into_iter()
        .map(|(states, most)| small_wiring(&mut random, states, most))
        .collect_vec();
    let wirings = (0..60).map(|_| small_wiring(&mut random, 2, 16)).chain([rectangle(4, 4, 2)]).chain(of_more_states);
    let groups = wirings.flat_map(|lights| Group::all_of(&lights, &limits).unwrap());
    for group in groups.filter(|group| group.orders().iter().product::<u32>() <= 128) {
        let by_profiles = difficulties::by_profiles(&group, &mut Budget::new(&limits)).unwrap();
        let by_search = difficulties::by_search(&group, &limits).unwrap();
        assert!(group.states() > 2 || difficulties::by_table(&group, &limits).unwrap() == by_search);
        assert_eq!(by_profiles, Some(by_search));
    }
}

#[test]
fn a_level_depends_on_neither_the_table_nor_the_budget() {
    let limits = Limits::default();
    for (seed, (side, states, presses)) in
        [(4, 2, 7), (5, 2, 15), (9, 2, 33), (5, 3, 22), (4, 4, 19)].repeat(4).into_iter().enumerate()
    {
        let lights = rectangle(side, side, states);
        let [with_table, by_search] = [(true, 1000), (false, u64::MAX)].map(|(may_use_table, steps)| {
            let mut climber = Climber::new(&lights, seed as u64, presses, &limits).unwrap();
            climber.may_use_table = may_use_table;
            while !Budget::new(&limits).capped(steps, |budget| climber.reaches_target(budget)).unwrap() {}
            climber.chosen
        });
        assert_eq!(with_table, by_search, "seed {seed}");
    }
}

#[test]
fn a_flip_id_is_written_as_it_was_read() {
    let mut random = Rng::with_seed(15);
    for (cols, rows) in [(2usize, 2usize), (3, 2), (2, 4), (4, 4)] {
        let mut digits = |bits: usize| (0..bits.div_ceil(4)).map(|_| format!("{:x}", random.u8(..4) * 4)).join("");
        let id = format!("{cols}x{rows}:{},{}", digits((rows * cols).pow(2)), digits(rows * cols));
        let (layout, values) = flip_id::FlipId::of(&id).unwrap().puzzle().unwrap();
        let lights = Lights::new(Wiring::new(Either::Left(layout.clone()), values.len(), 2, Goal::All(0)), values);
        assert_eq!((flip_id::write(&lights, &layout), layout.rows), (id, rows));
    }
}
