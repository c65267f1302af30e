//! Recognises "take from 1 up to f(n) stones", however the rule is written.

use super::linear::Linear;
use super::runs::without_negation;
use super::{Evaluator, FormulaReader, Hazard, MoveShape, Ruleset};
use crate::base::IntOp;
use crate::language::check::program::Game;
use crate::math::laws::functions::NumberFunction;
use crate::math::laws::restricted_nim::RestrictedNim;
use crate::math::laws::term::{Claim, Term, Var, all, choose, number};

/// The variable for the number of stones that are taken. The heap is variable 0.
const TAKEN: Var = 1;
/// An automaton that multiplies needs as many states as its factor.
const MAX_FACTOR: i128 = 2000;

#[derive(Debug)]
pub struct RestrictedTake {
    pub nim: RestrictedNim,
    /// The game's one way to move.
    pub shape: MoveShape,
    /// The recurrence holds only if these are impossible.
    pub hazards: Vec<Hazard>,
}

/// What a guard says about the amount.
#[derive(Default)]
struct AmountBounds {
    least: Vec<i128>,
    most: Vec<Term>,
    /// These do not mention the amount.
    conditions: Vec<Claim>,
}

impl RestrictedTake {
    pub fn read(evaluator: &mut dyn Evaluator, game: &Game, ruleset: &Ruleset) -> Option<Self> {
        let mut reader =
            FormulaReader { reads_products: true, ..FormulaReader::new(evaluator, ruleset.arguments(), game.slots) };
        let [shape] = <[MoveShape; 1]>::try_from(reader.moves(game).ok()?).ok()?;
        let ([each], [part]) = (&shape.loops[..], &shape.parts[..]) else { return None };
        let [left] = &part.unknowns[..] else { return None };
        let (factor, rest) = Linear::of(left).split(&Term::Var(each.var));
        (*part.ruleset == *ruleset && factor.abs() == 1 && !rest.mentions(|var| var != 0)).then_some(())?;
        let own = Term::Var(0).minus(&Term::Var(TAKEN)).minus(&rest.term()).times(factor);
        let by_amount = |claim: &Claim| claim.replaced(&mut |term| (*term == Term::Var(each.var)).then(|| own.clone()));
        let nim = AmountBounds::of(by_amount(&shape.guard))?.into_game()?;
        // The conditions of the recurrence keep f(n) at most n, so no move leaves less than 0.
        let overdraws = left.below(&number(0));
        let hazards = reader.hazards.iter().filter_map(|hazard| {
            let conditions = conjuncts(&hazard.happens);
            let happens = all(conditions.iter().copied().filter(|claim| is_linear(claim)).cloned());
            (conditions.last() != Some(&&overdraws)).then_some(Hazard { happens, ..*hazard })
        });
        Some(Self { nim, hazards: hazards.collect(), shape })
    }
}

fn conjuncts(claim: &Claim) -> Vec<&Claim> {
    if let Claim::All(claims) = claim { claims.iter().flat_map(conjuncts).collect() } else { vec![claim] }
}

/// The prover can read no other condition, or not quickly. A hazard that is impossible without one is impossible with it.
fn is_linear(claim: &Claim) -> bool {
    claim.parts().terms().all(|term| match term {
        Term::Binary(IntOp::Multiply, a, b) => {
            a.eval(&[]).or(b.eval(&[])).is_some_and(|factor| factor.abs() <= MAX_FACTOR)
        }
        Term::Binary(IntOp::Power, base, _) => base.eval(&[]).is_some(),
        _ => !matches!(term, Term::Apply(NumberFunction::Isqrt, _)),
    })
}

impl AmountBounds {
    fn of(guard: Claim) -> Option<Self> {
        let (mut bounds, mut claims, taken) = (Self::default(), vec![guard], Term::Var(TAKEN));
        let squares = [taken.op(IntOp::Multiply, &taken), taken.op(IntOp::Power, &number(2))];
        while let Some(claim) = claims.pop() {
            let (low, high) = match without_negation(&claim)? {
                Claim::All(inner) => {
                    claims.extend(inner.iter().rev().cloned());
                    continue;
                }
                Claim::Compare(low, _, high) => (low, high),
                _ => return None,
            };
            let slack = Linear::difference(&high, &low);
            let power = squares.iter().find(|square| slack.split(square).0 != 0).unwrap_or(&taken);
            let (factor, rest) = slack.split(power);
            (!rest.mentions(|var| var != 0)).then_some(())?;
            let share = rest.term().op(IntOp::Divide, &number(factor.abs()));
            match (factor, *power == taken) {
                (0, _) => bounds.conditions.push(number(0).at_most(&rest.term())),
                (..0, true) => bounds.most.push(share),
                (..0, false) => bounds.most.push(NumberFunction::Isqrt.of(&share)),
                (_, true) => bounds.least.push(-share.eval(&[])?),
                (_, false) => return None,
            }
        }
        Some(bounds)
    }

    /// The recurrence holds only where f(n) is at most n, so that bound is left out if the others keep it anyway.
    fn into_game(self) -> Option<RestrictedNim> {
        let game = |most: Vec<&Term>| {
            let most = most.into_iter().cloned().reduce(|a, b| a.min(&b))?;
            RestrictedNim::new(if self.conditions.is_empty() {
                most
            } else {
                choose(all(self.conditions.clone()), most, number(0))
            })
        };
        let beside_the_heap = self.most.iter().filter(|&bound| *bound != Term::Var(0)).collect();
        (self.least.iter().max() == Some(&1))
            .then(|| game(beside_the_heap).or_else(|| game(self.most.iter().collect())))?
    }
}
