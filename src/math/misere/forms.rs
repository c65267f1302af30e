//! Merges games that are equal in misère play, so that no sum can tell them apart.
//!
//! A *form* is a game, given by its options. Each option is a *sum* of forms. Games with the same options get one form,
//! and a game gets none of its own if Conway's simplification turns it into a sum that is known.

use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::StepBudget;
use crate::base::{Fallible, Limits};
use crate::math::solve::measures::mex;

/// The steps that it takes to build a sum and to look it up.
const STEPS_PER_SUM: usize = 12;

/// A form's number is greater than those of the forms in its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FormId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SumId(u32);

/// Forms with their numbers of copies, in ascending order. It has at most one `STAR`, since two cancel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum(SmallVec<[(FormId, u64); 2]>);

/// What is known about a game from its options at a glance.
#[derive(Clone, Copy, Default)]
pub(super) struct Outline {
    /// The Grundy value in normal play.
    pub nim_value: u32,
    /// The length of the longest play. It saturates.
    pub birthday: u64,
}

pub struct Forms {
    /// The options of each form, in ascending order.
    forms: IndexSet<Box<[SumId]>, DefaultHashBuilder>,
    form_outlines: Vec<Outline>,
    sums: IndexSet<Sum, DefaultHashBuilder>,
    sum_outlines: Vec<Outline>,
}

impl FormId {
    /// The game whose only move ends it.
    const STAR: FormId = FormId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    fn at(index: usize) -> Self {
        Self(index as u32)
    }
}

impl SumId {
    pub const ZERO: SumId = SumId(0);
    const STAR: SumId = SumId(1);

    /// The number as a `Store` holds it.
    pub fn word(self) -> u64 {
        self.0.into()
    }

    pub fn from_word(word: u64) -> Self {
        Self(word as u32)
    }
}

impl Sum {
    fn of(form: FormId) -> Self {
        Self(smallvec![(form, 1)])
    }

    pub fn terms(&self) -> &[(FormId, u64)] {
        &self.0
    }

    /// Gives `None` if the number of copies overflows.
    pub fn plus(&self, other: &Sum, copies: u64) -> Option<Sum> {
        let mut sum = self.clone();
        other.0.iter().try_for_each(|&(form, own)| sum.add(form, own.checked_mul(copies)?)).map(|()| sum)
    }

    #[inline]
    fn add(&mut self, form: FormId, copies: u64) -> Option<()> {
        let place = self.0.iter().position(|&(own, _)| own >= form).unwrap_or(self.0.len());
        match self.0.get_mut(place) {
            _ if form == FormId::STAR && copies.is_multiple_of(2) => {}
            Some((FormId::STAR, _)) if form == FormId::STAR => _ = self.0.remove(place),
            Some((own, count)) if *own == form => *count = count.checked_add(copies)?,
            _ if form == FormId::STAR => self.0.insert(place, (form, 1)),
            _ if copies > 0 => self.0.insert(place, (form, copies)),
            _ => {}
        }
        Some(())
    }

    /// Becomes what is left of `before` by a move from one copy of `moved` to `option`.
    #[inline]
    pub(super) fn set_after(&mut self, before: &Sum, moved: FormId, option: &Sum) -> Option<()> {
        self.0.clear();
        for &(form, copies) in before.0.iter().filter(|&&term| term != (moved, 1)) {
            self.0.push((form, copies - u64::from(form == moved)));
        }
        option.0.iter().try_for_each(|&(form, copies)| self.add(form, copies))
    }

    fn after(&self, moved: FormId, option: &Sum) -> Option<Sum> {
        let mut after = Sum::default();
        after.set_after(self, moved, option).map(|()| after)
    }
}

impl Default for Forms {
    fn default() -> Self {
        let star = Outline { nim_value: 1, birthday: 1 };
        Self {
            forms: [Box::from([SumId::ZERO])].into_iter().collect(),
            form_outlines: vec![star],
            sums: [Sum::default(), Sum::of(FormId::STAR)].into_iter().collect(),
            sum_outlines: vec![Outline::default(), star],
        }
    }
}

impl Forms {
    pub fn len(&self) -> usize {
        self.forms.len()
    }

    /// The forms after the first `count`, the simplest first. That is the best order for a quotient to take them in.
    pub fn after_first(&self, count: usize) -> Vec<FormId> {
        self.simplest_first((count..self.len()).map(FormId::at))
    }

    pub(super) fn simplest_first(&self, forms: impl Iterator<Item = FormId>) -> Vec<FormId> {
        forms.sorted_by_key(|&form| (self.outline_of_form(form).birthday, form)).collect()
    }

    pub fn options(&self, form: FormId) -> &[SumId] {
        &self.forms[form.index()]
    }

    pub fn sum(&self, id: SumId) -> &Sum {
        &self.sums[id.0 as usize]
    }

    pub(super) fn outline_of_form(&self, form: FormId) -> Outline {
        self.form_outlines[form.index()]
    }

    pub(super) fn outline(&self, sum: SumId) -> Outline {
        self.sum_outlines[sum.0 as usize]
    }

    pub(super) fn outline_of_sum(&self, sum: &Sum) -> Outline {
        sum.0.iter().fold(Outline::default(), |total, &(form, copies)| {
            let own = self.outline_of_form(form);
            Outline {
                nim_value: total.nim_value ^ (own.nim_value * (copies % 2) as u32),
                birthday: total.birthday.saturating_add(own.birthday.saturating_mul(copies)),
            }
        })
    }

    pub fn number(&mut self, sum: Sum, limits: &Limits) -> Fallible<SumId> {
        if let Some(known) = self.find(&sum) {
            return Ok(known);
        }
        let outline = self.outline_of_sum(&sum);
        limits.grow(&mut self.sums, 1)?;
        limits.push(&mut self.sum_outlines, outline)?;
        Ok(SumId(self.sums.insert_full(sum).0 as u32))
    }

    fn find(&self, sum: &Sum) -> Option<SumId> {
        self.sums.get_index_of(sum).map(|index| SumId(index as u32))
    }

    /// The simplest known game that equals the one with these options.
    pub fn game_with(&mut self, mut options: Vec<SumId>, budget: &mut StepBudget) -> Fallible<SumId> {
        options.sort_unstable();
        options.dedup();
        let Some(tallest) = options.iter().copied().max_by_key(|&option| self.outline(option).birthday) else {
            return Ok(SumId::ZERO);
        };
        let sum = match self.forms.get_index_of(&options[..]) {
            Some(index) => Sum::of(FormId::at(index)),
            None => {
                let outline = Outline {
                    nim_value: mex(options.iter().map(|&option| self.outline(option).nim_value.into())) as u32,
                    birthday: self.outline(tallest).birthday.saturating_add(1),
                };
                match self.simplified(&options, tallest, outline, budget)? {
                    Some(simpler) => simpler,
                    None => Sum::of(self.add_form(options, outline, &budget.limits)?),
                }
            }
        };
        self.number(sum, &budget.limits)
    }

    fn add_form(&mut self, options: Vec<SumId>, outline: Outline, limits: &Limits) -> Fallible<FormId> {
        limits.grow(&mut self.forms, 1)?;
        limits.push(&mut self.form_outlines, outline)?;
        Ok(FormId::at(self.forms.insert_full(options.into()).0))
    }

    /// Each option of a sum, or `None` for one whose number of copies overflows.
    fn options_of<'a>(&'a self, sum: &'a Sum) -> impl Iterator<Item = Option<Sum>> {
        let in_term = move |&(form, _): &(FormId, u64)| {
            self.options(form).iter().map(move |&option| sum.after(form, self.sum(option)))
        };
        sum.0.iter().flat_map(in_term)
    }

    /// Looks for a sum that equals the game. If any option is reversible, the tallest is, and leads to that sum. A game
    /// without one may still be one of its options plus a star. Either way the nim value must be the same.
    fn simplified(
        &self,
        options: &[SumId],
        tallest: SumId,
        own: Outline,
        budget: &mut StepBudget,
    ) -> Fallible<Option<Sum>> {
        let change = own.nim_value ^ self.outline(tallest).nim_value;
        let reversed = self.sum(tallest).0.iter().flat_map(|&(form, _)| {
            let wanted = self.outline_of_form(form).nim_value ^ change;
            let fitting = self.options(form).iter().filter(move |&&option| self.outline(option).nim_value == wanted);
            fitting.map(move |&option| self.sum(tallest).after(form, self.sum(option)))
        });
        let lacks_a_star = |&&option: &&SumId| {
            let Outline { nim_value, birthday } = self.outline(option);
            (nim_value ^ 1, birthday.saturating_add(1)) == (own.nim_value, own.birthday)
        };
        let starred =
            options.iter().filter(lacks_a_star).map(|&option| self.sum(option).plus(self.sum(SumId::STAR), 1));
        for candidate in reversed.chain(starred).flatten() {
            if self.simplifies_to(options, &candidate, budget)? {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    /// Conway's rule: the game has every option of `simpler`, and each further one has a move to `simpler`. A game that
    /// is to equal the empty one must also be won, which a move to the star shows.
    fn simplifies_to(&self, options: &[SumId], simpler: &Sum, budget: &mut StepBudget) -> Fallible<bool> {
        if simpler.0.is_empty() && !options.contains(&SumId::STAR) {
            return Ok(false);
        }
        let mut shared = Vec::new();
        for option in self.options_of(simpler) {
            budget.spend(STEPS_PER_SUM)?;
            match option.and_then(|option| self.find(&option)).filter(|id| options.binary_search(id).is_ok()) {
                Some(id) => shared.push(id),
                None => return Ok(false),
            }
        }
        shared.sort_unstable();
        for &further in options.iter().filter(|option| shared.binary_search(option).is_err()) {
            let reply = self.options_of(self.sum(further)).position(|reply| reply.as_ref() == Some(simpler));
            let Some(tried) = reply else { return Ok(false) };
            budget.spend(tried + STEPS_PER_SUM)?;
        }
        Ok(true)
    }
}
