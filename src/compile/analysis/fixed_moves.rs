//! Recognises moves that take fixed amounts. Each choice of such a rule's variables takes the same amounts from every
//! position, and once the choice is legal it stays legal as the heaps grow.

use itertools::Itertools;

use super::Loop;
use super::linear::{Linear, Parameters, tidy_claim};
use super::opaque::Calculator;
use super::structure::SameGameMove;
use crate::base::IntOp;
use crate::math::laws::evaluation::TermEvaluator;
use crate::math::laws::term::{Claim, Term, Var};
use crate::math::solve::kernels::{AXES, Point, Step};

const MAX_TRIES: usize = 1 << 24;
const MAX_STEPS: usize = 1 << 21;

/// A fixed-amount move. Its variables are the parameters, then the loop variables, then the table's top corner.
pub(super) struct FixedMove {
    /// The rule's loops. They are run only at the top corner, since a choice that is legal anywhere is legal there.
    pub loops: Vec<Loop>,
    guard: Claim,
    amounts: Vec<Term>,
}

impl FixedMove {
    pub fn of(SameGameMove { loops, guard, parts, .. }: &SameGameMove, axes: usize) -> Option<Self> {
        let [part] = &parts[..] else { return None };
        let parameters = Parameters(axes as Var);
        let mut amounts =
            part.iter().zip(0..).map(|(left, axis)| Term::Var(axis).op(IntOp::Subtract, left)).collect_vec();
        let mut guard = guard.clone();
        for Loop { var, .. } in loops {
            if let Some(shifted) = moving_with_position(*var, &amounts, axes, loops.len()) {
                let shift = &mut |term: &Term| (*term == Term::Var(*var)).then(|| shifted.clone());
                amounts = amounts.iter().map(|amount| amount.replaced(shift)).collect();
                guard = guard.replaced(shift);
            }
        }
        let (amounts, guard) = (amounts.iter().map(Linear::of).collect_vec(), tidy_claim(&guard));
        let is_fixed = !amounts.iter().any(|amount| amount.mentions(|var| parameters.has(var)));
        (is_fixed && !parameters.trend(&guard).may_fall).then(|| Self {
            loops: loops.clone(),
            guard,
            amounts: amounts.iter().map(Linear::term).collect(),
        })
    }

    /// Adds the move's steps for the table up to `top`. Returns `None` if some choice cannot be expressed as a step.
    pub fn add_steps(&self, top: &[i64], calculator: &mut Calculator, steps: &mut Vec<Step>) -> Option<()> {
        calculator.values =
            top.iter().copied().chain(self.loops.iter().map(|_| 0)).chain(top.iter().copied()).collect();
        calculator.each_choice(&self.loops, &mut { MAX_TRIES }, &mut |calculator| {
            if calculator.claim(&self.guard)? {
                calculator.evaluator.limits().grow(steps, 1).ok()?;
                steps.push(self.step(top, calculator)?);
            }
            (steps.len() <= MAX_STEPS).then_some(())
        })
    }

    /// Returns the step for the calculator's current choice of loop variables, which must be legal at `top`.
    fn step(&self, top: &[i64], calculator: &mut Calculator) -> Option<Step> {
        let (mut by, mut from): (Point, Point) = Default::default();
        let first = AXES - top.len();
        for (axis, amount) in self.amounts.iter().enumerate() {
            let amount = calculator.term(amount).filter(|amount| (0..=top[axis]).contains(amount))?;
            let least = least_true(amount, top[axis], |x| {
                calculator.values[axis] = x;
                calculator.claim(&self.guard)
            })?;
            calculator.values[axis] = top[axis];
            (by[first + axis], from[first + axis]) = (amount as usize, least as usize);
        }
        // The guard stays true as the heaps grow, so if it holds at `from` it holds at every position above.
        calculator.values.iter_mut().zip(&from[first..]).for_each(|(value, &x)| *value = x as i64);
        let is_box = calculator.claim(&self.guard)?;
        calculator.values[..top.len()].copy_from_slice(top);
        (is_box && by != [0; AXES]).then_some(Step { by, from })
    }
}

/// In `for m in 0..<n -> G(m)`, the same `m` takes a different amount from each heap. This returns a term to put for
/// `m` that shifts with the position, so that the amount taken is always what it is at the top corner.
fn moving_with_position(var: Var, amounts: &[Term], axes: usize, loops: usize) -> Option<Term> {
    let splits = amounts.iter().map(|amount| Linear::of(amount).split(&Term::Var(var)));
    let (sign, rest) = splits.filter(|(factor, _)| factor.abs() == 1).min_by_key(|(_, rest)| rest.atoms.len())?;
    let rise = |axis: usize| Linear::difference(&Term::Var(axis as Var), &Term::Var((axes + loops + axis) as Var));
    let follow = |sum: Linear, axis: usize| sum.plus(&rise(axis), -sign * rest.split(&Term::Var(axis as Var)).0);
    Some((0..axes).fold(Linear::of(&Term::Var(var)), follow).term())
}

/// Finds the least `x` that passes `test`, which is monotonic and true at `high`. Returns `None` if `x < low`.
fn least_true(mut low: i64, mut high: i64, mut test: impl FnMut(i64) -> Option<bool>) -> Option<i64> {
    if low > 0 && test(low - 1)? {
        return None;
    }
    // The answer is nearly always `low` itself, so the search gallops up from there.
    let mut leap = 0;
    while low < high {
        let middle = low + leap.min((high - low) / 2);
        if test(middle)? {
            high = middle
        } else {
            low = middle + 1
        }
        leap = 2 * leap + 1;
    }
    Some(low)
}
