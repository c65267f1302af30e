//! What C++ and Python lack for a law. Each name starts with `law_`, so that it meets none in the user's program.

pub(super) struct HelperFunction {
    pub name: &'static str,
    pub needs: &'static [&'static HelperFunction],
    pub cpp: &'static str,
    /// This is empty where Python has the operation.
    pub python: &'static str,
}

const fn for_cpp(name: &'static str, needs: &'static [&'static HelperFunction], cpp: &'static str) -> HelperFunction {
    HelperFunction { name, needs, cpp, python: "" }
}

pub(super) const MIN: HelperFunction =
    for_cpp("law_min", &[], "static law_int law_min(law_int a, law_int b) { return a < b ? a : b; }");
pub(super) const MAX: HelperFunction =
    for_cpp("law_max", &[], "static law_int law_max(law_int a, law_int b) { return a < b ? b : a; }");
pub(super) const ABS: HelperFunction =
    for_cpp("law_abs", &[], "static law_int law_abs(law_int n) { return n < 0 ? -n : n; }");

pub(super) const QUOTIENT: HelperFunction = for_cpp(
    "law_quotient",
    &[],
    "// The quotient, rounded down.
static law_int law_quotient(law_int a, law_int b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }",
);

pub(super) const REMAINDER: HelperFunction = for_cpp(
    "law_remainder",
    &[],
    "// The remainder, with the sign of the divisor.
static law_int law_remainder(law_int a, law_int b) { return (a % b + b) % b; }",
);

pub(super) const POWER: HelperFunction = for_cpp(
    "law_power",
    &[],
    "static law_int law_power(law_int base, law_int exponent) {
    return exponent > 0 ? base * law_power(base, exponent - 1) : 1;
}",
);

/// Only C++ needs this.
pub(super) const NARROWED: HelperFunction = HelperFunction {
    name: "law_narrowed",
    needs: &[],
    cpp: "// A result that does not fit must not wrap round.
static long long law_narrowed(law_int n) {
    if (n != (long long)n) throw \"the law's value does not fit in 64 bits\";
    return (long long)n;
}",
    python: "",
};

pub(super) const ISQRT: HelperFunction = HelperFunction {
    name: "law_isqrt",
    needs: &[],
    cpp: "// The square root, rounded down, by Newton's method.
static law_int law_isqrt(law_int n) {
    law_int root = 1;
    for (law_int rest = n; rest > 0; rest >>= 2) root *= 2;
    while (root > 0 && root > n / root) root = (root + n / root) / 2;
    return root;
}",
    python: "# The square root, rounded down, by Newton's method.
def law_isqrt(n: int) -> int:
    root = 1 << (n.bit_length() + 1) // 2
    while root * root > n:
        root = (root + n // root) // 2
    return root",
};

pub(super) const TRAILING_ZEROS: HelperFunction = HelperFunction {
    name: "law_trailing_zeros",
    needs: &[],
    cpp: "static law_int law_trailing_zeros(law_int n) { return n == 0 || n % 2 != 0 ? 0 : 1 + law_trailing_zeros(n / 2); }",
    python: "def law_trailing_zeros(n: int) -> int:
    return (n & -n).bit_length() - 1",
};

pub(super) const BIT_LENGTH: HelperFunction = HelperFunction {
    name: "law_bit_length",
    needs: &[],
    cpp: "static law_int law_bit_length(law_int n) { return n == 0 ? 0 : 1 + law_bit_length(n / 2); }",
    python: "def law_bit_length(n: int) -> int:
    return n.bit_length()",
};

pub(super) const POPCOUNT: HelperFunction = HelperFunction {
    name: "law_popcount",
    needs: &[],
    cpp: "static law_int law_popcount(law_int n) { return n == 0 ? 0 : n % 2 + law_popcount(n / 2); }",
    python: "def law_popcount(n: int) -> int:
    return bin(n).count(\"1\")",
};

pub(super) const WEIGHTS: HelperFunction = HelperFunction {
    name: "law_weights",
    needs: &[],
    cpp: "// The weights of the digits of n, smallest first. Each is a times the last plus b times the one before.
struct law_weights {
    law_int at[200];
    int count = 0;
    law_weights(law_int n, int a, int b) {
        for (law_int weight = 1, next = a < 2 ? 2 : a; weight <= n; count++) {
            at[count] = weight;
            weight = next;
            next = a * next + b * at[count];
        }
    }
};",
    python: "# The weights of the digits of n, largest first. Each is a times the next plus b times the one after.
def law_weights(n: int, a: int, b: int) -> \"list[int]\":
    weights, weight, larger = [], 1, max(a, 2)
    while weight <= n:
        weights.append(weight)
        weight, larger = larger, a * larger + b * weight
    return weights[::-1]",
};

pub(super) const LOWEST_TERM: HelperFunction = HelperFunction {
    name: "law_lowest_term",
    needs: &[&WEIGHTS],
    cpp: "static law_int law_lowest_term(law_int n, int a, int b) {
    law_weights weights(n, a, b);
    for (int place = weights.count - 1; place >= 0; place--) {
        n %= weights.at[place];
        if (n == 0) return weights.at[place];
    }
    return 0;
}",
    python: "def law_lowest_term(n: int, a: int, b: int) -> int:
    for weight in law_weights(n, a, b):
        n %= weight
        if n == 0:
            return weight
    return 0",
};

pub(super) const HIGHEST_TERM: HelperFunction = HelperFunction {
    name: "law_highest_term",
    needs: &[&WEIGHTS],
    cpp: "static law_int law_highest_term(law_int n, int a, int b) {
    law_weights weights(n, a, b);
    return weights.count == 0 ? 0 : weights.at[weights.count - 1];
}",
    python: "def law_highest_term(n: int, a: int, b: int) -> int:
    return max(law_weights(n, a, b), default=0)",
};

pub(super) const HAS_FIBONACCI_TERM: HelperFunction = HelperFunction {
    name: "law_has_fibonacci_term",
    needs: &[&HIGHEST_TERM],
    cpp: "static law_int law_has_fibonacci_term(law_int n, law_int term) {
    while (law_highest_term(n, 1, 1) > term) n -= law_highest_term(n, 1, 1);
    return n > 0 && law_highest_term(n, 1, 1) == term;
}",
    python: "def law_has_fibonacci_term(n: int, term: int) -> int:
    while law_highest_term(n, 1, 1) > term:
        n -= law_highest_term(n, 1, 1)
    return int(n > 0 and law_highest_term(n, 1, 1) == term)",
};

pub(super) const SCORE: HelperFunction = HelperFunction {
    name: "law_score",
    needs: &[&WEIGHTS],
    cpp: "// The sum of the scores of the digits.
static law_int law_score(law_int n, int a, int b, law_int (*score)(law_int)) {
    law_weights weights(n, a, b);
    law_int sum = 0;
    for (int place = weights.count - 1; place >= 0; place--) {
        sum += score(n / weights.at[place]);
        n %= weights.at[place];
    }
    return sum;
}",
    python: "# The sum of the scores of the digits.
def law_score(n: int, a: int, b: int, scores: \"tuple[int, ...]\") -> int:
    total = 0
    for weight in law_weights(n, a, b):
        digit, n = divmod(n, weight)
        total += scores[digit]
    return total",
};

const SMALLEST_FACTOR: HelperFunction = HelperFunction {
    name: "law_smallest_factor",
    needs: &[],
    cpp: "static long long law_smallest_factor(long long n) {
    for (long long p = 2; p * p <= n; p++) {
        if (n % p == 0) return p;
    }
    return n;
}",
    python: "def law_smallest_factor(n: int) -> int:
    p = 2
    while p * p <= n and n % p != 0:
        p += 1
    return p if p * p <= n else n",
};

pub(super) const FACTORS: HelperFunction = HelperFunction {
    name: "law_factors",
    needs: &[&SMALLEST_FACTOR],
    cpp: "static law_int law_factors(law_int n) { return n < 2 ? 0 : 1 + law_factors(n / law_smallest_factor(n)); }",
    python: "def law_factors(n: int) -> int:
    count = 0
    while n > 1:
        n, count = n // law_smallest_factor(n), count + 1
    return count",
};

pub(super) const ODD_FACTORS: HelperFunction = HelperFunction {
    name: "law_odd_factors",
    needs: &[&FACTORS],
    cpp: "static law_int law_odd_factors(law_int n) { return law_factors(n / (n & -n)); }",
    python: "def law_odd_factors(n: int) -> int:
    return law_factors(n // (n & -n))",
};

pub(super) const DISTINCT_FACTORS: HelperFunction = HelperFunction {
    name: "law_distinct_factors",
    needs: &[&SMALLEST_FACTOR],
    cpp: "static law_int law_distinct_factors(law_int n) {
    if (n < 2) return 0;
    law_int p = law_smallest_factor(n);
    return (n / p % p != 0) + law_distinct_factors(n / p);
}",
    python: "def law_distinct_factors(n: int) -> int:
    count = 0
    while n > 1:
        p = law_smallest_factor(n)
        n //= p
        count += n % p != 0
    return count",
};

pub(super) const RANK_OF_SMALLEST_FACTOR: HelperFunction = HelperFunction {
    name: "law_rank_of_smallest_factor",
    needs: &[&SMALLEST_FACTOR],
    cpp: "static law_int law_rank_of_smallest_factor(law_int n) {
    law_int rank = 0;
    for (long long p = law_smallest_factor(n); p >= 2; p--) rank += law_smallest_factor(p) == p;
    return rank;
}",
    python: "def law_rank_of_smallest_factor(n: int) -> int:
    return sum(law_smallest_factor(p) == p for p in range(2, law_smallest_factor(n) + 1))",
};
