//! The lowered program, which native code, the kernels' analysis and the prover all read.
//!
//! It is a typed tree with the node kinds of the checked program, so the interpreter can run any part of it. Lowering
//! adds these guarantees:
//!
//! - Each slot is bound in one place only.
//! - Helper functions are inlined.
//! - `let`s, fixed parameters and whatever is quickly worked out from them are constants.
//! - A `for` over a comprehension has that comprehension's clauses in its place, and `len` of one counts.
//! - `grundy(P) == 0` is `loses(P)`, wherever the two cannot differ.
//! - In code that is to be run, a question about `misere` of one part is put to that game's stand-in, if it has one.
//! - In code that is to be run, `in` and `index_of` on a long constant list search by bisection.

mod constants;
mod lookups;
mod lowering;
mod mirror;
#[cfg(test)]
mod print;
#[cfg(test)]
mod tests;
mod uses;

use std::ops::Deref;

pub use constants::{Definitions, evaluate};
pub use lowering::Inlining;
use lowering::Lowering;
pub use uses::{LastUses, fixed_parameters, free_slots, handed_on_collections};

use crate::language::check::program::{Clause, Expr, Function, Game, Kind, Rule, Slot};
use crate::language::value::Value;

/// A piece of the program with the guarantees above.
#[derive(Clone, Debug)]
pub struct Lowered<T>(T);

impl<T> Deref for Lowered<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// An expression, with the number of slots that it needs.
#[derive(Clone, Debug)]
pub struct Formula {
    pub expr: Expr,
    pub slots: usize,
}

/// The clauses of a command, and the `Local` or `Constant` that each of its variables has become.
#[derive(Clone, Debug)]
pub struct Cases {
    pub clauses: Vec<Clause>,
    pub variables: Vec<Kind>,
    pub slots: usize,
}

/// Parameters keep their slots. Those that have a value in `constants` are no longer read.
pub fn lower_game(
    game: &Game,
    constants: &[Option<Value>],
    inlining: Inlining,
    definitions: &dyn Definitions,
) -> Lowered<Game> {
    let mut lowering = Lowering::new(definitions, inlining, game.fixed.len(), constants);
    let ends = game.ends.iter().map(|condition| lowering.expr(condition)).collect();
    let mut rules = |rules: &[Rule], takes_all: bool| rules.iter().map(|rule| lowering.rule(rule, takes_all)).collect();
    let (moves, reduces) = (rules(&game.moves, true), rules(&game.reduces, false));
    let (signature, fixed) = (game.signature.clone(), game.fixed.clone());
    let (stand_in, stands_in_for) = (game.stand_in.clone(), game.stands_in_for.clone());
    let (shows, slots) = (Vec::new(), lowering.slots());
    Lowered(Game { signature, ends, moves, reduces, shows, slots, fixed, stand_in, stands_in_for, ..*game })
}

pub fn lower_function(
    function: &Function,
    constants: &[Option<Value>],
    definitions: &dyn Definitions,
) -> Lowered<Function> {
    let mut lowering = Lowering::new(definitions, Inlining::Small, function.parameters.len(), constants);
    let body = lowering.expr(&function.body);
    Lowered(Function { parameters: function.parameters.clone(), body, slots: lowering.slots(), ..*function })
}

/// The first `slots` keep their numbers.
pub fn lower_formula(expr: &Expr, slots: usize, definitions: &dyn Definitions) -> Lowered<Formula> {
    let mut lowering = Lowering::new(definitions, Inlining::All, slots, &[]);
    let expr = lowering.expr(expr);
    Lowered(Formula { expr, slots: lowering.slots() })
}

pub fn lower_cases(clauses: &[Clause], variables: &[Slot], definitions: &dyn Definitions) -> Lowered<Cases> {
    let mut lowering = Lowering::new(definitions, Inlining::Small, 0, &[]);
    let lowered = lowering.clauses(clauses, false);
    let variables = variables.iter().map(|&slot| lowering.local(slot)).collect();
    Lowered(Cases { clauses: lowered, variables, slots: lowering.slots() })
}
