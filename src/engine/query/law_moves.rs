//! Decides when the moves of a large part are chosen by formulas, and not tried one by one.

use std::sync::Arc;

use itertools::Itertools;

use super::chosen_moves::{Branch, Choosing, ChosenMoves};
use crate::base::{Cause, Fallible, Problem};
use crate::compile::analysis::MoveShape;
use crate::engine::results::{LawOf, Technique};
use crate::engine::state::Engine;
use crate::engine::strategy::by_law::{is_huge, known_law, law_may_serve, point_for_law};
use crate::engine::strategy::law_hunt::hunt;
use crate::engine::theory::{formulas_of, rule_out, shapes_of, unless_it_fails};
use crate::language::value::{Part, Value, brief};
use crate::math::laws::decide::Prover;
use crate::math::laws::induction::Law;
use crate::math::laws::term::{Term, all, number};

/// A loop is simply run if the least huge heap has this many stones for each of its steps.
const STONES_PER_TRIED_STEP: i64 = 8;
/// A rule has many moves if it takes this many steps for each of those stones.
const MANY_STEPS_PER_STONE: i128 = 10;

/// The moves of a large part to the value `target`, by a law. `None` leaves them to be tried one by one.
pub(super) fn moves_by_law(engine: &mut Engine, part: &Part, target: u64) -> Fallible<Option<Arc<ChosenMoves>>> {
    let Some((family, point)) = point_for_law(engine, part) else { return Ok(None) };
    let (theory, own, is_huge) = (engine.memo.theory_of(family), terms(&point), is_huge(engine, &point));
    let needed = if target == 0 { LawOf::Losses } else { LawOf::Values };
    let known = known_law(engine, family, &point, needed);
    if known.is_none() && !is_huge {
        return Ok(None);
    }
    let Some(shapes) = unless_it_fails(engine, |engine| shapes_of(engine, theory))? else { return Ok(None) };
    let has_many_moves = has_many_moves(engine, &shapes.moves, &own);
    // The value may have come from a `reduce`, and yet the moves are too many to try.
    if known.is_none() && has_many_moves && is_huge {
        hunt(engine, family, &point, needed)?;
    }
    let Some(proved) = known_law(engine, family, &point, needed).filter(|_| is_huge || has_many_moves) else {
        return Ok(None);
    };
    let Some(rules) = unless_it_fails(engine, |engine| formulas_of(engine, theory))? else { return Ok(None) };
    let mut branches = Vec::new();
    for (moves, shape) in rules.moves.iter().zip(&shapes.moves) {
        let wins = match (&proved.law, &moves.parts[..]) {
            (Law::Values(law), _) => moves.value(law).equals(&number(target)),
            (Law::Lost(lost), [only]) => lost.at(only),
            (Law::Lost(_), _) => moves.value(&number(0)).equals(&number(0)),
        };
        branches.extend(Branch::of(shape, &moves.guard, &wins, &own));
    }
    let method = Choosing { max_tried: max_tried(engine), period: proved.period(), limits: &engine.limits };
    match ChosenMoves::new(&branches, &method) {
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

/// All the moves of a part that has too many to list, if its rules can be read as formulas.
pub(super) fn moves_by_formula(engine: &mut Engine, part: &Part) -> Fallible<Option<Arc<ChosenMoves>>> {
    let family = engine.memo.family_of(part.game.id, &part.borrowed());
    let changing = engine.memo[family].varying().iter().map(|&slot| &part.arguments[slot]);
    let point: Option<Vec<i64>> = changing.map(|own| if let Value::Int(n) = own { Some(*n) } else { None }).collect();
    let Some(point) = point.filter(|point| law_may_serve(engine, point)) else {
        return Ok(None);
    };
    let (theory, own, limits) = (engine.memo.theory_of(family), terms(&point), engine.limits.clone());
    let Some(shapes) = unless_it_fails(engine, |engine| shapes_of(engine, theory))? else { return Ok(None) };
    let asks_solver = |shape: &MoveShape| !shape.guard.games().is_empty();
    if !has_many_moves(engine, &shapes.moves, &own) || shapes.moves.iter().any(asks_solver) {
        return Ok(None);
    }
    unless_it_fails(engine, |engine| {
        let here = all(own.iter().zip(0..).map(|(value, var)| Term::Var(var).equals(value)));
        rule_out(engine, &shapes.hazards, &here, &mut Prover::new(&limits))?;
        let branches = shapes.moves.iter().flat_map(|shape| Branch::of(shape, &shape.guard, &all([]), &own));
        let method = Choosing { max_tried: max_tried(engine), period: None, limits: &limits };
        ChosenMoves::new(&branches.collect_vec(), &method).map(Arc::new)
    })
}

fn max_tried(engine: &Engine) -> i128 {
    i128::from(engine.settings().huge / STONES_PER_TRIED_STEP)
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
