//! Guesses laws from tables. Only a proof makes a guess a law to rely on.

mod beatty;
mod conditions;
mod criteria;
mod features;
pub mod learning;
mod periods;
mod piecewise;
mod recurrences;
pub mod shortening;
pub mod sieve;
pub mod states;
mod synthesis;

use std::iter::once_with;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::code;
use super::numeration::Numeration;
use super::term::Term;
use crate::base::{Fallible, Limits};
pub use features::Feature;
pub use periods::{PeriodTrend, periodic, periodic_truths};

/// A point takes this much memory, with the copies of it that guessing makes.
pub const BYTES_PER_POINT: usize = 128;
const MIN_POINTS: usize = 12;
/// No other kind of formula is looked for if a condition takes no more characters than this.
const SHORT_CONDITION: usize = 20;
/// A formula that is put together from conditions needs a point of an unusual value for each this many characters.
const CHARACTERS_PER_POINT: usize = 3;

/// The coordinates of a point, and the value there.
pub type Sample = (Vec<i128>, i64);

#[derive(Clone, Debug)]
pub struct Guess {
    pub shape: LawShape,
    /// A truth is 1 or 0.
    pub formula: Option<Term>,
}

/// The kind of a law, with the numbers that describe it.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    Automaton {
        numeration: Numeration,
        states: usize,
    },
    /// It is the recurrence of "take up to f(n)".
    RestrictedNim,
}

/// The kinds of law to look for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kinds {
    All,
    /// This leaves out the slow searches for formulas, which more points would not help.
    QuickToFit,
}

/// A table of one variable, which runs up from `first`.
struct ValueRow<'a> {
    first: i128,
    values: &'a [i64],
}

impl Guess {
    pub fn new(shape: LawShape, formula: Term) -> Self {
        Self { shape, formula: Some(formula) }
    }
}

impl ValueRow<'_> {
    fn points(&self) -> impl Iterator<Item = (i128, i64)> + Clone {
        (self.first..).zip(self.values.iter().copied())
    }
}

/// Finds the simplest law that fits the points, and that `accepts` lets through. With `of_truths`, the values are 1 for
/// true and 0 for false.
pub fn guess(
    points: &[Sample],
    of_truths: bool,
    kinds: Kinds,
    limits: &Limits,
    accepts: &mut dyn FnMut(&Guess) -> Fallible<bool>,
) -> Fallible<Option<Guess>> {
    if points.len() < MIN_POINTS {
        return Ok(None);
    }
    let (values, axes) = (points.iter().map(|point| point.1).collect_vec(), points[0].0.len());
    let is_row = axes == 1 && points[0].0[0] >= 0 && points.iter().tuple_windows().all(|(a, b)| a.0[0] + 1 == b.0[0]);
    let row = is_row.then(|| ValueRow { first: points[0].0[0], values: &values });
    let (row, of_pairs) = (row.as_ref(), of_truths && axes == 2);
    let by_formula = || {
        let usual = values.iter().counts().into_values().max().unwrap_or(0);
        let is_telling = kinds == Kinds::All && (usual == values.len() || values.len() - usual >= 4);
        let term = is_telling.then(|| shortest_formula(points, of_truths, limits)).transpose()?.flatten();
        Ok(term.map(|term| Guess::new(LawShape::Formula, term)))
    };
    let by_pieces = || {
        let term = (!of_truths && kinds == Kinds::All)
            .then(|| predicting(points, |inner| piecewise::fitting(inner, Numeration::BINARY, limits)));
        Ok(term.transpose()?.flatten().map(|term| Guess::new(LawShape::Formula, term)))
    };
    let candidates = once_with(|| Ok(row.and_then(|row| row.by_residues(of_truths))))
        .chain(once_with(|| Ok(of_pairs.then(|| beatty::complementary_pairs(points)).flatten())))
        .chain(once_with(by_formula))
        .chain(once_with(|| Ok(row.filter(|_| of_truths).and_then(ValueRow::by_true_cases))))
        .chain(once_with(|| Ok(of_pairs.then(|| beatty::near_rays(points)).flatten())))
        .chain(Feature::ALL.into_iter().map(|feature| Ok(row.and_then(|row| row.by_feature(feature, limits)))))
        .chain(once_with(by_pieces))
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

fn shortest_formula(points: &[Sample], of_truths: bool, limits: &Limits) -> Fallible<Option<Term>> {
    let length = |term: &Term| code::length(&term.truth());
    let fit =
        |inner: &[&Sample]| Ok(conditions::fitting(inner, Numeration::BINARY, limits)?.map(|claim| claim.indicator()));
    let condition = of_truths.then(|| predicting(points, fit)).transpose()?.flatten();
    if condition.as_ref().is_some_and(|condition| length(condition) <= SHORT_CONDITION) {
        return Ok(condition);
    }
    Ok(synthesis::synthesise_from_corner(points, of_truths, limits)?.into_iter().chain(condition).min_by_key(length))
}

/// Fits a formula to the inner three quarters of the points. It must then predict the rest.
fn predicting(points: &[Sample], fit: impl Fn(&[&Sample]) -> Fallible<Option<Term>>) -> Fallible<Option<Term>> {
    if points.iter().any(|(at, _)| at.iter().any(|&x| x < 0)) {
        return Ok(None);
    }
    let mut inner = points.iter().sorted_by_key(|(at, _)| at.iter().sum::<i128>()).collect_vec();
    inner.truncate(points.len() - points.len() / 4);
    let unusual = inner.len() - inner.iter().map(|point| point.1).counts().into_values().max().unwrap_or(0);
    let is_supported = |formula: &Term| unusual * CHARACTERS_PER_POINT >= code::length(&formula.truth());
    let predicts = |formula: &Term| points.iter().all(|(at, value)| formula.eval(at) == Some((*value).into()));
    Ok(fit(&inner)?.filter(|formula| is_supported(formula) && predicts(formula)))
}
