//! Joins the search to the program: what is on record, and the fastest way to value each position.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Machine;
use super::codec::{SmallHeaps, read_int, read_natural};
use super::families::Path;
use super::options::Reductions;
use crate::base::{Cause, Fallible, Limits, Problem};
use crate::compile::native::Runtime;
use crate::language::builtins::{Outcome, Role, Solver, games};
use crate::language::value::{GameId, List, Part, Position, Run, Value, brief};
use crate::math::solve::search::{self, Answer, Approach, Search, SearchSpace};
use crate::math::solve::table::Views;
use crate::math::solve::{MemoEntry, Options, PartValue, Store, ValueMask};

/// A limit that is met this many moves deep suggests a game that grows without end.
pub(super) const LONG_LINE: usize = 1000;
const MAX_CYCLE_SHOWN: usize = 12;

impl Machine {
    /// The worth of a position, if its value is among `wanted`.
    pub(super) fn ask(&mut self, position: &Position, wanted: ValueMask) -> Fallible<Answer> {
        match position.only_part() {
            Some(part) => self.ask_part(part.game.id, &part.borrowed(), wanted),
            None => {
                // Inside a search, a huge part could only be hunted for, with no turns for searching it.
                for Run { part, .. } in position.runs() {
                    if self.is_huge_part(part) {
                        self.ask_part(part.game.id, &part.borrowed(), ValueMask::ALL)?;
                    }
                }
                self.ask_sum(wanted, &|this| this.push_runs(position, 1))
            }
        }
    }

    pub(super) fn worth(&mut self, position: &Position) -> Fallible<PartValue> {
        Ok(self.ask(position, ValueMask::ALL)?.expect("every value is wanted"))
    }

    pub(super) fn ask_part(&mut self, game: GameId, arguments: &[&Value], wanted: ValueMask) -> Fallible<Answer> {
        let family = self.family(game, arguments);
        let point = self.point(family, arguments);
        let reduces = !self.program.game(game).reduces.is_empty();
        if let Some(point) = &point {
            if self.is_leap(family, point)
                && let Some(answer) = self.hunt_or_search((family, point), (game, arguments), wanted)?
            {
                return Ok(answer);
            }
            if let Some(answer) = self.answer_by_law(family, point, wanted)? {
                return Ok(answer);
            }
            if let Some(answer) = self.answer_by_kernels(family, point, wanted)? {
                return Ok(answer);
            }
            self.claim_cell(family, point)?;
        }
        match self.cell(family, point.as_deref()).map(|(table, index)| (index, table.get(index))) {
            Some((_, MemoEntry::Solved(worth))) => return Ok(Some(worth)),
            Some((index, MemoEntry::NOTHING))
                if !reduces && let Some(worth) = self.fill_cell(family, index, arguments)? =>
            {
                return Ok(Some(worth));
            }
            _ => {}
        }
        let answer = self.ask_sum(wanted, &|this| this.push_part(game, arguments, 1))?;
        // Compiled rules look a part up as it is written, so the value of its reduction is kept there too.
        if let (Some(worth), Some((table, index))) = (answer, self.cell(family, point.as_deref()))
            && table.get(index) == MemoEntry::NOTHING
            && table.can_hold(worth)
        {
            self.set_cell(family, index, MemoEntry::Solved(worth));
        }
        Ok(answer)
    }

    fn ask_sum(&mut self, wanted: ValueMask, add_parts: &dyn Fn(&mut Self) -> Fallible<()>) -> Fallible<Answer> {
        let mut scratch = self.search.take_options();
        let built = self
            .build(&mut scratch.options, Reductions::All, |this| add_parts(this).and_then(|()| this.finish_option()));
        let mut answer = built.and_then(|()| search::ask_option(self, &scratch.options, 0, wanted));
        // A compiled mex takes options in another order than the plain search, and so may meet another mistake first.
        let outermost = self.search.open_count() == 0 && !self.careful && !self.settings.plain;
        if outermost {
            self.dismiss_helpers();
        }
        if outermost
            && scratch.options.len() == 1
            && answer.as_ref().is_err_and(|problem| problem.cause == Cause::Mistake)
        {
            self.careful = true;
            answer = search::ask_option(self, &scratch.options, 0, wanted);
            self.careful = false;
        }
        self.search.return_options(scratch);
        answer
    }

    /// The error for a cycle of `len` positions, the first of which has a move that may not be on one.
    pub(super) fn cycle_problem(&self, len: usize, position: &dyn Fn(usize) -> Position) -> Problem {
        let show = |places: std::ops::Range<usize>| places.map(|index| brief(&position(index))).join(" -> ");
        let way = match len.checked_sub(MAX_CYCLE_SHOWN) {
            Some(hidden @ 2..) => format!("{} -> … {hidden} more … -> {}", show(0..8), show(8 + hidden..len)),
            _ => show(0..len),
        };
        let problem =
            Problem::mistake(format!("play can go round in a cycle: {way} -> {}", show(0..1))).during(String::new);
        let first = position(0);
        let Some(game) = first.runs().iter().map(|run| self.program.game(run.part.game.id)).find(|game| !game.loopy)
        else {
            return problem;
        };
        problem.label(game.name_span, "in this game").help(match game.calls_solver {
            true => "every move, and every question that a rule asks, must lead nearer to the end",
            false => {
                "make every move lead nearer to the end; or declare it a `loopy game`, where endless play is a draw"
            }
        })
    }

    #[inline(never)]
    fn recall_tabled(&self, key: &[u8]) -> Option<MemoEntry> {
        let (family, point) = self.locate(key);
        let known = self.cell(family, point.as_deref()).map(|(table, index)| table.get(index))?;
        let may_be_hashed = known == MemoEntry::NOTHING && self.families[family].has_large_values;
        Some(if may_be_hashed && let solved @ MemoEntry::Solved(_) = self.store.get(key) { solved } else { known })
    }

    pub(super) fn tabled_worth(&mut self, game: GameId, arguments: &[&Value]) -> Option<PartValue> {
        if game == games::NIM {
            return Some(PartValue::Grundy(arguments[0].int() as u64));
        }
        let family = self.family(game, arguments);
        match self.cell(family, self.point(family, arguments).as_deref()).map(|(table, index)| table.get(index)) {
            Some(MemoEntry::Solved(worth)) => Some(worth),
            _ => None,
        }
    }
}

impl SearchSpace for Machine {
    fn search(&mut self) -> &mut Search {
        &mut self.search
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    #[inline(always)]
    fn recall(&self, key: &[u8]) -> MemoEntry {
        let mut rest = key;
        let family = &self.families[read_natural(&mut rest) as usize];
        if family.game == games::NIM {
            return MemoEntry::Solved(PartValue::Grundy(read_int(&mut rest) as u64));
        }
        if family.table.is_some()
            && let Some(known) = self.recall_tabled(key)
        {
            return known;
        }
        self.store.get(key)
    }

    fn record(&mut self, key: &[u8], known: MemoEntry) {
        if let MemoEntry::Solved(_) = known {
            self.count_positions(1);
        }
        let (family, point) = self.locate(key);
        self.families[family].spread.note(known);
        match self.cell(family, point.as_deref()) {
            Some((table, index)) if matches!(known, MemoEntry::Solved(worth) if !table.can_hold(worth)) => {
                self.set_cell(family, index, MemoEntry::NOTHING);
                self.families[family].has_large_values = true;
            }
            Some((_, index)) => {
                self.set_cell(family, index, known);
                return;
            }
            None => {}
        }
        if self.may_record() { self.store.set(key, known) } else { self.limits.interrupt() }
    }

    #[inline]
    fn store(&self) -> &Store {
        &self.store
    }

    fn admit(&mut self, key: &[u8]) -> Fallible<()> {
        let (family, point) = self.locate(key);
        self.families[family].visited += 1;
        if let Some(point) = point.filter(|point| !(self.families[family].uses_law && self.is_far(family, point))) {
            self.claim_cell(family, &point)?;
        }
        self.search.make_room(1, key.len(), &self.limits)?;
        self.store.make_room(&self.limits)
    }

    fn approach(&mut self, key: &[u8]) -> Fallible<Approach> {
        let (family, point) = self.locate(key);
        let game = self.families[family].game;
        if game == games::DROP_OR_HOP && !self.settings.plain {
            self.games[game.index()].paths.add(Path::Theorem);
            return Ok(Approach::Solved(PartValue::Grundy(self.unpack(key).1[0].pebbles().value(&self.limits)?)));
        }
        if let Some(point) = &point {
            let is_far = self.is_far(family, point);
            if is_far && self.open_hunt(family, point, false) {
                self.hunt(family, point, false)?;
            }
            if let Some(Some(worth)) = self.answer_by_law(family, point, ValueMask::ALL)? {
                return Ok(Approach::Solved(worth));
            }
            if is_far {
                self.check_hope(family, point, key)?;
            }
        }
        if let Some(point) = &point
            && let Some(Some(worth)) = self.answer_by_kernels(family, point, ValueMask::ALL)?
        {
            return Ok(Approach::Solved(worth));
        }
        let tabled = point.filter(|point| self.cell(family, Some(point)).is_some());
        let paths = &mut self.games[game.index()].paths;
        if let Some(point) = tabled {
            paths.add(Path::Table);
            return Ok(self.solve_tabled(family, &point)?.map_or(Approach::Full, Approach::Solved));
        }
        paths.add(Path::Hashed);
        if self.settings.plain {
            return Ok(Approach::Full);
        }
        paths.add(Path::Pruned);
        let approach = self.families[family].spread.approach(self.search.seeks_exact_value());
        self.mind_crew(matches!(approach, Approach::Pruned { .. })).map(|()| approach)
    }

    fn expand(&mut self, key: &[u8], options: &mut Options, witness: Option<u64>) -> Fallible<bool> {
        let (family, arguments) = self.unpack(key);
        let (game, arguments) = (self.families[family].game, arguments.iter().collect::<SmallVec<[_; 4]>>());
        let is_far = self
            .point(family, &arguments)
            .is_some_and(|point| self.is_far(family, &point) && self.cell(family, Some(&point)).is_none());
        options.most = if is_far { super::huge::MAX_FAR_MOVES } else { usize::MAX };
        let complete = self.build(options, Reductions::All, |this| this.push_options_until(game, &arguments, witness));
        let complete = complete
            .map_err(|problem| if options.len() >= options.most { self.too_large(family, key) } else { problem })?;
        self.moves += options.len() as u64;
        Ok(complete)
    }

    fn annotate(&self, problem: Problem) -> Problem {
        if problem.cause != Cause::Limit || self.search.open_count() < LONG_LINE {
            return problem;
        }
        let last: Vec<String> = self.search.heading().take(3).map(|key| brief(&self.part_of(key))).collect();
        let (depth, last) = (self.search.open_count(), last.iter().rev().join(" -> "));
        problem.with_context(format!("play was {depth} moves deep, at … -> {last}; does it ever end?"))
    }

    fn cycle(&self, keys: &[&[u8]]) -> Problem {
        self.cycle_problem(keys.len(), &|index| self.part_of(keys[index]).into())
    }
}

impl Runtime for Machine {
    fn add_part(&mut self, game: GameId, arguments: &[&Value], copies: u64) -> Fallible<()> {
        self.push_part(game, arguments, copies)
    }

    fn add_position(&mut self, position: &Position, copies: u64) -> Fallible<()> {
        self.push_position(position, copies)
    }

    fn end_option(&mut self) -> Fallible<()> {
        self.finish_option()
    }

    fn add_option(&mut self, game: GameId, arguments: &[&Value]) -> Fallible<()> {
        // A short list of heaps is the commonest position that has no table.
        match (self.games[game.index()].key_start, arguments) {
            (Some(family), [Value::List(List::Ints(heaps))]) if let Some(packed) = SmallHeaps::of(heaps) => {
                self.push_small_heaps(family, packed);
            }
            _ => self.push_part(game, arguments, 1)?,
        }
        self.finish_option()
    }

    fn peek(&mut self, game: GameId, arguments: &[&Value]) -> Option<PartValue> {
        let worth = self.tabled_worth(game, arguments);
        if worth.is_none() {
            self.missing = Part::new(&self.program.game(game).signature, arguments).ok();
        }
        worth
    }

    fn views(&mut self, game: GameId, arguments: &[&Value]) -> &Views {
        let family = self.family(game, arguments);
        &self.families[family].views
    }

    fn query(&mut self, role: Role, game: GameId, arguments: &[&Value]) -> Fallible<i64> {
        let wanted = if role == Role::Grundy { ValueMask::ALL } else { ValueMask::only(0) };
        if !self.games[game.index()].may_draw {
            match (role, self.ask_part(game, arguments, wanted)?) {
                (Role::Grundy, Some(PartValue::Grundy(value))) => return Ok(value as i64),
                (Role::Grundy, _) => {}
                (_, answer) => return Ok(i64::from((answer == Some(PartValue::ZERO)) == (role == Role::Loses))),
            }
        }
        let position = Part::new(&self.program.game(game).signature, arguments)?.into();
        match role {
            Role::Grundy => self.grundy(&position),
            _ => {
                Ok(i64::from(self.outcome(&position)? == if role == Role::Wins { Outcome::Win } else { Outcome::Loss }))
            }
        }
    }
}
