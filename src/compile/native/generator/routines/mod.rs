//! Generates the functions of a word solver.
//!
//! A *routine* takes the limbs of a key, and gives its cell after storing that in its table. It looks each option or
//! inner call up, and calls that one's routine on a miss. It reports nothing: at a mistake, a value that has no code,
//! or a stack that is too deep, it notes why in `Control` and gives 0, and so does each routine above it.

mod entry;
mod games;
mod lister;
mod tables;

use std::cell::Cell;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, FuncRef, InstBuilder};
use cranelift_codegen::isa::TargetFrontendConfig;

use super::codegen::{Codegen, Word, call};
use super::forms::Misfit;
use super::functions::BodyEnd;
use super::operands::Operand;
use super::reading::Reader;
use super::{CompileError, Exit, Requirements};
use crate::compile::ir::lower_function;
use crate::compile::native::solver::{Bets, Control, Frames, Growth, Plan, RoutineState, SolverFunction, SolverGoal};
use crate::compile::words::WordShape;
use crate::language::check::program::{Expr, FunctionId};
use crate::language::value::GameId;
use crate::math::solve::table::CELL_BIAS;
use crate::math::solve::word_table::WordTable;

pub(in crate::compile::native::generator) struct InSolver<'a> {
    pub plan: &'a Plan,
    pub states: &'a [RoutineState],
    pub control: &'a Control,
    pub routines: Vec<FuncRef>,
    /// Whether a routine that has been generated so far calls a helper, through which the solver could be entered
    /// again.
    pub calls_helpers: bool,
}

/// What a function of a word solver is in the middle of.
pub(in crate::compile::native::generator) struct Solving<'a> {
    solver: InSolver<'a>,
    /// The function jumps here after noting why it stops.
    unwind: Block,
    /// It ends here, with the word that it returns.
    epilogue: Block,
    /// Words that the epilogue stores, each with its address.
    restored: Vec<(Word, Word)>,
    /// The optimiser makes a constant anew at each use, which in a tight loop costs more than a register does. So these
    /// are loaded: the bias of a cell, and the address of each routine's table.
    bias: Word,
    tables: Vec<Word>,
    /// The routine's own key.
    limbs: Vec<Word>,
    /// The entry leaves polling to its caller.
    polls: bool,
    is_in_rules: bool,
    /// The games whose `reduce` is being applied.
    reducing: Vec<GameId>,
    listing: Option<lister::ListingCursor>,
}

/// A value that had no code, and how it is to be read.
struct Outgrowth {
    growth: Growth,
    operands: Vec<Operand>,
}

unsafe extern "C" fn capture(control: &Control, capture: &Outgrowth, words: *const u64) -> u64 {
    // SAFETY: the words have just been written for these operands.
    let mut reader = unsafe { Reader::new(words) };
    control
        .note_outgrown(capture.growth.clone(), capture.operands.iter().map(|operand| reader.read(operand)).collect());
    0
}

impl<'a> Codegen<'a> {
    pub(super) fn solver_function(
        mut self,
        function: SolverFunction,
        solver: InSolver<'a>,
        frames: &Frames,
        arguments: &[Word],
        target: TargetFrontendConfig,
    ) -> Result<Requirements, CompileError> {
        let (unwind, epilogue, control) = (self.cold_block(), self.b.create_block(), solver.control);
        let result = self.b.append_block_param(epilogue, I64);
        let constants = [CELL_BIAS as usize]
            .into_iter()
            .chain(solver.states.iter().map(|state| state.table().map_or(0, WordTable::address)));
        let (count, constants) = (1 + solver.states.len(), self.constant_table(constants.collect()));
        let mut words: Vec<Word> = (0..count).map(|index| self.load(constants, 8 * index)).collect();
        self.solver = Some(Solving {
            tables: words.split_off(1),
            bias: words[0],
            limbs: Vec::new(),
            solver,
            unwind,
            epilogue,
            restored: Vec::new(),
            polls: function != SolverFunction::Entry,
            is_in_rules: false,
            reducing: Vec::new(),
            listing: None,
        });
        let limbs = if let SolverFunction::Routine(index) = function { self.own_limbs(index) } else { Vec::new() };
        self.solving().limbs = limbs.clone();
        match function {
            SolverFunction::Routine(index) => self.routine(index, &limbs),
            SolverFunction::Dispatcher => self.dispatcher(arguments[0]),
            SolverFunction::Entry => self.entry(arguments[0], arguments[1]),
            SolverFunction::Lister => self.lister(arguments[0]),
        }
        self.fill_exits();
        self.b.switch_to_block(unwind);
        self.is_in_rare_code = true;
        if let SolverFunction::Routine(index) = function {
            let has_table = self.plan().routines[index].has_table;
            let count = self.word(limbs.len() as i64);
            let (control, index, limbs) = (self.address(control), self.word(index as i64), self.pass_limbs(&limbs));
            match has_table {
                true => _ = call!(self, Control::note_open, control, index, limbs, count),
                false => self.store(index, control, offset_of!(Control, untabled_routine)),
            }
        }
        let nothing = self.word(0);
        self.finish_with(nothing);
        self.b.switch_to_block(epilogue);
        std::mem::take(&mut self.solving().restored)
            .into_iter()
            .for_each(|(word, address)| self.store(word, address, 0));
        if self.calls_helpers {
            let frames = self.address(frames);
            self.increase(frames, Frames::DEPTH_OFFSET, -1);
        }
        self.is_in_rare_code = false;
        match function {
            SolverFunction::Routine(_) => {
                let control = self.address(control);
                self.store(result, control, offset_of!(Control, returned));
            }
            SolverFunction::Entry => self.store(result, arguments[0], 0),
            SolverFunction::Dispatcher | SolverFunction::Lister => {}
        }
        self.b.ins().return_(if function.keeps_registers() { &[] } else { std::slice::from_ref(&result) });
        self.finish(target, |this| {
            this.calls_helpers.then(|| {
                let (control, frames) = (this.address(control), this.address(frames));
                let activation = match function {
                    SolverFunction::Entry => arguments[1],
                    _ => this.load(control, offset_of!(Control, activation)),
                };
                [activation, call!(this, Frames::enter, frames)]
            })
        })
    }

    fn solving(&mut self) -> &mut Solving<'a> {
        self.solver.as_mut().expect("a word solver is being generated")
    }

    fn plan(&mut self) -> &'a Plan {
        self.solving().solver.plan
    }

    fn control(&mut self) -> Word {
        let control = self.solving().solver.control;
        self.address(control)
    }

    /// Code outside a word solver cannot start again, and so makes no bet.
    pub(super) fn bets(&self) -> Bets {
        self.solver.as_ref().map_or(Bets::NONE, |solving| solving.solver.plan.bets)
    }

    pub(super) fn is_in_rules(&self) -> bool {
        self.solver.as_ref().is_some_and(|solving| solving.is_in_rules)
    }

    pub(super) fn stop_solving(&mut self, exit: Word) {
        let (control, unwind) = (self.control(), self.solving().unwind);
        self.store(exit, control, offset_of!(Control, exit));
        self.jump(unwind);
    }

    fn finish_with(&mut self, result: Word) {
        let epilogue = self.solving().epilogue;
        self.b.ins().jump(epilogue, &[result.into()]);
    }

    /// Has the solver told of values that did not fit.
    pub(super) fn when_outgrown(&mut self, misfit: Misfit, growth: Growth, operands: &[Operand]) {
        let Misfit(Some(block)) = misfit else { return };
        self.aside(block, |this| {
            let words = this.words_to_write(&Operand::Tuple(operands.to_vec()));
            let (control, buffer) = (this.control(), this.constant_table(vec![Cell::new(0u64); words.len()]));
            words.iter().enumerate().for_each(|(index, &word)| this.store(word, buffer, 8 * index));
            let what = this.address_of_pinned(Outgrowth { growth, operands: operands.to_vec() });
            call!(this, capture, control, what, buffer);
            this.leave(Exit::Outgrown);
        });
    }

    /// A key is passed in memory, since tying its words to registers makes the register allocator move them about in
    /// loops.
    fn own_limbs(&mut self, index: usize) -> Vec<Word> {
        let (control, count) = (self.control(), self.plan().routines[index].layout.limb_tops().len());
        (0..count).map(|place| self.load(control, offset_of!(Control, limbs) + 8 * place)).collect()
    }

    fn check_stack(&mut self) {
        let (control, stack) = (self.control(), self.b.ins().get_stack_pointer(I64));
        let limit = self.load(control, offset_of!(Control, stack_limit));
        let is_too_deep = self.compared(IntCC::UnsignedLessThan, stack, limit);
        self.leave_if(is_too_deep, Exit::TooDeep);
    }

    fn pass_limbs(&mut self, limbs: &[Word]) -> Word {
        let control = self.control();
        let address = self.offset(control, offset_of!(Control, limbs));
        limbs.iter().enumerate().for_each(|(place, &limb)| self.store(limb, address, 8 * place));
        address
    }

    fn call_routine(&mut self, index: usize, limbs: &[Word]) -> Word {
        let (routine, control) = (self.solving().solver.routines[index], self.control());
        self.pass_limbs(limbs);
        self.b.ins().call(routine, &[]);
        self.load(control, offset_of!(Control, returned))
    }

    /// Calls the routine with this index, on the limbs in `Control`.
    fn dispatcher(&mut self, routine: Word) {
        for index in 0..self.plan().routines.len() {
            let (is_wanted, other) = (self.test(IntCC::Equal, routine, index as i64), self.b.create_block());
            self.jump_unless(is_wanted, other);
            let cell = self.call_routine(index, &[]);
            self.finish_with(cell);
            self.b.switch_to_block(other);
        }
        self.leave(Exit::BadArgument);
    }

    fn routine(&mut self, index: usize, limbs: &[Word]) {
        let marks = self.marks_for(index);
        self.check_stack();
        let solved = self.b.create_block();
        let cell = self.b.append_block_param(solved, I64);
        match self.plan().routines[index].goal {
            SolverGoal::Function(id) => self.function_routine(index, id, limbs, solved),
            SolverGoal::Value(game) | SolverGoal::Outcome(game) => self.game_routine(index, game, limbs, marks, solved),
        }
        self.b.switch_to_block(solved);
        self.record(index, limbs, cell);
        self.finish_with(cell);
    }

    fn function_routine(&mut self, index: usize, own: FunctionId, limbs: &[Word], solved: Block) {
        let routine = &self.plan().routines[index];
        let function = self.pin(lower_function(
            self.environment.program().function(own),
            &routine.layout.constants(),
            self.environment,
        ));
        let carried: Vec<_> = limbs.iter().map(|&limb| self.variable(limb)).collect();
        let (rounds, head) = (self.variable_at(0), self.b.create_block());
        self.slots = function.slots;
        self.enter(head);
        let round = |this: &mut Self| {
            let limbs: Vec<Word> = carried.iter().map(|&limb| this.b.use_var(limb)).collect();
            for (slot, operand) in this.unpack_arguments(&limbs, &routine.layout).into_iter().enumerate() {
                this.set_local(slot, operand, &function.parameters[slot]);
            }
            this.each_ending(&function.body, &mut |this, ending| {
                let result = match ending {
                    BodyEnd::Call { expr, id, operands } if id == own && !function.is_memoised => {
                        let limbs = this.key_for(index, &operands);
                        carried.iter().zip(limbs).for_each(|(&variable, limb)| this.b.def_var(variable, limb));
                        return this.next_round(expr, rounds, head);
                    }
                    BodyEnd::Call { expr, id, operands } => this.call(expr, id, &operands),
                    BodyEnd::Value(result) => result,
                };
                let mut misfit = Misfit::default();
                let code = this.pack(&result, &routine.result, &mut misfit);
                this.when_outgrown(misfit, Growth::Result(index), &[result]);
                let cell = this.plus_constant(code, CELL_BIAS.into());
                this.b.ins().jump(solved, &[cell.into()]);
            });
            this.enter_dead_code();
        };
        self.repeated_up_to(1, round);
        self.leave(Exit::Declined);
    }

    /// The limbs with which a routine is called.
    fn key_for(&mut self, index: usize, operands: &[Operand]) -> Vec<Word> {
        let (routine, mut misfit) = (&self.plan().routines[index], Misfit::default());
        let limbs = self.pack_arguments(operands, &routine.layout, &mut misfit);
        self.when_outgrown(misfit, Growth::Arguments(routine.goal), operands);
        limbs
    }

    /// A routine that has never been called has no code yet, since its first arguments decide its layout.
    fn first_call(&mut self, goal: SolverGoal, operands: &[Operand]) {
        let mut misfit = Misfit::default();
        self.never_fits(0, &mut misfit);
        self.when_outgrown(misfit, Growth::Arguments(goal), operands);
    }

    /// The result of a function that is one of the solver's routines.
    pub(super) fn solved_call(&mut self, expr: &Expr, id: FunctionId, operands: &[Operand]) -> Option<Operand> {
        let (plan, goal) = (self.solver.as_ref()?.solver.plan, SolverGoal::Function(id));
        let Some(index) = plan.index_of(goal) else {
            let stand_in = WordShape::least(&expr.ty).filter(|_| !plan.left_out.contains(&goal))?;
            self.first_call(goal, operands);
            let code = self.word(0);
            return Some(self.unpack(code, &stand_in));
        };
        let limbs = self.key_for(index, operands);
        let code = self.recall(index, &limbs, None);
        Some(self.unpack(code, &plan.routines[index].result))
    }
}
