//! Turns a condition on the members of a mask into a table of masks, so that no loop has to test them.

use itertools::Itertools;

use super::Exit;
use super::codegen::Codegen;
use super::forms::WordMask;
use super::ints::Int;
use super::operands::Operand;
use crate::compile::ir::{evaluate, free_slots};
use crate::compile::words::Bounds;
use crate::language::check::program::{Expr, Pattern, Slot};
use crate::language::value::Value;

/// Filling a table takes about as long as compiling does if the condition is worked out this many times.
const MAX_EVALUATIONS: u64 = 1 << 13;

fn assign(pattern: &Pattern, value: Value, locals: &mut [Value]) {
    match pattern {
        Pattern::Bind(slot) => locals[*slot] = value,
        Pattern::Tuple(fields) => {
            fields.iter().enumerate().for_each(|(index, field)| assign(field, value.field(index), locals))
        }
        _ => {}
    }
}

/// Adds the ints that an operand is made of. It returns false if there is more to it than ints and constants.
fn add_ints(operand: &Operand, ints: &mut Vec<Int>) -> bool {
    match operand {
        Operand::Int(int) => ints.push(*int),
        Operand::Bool(word) => ints.push(Int { word: *word, bounds: Bounds::new(0, 1) }),
        Operand::Tuple(fields) => return fields.iter().all(|field| add_ints(field, ints)),
        other => return matches!(other, Operand::Known(_)),
    }
    true
}

/// The operand's value if its ints are the next of these.
fn with_ints(operand: &Operand, ints: &mut dyn Iterator<Item = i64>) -> Value {
    match operand {
        Operand::Known(value) => value.clone(),
        Operand::Tuple(fields) => Value::tuple(fields.iter().map(|field| with_ints(field, ints)).collect()),
        Operand::Bool(_) => (ints.next() == Some(1)).into(),
        _ => ints.next().unwrap_or(0).into(),
    }
}

impl Codegen<'_> {
    /// The members that meet a condition, if all else that it reads has few values.
    pub(super) fn filtered_by_table(
        &mut self,
        mask: &WordMask,
        pattern: &Pattern,
        condition: &Expr,
    ) -> Option<WordMask> {
        let own = self.solver.as_ref().map(|_| pattern.slots())?;
        let others: Vec<(Slot, Operand)> = free_slots(condition)
            .into_iter()
            .filter(|slot| !own.contains(slot))
            .map(|slot| Some((slot, self.local(slot)?.clone())))
            .collect::<Option<_>>()?;
        let mut ints = Vec::new();
        others.iter().all(|(_, operand)| add_ints(operand, &mut ints)).then_some(())?;
        let evaluations = ints
            .iter()
            .try_fold(u64::from(mask.span), |count, int| count.checked_mul(int.bounds.reach().checked_add(1)?));
        evaluations.filter(|count| (1..=MAX_EVALUATIONS).contains(count))?;
        let slots = self.slots;
        let cases = ints.iter().map(|int| int.bounds.low..=int.bounds.high).multi_cartesian_product();
        let locals = cases.cartesian_product(0..mask.span).map(|(case, place)| {
            let (mut locals, mut case) = (vec![Value::Int(0); slots], case.into_iter());
            others.iter().for_each(|(slot, operand)| locals[*slot] = with_ints(operand, &mut case));
            assign(pattern, mask.member_at(place), &mut locals);
            locals
        });
        let results = evaluate(condition, locals, self.environment)?;
        let mut index = self.word(0);
        for int in ints {
            let (row, column) = (
                self.times(index, int.bounds.reach() as i64 + 1),
                self.plus_constant(int.word, int.bounds.low.wrapping_neg()),
            );
            index = self.add(row, column);
        }
        let members_with = |this: &mut Self, result: Option<Value>| {
            let masks = results
                .chunks(mask.span as usize)
                .map(|row| row.iter().rfold(0, |mask, own| mask << 1 | u128::from(*own == result)));
            let members = this.mask_at(masks, index, mask.span);
            this.and(members, mask.word)
        };
        if results.contains(&None) {
            let mistakes = members_with(self, None);
            self.leave_if(mistakes, Exit::Declined);
        }
        Some(mask.with(members_with(self, Some(true.into()))))
    }
}
