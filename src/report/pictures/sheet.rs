//! Sets figures out in rows, each with its caption, above a key to their marks.

use itertools::Itertools;

use super::figures::{self, Lamp};
use super::palette::MUTED;
use super::scene::{Anchor, Font, Scene};
use crate::base::{Fallible, Limits};
use crate::engine::results::{Figure, LightsSolution, Panel, Sheet};
use crate::report::sheets::{below_caption, caption};

const GAP: f64 = 26.0;
/// A few figures share one row if it is no wider than this.
const ONE_ROW: f64 = 900.0;
const SMALL_PRINT: Font = Font { size: 12.0, colour: MUTED, is_monospaced: false };

pub fn scene(sheet: &Sheet, limits: &Limits) -> Fallible<Scene> {
    let mut panels = Vec::new();
    for panel in &sheet.panels {
        limits.poll()?;
        panels.push((figure(panel, sheet, limits)?, words(panel, sheet)));
    }
    Ok(Scene::column([in_rows(panels), key(sheet)], 0.7 * GAP, Anchor::Middle))
}

fn figure(panel: &Panel, sheet: &Sheet, limits: &Limits) -> Fallible<Scene> {
    match &panel.figure {
        Figure::Value(value) => figures::value(value, limits),
        Figure::Position(position) => figures::position(position, &sheet.shown, 1.0, limits),
        Figure::Puzzle(solution) => puzzle(solution, limits),
    }
}

/// A goal other than darkness stands beside the puzzle, a little smaller.
fn puzzle(solution: &LightsSolution, limits: &Limits) -> Fallible<Scene> {
    let (wiring, presses) = (&solution.lights.wiring, solution.minimum().map(|minimum| &minimum.presses));
    let (start, goal) = (figures::lights(wiring, &solution.lights.values, presses, limits)?, wiring.goal_values());
    if goal.is_zero() {
        return Ok(start);
    }
    let goal =
        [figures::lights(wiring, &goal, None, limits)?.scaled(0.6), Scene::text("goal", Anchor::Middle, SMALL_PRINT)];
    Ok(Scene::row([start, Scene::column(goal, 3.0, Anchor::Middle)], 10.0, Anchor::Middle))
}

fn words(panel: &Panel, sheet: &Sheet) -> Scene {
    let lines = [(caption(panel, sheet), Font::WORDS), (below_caption(panel, sheet), SMALL_PRINT)];
    Scene::column(lines.map(|(text, font)| Scene::text(&text, Anchor::Middle, font)), 0.0, Anchor::Middle)
}

/// The figures of a row stand on one line, so that their captions are level.
fn in_rows(panels: Vec<(Scene, Scene)>) -> Scene {
    let width = |(figure, words): &(Scene, Scene)| figure.size.0.max(words.size.0);
    let area: f64 = panels.iter().map(|panel| (width(panel) + GAP) * (panel.0.size.1 + panel.1.size.1 + GAP)).sum();
    let mean_width = panels.iter().map(|panel| width(panel) + GAP).sum::<f64>() / panels.len() as f64;
    let most = (((1.3 * area).sqrt().max(ONE_ROW) / mean_width) as usize).clamp(1, panels.len());
    // Numbered levels are easiest to find in rows of five or ten.
    let columns = match most {
        _ if most == panels.len() => most,
        5.. if panels.len().is_multiple_of(5) => (most + 2) / 5 * 5,
        _ => panels.len().div_ceil(panels.len().div_ceil(most)),
    };
    let widths = (0..columns).map(|column| panels.iter().skip(column).step_by(columns).map(width).fold(0.0, f64::max));
    let widths = widths.collect_vec();
    let row = |panels: Vec<(Scene, Scene)>| {
        let height = panels.iter().map(|(figure, _)| figure.size.1).fold(0.0, f64::max);
        let cell = |((figure, words), &width): ((Scene, Scene), &f64)| {
            let mut room = Scene::new((width, height));
            room.place(((width - figure.size.0) / 2.0, height - figure.size.1), figure);
            Scene::column([room, words], 6.0, Anchor::Middle)
        };
        Scene::row(panels.into_iter().zip(&widths).map(cell), GAP, Anchor::Start)
    };
    let rows = panels.into_iter().chunks(columns);
    Scene::column(rows.into_iter().map(|panels| row(panels.collect())), GAP, Anchor::Start)
}

fn key(sheet: &Sheet) -> Scene {
    let puzzles = || sheet.puzzles();
    let has_states = |solution: &&LightsSolution| solution.lights.wiring.states > 2;
    let (two, more) = (Lamp { states: 2, ..Lamp::default() }, Lamp { states: 3, ..Lamp::default() });
    let entries = [
        (puzzles().any(|solution| !has_states(&solution)), Lamp { state: 1, ..two }, "on"),
        (
            puzzles().filter(|solution| !has_states(solution)).any(LightsSolution::needs_presses),
            Lamp { presses: 1, ..two },
            "press",
        ),
        (puzzles().any(|solution| has_states(&solution)), Lamp { state: 1, ..more }, "state"),
        (puzzles().filter(has_states).any(LightsSolution::needs_presses), Lamp { presses: 2, ..more }, "presses"),
        (
            puzzles().any(|solution| !solution.lights.wiring.locked.is_empty()),
            Lamp { is_locked: true, ..two },
            "locked",
        ),
    ];
    let entry = |(_, lamp, meaning): (bool, Lamp, &str)| {
        Scene::key(meaning, SMALL_PRINT, |scene, centre| {
            scene.square(centre, 18.0, 3.0, lamp.paint(20.0));
            lamp.mark(scene, centre, 20.0);
        })
    };
    Scene::row(entries.into_iter().filter(|(is_used, ..)| *is_used).map(entry), 14.0, Anchor::Middle)
}
