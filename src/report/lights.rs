//! Writes Lights Out results as text, with drawings of the boards.

use std::io::{self, Write};

use itertools::Itertools;

use super::layout::write_columns;
use super::{Style, drawings};
use crate::base::counted;
use crate::engine::results::{LightsExplanation, LightsSolution};
use crate::math::lights::chasing::Chasing;
use crate::math::lights::{Digits, Lights, PLUS, SHAPES, Solvability, Wiring};

const MAX_DRAWN_SIDE: usize = 100;
const MAX_LISTED: usize = 400;
const MAX_EQUATIONS: usize = 16;
const MAX_NAMED_LOCKS: usize = 12;

/// Writes the number of solutions as it is if it is small, and otherwise as powers such as `2^3 * 3^20`.
pub(super) fn solution_count(solution: &LightsSolution) -> String {
    let orders = if solution.minimum().is_some() { &solution.orders[..] } else { &[0] };
    match orders.iter().try_fold(1u32, |count, &order| count.checked_mul(order)).filter(|&count| count <= 1_000_000) {
        Some(count) => count.to_string(),
        None => orders.iter().sorted().dedup_with_count().map(|(times, order)| format!("{order}^{times}")).join(" * "),
    }
}

pub fn describe(lights: &Lights) -> String {
    let wiring = &lights.wiring;
    let size = match wiring.layout() {
        Some(layout) => format!("{} by {}{}", layout.rows, layout.cols, if layout.wrap { ", wrapped" } else { "" }),
        None => format!("{} and {}", counted(wiring.lights, "light"), counted(wiring.buttons(), "button")),
    };
    format!(
        "Lights Out, {size}{}",
        if wiring.states == 2 { String::new() } else { format!(", {} states", wiring.states) }
    )
}

/// What a picture says below a puzzle: its presses, and what the drawing does not show of its wiring.
pub(super) fn verdict(solution: &LightsSolution) -> String {
    let layout = solution.lights.wiring.layout().filter(|layout| !layout.is_hexagonal() || layout.wrap);
    let shape = layout
        .filter(|layout| layout.shape != PLUS)
        .map(|layout| SHAPES.iter().find(|(_, shape)| layout.shape == *shape).map_or("own wiring", |(name, _)| name));
    let wiring = shape.into_iter().chain(layout.filter(|layout| layout.wrap).map(|_| "wrapped")).join(", ");
    let presses = match solution.minimum() {
        None => "no solution".to_owned(),
        Some(minimum) if minimum.is_proved() => counted(minimum.presses.total(), "press"),
        Some(best) => format!("{}, not proved to be the fewest", counted(best.presses.total(), "press")),
    };
    if wiring.is_empty() { presses } else { format!("{presses} ({wiring})") }
}

/// A button's cell, or its number where there is no grid.
pub fn button_name(wiring: &Wiring, button: usize) -> String {
    wiring.layout().map_or(button.to_string(), |layout| format!("{:?}", layout.cell(button)))
}

/// Names the locked buttons, if there are any.
pub fn locked(wiring: &Wiring) -> Option<String> {
    let names = wiring.locked.iter().take(MAX_NAMED_LOCKS).map(|&button| button_name(wiring, button)).join(", ");
    let more = wiring.locked.len().checked_sub(MAX_NAMED_LOCKS).filter(|&more| more > 0);
    let more = more.map_or_else(String::new, |more| format!(" and {more} more"));
    (!names.is_empty()).then(|| format!("Locked: {names}{more}."))
}

/// Writes the lights beside `digits`, as grids or as lists. A huge board gets only counts of its nonzero entries.
fn write_beside(lights: &Lights, name: &str, digits: &Digits, out: &mut dyn Write) -> io::Result<()> {
    let mut shown = vec![("lights", &*lights.values)];
    let goal = lights.wiring.goal_values();
    shown.extend((!goal.is_zero()).then_some(("goal", &goal)).into_iter().chain([(name, digits)]));
    let rows: Vec<Vec<String>> = match lights.wiring.layout() {
        Some(layout) if layout.rows.max(layout.cols) <= MAX_DRAWN_SIDE => {
            let pictures =
                shown.iter().map(|(name, digits)| format!("{name}\n{}", drawings::digits(Some(layout), digits)));
            if layout.cols <= 20 {
                vec![pictures.flat_map(|picture| [picture, " ".to_owned()]).collect()]
            } else {
                pictures.map(|picture| vec![picture]).collect()
            }
        }
        None if lights.wiring.lights.max(digits.len()) <= MAX_LISTED => {
            shown.iter().map(|(name, digits)| vec![(*name).to_owned(), drawings::digits(None, digits)]).collect()
        }
        _ => {
            let summary = |digits: &Digits| format!("{} of {} are not 0", digits.count_nonzero(), digits.len());
            writeln!(out, "  It is too large to draw; `--format json` gives every entry.")?;
            shown.iter().map(|(name, digits)| vec![(*name).to_owned(), summary(digits)]).collect()
        }
    };
    write_columns(&rows, "  ", out)?;
    locked(&lights.wiring).iter().try_for_each(|locked| writeln!(out, "  {locked}"))
}

pub(super) fn write_solution(solution: &LightsSolution, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let LightsSolution { lights, verdict, orders } = solution;
    writeln!(out, "{}", style.bold(&describe(lights)))?;
    match verdict {
        Solvability::Solvable(minimum) => {
            write_beside(lights, "presses", &minimum.presses, out)?;
            let (total, solutions) =
                (counted(minimum.presses.total(), "press"), counted(solution_count(solution), "solution"));
            if !minimum.is_proved() {
                writeln!(out, "  Best found: {total}. This is {} to be the fewest.", style.bad("not proved"))?;
                writeln!(out, "  Lower bound: none of the {solutions} has fewer than {}.", minimum.lower_bound)
            } else if orders.is_empty() {
                writeln!(out, "  {}, in any order. It is the only solution, and so the shortest.", style.good(&total))
            } else {
                writeln!(out, "  {}, in any order. That is the fewest of all {solutions}.", style.good(&total))
            }
        }
        Solvability::Unsolvable(weights) => {
            write_beside(lights, "certificate", weights, out)?;
            let (now, wanted) = (weights.dot(&lights.values), weights.dot(&lights.wiring.goal_values()));
            let parity = |sum: u32| if sum == 0 { "even" } else { "odd" };
            write!(out, "  There is {}: ", style.bad("no solution"))?;
            if lights.wiring.states == 2 {
                writeln!(out, "every press flips an even number of the certificate's lights,")?;
                writeln!(
                    out,
                    "  but an {} number of them are on, and the goal needs an {} number.",
                    parity(now),
                    parity(wanted)
                )
            } else {
                writeln!(
                    out,
                    "multiply each light by its weight in the certificate, and add up modulo {}.",
                    lights.wiring.states
                )?;
                writeln!(out, "  No press changes that sum, but it is {now}, and the goal needs {wanted}.")
            }
        }
    }
}

pub(super) fn write_explanation(explanation: &LightsExplanation, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let lights = &explanation.solution.lights;
    let (wiring, change) = (&lights.wiring, lights.change());
    writeln!(out, "The order of presses does not matter, and {} presses of one button cancel.", wiring.states)?;
    writeln!(
        out,
        "So the puzzle is {} modulo {}, one for each light.",
        counted(wiring.lights, "equation"),
        wiring.states
    )?;
    if wiring.lights.max(wiring.buttons()) <= MAX_EQUATIONS {
        writeln!(
            out,
            "With x0, x1, … for how often each button is pressed, a light's buttons must add up to what it needs:"
        )?;
        let equation = |light: usize| {
            let sum = wiring
                .pressable()
                .filter(|&button| wiring.reach(button).contains(&light))
                .map(|button| format!("x{button}"))
                .join(" + ");
            vec![
                format!("light {light}:"),
                if sum.is_empty() { "0".to_owned() } else { sum },
                format!("= {}", change.get(light)),
            ]
        };
        write_columns(&(0..wiring.lights).map(equation).collect_vec(), "    ", out)?;
        match &explanation.solution.verdict {
            Solvability::Solvable(minimum) => {
                writeln!(out, "They are solved by {}.", minimum.presses.iter().format(", "))?
            }
            Solvability::Unsolvable(_) => {
                writeln!(out, "Added up with the certificate's weights, they contradict each other.")?
            }
        }
    }
    if let Some(chasing) = &explanation.chasing {
        write_chasing(chasing, wiring.states, out)?;
    }
    writeln!(out)?;
    write_solution(&explanation.solution, style, out)
}

fn write_chasing(chasing: &Chasing, states: u32, out: &mut dyn Write) -> io::Result<()> {
    let row = |digits: &Digits| drawings::digits(None, digits);
    writeln!(out, "\nBy hand, chase the lights: going down row by row, press below each light until it is right.")?;
    let unit = if states == 2 {
        "`#` is a wrong light, or a press"
    } else {
        "a digit is the steps that a light still needs, or presses"
    };
    if chasing.table.is_empty() {
        writeln!(
            out,
            "On this board the first row makes no difference: if the last row is then wrong, there is no solution."
        )?;
    } else {
        writeln!(
            out,
            "Only the last row can then be wrong. Look it up, press the first row as shown, and chase again."
        )?;
        if !chasing.is_whole {
            writeln!(out, "Go from left to right, and add up those lines that together make your last row.")?;
        }
        writeln!(out, "If the table cannot make it, there is no solution ({unit}).")?;
        let lines = chasing.table.iter().map(|(last, first)| vec![row(last), "->".to_owned(), row(first)]);
        let heading = vec!["last row".to_owned(), " ".to_owned(), "first row".to_owned()];
        write_columns(&[heading].into_iter().chain(lines).collect_vec(), "    ", out)?;
    }
    writeln!(out, "Here, one chase leaves the last row as  {}", row(&chasing.left_over))
}
