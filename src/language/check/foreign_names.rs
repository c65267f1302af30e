//! What to write for the functions that users know from Python, C++ and the papers.

/// Each entry has the names, with blanks between them, and the advice.
const ADVICE: [(&str, &str); 21] = [
    ("range", "write `a..b`, which includes `b`, or `a..<b`, which does not"),
    ("pow", "write `a ** b`, or `pow_mod(a, b, m)`"),
    ("sorted", "did you mean `sort`?"),
    ("reversed", "did you mean `reverse`?"),
    ("length size", "did you mean `len`?"),
    ("sg nimber value", "did you mean `grundy`?"),
    ("Counter counts histogram frequencies", "did you mean `tally`?"),
    ("sqrt", "did you mean `isqrt`, which rounds down?"),
    ("floor ceil", "`a / b` rounds down already, and `(a + b - 1) / b` rounds up"),
    ("log2", "`bit_length(n) - 1` is the logarithm to base 2, rounded down"),
    ("comb choose", "did you mean `binomial`?"),
    ("combinations", "did you mean `subsets`?"),
    ("combinations_with_replacement", "did you mean `multisets`?"),
    ("prod", "did you mean `product`?"),
    ("bit_count __builtin_popcount __builtin_popcountll", "did you mean `popcount`?"),
    ("ctz __builtin_ctz __builtin_ctzll", "did you mean `trailing_zeros`?"),
    ("int", "write `ints(text)[0]` to read a number, or `if holds then 1 else 0` for a bool"),
    ("input", "`read(\"-\")` is all of standard input, which `lines` and `ints` take apart"),
    ("map filter", "write a comprehension, as in `[2 * x for x in xs if x > 0]`"),
    ("append push push_back", "values never change: `xs ++ [x]` is the longer list"),
    ("dict", "there are no dictionaries: use a list, or a recursive function, which remembers its results"),
];

pub(super) fn advice_on(name: &str) -> Option<&'static str> {
    ADVICE.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|&(_, advice)| advice)
}
