//! Compiled code, and when to compile. Each function and game is interpreted until that has taken about as long as
//! compiling would.

use std::rc::Rc;

use crate::base::with_grown_stack;
use crate::compile::ir::handed_on_collections;
use crate::compile::native::{Code, CompileError, Compiler, Environment, MexRules, Unit};
use crate::engine::settings::Settings;
use crate::language::check::program::{FunctionId, Kind, Program, Slot};
use crate::language::value::{GameId, Value};

/// A cell of a table has one of this many widths.
const CELL_WIDTHS: usize = 3;
/// A function gets code of its own for this many choices of its collections. Each takes a millisecond or so to compile.
const MAX_SPECIALISED: usize = 4;

/// Code that warms up as a whole.
#[derive(Clone, Copy)]
pub enum Routine {
    Function(FunctionId),
    Game(GameId),
}

/// Names a `Unit` without holding it.
#[derive(Clone, Copy)]
pub enum UnitKey {
    Function(FunctionId),
    Moves(GameId),
    Reduce { game: GameId, exact_only: bool },
    Mex { game: GameId, shift: u32 },
    WindowedMex { game: GameId, rule: usize, shift: u32 },
}

impl UnitKey {
    /// Returns the routine, and a small index that is different for each of its units.
    #[inline]
    fn place(self) -> (Routine, usize) {
        match self {
            UnitKey::Function(id) => (Routine::Function(id), 0),
            UnitKey::Moves(game) => (Routine::Game(game), 0),
            UnitKey::Reduce { game, exact_only } => (Routine::Game(game), 1 + usize::from(exact_only)),
            UnitKey::Mex { game, shift } => (Routine::Game(game), 3 + shift as usize),
            UnitKey::WindowedMex { game, rule, shift } => {
                (Routine::Game(game), 3 + CELL_WIDTHS * (rule + 1) + shift as usize)
            }
        }
    }

    fn unit(self, program: &Program) -> Unit {
        let mex = |game, shift, rules| Unit::Mex { game: program.game(game).clone(), shift, rules };
        match self {
            UnitKey::Function(id) => {
                Unit::Function { id, function: program.function(id).clone(), constants: Vec::new() }
            }
            UnitKey::Moves(game) => Unit::Moves(program.game(game).clone()),
            UnitKey::Reduce { game, exact_only } => Unit::Reduce { game: program.game(game).clone(), exact_only },
            UnitKey::Mex { game, shift } => {
                mex(game, shift, MexRules::These((0..program.game(game).moves.len()).collect()))
            }
            UnitKey::WindowedMex { game, rule, shift } => mex(game, shift, MexRules::Windowed(rule)),
        }
    }
}

enum Jit {
    NotStarted,
    Ready(Box<Compiler>),
    Unavailable,
}

#[derive(Default)]
struct RoutineCode {
    interpreted_steps: u64,
    is_loop: Option<bool>,
    /// A unit that could not be compiled has `Some(None)`.
    units: Vec<Option<Option<Rc<Code>>>>,
    /// The parameters of a function for whose values it gets code of its own.
    special_slots: Option<Vec<Slot>>,
    specialised: Vec<SpecialisedCode>,
}

/// Compiled code looks straight into the table of a game or a function only if it knows the collections that belong to it.
struct SpecialisedCode {
    constants: Vec<Option<Value>>,
    code: Option<Rc<Code>>,
}

pub struct CodeCache {
    jit: Jit,
    steps_before_compiling: u64,
    functions: Vec<RoutineCode>,
    games: Vec<RoutineCode>,
    all_code: Vec<Rc<Code>>,
}

impl CodeCache {
    pub(super) fn new(settings: &Settings) -> Self {
        let jit = if settings.compiles { Jit::NotStarted } else { Jit::Unavailable };
        let (functions, games, all_code) = Default::default();
        Self { jit, steps_before_compiling: settings.warm_up.steps_before_compiling, functions, games, all_code }
    }

    pub(super) fn extend(&mut self, program: &Program) {
        self.functions.resize_with(program.functions.len(), RoutineCode::default);
        self.games.resize_with(program.games.len(), RoutineCode::default);
    }

    #[inline]
    fn of(&mut self, routine: Routine) -> &mut RoutineCode {
        match routine {
            Routine::Function(id) => &mut self.functions[id.0],
            Routine::Game(id) => &mut self.games[id.index()],
        }
    }

    #[inline]
    pub(super) fn get(&mut self, key: UnitKey, environment: &dyn Environment) -> Option<Rc<Code>> {
        let (routine, index) = key.place();
        if let Some(Some(known)) = self.of(routine).units.get(index) {
            return known.clone();
        }
        if self.of(routine).interpreted_steps < self.steps_before_compiling {
            return None;
        }
        let code = self.compile(&key.unit(environment.program()), environment);
        let units = &mut self.of(routine).units;
        units.resize(units.len().max(index + 1), None);
        units[index].insert(code).clone()
    }

    /// The code of a function for a call with these arguments.
    #[inline]
    pub(super) fn for_call(
        &mut self,
        id: FunctionId,
        arguments: &[&Value],
        environment: &dyn Environment,
    ) -> Option<Rc<Code>> {
        let may_specialise = self.functions[id.0].special_slots.as_ref().is_none_or(|slots| !slots.is_empty());
        let specialised = (may_specialise && self.is_hot(Routine::Function(id)))
            .then(|| self.specialised(id, arguments, environment));
        specialised.flatten().or_else(|| self.get(UnitKey::Function(id), environment))
    }

    #[inline(never)]
    fn specialised(&mut self, id: FunctionId, arguments: &[&Value], environment: &dyn Environment) -> Option<Rc<Code>> {
        let (function, own) = (environment.program().function(id), &mut self.functions[id.0]);
        let slots = own
            .special_slots
            .get_or_insert_with(|| if function.recursive { Vec::new() } else { handed_on_collections(function) });
        let fits = |known: &&SpecialisedCode| {
            slots
                .iter()
                .all(|&slot| known.constants[slot].as_ref().is_some_and(|own| own.is_identical(arguments[slot])))
        };
        if let Some(known) = own.specialised.iter().find(fits) {
            return known.code.clone();
        }
        // Comparing two long lists could take longer than the call, so code is only for what is known by its address.
        let has_addresses = slots.iter().all(|&slot| arguments[slot].is_identical(arguments[slot]));
        if slots.is_empty() || !has_addresses || own.specialised.len() == MAX_SPECIALISED {
            return None;
        }
        let constants: Vec<_> =
            (0..arguments.len()).map(|slot| slots.contains(&slot).then(|| arguments[slot].clone())).collect();
        let code =
            self.compile(&Unit::Function { id, function: function.clone(), constants: constants.clone() }, environment);
        self.functions[id.0].specialised.push(SpecialisedCode { constants, code: code.clone() });
        code
    }

    #[cold]
    pub(super) fn compile(&mut self, unit: &Unit, environment: &dyn Environment) -> Option<Rc<Code>> {
        let code = Rc::new(self.with_compiler(|compiler| compiler.compile(unit, environment)).ok()?);
        self.all_code.push(code.clone());
        Some(code)
    }

    pub(super) fn with_compiler<T>(
        &mut self,
        work: impl FnOnce(&mut Compiler) -> Result<T, CompileError>,
    ) -> Result<T, CompileError> {
        if let Jit::NotStarted = self.jit {
            self.jit = Compiler::new().map_or(Jit::Unavailable, |compiler| Jit::Ready(Box::new(compiler)));
        }
        let Jit::Ready(compiler) = &mut self.jit else { return Err(CompileError::Refused) };
        let compiled = with_grown_stack(|| work(compiler));
        // Users still get their answer from the interpreter, but the tests must not pass.
        debug_assert!(!matches!(compiled, Err(CompileError::UnexpectedType)), "the generator met an unexpected type");
        compiled
    }

    /// Whether a routine has been interpreted for long enough, and may be compiled.
    #[inline]
    pub fn is_hot(&self, routine: Routine) -> bool {
        self.has_warmed_up(routine) && !matches!(self.jit, Jit::Unavailable)
    }

    #[inline]
    pub fn has_warmed_up(&self, routine: Routine) -> bool {
        let code = match routine {
            Routine::Function(id) => &self.functions[id.0],
            Routine::Game(id) => &self.games[id.index()],
        };
        code.interpreted_steps >= self.steps_before_compiling
    }

    /// Whether every call that a function makes to a recursive one gives its result. Its own code is then a loop, and a word
    /// solver would gain nothing.
    pub fn is_loop(&mut self, id: FunctionId, program: &Program) -> bool {
        *self.functions[id.0].is_loop.get_or_insert_with(|| {
            let (function, mut calls) = (program.function(id), 0);
            let is_recursive = |id: FunctionId| program.function(id).recursive;
            function
                .body
                .visit(&mut |expr| calls += usize::from(matches!(*expr.kind, Kind::Call(id, _) if is_recursive(id))));
            !function.is_memoised
                && function.body.last_calls().into_iter().filter(|&id| is_recursive(id)).count() == calls
        })
    }

    /// The steps that the interpreter may take in a routine before it is started again compiled.
    pub fn fuel(&mut self, routine: Routine) -> u64 {
        match self.steps_before_compiling.saturating_sub(self.of(routine).interpreted_steps) {
            left @ 1.. if !matches!(self.jit, Jit::Unavailable) => left,
            _ => u64::MAX,
        }
    }

    pub fn count_steps(&mut self, routine: Routine, steps: u64) {
        let counted = &mut self.of(routine).interpreted_steps;
        *counted = counted.saturating_add(steps);
    }

    /// The largest value of each int that the latest code to ask about a game can ask with.
    pub fn asked_highs(&self, game: GameId) -> Vec<Option<i64>> {
        let highs = |code: &Rc<Code>| {
            let own = code.asked().iter().filter(|asked| asked.game == game).map(|asked| asked.highs.clone());
            own.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect())
        };
        self.all_code.iter().rev().find_map(highs).unwrap_or_default()
    }

    /// Frees the lists that compiled code has kept for its next call.
    pub fn release_frames(&self) {
        self.all_code.iter().for_each(|code| code.release_frames());
    }
}
