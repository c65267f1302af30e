//! Writes the boards of a pack as text, one by one and in a summary.

use std::io::{self, Write};

use hashbrown::HashMap;
use itertools::Itertools;

use super::lights::{solution_count, write_solution};
use super::{Style, tables};
use crate::base::{clip, counted};
use crate::engine::results::{Level, Origin, TableCell, ValueTable};
use crate::language::value::{Value, spelled_rows};

const MAX_TITLE: usize = 40;

pub fn place(level: &Level) -> String {
    match &level.origin {
        Origin::Generated => String::new(),
        Origin::Read { file, line } => format!("{file}:{line}"),
    }
}

fn title(level: &Level) -> String {
    level.title.as_deref().unwrap_or("").replace(char::is_control, " ")
}

/// Writes a board that was read with its solution, and one that was generated as a pack has it.
pub fn write_level(level: &Level, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let Some(solution) = &level.solution else { return Ok(()) };
    if level.origin != Origin::Generated {
        let name = if level.title.is_some() { title(level) } else { format!("Board {}", level.number) };
        writeln!(out, "{} {}", style.bold(&name), style.dim(&format!("({})", place(level))))?;
        return write_solution(solution, style, out);
    }
    let layout = solution.lights.wiring.layout().expect("levels are generated on a grid");
    writeln!(out, "{}", title(level))?;
    // Without its size, one row of 4 or 9 lights would be read back as a square.
    if layout.rows == 1 && layout.cols > 1 && layout.cols.isqrt().pow(2) == layout.cols {
        writeln!(out, "1 {}", layout.cols)?;
    }
    writeln!(out, "{}", spelled_rows(&solution.lights, layout, "\n"))
}

pub fn write_summary(levels: &[Level], style: Style, out: &mut dyn Write) -> io::Result<()> {
    let (mut first_of, has_titles) = (HashMap::new(), levels.iter().any(|level| level.title.is_some()));
    let mut table = ValueTable::default();
    for level in levels {
        let (size, fewest, solutions, remark) = match &level.solution {
            None => (String::new(), None, String::new(), "refused".to_owned()),
            Some(solution) => {
                let size = solution.lights.wiring.layout().map(|layout| format!("{}x{}", layout.rows, layout.cols));
                let first = *first_of.entry(&solution.lights).or_insert(level.number);
                let remark = match solution.minimum() {
                    None => "no solution".to_owned(),
                    Some(best) if !best.is_proved() => format!("from {} to {}", best.lower_bound, best.presses.total()),
                    Some(_) if first != level.number => format!("the same as board {first}"),
                    Some(_) => String::new(),
                };
                (size.unwrap_or_default(), solution.fewest(), solution_count(solution), remark)
            }
        };
        let text = |text: &str| Some(Value::from(text));
        let fewest = fewest.map_or(text(""), |fewest| Some(Value::Int(fewest as i64)));
        let title = text(&clip(&title(level), MAX_TITLE)).filter(|_| has_titles);
        let solutions = solutions.parse().map_or(text(&solutions), |count| Some(Value::Int(count)));
        let row =
            [Some(level.number.into()), text(&place(level)), title, text(&size), fewest, solutions, text(&remark)];
        table.cells.extend(row.into_iter().flatten().map(TableCell::Value));
    }
    let headings = ["board", "place", "title", "size", "fewest", "solutions", ""].into_iter();
    table.headings = headings.filter(|&heading| has_titles || heading != "title").map(str::to_owned).collect();
    tables::write_rows(&table, style, out)?;
    writeln!(out, "\n{}", totals(levels, style))
}

fn totals(levels: &[Level], style: Style) -> String {
    let solutions = || levels.iter().filter_map(|level| level.solution.as_ref());
    let solvable = solutions().filter(|solution| solution.minimum().is_some()).count();
    let range = match solutions().filter_map(|solution| solution.fewest()).minmax().into_option() {
        None => String::new(),
        Some((least, most)) if least == most => format!(", in {}", counted(most, "press")),
        Some((least, most)) => format!(", in {least} to {most} presses"),
    };
    let faults = [
        (solutions().filter(|solution| solution.shortfall().is_err()).count(), "with the fewest presses not proved"),
        (solutions().count() - solvable, "with no solution"),
        (levels.len() - solutions().count(), "refused"),
    ];
    let faults = faults.into_iter().filter(|&(count, _)| count > 0);
    let faults = faults.map(|(count, fault)| format!("; {}", style.bad(&format!("{count} {fault}")))).join("");
    format!("{}: {solvable} solvable{range}{faults}.", counted(levels.len(), "board"))
}
