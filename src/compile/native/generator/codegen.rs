//! The state of one compilation, and its basic steps: calls and slots.

use std::any::Any;
use std::cell::Cell;
use std::mem::offset_of;
use std::rc::Rc;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, StackSlot, StackSlotData, StackSlotKind};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::FunctionBuilder;
use hashbrown::HashMap;

use super::facts::Facts;
use super::invariants::OpenLoop;
use super::loops::ObservedLoop;
use super::mex::OwnTable;
use super::operands::Operand;
use super::quick_loops::QuickLoop;
use super::routines::Solving;
use super::{CallFrame, CompileError, Environment, Exit, FrameSize, Requirements};
use crate::base::Span;
use crate::compile::ir::LastUses;
use crate::compile::native::AskedRange;
use crate::language::check::program::{Expr, Slot};
use crate::language::value::{Type, Value};

/// Generated code is entered with less stack to spare than a larger frame would need.
const MAX_SCRATCH_BYTES: usize = 64 << 10;
/// Unrolling may add this many nodes to one function.
const UNROLLED_NODES: usize = 1500;

/// No helper has more arguments. One with fewer never sees the others.
pub(super) const RELAYED_ARGUMENTS: usize = 6;

/// The signature of a function of so many words. In the C convention it returns one. Otherwise it returns none and
/// changes no register, so that a loop that seldom calls it can keep all it needs in registers.
pub(super) fn signature(arity: usize, c_convention: Option<CallConv>) -> ir::Signature {
    let returns = c_convention.iter().map(|_| AbiParam::new(I64)).collect();
    ir::Signature {
        params: vec![AbiParam::new(I64); arity],
        returns,
        call_conv: c_convention.unwrap_or(CallConv::PreserveAll),
    }
}

/// A machine word in generated code. A mask of over 64 bits is a double word.
pub(super) type Word = ir::Value;

/// Calls a function of `helpers` that needs the activation or the frame.
macro_rules! helper {
    ($codegen:expr, $name:ident $(, $argument:expr)*) => {{
        let arguments = [$($argument),*];
        $codegen.call_helper($crate::compile::native::generator::helpers::$name as *const () as usize, &arguments)
    }};
}

/// Calls a helper that takes the activation first, and leaves if it fails.
macro_rules! try_helper {
    ($codegen:expr, $name:ident $(, $argument:expr)*) => {{
        let flag = $crate::compile::native::generator::codegen::helper!($codegen, $name, $codegen.activation() $(, $argument)*);
        $codegen.leave_unless(flag, $crate::compile::native::code::Exit::Stopped);
        flag
    }};
}

/// Calls a function that needs nothing but its arguments.
macro_rules! call {
    ($codegen:expr, $function:path $(, $argument:expr)*) => {{
        let arguments = [$($argument),*];
        let callee = $codegen.word($function as *const () as usize as i64);
        $codegen.call_word(callee, &arguments)
    }};
}

pub(super) use {call, helper, try_helper};

#[derive(Clone, Copy)]
enum ContextWord {
    Activation,
    Frame,
    Values,
    Buffers,
    RareScratch,
}

/// The function through which rare code calls others, and the memory that it takes the callee and the arguments from.
/// The result takes the place of the callee.
#[derive(Clone, Copy)]
pub(super) struct Relay {
    pub function: usize,
    pub words: *const [Cell<u64>; 1 + RELAYED_ARGUMENTS],
}

#[derive(Clone)]
pub(super) struct Local {
    pub operand: Operand,
    /// The number of loops that were open when it was bound.
    pub depth: usize,
}

pub(super) struct Codegen<'a> {
    pub b: FunctionBuilder<'a>,
    pub environment: &'a dyn Environment,
    c_convention: CallConv,
    relay: Relay,
    pub locals: Vec<Option<Local>>,
    /// The number of slots of the code in hand.
    pub slots: usize,
    /// This holds the `ContextWord`s. They are loaded at each use, since a register for each would crowd the loops.
    context: StackSlot,
    /// Rare code takes its scratch room from here, by an address that the optimiser cannot work out ahead of a loop.
    rare_scratch: StackSlot,
    /// The third argument of a unit.
    pub call_args: Option<Word>,
    pub frame_size: FrameSize,
    scratch_bytes: usize,
    pub pinned: Vec<Box<dyn Any>>,
    /// How many more nodes unrolling may add.
    pub budget: usize,
    /// The code being generated may run many times, so constants in it are worth keeping.
    pub repeats: bool,
    /// This is set while a mex is being generated.
    pub table: Option<OwnTable>,
    /// This is set while a function of a word solver is being generated.
    pub solver: Option<Solving<'a>>,
    /// This is set in a function that calls itself last.
    pub last_uses: Option<LastUses>,
    pub loops: Vec<OpenLoop>,
    /// This is set while the first version of a loop of questions is being generated.
    pub quick: Option<QuickLoop>,
    /// The next counted loop is to have such a version.
    pub wants_quick_loop: bool,
    /// The address of the `QuerySite` of each part, which both versions share.
    pub sites: HashMap<*const Expr, usize>,
    /// The most times that the open loops can run the code in hand.
    pub trips: f64,
    /// The most steps of any one loop so far.
    pub longest_loop: u64,
    /// This counts the loops and calls so far. A loop with neither in it may go without a poll.
    pub slow_steps: usize,
    /// The number of questions to the solver around the code in hand.
    pub open_queries: usize,
    /// The innermost of them.
    pub query: Option<*const Expr>,
    pub facts: Facts,
    /// The loop that a mex keeps within a window, or whose progress a command shows.
    pub watched: Option<ObservedLoop>,
    /// The first expression on a usual path that is left to a built-in's general form.
    pub boxed_expression: Option<Span>,
    pub asked: Vec<AskedRange>,
    pub is_in_rare_code: bool,
    pub calls_helpers: bool,
    /// Pointers to members of a list such as `[]`, which has no type of member because it is always empty.
    pub untyped_members: Vec<Word>,
    pub refusal: Option<CompileError>,
    pub exits: Vec<(Exit, Block)>,
    /// This block is filled last, when it is known what the function needs. It jumps to `body`.
    setup: Block,
    body: Block,
}

impl<'a> Codegen<'a> {
    /// Starts a function whose signature has been set, and returns its arguments too.
    pub fn begin(
        mut b: FunctionBuilder<'a>,
        c_convention: CallConv,
        relay: Relay,
        environment: &'a dyn Environment,
    ) -> (Self, Vec<Word>) {
        let [entry, setup, body] = [(); 3].map(|()| b.create_block());
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        b.ins().jump(setup, &[]);
        let [context, rare_scratch] =
            [40, 8].map(|bytes| b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 3)));
        b.switch_to_block(body);
        let arguments = b.block_params(entry).to_vec();
        let this = Codegen {
            b,
            environment,
            c_convention,
            relay,
            locals: Vec::new(),
            slots: 0,
            context,
            rare_scratch,
            call_args: None,
            frame_size: FrameSize::default(),
            scratch_bytes: 8,
            pinned: Vec::new(),
            budget: UNROLLED_NODES,
            repeats: true,
            table: None,
            solver: None,
            last_uses: None,
            loops: Vec::new(),
            quick: None,
            wants_quick_loop: false,
            sites: HashMap::new(),
            trips: 1.0,
            longest_loop: 0,
            slow_steps: 0,
            open_queries: 0,
            query: None,
            facts: Facts::default(),
            watched: None,
            boxed_expression: None,
            asked: Vec::new(),
            is_in_rare_code: false,
            calls_helpers: false,
            untyped_members: Vec::new(),
            refusal: None,
            exits: Vec::new(),
            setup,
            body,
        };
        (this, arguments)
    }

    /// Ends the function. `set_up` generates its first steps, and gives the activation and the frame if helpers need
    /// them.
    pub fn finish(
        mut self,
        target: TargetFrontendConfig,
        set_up: impl FnOnce(&mut Self) -> Option<[Word; 2]>,
    ) -> Result<Requirements, CompileError> {
        self.b.switch_to_block(self.setup);
        let mut words = Vec::new();
        if let Some([activation, frame]) = set_up(&mut self) {
            let addresses = [offset_of!(CallFrame, values_address), offset_of!(CallFrame, buffers_address)];
            let [values, buffers] = addresses.map(|at| self.load(frame, at));
            words.extend([
                (ContextWord::Activation, activation),
                (ContextWord::Frame, frame),
                (ContextWord::Values, values),
                (ContextWord::Buffers, buffers),
            ]);
        }
        if self.b.func.sized_stack_slots[self.rare_scratch].size > 8 {
            words.push((ContextWord::RareScratch, self.b.ins().stack_addr(I64, self.rare_scratch, 0)));
        }
        let context = self.b.ins().stack_addr(I64, self.context, 0);
        words.into_iter().for_each(|(place, word)| self.store(word, context, 8 * place as usize));
        self.jump(self.body);
        self.fill_exits();
        self.b.seal_all_blocks();
        self.b.finalize(target);
        let Codegen { frame_size, calls_helpers, pinned, longest_loop, boxed_expression, asked, .. } = self;
        let too_large = (self.scratch_bytes > 2 * MAX_SCRATCH_BYTES).then_some(CompileError::TooLarge);
        let requirements = Requirements { frame_size, calls_helpers, longest_loop, boxed_expression, asked, pinned };
        self.refusal.or(too_large).map_or(Ok(requirements), Err)
    }

    fn context_word(&mut self, place: ContextWord) -> Word {
        let context = self.b.ins().stack_addr(I64, self.context, 0);
        self.load(context, 8 * place as usize)
    }

    pub fn activation(&mut self) -> Word {
        self.calls_helpers = true;
        self.context_word(ContextWord::Activation)
    }

    pub fn frame(&mut self) -> Word {
        self.context_word(ContextWord::Frame)
    }

    pub fn buffers(&mut self) -> Word {
        self.context_word(ContextWord::Buffers)
    }

    pub fn local(&self, slot: Slot) -> Option<&Operand> {
        self.locals.get(slot)?.as_ref().map(|local| &local.operand)
    }

    pub fn set_local(&mut self, slot: Slot, mut operand: Operand, ty: &Type) {
        if let Operand::Boxed(boxed) = &mut operand
            && boxed.ints.is_none()
            && *ty == Type::list_of(Type::Int)
        {
            boxed.ints = Some(self.int_list(*boxed));
        }
        self.locals.resize(self.locals.len().max(slot + 1), None);
        self.locals[slot] = Some(Local { operand, depth: self.loops.len() });
    }

    /// The caller must make sure that `target` outlives the code.
    pub fn address<T: ?Sized>(&mut self, target: *const T) -> Word {
        self.word(target.cast::<u8>() as i64)
    }

    /// Keeps a value for as long as the code lives.
    pub fn pin<T: 'static>(&mut self, value: T) -> Rc<T> {
        let kept = Rc::new(value);
        self.pinned.push(Box::new(kept.clone()));
        kept
    }

    pub fn address_of_pinned<T: 'static>(&mut self, value: T) -> Word {
        let kept = self.pin(value);
        self.address(Rc::as_ptr(&kept))
    }

    /// The address of a table of constants.
    pub fn constant_table<T: 'static>(&mut self, items: Vec<T>) -> Word {
        let kept = self.pin(items);
        self.address(kept.as_ptr())
    }

    pub fn call_word(&mut self, callee: Word, arguments: &[Word]) -> Word {
        self.slow_steps += 1;
        if let Some(quick) = &self.quick {
            self.jump_away(quick.resume);
            return callee;
        }
        if self.is_in_rare_code {
            let (array, relay) = (self.address(self.relay.words), self.word(self.relay.function as i64));
            [callee].iter().chain(arguments).enumerate().for_each(|(index, &word)| self.store(word, array, 8 * index));
            self.call_keeping_registers(relay, &[]);
            return self.load(array, 0);
        }
        let signature = self.b.import_signature(signature(arguments.len(), Some(self.c_convention)));
        let call = self.b.ins().call_indirect(signature, callee, arguments);
        self.b.inst_results(call)[0]
    }

    pub fn call_keeping_registers(&mut self, callee: Word, arguments: &[Word]) {
        let signature = self.b.import_signature(signature(arguments.len(), None));
        self.b.ins().call_indirect(signature, callee, arguments);
    }

    /// Generates the function of `Relay`.
    pub fn relay(&mut self) {
        let array = self.address(self.relay.words);
        let words: Vec<Word> = (0..=RELAYED_ARGUMENTS).map(|index| self.load(array, 8 * index)).collect();
        let result = self.call_word(words[0], &words[1..]);
        self.store(result, array, 0);
        self.b.ins().return_(&[]);
    }

    pub fn call_helper(&mut self, address: usize, arguments: &[Word]) -> Word {
        self.calls_helpers = true;
        let callee = self.word(address as i64);
        self.call_word(callee, arguments)
    }

    /// Notes that an expression has no word form here, for `--stats`.
    pub fn note_boxed(&mut self, expr: &Expr) {
        self.boxed_expression = self.boxed_expression.or((!self.is_in_rare_code).then_some(expr.span));
    }

    pub fn has_scratch_for(&self, bytes: usize) -> bool {
        self.scratch_bytes.saturating_add(bytes) <= MAX_SCRATCH_BYTES
    }

    /// Reserves room on the machine's stack, which `resize_scratch` can change later.
    pub fn scratch_slot(&mut self, bytes: usize) -> (StackSlot, Word) {
        let slot = self.b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3));
        self.resize_scratch(slot, bytes);
        (slot, self.b.ins().stack_addr(I64, slot, 0))
    }

    pub fn resize_scratch(&mut self, slot: StackSlot, bytes: usize) {
        let old = std::mem::replace(&mut self.b.func.sized_stack_slots[slot].size, bytes.max(8) as u32);
        self.scratch_bytes = self.scratch_bytes + bytes.max(8) - old as usize;
    }

    pub fn scratch(&mut self, words: usize) -> Word {
        if !self.is_in_rare_code {
            return self.scratch_slot(8 * words).1;
        }
        let (room, used) = (
            self.context_word(ContextWord::RareScratch),
            self.b.func.sized_stack_slots[self.rare_scratch].size as usize,
        );
        self.resize_scratch(self.rare_scratch, used + 8 * words);
        self.offset(room, used)
    }

    pub fn array(&mut self, words: &[Word]) -> Word {
        let array = self.scratch(words.len());
        words.iter().enumerate().for_each(|(index, &word)| self.store(word, array, 8 * index));
        array
    }

    /// A new slot of the frame.
    pub fn value_slot(&mut self) -> Word {
        self.frame_size.values += 1;
        let values = self.context_word(ContextWord::Values);
        self.offset(values, (self.frame_size.values - 1) * size_of::<Value>())
    }
}
