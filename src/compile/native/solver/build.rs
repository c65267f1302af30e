//! A word solver as it has been compiled for one plan, with its tables.

use std::rc::Rc;

use super::state::{Control, Frames, ListingArgs, RoutineState};
use super::{Plan, SolverGoal, SolverHost, SolverRoutine};
use crate::base::{Fallible, Limits, Span};
use crate::compile::native::CompileError;
use crate::compile::native::code::Requirements;
use crate::compile::words::WordShape;
use crate::language::check::program::Program;
use crate::math::solve::published::{CellSolver, Views};
use crate::math::solve::table::{MAX_AXES, View};
use crate::math::solve::word_pruning::is_solved;
use crate::math::solve::word_table::WordTable;

const WELL_USED_BYTES_PER_ENTRY: u128 = 64;
/// So small a table can waste little memory, and filling it page by page takes longer than solving it.
const ALWAYS_WELL_USED_BYTES: u128 = 1 << 24;

/// One of the generated functions. The routines come first, in the order of the plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SolverFunction {
    Routine(usize),
    /// It lets the driver call any routine.
    Caller,
    /// It lets other compiled code ask about the first routine.
    Entry,
    /// It lists the first routine's options for the pruned search.
    Lister,
}

impl SolverFunction {
    pub fn arity(self) -> usize {
        match self {
            SolverFunction::Routine(_) => 0,
            SolverFunction::Caller | SolverFunction::Lister => 1,
            SolverFunction::Entry => 2,
        }
    }

    /// Whether only generated code calls it, by a convention that changes no register.
    pub fn keeps_registers(self) -> bool {
        matches!(self, SolverFunction::Routine(_) | SolverFunction::Entry)
    }
}

/// All that the compiler needs. The code holds the addresses of all but the plan.
#[derive(Clone, Copy)]
pub struct Blueprint<'a> {
    pub plan: &'a Plan,
    pub states: &'a [RoutineState],
    pub control: &'a Control,
    pub functions: &'a [(SolverFunction, Frames)],
}

pub struct SolverCode {
    pub(in crate::compile::native) addresses: Vec<*const u8>,
    pub(in crate::compile::native) requirements: Vec<Requirements>,
}

/// Withdraws what other code can see of a build, before the build is freed.
struct Published(Rc<Views>);

impl Drop for Published {
    fn drop(&mut self) {
        self.0.withdraw();
    }
}

pub struct Build {
    published: Published,
    pub plan: Plan,
    pub states: Box<[RoutineState]>,
    functions: Box<[(SolverFunction, Frames)]>,
    arities: Vec<usize>,
    code: SolverCode,
}

impl Build {
    /// Compiles a plan, and moves into its tables whatever of `old` still holds. `control` must outlive the result.
    pub fn new(
        plan: &Plan,
        old: Option<Build>,
        control: &Control,
        host: &mut dyn SolverHost,
    ) -> Fallible<Result<Build, CompileError>> {
        let states = states_for(plan, old, host.limits())?;
        let (first, program) = (&plan.routines[0], host.program());
        let has_flat_result = match first.goal {
            SolverGoal::Function(id) => program.function(id).body.ty.is_flat(),
            _ => true,
        };
        let other =
            if plan.prunes { Some(SolverFunction::Lister) } else { has_flat_result.then_some(SolverFunction::Entry) };
        let functions: Box<[_]> = (0..states.len())
            .map(SolverFunction::Routine)
            .chain([SolverFunction::Caller])
            .chain(other)
            .map(|function| (function, Frames::default()))
            .collect();
        let view = view_of(plan, &states[0], program).unwrap_or(View::EMPTY);
        let is_plain_mex =
            !program.has_sudden_wins && first.goal.game().is_some_and(|game| program.game(game).reduces.is_empty());
        Ok(host.compile_solver(&Blueprint { plan, states: &states, control, functions: &functions }).map(|code| {
            functions.iter().zip(&code.requirements).for_each(|((_, frames), needs)| frames.set_size(needs.frame_size));
            let entry =
                if other == Some(SolverFunction::Entry) { code.addresses[states.len() + 1] as usize } else { 0 };
            // With no helper, nothing can enter the solver while it runs.
            let cell_solver = match is_plain_mex
                && code.requirements[..states.len()].iter().all(|needs| !needs.calls_helpers)
            {
                true => {
                    CellSolver { routine: code.addresses[0] as usize, control: std::ptr::from_ref(control) as usize }
                }
                false => CellSolver::default(),
            };
            let (published, arities) = (
                Published(Rc::new(Views::of_solver(view, entry, cell_solver))),
                plan.routines.iter().map(|routine| routine.layout.limb_tops().len()).collect(),
            );
            Build { published, plan: plan.clone(), states, functions, arities, code }
        }))
    }

    pub fn arity(&self, routine: usize) -> usize {
        self.arities[routine]
    }

    pub fn views(&self) -> &Rc<Views> {
        &self.published.0
    }

    pub fn boxed_expression(&self) -> Option<Span> {
        self.code.requirements[..self.states.len()].iter().find_map(|needs| needs.boxed_expression)
    }

    /// The cell of a key, if it holds a result.
    pub fn recall(&self, routine: usize, limbs: &[u64]) -> Option<u64> {
        let cell = self.states[routine].table()?.get(limbs);
        (if self.plan.prunes && routine == 0 { is_solved(cell) } else { cell != 0 }).then_some(cell)
    }

    /// Runs a routine, and returns 0 if it has stopped.
    ///
    /// # Safety
    /// `limbs` must be a key of the routine's layout, and the solver's `Control` must be set up for a run.
    pub unsafe fn call(&self, control: &Control, routine: usize, limbs: &[u64]) -> u64 {
        control.limbs.iter().zip(limbs).for_each(|(place, &limb)| place.set(limb));
        type CallerFunction = unsafe extern "C" fn(usize) -> u64;
        // SAFETY: that function follows the routines, and has been declared in this way.
        unsafe { std::mem::transmute::<*const u8, CallerFunction>(self.code.addresses[self.states.len()])(routine) }
    }

    /// The function that lists options. It has the same needs as `call`, and returns 0 in the same way.
    pub fn lister(&self) -> Option<unsafe extern "C" fn(&mut ListingArgs) -> u64> {
        let index = self.functions.iter().position(|(function, _)| *function == SolverFunction::Lister)?;
        // SAFETY: it has been declared with one pointer.
        Some(unsafe {
            std::mem::transmute::<*const u8, unsafe extern "C" fn(&mut ListingArgs) -> u64>(self.code.addresses[index])
        })
    }
}

fn states_for(plan: &Plan, old: Option<Build>, limits: &Limits) -> Fallible<Box<[RoutineState]>> {
    let (old_plan, mut old_states) = match old {
        Some(Build { published, plan, states, .. }) => {
            drop(published);
            (Some(plan), states.into_iter().map(Some).collect())
        }
        None => (None, Vec::new()),
    };
    let state = |(index, routine): (usize, &SolverRoutine)| {
        let (geometry, prunes) = (plan.geometry(index), plan.prunes && index == 0);
        let earlier = old_plan.as_ref().and_then(|old_plan| {
            let old_index = old_plan.index_of(routine.goal)?;
            let (before, state) = (&old_plan.routines[old_index], old_states[old_index].take()?);
            let (translate, shift) =
                (before.layout.translation(&routine.layout)?, before.result.shift_to(&routine.result)? as u64);
            let drops_unsolved = old_plan.prunes && old_index == 0 && !prunes;
            let recode = (shift > 0 || drops_unsolved)
                .then_some(move |cell: u64| if drops_unsolved && !is_solved(cell) { 0 } else { cell + shift });
            Some((state.solved.get(), state.into_table()?, translate, recode, before.layout == routine.layout))
        });
        let solved = earlier.as_ref().map_or(0, |earlier| earlier.0);
        // A table that was dense before its use had earned that has been found to be clustered.
        let is_clustered =
            |old: &WordTable| if old.is_dense() { old.geometry().dense_from() > solved } else { old.is_clustered() };
        let was_clustered =
            || geometry.may_be_clustered() && earlier.as_ref().is_some_and(|earlier| is_clustered(&earlier.1));
        let is_dense = !prunes && (solved >= geometry.dense_from() || was_clustered());
        let is_well_used =
            ALWAYS_WELL_USED_BYTES.max(u128::from(solved) * WELL_USED_BYTES_PER_ENTRY) >= geometry.dense_bytes();
        let table = match earlier {
            _ if !routine.has_table => None,
            Some((_, table, _, None, true)) if *table.geometry() == geometry && table.is_dense() == is_dense => {
                Some(table)
            }
            _ => {
                let dense = is_dense.then(|| WordTable::dense(geometry.clone(), is_well_used, limits).ok()).flatten();
                // Keys arrive in the order of their hashes, and would pile up at the start of a table that is too small.
                let hashed = earlier.as_ref().map(|earlier| &earlier.1).filter(|old| !old.is_dense());
                let entries = hashed.map_or(solved, WordTable::len);
                let mut table = dense.map_or_else(|| WordTable::hashed(geometry, entries, limits), Ok)?;
                if let Some((_, old, translate, recode, _)) = earlier {
                    table.take_over(&old, solved, translate, recode, limits)?;
                }
                Some(table)
            }
        };
        limits.reserve(routine.stamp_count(), 16)?;
        // Where memory for a dense table has been refused, it is not asked for again.
        Ok(RoutineState::new(table, solved, !prunes && !is_dense, routine.stamp_count(), limits))
    };
    plan.routines.iter().enumerate().map(state).collect()
}

/// A game's dense table, if its axes are just the naturals that moves change.
fn view_of(plan: &Plan, state: &RoutineState, program: &Program) -> Option<View> {
    let (routine, table) = (&plan.routines[0], state.table().filter(|table| table.is_dense())?);
    let (game, geometry) = (program.game(routine.goal.game()?), table.geometry());
    fn is_axis(shape: &WordShape) -> bool {
        match shape {
            WordShape::Tuple(fields) => fields.iter().all(is_axis),
            WordShape::Int(bounds) => bounds.low == 0 && bounds.high > 0,
            other => *other == WordShape::Bool,
        }
    }
    let fits = |(shape, &is_fixed): (&WordShape, &bool)| if is_fixed { shape.bits() == 0 } else { is_axis(shape) };
    (routine.layout.parameters.iter().zip(&game.fixed).all(fits) && geometry.tops.len() <= MAX_AXES).then(|| View {
        cells: table.address(),
        shift: (geometry.cell_bits / 8).ilog2().into(),
        mask: u64::MAX >> (64 - geometry.cell_bits),
        extents: std::array::from_fn(|axis| geometry.tops.get(axis).map_or(0, |top| top + 1)),
    })
}
