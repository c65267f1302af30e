//! The state of a running program, and the calling of its functions.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use hashbrown::{Equivalent, HashMap, HashSet};

use super::Settings;
use super::codec::Codec;
use super::crew::Crew;
use super::families::{Family, GameState};
use super::huge::LawUse;
use super::options::Building;
use super::readings::Readings;
use super::results::Stats;
use super::theories::Theories;
use super::tiers::{FunctionState, Jit};
use super::unreduced::Unreduced;
use super::verify::Roots;
use super::webs::Webs;
use crate::base::{
    Fallible, Limits, MAX_CALL_DEPTH, Problem, STACK_SEGMENT, Sources, Span, Threads, is_stack_low, with_stack,
};
use crate::compile::native::{CallArgs, Code, Environment, Unit};
use crate::language::builtins::Context;
use crate::language::check::program::{FunctionId, GlobalId, Program};
use crate::language::eval::{Host, Interpreter};
use crate::language::value::{GameId, Part, Value};
use crate::math::solve::Store;
use crate::math::solve::search::Search;
use crate::math::solve::table::{Stamps, Views};

/// A built-in in a rule may be called for every position, and would bury the results under its notes.
const MAX_NOTES_FOR_A_CALL: usize = 6;

pub struct Machine {
    pub program: Program,
    pub sources: Sources,
    pub limits: Limits,
    pub settings: Settings,
    pub(super) threads: Threads,
    pub(super) readings: Rc<RefCell<Readings>>,
    pub(super) globals: Vec<Option<Value>>,
    pub(super) functions: Vec<FunctionState>,
    pub(super) games: Vec<GameState>,
    pub(super) jit: Jit,
    pub(super) compiled: Vec<Rc<Code>>,
    call_depth: usize,

    pub(super) families: Vec<Family>,
    pub(super) codec: Codec,
    pub(super) store: Store,
    pub(super) search: Search,
    pub(super) crew: Crew,
    pub(super) webs: Webs,
    pub(super) stamps: Stamps,
    pub(super) building: Building,
    pub(super) spare_chain: Vec<GameId>,
    /// The part that a compiled mex found missing.
    pub(super) missing: Option<Part>,
    /// A mistake has been met, and is being looked for again in the order of the plain search.
    pub(super) careful: bool,
    /// The parts whose rules are waiting for an answer from the solver, outside any search.
    pub(super) consulting: HashSet<Part>,
    pub(super) roots: Roots,
    pub(super) theories: Theories,
    pub(super) law_use: LawUse,
    pub(super) unreduced: Unreduced,
    /// What the user has not been told yet.
    pub(super) notes: Vec<String>,
    /// The notes of each call of a built-in so far.
    pub(super) noted: HashMap<Span, Vec<String>>,
    /// The cells of all tables.
    pub(super) table_cells: u64,
    pub(super) positions: u64,
    pub(super) moves: u64,
}

/// Arguments as the key of a map, without a copy.
pub(super) struct Borrowed<'a>(pub &'a [&'a Value]);

impl Hash for Borrowed<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Equivalent<Box<[Value]>> for Borrowed<'_> {
    fn equivalent(&self, key: &Box<[Value]>) -> bool {
        self.0.iter().copied().eq(key.iter())
    }
}

impl Borrowed<'_> {
    pub fn to_owned(&self) -> Box<[Value]> {
        self.0.iter().map(|&value| value.clone()).collect()
    }
}

impl Machine {
    pub(super) fn new(settings: Settings, limits: Limits, readings: Rc<RefCell<Readings>>) -> Self {
        Self {
            program: Program::default(),
            sources: Sources::default(),
            limits,
            settings,
            threads: Threads::new(settings.threads),
            readings,
            globals: Vec::new(),
            functions: Vec::new(),
            games: Vec::new(),
            jit: if settings.plain { Jit::Unavailable } else { Jit::NotStarted },
            compiled: Vec::new(),
            call_depth: 0,
            families: Vec::new(),
            codec: Codec::default(),
            store: Store::default(),
            search: Search::default(),
            crew: Crew::Alone { since: 0 },
            webs: Webs::default(),
            stamps: Stamps::default(),
            building: Building::default(),
            spare_chain: Vec::new(),
            missing: None,
            careful: false,
            consulting: HashSet::new(),
            roots: Roots::default(),
            theories: Theories::default(),
            law_use: LawUse::Always,
            unreduced: Unreduced::default(),
            notes: Vec::new(),
            noted: HashMap::new(),
            table_cells: 0,
            positions: 0,
            moves: 0,
        }
    }

    /// An empty machine with the same limits, threads and files.
    pub(super) fn sibling(&self, settings: Settings) -> Self {
        Self { threads: self.threads.clone(), ..Self::new(settings, self.limits.clone(), self.readings.clone()) }
    }

    /// Takes on a program that extends the present one.
    pub(super) fn extend(&mut self, program: Program) {
        self.program = program;
        self.globals.resize(self.program.global_types.len(), None);
        self.functions.resize_with(self.program.functions.len(), FunctionState::default);
        for game in &self.program.games[self.games.len()..] {
            self.games.push(GameState::new(game, self.settings));
        }
        let may_draw = super::endings::games_that_may_draw(&self.program);
        self.games.iter_mut().zip(may_draw).for_each(|(state, may_draw)| state.may_draw = may_draw);
    }

    pub(super) fn count_positions(&mut self, count: u64) {
        self.positions += count;
        self.limits.set_positions(self.positions);
    }

    pub fn stats(&self) -> Stats {
        let games = self.program.games.iter().zip(&self.games).filter(|(_, state)| !state.paths.is_empty());
        Stats {
            positions: self.positions,
            moves: self.moves,
            elapsed: self.limits.elapsed(),
            peak_memory: self.limits.peak_memory(),
            paths: games.map(|(game, state)| (game.signature.name.to_string(), state.paths.names())).collect(),
        }
    }

    /// Runs `work` one level of calls deeper.
    #[inline]
    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.call_depth == MAX_CALL_DEPTH {
            return Err(too_deep());
        }
        self.limits.poll()?;
        if is_stack_low() {
            self.limits.reserve(2, STACK_SEGMENT)?;
        }
        self.call_depth += 1;
        let result = with_stack(|| work(self));
        self.call_depth -= 1;
        result
    }

    fn run_function(&mut self, id: FunctionId, arguments: &[&Value]) -> Fallible<Value> {
        if let Some(code) =
            self.code(|this| &mut this.functions[id.0].tiers, 0, |p| Unit::Function(p.function(id).clone()))
        {
            let mut exchange = CallArgs::default();
            return code.run(self, arguments, &mut exchange).map(|_| exchange.result);
        }
        self.interpret_function(id, arguments).unwrap_or_else(|| self.run_function(id, arguments))
    }

    /// `None` if it has grown hot on the way.
    #[inline(never)]
    fn interpret_function(&mut self, id: FunctionId, arguments: &[&Value]) -> Option<Fallible<Value>> {
        let function = self.program.function(id).clone();
        self.interpret(
            |this| &mut this.functions[id.0].tiers,
            arguments,
            function.slots,
            |run| run.eval(&function.body),
        )
    }

    /// An interpreter with no limit on its steps.
    pub(super) fn interpreter(&mut self, arguments: &[&Value], slots: usize) -> Interpreter<'_, Machine> {
        Interpreter::new(self, arguments, slots)
    }
}

#[cold]
fn too_deep() -> Problem {
    Problem::limit(format!("calls are nested too deep: more than {MAX_CALL_DEPTH} levels"))
        .help("check that the recursion reaches a case that stops")
}

impl Host for Machine {
    fn global(&self, id: GlobalId) -> &Value {
        self.global_value(id)
    }

    fn call(&mut self, id: FunctionId, arguments: &[&Value]) -> Fallible<Value> {
        let remembers = self.program.function(id).remembers;
        if remembers && let Some(result) = self.functions[id.0].results.get(&Borrowed(arguments)) {
            return Ok(result.clone());
        }
        let result = self.deeper(|this| this.run_function(id, arguments))?;
        if remembers {
            let results = &mut self.functions[id.0].results;
            self.limits.grow(results, 1)?;
            results.insert(Borrowed(arguments).to_owned(), result.clone());
        }
        Ok(result)
    }
}

impl Context for Machine {
    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn note(&mut self, place: Span, text: String) {
        let earlier = self.noted.entry(place).or_default();
        if earlier.len() < MAX_NOTES_FOR_A_CALL && !earlier.contains(&text) {
            earlier.push(text.clone());
            self.notes.push(text);
        }
    }

    fn read(&mut self, path: &Value, place: Span) -> Fallible<Value> {
        self.readings.borrow_mut().read(path, place, &self.sources)
    }
}

impl Environment for Machine {
    fn program(&self) -> &Program {
        &self.program
    }

    fn global_value(&self, id: GlobalId) -> &Value {
        self.globals[id.0].as_ref().expect("the checker refuses a `let` that is used before its line")
    }

    fn stop_flag(&self) -> &Limits {
        &self.limits
    }

    fn shared_views(&self, game: GameId) -> Option<Rc<Views>> {
        self.games[game.index()].shared_views.clone()
    }

    fn counts_moves(&self) -> bool {
        self.settings.count_moves
    }
}
