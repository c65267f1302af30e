//! The laws that have been proved, and the reasons why others could not be.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use hashbrown::HashMap;
use itertools::Itertools;

use super::tuning::LawHuntBudget;
use crate::base::Fallible;
use crate::compile::analysis::{Hazard, MoveShape, Ruleset};
use crate::engine::results::{LawOf, LawUsed, ProvedLaw};
use crate::math::laws::induction::GameFormulas;
use crate::math::laws::periodicity::TakeAndBreak;
use crate::math::laws::term::{Claim, TheoryId, Var, all};

/// A result or the reason for none, once it has been looked for.
pub type CachedResult<T> = Option<Fallible<Arc<T>>>;

/// A law, and where it holds. Every move keeps that true.
pub type LawOnDomain = (Claim, Arc<ProvedLaw>);

/// A game's rules as formulas.
pub struct Shapes {
    pub moves: Vec<MoveShape>,
    pub hazards: Vec<Hazard>,
}

/// A ruleset, and what is known about it.
pub struct Theory {
    ruleset: Ruleset,
    shapes: CachedResult<Shapes>,
    /// The same moves, with the laws of other games put in for their values. These are indexed by `LawOf`.
    formulas: [CachedResult<GameFormulas>; 2],
    take_and_break: CachedResult<TakeAndBreak>,
    /// These are indexed by `LawOf`.
    laws: [CachedResult<ProvedLaw>; 2],
    /// The laws that `prove` has proved only where a condition holds.
    partial_laws: Vec<LawOnDomain>,
    /// The laws that have stood in for search.
    served: Vec<Arc<ProvedLaw>>,
    /// The largest heap that someone wants to know about.
    horizon: usize,
    /// The search for a period has stopped at this heap, and could go on.
    paused_at: Option<usize>,
    // This is public because it keeps its own fields private, and serves only one strategy.
    pub hunt: LawHuntBudget,
}

#[derive(Default)]
pub struct LawCache {
    theories: Vec<Theory>,
    ids: HashMap<Ruleset, TheoryId>,
    last_var: Var,
    /// Every law so far, for the special cases of its game that are still to come.
    proved: Vec<(TheoryId, LawOnDomain)>,
}

impl Index<TheoryId> for LawCache {
    type Output = Theory;

    fn index(&self, id: TheoryId) -> &Theory {
        &self.theories[id.0]
    }
}

impl IndexMut<TheoryId> for LawCache {
    fn index_mut(&mut self, id: TheoryId) -> &mut Theory {
        &mut self.theories[id.0]
    }
}

impl LawCache {
    pub fn id_of(&mut self, ruleset: &Ruleset) -> TheoryId {
        if let Some(&id) = self.ids.get(ruleset) {
            return id;
        }
        let (shapes, formulas, take_and_break, laws, partial_laws, served, horizon, paused_at, hunt) =
            Default::default();
        let mut theory = Theory {
            ruleset: ruleset.clone(),
            shapes,
            formulas,
            take_and_break,
            laws,
            partial_laws,
            served,
            horizon,
            paused_at,
            hunt,
        };
        self.proved.iter().for_each(|(general, law)| theory.inherit(&self[*general].ruleset, law));
        self.theories.push(theory);
        *self.ids.entry(ruleset.clone()).or_insert(TheoryId(self.theories.len() - 1))
    }

    pub fn ids(&self) -> impl Iterator<Item = TheoryId> + use<> {
        (0..self.theories.len()).map(TheoryId)
    }

    pub fn fresh_var(&mut self) -> Var {
        self.last_var += 1;
        self.last_var
    }

    /// Whether any law has been proved. Most runs have none, and skip the lookup for each position.
    #[inline]
    pub fn has_laws(&self) -> bool {
        !self.proved.is_empty()
    }

    /// Keeps a law for its game, and for each that fixes some of its variables.
    pub fn adopt(&mut self, id: TheoryId, law: LawOnDomain) {
        let general = self[id].ruleset.clone();
        self.theories.iter_mut().for_each(|theory| theory.inherit(&general, &law));
        self[id].keep(law.clone());
        self.proved.push((id, law));
    }

    /// Lets each hunt that has failed be made again, since it may only have lacked memory.
    pub(super) fn forget_failures(&mut self) {
        for theory in &mut self.theories {
            theory.shapes.take_if(|shapes| shapes.is_err());
            theory.take_and_break.take_if(|rules| rules.is_err());
            theory.formulas.iter_mut().for_each(|formulas| _ = formulas.take_if(|formulas| formulas.is_err()));
            theory.laws.iter_mut().for_each(|law| _ = law.take_if(|law| law.is_err()));
            theory.hunt = LawHuntBudget::default();
        }
    }
}

impl Theory {
    pub fn ruleset(&self) -> &Ruleset {
        &self.ruleset
    }

    fn inherit(&mut self, general: &Ruleset, (domain, law): &LawOnDomain) {
        if let Some(arguments) =
            self.ruleset.within(general).filter(|_| law.period().is_none() && law.recurrence().is_none())
        {
            self.keep((domain.at(&arguments), law.at(&arguments).into()));
        }
    }

    /// A law that holds everywhere is not replaced, unless it is a recurrence.
    fn keep(&mut self, (domain, law): LawOnDomain) {
        match self.law_slot(law.of()) {
            Some(Ok(known)) if known.recurrence().is_none() => {}
            slot if domain.eval(&[]) == Some(true) => *slot = Some(Ok(law)),
            _ => self.partial_laws.push((domain, law)),
        }
    }

    pub fn used(&self, law: Arc<ProvedLaw>) -> LawUsed {
        LawUsed {
            game: self.ruleset.title(),
            game_name: self.ruleset.game.name.clone(),
            names: self.ruleset.names(),
            law,
        }
    }

    pub fn shapes_slot(&mut self) -> &mut CachedResult<Shapes> {
        &mut self.shapes
    }

    pub fn formulas_slot(&mut self, of: LawOf) -> &mut CachedResult<GameFormulas> {
        &mut self.formulas[of as usize]
    }

    pub fn take_and_break_slot(&mut self) -> &mut CachedResult<TakeAndBreak> {
        &mut self.take_and_break
    }

    pub fn law_slot(&mut self, of: LawOf) -> &mut CachedResult<ProvedLaw> {
        &mut self.laws[of as usize]
    }

    /// The proved laws that say at least what is `needed`, each with its domain unless it holds everywhere. A law of
    /// the values says all, and so comes first.
    fn laws_for(&self, needed: LawOf) -> impl Iterator<Item = (Option<&Claim>, &Arc<ProvedLaw>)> {
        [LawOf::Values, needed].into_iter().dedup().flat_map(move |of| {
            let partial = self.partial_laws.iter().filter(move |(_, law)| law.of() == of);
            self.laws[of as usize]
                .iter()
                .flatten()
                .map(|law| (None, law))
                .chain(partial.map(|(domain, law)| (Some(domain), law)))
        })
    }

    /// A proved law that covers this point. A recurrence is the last resort.
    pub fn law_at(&self, point: &[i64], needed: LawOf) -> Option<Arc<ProvedLaw>> {
        let covers = |domain: &Claim| domain.eval(&point.iter().map(|&x| x.into()).collect_vec()) == Some(true);
        let covering = self.laws_for(needed).filter(|(domain, _)| domain.is_none_or(covers));
        covering.map(|(_, law)| law).min_by_key(|law| law.recurrence().is_some()).cloned()
    }

    /// The laws so far that the prover can use: one that holds everywhere, or else all the partial ones.
    pub fn lemmas(&self, needed: LawOf) -> Vec<LawOnDomain> {
        let readable = || self.laws_for(needed).filter(|(_, law)| law.recurrence().is_none());
        match readable().find(|(domain, _)| domain.is_none()) {
            Some((_, law)) => vec![(all([]), law.clone())],
            None => readable().filter_map(|(domain, law)| Some((domain?.clone(), law.clone()))).collect(),
        }
    }

    /// Notes that a law has stood in for search, and tells whether that is the first time.
    pub fn note_service(&mut self, law: &Arc<ProvedLaw>) -> bool {
        let is_new = !self.has_served(law);
        self.served.extend(is_new.then(|| law.clone()));
        is_new
    }

    pub fn has_served(&self, law: &Arc<ProvedLaw>) -> bool {
        self.served.iter().any(|served| Arc::ptr_eq(served, law))
    }

    /// Whether some law that says what is `needed` has not been hunted for to the end.
    pub fn has_untried_law(&self, needed: LawOf) -> bool {
        [LawOf::Values, needed].iter().any(|&of| self.laws[of as usize].is_none())
    }

    pub fn horizon(&self) -> usize {
        self.horizon
    }

    /// Lets the search for a period go on up to this heap.
    pub fn look_as_far_as(&mut self, heap: usize) {
        self.horizon = self.horizon.max(heap);
        if self.paused_at.take_if(|paused| heap / 2 > *paused).is_some() {
            self.law_slot(LawOf::Values).take_if(|law| law.is_err());
        }
    }

    pub fn paused_at(&self) -> Option<usize> {
        self.paused_at
    }

    pub fn set_paused_at(&mut self, heap: Option<usize>) {
        self.paused_at = heap;
    }
}
