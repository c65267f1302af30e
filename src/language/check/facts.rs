//! What the evaluators need to know about a checked function or game as a whole.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use petgraph::graph::DiGraph;

use super::program::*;
use crate::base::with_stack;

type KnownFunctions = [Option<Arc<Function>>];

pub(super) fn calls_solver(expr: &Expr, functions: &KnownFunctions) -> bool {
    expr.contains(|kind| match kind {
        Kind::Builtin(builtin, _) => builtin.role.calls_solver(),
        Kind::Call(id, _) => functions[id.0].as_ref().is_some_and(|function| function.calls_solver),
        _ => false,
    })
}

/// Sets `recursive`, `remembers` and `calls_solver` for functions that use each other, directly or through games.
pub(super) fn mark_functions(group: &mut [(FunctionId, Function)], earlier: &KnownFunctions) {
    let solver = group.iter().any(|(_, function)| calls_solver(&function.body, earlier));
    // Building a position does not run its game's rules, so only a cycle of calls makes a function recursive.
    let places: HashMap<FunctionId, usize> = group.iter().map(|(id, _)| *id).zip(0..).collect();
    let mut calls = DiGraph::<(), (), usize>::default();
    group.iter().for_each(|_| _ = calls.add_node(()));
    for (caller, (_, function)) in group.iter().enumerate() {
        function.body.visit(&mut |expr| {
            if let Kind::Call(id, _) = &*expr.kind {
                calls.extend_with_edges(places.get(id).map(|&callee| (caller, callee)));
            }
        });
    }
    for circle in petgraph::algo::kosaraju_scc(&calls) {
        let members: HashSet<FunctionId> = circle.iter().map(|node| group[node.index()].0).collect();
        for node in circle {
            let function = &mut group[node.index()].1;
            let calls = calls_into(&function.body, &members);
            (function.recursive, function.is_memoised, function.calls_solver) = (calls > 0, calls > 1, solver);
        }
    }
}

/// Returns the most calls to `members` that one evaluation of `expr` can make, where 2 means two or more.
fn calls_into(expr: &Expr, members: &HashSet<FunctionId>) -> usize {
    let count = |inner: &Expr| with_stack(|| calls_into(inner, members));
    let calls = match &*expr.kind {
        Kind::If(condition, then, otherwise) => count(condition) + count(then).max(count(otherwise)),
        Kind::Loop { clauses, item, default, .. } => {
            let repeated = clauses[1..].iter().map(Clause::expr).chain([item]).map(count).sum::<usize>();
            count(clauses[0].expr()) + default.as_ref().map_or(0, count) + 2 * repeated
        }
        kind => {
            let own = matches!(kind, Kind::Call(id, _) if members.contains(id));
            usize::from(own) + kind.children().into_iter().map(count).sum::<usize>()
        }
    };
    calls.min(2)
}

pub(super) fn mark_game(game: &mut Game, functions: &KnownFunctions) {
    let mut fixed = vec![true; game.signature.parameters.len()];
    for expr in game.expressions() {
        expr.visit(&mut |expr| {
            if let Kind::Part(signature, arguments) = &*expr.kind
                && signature.id == game.signature.id
            {
                for (slot, argument) in arguments.iter().enumerate().take(fixed.len()) {
                    fixed[slot] &= matches!(*argument.kind, Kind::Local(same) if same == slot);
                }
            }
        });
    }
    // A game that never leads to itself has nothing to gain from a table for each choice of arguments.
    if fixed.iter().all(|&fixed| fixed) {
        fixed.fill(false);
    }
    game.fixed = fixed;
    let solver = game.expressions().any(|expr| calls_solver(expr, functions));
    game.calls_solver = solver;
}
