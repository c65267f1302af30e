//! Looks for a row whose later members follow from its earlier ones.

use itertools::Itertools;

use super::{Guess, LawShape, ValueRow};
use crate::base::{IntOp, saturating_usize};
use crate::math::laws::code;
use crate::math::laws::functions::NumberFunction;
use crate::math::laws::term::{Term, choose, number};

impl ValueRow<'_> {
    /// Looks for a law in which each of g(2n) and g(2n + 1) is a line in n, or in g(n).
    pub(super) fn by_halving(&self) -> Option<Guess> {
        let value = |n: i128| Some(i128::from(*self.values.get(usize::try_from(n - self.first).ok()?)?));
        let (n, two) = (Term::Var(0), number(2));
        (self.first.max(1)..=4).filter(|_| self.first <= 1).find_map(|least| {
            let rule = |parity: i128| {
                itertools::iproduct!([false, true], -2..=4).find_map(|(recursive, factor): (bool, i128)| {
                    let halves = (least..)
                        .map_while(|n| Some(value(2 * n + parity)? - factor * if recursive { value(n)? } else { n }));
                    let offset = halves.clone().all_equal_value().ok().filter(|_| halves.count() >= 8)?;
                    let half = n.op(IntOp::Divide, &two);
                    Some(if recursive { NumberFunction::Recursion.of(&half) } else { half }.times(factor).plus(offset))
                })
            };
            let by_parity = choose(n.op(IntOp::Remainder, &two).equals(&number(0)), rule(0)?, rule(1)?);
            let small = self.values.get(..saturating_usize(2 * least - self.first))?;
            let small = Term::Lookup(small.into(), n.plus(-self.first).into());
            Some(Guess::new(LawShape::Halving, choose(n.below(&number(2 * least)), small, by_parity)))
        })
    }

    /// Looks for a rule that gives each true case from the one or two before it, and predicts none that the row lacks.
    pub(super) fn by_true_cases(&self) -> Option<Guess> {
        let chosen = self.points().filter(|&(_, value)| value == 1).map(|(n, _)| n).collect_vec();
        itertools::iproduct!(0..=2usize, [0, 1, 2, -1, 3, -2], 0..=6i128).find_map(|(skipped, older, newer)| {
            let terms = chosen.get(skipped..).filter(|terms| terms.len() >= if older == 0 { 5 } else { 7 })?;
            let constant =
                terms.iter().tuple_windows().map(|(a, b, c)| c - newer * b - older * a).all_equal_value().ok()?;
            let [.., a, b] = *terms else { return None };
            let step = Term::Var(1).times(newer).op(IntOp::Add, &Term::Var(0).times(older)).plus(constant);
            let (step, is_fibonacci) =
                (code::written(&step, &["a", "b"].map(String::from)), (older, newer, constant) == (1, 1, 0));
            let shape = LawShape::Recurrence { cases: chosen.clone(), from: terms[0], step, is_fibonacci };
            (newer * b + older * a + constant >= self.first + self.values.len() as i128)
                .then_some(Guess { shape, formula: None })
        })
    }
}
