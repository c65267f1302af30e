//! Turns parts into sums of forms, so that games which are equal in misère play become one.

use itertools::Itertools;
use smallvec::SmallVec;

use super::options::{list_exact_options, require_exact_copies};
use super::refusals::{HOPELESS_DEPTH, HOPELESS_MOVES, barely_shrinks, cycle_problem, misere_reaches_win};
use crate::base::{Fallible, Limits, Problem, overflow, saturating_usize};
use crate::engine::memo::{FamilyId, MergedGames};
use crate::engine::results::Technique;
use crate::engine::state::Engine;
use crate::language::value::{Value, brief, with_line_of_play};
use crate::math::misere::{StepBudget, Sum, SumId};
use crate::math::solve::{OptionPart, OptionStack, Options};

/// The steps that it takes to list a move, and to number its result.
const STEPS_PER_MOVE: usize = 20;
const STEPS_PER_PART: usize = 100;
/// No memory holds as many parts as such a heap has stones.
const FAR_HEAP: i64 = 1 << 28;

type Key = SmallVec<[u8; 16]>;

/// A part whose options are being merged, with the places at which its own entries of `waiting` and `merged` start.
struct OpenPart {
    key: Key,
    waiting: usize,
    merged: usize,
}

enum Lookup {
    Known(SumId),
    /// The option holds this part, which is not on record.
    Missing(Key),
}

/// Merges a part and all that can follow it.
pub fn merge_part(
    engine: &mut Engine,
    games: &mut MergedGames,
    key: &[u8],
    budget: &mut StepBudget,
) -> Fallible<SumId> {
    merge_and_tell(engine, games, key, budget, &mut |_, _| Ok(()))
}

/// Does the same, and tells `on_new` of each part that was not on record.
pub fn merge_and_tell(
    engine: &mut Engine,
    games: &mut MergedGames,
    key: &[u8],
    budget: &mut StepBudget,
    on_new: &mut dyn FnMut(&[u8], SumId) -> Fallible<()>,
) -> Fallible<SumId> {
    if let Some(known) = games.sum_of(key) {
        return Ok(known);
    }
    let (path, listed, waiting, merged) = Default::default();
    let mut merger = Merger { engine, games, budget, path, listed, waiting, merged };
    merger.run(key, on_new).map_err(|problem| {
        let line = merger.path.iter().rev().map(|open| merger.engine.part_of(&open.key));
        with_line_of_play(problem, merger.path.len(), line)
    })
}

/// Play may be millions of moves long, so the open parts share their buffers.
struct Merger<'a> {
    engine: &'a mut Engine,
    games: &'a mut MergedGames,
    budget: &'a mut StepBudget,
    path: Vec<OpenPart>,
    /// The options of the part that is being entered.
    listed: Options,
    /// The options of the open parts that are not merged yet, the next one last.
    waiting: OptionStack,
    /// The sums of their other options.
    merged: Vec<SumId>,
}

impl Merger<'_> {
    fn run(&mut self, root: &[u8], on_new: &mut dyn FnMut(&[u8], SumId) -> Fallible<()>) -> Fallible<SumId> {
        self.enter(Key::from_slice(root))?;
        loop {
            if let Some(missing) = self.merge_waiting()? {
                self.enter(missing)?;
                continue;
            }
            let OpenPart { key, merged, .. } = self.path.pop().expect("a part is open");
            let options = self.merged.split_off(merged);
            let moves = options.len();
            let sum = self.games.forms.game_with(options, self.budget)?;
            self.games.record(&key, sum, moves, &self.budget.limits)?;
            self.engine.counters.add_positions(1);
            on_new(&key, sum)?;
            if self.path.is_empty() {
                return Ok(sum);
            }
        }
    }

    fn enter(&mut self, key: Key) -> Fallible<()> {
        self.refuse_cycle(&key)?;
        self.list_options(&key)?;
        let limits = &self.budget.limits;
        limits.push(&mut self.path, OpenPart { key, waiting: self.waiting.len(), merged: self.merged.len() })?;
        for option in (0..self.listed.len()).rev() {
            match look_up(self.listed.parts(option), self.games, limits)? {
                Lookup::Known(sum) => limits.push(&mut self.merged, sum)?,
                Lookup::Missing(_) => self.waiting.push(self.listed.parts(option), limits)?,
            }
        }
        Ok(())
    }

    /// A part that is entered again leads down the same way as before, so the path then repeats for ever. Brent's method
    /// sees that by one comparison for each move, where a set of all open parts would slow a long play down.
    fn refuse_cycle(&self, key: &Key) -> Fallible<()> {
        let checkpoint = self.path.len().checked_ilog2().map(|exponent| (1 << exponent) - 1);
        let Some(checkpoint) = checkpoint.filter(|&place| self.path[place].key == *key) else { return Ok(()) };
        let length = self.path.len() - checkpoint;
        let start = (0..checkpoint).find(|&place| self.path[place].key == self.path[place + length].key);
        let position = |index: usize| self.engine.part_of(&self.path[start.unwrap_or(checkpoint) + index].key).into();
        Err(cycle_problem(self.engine.world.program(), length, &position))
    }

    fn list_options(&mut self, key: &[u8]) -> Fallible<()> {
        let heaps = self.heaps_of(key);
        let is_far = heaps.iter().any(|&heap| heap > FAR_HEAP);
        let affordable = saturating_usize(self.budget.left()) / STEPS_PER_MOVE + 1;
        self.listed.most = if is_far { affordable.min(HOPELESS_MOVES) } else { affordable };
        let game = list_exact_options(self.engine, key, &mut self.listed);
        if is_far && (self.listed.len() >= HOPELESS_MOVES || self.is_hopeless_line(key, &heaps)) {
            let part = self.engine.part_of(self.root().unwrap_or(key));
            self.path.clear();
            return Err(Problem::limit(format!("{} is too large to search", brief(&part))));
        }
        self.budget.spend(STEPS_PER_PART + STEPS_PER_MOVE * self.listed.len())?;
        self.engine.counters.note(game?, Technique::MergedGames);
        require_exact_copies(&self.listed)?;
        if self.listed.wins { Err(misere_reaches_win(&self.engine.part_of(key).into())) } else { Ok(()) }
    }

    fn root(&self) -> Option<&[u8]> {
        self.path.first().map(|open| &open.key[..])
    }

    /// The ints among the arguments of a part that moves change.
    fn heaps_of(&self, key: &[u8]) -> SmallVec<[i64; 4]> {
        let (family, arguments) = self.engine.memo.unpack(key, self.engine.world.program());
        let varying = self.engine.memo[family].varying().iter().map(|&slot| &arguments[slot]);
        varying.filter_map(|argument| if let Value::Int(heap) = argument { Some(*heap) } else { None }).collect()
    }

    fn is_hopeless_line(&self, key: &[u8], heaps: &[i64]) -> bool {
        let is_near =
            |root| FamilyId::of_key(root) == FamilyId::of_key(key) && barely_shrinks(&self.heaps_of(root), heaps);
        self.path.len() == HOPELESS_DEPTH && self.root().is_some_and(is_near)
    }

    /// Goes on with the options of the innermost part, up to one that holds a part which is not on record.
    fn merge_waiting(&mut self) -> Fallible<Option<Key>> {
        let open = self.path.last().expect("a part is open");
        while self.waiting.len() > open.waiting {
            match look_up(self.waiting.top(), self.games, &self.budget.limits)? {
                Lookup::Known(sum) => self.budget.limits.push(&mut self.merged, sum)?,
                Lookup::Missing(key) => return Ok(Some(key)),
            }
            self.waiting.pop();
        }
        Ok(None)
    }
}

/// The sum of forms that an option equals.
#[inline]
fn look_up<'a>(
    parts: impl Iterator<Item = OptionPart<'a>>,
    games: &mut MergedGames,
    limits: &Limits,
) -> Fallible<Lookup> {
    let (parts, mut sum) = (parts.filter(|part| part.copies > 0).with_position(), Sum::default());
    for (place, part) in parts {
        let Some(own) = games.sum_of(part.key) else { return Ok(Lookup::Missing(Key::from_slice(part.key))) };
        if place.is_exactly_one() && part.copies == 1 {
            return Ok(Lookup::Known(own));
        }
        sum = sum.plus(games.forms.sum(own), part.copies).ok_or_else(|| overflow("the number of copies"))?;
    }
    games.forms.number(sum, limits).map(Lookup::Known)
}
