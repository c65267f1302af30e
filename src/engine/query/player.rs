//! The perfect player, and the moves that a person can choose from.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use itertools::Itertools;

use super::found::nim_move;
use super::law_moves::{moves_by_formula, moves_with_numbers};
use super::shown::add_shown;
use super::values::{Ends, is_stuck, shortest_play};
use super::winning::each_winning_move;
use crate::base::{Cause, Fallible, Halt, Haltable, Limits};
use crate::engine::results::{Convention, Move, Outcome, Played, Shown};
use crate::engine::runtime::options::each_move;
use crate::engine::state::Engine;
use crate::language::builtins::{Solver, games};
use crate::language::value::{Position, Run};
use crate::math::solve::search::without_unwinding;

/// When lost, the player weighs this many moves of each part, and this many replies in each part to each.
const WEIGHED_MOVES: usize = 40;
const WEIGHED_REPLIES: usize = 400;
/// In a huge heap, this many moves of each rule are held against what was typed.
const MAX_NAMED_MOVES: usize = 10_000;

/// The positions that a person can reach alone may be endless, so the search for a hint has a limit of its own.
const PATIENCE_FOR_A_HINT: Duration = Duration::from_secs(10);

pub enum WayToAnEnd {
    Found {
        first: Box<Played>,
        moves: usize,
    },
    /// No play from here ends without getting stuck, or it has ended already.
    None,
    OutOfReach,
}

/// All that a front end may ask of the engine while a person plays.
pub struct Player<'a>(&'a mut Engine);

impl<'a> Player<'a> {
    pub(in crate::engine) fn new(engine: &'a mut Engine) -> Self {
        Self(engine)
    }

    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    pub fn convention(&self, position: &Position) -> Convention {
        super::values::convention(self.0, position)
    }

    pub fn outcome(&mut self, position: &Position) -> Fallible<Outcome> {
        self.0.outcome(position).map_err(Halt::into_problem)
    }

    /// How a finished game has ended for the player to move, or `None` if it goes on.
    pub fn ending(&mut self, position: &Position) -> Fallible<Option<Outcome>> {
        let (moves, _) = first_moves(self.0, position, 1).map_err(Halt::into_problem)?;
        Ok(match &moves[..] {
            [] if position.is_misere() => Some(Outcome::Win),
            [] => Some(Outcome::Loss),
            moves => moves.iter().all(|played| played.part.game.id == games::DRAW).then_some(Outcome::Draw),
        })
    }

    /// Up to `most` moves, shared out among the parts, and whether there are more.
    pub fn choices(&mut self, position: &Position, most: usize) -> Fallible<(Vec<Played>, bool)> {
        let (mut moves, mut more) = first_moves(self.0, position, most).map_err(Halt::into_problem)?;
        if moves.len() > most {
            let share = most.div_ceil(position.runs().len());
            (moves, more) = first_moves(self.0, position, share).map_err(Halt::into_problem)?;
            more |= moves.drain(most.min(moves.len())..).len() > 0;
        }
        Ok((moves, more))
    }

    /// The moves that a person may mean by a text such as `take 3 in 2`, up to `most` for each run.
    pub fn moves_named(&mut self, position: &Position, typed: &str, most: usize) -> Fallible<Vec<Played>> {
        let (typed, part) = typed
            .rsplit_once(" in ")
            .map_or((typed, None), |(typed, part)| (typed, tokens(part).last().and_then(|n| n.parse::<u64>().ok())));
        let typed = tokens(typed);
        let fits = |action: &Move| {
            let text = action.to_string();
            let own = tokens(&text);
            own == typed || own[1..] == typed[..] || own[..1] == typed[..]
        };
        let numbers: Vec<i64> = typed.iter().filter_map(|token| token.parse().ok()).collect();
        let mut found = Vec::new();
        for (run, Run { part: heap, .. }) in position.runs().iter().enumerate() {
            let is_elsewhere = part.is_some_and(|part| !position.part_numbers(run).contains(&part));
            if is_elsewhere || (heap.game.id == games::NIM && numbers.is_empty() && typed != ["take"]) {
                continue;
            }
            found.extend(find_moves(self.0, position, run, &numbers, &fits, most).map_err(Halt::into_problem)?);
        }
        Ok(found)
    }

    /// What the `show` rules give for the parts of `position`.
    pub fn shown(&mut self, position: &Position) -> Fallible<Shown> {
        let mut shown = Shown::default();
        add_shown(self.0, position, &mut shown).map_err(Halt::into_problem)?;
        Ok(shown)
    }

    /// Whether a position without a move falls short of the aim that its game's `end if` states.
    pub fn is_stuck(&mut self, position: &Position) -> Fallible<bool> {
        is_stuck(self.0, position).map_err(Halt::into_problem)
    }

    /// The first move of a shortest play to an end, for one player who makes them all.
    pub fn way_to_an_end(&mut self, position: &Position) -> Fallible<WayToAnEnd> {
        let limits = self.limits().clone();
        let search = |engine: &mut Engine| way_to_an_end(engine, position);
        match limits.attempt(PATIENCE_FOR_A_HINT, || without_unwinding(self.0, search)) {
            Err(problem) if problem.cause == Cause::Limit && limits.poll().is_ok() => Ok(WayToAnEnd::OutOfReach),
            way => Ok(way?.unwrap_or(WayToAnEnd::OutOfReach)),
        }
    }

    /// A move that keeps the best outcome, or `None` if there is no move.
    pub fn best_move(&mut self, position: &Position) -> Fallible<Option<Played>> {
        best_move(self.0, position).map_err(Halt::into_problem)
    }
}

/// The words and numbers of a text, without the names before `=`.
pub fn tokens(text: &str) -> Vec<&str> {
    let pieces = text.split(|c: char| c.is_whitespace() || "()[]{},\"".contains(c));
    pieces.filter_map(|piece| piece.rsplit('=').next()).filter(|piece| !piece.is_empty()).collect()
}

fn way_to_an_end(engine: &mut Engine, position: &Position) -> Haltable<WayToAnEnd> {
    let ends = if position.only_part().is_some() { Ends::Aims } else { Ends::Any };
    let mut play = shortest_play(engine, position, ends)?.unwrap_or_default().into_iter();
    let moves = play.len();
    Ok(play.next().map_or(WayToAnEnd::None, |first| WayToAnEnd::Found { first: Box::new(first), moves }))
}

pub(super) fn first_moves(engine: &mut Engine, position: &Position, most: usize) -> Haltable<(Vec<Played>, bool)> {
    let (mut moves, mut more) = (Vec::new(), false);
    for (index, run) in position.runs().iter().enumerate() {
        let room = moves.len().saturating_add(most);
        let listed = each_move(engine, &run.part, &mut |_, action| {
            if moves.len() == room {
                return Ok(Break(()));
            }
            moves.push(Played::new(position, index, action)?);
            Ok(Continue(()))
        });
        more |= listed?.is_break();
    }
    Ok((moves, more))
}

/// The moves of one run that `fits` accepts, up to `most`. A heap may have too many to list, so only those that the
/// typed `numbers` could name are tried on one.
fn find_moves(
    engine: &mut Engine,
    position: &Position,
    run: usize,
    numbers: &[i64],
    fits: &dyn Fn(&Move) -> bool,
    most: usize,
) -> Haltable<Vec<Played>> {
    let (part, mut found) = (&position.runs()[run].part, Vec::new());
    if let (games::NIM, Some(&amount)) = (part.game.id, numbers.last()) {
        let heap = part.arguments[0].int();
        let action = (1..=heap).contains(&amount).then(|| nim_move(part, heap - amount)).transpose()?;
        return action.into_iter().filter(fits).map(|action| Ok(Played::new(position, run, action)?)).collect();
    }
    let named =
        if numbers.is_empty() { moves_by_formula(engine, part) } else { moves_with_numbers(engine, part, numbers) };
    if let Some(moves) = named? {
        let rules = [&0].into_iter().chain(&moves.rule_ends).tuple_windows();
        let firsts = rules.flat_map(|(&start, &end)| (start..end).take(MAX_NAMED_MOVES)).map(|index| moves.get(index));
        return firsts.filter(fits).take(most).map(|action| Ok(Played::new(position, run, action)?)).collect();
    }
    let _ = each_move(engine, part, &mut |_, action| {
        if fits(&action) {
            found.push(Played::new(position, run, action)?);
        }
        Ok(if found.len() < most { Continue(()) } else { Break(()) })
    })?;
    Ok(found)
}

pub(super) fn best_move(engine: &mut Engine, position: &Position) -> Haltable<Option<Played>> {
    let mut chosen = None;
    match engine.outcome(position)? {
        Outcome::Win => drop(each_winning_move(engine, position, &mut |_, run, found| {
            chosen = Some(Played::new(position, run, found.get(0)?)?);
            Ok(Break(()))
        })?),
        Outcome::Draw => {
            for (run, _) in position.runs().iter().enumerate() {
                let flow = each_move(engine, &position.runs()[run].part, &mut |engine, action| {
                    let keeps_draw =
                        engine.outcome(&chosen.insert(Played::new(position, run, action)?).after)? == Outcome::Draw;
                    Ok(if keeps_draw { Break(()) } else { Continue(()) })
                })?;
                if flow.is_break() {
                    break;
                }
            }
        }
        Outcome::Loss => chosen = hardest_to_answer(engine, position)?,
    }
    Ok(chosen)
}

/// The move after which the smallest share of the replies win.
fn hardest_to_answer(engine: &mut Engine, position: &Position) -> Haltable<Option<Played>> {
    let mut best: Option<(f64, Played)> = None;
    for candidate in first_moves(engine, position, WEIGHED_MOVES)?.0.into_iter().take(4 * WEIGHED_MOVES) {
        let (replies, _) = first_moves(engine, &candidate.after, WEIGHED_REPLIES)?;
        let mut winning = 0;
        for reply in replies.iter().take(4 * WEIGHED_REPLIES) {
            winning += usize::from(engine.outcome(&reply.after)? == Outcome::Loss);
        }
        let share = winning.max(1) as f64 / replies.len() as f64;
        if best.as_ref().is_none_or(|(least, _)| share < *least) {
            best = Some((share, candidate));
        }
    }
    Ok(best.map(|(_, candidate)| candidate))
}
