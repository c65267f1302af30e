//! Recursion of any depth, on stack segments that are taken from the heap.

/// WebAssembly keeps its calls on a stack of the browser's, which may have only half a megabyte. It can be neither measured
/// nor grown: new segments there hold only the variables that have an address.
pub const IS_STACK_FIXED: bool = cfg!(target_family = "wasm");

/// With less stack than this left, recursion goes on in a new segment.
const STACK_MARGIN: usize = 512 << 10;
pub const STACK_SEGMENT: usize = 8 << 20;
/// The parser cannot take new segments, so a run starts with this much.
pub const PARSER_STACK: usize = 32 << 20;

/// Runs `work` with room on the stack, taking more from the heap when it runs low.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_family = "wasm")]
    let work = || super::fresh_stacks::one_level_deeper(work);
    stacker::maybe_grow(STACK_MARGIN, STACK_SEGMENT, work)
}

/// Runs `work` on this thread, with room for the parser.
pub fn with_parser_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(PARSER_STACK, PARSER_STACK, work)
}

/// Runs `work` with half a segment of room. The compiler and the analysis of rules have large frames, and may be called
/// from deep inside a search.
pub fn with_grown_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_SEGMENT / 2, STACK_SEGMENT, work)
}

#[inline]
pub fn is_stack_low() -> bool {
    stacker::remaining_stack().is_none_or(|left| left < STACK_MARGIN)
}

/// The stack that code which never takes a new segment may use up, inside `with_stack`.
pub fn spare_stack() -> usize {
    stacker::remaining_stack().unwrap_or(STACK_MARGIN).saturating_sub(STACK_MARGIN / 2)
}
