//! Looks for values that follow one of a few simple formulas, with a condition that says which.

use itertools::Itertools;

use super::{Sample, conditions};
use crate::base::{Fallible, IntOp, Limits};
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Term, choose, number, total, variables};

const MAX_PIECES: usize = 4;
/// The pieces are chosen by about this many of the points.
const POINTS_FOR_CHOOSING: usize = 2000;

/// A piece is one of these plus a constant. The plainer ones come first.
fn bases(axes: usize) -> Vec<Term> {
    let (vars, mut bases) = (variables(axes), vec![number(0)]);
    let combined = |op: fn(&Term, &Term) -> Term| vars.iter().cloned().reduce(|a, b| op(&a, &b));
    bases.extend(vars.iter().cloned());
    if axes > 1 {
        bases.push(total(&vars));
        bases.extend([Term::min, Term::max, |a: &Term, b: &Term| a.op(IntOp::Xor, b)].into_iter().filter_map(combined));
    }
    if let [a, b] = &vars[..] {
        bases.extend([a.minus(b).abs(), a.op(IntOp::Or, b), a.op(IntOp::And, b)]);
    }
    let parts = itertools::iproduct!(2..=4, [IntOp::Remainder, IntOp::Divide], &bases[1..], 0..=1);
    let parts = parts.map(|(divisor, op, base, step)| base.plus(step).op(op, &number(divisor))).collect_vec();
    [bases, parts].concat()
}

fn fits(piece: &Term, (at, value): &Sample) -> bool {
    piece.eval(at) == Some((*value).into())
}

/// Formulas of which one fits each point, the one that fits the most first.
fn pieces(points: &[&Sample], limits: &Limits) -> Fallible<Option<Vec<Term>>> {
    let (bases, mut pieces, mut rest) = (bases(points[0].0.len()), Vec::new(), points.to_vec());
    while !rest.is_empty() {
        limits.poll()?;
        let some = rest.iter().step_by(rest.len() / POINTS_FOR_CHOOSING + 1);
        let commonest = |base: &Term| {
            let offsets = some.clone().filter_map(|(at, value)| Some(i128::from(*value) - base.eval(at)?)).counts();
            offsets
                .into_iter()
                .map(|(offset, count)| (count, offset))
                .max()
                .map(|(count, offset)| (count, base.plus(offset)))
        };
        match bases.iter().rev().filter_map(commonest).max_by_key(|&(count, _)| count) {
            Some((count, piece)) if count * (MAX_PIECES - pieces.len()) >= some.count() => pieces.push(piece),
            _ => return Ok(None),
        }
        rest.retain(|point| !fits(&pieces[pieces.len() - 1], point));
    }
    Ok(Some(pieces))
}

/// Finds a formula that fits all the points, with conditions that automata can read in these digits.
pub(super) fn fitting(points: &[&Sample], numeration: Numeration, limits: &Limits) -> Fallible<Option<Term>> {
    let Some(mut pieces) = (!points.is_empty()).then(|| pieces(points, limits)).transpose()?.flatten() else {
        return Ok(None);
    };
    let (mut rest, mut cases) = (points.to_vec(), Vec::new());
    while let [later @ .., piece] = &pieces[..]
        && !later.is_empty()
    {
        // Where a later piece would do as well, the condition may go either way.
        let is_settled = |point: &&&Sample| !fits(piece, point) || !later.iter().any(|other| fits(other, point));
        let truths: Vec<Sample> =
            rest.iter().filter(is_settled).map(|&point| (point.0.clone(), fits(piece, point).into())).collect();
        let Some(condition) = conditions::fitting(&truths.iter().collect_vec(), numeration, limits)? else {
            return Ok(None);
        };
        rest.retain(|(at, _)| condition.eval(at) != Some(true));
        cases.extend(pieces.pop().map(|piece| (condition, piece)));
    }
    Ok(pieces
        .pop()
        .map(|last| cases.into_iter().rfold(last, |otherwise, (condition, piece)| choose(condition, piece, otherwise))))
}
