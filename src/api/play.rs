//! Playing a position move by move, against the perfect player or alone.

use super::buffer::problem_of;
use super::conversion::SessionId;
use super::{Error, Position, Session, Value};
use crate::base::Fallible;
use crate::engine::results::{self, Played, Shown};
use crate::engine::{Player, WayToAnEnd};
use crate::language::value as inner;
use crate::report::figure_as_svg;

/// What best play gives the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// An N-position.
    Win,
    /// A P-position.
    Loss,
    /// Neither player can force a win.
    Draw,
}

/// A move, with the position that it leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// Its label and its variables, such as `take k=3`.
    pub name: String,
    /// The number, from 1, of the part of a sum that it is made in.
    pub part_number: u64,
    /// That part.
    pub part: Position,
    /// What that part becomes.
    pub result: Position,
    /// The whole position after it.
    pub after: Position,
}

/// The first moves of a position.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choices {
    /// Equal parts in a row have the same moves, which are listed once.
    pub moves: Vec<Move>,
    /// Whether there are other moves too.
    pub has_more: bool,
}

/// A shortest play to an end, for one player who makes every move.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShortestPlay {
    /// There is one.
    Found {
        /// Its first move.
        first: Box<Move>,
        /// The number of its moves.
        moves: usize,
    },
    /// No play from here ends without getting stuck, or it has ended already.
    Impossible,
    /// There are too many plays to find a shortest.
    OutOfReach,
}

impl Session {
    /// Who wins with best play.
    pub fn outcome(&mut self, position: &Position) -> Result<Outcome, Error> {
        self.play(position, |player, position| player.outcome(position)).map(outcome)
    }

    /// How the game has ended for the player to move, or `None` if it goes on.
    pub fn ending(&mut self, position: &Position) -> Result<Option<Outcome>, Error> {
        Ok(self.play(position, |player, position| player.ending(position))?.map(outcome))
    }

    /// Up to `most` moves, shared out among the parts.
    pub fn choices(&mut self, position: &Position, most: usize) -> Result<Choices, Error> {
        let (moves, has_more) = self.play(position, |player, position| player.choices(position, most))?;
        Ok(Choices { moves: moves.iter().map(|played| exported(played, position, self.id)).collect(), has_more })
    }

    /// The moves that a person may mean by a text such as `take 3 in 2`, up to `most` in each part.
    pub fn moves_named(&mut self, position: &Position, typed: &str, most: usize) -> Result<Vec<Move>, Error> {
        let moves = self.play(position, |player, position| player.moves_named(position, typed, most))?;
        Ok(moves.iter().map(|played| exported(played, position, self.id)).collect())
    }

    /// A move that keeps the best outcome, or in a lost position the hardest to answer. It is `None` if there is no move.
    pub fn best_move(&mut self, position: &Position) -> Result<Option<Move>, Error> {
        let best = self.play(position, |player, position| player.best_move(position))?;
        Ok(best.map(|played| exported(&played, position, self.id)))
    }

    /// Whether a position without a move falls short of the aim that its game's `end if` states.
    pub fn is_stuck(&mut self, position: &Position) -> Result<bool, Error> {
        self.play(position, |player, position| player.is_stuck(position))
    }

    /// The start of a shortest play to that aim, or to any end if the game states none.
    pub fn shortest_play(&mut self, position: &Position) -> Result<ShortestPlay, Error> {
        Ok(match self.play(position, |player, position| player.way_to_an_end(position))? {
            WayToAnEnd::Found { first, moves } => {
                ShortestPlay::Found { first: exported(&first, position, self.id).into(), moves }
            }
            WayToAnEnd::None => ShortestPlay::Impossible,
            WayToAnEnd::OutOfReach => ShortestPlay::OutOfReach,
        })
    }

    /// Draws a board, a graph, lights, pebbles or a position as SVG, and solves nothing. It gives `None` for any other
    /// value, and for a position that has neither a `show` rule nor an only argument that can be drawn.
    pub fn picture(&mut self, value: &Value) -> Result<Option<String>, Error> {
        self.call_for_value(|session, sink| {
            let value = sink.session.import("picture", value, sink.limits)?.value;
            let shown = match &value {
                inner::Value::Position(position) => session.ask_player(sink, |player| player.shown(position))?,
                _ => Shown::default(),
            };
            Ok(figure_as_svg(&value, &shown, sink.limits).map_err(problem_of)?)
        })
    }

    fn play<T>(
        &mut self,
        position: &Position,
        ask: impl FnOnce(&mut Player, &inner::Position) -> Fallible<T>,
    ) -> Result<T, Error> {
        self.call_for_value(|session, sink| {
            let position = sink.session.import_position(position)?;
            Ok(session.ask_player(sink, |player| ask(player, position))?)
        })
    }
}

fn exported(played: &Played, before: &Position, session: SessionId) -> Move {
    Move {
        name: played.action.to_string(),
        part_number: before.inner.part_numbers(played.run).start,
        part: session.position(played.part.clone().into()),
        result: session.position(played.action.result.clone()),
        after: session.position(played.after.clone()),
    }
}

fn outcome(outcome: results::Outcome) -> Outcome {
    match outcome {
        results::Outcome::Win => Outcome::Win,
        results::Outcome::Loss => Outcome::Loss,
        results::Outcome::Draw => Outcome::Draw,
    }
}
