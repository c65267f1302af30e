//! The primes in order, by a sieve that goes only as far as it is read.

use std::borrow::Cow;
use std::sync::LazyLock;

/// How many numbers one segment of the sieve covers. It is chosen so that their flags fit the processor's cache.
const SEGMENT: usize = 1 << 18;
/// Rules ask for small primes at every position, so those below this odd number are sieved once.
const SMALL_END: usize = (1 << 16) + 1;

static SMALL: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let mut primes = vec![2];
    for (start, end) in [(3, 9), (9, 81), (81, 6561), (6561, SMALL_END)] {
        primes.extend(sieve(start, end, &primes));
    }
    primes
});

/// The primes from the odd number `start` to just before `end`. `earlier` must have all primes up to the root of `end`.
fn sieve(start: usize, end: usize, earlier: &[usize]) -> Vec<usize> {
    // Index i stands for the odd number start + 2i.
    let mut is_composite = vec![false; (end - start).div_ceil(2)];
    for &prime in earlier[1..].iter().take_while(|&&prime| prime * prime < end) {
        let first_odd_multiple = prime * (start.div_ceil(prime) | 1);
        is_composite.iter_mut().skip((first_odd_multiple - start) / 2).step_by(prime).for_each(|flag| *flag = true);
    }
    (start..).step_by(2).zip(is_composite).filter(|(_, flag)| !flag).map(|(n, _)| n).collect()
}

pub struct Primes {
    top: usize,
    /// The first number that has not been sieved. It is odd.
    next: usize,
    /// The primes so far that a later segment may need.
    earlier: Cow<'static, [usize]>,
    segment: Cow<'static, [usize]>,
    given_of_segment: usize,
    given: usize,
}

impl Primes {
    pub fn up_to(top: usize) -> Self {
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
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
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
        let least = self.top.checked_ilog2().filter(|&log| log > 0).map_or(0, |log| self.top / (log as usize + 1));
        (least.saturating_sub(self.given), None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sieve_gives_what_a_test_of_each_number_does() {
        let mut random = fastrand::Rng::with_seed(14);
        let tested: Vec<usize> = (0..3 * SEGMENT).filter(|&n| crate::math::numbers::is_prime(n as u64)).collect();
        for top in (0..100)
            .chain(SMALL_END - 2..SMALL_END + 3)
            .chain(std::iter::repeat_with(|| random.usize(..3 * SEGMENT)).take(20))
        {
            let wanted = &tested[..tested.partition_point(|&prime| prime <= top)];
            assert!(Primes::up_to(top).size_hint().0 <= wanted.len());
            assert_eq!(Primes::up_to(top).collect::<Vec<_>>(), wanted);
        }
    }
}
