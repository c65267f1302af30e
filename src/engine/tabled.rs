//! Fills dense tables with the compiled mex.
//!
//! A mex leaves at the first option that is not on record. As long as that option is a fresh cell of the same table,
//! it goes on a plain stack of points and is taken first, with no keys and no recursion. Anything else is handed to the
//! general search.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Machine;
use super::codec::{write_int, write_natural};
use super::families::{Arguments, Coordinates, Path};
use super::options::{MEX_UNITS, WINDOWED_UNITS, tiers_of};
use crate::base::{Cause, Fallible};
use crate::compile::native::{CallArgs, Code, Exit, MexRules, Unit};
use crate::language::value::{Part, Value};
use crate::math::solve::{MemoEntry, PartValue, ValueMask, search};

/// After this many restarts for a missing option, one general pass is cheaper.
const MAX_MISSES: u32 = 32;
/// A coordinate in a table takes at most this many bytes of a key.
const MAX_INT_BYTES: usize = 5;
const OPEN: MemoEntry = MemoEntry::Unsolved { ruled_out: ValueMask::NONE, open: true };

/// The compiled mex for a table as it is now.
struct Mex {
    family: usize,
    code: Rc<Code>,
    exchange: CallArgs,
}

/// How one run of a compiled mex ended.
enum Attempt {
    Solved(PartValue),
    /// The point is in the exchange.
    NeedsPoint,
    NeedsPart,
    Declined,
}

/// The open positions of a descent, each as its coordinates and then the number of its restarts.
struct Descent {
    words: Vec<u32>,
    axes: usize,
}

impl Descent {
    fn push(&mut self, point: &[i64]) {
        self.words.extend(point.iter().map(|&x| x as u32).chain([0]));
    }

    fn pop(&mut self) {
        self.words.truncate(self.words.len() - self.axes - 1);
    }

    fn point(entry: &[u32]) -> Coordinates {
        entry[..entry.len() - 1].iter().map(|&x| x.into()).collect()
    }

    fn last(&mut self) -> Option<&mut [u32]> {
        self.words.rchunks_exact_mut(self.axes + 1).next()
    }
}

/// Writes coordinates into their `slots` among a position's arguments.
#[inline]
pub(super) fn set_point(arguments: &mut [Value], slots: &[usize], point: &[i64]) {
    for (&slot, &x) in slots.iter().zip(point) {
        match &mut arguments[slot] {
            Value::Bool(b) => *b = x != 0,
            other => *other = Value::Int(x),
        }
    }
}

impl Machine {
    #[inline]
    fn mex_for(&mut self, family: usize) -> Option<Mex> {
        let id = self.families[family].game;
        let table =
            self.families[family].table.as_ref().filter(|_| !self.careful && !self.program.game(id).calls_solver)?;
        let (view, shift) = (table.view(), table.shift());
        let code = self.code(tiers_of(id), MEX_UNITS + shift as usize, |program| Unit::Mex {
            game: program.game(id).clone(),
            shift,
            rules: MexRules::These((0..program.game(id).moves.len()).collect()),
        })?;
        let paths = &mut self.games[id.index()].paths;
        paths.add(Path::Compiled);
        paths.add(Path::Table);
        Some(Mex { family, code, exchange: CallArgs { view, ..CallArgs::default() } })
    }

    /// The mex of each rule on its own, with a window on its first loop.
    pub(super) fn windowed_rules(&mut self, family: usize) -> Option<Vec<Rc<Code>>> {
        let game = self.program.game(self.families[family].game).clone();
        let shift = self.families[family].table.as_ref()?.shift();
        tiers_of(game.signature.id)(self).heat();
        let compile = |place: usize| {
            let unit = |_: &_| Unit::Mex { game: game.clone(), shift, rules: MexRules::Windowed(place) };
            self.code(tiers_of(game.signature.id), WINDOWED_UNITS + 3 * place + shift as usize, unit)
        };
        (0..game.moves.len()).map(compile).collect()
    }

    /// The position must be inside the table, which must not have moved.
    #[inline]
    fn attempt(&mut self, mex: &mut Mex, arguments: &[&Value]) -> Fallible<Attempt> {
        let largest = self.families[mex.family].table.as_ref().map_or(0, |table| table.largest());
        let (stamps, stamp) = self.stamps.begin(largest, &self.limits)?;
        mex.exchange.set_stamps(stamps, stamp);
        Ok(match mex.code.run(self, arguments, &mut mex.exchange) {
            Ok(Exit::Done) => {
                self.moves += mex.exchange.moves;
                self.stamps.mex().map_or(Attempt::Declined, |value| Attempt::Solved(PartValue::Grundy(value)))
            }
            Ok(Exit::SuddenWin) => Attempt::Solved(PartValue::SuddenWin),
            Ok(Exit::MissedPoint) => Attempt::NeedsPoint,
            Ok(Exit::MissedPart) => Attempt::NeedsPart,
            Err(problem) if problem.cause != Cause::Mistake => return Err(problem),
            _ => Attempt::Declined,
        })
    }

    /// Values a fresh cell if all of its options are on record, as they are when a table is asked in rising order.
    #[inline]
    pub(super) fn fill_cell(
        &mut self,
        family: usize,
        index: usize,
        arguments: &[&Value],
    ) -> Fallible<Option<PartValue>> {
        let Some(mut mex) = self.mex_for(family) else { return Ok(None) };
        let Attempt::Solved(worth) = self.attempt(&mut mex, arguments)? else { return Ok(None) };
        self.families[family].visited += 1;
        self.count_positions(1);
        self.set_cell(family, index, MemoEntry::Solved(worth));
        self.look_ahead(family, index)?;
        Ok(Some(worth))
    }

    /// The worth of an open position in a table; `None` leaves it to the general path.
    pub(super) fn solve_tabled(&mut self, family: usize, point: &Coordinates) -> Fallible<Option<PartValue>> {
        let arguments = self.arguments_at(family, point);
        let arguments: SmallVec<[&Value; 4]> = arguments.iter().collect();
        let game = self.program.game(self.families[family].game).clone();
        for _ in 0..MAX_MISSES {
            let Some(mut mex) = self.mex_for(family) else { break };
            let needed = match self.attempt(&mut mex, &arguments)? {
                Attempt::Solved(worth) => return Ok(Some(worth)),
                Attempt::Declined => None,
                Attempt::NeedsPart => self.missing.take(),
                Attempt::NeedsPoint => {
                    let missed: Coordinates = mex.exchange.missed[..point.len()].iter().copied().collect();
                    if game.reduces.is_empty() && self.fresh_cell(family, &missed).is_some() {
                        self.descend(mex, &missed)?;
                        continue;
                    }
                    Part::new(&game.signature, &self.arguments_at(family, &missed).iter().collect::<SmallVec<[_; 4]>>())
                        .ok()
                }
            };
            let Some(part) = needed else { break };
            self.ask_part(part.game.id, &part.borrowed(), ValueMask::ALL)?;
            if self.tabled_worth(part.game.id, &part.borrowed()).is_none() {
                break;
            }
        }
        Ok(None)
    }

    #[inline]
    fn fresh_cell(&self, family: usize, point: &[i64]) -> Option<usize> {
        let table = self.families[family].table.as_ref()?;
        table.index(point).filter(|&index| table.get(index) == MemoEntry::NOTHING)
    }

    /// Values a fresh cell and all that it needs.
    fn descend(&mut self, mex: Mex, start: &Coordinates) -> Fallible<()> {
        let family = mex.family;
        let mut descent = Descent { words: Vec::new(), axes: start.len() };
        let result = self.descend_in_table(mex, start, &mut descent);
        // What is still open goes on the search's trail, which also closes it again after a failure.
        let level = self.search.open_count();
        let mut key = Vec::new();
        let open = descent.words.len() / (descent.axes + 1);
        if let Err(problem) = self.search.make_room(open, MAX_INT_BYTES * (descent.axes + 1), &self.limits) {
            for entry in descent.words.chunks_exact(descent.axes + 1) {
                let index = self.cell(family, Some(&Descent::point(entry))).map(|(_, index)| index);
                index.into_iter().for_each(|index| _ = self.set_cell(family, index, MemoEntry::NOTHING));
            }
            return result.and(Err(problem));
        }
        for entry in descent.words.chunks_exact(descent.axes + 1) {
            key.clear();
            write_natural(family as u64, &mut key);
            Descent::point(entry).into_iter().for_each(|x| _ = write_int(x, &mut key));
            self.search.adopt(&key);
        }
        drop(descent);
        result.and_then(|()| search::work_down_to(self, level))
    }

    fn descend_in_table(&mut self, mut mex: Mex, start: &Coordinates, descent: &mut Descent) -> Fallible<()> {
        let family = mex.family;
        let slots = self.games[self.families[family].game.index()].varying.clone();
        let mut arguments = self.arguments_at(family, start);
        let mut next = self.fresh_cell(family, start).map(|index| (index, start.clone()));
        loop {
            if let Some((index, point)) = next.take() {
                self.limits.grow(&mut descent.words, descent.axes + 1)?;
                self.families[family].visited += 1;
                self.set_cell(family, index, OPEN);
                descent.push(&point);
            }
            self.limits.poll()?;
            let Some(entry) = descent.last() else { return Ok(()) };
            let point = Descent::point(entry);
            let (table, index) = self.cell(family, Some(&point)).expect("an open point is in the table");
            if table.get(index) != OPEN {
                descent.pop();
                continue;
            }
            set_point(&mut arguments, &slots, &point);
            let attempt = match &arguments[..] {
                [only] => self.attempt(&mut mex, &[only]),
                [first, second] => self.attempt(&mut mex, &[first, second]),
                all => self.attempt(&mut mex, &all.iter().collect::<SmallVec<[_; 8]>>()),
            };
            match attempt? {
                Attempt::Solved(worth) => {
                    descent.pop();
                    self.count_positions(1);
                    if self.set_cell(family, index, MemoEntry::Solved(worth)) | self.look_ahead(family, index)? {
                        let Some(wider) = self.mex_for(family) else { return Ok(()) };
                        mex = wider;
                    }
                }
                Attempt::NeedsPoint if entry[point.len()] < MAX_MISSES => {
                    entry[point.len()] += 1;
                    let missed = &mex.exchange.missed[..point.len()];
                    let Some(index) = self.fresh_cell(family, missed) else { return Ok(()) };
                    next = Some((index, missed.iter().copied().collect()));
                }
                _ => return Ok(()),
            }
        }
    }

    pub(super) fn arguments_at(&self, family: usize, point: &[i64]) -> Arguments {
        let mut point = point.iter().copied();
        self.arguments(family, |ty| {
            let x = point.next().expect("a point has a coordinate for each axis");
            if *ty == crate::language::value::Type::Bool { (x != 0).into() } else { x.into() }
        })
    }
}
