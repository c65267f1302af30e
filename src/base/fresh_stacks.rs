//! Deep recursion on WebAssembly, where only the host can give a new stack for calls.

use std::cell::Cell;

/// Runs the work to its end on a new stack.
pub type FreshStack = fn(&mut dyn FnMut());

/// A level takes up to 4 KB. A worker's own stack may have half a megabyte, and a new one has twice that.
const LEVELS_ON_THE_FIRST_STACK: usize = 80;
const LEVELS_ON_A_FRESH_STACK: usize = 180;

thread_local! {
    static FRESH_STACK: Cell<Option<FreshStack>> = const { Cell::new(None) };
    static LEVELS_LEFT: Cell<usize> = const { Cell::new(LEVELS_ON_THE_FIRST_STACK) };
}

/// Lets recursion go on beyond the few hundred calls that one stack holds.
pub fn set_fresh_stack(fresh_stack: FreshStack) {
    FRESH_STACK.set(Some(fresh_stack));
}

#[inline]
pub(super) fn one_level_deeper<T>(work: impl FnOnce() -> T) -> T {
    let left = LEVELS_LEFT.get();
    LEVELS_LEFT.set(left.checked_sub(1).unwrap_or(LEVELS_ON_A_FRESH_STACK));
    let result = if left == 0 { on_a_fresh_stack(work) } else { work() };
    LEVELS_LEFT.set(left);
    result
}

#[cold]
fn on_a_fresh_stack<T>(work: impl FnOnce() -> T) -> T {
    let Some(fresh_stack) = FRESH_STACK.get() else { return work() };
    let (mut work, mut result) = (Some(work), None);
    fresh_stack(&mut || result = work.take().map(|work| work()));
    // Only a trap leaves the work unfinished, and then nothing may go on.
    result.unwrap_or_else(|| std::arch::wasm32::unreachable())
}
