//! Proofs and laws must rest on the moves, and a `reduce` is only the user's word. Its values spread into every table, so
//! they are worked out on a second engine, whose games have no `reduce` and whose memo no `reduce` has touched.

use std::time::Duration;

use crate::base::{Cause, Fallible};
use crate::engine::results::Note;
use crate::engine::state::{Engine, Footprint};
use crate::language::eval::Interpreter;
use crate::math::solve::search::without_unwinding;

/// The moves alone are given this many times as long as the `reduce` took.
const PATIENCE_FACTOR: u32 = 4;

/// Leaves out the `reduce` rules if the engine applies none anyway.
pub fn drop_unapplied_reduces(engine: &Engine, footprint: Footprint) -> Footprint {
    if engine.settings().applies_reduces { footprint } else { Footprint { reduces: Vec::new(), ..footprint } }
}

/// Runs `work`, which must keep within the footprint, by the moves alone. `None` if that takes longer than `patience`.
pub(super) fn by_moves_alone<T>(
    engine: &mut Engine,
    footprint: &Footprint,
    patience: Duration,
    work: impl FnOnce(&mut Engine) -> Fallible<T>,
) -> Fallible<Option<T>> {
    let limits = engine.limits.clone();
    // What is left of `--timeout` must also do for the answer that rests on a `reduce`.
    let patience =
        limits.time_left().filter(|_| patience < Duration::MAX).map_or(patience, |left| patience.min(left / 2));
    limits.attempt(patience, || {
        let mut unreduced = engine.take_unreduced();
        let result = copy_globals(engine, footprint, &mut unreduced).and_then(|()| work(&mut unreduced));
        unreduced.code.release_frames();
        if !(result.as_ref().is_err_and(|problem| problem.cause == Cause::Limit) && limits.is_short_of_memory()) {
            engine.keep_unreduced(unreduced);
        }
        result
    })
}

/// Gives the moves alone their turn at a command that has taken `with_reduces`, and at least `least`. `None` if they
/// reach no verdict, so that the one with the `reduce` rules stands.
pub fn verdict_of_moves<T>(
    engine: &mut Engine,
    footprint: &Footprint,
    least: Duration,
    with_reduces: Duration,
    command: impl FnOnce(&mut Engine) -> Fallible<T>,
) -> Fallible<Option<Fallible<T>>> {
    let verdict = by_moves_alone(engine, footprint, least.max(with_reduces * PATIENCE_FACTOR), command).transpose();
    engine.limits.poll()?;
    Ok(match verdict {
        Some(Err(problem)) if problem.cause == Cause::Mistake => {
            engine.notes.add(Note::MistakeWithoutReduce(problem));
            None
        }
        Some(Err(problem)) if problem.cause != Cause::Refuted => None,
        verdict => verdict,
    })
}

/// A `let` that asked the solver is worked out again. It uses only earlier ones, which have lower ids.
fn copy_globals(engine: &mut Engine, footprint: &Footprint, unreduced: &mut Engine) -> Fallible<()> {
    for &global in &footprint.globals {
        let world = &engine.world;
        let Some(definition) = world.definition(global).filter(|_| unreduced.world.global_if_set(global).is_none())
        else {
            continue;
        };
        let (own, trusted) = (world.footprint([&definition.value]), world.global(global));
        let value = match own.asks_solver && !own.reduces.is_empty() {
            true => without_unwinding(unreduced, |engine| {
                Interpreter::new(engine, &[], definition.slots).eval(&definition.value)
            })?,
            false => trusted.clone(),
        };
        if own.asks_solver && value != *trusted {
            engine
                .notes
                .add(Note::WrongLet { reduces: own.reduces, definition: world.sources().place(definition.value.span) });
        }
        unreduced.world.define(global, definition.clone(), value);
    }
    Ok(())
}
