//! Formulas over unbounded integers, whose variables are naturals.

use std::sync::Arc;

use itertools::Itertools;

use super::evaluation::{TermEvaluator, WideInts, apply};
use crate::base::{Comparison, IntOp};

pub type Var = u32;

/// Stands for a game with a choice of its constant arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TheoryId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    Number(i128),
    Var(Var),
    Binary(IntOp, Arc<Term>, Arc<Term>),
    If(Arc<Claim>, Arc<Term>, Arc<Term>),
    Lookup(Arc<[i64]>, Arc<Term>),
    /// The Grundy value of the position with these arguments.
    Grundy(TheoryId, Arc<[Term]>),
    /// A numbered function that the prover cannot read, and that only a `TermEvaluator` which knows it can work out.
    Opaque(usize, Arc<[Term]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    Compare(Term, Comparison, Term),
    Not(Arc<Claim>),
    /// This is true if there are no claims.
    All(Arc<[Claim]>),
    Any(Arc<[Claim]>),
    Same(Arc<Claim>, Arc<Claim>),
    Exists(Var, Arc<Claim>),
}

/// Gives the replacement for a variable or a Grundy value, if there is one.
pub type Replace<'a> = &'a mut dyn FnMut(&Term) -> Option<Term>;

pub fn number(n: impl Into<i128>) -> Term {
    Term::Number(n.into())
}

pub fn all(claims: impl IntoIterator<Item = Claim>) -> Claim {
    Claim::All(claims.into_iter().collect())
}

pub fn any(claims: impl IntoIterator<Item = Claim>) -> Claim {
    Claim::Any(claims.into_iter().collect())
}

pub fn exists(vars: &[Var], claim: Claim) -> Claim {
    vars.iter().rev().fold(claim, |inner, &var| Claim::Exists(var, inner.into()))
}

pub fn choose(condition: Claim, then: Term, otherwise: Term) -> Term {
    Term::If(condition.into(), then.into(), otherwise.into())
}

impl Term {
    pub fn op(&self, op: IntOp, other: &Term) -> Term {
        match (self, op, other) {
            (_, IntOp::Add | IntOp::Subtract | IntOp::Xor, Term::Number(0))
            | (_, IntOp::Multiply | IntOp::Divide, Term::Number(1)) => self.clone(),
            (Term::Number(0), IntOp::Add | IntOp::Xor, _) | (Term::Number(1), IntOp::Multiply, _) => other.clone(),
            (Term::Number(a), _, Term::Number(b)) if let Some(result) = apply(op, *a, *b) => Term::Number(result),
            (_, IntOp::Add, &Term::Number(n @ ..0)) if n > i128::MIN => self.op(IntOp::Subtract, &Term::Number(-n)),
            _ => Term::Binary(op, self.clone().into(), other.clone().into()),
        }
    }

    pub fn is(&self, comparison: Comparison, other: &Term) -> Claim {
        Claim::Compare(self.clone(), comparison, other.clone())
    }

    pub fn equals(&self, other: &Term) -> Claim {
        self.is(Comparison::Equal, other)
    }

    pub fn at_most(&self, other: &Term) -> Claim {
        self.is(Comparison::LessOrEqual, other)
    }

    pub fn below(&self, other: &Term) -> Claim {
        self.is(Comparison::Less, other)
    }

    /// Replaces variables and Grundy values, from the inside out.
    pub fn replaced(&self, replace: Replace) -> Term {
        let rebuilt = match self {
            Term::Number(_) | Term::Var(_) => self.clone(),
            Term::Binary(op, a, b) => Term::Binary(*op, a.replaced(replace).into(), b.replaced(replace).into()),
            Term::If(condition, a, b) => choose(condition.replaced(replace), a.replaced(replace), b.replaced(replace)),
            Term::Lookup(list, index) => Term::Lookup(list.clone(), index.replaced(replace).into()),
            Term::Grundy(game, terms) => Term::Grundy(*game, terms.iter().map(|term| term.replaced(replace)).collect()),
            Term::Opaque(id, terms) => Term::Opaque(*id, terms.iter().map(|term| term.replaced(replace)).collect()),
        };
        if matches!(rebuilt, Term::Var(_) | Term::Grundy(..)) { replace(&rebuilt).unwrap_or(rebuilt) } else { rebuilt }
    }

    /// Puts `arguments` in for the variables from 0 up.
    pub fn at(&self, arguments: &[Term]) -> Term {
        self.replaced(&mut |term| argument_for(term, arguments))
    }

    /// The operands of its bit operations, innermost first, wherever they stand.
    pub fn bit_operands(&self) -> Vec<Term> {
        fn of_claim(claim: &Claim) -> Vec<Term> {
            match claim {
                Claim::Compare(a, _, b) => [a.bit_operands(), b.bit_operands()].concat(),
                Claim::Not(inner) | Claim::Exists(_, inner) => of_claim(inner),
                Claim::All(claims) | Claim::Any(claims) => claims.iter().flat_map(of_claim).collect(),
                Claim::Same(a, b) => [of_claim(a), of_claim(b)].concat(),
            }
        }
        match self {
            Term::Binary(op, a, b) => {
                let own = if matches!(op, IntOp::And | IntOp::Or | IntOp::Xor) {
                    vec![(**a).clone(), (**b).clone()]
                } else {
                    Vec::new()
                };
                [a.bit_operands(), b.bit_operands(), own].concat()
            }
            Term::If(condition, a, b) => [of_claim(condition), a.bit_operands(), b.bit_operands()].concat(),
            Term::Lookup(_, index) => index.bit_operands(),
            Term::Number(_) | Term::Var(_) | Term::Grundy(..) | Term::Opaque(..) => Vec::new(),
        }
    }

    /// Terms with no quantifier in them, each with the condition under which this term is that one.
    pub fn quantifier_free_cases(&self) -> Vec<(Claim, Term)> {
        let pairs = |a: &Term, b: &Term, join: &dyn Fn(Term, Term) -> Term| {
            let both = itertools::iproduct!(a.quantifier_free_cases(), b.quantifier_free_cases());
            both.map(|((first, a), (second, b))| (first.and(&second), join(a, b))).collect()
        };
        match self {
            _ if !self.has_quantifier() => vec![(all([]), self.clone())],
            Term::If(condition, a, b) if condition.has_quantifier() => {
                let under = |holds: Claim, branch: &Term| {
                    branch.quantifier_free_cases().into_iter().map(move |(own, term)| (holds.and(&own), term))
                };
                under((**condition).clone(), a).chain(under(condition.negated(), b)).collect()
            }
            Term::If(condition, a, b) => pairs(a, b, &|a, b| choose((**condition).clone(), a, b)),
            Term::Binary(op, a, b) => pairs(a, b, &|a, b| a.op(*op, &b)),
            Term::Lookup(list, index) => pairs(index, &number(0), &|index, _| Term::Lookup(list.clone(), index.into())),
            _ => vec![(all([]), self.clone())],
        }
    }

    /// Only the prover can work out such a term.
    pub fn has_quantifier(&self) -> bool {
        match self {
            Term::Number(_) | Term::Var(_) => false,
            Term::Binary(_, a, b) => a.has_quantifier() || b.has_quantifier(),
            Term::If(condition, a, b) => condition.has_quantifier() || a.has_quantifier() || b.has_quantifier(),
            Term::Lookup(_, index) => index.has_quantifier(),
            Term::Grundy(_, terms) | Term::Opaque(_, terms) => terms.iter().any(Term::has_quantifier),
        }
    }

    /// For a term that the prover reads, with variables that are ints: a bound on the size of its value and of every
    /// value on the way there. `None` if `eval` might run out of range.
    pub fn magnitude(&self) -> Option<i128> {
        match self {
            Term::Number(n) => n.checked_abs(),
            Term::Var(_) => Some(i64::MAX.into()),
            Term::Binary(op, a, b) => match (op, a.magnitude()?, b.magnitude()?) {
                (IntOp::Multiply | IntOp::ShiftLeft, a, b) => apply(*op, a.max(1), b.max(1)),
                (_, a, b) => a.checked_add(b),
            },
            Term::If(condition, a, b) => condition.can_evaluate().then_some(a.magnitude()?.max(b.magnitude()?)),
            Term::Lookup(_, index) => Some(index.magnitude()?.max(1 << 63)),
            Term::Grundy(..) | Term::Opaque(..) => None,
        }
    }

    /// Returns `None` where the term has no value, or the value is out of range.
    pub fn eval(&self, values: &[i128]) -> Option<i128> {
        WideInts(values).term(self)
    }

    /// Writes the term as a program would, in a place that binds as tightly as `context`.
    pub fn written(&self, names: &[String], context: u8) -> String {
        let (own, text) = match self {
            Term::Number(n) => (if *n < 0 { 6 } else { 9 }, n.to_string()),
            Term::Var(var) => (9, names.get(*var as usize).cloned().unwrap_or_else(|| format!("x{var}"))),
            Term::Binary(op, a, b) => {
                // Bit operations get their operands in parentheses, which readers expect.
                let (own, inner) = match op {
                    IntOp::Multiply | IntOp::Divide | IntOp::Remainder => (7, 7),
                    IntOp::Add | IntOp::Subtract => (6, 6),
                    _ => (3, 8),
                };
                let left = if matches!(**a, Term::Binary(IntOp::Xor, ..)) && *op == IntOp::Xor { own } else { inner };
                (own, format!("{} {} {}", a.written(names, left), op.symbol(), b.written(names, inner + 1)))
            }
            Term::If(condition, a, b) if **condition == a.at_most(b) => {
                (9, format!("min({}, {})", a.written(names, 0), b.written(names, 0)))
            }
            Term::If(condition, a, b) if **condition == b.at_most(a) => {
                (9, format!("max({}, {})", a.written(names, 0), b.written(names, 0)))
            }
            Term::If(condition, a, b) => (
                0,
                format!("if {} then {} else {}", condition.written(names), a.written(names, 1), b.written(names, 0)),
            ),
            Term::Lookup(list, index) => (9, format!("[{}][{}]", list.iter().format(", "), index.written(names, 0))),
            Term::Grundy(..) => (9, "grundy(…)".to_owned()),
            Term::Opaque(..) => (9, "…".to_owned()),
        };
        if own < context { format!("({text})") } else { text }
    }
}

fn argument_for(term: &Term, arguments: &[Term]) -> Option<Term> {
    if let Term::Var(var) = term { arguments.get(*var as usize).cloned() } else { None }
}

impl Claim {
    pub fn negated(&self) -> Claim {
        if let Claim::Not(inner) = self { (**inner).clone() } else { Claim::Not(self.clone().into()) }
    }

    pub fn and(&self, other: &Claim) -> Claim {
        match self {
            Claim::All(earlier) => all(earlier.iter().chain([other]).cloned()),
            _ => all([self.clone(), other.clone()]),
        }
    }

    pub fn same_as(&self, other: &Claim) -> Claim {
        Claim::Same(self.clone().into(), other.clone().into())
    }

    pub fn replaced(&self, replace: Replace) -> Claim {
        match self {
            Claim::Compare(a, comparison, b) => Claim::Compare(a.replaced(replace), *comparison, b.replaced(replace)),
            Claim::Not(inner) => Claim::Not(inner.replaced(replace).into()),
            Claim::All(claims) => all(claims.iter().map(|claim| claim.replaced(replace))),
            Claim::Any(claims) => any(claims.iter().map(|claim| claim.replaced(replace))),
            Claim::Same(a, b) => a.replaced(replace).same_as(&b.replaced(replace)),
            Claim::Exists(var, inner) => Claim::Exists(*var, inner.replaced(replace).into()),
        }
    }

    pub fn at(&self, arguments: &[Term]) -> Claim {
        self.replaced(&mut |term| argument_for(term, arguments))
    }

    pub fn has_quantifier(&self) -> bool {
        match self {
            Claim::Compare(a, _, b) => a.has_quantifier() || b.has_quantifier(),
            Claim::Not(inner) => inner.has_quantifier(),
            Claim::All(claims) | Claim::Any(claims) => claims.iter().any(Claim::has_quantifier),
            Claim::Same(a, b) => a.has_quantifier() || b.has_quantifier(),
            Claim::Exists(..) => true,
        }
    }

    /// Whether `eval` stays within its range, for variables that are ints.
    fn can_evaluate(&self) -> bool {
        match self {
            Claim::Compare(a, _, b) => a.magnitude().and(b.magnitude()).is_some(),
            Claim::Not(inner) => inner.can_evaluate(),
            Claim::All(claims) | Claim::Any(claims) => claims.iter().all(Claim::can_evaluate),
            Claim::Same(a, b) => a.can_evaluate() && b.can_evaluate(),
            Claim::Exists(..) => false,
        }
    }

    /// The games whose values it speaks of.
    pub fn games(&self) -> Vec<TheoryId> {
        let mut games = Vec::new();
        self.replaced(&mut |term| {
            games.extend(if let Term::Grundy(game, _) = term { Some(*game) } else { None });
            None
        });
        games.into_iter().unique().collect()
    }

    pub fn eval(&self, values: &[i128]) -> Option<bool> {
        WideInts(values).claim(self)
    }

    pub fn written(&self, names: &[String]) -> String {
        let joined =
            |claims: &[Claim], word: &str| claims.iter().map(|claim| format!("({})", claim.written(names))).join(word);
        match self {
            Claim::Compare(a, comparison, b) => {
                format!(
                    "{} {} {}",
                    a.written(names, 1),
                    ["==", "!=", "<", "<=", ">", ">="][*comparison as usize],
                    b.written(names, 1)
                )
            }
            Claim::Not(inner) if let Claim::Compare(a, Comparison::Equal, b) = &**inner => {
                a.is(Comparison::NotEqual, b).written(names)
            }
            Claim::All(claims) | Claim::Any(claims) if let [only] = &claims[..] => only.written(names),
            Claim::Not(inner) => format!("not ({})", inner.written(names)),
            Claim::All(claims) | Claim::Any(claims) if claims.is_empty() => matches!(self, Claim::All(_)).to_string(),
            Claim::All(claims) => joined(claims, " and "),
            Claim::Any(claims) => joined(claims, " or "),
            Claim::Same(a, b) => format!("({}) == ({})", a.written(names), b.written(names)),
            Claim::Exists(var, inner) => format!("any({} for x{var} in …)", inner.written(names)),
        }
    }
}
