//! The game in which up to f(n) stones may be taken from a heap of n, by the recurrence in Lionel Levine's "Fractal
//! sequences and restricted Nim" (2006). If f(0) is 0 and f rises by 0 or 1 at each step, the value of n is f(n) where f
//! has just risen, and otherwise that of n - f(n) - 1.

use itertools::Itertools;

use super::functions::{DigitTally, NumberFunction};
use super::term::{Claim, Term, choose, number};
use crate::base::{Comparison, Fallible, IntOp, Limits, overflow};

/// The steps of f are tried up to this heap, and reasoned about from there on.
const TRIED_HEAPS: i128 = 1 << 10;
/// Finding where f changes is worth it if that saves this many steps.
const STEPS_WORTH_A_LEAP: i128 = 16;

#[derive(Clone, Debug)]
pub struct RestrictedNim {
    /// The most that may be taken from the heap, which is variable 0.
    most: Term,
}

/// The least and the greatest amount by which a term can grow when a heap beyond `TRIED_HEAPS` grows by 1.
fn growth(term: &Term) -> Option<(i128, i128)> {
    let rising = |inner: &Term| growth(inner).filter(|&(least, _)| least >= 0).map(|(_, most)| most);
    let scaled = |inner: &Term, factor: i128| {
        let (least, most) = growth(inner)?;
        [least.checked_mul(factor)?, most.checked_mul(factor)?].into_iter().minmax().into_option()
    };
    match term {
        _ if term.eval(&[]).is_some() => Some((0, 0)),
        Term::Var(_) => Some((1, 1)),
        _ if let Some((a, b, _)) = term.as_extreme() => {
            growth(a).zip(growth(b)).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))
        }
        Term::If(condition, then, _) if holds_for_good(condition) => growth(then),
        Term::Binary(op, a, b) => match (op, a.eval(&[]), b.eval(&[])) {
            (IntOp::Add | IntOp::Subtract, ..) => {
                let (a, b) = (growth(a)?, scaled(b, if *op == IntOp::Add { 1 } else { -1 })?);
                a.0.checked_add(b.0).zip(a.1.checked_add(b.1))
            }
            (IntOp::Multiply, Some(factor), _) => scaled(b, factor),
            (IntOp::Multiply, _, Some(factor)) => scaled(a, factor),
            (IntOp::Divide, _, Some(divisor @ 1..)) => {
                growth(a).map(|(least, most)| (least.div_euclid(divisor), -(-most).div_euclid(divisor)))
            }
            (IntOp::ShiftRight, _, Some(places @ 0..64)) => growth(&a.op(IntOp::Divide, &number(1i128 << places))),
            _ => None,
        },
        // A step that is small beside the argument passes one square, or one power of 2, at the most.
        Term::Apply(function, arguments) => {
            let (step, start) = (rising(&arguments[0])?, arguments[0].eval(&[TRIED_HEAPS]).filter(|&start| start > 0)?);
            let gap = match function {
                NumberFunction::Isqrt => 2 * start.isqrt(),
                NumberFunction::Tally(tally) if *tally == DigitTally::bit_length() => start / 2,
                _ => return None,
            };
            (step <= gap).then_some((0, 1))
        }
        _ => None,
    }
}

/// Whether a claim holds of all heaps from `TRIED_HEAPS` on.
fn holds_for_good(claim: &Claim) -> bool {
    let widens = |low: &Term, high: &Term| growth(&high.minus(low)).is_some_and(|(least, _)| least >= 0);
    match claim {
        Claim::Compare(low, Comparison::LessOrEqual, high) => {
            claim.eval(&[TRIED_HEAPS]) == Some(true) && widens(low, high)
        }
        Claim::All(claims) => claims.iter().all(holds_for_good),
        _ => false,
    }
}

/// The least number from `low` to `high` that passes a test which `high` passes, and which then stays passed.
fn first_passing(mut low: i128, mut high: i128, passes: impl Fn(i128) -> Fallible<bool>) -> Fallible<i128> {
    let mut stride = 0;
    while low < high {
        let probe = (low + stride).min(low.midpoint(high));
        if passes(probe)? { high = probe } else { (low, stride) = (probe + 1, 2 * stride + 1) }
    }
    Ok(low)
}

impl RestrictedNim {
    /// Gives `None` unless `most` is shown to meet the conditions of the recurrence. Where it is negative, nothing may
    /// be taken.
    pub fn new(most: Term) -> Option<Self> {
        let tried: Vec<i128> = (0..=TRIED_HEAPS).map(|heap| most.eval(&[heap])).collect::<Option<_>>()?;
        let is_regular = tried[0] <= 0
            && tried.iter().tuple_windows().all(|(&a, &b)| (0..=1).contains(&(b.max(0) - a.max(0))))
            && growth(&most).is_some_and(|(least, greatest)| least >= 0 && greatest <= 1);
        is_regular.then(|| Self { most: if tried.iter().any(|&n| n < 0) { most.max(&number(0)) } else { most } })
    }

    /// The recurrence as the body of a function.
    pub fn recurrence(&self) -> Term {
        let heap = Term::Var(0);
        let has_risen = self.most.at(&[heap.plus(-1)]).below(&self.most);
        let earlier = NumberFunction::Recursion.of(&heap.minus(&self.most).plus(-1));
        choose(heap.equals(&number(0)), number(0), choose(has_risen, self.most.clone(), earlier))
    }

    /// Whether both f(n) and n - f(n) keep rising. The values then repeat themselves at ever larger scales, so a table
    /// shows no better law than the recurrence.
    pub fn is_fractal(&self) -> bool {
        // Both lie beyond every bound that a program can write.
        const NEAR: i128 = 1 << 66;
        const FAR: i128 = 1 << 90;
        let ends = self.most.eval(&[NEAR]).zip(self.most.eval(&[FAR]));
        ends.is_some_and(|(near, far)| (1..FAR - NEAR).contains(&(far - near)))
    }

    fn most_at(&self, heap: i128) -> Fallible<i128> {
        self.most.eval(&[heap]).ok_or_else(|| overflow("the most that may be taken"))
    }

    /// The Grundy value, and the number of steps that it took.
    pub fn value(&self, mut heap: i128, limits: &Limits) -> Fallible<(i128, u64)> {
        for steps in 1.. {
            limits.poll()?;
            let most = self.most_at(heap)?;
            if heap == 0 || self.most_at(heap - 1)? < most {
                return Ok((most, steps));
            }
            let (stride, far) = (most + 1, heap - STEPS_WORTH_A_LEAP * (most + 1));
            let is_leap = far >= 0 && self.most_at(far)? == most;
            let level = if is_leap { first_passing(0, far, |n| Ok(self.most_at(n)? >= most))? } else { heap };
            heap -= ((heap - level) / stride).max(1) * stride;
        }
        unreachable!("the heap shrinks at every step")
    }

    /// The one option that has this value, if any has. A heap and its options have each value up to f(n) once, so this
    /// follows the recurrence up from the first heap that has the value.
    pub fn option_with_value(&self, heap: i128, value: i128, limits: &Limits) -> Fallible<Option<i128>> {
        let most = self.most_at(heap)?;
        if value > most {
            return Ok(None);
        }
        let mut holder = first_passing(0, heap, |n| Ok(self.most_at(n)? >= value))?;
        while holder < heap - most {
            limits.poll()?;
            let own = self.most_at(holder)?;
            let (stride, far) = (own + 1, holder + STEPS_WORTH_A_LEAP * (own + 1));
            holder = match far <= heap && self.most_at(far)? == own {
                true => {
                    let beyond = first_passing(far, heap + 1, |n| Ok(self.most_at(n)? > own))?;
                    holder + (beyond - 1 - holder) / stride * stride
                }
                false => first_passing(holder + stride, heap, |n| Ok(n - self.most_at(n)? > holder))?,
            };
        }
        Ok((holder < heap).then_some(holder))
    }
}
