//! The primes in order, by a sieve that goes only as far as it is read.

/// The numbers of one segment of the sieve. Their flags fit a processor's cache.
const MAX_SEGMENT: usize = 1 << 18;

pub struct Primes {
    top: usize,
    /// The first number that has not been sieved. It is odd.
    next: usize,
    /// The odd primes so far whose squares are at most `top`.
    sieving: Vec<usize>,
    /// The primes of the last segment that have yet to be given.
    found: std::vec::IntoIter<usize>,
    given: usize,
}

impl Primes {
    pub fn up_to(top: usize) -> Self {
        let found = Vec::from_iter((top >= 2).then_some(2)).into_iter();
        Self { top, next: 3, sieving: Vec::new(), found, given: 0 }
    }

    /// A segment ends before the square of its start, so all the primes that sieve it are known.
    fn sieve_segment(&mut self) {
        let start = self.next;
        let end = start.saturating_mul(start).min(start + MAX_SEGMENT).min(self.top + 1);
        // Index i stands for the odd number start + 2i.
        let mut is_composite = vec![false; (end - start).div_ceil(2)];
        for &prime in self.sieving.iter().take_while(|&&prime| prime * prime < end) {
            let first_odd_multiple = prime * (start.div_ceil(prime) | 1);
            is_composite.iter_mut().skip((first_odd_multiple - start) / 2).step_by(prime).for_each(|flag| *flag = true);
        }
        let primes: Vec<usize> =
            (start..).step_by(2).zip(&is_composite).filter(|(_, flag)| !**flag).map(|(n, _)| n).collect();
        self.sieving.extend(primes.iter().take_while(|&&prime| prime <= self.top / prime));
        (self.next, self.found) = (start + 2 * is_composite.len(), primes.into_iter());
    }
}

impl Iterator for Primes {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        while self.found.len() == 0 && self.next <= self.top {
            self.sieve_segment();
        }
        self.found.next().inspect(|_| self.given += 1)
    }

    /// There are no fewer primes than n over its bits, which lets a list too large for memory be refused at once.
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
        let tested: Vec<usize> = (0..3 * MAX_SEGMENT).filter(|&n| crate::numbers::is_prime(n as u64)).collect();
        for top in (0..100).chain(std::iter::repeat_with(|| random.usize(..3 * MAX_SEGMENT)).take(20)) {
            let wanted = &tested[..tested.partition_point(|&prime| prime <= top)];
            assert!(Primes::up_to(top).size_hint().0 <= wanted.len());
            assert_eq!(Primes::up_to(top).collect::<Vec<_>>(), wanted);
        }
    }
}
