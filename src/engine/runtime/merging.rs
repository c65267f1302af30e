//! Turns parts into sums of forms, so that games which are equal in misère play become one.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::options::{list_exact_options, require_exact_copies};
use super::refusals::{HOPELESS_DEPTH, HOPELESS_MOVES, barely_shrinks, cycle_problem, misere_reaches_win};
use crate::base::{Fallible, Problem, overflow};
use crate::engine::memo::{FamilyId, MergedGames};
use crate::engine::results::Technique;
use crate::engine::state::Engine;
use crate::language::value::{Value, brief, with_line_of_play};
use crate::math::misere::{StepBudget, Sum, SumId};
use crate::math::solve::Options;

/// The steps that it takes to list a move, and to number its result.
const STEPS_PER_MOVE: usize = 20;
const STEPS_PER_PART: usize = 100;
/// No memory holds as many parts as such a heap has stones.
const FAR_HEAP: i64 = 1 << 28;

/// A part whose options are being merged.
struct OpenPart {
    key: Box<[u8]>,
    options: Options,
    /// The sums of its first options.
    merged: Vec<SumId>,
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
    let mut merger = Merger { engine, games, budget, path: Vec::new(), open: HashSet::new(), spare: Vec::new() };
    merger.run(key, on_new).map_err(|problem| {
        let line = merger.path.iter().rev().map(|open| merger.engine.part_of(&open.key));
        with_line_of_play(problem, merger.path.len(), line)
    })
}

struct Merger<'a> {
    engine: &'a mut Engine,
    games: &'a mut MergedGames,
    budget: &'a mut StepBudget,
    path: Vec<OpenPart>,
    /// The keys on the path.
    open: HashSet<Box<[u8]>>,
    /// Buffers of parts that are finished, kept for their memory.
    spare: Vec<Options>,
}

impl Merger<'_> {
    fn run(&mut self, root: &[u8], on_new: &mut dyn FnMut(&[u8], SumId) -> Fallible<()>) -> Fallible<SumId> {
        self.enter(root.into())?;
        loop {
            if let Some(missing) = self.merge_options()? {
                self.enter(missing)?;
                continue;
            }
            let OpenPart { key, options, merged } = self.path.pop().expect("a part is open");
            let sum = self.games.forms.game_with(merged, self.budget)?;
            self.games.record(&key, sum, options.len(), &self.budget.limits)?;
            self.engine.counters.add_positions(1);
            on_new(&key, sum)?;
            self.open.remove(&key);
            self.spare.push(options);
            if self.path.is_empty() {
                return Ok(sum);
            }
        }
    }

    fn enter(&mut self, key: Box<[u8]>) -> Fallible<()> {
        self.budget.limits.grow(&mut self.open, 1)?;
        if !self.open.insert(key.clone()) {
            let cycle = &self.path[self.path.iter().position(|open| open.key == key).unwrap_or(0)..];
            let position = |index: usize| self.engine.part_of(&cycle[index].key).into();
            return Err(cycle_problem(self.engine.world.program(), cycle.len(), &position));
        }
        let heaps = self.heaps_of(&key);
        let is_far = heaps.iter().any(|&heap| heap > FAR_HEAP);
        let affordable = usize::try_from(self.budget.left()).unwrap_or(usize::MAX) / STEPS_PER_MOVE + 1;
        let mut options = self.spare.pop().unwrap_or_default();
        options.most = if is_far { affordable.min(HOPELESS_MOVES) } else { affordable };
        let listed = list_exact_options(self.engine, &key, &mut options);
        if is_far && (options.len() >= HOPELESS_MOVES || self.is_hopeless_line(&key, &heaps)) {
            let part = self.engine.part_of(self.path.first().map_or(&key, |root| &root.key));
            self.path.clear();
            return Err(Problem::limit(format!("{} is too large to search", brief(&part))));
        }
        self.budget.spend(STEPS_PER_PART + STEPS_PER_MOVE * options.len())?;
        self.engine.counters.note(listed?, Technique::MergedGames);
        require_exact_copies(&options)?;
        if options.wins {
            return Err(misere_reaches_win(&self.engine.part_of(&key).into()));
        }
        let merged = Vec::with_capacity(options.len());
        self.budget.limits.push(&mut self.path, OpenPart { key, options, merged })
    }

    /// The ints among the arguments of a part that moves change.
    fn heaps_of(&self, key: &[u8]) -> SmallVec<[i64; 4]> {
        let (family, arguments) = self.engine.memo.unpack(key, self.engine.world.program());
        let varying = self.engine.memo[family].varying().iter().map(|&slot| &arguments[slot]);
        varying.filter_map(|argument| if let Value::Int(heap) = argument { Some(*heap) } else { None }).collect()
    }

    fn is_hopeless_line(&self, key: &[u8], heaps: &[i64]) -> bool {
        self.path.len() == HOPELESS_DEPTH
            && FamilyId::of_key(&self.path[0].key) == FamilyId::of_key(key)
            && barely_shrinks(&self.heaps_of(&self.path[0].key), heaps)
    }

    /// Goes on with the options of the innermost part, up to one that holds a part which is not on record.
    fn merge_options(&mut self) -> Fallible<Option<Box<[u8]>>> {
        let OpenPart { options, merged, .. } = self.path.last_mut().expect("a part is open");
        for option in merged.len()..options.len() {
            if let Some(known) = options.only_part(option).and_then(|key| self.games.sum_of(key)) {
                merged.push(known);
                continue;
            }
            let mut sum = Sum::default();
            for part in options.parts(option).filter(|part| part.copies > 0) {
                let Some(own) = self.games.sum_of(part.key) else { return Ok(Some(part.key.into())) };
                sum =
                    sum.plus(self.games.forms.sum(own), part.copies).ok_or_else(|| overflow("the number of copies"))?;
            }
            merged.push(self.games.forms.number(sum, &self.budget.limits)?);
        }
        Ok(None)
    }
}
