//! Calls functions: from the memo, by a word solver, compiled, or in the interpreter.

use super::{deeper, interpret};
use crate::base::{Halt, Haltable, Unwind};
use crate::compile::native::solver::{SolverGoal, WordSolver};
use crate::engine::memo::ChosenSolver;
use crate::engine::settings::Strategy;
use crate::engine::state::{Engine, Routine};
use crate::language::check::program::FunctionId;
use crate::language::eval::{Host, MAX_TAIL_CALLS, Return, too_many_tail_calls};
use crate::language::value::Value;
use crate::math::solve::search::without_unwinding;

pub(super) fn call(engine: &mut Engine, id: FunctionId, arguments: &[&Value]) -> Haltable<Value> {
    let function = engine.world.program().function(id);
    let (is_memoised, is_hot_recursion) =
        (function.is_memoised, function.recursive && engine.code.is_hot(Routine::Function(id)));
    if is_hot_recursion && let Some(result) = by_word_solver(engine, id, arguments)? {
        return Ok(result);
    }
    if is_memoised && let Some(result) = engine.memo.function_result(id, arguments) {
        return Ok(result.clone());
    }
    let result = deeper(engine, |engine| run_to_the_end(engine, id, arguments))?;
    if is_memoised {
        engine.memo.keep_result(id, arguments, result.clone(), &engine.limits)?;
    }
    Ok(result)
}

#[inline(never)]
fn by_word_solver(engine: &mut Engine, id: FunctionId, arguments: &[&Value]) -> Haltable<Option<Value>> {
    // The outermost call starts again, since each of the others would otherwise do so too, and repeat all the work
    // below it.
    if engine.calls.is_interpreting(id) && !engine.world.program().function(id).calls_solver {
        return Err(Unwind::OutOfFuel.into());
    }
    if !engine.may_use(Strategy::WordSolver) || engine.settings().verify {
        return Ok(None);
    }
    let (goal, allowance) = (SolverGoal::Function(id), engine.solver_allowance());
    if engine.code.is_loop(id, engine.world.program()) {
        return Ok(None);
    }
    let program = engine.world.program();
    let make = || WordSolver::new(goal, arguments, program, allowance);
    let Some(ChosenSolver { solver, frees_constants, .. }) =
        engine.memo.solvers_mut().choose(goal, arguments, program, &make)
    else {
        return Ok(None);
    };
    Ok(without_unwinding(engine, |engine| Ok(solver.result(engine, arguments, frees_constants)?))?)
}

/// Runs a function, and then each call that is passed on.
fn run_to_the_end(engine: &mut Engine, mut id: FunctionId, arguments: &[&Value]) -> Haltable<Value> {
    let mut ending = run(engine, id, arguments)?;
    for _ in 0..MAX_TAIL_CALLS {
        let (next, arguments) = match ending {
            Return::Value(result) => return Ok(result),
            Return::TailCall(next, arguments) => (next, arguments),
        };
        let (program, borrowed): (_, smallvec::SmallVec<[&Value; 4]>) =
            (engine.world.program(), arguments.iter().collect());
        if !program.function(id).passes_on_to(program.function(next)) {
            return engine.call(next, &borrowed);
        }
        engine.limits.poll()?;
        (id, ending) = (next, run(engine, next, &borrowed)?);
    }
    Err(too_many_tail_calls().into())
}

fn run(engine: &mut Engine, id: FunctionId, arguments: &[&Value]) -> Haltable<Return> {
    match engine.compiled_call(id, arguments) {
        Some(code) => code.run_function(engine, arguments),
        None => interpret_function(engine, id, arguments),
    }
}

/// This is kept out of line, so that a deep recursion of compiled code does not pay for the interpreter's frame.
#[inline(never)]
fn interpret_function(engine: &mut Engine, id: FunctionId, arguments: &[&Value]) -> Haltable<Return> {
    let (function, routine) = (engine.world.program().function(id).clone(), Routine::Function(id));
    // A function that could not be compiled has nothing to start again for.
    let may_restart = !engine.code.is_hot(routine);
    let was_interpreting = may_restart && engine.calls.set_interpreting(id, true);
    let ending = interpret(engine, routine, arguments, function.slots, |run| run.eval_body(&function.body));
    if may_restart {
        engine.calls.set_interpreting(id, was_interpreting);
    }
    match ending {
        // The compiler may have turned out to be missing since the fuel was given. The call must start again all the same.
        Err(Halt::Unwind(Unwind::OutOfFuel))
            if may_restart && engine.code.has_warmed_up(routine) && (!was_interpreting || function.calls_solver) =>
        {
            call(engine, id, arguments).map(Return::Value)
        }
        ending => ending,
    }
}
