//! The calls that are under way, so that endless recursion ends in an error.

use hashbrown::HashSet;

use crate::base::{Fallible, IS_STACK_FIXED, Problem};
use crate::language::check::program::FunctionId;
use crate::language::value::{Part, brief};

/// Each fresh stack in a browser takes some room on the first, which holds about 150 of them.
const MAX_CALL_DEPTH: usize = if IS_STACK_FIXED { 20_000 } else { 1_500_000 };
const MAX_NESTED_THEORIES: usize = 16;

#[derive(Default)]
pub struct CallStack {
    depth: usize,
    /// The number of games whose rules or laws are being read, each for the sake of the one before.
    open_theories: usize,
    /// The parts whose rules are waiting for an answer from the solver, outside any search.
    waiting: HashSet<Part>,
    /// For each function, whether the interpreter is in a call of it that will start again once the function is hot.
    interpreting: Vec<bool>,
}

impl CallStack {
    #[inline]
    pub fn enter(&mut self) -> Fallible<()> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        Ok(())
    }

    #[inline]
    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    #[inline]
    pub fn is_interpreting(&self, function: FunctionId) -> bool {
        self.interpreting.get(function.0) == Some(&true)
    }

    /// Returns what it was before.
    pub fn set_interpreting(&mut self, function: FunctionId, is_interpreting: bool) -> bool {
        self.interpreting.resize(self.interpreting.len().max(function.0 + 1), false);
        std::mem::replace(&mut self.interpreting[function.0], is_interpreting)
    }

    /// Returns false if theories are nested too deep.
    pub fn enter_theory(&mut self) -> bool {
        let has_room = self.open_theories < MAX_NESTED_THEORIES;
        self.open_theories += usize::from(has_room);
        has_room
    }

    pub fn leave_theory(&mut self) {
        self.open_theories -= 1;
    }

    pub fn start_waiting(&mut self, part: &Part) -> Fallible<()> {
        if self.waiting.insert(part.clone()) {
            return Ok(());
        }
        Err(Problem::mistake(format!("the rules of {} need their own answer", brief(part)))
            .help("a rule may ask the solver only about positions that are nearer to the end"))
    }

    /// Returns whether the part was waiting.
    pub fn stop_waiting(&mut self, part: &Part) -> bool {
        self.waiting.remove(part)
    }
}

#[cold]
fn too_deep() -> Problem {
    Problem::limit(format!("calls are nested too deep: more than {MAX_CALL_DEPTH} levels"))
        .help("check that the recursion reaches a case that stops")
}
