//! When to compile. Each function and game is interpreted until it has taken about as long as compiling would; a call
//! that is under way at that point is started again, which is safe because evaluation has no effects.

use std::rc::Rc;

use hashbrown::HashMap;

use super::Machine;
use crate::base::Fallible;
use crate::compile::native::{Code, Compiler, Unit};
use crate::language::check::program::Program;
use crate::language::eval::Interpreter;
use crate::language::value::Value;

/// A call costs about as much as this many steps of a loop.
const STEPS_PER_CALL: u64 = 4;

pub(super) enum Jit {
    NotStarted,
    Ready(Box<Compiler>),
    Unavailable,
}

#[derive(Default)]
pub(super) struct FunctionState {
    pub tiers: Tiers,
    pub results: HashMap<Box<[Value]>, Value>,
}

/// The units of one function or game, by a small index.
#[derive(Default)]
pub(super) struct Tiers {
    steps: u64,
    /// `Some(None)` for a unit that could not be compiled.
    units: Vec<Option<Option<Rc<Code>>>>,
}

impl Tiers {
    /// Ends the warming up.
    pub fn heat(&mut self) {
        self.steps = self.steps.max(u32::MAX.into());
    }
}

impl Machine {
    /// The compiled unit, once its function or game is hot.
    #[inline]
    pub(super) fn code(
        &mut self,
        tiers: impl Fn(&mut Self) -> &mut Tiers,
        index: usize,
        unit: impl FnOnce(&Program) -> Unit,
    ) -> Option<Rc<Code>> {
        if let Some(Some(known)) = tiers(self).units.get(index) {
            return known.clone();
        }
        if tiers(self).steps < self.settings.warm_up {
            return None;
        }
        let code = self.compile(&unit(&self.program));
        let units = &mut tiers(self).units;
        units.resize(units.len().max(index + 1), None);
        units[index] = Some(code.clone());
        code
    }

    #[cold]
    pub(super) fn compile(&mut self, unit: &Unit) -> Option<Rc<Code>> {
        let mut compiler = match std::mem::replace(&mut self.jit, Jit::Unavailable) {
            Jit::NotStarted => Box::new(Compiler::new()?),
            Jit::Ready(compiler) => compiler,
            Jit::Unavailable => return None,
        };
        // The compiler's own frames are large, and this may be deep inside a search.
        let code = stacker::maybe_grow(4 << 20, 8 << 20, || compiler.compile(unit, self));
        self.jit = Jit::Ready(compiler);
        let code = Rc::new(code?);
        self.compiled.push(code.clone());
        Some(code)
    }

    /// Runs `work` in the interpreter. Gives `None` if the code grew hot on the way, and is to be run compiled.
    pub(super) fn interpret<T>(
        &mut self,
        tiers: impl Fn(&mut Self) -> &mut Tiers,
        arguments: &[&Value],
        slots: usize,
        work: impl FnOnce(&mut Interpreter<Machine>) -> Fallible<T>,
    ) -> Option<Fallible<T>> {
        let left = self.settings.warm_up.checked_sub(tiers(self).steps).filter(|&left| left > 0);
        let fuel = left.filter(|_| !matches!(self.jit, Jit::Unavailable)).unwrap_or(u64::MAX);
        tiers(self).steps += STEPS_PER_CALL;
        let mut interpreter = self.interpreter(arguments, slots);
        interpreter.fuel = fuel;
        let result = work(&mut interpreter);
        let left = interpreter.fuel;
        tiers(self).steps += fuel - left;
        (left > 0).then_some(result)
    }

    /// Frees the lists that compiled code has kept for its next call.
    pub(super) fn release_frames(&mut self) {
        self.compiled.iter().for_each(|code| code.release_frames());
    }
}
