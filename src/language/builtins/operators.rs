//! The operators, as built-ins named by their symbols. Comparisons, `and`, `or` and `not` belong to the checker.

use super::{Body, Builtin, Call, Role, builtin, checked_index};
use crate::base::{Fallible, IntOp, SetOp, saturating_usize};
use crate::language::value::{List, Position, Range, Value};

const fn on_ints(signature: &'static str, help: &'static str, op: IntOp) -> Builtin {
    Builtin { signature, help, body: Body::Int(op), role: Role::Opaque }
}

pub const BUILTINS: &[Builtin] = &[
    on_ints("+(a: int, b: int) -> int", "the sum", IntOp::Add),
    on_ints("-(a: int, b: int) -> int", "the difference", IntOp::Subtract),
    on_ints("*(a: int, b: int) -> int", "the product", IntOp::Multiply),
    on_ints("/(a: int, b: int) -> int", "the quotient, rounded down", IntOp::Divide),
    on_ints("%(a: int, b: int) -> int", "the remainder, with the sign of b", IntOp::Remainder),
    on_ints("**(a: int, b: int) -> int", "the power", IntOp::Power),
    on_ints("&(a: int, b: int) -> int", "the bits in both", IntOp::And),
    on_ints("|(a: int, b: int) -> int", "the bits in either", IntOp::Or),
    on_ints("xor(a: int, b: int) -> int", "the bits in just one: the nim sum", IntOp::Xor),
    on_ints("<<(a: int, b: int) -> int", "`a * 2 ** b`", IntOp::ShiftLeft),
    on_ints(">>(a: int, b: int) -> int", "`a / 2 ** b`", IntOp::ShiftRight),
    builtin("xor(a: bool, b: bool) -> bool", "whether just one is true", |c| Ok((c.value(0) != c.value(1)).into()))
        .role(Role::BoolXor),
    builtin("+(a: position, b: position) -> position", "the disjunctive sum", |c| {
        Position::sum([c.position(0), c.position(1)], c.limits()).map(Value::from)
    })
    .role(Role::Sum),
    builtin("*(k: int, p: position) -> position", "k copies", |c| {
        c.position(1).times(c.int(0), c.limits()).map(Value::from)
    })
    .role(Role::Copies),
    builtin("|(a: {T}, b: {T}) -> {T}", "the union", |c| on_sets(c, SetOp::Union)).role(Role::Combine(SetOp::Union)),
    builtin("&(a: {T}, b: {T}) -> {T}", "the intersection", |c| on_sets(c, SetOp::Intersection))
        .role(Role::Combine(SetOp::Intersection)),
    builtin("-(a: {T}, b: {T}) -> {T}", "the difference", |c| on_sets(c, SetOp::Difference))
        .role(Role::Combine(SetOp::Difference)),
    builtin("xor(a: {T}, b: {T}) -> {T}", "the members of just one", |c| on_sets(c, SetOp::Symmetric))
        .role(Role::Combine(SetOp::Symmetric)),
    builtin("++(a: [T], b: [T]) -> [T]", "one list after the other", |c| {
        c.value(0).list().concat(c.value(1).list(), c.limits()).map(Value::from)
    })
    .role(Role::Concat),
    builtin("++(a: str, b: str) -> str", "one string after the other", |c| {
        c.limits().reserve(c.str(0).len() + c.str(1).len(), 2)?;
        Ok([c.str(0), c.str(1)].concat().as_str().into())
    })
    .role(Role::Concat),
    builtin("in(x: T, xs: [T]) -> bool", "membership", |c| {
        Ok(c.value(1).list().index_of(c.value(0), c.limits())?.is_some().into())
    })
    .role(Role::Member),
    builtin("in(x: T, xs: {T}) -> bool", "membership", |c| Ok(c.value(1).set().contains(c.value(0)).into()))
        .role(Role::Member),
    builtin("in(part: str, text: str) -> bool", "whether part is a substring", |c| {
        Ok(c.str(1).contains(c.str(0)).into())
    })
    .role(Role::Contains),
    builtin("..(a: int, b: int, step: int = 1) -> [int]", "from a to b, with b", |c| range(c, true))
        .role(Role::Range { inclusive: true }),
    builtin("..<(a: int, b: int, step: int = 1) -> [int]", "from a to b, without b", |c| range(c, false))
        .role(Role::Range { inclusive: false }),
    builtin("[](xs: [T], i: int) -> T", "the member at an index", |c| {
        let list = c.value(0).list();
        Ok(list.get(checked_index(c.int(1), list.len())?))
    })
    .role(Role::Index),
    builtin("[](text: str, i: int) -> str", "the character at an index", |c| {
        let text = c.value(0).text();
        let index = checked_index(c.int(1), text.len() as u64)? as usize;
        Ok(text.slice(index, index + 1).into())
    })
    .role(Role::Letter),
    builtin("[..](xs: [T], a: int = 0, b: int = none) -> [T]", "a slice, with b", |c| slice(c, true))
        .role(Role::Slice { inclusive: true }),
    builtin("[..](text: str, a: int = 0, b: int = none) -> str", "a slice, with b", |c| slice(c, true))
        .role(Role::Slice { inclusive: true }),
    builtin("[..<](xs: [T], a: int = 0, b: int = none) -> [T]", "a slice, without b", |c| slice(c, false))
        .role(Role::Slice { inclusive: false }),
    builtin("[..<](text: str, a: int = 0, b: int = none) -> str", "a slice, without b", |c| slice(c, false))
        .role(Role::Slice { inclusive: false }),
];

fn on_sets(call: &mut Call, op: SetOp) -> Fallible<Value> {
    call.value(0).set().combine(op, call.value(1).set(), call.limits()).map(Value::from)
}

fn range(call: &mut Call, inclusive: bool) -> Fallible<Value> {
    Ok(List::from(Range::new(call.int(0), call.int(1), call.int_or(2, 1), inclusive)?).into())
}

fn slice(call: &mut Call, inclusive: bool) -> Fallible<Value> {
    let start = call.int_or(1, 0).max(0) as u64;
    let end = call.int_or(2, i64::MAX).saturating_add(inclusive.into()).max(0) as u64;
    Ok(match call.value(0) {
        Value::Str(text) => {
            let slice = text.slice(saturating_usize(start), saturating_usize(end));
            call.limits().reserve(slice.len(), 1).map(|()| slice.into())?
        }
        list => list.list().slice(start, end, call.limits())?.into(),
    })
}
