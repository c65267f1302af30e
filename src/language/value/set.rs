//! Sets, stored as a bit mask (of small naturals or board cells) or as a sorted list. The form never affects a result.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use itertools::{EitherOrBoth, Itertools};

use super::{List, ListBuilder, Stream, Value, stream};
use crate::base::{Fallible, Limits, Mask, SetOp};
use crate::math::board::Board;

#[derive(Clone, Debug)]
pub enum Set {
    /// Naturals below 128. The empty set of any type has this form too.
    Small(Mask),
    /// The cells of a small board.
    Cells { rows: u8, cols: u8, cells: Mask },
    /// The members in ascending order, without repeats.
    Sorted(List),
}

impl Set {
    pub fn from_list(list: &List, limits: &Limits) -> Fallible<Set> {
        if let Some(small) = Set::small(list.iter()) {
            return Ok(small);
        }
        match list {
            List::Range(range) if range.step > 0 => Ok(Set::Sorted(list.clone())),
            _ => List::collect(list.sorted(limits)?.iter().dedup(), limits).map(Set::Sorted),
        }
    }

    /// Returns the set as a bit mask, or `None` unless all members are naturals below 128.
    #[inline]
    pub fn small(mut members: impl Iterator<Item = Value>) -> Option<Set> {
        let add = |mask: Mask, member: Value| {
            if let Value::Int(n @ 0..128) = member { Some(mask.with(n as usize)) } else { None }
        };
        members.try_fold(Mask::EMPTY, add).map(Set::Small)
    }

    /// Makes a set from a list that is already in ascending order and has no repeats.
    pub fn from_sorted(list: List) -> Set {
        Set::small(list.iter()).unwrap_or(Set::Sorted(list))
    }

    pub fn len(&self) -> u64 {
        match self {
            Set::Small(mask) | Set::Cells { cells: mask, .. } => mask.len() as u64,
            Set::Sorted(list) => list.len(),
        }
    }

    pub fn contains(&self, member: &Value) -> bool {
        match (self, member) {
            (Set::Small(mask), Value::Int(n)) => usize::try_from(*n).is_ok_and(|n| mask.contains(n)),
            (Set::Small(_), _) => false,
            (&Set::Cells { rows, cols, cells }, _) => Board::Small { rows, cols, cells }.contains(member.pair()),
            (Set::Sorted(List::Ints(ints)), _) => ints.binary_search(&member.int()).is_ok(),
            (Set::Sorted(List::Values(values)), _) => values.binary_search(member).is_ok(),
            (Set::Sorted(List::Range(range)), _) => range.position(member.int()).is_some(),
            (Set::Sorted(List::Pairs(_) | List::Lazy(_)), _) => unreachable!("sorting gives neither form"),
        }
    }

    pub fn into_stream(self) -> Stream {
        match self {
            Set::Small(mask) => stream(mask.ones().map(Value::from)),
            Set::Cells { rows, cols, cells } => Value::Board(Board::Small { rows, cols, cells }).items(),
            Set::Sorted(list) => list.into_stream(),
        }
    }

    pub fn iter(&self) -> Stream {
        self.clone().into_stream()
    }

    pub fn combine(&self, op: SetOp, other: &Set, limits: &Limits) -> Fallible<Set> {
        if let (Set::Small(a), Set::Small(b)) = (self, other) {
            return Ok(Set::Small(a.combine(op, *b)));
        }
        let (fewer, more) = if self.len() <= other.len() { (self, other) } else { (other, self) };
        let members = match op {
            // Copying the ints on both sides of one place is far quicker than merging them one by one.
            SetOp::Union | SetOp::Difference | SetOp::Symmetric
                if let (Set::Sorted(list @ List::Ints(ints)), Ok(Value::Int(n))) =
                    (self, other.iter().exactly_one()) =>
            {
                match (ints.binary_search(&n), op) {
                    (Ok(_), SetOp::Union) | (Err(_), SetOp::Difference) => list.clone(),
                    (Ok(place), _) => list.splice(place, place + 1, &[], limits)?,
                    (Err(place), _) => list.splice(place, place, &[Value::Int(n)], limits)?,
                }
            }
            SetOp::Intersection => {
                kept_members(fewer.iter().map(|member| more.contains(&member).then_some(member)), limits)?
            }
            SetOp::Difference => {
                kept_members(self.iter().map(|member| (!other.contains(&member)).then_some(member)), limits)?
            }
            SetOp::Union | SetOp::Symmetric => {
                let merged = self.iter().merge_join_by(other.iter(), Value::cmp);
                let kept = |side| match side {
                    EitherOrBoth::Both(..) if op == SetOp::Symmetric => None,
                    side => Some(side.into_left()),
                };
                kept_members(merged.map(kept), limits)?
            }
        };
        Ok(Set::from_sorted(members))
    }
}

/// It polls at the members that are left out too, since a set may be a range of 10^18 of them.
fn kept_members(members: impl Iterator<Item = Option<Value>>, limits: &Limits) -> Fallible<List> {
    let mut kept = ListBuilder::default();
    for member in members {
        member.map_or_else(|| limits.poll(), |member| kept.push(member, limits))?;
    }
    Ok(kept.finish())
}

impl Ord for Set {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Set::Sorted(a), Set::Sorted(b)) => a.cmp(b),
            (Set::Small(a), Set::Small(b)) => a.ones().cmp(b.ones()),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

crate::base::equal_by_order!(Set);

impl Hash for Set {
    fn hash<H: Hasher>(&self, state: &mut H) {
        const MAX_HASHED: usize = 1 << 16;
        self.len().hash(state);
        self.iter().take(MAX_HASHED).for_each(|member| member.hash(state));
    }
}
