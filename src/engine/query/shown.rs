//! Runs the `show` rules of a position's games.

use std::time::Duration;

use crate::base::{Cause, Haltable};
use crate::engine::results::Shown;
use crate::engine::state::Engine;
use crate::language::eval::Interpreter;
use crate::language::value::{Position, brief};
use crate::math::solve::search::without_unwinding;

/// A law may answer for a heap that is far too large to draw. It is then only named.
const PATIENCE: Duration = Duration::from_secs(1);

/// Adds what stands for each part of `position`, unless there are too many parts to draw.
pub fn add_shown(engine: &mut Engine, position: &Position, shown: &mut Shown) -> Haltable<()> {
    if shown.is_given_up || position.runs().len() > Shown::MAX_RUNS {
        return Ok(());
    }
    for run in position.runs() {
        let (game, limits) = (engine.world.game(run.part.game.id).clone(), engine.limits.clone());
        if game.shows.is_empty() || shown.values.contains_key(&run.part) {
            continue;
        }
        let show = |engine: &mut Engine| Interpreter::new(engine, &run.part.borrowed(), game.slots).shown(&game);
        match limits.attempt(PATIENCE, || without_unwinding(engine, show)) {
            Ok(Some(value)) => shown.values.extend(value.map(|value| (run.part.clone(), value))),
            Err(problem) if problem.cause != Cause::Limit || limits.poll().is_err() => return Err(problem.into()),
            _ => {
                let note = format!("{} takes too much time or memory to `show`, so it is only named", brief(&run.part));
                engine.notes.add_guess(game.declaration, note);
                shown.is_given_up = true;
                break;
            }
        }
    }
    Ok(())
}
