//! The functions that generated code calls. Every argument is one word. Those that return a `Flag` return `No` after
//! storing the reason in the activation.
//!
//! # Safety
//! Generated code passes pointers to live values, arrays of the stated length, and frame indexes below the frame's
//! size; and an `out` slot is never one of the same call's inputs. The functions that take raw pointers rely on that.
#![allow(unsafe_op_in_unsafe_fn)]

use std::ops::ControlFlow;
use std::rc::Rc;
use std::slice::from_raw_parts;
use std::sync::Arc;

use smallvec::SmallVec;

use super::operands::Operand;
use super::reading::Reader;
use super::{Activation, CallFrame, IntBuffer};
use crate::base::{Cause, Halt};
use crate::compile::words::WordShape;
use crate::language::builtins::folds::{Accumulator, Fold};
use crate::language::builtins::{Body, Builtin, Call};
use crate::language::check::program::{Expr, Kind, Pattern};
use crate::language::eval::{Flow, require_length, too_many_tail_calls};
use crate::language::value::{GameSignature, List, Part, Position, Value};
use crate::math::solve::PartValue;
use crate::math::solve::published::Views;

/// What the helpers that look for a value give in its place.
pub const MISSED: i64 = -1;
pub const SUDDEN_WIN: i64 = -2;
const STOPPED: i64 = -3;
/// A longer list takes the memory of the buffer in which it was written.
const MAX_COPIED: usize = 1 << 12;

/// A helper's yes or no, as a whole word.
#[repr(i64)]
pub enum Flag {
    No,
    Yes,
    /// Yes, and the loop can stop.
    Enough,
}

/// Remembers, for one query in the code, the table that has held its answers.
#[repr(C)]
pub struct QuerySite {
    /// Generated code loads this first word.
    address: *const Views,
    views: Rc<Views>,
}

impl QuerySite {
    pub fn new(views: Rc<Views>) -> Self {
        Self { address: Rc::as_ptr(&views), views }
    }

    fn follow(&mut self, views: Option<Rc<Views>>) {
        if let Some(views) = views.filter(|views| !Rc::ptr_eq(views, &self.views)) {
            *self = QuerySite::new(views);
        }
    }
}

/// A list of ints, for inline indexing: member i is `data[i & mask] + start + i * step`.
#[repr(C)]
pub struct ListView {
    pub data: *const i64,
    pub mask: i64,
    pub len: u64,
    pub start: i64,
    pub step: i64,
}

impl Activation<'_> {
    #[inline]
    fn done(&mut self, result: Result<(), impl Into<Halt>>, expr: &Expr) -> Flag {
        result.map_or_else(|halt| self.fail(halt.into().at(expr.span)), |()| Flag::Yes)
    }

    /// Ends the call too if the runtime needs no more options.
    #[inline]
    fn option_added(&mut self, flow: Flow, expr: &Expr) -> Flag {
        if let Ok(ControlFlow::Break(())) = flow {
            self.has_enough_options = true;
            return Flag::No;
        }
        self.done(flow.map(drop), expr)
    }

    #[cold]
    fn fail(&mut self, halt: impl Into<Halt>) -> Flag {
        self.halt = Some(halt.into());
        Flag::No
    }

    /// A word solver that was entered directly may have failed. The engine is about to meet that failure again.
    fn forget_solver_halt(&mut self) {
        self.halt = None;
    }

    /// Notes the part as the one to solve next, if it is not on record and its game admits it.
    fn peek(&mut self, game: &Arc<GameSignature>, arguments: &[&Value]) -> Option<PartValue> {
        let part_value = self.runtime.peek(game.id, arguments);
        if part_value.is_none() {
            self.missing = Part::new(game, arguments).ok();
        }
        part_value
    }
}

#[inline]
unsafe fn part_of<'a>(expr: &'a Expr, arguments: *const &'a Value) -> (&'a Arc<GameSignature>, &'a [&'a Value]) {
    let Kind::Part(game, written) = &*expr.kind else { unreachable!("only a part has a game") };
    (game, from_raw_parts(arguments, written.len()))
}

/// Works out a list, a part, or a call of a function or built-in.
pub unsafe extern "C" fn apply(
    active: &mut Activation,
    expr: &Expr,
    arguments: *const &Value,
    out: &mut Value,
) -> Flag {
    let owned = |len: usize| from_raw_parts(arguments, len).iter().map(|&value| value.clone());
    let result = match &*expr.kind {
        Kind::Builtin(builtin, written) => {
            let arguments = from_raw_parts(arguments.cast::<Option<&Value>>(), written.len());
            let mut call = Call { arguments, context: active.runtime, place: expr.span };
            // The commonest body skips `call`, which costs Cram about 2% of its instructions.
            if let Body::Value(body) = builtin.body {
                body(&mut call).map_err(Halt::from)
            } else {
                builtin.call(&mut call)
            }
        }
        Kind::Call(id, written) => active.runtime.call(*id, from_raw_parts(arguments, written.len())),
        Kind::Part(game, written) => match Part::new(game, from_raw_parts(arguments, written.len())) {
            Ok(part) => Ok(Position::from(part).into()),
            Err(problem) => Err(problem.into()),
        },
        Kind::List(written) => Ok(owned(written.len()).collect()),
        Kind::Global(id) => active.runtime.global(*id).cloned(),
        _ => unreachable!("generated code works out every other expression itself"),
    };
    active.done(result.map(|value| *out = value), expr)
}

/// Makes the value of an operand.
pub unsafe extern "C" fn build(operand: &Operand, words: *const u64, out: &mut Value) -> Flag {
    Reader::new(words).read_into(operand, out);
    Flag::Yes
}

/// Returns `No` if the shape has no code for the value.
pub extern "C" fn encode(shape: &WordShape, value: &Value, out: &mut [u64; 2]) -> Flag {
    shape.encode(value).map(|code| *out = [code as u64, (code >> 64) as u64]).map_or(Flag::No, |()| Flag::Yes)
}

/// Does `replace_at` or `++` to a list that nothing will read again. Its members are copied only if another value holds
/// them.
pub unsafe extern "C" fn change_in_place(
    active: &mut Activation,
    expr: &Expr,
    list: &mut Value,
    others: *const &Value,
) -> Flag {
    let Kind::Builtin(builtin, written) = &*expr.kind else { unreachable!("only a built-in changes a list") };
    let (Value::List(own), others) = (&mut *list, from_raw_parts(others, written.len() - 1)) else {
        unreachable!("it is a list")
    };
    let is_changed = match others {
        [index, member] => Ok(own.try_replace(index.int(), member)),
        _ => own.try_append(others[0].list(), active.runtime.limits()),
    };
    let result = match is_changed {
        Ok(false) => {
            let arguments: SmallVec<[_; 3]> = [&*list].iter().chain(others).copied().map(Some).collect();
            let changed = builtin.call(&mut Call { arguments: &arguments, context: active.runtime, place: expr.span });
            drop(arguments);
            changed.map(|changed| *list = changed)
        }
        is_changed => is_changed.map(drop).map_err(Halt::from),
    };
    active.done(result, expr)
}

pub unsafe extern "C" fn call_function(
    active: &mut Activation,
    expr: &Expr,
    arguments: *const &Value,
    site: &mut QuerySite,
    out: &mut Value,
) -> Flag {
    let Kind::Call(id, written) = &*expr.kind else { unreachable!("only a call has a function") };
    let arguments = from_raw_parts(arguments, written.len());
    active.forget_solver_halt();
    let result = active.runtime.call(*id, arguments).map(|result| *out = result);
    site.follow(active.runtime.function_views(*id, arguments));
    active.done(result, expr)
}

/// Leaves a tail call to the caller.
pub unsafe extern "C" fn pass_on(active: &mut Activation, expr: &Expr, arguments: *const &Value) -> Flag {
    let Kind::Call(id, written) = &*expr.kind else { unreachable!("only a call has a function") };
    active.tail_call =
        Some((*id, from_raw_parts(arguments, written.len()).iter().map(|&value| value.clone()).collect()));
    Flag::Yes
}

pub extern "C" fn endless_calls(active: &mut Activation, expr: &Expr) -> Flag {
    active.done(Err(too_many_tail_calls()), expr)
}

pub extern "C" fn take(value: &mut Value, out: &mut Value) -> Flag {
    *out = std::mem::replace(value, Value::Int(0));
    Flag::Yes
}

pub extern "C" fn field(tuple: &Value, index: usize, out: &mut Value) -> Flag {
    *out = tuple.field(index);
    Flag::Yes
}

pub extern "C" fn copy(value: &Value, out: &mut Value) -> Flag {
    out.clone_from(value);
    Flag::Yes
}

pub extern "C" fn compare(a: &Value, b: &Value) -> i64 {
    a.cmp(b) as i64
}

pub extern "C" fn length(collection: &Value) -> u64 {
    collection.len()
}

pub extern "C" fn arithmetic(active: &mut Activation, expr: &Expr, a: i64, b: i64, out: &mut i64) -> Flag {
    let op = match &*expr.kind {
        Kind::Arithmetic(op, ..)
        | Kind::Loop { fold: Fold::Combine(op), .. }
        | Kind::Builtin(Builtin { body: Body::Fold(Fold::Combine(op)), .. }, _) => op,
        _ => unreachable!("only these do arithmetic"),
    };
    active.done(op.apply(a, b).map(|result| *out = result), expr)
}

/// Returns `Enough` if the runtime has worked the total out. A local that it does not read may be null.
pub unsafe extern "C" fn long_total(
    active: &mut Activation,
    expr: &Expr,
    locals: *const Option<&Value>,
    count: usize,
    out: &mut i64,
) -> Flag {
    let locals: Vec<Value> =
        from_raw_parts(locals, count).iter().map(|local| local.cloned().unwrap_or(Value::Int(0))).collect();
    match active.runtime.long_total(expr, &locals) {
        Ok(Some(total)) => {
            *out = total;
            Flag::Enough
        }
        result => active.done(result.map(drop), expr),
    }
}

pub extern "C" fn reduce_sum(
    active: &mut Activation,
    expr: &Expr,
    low: u64,
    high: i64,
    modulus: i64,
    out: &mut i64,
) -> Flag {
    active.done(Fold::modulo(i128::from(high) << 64 | i128::from(low), modulus).map(|sum| *out = sum), expr)
}

pub extern "C" fn stopped(active: &mut Activation, expr: &Expr) -> Flag {
    let result = active.runtime.limits().poll();
    active.done(result, expr)
}

pub extern "C" fn nothing_to_take(active: &mut Activation, expr: &Expr) -> Flag {
    active.done(Err(Fold::nothing_to_take()), expr)
}

pub extern "C" fn check_length(active: &mut Activation, pattern: &Pattern, list: &Value) -> Flag {
    let Pattern::List(members, place) = pattern else { unreachable!("only a list pattern has a length") };
    require_length(list, members.len(), *place).map_or_else(|problem| active.fail(problem), |()| Flag::Yes)
}

/// Returns the arguments of a position that is one part of `game`, and null for any other.
pub extern "C" fn arguments_of(position: &Value, game: &GameSignature) -> *const Value {
    position
        .position()
        .only_part()
        .filter(|part| part.game.id == game.id)
        .map_or(std::ptr::null(), |p| p.arguments.as_ptr())
}

pub extern "C" fn member(list: &Value, index: u64, out: &mut Value) -> Flag {
    *out = list.list().get(index);
    Flag::Yes
}

pub extern "C" fn view(list: &Value, out: &mut ListView) -> Flag {
    let (data, mask, start, step): (*const i64, _, _, _) = match list.list() {
        List::Ints(ints) => (ints.as_ptr(), -1, 0, 0),
        List::Range(range) => (&0, 0, range.start, range.step),
        // A list of ints has this form only when it is empty.
        List::Pairs(_) | List::Values(_) | List::Lazy(_) => (&0, 0, 0, 0),
    };
    *out = ListView { data, mask, len: list.len(), start, step };
    Flag::Yes
}

pub extern "C" fn grow_buffer(active: &mut Activation, expr: &Expr, buffer: &mut IntBuffer, len: usize) -> Flag {
    let more = buffer.capacity.max(16);
    // SAFETY: generated code has written that many, within the capacity.
    unsafe { buffer.storage.set_len(len) };
    let room = active.runtime.limits().grow(&mut buffer.storage, buffer.capacity + more - len).map(|()| {
        // The far end of a long list may never be written, and so is not zeroed.
        buffer.storage.resize(len.max(buffer.storage.capacity().min(MAX_COPIED)), 0);
        (buffer.data, buffer.capacity) = (buffer.storage.as_mut_ptr() as usize, buffer.storage.capacity());
    });
    active.done(room, expr)
}

/// Takes the first `len` ints of a buffer away from it.
fn taken(buffer: &mut IntBuffer, len: usize) -> Vec<i64> {
    let mut ints = std::mem::take(buffer).storage;
    // SAFETY: generated code has written that many, within the capacity.
    unsafe { ints.set_len(len) };
    ints.shrink_to_fit();
    ints
}

pub extern "C" fn finish_pairs(buffer: &mut IntBuffer, len: usize, out: &mut Value) -> Flag {
    let pairs = || buffer.storage[..len].as_chunks().0.iter().map(|&[a, b]| (a, b)).collect();
    *out = if len > MAX_COPIED { List::Pairs(Arc::new(taken(buffer, len))).into() } else { pairs() };
    Flag::Yes
}

pub extern "C" fn finish_buffer(buffer: &mut IntBuffer, len: usize, out: &mut Value) -> Flag {
    if len > MAX_COPIED {
        *out = List::from(taken(buffer, len)).into();
    } else if let Value::List(List::Ints(earlier)) = out
        && Arc::strong_count(earlier) == 1
    {
        std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        // SAFETY: no list has a weak pointer, so this is the only one. `Arc::get_mut` would cost a locked instruction.
        let unshared = unsafe { &mut *Arc::as_ptr(earlier).cast_mut() };
        // The list takes the buffer's memory, and leaves it its own.
        std::mem::swap(unshared, &mut buffer.storage);
        unshared.truncate(len);
        buffer.storage.resize(buffer.storage.len().max(len), 0);
        (buffer.data, buffer.capacity) = (buffer.storage.as_mut_ptr() as usize, buffer.storage.len());
    } else {
        *out = List::from(buffer.storage[..len].to_vec()).into();
    }
    Flag::Yes
}

pub extern "C" fn open_stream(frame: &mut CallFrame, collection: &Value, stream: usize) -> Flag {
    frame.streams[stream] = Some(collection.items());
    Flag::Yes
}

pub unsafe extern "C" fn open_builtin(
    active: &mut Activation,
    frame: &mut CallFrame,
    expr: &Expr,
    arguments: *const Option<&Value>,
    stream: usize,
) -> Flag {
    let Kind::Builtin(builtin, written) = &*expr.kind else { unreachable!("only a built-in streams") };
    let mut call =
        Call { arguments: from_raw_parts(arguments, written.len()), context: active.runtime, place: expr.span };
    let opened = builtin.stream(&mut call).map(|items| frame.streams[stream] = Some(items));
    active.done(opened, expr)
}

/// Returns `No` at the end of the stream.
pub extern "C" fn next(frame: &mut CallFrame, stream: usize, out: &mut Value) -> Flag {
    if frame.streams[stream].as_mut().is_some_and(|items| items.next_into(out)) { Flag::Yes } else { Flag::No }
}

pub extern "C" fn begin_fold(frame: &mut CallFrame, fold: &Fold, index: usize) -> Flag {
    frame.accumulators[index] = Some(Accumulator::new(*fold));
    Flag::Yes
}

pub extern "C" fn add_to_fold(
    active: &mut Activation,
    frame: &mut CallFrame,
    expr: &Expr,
    index: usize,
    item: &Value,
) -> Flag {
    let accumulator = frame.accumulators[index].as_mut().expect("the fold has begun");
    let flow = accumulator.add(item.clone(), active.runtime.limits());
    match flow {
        Ok(flow) if flow.is_break() => Flag::Enough,
        flow => active.done(flow.map(drop), expr),
    }
}

pub extern "C" fn finish_fold(
    active: &mut Activation,
    frame: &mut CallFrame,
    expr: &Expr,
    index: usize,
    default: Option<&Value>,
    out: &mut Value,
) -> Flag {
    let accumulator = frame.accumulators[index].take().expect("the fold has begun");
    let result = accumulator.finish(default, active.runtime.limits());
    active.done(result.map(|value| *out = value), expr)
}

pub unsafe extern "C" fn add_part<'a>(
    active: &mut Activation,
    expr: &'a Expr,
    arguments: *const &'a Value,
    copies: u64,
) -> Flag {
    let (game, arguments) = part_of(expr, arguments);
    let result =
        game.admit(arguments).map_err(Halt::from).and_then(|()| active.runtime.add_part(game.id, arguments, copies));
    active.done(result, expr)
}

/// Adds a whole option.
pub unsafe extern "C" fn add_option<'a>(active: &mut Activation, expr: &'a Expr, arguments: *const &'a Value) -> Flag {
    let (game, arguments) = part_of(expr, arguments);
    let result = game.admit(arguments).map_err(Halt::from).and_then(|()| active.runtime.add_option(game.id, arguments));
    active.option_added(result, expr)
}

pub extern "C" fn add_position(active: &mut Activation, expr: &Expr, position: &Value, copies: u64) -> Flag {
    let result = active.runtime.add_position(position.position(), copies);
    active.done(result, expr)
}

pub extern "C" fn end_option(active: &mut Activation, expr: &Expr) -> Flag {
    let result = active.runtime.end_option();
    active.option_added(result, expr)
}

fn peeked(part_value: Option<PartValue>) -> i64 {
    match part_value {
        Some(PartValue::Grundy(value)) => value as i64,
        Some(PartValue::SuddenWin) => SUDDEN_WIN,
        None => MISSED,
    }
}

/// Arguments that the game refuses count as a miss with no part noted, after which the caller looks again in full.
pub unsafe extern "C" fn peek_part<'a>(active: &mut Activation, expr: &'a Expr, arguments: *const &'a Value) -> i64 {
    let (game, arguments) = part_of(expr, arguments);
    peeked(game.admit(arguments).ok().and_then(|()| active.peek(game, arguments)))
}

pub extern "C" fn peek_position(active: &mut Activation, position: &Value) -> i64 {
    let position = position.position();
    if position.is_win() || position.is_misere() {
        return MISSED;
    }
    peeked(position.runs().iter().try_fold(PartValue::ZERO, |sum, run| {
        Some(sum.plus(active.peek(&run.part.game, &run.part.borrowed())?, run.copies))
    }))
}

pub unsafe extern "C" fn visit_case(active: &mut Activation, locals: *const &Value, len: usize) -> Flag {
    let visit = active.visit_case.as_mut().expect("cases are run with a visitor");
    visit(active.runtime, from_raw_parts(locals, len)).map_or_else(|problem| active.fail(problem), |()| Flag::Yes)
}

/// The value of a part, for the query `expr`. A mistake is left for the general path to meet again, in its own order.
/// A `site` learns where the answers for such parts are kept.
pub unsafe extern "C" fn ask(
    active: &mut Activation,
    expr: &Expr,
    game: &GameSignature,
    arguments: *const &Value,
    site: Option<&mut QuerySite>,
    only_zero: usize,
) -> i64 {
    let (arguments, only_zero) = (from_raw_parts(arguments, game.parameters.len()), only_zero != 0);
    active.forget_solver_halt();
    let admitted = game.admit(arguments).map_err(Halt::from);
    match admitted.and_then(|()| active.runtime.value_of_part(game.id, arguments, only_zero)) {
        Ok(answer) => {
            site.into_iter().for_each(|site| site.follow(active.runtime.game_views(game.id, arguments, only_zero)));
            answer.map_or(1, |value| peeked(Some(value)))
        }
        Err(Halt::Problem(problem)) if problem.cause == Cause::Mistake => MISSED,
        Err(halt) => {
            active.fail(halt.at(expr.span));
            STOPPED
        }
    }
}
