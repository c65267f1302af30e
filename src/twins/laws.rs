//! Tests the prover and the laws against search. A false "proved" is the worst fault there can be.

use fastrand::Rng;
use itertools::Itertools;

use super::agreed_output;
use crate::{ErrorKind, Runner};

fn random_rules(random: &mut Rng) -> String {
    let rule = |random: &mut Rng| {
        let (a, b) = (random.u8(1..5), random.u8(2..6));
        match random.u8(..10) {
            0..3 => format!("move for k in [{a}, {b}] if k <= n -> G(n - k)"),
            3 => format!("move for k in 1..n by {b} -> G(n - k)"),
            4 => format!("move if n % {b} == {} and n >= {a} -> G(n - {a})", a % b),
            5 => format!("move if n > {} -> G(n - {a})", 30 * b),
            6 => format!("move for m in max(n - {a}, 0)..<n if m & {b} != 0 -> G(m) + Nim({})", b % 2),
            7 => format!("move for left in 0..n - {a} -> G(left) + G(n - {a} - left)"),
            8 => format!("move for left in 1..n - {a} if left != n - {a} - left -> G(left) + G(n - {a} - left)"),
            _ => format!("end if n == {}", 20 * a),
        }
    };
    format!("game G(n) {{ {} }}\n", (0..random.u8(1..4)).map(|_| rule(random)).join("  "))
}

fn plain_values(rules: &str, len: usize) -> Vec<i64> {
    let printed = Runner::new().plain(true).run(&format!("{rules}print grundy(G(n)) for n in 0..<{len}")).unwrap();
    printed.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn no_proof_is_contradicted_by_search_and_every_counter_example_is_the_smallest() {
    let (mut random, mut proved, mut refuted) = (super::seeded(71), 0, 0);
    for _ in 0..40 {
        let rules = random_rules(&mut random);
        let values = plain_values(&rules, 400);
        // A period that is read off a short table is often right, and sometimes wrong further out.
        let (start, period) = crate::math::numbers::period(&values[..random.usize(30..200)]).unwrap_or((0, 3));
        let spoilt = if random.bool() { random.usize(..400) } else { usize::MAX >> 1 };
        let formula =
            |n: usize| values[if n < start { n } else { start + (n - start) % period }] + i64::from(n == spoilt);
        let spoiling = if spoilt < 400 { format!(" + (if n == {spoilt} then 1 else 0)") } else { String::new() };
        let f = format!(
            "fn f(n) = {:?}[if n < {start} then n else {start} + (n - {start}) % {period}]{spoiling}\n",
            &values[..start + period]
        );
        for of_losses in [false, true] {
            let first_wrong = (0..400)
                .find(|&n| if of_losses { (formula(n) == 0) != (values[n] == 0) } else { formula(n) != values[n] });
            let claim = if of_losses { "loses(G(n)) == (f(n) == 0)" } else { "grundy(G(n)) == f(n)" };
            let program = format!("{rules}{f}prove {claim} for all n");
            // With the first search cut short, it is the automata that must find a counter-example.
            let mut runner = Runner::new();
            runner.settings.searched_cases = 3;
            match runner.run(&program) {
                Ok(_) => {
                    assert_eq!(first_wrong, None, "proved, but false:\n{program}");
                    proved += 1;
                }
                Err(error) if error.kind() == ErrorKind::Refuted => {
                    let found: usize =
                        error.to_string().split("n=").nth(1).unwrap().lines().next().unwrap().parse().unwrap();
                    assert_eq!(Some(found).filter(|&n| n < 400), first_wrong, "{program}");
                    refuted += 1;
                }
                Err(error) => assert!(
                    error.to_string().contains("not decided") && !error.to_string().contains("disagree"),
                    "{program}\n{error}"
                ),
            }
        }
    }
    assert!(proved > 10 && refuted > 10, "{proved} proved and {refuted} refuted");
}

#[test]
fn values_and_moves_by_a_law_are_those_of_search() {
    let mut random = super::seeded(72);
    for rules in std::iter::repeat_with(|| random_rules(&mut random))
        .filter(|rules| !rules.contains("left") && !rules.contains("by"))
        .take(8)
    {
        agreed_output(&format!("{rules}print grundy(G(n)), winning_moves(G(n) + Nim(1)) for n in 100_005..100_008"));
    }
}

#[test]
fn a_law_finds_the_winning_moves_of_rules_with_gaps() {
    let mut random = super::seeded(73);
    for _ in 0..3 {
        let gap = random.u8(20..60);
        for rule in [
            format!("for c in 1..3 * {gap} if c % {gap} == 0 and c / {gap} <= n -> G(n - c / {gap})"),
            format!("for c in [{gap}, 20_000, 40_000] if c / 20_000 < n -> G(n - 1 - c / 20_000)"),
            format!("for p in [(1, n), ({gap}, n)] if p[0] <= n -> G(n - p[0])"),
            format!("for k in 1..min(n, 3 + {gap} % 4) if any(2 * j + 1 == k for j in 0..k) -> G(n - k)"),
            format!("for k in 1..min(n, 3 + {gap} % 4) if all(3 * j != k for j in 0..k) -> G(n - k)"),
        ] {
            agreed_output(&format!("game G(n) {{ move {rule} }} print winning_moves(G(n)) for n in 100_005..100_008"));
        }
    }
}

#[test]
fn two_indices_side_by_side_are_no_run_through_a_huge_list() {
    let program = "let moves = options(Nim(2 ** 40)) print moves[2 ** 20 - 1], moves[2 ** 20]";
    assert_eq!(Runner::new().run(program).as_deref(), Ok("Nim(1099510579200) Nim(1099510579199)\n"));
}

#[test]
fn a_hunt_that_search_has_interrupted_still_finds_a_long_period() {
    for milliseconds in [5, 20, 80] {
        let mut runner = Runner::new();
        runner.settings.first_hunt = std::time::Duration::from_millis(milliseconds);
        assert_eq!(runner.run("print grundy(Octal(\"0.16\", 10 ** 18))").as_deref(), Ok("5\n"));
    }
}

#[test]
fn a_guard_on_the_heap_rules_the_periodicity_theorem_out() {
    let late = "game G(n) { move if n >= 1 -> G(n - 1)  move if n >= 5003 -> G(n - 2) }\n";
    let found = Runner::new()
        .run(&format!("{late}pattern G(n) for n in 0..1000  print grundy(G(10 ** 18)), grundy(G(10_000))"))
        .unwrap();
    let values = found.lines().last().unwrap().split(' ').collect_vec();
    assert!(!found.contains("Guy") && values[0] == values[1], "{found}");
}

#[test]
fn pattern_proves_the_known_periods_and_invents_none() {
    let pattern = |rules: &str, subject: &str| {
        Runner::new().run(&format!("game G(n) {{ {rules} }} pattern {subject} for n in 0..1000")).unwrap()
    };
    let known = [
        ("0.77", "move for k in 1..2 for a in 0..n - k -> G(a) + G(n - k - a)", "period 12 from 71"),
        ("0.07", "move for a in 0..<n - 1 -> G(n - 2 - a) + G(a)", "period 34 from 53"),
        (
            "0.156",
            "move if 1 <= n <= 2 -> zero move for a in 1..n - 3 -> G(a) + G(n - 2 - a) move for a in 1..n - 3 -> G(a) + G(n - 3 - a)",
            "period 349 from 3479",
        ),
    ];
    for (code, rules, law) in known {
        for found in [pattern(rules, "G(n)"), pattern(rules, &format!("Octal(\"{code}\", n)"))] {
            assert!(found.contains(law) && found.contains("is proved"), "{found}");
        }
    }
    for rules in ["move for k in 1..isqrt(n) -> G(n - k * k)", "move for a in 1..(n - 1) / 2 -> G(a) + G(n - a)"] {
        assert!(!pattern(rules, "G(n)").contains("period"));
    }
}

#[test]
fn a_printed_law_can_be_pasted_back() {
    let subjects = [
        "trailing_zeros(n) + 1",
        "popcount(n) % 2",
        "len(factors(n))",
        "n / 3 + n % 2",
        "n % 2 * n",
        "n & (n - 1) == 0",
        "n % 7 in [1, 3]",
        "half(n)",
    ];
    for subject in subjects {
        let half = "fn half(n) = if n % 2 == 0 then n / 2 else half(n / 2)\n";
        let found = Runner::new().run(&format!("{half}pattern {subject} for n in 1..600")).unwrap();
        let law = found.lines().find(|line| line.contains("fn law")).unwrap_or_else(|| panic!("{found}"));
        assert_eq!(
            Runner::new().run(&format!("{half}{law}\nassert law(n) == ({subject}) for n in 1..900")),
            Ok(String::new()),
            "{found}"
        );
    }
}

#[test]
fn a_law_with_a_condition_is_found_proved_and_used_where_that_holds() {
    let welter =
        "game W(a, b) { move for t in 0..<a if t != b -> W(t, b); move for t in 0..<b if t != a -> W(a, t) }\n";
    let run = |commands: &str| crate::Runner::new().run(&format!("{welter}{commands}"));
    let found = run("pattern W(a, b) for a in 0..30 for b in 0..30 if a != b").unwrap();
    assert!(found.contains("proved by automata, wherever a != b"), "{found}");
    let prove = "prove grundy(W(a, b)) == (a xor b) - 1 for all a, b if a != b\n";
    let used = run(&format!("{prove}print grundy(W(2 ** 40, 5)), winning_moves(W(2 ** 40, 5))")).unwrap();
    assert!(used.ends_with("1099511627780 [W(4, 5)]\n"), "{used}");
    // On the diagonal that formula would give -1, so another law is needed there.
    let diagonal =
        run(&format!("{prove}print grundy(W(2 ** 40, 2 ** 40)), grundy(W(2 ** 40 + 3, 2 ** 40 + 3))")).unwrap();
    assert!(diagonal.ends_with("\n0 3\n"), "{diagonal}");
}
