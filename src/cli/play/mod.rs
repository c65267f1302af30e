//! `play`: a game against the perfect player or alone, or a Lights Out puzzle with hints.

mod lights;
mod positions;

use std::ops::ControlFlow::{self, Break, Continue};

use super::console::Console;
use super::input::TypedLine;
use crate::base::Fallible;
use crate::engine::Player;
use crate::engine::results::PlayEvent;
use crate::language::value::Value;
use crate::report::{Format, json};

enum Reply {
    Hint,
    Undo,
    Other(String),
}

impl Console {
    fn say(&mut self, text: &str) -> Fallible<()> {
        self.tell(&PlayEvent::Message, text)
    }

    fn tell(&mut self, event: &PlayEvent, text: &str) -> Fallible<()> {
        self.write(|printer, out| match printer.format {
            Format::Json => json::write_play_event(event, text, out),
            _ => writeln!(out, "{text}"),
        })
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
            position => positions::play(self, player, position.position()),
        };
        self.input().helper().into_iter().zip(was_completing).for_each(|(helper, was)| helper.is_active = was);
        result
    }
}
