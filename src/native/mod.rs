//! The typed program as machine code, by Cranelift.
//!
//! Ints, bools and tuples live in registers. Any other value lives in a slot of the call's [`Frame`], and generated code
//! holds only a pointer to it; so that code never counts references, and leaving it early leaks nothing. It calls
//! built-ins through `helpers`, and has no error messages of its own: where an inline check fails, it runs the
//! interpreter's version of that one operation, and passes its error on.
#![allow(unsafe_code)]

mod codegen;
mod expressions;
mod helpers;
mod ints;
mod lists;
mod loops;
mod moves;

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;

use crate::builtins::Role;
use crate::builtins::folds::Accumulator;
use crate::check::program::{Function, Game, GlobalId, Program};
use crate::eval::Host;
use crate::limits::Limits;
use crate::problem::{Fallible, Problem};
use crate::solve::Worth;
use crate::solve::table::{MAX_AXES, View};
use crate::value::{GameId, Position, Stream, Value};
use codegen::Codegen;

/// Larger bodies would take longer to compile than to interpret.
const MAX_NODES: usize = 5000;

/// What generated code needs from the engine, beyond what the interpreter does.
pub trait Runtime: Host {
    /// Adds to the option that is being built.
    fn add_part(&mut self, game: GameId, arguments: &[&Value], copies: u64) -> Fallible<()>;
    fn add_position(&mut self, position: &Position, copies: u64) -> Fallible<()>;
    fn end_option(&mut self) -> Fallible<()>;
    /// Adds an option of one part, in one call.
    fn add_option(&mut self, game: GameId, arguments: &[&Value]) -> Fallible<()>;
    /// The worth of a part if it is on record; if not, the part is noted as the one to solve next. It must not search,
    /// since the caller holds a table's layout.
    fn peek(&mut self, game: GameId, arguments: &[&Value]) -> Option<Worth>;
    /// `grundy`, `wins` or `loses` of one part, with a bool as 0 or 1.
    fn query(&mut self, role: Role, game: GameId, arguments: &[&Value]) -> Fallible<i64>;
}

/// What the compiler may know about the running program.
pub trait Environment {
    fn program(&self) -> &Program;
    fn global_value(&self, id: GlobalId) -> &Value;
    fn stop_flag(&self) -> &Limits;
    /// The layout of a game's one table, kept up to date at a fixed address; `None` if it has none or several.
    fn shared_view(&self, game: GameId) -> Option<Rc<std::cell::Cell<View>>>;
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
    },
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
    /// The point in `Exchange::missed` is not in the table.
    MissedPoint,
    /// `Runtime::peek` has noted a part.
    MissedPart,
    SuddenWin,
}

/// What passes between generated code and its caller, besides the arguments.
#[repr(C)]
pub struct Exchange {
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
}

impl Default for Exchange {
    fn default() -> Self {
        let (result, view, stamps) = (Value::Int(0), View::EMPTY, std::ptr::null_mut());
        Self { result, copies: 1, view, stamps, stamp_count: 0, stamp: 0, missed: [0; MAX_AXES], moves: 0 }
    }
}

/// One call of generated code, as its helpers see it.
struct Activation<'a> {
    runtime: &'a mut dyn Runtime,
    /// Raw, because generated code holds pointers into it.
    frame: *mut Frame,
    problem: Option<Problem>,
}

/// The slots of one call. Their contents stay for the next, so that a list's memory is used again.
struct Frame {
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
    unsafe extern "C" fn(&mut Activation, *const &Value, &mut Exchange, *mut Value, *mut helpers::IntBuffer) -> Exit;

/// A compiled unit. Its code stays mapped until the process ends.
pub struct Code {
    entry: Entry,
    frame_size: FrameSize,
    #[expect(clippy::vec_box, reason = "a frame is taken and put back at every call, and a box moves cheaply")]
    spare_frames: RefCell<Vec<Box<Frame>>>,
    /// Everything that the code has the address of.
    _pinned: Vec<Box<dyn Any>>,
}

impl Code {
    /// `arguments` must have the unit's parameter types. For a mex, `exchange` must describe the table and the stamps,
    /// with the position inside the table.
    #[inline]
    pub fn run(&self, runtime: &mut dyn Runtime, arguments: &[&Value], exchange: &mut Exchange) -> Fallible<Exit> {
        let spare = self.spare_frames.borrow_mut().pop();
        let mut frame = spare.unwrap_or_else(|| self.new_frame());
        let (values, buffers) = (frame.values.as_mut_ptr(), frame.buffers.as_mut_ptr());
        let mut activation = Activation { runtime, frame: &raw mut *frame, problem: None };
        // SAFETY: the code was generated for this signature, from a checked program, and for a frame of this size.
        let exit = unsafe { (self.entry)(&mut activation, arguments.as_ptr(), exchange, values, buffers) };
        let problem = activation.problem;
        self.spare_frames.borrow_mut().push(frame);
        problem.map_or(Ok(exit), Err)
    }

    #[cold]
    fn new_frame(&self) -> Box<Frame> {
        fn filled<T>(count: usize, item: fn() -> T) -> Vec<T> {
            std::iter::repeat_with(item).take(count).collect()
        }
        let size = self.frame_size;
        Box::new(Frame {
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

pub struct Compiler {
    module: JITModule,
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
        Some(Self { module, builder_context: FunctionBuilderContext::new() })
    }

    /// `None` if the unit is too large, or the system refuses executable memory.
    pub fn compile(&mut self, unit: &Unit, environment: &dyn Environment) -> Option<Code> {
        let nodes = match unit {
            Unit::Function(function) => function.body.size(),
            Unit::Moves(game) | Unit::Reduce { game, .. } | Unit::Mex { game, .. } => {
                game.expressions().map(|expr| expr.size()).sum()
            }
        };
        let mut context = self.module.make_context();
        let budget = MAX_NODES.checked_sub(nodes)?;
        let target = self.module.target_config();
        let (frame_size, mut pinned) =
            Codegen::generate(&mut context.func, &mut self.builder_context, target, unit, environment, budget);
        pinned.push(Box::new(unit.clone()));
        let id = self.module.declare_anonymous_function(&context.func.signature).ok()?;
        let defined = self.module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        self.module.finalize_definitions().ok()?;
        // SAFETY: the function was declared with five pointers in and a word out, in the host's C convention.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(self.module.get_finalized_function(id)) };
        Some(Code { entry, frame_size, spare_frames: RefCell::default(), _pinned: pinned })
    }
}
