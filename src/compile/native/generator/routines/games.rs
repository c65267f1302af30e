//! Generates the routines of games: the mex of the options, or the search for one that is lost.

use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;

use crate::compile::ir::{Inlining, lower_game};
use crate::compile::native::code::Exit;
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::loops::Order;
use crate::compile::native::generator::operands::Operand;
use crate::compile::native::generator::results::{Largest, PartSink, UNBOUNDED, Xor};
use crate::compile::native::solver::{Control, RoutineState, STAMP_BITS, SolverGoal};
use crate::language::builtins::games;
use crate::language::check::program::Expr;
use crate::language::value::{GameId, GameSignature};
use crate::math::solve::table::{CELL_BIAS, SUDDEN_WIN_CELL};

/// How a routine notes the values of the options.
#[derive(Clone, Copy)]
pub(super) enum Marks {
    /// The first option of value 0 settles an outcome.
    None,
    /// Values below 64 are the bits of a register.
    Bits(Variable),
    /// Larger ones are stamped in a row of memory. Each open position has its own row, and a stamp that no other has
    /// had.
    Stamps { row: Word, stamp: Word },
}

impl<'a> Codegen<'a> {
    pub(super) fn marks_for(&mut self, index: usize) -> Marks {
        let state = self.state(index);
        match self.plan().routines[index].goal {
            SolverGoal::Function(_) | SolverGoal::Outcome(_) => Marks::None,
            SolverGoal::Value(_) if state.row_bytes() == 0 => Marks::Bits(self.variable_at(0)),
            SolverGoal::Value(_) => {
                let next_row = self.address(&state.next_row);
                let (row, end) = (self.load(next_row, 0), self.word(state.rows_end() as i64));
                self.solving().restored.push((row, next_row));
                self.increase(next_row, 0, state.row_bytes() as i64);
                let is_too_deep = self.compared(IntCC::Equal, row, end);
                self.leave_if(is_too_deep, Exit::TooDeep);
                Marks::Stamps { row, stamp: self.new_stamp(state) }
            }
        }
    }

    pub(super) fn game_routine(&mut self, index: usize, game: GameId, limbs: &[Word], marks: Marks, solved: Block) {
        let top = self.plan().routines[index].result.largest_code() as u64;
        let solved_with = |this: &mut Self, cell: u32| {
            let cell = this.word(cell.into());
            this.b.ins().jump(solved, &[cell.into()]);
        };
        let [won, has_lost_option] = [(); 2].map(|()| self.b.create_block());
        self.each_option(index, game, limbs, won, matches!(marks, Marks::None), &mut |this, value, largest, skip| {
            if largest > top && !matches!(marks, Marks::None) {
                let cannot_matter = this.test(IntCC::UnsignedGreaterThan, value, top as i64);
                this.jump_if(cannot_matter, skip);
            }
            match marks {
                Marks::Bits(seen) => {
                    let bit = this.bit(value, 64);
                    this.update(seen, |this, seen| this.or(seen, bit));
                }
                Marks::Stamps { row, stamp } => {
                    let address = this.element(row, value, STAMP_BITS as usize / 8);
                    this.store_bits(stamp, address, STAMP_BITS);
                }
                Marks::None => this.jump_unless(value, has_lost_option),
            }
        });
        let mex = match marks {
            Marks::Bits(seen) => {
                let seen = self.b.use_var(seen);
                let unseen = self.b.ins().bnot(seen);
                self.lowest_place(unseen)
            }
            Marks::Stamps { row, stamp } => self.first_unstamped(row, stamp),
            _ => self.word(0),
        };
        let is_too_large = self.test(IntCC::UnsignedGreaterThan, mex, top as i64);
        self.rarely(is_too_large, |this| {
            let (control, index) = (this.control(), this.word(index as i64));
            this.store(index, control, offset_of!(Control, stopped_routine));
            this.leave(Exit::LargeValue);
        });
        let cell = self.plus_constant(mex, CELL_BIAS.into());
        self.b.ins().jump(solved, &[cell.into()]);
        for (block, cell) in [(won, SUDDEN_WIN_CELL), (has_lost_option, CELL_BIAS + 1)] {
            self.b.switch_to_block(block);
            solved_with(self, cell);
        }
    }

    fn new_stamp(&mut self, state: &RoutineState) -> Word {
        let state = self.address(state);
        let stamp = self.increase(state, offset_of!(RoutineState, last_stamp), 1);
        let is_used_up = self.shifted(stamp, -i64::from(STAMP_BITS));
        self.leave_if(is_used_up, Exit::Declined);
        stamp
    }

    /// A row ends in a place that is never stamped.
    fn first_unstamped(&mut self, row: Word, stamp: Word) -> Word {
        let (next, head) = (self.variable_at(0), self.b.create_block());
        self.enter(head);
        let value = self.b.use_var(next);
        let address = self.element(row, value, STAMP_BITS as usize / 8);
        let own = self.load_bits(address, STAMP_BITS);
        self.update(next, |this, value| this.offset(value, 1));
        let is_stamped = self.compared(IntCC::Equal, own, stamp);
        self.jump_if(is_stamped, head);
        value
    }

    /// Generates `visit` for each option, with its value, a bound on that, and the block in which the option ends.
    pub(super) fn each_option(
        &mut self,
        index: usize,
        id: GameId,
        limbs: &[Word],
        won: Block,
        only_zero: bool,
        visit: &mut dyn FnMut(&mut Self, Word, Largest, Block),
    ) {
        let layout = &self.plan().routines[index].layout;
        let game =
            lower_game(self.environment.program().game(id), &layout.constants(), Inlining::Small, self.environment);
        let game = self.pin(game.without_mirrored_splits());
        let (operands, done, unusual) =
            (self.unpack_arguments(limbs, layout), self.b.create_block(), self.exit_block(Exit::Declined));
        self.solving().is_in_rules = true;
        self.bind_parameters(&game, operands);
        self.unless_ended(&game, done);
        for rule in &game.moves {
            self.for_each(&rule.clauses, &rule.result, Order::Any, &mut |this| {
                let (value, skip) = (this.variable_at(0), this.b.create_block());
                if this.environment.counts_moves() {
                    let control = this.control();
                    this.increase(control, offset_of!(Control, moves), 1);
                }
                let sudden = this.begin_option(skip);
                let largest = this
                    .result(&rule.result, PartSink::Xor(Xor { value, counts: None, sudden, won, unusual, only_zero }));
                let value = this.b.use_var(value);
                visit(this, value, largest, skip);
                this.enter(skip);
            });
        }
        self.enter(done);
    }

    /// Joins the value of a part to `xor`, after its game's `reduce`.
    pub(in crate::compile::native::generator) fn solved_part(
        &mut self,
        expr: &Expr,
        game: &Arc<GameSignature>,
        operands: &[Operand],
        xor: Xor,
    ) -> Largest {
        let rules = self.environment.program().game(game.id);
        if rules.reduces.is_empty() || !self.plan().applies_reduces || self.solving().reducing.contains(&game.id) {
            return self.reduced_part(expr, game, operands, xor);
        }
        let (operands, done) = (self.with_naturals_checked(game, operands, xor.unusual), self.b.create_block());
        let constants: Vec<_> = operands.iter().map(|operand| self.value_if_known(operand)).collect();
        let rules = self.pin(lower_game(rules, &constants, Inlining::Small, self.environment));
        let (outer, outer_slots, mut largest) = (std::mem::take(&mut self.locals), self.slots, 0);
        self.solving().reducing.push(game.id);
        self.bind_parameters(&rules, operands.iter().cloned().map(Operand::borrowed).collect());
        for rule in &rules.reduces {
            self.for_each(&rule.clauses, &rule.result, Order::Written, &mut |this| {
                largest |= this.result(&rule.result, PartSink::Xor(Xor { won: xor.unusual, ..xor }));
                this.jump_away(done);
            });
        }
        self.solving().reducing.pop();
        (self.locals, self.slots) = (outer, outer_slots);
        if rules.reduces.iter().all(|rule| !rule.clauses.is_empty()) {
            largest |= self.reduced_part(expr, game, &operands, xor);
        }
        self.enter(done);
        largest
    }

    fn reduced_part(&mut self, expr: &Expr, game: &Arc<GameSignature>, operands: &[Operand], xor: Xor) -> Largest {
        let plan = self.plan();
        let goal = SolverGoal::of_game(self.environment.program(), game.id, xor.only_zero);
        // Values that are worked out anyway serve for outcomes too.
        let index =
            plan.index_of(SolverGoal::Value(game.id)).filter(|_| plan.index_of(goal).is_none()).or(plan.index_of(goal));
        let Some(index) = index else {
            if game.id == games::NIM || plan.left_out.contains(&goal) {
                let value = self.asked_part(expr, game, operands, xor);
                self.xor_in(value.word, xor);
                return u64::MAX.checked_shr(value.bounds.high.leading_zeros()).unwrap_or(0);
            }
            self.first_call(goal, operands);
            return UNBOUNDED;
        };
        let limbs = self.key_for(index, operands);
        if index != 0 || !self.list_part(&limbs, operands, xor) {
            let value = self.recall(index, &limbs, Some(xor.sudden));
            self.xor_in(value, xor);
        }
        plan.routines[index].result.largest_code() as u64
    }
}
