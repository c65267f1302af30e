//! A game, move by move: against the perfect player, or alone.

use std::ops::ControlFlow::{self, Break, Continue};

use itertools::Itertools;

use super::{Reply, tokens};
use crate::base::{Fallible, counted};
use crate::cli::console::{Console, TurnOrder};
use crate::engine::results::{Move, Outcome, Played};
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
            if let Some(mover_wins) = self.ending()? {
                self.draw_position()?;
                return self.console.say(match mover_wins.map(|wins| wins == machines_turn) {
                    None => "The game is a draw.",
                    Some(true) => "The machine wins.",
                    Some(false) => "You win!",
                });
            }
            if machines_turn {
                let reply = self.player.best_move(&self.position)?.expect("the game has not ended");
                self.console.say(&format!("The machine plays {}.", words::played(&self.position, &reply)))?;
                self.position = reply.after;
            } else if self.users_turn()?.is_break() {
                return Ok(());
            }
            machines_turn = !machines_turn;
        }
    }

    fn play_alone(mut self) -> Fallible<()> {
        self.console.say(&format!("You make every move.\n{}", self.help()))?;
        while self.ending()?.is_none() || self.player.is_stuck(&self.position)? {
            if self.users_turn()?.is_break() {
                return Ok(());
            }
        }
        self.draw_position()?;
        self.console.say(&format!("You have reached the end, in {}.", counted(self.earlier.len(), "move")))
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

    /// Says whether the player to move has won a finished game, or gives `None` for a tie.
    fn ending(&mut self) -> Fallible<Option<Option<bool>>> {
        let (moves, _) = self.player.first_moves(&self.position, 1)?;
        let only_draws = moves.iter().all(|played| played.part.game.id == crate::language::builtins::games::DRAW);
        Ok(only_draws.then(|| moves.is_empty().then_some(self.position.is_misere())))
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
        let (mut moves, mut more) = self.player.first_moves(&self.position, most)?;
        if moves.len() > most {
            (moves, more) = self.player.first_moves(&self.position, most.div_ceil(self.position.runs().len()))?;
            more |= moves.drain(most.min(moves.len())..).len() > 0;
        }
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
        self.console.say(&format!("\n{drawing}\n{choices}{rest}"))?;
        Ok(moves)
    }

    fn hint(&mut self) -> Fallible<()> {
        let best = self
            .player
            .best_move(&self.position)?
            .map_or_else(String::new, |played| words::played(&self.position, &played));
        self.console.say(&match self.player.outcome(&self.position)? {
            Outcome::Win => format!("You can win: {best}."),
            Outcome::Draw => format!("You can hold the draw: {best}."),
            Outcome::Loss => format!("Every move loses against best play; the hardest to answer is {best}."),
        })
    }

    fn hint_alone(&mut self) -> Fallible<()> {
        self.console.say(&match self.player.way_to_an_end(&self.position)? {
            WayToAnEnd::Found { first, moves } => {
                let first = words::played(&self.position, &first);
                format!("Play {first}. A shortest play to the end has {} from here.", counted(moves, "move"))
            }
            WayToAnEnd::None => "No play from here reaches the end.".to_owned(),
            WayToAnEnd::OutOfReach => {
                "There are too many plays from here to find a shortest; ask again nearer the end.".to_owned()
            }
        })
    }

    /// Finds the move that the user means. If several fit, they replace the numbered list.
    fn typed_move(&mut self, typed: &str, listed: &mut Vec<Played>) -> Fallible<Option<Position>> {
        let (typed, part) = typed
            .rsplit_once(" in ")
            .map_or((typed, None), |(typed, part)| (typed, tokens(part).last().and_then(|n| n.parse::<u64>().ok())));
        let typed = tokens(typed);
        let fits = |action: &Move| {
            let text = action.to_string();
            let own = tokens(&text);
            own == typed || own[1..] == typed[..] || own[..1] == typed[..]
        };
        let (mut found, numbers) =
            (Vec::new(), typed.iter().filter_map(|token| token.parse().ok()).collect::<Vec<i64>>());
        for run in (0..self.position.runs().len())
            .filter(|&run| part.is_none_or(|part| words::part_numbers(&self.position, run).contains(&part)))
        {
            let is_nim = self.position.runs()[run].part.game.id == crate::language::builtins::games::NIM;
            if is_nim && numbers.is_empty() && typed != ["take"] {
                continue;
            }
            found.extend(self.player.find_moves(&self.position, run, &numbers, &fits, MAX_LISTED)?);
        }
        match found.iter().map(|played| &played.after).all_equal_value() {
            Ok(after) => return Ok(Some(after.clone())),
            Err(_) if found.is_empty() => {
                self.console.say("That is no legal move here; `help` says how to type one.")?
            }
            Err(_) => {
                let shown = self.player.shown(&self.position)?;
                self.console.say(&format!("Which one?\n{}", words::numbered_moves(&self.position, &found, &shown)))?;
                *listed = found;
            }
        }
        Ok(None)
    }
}
