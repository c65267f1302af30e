//! The automata of atomic formulas. Their tracks are the variables from 0 up.

use itertools::Itertools;

use super::automaton::{Automaton, DfaBuilder};
use super::relations;
use crate::base::{Fallible, saturating_usize};
use crate::math::laws::machine::DigitMachine;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::Var;

/// A metallic atom has some states for each unit of its bound. So a larger bound is read from a track of its own.
pub(super) const MAX_METALLIC_BOUND: i128 = 40;

/// What the highest digits of a linear form show.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Prefix {
    /// With k digits to come, they are worth `p * u[k] + q * u[k + 1]`.
    Open { p: i128, q: i128 },
    /// The form is below the bound, whatever follows.
    Below,
}

fn tracks(count: usize) -> Vec<Var> {
    (0..count as Var).collect()
}

/// Whether `p * u[k] + q * u[k + 1]` is above `bound` for every k. That sequence follows the recurrence of the weights,
/// so it never falls again after two members in a row that are not negative. It cannot stay near 0 unless it is 0,
/// since the ratio of the weights is irrational.
fn stays_above(numeration: Numeration, p: i128, q: i128, bound: i128) -> bool {
    let (a, second) = (numeration.recurrence().0, numeration.second_weight());
    let (mut this, mut next) = (p + q * second, p * second + q * (a * second + 1));
    while this > bound && next > bound {
        if this >= 0 && next >= 0 {
            return true;
        }
        (this, next) = (next, a * next + this);
    }
    false
}

impl DfaBuilder<'_> {
    /// Accepts `sum of factor * variable == bound`, or `<= bound`.
    pub fn linear(&mut self, factors: &[i128], bound: i128, is_equation: bool) -> Fallible<Automaton> {
        let numeration = self.reading.numeration;
        if numeration.is_metallic() && bound.abs() > MAX_METALLIC_BOUND {
            let own = factors.len() as Var;
            let compared = self.linear(&[factors, &[-bound.signum()]].concat(), 0, is_equation)?;
            let constant = self.output_is(&relations::constant(numeration, bound.abs()), 1)?;
            let constant = self.renamed(&constant, |_| own)?;
            let both = self.combine(&compared, &constant, |a, b| a && b)?;
            return self.project(&both, own);
        }
        let sum_of = |column| factors.iter().zip(0..).map(|(n, at)| n * numeration.digit_in(column, at) as i128).sum();
        let sums = (0..self.width_for(factors.len())?).map(sum_of).collect_vec();
        match numeration {
            Numeration::Base(base) => self.linear_in_base(base.into(), factors.len(), &sums, bound, is_equation),
            Numeration::Metallic(_) => self.linear_in_metallic(factors, &sums, bound, is_equation),
        }
    }

    /// This reads the lowest digit first. A state is the bound on the unread digits.
    fn linear_in_base(
        &mut self,
        base: i128,
        count: usize,
        sums: &[i128],
        bound: i128,
        is_equation: bool,
    ) -> Fallible<Automaton> {
        let step = |rest: &i128, column: usize| {
            let rest = rest - sums[column];
            (!is_equation || rest % base == 0).then_some(rest.div_euclid(base))
        };
        let accepts = |&rest: &i128| if is_equation { rest == 0 } else { rest >= 0 };
        let lowest_first = self.build(tracks(count), bound, step, accepts, |_| 1)?;
        if self.reading.highest_first { self.reversed(&lowest_first) } else { Ok(lowest_first) }
    }

    /// With k digits to come, the rest of each variable lies between 0 and `u[k] - 1`. That settles all but finitely
    /// many prefixes.
    fn linear_in_metallic(
        &mut self,
        factors: &[i128],
        sums: &[i128],
        bound: i128,
        is_equation: bool,
    ) -> Fallible<Automaton> {
        let numeration = self.reading.numeration;
        let [gain, loss] = [1, -1].map(|sign| factors.iter().map(|factor| (sign * factor).max(0)).sum::<i128>());
        let step = |prefix: &Prefix, column: usize| {
            let &Prefix::Open { p, q } = prefix else { return Some(Prefix::Below) };
            let (p, q) = (q + sums[column], p + numeration.recurrence().0 * q);
            if stays_above(numeration, p - loss, q, bound - loss) {
                None
            } else if stays_above(numeration, -p - gain, -q, -bound - gain) {
                (!is_equation).then_some(Prefix::Below)
            } else {
                Some(Prefix::Open { p, q })
            }
        };
        let accepts = |prefix: &Prefix| match *prefix {
            Prefix::Open { p, q } if is_equation => p + q * numeration.second_weight() == bound,
            Prefix::Open { p, q } => p + q * numeration.second_weight() <= bound,
            Prefix::Below => true,
        };
        // Huge factors would make more states than the budget allows, and might overflow on the way there.
        self.spend(saturating_usize(gain + loss))?;
        self.build(tracks(factors.len()), Prefix::Open { p: 0, q: 0 }, step, accepts, |_| 2)
    }

    /// Accepts where the machine gives this output.
    pub fn output_is(&mut self, machine: &DigitMachine, output: i64) -> Fallible<Automaton> {
        let step = |&state: &u32, column: usize| Some(machine.step(state, column));
        let accepts = |&state: &u32| machine.outputs[state as usize] == output;
        let highest_first = self.build(tracks(machine.tracks), 0, step, accepts, |_| 1)?;
        if self.reading.highest_first { Ok(highest_first) } else { self.reversed(&highest_first) }
    }

    /// Accepts an index and the entry of the list there, in a base. A state is the unread parts of the pairs.
    pub fn table(&mut self, list: &[u64]) -> Fallible<Automaton> {
        let base = self.reading.numeration.radix() as u64;
        let step = |pairs: &Vec<(u64, u64)>, column: usize| {
            let matching = pairs.iter().filter(|(index, entry)| index % base + entry % base * base == column as u64);
            Some(matching.map(|(index, entry)| (index / base, entry / base)).collect())
        };
        let pairs = (0..).zip(list.iter().copied()).collect();
        let lowest_first =
            self.build(tracks(2), pairs, step, |pairs| pairs.contains(&(0, 0)), |pairs| 1 + pairs.len())?;
        if self.reading.highest_first { self.reversed(&lowest_first) } else { Ok(lowest_first) }
    }
}
