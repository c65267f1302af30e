//! Games of a heap and a *bound*: a parameter that only says how far each rule's first loop goes, as when a player may
//! take twice what the last one took. Raising the bound by one then adds a few options, and keeps all the others.

use super::linear::{Linear, mentions};
use super::opaque::Calculator;
use super::runs::without_negation;
use super::structure::SameGameMove;
use super::{MoveShape, Symbolic};
use crate::language::builtins::Role;
use crate::language::check::program::{Clause, Pattern, Rule};
use crate::math::laws::evaluation::TermEvaluator;
use crate::math::laws::term::{Claim, Term, Var, choose, number};

/// The variable of a first loop comes after the two parameters.
const COUNTER: Var = 2;

/// All that a rule's conditions say about the bound.
#[derive(Clone, Default, PartialEq)]
pub(super) struct TakeBound {
    /// Each factor times the counter is at most its term.
    multiples: Vec<(i64, Term)>,
    /// These do not depend on any loop.
    conditions: Vec<Claim>,
}

/// Whether the rule starts with a loop up a range, whose variable is the shape's first unknown.
pub(super) fn counts_up(rule: &Rule, shape: &MoveShape) -> bool {
    let is_plain_range = |clause: &Clause| matches!((clause, clause.expr().role()), (Clause::For(Pattern::Bind(_), _), Some((Role::Range { .. }, ends))) if ends.len() == 2);
    rule.clauses.iter().find(|clause| matches!(clause, Clause::For(..))).is_some_and(is_plain_range)
        && matches!((shape.shown.first(), shape.loops.first()), (Some((_, Symbolic::Int(Term::Var(var)))), Some(first)) if *var == first.var)
}

impl TakeBound {
    pub fn of(SameGameMove { guard, parts, counts_up, .. }: &SameGameMove, bound: Var) -> Option<Self> {
        let (mut bounds, mut claims) = (TakeBound::default(), vec![guard.clone()]);
        while let Some(claim) = claims.pop() {
            let whole = choose(claim.clone(), number(0), number(0));
            match without_negation(&claim)? {
                _ if !mentions(&whole, |var| var == bound) => {}
                _ if !mentions(&whole, |var| var >= COUNTER) => bounds.conditions.push(claim),
                Claim::All(inner) => claims.extend(inner.iter().rev().cloned()),
                Claim::Compare(a, _, b) if *counts_up => {
                    let (factor, rest) = Linear::difference(&b, &a).split(&Term::Var(COUNTER));
                    let factor = i64::try_from(-factor).ok().filter(|&factor| factor > 0);
                    bounds.multiples.push((factor.filter(|_| !rest.mentions(|var| var >= COUNTER))?, rest.term()));
                }
                _ => return None,
            }
        }
        (!parts.iter().flatten().any(|left| mentions(left, |var| var == bound))).then_some(bounds)
    }

    pub fn bounds_loop(&self) -> bool {
        !self.multiples.is_empty()
    }

    /// Returns the last value of the counter that the bound allows, or the least int if it allows no move.
    #[inline]
    pub fn last(&self, calculator: &mut Calculator) -> Option<i64> {
        for condition in &self.conditions {
            if !calculator.claim(condition)? {
                return Some(i64::MIN);
            }
        }
        self.multiples.iter().try_fold(i64::MAX, |last, (factor, term)| {
            let most = calculator.term(term)?;
            Some(last.min(if *factor == 1 { most } else { most.div_euclid(*factor) }))
        })
    }
}
