//! Saves what each generator does to a quotient. That depends only on the game trees of the generators so far, and not on
//! the rules that they came from, so it is saved under a digest of those trees.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::refinement::Generators;
use super::{Element, FormId, Forms, Marking, Monoid};
use crate::base::{CacheKey, Digest, Holdings, Limits, SaveTimer};

#[derive(Serialize, Deserialize)]
pub(super) enum QuotientStep<M = Monoid> {
    /// The generator has an element that was there.
    Fits(Element),
    /// The verified quotient with the generator.
    Grows(M),
    /// A candidate for that quotient, which may be wrong.
    Candidate(M),
}

/// The digest of a quotient's first generators.
#[derive(Default)]
pub(super) struct Lineage {
    digest: Digest,
    generators: usize,
}

impl Lineage {
    /// Gives the place in the cache for the step that adds `form`, if there is a cache.
    pub fn next_step(
        &mut self,
        form: FormId,
        generators: &Generators,
        forms: &Forms,
        marking: Marking,
        limits: &Limits,
    ) -> Option<SavedStep> {
        limits.cache()?;
        let with_form = |digest: Digest, &form: &FormId| {
            let in_places = |&option| {
                let terms = forms.sum(option).terms().iter();
                terms.map(|(form, copies)| (generators.places[form], *copies)).sorted_unstable().collect_vec()
            };
            Digest::of(&(digest, forms.options(form).iter().map(in_places).sorted_unstable().collect_vec()))
        };
        self.digest = generators.forms[self.generators..].iter().try_fold(self.digest, with_form)?;
        self.generators = generators.forms.len();
        let key = CacheKey { topic: Digest::of(&marking)?.topic("quotient"), item: with_form(self.digest, &form)? };
        Some(SavedStep { key, holdings: Holdings::default(), timer: SaveTimer::start(limits), limits: limits.clone() })
    }
}

pub(super) struct SavedStep {
    key: CacheKey,
    holdings: Holdings,
    timer: SaveTimer,
    limits: Limits,
}

impl SavedStep {
    /// The finished step, or else the largest candidate, if it can follow the quotient so far.
    pub fn read(&mut self, so_far: &Monoid) -> Option<QuotientStep> {
        let (steps, holdings) = self.limits.cache()?.read_all(self.key);
        self.holdings = holdings;
        let can_follow = |step: &QuotientStep| match step {
            QuotientStep::Fits(image) => so_far.elements().contains(image),
            QuotientStep::Grows(monoid) | QuotientStep::Candidate(monoid) => {
                monoid.is_well_formed(so_far.images().len() + 1)
            }
        };
        steps.into_iter().filter(can_follow).max_by_key(|step| match step {
            QuotientStep::Candidate(candidate) => candidate.order(),
            _ => usize::MAX,
        })
    }

    /// It takes the place of any candidate.
    pub fn write(&mut self, step: QuotientStep<&Monoid>) {
        if let QuotientStep::Grows(monoid) | QuotientStep::Candidate(monoid) = step {
            debug_assert!(monoid.is_well_formed(monoid.images().len()), "it would not be read back");
        }
        if let Some(cache) = self.limits.cache() {
            cache.write_in_place_of(&mut self.holdings, self.key, &step);
        }
    }

    /// Saves a candidate if that is due, or if the run has been stopped.
    pub fn offer_candidate(&mut self, candidate: &Monoid) {
        if self.timer.is_due(&self.limits) || self.limits.poll().is_err() {
            self.timer = SaveTimer::save(&self.limits.clone(), |_| self.write(QuotientStep::Candidate(candidate)));
        }
    }
}
