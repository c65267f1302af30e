//! Decides when the moves of a large part are chosen by formulas, and not tried one by one.

use std::sync::Arc;

use itertools::Itertools;

use super::chosen_moves::{Branch, Choosing, ChosenMoves};
use crate::base::{Cause, Fallible, Problem};
use crate::compile::analysis::{MoveShape, RestrictedTake};
use crate::engine::results::{LawOf, ProofMethod, ProvedLaw, Technique};
use crate::engine::state::Engine;
use crate::engine::strategy::by_law::{is_huge, known_law, large_point, point_for_law};
use crate::engine::strategy::law_hunt::hunt;
use crate::engine::theory::{formulas_of, rule_out, shapes_of, unless_it_fails};
use crate::language::value::{Part, brief};
use crate::math::laws::automata::Prover;
use crate::math::laws::induction::Law;
use crate::math::laws::periodicity::Period;
use crate::math::laws::term::{Claim, Term, all, any, number};

/// A loop is simply run if the least huge heap has this many stones for each of its steps.
const STONES_PER_TRIED_STEP: i64 = 8;
/// A rule has many moves if it takes this many steps for each of those stones.
const MANY_STEPS_PER_STONE: i128 = 10;

/// The moves of a large part to the value `target`, by a law. `None` leaves them to be tried one by one.
pub(super) fn moves_by_law(
    engine: &mut Engine,
    part: &Part,
    is_misere: bool,
    target: u64,
) -> Fallible<Option<Arc<ChosenMoves>>> {
    let Some(at) = point_for_law(engine, part, is_misere) else { return Ok(None) };
    let (theory, own, is_huge) = (at.theory, terms(&at.coordinates), is_huge(engine, &at.coordinates));
    let needed = if target == 0 { LawOf::Losses } else { LawOf::Values };
    let known = known_law(engine, &at, needed);
    if let Some(game) = known.as_ref().and_then(|proved| proved.recurrence()).filter(|_| is_huge) {
        return move_by_recurrence(engine, game, at.coordinates[0], target).map(Some);
    }
    if known.is_none() && !is_huge {
        return Ok(None);
    }
    let Some(shapes) = unless_it_fails(engine, |engine| shapes_of(engine, theory))? else { return Ok(None) };
    let has_many_moves = has_many_moves(engine, &shapes.moves, &own);
    // The value may have come from a `reduce`, and yet the moves are too many to try.
    if known.is_none() && has_many_moves && is_huge {
        hunt(engine, &at, needed)?;
    }
    let is_of_use = |proved: &Arc<ProvedLaw>| (is_huge || has_many_moves) && proved.recurrence().is_none();
    let Some(proved) = known_law(engine, &at, needed).filter(is_of_use) else { return Ok(None) };
    let Some(rules) = unless_it_fails(engine, |engine| formulas_of(engine, theory, proved.of()))? else {
        return Ok(None);
    };
    let mut branches = Vec::new();
    for (moves, shape) in rules.moves.iter().zip(&shapes.moves) {
        let wins = match &proved.law {
            _ if let ProofMethod::Interval(take) = proved.method => {
                take.option_has_value(at.coordinates[0].into(), &moves.parts[0][0], target.into())
            }
            Law::Values(law) => moves.value(law).equals(&number(target)),
            Law::Lost(lost) => moves.reaches_loss(lost)?,
        };
        branches.extend(Branch::of(shape, &moves.guard, &wins, &own));
    }
    match choose_moves(engine, &branches, proved.period()) {
        Err(problem) if problem.cause == Cause::Limit && engine.limits.poll().is_ok() => {
            match is_huge && has_many_moves {
                true => Err(Problem::limit(format!("the winning moves of {} are out of reach", brief(part)))
                    .with_context(format!("they are too many to try, and {}", problem.message))
                    .help("its value and its winner can still be asked for")),
                false => Ok(None),
            }
        }
        moves => {
            engine.counters.note(part.game.id, Technique::ProvedLaw);
            moves.map(|moves| Some(Arc::new(moves)))
        }
    }
}

fn move_by_recurrence(engine: &Engine, game: &RestrictedTake, heap: i64, target: u64) -> Fallible<Arc<ChosenMoves>> {
    let leaves = |left: i128| game.shape.parts[0].unknowns[0].equals(&number(left));
    let left = game.nim.option_with_value(heap.into(), target.into(), &engine.limits)?;
    let branches = left.map_or_else(Vec::new, |left| Branch::of(&game.shape, &leaves(left), &all([]), &[number(heap)]));
    choose_moves(engine, &branches, None).map(Arc::new)
}

/// All the moves of a part that has too many to list, if its rules can be read as formulas.
pub(super) fn moves_by_formula(engine: &mut Engine, part: &Part) -> Fallible<Option<Arc<ChosenMoves>>> {
    moves_such_that(engine, part, &|_| all([]))
}

/// The same for just the moves whose int variables are all among these numbers.
pub(super) fn moves_with_numbers(
    engine: &mut Engine,
    part: &Part,
    numbers: &[i64],
) -> Fallible<Option<Arc<ChosenMoves>>> {
    let is_named = |variable: Term| any(numbers.iter().map(|&named| variable.equals(&number(named))));
    moves_such_that(engine, part, &|shape| all(shape.shown.iter().filter_map(|(_, value)| value.term()).map(is_named)))
}

fn moves_such_that(
    engine: &mut Engine,
    part: &Part,
    condition: &dyn Fn(&MoveShape) -> Claim,
) -> Fallible<Option<Arc<ChosenMoves>>> {
    let Some(at) = large_point(engine, part, false) else { return Ok(None) };
    let (theory, own, limits) = (at.theory, terms(&at.coordinates), engine.limits.clone());
    let Some(shapes) = unless_it_fails(engine, |engine| shapes_of(engine, theory))? else { return Ok(None) };
    let asks_solver = |shape: &MoveShape| !shape.guard.games().is_empty();
    if !has_many_moves(engine, &shapes.moves, &own) || shapes.moves.iter().any(asks_solver) {
        return Ok(None);
    }
    unless_it_fails(engine, |engine| {
        let here = all(own.iter().zip(0..).map(|(value, var)| Term::Var(var).equals(value)));
        rule_out(engine, &shapes.hazards, &here, &mut Prover::new(&limits))?;
        let branches = shapes.moves.iter().flat_map(|shape| Branch::of(shape, &shape.guard, &condition(shape), &own));
        choose_moves(engine, &branches.collect_vec(), None).map(Arc::new)
    })
}

/// `period` is that of the values which the conditions of the branches are about.
pub(super) fn choose_moves(engine: &Engine, branches: &[Branch], period: Option<Period>) -> Fallible<ChosenMoves> {
    let max_tried = i128::from(engine.settings().huge / STONES_PER_TRIED_STEP);
    ChosenMoves::new(branches, &Choosing { max_tried, period, limits: &engine.limits })
}

/// Whether some rule's loops may take far more steps than a huge heap has stones.
fn has_many_moves(engine: &Engine, shapes: &[MoveShape], own: &[Term]) -> bool {
    let most = MANY_STEPS_PER_STONE * i128::from(engine.settings().huge);
    let largest = own.iter().filter_map(|term| term.eval(&[])).max().unwrap_or(0);
    shapes.iter().any(|shape| {
        // An inner loop's bounds may depend on the outer one, and then it is taken to be as long as the heap.
        let steps = shape.loops.iter().map(|each| {
            each.high.at(own).eval(&[]).zip(each.low.at(own).eval(&[])).map_or(largest, |(high, low)| high - low + 1)
        });
        steps.fold(1, i128::saturating_mul) > most
    })
}

fn terms(point: &[i64]) -> Vec<Term> {
    point.iter().map(|&x| number(x)).collect()
}
