//! Runs the program's functions and rules, in the interpreter at first and compiled once they are hot. A call that is
//! under way at that point is started again, which is safe because evaluation has no effects.

pub mod options;

use super::state::{Engine, Routine, UnitKey};
use crate::base::{Fallible, Halt, Haltable, Limits, STACK_SEGMENT, Span, Unwind, is_stack_low, with_stack};
use crate::language::builtins::Context;
use crate::language::check::program::{FunctionId, GlobalId};
use crate::language::eval::{Host, Interpreter};
use crate::language::value::Value;

/// A call costs about as much as this many steps of a loop.
const STEPS_PER_CALL: u64 = 4;

impl Host for Engine {
    fn global(&self, id: GlobalId) -> &Value {
        self.world.global(id)
    }

    fn call(&mut self, id: FunctionId, arguments: &[&Value]) -> Haltable<Value> {
        let is_memoised = self.world.program().function(id).is_memoised;
        if is_memoised && let Some(result) = self.memo.function_result(id, arguments) {
            return Ok(result.clone());
        }
        let result = deeper(self, |engine| run_function(engine, id, arguments))?;
        if is_memoised {
            self.memo.keep_result(id, arguments, result.clone(), &self.limits)?;
        }
        Ok(result)
    }
}

impl Context for Engine {
    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn note(&mut self, place: Span, text: String) {
        self.notes.add_guess(place, text);
    }

    fn read(&mut self, path: &Value, place: Span) -> Fallible<Value> {
        self.world.files().read(path, place, self.world.sources())
    }
}

/// Runs `work` one level of calls deeper.
#[inline]
fn deeper<T>(engine: &mut Engine, work: impl FnOnce(&mut Engine) -> Haltable<T>) -> Haltable<T> {
    engine.limits.poll()?;
    if is_stack_low() {
        engine.limits.reserve(2, STACK_SEGMENT)?;
    }
    engine.calls.enter()?;
    let result = with_stack(|| work(engine));
    engine.calls.leave();
    result
}

fn run_function(engine: &mut Engine, id: FunctionId, arguments: &[&Value]) -> Haltable<Value> {
    match engine.compiled(UnitKey::Function(id)) {
        Some(code) => code.run_function(engine, arguments),
        None => interpret_function(engine, id, arguments),
    }
}

/// This is kept out of line, so that a deep recursion of compiled code does not pay for the interpreter's frame.
#[inline(never)]
fn interpret_function(engine: &mut Engine, id: FunctionId, arguments: &[&Value]) -> Haltable<Value> {
    let function = engine.world.program().function(id).clone();
    match interpret(engine, Routine::Function(id), arguments, function.slots, |run| run.eval(&function.body)) {
        Err(Halt::Unwind(Unwind::OutOfFuel)) => run_function(engine, id, arguments),
        result => result,
    }
}

/// Runs `work` in the interpreter. It unwinds with `OutOfFuel` if the routine grows hot on the way.
fn interpret<T>(
    engine: &mut Engine,
    routine: Routine,
    arguments: &[&Value],
    slots: usize,
    work: impl FnOnce(&mut Interpreter<Engine>) -> Haltable<T>,
) -> Haltable<T> {
    let fuel = engine.code.fuel(routine);
    engine.code.count_steps(routine, STEPS_PER_CALL);
    let mut interpreter = Interpreter::new(engine, arguments, slots);
    interpreter.fuel = fuel;
    let result = work(&mut interpreter);
    let steps = fuel - interpreter.fuel;
    engine.code.count_steps(routine, steps);
    result
}
