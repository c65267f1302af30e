//! A Lights Out puzzle, press by press.

use std::ops::ControlFlow::Continue;

use itertools::Itertools;

use super::Reply;
use crate::base::{Fallible, counted};
use crate::cli::console::Console;
use crate::engine::results::{Outcome, PlayEvent};
use crate::engine::{Player, tokens};
use crate::math::lights::{Lights, Solvability};
use crate::report::{self, play as words};

impl Console {
    pub(super) fn play_lights(&mut self, player: &Player, start: &Lights) -> Fallible<()> {
        let how = if start.wiring.layout().is_some() { "row and column, as in `0 2`" } else { "number" };
        self.say(&format!(
            "{}. Press a button by its {how}; or type `hint`, `undo` or `quit`.",
            report::lights::describe(start)
        ))?;
        report::lights::locked(&start.wiring).iter().try_for_each(|locked| self.say(locked))?;
        let goal = start.with_values(start.wiring.goal_values());
        if !goal.values.is_zero() {
            self.say(&format!("The goal is\n{}\n", words::numbered_lights(&goal)))?;
        }
        let mut states = vec![start.clone()];
        while let Some(lights) = states.last().cloned() {
            self.tell(&PlayEvent::LightsTurn(&lights), &words::numbered_lights(&lights))?;
            if lights.is_solved() {
                return self.tell(
                    &PlayEvent::End(Outcome::Win),
                    &format!("Solved in {}.", counted(states.len() - 1, "press")),
                );
            }
            let Continue(answer) = self.ask("press> ") else { break };
            match answer {
                Reply::Undo if states.len() == 1 => self.say("There is nothing to undo.")?,
                Reply::Undo => drop(states.pop()),
                Reply::Hint => match lights.fewest(player.limits())? {
                    Solvability::Unsolvable(_) => self.say("This puzzle has no solution; `solve` shows why.")?,
                    Solvability::Solvable(minimum) => {
                        let button = minimum.presses.next_nonzero(0).unwrap_or(0);
                        let name = report::lights::button_name(&lights.wiring, button);
                        let which = if minimum.is_proved() { "A shortest solution" } else { "The best solution found" };
                        self.tell(
                            &PlayEvent::LightsHint { button },
                            &format!(
                                "Press {name}. {which} has {} from here.",
                                counted(minimum.presses.total(), "press")
                            ),
                        )?;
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
                        Some(button) if lights.wiring.is_locked(button) => self.say("That button is locked.")?,
                        Some(button) => states.push(lights.toggled(lights.wiring.reach(button))),
                        None => self.say(&format!("That is no button here: type its {how}."))?,
                    }
                }
            }
        }
        Ok(())
    }
}
