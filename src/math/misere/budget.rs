//! Counts work in steps, so that two methods can take turns and the clock never decides which of them answers.

use crate::base::{Fallible, Fault, Limits, Problem};

/// A step takes a few nanoseconds.
pub struct StepBudget {
    pub limits: Limits,
    allowed: u64,
    spent: u64,
}

impl StepBudget {
    pub fn of_steps(allowed: u64, limits: &Limits) -> Self {
        Self { limits: limits.clone(), allowed, spent: 0 }
    }

    pub fn unlimited(limits: &Limits) -> Self {
        Self::of_steps(u64::MAX, limits)
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn left(&self) -> u64 {
        self.allowed.saturating_sub(self.spent)
    }

    /// Fails with `Fault::OverBudget` once the steps are used up. It also polls the limits.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Fallible<()> {
        self.spent = self.spent.saturating_add(steps as u64);
        if self.spent > self.allowed { Err(over_budget()) } else { self.limits.poll() }
    }
}

#[cold]
fn over_budget() -> Problem {
    Problem::limit("this takes more work than it is worth").marked(Fault::OverBudget)
}
