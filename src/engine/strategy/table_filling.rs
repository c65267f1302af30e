//! What the strategies that fill tables have in common.

use std::rc::Rc;

use crate::compile::native::Code;
use crate::engine::memo::FamilyId;
use crate::engine::state::{Engine, Routine, UnitKey};
use crate::language::value::Value;
use crate::math::solve::search::Answer;

pub const MAX_CELLS: u64 = 1 << 30;

/// What a kernel can say about a position.
pub enum KernelAnswer {
    Known(Answer),
    /// The table that it would need is not worth filling yet.
    NotNow,
    /// The kernel has met a case that it cannot handle, and is not to be used for this family again.
    Never,
}

pub fn count_swept(engine: &mut Engine, family: FamilyId, count: u64) {
    engine.memo[family].count_swept(count);
    engine.counters.add_positions(count);
}

/// Writes coordinates into their `slots` among a position's arguments.
#[inline]
pub fn set_point(arguments: &mut [Value], slots: &[usize], point: &[i64]) {
    for (&slot, &x) in slots.iter().zip(point) {
        match &mut arguments[slot] {
            Value::Bool(b) => *b = x != 0,
            other => *other = Value::Int(x),
        }
    }
}

/// Compiles the mex of each rule on its own, with a window on its first loop.
pub fn windowed_rules(engine: &mut Engine, id: FamilyId) -> Option<Vec<Rc<Code>>> {
    let family = &engine.memo[id];
    let (game, rules, shift) = (family.game_id(), family.game().moves.len(), family.table()?.shift());
    engine.code.count_steps(Routine::Game(game), u32::MAX.into());
    (0..rules).map(|rule| engine.compiled(UnitKey::WindowedMex { game, rule, shift })).collect()
}
