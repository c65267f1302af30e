//! Generates the function that lists the options of a position for the pruned search. It looks each part up, notes the
//! values of the options that are on record, and writes down only the parts that are not.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;

use crate::base::SetOp;
use crate::compile::native::code::Exit;
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::operands::Operand;
use crate::compile::native::generator::results::Xor;
use crate::compile::native::solver::{ListingArgs, SolverGoal};
use crate::compile::words::ones;
use crate::math::solve::table::SUDDEN_WIN_CELL;
use crate::math::solve::word_pruning::{Listed, PartNote};

#[derive(Clone, Copy)]
pub(super) struct ListingCursor {
    args: Word,
    /// Where the next part goes, and where the option in hand began.
    next: Variable,
    option_start: Variable,
    /// The number of questions around the rules themselves. The parts of a further one are solved, and not listed.
    open_queries: usize,
}

impl Codegen<'_> {
    pub(super) fn lister(&mut self, args: Word) {
        let (SolverGoal::Value(game), Some(table)) = (self.plan().routines[0].goal, self.state(0).table()) else {
            unreachable!("only the values of a game are pruned")
        };
        let limbs = table.geometry().slot().0.into_iter().zip(&table.geometry().tops).map(|((word, shift), top)| {
            let word = self.load(args, offset_of!(ListingArgs, key) + 8 * word);
            let limb = self.shifted(word, -i64::from(shift));
            self.masked(limb, ones(64 - top.leading_zeros()))
        });
        let limbs: Vec<Word> = limbs.collect();
        let [start, wanted] =
            [offset_of!(ListingArgs, next), offset_of!(ListingArgs, wanted)].map(|at| self.load(args, at));
        let (next, option_start, seen) = (self.variable(start), self.variable(start), self.variable_at(0));
        self.solving().listing = Some(ListingCursor { args, next, option_start, open_queries: self.open_queries });
        let [won, refuted, complete] = [(); 3].map(|()| self.b.create_block());
        self.each_option(0, game, &limbs, won, false, &mut |this, value, largest, skip| {
            let ([start, end], known) =
                ([option_start, next].map(|cursor| this.b.use_var(cursor)), this.b.create_block());
            let is_known = this.compared(IntCC::Equal, start, end);
            this.jump_if(is_known, known);
            let is_large = this.test(IntCC::UnsignedGreaterThan, value, 63);
            if largest > 63 {
                this.leave_if(is_large, Exit::LargeValue);
            }
            let (last_note, shift) = (this.plus_constant(end, -8), this.shifted(value, PartNote::SHIFT_AT.into()));
            let (note, ending) = (this.load(last_note, 0), this.plus_constant(shift, PartNote::ENDS_OPTION as i64));
            let note = this.or(note, ending);
            this.store(note, last_note, 0);
            this.jump(skip);
            this.b.switch_to_block(known);
            if largest > 63 {
                let is_large = this.test(IntCC::UnsignedGreaterThan, value, 63);
                this.jump_if(is_large, skip);
            }
            let bit = this.bit(value, 64);
            this.update(seen, |this, seen| this.or(seen, bit));
            let seen = this.b.use_var(seen);
            let in_doubt = this.combined(SetOp::Difference, wanted, seen);
            this.jump_unless(in_doubt, refuted);
        });
        self.jump(complete);
        for (block, listed) in [(complete, Listed::Complete), (refuted, Listed::Refuted), (won, Listed::SuddenWin)] {
            self.b.switch_to_block(block);
            for (variable, at) in [(next, offset_of!(ListingArgs, next)), (seen, offset_of!(ListingArgs, seen))] {
                let word = self.b.use_var(variable);
                self.store(word, args, at);
            }
            let listed = self.word(listed as i64);
            self.finish_with(listed);
        }
    }

    /// Returns the block that drops the option, which then goes on to `skip`.
    pub(super) fn begin_option(&mut self, skip: Block) -> Block {
        let Some(ListingCursor { next, option_start, .. }) = self.solving().listing else { return skip };
        let (start, dropped) = (self.b.use_var(next), self.cold_block());
        self.b.def_var(option_start, start);
        self.aside(dropped, |this| {
            this.b.def_var(next, start);
            this.jump(skip);
        });
        dropped
    }

    /// Returns false if the part is not one to be listed.
    pub(super) fn list_part(&mut self, limbs: &[Word], operands: &[Operand], xor: Xor) -> bool {
        let open_queries = self.open_queries;
        let listing =
            self.solving().listing.filter(|listing| listing.open_queries == open_queries && xor.counts.is_none());
        let (Some(ListingCursor { args, next, .. }), Some(table)) = (listing, self.state(0).table()) else {
            return false;
        };
        let [missed, join] = [(); 2].map(|()| self.b.create_block());
        let cell = self.b.append_block_param(missed, I64);
        let value = self.look_up(0, table, limbs, missed);
        self.xor_in(value, xor);
        self.jump(join);
        self.b.switch_to_block(missed);
        if self.environment.program().has_sudden_wins {
            let is_sudden = self.test(IntCC::Equal, cell, SUDDEN_WIN_CELL.into());
            self.jump_if(is_sudden, xor.sudden);
        }
        let (address, end) = (self.b.use_var(next), self.load(args, offset_of!(ListingArgs, end)));
        let is_full = self.compared(IntCC::UnsignedGreaterThanOrEqual, address, end);
        self.leave_if(is_full, Exit::ManyOptions);
        let (weight, most) = (self.weight(&Operand::Tuple(operands.to_vec())), self.word(u32::MAX.into()));
        let weight = self.b.ins().umin(weight, most);
        let weight = self.shifted(weight, PartNote::WEIGHT_AT.into());
        let mut words = self.key_words(table, limbs);
        words.push(self.or(weight, cell));
        words.iter().enumerate().for_each(|(index, &word)| self.store(word, address, 8 * index));
        self.update(next, |this, address| this.offset(address, 8 * words.len()));
        self.enter(join);
        true
    }
}
