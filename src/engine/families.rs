//! Where values are kept. A family is a game with a choice of the arguments that no move changes. If the others are a
//! few ints or bools, the family has a dense table, which grows for as long as it is well used; whatever lies outside a
//! table is hashed.

use std::rc::Rc;

use arrayvec::ArrayVec;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::codec::{read_int, read_natural};
use super::law_hunt::Hunt;
use super::lookahead::Pace;
use super::machine::Borrowed;
use super::sweeping::Sweeper;
use super::tiers::Tiers;
use super::{Machine, Settings};
use crate::base::Fallible;
use crate::language::builtins::games;
use crate::language::check::program::Game;
use crate::language::value::{GameId, Part, Value};
use crate::math::solve::search::Approach;
use crate::math::solve::table::{MAX_AXES, Table, Views};
use crate::math::solve::{MemoEntry, PartValue};

/// A table may have this many cells before it has shown any use, since untouched pages cost nothing.
const FREE_CELLS: u64 = 1 << 24;
const FREE_CELLS_IN_ALL: u64 = 1 << 26;
const SMALL_TABLE: u64 = 1 << 10;
/// A hashed position takes about as much memory as this many cells.
const CELLS_PER_POSITION: u64 = 32;

pub(super) type Coordinates = ArrayVec<i64, MAX_AXES>;
pub(super) type Arguments = SmallVec<[Value; 4]>;

pub(super) struct GameState {
    pub tiers: Tiers,
    /// The slots of the parameters that moves change.
    pub varying: Vec<usize>,
    /// Play from it might reach a loopy game, so it is left to retrograde analysis.
    pub may_draw: bool,
    tabled: bool,
    families: HashMap<Box<[Value]>, usize>,
    last_family: Option<usize>,
    /// The first byte of every key, if the game has one parameter and no `reduce`.
    pub key_start: Option<u8>,
    /// Those of its family, if it can only have one.
    pub shared_views: Option<Rc<Views>>,
    pub paths: Paths,
}

pub(super) struct Family {
    pub game: GameId,
    /// The arguments that no move changes.
    pub fixed: Box<[Value]>,
    pub table: Option<Table>,
    pub views: Rc<Views>,
    /// How many of its positions have been taken up one by one, and how many by kernels.
    pub visited: u64,
    pub swept: u64,
    pub sweeper: Sweeper,
    pub pace: Pace,
    pub spread: Spread,
    pub uses_law: bool,
    /// Its number among the theories, once it has one.
    pub theory: Option<usize>,
    pub hunt: Hunt,
    /// Some of its values are too large for its table, and are in the hash table instead.
    pub has_large_values: bool,
}

impl Family {
    fn new(game: GameId, fixed: Box<[Value]>, table: Option<Table>, views: Rc<Views>) -> Self {
        Self {
            game,
            fixed,
            table,
            views,
            visited: 0,
            swept: 0,
            sweeper: Sweeper::default(),
            pace: Pace::default(),
            spread: Spread::default(),
            uses_law: false,
            theory: None,
            hunt: Hunt::default(),
            has_large_values: false,
        }
    }

    pub fn publish_view(&self) {
        self.table.iter().for_each(|table| self.views.values.set(table.view()));
    }
}

/// How large a family's values are. Those of Cram and Node Kayles are nearly all below 8, and they gain most by pruning;
/// those of Chomp soon are not, and it loses by it.
#[derive(Clone, Copy, Default)]
pub(super) struct Spread {
    solved: u64,
    large: u64,
    /// The positions that have been searched in full, to find out.
    sampled: u64,
}

impl Spread {
    pub fn note(&mut self, known: MemoEntry) {
        if let MemoEntry::Solved(PartValue::Grundy(value)) = known {
            self.solved += 1;
            self.large += u64::from(value >= 10);
        }
    }

    pub fn approach(&mut self, seeks_exact_value: bool) -> Approach {
        const SAMPLE: u64 = 2000;
        let large_values = self.large > 16 + self.solved / 32;
        self.sampled += u64::from(seeks_exact_value);
        match self.sampled {
            ..SAMPLE if seeks_exact_value => Approach::Full,
            SAMPLE if seeks_exact_value && !large_values => Approach::Reconsider,
            _ => Approach::Pruned { large_values },
        }
    }
}

/// A way of solving, for `--stats`.
#[derive(Clone, Copy)]
pub(super) enum Path {
    Interpreted,
    Compiled,
    Table,
    Hashed,
    Pruned,
    Theorem,
    WholePositions,
    Retrograde,
    Law,
    Rays,
    Amounts,
    Splits,
    Reach,
    Outcomes,
    Threads,
}

#[derive(Default)]
pub(super) struct Paths(u32);

impl Paths {
    const NAMES: [&str; 15] = [
        "interpreter",
        "native code",
        "dense table",
        "hash table",
        "pruned search",
        "board theorems",
        "whole-position search",
        "retrograde analysis",
        "proved law",
        "ray kernel",
        "fixed-amount kernel",
        "split kernel",
        "reach kernel",
        "one bit a position",
        "threads",
    ];

    #[inline]
    pub fn add(&mut self, path: Path) {
        self.0 |= 1 << path as u32;
    }

    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }

    pub fn names(&self) -> Vec<&'static str> {
        Self::NAMES.into_iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1).map(|(_, name)| name).collect()
    }
}

impl GameState {
    pub fn new(game: &Game, settings: Settings) -> Self {
        let varying: Vec<usize> = (0..game.fixed.len()).filter(|&slot| !game.fixed[slot]).collect();
        let tabled = !settings.plain
            && game.signature.id != games::NIM
            && (1..=MAX_AXES).contains(&varying.len())
            && varying.iter().all(|&slot| game.signature.parameters[slot].ty.is_scalar());
        let shared_views = (tabled && varying.len() == game.fixed.len()).then(Rc::default);
        let (tiers, paths) = Default::default();
        Self {
            tiers,
            varying,
            may_draw: false,
            tabled,
            families: HashMap::new(),
            last_family: None,
            key_start: None,
            shared_views,
            paths,
        }
    }
}

impl Machine {
    #[inline(always)]
    pub(super) fn family(&mut self, game: GameId, arguments: &[&Value]) -> usize {
        let state = &self.games[game.index()];
        match state.last_family {
            Some(family) if state.varying.len() == arguments.len() => family,
            _ => self.find_family(game, arguments),
        }
    }

    fn find_family(&mut self, game: GameId, arguments: &[&Value]) -> usize {
        let state = &mut self.games[game.index()];
        let is_fixed = &self.program.game(game).fixed;
        let fixed: SmallVec<[&Value; 4]> =
            arguments.iter().zip(is_fixed).filter(|(_, fixed)| **fixed).map(|(v, _)| *v).collect();
        if let Some(last) = state.last_family.filter(|&last| self.families[last].fixed.iter().eq(fixed.iter().copied()))
        {
            return last;
        }
        let known = state.families.get(&Borrowed(&fixed)).copied();
        let family = known.unwrap_or_else(|| self.add_family(game, Borrowed(&fixed).to_owned()));
        *self.games[game.index()].last_family.insert(family)
    }

    pub(super) fn add_family(&mut self, game: GameId, fixed: Box<[Value]>) -> usize {
        let state = &mut self.games[game.index()];
        state.families.insert(fixed.clone(), self.families.len());
        let is_simple = fixed.is_empty() && state.varying.len() == 1 && self.program.game(game).reduces.is_empty();
        state.key_start = u8::try_from(self.families.len()).ok().filter(|&family| is_simple && family < 0x80);
        let table = state.tabled.then(|| Table::new(state.varying.len()));
        self.families.push(Family::new(game, fixed, table, state.shared_views.clone().unwrap_or_default()));
        self.families.len() - 1
    }

    /// The coordinates of a position in its family's table, if that has one.
    #[inline]
    pub(super) fn point(&self, family: usize, arguments: &[&Value]) -> Option<Coordinates> {
        let Family { game, table, .. } = &self.families[family];
        table.as_ref().map(|_| self.games[game.index()].varying.iter().map(|&slot| arguments[slot].scalar()).collect())
    }

    /// The family that a key starts with, and the coordinates if it has a table.
    #[inline]
    pub(super) fn locate(&self, mut key: &[u8]) -> (usize, Option<Coordinates>) {
        let family = read_natural(&mut key) as usize;
        let coordinates = || std::iter::from_fn(|| (!key.is_empty()).then(|| read_int(&mut key))).collect();
        (family, self.families[family].table.is_some().then(coordinates))
    }

    #[inline]
    pub(super) fn cell(&self, family: usize, point: Option<&[i64]>) -> Option<(&Table, usize)> {
        let table = self.families[family].table.as_ref()?;
        Some((table, table.index(point?)?))
    }

    /// Gives true if the table has moved.
    #[inline]
    pub(super) fn set_cell(&mut self, family: usize, index: usize, known: MemoEntry) -> bool {
        let moved = self.families[family].table.as_mut().is_some_and(|table| table.set(index, known));
        if moved {
            self.families[family].publish_view();
        }
        moved
    }

    /// Grows the family's table to take a point in, if that is worth the room.
    #[inline]
    pub(super) fn claim_cell(&mut self, family: usize, point: &[i64]) -> Fallible<()> {
        self.index_in_grown_table(family, point, self.families[family].visited).map(drop)
    }

    /// The same, when `used` cells are or will be filled.
    #[inline]
    pub(super) fn index_in_grown_table(&mut self, family: usize, point: &[i64], used: u64) -> Fallible<Option<usize>> {
        match self.cell(family, Some(point)) {
            Some((_, index)) => Ok(Some(index)),
            None => self.grow_table(family, point, used),
        }
    }

    fn grow_table(&mut self, family: usize, point: &[i64], used: u64) -> Fallible<Option<usize>> {
        let Some(table) = &mut self.families[family].table else { return Ok(None) };
        let before = table.len();
        let free = FREE_CELLS_IN_ALL.saturating_sub(self.table_cells - before).clamp(SMALL_TABLE, FREE_CELLS);
        if !table.grow_to(point, free.max(used.saturating_mul(CELLS_PER_POSITION)), used, &self.limits)? {
            return Ok(None);
        }
        self.table_cells += table.len() - before;
        let index = table.index(point);
        self.families[family].publish_view();
        Ok(index)
    }

    /// The arguments of a family: those that no move changes, and gaps for the others.
    pub(super) fn constants(&self, family: usize) -> Vec<Option<Value>> {
        let Family { game, fixed, .. } = &self.families[family];
        let mut fixed = fixed.iter().cloned();
        self.program.game(*game).fixed.iter().map(|&is_fixed| if is_fixed { fixed.next() } else { None }).collect()
    }

    /// All the arguments of a family's position, given the ones that moves change.
    pub(super) fn arguments(
        &self,
        family: usize,
        mut varying: impl FnMut(&crate::language::value::Type) -> Value,
    ) -> Arguments {
        let Family { game, fixed, .. } = &self.families[family];
        let (game, mut fixed) = (self.program.game(*game), fixed.iter());
        let argument = |(parameter, &is_fixed): (&crate::language::value::Parameter, &bool)| match is_fixed {
            true => fixed.next().expect("the family has each fixed argument").clone(),
            false => varying(&parameter.ty),
        };
        game.signature.parameters.iter().zip(&game.fixed).map(argument).collect()
    }

    pub(super) fn unpack(&self, mut key: &[u8]) -> (usize, Arguments) {
        let family = read_natural(&mut key) as usize;
        (family, self.arguments(family, |ty| self.codec.read(&mut key, ty, &self.program)))
    }

    pub(super) fn game_of(&self, mut key: &[u8]) -> GameId {
        self.families[read_natural(&mut key) as usize].game
    }

    /// Frees the tables of a game that has been defined anew.
    pub(super) fn forget(&mut self, game: GameId) {
        for family in self.families.iter_mut().filter(|family| family.game == game) {
            let Some(table) = &family.table else { continue };
            self.table_cells -= table.len();
            let table = Some(Table::new(table.extents().len()));
            family.views.losses.take();
            *family = Family::new(game, std::mem::take(&mut family.fixed), table, family.views.clone());
            family.publish_view();
        }
    }

    /// After a limit was met: frees what is on record if that is why, so that there is room for the next question.
    pub fn shed_memory(&mut self) {
        if self.limits.is_short_of_memory() {
            (0..self.games.len()).for_each(|game| self.forget(GameId(game as u32)));
            (self.store, self.search, self.webs, self.stamps) = Default::default();
            self.unreduced.forget();
            self.theories.forget_failures();
            self.functions.iter_mut().for_each(|function| function.results = HashMap::new());
        }
    }

    pub(super) fn part_of(&self, key: &[u8]) -> Part {
        let (family, arguments) = self.unpack(key);
        Part {
            game: self.program.game(self.families[family].game).signature.clone(),
            arguments: arguments.into_iter().collect(),
        }
    }
}
