//! Looks for the period of a take-and-break game, as far as its kernels make that cheap.

use super::Machine;
use super::theories::Proved;
use crate::base::{Fallible, Problem};
use crate::compile::native::Runtime;
use crate::language::builtins::Role;
use crate::language::value::Value;
use crate::math::laws::induction::{Law, TakeAndBreak};
use crate::math::laws::patterns::{self};
use itertools::Itertools;
use smallvec::SmallVec;

/// What kernels may spend on looking for a period, in instructions: always, and on the way to a heap that was asked about.
const BRIEF_WORK: u64 = 500_000_000;
const THOROUGH_WORK: u64 = 14_000_000_000;
const MAX_PERIOD_HEAPS: usize = 1 << 23;

impl Machine {
    /// Tabulates heaps until the periodicity theorem applies: up to `widest`, and further while kernels make that cheap.
    pub(super) fn find_period(&mut self, number: usize, game: &TakeAndBreak, widest: usize) -> Fallible<Proved> {
        let (theory, mut values) = (&self.theories.all[number], Vec::new());
        let (id, name, horizon) = (theory.game.id, theory.names().remove(0), theory.horizon);
        let slot = theory.constants.iter().position(Option::is_none).unwrap_or(0);
        let mut arguments = theory.constants.iter().map(|known| known.clone().unwrap_or(Value::Int(0))).collect_vec();
        let family = self.family(id, &arguments.iter().collect_vec());
        loop {
            let len = values.len();
            let side = if len < widest { (4 * len).max(400).min(widest) } else { len + len / 16 + 1 };
            self.limits.reserve(side, 24)?;
            let was_on_record = self.is_on_record(family, &[side as i64 - 1]);
            self.guessing(|this| {
                (len..side).try_for_each(|heap| {
                    arguments[slot] = heap.into();
                    let arguments: SmallVec<[_; 4]> = arguments.iter().collect();
                    this.query(Role::Grundy, id, &arguments).map(|value| values.push(value))
                })
            })?;
            if let Some(period) = game.proved_period(&values) {
                let guess = patterns::periodic(&values, period.start, period.length, &name);
                let law = Law::Values(guess.term.clone().expect("a period is a term"));
                let method = "the periodicity theorem of Guy and Smith".to_owned();
                return Ok(Proved { law, guess, method, period: Some(period), assumes: Vec::new() });
            }
            // Heaps from an earlier run, such as a hunt that was interrupted, cost nothing and show nothing about the kernels.
            if was_on_record && side < MAX_PERIOD_HEAPS {
                continue;
            }
            let work =
                self.families[family].sweeper.work().filter(|&work| work < THOROUGH_WORK && side < MAX_PERIOD_HEAPS);
            if side >= widest && work.is_none_or(|work| work > BRIEF_WORK && side > horizon) {
                self.theories.all[number].paused_at = work.map(|_| side);
                return Err(Problem::limit(format!(
                    "no period that can be proved shows in the heaps of {} below {side}",
                    self.theories.all[number].title()
                )));
            }
        }
    }
}
