//! Holds stand-ins, merged games, quotients and their periods to the move graph of whole positions.

use fastrand::Rng;
use itertools::Itertools;

use super::{agreed, agreed_output, eager, seeded, techniques_used};
use crate::Runner;
use crate::engine::results::Technique;

fn octal_code(random: &mut Rng) -> String {
    format!("{}.{}{}{}", [0, 0, 0, 4][random.usize(..4)], random.u8(..8), random.u8(1..8), random.u8(..8))
}

/// A game on heaps, boards or graphs that splits, with a way to write a random position of it.
fn splitting_game(random: &mut Rng) -> (String, fn(&mut Rng) -> String) {
    match random.u8(..4) {
        0 => (format!("fn G(n) = Octal(\"{}\", n)", octal_code(random)), |random| format!("G({})", random.u8(..12))),
        1 => (
            format!(
                "game G(n) {{ move for k in 1..n if (k * n + {}) % 3 > 0 -> G(n - k)  move if n > 3 -> 2 * G(n / 3) + Nim({}) }}",
                random.u8(..3),
                random.u8(..3)
            ),
            |random| format!("G({})", random.u8(..8)),
        ),
        2 => (
            "game G(b: board) { move for d in placements(b, board(\"##\")) -> G(b - d)
               reduce exact -> sum(G(canonical(p)) for p in pieces(b)) }"
                .to_owned(),
            |random| format!("G(board(2, 4) - [({}, {})])", random.u8(..2), random.u8(..4)),
        ),
        _ => (
            "game G(g: graph) { move for v in g -> sum(G(p) for p in pieces(g - [v] - neighbors(g, v))) }".to_owned(),
            |random| format!("G(graph(6, [{}]))", (1..6).map(|v| format!("({}, {v})", random.u8(..v))).join(", ")),
        ),
    }
}

#[test]
fn sums_by_merged_search_and_by_quotients_equal_the_move_graph() {
    let (mut random, mut used) = (seeded(183), Vec::new());
    for _ in 0..24 {
        let (rules, position) = splitting_game(&mut random);
        let mut sum = || (0..random.u8(1..4)).map(|_| position(&mut random)).join(" + ");
        let questions = (0..5).map(|_| sum()).map(|sum| {
            format!("print wins(misere({sum})), winning_moves(misere({sum})), grundy(misere({sum})), genus({sum})\n")
        });
        let program = format!("{rules}\n{}", questions.collect::<String>());
        agreed_output(&program);
        used.extend(techniques_used(&program));
    }
    assert!(used.contains(&Technique::MergedGames) && used.contains(&Technique::MisereQuotient));
}

#[test]
fn a_sum_is_lost_just_if_its_element_is() {
    let mut random = seeded(184);
    for _ in 0..16 {
        // Heaps this small have small quotients in every such game.
        let program = format!(
            "fn G(n) = Octal(\"0.{}{}\", n)
             let q = misere_quotient([G(n) for n in 0..9])
             assert (element(q, p) in lost_elements(q)) == loses(misere(p))
               for heaps in multisets(0..9, 3) for p in [sum(G(n) for n in heaps)]
             print q",
            random.u8(..8),
            random.u8(1..8)
        );
        assert!(agreed_output(&program).starts_with("misère quotient of order"));
    }
}

#[test]
fn periods_of_quotients_give_the_answers_of_search() {
    let mut random = seeded(185);
    for code in ["0.123", "0.75", "0.34", "0.72", "0.32", "0.53", "0.3033"] {
        let sum = format!("misere(G({}) + G({}))", random.u8(41..60), random.u8(..9));
        let program = format!("fn G(n) = Octal(\"{code}\", n)\nprint wins({sum}), winning_moves({sum})");
        // With so low a bound for what is huge, the heap goes by its period, and its moves by formulas.
        let (mut by_period, mut by_search) = (eager(), Runner::new());
        by_period.settings.huge = 40;
        by_search.settings.warm_up.steps_before_quotients = u64::MAX / 2;
        assert_eq!(by_period.run(&program).unwrap(), by_search.run(&program).unwrap(), "{program}");
    }
}

#[test]
fn a_claim_about_misere_sums_is_refuted_where_search_refutes_it() {
    let mut random = seeded(186);
    for code in ["0.123", "0.75", "0.34"] {
        let (a, k) = (random.u8(10..20), random.u8(..4));
        let (rules, sum) = (format!("fn G(n) = Octal(\"{code}\", n)\n"), "misere(G(a) + k * G(3) + G(2))");
        let is_lost =
            Runner::new().plain(true).run(&format!("{rules}print loses({sum}) for a in [{a}] for k in [{k}]"));
        let mut runner = Runner::new();
        runner.settings.searched_cases = 1;
        let verdict = runner.run(&format!("{rules}prove loses({sum}) for all a, k if a == {a} and k == {k}"));
        match is_lost.unwrap().trim() {
            "true" => assert!(verdict.unwrap().contains("verified misère quotient")),
            _ => assert!(verdict.unwrap_err().to_string().contains(&format!("a={a} k={k}"))),
        }
    }
}

#[test]
fn games_that_never_split_equal_the_move_graph_on_every_path() {
    let (mut random, mut used) = (seeded(187), Vec::new());
    for _ in 0..4 {
        let (x, y) = (random.u8(1..4), random.u8(2..6));
        let games = [
            format!("G(a, b) {{ move for k in {x}..a -> G(a - k, b)  move for k in 1..min(a, b) -> G(a - k, b - k) }}"),
            format!(
                "G(a, b) {{ move for k in [{x}, {y}, 7] if k <= b -> G(a, b - k)  move if a >= {y} and b > 3 -> G(a - {y}, b) }}"
            ),
            format!("G(a, b) {{ move for k in 1..min(a, b) -> G(a - k, min(a - k, {y} * k)) }}"),
            format!(
                "G(a, b) {{ end if a + b == {y}  move for k in 1..a if k % {y} > 0 -> G(a - k, b)  move if b > 0 -> G(a, b / 2) }}"
            ),
            format!(
                "G(a, b) {{ move for k in 1..a -> after(a - k, b)  reduce exact if a == 0 and b > 0 -> G(0, 0) }}
                 fn after(a, b) = if a == {x} then zero else if a == {y} then Nim(b % 4) else G(a, b)"
            ),
        ];
        for game in games {
            let program = format!(
                "game {game}
                 print [loses(misere(G(a, b))) for a in 0..22 for b in 0..22], winning_moves(misere(G(20, 9)))
                 print [grundy(misere(G(a, b))) for a in 0..22 for b in 0..22], genus(G(9, 5))"
            );
            agreed_output(&program);
            used.extend(techniques_used(&program));
        }
    }
    use Technique::*;
    let paths = [OutcomeBits, RayKernel, FixedAmountKernel, BoundedTakeKernel, WordSolver, DenseTable];
    assert!(paths.iter().all(|path| used.contains(path)), "{used:?}");
}

#[test]
fn play_without_a_meaning_is_refused_on_every_path() {
    let refused = [
        ("move -> G((n + 1) % 3)", "G(0)", "cycle"),
        ("move -> G((n + 1) % 3) + zero", "G(0)", "cycle"),
        ("move if n == 1 -> win  move if n > 1 -> G(n - 1)", "G(3)", "reaches `win`"),
        ("move -> G(n - 2)", "G(3)", "below 0"),
        ("move -> G(n - 2) + Nim(1)", "G(3) + G(3)", "below 0"),
    ];
    for (rules, position, reason) in refused {
        let error = agreed(&format!("game G(n) {{ {rules} }} print grundy(misere({position}))")).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
}

#[test]
fn a_cycle_is_named_from_where_play_first_meets_it() {
    for (start, length) in (0..10).cartesian_product(1..7) {
        let program = format!(
            "game G(n) {{ move -> Nim(n % 3)  move -> Nim(2) + G(if n + 1 < {start} + {length} then n + 1 else {start}) }}
             print wins(misere(G(0) + Nim(3)))"
        );
        let error = eager().run(&program).unwrap_err().to_string();
        let cycle = (start..start + length).chain([start]).map(|n| format!("G({n})")).join(" -> ");
        assert!(error.contains(&format!("cycle: {cycle}")), "{error}");
    }
}

#[test]
fn long_plays_that_seldom_split_equal_the_move_graph() {
    let mut random = seeded(188);
    for _ in 0..6 {
        let (step, splitting, heap) = (random.u8(2..6), random.u8(6..15), random.u32(1000..3000));
        agreed_output(&format!(
            "game G(n) {{ move for k in [1, {step}] if k <= n -> G(n - k)  move if n == {splitting} -> 2 * G(2) + G(n / 2) }}
             print grundy(misere(G({heap}) + G(5))), genus(G({heap})), winning_moves(misere(G({heap} + 1)))"
        ));
    }
}
