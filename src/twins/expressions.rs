//! Tests compiled functions against the interpreter.

use super::generate::{Generator, HELPERS};
use super::{agreed, agreed_output};

#[test]
fn random_expressions_give_the_same_results_and_errors() {
    let mut failures = 0;
    for seed in super::seeds(300) {
        let mut generator = Generator::new(seed, &["x", "y"], seed % 3 == 0);
        let body = format!("({}, {}, {})", generator.int(3), generator.bool(2), generator.list(2));
        let top = if seed % 6 == 0 { "9223372036854775807" } else { "40" };
        let program =
            format!("{HELPERS}fn f(x, y) = {body}\nprint f(x, y) for x in [3, 0, 7, -5, {top}] for y in [2, 1, 9, -1]");
        if let Err(error) = agreed(&program) {
            assert!(error.to_string().contains("in the case"), "the program must be well typed:\n{program}\n{error}");
            failures += 1;
        }
    }
    assert!((30..270).contains(&failures), "both results and errors must be covered, but {failures} failed");
}

#[test]
fn arithmetic_with_known_bounds_is_exact_at_the_edges() {
    for divisor in [3, 5, 7, 641, 1_000_003, 2_147_483_647] {
        for mask in [(1i64 << 31) - 1, (1 << 32) - 1, i64::MAX] {
            agreed_output(&format!(
                "fn f(x) = let n = x & {mask}; (n / {divisor}, n % {divisor}, n % {divisor} == 0, isqrt(n), x / {divisor})
                 print f(top - k) for top in [{mask}, {mask} / {divisor} * {divisor}, isqrt({mask}) ** 2, 1] for k in 0..3"
            ));
        }
    }
}

#[test]
fn lists_are_mapped_alike_whether_stored_or_a_range() {
    let program = "fn f(xs: [int], r) = ([if i < r then xs[i] else min(xs[i], r) for i in indices(xs)], [6 / x for x in xs if x != r])
        print f(xs, r) for xs in [[], [5], 9..1 by -2, sort(1..40), [3, 1, 2], [2, 0]] for r in [0, 2]";
    assert!(agreed(program).unwrap_err().output().ends_with("([0, 0], [3])\n"));
}

#[test]
fn ranges_end_at_the_edges_of_64_bits() {
    let program = "fn up(a, b) = [k - a for k in a..b by 2] ++ [k - a for k in a..<b]
        fn down(a, b) = [a - k for k in a..b by -3]
        let top = 9223372036854775807
        print up(top - 4, top), down(-top + 4, -top - 1), up(top, -top - 1)";
    assert_eq!(agreed_output(program), "[0, 2, 4, 0, 1, 2, 3] [0, 3] []\n");
    let endless = agreed("fn f(a, b) = first(k for k in a..b)\nprint f(-1, 9223372036854775807)");
    assert!(endless.unwrap_err().to_string().contains("overflow"));
}
