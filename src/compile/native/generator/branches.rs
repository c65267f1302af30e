//! Generates jumps, the code for rare cases, and the ways out of a function.

use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};

use super::Exit;
use super::codegen::{Codegen, Word, helper};
use crate::language::check::program::Expr;

impl Codegen<'_> {
    /// Fills the blocks of `exit_block`. No other block may be open.
    pub fn fill_exits(&mut self) {
        while let Some((exit, block)) = self.exits.pop() {
            self.b.switch_to_block(block);
            self.leave(exit);
        }
    }

    pub fn leave(&mut self, exit: Exit) {
        let code = self.word(exit as i64);
        if self.solver.is_some() { self.stop_solving(code) } else { _ = self.b.ins().return_(&[code]) }
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        block
    }

    pub fn exit_block(&mut self, exit: Exit) -> Block {
        if let Some(&(_, block)) = self.exits.iter().find(|(known, _)| *known == exit) {
            return block;
        }
        let block = self.cold_block();
        self.exits.push((exit, block));
        block
    }

    pub fn jump(&mut self, target: Block) {
        self.b.ins().jump(target, &[]);
    }

    /// Jumps to `target`, and goes on there.
    pub fn enter(&mut self, target: Block) {
        self.jump(target);
        self.b.switch_to_block(target);
    }

    /// Goes on in a block that nothing reaches, after a jump or a return.
    pub fn enter_dead_code(&mut self) {
        let dead = self.b.create_block();
        self.b.switch_to_block(dead);
    }

    pub fn jump_away(&mut self, target: Block) {
        self.jump(target);
        self.enter_dead_code();
    }

    pub fn jump_unless(&mut self, condition: Word, target: Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, next, &[], target, &[]);
        self.b.switch_to_block(next);
    }

    pub fn jump_if(&mut self, condition: Word, target: Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, target, &[], next, &[]);
        self.b.switch_to_block(next);
    }

    pub fn leave_unless(&mut self, condition: Word, exit: Exit) {
        let target = self.exit_block(exit);
        self.jump_unless(condition, target);
    }

    pub fn leave_if(&mut self, condition: Word, exit: Exit) {
        let target = self.exit_block(exit);
        self.jump_if(condition, target);
    }

    /// Generates `side` off the hot path, for when `condition` holds. It must end its block.
    pub fn rarely(&mut self, condition: Word, side: impl FnOnce(&mut Self)) {
        let cold = self.cold_block();
        self.jump_if(condition, cold);
        self.aside(cold, side);
    }

    /// Generates `side` in a block that is seldom reached, and then goes on where it was. `side` must end its block.
    pub fn aside(&mut self, block: Block, side: impl FnOnce(&mut Self)) {
        let next = self.b.create_block();
        self.jump(next);
        self.b.switch_to_block(block);
        let (steps, was_rare) = (self.slow_steps, std::mem::replace(&mut self.is_in_rare_code, true));
        side(self);
        (self.slow_steps, self.is_in_rare_code) = (steps, was_rare);
        // Blocks are laid out in the order in which they are filled.
        let filled: Vec<Block> =
            std::iter::successors(Some(block), |&block| self.b.func.layout.next_block(block)).collect();
        filled.into_iter().for_each(|block| self.b.set_cold_block(block));
        self.b.switch_to_block(next);
    }

    /// Where `wrong` holds, the operation is a mistake; `explain` calls a helper that stores the problem. A mex and a
    /// word solver report no mistake, but leave it to the general path.
    pub fn fail_if(&mut self, wrong: Word, explain: impl FnOnce(&mut Self)) {
        if self.table.is_some() || self.solver.is_some() {
            return self.leave_if(wrong, Exit::Declined);
        }
        if let Some(quick) = &self.quick {
            return self.jump_if(wrong, quick.resume);
        }
        self.rarely(wrong, |this| {
            explain(this);
            this.leave(Exit::Stopped);
        });
    }

    /// Loads the flag that says that the work must stop.
    pub fn stop_flag(&mut self) -> Word {
        let limits = self.pin(self.environment.limits().clone());
        let address = self.address(limits.flag());
        // Atomic, so that the optimiser does not take the load out of the loop.
        self.b.ins().atomic_load(I8, MemFlagsData::trusted(), address)
    }

    pub fn poll(&mut self, expr: &Expr) {
        let flag = self.stop_flag();
        self.fail_if(flag, |this| {
            let expr = this.address(expr);
            helper!(this, stopped, this.activation(), expr);
        });
    }
}
