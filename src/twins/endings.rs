//! Tests every play convention, with sums and mixtures of games, against a naive search of the whole game.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;

use super::{agreed, agreed_output};

const LOOPY: usize = 5;
const STATES: usize = 10;

/// States below `LOOPY` may move among themselves in any way. The others only move down, perhaps to a sum.
#[derive(Debug)]
struct RandomGame {
    /// The options of each state, each a sum of states. `None` is a move that wins at once.
    moves: Vec<Vec<Option<Vec<usize>>>>,
}

/// A whole position: the states of its parts in ascending order, or `None` for `win`.
type Whole = Option<Vec<usize>>;

impl RandomGame {
    fn new(random: &mut Rng, cycles: bool, wins: bool) -> Self {
        let mut of = |state: usize| {
            let mut one = |_| match random.u8(..12) {
                0 if wins => None,
                1..4 if state >= LOOPY => Some(vec![random.usize(..state), random.usize(..LOOPY)]),
                _ => Some(vec![random.usize(..if cycles && state < LOOPY { LOOPY } else { state })]),
            };
            (0..if state == 0 { 0 } else { 1 + state % 3 }).map(&mut one).collect()
        };
        Self { moves: (0..STATES).map(&mut of).collect() }
    }

    fn source(&self, cycles: bool) -> String {
        let result = |to: &Whole| {
            to.as_ref().map_or("win".to_owned(), |parts| parts.iter().map(|part| format!("at({part})")).join(" + "))
        };
        let rules = |states: std::ops::Range<usize>| {
            states
                .flat_map(|state| {
                    self.moves[state].iter().map(move |to| format!("  move if n == {state} -> {}\n", result(to)))
                })
                .join("")
        };
        let loopy = if cycles { "loopy" } else { "" };
        format!(
            "fn at(n) = if n < {LOOPY} then Low(n) else High(n)\n{loopy} game Low(n) {{\n{}}}\ngame High(n) {{\n{}}}\n",
            rules(0..LOOPY),
            rules(LOOPY..STATES)
        )
    }

    /// Returns the options of a position. The state `STATES + n` stands for a Nim heap of size `n`.
    fn options(&self, whole: &Whole) -> Vec<Whole> {
        let parts = whole.clone().unwrap_or_default();
        let after = |index: usize, result: &Whole| {
            let others = parts[..index].iter().chain(&parts[index + 1..]);
            Some(others.chain(result.as_ref()?).copied().filter(|&part| part != 0).sorted().collect())
        };
        let of = |index: usize| {
            self.moves
                .get(parts[index])
                .cloned()
                .unwrap_or_else(|| (STATES..parts[index]).map(|heap| Some(vec![heap])).collect())
        };
        (0..parts.len()).flat_map(|index| of(index).into_iter().map(move |result| after(index, &result))).collect()
    }

    /// Whether the player to move wins, and in how many moves; `None` for a draw.
    fn ending(&self, start: &Whole, misere: bool) -> Option<(bool, usize)> {
        let (mut all, mut pending) = (BTreeMap::new(), vec![start.clone()]);
        while let Some(whole) = pending.pop() {
            if !all.contains_key(&whole) {
                pending.extend(all.entry(whole).or_insert_with_key(|whole| self.options(whole)).clone());
            }
        }
        let mut known: BTreeMap<&Whole, (bool, usize)> = BTreeMap::new();
        for moves in 0.. {
            let decide = |options: &Vec<Whole>| match options
                .iter()
                .map(|option| known.get(option).map(|ending| ending.0))
                .collect::<BTreeSet<_>>()
            {
                seen if seen.contains(&Some(false)) => Some(true),
                seen => (!seen.contains(&None)).then_some(misere && seen.is_empty()),
            };
            let fresh = all
                .iter()
                .filter(|(whole, _)| !known.contains_key(whole))
                .filter_map(|(whole, options)| Some((whole, (decide(options)?, moves))));
            match fresh.collect_vec() {
                fresh if fresh.is_empty() => break,
                fresh => known.extend(fresh),
            }
        }
        known.get(start).copied()
    }
}

const VERDICT: &str = "fn verdict(p: position) = if draws(p) then \"draw\" else str((wins(p), remoteness(p)))\n";

#[test]
fn outcomes_and_lengths_of_sums_are_those_of_the_whole_game() {
    let (mut random, mut seen) = (super::seeded(41), BTreeSet::new());
    for round in 0..90 {
        let (cycles, misere, wins) = (round % 3 > 0, round % 5 == 0, round % 5 > 2);
        let game = RandomGame::new(&mut random, cycles, wins);
        let (mut program, mut expected) = (game.source(cycles) + VERDICT, String::new());
        for _ in 0..8 {
            let (a, b, heap) = (random.usize(..STATES), random.usize(..7), random.usize(..4));
            program +=
                &format!("print verdict({}(at({a}) + at({b}) + Nim({heap})))\n", if misere { "misere" } else { "" });
            let ending = game.ending(&Some([a, b, STATES + heap].into_iter().sorted().collect()), misere);
            expected += &ending.map_or("draw\n".to_owned(), |ending| format!("{ending:?}\n"));
            seen.insert((misere, wins, ending.map(|ending| ending.0)));
        }
        assert_eq!(agreed_output(&program), expected, "{program}");
    }
    assert_eq!(seen.len(), 9, "every outcome must be met under every convention");
}

#[test]
fn winning_moves_never_circle_whatever_the_opponent_does() {
    let mut random = super::seeded(42);
    for round in 0..60 {
        // `Follow` plays the winning moves against every reply. It is not loopy, so any cycle in it is an error.
        let wrap = if round % 4 == 0 { "misere" } else { "" };
        let program = RandomGame::new(&mut random, true, round % 4 == 1).source(true)
            + &format!(
                "game Follow(p: position) {{ move for q in winning_moves(p) for r in options(q) -> Follow(r) }}
                 assert not wins(p) or (options(p) == [] or winning_moves(p) != []) and all(loses(q) for q in winning_moves(p))
                     and remoteness(Follow(p)) >= 0
                   for a in 0..6 for b in 0..4 for p in [{wrap}(at(a) + at(b))]"
            );
        agreed_output(&program);
    }
}

#[test]
fn boutons_rule_and_the_genus_of_nim_equal_search() {
    let program = "print grundy(misere(p)), winning_moves(misere(p)), genus(p) for heaps in multisets(0..5, 3) for p in [sum(Nim(n) for n in heaps)]";
    assert!(agreed_output(program).starts_with("1 [] 0^120\n0 [] 1^031\n2 [misere(Nim(0) + Nim(0) + Nim(1))] 2^20\n"));
    let by_definition = "game K(n) { move for k in 1..2 for a in 0..n - k -> K(a) + K(n - k - a) }
        assert genus(K(n))[2 + i] == str(grundy(misere(K(n) + i * Nim(2)))) for n in 0..9 for i in 0..<len(genus(K(n))) - 2";
    agreed_output(by_definition);
}

#[test]
fn a_cycle_is_refused_unless_all_of_its_games_are_loopy() {
    let error = agreed("loopy game A(n) { move -> B(n) } game B(n) { move -> A(n) } print wins(A(1))").unwrap_err();
    assert!(error.to_string().contains("B(1) -> A(1) -> B(1)"), "{error}");
}
