//! Runs generated code. Each entry checks the kind of unit and the number of arguments. The code checks the tag of each
//! int, bool or pair that it loads, and the helpers check the rest, so that no caller can make it leave its memory.

use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::ControlFlow::{Break, Continue};
use std::ptr::null_mut;

use super::{Runtime, Unit};
use crate::base::{Cause, Fallible, Halt, Haltable, Span};
use crate::language::builtins::folds::Accumulator;
use crate::language::check::program::FunctionId;
use crate::language::eval::{Flow, Return};
use crate::language::value::{GameId, Part, Stream, Value};
use crate::math::solve::published::FrozenTable;
use crate::math::solve::stamps::StampRow;
use crate::math::solve::table::{Coordinates, MAX_AXES, View};

/// How generated code ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(i64)]
pub(super) enum Exit {
    #[default]
    Done,
    /// A helper has ended the call, and the activation says why.
    Stopped,
    /// No `reduce` applies, or a mex has given up.
    Declined,
    /// The point in `MexArgs::missed` is not in the table.
    MissedPoint,
    /// The part in `Activation::missing` is not on record.
    MissedPart,
    SuddenWin,
    /// An argument has the wrong tag, is out of range, or has members where its type has none. That is a bug in the
    /// caller.
    BadArgument,
    /// A word solver has used up its stack. Only it ends in this way and those below.
    TooDeep,
    /// A value has no code, and is in `Control`.
    Outgrown,
    /// A Grundy value is too large for its cells.
    LargeValue,
    /// A list or a set has lost its bet.
    LongArray,
    WideSet,
    /// A hashed table has no more room, or would be better off dense.
    TableMustChange,
    /// One question has taken so many positions that pruning may pay.
    LongSearch,
    /// The pruned search needs more room for the options of a position.
    ManyOptions,
    EndlessCalls,
}

/// What passes between a compiled mex and its caller, besides the position.
#[repr(C)]
pub(super) struct MexArgs {
    pub view: View,
    pub stamps: *mut u8,
    pub stamp_count: usize,
    pub stamp: u64,
    pub window: [i64; 2],
    pub missed: [i64; MAX_AXES],
    pub missed_at: i64,
    pub moves: u64,
}

/// The window that leaves out no step of a loop.
pub const WHOLE_LOOP: [i64; 2] = [i64::MIN, i64::MAX];

/// What a mex reads and writes. The position must lie inside the table.
pub struct MexInput<'a> {
    pub table: FrozenTable<'a>,
    pub stamps: StampRow<'a>,
    /// The first and last values of the loop of a `MexRules::Windowed`.
    pub window: [i64; 2],
}

pub struct MexRun {
    pub outcome: MexOutcome,
    /// Moves are counted only if the environment asks for that.
    pub moves: u64,
}

pub enum MexOutcome {
    /// The value of every option has been stamped.
    Stamped,
    SuddenWin,
    /// An option of the same family is not on record. `counter` is the step of the windowed loop, if it was in one.
    MissedPoint {
        point: Coordinates,
        counter: Option<i64>,
    },
    MissedPart(Part),
    /// The mex has met a mistake or a rare case, and leaves the position to the general path.
    Declined,
}

type VisitLocals<'a> = &'a mut dyn FnMut(&mut dyn Runtime, &[&Value]) -> Haltable<()>;

/// One call of generated code, as its helpers see it.
pub(super) struct Activation<'a> {
    pub runtime: &'a mut dyn Runtime,
    pub visit_case: Option<VisitLocals<'a>>,
    pub halt: Option<Halt>,
    pub has_enough_options: bool,
    pub missing: Option<Part>,
    pub tail_call: Option<(FunctionId, Vec<Value>)>,
}

impl<'a> Activation<'a> {
    #[inline]
    pub fn new(runtime: &'a mut dyn Runtime) -> Self {
        Self { runtime, visit_case: None, halt: None, has_enough_options: false, missing: None, tail_call: None }
    }
}

/// The slots of one call. Their contents stay for the next, so that a list's memory is used again.
#[repr(C)]
pub(super) struct CallFrame {
    /// Generated code holds pointers into the values and the buffers, and loads their addresses here.
    pub values_address: *mut Value,
    pub buffers_address: *mut IntBuffer,
    values: Vec<Value>,
    pub streams: Vec<Option<Stream>>,
    pub accumulators: Vec<Option<Accumulator>>,
    buffers: Vec<IntBuffer>,
}

impl CallFrame {
    #[cold]
    pub fn new(FrameSize { values, streams, accumulators, buffers }: FrameSize) -> Box<Self> {
        fn filled<T: Default>(count: usize) -> Vec<T> {
            std::iter::repeat_with(T::default).take(count).collect()
        }
        let (mut values, mut buffers) = (vec![Value::Int(0); values], filled(buffers));
        let (values_address, buffers_address) = (values.as_mut_ptr(), buffers.as_mut_ptr());
        Box::new(Self {
            values_address,
            buffers_address,
            values,
            streams: filled(streams),
            accumulators: filled(accumulators),
            buffers,
        })
    }
}

/// Room for a list of ints that generated code is writing.
#[derive(Default)]
#[repr(C)]
pub(super) struct IntBuffer {
    pub data: usize,
    pub capacity: usize,
    pub storage: Vec<i64>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct FrameSize {
    pub values: usize,
    pub streams: usize,
    pub accumulators: usize,
    pub buffers: usize,
}

/// How far the questions at one place in the code can reach.
#[derive(Clone)]
pub struct AskedRange {
    pub game: GameId,
    /// For each argument, or each field of one that is a tuple, its largest value if it is an int.
    pub highs: Vec<Option<i64>>,
}

/// What the code generator knows about the function that it has made.
pub(super) struct Requirements {
    pub frame_size: FrameSize,
    pub calls_helpers: bool,
    /// The most steps that any one loop may take.
    pub longest_loop: u64,
    /// The first expression on a usual path that has no word form.
    pub boxed_expression: Option<Span>,
    pub asked: Vec<AskedRange>,
    /// This keeps alive all that the code has the address of.
    pub pinned: Vec<Box<dyn Any>>,
}

/// The third argument points to the result of a function, the copies of a reduction, or the `MexArgs` of a mex.
type GeneratedFunction = unsafe extern "C" fn(*mut Activation, *const &Value, *mut (), *mut CallFrame) -> Exit;

#[derive(Clone, Copy, PartialEq, Eq)]
enum UnitKind {
    Function,
    Moves,
    Reduce,
    Mex { shift: u32 },
    Cases,
}

#[derive(Clone, Copy)]
struct EntryPoint {
    function: GeneratedFunction,
    kind: UnitKind,
    arity: usize,
    /// The number of axes of a mex's table.
    axes: usize,
}

impl EntryPoint {
    #[inline(always)]
    fn require(self, kind: UnitKind, arguments: &[&Value]) {
        assert!(self.kind == kind && self.arity == arguments.len(), "generated code was entered as another unit");
    }

    /// Every compiled mex is run here. `call` enters the code, and gives the part that it has missed.
    #[inline(always)]
    fn run_mex(
        self,
        arguments: &[&Value],
        MexInput { table, stamps: StampRow { bytes, stamp }, window }: MexInput,
        call: impl FnOnce(*mut ()) -> Haltable<(Exit, Option<Part>)>,
    ) -> Fallible<MexRun> {
        let (view, stamps, stamp_count, stamp) = (table.view(), bytes.as_mut_ptr(), bytes.len(), stamp.into());
        self.require(UnitKind::Mex { shift: view.shift as u32 }, arguments);
        assert!(table.axes() == self.axes, "a mex was given the table of another game");
        assert!((table.largest() + 1).next_power_of_two() <= stamp_count as u64, "an xor of values has no stamp");
        let (missed, missed_at) = ([0; MAX_AXES], i64::MAX);
        let mut args = MexArgs { view, stamps, stamp_count, stamp, window, missed, missed_at, moves: 0 };
        let outcome = match call((&raw mut args).cast()).map_err(Halt::into_problem) {
            Ok((Exit::Done, _)) => MexOutcome::Stamped,
            Ok((Exit::SuddenWin, _)) => MexOutcome::SuddenWin,
            Ok((Exit::MissedPoint, _)) => {
                let mut point = Coordinates::from(args.missed);
                point.truncate(self.axes);
                MexOutcome::MissedPoint { point, counter: Some(args.missed_at).filter(|&at| at < i64::MAX) }
            }
            Ok((Exit::MissedPart, Some(part))) => MexOutcome::MissedPart(part),
            Err(problem) if problem.cause != Cause::Mistake => return Err(problem),
            _ => MexOutcome::Declined,
        };
        Ok(MexRun { outcome, moves: args.moves })
    }
}

/// A compiled unit.
pub struct Code {
    entry: EntryPoint,
    requirements: Requirements,
    #[expect(clippy::vec_box, reason = "a frame is taken and put back at every call, and a box moves cheaply")]
    spare_frames: RefCell<Vec<Box<CallFrame>>>,
}

impl Code {
    /// # Safety
    /// `address` must be the function that was generated for `unit`, and `requirements` must keep it in memory.
    pub(super) unsafe fn new(address: *const u8, unit: &Unit, requirements: Requirements) -> Self {
        let (kind, arity, axes) = match unit {
            Unit::Function { function, .. } => (UnitKind::Function, function.parameters.len(), 0),
            Unit::Moves(game) => (UnitKind::Moves, game.fixed.len(), 0),
            Unit::Reduce { game, .. } => (UnitKind::Reduce, game.fixed.len(), 0),
            Unit::Mex { game, shift, .. } => {
                (UnitKind::Mex { shift: *shift }, game.fixed.len(), game.varying().count())
            }
            Unit::Cases { .. } => (UnitKind::Cases, 0, 0),
        };
        // SAFETY: the function was declared with four pointers in and a word out, in the host's C convention.
        let function = unsafe { std::mem::transmute::<*const u8, GeneratedFunction>(address) };
        Self { entry: EntryPoint { function, kind, arity, axes }, requirements, spare_frames: RefCell::default() }
    }

    #[inline]
    pub fn run_function(&self, runtime: &mut dyn Runtime, arguments: &[&Value]) -> Haltable<Return> {
        self.entry.require(UnitKind::Function, arguments);
        let (mut activation, mut result) = (Activation::new(runtime), Value::Int(0));
        // SAFETY: a function is given the place of its result.
        unsafe { self.enter(&mut activation, arguments, (&raw mut result).cast()) }?;
        Ok(activation.tail_call.map_or(Return::Value(result), |(id, arguments)| Return::TailCall(id, arguments)))
    }

    /// Breaks if the runtime did.
    #[inline]
    pub fn run_moves(&self, runtime: &mut dyn Runtime, arguments: &[&Value]) -> Flow {
        self.entry.require(UnitKind::Moves, arguments);
        let mut activation = Activation::new(runtime);
        // SAFETY: the moves do not use the pointer.
        unsafe { self.enter(&mut activation, arguments, null_mut()) }?;
        Ok(if activation.has_enough_options { Break(()) } else { Continue(()) })
    }

    /// Adds `copies` of each part of the reduction. Returns false if no `reduce` applies.
    #[inline]
    pub fn run_reduce(&self, runtime: &mut dyn Runtime, arguments: &[&Value], mut copies: u64) -> Haltable<bool> {
        self.entry.require(UnitKind::Reduce, arguments);
        // SAFETY: a reduction is given its number of copies.
        Ok(unsafe { self.enter(&mut Activation::new(runtime), arguments, (&raw mut copies).cast()) }? == Exit::Done)
    }

    #[inline(always)]
    pub fn run_mex(&self, runtime: &mut dyn Runtime, arguments: &[&Value], input: MexInput) -> Fallible<MexRun> {
        self.entry.run_mex(arguments, input, |args| {
            let mut activation = Activation::new(runtime);
            // SAFETY: `EntryPoint::run_mex` has checked the kind of unit, and has filled in the `MexArgs`.
            Ok((unsafe { self.enter(&mut activation, arguments, args) }?, activation.missing))
        })
    }

    pub fn run_cases<R: Runtime>(
        &self,
        runtime: &mut R,
        visit: &mut dyn FnMut(&mut R, &[&Value]) -> Haltable<()>,
    ) -> Haltable<()> {
        self.entry.require(UnitKind::Cases, &[]);
        let mut visit = |runtime: &mut dyn Runtime, locals: &[&Value]| {
            visit((runtime as &mut dyn Any).downcast_mut().expect("it is the runtime that was given"), locals)
        };
        let mut activation = Activation { visit_case: Some(&mut visit), ..Activation::new(runtime) };
        // SAFETY: the cases do not use the pointer.
        unsafe { self.enter(&mut activation, &[], null_mut()) }.map(drop)
    }

    pub fn asked(&self) -> &[AskedRange] {
        &self.requirements.asked
    }

    pub fn longest_loop(&self) -> u64 {
        self.requirements.longest_loop
    }

    /// The code, if it needs no runtime.
    pub fn pure(&self) -> Option<PureCode<'_>> {
        (!self.requirements.calls_helpers).then_some(PureCode { entry: self.entry, owner: PhantomData })
    }

    /// # Safety
    /// The number of arguments and `call_args` must be those of this kind of unit.
    #[inline]
    unsafe fn enter(&self, activation: &mut Activation, arguments: &[&Value], call_args: *mut ()) -> Haltable<Exit> {
        let spare = self.spare_frames.borrow_mut().pop();
        let mut frame = spare.unwrap_or_else(|| CallFrame::new(self.requirements.frame_size));
        // SAFETY: the code was generated from a checked program, and for a frame of this size.
        let exit = unsafe { (self.entry.function)(activation, arguments.as_ptr(), call_args, &raw mut *frame) };
        self.spare_frames.borrow_mut().push(frame);
        activation.halt.take().map_or_else(|| Ok(accepted(exit)), Err)
    }

    /// Frees what earlier calls left in their frames.
    pub fn release_frames(&self) {
        self.spare_frames.take();
    }
}

#[inline]
fn accepted(exit: Exit) -> Exit {
    assert!(exit != Exit::BadArgument, "generated code was given an argument that it was not compiled for");
    exit
}

/// Code that writes nothing but its stamps, so any thread may run it.
#[derive(Clone, Copy)]
pub struct PureCode<'a> {
    entry: EntryPoint,
    owner: PhantomData<&'a ()>,
}

impl PureCode<'_> {
    #[inline]
    pub fn run_mex(self, arguments: &[&Value], input: MexInput) -> Fallible<MexRun> {
        self.entry.run_mex(arguments, input, |args| {
            // SAFETY: only helpers read the activation and write the frame, and this code calls none.
            let exit = unsafe { (self.entry.function)(null_mut(), arguments.as_ptr(), args, null_mut()) };
            Ok((accepted(exit), None))
        })
    }
}
