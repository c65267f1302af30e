//! The functions that generated code calls. Every argument is one word. Those that return a `Flag` return `No` after
//! storing the reason in the activation.
//!
//! # Safety
//! Generated code passes pointers to live values, arrays of the stated length, and frame indexes below the frame's
//! size; and an `out` slot is never one of the same call's inputs. The functions that take raw pointers rely on that.
#![allow(unsafe_op_in_unsafe_fn)]

mod collections;
mod solving;

use std::rc::Rc;
use std::slice::from_raw_parts;

pub use collections::*;
use smallvec::SmallVec;
pub use solving::*;

use super::Activation;
use super::operands::Operand;
use super::reading::Reader;
use crate::base::Halt;
use crate::compile::words::WordShape;
use crate::language::builtins::folds::Fold;
use crate::language::builtins::{Body, Builtin, Call};
use crate::language::check::program::{Expr, Kind, Pattern};
use crate::language::eval::{require_length, too_many_tail_calls};
use crate::language::value::{GameSignature, Part, Position, Value};
use crate::math::solve::published::Views;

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

impl Activation<'_> {
    #[inline]
    fn done(&mut self, result: Result<(), impl Into<Halt>>, expr: &Expr) -> Flag {
        result.map_or_else(|halt| self.fail(halt.into().at(expr.span)), |()| Flag::Yes)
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
