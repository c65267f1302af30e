//! Writes a sheet of figures as text.

use std::io::{self, Write};

use itertools::Itertools;

use super::layout::{width, write_columns};
use super::lights::{locked, verdict};
use super::{Style, drawings};
use crate::base::clip;
use crate::engine::results::{Figure, LightsSolution, Panel, Sheet};
use crate::language::value::{Value, brief};
use crate::math::lights::Layout;

const MAX_LABEL: usize = 40;
const GAP: usize = 5;
const MAX_MARKED_LIGHTS: usize = 2500;
const TOO_LARGE: &str = "(too large for text; write it `to \"name.png\"`)";

/// A string stands for itself, and any other label follows its heading.
pub fn caption(panel: &Panel, sheet: &Sheet) -> String {
    let label = |(heading, label): (&String, &Value)| match label {
        Value::Str(text) => clip(&text.as_str().replace(char::is_control, " "), MAX_LABEL),
        other => format!("{} = {}", clip(heading, MAX_LABEL), clip(&brief(other), MAX_LABEL)),
    };
    let name = panel.name.iter().map(|name| clip(name, MAX_LABEL));
    name.chain(sheet.headings.iter().zip(&panel.labels).map(label)).join(", ")
}

/// What is said below the caption of a puzzle, unless its title says just that.
pub fn below_caption(panel: &Panel, sheet: &Sheet) -> String {
    let Figure::Puzzle(solution) = &panel.figure else { return String::new() };
    Some(verdict(solution))
        .filter(|verdict| !caption(panel, sheet).ends_with(&format!(" {verdict}")))
        .unwrap_or_default()
}

pub fn write_text(sheet: &Sheet, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let panels = sheet.panels.iter().map(|panel| panel_text(panel, sheet, style)).collect_vec();
    let widest = panels.iter().flat_map(|panel| panel.lines()).map(width).max().unwrap_or(0);
    let spaced = |row: &[String]| row.iter().flat_map(|panel| [panel.clone() + "\n ", " ".to_owned()]).collect();
    let mut rows: Vec<Vec<String>> =
        panels.chunks(((style.columns + GAP) / (widest + GAP)).max(1)).map(spaced).collect();
    rows.last_mut().into_iter().flatten().for_each(|cell| cell.truncate(cell.trim_end_matches("\n ").len()));
    write_columns(&rows, "", out)?;
    if sheet.puzzles().any(LightsSolution::needs_presses) {
        writeln!(out, "{}", style.dim("Brackets mark a press."))?;
    }
    Ok(())
}

fn panel_text(panel: &Panel, sheet: &Sheet, style: Style) -> String {
    let (drawing, below) = match &panel.figure {
        Figure::Value(value) => (drawings::value(value), String::new()),
        Figure::Position(position) => {
            (drawings::as_it_looks(position, &sheet.shown).or_else(|| Some(brief(position))), String::new())
        }
        Figure::Puzzle(solution) => {
            let wiring = &solution.lights.wiring;
            let goal = Some(wiring.goal_values()).filter(|goal| !goal.is_zero() && goal.len() <= MAX_MARKED_LIGHTS);
            let goal = goal.map(|goal| format!("The goal is\n{}", drawings::digits(wiring.layout(), &goal)));
            (marked(solution), [below_caption(panel, sheet)].into_iter().chain(locked(wiring)).chain(goal).join("\n"))
        }
    };
    let lines = [style.bold(&caption(panel, sheet)), drawing.unwrap_or_else(|| TOO_LARGE.to_owned()), below];
    lines.into_iter().filter(|line| !line.is_empty()).join("\n")
}

/// Draws a puzzle with brackets round each light whose button is pressed, as in `[#]` or `[2]x3`.
fn marked(solution: &LightsSolution) -> Option<String> {
    let (wiring, values) = (&solution.lights.wiring, &solution.lights.values);
    if values.len().max(wiring.buttons()) > MAX_MARKED_LIGHTS {
        return None;
    }
    let presses = |button: usize| solution.minimum().map_or(0, |minimum| minimum.presses.get(button));
    let bracketed = |text: &str, presses: u32| match presses {
        0 => format!(" {text} "),
        1 => format!("[{text}]"),
        _ => format!("[{text}]x{presses}"),
    };
    let Some(layout) = wiring.layout() else {
        let pressed = (0..wiring.buttons()).filter(|&button| presses(button) > 0);
        let pressed = pressed.map(|button| bracketed(&button.to_string(), presses(button))).join(" ");
        return Some(format!("{}\n{pressed}", drawings::digits(None, values)).trim_end().to_owned());
    };
    let symbols = drawings::digits(Some(layout), values);
    let cells = symbols.split_whitespace().zip(itertools::iproduct!(0..layout.rows as i64, 0..layout.cols as i64));
    let cells = cells.map(|(symbol, cell)| bracketed(symbol, layout.light_at(cell).map_or(0, presses))).collect_vec();
    Some(in_rows(&cells, layout))
}

fn in_rows(cells: &[String], layout: &Layout) -> String {
    let widest = cells.iter().map(String::len).max().unwrap_or(0);
    let (size, shift) =
        if layout.is_hexagonal() { (widest.next_multiple_of(2), widest.div_ceil(2)) } else { (widest, 0) };
    let line = |(row, cells): (usize, &[String])| {
        " ".repeat(row * shift) + &cells.iter().map(|cell| format!("{cell:size$}")).join("")
    };
    cells.chunks(layout.cols.max(1)).enumerate().map(line).join("\n")
}
