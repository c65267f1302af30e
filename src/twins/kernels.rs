//! Tests each kernel against the interpreter, on random rules of its shape and on near misses of that shape.

use fastrand::Rng;

use super::{agreed, agreed_output, techniques_used};
use crate::engine::results::Technique;

const HELPERS: &str = "
    fn less(n, k) = n - k
    fn is_odd(k) = k % 2 == 1
    fn squares(n) = [k * k for k in 1..isqrt(n)]
    fn digit_sum(n) -> int = if n == 0 then 0 else n % 10 + digit_sum(n / 10)
    let amounts = [2, 3, 5, 8, 13, 21, 34, 55, 56, 57, 90, 91, 92, 140]\n";

/// In the rule templates from here on, `C` and `D` stand for small random numbers.
const FIXED_AMOUNT_HEAPS: &[&str] = &[
    "for k in C..n -> G(n - k)",
    "for m in 0..<n -> G(m)",
    "for m in n - C..0 by -D -> G(m)",
    "for k in 1..n by C -> G(less(n, k))",
    "for k in 1..n if is_odd(k) and k > C -> G(n - k)",
    "for m in max(0, n - C - 9)..<n -> G(m)",
    "for k in 1..isqrt(n) -> G(n - k * k)",
    "for k in 1..n if k * k * C <= n let left = n - k * k * C -> G(left)",
    "for k in squares(n) -> G(n - k)",
    "for p in primes(n) -> G(n - p)",
    "for m in 0..<n if is_prime(n - m + C) -> G(m)",
    "for k in 1..n if digit_sum(k) % C == 0 -> G(n - k)",
    "for k in amounts if k <= n -> G(n - k)",
    "for k in 1..n if k in amounts -> G(n - k)",
    "for k in [C, D] if n >= k + C -> G(n - k)",
    "for k in 1..n / (C + 1) -> G(n - k)",
    "for i in 0..7 if 2 ** i <= n -> G(n - (1 << i))",
];

const RUNS: &[&str] = &[
    "for a in 1..n / 2 -> G(a) + G(n - a)",
    "for a in 1..<n if a != n - a -> G(a) + G(n - a)",
    "for a in 0..n - C -> G(a) + G(less(n - C, a))",
    "for a in C..n - C - D -> G(n - D - a) + G(a)",
    "for k in 1..C for a in 1..(n - k) / 2 -> G(a) + G(n - k - a)",
    "for i in 1..n -> G(max(i - C, 0)) + G(max(n - i - D, 0))",
    "for a in 1..<n if abs(n - 2 * a) > C or a == D -> G(a) + G(n - a)",
    "for a in 1..n / 3 if n % C == 0 -> G(a) + G(n - 2 * a)",
    "for a in 1..<n by 2 -> G(a) + G(n - a)",
    "for a in 1..<n -> if a < C then G(a) else G(a - C) + G(n - a)",
    "for a in C + 1..<n -> G(a) + G(n + C - a)",
    "if n == C -> zero",
    "if n > C -> 2 * G(n / 2)",
    "for k in 1..C if n > 0 -> G(max(n - k, 0))",
];

const NEAR_HEAPS: &[&str] = &[
    "for k in 1..n if (n + k) % (C + 1) != 0 -> G(n - k)",
    "for k in divisors(n + 1) if k <= n -> G(n - k)",
    "for m in 0..<n if is_prime(m) -> G(m)",
    "for k in 1..n if n < 40 + C -> G(n - k)",
    "for k in 1..n if k != n - C -> G(n - k)",
    "for a in 1..<n if gcd(a, n) == 1 -> G(a) + G(n - a)",
    "for a in 1..n / 3 -> G(a) + G(a) + G(n - 2 * a)",
    "for a in 1..<n -> G(a) + Nim(n - a)",
    "if n == 70 + C -> win",
    "if n > 50 -> 0 * G(80 - n)",
    "if n == 60 -> G(60 + C) + G(D)",
    "for k in 1..n if 50 / (k - 77) < 1 -> G(n - k)",
    "for k in C..n + n / 80 -> G(n - k)",
    "for a in 0..n / 2 if a > 0 or n == 85 -> G(a) + G(n - a)",
];

const FIXED_AMOUNT_PAIRS: &[&str] = &[
    "for k in C..a -> G(a - k, b)",
    "for y in 0..<b -> G(a, y)",
    "for k in 1..b by C -> G(a, b - k)",
    "for k in 1..min(a, b) -> G(a - k, b - k)",
    "for x in 0..<a if b >= a - x -> G(x, b - (a - x))",
    "for k in 1..a if C * k <= b -> G(a - k, b - C * k)",
    "for i in 1..a for j in 1..b if abs(i - j) < C -> G(a - i, b - j)",
    "for i in 0..a for j in 0..b if i + j > 0 and (i == 0 or j == 0 or i == j) -> G(a - i, b - j)",
    "for (i, j) in [(C, 0), (0, D), (D, C)] if a >= i and b >= j -> G(a - i, b - j)",
    "for k in 1..isqrt(b) if a >= C -> G(a, b - k * k)",
    "for k in 1..b if a > C -> G(a - 1, b - k)",
];

const NEAR_PAIRS: &[&str] = &[
    "for k in 1..a if a + b > 3 * k + C -> G(a - k, b)",
    "for k in 1..min(a, b) if a != b -> G(a - k, b - k)",
    "for k in 1..max(a, b) -> G(max(a - k, 0), max(b - k, 0))",
    "if a >= C -> G(a - C, b + 1)",
    "for k in 1..a if b > 0 and k % b == 0 -> G(a - k, b)",
    "for k in 1..a -> G(b, a - k)",
    "for k in 1..<a -> G(k, b) + G(a - k, b)",
    "for k in 1..a -> G(a - k, b - k / 9)",
];

/// Rules for a heap `n` and a reach `r`. They call `g(heap, reach)`, which passes both on in the game's own order.
const REACHES: &[&str] = &[
    "for k in 1..min(n, r) -> g(n - k, C * k)",
    "for k in 1..n if k <= r + C -> g(n - k, min(2 * k, n - k))",
    "for k in 1..n if C * k < r for j in 0..1 -> g(n - k, k + j)",
    "for k in 1..<n if r > C and k <= r -> g(k, D) + g(n - k, k)",
    "if n > C -> g(n - C, D)",
];

const NEAR_REACHES: &[&str] = &[
    "for k in 1..r -> g(n - k, min(2 * k, n - k))",
    "for k in 1..n if k <= 9 - r -> g(n - k, k)",
    "for k in 1..n if k >= r -> g(n - k, k)",
    "for k in 1..n if k <= r % 5 -> g(n - k, k)",
    "for k in 1..min(n, r) -> g(n - k, max(k, r))",
    "for k in primes(min(n, r)) -> g(n - k, k + 1)",
    "for k in 1..n if k <= r and r != C -> g(n - k, 2 * k)",
];

fn rules(random: &mut Rng, choices: &[&str], count: std::ops::Range<usize>) -> String {
    let count = random.usize(count);
    let rule = |_| {
        let [c, d] = [(); 2].map(|()| random.u8(1..5).to_string());
        format!("  move {}\n", choices[random.usize(..choices.len())].replace('C', &c).replace('D', &d))
    };
    (0..count).map(rule).collect()
}

/// Returns the text of a range that counts up to `top` for an even seed, and down from it for an odd one.
fn range(seed: u64, top: usize) -> String {
    if seed.is_multiple_of(2) { format!("0..{top}") } else { format!("{top}..0 by -1") }
}

fn one_heap(seed: u64, rules: &str, top: usize) -> String {
    let range = range(seed, top);
    format!(
        "{HELPERS}game G(n) {{\n{rules}}}\nprint [loses(G(n)) for n in {range}]\nprint [grundy(G(n)) for n in {range}]"
    )
}

fn two_heaps(seed: u64, rules: &str, [a, b]: [usize; 2]) -> String {
    let cases = format!("for a in {} for b in {}", range(seed, a), range(seed / 2, b));
    format!("game G(a, b) {{\n{rules}}}\nprint [wins(G(a, b)) {cases}]\nprint [grundy(G(a, b)) {cases}]")
}

fn with_bounded_take(seed: u64, rules: &str) -> String {
    let order = if seed % 4 < 2 { "n, r" } else { "r, n" };
    let cases = format!("for n in {} for r in 0..n", range(seed, 24));
    format!("fn g(n, r) = G({order})\ngame G({order}) {{\n{rules}}}\nprint [grundy(g(n, r)) {cases}]")
}

#[track_caller]
fn assert_runs_on(program: &str, kernels: &[Technique]) {
    let used = techniques_used(program);
    assert!(kernels.iter().any(|kernel| used.contains(kernel)), "{program}\ntook {used:?}");
}

#[test]
fn every_spelling_reaches_its_kernel() {
    let random = &mut super::seeded(1);
    let fixed_moves = [Technique::RayKernel, Technique::FixedAmountKernel];
    for rule in FIXED_AMOUNT_HEAPS {
        assert_runs_on(&one_heap(0, &rules(random, &[rule], 1..2), 200), &fixed_moves);
    }
    for rule in RUNS {
        assert_runs_on(&one_heap(0, &rules(random, &[rule], 1..2), 100), &[Technique::SplitKernel]);
    }
    for rule in FIXED_AMOUNT_PAIRS {
        assert_runs_on(&two_heaps(0, &rules(random, &[rule], 1..2), [12, 12]), &[Technique::OutcomeBits]);
    }
    for (rule, seed) in REACHES[..4].iter().zip(0..) {
        assert_runs_on(&with_bounded_take(seed, &rules(random, &[rule], 1..2)), &[Technique::BoundedTakeKernel]);
    }
    for rule in &FIXED_AMOUNT_HEAPS[..5] {
        assert_runs_on(&one_heap(0, &rules(random, &[rule], 1..2), 200), &[Technique::RayKernel]);
    }
}

#[test]
fn rays_and_fixed_amounts_in_one_heap() {
    for seed in super::seeds(50) {
        let end = ["", "  end if n < 3\n", "  end if n == 0\n"][seed as usize % 3];
        let rules = rules(&mut Rng::with_seed(seed), FIXED_AMOUNT_HEAPS, 1..4) + end;
        agreed_output(&one_heap(seed, &rules, if seed % 9 == 0 { 600 } else { 150 }));
    }
}

#[test]
fn many_amounts_whose_values_outgrow_a_byte() {
    for (seed, rule) in ["1..min(n, 300)", "1..n / 2", "1..n if popcount(k) != 5"].into_iter().enumerate() {
        agreed_output(&one_heap(seed as u64, &format!("move for k in {rule} -> G(n - k)\n"), 700));
    }
}

#[test]
fn splits_beside_other_moves() {
    for seed in super::seeds(50) {
        let random = &mut Rng::with_seed(seed);
        let rules = rules(random, RUNS, 1..3) + &rules(random, FIXED_AMOUNT_HEAPS, 0..2);
        agreed_output(&one_heap(seed, &rules, if seed % 13 == 0 { 400 } else { 100 }));
    }
}

#[test]
fn the_sparse_space_method_on_octal_games() {
    let random = &mut super::seeded(3);
    let random_codes =
        (0..6).map(|_| format!("{}.{}{}{}", 4 * random.u8(..2), random.u8(..8), random.u8(4..8), random.u8(..8)));
    for code in ["0.6", "0.16", "0.106", "4.[3]", "0.4[102]"].map(String::from).into_iter().chain(random_codes) {
        agreed_output(&format!("print [grundy(Octal(\"{code}\", n)) for n in 0..700]"));
    }
}

#[test]
fn near_misses_in_one_heap() {
    let results = super::seeds(80).map(|seed| {
        let random = &mut Rng::with_seed(seed);
        let near = rules(random, &[NEAR_HEAPS[seed as usize % NEAR_HEAPS.len()]], 1..2);
        agreed(&one_heap(seed, &(rules(random, FIXED_AMOUNT_HEAPS, 0..2) + &near + &rules(random, RUNS, 0..2)), 100))
    });
    assert!((5..50).contains(&results.filter(Result::is_err).count()), "both results and errors must be covered");
}

#[test]
fn code_that_never_ends_does_no_harm_where_play_never_goes() {
    let endless = "fn is_long(n) = any(k < 0 for k in 0..if n == 0 or n > 25 then 10 ** 18 else 1)\n";
    for game in [
        "game G(n) { end if n == 1; move for k in 1..<n -> G(n - k); move if not is_long(n) -> G(n / 2) }",
        "game G(n) { move for k in 1..n if not is_long(k) -> G(n - k) }",
    ] {
        assert_ne!(agreed_output(&format!("{endless}{game} print grundy(G(20))")), "0\n");
    }
}

#[test]
fn rays_in_two_heaps_and_their_near_misses() {
    for seed in super::seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let (fixed_moves, near) = (rules(random, FIXED_AMOUNT_PAIRS, 1..5), rules(random, NEAR_PAIRS, 1..2));
        agreed_output(&two_heaps(seed, &fixed_moves, if seed % 8 == 0 { [3, 140] } else { [11, 13] }));
        drop(agreed(&two_heaps(seed, &(fixed_moves + &near), [10, 10])));
    }
}

#[test]
fn outcomes_keep_their_kernel_between_questions_about_values() {
    for seed in super::seeds(12) {
        let rules = rules(&mut Rng::with_seed(seed), FIXED_AMOUNT_PAIRS, 1..4);
        let cases = format!("for a in {} for b in {}", range(seed, 12), range(seed / 2, 12));
        let program = format!(
            "game G(a, b) {{\n{rules}}}\nprint grundy(G(2, 2))\nprint [(wins(G(a, b)), grundy(G(b / 2, a / 2))) {cases}]"
        );
        agreed_output(&program);
        assert_runs_on(&program, &[Technique::OutcomeBits]);
    }
}

#[test]
fn rays_in_three_and_four_heaps() {
    for seed in super::seeds(12) {
        let (mut random, names) = (Rng::with_seed(seed), &["a", "b", "c", "d"][..3 + seed as usize % 2]);
        let rule = |_| {
            let (moved, mut strides) =
                (random.usize(..names.len()), names.iter().map(|_| random.u8(..3) / 2).collect::<Vec<_>>());
            strides[moved] = random.u8(1..3);
            let left: Vec<_> =
                names.iter().zip(strides).map(|(name, stride)| format!("{name} - {stride} * k")).collect();
            format!("  move for k in 1..{} if min([{1}]) >= 0 -> G({1})\n", names[moved], left.join(", "))
        };
        let (rules, all) = ((0..5).map(rule).collect::<String>(), names.join(", "));
        let cases: String =
            names.iter().map(|name| format!(" for {name} in {}", range(seed / 2, 27 / names.len()))).collect();
        agreed_output(&format!(
            "game G({all}) {{\n{rules}}}\nprint [loses(G({all})){cases}], [grundy(G({all})){cases}]"
        ));
    }
}

#[test]
fn a_reach_and_its_near_misses() {
    for seed in super::seeds(40) {
        let random = &mut Rng::with_seed(seed);
        let (own, near) = (rules(random, REACHES, 1..3), rules(random, NEAR_REACHES, 1..2));
        agreed_output(&with_bounded_take(seed, &own));
        drop(agreed(&with_bounded_take(seed, &if seed % 8 < 4 { near } else { own + &near })));
    }
}

#[test]
fn threads_share_a_table_and_a_search() {
    let irregular = "move for k in 1..n if (n xor k) % 3 != 0 -> G(n - k)
        move for a in 1..n / 2 if a & (n - a) == 0 -> G(a) + G(n - a)\n";
    let cram = "game Cram(b: board) {
          move for domino in placements(b, board(\"##\")) -> Cram(b - domino)
          reduce -> sum(Cram(canonical(p)) for p in pieces(b))
        }
        print loses(Cram(board(3, 6))), grundy(Cram(board(4, 4))), loses(Cram(board(3, 5)) + Nim(1))";
    let chomp = "game Chomp(rows: [int]) {
          move for r in indices(rows) for c in 0..<rows[r] if r + c > 0
            -> Chomp([if i < r then rows[i] else min(rows[i], c) for i in indices(rows)])
        }
        print [loses(Chomp([7, 7, 6, 5, 4, n])) for n in 0..4], grundy(Chomp(repeat(7, 7)))";
    for program in [&one_heap(0, irregular, 700), &one_heap(1, irregular, 700), cram, chomp] {
        agreed_output(program);
        assert_runs_on(program, &[Technique::Threads]);
    }
}

#[test]
fn compiled_cases_go_on_where_the_interpreter_stopped() {
    let game = "game G(step, n) { move for k in 1..n by step -> G(step, n - k) }\n";
    for command in [
        "print a, b for a in 0..9 for (b, _) in zip(1..a, 0..9) if loses(G(2, a * b))",
        "table G(s, n) for s in [3, 1] for n in 40..0 by -1 if grundy(G(s, n)) < 9",
        "print n for n in 0..99 if 7 / (60 - n) < 1",
        "print 7 / (60 - n) for n in 0..99",
    ] {
        let output = agreed(&format!("{game}{command}")).unwrap_or_else(|error| error.output().to_owned());
        assert!(output.lines().count() > 2, "{command}");
    }
}

#[test]
fn many_amounts_are_marked_together_when_only_the_winner_is_asked_for() {
    for seed in super::seeds(12) {
        let mut random = Rng::with_seed(seed);
        let (longest, count) = (random.u16(20..400), random.u8(8..40));
        let amounts: Vec<u16> = (0..count).map(|_| random.u16(1..longest)).collect();
        let more = ["", "end if n < 70", "move for p in primes(n) -> G(n - p)"][seed as usize % 3];
        let position = ["G(n)", "misere(G(n))"][seed as usize % 2];
        let program = format!(
            "game G(n) {{ move for k in {amounts:?} if k <= n -> G(n - k) {more} }}
            print [n for n in 900..0 by -1 if loses({position})]"
        );
        agreed_output(&program);
        assert_runs_on(&program, &[Technique::OutcomeBits]);
    }
}
