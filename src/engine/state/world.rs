//! The program that is running: its text, its definitions, the values of its `let`s, and the files that it has read.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::files::FileCache;
use crate::base::{Place, Source, SourceId, Sources, Span};
use crate::compile::analysis::games_that_may_draw;
use crate::language::builtins::games;
use crate::language::check::program::{Definition, Expr, Game, GlobalId, Kind, Program};
use crate::language::value::{GameId, Position, Value};

/// A clone shares the files, so that all engines of a run see one text of each.
#[derive(Clone)]
pub struct World {
    program: Program,
    sources: Sources,
    globals: Vec<Option<Value>>,
    /// These are kept because a `let` that asked the solver is worked out again by the moves alone.
    definitions: HashMap<GlobalId, Arc<Definition>>,
    may_draw: Vec<bool>,
    files: Rc<RefCell<FileCache>>,
}

/// All that some code can come to use.
#[derive(Default)]
pub struct Footprint {
    pub globals: BTreeSet<GlobalId>,
    pub asks_solver: bool,
    pub reduces: Vec<Place>,
    /// Where each game, function and `let` is written.
    pub declarations: Vec<Span>,
}

impl World {
    pub fn new(files: FileCache) -> Self {
        let (program, sources, globals, definitions, may_draw) = Default::default();
        Self { program, sources, globals, definitions, may_draw, files: Rc::new(RefCell::new(files)) }
    }

    /// A world with the same files, and no program.
    pub(super) fn emptied(&self) -> Self {
        Self { files: self.files.clone(), ..Self::new(FileCache::new(None)) }
    }

    /// Prepares a copy that another thread can take.
    pub fn for_helper(&self) -> impl FnOnce() -> World + Send + use<> {
        let (World { program, sources, globals, definitions, may_draw, .. }, texts) =
            (self.clone(), self.files().texts());
        move || World { program, sources, globals, definitions, may_draw, ..World::new(texts.into()) }
    }

    pub(super) fn extend(&mut self, program: Program) {
        self.globals.resize(program.global_types.len(), None);
        (self.may_draw, self.program) = (games_that_may_draw(&program), program);
    }

    /// Takes on the program of another world, less its `reduce` rules.
    pub(super) fn follow_without_reduces(&mut self, other: &World) {
        let mut program = other.program.clone();
        for (index, game) in program.games.iter_mut().enumerate().filter(|(_, game)| !game.reduces.is_empty()) {
            let without_reduces = || Arc::new(Game { reduces: Vec::new(), ..Game::clone(game) });
            *game = self.program.games.get(index).cloned().unwrap_or_else(without_reduces);
        }
        self.extend(program);
        self.sources = other.sources.clone();
    }

    #[inline]
    pub fn program(&self) -> &Program {
        &self.program
    }

    #[inline]
    pub fn game(&self, id: GameId) -> &Arc<Game> {
        self.program.game(id)
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn add_source(&mut self, source: Source) -> SourceId {
        self.sources.add(source)
    }

    pub fn add_whole_source(&mut self, source: Source) -> Span {
        self.sources.add_whole(source)
    }

    pub fn files(&self) -> RefMut<'_, FileCache> {
        self.files.borrow_mut()
    }

    #[inline]
    pub fn global(&self, id: GlobalId) -> &Value {
        self.global_if_set(id).expect("the checker refuses a `let` that is used before its line")
    }

    #[inline]
    pub fn global_if_set(&self, id: GlobalId) -> Option<&Value> {
        self.globals[id.0].as_ref()
    }

    pub fn definition(&self, id: GlobalId) -> Option<&Arc<Definition>> {
        self.definitions.get(&id)
    }

    pub fn define(&mut self, id: GlobalId, definition: Arc<Definition>, value: Value) {
        self.globals[id.0] = Some(value);
        self.definitions.insert(id, definition);
    }

    /// Whether play from a game might reach a loopy one, so that it is left to retrograde analysis.
    #[inline]
    pub fn game_may_draw(&self, game: GameId) -> bool {
        self.may_draw[game.index()]
    }

    pub fn may_draw(&self, position: &Position) -> bool {
        position.runs().iter().any(|run| self.game_may_draw(run.part.game.id))
    }

    pub fn footprint<'a>(&'a self, code: impl IntoIterator<Item = &'a Expr>) -> Footprint {
        self.footprint_from(code.into_iter().collect(), BTreeSet::new())
    }

    /// The text of all that the code uses of the user's own, in the order in which it is written.
    pub fn rules_of<'a>(&'a self, code: impl IntoIterator<Item = &'a Expr>) -> String {
        let own = self.footprint(code).declarations.into_iter().filter(|span| span.source != games::SOURCE);
        own.sorted_by_key(|span| span.start).map(|span| self.sources.text(span).trim_end()).join("\n")
    }

    /// A game that is given a position can come to use any other.
    pub fn footprint_of_game(&self, game: GameId) -> Footprint {
        let all = self.program.games.iter().filter(|game| game.stands_in_for.is_none()).map(|game| game.signature.id);
        let is_given_position = self.game(game).signature.parameters.iter().any(|own| own.ty.holds_position());
        self.footprint_from(Vec::new(), all.filter(|&other| other == game || is_given_position).collect())
    }

    fn footprint_from<'a>(&'a self, mut pending: Vec<&'a Expr>, mut games: BTreeSet<GameId>) -> Footprint {
        let (mut found, mut functions) = (Footprint::default(), HashSet::new());
        let rules = |game: GameId| self.game(game).expressions();
        pending.extend(games.iter().copied().flat_map(rules));
        while let Some(code) = pending.pop() {
            code.visit(&mut |expr| match &*expr.kind {
                Kind::Part(game, _) if games.insert(game.id) => pending.extend(rules(game.id)),
                Kind::Call(id, _) if functions.insert(*id) => pending.push(&self.program.function(*id).body),
                Kind::Global(id) if found.globals.insert(*id) => {
                    pending.extend(self.definition(*id).map(|definition| &definition.value));
                }
                Kind::Builtin(builtin, _) => found.asks_solver |= builtin.role.calls_solver(),
                _ => {}
            });
        }
        let reduces = games.iter().flat_map(|&game| &self.game(game).reduces);
        let of_functions = functions.iter().filter_map(|&id| self.program.function(id).declaration);
        let of_globals = found.globals.iter().filter_map(|&id| Some(self.definition(id)?.declaration));
        found.declarations =
            games.iter().map(|&game| self.game(game).declaration).chain(of_functions).chain(of_globals).collect();
        Footprint { reduces: reduces.map(|rule| self.sources.place(rule.span)).collect(), ..found }
    }
}
