//! Looks for a period in a row of values. It is fitted to the first three quarters, and must then predict the rest.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Guess, LawShape, ValueRow};
use crate::base::IntOp;
use crate::math::laws::term::{Term, any, choose, number};
use crate::math::numbers;

const MAX_NAMED_CASES: usize = 8;
const MAX_RESIDUES: usize = 64;
const MAX_SPELLED_EXCEPTIONS: usize = 3;

/// How the values change from one period to the next.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum PeriodTrend {
    Repeating,
    RisingBy(i64),
    LineForEachResidue,
}

fn lookup(list: Vec<i64>, index: Term) -> Term {
    if list.iter().all_equal() { number(list[0]) } else { Term::Lookup(list.into(), index.into()) }
}

/// The law for values from 0 that repeat from `start`.
pub fn periodic(values: &[i64], start: usize, period: usize) -> Guess {
    ValueRow { first: 0, values }.periodic(start, period, false)
}

/// The same for values that are 1 where something holds, and 0 elsewhere.
pub fn periodic_truths(values: &[i64], start: usize, period: usize) -> Guess {
    ValueRow { first: 0, values }.periodic(start, period, true)
}

impl ValueRow<'_> {
    fn fitted(&self) -> &[i64] {
        &self.values[..self.values.len() - self.values.len() / 4]
    }

    /// The indexes at which `tail` is wrong.
    fn misses(&self, tail: &Term) -> Vec<usize> {
        self.points().positions(|(n, value)| tail.eval(&[n]) != Some(value.into())).collect()
    }

    /// Puts the values at `misses`, which `tail` gets wrong, in front of it as exceptions.
    fn patched(&self, trend: PeriodTrend, period: usize, tail: Term, misses: &[usize]) -> Guess {
        let (n, at) = (Term::Var(0), |index: usize| number(self.first + index as i128));
        let start = misses.last().map_or(0, |last| last + 1);
        let term = match misses.len() {
            ..=MAX_SPELLED_EXCEPTIONS => misses
                .iter()
                .rev()
                .fold(tail, |rest, &index| choose(n.equals(&at(index)), number(self.values[index]), rest)),
            _ => {
                choose(n.below(&at(start)), lookup(self.values[..start].to_vec(), n.op(IntOp::Subtract, &at(0))), tail)
            }
        };
        let exceptions = misses.iter().map(|&index| self.first + index as i128).collect();
        let shape = LawShape::Periodic { trend, period, from: self.first + start as i128, exceptions };
        Guess::new(shape, term)
    }

    /// The index of the first value from `start` on whose variable has this residue.
    fn index_of(&self, residue: usize, period: usize, start: usize) -> usize {
        start + (residue as i128 - self.first - start as i128).rem_euclid(period as i128) as usize
    }

    fn periodic(&self, start: usize, period: usize, of_truths: bool) -> Guess {
        let residue = Term::Var(0).op(IntOp::Remainder, &number(period as u64));
        let mut list = self.values[start..start + period].to_vec();
        list.rotate_left(self.index_of(0, period, start) - start);
        let first = self.first.rem_euclid(period as i128) as usize;
        let misses =
            self.values.iter().zip(list.iter().cycle().skip(first)).positions(|(own, due)| own != due).collect_vec();
        let true_places = |values: &[i64]| match of_truths {
            true => values.iter().positions(|&value| value == 1).collect_vec(),
            false => Vec::new(),
        };
        let tail = match true_places(&list) {
            ones if (1..=4).contains(&ones.len()) && period > 1 => {
                let classes = ones.iter().map(|&one| residue.equals(&number(one as u64))).collect_vec();
                if let [only] = &classes[..] { only.indicator() } else { any(classes).indicator() }
            }
            _ if period > 1 && list.iter().copied().eq(0..period as i64) => residue,
            _ => lookup(list, residue),
        };
        let guess = self.patched(PeriodTrend::Repeating, period, tail, &misses);
        // A few true cases in all are simply named.
        match true_places(self.values)[..] {
            ref cases @ [_, .., last] if last < start && cases.len() <= MAX_NAMED_CASES => {
                let is_case = |&case: &usize| Term::Var(0).equals(&number(self.first + case as i128));
                Guess::new(guess.shape, any(cases.iter().map(is_case)).indicator())
            }
            _ => guess,
        }
    }

    /// Looks for a period, an arithmetic period, or a line for each residue.
    pub(super) fn by_residues(&self, of_truths: bool) -> Option<Guess> {
        let (fitted, n) = (self.fitted(), Term::Var(0));
        if let Some((start, period)) = numbers::period(fitted)
            .filter(|&(start, p)| self.values[start..].iter().zip(&self.values[start + p..]).all(|(a, b)| a == b))
        {
            // A value that differs once, and has not come again yet, is no evidence of a period.
            let is_mere_gap = period == 1 && start > fitted.len() / 8;
            return (!is_mere_gap).then(|| self.periodic(start, period, of_truths));
        }
        let steps = fitted
            .iter()
            .tuple_windows()
            .map(|(a, b)| b.checked_sub(*a))
            .collect::<Option<Vec<i64>>>()
            .filter(|_| !of_truths)?;
        let short = (1..=MAX_RESIDUES.min(fitted.len() / 8)).map(|period| (fitted.len() / 4, period));
        short.chain(numbers::period(&steps).map(|(start, period)| (start + 1, period))).find_map(|(start, period)| {
            let (size, residue) = (number(period as u64), n.op(IntOp::Remainder, &number(period as u64)));
            let line = |residue: usize| {
                let index = self.index_of(residue, period, start);
                let gain = fitted.get(index + period)?.checked_sub(fitted[index])?;
                Some((
                    gain,
                    i64::try_from(
                        i128::from(fitted[index]) - i128::from(gain) * ((self.first + index as i128) / period as i128),
                    )
                    .ok()?,
                ))
            };
            let lines = (0..period).map(line).collect::<Option<Vec<(i64, i64)>>>()?;
            let rounds = |gain: i64| {
                if gain == 0 { number(0) } else { number(gain).op(IntOp::Multiply, &n.op(IntOp::Divide, &size)) }
            };
            let (trend, tail) = match lines.iter().map(|line| line.0).all_equal_value() {
                Ok(0) => return None,
                Ok(gain) if gain % period as i64 == 0 => {
                    let slope = gain / period as i64;
                    let offsets = lines
                        .iter()
                        .zip(0..)
                        .map(|(line, residue)| line.1.checked_sub(slope.checked_mul(residue)?))
                        .collect::<Option<_>>()?;
                    (
                        PeriodTrend::RisingBy(gain),
                        number(slope).op(IntOp::Multiply, &n).op(IntOp::Add, &lookup(offsets, residue)),
                    )
                }
                Ok(gain) => (
                    PeriodTrend::RisingBy(gain),
                    rounds(gain).op(IntOp::Add, &lookup(lines.iter().map(|line| line.1).collect(), residue)),
                ),
                Err(_) => {
                    let lines = lines
                        .iter()
                        .map(|&(gain, offset)| rounds(gain).op(IntOp::Add, &number(offset)))
                        .enumerate()
                        .rev();
                    let chain = lines.reduce(|(_, rest), (class, line)| {
                        (class, choose(residue.equals(&number(class as u64)), line, rest))
                    })?;
                    (PeriodTrend::LineForEachResidue, chain.1)
                }
            };
            let misses = self.misses(&tail);
            misses.last().is_none_or(|&last| last < start).then(|| self.patched(trend, period, tail, &misses))
        })
    }
}
