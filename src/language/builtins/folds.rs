//! The built-ins that read a list once from the left.

use std::ops::ControlFlow;

use serde::Serialize;

use super::tally::Tally;
use super::{Call, at_least};
use crate::base::{Fallible, IntOp, Limits, Problem};
use crate::language::value::{List, ListBuilder, Position, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Fold {
    /// Gathers the members into a list.
    Collect,
    /// Combines ints with an operator, as `sum` and `product` do.
    Combine(IntOp),
    SumPositions,
    Count,
    /// Adds ints, or counts truths, modulo the argument after the list.
    SumModulo,
    Any,
    All,
    First,
    Min,
    Max,
    /// Counts how often each member occurs.
    Tally,
}

impl Fold {
    pub(super) fn over(self, call: &mut Call) -> Fallible<Value> {
        let mut accumulator = Accumulator::new(self);
        let items = match (self, call.value(0)) {
            (Fold::Min | Fold::Max, Value::List(range @ List::Range(_))) => {
                range.iter().take(1).chain(range.iter().next_back()).collect::<Value>().items()
            }
            (_, collection) => collection.items(),
        };
        for item in items {
            if accumulator.add(item, call.limits())?.is_break() {
                break;
            }
        }
        accumulator.finish(call.optional(1), call.limits())
    }

    /// The result for no items at all, where there is one.
    pub fn start(self) -> Option<Value> {
        match self {
            Fold::Combine(op) => Some(Value::Int(i64::from(op == IntOp::Multiply))),
            Fold::Count => Some(Value::Int(0)),
            Fold::Any | Fold::All => Some(Value::Bool(self == Fold::All)),
            _ => None,
        }
    }

    /// Whether it adds its items up, which automata can do without running through them.
    pub fn is_total(self) -> bool {
        matches!(self, Fold::Count | Fold::Combine(IntOp::Add) | Fold::SumModulo)
    }

    pub fn modulo(sum: i128, modulus: i64) -> Fallible<i64> {
        Ok(sum.rem_euclid(at_least(modulus, 1, "the modulus")?.into()) as i64)
    }

    pub fn may_stop_early(self) -> bool {
        matches!(self, Fold::Any | Fold::All | Fold::First)
    }

    pub fn nothing_to_take() -> Problem {
        Problem::mistake("there is nothing to take: the list is empty").help("add `default = …` for that case")
    }
}

pub struct Accumulator {
    fold: Fold,
    so_far: Option<Value>,
    items: ListBuilder,
    tally: Tally,
    /// No run is long enough for this to overflow.
    wide_sum: i128,
}

impl Accumulator {
    pub fn new(fold: Fold) -> Self {
        Self { fold, so_far: fold.start(), items: ListBuilder::default(), tally: Tally::default(), wide_sum: 0 }
    }

    /// Adds an item to the fold, and returns `Break` once no later item can change the result.
    pub fn add(&mut self, item: Value, limits: &Limits) -> Fallible<ControlFlow<()>> {
        limits.poll()?;
        match (self.fold, &mut self.so_far) {
            (Fold::Collect | Fold::SumPositions, _) => self.items.push(item, limits)?,
            (Fold::Tally, _) => self.tally.add(item, limits)?,
            (Fold::Combine(op), Some(Value::Int(total))) => *total = op.apply(*total, item.int())?,
            (Fold::SumModulo, _) => self.wide_sum += i128::from(item.scalar()),
            (Fold::Count, Some(Value::Int(count))) => *count += i64::from(item.bool()),
            (Fold::Any | Fold::All, Some(undecided)) if item == *undecided => {}
            (Fold::Min, Some(least)) if *least <= item => {}
            (Fold::Max, Some(greatest)) if *greatest >= item => {}
            (Fold::Min | Fold::Max, best) => *best = Some(item),
            (_, decided) => {
                *decided = Some(item);
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    pub fn finish(self, default: Option<&Value>, limits: &Limits) -> Fallible<Value> {
        match (self.fold, self.items.finish()) {
            (Fold::Collect, list) => Ok(list.into()),
            (Fold::Tally, _) => self.tally.into_list(limits).map(Value::List),
            (Fold::SumPositions, List::Values(terms)) => {
                Position::sum(terms.iter().map(Value::position), limits).map(Value::from)
            }
            (Fold::SumPositions, _) => Ok(Position::default().into()),
            (Fold::SumModulo, _) => Fold::modulo(self.wide_sum, default.map_or(0, Value::int)).map(Value::Int),
            _ => self.so_far.or_else(|| default.cloned()).ok_or_else(Fold::nothing_to_take),
        }
    }
}
