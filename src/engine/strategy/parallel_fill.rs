//! Threads for rules of no known structure. While a table is being filled in rising order, the next cells of the row are
//! worked on side by side. A loop that meets one of those cells skips a stretch, which is run later, in order.
//!
//! No one has asked about these cells yet, so one that gives any trouble is simply left unsolved.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use smallvec::SmallVec;

use super::table_filling::{set_point, windowed_rules};
use crate::base::Fallible;
use crate::compile::native::{MexInput, MexOutcome, MexRun, PureCode, WHOLE_LOOP};
use crate::engine::memo::{Arguments, FamilyId, NEAR_CELLS};
use crate::engine::results::Technique;
use crate::engine::state::Engine;
use crate::math::solve::published::FrozenTable;
use crate::math::solve::stamps::{StampRow, Stamps, row_len_for};
use crate::math::solve::table::{Coordinates, Table};
use crate::math::solve::{MemoEntry, PartValue};

const MAX_BLOCK_BYTES: usize = 1 << 20;
const MAX_RULES: usize = 16;
const MAX_STRETCHES: usize = 16;
/// A block is cut into this many jobs for the threads.
const JOBS: usize = 32;

/// The place of a rule, and the first and last steps of its loop.
type Stretch = (usize, [i64; 2]);

/// What is left to do for a cell.
#[derive(Default)]
struct Unfinished {
    stretches: Vec<Stretch>,
    least_mex: usize,
    moves: u64,
}

/// The cells of one row that are worked on together.
struct Block<'a> {
    cells: Range<usize>,
    first_point: Coordinates,
    arguments: Arguments,
    slots: Arc<[usize]>,
    rules: Vec<PureCode<'a>>,
}

impl Block<'_> {
    /// Runs a stretch of a rule for the cell at `place` in the block.
    fn run(&self, place: usize, (rule, window): Stretch, table: &Table, stamps: &mut StampRow) -> Option<MexRun> {
        let (mut arguments, last_axis) = (self.arguments.clone(), self.slots.len() - 1);
        set_point(&mut arguments, &self.slots[last_axis..], &[self.first_point[last_axis] + place as i64]);
        let input = MexInput { table: FrozenTable::of(table), stamps: stamps.reborrow(), window };
        self.rules[rule].run_mex(&arguments.iter().collect::<SmallVec<[_; 4]>>(), input).ok()
    }

    /// Stamps the options that are on record. `None` if the cell needs more than the cells before it in the block.
    fn begin(&self, place: usize, table: &Table, stamps: &mut StampRow) -> Option<Unfinished> {
        let mut left = Unfinished::default();
        for rule in 0..self.rules.len() {
            let mut window = Some(WHOLE_LOOP);
            while let Some(open) = window.take() {
                let run = self.run(place, (rule, open), table, stamps)?;
                left.moves += run.moves;
                let (point, counter) = match run.outcome {
                    MexOutcome::Stamped => break,
                    MexOutcome::MissedPoint { point, counter } => (point, counter),
                    _ => return None,
                };
                (self.cells.start..self.cells.start + place).contains(&table.index(&point)?).then_some(())?;
                let counter = counter.filter(|_| left.stretches.len() < MAX_STRETCHES);
                let skipped = counter.and_then(|first| Some([first, first.checked_add(place as i64)? - 1]));
                left.stretches.push((rule, skipped.unwrap_or(open)));
                window = skipped.map(|[_, last]| [last + 1, i64::MAX]);
            }
        }
        left.least_mex = stamps.first_unstamped(0)?;
        Some(left)
    }

    /// The cell's value, once those before it are on record.
    fn finish(&self, place: usize, left: &mut Unfinished, table: &Table, stamps: &mut StampRow) -> Option<usize> {
        for &stretch in &left.stretches {
            let MexRun { outcome: MexOutcome::Stamped, moves } = self.run(place, stretch, table, stamps)? else {
                return None;
            };
            left.moves += moves;
        }
        stamps.first_unstamped(left.least_mex)
    }
}

/// Follows the compiled mex of the cell at `index`. Returns true if the cells have been widened.
#[inline]
pub(super) fn fill_ahead(engine: &mut Engine, family: FamilyId, index: usize) -> Fallible<bool> {
    let times_cells = engine.settings().warm_up.times_cells;
    match engine.memo[family].tuner.after_cell(index, times_cells, &engine.limits) {
        Some(count) => fill_block(engine, family, index, count),
        None => Ok(false),
    }
}

#[inline(never)]
fn fill_block(engine: &mut Engine, id: FamilyId, filled_last: usize, count: usize) -> Fallible<bool> {
    let game = engine.memo[id].game();
    let is_fit = game.reduces.is_empty() && game.moves.len() <= MAX_RULES && engine.threads.has_helpers();
    let codes = is_fit.then(|| windowed_rules(engine, id)).flatten();
    let rules: Option<Vec<_>> = codes.as_ref().and_then(|codes| codes.iter().map(|code| code.pure()).collect());
    let family = &engine.memo[id];
    let (Some(rules), Some(table)) = (rules, family.table()) else {
        engine.memo[id].tuner.give_up();
        return Ok(false);
    };
    let (row_len, mut first_point) = (row_len_for(table.largest()), table.point_at(filled_last));
    let last_axis = first_point.len() - 1;
    let row_start = filled_last - first_point[last_axis] as usize;
    let row_end = row_start + table.extents()[last_axis] as usize;
    let mut near = filled_last.saturating_sub(NEAR_CELLS).max(row_start)..row_end.min(filled_last + NEAR_CELLS);
    let start = near.find(|&index| !table.is_solved(index)).unwrap_or(row_end);
    first_point[last_axis] = (start - row_start) as i64;
    let count = count.min(row_end - start).min((MAX_BLOCK_BYTES / row_len).max(16));
    if count < 2 {
        return Ok(false);
    }
    let (arguments, slots) = (family.arguments_at(&first_point), family.varying().clone());
    let block = Block { cells: start..start + count, first_point, arguments, slots, rules };
    engine.with_stamps(|engine, stamps| {
        let began = engine.limits.now();
        if stamps.begin(count, row_len, &engine.limits).is_err() {
            return Ok(false);
        }
        let (filled, has_widened) = solve_block(engine, id, &block, stamps);
        engine.memo[id].tuner.after_block(block.cells.clone(), filled, engine.limits.now() - began);
        engine.counters.note(engine.memo[id].game_id(), Technique::Threads);
        engine.limits.poll().map(|()| has_widened)
    })
}

/// Returns the number of cells that were solved, and whether the cells have been widened.
fn solve_block(engine: &mut Engine, family: FamilyId, block: &Block, stamps: &mut Stamps) -> (usize, bool) {
    let mut cells: Vec<(StampRow, Option<Unfinished>)> = stamps.rows().map(|row| (row, None)).collect();
    let (job_len, end) = (cells.len().div_ceil(JOBS), AtomicUsize::new(cells.len()));
    let table = engine.memo[family].table().expect("a block is in a table");
    let begin = |(job, cells): (usize, &mut [(StampRow, Option<Unfinished>)])| {
        for ((row, left), place) in
            cells.iter_mut().zip(job * job_len..).take_while(|(_, place)| *place < end.load(Relaxed))
        {
            *left = block.begin(place, table, row);
            if left.is_none() {
                end.fetch_min(place, Relaxed);
            }
        }
    };
    if engine.limits.speculate(|| engine.threads.share(cells.chunks_mut(job_len).enumerate(), begin)).is_none() {
        return (0, false);
    }
    let family = &mut engine.memo[family];
    for (place, (row, left)) in cells.iter_mut().enumerate() {
        let table = family.table().filter(|table| row_len_for(table.largest()) == row.bytes.len());
        let Some((table, left)) = table.zip(left.as_mut()) else { return (place, false) };
        let Some(value) = block.finish(place, left, table, row) else { return (place, false) };
        let newly_solved = u64::from(!table.is_solved(block.cells.start + place));
        engine.counters.add_moves(left.moves);
        engine.counters.add_positions(newly_solved);
        family.count_visited(newly_solved);
        if family.set_cell(block.cells.start + place, MemoEntry::Solved(PartValue::Grundy(value as u64))) {
            return (place + 1, true);
        }
    }
    (cells.len(), false)
}
