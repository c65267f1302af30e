//! Looks for the period of a take-and-break game, as far as its kernels make that cheap.

use itertools::Itertools;
use smallvec::SmallVec;

use super::tables::fill_for_guessing;
use crate::base::{Fallible, Problem};
use crate::compile::native::Runtime;
use crate::engine::state::Engine;
use crate::language::builtins::Solver;
use crate::language::value::Part;
use crate::math::laws::guessing::{self, Guess};
use crate::math::laws::periodicity::{Period, TakeAndBreak};
use crate::math::laws::term::TheoryId;
use crate::math::solve::PartValue;

/// Kernels may always spend this many instructions on looking for a period.
const BRIEF_WORK: u64 = 500_000_000;
/// They may spend this many on the way to a heap that was asked about.
const THOROUGH_WORK: u64 = 14_000_000_000;
const MAX_PERIOD_HEAPS: usize = 1 << 23;

/// Tabulates heaps until the periodicity theorem applies: up to `widest`, and further while kernels make that cheap.
pub(super) fn find_period(
    engine: &mut Engine,
    id: TheoryId,
    rules: &TakeAndBreak,
    widest: usize,
) -> Fallible<(Guess, Period)> {
    let (theory, mut values) = (&engine.memo.laws()[id], Vec::new());
    let (ruleset, horizon) = (theory.ruleset().clone(), theory.horizon());
    let (game, [empty, other]) = (ruleset.game.id, [0, 1].map(|heap| ruleset.part_at([heap])));
    let slot = empty.arguments.iter().zip(other.arguments.iter()).position(|(a, b)| a != b).unwrap_or(0);
    let mut arguments = empty.arguments.to_vec();
    let family = engine.memo.family_of(game, &arguments.iter().collect_vec());
    loop {
        let len = values.len();
        let side = if len < widest { (4 * len).max(400).min(widest) } else { len + len / 16 + 1 };
        engine.limits.reserve(side, 24)?;
        let was_on_record = engine.memo[family].value_at(&[side as i64 - 1]).is_some();
        fill_for_guessing(engine, |engine| {
            (len..side).try_for_each(|heap| {
                arguments[slot] = heap.into();
                let arguments: SmallVec<[_; 4]> = arguments.iter().collect();
                let value = match engine.value_of_part(game, &arguments, false)? {
                    Some(PartValue::Grundy(value)) => value as i64,
                    _ => engine.grundy(&Part::new(&engine.world.game(game).signature, &arguments)?.into())?,
                };
                values.push(value);
                Ok(())
            })
        })?;
        if let Some(period) = rules.proved_period(&values) {
            return Ok((guessing::periodic(&values, period.start, period.length), period));
        }
        // Heaps that an interrupted hunt has left cost nothing, and show nothing about the kernels.
        if was_on_record && side < MAX_PERIOD_HEAPS {
            continue;
        }
        let work = engine.memo[family].kernel.state().and_then(|kernel| kernel.work());
        let work = work.filter(|&work| work < THOROUGH_WORK && side < MAX_PERIOD_HEAPS);
        if side >= widest && work.is_none_or(|work| work > BRIEF_WORK && side > horizon) {
            engine.memo.laws_mut()[id].set_paused_at(work.map(|_| side));
            let game = ruleset.title();
            return Err(Problem::limit(format!(
                "no period that can be proved shows in the heaps of {game} below {side}"
            )));
        }
    }
}
