//! Laws and proofs, as data.

use std::rc::Rc;
use std::sync::Arc;

use crate::base::{Place, Problem};
use crate::math::laws::induction::{Law, Period};
use crate::math::laws::patterns::LawShape;

/// What a law speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LawOf {
    Values,
    Losses,
}

impl From<&Law> for LawOf {
    fn from(law: &Law) -> Self {
        if let Law::Lost(_) = law { LawOf::Losses } else { LawOf::Values }
    }
}

#[derive(Clone, Debug)]
pub struct ProvedLaw {
    pub law: Law,
    pub shape: LawShape,
    /// The law as the body of a function, if it has one.
    pub formula: Option<String>,
    pub method: ProofMethod,
    /// The `reduce` rules that it rests on.
    pub assumes: Vec<Place>,
}

impl ProvedLaw {
    pub fn of(&self) -> LawOf {
        LawOf::from(&self.law)
    }

    pub fn period(&self) -> Option<Period> {
        if let ProofMethod::Periodicity(period) = self.method { Some(period) } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum ProofMethod {
    Induction {
        most_states: usize,
    },
    Periodicity(Period),
    /// Automata have decided the law where `domain` holds, or for all naturals.
    Automata {
        domain: Option<String>,
    },
}

/// A law that has stood in for search.
#[derive(Clone, Debug)]
pub struct LawUsed {
    /// The game as a program would write it, with its constant arguments.
    pub game: String,
    pub law: Rc<ProvedLaw>,
}

impl PartialEq for LawUsed {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.law, &other.law)
    }
}

#[derive(Debug)]
pub struct Proof {
    pub claim: String,
    pub steps: Vec<ProofStep>,
    /// The `reduce` rules that it rests on, where the moves alone did not settle the claim.
    pub assumes: Vec<Place>,
}

/// One thing that was checked.
#[derive(Debug)]
pub enum ProofStep {
    /// The claim has no unknown.
    WorkedOut,
    /// The law obeys the equation that defines the values, or the lost positions.
    Equation(LawOf),
    PlayEnds,
    By(ProofMethod),
    Law(LawUsed),
    NoCounterExample {
        most_states: usize,
    },
    Searched(SearchedCases),
}

/// Search has found no counter-example among the cases whose variables add up to `largest_sum` at the most.
#[derive(Debug)]
pub struct SearchedCases {
    pub variables: Vec<Arc<str>>,
    pub largest_sum: i128,
    /// The number of those that met the claim's condition.
    pub count: usize,
}

#[derive(Debug)]
pub struct PatternReport {
    pub subject: String,
    pub range: String,
    pub of_truths: bool,
    pub findings: Vec<Finding>,
    pub largest: Option<(Vec<i64>, i64)>,
    /// The lost positions, or the true cases.
    pub marked: Vec<Vec<i64>>,
    /// The `reduce` rules that its table and its laws rest on, where the moves alone were too slow.
    pub assumes: Vec<Place>,
}

#[derive(Debug)]
pub struct Finding {
    pub of: LawOf,
    pub shape: LawShape,
    /// The law as a function that can be pasted into a program.
    pub code: Option<String>,
    pub evidence: Evidence,
}

#[derive(Debug)]
pub enum Evidence {
    Proved(ProofMethod),
    /// The law fits the table, but fails at these values of the variables.
    FalseAt(Vec<(Arc<str>, i128)>),
    Undecided(Problem),
}

impl Evidence {
    pub fn is_proof(&self) -> bool {
        matches!(self, Evidence::Proved(_))
    }
}
