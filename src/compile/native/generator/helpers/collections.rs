//! The helpers that read, build, run through and fold collections.

use std::slice::from_raw_parts;
use std::sync::Arc;

use super::super::{Activation, CallFrame, IntBuffer};
use super::Flag;
use crate::language::builtins::Call;
use crate::language::builtins::folds::{Accumulator, Fold};
use crate::language::check::program::{Expr, Kind};
use crate::language::value::{List, Value};

/// A longer list takes the memory of the buffer in which it was written.
const MAX_COPIED: usize = 1 << 12;

/// A list of ints, for inline indexing: member i is `data[i & mask] + start + i * step`.
#[repr(C)]
pub struct ListView {
    pub data: *const i64,
    pub mask: i64,
    pub len: u64,
    pub start: i64,
    pub step: i64,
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
