//! The primes in order, by a sieve that goes only as far as it is read.

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::base::saturating_usize;

/// How many numbers one segment of the sieve covers. It is chosen so that their flags fit the processor's cache.
const SEGMENT: u64 = 1 << 18;
/// Rules ask for small primes at every position, so those below this odd number are sieved once.
const SMALL_END: u64 = (1 << 16) + 1;

static SMALL: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let mut primes = vec![2];
    for (start, end) in [(3, 9), (9, 81), (81, 6561), (6561, SMALL_END)] {
        primes.extend(sieve(start, end, &primes));
    }
    primes
});

/// The primes from the odd number `start` to just before `end`. `earlier` must have all primes up to the root of `end`.
fn sieve(start: u64, end: u64, earlier: &[u64]) -> Vec<u64> {
    // Index i stands for the odd number start + 2i.
    let mut is_composite = vec![false; (end - start).div_ceil(2) as usize];
    for &prime in earlier[1..].iter().take_while(|&&prime| prime * prime < end) {
        let first_odd_multiple = prime * (start.div_ceil(prime) | 1);
        let multiples =
            is_composite.iter_mut().skip(((first_odd_multiple - start) / 2) as usize).step_by(prime as usize);
        multiples.for_each(|flag| *flag = true);
    }
    (start..).step_by(2).zip(is_composite).filter(|(_, flag)| !flag).map(|(n, _)| n).collect()
}

pub struct Primes {
    top: u64,
    /// The first number that has not been sieved. It is odd.
    next: u64,
    /// The primes so far that a later segment may need.
    earlier: Cow<'static, [u64]>,
    segment: Cow<'static, [u64]>,
    given_of_segment: usize,
    given: u64,
}

impl Primes {
    pub fn up_to(top: u64) -> Self {
        let small = Cow::Borrowed(&SMALL[..SMALL.partition_point(|&prime| prime <= top)]);
        Self { top, next: SMALL_END, earlier: small.clone(), segment: small, given_of_segment: 0, given: 0 }
    }

    fn sieve_segment(&mut self) {
        let primes = sieve(self.next, (self.next + SEGMENT).min(self.top + 1), &self.earlier);
        self.earlier.to_mut().extend(primes.iter().take_while(|&&prime| prime <= self.top / prime));
        (self.next, self.segment, self.given_of_segment) = (self.next + SEGMENT, Cow::Owned(primes), 0);
    }
}

impl Iterator for Primes {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        while self.given_of_segment == self.segment.len() && self.next <= self.top {
            self.sieve_segment();
        }
        let prime = *self.segment.get(self.given_of_segment)?;
        self.given_of_segment += 1;
        self.given += 1;
        Some(prime)
    }

    /// At least n / (bit length of n) primes lie up to n. This bound lets a list too large for memory fail at once.
    fn size_hint(&self) -> (usize, Option<usize>) {
        let least = self.top.checked_ilog2().filter(|&log| log > 0).map_or(0, |log| self.top / u64::from(log + 1));
        (saturating_usize(least.saturating_sub(self.given)), None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sieve_gives_what_a_test_of_each_number_does() {
        let mut random = fastrand::Rng::with_seed(14);
        let tested: Vec<u64> = (0..3 * SEGMENT).filter(|&n| crate::math::numbers::is_prime(n)).collect();
        for top in (0..100)
            .chain(SMALL_END - 2..SMALL_END + 3)
            .chain(std::iter::repeat_with(|| random.u64(..3 * SEGMENT)).take(20))
        {
            let wanted = &tested[..tested.partition_point(|&prime| prime <= top)];
            assert!(Primes::up_to(top).size_hint().0 <= wanted.len());
            assert_eq!(Primes::up_to(top).collect::<Vec<_>>(), wanted);
        }
    }
}
