//! Generates what only `count` and `sum` have: a modulus, and a way round a loop that would take long.

use cranelift_codegen::ir::condcodes::IntCC;

use super::codegen::{Codegen, Word, try_helper};
use super::helpers::Flag;
use super::ints::Int;
use super::loops::{Each, Opened};
use super::operands::Operand;
use super::sources::MemberSource;
use crate::base::IntOp;
use crate::compile::ir::free_slots;
use crate::compile::words::Bounds;
use crate::language::builtins::Role;
use crate::language::check::program::{Clause, Expr, Kind};
use crate::language::value::Value;

/// The runtime is asked about a loop that may have 2 to this power steps.
const LONG_LOOP_BITS: usize = 24;

impl<'a> Codegen<'a> {
    /// Generates `by_loop`, and before it an offer to the runtime that is made only if the loop looks long.
    pub(super) fn total(
        &mut self,
        expr: &Expr,
        opened: &Opened,
        by_loop: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let may_call_runtime = self.solver.is_none() && self.table.is_none();
        let Some(is_long) = may_call_runtime.then(|| self.looks_long(opened)).flatten() else { return by_loop(self) };
        let (total, [looping, join]) = (self.variable_at(0), [(); 2].map(|()| self.b.create_block()));
        self.rarely(is_long, |this| {
            let free = free_slots(expr);
            let local = |slot| this.local(slot).filter(|_| free.contains(&slot)).cloned();
            let locals: Vec<_> = (0..free.last().map_or(0, |last| last + 1)).map(local).collect();
            let (node, count, out) = (this.address(expr), this.word(locals.len() as i64), this.scratch(1));
            let locals = this.optional_array(&locals);
            let flag = try_helper!(this, long_total, node, locals, count, out);
            this.update(total, |this, _| this.load(out, 0));
            let is_done = this.test(IntCC::Equal, flag, Flag::Enough as i64);
            this.jump_if(is_done, join);
            this.jump(looping);
        });
        self.enter(looping);
        let looped = by_loop(self);
        let Int { word, bounds } = self.scalar(&looped);
        self.b.def_var(total, word);
        self.enter(join);
        Operand::Int(Int { word: self.b.use_var(total), bounds })
    }

    /// Tests whether some range may have its share of the steps of a long loop. This is only a cheap sign, and the
    /// runtime decides. Gives `None` where no range can.
    fn looks_long(&mut self, opened: &Opened) -> Option<Word> {
        let ends = |clause: &'_ Clause| match (clause, clause.expr().role()) {
            (Clause::For(..), Some((Role::Range { .. }, ends))) => Some([ends[0].clone(), ends[1].clone()]),
            _ => None,
        };
        let later: Vec<[Expr; 2]> = opened.rest.iter().filter_map(ends).collect();
        let (share, mut tests) = (1i64 << (LONG_LOOP_BITS / (later.len() + 1)), Vec::new());
        if let Some((_, _, MemberSource::Range { operands, .. })) = &opened.first
            && let [Some(Operand::Int(start)), Some(Operand::Int(end)), ..] = operands[..]
            && let Bounds { low, high } = start.bounds.hull(end.bounds)
            && high.abs_diff(low) >= share.unsigned_abs()
        {
            let length = self.sub(end.word, start.word);
            let shifted = self.plus_constant(length, share);
            tests.push(self.test(IntCC::UnsignedGreaterThanOrEqual, shifted, 2 * share));
        }
        // A later range is not worked out yet. It is long if its end grows with a large number and its start does not.
        let outer_slots = |expr: &Expr| free_slots(expr).into_iter().filter(|&slot| !is_bound_in(opened, slot));
        for [_, end] in later.iter().filter(|[start, end]| outer_slots(start).next().is_none() && grows_plainly(end)) {
            let local = |slot| if let Some(&Operand::Int(n)) = self.local(slot) { Some(n) } else { None };
            let mut sizes: Vec<Int> = outer_slots(end).filter_map(local).collect();
            if end.contains(|kind| matches!(kind, Kind::Constant(Value::Int(n)) if *n >= share)) {
                sizes.push(self.constant(share));
            }
            for size in sizes.into_iter().filter(|size| size.bounds.high >= share) {
                tests.push(self.test(IntCC::SignedGreaterThanOrEqual, size.word, share));
            }
        }
        tests.into_iter().reduce(|a, b| self.or(a, b))
    }

    /// The sum is kept in two words, and reduced once at the end.
    pub(super) fn sum_modulo(&mut self, expr: &Expr, modulus: &Operand, each: Each<'_, 'a>) -> Operand {
        let (modulus, [low, high]) = (self.scalar(modulus).word, [0, 0].map(|start| self.variable_at(start)));
        each(self, &mut |this, member| {
            let (member, before) = (this.scalar(&member).word, this.b.use_var(low));
            let after = this.add(before, member);
            let [carry, sign] =
                [this.compared(IntCC::UnsignedLessThan, after, before), this.test(IntCC::SignedLessThan, member, 0)];
            let [carry, sign] = [carry, sign].map(|condition| this.flag(condition));
            let change = this.sub(carry, sign);
            this.update(high, |this, high| this.add(high, change));
            this.b.def_var(low, after);
        });
        let (node, [low, high], out) =
            (self.address(expr), [low, high].map(|half| self.b.use_var(half)), self.scratch(1));
        try_helper!(self, reduce_sum, node, low, high, modulus, out);
        Operand::Int(Int { word: self.load(out, 0), bounds: Bounds::NATURAL })
    }
}

/// A slot that the clauses bind may still hold its value from an earlier copy of the loop.
fn is_bound_in(opened: &Opened, slot: usize) -> bool {
    let first = opened.first.iter().flat_map(|(pattern, ..)| pattern.slots());
    first.chain(opened.rest.iter().flat_map(Clause::bound_slots)).any(|own| own == slot)
}

/// Whether an expression is made of numbers and variables by `+`, `-`, `*` and `/` alone.
fn grows_plainly(expr: &Expr) -> bool {
    use IntOp::{Add, Divide, Multiply, Subtract};
    !expr.contains(|kind| {
        !matches!(kind, Kind::Constant(_) | Kind::Local(_) | Kind::Arithmetic(Add | Subtract | Multiply | Divide, ..))
    })
}
