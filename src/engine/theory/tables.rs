//! Fills the tables that laws are guessed from.

use itertools::Itertools;

use crate::base::{Cause, Fallible, Haltable, Problem};
use crate::compile::analysis::Ruleset;
use crate::engine::results::LawOf;
use crate::engine::settings::Strategy;
use crate::engine::state::Engine;
use crate::language::builtins::{Outcome, Solver};
use crate::language::value::Position;
use crate::math::laws::automata::Tuple;
use crate::math::laws::guessing::learning::SparseTable;
use crate::math::laws::induction::GameFormulas;
use crate::math::solve::search::without_unwinding;

/// A table may take `Settings::huge` times this many moves and positions. With the default settings that is about a
/// second.
const MOVES_PER_STONE: f64 = 10_000.0;
const POSITIONS_PER_STONE: f64 = 11.0;
/// A position that may be hashed costs this many times as much.
const COST_WITHOUT_TABLE: f64 = 200.0;

/// Fills a table by search alone. No one has asked about its positions, so a mistake there only stops the guessing.
pub(super) fn fill_for_guessing<T>(engine: &mut Engine, fill: impl FnOnce(&mut Engine) -> Haltable<T>) -> Fallible<T> {
    let filled = engine.without(&[Strategy::LawForHuge, Strategy::KnownLaw], |engine| without_unwinding(engine, fill));
    filled.map_err(
        |problem| if problem.cause == Cause::Mistake { Problem::limit(problem.message.clone()) } else { problem },
    )
}

/// The longest side of a box of positions that is worth filling to guess a law, with this share of the moves.
pub(super) fn widest_side(engine: &Engine, ruleset: &Ruleset, formulas: &GameFormulas, share: f64) -> usize {
    let stones = engine.settings().huge as f64;
    let axes = ruleset.heaps().max(1) as f64;
    let loops = formulas.moves.iter().map(|moves| moves.vars.len()).max().unwrap_or(0) as f64;
    let cost = if ruleset.is_tabled() { 1.0 } else { COST_WITHOUT_TABLE };
    let moves_per_rule = share * MOVES_PER_STONE * stones / cost / formulas.moves.len().max(1) as f64;
    let by_moves = moves_per_rule.powf(1.0 / (axes + loops)) * (1.0 + loops / 2.0);
    by_moves.min((POSITIONS_PER_STONE * stones / cost.sqrt()).powf(1.0 / axes)) as usize
}

/// The value of every position of a box, or 1 for each loss and 0 for each win, in lexicographic order.
pub(super) fn filled_box(engine: &mut Engine, ruleset: &Ruleset, sides: &[usize], of: LawOf) -> Fallible<SparseTable> {
    let mut cells = Vec::new();
    fill_for_guessing(engine, |engine| {
        for at in sides.iter().map(|&side| 0..side as i64).multi_cartesian_product() {
            let part = ruleset.part_at(at.iter().copied());
            part.game.admit(&part.borrowed())?;
            let position = if ruleset.is_misere { Position::from(part).misere()? } else { part.into() };
            let value = match of {
                LawOf::Values => engine.grundy(&position)?,
                LawOf::Losses => (engine.outcome(&position)? == Outcome::Loss).into(),
            };
            engine.limits.push(&mut cells, (Tuple::from_vec(at), value))?;
        }
        Ok(())
    })?;
    Ok(SparseTable { axes: sides.len(), side: sides.iter().copied().max().unwrap_or(0), cells })
}
