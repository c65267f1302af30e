//! Checks the theorems against a plain mex, on every position of random boards.

use fastrand::Rng;
use hashbrown::HashMap;
use itertools::Itertools;

use super::*;
use crate::base::Limits;

fn plain_value(pebbles: &Pebbles, memo: &mut HashMap<Arc<[u32]>, u64>) -> u64 {
    if !memo.contains_key(&pebbles.counts) {
        let values = pebbles.moves().map(|action| plain_value(&pebbles.after(action).unwrap(), memo)).collect_vec();
        memo.insert(pebbles.counts.clone(), (0..).find(|value| !values.contains(value)).unwrap());
    }
    memo[&pebbles.counts]
}

/// A board that meets some theorem's conditions, often spoilt by an edge or a capacity, and numbered at random.
fn random_table(random: &mut Rng) -> PebbleBoard {
    let len = random.u32(1..10);
    let (reach, join) = (random.u32(1..4), random.u32(..len));
    let mut edges = match random.u8(..4) {
        0 => (1..len).flat_map(|to| (to.saturating_sub(reach)..to).map(move |from| (from, to))).collect_vec(),
        1 => (1..len).map(|to| (random.u32(..to), to)).collect(),
        2 => (1..len).map(|to| (to - 1, if to == join { (to + reach).min(len - 1) } else { to })).collect(),
        _ => (0..len).array_combinations().filter(|_| random.u8(..3) == 0).map(|[from, to]| (from, to)).collect(),
    };
    let rounds = [random.u32(1..4), random.u32(1..3)];
    let mut capacity =
        (0..len).map(|vertex| if len < 7 && reach < 3 { rounds[vertex as usize % 2] } else { 1 }).collect_vec();
    match random.u8(..6) {
        0 if join > 0 => edges.push((random.u32(..join), join)),
        1 if !edges.is_empty() => _ = edges.remove(random.usize(..edges.len())),
        2 => capacity[join as usize] = random.u32(..3),
        _ => {}
    }
    let mut names = (0..len).collect_vec();
    random.shuffle(&mut names);
    let edges =
        edges.iter().map(|&(from, to)| (names[from as usize], names[to as usize])).sorted().dedup().collect_vec();
    let capacity = names.iter().zip(capacity).sorted().map(|(_, capacity)| capacity).collect();
    PebbleBoard::new(Adjacency::from_pairs(len as usize, edges.into_iter()), capacity).unwrap()
}

#[test]
fn every_position_of_random_boards_has_its_plain_value_and_winning_moves() {
    let (mut random, limits, mut used) = (Rng::with_seed(21), Limits::default(), Vec::new());
    for _ in 0..500 {
        let (table, mut memo) = (Arc::new(random_table(&mut random)), HashMap::new());
        for counts in table.capacity.iter().map(|&capacity| 0..=capacity).multi_cartesian_product() {
            let pebbles = Pebbles { table: table.clone(), counts: counts.into() };
            assert_eq!(pebbles.value(&limits).unwrap(), plain_value(&pebbles, &mut memo), "{pebbles:?}");
            let target = random.u64(..3);
            let plain =
                pebbles.moves().filter(|&action| plain_value(&pebbles.after(action).unwrap(), &mut memo) == target);
            assert_eq!(pebbles.moves_to(target, &limits).unwrap(), plain.collect_vec());
        }
        let empty = Pebbles { counts: vec![0; table.len()].into(), table };
        used.extend(empty.report(&limits).unwrap().iter().filter(|part| part.vertices > 3).map(|part| part.theorem));
    }
    let theorems = [Theorem::RootedBipartite, Theorem::ThreeColours, Theorem::Zigzag, Theorem::CheckedPartition];
    for theorem in theorems.map(Some).into_iter().chain([None]) {
        assert!(used.iter().filter(|&&used| used == theorem).count() >= 5, "{theorem:?} is hardly tested");
    }
}

#[test]
fn a_partition_passes_its_check_exactly_when_it_decides_the_value() {
    let (mut random, limits, mut passed) = (Rng::with_seed(22), Limits::default(), 0);
    for _ in 0..600 {
        let table = Arc::new(random_table(&mut random));
        let Ok([dag]) = <[_; 1]>::try_from(dag::ConnectedDag::parts(&table, &vec![true; table.len()])) else {
            continue;
        };
        if table.capacity.contains(&0) {
            continue;
        }
        let labels = dag
            .colours()
            .into_iter()
            .zip(100..)
            .map(|(colour, alone)| if random.u8(..3) == 0 { alone } else { colour })
            .collect_vec();
        let classes = classes::Classes::new(
            &dag,
            labels.iter().map(|label| labels.iter().unique().position(|l| l == label).unwrap() as u32).collect(),
        );
        let (mut memo, mut by_counts) = (HashMap::new(), HashMap::new());
        let decides = table.capacity.iter().map(|&capacity| 0..=capacity).multi_cartesian_product().all(|counts| {
            let pebbles = Pebbles { table: table.clone(), counts: counts.into() };
            let holes = classes
                .members
                .iter()
                .map(|class| class.iter().map(|&vertex| pebbles.holes(dag.names[vertex])).sum::<u32>());
            let value = plain_value(&pebbles, &mut memo);
            *by_counts.entry(holes.collect_vec()).or_insert(value) == value
        });
        assert_eq!(partition::check(&dag, &classes, &limits).unwrap().is_ok(), decides, "{dag:?} {classes:?}");
        passed += usize::from(decides);
    }
    assert!((50..400).contains(&passed));
}

#[test]
fn few_holes_on_a_long_irregular_board_are_searched() {
    let edges = (1..70u32).flat_map(|to| [(to - 1, to), (to * 7 % 11 % to, to)]).sorted().dedup().collect_vec();
    let table = Arc::new(PebbleBoard::new(Adjacency::from_pairs(70, edges.into_iter()), vec![1; 70]).unwrap());
    let pebbles = Pebbles { table, counts: (0..70).map(|vertex| u32::from(![40, 69].contains(&vertex))).collect() };
    assert_eq!(pebbles.value(&Limits::default()).unwrap(), plain_value(&pebbles, &mut HashMap::new()));
}
