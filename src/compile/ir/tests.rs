use super::{Definitions, Inlining, lower_game, print};
use crate::base::{Limits, SourceId};
use crate::language::check::program::{GlobalId, Program};
use crate::language::check::{Scope, check};
use crate::language::syntax::parse_program;
use crate::language::value::Value;

#[derive(Default)]
struct Declarations {
    program: Program,
    limits: Limits,
}

impl Definitions for Declarations {
    fn program(&self) -> &Program {
        &self.program
    }

    fn global(&self, _: GlobalId) -> Option<&Value> {
        None
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }
}

/// The last game of a program, lowered as for a word solver.
fn lowered(text: &str, constants: &[Option<Value>]) -> String {
    let mut declarations = Declarations::default();
    let statements = parse_program(SourceId(0), text).unwrap();
    check(&mut declarations.program, &mut Scope::default(), &statements).unwrap();
    let game = declarations.program.games.iter().rfind(|game| game.stands_in_for.is_none()).unwrap();
    print::game(&lower_game(game, constants, Inlining::Small, &declarations).without_mirrored_splits())
}

#[test]
fn helpers_are_inlined_and_fixed_parameters_folded() {
    let text = "fn allowed(k, limit) = k % (limit + 1) != 0
        game G(limit, n) { move for k in 1..min(n, 2 * limit) if allowed(k, limit) -> G(limit, n - k) }";
    insta::assert_snapshot!(lowered(text, &[Some(Value::Int(3)), None]));
}

#[test]
fn comprehensions_are_fused_into_what_takes_all_of_them() {
    let text = "fn halves(n) = [d / 2 for d in digits(n) if d > 1]
        game G(n) { move for h in halves(n) if len([d for d in 1..n if n % d == 0]) > 2 -> G(n - h) }";
    insta::assert_snapshot!(lowered(text, &[None]));
}

#[test]
fn a_comparison_of_a_value_with_zero_asks_for_an_outcome() {
    let text = "game Heap(n) { move for k in 0..<n -> Heap(k) }
        game G(n) { move for k in 0..<n if grundy(Heap(k) + Heap(2)) != 0 -> G(k) }";
    insta::assert_snapshot!(lowered(text, &[None]));
}

#[test]
fn a_split_is_halved_only_if_it_mirrors_itself() {
    let text = "game G(n) {
          move for a in 1..<n if a != n - a -> G(a) + G(n - a)
          move for a in 1..<n if a % 3 == 0 -> G(a) + G(n - a)
        }";
    insta::assert_snapshot!(lowered(text, &[None]));
}
