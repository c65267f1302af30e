//! Says in a short formula what an automaton says, and has the prover show that the two are equal.

use itertools::Itertools;

use super::learning::Learned;
use super::{Guess, LawShape, Sample, beatty, conditions, piecewise};
use crate::base::{Fallible, Limits};
use crate::math::laws::automata::Prover;
use crate::math::laws::code;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Claim, Term, any};

/// Formulas are fitted to a box with about this many points, and to each point at which one has failed.
const POINTS: f64 = 6400.0;
const MAX_ATTEMPTS: usize = 5;
/// An automaton is easier to paste than a formula of more characters.
const MAX_LENGTH: usize = 400;

/// The shortest formula found that equals the automaton inside `extent`. Failing one, the automaton itself.
pub fn shortened(learned: &Learned, of_truths: bool, extent: &Claim, limits: &Limits) -> Fallible<Guess> {
    let (exact, axes, mut prover) = (learned.term(), learned.axes(), Prover::new(limits));
    let side = POINTS.powf(1.0 / axes.max(1) as f64).ceil() as i128;
    let inside = vec![0..side; axes].into_iter().multi_cartesian_product().filter(|at| extent.eval(at) == Some(true));
    let sample = |at: Vec<i128>| Some((at.clone(), exact.eval(&at)?.try_into().ok()?));
    let mut points: Vec<Sample> = inside.sorted_by_key(|at| at.iter().sum::<i128>()).filter_map(sample).collect();
    for attempt in 0..MAX_ATTEMPTS {
        let guess =
            match (attempt == 0 && of_truths && axes == 2).then(|| beatty::complementary_pairs(&points)).flatten() {
                None => fitting(&points, of_truths, learned.machine.numeration, limits)?,
                pairs => pairs,
            };
        let Some((formula, guess)) = guess.and_then(|guess| guess.formula.clone().zip(Some(guess))) else { break };
        let is_same = if of_truths { formula.truth().same_as(&exact.truth()) } else { formula.equals(&exact) };
        match prover.example(&extent.and(&any([formula.undefined(), is_same.negated()])), axes) {
            Ok(None) => return Ok(guess),
            Ok(Some(at)) => points.splice(..0, sample(at)).for_each(drop),
            Err(_) => break,
        }
    }
    limits.poll().map(|()| learned.guess())
}

fn fitting(points: &[Sample], of_truths: bool, numeration: Numeration, limits: &Limits) -> Fallible<Option<Guess>> {
    let formula: Option<Term> = match of_truths {
        true => conditions::fitting(&points.iter().collect_vec(), numeration, limits)?
            .map(|condition| condition.indicator()),
        false => piecewise::fitting(&points.iter().collect_vec(), numeration, limits)?,
    };
    Ok(formula
        .filter(|formula| code::length(&formula.truth()) <= MAX_LENGTH)
        .map(|formula| Guess::new(LawShape::Formula, formula)))
}
