//! Terms as sums of multiples, in which `n - (n - k)` is `k`; and which way a formula goes as the parameters grow.

use crate::base::{Comparison, IntOp};
use crate::math::laws::functions::NumberFunction;
use crate::math::laws::linear::LinearForm;
use crate::math::laws::term::{Claim, Term, Var, all, any, choose, number};

/// Larger numbers are not rearranged, since that could hide an overflow.
const MAX_NUMBER: i128 = 1 << 26;
/// Each `min` or `max` doubles the cases.
const MAX_EXTREMES: usize = 8;

/// Its atoms are the terms that are no sums.
pub(super) type Linear = LinearForm<Term>;

impl Linear {
    pub fn of(term: &Term) -> Linear {
        let atom = Linear::atom;
        match term {
            Term::Number(n) if n.abs() < MAX_NUMBER => Linear::number(*n),
            Term::Number(_) | Term::Var(_) | Term::Grundy(..) | Term::Undefined => atom(term.clone()),
            Term::Binary(op, a, b) => {
                let (a, b) = (Linear::of(a), Linear::of(b));
                let sum = match op {
                    IntOp::Add => Some(a.plus(&b, 1)),
                    IntOp::Subtract => Some(a.plus(&b, -1)),
                    IntOp::Multiply if a.atoms.is_empty() => Some(Linear::ZERO.plus(&b, a.constant)),
                    IntOp::Multiply if b.atoms.is_empty() => Some(Linear::ZERO.plus(&a, b.constant)),
                    _ => None,
                };
                sum.filter(|sum| sum.is_within(MAX_NUMBER))
                    .unwrap_or_else(|| atom(Term::Binary(*op, a.term().into(), b.term().into())))
            }
            Term::If(condition, a, b) => atom(choose(tidy_claim(condition), tidy(a), tidy(b))),
            Term::Lookup(list, index) => atom(Term::Lookup(list.clone(), tidy(index).into())),
            Term::Apply(function, arguments) => {
                atom(Term::Apply(function.clone(), arguments.iter().map(tidy).collect()))
            }
            Term::Opaque(id, arguments) => atom(Term::Opaque(*id, arguments.iter().map(tidy).collect())),
        }
    }

    pub fn difference(a: &Term, b: &Term) -> Linear {
        Linear::of(a).plus(&Linear::of(b), -1)
    }

    pub fn term(&self) -> Term {
        let multiples = self.atoms.iter().fold(number(0), |sum, (atom, factor)| {
            sum.op(if *factor < 0 { IntOp::Subtract } else { IntOp::Add }, &atom.times(factor.saturating_abs()))
        });
        multiples.plus(self.constant)
    }

    pub fn replacing(&self, atom: &Term, by: &Term) -> Linear {
        let (factor, rest) = self.split(atom);
        rest.plus(&Linear::of(by), factor)
    }

    pub fn mentions(&self, is_wanted: impl Fn(Var) -> bool) -> bool {
        self.atoms.iter().any(|(atom, _)| mentions(atom, &is_wanted))
    }
}

pub(super) fn tidy(term: &Term) -> Term {
    Linear::of(term).term()
}

pub(super) fn tidy_claim(claim: &Claim) -> Claim {
    match claim {
        Claim::Compare(a, comparison, b) => tidy(a).is(*comparison, &tidy(b)),
        Claim::Not(inner) => tidy_claim(inner).negated(),
        Claim::All(claims) => all(claims.iter().map(tidy_claim)),
        Claim::Any(claims) => any(claims.iter().map(tidy_claim)),
        Claim::Same(a, b) => tidy_claim(a).same_as(&tidy_claim(b)),
        Claim::Exists(..) => claim.clone(),
    }
}

pub(super) fn mentions(term: &Term, is_wanted: impl Fn(Var) -> bool) -> bool {
    term.parts().vars().any(is_wanted)
}

/// What happens to a formula as any parameter grows. A claim rises if it can only turn true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Trend {
    pub may_rise: bool,
    pub may_fall: bool,
}

impl Trend {
    pub const FLAT: Trend = Trend { may_rise: false, may_fall: false };
    const RISES: Trend = Trend { may_rise: true, may_fall: false };
    const ANY: Trend = Trend { may_rise: true, may_fall: true };

    fn or(self, other: Trend) -> Trend {
        Trend { may_rise: self.may_rise | other.may_rise, may_fall: self.may_fall | other.may_fall }
    }

    fn reversed_if(self, reverses: bool) -> Trend {
        if reverses { Trend { may_rise: self.may_fall, may_fall: self.may_rise } } else { self }
    }

    fn flat_or_any(self) -> Trend {
        if self == Trend::FLAT { self } else { Trend::ANY }
    }
}

/// The parameters are the variables below this, and are naturals.
#[derive(Clone, Copy)]
pub(super) struct Parameters(pub Var);

impl Parameters {
    pub fn trend(self, claim: &Claim) -> Trend {
        match claim {
            Claim::Compare(a, comparison, b) => {
                let (gap, opposite) = (Linear::difference(b, a), Linear::difference(a, b));
                let trend = self.trend_of(&gap, MAX_EXTREMES);
                match comparison {
                    Comparison::Less | Comparison::LessOrEqual => trend,
                    Comparison::Greater | Comparison::GreaterOrEqual => trend.reversed_if(true),
                    _ if trend != Trend::FLAT && (self.is_natural(&gap) || self.is_natural(&opposite)) => {
                        Trend::RISES.reversed_if(*comparison == Comparison::Equal)
                    }
                    _ => trend.flat_or_any(),
                }
            }
            Claim::Not(inner) => self.trend(inner).reversed_if(true),
            Claim::All(claims) | Claim::Any(claims) => {
                claims.iter().map(|claim| self.trend(claim)).fold(Trend::FLAT, Trend::or)
            }
            Claim::Same(a, b) => self.trend(a).or(self.trend(b)).flat_or_any(),
            Claim::Exists(..) => Trend::ANY,
        }
    }

    pub fn has(self, var: Var) -> bool {
        var < self.0
    }

    /// Whether it is a sum of naturals and parameters.
    fn is_natural(self, sum: &Linear) -> bool {
        let adds_parameter =
            |(atom, factor): &(Term, i128)| *factor > 0 && matches!(atom, Term::Var(var) if self.has(*var));
        sum.constant >= 0 && sum.atoms.iter().all(adds_parameter)
    }

    fn trend_of(self, sum: &Linear, extremes: usize) -> Trend {
        let mut trend = Trend::FLAT;
        for (atom, factor) in sum.atoms.iter().filter(|(atom, _)| mentions(atom, |var| self.has(var))) {
            let own = match atom {
                Term::Var(_) => Trend::RISES,
                // Where the choice can change, both sides are equal. So the whole goes the way of its two cases.
                Term::If(condition, a, b) if extremes > 0 && self.is_seamless(condition, a, b) => {
                    let [a, b] = [a, b].map(|side| self.trend_of(&sum.replacing(atom, side), extremes - 1));
                    return a.or(b);
                }
                Term::Binary(IntOp::Divide | IntOp::ShiftRight, a, b) if matches!(**b, Term::Number(1..)) => {
                    self.trend_of(&Linear::of(a), extremes)
                }
                Term::Apply(NumberFunction::Isqrt, n) if self.is_natural(&Linear::of(&n[0])) => Trend::RISES,
                _ => Trend::ANY,
            };
            trend = trend.or(own.reversed_if(*factor < 0));
        }
        trend
    }

    /// Whether the choice is the lesser or the greater of the two, or does not depend on the parameters.
    fn is_seamless(self, condition: &Claim, a: &Term, b: &Term) -> bool {
        match condition {
            Claim::Compare(x, comparison, y)
                if !matches!(comparison, Comparison::Equal | Comparison::NotEqual)
                    && [-1, 1].iter().any(|&sign| {
                        Linear::difference(x, y).plus(&Linear::difference(a, b), sign) == Linear::ZERO
                    }) =>
            {
                true
            }
            _ => !mentions(&choose(condition.clone(), number(0), number(0)), |var| self.has(var)),
        }
    }
}
