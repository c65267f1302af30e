//! Values large positions by a proved law, and says which positions count as large.
//!
//! A position is *huge* if an argument is above `Settings::huge`, or two or three heaps span a box too large to fill. It
//! is *far* if it is also well beyond all that has been searched. A smaller one is *middling* if a law that is already
//! proved saves real work on it.

use std::sync::Arc;

use smallvec::SmallVec;

use super::question::{Choice, Offer, Question};
use crate::base::{Cause, Fallible, Problem, overflow};
use crate::compile::analysis::{Evaluator, Ruleset, Symbolic};
use crate::engine::memo::FamilyId;
use crate::engine::results::{LawOf, LawUsed, ProvedLaw};
use crate::engine::runtime::refusals::{HOPELESS_DEPTH, barely_shrinks};
use crate::engine::settings::Strategy;
use crate::engine::state::Engine;
use crate::engine::theory;
use crate::language::builtins::games;
use crate::language::value::{GameId, List, Part, Value, brief};
use crate::math::laws::term::TheoryId;
use crate::math::solve::PartValue;
use crate::math::solve::search::Answer;
use crate::math::solve::table::Coordinates;

/// A position is far if it lies this many times further beyond "huge" than there are solved positions.
pub const FAR_FACTOR: u64 = 4;
/// A position is middling if it is at most this many times smaller than a huge one.
const MIDDLING_FACTOR: u64 = 100;

/// A box is too large to fill if it has more cells than the square of a huge heap, divided by this.
const SQUARES_PER_BOX: u64 = 10;

/// A part as a law sees it.
pub struct LawPoint {
    pub theory: TheoryId,
    pub coordinates: Coordinates,
}

/// The number of positions in the box below a point. It saturates.
pub fn cells_below(point: &[i64]) -> u64 {
    point.iter().fold(1, |cells: u64, &x| cells.saturating_mul(x.unsigned_abs().saturating_add(1)))
}

/// Whether a point is too large to search. None is while laws are set aside.
#[inline]
pub fn is_huge(engine: &Engine, point: &[i64]) -> bool {
    let huge = engine.settings().huge;
    let is_large = point.iter().any(|&x| x > huge) || (matches!(point.len(), 2 | 3) && !can_fill_box(engine, point));
    is_large && point.iter().all(|&x| x >= 0) && engine.may_use(Strategy::LawForHuge)
}

#[inline]
pub fn can_fill_box(engine: &Engine, point: &[i64]) -> bool {
    cells_below(point) <= (engine.settings().huge as u64).saturating_pow(2) / SQUARES_PER_BOX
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
fn law_may_serve(engine: &Engine, point: &[i64]) -> bool {
    is_huge(engine, point) || (engine.may_use(Strategy::KnownLaw) && is_middling(engine, point))
}

/// A law that has been proved for this point, and that says at least what is `needed`.
pub fn known_law(engine: &Engine, at: &LawPoint, needed: LawOf) -> Option<Arc<ProvedLaw>> {
    engine.memo.laws()[at.theory].law_at(&at.coordinates, needed)
}

pub(super) fn point_in_table(engine: &mut Engine, family: FamilyId, point: &[i64]) -> LawPoint {
    LawPoint { theory: engine.memo.theory_of(family), coordinates: point.iter().copied().collect() }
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
    let at = point_in_table(engine, id, point);
    let is_worth_using = |proved: &Arc<ProvedLaw>| proved.recurrence().is_none() || is_far(engine, id, point);
    let Some(proved) = known_law(engine, &at, question.needed_law()).filter(is_worth_using) else { return Ok(None) };
    let answer = answer_by(engine, &at, &proved)?;
    if answer.is_some() {
        engine.memo[id].start_using_law();
    }
    Ok(answer.map(Choice::Answered))
}

/// What a known law says about a part. A law of the lost positions gives no value for one that is won.
pub fn answer_by_law(engine: &mut Engine, at: &LawPoint, needed: LawOf) -> Fallible<Option<Answer>> {
    known_law(engine, at, needed).map_or(Ok(None), |proved| answer_by(engine, at, &proved))
}

fn answer_by(engine: &mut Engine, at: &LawPoint, proved: &Arc<ProvedLaw>) -> Fallible<Option<Answer>> {
    let point: SmallVec<[i128; 4]> = at.coordinates.iter().map(|&x| x.into()).collect();
    let value = match proved.recurrence() {
        Some(_) if !engine.memo.laws()[at.theory].hunt.prefers_recurrence(cells_below(&at.coordinates)) => {
            return Ok(None);
        }
        Some(game) => {
            let (value, steps) = game.nim.value(point[0], &engine.limits)?;
            engine.memo.laws_mut()[at.theory].hunt.count_recurrence_steps(steps);
            Some(value)
        }
        None => proved.formula.eval(&point),
    };
    theory::announce(engine, at.theory, proved);
    Ok(match proved.of() {
        LawOf::Losses => value.map(|is_lost| (is_lost == 1).then_some(PartValue::ZERO)),
        LawOf::Values => {
            let value =
                value.and_then(|value| i64::try_from(value).ok()).ok_or_else(|| overflow("this Grundy value"))?;
            Some(Some(PartValue::Grundy(value as u64)))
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
    if root_family == family && barely_shrinks(&start, point) { Err(too_large(engine, &root)) } else { Ok(()) }
}

pub(super) fn too_large(engine: &mut Engine, key: &[u8]) -> Problem {
    let (theory, part) = (engine.memo.theory_of(FamilyId::of_key(key)), brief(&engine.part_of(key)));
    let reason = theory::law(engine, theory, LawOf::Values).err();
    let reason = reason.unwrap_or_else(|| Problem::limit("its law does not reach it"));
    if reason.cause != Cause::Limit {
        return reason;
    }
    if engine.memo.laws()[theory].lemmas(LawOf::Losses).iter().any(|(_, law)| law.of() == LawOf::Losses) {
        return Problem::limit(format!("{part} is too large to search, and its value is needed"))
            .with_context(reason.message.clone())
            .help(
                "a law of the lost positions answers `wins` and `solve` for one part; `grundy` and sums need values",
            );
    }
    Problem::limit(format!("{part} is too large to search, and no law has been proved for it"))
        .with_context(reason.message.clone())
        .with_labels_of(&reason)
        .help("`pattern` shows what the small values look like; a formula that `prove` accepts is then used")
}

/// Appends the ints and bools that a value is made of, unless it has others or too many.
fn add_coordinates(value: &Value, coordinates: &mut Coordinates) -> Option<()> {
    match value {
        Value::Int(_) | Value::Bool(_) => coordinates.try_push(value.scalar()).ok(),
        Value::Pair(a, b) => coordinates.try_extend_from_slice(&[*a, *b]).ok(),
        Value::Tuple(fields) => fields.iter().try_for_each(|field| add_coordinates(field, coordinates)),
        Value::List(List::Ints(ints)) => coordinates.try_extend_from_slice(ints).ok(),
        Value::List(List::Lazy(_)) => None,
        Value::List(list) => (list.len() <= coordinates.remaining_capacity() as u64)
            .then(|| list.iter().try_for_each(|member| add_coordinates(&member, coordinates)))?,
        _ => None,
    }
}

/// The coordinates are quicker to look at than the ruleset is to find, so they must first pass a test.
pub(super) fn locate(
    engine: &mut Engine,
    game: GameId,
    arguments: &[&Value],
    is_misere: bool,
    passes: fn(&Engine, &[i64]) -> bool,
) -> Option<LawPoint> {
    let (game, mut coordinates) = (engine.world.game(game), Coordinates::new());
    game.varying().try_for_each(|slot| add_coordinates(arguments[slot], &mut coordinates))?;
    (!coordinates.is_empty() && passes(engine, &coordinates)).then_some(())?;
    let known: Vec<Symbolic> = arguments.iter().map(|&argument| Symbolic::Known(argument.clone())).collect();
    let (ruleset, _) = Ruleset::of(game, &known)?;
    let ruleset = ruleset.in_play(is_misere).for_laws(game);
    Some(LawPoint { theory: engine.theory_id(&ruleset), coordinates })
}

/// The part as a law sees it, if it is huge or middling.
pub fn large_point(engine: &mut Engine, part: &Part, is_misere: bool) -> Option<LawPoint> {
    locate(engine, part.game.id, &part.borrowed(), is_misere, law_may_serve)
}

/// The same if a law could serve it. A heap of Nim needs none.
pub fn point_for_law(engine: &mut Engine, part: &Part, is_misere: bool) -> Option<LawPoint> {
    let passes = if engine.memo.laws().has_laws() { law_may_serve } else { is_huge };
    (part.game.id != games::NIM).then(|| locate(engine, part.game.id, &part.borrowed(), is_misere, passes))?
}

pub fn is_huge_part(engine: &mut Engine, part: &Part) -> bool {
    part.game.id != games::NIM && locate(engine, part.game.id, &part.borrowed(), false, is_huge).is_some()
}

/// The law by which a part has been valued, or found to be won or lost.
pub fn law_used_for(engine: &mut Engine, part: &Part, is_misere: bool, needed: LawOf) -> Option<LawUsed> {
    let at = point_for_law(engine, part, is_misere)?;
    let theory = &engine.memo.laws()[at.theory];
    known_law(engine, &at, needed).filter(|proved| theory.has_served(proved)).map(|proved| theory.used(proved))
}
