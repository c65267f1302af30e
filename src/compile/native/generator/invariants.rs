//! Works out only once what does not change: from one step of a loop to the next, or from one call to the next.
//!
//! Both are done when the expression is first reached, so that a mistake in it is reported only if it is reached.

use std::cell::UnsafeCell;
use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_frontend::Variable;

use super::codegen::{Codegen, helper};
use super::operands::Operand;
use crate::compile::ir::free_slots;
use crate::language::check::program::Expr;
use crate::language::value::Value;

#[derive(Default)]
pub(super) struct OpenLoop {
    /// These flags say that a value is at hand. Each step of this loop lowers them.
    flags: Vec<Variable>,
}

#[repr(C)]
struct Hoisted {
    ready: u64,
    value: Value,
}

impl Codegen<'_> {
    /// Generates one step of a loop that has at most `count` of them.
    pub(super) fn repeated_up_to(&mut self, count: u64, body: impl FnOnce(&mut Self)) {
        let [reset, start, end] = [(); 3].map(|()| self.b.create_block());
        self.jump(reset);
        self.b.switch_to_block(start);
        let (trips, repeats) = (self.trips, std::mem::replace(&mut self.repeats, true));
        (self.trips, self.longest_loop) = (trips * count.max(1) as f64, self.longest_loop.max(count));
        self.loops.push(OpenLoop::default());
        body(self);
        (self.trips, self.repeats) = (trips, repeats);
        self.jump(end);
        self.b.switch_to_block(reset);
        let (OpenLoop { flags }, lowered) = (self.loops.pop().unwrap_or_default(), self.word(0));
        flags.into_iter().for_each(|flag| self.b.def_var(flag, lowered));
        self.jump(start);
        self.b.switch_to_block(end);
    }

    /// Generates a value that depends only on `exprs`, and keeps it for as long as the locals in them stay the same.
    pub(super) fn kept_in_loop(&mut self, exprs: &[Expr], generate: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let depth_of = |slot: usize| self.locals[slot].as_ref().map_or(0, |local| local.depth);
        let depth = exprs.iter().flat_map(free_slots).map(depth_of).max().unwrap_or(0);
        if depth >= self.loops.len() {
            return generate(self);
        }
        // A variable that has not been set reads as 0, which serves outside every loop.
        let is_ready = self.b.declare_var(I64);
        if let Some(owner) = depth.checked_sub(1) {
            self.loops[owner].flags.push(is_ready);
        }
        let (ready, [missing, join], mut kept) =
            (self.b.use_var(is_ready), [(); 2].map(|()| self.b.create_block()), None);
        self.jump_unless(ready, missing);
        let is_rare = self.is_in_rare_code;
        self.aside(missing, |this| {
            // It runs once, but may run long.
            this.is_in_rare_code = is_rare;
            // The inner loops are set aside, so that no part of it is kept a second time.
            let inner = this.loops.split_off(depth);
            let (operand, one) = (generate(this).borrowed(), this.word(1));
            this.loops.extend(inner);
            let variables: Vec<Variable> = operand.words().into_iter().map(|word| this.variable(word)).collect();
            this.b.def_var(is_ready, one);
            kept = Some((operand, variables));
            this.jump(join);
        });
        self.enter(join);
        let (mut operand, variables) = kept.expect("the value has been generated");
        operand.words_mut().into_iter().zip(variables).for_each(|(word, variable)| *word = self.b.use_var(variable));
        operand
    }

    /// Generates a constant that lowering could not work out.
    pub(super) fn hoisted(&mut self, expr: &Expr) -> Operand {
        let cell = self.pin(UnsafeCell::new(Hoisted { ready: 0, value: Value::Int(0) }));
        let address = self.address(cell.get());
        let (ready, value) = (self.load(address, 0), self.offset(address, offset_of!(Hoisted, value)));
        let (missing, join) = (self.is_zero(ready), self.b.create_block());
        self.rarely(missing, |this| {
            let outer = (std::mem::take(&mut this.repeats), std::mem::take(&mut this.is_in_rare_code));
            let operand = this.computed(expr);
            (this.repeats, this.is_in_rare_code) = outer;
            let (computed, one) = (this.boxed(&operand), this.word(1));
            helper!(this, copy, computed, value);
            this.store(one, address, 0);
            this.jump(join);
        });
        self.enter(join);
        self.unbox(value, &expr.ty)
    }
}
