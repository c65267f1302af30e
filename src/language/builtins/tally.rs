//! Counts how often each value occurs, in memory that grows only with the number of different ones.

use hashbrown::HashMap;

use crate::base::{Fallible, Limits};
use crate::language::value::{List, Value};

/// Naturals below this, as Grundy values mostly are, are counted without hashing.
const SMALL: i64 = 1 << 12;

#[derive(Default)]
pub(super) struct Tally {
    small: Vec<i64>,
    others: HashMap<Value, i64>,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, member: Value, limits: &Limits) -> Fallible<()> {
        if let Value::Int(n @ 0..SMALL) = member {
            self.small.resize(self.small.len().max(n as usize + 1), 0);
            self.small[n as usize] += 1;
            return Ok(());
        }
        limits.grow(&mut self.others, 1)?;
        *self.others.entry(member).or_default() += 1;
        Ok(())
    }

    /// Each member with its count, in ascending order.
    pub fn into_list(self, limits: &Limits) -> Fallible<List> {
        let small = (0..).map(Value::Int).zip(self.small).filter(|&(_, count)| count > 0);
        let pairs = small.chain(self.others).map(|(member, count)| Value::two(member, count.into()));
        List::collect(pairs, limits)?.sorted(limits)
    }
}
