//! A game, move by move: against the perfect player, or alone.

use std::ops::ControlFlow::{self, Break, Continue};

use itertools::Itertools;

use super::Reply;
use crate::base::{Fallible, counted};
use crate::cli::console::{Console, TurnOrder};
use crate::engine::results::{Outcome, PlayEvent, Played};
use crate::engine::{Player, WayToAnEnd};
use crate::language::value::Position;
use crate::report::play as words;

const MAX_LISTED: usize = 24;
const HOW_TO_MOVE: &str =
    "Type a move's number, or the move itself, as in `take 3`; in a sum, `take 3 in 2` moves in part 2.";

pub(super) fn play(console: &mut Console, player: Player, start: &Position) -> Fallible<()> {
    let game = Match { console, player, position: start.clone(), earlier: Vec::new() };
    if game.console.turns == TurnOrder::Alone { game.play_alone() } else { game.play() }
}

struct Match<'a> {
    console: &'a mut Console,
    player: Player<'a>,
    position: Position,
    /// The positions at the user's earlier turns.
    earlier: Vec<Position>,
}

impl Match<'_> {
    fn play(mut self) -> Fallible<()> {
        self.console.say(&format!(
            "You against the machine ({}).\n{}",
            self.player.convention(&self.position),
            self.help()
        ))?;
        let mut machines_turn = self.console.turns == TurnOrder::MachineFirst;
        loop {
            if let Some(outcome) = self.player.ending(&self.position)? {
                self.draw_position()?;
                let (users_outcome, verdict) = match (outcome, machines_turn) {
                    (Outcome::Draw, _) => (Outcome::Draw, "The game is a draw."),
                    (Outcome::Win, true) | (Outcome::Loss, false) => (Outcome::Loss, "The machine wins."),
                    (Outcome::Win, false) | (Outcome::Loss, true) => (Outcome::Win, "You win!"),
                };
                return self.console.tell(&PlayEvent::End(users_outcome), verdict);
            }
            if machines_turn {
                let reply = self.player.best_move(&self.position)?.expect("the game has not ended");
                let text = format!("The machine plays {}.", words::played(&self.position, &reply));
                self.console.tell(&PlayEvent::MachineMove(&reply), &text)?;
                self.position = reply.after;
            } else if self.users_turn()?.is_break() {
                return Ok(());
            }
            machines_turn = !machines_turn;
        }
    }

    fn play_alone(mut self) -> Fallible<()> {
        self.console.say(&format!("You make every move.\n{}", self.help()))?;
        while self.player.ending(&self.position)?.is_none() || self.player.is_stuck(&self.position)? {
            if self.users_turn()?.is_break() {
                return Ok(());
            }
        }
        self.draw_position()?;
        let text = format!("You have reached the end, in {}.", counted(self.earlier.len(), "move"));
        self.console.tell(&PlayEvent::End(Outcome::Win), &text)
    }

    fn help(&self) -> String {
        let pass = if self.may_pass() { "`pass` lets the machine start, " } else { "" };
        format!("{HOW_TO_MOVE}\n`hint` suggests a move, `undo` takes one back, `moves` lists more, {pass}`quit` stops.")
    }

    fn may_pass(&self) -> bool {
        self.earlier.is_empty() && self.console.turns == TurnOrder::UserFirst
    }

    fn draw_position(&mut self) -> Fallible<()> {
        let shown = self.player.shown(&self.position)?;
        self.console.say(&format!("\n{}", words::position(&self.position, &shown)))
    }

    fn users_turn(&mut self) -> Fallible<ControlFlow<()>> {
        let mut listed = self.list(MAX_LISTED)?;
        loop {
            let Continue(answer) = self.console.ask("your move> ") else { return Ok(Break(())) };
            let chosen = match answer {
                Reply::Hint if self.console.turns == TurnOrder::Alone => self.hint_alone().map(|()| None)?,
                Reply::Hint => self.hint().map(|()| None)?,
                Reply::Undo if let Some(earlier) = self.earlier.pop() => {
                    self.position = earlier;
                    listed = self.list(MAX_LISTED)?;
                    None
                }
                Reply::Undo => self.console.say("There is nothing to undo.").map(|()| None)?,
                Reply::Other(text) => match text.as_str() {
                    "pass" if self.may_pass() => Some(self.position.clone()),
                    "" | "help" | "?" => self.console.say(&self.help()).map(|()| None)?,
                    "moves" => self.list(4 * listed.len()).map(|more| listed = more).map(|()| None)?,
                    number if let Ok(number) = number.parse::<usize>() => match listed.get(number.wrapping_sub(1)) {
                        Some(played) => Some(played.after.clone()),
                        None if listed.is_empty() => self.console.say("There is no move.").map(|()| None)?,
                        None => {
                            self.console.say(&format!("The numbers run from 1 to {}.", listed.len())).map(|()| None)?
                        }
                    },
                    typed => self.typed_move(typed, &mut listed)?,
                },
            };
            if let Some(after) = chosen {
                self.earlier.push(std::mem::replace(&mut self.position, after));
                return Ok(Continue(()));
            }
        }
    }

    fn list(&mut self, most: usize) -> Fallible<Vec<Played>> {
        let (moves, more) = self.player.choices(&self.position, most)?;
        let rest = if moves.is_empty() {
            "You are stuck: no move is left. Type `undo` or `quit`."
        } else if more {
            "\n  … and more: type the move itself, or `moves`"
        } else {
            ""
        };
        let shown = self.player.shown(&self.position)?;
        let (drawing, choices) =
            (words::position(&self.position, &shown), words::numbered_moves(&self.position, &moves, &shown));
        let turn = PlayEvent::Turn { position: &self.position, moves: &moves, has_more: more };
        self.console.tell(&turn, &format!("\n{drawing}\n{choices}{rest}"))?;
        Ok(moves)
    }

    fn hint(&mut self) -> Fallible<()> {
        let played = self.player.best_move(&self.position)?.expect("the game has not ended");
        let best = words::played(&self.position, &played);
        self.console.tell(
            &PlayEvent::Hint(&played),
            &match self.player.outcome(&self.position)? {
                Outcome::Win => format!("You can win: {best}."),
                Outcome::Draw => format!("You can hold the draw: {best}."),
                Outcome::Loss => format!("Every move loses against best play; the hardest to answer is {best}."),
            },
        )
    }

    fn hint_alone(&mut self) -> Fallible<()> {
        match self.player.way_to_an_end(&self.position)? {
            WayToAnEnd::Found { first, moves } => {
                let (name, length) = (words::played(&self.position, &first), counted(moves, "move"));
                let text = format!("Play {name}. A shortest play to the end has {length} from here.");
                self.console.tell(&PlayEvent::Hint(&first), &text)
            }
            WayToAnEnd::None => self.console.say("No play from here reaches the end."),
            WayToAnEnd::OutOfReach => {
                self.console.say("There are too many plays from here to find a shortest; ask again nearer the end.")
            }
        }
    }

    /// Finds the move that the user means. If several fit, they replace the numbered list.
    fn typed_move(&mut self, typed: &str, listed: &mut Vec<Played>) -> Fallible<Option<Position>> {
        let found = self.player.moves_named(&self.position, typed, MAX_LISTED)?;
        match found.iter().map(|played| &played.after).all_equal_value() {
            Ok(after) => return Ok(Some(after.clone())),
            Err(_) if found.is_empty() => {
                self.console.say("That is no legal move here; `help` says how to type one.")?
            }
            Err(_) => {
                let shown = self.player.shown(&self.position)?;
                let text = format!("Which one?\n{}", words::numbered_moves(&self.position, &found, &shown));
                self.console
                    .tell(&PlayEvent::Turn { position: &self.position, moves: &found, has_more: true }, &text)?;
                *listed = found;
            }
        }
        Ok(None)
    }
}
