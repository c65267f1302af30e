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

#[test]
fn a_long_constant_list_is_searched_as_a_short_one_is() {
    for (seed, member) in super::seeds(4).zip(["k", "k * 10 ** 12", "(k % 9, k)", "str(k)"]) {
        let program = format!(
            "fn member(k) = {member}
            let xs = [member(random(1000 * {seed} + i, 500)) for i in 0..600]
            fn find(k) = (member(k) in xs, member(k) not in xs, index_of(xs, member(k), default = -k))
            fn find_or_fail(k) = index_of(xs, member(k))
            print find(k) for k in -2..502
            print find_or_fail(k) for k in 0..502"
        );
        assert!(agreed(&program).unwrap_err().to_string().contains("is not in ["), "{program}");
    }
}

#[test]
fn a_tally_counts_each_member() {
    for (seed, member) in super::seeds(4).zip(["k", "k - 9", "k * 5000", "(k % 2, str(k))"]) {
        agreed_output(&format!(
            "fn members(n) = [{member} for i in 0..<n let k = random({seed} + i, 30)]
            fn fused(n) = tally({member} for i in 0..<n let k = random({seed} + i, 30))
            fn by_definition(n) = [(x, count(y == x for y in members(n))) for x in set(members(n))]
            assert fused(n) == tally(members(n)) == by_definition(n) for n in 0..60"
        ));
    }
}

#[test]
fn a_function_with_code_for_each_of_its_lists_mixes_none_up() {
    let random = &mut super::seeded(22);
    let lists: Vec<Vec<u8>> = (0..7).map(|_| (0..random.u8(..4)).map(|_| random.u8(1..9)).collect()).collect();
    agreed_output(&format!(
        "game G(n, ks: [int]) {{ move for k in ks if k <= n -> G(n - k, ks) }}
        fn ways(n, ks: [int]) -> int = if n == 0 then 1 else sum(ways(n - k, ks) for k in ks if k <= n)
        fn row(top, ks: [int], more: [int]) = [(grundy(G(n, ks)), ways(n, more), len(ks ++ more)) for n in 0..top]
        print row(top, ks, more) for top in [9, 20] for ks in {lists:?} for more in [ks, [2, 3]]"
    ));
}
