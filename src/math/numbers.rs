//! Number theory on 64-bit naturals.

use std::sync::LazyLock;

use smallvec::{SmallVec, smallvec};

const SMALL_PRIMES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

pub fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

pub fn mul_mod(a: u64, b: u64, modulus: u64) -> u64 {
    a.checked_mul(b).map_or_else(|| (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64, |ab| ab % modulus)
}

pub fn pow_mod(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
    let mut power = 1 % modulus;
    while exponent > 0 {
        if exponent & 1 == 1 {
            power = mul_mod(power, base, modulus);
        }
        (base, exponent) = (mul_mod(base, base, modulus), exponent >> 1);
    }
    power
}

/// Miller–Rabin. The first twelve primes as witnesses leave no exception below 2^64, and four none below 3 * 10^9.
pub fn is_prime(n: u64) -> bool {
    if let Some(&factor) = SMALL_PRIMES.iter().find(|&&prime| n.is_multiple_of(prime)) {
        return n == factor;
    }
    if n < 41 * 41 {
        return n > 1;
    }
    let twos = (n - 1).trailing_zeros();
    let witnesses = if n < 3_000_000_000 { 4 } else { 12 };
    SMALL_PRIMES[..witnesses].iter().all(|&witness| {
        let first = pow_mod(witness, (n - 1) >> twos, n);
        first == 1
            || std::iter::successors(Some(first), |&x| Some(mul_mod(x, x, n))).take(twos as usize).any(|x| x == n - 1)
    })
}

/// An odd prime, with the numbers by which one multiplication tests whether it divides.
#[derive(Clone, Copy)]
struct TrialPrime {
    prime: u64,
    /// Its inverse modulo 2^64 maps each multiple to its quotient, and every other number to something larger.
    inverse: u64,
    largest_quotient: u64,
}

static TRIAL_PRIMES: LazyLock<Vec<TrialPrime>> = LazyLock::new(|| {
    let trial = |prime: u64| {
        // Each step of Newton's method doubles the number of correct bits.
        let step = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(prime.wrapping_mul(x)));
        TrialPrime { prime, inverse: (0..5).fold(prime, step), largest_quotient: u64::MAX / prime }
    };
    (3..1 << 12).filter(|&n| is_prime(n)).map(trial).collect()
});

/// The prime factors of `n > 0`, with repeats, ascending.
pub fn factors(n: u64) -> SmallVec<[u64; 32]> {
    let (mut primes, mut n) = (SmallVec::from_elem(2, n.trailing_zeros() as usize), n >> n.trailing_zeros());
    for &TrialPrime { prime, inverse, largest_quotient } in TRIAL_PRIMES.iter() {
        if prime * prime > n {
            primes.extend((n > 1).then_some(n));
            return primes;
        }
        while n.wrapping_mul(inverse) <= largest_quotient {
            primes.push(prime);
            n = n.wrapping_mul(inverse);
        }
    }
    let mut pending = vec![n];
    while let Some(n) = pending.pop() {
        if is_prime(n) {
            primes.push(n);
        } else if n > 1 {
            let divisor = proper_divisor(n);
            pending.extend([divisor, n / divisor]);
        }
    }
    primes.sort_unstable();
    primes
}

/// Finds a proper divisor of an odd composite below 2^63, by Pollard's rho method.
fn proper_divisor(n: u64) -> u64 {
    let attempt = |increment: u64| {
        let step = |x: u64| (mul_mod(x, x, n) + increment) % n;
        let walks = std::iter::successors(Some((step(2), step(step(2)))), |&(x, y)| Some((step(x), step(step(y)))));
        walks.map(|(slow, fast)| gcd(slow.abs_diff(fast), n)).find(|&common| common > 1).filter(|&common| common < n)
    };
    (1..).find_map(attempt).expect("some increment parts a composite")
}

/// The divisors of `n > 0`, ascending.
pub fn divisors(n: u64) -> SmallVec<[u64; 64]> {
    let mut divisors: SmallVec<_> = smallvec![1];
    for equal in factors(n).chunk_by(|a, b| a == b) {
        for index in 0..divisors.len() * equal.len() {
            divisors.push(divisors[index] * equal[0]);
        }
    }
    divisors.sort_unstable();
    divisors
}

/// Conway's product of nimbers.
pub fn nim_product(a: u64, b: u64) -> u64 {
    fn within(a: u64, b: u64, bits: u32) -> u64 {
        if a < 2 || b < 2 {
            return a * b;
        }
        // With F = 2^half, a Fermat 2-power: F * F = F + F / 2, and F times a smaller nimber is the usual product.
        let half = bits / 2;
        let split = |n: u64| (n >> half, n & ((1 << half) - 1));
        let ((a_high, a_low), (b_high, b_low)) = (split(a), split(b));
        let low = within(a_low, b_low, half);
        let high = within(a_high ^ a_low, b_high ^ b_low, half) ^ low;
        high << half | (low ^ within(within(a_high, b_high, half), 1 << (half - 1), half))
    }
    within(a, b, 64)
}

/// For each shift up to `most`, how many values at the end equal those that many places before them: the Z-function of
/// the reversed list.
pub fn agreement_from_end<T: PartialEq>(values: &[T], most: usize) -> Vec<usize> {
    let from_end = |index: usize| &values[values.len() - 1 - index];
    let (mut agree, mut left, mut right) = (vec![0; most + 1], 0, 0);
    for shift in 1..=most {
        let mut length = if shift < right { agree[shift - left].min(right - shift) } else { 0 };
        while shift + length < values.len() && from_end(length) == from_end(shift + length) {
            length += 1;
        }
        agree[shift] = length;
        if shift + length > right {
            (left, right) = (shift, shift + length);
        }
    }
    agree
}

/// Finds an eventual period as `(start, length)`, minimising `start + length` and then `length`. The periodic part must
/// hold three whole periods, and be at least half of `values`.
pub fn period<T: PartialEq>(values: &[T]) -> Option<(usize, usize)> {
    let (n, agree) = (values.len(), agreement_from_end(values, values.len() / 3));
    (1..=n / 3)
        .filter(|&length| agree[length] >= 2 * length && 2 * (agree[length] + length) >= n)
        .map(|length| (n - agree[length] - length, length))
        .min_by_key(|&(start, length)| (start + length, length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primes_and_factors_agree_with_trial_division() {
        for n in (1..3000).chain(1_000_000_007..1_000_000_100) {
            let plain: Vec<u64> = (1..=u64::isqrt(n)).filter(|d| n % d == 0).flat_map(|d| [d, n / d]).collect();
            let plain: Vec<u64> = plain.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
            assert_eq!(is_prime(n), plain.len() == 2, "{n}");
            assert_eq!(divisors(n)[..], plain);
        }
        assert_eq!(factors(2_147_483_647 * 2_147_483_647)[..], [2_147_483_647; 2]);
        assert_eq!(factors(12 * 4093 * 4099 * 4099)[..], [2, 2, 3, 4093, 4099, 4099]);
        assert!(!is_prime(3_215_031_751) && !is_prime(3_825_123_056_546_413_051));
    }

    #[test]
    fn the_nim_product_follows_its_definition() {
        for (a, b) in (0..20).flat_map(|a| (0..20).map(move |b| (a, b))) {
            let option = |x, y| nim_product(x, b) ^ nim_product(a, y) ^ nim_product(x, y);
            let seen: Vec<u64> = (0..a).flat_map(|x| (0..b).map(move |y| option(x, y))).collect();
            assert_eq!(Some(nim_product(a, b)), (0..).find(|value| !seen.contains(value)));
        }
    }

    #[test]
    fn the_period_is_the_one_that_a_plain_search_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let values: Vec<bool> = (0..random.usize(..16)).map(|_| random.u8(..4) == 0).collect();
            let n = values.len();
            let fits = |&(s, p): &(usize, usize)| {
                n - s >= 3 * p && 2 * (n - s) >= n && (s..n - p).all(|i| values[i] == values[i + p])
            };
            let plain = (0..n).flat_map(|s| (1..n).map(move |p| (s, p))).filter(fits).min_by_key(|&(s, p)| (s + p, p));
            assert_eq!(period(&values), plain, "{values:?}");
        }
    }
}
