//! The state of a run, as parts that each own their fields. The layers above are functions on `Engine`, since rules may
//! ask the solver and the solver runs rules: either may need every part.

mod call_stack;
mod code_cache;
mod files;
mod meanings;
mod observations;
mod option_builder;
mod thread_role;
mod world;

use std::rc::Rc;

pub use code_cache::{Routine, UnitKey};
pub use files::{ChangedFile, FileCache, Files};
pub use option_builder::Reductions;
pub use thread_role::{HelperLink, ThreadRole};
pub use world::{Footprint, World};

use super::memo::{Memo, Stale};
use super::settings::{Settings, Strategies, Strategy};
use crate::base::{Limits, SaveTimer, Threads};
use crate::compile::ir::Definitions;
use crate::compile::native::solver::{Allowance, Blueprint, SolverCode};
use crate::compile::native::{Code, CompileError, Environment, Unit};
use crate::language::check::program::{FunctionId, GlobalId, Program};
use crate::language::value::{GameId, Part, Value};
use crate::math::solve::published::Views;
use crate::math::solve::search::Search;
use crate::math::solve::stamps::Stamps;
use call_stack::CallStack;
use code_cache::CodeCache;
use meanings::Meanings;
use observations::{Counters, Notes, ReduceSamples};
use option_builder::OptionBuilder;

pub struct Engine {
    pub world: World,
    pub memo: Memo,
    pub code: CodeCache,
    pub calls: CallStack,
    pub builder: OptionBuilder,
    pub search: Search,
    pub role: ThreadRole,
    pub counters: Counters,
    pub notes: Notes,
    pub reduce_samples: ReduceSamples,
    pub meanings: Meanings,
    pub save_timer: SaveTimer,
    pub limits: Limits,
    pub threads: Threads,
    settings: Settings,
    /// These are the strategies of the settings, less those that the work in hand has set aside.
    strategies: Strategies,
    stamps: Stamps,
    /// A second engine, whose games have no `reduce`. It is made when a proof first needs it.
    unreduced: Option<Box<Engine>>,
}

impl Engine {
    pub fn new(world: World, settings: Settings, limits: Limits) -> Self {
        let mut engine = Self {
            world,
            memo: Memo::default(),
            code: CodeCache::new(&settings),
            calls: CallStack::default(),
            builder: OptionBuilder::default(),
            search: Search::default(),
            role: ThreadRole::default(),
            counters: Counters::new(limits.clone()),
            notes: Notes::default(),
            reduce_samples: ReduceSamples::default(),
            meanings: Meanings::default(),
            save_timer: SaveTimer::start(&limits),
            threads: Threads::new(limits.platform(), settings.threads),
            limits,
            settings,
            strategies: settings.strategies,
            stamps: Stamps::default(),
            unreduced: None,
        };
        engine.fit_to_program();
        engine
    }

    /// Makes an engine with the same limits and threads, and with nothing on record.
    pub fn sibling(&self, world: World) -> Self {
        let settings = Settings { verify: false, ..self.settings };
        Self { threads: self.threads.clone(), ..Self::new(world, settings, self.limits.clone()) }
    }

    /// Takes on a program that extends the present one.
    pub fn extend(&mut self, program: Program) {
        self.world.extend(program);
        self.fit_to_program();
    }

    fn fit_to_program(&mut self) {
        self.memo.extend(self.world.program(), &self.settings);
        self.code.extend(self.world.program());
        self.counters.extend(self.world.program());
    }

    pub fn forget(&mut self, stale: Stale) {
        self.memo.forget(stale);
        if let Stale::AllValues = stale {
            (self.search, self.stamps, self.unreduced) = Default::default();
        }
    }

    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    #[inline]
    pub fn may_use(&self, strategy: Strategy) -> bool {
        self.strategies.has(strategy)
    }

    /// Sets some strategies aside while `work` runs.
    pub fn without<T>(&mut self, strategies: &[Strategy], work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.strategies;
        self.strategies = before.without(strategies);
        let result = work(self);
        self.strategies = before;
        result
    }

    /// Lends out the engine's stamps, since a compiled mex writes to it while it calls the engine.
    #[inline]
    pub fn with_stamps<T>(&mut self, work: impl FnOnce(&mut Self, &mut Stamps) -> T) -> T {
        let mut stamps = std::mem::take(&mut self.stamps);
        let result = work(self, &mut stamps);
        self.stamps = stamps;
        result
    }

    /// Lends out the engine whose games have no `reduce`, with the program as it is now. `keep_unreduced` takes it
    /// back.
    pub fn take_unreduced(&mut self) -> Box<Engine> {
        let mut unreduced = self.unreduced.take().unwrap_or_else(|| Box::new(self.sibling(self.world.emptied())));
        unreduced.world.follow_without_reduces(&self.world);
        unreduced.fit_to_program();
        unreduced
    }

    pub fn unreduced(&mut self) -> Option<&mut Engine> {
        self.unreduced.as_deref_mut()
    }

    pub fn keep_unreduced(&mut self, unreduced: Box<Engine>) {
        self.unreduced = Some(unreduced);
    }

    /// The compiled unit, once its function or game is hot.
    #[inline]
    pub fn compiled(&mut self, key: UnitKey) -> Option<Rc<Code>> {
        let Self { world, memo, limits, settings, .. } = self;
        self.code.get(key, &CompilerView { world, memo, limits, settings })
    }

    /// The same for a call of a function.
    #[inline]
    pub fn compiled_call(&mut self, id: FunctionId, arguments: &[&Value]) -> Option<Rc<Code>> {
        let Self { world, memo, limits, settings, .. } = self;
        self.code.for_call(id, arguments, &CompilerView { world, memo, limits, settings })
    }

    /// Compiles a unit that its caller keeps.
    pub fn compile(&mut self, unit: &Unit) -> Option<Rc<Code>> {
        let Self { world, memo, limits, settings, .. } = self;
        self.code.compile(unit, &CompilerView { world, memo, limits, settings })
    }

    pub fn compile_word_solver(&mut self, blueprint: &Blueprint) -> Result<SolverCode, CompileError> {
        let Self { world, memo, limits, settings, .. } = self;
        self.code.with_compiler(|compiler| {
            compiler.compile_solver(blueprint, &CompilerView { world, memo, limits, settings })
        })
    }

    pub fn solver_allowance(&self) -> Allowance {
        let positions_before_pruning =
            self.may_use(Strategy::PrunedSearch).then_some(self.settings.warm_up.positions_before_pruning);
        Allowance { applies_reduces: self.settings.applies_reduces, positions_before_pruning }
    }

    pub fn part_of(&self, key: &[u8]) -> Part {
        let (family, arguments) = self.memo.unpack(key, self.world.program());
        Part { game: self.memo[family].game().signature.clone(), arguments: arguments.into_iter().collect() }
    }
}

/// The parts that the compiler reads, borrowed apart from the `CodeCache` that holds it.
struct CompilerView<'a> {
    world: &'a World,
    memo: &'a Memo,
    limits: &'a Limits,
    settings: &'a Settings,
}

impl Definitions for Engine {
    fn program(&self) -> &Program {
        self.world.program()
    }

    fn global(&self, id: GlobalId) -> Option<&Value> {
        self.world.global_if_set(id)
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }
}

impl Definitions for CompilerView<'_> {
    fn program(&self) -> &Program {
        self.world.program()
    }

    fn global(&self, id: GlobalId) -> Option<&Value> {
        self.world.global_if_set(id)
    }

    fn limits(&self) -> &Limits {
        self.limits
    }
}

impl Environment for CompilerView<'_> {
    fn shared_views(&self, game: GameId) -> Option<Rc<Views>> {
        self.memo.shared_views(game)
    }

    fn may_draw(&self, game: GameId) -> bool {
        self.world.game_may_draw(game)
    }

    fn counts_moves(&self) -> bool {
        self.settings.count_moves
    }
}
