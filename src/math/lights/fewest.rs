//! Finds the fewest presses: the lightest sum of one solution and a quiet pattern (presses that change no light). That
//! is NP-hard, so the work has a budget, and the result includes the lower bound that was proved.

use std::time::Duration;

use itertools::Itertools;

use super::echelon::Echelon;
use super::groups::Group;
use super::parity_split::parity_split;
use super::resuming::{SavedSearch, SearchProgress};
use super::wide_split::wide_split;
use super::{Digits, Lights, Wiring, information_sets, transforms};
use crate::base::{Fallible, Limits, Problem, with_stack};
use crate::math::graph::Index;

/// The budget for one puzzle without `--timeout`, which lasts some seconds. A step is about one addition of words.
const STEPS: u64 = 1 << 32;
/// Up to this nullity, trying every solution is quicker than working out a good lower bound.
const MAX_EASY_NULLITY: u64 = 4;
/// A search with no more solutions than this, or that takes no more steps, is over too soon to be saved or shown.
const FEW_SOLUTIONS: f64 = (1 << 20) as f64;
const LONG_STEPS: u64 = 1 << 25;

#[derive(Clone, Debug)]
pub struct Minimum {
    /// The best solution found.
    pub presses: Digits,
    /// No solution has fewer presses.
    pub lower_bound: u64,
}

impl Minimum {
    pub fn is_proved(&self) -> bool {
        self.presses.total() <= self.lower_bound
    }
}

pub(super) struct Budget<'a> {
    pub limits: &'a Limits,
    steps: u64,
    /// With `--timeout`, the time that is kept for showing the result.
    margin: Option<Duration>,
    unclocked: u64,
    spent: u64,
}

impl<'a> Budget<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        let margin = limits.time_left().map(|left| (left / 4).min(Duration::from_millis(500)));
        Self { limits, steps: if margin.is_some() { u64::MAX } else { STEPS }, margin, unclocked: 0, spent: 0 }
    }

    /// A budget for work that only helps a larger task: `steps`, or half of the time that `--timeout` leaves.
    pub fn for_side_task(steps: u64, limits: &'a Limits) -> Self {
        let margin = limits.time_left().map(|left| left / 2);
        Self { steps: if margin.is_some() { u64::MAX } else { steps }, margin, ..Self::new(limits) }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Whether work of this size is worth starting.
    pub fn affords(&self, steps: u64) -> bool {
        steps <= self.steps && self.limits.time_left().is_none_or(|left| u128::from(steps) <= 2 * left.as_nanos())
    }

    /// The same for work that can be taken up again. With a cache, a few runs may share it.
    pub fn affords_in_turns(&self, steps: u64) -> bool {
        const MOST_TURNS: u64 = 64;
        self.affords(if self.limits.cache().is_some() { steps / MOST_TURNS } else { steps })
    }

    /// Takes `steps` from the budget. Returns false once the budget is used up.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Fallible<bool> {
        self.steps = self.steps.saturating_sub(steps);
        self.spent += steps;
        self.unclocked += steps;
        if self.unclocked > 1 << 18 {
            self.unclocked = 0;
            if self.limits.time_left().zip(self.margin).is_some_and(|(left, margin)| left <= margin) {
                self.steps = 0;
            } else {
                self.limits.poll()?;
            }
        }
        Ok(self.steps > 0)
    }

    /// Runs `work` on no more than `steps` of the budget.
    pub fn capped<T>(&mut self, steps: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let kept = self.steps.saturating_sub(steps);
        self.steps -= kept;
        let result = work(self);
        self.steps += kept;
        result
    }
}

/// A coset of the null space, with its lightest known solution and a lower bound on the presses.
pub(super) struct Coset {
    pub best: Digits,
    pub total: u64,
    pub lower_bound: u64,
    /// The generators are in echelon form, and each pivot divides the number of states.
    pub generators: Vec<Digits>,
    pub progress: SearchProgress,
    pub saved: Option<SavedSearch>,
    /// The presses outside the coset, if they are known to be the fewest. The progress line then shows the bounds.
    presses_outside: Option<u64>,
    unshown_steps: u64,
}

impl Coset {
    pub fn new(solution: Digits, generators: impl IntoIterator<Item = Digits>, limits: &Limits) -> Fallible<Coset> {
        let generators =
            Echelon::new(solution.len(), generators, limits)?.rows_from(0).map(|(_, row)| row.clone()).collect();
        let (lower_bound, progress, saved, presses_outside, unshown_steps) = Default::default();
        let (total, best) = (solution.total(), solution);
        Ok(Coset { total, best, lower_bound, generators, progress, saved, presses_outside, unshown_steps })
    }

    /// Spends steps as the budget does. The search must be in a state from which it could be taken up again.
    #[inline]
    pub fn spend(&mut self, steps: u64, budget: &mut Budget) -> Fallible<bool> {
        self.unshown_steps += steps;
        if self.unshown_steps > LONG_STEPS {
            self.show_and_save(budget.limits);
        }
        budget.spend(steps)
    }

    #[cold]
    fn show_and_save(&mut self, limits: &Limits) {
        self.unshown_steps = 0;
        limits.set_activity(self.bounds());
        if self.saved.as_ref().is_some_and(|saved| saved.timer.is_due(limits)) {
            self.save(limits);
        }
    }

    fn bounds(&self) -> Option<String> {
        let (least, most) = (self.presses_outside? + self.lower_bound, self.presses_outside? + self.total);
        Some(format!("the fewest presses are from {least} to {most}"))
    }

    pub fn offer(&mut self, solution: &Digits) {
        if solution.total() < self.total {
            (self.best, self.total) = (solution.clone(), solution.total());
        }
    }

    pub fn is_settled(&self) -> bool {
        self.lower_bound >= self.total
    }

    /// On a grid, `classes` gives the parities of each button's row and column.
    fn search(&mut self, classes: Option<&[u8]>, budget: &mut Budget) -> Fallible<()> {
        let (limits, spent) = (budget.limits, budget.spent());
        if f64::from(self.best.states()).powf(self.generators.len() as f64) > FEW_SOLUTIONS {
            self.resume(classes, limits);
        }
        let searched = self.try_each_method(classes, budget);
        if budget.spent() - spent <= LONG_STEPS {
            return searched;
        }
        self.save(limits);
        limits.set_activity(None);
        searched.map_err(|stop| self.bounds().into_iter().fold(stop, Problem::with_remark))
    }

    fn try_each_method(&mut self, classes: Option<&[u8]>, budget: &mut Budget) -> Fallible<()> {
        if self.best.states() != 2 {
            return self.branch_and_bound(budget);
        }
        if self.generators.len() > 16 {
            budget.capped(1 << 23, |budget| information_sets::search(self, budget))?;
        }
        if let Some(classes) = classes.filter(|_| !self.is_settled()) {
            parity_split(self, classes, budget)?;
            if !self.is_settled() {
                wide_split(self, classes, budget)?;
            }
        }
        if !self.is_settled() {
            transforms::weigh_all(self, budget)?;
        }
        if self.is_settled() {
            Ok(())
        } else {
            budget.capped(if budget.margin.is_some() { u64::MAX } else { STEPS / 4 }, |e| {
                information_sets::search(self, e)
            })
        }
    }

    /// Branches on each generator in turn. The buttons that no later one touches are final, and give a lower bound.
    pub fn branch_and_bound(&mut self, budget: &mut Budget) -> Fallible<()> {
        let mut finished = vec![Vec::new(); self.generators.len() + 1];
        for button in 0..self.best.len() {
            finished
                [self.generators.iter().rposition(|generator| generator.get(button) != 0).map_or(0, |last| last + 1)]
            .push(button);
        }
        if self.branch(0, self.best.clone(), 0, &finished, budget)? {
            self.lower_bound = self.total;
        }
        Ok(())
    }

    /// Tries every multiple of the generators from `depth` on. Returns false if the budget ran out.
    fn branch(
        &mut self,
        depth: usize,
        mut solution: Digits,
        fixed: u64,
        finished: &[Vec<usize>],
        budget: &mut Budget,
    ) -> Fallible<bool> {
        let fixed = fixed + finished[depth].iter().map(|&button| u64::from(solution.get(button))).sum::<u64>();
        if fixed >= self.total || self.is_settled() {
            return Ok(true);
        }
        self.offer(&solution);
        let Some(pivot) = self.generators.get(depth).and_then(|generator| generator.next_nonzero(0)) else {
            return Ok(true);
        };
        let (states, step) = (solution.states(), self.generators[depth].get(pivot));
        solution.add(&self.generators[depth], states - solution.get(pivot) / step);
        for _ in 0..states / step {
            let within_budget = self.spend(100 + solution.len() as u64, budget)?;
            if !within_budget || !with_stack(|| self.branch(depth + 1, solution.clone(), fixed, finished, budget))? {
                return Ok(false);
            }
            solution.add(&self.generators[depth], 1);
        }
        Ok(true)
    }
}

/// Looks for the fewest presses that add `change` to the lights, starting from `presses`, which do so.
pub(super) fn minimise(
    lights: &Lights,
    change: &Digits,
    mut presses: Digits,
    budget: &mut Budget,
) -> Fallible<Minimum> {
    let (wiring, limits) = (&lights.wiring, budget.limits);
    let mut lower_bound = change.total().div_ceil(wiring.widest_reach().max(1) as u64);
    let nullity = lights.orders(limits)?.len() as u64;
    let size = nullity.saturating_mul(presses.len() as u64);
    if presses.total() <= lower_bound
        || !budget.affords(size.saturating_mul(32 + nullity / 64))
        || limits.reserve(size, 1).is_err()
    {
        return Ok(Minimum { presses, lower_bound });
    }
    if nullity > MAX_EASY_NULLITY {
        lower_bound = lower_bound.max(by_unshared_lights(wiring, change, limits)?);
    }
    let mut unproved = 0;
    for (place, Group { buttons, generators }) in Group::all_of(lights, limits)?.into_iter().with_position() {
        let mut coset = Coset::new(presses.select(buttons.iter().copied()), generators, limits)?;
        coset.lower_bound = lower_bound.saturating_sub(presses.total() - coset.total);
        let class = |(row, col): (i64, i64)| (row % 2 * 2 + col % 2) as u8;
        let classes =
            wiring.layout().map(|layout| buttons.iter().map(|&button| class(layout.cell(button))).collect_vec());
        coset.presses_outside = (place.is_last() && unproved == 0).then(|| presses.total() - coset.total);
        coset.search(classes.as_deref(), budget)?;
        for (&button, count) in buttons.iter().zip(coset.best.iter()) {
            presses.add_at(button, wiring.states + count - presses.get(button));
        }
        unproved += coset.total.saturating_sub(coset.lower_bound);
    }
    Ok(Minimum { lower_bound: lower_bound.max(presses.total() - unproved), presses })
}

/// A lower bound: among lights of which no button reaches two, each needs presses of its own for its change.
pub(super) fn by_unshared_lights(wiring: &Wiring, change: &Digits, limits: &Limits) -> Fallible<u64> {
    let buttons_of = wiring.lights_of_buttons(limits)?.reversed(wiring.lights);
    let (mut is_taken, mut bound) = (vec![false; wiring.buttons()], 0);
    for light in change.support() {
        let buttons = buttons_of.of(light as Index);
        if buttons.iter().all(|&button| !is_taken[button as usize]) {
            buttons.iter().for_each(|&button| is_taken[button as usize] = true);
            bound += u64::from(change.get(light));
        }
    }
    Ok(bound)
}
