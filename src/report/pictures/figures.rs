//! Draws a value or a position as it looks.

use itertools::Itertools;

use super::palette::{self, BLANK, Colour, INK, LINE, MUTED, PAPER};
use super::scene::{Anchor, Font, Paint, PathStep, Point, Scene};
use super::{grids, networks};
use crate::base::{Fallible, Limits, Problem, clip};
use crate::engine::results::Shown;
use crate::language::value::{Position, Value, brief};
use crate::math::lights::{Digits, Wiring};
use crate::report::drawings::{Summand, figure_of, summands};

const MAX_TEXT_LINES: usize = 60;
const MAX_TEXT_COLUMNS: usize = 120;
/// The name of a sum is broken into lines of about this many characters.
const NAME_COLUMNS: usize = 26;
const MAX_NAME_LINES: usize = 4;

pub fn too_large(what: &str, room: &str) -> Problem {
    Problem::limit(format!("{what} is too large to draw")).help(format!("a picture has room for {room}"))
}

/// A light with its button, or one of the two alone.
#[derive(Clone, Copy, Default)]
pub struct Lamp {
    pub state: u32,
    pub states: u32,
    pub presses: u32,
    pub is_locked: bool,
}

impl Lamp {
    pub fn of(wiring: &Wiring, values: &Digits, presses: Option<&Digits>, light: usize) -> Lamp {
        Lamp { state: values.get(light), ..Lamp::without_light(wiring, presses, light) }
    }

    pub fn without_button(values: &Digits, light: usize) -> Lamp {
        Lamp { state: values.get(light), states: values.states(), ..Lamp::default() }
    }

    pub fn without_light(wiring: &Wiring, presses: Option<&Digits>, button: usize) -> Lamp {
        let presses = presses.map_or(0, |presses| presses.get(button));
        Lamp { state: 0, states: wiring.states, presses, is_locked: wiring.is_locked(button) }
    }

    pub fn colour(self) -> Colour {
        if self.state == 0 { BLANK } else { palette::light(self.state) }
    }

    pub fn paint(self, size: f64) -> Paint {
        Paint::solid(self.colour()).outlined(if self.state == 0 { LINE } else { MUTED }, size / 32.0)
    }

    /// Draws a dot for a press, or a padlock. With more than two states those move to a corner, and the state is written.
    pub fn mark(self, scene: &mut Scene, (x, y): Point, size: f64) {
        let number = |scene: &mut Scene, at: Point, number: u32, height: f64, ground: Colour| {
            let size = height / (0.6 * number.to_string().len() as f64 + 0.4);
            scene.label(at, Anchor::Middle, number, Font::WORDS.sized(size).coloured(palette::text_on(ground)));
        };
        let (mut centre, mut radius) = ((x, y), 0.19 * size);
        if self.states > 2 {
            (centre, radius) = ((x + 0.23 * size, y + 0.23 * size), 0.2 * size);
            if self.state > 0 {
                let aside = if self.is_locked || self.presses > 0 { 0.12 * size } else { 0.0 };
                number(scene, (x - aside, y - aside), self.state, 0.45 * size, self.colour());
            }
        }
        if self.is_locked {
            padlock(scene, centre, radius);
        } else if self.presses > 0 {
            scene.circle(centre, radius, Paint::solid(INK).outlined(PAPER, radius / 6.0));
            if self.states > 2 {
                number(scene, centre, self.presses, 1.5 * radius, INK);
            }
        }
    }
}

fn padlock(scene: &mut Scene, (x, y): Point, radius: f64) {
    let (side, top) = (0.55 * radius, y - 1.45 * radius);
    let shackle = vec![PathStep::Curve((x - side, top), (x + side, top), (x + side, y))];
    scene.path((x - side, y), shackle, Paint::line(MUTED, 0.3 * radius));
    scene.rectangle(
        (x - 0.9 * radius, y - 0.2 * radius),
        (1.8 * radius, 1.3 * radius),
        radius / 5.0,
        Paint::solid(MUTED),
    );
}

/// Draws lights in the states `values`, with `presses` marked.
pub fn lights(wiring: &Wiring, values: &Digits, presses: Option<&Digits>, limits: &Limits) -> Fallible<Scene> {
    match wiring.layout().filter(|layout| layout.len() > 0) {
        Some(layout) => grids::lights(wiring, layout, values, presses, limits),
        None => networks::lights(wiring, values, presses, limits),
    }
}

/// Draws what a `show` rule may give.
pub fn value(value: &Value, limits: &Limits) -> Fallible<Scene> {
    match value {
        Value::Board(board) => grids::board(board, limits),
        Value::Graph(graph) => networks::graph(graph, limits),
        Value::Lights(puzzle) => lights(&puzzle.wiring, &puzzle.values, None, limits),
        Value::Pebbles(pebbles) => networks::pebbles(pebbles, limits),
        text => {
            let mut lines = text.text().as_str().lines().map(|line| clip(line, MAX_TEXT_COLUMNS));
            let kept =
                lines.by_ref().take(MAX_TEXT_LINES).join("\n") + if lines.next().is_some() { "\n…" } else { "" };
            Ok(Scene::text(&kept, Anchor::Start, Font::CODE))
        }
    }
}

/// Draws each part of a position, or else names it. What is not text is shrunk by `scale`.
pub fn position(position: &Position, shown: &Shown, scale: f64, limits: &Limits) -> Fallible<Scene> {
    let has_figure = position.runs().iter().any(|run| figure_of(&run.part, shown).is_some());
    let Some(summands) = summands(position).filter(|_| has_figure) else {
        return Ok(Scene::text(&name(position), Anchor::Middle, Font::CODE));
    };
    let words = |text: &str| Scene::text(text, Anchor::Start, Font::CODE);
    let draw = |summand: Summand| match summand {
        Summand::Sign(sign) => Ok(words(&sign)),
        Summand::Part(part) => match figure_of(part, shown).map(|figure| (figure, value(figure, limits))) {
            Some((Value::Str(_), Ok(text))) => Ok(text),
            Some((_, Ok(figure))) => Ok(figure.scaled(scale)),
            // A part that is too large to draw is named too.
            _ => limits.poll().map(|()| words(&clip(&brief(part), 2 * NAME_COLUMNS))),
        },
    };
    Ok(Scene::row(summands.into_iter().map(draw).collect::<Fallible<Vec<_>>>()?, 6.0, Anchor::Middle))
}

/// The text of a position, broken before a `+` where it is long.
fn name(position: &Position) -> String {
    let text = brief(position);
    let joined = |line: String, term: String| match line.len() + term.len() < NAME_COLUMNS {
        true => Ok(format!("{line} + {term}")),
        false => Err((line, format!("+ {term}"))),
    };
    let mut lines = text.split(" + ").map(str::to_owned).coalesce(joined).map(|line| clip(&line, 2 * NAME_COLUMNS));
    lines.by_ref().take(MAX_NAME_LINES).join("\n") + if lines.next().is_some() { " …" } else { "" }
}
