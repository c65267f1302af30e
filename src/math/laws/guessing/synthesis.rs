//! Looks for a small formula, by listing all formulas in order of size. Of those that agree on a sample, one is kept.

use hashbrown::HashSet;

use super::Sample;
use crate::base::{Fallible, IntOp, Limits};
use crate::math::laws::functions::{DigitTally, NumberFunction};
use crate::math::laws::term::{Claim, Term, number, variables};
use crate::math::random::PortableDraws;

const SAMPLE: usize = 24;
const MAX_KEPT: usize = 30_000;
const MAX_TRIED: usize = 450_000;
/// Each operation is tried on this many pairs of formulas of given sizes.
const MAX_PAIRS: usize = 50_000;

#[derive(Clone, Copy)]
enum Operation {
    Operator(IntOp),
    Min,
    Max,
}

/// The likelier ones come first, since the search may end before the others have had their turn.
const OPERATIONS: [Operation; 9] = [
    Operation::Operator(IntOp::Xor),
    Operation::Operator(IntOp::Remainder),
    Operation::Operator(IntOp::Add),
    Operation::Operator(IntOp::Subtract),
    Operation::Operator(IntOp::And),
    Operation::Operator(IntOp::Divide),
    Operation::Min,
    Operation::Operator(IntOp::Or),
    Operation::Max,
];

impl Operation {
    fn value(self, a: i32, b: i32) -> Option<i128> {
        match self {
            Self::Operator(op) => op.checked(a.into(), b.into()).map(i128::from),
            Self::Min => Some(a.min(b).into()),
            Self::Max => Some(a.max(b).into()),
        }
    }

    fn term(self, a: &Term, b: &Term) -> Term {
        match self {
            Self::Operator(op) => a.op(op, b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}

/// Where the heaps start at 1, a law is often simpler in what each has beyond that.
pub(super) fn synthesise_from_corner(points: &[Sample], for_truth: bool, limits: &Limits) -> Fallible<Option<Term>> {
    let found = synthesise(points, for_truth, limits)?;
    if found.is_some() || points.iter().flat_map(|(at, _)| at).min() != Some(&1) {
        return Ok(found);
    }
    let lowered: Vec<Sample> = points.iter().map(|(at, value)| (at.iter().map(|x| x - 1).collect(), *value)).collect();
    let beyond_one: Vec<Term> = variables(points[0].0.len()).iter().map(|var| var.plus(-1)).collect();
    Ok(synthesise(&lowered, for_truth, limits)?.map(|term| term.at(&beyond_one)))
}

/// Looks for a term that equals the values. With `for_truth`, the values are 0 or 1, and the term is a test for the 1s.
fn synthesise(points: &[Sample], for_truth: bool, limits: &Limits) -> Fallible<Option<Term>> {
    let mut random = fastrand::Rng::with_seed(0);
    let (zeros, others): (Vec<&Sample>, Vec<&Sample>) = points.iter().partition(|point| point.1 == 0);
    let of = |index: usize| {
        [&zeros, &others][usize::from((!index.is_multiple_of(3) && !others.is_empty()) || zeros.is_empty())]
    };
    let sample: [&Sample; SAMPLE] = std::array::from_fn(|index| of(index)[random.index(of(index).len())]);
    let conclude = |term: &Term, values: &[i32; SAMPLE]| {
        let fits =
            |test: &dyn Fn(i64) -> i64| values.iter().zip(&sample).all(|(&value, point)| test(value.into()) == point.1);
        let tally = |tally| Some(NumberFunction::Tally(tally).of(term));
        match for_truth {
            false if fits(&|value| value) => Some(term.clone()),
            false if fits(&|value| value.trailing_zeros().into()) => tally(DigitTally::TrailingZeros),
            false if fits(&|value| (i64::BITS - value.leading_zeros()).into()) => tally(DigitTally::bit_length()),
            true if fits(&|value| (value == 0).into()) => Some(is_zero(term).indicator()),
            true if fits(&|value| (value != 0).into()) => Some(is_zero(term).negated().indicator()),
            _ => None,
        }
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
    for size in 1..=4 {
        let mut level = Vec::new();
        for (operation, left) in itertools::iproduct!(OPERATIONS, (0..size).rev()) {
            limits.poll()?;
            for ((a, x), (b, y)) in itertools::iproduct!(&by_size[left], &by_size[size - 1 - left]).take(MAX_PAIRS) {
                tried += 1;
                let (value, term) = (|index: usize| operation.value(a[index], b[index]), || operation.term(x, y));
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
