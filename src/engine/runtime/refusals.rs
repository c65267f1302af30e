//! What every kind of search refuses: play that has no meaning, and play that is hopelessly long.

use std::ops::Range;

use itertools::Itertools;

use crate::base::{Fault, Problem};
use crate::language::check::program::Program;
use crate::language::value::{Position, brief};

const MAX_CYCLE_SHOWN: usize = 12;
/// A position that lies far beyond all that has been searched is given up when it has this many moves.
pub const HOPELESS_MOVES: usize = 1 << 22;
/// It is also given up when play has gone this deep and has barely shrunk it.
pub const HOPELESS_DEPTH: usize = 1 << 16;

/// Whether a line of play that has come from `start` to `now` in `HOPELESS_DEPTH` moves would take billions to end.
pub fn barely_shrinks(start: &[i64], now: &[i64]) -> bool {
    let [start, now] = [start, now].map(|point| point.iter().map(|&x| x as f64).sum::<f64>());
    // Sizes this large may differ by less than a float can tell.
    let seems_unchanged = start == now && now > 1e15;
    seems_unchanged || (start > now && start > 30_000.0 * (start - now))
}

/// The error for a cycle of `len` positions, the first of which has a move that is not allowed on a cycle.
pub fn cycle_problem(program: &Program, len: usize, position: &dyn Fn(usize) -> Position) -> Problem {
    let show = |places: Range<usize>| places.map(|index| brief(&position(index))).join(" -> ");
    let way = match len.checked_sub(MAX_CYCLE_SHOWN) {
        Some(hidden @ 2..) => format!("{} -> … {hidden} more … -> {}", show(0..8), show(8 + hidden..len)),
        _ => show(0..len),
    };
    let problem =
        Problem::mistake(format!("play can go round in a cycle: {way} -> {}", show(0..1))).marked(Fault::Cycle);
    let first = position(0);
    let Some(game) = first.runs().iter().map(|run| program.game(run.part.game.id)).find(|game| !game.loopy) else {
        return problem;
    };
    problem.label(game.name_span, "in this game").help(match game.calls_solver {
        true => "every move, and every question that a rule asks, must lead nearer to the end",
        false => "make every move lead nearer to the end; or declare it a `loopy game`, where endless play is a draw",
    })
}

pub fn misere_reaches_win(from: &Position) -> Problem {
    Problem::mistake(format!("misère play reaches `win`, from {}", brief(from)))
        .help("a move that wins at once has no misère meaning; let it lead to a position with no move")
}
