//! How lowered code uses its slots.

use hashbrown::HashSet;
use itertools::Itertools;

use super::Lowered;
use crate::base::with_stack;
use crate::language::builtins::Role;
use crate::language::check::program::{Clause, Expr, Function, FunctionId, Kind, Slot};

/// The slots that a lowered expression reads, and that are bound outside it.
pub fn free_slots(expr: &Expr) -> Vec<Slot> {
    let (mut read, mut bound) = (Vec::new(), Vec::new());
    expr.visit(&mut |expr| match &*expr.kind {
        Kind::Local(slot) => read.push(*slot),
        Kind::Let(pattern, ..) => bound.extend(pattern.slots()),
        Kind::Loop { clauses, .. } => bound.extend(clauses.iter().flat_map(Clause::bound_slots)),
        _ => {}
    });
    read.into_iter().filter(|slot| !bound.contains(slot)).sorted_unstable().dedup().collect()
}

/// For each parameter, whether every call that the function makes to itself passes it on unchanged.
pub fn fixed_parameters(id: FunctionId, function: &Function) -> Vec<bool> {
    let (mut fixed, mut calls_itself) = (vec![true; function.parameters.len()], false);
    function.body.visit(&mut |expr| {
        if let Kind::Call(callee, arguments) = &*expr.kind
            && *callee == id
        {
            calls_itself = true;
            for (slot, argument) in arguments.iter().enumerate() {
                fixed[slot] &= matches!(*argument.kind, Kind::Local(same) if same == slot);
            }
        }
    });
    fixed.into_iter().map(|is_fixed| is_fixed && calls_itself).collect()
}

/// The parameters that hold a collection, and that a loop hands on as they are to a game or another function.
pub fn handed_on_collections(function: &Function) -> Vec<Slot> {
    let mut slots = Vec::new();
    function.body.visit(&mut |outer| {
        let Kind::Loop { .. } = *outer.kind else { return };
        outer.visit(&mut |expr| {
            let (Kind::Call(_, arguments) | Kind::Part(_, arguments)) = &*expr.kind else { return };
            let collections = arguments.iter().filter(|own| !own.ty.is_flat() && !own.ty.holds_position());
            slots.extend(
                collections.filter_map(|own| if let Kind::Local(slot) = *own.kind { Some(slot) } else { None }),
            );
        });
    });
    slots.into_iter().filter(|&slot| slot < function.parameters.len()).sorted_unstable().dedup().collect()
}

/// The reads of locals through which a value can flow into a function's result or into its tail call. A last read may
/// take the value away, so that a list can be changed in place. The others must copy it, since it may be taken later.
///
/// Any other read is part of a computation that ends before the next of these reads. It too must copy the value if its
/// result could still point to it, as `[xs]` does.
#[derive(Default)]
pub struct LastUses {
    last: HashSet<*const Expr>,
    earlier: HashSet<*const Expr>,
}

impl LastUses {
    pub fn of(function: &Lowered<Function>) -> Self {
        let mut uses = Self::default();
        uses.follow(&function.body, &mut HashSet::new());
        uses
    }

    pub fn is_last(&self, read: &Expr) -> bool {
        self.last.contains(&std::ptr::from_ref(read))
    }

    pub fn is_earlier(&self, read: &Expr) -> bool {
        self.earlier.contains(&std::ptr::from_ref(read))
    }

    /// The places of a call's arguments in the order in which they are worked out. Numbers come first, so that a list
    /// is read before it is changed.
    pub fn order(arguments: &[Expr]) -> Vec<usize> {
        (0..arguments.len()).sorted_by_key(|&place| !arguments[place].ty.is_scalar()).collect()
    }

    /// Goes backwards. `live` holds the slots that are read later.
    fn follow(&mut self, expr: &Expr, live: &mut HashSet<Slot>) {
        with_stack(|| match (&*expr.kind, expr.role()) {
            (Kind::Local(slot), _) => {
                let reads = if live.insert(*slot) { &mut self.last } else { &mut self.earlier };
                reads.insert(expr);
            }
            (Kind::If(condition, then, otherwise), _) => {
                let mut other = live.clone();
                self.follow(then, live);
                self.follow(otherwise, &mut other);
                live.extend(other.into_iter().chain(free_slots(condition)));
            }
            (Kind::Let(_, value, body), _) => {
                self.follow(body, live);
                self.follow_operand(value, live);
            }
            (Kind::Tuple(fields), _) => fields.iter().rev().for_each(|field| self.follow_operand(field, live)),
            (Kind::Field(tuple, _), _) => self.follow(tuple, live),
            (Kind::Call(_, arguments), _) => {
                Self::order(arguments).into_iter().rev().for_each(|place| self.follow_operand(&arguments[place], live));
            }
            // The list is worked out after the other operands.
            (_, Some((Role::ReplaceAt | Role::Concat, operands))) => {
                self.follow(operands[0], live);
                operands[1..].iter().rev().for_each(|operand| self.follow_operand(operand, live));
            }
            _ => {
                self.copy_what_is_kept(expr, live);
                live.extend(free_slots(expr));
            }
        });
    }

    /// A number cannot point to a list, so a call such as `find(parents, x)` needs no copy of it.
    fn follow_operand(&mut self, expr: &Expr, live: &mut HashSet<Slot>) {
        if expr.ty.is_flat() { live.extend(free_slots(expr)) } else { self.follow(expr, live) }
    }

    fn copy_what_is_kept(&mut self, expr: &Expr, live: &HashSet<Slot>) {
        let children = expr.kind.children();
        let kept = match (&*expr.kind, expr.role()) {
            _ if expr.ty.is_flat() => return,
            (Kind::Local(slot), _) => {
                return self.earlier.extend(live.contains(slot).then_some(std::ptr::from_ref(expr)));
            }
            (_, Some((Role::Repeat | Role::Min | Role::Max, _))) | (_, None) => &children[..],
            // Any other built-in makes its result anew from its first operand, so a slice does not cost a copy of the
            // whole.
            _ if children.first().is_some_and(|first| matches!(*first.kind, Kind::Local(_))) => &children[1..],
            _ => &children[..],
        };
        with_stack(|| kept.iter().for_each(|child| self.copy_what_is_kept(child, live)));
    }
}
