//! Tables that generated code reads by their addresses. Only this file writes those addresses, and they are withdrawn
//! before the memory moves, so that they never dangle.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::rc::Rc;

use super::MemoEntry;
use super::kernels::outcomes::Outcomes;
use super::table::{BitView, Table, View};
use crate::base::{Fallible, Limits};

/// The present layout of a table and of its bits for lost positions, at an address that does not change.
#[repr(C)]
pub struct Views {
    values: Cell<View>,
    losses: Cell<BitView>,
    /// The address of the function by which a word solver is entered, or 0.
    entry: Cell<usize>,
    cell_solver: Cell<CellSolver>,
    /// The number of live `PinnedTable`s.
    pins: Cell<u32>,
}

/// A quicker way into a word solver than its entry, for an empty cell of its table. Both addresses are 0 if there is
/// none.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct CellSolver {
    pub routine: usize,
    pub control: usize,
}

impl Views {
    pub const VALUES_OFFSET: usize = offset_of!(Views, values);
    pub const LOSSES_OFFSET: usize = offset_of!(Views, losses);
    pub const ENTRY_OFFSET: usize = offset_of!(Views, entry);
    pub const CELL_SOLVER_OFFSET: usize = offset_of!(Views, cell_solver);

    /// Shows a word solver's table and entry. The solver must withdraw them before either is freed.
    pub fn of_solver(values: View, entry: usize, cell_solver: CellSolver) -> Self {
        Self {
            values: Cell::new(values),
            entry: Cell::new(entry),
            cell_solver: Cell::new(cell_solver),
            ..Self::default()
        }
    }

    pub fn withdraw(&self) {
        self.values.set(View::EMPTY);
        self.entry.set(0);
        self.cell_solver.take();
    }
}

impl Default for Views {
    fn default() -> Self {
        let (losses, entry, cell_solver, pins) = Default::default();
        Self { values: Cell::new(View::EMPTY), losses, entry, cell_solver, pins }
    }
}

/// A table, with the views that show it to generated code.
pub struct PublishedTable {
    /// The table is absent while a kernel has it on loan.
    table: Option<Table>,
    losses: Option<Outcomes>,
    axes: usize,
    views: Rc<Views>,
}

impl PublishedTable {
    pub fn new(axes: usize, views: Rc<Views>) -> Self {
        Self { table: Some(Table::new(axes)), losses: None, axes, views }
    }

    pub fn views(&self) -> &Rc<Views> {
        &self.views
    }

    #[inline]
    pub fn get(&self) -> Option<&Table> {
        self.table.as_ref()
    }

    /// As with a `RefCell`, changing a table that is being read is a bug that panics.
    #[inline]
    fn unpinned(&mut self) -> &mut Option<Table> {
        assert!(self.views.pins.get() == 0, "a table was changed while generated code was reading it");
        &mut self.table
    }

    fn publish(&self) {
        self.views.values.set(self.table.as_ref().map_or(View::EMPTY, Table::view));
    }

    /// Returns true if the cells had to be widened, so that code for the old width no longer fits.
    #[inline]
    pub fn set(&mut self, index: usize, entry: MemoEntry) -> bool {
        let has_widened = self.unpinned().as_mut().is_some_and(|table| table.set(index, entry));
        if has_widened {
            self.publish();
        }
        has_widened
    }

    /// See [`Table::grow_to`].
    pub fn grow_to(&mut self, point: &[i64], max_cells: u64, used: u64, limits: &Limits) -> Fallible<bool> {
        let grown = self.unpinned().as_mut().map_or(Ok(false), |table| table.grow_to(point, max_cells, used, limits));
        self.publish();
        grown
    }

    /// Exchanges the table for another, or for none while a kernel fills it.
    pub fn replace(&mut self, table: Option<Table>) -> Option<Table> {
        let old = std::mem::replace(self.unpinned(), table);
        self.publish();
        old
    }

    pub fn losses(&self) -> Option<&Outcomes> {
        self.losses.as_ref()
    }

    /// Exchanges the bits for lost positions in the same way.
    pub fn replace_losses(&mut self, losses: Option<Outcomes>) -> Option<Outcomes> {
        let old = std::mem::replace(&mut self.losses, losses);
        self.views.losses.set(self.losses.as_ref().map(|losses| losses.view(self.axes)).unwrap_or_default());
        old
    }

    /// Keeps the table as it is, without borrowing its owner: a compiled mex reads it while it calls the engine.
    #[inline(always)]
    pub fn pin(&self) -> Option<PinnedTable> {
        let table = self.table.as_ref()?;
        self.views.pins.set(self.views.pins.get() + 1);
        Some(PinnedTable { views: self.views.clone(), frozen: FrozenTable::layout_of(table) })
    }
}

impl Drop for PublishedTable {
    fn drop(&mut self) {
        // Leaking the cells is the only safe way out while generated code still reads them.
        if self.views.pins.get() > 0 {
            std::mem::forget(self.table.take());
        }
        self.views.values.set(View::EMPTY);
        self.replace_losses(None);
    }
}

pub struct PinnedTable {
    views: Rc<Views>,
    frozen: FrozenTable<'static>,
}

impl PinnedTable {
    #[inline]
    pub fn frozen(&self) -> FrozenTable<'_> {
        self.frozen
    }
}

impl Drop for PinnedTable {
    #[inline]
    fn drop(&mut self) {
        self.views.pins.set(self.views.pins.get() - 1);
    }
}

/// The layout of a table that can neither move nor change while this lasts.
#[derive(Clone, Copy)]
pub struct FrozenTable<'a> {
    view: View,
    axes: usize,
    largest: u64,
    table: PhantomData<&'a Table>,
}

impl<'a> FrozenTable<'a> {
    #[inline]
    pub fn of(table: &'a Table) -> Self {
        Self::layout_of(table)
    }

    /// The result does not borrow the table, so the caller must pin it.
    #[inline(always)]
    fn layout_of(table: &Table) -> Self {
        Self { view: table.view(), axes: table.extents().len(), largest: table.largest(), table: PhantomData }
    }

    #[inline]
    pub fn view(self) -> View {
        self.view
    }

    #[inline]
    pub fn axes(self) -> usize {
        self.axes
    }

    #[inline]
    pub fn largest(self) -> u64 {
        self.largest
    }
}
