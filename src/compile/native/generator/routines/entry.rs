//! Generates the ways by which other compiled code enters a word solver, with no engine in between.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder};

use crate::compile::native::code::Exit;
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::forms::Misfit;
use crate::compile::native::generator::operands::Operand;
use crate::compile::native::generator::results::Xor;
use crate::compile::native::solver::{Control, EnteredBy, RoutineState, SolverGoal};
use crate::compile::words::{KeyLayout, WordShape};
use crate::language::check::program::{Expr, Kind};
use crate::language::value::Type;
use crate::math::solve::published::{CellSolver, Views};
use crate::math::solve::table::CELL_BIAS;

/// The caller has more stack than this to spare.
const STACK_BYTES: i64 = 192 << 10;

impl Codegen<'_> {
    /// Marks the solver as running until the entry returns, and returns at once if it already is.
    fn note_caller(&mut self, activation: Word) {
        let control = self.control();
        let address = self.offset(control, offset_of!(Control, entered_by));
        let (caller, site) = (self.load(address, 0), self.word(EnteredBy::Site as i64));
        self.solving().restored.push((caller, address));
        self.rarely(caller, |this| {
            let nothing = this.word(0);
            this.finish_with(nothing);
        });
        self.store(site, address, 0);
        self.store(activation, control, offset_of!(Control, activation));
    }

    fn limit_stack(&mut self, control: Word) {
        let stack = self.b.ins().get_stack_pointer(I64);
        let limit = self.plus_constant(stack, -STACK_BYTES);
        self.store(limit, control, offset_of!(Control, stack_limit));
    }

    /// Has the empty cell at a point of `views` solved by their `CellSolver`, and gives its value. It jumps to `slow`
    /// if they have none, or if it stops.
    pub(in crate::compile::native::generator) fn solve_cell(
        &mut self,
        views: Word,
        point: &[Word],
        slow: Block,
    ) -> Word {
        let [routine, control] = [offset_of!(CellSolver, routine), offset_of!(CellSolver, control)]
            .map(|at| self.load(views, Views::CELL_SOLVER_OFFSET + at));
        self.jump_unless(routine, slow);
        self.limit_stack(control);
        point.iter().enumerate().for_each(|(axis, &x)| self.store(x, control, offset_of!(Control, limbs) + 8 * axis));
        self.call_keeping_registers(routine, &[]);
        let cell = self.load(control, offset_of!(Control, returned));
        self.jump_unless(cell, slow);
        self.plus_constant(cell, -i64::from(CELL_BIAS))
    }

    /// Reads a value in the form of its shape. One that does not fit is left to the engine.
    fn on_words(&mut self, pointer: Word, ty: &Type, shape: &WordShape) -> Operand {
        let (boxed, mut misfit) = (self.unbox(pointer, ty), Misfit::default());
        let layout = KeyLayout { parameters: vec![shape.clone()] };
        let limbs = self.pack_arguments(&[boxed], &layout, &mut misfit);
        misfit.0.into_iter().for_each(|block| self.aside(block, |this| this.leave(Exit::Declined)));
        self.unpack_arguments(&limbs, &layout).remove(0)
    }

    /// After its first word, `words` holds the flat arguments and pointers to the others, and takes the result. The
    /// first becomes 0 if the engine must be asked instead.
    pub(super) fn entry(&mut self, words: Word, activation: Word) {
        let (control, routine, program) = (self.control(), &self.plan().routines[0], self.environment.program());
        let has_reduces = routine.goal.game().is_some_and(|game| !program.game(game).reduces.is_empty());
        if self.solving().solver.calls_helpers || has_reduces {
            self.note_caller(activation);
        }
        self.limit_stack(control);
        let state = self.state(0);
        if let Some(long) = self.plan().positions_before_pruning
            && self.plan().may_start_pruning(state.table().is_some_and(|table| table.is_dense()))
        {
            let state = self.address(state);
            let solved = self.load(state, offset_of!(RoutineState, solved));
            let most = self.plus_constant(solved, long as i64);
            self.store(most, control, offset_of!(Control, most_solved));
        }
        let mut offsets = (8..).step_by(8);
        let argument = |(ty, shape): (&Type, &WordShape)| {
            let mut next = |this: &mut Self| this.load(words, offsets.next().unwrap_or(0));
            if ty.is_flat() {
                return self.flat(ty, &mut next);
            }
            let pointer = next(self);
            // `Codegen::site` has made sure that a constant is the same on every call.
            if let WordShape::Constant(value) = shape { self.known(value) } else { self.on_words(pointer, ty, shape) }
        };
        let operands: Vec<Operand> =
            routine.goal.parameter_types(program).iter().zip(&routine.layout.parameters).map(argument).collect();
        let results = match routine.goal {
            SolverGoal::Function(id) => {
                let body = &program.function(id).body;
                let result = self.solved_call(body, id, &operands).expect("the function is a routine");
                self.flat_words(&result, &body.ty)
            }
            SolverGoal::Value(id) | SolverGoal::Outcome(id) => {
                let (game, value, unusual) = (program.game(id), self.variable_at(0), self.exit_block(Exit::Declined));
                let kind = Box::new(Kind::Tuple(Vec::new()));
                let place =
                    self.pin(Expr { kind, ty: Type::Position, span: game.name_span, lowest_slot: 0, closed: false });
                let only_zero = matches!(routine.goal, SolverGoal::Outcome(_));
                self.solved_part(
                    &place,
                    &game.signature,
                    &operands,
                    Xor { value, counts: None, sudden: unusual, won: unusual, unusual, only_zero },
                );
                vec![self.b.use_var(value)]
            }
        };
        results.into_iter().enumerate().for_each(|(index, word)| self.store(word, words, 8 + 8 * index));
        let has_answer = self.word(1);
        self.finish_with(has_answer);
    }
}
