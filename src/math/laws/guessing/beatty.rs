//! Looks for pairs that lie along two mirrored rays, as in Wythoff's game.

use itertools::Itertools;

use super::{Guess, LawShape, Sample};
use crate::base::IntOp;
use crate::math::laws::functions::NumberFunction;
use crate::math::laws::term::{Term, each_of, number};

const MAX_GAP: i128 = 1000;

/// The smaller and the larger coordinate of each true case that is on no axis, in ascending order.
fn true_pairs(points: &[Sample]) -> Vec<(i128, i128)> {
    let pairs = points.iter().filter(|point| point.1 == 1).map(|(at, _)| (at[0].min(at[1]), at[0].max(at[1])));
    pairs.filter(|&(low, _)| low > 0).sorted().dedup().collect()
}

/// The term for `floor(k * s)`, where the Beatty sequences of s and `s + gap` share out the naturals. That is so just
/// when s solves `1 / s + 1 / (s + gap) = 1`.
pub(super) fn lower_sequence(gap: i128, k: &Term) -> Term {
    let root = |radicand: i128| NumberFunction::RootMultiple(radicand as u32).of(k);
    match gap {
        1 => k.op(IntOp::Add, &root(5)).op(IntOp::Divide, &number(2)),
        _ if gap % 2 == 0 => root(gap * gap / 4 + 1).minus(&k.times(gap / 2 - 1)),
        _ => root(gap * gap + 4).minus(&k.times(gap - 2)).op(IntOp::Divide, &number(2)),
    }
}

/// The k-th pair is `floor(k * s)`, and that plus a multiple of k.
pub(super) fn complementary_pairs(points: &[Sample]) -> Option<Guess> {
    let pairs = Some(true_pairs(points)).filter(|pairs| pairs.len() >= 5)?;
    let (gap, [a, b]) = ((pairs[0].1 - pairs[0].0).clamp(1, MAX_GAP), [0, 1].map(Term::Var));
    let is_multiple = (gap > 1).then(|| a.minus(&b).op(IntOp::Remainder, &number(gap)).equals(&number(0)));
    let is_on_ray = a.min(&b).equals(&lower_sequence(gap, &a.minus(&b).abs().op(IntOp::Divide, &number(gap))));
    let law = each_of(is_multiple.into_iter().chain([is_on_ray]).collect());
    let slope = (2.0 - gap as f64 + ((gap * gap + 4) as f64).sqrt()) / 2.0;
    let fits = points.iter().all(|(at, value)| law.eval(at) == Some(*value == 1));
    fits.then(|| Guess::new(LawShape::Beatty { slopes: [slope, slope + gap as f64] }, law.indicator()))
}

pub(super) fn near_rays(points: &[Sample]) -> Option<Guess> {
    let pairs = true_pairs(points);
    let slope = pairs.last().filter(|_| pairs.len() >= 10).map(|&(low, high)| high as f64 / low as f64)?;
    let is_near = pairs.iter().all(|&(low, high)| (high as f64 - low as f64 * slope).abs() <= 3.0);
    is_near.then_some(Guess { shape: LawShape::NearRays { slope }, formula: None })
}
