//! `gamelang lights`: solves pasted boards and packs, or makes a pack, with no program.

mod arguments;
mod generating;
mod solving;

use std::path::Path;

pub use arguments::LightsArguments;

use super::console::Console;
use crate::base::{Extension, Fallible, Limits, Problem};
use crate::engine::Sink;
use crate::engine::results::{Figure, Level, Panel, Report, Sheet};

/// Returns the exit status. A problem with one board is shown as it is met, and only one that stops the run is returned.
pub fn run(arguments: &LightsArguments, limits: &Limits, console: &mut Console) -> Fallible<u8> {
    let setup = arguments.setup()?;
    if let Some(name) = &arguments.to {
        if !matches!(Extension::of(name.as_ref()), Some(Extension::Svg | Extension::Png)) {
            return Err(Problem::mistake("`--to` writes only a picture").help("end the name in .svg or .png"));
        }
        Sheet::require_room_for(arguments.generate.unwrap_or(0) as usize)?;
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
    for Level { number, title, solution, .. } in levels {
        let Some(solution) = solution else { continue };
        let title = title.unwrap_or_else(|| if is_pack { format!("Board {number}") } else { String::new() });
        sheet.add(Panel { name: None, labels: vec![title.as_str().into()], figure: Figure::Puzzle(solution) })?;
    }
    Ok(Some(sheet).filter(|sheet| !sheet.panels.is_empty()))
}
