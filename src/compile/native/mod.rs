//! The lowered program as machine code, by Cranelift.
//!
//! Ints, tuples, masks and short lists live in registers or on the stack. Any other value lives in a slot of the call's
//! frame, and generated code holds only a pointer to it; so that code never counts references, and leaving it early
//! leaks nothing. It has no error messages of its own: where an inline check fails, a `Unit` runs the interpreter's
//! version of that one operation and passes its error on, and a word solver leaves the whole question to the general
//! path.
#![allow(unsafe_code)]

mod code;
#[cfg(feature = "native")]
mod generator;
pub mod solver;

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

pub use code::{AskedRange, Code, MexInput, MexOutcome, MexRun, PureCode, WHOLE_LOOP};
#[cfg(feature = "native")]
pub use generator::Compiler;

use crate::base::{Haltable, Span};
use crate::compile::ir::Definitions;
use crate::language::check::program::{Clause, Function, FunctionId, Game, Slot};
use crate::language::eval::{Flow, Host};
use crate::language::value::{GameId, Position, Value};
use crate::math::solve::PartValue;
use crate::math::solve::published::Views;
use crate::math::solve::search::Answer;

/// What generated code needs from the engine, beyond what the interpreter does.
pub trait Runtime: Host + Any {
    /// Adds to the option that is being built.
    fn add_part(&mut self, game: GameId, arguments: &[&Value], copies: u64) -> Haltable<()>;
    fn add_position(&mut self, position: &Position, copies: u64) -> Haltable<()>;
    /// Breaks if no further option is needed.
    fn end_option(&mut self) -> Flow;
    /// Adds an option of one part and ends it, in one call.
    fn add_option(&mut self, game: GameId, arguments: &[&Value]) -> Flow;
    /// The value of a part, if it is in a table. This must not search, since the caller has a table pinned.
    fn peek(&mut self, game: GameId, arguments: &[&Value]) -> Option<PartValue>;
    /// The value of a part that cannot be a draw. With `only_zero`, it may give `None` for any value but 0.
    fn value_of_part(&mut self, game: GameId, arguments: &[&Value], only_zero: bool) -> Haltable<Answer>;
    /// Where the answers for parts like this one, which has just been asked about, can be read.
    fn game_views(&mut self, game: GameId, arguments: &[&Value], only_zero: bool) -> Option<Rc<Views>>;
    fn function_views(&mut self, function: FunctionId, arguments: &[&Value]) -> Option<Rc<Views>>;
}

/// What the compiler may know about the running program.
pub trait Environment: Definitions {
    /// The layout of a game's one table. It is `None` if the game has no table, or several.
    fn shared_views(&self, game: GameId) -> Option<Rc<Views>>;
    fn may_draw(&self, game: GameId) -> bool;
    fn counts_moves(&self) -> bool;
}

/// A piece of the program that is compiled as one function.
#[derive(Clone)]
pub enum Unit {
    Function {
        id: FunctionId,
        function: Arc<Function>,
        /// The arguments that every call of this code has.
        constants: Vec<Option<Value>>,
    },
    /// Hands every option to the runtime.
    Moves(Arc<Game>),
    /// Hands the parts of the first `reduce` that applies to the runtime.
    Reduce { game: Arc<Game>, exact_only: bool },
    /// Stamps the value of every option, from a table with cells of `1 << shift` bytes. It never searches and reports
    /// no mistake: it leaves at the first option that is not on record, and gives up at a case that it cannot handle.
    Mex { game: Arc<Game>, shift: u32, rules: MexRules },
    /// Runs a command's clauses, and hands over the locals in `bound` for each case.
    Cases { clauses: Arc<[Clause]>, bound: Vec<Slot> },
}

/// The rules that a mex runs, by their places in the game.
#[derive(Clone)]
pub enum MexRules {
    These(Vec<usize>),
    /// If the first loop of this rule counts up by one, it keeps within `MexInput::window`.
    Windowed(usize),
}

/// Why a unit is left to the interpreter.
#[derive(Debug)]
pub enum CompileError {
    /// Compiling it would take longer than interpreting it.
    TooLarge,
    /// A number was needed where the type is another. That is a bug in the checker or the generator.
    UnexpectedType,
    /// Cranelift has refused the function, or the system has refused executable memory.
    Refused,
    /// A word solver cannot take this position apart as it is written.
    BuiltPosition(Span),
}

/// A build without the feature `native` has no compiler.
#[cfg(not(feature = "native"))]
pub enum Compiler {}

#[cfg(not(feature = "native"))]
impl Compiler {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn compile(&mut self, _: &Unit, _: &dyn Environment) -> Result<Code, CompileError> {
        match *self {}
    }

    pub fn compile_solver(
        &mut self,
        _: &solver::Blueprint,
        _: &dyn Environment,
    ) -> Result<solver::SolverCode, CompileError> {
        match *self {}
    }
}
