//! Guesses the simplest law behind a table. A guess is fitted to the first three quarters, and must then predict the rest.

use std::iter::once_with;

use hashbrown::HashMap;
use itertools::Itertools;

pub use super::synthesis::Sample;
use super::synthesis::synthesise;
use super::term::{Claim, Term, any, choose, number};
use crate::base::{Fallible, IntOp, Limits};
use crate::math::numbers;
use crate::math::primes::Primes;

/// A point takes this much memory, with the copies of it that guessing makes.
pub const BYTES_PER_POINT: usize = 128;
const MIN_POINTS: usize = 12;
const MAX_RESIDUES: usize = 64;
const MAX_SPELLED_EXCEPTIONS: usize = 3;

#[derive(Clone, Debug)]
pub struct Guess {
    pub shape: LawShape,
    /// The body of a function `law` of the variables.
    pub formula: Option<String>,
    /// The formula as a term, if the prover can read it. A truth is 1 or 0.
    pub term: Option<Term>,
}

/// The kind of a law, with the numbers that describe it.
#[derive(Clone, Debug)]
pub enum LawShape {
    Formula,
    /// The user has given the formula to `prove`.
    Stated,
    Periodic {
        trend: PeriodTrend,
        period: usize,
        from: i128,
        exceptions: Vec<i128>,
    },
    ByFeature(Feature),
    Halving,
    /// From `from` on, `step` is the formula for each true case in terms of the two before it, `a` and `b`.
    Recurrence {
        cases: Vec<i128>,
        from: i128,
        step: String,
        is_fibonacci: bool,
    },
    Beatty {
        slopes: [f64; 2],
    },
    NearRays {
        slope: f64,
    },
}

/// How the values change from one period to the next.
#[derive(Clone, Copy, Debug)]
pub enum PeriodTrend {
    Repeating,
    RisingBy(i64),
    LineForEachResidue,
}

/// Something about a number that a value may depend on alone.
#[derive(Clone, Copy, Debug)]
pub enum Feature {
    TrailingZeros,
    TrailingZerosOfNext,
    BitLength,
    Popcount,
    PrimeFactors,
    DistinctPrimeFactors,
    OddFactorsAndParity,
    SmallestPrimeFactor,
}

/// Turns a term that is 1 or 0 into the claim that it is 1.
pub fn truth_of(term: &Term) -> Claim {
    match term {
        Term::If(condition, then, otherwise) if (&**then, &**otherwise) == (&number(1), &number(0)) => {
            (**condition).clone()
        }
        _ => term.equals(&number(1)),
    }
}

/// A table of one variable, which runs up from `first`.
struct ValueRow<'a> {
    first: i128,
    values: &'a [i64],
    name: &'a str,
}

fn exact(shape: LawShape, term: Term, names: &[String], of_truths: bool) -> Guess {
    let formula = if of_truths { truth_of(&term).written(names) } else { term.written(names, 0) };
    Guess { shape, formula: Some(formula), term: Some(term) }
}

fn lookup(list: Vec<i64>, index: Term) -> Term {
    if list.iter().all_equal() { number(list[0]) } else { Term::Lookup(list.into(), index.into()) }
}

/// The law for values from 0 that repeat from `start`.
pub fn periodic(values: &[i64], start: usize, period: usize, name: &str) -> Guess {
    ValueRow { first: 0, values, name }.periodic(start, period, false)
}

/// Finds the simplest law that fits the points, and that `accepts` lets through. With `of_truths`, the values are 1 for
/// true and 0 for false.
pub fn guess(
    points: &[Sample],
    names: &[String],
    of_truths: bool,
    limits: &Limits,
    accepts: &mut dyn FnMut(&Guess) -> Fallible<bool>,
) -> Fallible<Option<Guess>> {
    if points.len() < MIN_POINTS {
        return Ok(None);
    }
    let values = points.iter().map(|point| point.1).collect_vec();
    let is_row =
        names.len() == 1 && points[0].0[0] >= 0 && points.iter().tuple_windows().all(|(a, b)| a.0[0] + 1 == b.0[0]);
    let row = is_row.then(|| ValueRow { first: points[0].0[0], values: &values, name: &names[0] });
    let by_formula = || {
        let usual = values.iter().counts().into_values().max().unwrap_or(0);
        let is_telling = usual == values.len() || values.len() - usual >= 4;
        let term = is_telling.then(|| synthesise(points, of_truths, limits)).transpose()?.flatten();
        Ok(term.map(|term| exact(LawShape::Formula, term, names, of_truths)))
    };
    let by_true_cases = || {
        let chosen = points.iter().filter(|point| point.1 == 1).map(|point| &point.0[..]).collect_vec();
        match names.len() {
            1 if is_row => recurrence(&chosen.iter().map(|at| at[0]).collect_vec(), points[points.len() - 1].0[0]),
            2 => beatty(points, &chosen, names),
            _ => None,
        }
    };
    let row = row.as_ref();
    let candidates = once_with(|| Ok(row.and_then(|row| row.by_residues(of_truths))))
        .chain(once_with(by_formula))
        .chain(once_with(|| Ok(of_truths.then(by_true_cases).flatten())))
        .chain(FEATURES.into_iter().map(|feature| Ok(row.and_then(|row| row.by_feature(feature, of_truths, limits)))))
        .chain(once_with(|| Ok(row.filter(|_| !of_truths).and_then(ValueRow::by_halving))));
    for candidate in candidates {
        if let Some(guess) = limits.poll().and(candidate)?
            && accepts(&guess)?
        {
            return Ok(Some(guess));
        }
    }
    Ok(None)
}

/// A feature, its code with `@` for the number, and the function that works it out.
type FeatureRow = (Feature, &'static str, fn(u64) -> i64);

const FEATURES: [FeatureRow; 8] = [
    (Feature::TrailingZeros, "trailing_zeros(@)", |n| n.trailing_zeros().into()),
    (Feature::TrailingZerosOfNext, "trailing_zeros(@ + 1)", |n| (n + 1).trailing_zeros().into()),
    (Feature::BitLength, "bit_length(@)", |n| (n.ilog2() + 1).into()),
    (Feature::Popcount, "popcount(@)", |n| n.count_ones().into()),
    (Feature::PrimeFactors, "len(factors(@))", |n| numbers::factors(n).len() as i64),
    (Feature::DistinctPrimeFactors, "len(set(factors(@)))", |n| numbers::factors(n).iter().dedup().count() as i64),
    (Feature::OddFactorsAndParity, "(count(p > 2 for p in factors(@)) + 1 - @ % 2)", |n| {
        (numbers::factors(n >> n.trailing_zeros()).len() as u64 + 1 - n % 2) as i64
    }),
    (Feature::SmallestPrimeFactor, "len(primes(factors(@)[0]))", |n| {
        let least = numbers::factors(n)[0];
        if least > 1 << 16 { -1 } else { Primes::up_to(least as usize).count() as i64 }
    }),
];

impl ValueRow<'_> {
    fn points(&self) -> impl Iterator<Item = (i128, i64)> + Clone {
        (self.first..).zip(self.values.iter().copied())
    }

    fn fitted(&self) -> &[i64] {
        &self.values[..self.values.len() - self.values.len() / 4]
    }

    /// The indexes at which `tail` is wrong.
    fn misses(&self, tail: &Term) -> Vec<usize> {
        self.points().positions(|(n, value)| tail.eval(&[n]) != Some(value.into())).collect()
    }

    /// Puts the values that `tail` gets wrong in front of it, as exceptions.
    fn patched(&self, trend: PeriodTrend, period: usize, tail: Term, of_truths: bool) -> Guess {
        let (misses, n, at) = (self.misses(&tail), Term::Var(0), |index: usize| number(self.first + index as i128));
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
        exact(shape, term, &[self.name.to_owned()], of_truths)
    }

    /// The index of the first value from `start` on whose variable has this residue.
    fn index_of(&self, residue: usize, period: usize, start: usize) -> usize {
        start + (residue as i128 - self.first - start as i128).rem_euclid(period as i128) as usize
    }

    fn periodic(&self, start: usize, period: usize, of_truths: bool) -> Guess {
        let residue = Term::Var(0).op(IntOp::Remainder, &number(period as u64));
        let list = (0..period).map(|residue| self.values[self.index_of(residue, period, start)]).collect_vec();
        let tail = match list.iter().positions(|&value| value == 1).collect_vec() {
            ones if of_truths && (1..=4).contains(&ones.len()) && period > 1 => {
                let classes = ones.iter().map(|&one| residue.equals(&number(one as u64))).collect_vec();
                choose(if let [only] = &classes[..] { only.clone() } else { any(classes) }, number(1), number(0))
            }
            _ if period > 1 && list.iter().copied().eq(0..period as i64) => residue,
            _ => lookup(list, residue),
        };
        self.patched(PeriodTrend::Repeating, period, tail, of_truths)
    }

    /// Looks for a period, an arithmetic period, or a line for each residue.
    fn by_residues(&self, of_truths: bool) -> Option<Guess> {
        let (fitted, n) = (self.fitted(), Term::Var(0));
        let predicts = |tail: &Term, start: usize| self.misses(tail).last().is_none_or(|&last| last < start);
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
            predicts(&tail, start).then(|| self.patched(trend, period, tail, false))
        })
    }

    fn by_feature(&self, (name, text, feature): FeatureRow, of_truths: bool, limits: &Limits) -> Option<Guess> {
        let (text, mut table) = (text.replace('@', self.name), HashMap::new());
        let consistent = self.points().filter(|&(n, _)| n >= 2).all(|(n, value)| {
            n < 1 << 62 && limits.poll().is_ok() && *table.entry(feature(n as u64)).or_insert(value) == value
        });
        let classes = table.iter().map(|(&class, &value)| (class, value)).sorted().collect_vec();
        let &(first, _) = classes
            .first()
            .filter(|_| consistent && classes.len() >= 4 && self.values.len() >= 3 * classes.len() + 2)?;
        let is_right = |formula: &dyn Fn(i64) -> i64, from: usize| {
            classes[from..].iter().all(|&(class, value)| formula(class) == value)
        };
        let offset = classes[classes.len() - 1].1.checked_sub(classes[classes.len() - 1].0)?;
        let line = || {
            if offset == 0 {
                text.clone()
            } else {
                format!("{text} {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs())
            }
        };
        let cycle = |period: i64| {
            (0..period)
                .map(|residue| classes.iter().rfind(|class| class.0 % period == residue).map_or(0, |class| class.1))
                .collect_vec()
        };
        let period = (2..=classes.len() as i64 / 2)
            .find(|&period| is_right(&|class| cycle(period)[class.rem_euclid(period) as usize], 0));
        let shifted = |class: i64| class.saturating_add(offset);
        let body = match period {
            _ if is_right(&shifted, 0) => line(),
            Some(period) => format!("{:?}[{text} % {period}]", cycle(period)),
            None if is_right(&shifted, 2) && classes.len() > 6 => {
                classes[..2]
                    .iter()
                    .map(|(class, value)| format!("if {text} == {class} then {value} else "))
                    .collect::<String>()
                    + &line()
            }
            None if first >= 0 && classes.len() < 70 => format!(
                "{:?}[{text}]",
                (0..=classes[classes.len() - 1].0).map(|class| table.get(&class).copied().unwrap_or(0)).collect_vec()
            ),
            None => return None,
        };
        let small = self
            .points()
            .take_while(|&(n, _)| n < 2)
            .map(|(n, value)| format!("if {} == {n} then {value} else ", self.name))
            .collect::<String>();
        let formula = if of_truths { format!("({small}{body}) == 1") } else { small + &body };
        Some(Guess { shape: LawShape::ByFeature(name), formula: Some(formula), term: None })
    }

    /// Looks for a law in which each of g(2n) and g(2n + 1) is a line in n, or in g(n).
    fn by_halving(&self) -> Option<Guess> {
        let value = |n: i128| {
            usize::try_from(n - self.first)
                .ok()
                .and_then(|index| self.values.get(index))
                .map(|&value| i128::from(value))
        };
        (self.first.max(1)..=4).filter(|_| self.first <= 1).find_map(|least| {
            let rule = |parity: i128| {
                itertools::iproduct!([false, true], -2..=4).find_map(|(recursive, factor): (bool, i128)| {
                    let halves = (least..)
                        .map_while(|n| Some(value(2 * n + parity)? - factor * if recursive { value(n)? } else { n }));
                    let offset = halves.clone().all_equal_value().ok().filter(|_| halves.count() >= 8)?;
                    let half =
                        if recursive { format!("law({} / 2)", self.name) } else { format!("({} / 2)", self.name) };
                    let scaled =
                        if factor == 0 { number(0) } else { number(factor).op(IntOp::Multiply, &Term::Var(0)) };
                    Some(scaled.op(IntOp::Add, &number(offset)).written(&[half], 0))
                })
            };
            let (even, odd, n) = (rule(0)?, rule(1)?, self.name);
            let small = self.values.get(..(2 * least - self.first) as usize)?;
            let index = if self.first == 0 { n.to_owned() } else { format!("{n} - 1") };
            let formula =
                format!("if {n} < {} then {small:?}[{index}] else if {n} % 2 == 0 then {even} else {odd}", 2 * least);
            Some(Guess { shape: LawShape::Halving, formula: Some(formula), term: None })
        })
    }
}

/// Looks for a rule that gives each chosen number from the one or two before it, and predicts none that the table lacks.
fn recurrence(chosen: &[i128], last: i128) -> Option<Guess> {
    itertools::iproduct!(0..=2usize, [0, 1, 2, -1, 3, -2], 0..=6i128).find_map(|(skipped, older, newer)| {
        let terms = chosen.get(skipped..).filter(|terms| terms.len() >= if older == 0 { 5 } else { 7 })?;
        let constant =
            terms.iter().tuple_windows().map(|(a, b, c)| c - newer * b - older * a).all_equal_value().ok()?;
        let [.., a, b] = *terms else { return None };
        let scaled = |factor: i128, var: u32| {
            if factor == 0 { number(0) } else { number(factor).op(IntOp::Multiply, &Term::Var(var)) }
        };
        let step = scaled(newer, 1)
            .op(IntOp::Add, &scaled(older, 0))
            .op(IntOp::Add, &number(constant))
            .written(&["a".to_owned(), "b".to_owned()], 0);
        let is_fibonacci = (older, newer, constant) == (1, 1, 0);
        let shape = LawShape::Recurrence { cases: chosen.to_vec(), from: terms[0], step, is_fibonacci };
        (newer * b + older * a + constant > last).then_some(Guess { shape, formula: None, term: None })
    })
}

/// Looks for pairs that lie along two mirrored rays: the k-th is `floor(k * slope)`, and that plus a multiple of k.
fn beatty(points: &[Sample], chosen: &[&[i128]], names: &[String]) -> Option<Guess> {
    let pairs = chosen
        .iter()
        .map(|at| (at[0].min(at[1]), at[0].max(at[1])))
        .filter(|&(low, _)| low > 0)
        .sorted()
        .dedup()
        .collect_vec();
    let &(low, high) = pairs.last().filter(|_| pairs.len() >= 5)?;
    let gap = (pairs[0].1 - pairs[0].0).clamp(1, 1000);
    // With the slopes s and s + gap, the two sequences share out the naturals just when s solves 1 / s + 1 / (s + gap) = 1.
    let holds = |at: &[i128]| {
        let (k, rest) = ((at[0] - at[1]).abs() / gap, (at[0] - at[1]).abs() % gap);
        k < 1 << 40
            && rest == 0
            && at[0].min(at[1]) == ((2 - gap) * k + ((gap * gap + 4) * k * k).isqrt()).div_euclid(2)
    };
    if points.iter().all(|(at, value)| holds(at) == (*value == 1)) {
        let (slope, [a, b]) = ((2.0 - gap as f64 + ((gap * gap + 4) as f64).sqrt()) / 2.0, [&names[0], &names[1]]);
        let k = ["k", "j", "i"].into_iter().find(|name| name != a && name != b).unwrap_or_default();
        let start = match gap {
            1 => format!("let {k} = abs({a} - {b}); "),
            _ => format!("let {k} = abs({a} - {b}) / {gap}; ({a} - {b}) % {gap} == 0 and "),
        };
        let formula = format!(
            "{start}min({a}, {b}) == ({} + isqrt({} * {k} * {k})) / 2",
            number(2 - gap).op(IntOp::Multiply, &Term::Var(0)).written(&[k.to_owned()], 0),
            gap * gap + 4
        );
        let shape = LawShape::Beatty { slopes: [slope, slope + gap as f64] };
        return Some(Guess { shape, formula: Some(formula), term: None });
    }
    let is_near =
        pairs.len() >= 10 && pairs.iter().all(|&(x, y)| (y as f64 - x as f64 * high as f64 / low as f64).abs() <= 3.0);
    is_near.then(|| Guess { shape: LawShape::NearRays { slope: high as f64 / low as f64 }, formula: None, term: None })
}
