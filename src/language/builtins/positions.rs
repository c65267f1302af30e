//! Built-ins on positions.

use super::{Builtin, Call, Role, builtin, question};
use crate::base::Haltable;
use crate::language::value::{List, MisereQuotient, Position, Value};
use crate::math::misere::Element;
use crate::math::solve::measures::Genus;

/// How a position ends for the player to move, with best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Win,
    Loss,
    Draw,
}

/// The questions that a program can put to the solver.
pub trait Solver {
    fn grundy(&mut self, position: &Position) -> Haltable<i64>;
    /// Whether `grundy` gives 0, which can be much quicker to find than what it gives.
    fn has_value_zero(&mut self, position: &Position) -> Haltable<bool>;
    fn outcome(&mut self, position: &Position) -> Haltable<Outcome>;
    fn options(&mut self, position: &Position) -> Haltable<List>;
    fn winning_moves(&mut self, position: &Position) -> Haltable<List>;
    fn reachable(&mut self, position: &Position) -> Haltable<List>;
    fn genus(&mut self, position: &Position) -> Haltable<Genus>;
    fn remoteness(&mut self, position: &Position) -> Haltable<i64>;
    fn shortest(&mut self, position: &Position) -> Haltable<List>;
    fn misere_quotient(&mut self, positions: &[Position]) -> Haltable<MisereQuotient>;
    fn element(&mut self, quotient: &MisereQuotient, position: &Position) -> Haltable<Element>;
}

pub const BUILTINS: &[Builtin] = &[
    builtin("zero -> position", "the sum of no parts", |_| Ok(Position::default().into())).role(Role::Zero),
    builtin("win -> position", "as a move's result: the mover wins at once, whatever else is in the sum", |_| {
        Ok(Position::win().into())
    })
    .role(Role::Win),
    builtin("draw -> position", "a position that never ends, for ties", |_| unreachable!("the checker replaces it"))
        .role(Role::Draw),
    builtin("misere(p: position) -> position", "p, but the player with no move wins", |c| {
        c.position(0).misere().map(Value::from)
    })
    .role(Role::Misere),
    question("grundy(p: position) -> int", "the Grundy value", |c| ask(c, |s, p| s.grundy(p))).role(Role::Grundy),
    question("wins(p: position) -> bool", "whether the player to move wins", |c| ends_in(c, Outcome::Win))
        .role(Role::Wins),
    question("loses(p: position) -> bool", "whether the player to move loses", |c| ends_in(c, Outcome::Loss))
        .role(Role::Loses),
    question("draws(p: position) -> bool", "whether best play goes on for ever", |c| ends_in(c, Outcome::Draw)),
    question("options(p: position) -> [position]", "the position after each move, in rule order", |c| {
        ask(c, |s, p| s.options(p))
    }),
    question(
        "winning_moves(p: position) -> [position]",
        "the options that the next player loses; where play can circle, those that make progress",
        |c| ask(c, |s, p| s.winning_moves(p)),
    ),
    question("reachable(p: position) -> [position]", "p and all that can follow it, reorderings counted once", |c| {
        ask(c, |s, p| s.reachable(p))
    }),
    question("genus(p: position) -> str", "the genus, such as `4^146`", |c| {
        ask(c, |s, p| s.genus(p).map(|genus| Value::from(&*genus.to_string())))
    }),
    question("remoteness(p: position) -> int", "the moves left when the winner hurries and the loser delays", |c| {
        ask(c, |s, p| s.remoteness(p))
    }),
    question(
        "shortest(p: position) -> [position]",
        "the position after each move of a shortest play to the end",
        |c| ask(c, |s, p| s.shortest(p)),
    ),
    builtin("parts(p: position) -> [position]", "the parts of a sum, in order", |c| {
        let position = c.position(0);
        c.limits().reserve(position.part_count(), size_of::<Value>())?;
        let runs = position.runs().iter();
        c.collect(
            runs.flat_map(|run| std::iter::repeat_n(Position::from(run.part.clone()).into(), run.copies as usize)),
        )
    }),
    builtin("same(p: position, q: position) -> bool", "whether both have the same parts in the same order", |c| {
        Ok((c.position(0) == c.position(1)).into())
    }),
];

fn ask<T: Into<Value>>(call: &mut Call, question: fn(&mut dyn Solver, &Position) -> Haltable<T>) -> Haltable<Value> {
    let position = call.position(0);
    question(call.context, position).map(Into::into)
}

fn ends_in(call: &mut Call, outcome: Outcome) -> Haltable<Value> {
    let position = call.position(0);
    Ok((call.context.outcome(position)? == outcome).into())
}
