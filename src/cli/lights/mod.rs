//! `gamelang lights`: solves pasted boards and packs, or makes a pack, with no program.

mod arguments;
mod generating;
mod solving;

use std::path::Path;

pub use arguments::LightsArguments;

use super::console::Console;
use crate::base::{Fallible, Limits};
use crate::engine::Sink;
use crate::engine::results::{Figure, Level, Panel, Report, Sheet};
use crate::language::syntax::ast::Verb;

/// Returns the exit status. A problem with one board is shown as it is met, and only one that stops the run is returned.
pub fn run(arguments: &LightsArguments, limits: &Limits, console: &mut Console) -> Fallible<u8> {
    let setup = arguments.setup()?;
    if let Some(name) = &arguments.to {
        Verb::Plot.extension_of(name)?;
        console.check_destination(Path::new(name))?;
    }
    let (levels, status) = match arguments.generate {
        Some(count) => (generating::generate(count, arguments, &setup, limits, console)?, 0),
        None => solving::solve_files(arguments, &setup, limits, console)?,
    };
    if let Some(name) = &arguments.to
        && let Some(sheet) = sheet_of(levels)?
    {
        console.export(&Report::Sheet(sheet), Path::new(name))?;
    }
    Ok(status)
}

fn sheet_of(levels: Vec<Level>) -> Fallible<Option<Sheet>> {
    let (mut sheet, is_pack) = (Sheet { headings: vec!["title".to_owned()], ..Sheet::default() }, levels.len() > 1);
    for Level { number, title, origin, solution } in levels {
        // A generated title has the presses, which the sheet says itself.
        let title = title.filter(|_| origin.is_some());
        let title = title.unwrap_or_else(|| if is_pack { format!("Level {number}") } else { String::new() });
        let panel = |solution| Panel { labels: vec![title.as_str().into()], figure: Figure::Puzzle(solution) };
        solution.map(panel).into_iter().try_for_each(|panel| sheet.add(panel))?;
    }
    Ok(Some(sheet).filter(|sheet| !sheet.panels.is_empty()))
}
