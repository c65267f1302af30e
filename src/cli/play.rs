//! `play`: a game against the perfect player, or a Lights Out puzzle with hints.

use std::ops::ControlFlow::{self, Break, Continue};

use itertools::Itertools;

use super::console::Console;
use super::input::TypedLine;
use crate::base::{Fallible, counted};
use crate::engine::Player;
use crate::engine::results::{Move, Outcome, Played};
use crate::language::value::{Position, Value};
use crate::math::lights::{Lights, Solvability};
use crate::report::{self, play as words};

const MAX_LISTED: usize = 24;
const HELP: &str = "Type a move's number, or the move itself, as in `take 3`; in a sum, `take 3 in 2` moves in part 2.
`hint` suggests a move, `undo` takes one back, `moves` lists more, `pass` lets the machine start, `quit` stops.";

enum Reply {
    Hint,
    Undo,
    Other(String),
}

impl Console {
    fn say(&mut self, text: &str) -> Fallible<()> {
        self.write(|_, out| writeln!(out, "{text}"))
    }

    /// Breaks when the user leaves. Time spent thinking counts against no `--timeout`.
    fn ask(&mut self, prompt: &str) -> ControlFlow<(), Reply> {
        let line = self.read_line(prompt);
        let TypedLine::Text(text) = line else { return Break(()) };
        Continue(match text.trim().trim_start_matches(':') {
            "quit" | "q" | "exit" => return Break(()),
            "hint" => Reply::Hint,
            "undo" => Reply::Undo,
            other => Reply::Other(other.to_owned()),
        })
    }

    pub(super) fn play_subject(&mut self, player: Player, subject: &Value) -> Fallible<()> {
        let was_completing = self.input().helper().map(|helper| std::mem::replace(&mut helper.is_active, false));
        let result = match subject {
            Value::Lights(lights) => self.play_lights(&player, lights),
            position => {
                Match { console: self, player, position: position.position().clone(), earlier: Vec::new() }.play()
            }
        };
        self.input().helper().into_iter().zip(was_completing).for_each(|(helper, was)| helper.is_active = was);
        result
    }

    fn play_lights(&mut self, player: &Player, start: &Lights) -> Fallible<()> {
        let how = if start.wiring.layout().is_some() { "row and column, as in `0 2`" } else { "number" };
        self.say(&format!(
            "{}. Press a button by its {how}; or type `hint`, `undo` or `quit`.",
            report::lights::describe(start)
        ))?;
        let mut states = vec![start.clone()];
        while let Some(lights) = states.last().cloned() {
            self.say(&words::numbered_lights(&lights))?;
            if lights.is_solved() {
                return self.say(&format!("Solved in {}.", counted(states.len() - 1, "press")));
            }
            let Continue(answer) = self.ask("press> ") else { break };
            match answer {
                Reply::Undo if states.len() == 1 => self.say("There is nothing to undo.")?,
                Reply::Undo => drop(states.pop()),
                Reply::Hint => match lights.fewest(player.limits())? {
                    Solvability::Unsolvable(_) => self.say("This puzzle has no solution; `solve` shows why.")?,
                    Solvability::Solvable(minimum) => {
                        let button = minimum.presses.next_nonzero(0).unwrap_or(0);
                        let name = lights
                            .wiring
                            .layout()
                            .map_or(button.to_string(), |layout| format!("{:?}", layout.cell(button)));
                        let which = if minimum.is_proved() { "A shortest solution" } else { "The best solution found" };
                        self.say(&format!(
                            "Press {name}. {which} has {} from here.",
                            counted(minimum.presses.total(), "press")
                        ))?;
                    }
                },
                Reply::Other(text) => {
                    let button = match (
                        &tokens(&text).iter().map(|word| word.parse().ok()).collect_vec()[..],
                        lights.wiring.layout(),
                    ) {
                        ([.., Some(row), Some(col)], Some(layout)) => layout.light_at((*row, *col)),
                        ([Some(number)] | [None, Some(number)], _) => {
                            usize::try_from(*number).ok().filter(|&number| number < lights.wiring.buttons())
                        }
                        _ => None,
                    };
                    match button {
                        Some(button) => states.push(lights.toggled(lights.wiring.reach(button))),
                        None => self.say(&format!("That is no button here: type its {how}."))?,
                    }
                }
            }
        }
        Ok(())
    }
}

/// The words and numbers of a text, without the names before `=`.
fn tokens(text: &str) -> Vec<&str> {
    let pieces = text.split(|c: char| c.is_whitespace() || "()[]{},\"".contains(c));
    pieces.filter_map(|piece| piece.rsplit('=').next()).filter(|piece| !piece.is_empty()).collect()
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
        self.console.say(&format!("You against the machine ({}).\n{HELP}", self.player.convention(&self.position)))?;
        let mut machines_turn = self.console.machine_starts;
        loop {
            if let Some(mover_wins) = self.ending()? {
                self.console.say(&format!("\n{}", words::position(&self.position)))?;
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
                Reply::Hint => self.hint().map(|()| None)?,
                Reply::Undo if let Some(earlier) = self.earlier.pop() => {
                    self.position = earlier;
                    listed = self.list(MAX_LISTED)?;
                    None
                }
                Reply::Undo => self.console.say("There is nothing to undo.").map(|()| None)?,
                Reply::Other(text) => match text.as_str() {
                    "pass" if self.earlier.is_empty() && !self.console.machine_starts => Some(self.position.clone()),
                    "" | "help" | "?" => self.console.say(HELP).map(|()| None)?,
                    "moves" => self.list(4 * listed.len()).map(|more| listed = more).map(|()| None)?,
                    number if let Ok(number) = number.parse::<usize>() => match listed.get(number.wrapping_sub(1)) {
                        Some(played) => Some(played.after.clone()),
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
        let rest = if more { "\n  … and more: type the move itself, or `moves`" } else { "" };
        self.console.say(&format!(
            "\n{}\n{}{rest}",
            words::position(&self.position),
            words::numbered_moves(&self.position, &moves)
        ))?;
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
                self.console.say(&format!("Which one?\n{}", words::numbered_moves(&self.position, &found)))?;
                *listed = found;
            }
        }
        Ok(None)
    }
}
