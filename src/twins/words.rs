//! Tests the word solver against the interpreter, on every type of position and at the edges of each representation.

use fastrand::Rng;
use itertools::Itertools;

use super::families::{self, Family};
use super::{agreed, agreed_output, eager, seeds};
use crate::Runner;
use crate::engine::results::{Hindrance, Stats};

fn stats_of(runner: Runner, program: &str) -> Stats {
    runner.run_with(program, |session| session.stats()).1
}

/// A remembered function, a loop of tail calls or a game. `k` counts down, so that any change of `x` will do.
pub(super) fn random_program(family: &Family, seed: u64) -> String {
    let (mut random, ty) = (Rng::with_seed(seed), family.ty);
    let (clauses, result) = family.moves[random.usize(..family.moves.len())];
    let template = match seed % 3 {
        0 => format!(
            "fn f(k, x: {ty}) -> int = if k == 0 then $I + 2 * $I else (3 * f(k - 1, $T) + f(k - 1, $T) + $I) % 1000003
             print f(k, x) for x in starts for k in 0..3"
        ),
        1 => format!(
            "fn f(k, x: {ty}) -> {ty} = if k == 0 then $T else if $B then f(k - 1, $T) else f(k - 1, $T)
             print f(k, x) for x in starts for k in 0..3"
        ),
        _ => format!(
            "game G(k, x: {ty}) {{
               end if k == 0
               move {clauses} if i % 32 in [0, 1, 2, 31] or i < 6 -> G(k - 1, {result})
               move if $B -> G(k - 1, $T) + Nim($I % 4)
               move for j in 0..1 -> G(k - 1, $T) + G(k / 2, $T) + Nim(j)
             }}
             print loses(G(k, x)), grundy(G(k, x)) for x in starts for k in 1..2"
        ),
    };
    // One layout then has to hold each start in turn, or to give way.
    let starts = (0..random.usize(1..4)).map(|_| family.starts[random.usize(..family.starts.len())]).join(", ");
    format!("let starts: [{ty}] = [{starts}]\n{}", family.expand(&template, 2, &mut random))
}

fn holds_for(family: &Family) {
    let (mut answered, mut on_words) = (0, 0);
    for seed in seeds(24) {
        let program = random_program(family, seed);
        match agreed(&program) {
            Ok(_) => answered += 1,
            Err(error) => {
                assert!(error.to_string().contains("\n  | "), "it must be well typed:\n{program}\n{error}")
            }
        }
        if on_words == 0 {
            on_words += stats_of(eager(), &program).representations.len();
        }
    }
    assert!(answered > 12 && on_words > 0, "{answered} programs gave answers, and {on_words} ran on words");
}

macro_rules! on_words {
    ($($name:ident: $family:ident,)*) => {$(
        #[test]
        fn $name() {
            holds_for(&families::$family);
        }
    )*};
}

on_words! {
    ints_on_words_equal_plain: INT,
    tuples_on_words_equal_plain: TUPLE,
    lists_on_words_equal_plain: LIST,
    lists_of_pairs_on_words_equal_plain: PAIRS,
    strings_on_words_equal_plain: TEXT,
    sets_on_words_equal_plain: SET,
    sets_of_cells_on_words_equal_plain: CELLS,
    boards_on_words_equal_plain: BOARD,
    graphs_on_words_equal_plain: GRAPH,
    lights_on_words_equal_plain: LIGHTS,
    pebbles_on_words_equal_plain: PEBBLES,
}

#[test]
fn splits_are_only_halved_where_the_other_half_repeats_them() {
    let mut random = super::seeded(41);
    for _ in 0..30 {
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        let range = pick(&["1..<a", "1..a - 1", "1..a - 2", "2..<a", "0..<a", "b..<a - b"]);
        let rest = pick(&["a - i", "a - 1 - i", "a - i - 1 + 0", "(a - i) / 2"]);
        let guard = pick(&["true", "i != j", "i <= j", "i % 3 > 0", "b % 2 == 0", "i + 1 != j"]);
        let other = pick(&["b", "b", "b / 2"]);
        agreed(&format!(
            "game G(a, b) {{
               move for i in {range} let j = {rest} if {guard} -> G(i, b) + G(j, {other})
               move for t in 1..min(b, 2) -> G(a, b - t)
             }}
             print [grundy(G(a, b)) for a in 0..14] for b in 1..5"
        ))
        .ok();
    }
}

#[test]
fn loops_of_questions_read_the_same_values_as_single_ones() {
    let mut random = super::seeded(42);
    for _ in 0..20 {
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        let range = pick(&["0..<a", "0..a + 9", "a..0 by -3", "a / 2..2 * a", "-1..a"]);
        let question = pick(&[
            "count(loses(G(a) + G(b) + Nim(a * b % 4))",
            "sum(grundy(G(b) + G(a + 70))",
            "count(wins(H(a, b % 5) + G(b))",
            "sum(grundy(H(b, a))",
        ]);
        let taken = pick(&["digits(n)", "[2, 5, 7]", "divisors(n + 1)"]);
        agreed(&format!(
            "game G(n) {{ move for k in {taken} if 0 < k <= n -> G(n - k) }}
             game H(a, b) {{ move for k in digits(a + b) if 0 < k <= a -> H(a - k, (b + k) / 2) }}
             print {question} for a in 0..top for b in {range} if b % 10 != 3) for top in [9, 40]"
        ))
        .ok();
    }
}

#[test]
fn a_letter_is_found_in_lanes_of_one_word_or_two() {
    for len in [5, 31, 32, 63] {
        agreed_output(&format!(
            r#"game G(k, s: str) {{
                 move for i in [0, len(s) - 1] if k > 0 and s != "" -> G(k - 1, replace_at(s, i, "."))
                 move for piece in split(s, "b") if k > 0 and "." in piece and "z" not in s -> G(k - 1, piece) + Nim(len(piece))
               }}
               print grundy(G(k, join(repeat("aab", 21))[..<{len}])) for k in 1..4"#
        ));
    }
}

#[test]
fn values_outgrow_their_marks_and_cells() {
    agreed_output(
        "game G(h: (int, int)) {
           move for t in 1..h[0] if t % 50 != 7 -> G((h[0] - t, h[1]))
           move if h[1] > 0 -> G((h[0], h[1] - 1)) + Nim(h[0] * 5)
         }
         print grundy(G((n, n % 2))) for n in [3, 62, 63, 64, 65, 127, 128, 260, 300]",
    );
    agreed_output(
        "fn f(n) -> int = if n < 2 then n else f(n - 1) - 2 * f(n - 2)
         fn g(n) -> (int, bool, int) = if n < 2 then (n, true, -n) else (g(n - 1)[0] * 2, not g(n - 2)[1], g(n - 1)[2] - 1)
         print f(n), g(n / 2) for n in [5, 20, 62, 66, 120]",
    );
}

#[test]
fn deep_play_and_far_apart_questions_lose_nothing() {
    agreed_output(
        "game G(p: (int, int)) {
           move for t in [1, 4] if t <= p[0] -> G((p[0] - t, p[1]))
           move if p[1] > 0 -> G((p[0], p[1] - 1))
         }
         print grundy(G(p)) for p in [(30000, 0), (0, 30000), (40, 40), (30001, 1)]",
    );
}

#[test]
fn deep_play_from_one_huge_heap_stays_on_words() {
    let mut random = super::seeded(43);
    let (modulus, heap) = (random.u32(5..12), random.u32(200_000..220_000));
    let program = format!(
        "game G(n) {{ move for k in 1..2 if k <= n and gcd(n * n + k, {modulus}) <= 2 or k == 1 and n > 0 -> G(n - k) }}
         print grundy(G({heap}))"
    );
    agreed_output(&program);
    let stats = stats_of(eager(), &program);
    assert!(!stats.representations.is_empty() && stats.hindrances.is_empty(), "{:?}", stats.hindrances);
}

#[test]
fn a_list_that_is_changed_in_place_is_not_seen_by_its_other_holders() {
    let program = "fn fill(xs: [int], i) -> [int] = if i == len(xs) then xs else fill(replace_at(xs, i, i * i), i + 1)
        fn both(xs: [int], ys: [int], n) -> [int] = if n == 0 then xs[..3] ++ ys[..3] else both(replace_at(xs, 1, n), xs, n - 1)
        fn grow(xs: [int], n) -> [int] = if n == 0 then xs else grow(xs ++ [len(xs) + sum(xs[..2])], n - 1)
        let zeros = repeat(0, 300)
        print sum(fill(zeros, 0)), sum(zeros), both(zeros, zeros, 50), sum(grow(zeros, 200)), len(zeros)";
    assert_eq!(agreed_output(program), "8955050 0 [0, 1, 0, 0, 0, 2, 0, 0] 79900 300\n");
}

#[test]
fn a_list_that_another_holds_is_neither_changed_nor_taken_away() {
    let holders = [
        "[xs]",
        "repeat(xs, 2)",
        "[xs for _ in 0..1]",
        "[ys][1..] ++ [xs]",
        "replace_at([ys], 0, xs)",
        "[min(xs, xs)]",
    ];
    for (holder, next) in holders.into_iter().cartesian_product(["replace_at(xs, 0, n), ys", "ys, xs", "xs ++ [n], ys"])
    {
        for call in [format!("f({holder}, {next}, n - 1)"), format!("let held = {holder}; f(held, {next}, n - 1)")] {
            agreed_output(&format!(
                "fn f(old: [[int]], xs: [int], ys: [int], n) -> [[int]] = if n == 0 then old else {call}
                 print f([], [1, 2, 3], [4, 5], 40)"
            ));
        }
    }
}

#[test]
fn tables_keep_their_entries_while_every_axis_grows_both_ways() {
    agreed_output(
        "game G(a: int, b: int, c: int, flag: bool) {
           move for k in 1..3 if a - k >= -7 -> G(b, c, a - k, not flag)
           move if flag and b > 0 -> G(a, b / 2 - 1, c, flag)
         }
         print [grundy(G(a, b, 5, true)) for b in -2..17 by 4] for a in -2..17 by 3",
    );
}

#[test]
fn one_member_joins_and_leaves_a_large_set_as_it_does_a_list() {
    agreed_output(
        "let xs = [j * j - 40 for j in 0..15]
         assert list(set(xs) | {n}) == sort([x for x in xs if x != n] ++ [n]) for n in -50..200
         assert list(set(xs) - {n}) == [x for x in xs if x != n] for n in -50..200
         assert set(xs) xor {n} == (if n in xs then set(xs) - {n} else set(xs) | {n}) for n in -50..200",
    );
}

#[test]
fn a_solver_outlives_the_others_that_are_made_while_it_runs() {
    agreed_output(
        "fn f(xs: [int], n) -> int = if n <= 0 then 0
           else (f(xs, n - 1) + f(xs, n / 2) + xs[n % 40] + (if xs[0] == 0 and n == 90 then len(g(n, 1)) else 0)) % 1009
         fn g(n, d) -> {[int]} = if d > 0 then g(n, d - 1) | g(n, -1) else if d < 0 then {[1]}
           else {[sum(f([i * 1000003 + j for i in 0..<50], m) for j in 1..12 for m in 1..900)]}
         let a = [i * 1000003 for i in 0..<50]
         print sum(f(a, n) for n in 0..100)",
    );
}

#[test]
fn stats_name_the_expression_that_has_no_word_form() {
    let stats = stats_of(
        eager(),
        "game G(s: str) { move for i in indices(s) if len(split(s, \"b\")) > 1 -> G(remove_at(s, i)) }
         print grundy(G(\"abbab\"))",
    );
    let [(name, Hindrance::Boxed(expression))] = &stats.hindrances[..] else { panic!("{:?}", stats.hindrances) };
    assert_eq!((name.as_str(), expression.text.as_str()), ("G", "split(s, \"b\")"));
}
