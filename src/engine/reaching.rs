//! Fills the table of a game with a reach, heap by heap. Along the reach, each cell keeps the stamps of the one before and
//! runs only the moves that are new.
//!
//! A line of cells ends at the first that meets a mistake, since a reach beyond the heap is often no position.

use smallvec::SmallVec;

use super::Machine;
use super::families::Path;
use super::sweeping::{MAX_CELLS, Verdict};
use super::tabled::set_point;
use crate::base::{Cause, Fallible};
use crate::compile::analysis::structure::Structure;
use crate::compile::native::{CallArgs, Exit};
use crate::math::solve::table::{first_unstamped, stamps_needed};
use crate::math::solve::{MemoEntry, PartValue};

pub(super) struct Reaching {
    structure: Structure,
    /// Of the reach; the other is the heap's.
    axis: usize,
    /// The lines of all smaller heaps have been filled, up to this extent.
    next_heap: i64,
    extent: u64,
    /// The first line that would go on in a longer table.
    first_cut: Option<i64>,
    /// The table could not grow when so many cells were needed.
    refused_at: u64,
}

/// Why a line stopped.
enum End {
    Mistake,
    Edge,
    /// It needs a point beyond the table's longest reach.
    Needs([i64; 2]),
    /// A value has outgrown the cells or the stamps.
    Again,
    Unfit,
}

impl Reaching {
    pub fn new(structure: Structure, axis: usize) -> Self {
        Self { structure, axis, next_heap: 0, extent: 0, first_cut: None, refused_at: 0 }
    }
}

impl Machine {
    pub(super) fn sweep_by_reach(
        &mut self,
        family: usize,
        own: &mut Reaching,
        point: &[i64],
        cells: u64,
    ) -> Fallible<Verdict> {
        let needed = cells + self.families[family].visited + self.families[family].swept;
        if cells > MAX_CELLS || needed < 2 * own.refused_at {
            return Ok(Verdict::NotNow);
        }
        let mut outside = Some([point[0], point[1]]);
        loop {
            if let Some(point) = outside.take()
                && self.index_in_grown_table(family, &point, needed.min(MAX_CELLS / 32))?.is_none()
            {
                own.refused_at = needed;
                return Ok(Verdict::NotNow);
            }
            let Some(table) = &self.families[family].table else { return Ok(Verdict::Never) };
            if std::mem::replace(&mut own.extent, table.extents()[own.axis]) != own.extent {
                own.next_heap = own.first_cut.take().unwrap_or(own.next_heap);
            }
            if own.next_heap > point[1 - own.axis] {
                let known = table.index(point).map(|index| table.get(index));
                return Ok(if let Some(MemoEntry::Solved(worth)) = known {
                    Verdict::Known(Some(worth))
                } else {
                    Verdict::Never
                });
            }
            match self.fill_line(family, own)? {
                End::Mistake => own.next_heap += 1,
                End::Edge => {
                    own.first_cut.get_or_insert(own.next_heap);
                    own.next_heap += 1;
                }
                End::Needs(point) => outside = Some(point),
                End::Again => {}
                End::Unfit => return Ok(Verdict::Never),
            }
        }
    }

    fn fill_line(&mut self, family: usize, own: &Reaching) -> Fallible<End> {
        let (Some(codes), Some(table)) = (self.windowed_rules(family), &self.families[family].table) else {
            return Ok(End::Unfit);
        };
        self.limits.reserve(stamps_needed(table.largest()), 1)?;
        let (mut stamps, mut exchange) =
            (vec![0; stamps_needed(table.largest())], CallArgs { view: table.view(), ..CallArgs::default() });
        let (mut point, mut arguments) = ([own.next_heap; 2], self.arguments_at(family, &[0; 2]));
        let state = &mut self.games[self.families[family].game.index()];
        [Path::Compiled, Path::Table, Path::Reach].into_iter().for_each(|path| state.paths.add(path));
        let (slots, mut reached, mut value) = (state.varying.clone(), vec![i64::MIN; codes.len()], 0);
        let limits = self.limits.clone();
        for reach in 0..own.extent as i64 {
            point[own.axis] = reach;
            let Some((table, index)) = self.cell(family, Some(&point)) else { return Ok(End::Unfit) };
            if let MemoEntry::Solved(_) = table.get(index) {
                continue;
            }
            self.limits.poll()?;
            set_point(&mut arguments, &slots, &point);
            for (rule, (code, reached)) in codes.iter().zip(&mut reached).enumerate() {
                let last = own.structure.last_reached(self, rule, own.axis, point).filter(|last| last >= reached);
                let Some(last) = last else { return Ok(End::Mistake) };
                if last == *reached {
                    continue;
                }
                exchange.window = [if *reached == i64::MIN { i64::MIN } else { *reached + 1 }, last];
                exchange.set_stamps(&mut stamps, 1);
                let arguments: SmallVec<[_; 4]> = arguments.iter().collect();
                let Some(exit) = limits.speculate(|| code.run(self, &arguments, &mut exchange)) else {
                    return Ok(End::Unfit);
                };
                match exit {
                    Ok(Exit::Done) => (*reached, self.moves) = (last, self.moves + exchange.moves),
                    Ok(Exit::MissedPoint)
                        if (0..own.next_heap).contains(&exchange.missed[1 - own.axis])
                            && exchange.missed[own.axis] >= own.extent as i64 =>
                    {
                        return Ok(End::Needs([exchange.missed[0], exchange.missed[1]]));
                    }
                    Err(problem) if problem.cause != Cause::Mistake => return Err(problem),
                    _ => return Ok(End::Mistake),
                }
            }
            let Some(mex) = first_unstamped(&stamps, 1, value) else { return Ok(End::Unfit) };
            value = mex;
            self.note_swept(family, 1);
            let has_moved = self.set_cell(family, index, MemoEntry::Solved(PartValue::Grundy(value as u64)));
            if has_moved || stamps_needed(value as u64) > stamps.len() {
                return Ok(End::Again);
            }
        }
        Ok(End::Edge)
    }
}
