//! The typed program as machine code, by Cranelift.
//!
//! Ints, bools and tuples live in registers. Any other value lives in a slot of the call's [`CallFrame`], and generated code
//! holds only a pointer to it; so that code never counts references, and leaving it early leaks nothing. It calls
//! built-ins through `helpers`, and has no error messages of its own: where an inline check fails, it runs the
//! interpreter's version of that one operation, and passes its error on.
#![allow(unsafe_code)]

mod codegen;
mod expressions;
mod folds;
mod helpers;
mod ints;
mod lists;
mod loops;
mod moves;
mod queries;

use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module as _;

use crate::base::{Fallible, Limits, Problem};
use crate::language::builtins::Role;
use crate::language::builtins::folds::Accumulator;
use crate::language::check::program::{Clause, Function, Game, GlobalId, Program, Slot};
use crate::language::eval::Host;
use crate::language::value::{GameId, Position, Stream, Value};
use crate::math::solve::PartValue;
use crate::math::solve::table::{MAX_AXES, View, Views};
use codegen::Codegen;

/// Larger bodies would take longer to compile than to interpret.
const MAX_NODES: usize = 5000;

/// What generated code needs from the engine, beyond what the interpreter does.
pub trait Runtime: Host + Any {
    /// Adds to the option that is being built.
    fn add_part(&mut self, game: GameId, arguments: &[&Value], copies: u64) -> Fallible<()>;
    fn add_position(&mut self, position: &Position, copies: u64) -> Fallible<()>;
    fn end_option(&mut self) -> Fallible<()>;
    /// Adds an option of one part, in one call.
    fn add_option(&mut self, game: GameId, arguments: &[&Value]) -> Fallible<()>;
    /// The worth of a part if it is on record; if not, the part is noted as the one to solve next. It must not search,
    /// since the caller holds a table's layout.
    fn peek(&mut self, game: GameId, arguments: &[&Value]) -> Option<PartValue>;
    /// `grundy`, `wins` or `loses` of one part, with a bool as 0 or 1.
    fn query(&mut self, role: Role, game: GameId, arguments: &[&Value]) -> Fallible<i64>;
    /// Those of the part's family. They must last as long as the runtime.
    fn views(&mut self, game: GameId, arguments: &[&Value]) -> &Views;
}

/// What the compiler may know about the running program.
pub trait Environment {
    fn program(&self) -> &Program;
    fn global_value(&self, id: GlobalId) -> &Value;
    fn stop_flag(&self) -> &Limits;
    /// The layout of a game's one table, kept up to date at a fixed address; `None` if it has none or several.
    fn shared_views(&self, game: GameId) -> Option<Rc<Views>>;
    fn counts_moves(&self) -> bool;
}

/// A piece of the program that is compiled as one function.
#[derive(Clone)]
pub enum Unit {
    Function(Arc<Function>),
    /// Hands every option to the runtime.
    Moves(Arc<Game>),
    /// Hands the parts of the first `reduce` that applies to the runtime.
    Reduce {
        game: Arc<Game>,
        exact_only: bool,
    },
    /// Stamps the value of every option, from a table with cells of `1 << shift` bytes. It never searches and reports
    /// no mistake: it leaves at the first option that is not on record, and gives up at any doubt.
    Mex {
        game: Arc<Game>,
        shift: u32,
        rules: MexRules,
    },
    /// Runs a command's clauses, and hands over the locals in `bound` for each case.
    Cases {
        clauses: Arc<[Clause]>,
        bound: Vec<Slot>,
        slots: usize,
    },
}

/// The rules that a mex runs, by their places in the game.
#[derive(Clone)]
pub enum MexRules {
    These(Vec<usize>),
    /// If its first loop counts up by one, that keeps within `CallArgs::window`.
    Windowed(usize),
}

/// How generated code ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i64)]
pub enum Exit {
    Done,
    /// The activation holds a problem.
    Failed,
    /// No `reduce` applies, or a mex has given up.
    Declined,
    /// The point in `CallArgs::missed` is not in the table.
    MissedPoint,
    /// `Runtime::peek` has noted a part.
    MissedPart,
    SuddenWin,
}

/// What passes between generated code and its caller, besides the arguments.
#[repr(C)]
pub struct CallArgs {
    /// The result of a function.
    pub result: Value,
    /// How many times each part of a reduction counts.
    pub copies: u64,
    pub view: View,
    pub stamps: *mut u8,
    pub stamp_count: usize,
    pub stamp: u64,
    pub missed: [i64; MAX_AXES],
    pub moves: u64,
    pub window: [i64; 2],
    /// Where the windowed loop was at a miss. It is left alone at a miss outside that loop.
    pub missed_at: i64,
}

impl Default for CallArgs {
    fn default() -> Self {
        Self {
            result: Value::Int(0),
            copies: 1,
            view: View::EMPTY,
            stamps: std::ptr::null_mut(),
            stamp_count: 0,
            stamp: 0,
            missed: [0; MAX_AXES],
            moves: 0,
            window: [i64::MIN, i64::MAX],
            missed_at: i64::MAX,
        }
    }
}

impl CallArgs {
    /// For a mex: `stamps` must have a byte for every xor of the table's values.
    #[inline]
    pub fn set_stamps(&mut self, stamps: &mut [u8], stamp: u8) {
        (self.stamp_count, self.stamps, self.stamp) = (stamps.len(), stamps.as_mut_ptr(), stamp.into());
    }
}

type VisitCase<'a> = &'a mut dyn FnMut(&mut dyn Runtime, &[&Value]) -> Fallible<()>;

/// One call of generated code, as its helpers see it.
struct Activation<'a> {
    runtime: &'a mut dyn Runtime,
    /// Raw, because generated code holds pointers into it.
    frame: *mut CallFrame,
    problem: Option<Problem>,
    visit_case: Option<VisitCase<'a>>,
}

/// The slots of one call. Their contents stay for the next, so that a list's memory is used again.
struct CallFrame {
    values: Vec<Value>,
    streams: Vec<Option<Stream>>,
    accumulators: Vec<Option<Accumulator>>,
    buffers: Vec<helpers::IntBuffer>,
}

#[derive(Clone, Copy, Default)]
struct FrameSize {
    values: usize,
    streams: usize,
    accumulators: usize,
    buffers: usize,
}

type Entry =
    unsafe extern "C" fn(*mut Activation, *const &Value, &mut CallArgs, *mut Value, *mut helpers::IntBuffer) -> Exit;

/// A compiled unit.
pub struct Code {
    entry: Entry,
    frame_size: FrameSize,
    calls_helpers: bool,
    #[expect(clippy::vec_box, reason = "a frame is taken and put back at every call, and a box moves cheaply")]
    spare_frames: RefCell<Vec<Box<CallFrame>>>,
    /// Everything that the code has the address of.
    _pinned: Vec<Box<dyn Any>>,
}

impl Code {
    /// `arguments` must have the unit's parameter types. For a mex, `call_args` must describe the table and the stamps,
    /// with the position inside the table.
    #[inline]
    pub fn run(&self, runtime: &mut dyn Runtime, arguments: &[&Value], call_args: &mut CallArgs) -> Fallible<Exit> {
        self.enter(runtime, arguments, call_args, None)
    }

    /// For `Unit::Cases`.
    pub fn run_cases<R: Runtime>(
        &self,
        runtime: &mut R,
        visit: &mut dyn FnMut(&mut R, &[&Value]) -> Fallible<()>,
    ) -> Fallible<()> {
        let mut visit = |runtime: &mut dyn Runtime, locals: &[&Value]| {
            visit((runtime as &mut dyn Any).downcast_mut().expect("it is the runtime that was given"), locals)
        };
        self.enter(runtime, &[], &mut CallArgs::default(), Some(&mut visit)).map(drop)
    }

    /// The code, if it needs no runtime.
    pub fn pure(&self) -> Option<PureCode<'_>> {
        (!self.calls_helpers).then_some(PureCode { entry: self.entry, owner: PhantomData })
    }

    #[inline]
    fn enter<'a>(
        &self,
        runtime: &'a mut dyn Runtime,
        arguments: &[&Value],
        call_args: &mut CallArgs,
        visit_case: Option<VisitCase<'a>>,
    ) -> Fallible<Exit> {
        let spare = self.spare_frames.borrow_mut().pop();
        let mut frame = spare.unwrap_or_else(|| self.new_frame());
        let (values, buffers) = (frame.values.as_mut_ptr(), frame.buffers.as_mut_ptr());
        let mut activation = Activation { runtime, frame: &raw mut *frame, problem: None, visit_case };
        // SAFETY: the code was generated for this signature, from a checked program, and for a frame of this size.
        let exit = unsafe { (self.entry)(&mut activation, arguments.as_ptr(), call_args, values, buffers) };
        let problem = activation.problem;
        self.spare_frames.borrow_mut().push(frame);
        problem.map_or(Ok(exit), Err)
    }

    #[cold]
    fn new_frame(&self) -> Box<CallFrame> {
        fn filled<T>(count: usize, item: fn() -> T) -> Vec<T> {
            std::iter::repeat_with(item).take(count).collect()
        }
        let size = self.frame_size;
        Box::new(CallFrame {
            values: vec![Value::Int(0); size.values],
            streams: filled(size.streams, || None),
            accumulators: filled(size.accumulators, || None),
            buffers: filled(size.buffers, Default::default),
        })
    }

    /// Frees what earlier calls left in their frames.
    pub fn release_frames(&self) {
        self.spare_frames.take();
    }
}

/// Code that writes nothing but its exchange and its stamps, so any thread may run it.
#[derive(Clone, Copy)]
pub struct PureCode<'a> {
    entry: Entry,
    owner: PhantomData<&'a ()>,
}

impl PureCode<'_> {
    /// It asks the same of its caller as `Code::run`.
    #[inline]
    pub fn run(self, arguments: &[&Value], call_args: &mut CallArgs) -> Exit {
        use std::ptr::null_mut;
        // SAFETY: only helpers read the activation and write the frame, and this code calls none.
        unsafe { (self.entry)(null_mut(), arguments.as_ptr(), call_args, null_mut(), null_mut()) }
    }
}

/// The memory of generated code. Each unit holds on to it.
struct Module(Option<JITModule>);

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: no `Code` of this module is left.
        self.0.take().into_iter().for_each(|module| unsafe { module.free_memory() });
    }
}

pub struct Compiler {
    module: Rc<RefCell<Module>>,
    builder_context: FunctionBuilderContext,
}

impl Compiler {
    /// `None` where the host cannot run generated code.
    pub fn new() -> Option<Self> {
        if cfg!(any(not(target_pointer_width = "64"), target_endian = "big")) {
            return None;
        }
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [("opt_level", "speed"), ("is_pic", "false"), ("enable_verifier", verify)] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let module = JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
        Some(Self {
            module: Rc::new(RefCell::new(Module(Some(module)))),
            builder_context: FunctionBuilderContext::new(),
        })
    }

    /// `None` if the unit is too large, or the system refuses executable memory.
    pub fn compile(&mut self, unit: &Unit, environment: &dyn Environment) -> Option<Code> {
        let nodes = match unit {
            Unit::Function(function) => function.body.size(),
            Unit::Cases { clauses, .. } => clauses.iter().map(|clause| clause.expr().size()).sum(),
            Unit::Moves(game) | Unit::Reduce { game, .. } | Unit::Mex { game, .. } => {
                game.expressions().map(|expr| expr.size()).sum()
            }
        };
        let mut module = self.module.borrow_mut();
        let module = module.0.as_mut()?;
        let mut context = module.make_context();
        let budget = MAX_NODES.checked_sub(nodes)?;
        let target = module.target_config();
        let (frame_size, calls_helpers, mut pinned) =
            Codegen::generate(&mut context.func, &mut self.builder_context, target, unit, environment, budget);
        pinned.push(Box::new((unit.clone(), self.module.clone())));
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        module.finalize_definitions().ok()?;
        // SAFETY: the function was declared with five pointers in and a word out, in the host's C convention.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) };
        Some(Code { entry, frame_size, calls_helpers, spare_frames: RefCell::default(), _pinned: pinned })
    }
}
