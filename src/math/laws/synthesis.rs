//! Looks for a small formula, by listing all formulas in order of size. Of those that agree on a sample, one is kept.

use hashbrown::HashSet;

use super::evaluation::apply;
use super::term::{Claim, Term, choose, number};
use crate::base::{Fallible, IntOp, Limits};

const SAMPLE: usize = 24;
const MAX_KEPT: usize = 30_000;
const MAX_TRIED: usize = 400_000;

/// The coordinates of a point, and the value there.
pub type Sample = (Vec<i128>, i64);

/// Looks for a term that equals the values. With `for_truth`, the values are 0 or 1, and the term is a test for the 1s.
pub(super) fn synthesise(points: &[Sample], for_truth: bool, limits: &Limits) -> Fallible<Option<Term>> {
    let mut random = fastrand::Rng::with_seed(0);
    let (zeros, others): (Vec<&Sample>, Vec<&Sample>) = points.iter().partition(|point| point.1 == 0);
    let of = |index: usize| {
        [&zeros, &others][usize::from((!index.is_multiple_of(3) && !others.is_empty()) || zeros.is_empty())]
    };
    let sample: [&Sample; SAMPLE] = std::array::from_fn(|index| of(index)[random.usize(..of(index).len())]);
    let conclude = |term: &Term, values: &[i32; SAMPLE]| {
        let fits =
            |test: &dyn Fn(i64) -> i64| values.iter().zip(&sample).all(|(&value, point)| test(value.into()) == point.1);
        let claim: Claim = match for_truth {
            false => return fits(&|value| value).then(|| term.clone()),
            true if fits(&|value| (value == 0).into()) => is_zero(term),
            true if fits(&|value| (value != 0).into()) => is_zero(term).negated(),
            true => return None,
        };
        Some(choose(claim, number(1), number(0)))
    };
    let leaves = (0..points[0].0.len() as u32).map(Term::Var).chain((0..=10).map(number));
    let leaves = leaves.filter_map(|leaf| Some((values_of(|index| leaf.eval(&sample[index].0))?, leaf)));
    let mut by_size: Vec<Vec<([i32; SAMPLE], Term)>> = vec![Vec::new()];
    let (mut seen, mut tried) = (HashSet::new(), 0);
    let mut offer = |values: [i32; SAMPLE], term: &dyn Fn() -> Term, level: &mut Vec<_>| {
        let term = seen.insert(values).then(term)?;
        let found = conclude(&term, &values)
            .filter(|found| points.iter().all(|(at, value)| found.eval(at) == Some((*value).into())));
        level.extend((seen.len() < MAX_KEPT).then_some((values, term)));
        found
    };
    for (values, leaf) in leaves {
        if let Some(found) = offer(values, &|| leaf.clone(), &mut by_size[0]) {
            return Ok(Some(found));
        }
    }
    // `None` stands for `min`, which is not an `IntOp`.
    let operations = [
        Some(IntOp::Xor),
        Some(IntOp::Remainder),
        Some(IntOp::Add),
        Some(IntOp::Subtract),
        Some(IntOp::And),
        Some(IntOp::Divide),
        None,
    ];
    for size in 1..=4 {
        let mut level = Vec::new();
        for (operation, left) in itertools::iproduct!(operations, (0..size).rev()) {
            limits.poll()?;
            for ((a, x), (b, y)) in itertools::iproduct!(&by_size[left], &by_size[size - 1 - left]).take(MAX_TRIED / 8)
            {
                tried += 1;
                let value = |index: usize| {
                    operation
                        .map_or(Some(a[index].min(b[index]).into()), |op| apply(op, a[index].into(), b[index].into()))
                };
                let term = || operation.map_or_else(|| choose(x.at_most(y), x.clone(), y.clone()), |op| x.op(op, y));
                if let Some(found) = values_of(value).and_then(|values| offer(values, &term, &mut level)) {
                    return Ok(Some(found));
                }
            }
            if tried > MAX_TRIED {
                return Ok(None);
            }
        }
        by_size.push(level);
    }
    Ok(None)
}

fn values_of(value: impl Fn(usize) -> Option<i128>) -> Option<[i32; SAMPLE]> {
    let mut values = [0; SAMPLE];
    for (index, slot) in values.iter_mut().enumerate() {
        *slot = value(index)?.try_into().ok()?;
    }
    Some(values)
}

/// The claim that `term` is 0, written as `a == b` where the term is `a xor b` or `a - b`.
fn is_zero(term: &Term) -> Claim {
    match term {
        Term::Binary(IntOp::Xor | IntOp::Subtract, a, b) if !matches!(**a, Term::Binary(IntOp::Xor, ..)) => a.equals(b),
        _ => term.equals(&number(0)),
    }
}
