//! Tests the results for huge heaps against plain search. The threshold for huge is lowered so that both can run.

use std::time::Duration;

use fastrand::Rng;
use itertools::Itertools;

use crate::engine::results::Technique;
use crate::{ErrorKind, Runner};

const HUGE: i64 = 24;
/// The heap sizes to ask about. They lie beyond the tables that laws are guessed from.
const HEAPS: std::ops::Range<u16> = 560..620;
/// Plain search confirms every claim this far.
const CHECKED: usize = 400;

/// Returns a runner with a low threshold for huge heaps. Its hunt for a law is untimed, so results are repeatable.
fn lowered() -> Runner {
    let mut runner = Runner::new().threads(1);
    (runner.settings.huge, runner.settings.first_hunt) = (HUGE, Duration::MAX);
    runner.settings.searched_cases = 3;
    runner
}

fn plainly(program: &str) -> String {
    Runner::new().plain(true).run(program).unwrap_or_else(|error| panic!("{program}\n{error}"))
}

/// Returns a random rule. The choices cover few moves and many, one loop and two, and several moves to one position.
fn random_rule(random: &mut Rng) -> String {
    let (a, b) = (random.u8(1..5), random.u8(2..6));
    match random.u8(..12) {
        0 => format!("move for k in [{b}, {a}] if k <= n -> G(n - k)"),
        1 | 2 => format!("move for k in 1..n by {b} -> G(n - k)"),
        3 => format!("move for m in 0..<n if (n - m) % {b} == {} -> G(m)", a % b),
        4 => format!("move for k in n..{a} by -{b} -> G(n - k)"),
        5 => format!("move for k in 1..n if k <= {a} or k == n -> G(n - k)"),
        6 => format!("move for k in 1..n for copy in 1..{b} if k % 2 == 1 -> G(n - k)"),
        7 => format!("move for k in 1..min(n, 20) if any({b} * j + 1 == k for j in 0..k) -> G(n - k)"),
        8 => format!(
            "move for k in 1..min(n, {b}) let is_odd = any(2 * j + 1 == k for j in 0..k) -> G(n - (if is_odd then k else 1))"
        ),
        9 => format!("move for left in 0..n - {a} -> G(left) + G(n - {a} - left)"),
        10 => format!("move for m in 0..<n if m >= n - {a} -> G(m) + Nim({})", b % 2),
        _ => format!("move for k in 1..n if k < n - {} or k <= {a} -> G(n - k)", 10 * b),
    }
}

fn random_rules(random: &mut Rng) -> String {
    (0..random.u8(1..3)).map(|_| random_rule(random)).join("\n  ")
}

/// Returns commands that query a list of moves in every way. Single members and the length come before the whole list.
fn questions_on(list: &str, random: &mut Rng) -> String {
    let (place, heap) = (random.u16(..500), random.u16(..HEAPS.start));
    format!(
        "print first({list}, zero), last({list}, zero), len({list}), G({heap}) in {list}, index_of({list}, G({heap}), -1)
        print {list}[{place} % len({list})], {list}[len({list}) / 2..], reverse({list})[..<1] for _ in 1..1 if len({list}) > 0
        print {list}, len(set({list})), count(loses(p) for p in {list})\n"
    )
}

/// Asserts that laws and plain search give the same output for a program, and returns whether a law was used.
fn agrees_by_law(program: &str) -> bool {
    let (printed, uses_law) = lowered().run_with(program, |session| {
        session.stats().techniques.iter().any(|(_, used)| used.contains(&Technique::ProvedLaw))
    });
    assert_eq!(printed.unwrap_or_else(|error| panic!("{program}\n{error}")), plainly(program), "\n{program}");
    uses_law
}

#[test]
fn lists_of_moves_are_whole_and_in_the_order_of_search() {
    let mut by_law = 0;
    for seed in super::seeds(12) {
        let mut random = Rng::with_seed(seed);
        let mut program = format!("game G(n) {{\n  {}\n}}\n", random_rules(&mut random));
        // A law of the lost positions alone must not spoil the lists that follow.
        program += ["", "print wins(G(600))\n"][random.usize(..2)];
        let heap = format!("G({})", random.u16(HEAPS));
        let other = [format!("Nim({})", random.u8(..4)), format!("G({})", random.u8(..60)), format!("2 * {heap}")];
        for position in [heap.clone(), format!("{} + {heap}", other[random.usize(..3)])] {
            program += &questions_on(&format!("winning_moves({position})"), &mut random);
            program += &questions_on(&format!("options({position})"), &mut random);
        }
        by_law += usize::from(agrees_by_law(&program));
    }
    assert!(by_law > 5, "only {by_law} games had a law");
}

#[test]
fn so_are_those_of_built_in_games_and_of_two_heaps() {
    let mut random = super::seeded(141);
    let two_heaps = "game W(a, b) { move for k in 1..a by 2 -> W(a - k, b)  move for k in 1..b -> W(a, b - k) }\n";
    let games = ["Octal(\"0.77\", n)", "Octal(\"0.07\", n)", "Octal(\"0.[30]\", n)", "Octal(\"4.[3]\", n)"];
    for game in games.into_iter().chain(["Subtraction([4, 1, 3], n)", "W(n, n % 7)"]) {
        let heap = format!("G({})", random.u16(HEAPS));
        let lists = [format!("winning_moves({heap} + Nim({}))", random.u8(..4)), format!("options({heap})")];
        let questions = lists.map(|list| questions_on(&list, &mut random)).concat();
        assert!(agrees_by_law(&format!("{two_heaps}fn G(n) = {game}\n{questions}")), "{game}");
    }
}

#[test]
fn a_claim_about_a_list_is_proved_only_if_it_is_true() {
    for seed in super::seeds(10) {
        let mut random = Rng::with_seed(seed);
        let game = format!("game G(n) {{\n  {}\n}}\n", random_rules(&mut random));
        let count = format!("len(winning_moves(G({})))", random.u16(HEAPS));
        let truth: usize = plainly(&format!("{game}print {count}")).trim().parse().unwrap();
        for claimed in [truth, truth + 1, 8] {
            let verdict =
                lowered().run(&format!("{game}prove {count} == {claimed}")).map(drop).map_err(|error| error.kind());
            assert_eq!(verdict, if claimed == truth { Ok(()) } else { Err(ErrorKind::Refuted) }, "{game}{count}");
        }
    }
}

#[test]
fn a_reduce_never_makes_a_false_claim_proved() {
    let (mut proved, mut unproved) = (0, 0);
    for seed in super::seeds(24) {
        let mut random = Rng::with_seed(seed);
        let rules = random_rules(&mut random);
        let values_with = |clause: &str| {
            let table =
                plainly(&format!("game G(n) {{ {rules}\n {clause} }} print grundy(G(n)) for n in 0..<{CHECKED}"));
            table.lines().map(|value| value.parse().unwrap()).collect::<Vec<i64>>()
        };
        let truth = values_with("");
        let Some((start, period)) = crate::math::numbers::period(&truth).filter(|&(start, period)| start + period < 60)
        else {
            continue;
        };
        // The period of the `reduce` is the right one, or one too long.
        let period = period + random.usize(..2);
        let reduce = format!("reduce if n >= {} -> G({start} + (n - {start}) % {period})", start + period);
        let promised = values_with(&reduce);
        let formula =
            format!("{:?}[if n < {start} then n else {start} + (n - {start}) % {period}]", &promised[..start + period]);
        let far = (0..CHECKED).rev().find(|&n| promised[n] != truth[n]).unwrap_or(CHECKED - 1);
        for claim in [format!("grundy(G(n)) == {formula} for all n"), format!("grundy(G({far})) == {}", promised[far])]
        {
            let program = format!("game G(n) {{ {rules}\n {reduce} }}\nprove {claim}");
            let is_outright = lowered().run(&program).is_ok_and(|verdict| !verdict.contains("`reduce`"));
            assert!(!is_outright || promised == truth, "proved, but false:\n{program}");
            *(if is_outright { &mut proved } else { &mut unproved }) += 1;
        }
    }
    assert!(proved > 0 && unproved > 0, "{proved} proved and {unproved} not");
}

#[test]
fn a_printed_law_holds_on_its_range_and_a_proved_one_beyond_it() {
    let (mut proved, mut observed) = (0, 0);
    for seed in super::seeds(24) {
        let mut random = Rng::with_seed(seed);
        let (late, last) = (random.usize(30..CHECKED), random.usize(100..250));
        let twist = [String::new(), format!("end if n == {late}"), "move if popcount(n) == 3 -> G(n / 2)".to_owned()];
        let game = format!("game G(n) {{ {}\n {} }}\n", random_rules(&mut random), twist[random.usize(..3)]);
        let program = format!("{game}pattern G(n) for n in 0..{last}");
        let found: serde_json::Value = serde_json::from_str(&lowered().json(true).run(&program).unwrap()).unwrap();
        for law in found["laws"].as_array().unwrap() {
            let Some(code) = law["code"].as_str() else { continue };
            let claim = if code.contains("fn lost(") { "lost(n) == loses(G(n))" } else { "law(n) == grundy(G(n))" };
            let is_proved = law["proved"] == true;
            plainly(&format!("{game}{code}\nassert {claim} for n in 0..{}", if is_proved { CHECKED } else { last }));
            *(if is_proved { &mut proved } else { &mut observed }) += 1;
        }
    }
    assert!(proved > 4 && observed > 0, "{proved} proved and {observed} observed");
}

#[test]
fn taking_from_a_wide_interval_has_the_values_of_search() {
    for seed in super::seeds(12) {
        let mut random = Rng::with_seed(seed);
        let (least, most) = (random.i64(1..HUGE), random.i64(HUGE..3 * HUGE));
        let (rules, is_interval) = [
            (format!("move for k in {least}..min(n, {most}) -> G(n - k)"), true),
            (format!("move for m in 0..<n if n - m in {least}..{most} -> G(m)"), true),
            (format!("move for k in {least}..min(n, {most}) if k != {HUGE} - 1 or k == {least} -> G(n - k)"), false),
            (format!("move for k in {least}..min(n, {most}) -> G(n - k)  end if n == 300"), false),
        ][seed as usize % 4]
            .clone();
        let game = format!("game G(n) {{ {rules} }}\n");
        agrees_by_law(&format!(
            "{game}print grundy(G(n)), winning_moves(G(n) + Nim(n % 5)) for n in {}..{} by -3",
            HEAPS.end, HEAPS.start
        ));
        let found = lowered().run(&format!("{game}pattern G(n) for n in 0..100")).unwrap();
        assert!(found.contains("from an interval") == is_interval || least == HUGE - 1, "{game}{found}");
    }
}

#[test]
fn a_heap_with_a_few_states_has_the_values_of_search() {
    for seed in super::seeds(9) {
        let mut random = Rng::with_seed(seed);
        let [x, y, z] = [(); 3].map(|()| random.u8(1..7));
        let (game, states) = [
            (format!("G(n, s) {{ move for k in [{x}, {y}, 7] if k != s and k <= n -> G(n - k, k) }}"), "0..9"),
            (format!("G(n, s: bool) {{ move if n >= {x} -> G(n - {x}, true)  move if s and n >= {y} -> G(n - {y}, false) }}"), "[false, true]"),
            (format!("G(n, s) {{ end if n == 0  move -> G(max(0, n - {y}), 0)  move if s != 1 -> G(max(0, n - {z}), 1) }}"), "0..3"),
        ][seed as usize % 3]
            .clone();
        let question = ["grundy", "wins"][seed as usize % 2];
        let program = format!("game {game}\nprint {question}(G(n, s)) for n in 5000..4960 by -1 for s in {states}");
        assert!(agrees_by_law(&program), "{program}");
    }
}

#[test]
fn a_formula_from_prove_is_printed_only_where_it_holds() {
    let mut stated = 0;
    for seed in super::seeds(16) {
        let mut random = Rng::with_seed(seed);
        let rules = "game C(n, k) { move for step in [1, 2, k] if step <= n and step > 0 -> C(n - step, k) }
            fn guess(n, k) = if k % 3 != 0 then n % 3 == 0 else n % (k + 1) % 3 == 0 and n % (k + 1) != k\n";
        let position = ["C(n, k)", "C(k, n)", "C(n + 1, k + 3)", "misere(C(n, k))"][random.usize(..4)];
        let subject = format!("{}({position})", ["wins", "loses"][random.usize(..2)]);
        let (n, k) = (format!("for n in {}..40", random.u8(..5)), format!("for k in {}..20", random.u8(..6)));
        let is_n_first = random.bool();
        let (cases, arguments) = if is_n_first { (format!("{n} {k}"), "n, k") } else { (format!("{k} {n}"), "k, n") };
        let program =
            format!("{rules}prove loses(C(n, k)) == guess(n, k) for all n, k if k >= 3 pattern {subject} {cases}");
        let printed = lowered().json(true).run(&program).unwrap();
        let found: serde_json::Value = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
        for law in found["laws"].as_array().unwrap().iter().filter(|law| law["proved"] == true) {
            let wider = cases.replace("..40", "..130").replace("..20", "..50");
            plainly(&format!("{rules}{}\nassert law({arguments}) == {subject} {wider}", law["code"].as_str().unwrap()));
            stated += usize::from(law["description"].as_str().unwrap().contains("`prove`"));
        }
    }
    assert!((2..16).contains(&stated), "{stated} laws were those of `prove`");
}
