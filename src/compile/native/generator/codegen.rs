//! The state of one compilation, and its basic steps: calls, slots, and the ways out.

use std::any::Any;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use hashbrown::HashMap;

use super::ints::{Bounds, Int};
use super::lists::IntList;
use super::loops::ObservedLoop;
use super::moves::OwnTable;
use super::{CompileError, Environment, Exit, FrameSize, Requirements, Unit, helpers};
use crate::language::check::program::Expr;
use crate::language::value::{Type, Value};

/// A machine word in generated code.
pub(super) type Word = ir::Value;

/// Where generated code keeps a value.
#[derive(Clone)]
pub(super) enum Operand {
    Int(Int),
    /// The word is 0 or 1.
    Bool(Word),
    Tuple(Vec<Operand>),
    /// A pointer to a `Value`, with the layout of a list of ints if it has been fetched.
    Boxed(Word, Option<IntList>),
}

/// Calls a function of `helpers`.
macro_rules! helper {
    ($codegen:expr, $name:ident $(, $argument:expr)*) => {{
        let arguments = [$($argument),*];
        $codegen.call_address(super::helpers::$name as *const () as usize, &arguments)
    }};
}

/// Calls a helper that takes the activation first, and leaves if it fails.
macro_rules! try_helper {
    ($codegen:expr, $name:ident $(, $argument:expr)*) => {{
        let flag = helper!($codegen, $name, $codegen.activation $(, $argument)*);
        $codegen.leave_unless(flag, super::Exit::Stopped);
        flag
    }};
}

pub(super) use {helper, try_helper};

pub(super) struct Codegen<'a> {
    pub b: FunctionBuilder<'a>,
    pub environment: &'a dyn Environment,
    pub locals: Vec<Option<Operand>>,
    /// The arguments of the unit itself.
    pub parameters: Vec<Operand>,
    pub activation: Word,
    pub call_args: Word,
    values: Word,
    pub buffers: Word,
    pub frame_size: FrameSize,
    pub pinned: Vec<Box<dyn Any>>,
    /// How many more nodes may be inlined.
    pub budget: usize,
    /// The code being generated may run many times, so constants in it are worth keeping.
    pub repeats: bool,
    /// This is set while a mex is being generated.
    pub table: Option<OwnTable>,
    /// This counts the loops and calls so far. A loop with neither in it may go without a poll.
    pub slow_steps: usize,
    /// Loop counters, each with a length that it stays below.
    pub indexes: Vec<(Word, Word)>,
    /// For an int, those that it is known not to exceed. So `n - k` needs no check inside `for k in 1..n`.
    pub ceilings: HashMap<Word, Vec<Word>>,
    /// The loop that a mex keeps within a window, or whose progress a command shows.
    pub watched: Option<ObservedLoop>,
    calls_helpers: bool,
    /// Pointers to members of a list such as `[]`, which has no type of member because it is always empty.
    untyped_members: Vec<Word>,
    has_unexpected_type: bool,
    exits: Vec<(Exit, Block)>,
}

impl<'a> Codegen<'a> {
    pub fn generate(
        function: &'a mut ir::Function,
        context: &'a mut FunctionBuilderContext,
        target: TargetFrontendConfig,
        unit: &Unit,
        environment: &'a dyn Environment,
        budget: usize,
    ) -> Result<Requirements, CompileError> {
        function.signature.params = vec![AbiParam::new(I64); 5];
        function.signature.returns = vec![AbiParam::new(I64)];
        let mut b = FunctionBuilder::new(function, context);
        let entry = b.create_block();
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        let &[activation, arguments, call_args, values, buffers] = b.block_params(entry) else {
            unreachable!("the signature has five parameters")
        };
        let mut this = Codegen {
            b,
            environment,
            locals: Vec::new(),
            parameters: Vec::new(),
            activation,
            call_args,
            values,
            buffers,
            frame_size: FrameSize::default(),
            pinned: Vec::new(),
            budget,
            repeats: true,
            table: None,
            slow_steps: 0,
            indexes: Vec::new(),
            ceilings: HashMap::new(),
            watched: None,
            calls_helpers: false,
            untyped_members: Vec::new(),
            has_unexpected_type: false,
            exits: Vec::new(),
        };
        this.unit(unit, arguments);
        for (exit, block) in std::mem::take(&mut this.exits) {
            this.b.switch_to_block(block);
            this.leave(exit);
        }
        this.b.seal_all_blocks();
        this.b.finalize(target);
        let Codegen { frame_size, calls_helpers, pinned, has_unexpected_type, .. } = this;
        let requirements = Requirements { frame_size, calls_helpers, pinned };
        if has_unexpected_type { Err(CompileError::UnexpectedType) } else { Ok(requirements) }
    }

    fn unit(&mut self, unit: &Unit, arguments: Word) {
        let (types, slots): (Vec<Type>, _) = match unit {
            Unit::Function(function) => (function.parameters.clone(), function.slots),
            Unit::Cases { slots, .. } => (Vec::new(), *slots),
            Unit::Moves(game) | Unit::Reduce { game, .. } | Unit::Mex { game, .. } => {
                (game.signature.parameters.iter().map(|parameter| parameter.ty.clone()).collect(), game.slots)
            }
        };
        self.locals = vec![None; slots];
        for (slot, ty) in types.iter().enumerate() {
            let pointer = self.load(arguments, slot * size_of::<usize>());
            let place = self.unbox(pointer, ty);
            self.require_tag(pointer, &place);
            self.parameters.push(place.clone());
            self.set_local(slot, place, ty);
        }
        match unit {
            Unit::Function(function) => {
                self.repeats = !function.parameters.is_empty();
                let result = self.value(&function.body);
                let result = self.boxed(&result);
                helper!(self, copy, result, self.call_args);
                self.leave(Exit::Done);
            }
            Unit::Moves(game) => self.moves(game),
            Unit::Reduce { game, exact_only } => self.reduce(game, *exact_only),
            Unit::Mex { game, shift, rules } => self.mex(game, *shift, rules),
            Unit::Cases { clauses, bound, .. } => self.cases(clauses, bound),
        }
    }

    /// Refuses an argument that has been read into registers as something that it is not.
    fn require_tag(&mut self, pointer: Word, place: &Operand) {
        let expected = match place {
            Operand::Int(_) => Value::INT_TAG,
            Operand::Bool(_) => Value::BOOL_TAG,
            Operand::Tuple(_) => Value::PAIR_TAG,
            Operand::Boxed(..) => return,
        };
        let tag = self.load(pointer, 0);
        let fits = self.test(IntCC::Equal, tag, expected as i64);
        self.leave_unless(fits, Exit::BadArgument);
    }

    pub fn word(&mut self, n: i64) -> Word {
        self.b.ins().iconst(I64, n)
    }

    /// The caller must make sure that `target` outlives the code.
    pub fn address<T>(&mut self, target: *const T) -> Word {
        self.word(target as i64)
    }

    pub fn offset(&mut self, pointer: Word, bytes: usize) -> Word {
        let bytes = self.word(bytes as i64);
        self.b.ins().iadd(pointer, bytes)
    }

    pub fn load(&mut self, pointer: Word, offset: usize) -> Word {
        self.b.ins().load(I64, MemFlagsData::trusted(), pointer, offset as i32)
    }

    pub fn store(&mut self, word: Word, pointer: Word, offset: usize) {
        self.b.ins().store(MemFlagsData::trusted(), word, pointer, offset as i32);
    }

    pub fn test(&mut self, condition: IntCC, a: Word, n: i64) -> Word {
        let n = self.word(n);
        self.b.ins().icmp(condition, a, n)
    }

    pub fn call_address(&mut self, address: usize, arguments: &[Word]) -> Word {
        let mut signature = ir::Signature::new(self.b.func.signature.call_conv);
        signature.params = vec![AbiParam::new(I64); arguments.len()];
        signature.returns = vec![AbiParam::new(I64)];
        let (signature, callee) = (self.b.import_signature(signature), self.word(address as i64));
        let call = self.b.ins().call_indirect(signature, callee, arguments);
        self.slow_steps += 1;
        self.calls_helpers = true;
        self.b.inst_results(call)[0]
    }

    /// Reserves `words` on the machine's stack.
    pub fn scratch(&mut self, words: usize) -> Word {
        let slot =
            self.b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * words.max(1) as u32, 3));
        self.b.ins().stack_addr(I64, slot, 0)
    }

    pub fn array(&mut self, words: &[Word]) -> Word {
        let array = self.scratch(words.len());
        words.iter().enumerate().for_each(|(index, &word)| self.store(word, array, 8 * index));
        array
    }

    /// A new slot of the frame.
    pub fn value_slot(&mut self) -> Word {
        self.frame_size.values += 1;
        self.offset(self.values, (self.frame_size.values - 1) * size_of::<Value>())
    }

    pub fn leave(&mut self, exit: Exit) {
        let code = self.word(exit as i64);
        self.b.ins().return_(&[code]);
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

    /// Generates `side` off the hot path, for when `condition` holds. It must end its block.
    pub fn rarely(&mut self, condition: Word, side: impl FnOnce(&mut Self)) {
        let (cold, next) = (self.cold_block(), self.b.create_block());
        self.b.ins().brif(condition, cold, &[], next, &[]);
        self.b.switch_to_block(cold);
        let steps = self.slow_steps;
        side(self);
        self.slow_steps = steps;
        self.b.switch_to_block(next);
    }

    /// Where `wrong` holds, the operation is a mistake; `explain` calls a helper that stores the problem.
    pub fn fail_if(&mut self, wrong: Word, explain: impl FnOnce(&mut Self)) {
        if self.table.is_some() {
            let target = self.exit_block(Exit::Declined);
            return self.jump_if(wrong, target);
        }
        self.rarely(wrong, |this| {
            explain(this);
            this.leave(Exit::Stopped);
        });
    }

    pub fn poll(&mut self, expr: &Expr) {
        let limits = self.environment.limits().clone();
        let address = self.address(limits.flag());
        self.pinned.push(Box::new(limits));
        // Atomic, so that the optimiser does not take the load out of the loop.
        let flag = self.b.ins().atomic_load(I8, MemFlagsData::trusted(), address);
        self.fail_if(flag, |this| {
            let expr = this.address(expr);
            helper!(this, stopped, this.activation, expr);
        });
    }

    /// Reads what lives in registers out of a `Value`.
    pub fn unbox(&mut self, pointer: Word, ty: &Type) -> Operand {
        match ty {
            Type::Int => Operand::Int(Int { word: self.load(pointer, 8), bounds: Bounds::ANY }),
            Type::Bool => Operand::Bool(self.b.ins().uload8(I64, MemFlagsData::trusted(), pointer, 8)),
            Type::Tuple(fields) if fields[..] == [Type::Int, Type::Int] => Operand::Tuple(
                [8, 16].map(|at| Operand::Int(Int { word: self.load(pointer, at), bounds: Bounds::ANY })).into(),
            ),
            Type::Unknown => {
                self.untyped_members.push(pointer);
                Operand::Boxed(pointer, None)
            }
            _ => Operand::Boxed(pointer, None),
        }
    }

    /// A pointer to the value as a `Value`.
    pub fn boxed(&mut self, place: &Operand) -> Word {
        let (tag, fields) = match place {
            Operand::Boxed(pointer, _) => return *pointer,
            Operand::Int(int) => (Value::INT_TAG, vec![int.word]),
            Operand::Bool(word) => (Value::BOOL_TAG, vec![*word]),
            Operand::Tuple(fields) if let [Operand::Int(a), Operand::Int(b)] = fields[..] => {
                (Value::PAIR_TAG, vec![a.word, b.word])
            }
            Operand::Tuple(fields) => {
                let (array, len, out) = (self.boxed_array(fields), self.word(fields.len() as i64), self.value_slot());
                self.call_address(helpers::make_tuple as *const () as usize, &[array, len, out]);
                return out;
            }
        };
        let (pointer, tag) = (self.scratch(size_of::<Value>() / 8), self.word(tag as i64));
        [tag].iter().chain(&fields).enumerate().for_each(|(index, &word)| self.store(word, pointer, 8 * index));
        pointer
    }

    pub fn boxed_array(&mut self, places: &[Operand]) -> Word {
        let pointers: Vec<Word> = places.iter().map(|place| self.boxed(place)).collect();
        self.array(&pointers)
    }

    /// The number in an int or a bool. Anything else makes the compilation fail, so its stand-in is never run.
    pub fn scalar(&mut self, place: &Operand) -> Int {
        match place {
            Operand::Int(int) => *int,
            Operand::Bool(word) => Int { word: *word, bounds: Bounds::new(0, 1) },
            // There is no such member, so this code is never reached. The exit makes sure of it.
            Operand::Boxed(pointer, _) if self.untyped_members.contains(pointer) => {
                let never = self.word(0);
                self.leave_unless(never, Exit::BadArgument);
                self.constant(0)
            }
            Operand::Tuple(_) | Operand::Boxed(..) => {
                self.has_unexpected_type = true;
                self.constant(0)
            }
        }
    }

    pub fn set_local(&mut self, slot: usize, place: Operand, ty: &Type) {
        self.locals[slot] = Some(match place {
            Operand::Boxed(pointer, None) if *ty == Type::list_of(Type::Int) => {
                Operand::Boxed(pointer, Some(self.int_list(&place)))
            }
            place => place,
        });
    }
}
