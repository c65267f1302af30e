//! What a strategy is asked, and what it can say.

use crate::base::Haltable;
use crate::engine::memo::{FamilyId, Memo};
use crate::engine::results::LawOf;
use crate::language::value::Value;
use crate::math::solve::search::{Answer, Approach};
use crate::math::solve::{PartValue, ValueMask};

/// Asks whether the value of one part is among those that are `wanted`.
pub struct Question<'a> {
    pub family: FamilyId,
    /// The part's coordinates, if its family has a table. They may lie outside it.
    pub point: Option<&'a [i64]>,
    pub wanted: ValueMask,
    pub asker: Asker<'a>,
}

#[derive(Clone, Copy)]
pub enum Asker<'a> {
    /// The part is as the program wrote it, before any `reduce`.
    Program { arguments: &'a [&'a Value] },
    /// The search has marked the part as open, and will record the answer.
    Search { key: &'a [u8] },
}

pub enum Choice {
    /// `Answered(None)` says that the value is not among those wanted. The search wants every value, and so searches on.
    Answered(Answer),
    Search(Approach),
}

/// `None` passes the question on to the next strategy.
pub type Offer = Haltable<Option<Choice>>;

impl Choice {
    #[inline]
    pub fn solved(value: PartValue) -> Self {
        Choice::Answered(Some(value))
    }
}

impl Question<'_> {
    #[inline]
    pub fn is_in_table(&self, memo: &Memo) -> bool {
        self.point.is_some_and(|point| memo[self.family].cell(point).is_some())
    }

    /// The least that a law must speak of to answer this.
    pub fn needed_law(&self) -> LawOf {
        if self.wanted == ValueMask::only(0) { LawOf::Losses } else { LawOf::Values }
    }
}
