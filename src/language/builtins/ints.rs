//! Built-ins on ints.

use super::{Builtin, Call, IntFunction, Role, at_least, builtin, streamed};
use crate::base::{Fallible, IntOp, Problem, overflow};
use crate::language::value::{Value, stream};
use crate::math::laws::numeration::Numeration;
use crate::math::numbers;
use crate::math::primes::Primes;
use crate::math::random::SplitMix;

pub const BUILTINS: &[Builtin] = &[
    builtin("abs(n: int) -> int", "n without its sign", |c| fit(c.int(0).unsigned_abs().into(), "abs")).role(Role::Abs),
    builtin("min(a: T, b: T) -> T", "the least of two or more values", |c| Ok(c.value(0).min(c.value(1)).clone()))
        .role(Role::Min),
    builtin("max(a: T, b: T) -> T", "the greatest of two or more values", |c| Ok(c.value(0).max(c.value(1)).clone()))
        .role(Role::Max),
    builtin("gcd(a: int, b: int) -> int", "the greatest common divisor of two or more ints", |c| {
        gcd(c.int(0), c.int(1))
    })
    .role(Role::OfInts(IntFunction::Gcd)),
    builtin("gcd(xs: [int]) -> int", "the greatest common divisor of a list", |c| fold_ints(c, 0, gcd)),
    builtin("lcm(a: int, b: int) -> int", "the least common multiple of two or more ints", |c| lcm(c.int(0), c.int(1))),
    builtin("lcm(xs: [int]) -> int", "the least common multiple of a list", |c| fold_ints(c, 1, lcm)),
    builtin("isqrt(n: int) -> int", "the square root, rounded down", |c| Ok(natural(c)?.isqrt().into()))
        .role(Role::Isqrt),
    builtin("popcount(n: int) -> int", "the number of 1 bits", |c| Ok(i64::from(natural(c)?.count_ones()).into()))
        .role(Role::Popcount),
    builtin("bit_length(n: int) -> int", "the number of binary digits; 0 for 0", |c| {
        Ok(i64::from(64 - natural(c)?.leading_zeros()).into())
    })
    .role(Role::BitLength),
    builtin("trailing_zeros(n: int) -> int", "how many times 2 divides n, which must not be 0", |c| match c.int(0) {
        0 => Err(Problem::mistake("0 has no last 1 bit to count up to").help("rule this case out with an `if`")),
        n => Ok(i64::from(n.trailing_zeros()).into()),
    })
    .role(Role::OfInts(IntFunction::TrailingZeros)),
    builtin("is_prime(n: int) -> bool", "whether n is prime", |c| {
        Ok(u64::try_from(c.int(0)).is_ok_and(numbers::is_prime).into())
    })
    .role(Role::OfInts(IntFunction::IsPrime)),
    builtin("binomial(n: int, k: int) -> int", "the number of ways to choose k of n; 0 unless 0 <= k <= n", binomial),
    builtin("factorial(n: int) -> int", "the product of 1..n", |c| {
        (1..=natural(c)?).try_fold(1i64, i64::checked_mul).map(Value::Int).ok_or_else(|| overflow("this factorial"))
    }),
    builtin("fib(n: int) -> int", "the Fibonacci numbers: `fib(1) == fib(2) == 1`", |c| {
        let last_two = (0..natural(c)?.min(100)).fold((0u128, 1u128), |(a, b), _| (b, a + b));
        fit(last_two.0, "Fibonacci number")
    }),
    builtin(
        "zeckendorf(n: int) -> [int]",
        "the Fibonacci numbers, no two in a row, that add up to n; largest first",
        |c| Ok(Numeration::FIBONACCI.terms(natural(c)?.into()).into_iter().map(|term| term as i64).collect()),
    )
    .role(Role::Zeckendorf),
    streamed("primes(n: int) -> [int]", "the primes up to n", |c| {
        Ok(stream(Primes::up_to(c.int(0).max(0) as u64).map(Value::from)))
    })
    .role(Role::Primes),
    builtin("divisors(n: int) -> [int]", "the divisors of n, ascending", |c| {
        Ok(numbers::divisors(c.at_least(0, 1, "the argument")? as u64).into_iter().map(|d| d as i64).collect())
    })
    .role(Role::Divisors),
    builtin("factors(n: int) -> [int]", "the prime factors of n, with repeats, ascending", |c| {
        Ok(numbers::factors(c.at_least(0, 1, "the argument")? as u64).into_iter().map(|p| p as i64).collect())
    })
    .role(Role::Factors),
    builtin("digits(n: int, base: int = 10) -> [int]", "the digits, highest first; `[0]` for 0", |c| {
        let base = base(c)?;
        let shrinking: Vec<i64> =
            std::iter::successors(Some(natural(c)?), |n| Some(n / base).filter(|&n| n > 0)).collect();
        Ok(shrinking.into_iter().rev().map(|n| n % base).collect())
    })
    .role(Role::Digits),
    builtin("from_digits(ds: [int], base: int = 10) -> int", "the number with these digits, highest first", |c| {
        let base = base(c)?;
        fold_ints(c, 0, |n, digit| {
            if !(0..base).contains(&digit) {
                let help = format!("its digits run from 0 to {}", base - 1);
                return Err(Problem::mistake(format!("{digit} is not a digit in base {base}")).help(help));
            }
            IntOp::Add.apply(IntOp::Multiply.apply(n, base)?, digit).map(Value::Int)
        })
    }),
    builtin("mul_mod(a: int, b: int, m: int) -> int", "`a * b % m`, without overflow", |c| {
        let modulus = c.at_least(2, 1, "the modulus")?;
        Ok(((i128::from(c.int(0)) * i128::from(c.int(1))).rem_euclid(modulus.into()) as i64).into())
    })
    .role(Role::OfInts(IntFunction::MulMod)),
    builtin("pow_mod(a: int, e: int, m: int) -> int", "`a ** e % m`, without overflow", |c| {
        let (exponent, modulus) = (c.at_least(1, 0, "the exponent")?, c.at_least(2, 1, "the modulus")?);
        Ok((numbers::pow_mod(c.int(0).rem_euclid(modulus) as u64, exponent as u64, modulus as u64) as i64).into())
    })
    .role(Role::OfInts(IntFunction::PowMod)),
    builtin("random(seed: int, n: int) -> int", "an int in `0..<n`; a seed gives the same one everywhere", |c| {
        Ok((SplitMix::new(c.int(0) as u64).below(c.at_least(1, 1, "n")? as u64) as i64).into())
    }),
];

fn natural(call: &Call) -> Fallible<i64> {
    call.at_least(0, 0, "the argument")
}

fn base(call: &Call) -> Fallible<i64> {
    at_least(call.int_or(1, 10), 2, "the base")
}

fn fit(n: u128, what: &str) -> Fallible<Value> {
    i64::try_from(n).map(Value::Int).map_err(|_| overflow(&format!("this {what}")))
}

fn fold_ints(call: &Call, start: i64, step: impl Fn(i64, i64) -> Fallible<Value>) -> Fallible<Value> {
    call.list(0)?.iter().try_fold(Value::Int(start), |so_far, item| {
        call.limits().poll()?;
        step(so_far.int(), item.int())
    })
}

fn gcd(a: i64, b: i64) -> Fallible<Value> {
    fit(numbers::gcd(a.unsigned_abs(), b.unsigned_abs()).into(), "gcd")
}

fn lcm(a: i64, b: i64) -> Fallible<Value> {
    let (a, b) = (a.unsigned_abs(), b.unsigned_abs());
    fit(u128::from(a / numbers::gcd(a, b).max(1)) * u128::from(b), "lcm")
}

fn binomial(call: &mut Call) -> Fallible<Value> {
    let (n, k) = (call.at_least(0, 0, "n")?, call.int(1));
    if !(0..=n).contains(&k) {
        return Ok(Value::Int(0));
    }
    // Each partial result is a binomial coefficient no larger than the answer, so no overflow is spurious.
    (0..k.min(n - k)).try_fold(Value::Int(1), |ways, i| {
        fit(ways.int() as u128 * (n - i) as u128 / (i + 1) as u128, "binomial coefficient")
    })
}
