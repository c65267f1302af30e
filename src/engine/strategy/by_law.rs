//! Values large positions by a proved law, and says which positions count as large.
//!
//! A position is *huge* if an argument is above `Settings::huge`. It is *far* if it is also well beyond all that has
//! been searched. A smaller one is *middling* if a law that is already proved saves real work on it.

use std::rc::Rc;

use smallvec::SmallVec;

use super::question::{Choice, Offer, Question};
use crate::base::{Cause, Fallible, Problem, overflow};
use crate::engine::memo::FamilyId;
use crate::engine::results::{LawOf, LawUsed, Note, ProvedLaw, Technique};
use crate::engine::settings::Strategy;
use crate::engine::state::Engine;
use crate::engine::theory;
use crate::language::value::{Part, Value, brief};
use crate::math::laws::induction::Law;
use crate::math::solve::PartValue;
use crate::math::solve::table::Coordinates;

/// A position is far if it lies this many times further beyond "huge" than there are solved positions.
pub const FAR_FACTOR: u64 = 4;
/// A position is middling if it is at most this many times smaller than a huge one.
const MIDDLING_FACTOR: u64 = 100;
/// Without a law, a far position is given up when it has this many moves.
pub(super) const MAX_FAR_MOVES: usize = 1 << 22;
/// It is also given up when play has gone this deep and has barely shrunk it.
pub(super) const HOPELESS_DEPTH: usize = 1 << 16;

/// The number of positions in the box below a point. It saturates.
pub(super) fn cells_below(point: &[i64]) -> u64 {
    point.iter().fold(1, |cells: u64, &x| cells.saturating_mul(x.unsigned_abs().saturating_add(1)))
}

/// Whether a point is too large to search. None is while laws are set aside.
#[inline]
pub fn is_huge(engine: &Engine, point: &[i64]) -> bool {
    let huge = engine.settings().huge;
    point.iter().any(|&x| x > huge) && point.iter().all(|&x| x >= 0) && engine.may_use(Strategy::LawForHuge)
}

#[inline]
pub(super) fn is_far(engine: &Engine, family: FamilyId, point: &[i64]) -> bool {
    let huge = engine.settings().huge;
    let is_beyond_search = |&x: &i64| x > huge && (x - huge) as u64 / FAR_FACTOR > engine.memo[family].positions_done();
    is_huge(engine, point) && point.iter().any(is_beyond_search)
}

#[inline]
fn is_middling(engine: &Engine, point: &[i64]) -> bool {
    cells_below(point) > engine.settings().huge as u64 / MIDDLING_FACTOR && point.iter().all(|&x| x >= 0)
}

/// Whether a law that is already proved is of use here. Small positions are searched, and so can be explained.
pub fn law_may_serve(engine: &Engine, point: &[i64]) -> bool {
    is_huge(engine, point) || (engine.may_use(Strategy::KnownLaw) && is_middling(engine, point))
}

/// A law that has been proved for this point, and that says at least what is `needed`.
pub fn known_law(engine: &mut Engine, family: FamilyId, point: &[i64], needed: LawOf) -> Option<Rc<ProvedLaw>> {
    let theory = engine.memo.laws().has_laws().then(|| engine.memo.theory_of(family))?;
    engine.memo.laws()[theory].law_at(point, needed)
}

#[inline(always)]
pub(super) fn for_middling(engine: &mut Engine, question: &Question) -> Offer {
    match question.point {
        Some(point) if engine.memo.laws().has_laws() && is_middling(engine, point) && !is_huge(engine, point) => {
            apply_law(engine, question, point)
        }
        _ => Ok(None),
    }
}

#[inline(never)]
pub(super) fn apply_law(engine: &mut Engine, question: &Question, point: &[i64]) -> Offer {
    let (id, family) = (question.family, &engine.memo[question.family]);
    // A kernel fills the next cells of its table sooner than a formula gives them.
    let is_next = cells_below(point) / 2 <= family.positions_done()
        && family.kernel.state().is_some_and(|kernel| kernel.has_only_fixed_moves());
    if (is_next || family.value_at(point).is_some()) && !is_far(engine, id, point) {
        return Ok(None);
    }
    let Some(proved) = known_law(engine, id, point, question.needed_law()) else { return Ok(None) };
    if !engine.memo[id].uses_law() {
        engine.memo[id].start_using_law();
        engine.counters.note(engine.memo[id].game_id(), Technique::ProvedLaw);
        let theory = engine.memo.theory_of(id);
        engine.notes.add(Note::LawUsed(engine.memo.laws()[theory].used(proved.clone())));
    }
    let point: SmallVec<[i128; 4]> = point.iter().map(|&x| x.into()).collect();
    Ok(match &proved.law {
        Law::Lost(lost) => lost.eval(&point).map(|is_lost| Choice::Answered(is_lost.then_some(PartValue::ZERO))),
        Law::Values(law) => {
            let value = law.eval(&point).and_then(|value| i64::try_from(value).ok());
            Some(Choice::solved(PartValue::Grundy(value.ok_or_else(|| overflow("this Grundy value"))? as u64)))
        }
    })
}

/// Gives up on a line of play that would take billions of moves to reach a table.
pub(super) fn refuse_hopeless_line(engine: &mut Engine, family: FamilyId, point: &[i64]) -> Fallible<()> {
    if engine.search.open_count() != HOPELESS_DEPTH {
        return Ok(());
    }
    let Some(root) = engine.search.root().map(|(key, _)| key.to_vec()) else { return Ok(()) };
    let (root_family, Some(start)) = engine.memo.locate(&root) else { return Ok(()) };
    let [start, now] = [&start[..], point].map(|point| point.iter().map(|&x| x as f64).sum::<f64>());
    let barely_shrinks = start > now && start > 30_000.0 * (start - now);
    // Sizes this large may differ by less than a float can tell.
    let seems_unchanged = start == now && now > 1e15;
    if root_family == family && (barely_shrinks || seems_unchanged) { Err(too_large(engine, &root)) } else { Ok(()) }
}

pub(super) fn too_large(engine: &mut Engine, key: &[u8]) -> Problem {
    let (theory, part) = (engine.memo.theory_of(FamilyId::of_key(key)), brief(&engine.part_of(key)));
    let reason = theory::law(engine, theory, LawOf::Values).err();
    let reason = reason.unwrap_or_else(|| Problem::limit("its law does not reach it"));
    if reason.cause != Cause::Limit {
        return reason;
    }
    Problem::limit(format!("{part} is too large to search, and no law has been proved for it"))
        .with_context(reason.message.clone())
        .with_labels_of(&reason)
        .help("`pattern` shows what the small values look like; a formula that `prove` accepts is then used")
}

/// The family of a part and its coordinates, if a law could serve it.
pub fn point_for_law(engine: &mut Engine, part: &Part) -> Option<(FamilyId, Coordinates)> {
    let family = engine.memo.family_of(part.game.id, &part.borrowed());
    Some((family, engine.memo[family].point(&part.borrowed()).filter(|point| law_may_serve(engine, point))?))
}

pub fn is_huge_part(engine: &mut Engine, part: &Part) -> bool {
    // Every part of every sum is asked about, and its arguments are quicker to look at than its family is to find.
    part.arguments.iter().any(|argument| matches!(argument, Value::Int(n) if *n > engine.settings().huge))
        && point_for_law(engine, part).is_some_and(|(_, point)| is_huge(engine, &point))
}

/// The law by which a part has been valued.
pub fn law_used_for(engine: &mut Engine, part: &Part) -> Option<LawUsed> {
    let (family, point) = point_for_law(engine, part).filter(|(family, _)| engine.memo[*family].uses_law())?;
    let (proved, theory) = (known_law(engine, family, &point, LawOf::Values)?, engine.memo.theory_of(family));
    Some(engine.memo.laws()[theory].used(proved))
}
