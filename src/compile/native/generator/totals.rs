//! Generates what only `count` and `sum` have: a modulus, and a way round a loop that would take long.

use cranelift_codegen::ir::condcodes::IntCC;

use super::codegen::{Codegen, Word, try_helper};
use super::helpers::Flag;
use super::ints::Int;
use super::loops::{Each, Opened};
use super::operands::Operand;
use super::sources::MemberSource;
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

    /// Tests whether the first range has its share of the steps of a long loop, or a later one ends far out. Gives
    /// `None` where neither can be.
    fn looks_long(&mut self, opened: &Opened) -> Option<Word> {
        let Some((_, _, MemberSource::Range { operands, .. })) = &opened.first else { return None };
        let [Some(Operand::Int(start)), Some(Operand::Int(end)), ..] = operands[..] else { return None };
        let later_end = |clause: &Clause| match (clause, clause.expr().role()) {
            (Clause::For(..), Some((Role::Range { .. }, ends))) => Some((ends[0].closed, (*ends[1].kind).clone())),
            _ => None,
        };
        let later: Vec<(bool, Kind)> = opened.rest.iter().filter_map(later_end).collect();
        let (share, mut tests) = (1i64 << (LONG_LOOP_BITS / (later.len() + 1)), Vec::new());
        if i128::from(start.bounds.hull(end.bounds).high) - i128::from(start.bounds.hull(end.bounds).low)
            >= share.into()
        {
            let length = self.sub(end.word, start.word);
            let shifted = self.plus_constant(length, share);
            tests.push(self.test(IntCC::UnsignedGreaterThanOrEqual, shifted, 2 * share));
        }
        for (_, end) in later.into_iter().filter(|&(has_fixed_start, _)| has_fixed_start) {
            let end = match end {
                Kind::Constant(Value::Int(n)) => self.constant(n),
                Kind::Local(slot)
                    if let Some(&Operand::Int(end)) = self.local(slot).filter(|_| !is_bound_in(opened, slot)) =>
                {
                    end
                }
                _ => continue,
            };
            if end.bounds.high >> LONG_LOOP_BITS > 0 {
                tests.push(self.test(IntCC::SignedGreaterThanOrEqual, end.word, 1 << LONG_LOOP_BITS));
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
