//! Looks for the period of a take-and-break game, as far as its kernels make that cheap.

use itertools::Itertools;
use smallvec::SmallVec;

use crate::base::{Cause, Fallible, Haltable, Problem};
use crate::compile::native::Runtime;
use crate::engine::results::{ProofMethod, ProvedLaw};
use crate::engine::settings::Strategy;
use crate::engine::state::Engine;
use crate::language::builtins::Solver;
use crate::language::value::Part;
use crate::language::value::Value;
use crate::math::laws::induction::{Law, TakeAndBreak};
use crate::math::laws::patterns::{self, Guess};
use crate::math::laws::term::TheoryId;
use crate::math::solve::PartValue;
use crate::math::solve::search::without_unwinding;

/// Kernels may always spend this many instructions on looking for a period.
const BRIEF_WORK: u64 = 500_000_000;
/// They may spend this many on the way to a heap that was asked about.
const THOROUGH_WORK: u64 = 14_000_000_000;
const MAX_PERIOD_HEAPS: usize = 1 << 23;

/// Fills a table by search alone. No one has asked about its positions, so a mistake there only stops the guessing.
pub(super) fn fill_for_guessing<T>(engine: &mut Engine, fill: impl FnOnce(&mut Engine) -> Haltable<T>) -> Fallible<T> {
    let filled = engine.without(&[Strategy::LawForHuge, Strategy::KnownLaw], |engine| without_unwinding(engine, fill));
    filled.map_err(
        |problem| if problem.cause == Cause::Mistake { Problem::limit(problem.message.clone()) } else { problem },
    )
}

/// Tabulates heaps until the periodicity theorem applies: up to `widest`, and further while kernels make that cheap.
pub(super) fn find_period(
    engine: &mut Engine,
    id: TheoryId,
    rules: &TakeAndBreak,
    widest: usize,
) -> Fallible<ProvedLaw> {
    let (theory, mut values) = (&engine.memo.laws()[id], Vec::new());
    let (game, name, horizon) = (theory.game().id, theory.names().remove(0), theory.horizon());
    let slot = theory.constants().iter().position(Option::is_none).unwrap_or(0);
    let mut arguments = theory.constants().iter().map(|known| known.clone().unwrap_or(Value::Int(0))).collect_vec();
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
            let Guess { shape, formula, term } = patterns::periodic(&values, period.start, period.length, &name);
            let law = Law::Values(term.expect("a period is a term"));
            return Ok(ProvedLaw {
                law,
                shape,
                formula,
                method: ProofMethod::Periodicity(period),
                assumes: Vec::new(),
            });
        }
        // Heaps that an interrupted hunt has left cost nothing, and show nothing about the kernels.
        if was_on_record && side < MAX_PERIOD_HEAPS {
            continue;
        }
        let work = engine.memo[family].kernel.state().and_then(|kernel| kernel.work());
        let work = work.filter(|&work| work < THOROUGH_WORK && side < MAX_PERIOD_HEAPS);
        if side >= widest && work.is_none_or(|work| work > BRIEF_WORK && side > horizon) {
            let theory = &mut engine.memo.laws_mut()[id];
            theory.set_paused_at(work.map(|_| side));
            let game = theory.title();
            return Err(Problem::limit(format!(
                "no period that can be proved shows in the heaps of {game} below {side}"
            )));
        }
    }
}
