//! Hunts for the law of a huge position, and decides for how long.
//!
//! No one can tell beforehand whether a hunt or a search will end sooner. So the two take turns, each for as long as the
//! other has had, and the turns grow. Whichever ends first has then cost only a few times its own work.

use std::time::Duration;

use super::by_law::{apply_law, cells_below, is_far, is_huge, known_law, refuse_hopeless_line};
use super::question::{Asker, Choice, Offer, Question};
use super::search::ask_part;
use crate::base::{Cause, Fallible};
use crate::engine::memo::{FamilyId, HuntTurn};
use crate::engine::results::LawOf;
use crate::engine::state::Engine;
use crate::engine::theory::{self, unless_it_fails};
use crate::language::value::Value;
use crate::math::solve::search::{Answer, without_unwinding};

/// A search that fills the box below a position takes at least this long for each cell.
const NANOS_PER_CELL: u64 = 10;

#[inline(always)]
pub(super) fn for_huge(engine: &mut Engine, question: &Question) -> Offer {
    match question.point {
        Some(point) if is_huge(engine, point) => hunt_and_apply(engine, question, point),
        _ => Ok(None),
    }
}

#[inline]
fn hunt_and_apply(engine: &mut Engine, question: &Question, point: &[i64]) -> Offer {
    let family = question.family;
    // A table that is asked in rising order never gets this far ahead of the positions that are solved.
    let is_leap = point.iter().any(|&x| x as u64 / 3 * 2 > engine.memo[family].positions_done());
    let is_far_in_search = matches!(question.asker, Asker::Search { .. }) && is_far(engine, family, point);
    if let Asker::Program { arguments } = question.asker
        && is_leap
        && let Some(answer) = hunt_or_search(engine, question, point, arguments)?
    {
        return Ok(Some(Choice::Answered(answer)));
    }
    if is_far_in_search && prepare_hunt(engine, family, point, LawOf::Values) {
        hunt(engine, family, point, LawOf::Values)?;
    }
    let choice = if engine.memo.laws().has_laws() { apply_law(engine, question, point)? } else { None };
    if is_far_in_search && choice.is_none() {
        refuse_hopeless_line(engine, family, point)?;
    }
    Ok(choice)
}

/// Looks for a law of the values and then, if that is all that is `needed`, for one of the lost positions.
pub fn hunt(engine: &mut Engine, family: FamilyId, point: &[i64], needed: LawOf) -> Fallible<()> {
    let id = engine.memo.theory_of(family);
    engine.memo.laws_mut()[id].look_as_far_as(point[0] as usize);
    if unless_it_fails(engine, |engine| theory::law(engine, id, LawOf::Values))?.is_none() && needed == LawOf::Losses {
        unless_it_fails(engine, |engine| theory::law(engine, id, LawOf::Losses))?;
    }
    Ok(())
}

/// Lets the search for a period go as far as this point, and tells whether a hunt could then bring a law for it.
fn prepare_hunt(engine: &mut Engine, family: FamilyId, point: &[i64], needed: LawOf) -> bool {
    let id = engine.memo.theory_of(family);
    engine.memo.laws_mut()[id].look_as_far_as(point[0] as usize);
    engine.memo[family].hunt.may_hunt()
        && engine.memo.laws()[id].has_untried_law(needed)
        && known_law(engine, family, point, needed).is_none()
}

/// Takes turns until the hunt has ended, with a law or without, or until search has given the answer.
#[cold]
fn hunt_or_search(
    engine: &mut Engine,
    question: &Question,
    point: &[i64],
    arguments: &[&Value],
) -> Fallible<Option<Answer>> {
    let (limits, family, needed) = (engine.limits.clone(), question.family, question.needed_law());
    let (game, first_hunt) = (engine.memo[family].game_id(), engine.settings().first_hunt);
    let filling = Duration::from_nanos(cells_below(point).saturating_mul(NANOS_PER_CELL));
    while prepare_hunt(engine, family, point, needed) {
        let started = limits.now();
        match engine.memo[family].hunt.begin_turn(first_hunt, filling) {
            HuntTurn::Hunt(turn) => match limits.attempt(turn, || hunt(engine, family, point, needed)) {
                Ok(Some(())) => break,
                Ok(None) => engine.memo[family].hunt.end_turn(limits.now() - started),
                Err(_) => limits.poll().map(|()| engine.memo[family].hunt.give_up())?,
            },
            HuntTurn::Search(turn) => {
                let search = |engine: &mut Engine| ask_part(engine, game, arguments, question.wanted);
                let answer = limits.attempt(turn, || without_unwinding(engine, search));
                let least = if let Ok(None) = answer { turn } else { Duration::ZERO };
                engine.memo[family].hunt.end_turn(least.max(limits.now() - started));
                match answer {
                    Ok(None) => {}
                    // Search cannot get there, so a law is the only hope.
                    Err(problem) if problem.cause == Cause::Limit => {
                        return hunt(engine, family, point, needed).map(|()| None);
                    }
                    answer => return answer,
                }
            }
        }
    }
    Ok(None)
}
