//! Runs the program's functions and rules, in the interpreter at first and compiled once they are hot. A call that is
//! under way at that point is started again, which is safe because evaluation has no effects.

mod calls;
pub mod merging;
pub mod options;
pub mod refusals;

use super::state::{Engine, Routine};
use crate::base::{Fallible, Haltable, Limits, STACK_SEGMENT, Span, is_stack_low, with_stack};
use crate::language::builtins::Context;
use crate::language::check::program::{FunctionId, GlobalId};
use crate::language::eval::{Host, Interpreter};
use crate::language::value::{List, Value};

/// A call costs about as much as this many steps of a loop.
const STEPS_PER_CALL: u64 = 4;
const MEMBERS_PER_STEP: u64 = 256;

impl Host for Engine {
    fn global(&self, id: GlobalId) -> Haltable<&Value> {
        Ok(self.world.global(id))
    }

    fn call(&mut self, id: FunctionId, arguments: &[&Value]) -> Haltable<Value> {
        calls::call(self, id, arguments)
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

/// Runs `work` in the interpreter. It unwinds with `OutOfFuel` if the routine grows hot on the way.
fn interpret<T>(
    engine: &mut Engine,
    routine: Routine,
    arguments: &[&Value],
    slots: usize,
    work: impl FnOnce(&mut Interpreter<Engine>) -> Haltable<T>,
) -> Haltable<T> {
    let fuel = engine.code.fuel(routine);
    // The interpreter copies a list that compiled code would change in place.
    let members: u64 = arguments
        .iter()
        .map(|argument| if let Value::List(List::Ints(_) | List::Values(_)) = argument { argument.len() } else { 0 })
        .sum();
    engine.code.count_steps(routine, STEPS_PER_CALL + members / MEMBERS_PER_STEP);
    let mut interpreter = Interpreter::new(engine, arguments, slots);
    interpreter.fuel = fuel;
    let result = work(&mut interpreter);
    let steps = fuel - interpreter.fuel;
    engine.code.count_steps(routine, steps);
    result
}
