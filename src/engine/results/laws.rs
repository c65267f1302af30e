//! Laws and proofs, as data.

use std::sync::Arc;

use crate::base::{Place, Problem};
use crate::compile::analysis::RestrictedTake;
pub use crate::compile::analysis::{HeapPeriod, QuotientUsed};
use crate::language::value::MisereQuotient;
use crate::math::laws::automata::walnut::WalnutProof;
use crate::math::laws::code::LawFunction;
use crate::math::laws::guessing::LawShape;
use crate::math::laws::induction::{Law, Obligation};
use crate::math::laws::interval::IntervalTake;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::periodicity::Period;
pub use crate::math::laws::term::LawOf;
use crate::math::laws::term::{Claim, Term};

#[derive(Clone, Debug)]
pub struct ProvedLaw {
    /// The law as the prover reads it best, which may be an automaton.
    pub law: Law,
    /// The same as people read it best, and as it is worked out. It is 1 for a lost position, in a law of those.
    pub formula: Term,
    pub shape: LawShape,
    pub method: ProofMethod,
    /// The steps of a proof by induction.
    pub obligations: Vec<Obligation>,
    /// The `reduce` rules that it rests on.
    pub assumes: Vec<Place>,
}

impl ProvedLaw {
    pub fn of(&self) -> LawOf {
        self.law.of()
    }

    pub fn period(&self) -> Option<Period> {
        if let ProofMethod::Periodicity(period) = self.method { Some(period) } else { None }
    }

    /// Such a law takes many steps to work out, and the prover cannot read it.
    pub fn recurrence(&self) -> Option<&Arc<RestrictedTake>> {
        if let ProofMethod::Levine(game) = &self.method { Some(game) } else { None }
    }

    /// The same law, by a formula that has been shown to equal it inside `extent`. The prover goes on with the old
    /// form only where the new one is harder for it.
    pub fn restated(mut self, formula: Term, shape: LawShape, extent: &Claim) -> Self {
        let law = Law::from_term(&formula, self.of());
        if !law.is_costly() && formula != self.formula {
            self.obligations.push(self.law.equals(&law, extent));
            self.law = law;
        }
        Self { formula, shape, ..self }
    }

    /// The law of a game that is a special case of this law's, with the terms that stand for its variables there.
    pub fn at(&self, arguments: &[Term]) -> Self {
        Self { law: self.law.at(arguments), formula: self.formula.at(arguments).folded(), ..self.clone() }
    }
}

#[derive(Clone, Debug)]
pub enum ProofMethod {
    Induction {
        most_states: usize,
        numeration: Numeration,
    },
    Periodicity(Period),
    Levine(Arc<RestrictedTake>),
    /// Any amount between two constants may be taken.
    Interval(IntervalTake),
    Quotient(QuotientUsed),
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
    pub game_name: Arc<str>,
    /// The names of the law's variables.
    pub names: Vec<String>,
    pub law: Arc<ProvedLaw>,
}

impl PartialEq for LawUsed {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.law, &other.law)
    }
}

/// The quotient that `pattern` has found for misère positions.
#[derive(Clone, Debug)]
pub struct QuotientFinding {
    pub quotient: Arc<MisereQuotient>,
    pub reach: QuotientReach,
}

#[derive(Clone, Copy, Debug)]
pub enum QuotientReach {
    /// It is that of all heaps, and lists them up to the end of the first period.
    Periodic(Period),
    AllCases,
    /// It is that of the first cases, and the next was too much work.
    FirstCases,
}

#[derive(Debug)]
pub struct Proof {
    pub claim: String,
    pub steps: Vec<ProofStep>,
    /// The `reduce` rules that it rests on, where the moves alone did not settle the claim.
    pub assumes: Vec<Place>,
    pub obligations: Vec<Obligation>,
}

/// A proof as a file for Walnut.
#[derive(Debug)]
pub struct WalnutExport {
    pub claim: String,
    pub rules: String,
    pub assumes: Vec<Place>,
    pub proof: WalnutProof,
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
    Quotient(QuotientUsed),
    NoCounterExample {
        most_states: usize,
        numeration: Numeration,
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

#[derive(Clone, Debug)]
pub struct PatternReport {
    pub subject: String,
    pub range: String,
    /// The text of the games, functions and `let`s that the subject uses.
    pub rules: String,
    pub of_truths: bool,
    pub findings: Vec<Finding>,
    pub quotient: Option<QuotientFinding>,
    pub largest: Option<(Vec<i64>, i64)>,
    /// The lost positions, or the true cases.
    pub marked: Vec<Vec<i64>>,
    /// The `reduce` rules that its table and its laws rest on, where the moves alone were too slow.
    pub assumes: Vec<Place>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub of: LawOf,
    pub shape: LawShape,
    /// The law as a function that can be pasted into a program.
    pub code: Option<LawFunction>,
    pub evidence: Evidence,
}

#[derive(Clone, Debug)]
pub enum Evidence {
    Proved(ProofMethod),
    /// The law fits the table, but fails at these values of the variables.
    FalseAt(Vec<(Arc<str>, i128)>),
    Undecided(Problem),
}

impl Finding {
    /// A law that is known to be false is not handed out as code.
    pub fn is_exportable(&self) -> bool {
        self.code.is_some() && !matches!(self.evidence, Evidence::FalseAt(_))
    }
}

impl Evidence {
    pub fn is_proof(&self) -> bool {
        matches!(self, Evidence::Proved(_))
    }
}
