//! Searches sums of forms. The path is kept in the heap, so play may be of any length.

use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;
use itertools::Itertools;

use super::{FormId, Forms, Quotient, StepBudget, Sum, SumId};
use crate::base::{Fallible, overflow, write_natural};
use crate::math::solve::Store;
use crate::math::solve::measures::{Exponents, exponents, mex};

/// The steps that it takes to make a move and to look its result up.
const STEPS_PER_MOVE: usize = 10;
const LOST: Label = 0;
const WON: Label = 1;

/// `LOST` or `WON`, a misère value, or the number of some exponents.
type Label = u64;
/// The form that is moved in, and the option that it becomes.
type Move = (FormId, SumId);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sought {
    Outcome,
    Value,
    Genus,
}

/// All that has been found out about sums of one set of forms.
#[derive(Default)]
pub struct SumSearch {
    /// These are indexed by `Sought`.
    labels: [Store; 3],
    exponents: IndexSet<Exponents, DefaultHashBuilder>,
}

impl SumSearch {
    /// Stops at the first winning move, and at each sum that the quotient covers.
    pub fn is_lost(
        &mut self,
        sum: &Sum,
        forms: &Forms,
        quotient: &Quotient,
        budget: &mut StepBudget,
    ) -> Fallible<bool> {
        Ok(SumWalk::new(self, Sought::Outcome, forms, Some(quotient)).label(sum, budget)? == LOST)
    }

    /// The quotient must be one of values.
    pub fn value(&mut self, sum: &Sum, forms: &Forms, quotient: &Quotient, budget: &mut StepBudget) -> Fallible<u64> {
        SumWalk::new(self, Sought::Value, forms, Some(quotient)).label(sum, budget)
    }

    pub fn exponents(&mut self, sum: &Sum, forms: &Forms, budget: &mut StepBudget) -> Fallible<Exponents> {
        let label = SumWalk::new(self, Sought::Genus, forms, None).label(sum, budget)?;
        Ok(self.exponents[label as usize].clone())
    }
}

/// One question, depth first.
struct SumWalk<'a> {
    search: &'a mut SumSearch,
    sought: Sought,
    forms: &'a Forms,
    quotient: Option<&'a Quotient>,
    path: Vec<Open>,
    /// The moves of the open sums that are still to be tried, the next one last.
    untried: Vec<Move>,
    /// The labels of those that have been tried. An outcome needs none.
    seen: Vec<Label>,
    after: Sum,
    key: Vec<u8>,
}

/// A sum on the path, with the places at which its own entries of `untried` and `seen` start.
struct Open {
    sum: Sum,
    untried: usize,
    seen: usize,
    has_winning_move: bool,
}

/// No key ends in a zero byte, so padding makes no two alike.
fn write_key(sum: &Sum, key: &mut Vec<u8>) {
    key.clear();
    let mut next = 0;
    for &(form, copies) in sum.terms() {
        write_natural(2 * (form.index() + 1 - next) as u64 + u64::from(copies > 1), key);
        if copies > 1 {
            write_natural(copies, key);
        }
        next = form.index() + 1;
    }
}

/// Puts the likeliest winning moves last. A lost sum nearly always has the value 0 in normal play too, or else 1. Of
/// those, the small ones are quick to try.
fn order_for_winning(moves: &mut [Move], sum: &Sum, forms: &Forms) {
    let whole = forms.outline_of_sum(sum).nim_value;
    let value_after =
        |&(form, option): &Move| whole ^ forms.outline_of_form(form).nim_value ^ forms.outline(option).nim_value;
    let unlikely = itertools::partition(&mut *moves, |each| value_after(each) > 1);
    moves[unlikely..].sort_unstable_by_key(|each @ &(form, option)| {
        (value_after(each) == 0, forms.outline_of_form(form).birthday - forms.outline(option).birthday)
    });
}

impl<'a> SumWalk<'a> {
    fn new(search: &'a mut SumSearch, sought: Sought, forms: &'a Forms, quotient: Option<&'a Quotient>) -> Self {
        let (path, untried, seen, after, key) = Default::default();
        Self { search, sought, forms, quotient, path, untried, seen, after, key }
    }

    fn label(mut self, sum: &Sum, budget: &mut StepBudget) -> Fallible<Label> {
        self.after = sum.clone();
        let mut found = self.recall();
        loop {
            match (found, self.path.last_mut()) {
                (None, _) => self.open(budget)?,
                (Some(label), None) => return Ok(label),
                (Some(label), Some(open)) if self.sought == Sought::Outcome => open.has_winning_move = label == LOST,
                (Some(label), _) => budget.limits.push(&mut self.seen, label)?,
            }
            let open = self.path.last().expect("a sum is open");
            found = match self.untried[open.untried..].last() {
                Some(&next) if !open.has_winning_move => {
                    budget.spend(STEPS_PER_MOVE)?;
                    self.untried.pop();
                    self.make(next)?;
                    self.recall()
                }
                _ => Some(self.close(budget)?),
            };
        }
    }

    /// Leaves the result of a move from the innermost open sum in `after`.
    #[inline]
    fn make(&mut self, (form, option): Move) -> Fallible<()> {
        let before = &self.path.last().expect("a sum is open").sum;
        self.after.set_after(before, form, self.forms.sum(option)).ok_or_else(|| overflow("the number of copies"))
    }

    /// The label of `after`, if it is known.
    #[inline]
    fn recall(&mut self) -> Option<Label> {
        if let Some(quotient) = self.quotient
            && let Some(element) = quotient.element_of(&self.after)
        {
            return Some(quotient.monoid().mark(element).into());
        }
        write_key(&self.after, &mut self.key);
        self.search.labels[self.sought as usize].word(&self.key)
    }

    /// Puts `after` on the path.
    fn open(&mut self, budget: &mut StepBudget) -> Fallible<()> {
        let (forms, first) = (self.forms, self.untried.len());
        for &(form, _) in self.after.terms() {
            budget.spend(forms.options(form).len())?;
            budget.limits.grow(&mut self.untried, forms.options(form).len())?;
            self.untried.extend(forms.options(form).iter().map(|&option| (form, option)));
        }
        if self.sought == Sought::Outcome {
            order_for_winning(&mut self.untried[first..], &self.after, forms);
        }
        let open = Open { sum: self.after.clone(), untried: first, seen: self.seen.len(), has_winning_move: false };
        budget.limits.push(&mut self.path, open)
    }

    /// Takes the innermost sum off the path, and records its label.
    fn close(&mut self, budget: &mut StepBudget) -> Fallible<Label> {
        let open = self.path.pop().expect("a sum is open");
        let seen = &self.seen[open.seen..];
        let label = match self.sought {
            Sought::Genus => {
                let known = &mut self.search.exponents;
                let own = exponents(
                    &seen.iter().sorted_unstable().dedup().map(|&label| &known[label as usize]).collect_vec(),
                );
                budget.limits.grow(known, 1)?;
                known.insert_full(own).0 as Label
            }
            _ if open.has_winning_move || open.sum.terms().is_empty() => WON,
            Sought::Outcome => LOST,
            Sought::Value => mex(seen.iter().copied()),
        };
        self.untried.truncate(open.untried);
        self.seen.truncate(open.seen);
        write_key(&open.sum, &mut self.key);
        let labels = &mut self.search.labels[self.sought as usize];
        labels.make_room(&budget.limits)?;
        labels.set_word(&self.key, label);
        Ok(label)
    }
}
