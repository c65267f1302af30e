//! Hands a game to a word solver, once its rules are hot and unless a kernel or threads would do better.

use std::rc::Rc;

use super::by_law::{cells_below, is_far, is_huge};
use super::question::{Asker, Choice, Offer, Question};
use super::table_filling::MAX_CELLS;
use super::{dense_fill, kernel_driver};
use crate::compile::native::solver::{Request, SolverGoal, WordSolver};
use crate::engine::memo::{ChosenSolver, FamilyId, KernelSlot};
use crate::engine::results::Technique;
use crate::engine::runtime::refusals::HOPELESS_DEPTH;
use crate::engine::settings::Strategy;
use crate::engine::state::{Engine, Routine, ThreadRole};
use crate::language::builtins::games;
use crate::language::value::{GameId, Value};
use crate::math::solve::ValueMask;
use crate::math::solve::published::Views;
use crate::math::solve::search::{Approach, without_unwinding};

#[inline(always)]
pub(super) fn by_word_solver(engine: &mut Engine, question: &Question) -> Offer {
    let game = engine.memo[question.family].game();
    let is_reduced = game.reduces.is_empty() || matches!(question.asker, Asker::Search { .. });
    let id = game.signature.id;
    if is_reduced && id != games::NIM && engine.code.is_hot(Routine::Game(id)) {
        ask_solver(engine, question, id)
    } else {
        Ok(None)
    }
}

#[inline(never)]
fn ask_solver(engine: &mut Engine, question: &Question, game: GameId) -> Offer {
    // No law speaks of a negative argument, such as -1 for "no last move", but one may cover the options. The solver
    // would search past them.
    let may_lead_to_a_law =
        |point: &[i64]| point.iter().any(|&x| x < 0) && point.iter().any(|&x| is_huge(engine, &[x]));
    if engine.search.open_count() <= 1 && question.point.is_some_and(may_lead_to_a_law) {
        return Ok(None);
    }
    let (part, wanted) = match question.asker {
        Asker::Program { .. } => (None, question.wanted),
        Asker::Search { key } => (Some(engine.part_of(key)), engine.search.innermost_wanted()),
    };
    let borrowed = part.as_ref().map(|part| part.borrowed());
    let arguments = if let Asker::Program { arguments } = question.asker {
        arguments
    } else {
        borrowed.as_deref().unwrap_or_default()
    };
    let Some(ChosenSolver { solver, is_new, frees_constants }) =
        choose_solver(engine, question, game, arguments, wanted)
    else {
        return Ok(None);
    };
    // The first position of a search says far more about the layout than one deep inside it.
    if is_new && part.is_some() && engine.search.open_count() > 1 {
        return Ok(Some(Choice::Search(Approach::Reconsider)));
    }
    // Deep play is no sign of a hopeless search while a table can hold all that lies below the position.
    let may_be_hopeless = |point: &[i64]| cells_below(point) > MAX_CELLS && is_far(engine, question.family, point);
    let most_depth = question.point.is_some_and(may_be_hopeless).then_some(HOPELESS_DEPTH);
    let is_outermost = engine.search.open_count() == usize::from(part.is_some());
    let request = Request { arguments, wanted, most_depth, frees_constants, is_outermost };
    let answer = without_unwinding(engine, |engine| Ok(solver.value(engine, request)?));
    count_work(engine, question.family, &solver);
    if let Ok(Some(_)) = answer {
        engine.counters.note(game, Technique::WordSolver);
        solver.prunes().then(|| engine.counters.note(game, Technique::PrunedSearch));
    }
    solver.has_dropped_entries().then(|| engine.counters.note(game, Technique::DroppedEntries));
    solver.has_resumed().then(|| engine.counters.note(game, Technique::Cache));
    Ok(answer?.map(|answer| match answer {
        None if part.is_some() => Choice::Search(Approach::RuledOut),
        answer => Choice::Answered(answer),
    }))
}

fn choose_solver(
    engine: &mut Engine,
    question: &Question,
    game: GameId,
    arguments: &[&Value],
    wanted: ValueMask,
) -> Option<ChosenSolver> {
    let is_verifying =
        engine.settings().verify && engine.world.program().games.iter().any(|game| !game.reduces.is_empty());
    if is_verifying || game == games::DROP_OR_HOP || matches!(engine.role, ThreadRole::Helper { .. }) {
        return None;
    }
    let only_zero = wanted == ValueMask::only(0);
    let goal = goal_for(engine, game, arguments, only_zero);
    if question.point.is_some()
        && engine.memo.solvers().with_key_for(goal, arguments).is_none()
        && (kernel_driver::is_too_small(engine, question)
            || (goal == SolverGoal::Value(game) && dense_fill::suits_threads(engine, question)))
    {
        return None;
    }
    let (allowance, program) = (engine.solver_allowance(), engine.world.program());
    let make = || WordSolver::new(goal, arguments, program, allowance);
    engine.memo.solvers_mut().choose(goal, arguments, program, &make)
}

/// A solver that has values serves for outcomes too.
fn goal_for(engine: &Engine, game: GameId, arguments: &[&Value], only_zero: bool) -> SolverGoal {
    let has_values = || {
        engine
            .memo
            .solvers()
            .with_key_for(SolverGoal::Value(game), arguments)
            .is_some_and(|solver| solver.obstacle().is_none())
    };
    SolverGoal::of_game(engine.world.program(), game, only_zero && !has_values())
}

fn count_work(engine: &mut Engine, family: FamilyId, solver: &WordSolver) {
    let [positions, moves] = solver.take_work();
    engine.memo[family].count_visited(positions);
    engine.counters.add_positions(positions);
    engine.counters.add_moves(moves);
}

/// Counts what compiled code has had a game's solvers do, which the other strategies go by.
pub fn count_direct_work(engine: &mut Engine, game: GameId, arguments: &[&Value]) {
    for goal in [SolverGoal::Value(game), SolverGoal::Outcome(game)] {
        if let Some(solver) = engine.memo.solvers().latest(goal).cloned() {
            let family = engine.memo.family_of(game, arguments);
            count_work(engine, family, &solver);
        }
    }
}

/// Where compiled code is to look for parts like this one. While a kernel may yet take over, it must ask the engine.
pub fn views_for(engine: &mut Engine, game: GameId, arguments: &[&Value], only_zero: bool) -> Option<Rc<Views>> {
    let family = engine.memo.family_of(game, arguments);
    let family = &engine.memo[family];
    let solver = engine.memo.solvers().with_key_for(goal_for(engine, game, arguments, only_zero), arguments);
    let solver = solver.filter(|_| !matches!(family.kernel, KernelSlot::Ready(_)));
    solver.and_then(|solver| solver.views()).or_else(|| family.views().cloned())
}

/// Whether a solver that meets such parts should leave them to the engine.
pub fn has_better_way(engine: &mut Engine, game: GameId, arguments: &[&Value]) -> bool {
    let family = engine.memo.family_of(game, arguments);
    let point = engine.memo[family].point(arguments);
    game == games::DROP_OR_HOP
        || point.is_some_and(|point| {
            is_huge(engine, &point) || (engine.may_use(Strategy::Kernels) && kernel_driver::has_kernel(engine, family))
        })
}
