//! Threads for rules of no known structure. While a table is being filled in rising order, the next cells of the row are
//! worked on side by side. A loop that meets one of those cells skips a stretch, which is run later, in order.
//!
//! No one has asked about these cells yet, so at any doubt they are simply left unsolved.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::Machine;
use super::families::{Arguments, Path};
use super::tabled::set_point;
use crate::base::Fallible;
use crate::compile::native::{CallArgs, Exit, PureCode};
use crate::math::solve::table::{Table, first_unstamped, stamps_needed};
use crate::math::solve::{MemoEntry, PartValue};

/// How long a block should take. Waking a thread costs some hundredths of this.
const BLOCK_TIME: Duration = Duration::from_millis(2);
/// A cheaper cell costs more to hand over than to work out.
const MIN_CELL_TIME: Duration = Duration::from_nanos(400);
const MAX_BLOCK: usize = 1024;
const MAX_BLOCK_BYTES: usize = 1 << 20;
const MAX_RULES: usize = 16;
const MAX_STRETCHES: usize = 16;
/// A search from the top fills cells a little out of order.
const NEAR: usize = 32;
/// The cells that a thread takes at a time.
const CHUNKS: usize = 32;
const WHOLE: [i64; 2] = [i64::MIN, i64::MAX];

/// How a family's table has lately been filled.
#[derive(Default)]
pub(super) struct Pace {
    next: usize,
    /// Grows with each cell that lies near the last, and shrinks at a jump.
    streak: usize,
    /// When the cells since the last look at the clock began, and their number.
    timing: Option<(Instant, u32)>,
    cell_time: Duration,
    /// So many cells are filled alone before the next try, and so many after the next failure.
    rest: usize,
    next_rest: usize,
    stamps: Vec<u8>,
    stamp: u8,
}

/// What is left to do for a cell.
#[derive(Default)]
struct Unfinished {
    /// Each rule, with a window of its loop.
    stretches: Vec<(usize, [i64; 2])>,
    /// Its mex is at least this.
    least: usize,
    moves: u64,
}

/// The cells of one row that are worked on together.
struct Block<'a> {
    cells: Range<usize>,
    /// The coordinates of the first.
    first: SmallVec<[i64; 4]>,
    arguments: Arguments,
    slots: Vec<usize>,
    rules: Vec<PureCode<'a>>,
    stamp: u8,
}

impl Block<'_> {
    /// Runs a rule's loop within a window, for the cell at `place`.
    fn run(&self, place: usize, (rule, window): (usize, [i64; 2]), exchange: &mut CallArgs) -> Exit {
        let mut arguments = self.arguments.clone();
        set_point(
            &mut arguments,
            &self.slots[self.slots.len() - 1..],
            &[self.first[self.first.len() - 1] + place as i64],
        );
        (exchange.window, exchange.missed_at, exchange.moves) = (window, i64::MAX, 0);
        self.rules[rule].run(&arguments.iter().collect::<SmallVec<[_; 4]>>(), exchange)
    }

    /// Stamps the options that are on record. `None` if the cell needs more than the cells before it in the block.
    fn begin(&self, place: usize, table: &Table, stamps: &mut [u8]) -> Option<Unfinished> {
        let (mut left, mut exchange) = (Unfinished::default(), CallArgs { view: table.view(), ..CallArgs::default() });
        exchange.set_stamps(stamps, self.stamp);
        for rule in 0..self.rules.len() {
            let mut window = Some(WHOLE);
            while let Some(open) = window.take() {
                let exit = self.run(place, (rule, open), &mut exchange);
                left.moves += exchange.moves;
                if exit == Exit::Done {
                    break;
                }
                let missed = table.index(&exchange.missed[..self.first.len()]).filter(|_| exit == Exit::MissedPoint)?;
                (self.cells.start..self.cells.start + place).contains(&missed).then_some(())?;
                let is_worth_going_on = exchange.missed_at < i64::MAX && left.stretches.len() < MAX_STRETCHES;
                let after = exchange.missed_at.checked_add(place as i64).filter(|_| is_worth_going_on);
                left.stretches.push((rule, after.map_or(open, |after| [exchange.missed_at, after - 1])));
                window = after.map(|after| [after, i64::MAX]);
            }
        }
        left.least = first_unstamped(stamps, self.stamp, 0)?;
        Some(left)
    }

    /// The cell's value, once those before it are on record.
    fn finish(&self, place: usize, left: &mut Unfinished, table: &Table, stamps: &mut [u8]) -> Option<usize> {
        if left.stretches.is_empty() {
            return Some(left.least);
        }
        let mut exchange = CallArgs { view: table.view(), ..CallArgs::default() };
        exchange.set_stamps(stamps, self.stamp);
        for &stretch in &left.stretches {
            (self.run(place, stretch, &mut exchange) == Exit::Done).then_some(())?;
            left.moves += exchange.moves;
        }
        first_unstamped(stamps, self.stamp, left.least)
    }
}

impl Pace {
    /// Notes that a cell was filled alone. Gives how many to try together next.
    #[inline]
    fn block_after(&mut self, index: usize, is_eager: bool) -> Option<usize> {
        const TIMED_CELLS: u32 = 64;
        self.streak =
            if index.abs_diff(self.next) <= NEAR { self.streak + 1 } else { self.streak - self.streak.div_ceil(8) };
        self.next = index + 1;
        if is_eager {
            return Some(self.streak + 2);
        }
        self.rest = self.rest.saturating_sub(1);
        if self.streak < TIMED_CELLS as usize || self.rest > 0 {
            return None;
        }
        if self.cell_time < MIN_CELL_TIME {
            let (start, count) = self.timing.get_or_insert_with(|| (Instant::now(), 0));
            *count += 1;
            if *count == TIMED_CELLS {
                (self.cell_time, self.timing) = (start.elapsed() / TIMED_CELLS, None);
            }
            return None;
        }
        Some((BLOCK_TIME.div_duration_f32(self.cell_time) as usize).clamp(16, MAX_BLOCK).min(self.streak))
    }

    fn back_off(&mut self) {
        (self.rest, self.next_rest) = (self.next_rest, (2 * self.next_rest + 1).min(1 << 20));
    }
}

impl Machine {
    /// After the cell at `index` was filled by the compiled mex. Gives true if the table has moved.
    #[inline]
    pub(super) fn look_ahead(&mut self, family: usize, index: usize) -> Fallible<bool> {
        match self.families[family].pace.block_after(index, self.settings.warm_up == 0) {
            Some(count) => self.fill_block(family, index, count),
            None => Ok(false),
        }
    }

    #[inline(never)]
    fn fill_block(&mut self, family: usize, filled_last: usize, count: usize) -> Fallible<bool> {
        let game = self.program.game(self.families[family].game);
        let is_fit = game.reduces.is_empty() && game.moves.len() <= MAX_RULES && self.threads.has_helpers();
        let codes = is_fit.then(|| self.windowed_rules(family)).flatten();
        let codes = codes.filter(|codes| codes.iter().all(|code| code.pure().is_some()));
        let (Some(codes), Some(table)) = (codes, &self.families[family].table) else {
            self.families[family].pace.rest = usize::MAX;
            return Ok(false);
        };
        let (row, mut first) = (stamps_needed(table.largest()), table.point_at(filled_last));
        let last_axis = first.len() - 1;
        let row_start = filled_last - first[last_axis] as usize;
        let row_end = row_start + table.extents()[last_axis] as usize;
        let mut near = filled_last.saturating_sub(NEAR).max(row_start)..row_end.min(filled_last + NEAR);
        let start = near.find(|&index| matches!(table.get(index), MemoEntry::Unsolved { .. })).unwrap_or(row_end);
        first[last_axis] = (start - row_start) as i64;
        let count = count.min(row_end - start).min((MAX_BLOCK_BYTES / row).max(16));
        if count < 2 || self.limits.reserve(count, row).is_err() {
            return Ok(false);
        }
        let mut pace = std::mem::take(&mut self.families[family].pace);
        if pace.stamps.len() < count * row || pace.stamp == u8::MAX {
            (pace.stamps, pace.stamp) = (vec![0; pace.stamps.len().max(count * row)], 0);
        }
        pace.stamp += 1;
        let block = Block {
            cells: start..start + count,
            arguments: self.arguments_at(family, &first),
            first,
            slots: self.games[self.families[family].game.index()].varying.clone(),
            rules: codes.iter().filter_map(|code| code.pure()).collect(),
            stamp: pace.stamp,
        };
        let began = Instant::now();
        let positions = self.positions;
        let (filled, has_moved) = self.solve_block(family, &block, &mut pace.stamps[..count * row]);
        (pace.next, pace.streak) = (start + filled, pace.streak + filled);
        pace.cell_time = 2 * began.elapsed() / filled.max(1) as u32;
        if filled < count.min(8) || pace.cell_time < MIN_CELL_TIME {
            pace.back_off()
        } else {
            pace.next_rest /= 2
        }
        self.families[family].pace = pace;
        self.families[family].visited += self.positions - positions;
        self.games[self.families[family].game.index()].paths.add(Path::Threads);
        self.limits.poll().map(|()| has_moved)
    }

    /// Gives how many cells were solved, and whether the table has moved.
    fn solve_block(&mut self, family: usize, block: &Block, stamps: &mut [u8]) -> (usize, bool) {
        let (count, row) = (block.cells.len(), stamps.len() / block.cells.len());
        let mut unfinished: Vec<Option<Unfinished>> = std::iter::repeat_with(|| None).take(count).collect();
        let (chunk, end) = (count.div_ceil(CHUNKS), AtomicUsize::new(count));
        let table = self.families[family].table.as_ref().expect("a block is in a table");
        let jobs = unfinished.chunks_mut(chunk).zip(stamps.chunks_mut(chunk * row)).enumerate();
        let begin = |(job, (unfinished, stamps)): (usize, (&mut [Option<Unfinished>], &mut [u8]))| {
            let cells = unfinished.iter_mut().zip(stamps.chunks_mut(row)).zip(job * chunk..);
            for ((left, stamps), place) in cells.take_while(|(_, place)| *place < end.load(Relaxed)) {
                *left = block.begin(place, table, stamps);
                if left.is_none() {
                    end.fetch_min(place, Relaxed);
                }
            }
        };
        if self.limits.speculate(|| self.threads.share(jobs, begin)).is_none() {
            return (0, false);
        }
        for (place, (left, stamps)) in unfinished.iter_mut().zip(stamps.chunks_mut(row)).enumerate() {
            let table = self.families[family].table.as_ref().filter(|table| stamps_needed(table.largest()) == row);
            let value = left.as_mut().zip(table).and_then(|(left, table)| block.finish(place, left, table, stamps));
            let Some(value) = value else { return (place, false) };
            let was_solved =
                table.is_some_and(|table| matches!(table.get(block.cells.start + place), MemoEntry::Solved(_)));
            self.moves += left.as_ref().map_or(0, |left| left.moves);
            self.count_positions((!was_solved).into());
            if self.set_cell(family, block.cells.start + place, MemoEntry::Solved(PartValue::Grundy(value as u64))) {
                return (place + 1, true);
            }
        }
        (count, false)
    }
}
