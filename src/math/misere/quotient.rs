//! Finds the misère quotient of a set of forms, one form at a time.
//!
//! Most forms fit an element that is there. For any other, a *candidate* is expanded and reduced, each time so that the
//! least sum on which it fails comes out right, until it fails on none. That may never end, since a quotient can be
//! infinite.

use hashbrown::HashMap;
use itertools::Itertools;

use super::monoid::{Counter, Element, Monoid, Word};
use super::transitions::{Transitions, least_move_between_losses};
use super::{Budget, FormId, Forms, Sum};
use crate::base::Fallible;

/// The quotient of all sums of its generators. It has been verified, whatever has become of the work on the next form.
#[derive(Default)]
pub struct Quotient {
    generators: Generators,
    monoid: Monoid,
    /// These are kept for the next form, unless the work on the last has spoilt them.
    transitions: Option<Transitions>,
    /// A form whose options have the same elements as a generator's is one more like it.
    by_options: HashMap<Vec<Element>, Element>,
    /// The candidate so far for the form that was being added when the budget ran out.
    unfinished: Option<(FormId, Monoid)>,
}

/// Forms in an order in which options come first.
#[derive(Default)]
struct Generators {
    forms: Vec<FormId>,
    places: HashMap<FormId, usize>,
}

impl Generators {
    fn element_of(&self, sum: &Sum, monoid: &Monoid) -> Element {
        monoid.element_of(sum.terms().iter().map(|(form, copies)| (self.places[form], *copies)))
    }

    /// The elements of a form's options, in ascending order.
    fn options(&self, form: FormId, monoid: &Monoid, forms: &Forms) -> Vec<Element> {
        let options = forms.options(form).iter().map(|&option| self.element_of(forms.sum(option), monoid));
        options.sorted_unstable().dedup().collect()
    }
}

impl Quotient {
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
        budget: &mut Budget,
    ) -> Fallible<()> {
        let (mut pending, mut missing) = (wanted.into_iter().collect_vec(), hashbrown::HashSet::new());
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

    fn add(&mut self, form: FormId, forms: &Forms, budget: &mut Budget) -> Fallible<()> {
        budget.spend(4 * forms.options(form).len())?;
        let options = self.generators.options(form, &self.monoid, forms);
        let mut candidate = self.unfinished.take().filter(|(own, _)| *own == form).map(|(_, candidate)| candidate);
        if candidate.is_none() && self.fit(options, forms, budget)? {
            self.generators.places.insert(form, self.generators.forms.len());
            self.generators.forms.push(form);
            return Ok(());
        }
        self.generators.forms.push(form);
        self.generators.places.insert(form, self.generators.forms.len() - 1);
        let refinement = Refinement { generators: &self.generators, forms };
        match refinement.run(&self.monoid, &mut candidate, budget) {
            Ok((monoid, transitions)) => {
                (self.monoid, self.transitions) = (monoid, Some(transitions));
                self.by_options.clear();
                Ok(())
            }
            Err(problem) => {
                self.generators.forms.pop();
                self.generators.places.remove(&form);
                self.unfinished = candidate.map(|candidate| (form, candidate));
                Err(problem)
            }
        }
    }

    /// Gives the next generator an element that is there, if one is right for it in every sum.
    fn fit(&mut self, options: Vec<Element>, forms: &Forms, budget: &mut Budget) -> Fallible<bool> {
        if let Some(&image) = self.by_options.get(&options) {
            self.monoid.push_generator(image);
            return Ok(true);
        }
        let Some(image) = self.only_possible_image(&options, forms, budget)? else { return Ok(false) };
        self.monoid.push_generator(image);
        let fits = self.verify_last(&options, forms, budget);
        match fits {
            Ok(true) => _ = self.by_options.insert(options, image),
            _ => self.monoid.pop_generator(),
        }
        fits
    }

    /// Works out the outcome of the new form beside each element's least sum. At most one element has those outcomes.
    fn only_possible_image(
        &self,
        options: &[Element],
        forms: &Forms,
        budget: &mut Budget,
    ) -> Fallible<Option<Element>> {
        let (monoid, generators) = (&self.monoid, &self.generators);
        let of_letter = |&letter: &usize| generators.options(generators.forms[letter], monoid, forms);
        let of_letters = monoid.letters().iter().map(of_letter).collect_vec();
        budget.spend(monoid.order() * (options.len() + of_letters.iter().map(Vec::len).sum::<usize>() / 2))?;
        let (mut lost_beside, mut images) = (Vec::new(), monoid.elements().collect_vec());
        for rest in monoid.elements() {
            let is_won = options.iter().any(|&option| monoid.is_lost(monoid.times(rest, option)))
                || monoid.has_lost_option(rest, &of_letters, |option| lost_beside[option as usize]);
            lost_beside.push(!is_won);
            images.retain(|&image| monoid.is_lost(monoid.times(image, rest)) != is_won);
            if images.is_empty() {
                break;
            }
        }
        Ok(images.first().copied())
    }

    fn verify_last(&mut self, options: &[Element], forms: &Forms, budget: &mut Budget) -> Fallible<bool> {
        let (monoid, last) = (&self.monoid, self.generators.forms.len());
        if least_move_between_losses(monoid, last, options, budget)?.is_some() {
            return Ok(false);
        }
        let mut transitions = self.transitions.take().unwrap_or_else(|| Transitions::new(monoid));
        for &form in &self.generators.forms[transitions.generators()..] {
            transitions.add_generator(monoid, &self.generators.options(form, monoid, forms), u64::MAX, budget)?;
        }
        let fits = transitions.add_generator(monoid, options, u64::MAX, budget)?.is_none();
        self.transitions = fits.then_some(transitions);
        Ok(fits)
    }
}

/// The search for a quotient of generators whose last fits no element of the quotient of the others.
struct Refinement<'a> {
    generators: &'a Generators,
    forms: &'a Forms,
}

impl Refinement<'_> {
    /// `candidate` holds the latest one, so that the work can go on after an error.
    fn run(
        &self,
        without_last: &Monoid,
        candidate: &mut Option<Monoid>,
        budget: &mut Budget,
    ) -> Fallible<(Monoid, Transitions)> {
        let candidate = match candidate {
            Some(candidate) => candidate,
            None => {
                let mut monoid = without_last.clone();
                monoid.push_generator(Monoid::IDENTITY);
                let counter = Counter::for_sum(&monoid, &Word::new(), self.generators.forms.len() - 1);
                candidate.insert(self.marked_and_reduced(monoid.expanded(&[counter], budget)?, budget)?)
            }
        };
        loop {
            match self.check(candidate, budget)? {
                Ok(transitions) => return Ok((candidate.clone(), transitions)),
                Err(failure) => *candidate = self.mended(candidate, &failure, budget)?,
            }
        }
    }

    fn options(&self, monoid: &Monoid, generator: usize) -> Vec<Element> {
        self.generators.options(self.generators.forms[generator], monoid, self.forms)
    }

    fn marked_and_reduced(&self, mut monoid: Monoid, budget: &mut Budget) -> Fallible<Monoid> {
        let options = monoid.letters().iter().map(|&generator| self.options(&monoid, generator)).collect_vec();
        monoid.mark(&options, budget)?;
        monoid.reduced(budget)
    }

    /// Gives the transitions of a candidate that is right, and else the least sum on which it is wrong.
    fn check(&self, candidate: &Monoid, budget: &mut Budget) -> Fallible<Result<Transitions, Word>> {
        let (mut all_options, mut least): (_, Option<Word>) = (Vec::new(), None);
        for (generator, &form) in self.generators.forms.iter().enumerate() {
            budget.spend(4 * self.forms.options(form).len())?;
            let options = self.options(candidate, generator);
            least = least.into_iter().chain(least_move_between_losses(candidate, generator, &options, budget)?).min();
            all_options.push(options);
        }
        let mut transitions = Transitions::new(candidate);
        for (generator, options) in all_options.iter().enumerate() {
            let most_copies = match least.as_deref() {
                Some([(last, copies), ..]) if *last == generator => *copies,
                _ => u64::MAX,
            };
            if let Some(failure) = transitions.add_generator(candidate, options, most_copies, budget)? {
                least = least.into_iter().chain([failure]).min();
                break;
            }
        }
        Ok(least.map_or(Ok(transitions), Err))
    }

    /// Counts as few of the failing sum's generators as will make it the least of its element. It is then marked by its
    /// options, which are right.
    fn mended(&self, candidate: &Monoid, failure: &Word, budget: &mut Budget) -> Fallible<Monoid> {
        let counters = failure.iter().map(|&(generator, _)| Counter::for_sum(candidate, failure, generator));
        for counters in counters.powerset().skip(1) {
            let expanded = candidate.expanded(&counters, budget)?;
            if expanded.least_sum(expanded.element_of(failure.iter().copied())) == *failure {
                return self.marked_and_reduced(expanded, budget);
            }
        }
        unreachable!("with all of its generators counted, a sum shares its element with no lesser one")
    }
}
