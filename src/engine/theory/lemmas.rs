//! Puts the laws of games in for their values, so that what has been proved serves later proofs.

use std::sync::Arc;

use super::law;
use crate::base::Fallible;
use crate::engine::memo::LawOnDomain;
use crate::engine::results::{LawOf, LawUsed, ProvedLaw};
use crate::engine::state::Engine;
use crate::math::laws::automata::Prover;
use crate::math::laws::induction::Obligation;
use crate::math::laws::term::{Claim, Term, TheoryId, all, choose, number, total};

/// The laws that give each value that a claim needs.
pub struct Lemmas {
    laws: Vec<(TheoryId, Vec<LawOnDomain>)>,
}

/// A law that the prover can read, and that says at least what is `needed`.
fn hunted(engine: &mut Engine, id: TheoryId, needed: LawOf) -> Fallible<Arc<ProvedLaw>> {
    match law(engine, id, LawOf::Values) {
        Ok(law) if law.recurrence().is_none() => Ok(law),
        _ if needed == LawOf::Losses => engine.limits.poll().and_then(|()| law(engine, id, needed)),
        values => values,
    }
}

impl Lemmas {
    /// Laws that hold only under a condition will do if the claim never asks beyond it. Otherwise laws are hunted for.
    pub fn for_claim(engine: &mut Engine, claim: &Claim) -> Fallible<Self> {
        let (games, is_total) =
            (claim.games(), |laws: &[LawOnDomain]| laws.first().is_some_and(|law| law.0 == all([])));
        let mut lemmas =
            Self { laws: games.iter().map(|&(id, needed)| (id, engine.memo.laws()[id].lemmas(needed))).collect() };
        let has_partial_law = lemmas.laws.iter().any(|(_, laws)| !laws.is_empty() && !is_total(laws));
        if has_partial_law
            && matches!(Prover::new(&engine.limits).is_possible(&lemmas.claim(claim).undefined()), Ok(false))
        {
            return Ok(lemmas);
        }
        for ((id, laws), (_, needed)) in lemmas.laws.iter_mut().zip(games) {
            if !is_total(laws) {
                *laws = vec![(all([]), hunted(engine, *id, needed)?)];
            }
        }
        Ok(lemmas)
    }

    /// The same for terms that are each needed wherever the guard holds.
    pub fn for_terms(engine: &mut Engine, guard: &Claim, terms: &[Term]) -> Fallible<Self> {
        Self::for_claim(engine, &guard.and(&total(terms).equals(&number(0))))
    }

    fn value(&self, term: &Term) -> Option<Term> {
        let Term::Grundy(game, _, arguments) = term else { return None };
        let (_, laws) = self.laws.iter().find(|(id, _)| id == game)?;
        let or_else = |rest, (domain, proved): &LawOnDomain| match *domain == all([]) {
            true => proved.law.value(),
            false => choose(domain.clone(), proved.law.value(), rest),
        };
        Some(laws.iter().fold(Term::Undefined, or_else).at(arguments))
    }

    pub fn claim(&self, claim: &Claim) -> Claim {
        claim.replaced(&mut |term| self.value(term))
    }

    pub fn term(&self, term: &Term) -> Term {
        term.replaced(&mut |term| self.value(term))
    }

    fn each(&self) -> impl Iterator<Item = (TheoryId, &Arc<ProvedLaw>)> {
        self.laws.iter().flat_map(|(id, laws)| laws.iter().map(|(_, law)| (*id, law)))
    }

    pub fn used(&self, engine: &Engine) -> Vec<LawUsed> {
        self.each().map(|(id, law)| engine.memo.laws()[id].used(law.clone())).collect()
    }

    /// Tells the user of each law that now stands in for search for the first time.
    pub fn announce(&self, engine: &mut Engine) {
        self.each().for_each(|(id, law)| super::announce(engine, id, law));
    }

    pub fn obligations(&self) -> impl Iterator<Item = Obligation> {
        self.each().flat_map(|(_, law)| law.obligations.iter().cloned())
    }
}
