//! Ints have 64 bits on every target, but a `usize` may have only 32.

/// Converts a natural, and gives `usize::MAX` for one that is too large. That is above every length in memory, so the
/// result still fails a test of bounds or a request for room, where a cast could wrap and pass.
#[inline(always)]
pub fn saturating_usize(n: impl TryInto<usize>) -> usize {
    n.try_into().unwrap_or(usize::MAX)
}
