//! Tests learned laws against search, on games of several heaps, and the prover on near misses of known theorems.

use std::time::Duration;

use fastrand::Rng;
use itertools::Itertools;

use crate::engine::WarmUp;
use crate::engine::results::Technique;
use crate::{ErrorKind, Runner};

const WYTHOFF: &str = "move for k in 1..a -> G(a - k, b)  move for k in 1..b -> G(a, b - k)
    move for k in 1..min(a, b) -> G(a - k, b - k)";

fn plain(program: &str) -> String {
    Runner::new().plain(true).run(program).unwrap_or_else(|error| panic!("{program}\n{error}"))
}

/// Runs a program with positions above `huge` taken for huge, and tells whether a law stood in for search.
fn by_laws(program: &str, huge: i64) -> (String, bool) {
    let mut runner = Runner::new();
    (runner.settings.huge, runner.settings.first_hunt) = (huge, Duration::from_secs(100));
    let (output, techniques) = runner.run_with(program, |session| session.stats().techniques);
    let has_used_a_law = techniques.into_iter().any(|(_, used)| used.contains(&Technique::ProvedLaw));
    (output.unwrap_or_else(|error| panic!("{program}\n{error}")), has_used_a_law)
}

fn random_rules(random: &mut Rng) -> String {
    let (i, j) = (random.u8(1..4), random.u8(..3));
    let families = [
        WYTHOFF.to_owned(),
        format!("move for k in {i}..a -> G(a - k, b)  move for k in 1..b -> G(a, b - k)"),
        format!("move for k in 2..a -> G(a - k, b + 1)  move for k in {}..b -> G(a + 1, b - k)", i + 1),
        format!("move for (i, j) in [({i}, {j}), (1, 2)] if i <= a and j <= b -> G(a - i, b - j)"),
        format!("move for k in 1..min(a, b) -> G(a - k, {} * k)", 1 + j % 2),
        format!("move for k in 1..min(a, b + {j}) -> G(a - k, b)"),
        "move if a > 0 -> G(a / 2, b)  move if b > 0 -> G(a, b - 1)  move if a > 0 -> G(a - 1, b)".to_owned(),
    ];
    let extras = [String::new(), format!("end if a + b <= {j}"), format!("move if a == {i} and b == {j} -> G(0, 0)")];
    format!("game G(a, b) {{ {}  {} }}\n", random.choice(families).unwrap(), random.choice(extras).unwrap())
}

#[test]
fn a_law_that_pattern_proves_holds_beyond_its_table() {
    let (mut random, mut proved) = (super::seeded(171), 0);
    for _ in 0..10 {
        let (rules, position) =
            (random_rules(&mut random), if random.u8(..3) == 0 { "misere(G(a, b))" } else { "G(a, b)" });
        let found =
            Runner::new().run(&format!("{rules}pattern loses({position}) for a in 0..12 for b in 0..12")).unwrap();
        if found.contains("This is proved") && found.contains("for all naturals") {
            let code = found.lines().filter(|line| line.starts_with("    ")).join("\n");
            plain(&format!("{rules}{code}\nassert law(a, b) == loses({position}) for a in 0..70 for b in 0..70"));
            proved += 1;
        }
    }
    assert!(proved >= 5, "only {proved} were proved");
}

#[test]
fn winners_and_moves_by_a_law_of_the_lost_positions_are_those_of_search() {
    let mut random = super::seeded(172);
    let lost = [
        (WYTHOFF, "min(a, b) == (abs(a - b) + isqrt(5 * (a - b) ** 2)) / 2"),
        ("move for k in 1..min(a, b) -> G(a - k, 2 * k)", "a == 0 or b < last(zeckendorf(a))"),
        ("move for k in 1..min(a, b) -> G(a - k, k)", "a == 0 or b < a & -a"),
        ("move for k in 1..min(a, b) -> G(a - k, b)", "a % (b + 1) == 0"),
    ];
    for (rules, law) in lost {
        let mut near = |base: u32| (0..4).map(|_| base + random.u32(..40)).collect_vec();
        let question =
            format!("print wins(G(a, b)), winning_moves(G(a, b)) for a in {:?} for b in {:?}", near(101), near(0));
        let game = format!("game G(a, b) {{ {rules} }}\n");
        let (output, has_used_a_law) =
            by_laws(&format!("{game}prove loses(G(a, b)) == ({law}) for all a, b\n{question}"), 100);
        assert!(has_used_a_law && output.ends_with(&plain(&format!("{game}{question}"))), "{game}{output}");
    }
}

#[test]
fn laws_of_bools_tuples_lists_misere_play_and_large_constants_give_the_answers_of_search() {
    let mut random = super::seeded(177);
    let (most, large) = (random.u8(2..5), random.u16(2001..2100));
    let games = [
        (format!("G(n) {{ move for k in [1, {most}] if k <= n -> G(n - k) }}"), "misere(G(n))".to_owned()),
        (
            format!(
                "G(may_pass: bool, n) {{ move for k in 1..min(n, {most}) -> G(may_pass, n - k)  move if may_pass and n > 0 -> G(false, n) }}"
            ),
            "G(n % 3 > 0, n)".to_owned(),
        ),
        (
            "G(p: (int, int)) { move for k in 0..<p[1] -> G((p[0], k))  move if p[0] > 0 -> G((p[0] - 1, p[1])) }"
                .to_owned(),
            "G((n, n % 4))".to_owned(),
        ),
        (
            "G(h: [int]) { move for i in 0..<len(h) if h[i] > i -> G(replace_at(h, i, h[i] - i - 1)) }".to_owned(),
            "G([n % 5, n])".to_owned(),
        ),
        ("G(m, n) { move for k in [m, 1] if k <= n -> G(m, n - k) }".to_owned(), format!("G({most}, n)")),
        ("G(n, m) { move for k in 1..min(n, m) -> G(n - k, m) }".to_owned(), format!("G(n, {large})")),
    ];
    for (game, position) in games {
        let program = format!("game {game} print wins({position}), winning_moves({position}) for n in 2200..2212");
        assert_eq!(by_laws(&program, 2000), (plain(&program), true), "{program}");
    }
}

fn random_expression(random: &mut Rng, depth: u32) -> String {
    let Some(depth) = depth.checked_sub(1) else {
        return random.choice(["a", "b", "a", "(a - b)", "(b - 3)", "2", "-1"]).unwrap().to_owned();
    };
    let forms = [
        "(X + Y)",
        "(X - Y)",
        "(X / Y)",
        "(X % Y)",
        "(X / -2)",
        "(X & -X)",
        "(X xor Y)",
        "min(X, Y)",
        "abs(X)",
        "[4, 0, 7][X]",
        "isqrt(5 * X * X)",
        "isqrt(X ** 2)",
        "isqrt(X ** 2 / 2)",
        "(trailing_zeros(X) % 2)",
        "(popcount(X) % 3)",
        "2 ** bit_length(X)",
        "last(zeckendorf(X))",
        "first(zeckendorf(X), default = Y)",
        "(count(d == 1 for d in digits(X, 3)) % 2)",
        "sort([X, Y, 3])[1]",
    ];
    let [x, y] = [(); 2].map(|()| format!("({})", random_expression(random, depth)));
    random.choice(forms).unwrap().replace('X', &x).replace('Y', &y)
}

#[test]
fn the_prover_reads_an_expression_as_the_interpreter_does() {
    let (mut random, mut decided) = (super::seeded(178), 0);
    for _ in 0..300 {
        let (expression, a, b) = (random_expression(&mut random, 2), random.u8(2..40), random.u8(..9));
        let value = Runner::new().plain(true).run(&format!("let a = {a} let b = {b} print {expression}"));
        let prove = |claim: String| {
            let mut runner = Runner::new();
            runner.settings.searched_cases = 1;
            runner.run(&format!("prove a != {a} or b != {b} or {claim} for all a, b"))
        };
        let Ok(value) = value else {
            assert!(prove(format!("{expression} >= 0 or true")).is_err(), "{expression} has no value at {a}, {b}");
            continue;
        };
        assert!(prove(format!("{expression} != {value}")).is_err(), "{expression} is {value} at {a}, {b}");
        match prove(format!("{expression} == {value}")) {
            Ok(_) => decided += 1,
            Err(error) => assert!(!error.to_string().contains("disagree"), "{error}"),
        }
    }
    assert!(decided > 100, "only {decided} were decided");
}

#[test]
fn a_law_with_a_condition_serves_no_part_beyond_it() {
    let mut random = super::seeded(179);
    for _ in 0..6 {
        let mut parts = ["Nim(1)", "Nim(1)", "H(n)"];
        random.shuffle(&mut parts);
        let rules = format!(
            "game H(n) {{ move for k in 0..<n if n < 5000 -> H(k) }}  game G(n) {{ move if n >= 5000 -> {} }}",
            parts.join(" + ")
        );
        let lemma = format!("prove grundy(H(n)) == n for all n if n <= {}", random.u16(10..4000));
        assert_refused(&format!("{rules} {lemma} prove grundy(G(n)) == 0 for all n"), "n=5000");
    }
}

/// Asserts that the automata, with no help from search, find this counter-example or none, and prove nothing.
fn assert_refused(program: &str, counter_example: &str) -> bool {
    let mut runner = Runner::new();
    runner.settings.searched_cases = 3;
    let error = runner.run(program).expect_err(program);
    let is_refuted = error.kind() == ErrorKind::Refuted;
    assert!(error.to_string().contains(if is_refuted { counter_example } else { "not decided" }), "{program}\n{error}");
    is_refuted
}

#[test]
fn a_claim_that_leaves_a_theorem_only_far_out_is_not_proved() {
    let mut random = super::seeded(173);
    let theorems = [
        (WYTHOFF, "loses(G(a, b))", "min(a, b) == (abs(a - b) + isqrt(5 * (a - b) ** 2)) / 2"),
        ("move for k in 1..min(a, b) -> G(a - k, 2 * k)", "loses(G(a, b))", "a == 0 or b < last(zeckendorf(a))"),
        ("move for k in 1..min(a, b) -> G(a - k, b)", "grundy(G(a, b)) == 0", "a % (b + 1) == 0"),
        (
            "move if a > 0 -> G(a - 1, b)  move if a > 0 -> G(a / 2, b)",
            "wins(G(a, b))",
            "a > 0 and trailing_zeros(a) % 2 == 0",
        ),
        ("move for k in 1..min(a, 3) -> G(a - k, b)", "loses(misere(G(a, b)))", "a % 4 == 1"),
    ];
    let mut refuted = 0;
    for (rules, subject, law) in theorems {
        let claim = |spoilt: &str| {
            format!("game G(a, b) {{ {rules} }} prove ({subject}) == (({law}) != ({spoilt})) for all a, b")
        };
        assert!(Runner::new().run(&claim("false")).unwrap().starts_with("proved"));
        let (a, b) = (random.u32(10_000..200_000), random.u32(..9));
        refuted += u32::from(assert_refused(&claim(&format!("a == {a} and b == {b}")), &format!("a={a}")));
    }
    assert!(refuted >= 3, "only {refuted} were refuted");
}

#[test]
fn rules_that_leave_a_theorem_only_far_out_do_not_get_its_proof() {
    let mut random = super::seeded(174);
    let (gap, far) = (random.i64(5_000..20_000), random.i64(1_000_000..1_000_000_000));
    let lower = (gap + (5 * gap * gap).isqrt()) / 2;
    let near_misses = [
        (
            format!("{WYTHOFF}  move if a == {lower} and b == a + {gap} -> G(0, 0)"),
            "loses(G(a, b)) == (min(a, b) == (abs(a - b) + isqrt(5 * (a - b) ** 2)) / 2)",
        ),
        (
            format!("move for k in 1..min(a, b) if b != {far} or k != 2 -> G(a - k, b)"),
            "grundy(G(a, b)) == a % (b + 1)",
        ),
        (
            format!("move for m in [a - 1, a / 2] if a > 0 and a != 2 * {far} + 1 -> G(m, b)"),
            "loses(G(a, b)) == (a == 0 or trailing_zeros(a) % 2 == 1)",
        ),
        (
            format!("move for k in 1..min(a, 3) -> G(a - k, b)  end if a == 4 * {far} + 1"),
            "loses(misere(G(a, b))) == (a % 4 == 1)",
        ),
        (
            format!(
                "move for k in 0..<a -> G(k, a - 1 - k)  move for k in 0..<b if k != {far} -> G(k, b - 1 - k)  end if a == {far}"
            ),
            "grundy(G(a, b)) == trailing_zeros((a | b) + 1)",
        ),
    ];
    for (rules, claim) in near_misses {
        assert_refused(&format!("game G(a, b) {{ {rules} }} prove {claim} for all a, b"), "a=");
    }
}

#[test]
fn taking_up_to_a_function_of_the_heap_is_valued_as_search_does() {
    let mut random = super::seeded(175);
    let (divisor, offset) = (random.u8(2..7), random.u8(..3));
    let bounds = [
        format!("(n - {offset}) / {divisor}"),
        format!("isqrt(n) / {}", 1 + offset),
        format!("min(isqrt(2 * n), n / {divisor})"),
        "bit_length(n)".to_owned(),
        // These break the conditions of the recurrence, but only beyond the heaps that are tried one by one.
        "n / 3 + (if n >= 1100 then 2 else 0)".to_owned(),
        "min(isqrt(n), max(1500 - n, 1))".to_owned(),
    ];
    for (place, most) in bounds.into_iter().enumerate() {
        let program = format!(
            "game G(n) {{ move for k in 1..{most} -> G(n - k) }}
            print grundy(G(n)), winning_moves(G(n) + Nim(2)) for n in 1700..1720"
        );
        let (output, has_used_a_law) = by_laws(&program, 20);
        assert_eq!(output, plain(&program), "{program}");
        assert!(has_used_a_law || place >= 4, "{program}");
    }
}

#[test]
fn the_recurrence_hides_no_mistake_in_the_rules() {
    for mistake in ["[1, 2][n / 5000]", "7 / (n - 5000)", "isqrt(5000 - n)"] {
        let program =
            format!("game G(n) {{ move for k in 1..n / 2 let x = {mistake} -> G(n - k) }} print grundy(G(10 ** 12))");
        assert!(Runner::new().run(&program).is_err(), "{program}");
    }
}

#[test]
fn counts_of_digits_are_added_up_as_the_loop_does() {
    let mut random = super::seeded(180);
    let items = [
        "popcount(n)",
        "len(zeckendorf(n))",
        "n - bit_length(n) + 2 * trailing_zeros(n)",
        "count(d == 2 for d in digits(n, 3))",
    ];
    for item in items {
        let total = |last: &str| format!("print sum({item} for n in 1..{last} if n % 3 > 0, modulus = 10 ** 9)");
        let program = total(&random.u16(2000..9000).to_string());
        assert_eq!(by_laws(&program, 10).0, plain(&program), "{program}");
        assert!(Runner::new().run(&total("10 ** 17")).is_ok());
    }
}

#[test]
fn search_refutes_a_near_miss_that_automata_cannot_read() {
    let error = Runner::new().run("prove n * n % 2100 != 1 or n < 2050 for all n").unwrap_err();
    assert!(error.kind() == ErrorKind::Refuted && error.to_string().contains("n=2099"), "{error}");
}

#[test]
fn compiled_code_hands_a_long_count_to_the_automata() {
    for clauses in
        ["for a in 0..1 for b in a..n", "for a in [0, 1] for b in a..2 * n - n", "for b in 0..n for a in 0..min(b, 1)"]
    {
        let program = format!("fn f(n) = count(b % 3 == 0 {clauses}) print f(n) for n in [30, 3 * 10 ** 15]");
        assert_eq!(super::eager().run(&program).as_deref(), Ok("21\n2000000000000001\n"), "{program}");
    }
}

#[test]
fn counts_and_sums_on_automata_are_those_of_the_loop() {
    let mut random = super::seeded(176);
    for round in 0..12 {
        let (n, step) = (random.u32(80..110), random.u8(1..4));
        let test = random.choice([
            "loses(G(a, b))",
            "wins(Nim(a) + Nim(2 * a) + Nim(b))",
            "popcount(a xor b) % 3 == 1",
            "a > 0 and last(zeckendorf(a)) > b",
            "isqrt(2 * a * a) <= b",
        ]);
        let (test, modulus) = (test.unwrap(), random.choice(["", ", modulus = 97"]).unwrap());
        let clauses = format!("for a in 0..n by {step} for b in {}..n", random.choice(["0", "a / 2"]).unwrap());
        let program = format!(
            "game G(a, b) {{ {WYTHOFF} }}
            fn totals(n) = (count({test} {clauses}{modulus}), sum(2 * a - 3 * b + 1 {clauses} if {test}{modulus}))
            print totals(n) for n in [3, {n}]"
        );
        let mut runner = Runner::new();
        (runner.settings.huge, runner.settings.first_hunt) = (10, Duration::from_secs(100));
        if round % 2 == 0 {
            runner.settings.warm_up = WarmUp::of_steps(0);
        }
        assert_eq!(runner.run(&program).unwrap(), plain(&program), "{program}");
    }
}
