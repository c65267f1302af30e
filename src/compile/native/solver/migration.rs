//! Makes the tables for a plan, and moves into them whatever still holds of those for the plan before it.

use super::state::RoutineState;
use super::{Plan, SolverRoutine};
use crate::base::{Fallible, Limits};
use crate::math::solve::word_pruning::is_solved;
use crate::math::solve::word_table::WordTable;

/// A routine's table under the earlier plan.
struct OldTable<'p> {
    routine: &'p SolverRoutine,
    table: WordTable,
    solved: u64,
    was_pruned: bool,
}

pub(super) fn states_for(
    plan: &Plan,
    old: Option<(Plan, Box<[RoutineState]>)>,
    limits: &Limits,
) -> Fallible<Box<[RoutineState]>> {
    let (old_plan, old_states) = old.unzip();
    let mut old_states: Vec<_> = old_states.into_iter().flatten().map(Some).collect();
    let state = |(index, routine): (usize, &SolverRoutine)| {
        let old = old_plan.as_ref().and_then(|old_plan| {
            let old_index = old_plan.index_of(routine.goal)?;
            let state = old_states[old_index].take()?;
            let (solved, was_pruned) = (state.solved.get(), old_plan.prunes && old_index == 0);
            Some(OldTable { routine: &old_plan.routines[old_index], table: state.into_table()?, solved, was_pruned })
        });
        state_for(plan, index, old, limits)
    };
    plan.routines.iter().enumerate().map(state).collect()
}

fn state_for(plan: &Plan, index: usize, old: Option<OldTable>, limits: &Limits) -> Fallible<RoutineState> {
    let (routine, geometry, prunes) = (&plan.routines[index], plan.geometry(index), plan.prunes && index == 0);
    // Entries whose codes change in any other way than by a shift are worked out again.
    let (old, changes) = old
        .and_then(|old| {
            let changes =
                (old.routine.layout.translation(&routine.layout)?, old.routine.result.shift_to(&routine.result)?);
            Some((old, changes))
        })
        .unzip();
    let solved = old.as_ref().map_or(0, |old| old.solved);
    let is_dense = !prunes && geometry.suits_dense(solved, old.as_ref().map(|old| &old.table));
    let new_table = |entries: u64| {
        let dense = is_dense.then(|| WordTable::dense(geometry.clone(), solved, limits).ok()).flatten();
        dense.map_or_else(|| WordTable::hashed(geometry.clone(), entries, limits), Ok)
    };
    let table = match old.zip(changes) {
        _ if !routine.has_table => None,
        None => Some(new_table(0)?),
        Some((old, (translate, shift))) => {
            let drops_unsolved = old.was_pruned && !prunes;
            let recode = (shift > 0 || drops_unsolved)
                .then_some(|cell: u64| if drops_unsolved && !is_solved(cell) { 0 } else { cell + shift as u64 });
            let has_same_form = *old.table.geometry() == geometry && old.table.is_dense() == is_dense;
            if has_same_form && recode.is_none() && old.routine.layout == routine.layout {
                Some(old.table)
            } else {
                // Keys arrive in the order of their hashes, and would pile up at the start of a table that is too small.
                let mut table = new_table(if old.table.is_dense() { solved } else { old.table.len() })?;
                table.take_over(&old.table, solved, translate, recode, limits)?;
                Some(table)
            }
        }
    };
    limits.reserve(routine.stamp_count(), 16)?;
    // Where memory for a dense table has been refused, it is not asked for again.
    Ok(RoutineState::new(table, solved, !prunes && !is_dense, routine.stamp_count(), limits))
}
