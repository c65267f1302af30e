//! Finds the misère quotient of a set of forms, one form at a time. Most forms fit an element that is there.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::monoid::{Element, Monoid};
use super::refinement::{Generators, Refinement};
use super::saved_steps::{Lineage, QuotientStep, SavedStep};
use super::transitions::{Transitions, least_idle_move};
use super::{FormId, Forms, Marking, StepBudget, Sum};
use crate::base::Fallible;

/// The quotient of all sums of its generators. It has been verified, whatever has become of the work on the next form.
#[derive(Default)]
pub struct Quotient {
    marking: Marking,
    generators: Generators,
    monoid: Monoid,
    /// These are kept for the next form, unless the work on the last has spoilt them.
    transitions: Option<Transitions>,
    /// A form whose options have the same elements as a generator's is one more like it.
    by_options: HashMap<Vec<Element>, Element>,
    /// The candidate so far for the form that was being added when the budget ran out.
    unfinished: Option<(FormId, Monoid)>,
    lineage: Lineage,
}

impl Quotient {
    pub fn new(marking: Marking) -> Self {
        Self { marking, ..Self::default() }
    }

    pub fn monoid(&self) -> &Monoid {
        &self.monoid
    }

    /// The order of the candidate for the form that could not be added.
    pub fn unfinished_order(&self) -> Option<usize> {
        self.unfinished.as_ref().map(|(_, candidate)| candidate.order())
    }

    /// Gives `None` if some form of the sum is not a generator.
    pub fn element_of(&self, sum: &Sum) -> Option<Element> {
        sum.terms().iter().rev().try_fold(Monoid::IDENTITY, |product, (form, copies)| {
            let image = self.monoid.images()[*self.generators.places.get(form)?];
            Some(self.monoid.times(product, self.monoid.power(image, *copies)))
        })
    }

    /// Adds these forms and all that can follow them. The numbers of the elements may change.
    pub fn cover(
        &mut self,
        wanted: impl IntoIterator<Item = FormId>,
        forms: &Forms,
        budget: &mut StepBudget,
    ) -> Fallible<()> {
        let (mut pending, mut missing) = (wanted.into_iter().collect_vec(), HashSet::new());
        while let Some(form) = pending.pop() {
            budget.limits.grow(&mut missing, 1)?;
            if !self.generators.places.contains_key(&form) && missing.insert(form) {
                budget.spend(forms.options(form).len())?;
                let terms = forms.options(form).iter().flat_map(|&option| forms.sum(option).terms());
                pending.extend(terms.map(|&(form, _)| form).filter(|form| !missing.contains(form)));
            }
        }
        forms.simplest_first(missing.into_iter()).into_iter().try_for_each(|form| self.add(form, forms, budget))
    }

    fn add(&mut self, form: FormId, forms: &Forms, budget: &mut StepBudget) -> Fallible<()> {
        budget.spend(4 * forms.options(form).len())?;
        let options = self.generators.options(form, &self.monoid, forms);
        let mut candidate = self.unfinished.take().filter(|(own, _)| *own == form).map(|(_, candidate)| candidate);
        if let Some(&image) = self.by_options.get(&options) {
            self.push_fitting(form, image);
            return Ok(());
        }
        let mut saved = self.lineage.next_step(form, &self.generators, forms, self.marking, &budget.limits);
        match saved.as_mut().and_then(|saved| saved.read(&self.monoid)) {
            Some(QuotientStep::Fits(image)) => {
                self.by_options.insert(options, image);
                self.push_fitting(form, image);
                return Ok(());
            }
            Some(QuotientStep::Grows(monoid)) => {
                self.generators.push(form);
                self.grow_to(monoid, None);
                return Ok(());
            }
            Some(QuotientStep::Candidate(own)) => candidate = candidate.or(Some(own)),
            None => {}
        }
        if candidate.is_none()
            && let Some(image) = self.fitting_image(&options, forms, budget)?
        {
            saved.iter_mut().for_each(|saved| saved.write(QuotientStep::Fits(image)));
            self.by_options.insert(options, image);
            self.push_fitting(form, image);
            return Ok(());
        }
        self.refine(form, candidate, saved, forms, budget)
    }

    fn push_fitting(&mut self, form: FormId, image: Element) {
        self.monoid.push_generator(image);
        self.generators.push(form);
    }

    fn grow_to(&mut self, monoid: Monoid, transitions: Option<Transitions>) {
        (self.monoid, self.transitions) = (monoid, transitions);
        self.by_options.clear();
    }

    /// Adds a form that fits no element.
    fn refine(
        &mut self,
        form: FormId,
        mut candidate: Option<Monoid>,
        mut saved: Option<SavedStep>,
        forms: &Forms,
        budget: &mut StepBudget,
    ) -> Fallible<()> {
        self.generators.push(form);
        let refinement = Refinement { generators: &self.generators, forms, marking: self.marking };
        let offer = &mut |candidate: &Monoid| saved.iter_mut().for_each(|saved| saved.offer_candidate(candidate));
        match refinement.run(&self.monoid, &mut candidate, offer, budget) {
            Ok((monoid, transitions)) => {
                saved.iter_mut().for_each(|saved| saved.write(QuotientStep::Grows(&monoid)));
                self.grow_to(monoid, Some(transitions));
                Ok(())
            }
            Err(problem) => {
                candidate.iter().for_each(offer);
                self.generators.pop();
                self.unfinished = candidate.map(|candidate| (form, candidate));
                Err(problem)
            }
        }
    }

    /// An element that is there, if one is right for the next generator in every sum.
    fn fitting_image(
        &mut self,
        options: &[Element],
        forms: &Forms,
        budget: &mut StepBudget,
    ) -> Fallible<Option<Element>> {
        let Some(image) = self.only_possible_image(options, forms, budget)? else { return Ok(None) };
        self.monoid.push_generator(image);
        let fits = self.verify_last(options, forms, budget);
        self.monoid.pop_generator();
        Ok(fits?.then_some(image))
    }

    /// Works out the mark of the new form beside each element's least sum. At most one element has those marks.
    fn only_possible_image(
        &self,
        options: &[Element],
        forms: &Forms,
        budget: &mut StepBudget,
    ) -> Fallible<Option<Element>> {
        let (monoid, generators) = (&self.monoid, &self.generators);
        let of_letter = |&letter: &usize| generators.options(generators.forms[letter], monoid, forms);
        let of_letters = monoid.letters().iter().map(of_letter).collect_vec();
        budget
            .spend(monoid.order().saturating_mul(options.len() + of_letters.iter().map(Vec::len).sum::<usize>() / 2))?;
        let (mut marks_beside, mut images) = (Vec::new(), monoid.elements().collect_vec());
        for rest in monoid.elements() {
            let in_form = options.iter().map(|&option| monoid.mark(monoid.times(rest, option)));
            let in_rest = monoid.options_of(rest, &of_letters).map(|option| marks_beside[option as usize]);
            let mark = self.marking.mex(in_form.chain(in_rest));
            marks_beside.push(mark);
            images.retain(|&image| monoid.mark(monoid.times(image, rest)) == mark);
            if images.is_empty() {
                break;
            }
        }
        Ok(images.first().copied())
    }

    fn verify_last(&mut self, options: &[Element], forms: &Forms, budget: &mut StepBudget) -> Fallible<bool> {
        let (monoid, last) = (&self.monoid, self.generators.forms.len());
        if least_idle_move(monoid, self.marking, (last, options), budget)?.is_some() {
            return Ok(false);
        }
        let mut transitions = self.transitions.take().unwrap_or_else(|| Transitions::new(monoid, self.marking));
        for &form in &self.generators.forms[transitions.generators()..] {
            transitions.add_generator(monoid, &self.generators.options(form, monoid, forms), u64::MAX, budget)?;
        }
        let fits = transitions.add_generator(monoid, options, u64::MAX, budget)?.is_none();
        self.transitions = fits.then_some(transitions);
        Ok(fits)
    }
}
