//! What `options` and `winning_moves` give: the position after each of some moves, for each copy of each part in turn.

use std::sync::Arc;

use super::chosen_moves::ChosenMoves;
use crate::base::{Fallible, Limits, overflow};
use crate::language::value::{Ending, Lazy, List, Position, Sequence, Value};

/// A list is stored in full at once if it is at most this many times as long as the moves that were found one by one.
const MAX_SPREAD: u128 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    Options,
    WinningMoves,
}

/// Each move of one part has a result, which takes that part's place in the sum.
enum Results {
    Listed(Vec<Position>),
    Chosen(Arc<ChosenMoves>),
}

struct RunMoves {
    run: usize,
    /// The number of members of the list before these.
    before: u128,
    results: Results,
}

pub struct MoveList {
    position: Position,
    selection: Selection,
    runs: Vec<RunMoves>,
}

impl Results {
    fn len(&self) -> u128 {
        match self {
            Results::Listed(results) => results.len() as u128,
            Results::Chosen(moves) => moves.len(),
        }
    }

    fn most_parts(&self) -> u64 {
        match self {
            Results::Listed(results) => results.iter().map(Position::part_count).max().unwrap_or(0),
            Results::Chosen(moves) => moves.most_parts,
        }
    }

    fn get(&self, index: u128) -> Position {
        match self {
            Results::Listed(results) => results[index as usize].clone(),
            Results::Chosen(moves) => moves.get(index).result,
        }
    }
}

impl MoveList {
    pub fn new(position: &Position, selection: Selection) -> Self {
        Self { position: position.clone(), selection, runs: Vec::new() }
    }

    /// Moves must come in the order of their runs.
    pub fn add(&mut self, run: usize, result: Position, limits: &Limits) -> Fallible<()> {
        if let Some(RunMoves { results: Results::Listed(results), .. }) =
            self.runs.last_mut().filter(|last| last.run == run)
        {
            return limits.push(results, result);
        }
        let moves = RunMoves { run, before: self.len(), results: Results::Listed(vec![result]) };
        limits.push(&mut self.runs, moves)
    }

    pub fn add_chosen(&mut self, run: usize, moves: &Arc<ChosenMoves>, limits: &Limits) -> Fallible<()> {
        let moves = RunMoves { run, before: self.len(), results: Results::Chosen(moves.clone()) };
        if moves.results.len() == 0 { Ok(()) } else { limits.push(&mut self.runs, moves) }
    }

    pub fn finish(self, limits: &Limits) -> Fallible<List> {
        let found = self.listed().count() as u128;
        if self.len() <= MAX_SPREAD * found {
            let mut list = Vec::new();
            limits.reserve(self.len(), (self.position.runs().len() + 4) * size_of::<Value>())?;
            for index in 0..self.len() {
                limits.poll().and_then(|()| limits.push(&mut list, self.after(index)?.into()))?;
            }
            return Ok(List::Values(Arc::new(list)));
        }
        // A member that is worked out later cannot fail then, so what could go wrong is tried now.
        if let Some(run) = self.runs.first().filter(|_| self.listed().any(Position::is_win)) {
            self.position.replacing(run.run, 0, &Position::win())?;
        }
        let most_parts = self.runs.iter().map(|moves| moves.results.most_parts()).max().unwrap_or(0);
        if self.position.part_count().saturating_add(most_parts) > i64::MAX as u64 {
            return Err(overflow("the number of copies"));
        }
        Ok(List::Lazy(Arc::new(Lazy::new(self, limits))))
    }

    fn listed(&self) -> impl Iterator<Item = &Position> {
        self.runs
            .iter()
            .flat_map(|moves| if let Results::Listed(results) = &moves.results { &results[..] } else { &[] })
    }

    fn after(&self, index: u128) -> Fallible<Position> {
        let RunMoves { run, before, results } =
            &self.runs[self.runs.partition_point(|moves| moves.before <= index) - 1];
        let (copy, within) = ((index - before) / results.len(), (index - before) % results.len());
        self.position.replacing(*run, copy as u64, &results.get(within))
    }

    /// Finds the index, among `moves`, of the first that leads to `wanted`.
    fn find(&self, moves: &RunMoves, wanted: &Position, limits: &Limits) -> Fallible<Option<u128>> {
        let runs = self.position.runs();
        let (start, copies) = (runs[..moves.run].iter().map(|run| run.copies).sum::<u64>(), runs[moves.run].copies);
        // A move leaves the parts before it alone. So it is made in the first part that differs or, if its result starts
        // with copies of the part itself, up to that many copies earlier. Where any copy will do, the first is wanted.
        let latest = self.position.common_parts(wanted).saturating_sub(start).min(copies - 1);
        let candidates = |own_copies: u64| [0].into_iter().chain(latest.saturating_sub(own_copies).max(1)..=latest);
        let mut found = Vec::new();
        let mut offer = |copy: u64, result: &Position, within: u128| {
            if self.position.replacing(moves.run, copy, result)? == *wanted {
                found.push(u128::from(copy).saturating_mul(moves.results.len()).saturating_add(within));
            }
            limits.poll()
        };
        match &moves.results {
            Results::Listed(results) => {
                for (result, within) in results.iter().zip(0..) {
                    let own = result.runs().first().filter(|first| first.part == runs[moves.run].part);
                    candidates(own.map_or(0, |own| own.copies)).try_for_each(|copy| offer(copy, result, within))?;
                }
            }
            Results::Chosen(chosen) => {
                let count = wanted.part_count().saturating_add(1).checked_sub(self.position.part_count());
                let Some(count) = count.filter(|&count| count <= chosen.most_parts) else { return Ok(None) };
                for copy in candidates(count) {
                    let result = wanted.stretch(start + copy, count)?;
                    chosen
                        .index_of(&result, limits)?
                        .into_iter()
                        .try_for_each(|within| offer(copy, &result, within))?;
                }
            }
        }
        Ok(found.into_iter().min())
    }
}

impl Sequence for MoveList {
    fn len(&self) -> u128 {
        self.runs.last().map_or(0, |RunMoves { run, before, results }| {
            before.saturating_add(results.len().saturating_mul(self.position.runs()[*run].copies.into()))
        })
    }

    fn get(&self, index: u128) -> Value {
        self.after(index).expect("`finish` has tried what could go wrong").into()
    }

    fn index_of(&self, wanted: &Value, limits: &Limits) -> Fallible<Option<u128>> {
        let wanted = wanted.position();
        for moves in self.runs.iter().filter(|_| [self.position.ending, Ending::Win].contains(&wanted.ending)) {
            if let Some(index) = self.find(moves, wanted, limits)? {
                return Ok(Some(moves.before.saturating_add(index)));
            }
        }
        Ok(None)
    }

    fn definition(&self) -> Value {
        Value::two((self.selection == Selection::WinningMoves).into(), self.position.clone().into())
    }
}
