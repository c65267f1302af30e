//! Built-ins on lists, sets and strings as sequences.

use super::folds::Fold;
use super::{Builtin, Call, Role, builtin, checked_index, folded, streamed};
use crate::base::{Fallible, IntOp, Problem, SetOp, overflow, saturating_usize};
use crate::language::value::{List, ListBuilder, Range, Set, Value, brief, stream};
use crate::math::random::SplitMix;

pub const BUILTINS: &[Builtin] = &[
    builtin("len(xs: [T]) -> int", "the number of members", |c| Ok(c.value(0).exact_len()?.into())).role(Role::Len),
    folded("sum(xs: [int]) -> int", "the sum; 0 for no ints", Fold::Combine(IntOp::Add)),
    folded("sum(xs: [int]; modulus: int) -> int", "the sum modulo `modulus`, without overflow", Fold::SumModulo),
    folded("sum(xs: [position]) -> position", "the disjunctive sum; `zero` for no positions", Fold::SumPositions),
    folded("product(xs: [int]) -> int", "the product; 1 for no ints", Fold::Combine(IntOp::Multiply)),
    folded("any(xs: [bool]) -> bool", "whether one is true; stops at the first", Fold::Any),
    folded("all(xs: [bool]) -> bool", "whether none is false; stops at the first", Fold::All),
    folded("count(xs: [bool]) -> int", "how many are true", Fold::Count),
    folded("count(xs: [bool]; modulus: int) -> int", "how many are true, modulo `modulus`", Fold::SumModulo),
    folded("tally(xs: [T]) -> [(T, int)]", "each different member with how often it occurs, ascending", Fold::Tally),
    folded("min(xs: [T]; default: T = none) -> T", "the least member", Fold::Min),
    folded("max(xs: [T]; default: T = none) -> T", "the greatest member", Fold::Max),
    folded(
        "first(xs: [T], default: T = none) -> T",
        "the first member; a `for`, a range, a choice or `primes` works out no other",
        Fold::First,
    ),
    builtin("last(xs: [T], default: T = none) -> T", "the last member", |c| {
        c.value(0).exact_len()?;
        c.list(0)?.iter().next_back().or_else(|| c.optional(1).cloned()).ok_or_else(Fold::nothing_to_take)
    })
    .role(Role::Last),
    builtin("sort(xs: [T]) -> [T]", "the members in ascending order", |c| Ok(c.list(0)?.sorted(c.limits())?.into()))
        .role(Role::Sort),
    builtin("reverse(xs: [T]) -> [T]", "the members from last to first", |c| match c.list(0)? {
        List::Range(range) if range.len > 0 => {
            Ok(List::from(Range { start: range.get(range.len - 1), step: range.step.wrapping_neg(), ..*range }).into())
        }
        list => c.collect(list.iter().rev()),
    })
    .role(Role::Reverse),
    builtin("shuffle(xs: [T], seed: int) -> [T]", "the members in a random order, which the seed fixes", |c| {
        let mut members = c.limits().collect(c.list(0)?.iter())?;
        let count = members.len();
        SplitMix::new(c.int(1) as u64).choose(&mut members, count);
        c.collect(members.into_iter())
    }),
    builtin("flatten(xss: [[T]]) -> [T]", "the lists one after another", |c| {
        let mut all = ListBuilder::default();
        for inner in c.list(0)?.iter() {
            c.limits().reserve(inner.len(), size_of::<i64>())?;
            inner.items().try_for_each(|item| all.push(item, c.limits()))?;
        }
        Ok(all.finish().into())
    }),
    streamed("enumerate(xs: [T]) -> [(int, T)]", "each member after its index", |c| {
        let list = c.list(0)?;
        Ok(stream((0..list.len()).map(move |index| Value::two(index.into(), list.get(index)))))
    })
    .role(Role::Enumerate),
    streamed("zip(xs: [T], ys: [U]) -> [(T, U)]", "members side by side, as far as the shorter list goes", |c| {
        let (xs, ys) = (c.list(0)?, c.list(1)?);
        Ok(stream((0..xs.len().min(ys.len())).map(move |index| Value::two(xs.get(index), ys.get(index)))))
    })
    .role(Role::Zip),
    streamed("zip(xs: [T], ys: [U], zs: [V]) -> [(T, U, V)]", "the same for three lists", |c| {
        let lists = [c.list(0)?, c.list(1)?, c.list(2)?];
        let len = lists.iter().map(List::len).min().unwrap_or(0);
        Ok(stream((0..len).map(move |index| Value::tuple(lists.iter().map(|list| list.get(index)).collect()))))
    })
    .role(Role::Zip),
    builtin("list(xs: [T]) -> [T]", "the members of a collection, as a list", |c| Ok(c.list(0)?.into()))
        .role(Role::ListOf),
    builtin("set(xs: [T]) -> {T}", "the members as a set", |c| Ok(Set::from_list(&c.list(0)?, c.limits())?.into()))
        .role(Role::SetOf),
    builtin("subset(a: {T}, b: {T}) -> bool", "whether every member of a is in b", |c| {
        let (a, b) = (c.value(0).set(), c.value(1).set());
        Ok((a.len() <= b.len() && a.combine(SetOp::Difference, b, c.limits())?.len() == 0).into())
    })
    .role(Role::Subset),
    builtin("indices(xs: [T]) -> [int]", "`0..<len(xs)`", |c| {
        Ok(List::from(Range { start: 0, step: 1, len: c.value(0).exact_len()? }).into())
    })
    .role(Role::Indices),
    builtin("index_of(xs: [T], x: T, default: int = none) -> int", "the first index at which x stands", |c| {
        let index = c.list(0)?.index_of(c.value(1), c.limits())?.map(i64::try_from).transpose();
        found_at(c, index.map_err(|_| overflow("this index"))?)
    })
    .role(Role::IndexOf),
    builtin(
        "index_of(text: str, part: str, default: int = none) -> int",
        "the first index at which part starts",
        |c| found_at(c, c.str(0).find(c.str(1)).map(|offset| c.str(0)[..offset].chars().count())),
    ),
    builtin("repeat(x: T, n: int) -> [T]", "a list of n times x", |c| {
        let count = c.at_least(1, 0, "the count")?;
        c.collect(std::iter::repeat_n(c.value(0).clone(), saturating_usize(count)))
    })
    .role(Role::Repeat),
    builtin("replace_at(xs: [T], i: int, x: T) -> [T]", "xs with x at index i", |c| splice(c, 1)).role(Role::ReplaceAt),
    builtin("replace_at(text: str, i: int, x: str) -> str", "text with x for the character at i", |c| splice(c, 1))
        .role(Role::ReplaceAt),
    builtin("remove_at(xs: [T], i: int) -> [T]", "xs without the member at index i", |c| splice(c, 1))
        .role(Role::RemoveAt),
    builtin("remove_at(text: str, i: int) -> str", "text without the character at i", |c| splice(c, 1))
        .role(Role::RemoveAt),
    builtin("insert_at(xs: [T], i: int, x: T) -> [T]", "xs with x put in before index i", |c| splice(c, 0))
        .role(Role::InsertAt),
    builtin("insert_at(text: str, i: int, x: str) -> str", "text with x put in before index i", |c| splice(c, 0))
        .role(Role::InsertAt),
];

/// The compiler calls this in the place of `index_of` on a long constant list. `order` has the list's indexes, sorted by
/// their members and then by themselves.
pub static INDEX_BY_ORDER: Builtin =
    builtin("index_of(xs: [T], x: T, default: int = none, order: [int]) -> int", "the same, by bisection", |c| {
        let (list, order) = (c.value(0).list(), c.value(3).list().ints(c.limits())?);
        let first = order.get(order.partition_point(|&index| list.get(index as u64) < *c.value(1)));
        found_at(c, first.copied().filter(|&index| list.get(index as u64) == *c.value(1)))
    });

fn found_at(call: &Call, index: Option<impl Into<Value>>) -> Fallible<Value> {
    index.map(Into::into).or_else(|| call.optional(2).cloned()).ok_or_else(|| {
        Problem::mistake(format!("{} is not in {}", brief(call.value(1)), brief(call.value(0))))
            .help("add `default = …` for that case")
    })
}

/// Takes `removed` members out at the index, and puts in the third argument if there is one.
fn splice(call: &mut Call, removed: usize) -> Fallible<Value> {
    let start = checked_index(call.int(1), (call.value(0).len() + 1).saturating_sub(removed as u64))?;
    let (start, end) = (saturating_usize(start), saturating_usize(start + removed as u64));
    if let Value::Str(text) = call.value(0) {
        let inserted = call.optional(2).map_or("", |inserted| inserted.text().as_str());
        call.limits().reserve(text.as_str().len() + inserted.len(), 2)?;
        return Ok([text.slice(0, start), inserted, text.slice(end, usize::MAX)].concat().as_str().into());
    }
    let inserted = call.optional(2).map_or(&[][..], std::slice::from_ref);
    Ok(call.list(0)?.splice(start, end, inserted, call.limits())?.into())
}
