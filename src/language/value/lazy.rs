//! Lists whose members are worked out as they are read, so that they may be far longer than any memory.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Value;
use crate::base::{Fallible, Limits, Problem};

/// A longer list could never be read to its end, so a pass through it is stopped after `MAX_READ_IN_A_ROW` members.
const MAX_READ_TO_THE_END: u128 = 1 << 32;
const MAX_READ_IN_A_ROW: u64 = 1 << 20;

pub trait Sequence: Send + Sync {
    /// Returns the number of members, or `u128::MAX` if there are more than that.
    fn len(&self) -> u128;
    fn get(&self, index: u128) -> Value;
    /// Returns the index of the first member equal to `wanted`. An index above `i64::MAX` need not be exact.
    fn index_of(&self, wanted: &Value, limits: &Limits) -> Fallible<Option<u128>>;
    /// Returns a value that identifies the sequence: sequences of one type with equal definitions have equal members.
    fn definition(&self) -> Value;
}

/// A contiguous slice of a `Sequence`.
pub struct Lazy {
    sequence: Arc<dyn Sequence>,
    start: u128,
    len: u128,
    /// How many members have been read one after another from the first.
    read_in_a_row: AtomicU64,
    limits: Limits,
}

impl fmt::Debug for Lazy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} members from {} of {}", self.len, self.start, self.sequence.definition())
    }
}

impl Lazy {
    pub fn new(sequence: impl Sequence + 'static, limits: &Limits) -> Self {
        let (len, read_in_a_row) = (sequence.len(), AtomicU64::new(0));
        Self { sequence: Arc::new(sequence), start: 0, len, read_in_a_row, limits: limits.clone() }
    }

    /// How many members an index can reach.
    pub fn reachable_len(&self) -> u64 {
        self.len.min(i64::MAX as u128) as u64
    }

    pub fn exact_len(&self) -> Fallible<u64> {
        i64::try_from(self.len).map(|len| len as u64).map_err(|_| self.too_long("an int can count"))
    }

    pub fn get(&self, index: u64) -> Value {
        let is_next = index == 0 || self.read_in_a_row.load(Relaxed) == index;
        if is_next {
            self.read_in_a_row.store((index + 1) % (MAX_READ_IN_A_ROW + 1), Relaxed);
        }
        if is_next && index == MAX_READ_IN_A_ROW && self.len > MAX_READ_TO_THE_END {
            self.limits.stop_with(self.too_long("can be run through"));
        }
        self.sequence.get(self.start + index as u128)
    }

    /// Returns the members `start..end`, clamped to the list. An `end` of `i64::MAX` or more means the list's end.
    pub fn slice(&self, start: u64, end: u64) -> Self {
        let end = if end >= i64::MAX as u64 { self.len } else { self.len.min(end as u128) };
        let start = end.min(start as u128);
        let (sequence, limits) = (self.sequence.clone(), self.limits.clone());
        Self { sequence, start: self.start + start, len: end - start, read_in_a_row: AtomicU64::new(0), limits }
    }

    pub fn index_of(&self, wanted: &Value, limits: &Limits) -> Fallible<Option<u128>> {
        let Some(first) = self.sequence.index_of(wanted, limits)? else { return Ok(None) };
        if first >= self.start {
            return Ok(Some(first - self.start).filter(|&index| index < self.len));
        }
        // The first occurrence is before this slice, but the value may occur again inside it.
        for index in 0..self.reachable_len() {
            limits.poll()?;
            if self.get(index) == *wanted {
                return Ok(Some(index as u128));
            }
        }
        Ok(None)
    }

    /// Orders two slices by length if they start at the same index of the same sequence. Otherwise returns `None`.
    pub fn compare(&self, other: &Lazy) -> Option<Ordering> {
        let starts_alike = self.start == other.start && self.sequence.definition() == other.sequence.definition();
        starts_alike.then(|| self.len.cmp(&other.len))
    }

    fn too_long(&self, than: &str) -> Problem {
        let count = if self.len < 1 << 100 { self.len.to_string() } else { "over 10^30".to_owned() };
        Problem::limit(format!("this list has {count} members, which is more than {than}"))
            .help("`first`, an index, a slice and `in` work out only what they need")
    }
}
