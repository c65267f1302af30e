//! Sorts a long constant list once, so that `in` and `index_of` need not run through it at every call.

use std::sync::Arc;

use crate::base::Limits;
use crate::language::builtins::signature::Scheme;
use crate::language::builtins::{self, INDEX_BY_ORDER, Overload, Role};
use crate::language::check::program::{Expr, Kind};
use crate::language::value::{List, Set, Type, Value};

const MIN_MEMBERS: u64 = 256;
/// Sorting a longer list could take more time than all its lookups.
const MAX_UNSORTED_MEMBERS: u64 = 1 << 17;

/// The same lookup by bisection, if that is worth it and memory allows.
pub(super) fn by_bisection(lookup: &Expr, limits: &Limits) -> Option<Kind> {
    let Kind::Builtin(builtin, arguments) = &*lookup.kind else { return None };
    let is_membership = builtin.role == Role::Member;
    let written = arguments[usize::from(is_membership)].as_ref()?;
    let Kind::Constant(Value::List(list @ (List::Ints(_) | List::Pairs(_) | List::Values(_)))) = &*written.kind else {
        return None;
    };
    (list.len() >= MIN_MEMBERS && (list.len() <= MAX_UNSORTED_MEMBERS || list.iter().is_sorted())).then_some(())?;
    let constant = |value: Value, ty: Type| Some(Expr { kind: Box::new(Kind::Constant(value)), ty, ..written.clone() });
    if is_membership {
        let takes_a_set = |overload: &&Overload| matches!(overload.signature.parameters[1].scheme, Scheme::Set(_));
        let on_sets = builtins::overloads("in").iter().find(takes_a_set).expect("`in` takes a set");
        let set = constant(Set::from_list(list, limits).ok()?.into(), Type::Set(Arc::new(written.ty.item()?)));
        return Some(Kind::Builtin(on_sets.builtin, vec![arguments[0].clone(), set]));
    }
    let mut order = limits.collect(0..list.len() as i64).ok()?;
    order.sort_by_key(|&index| list.get(index as u64));
    let order = constant(List::from(order).into(), Type::list_of(Type::Int));
    Some(Kind::Builtin(&INDEX_BY_ORDER, [&arguments[..], &[order]].concat()))
}
