//! `gamelang lights --generate`: writes a pack of levels.

use super::LightsArguments;
use crate::base::{Fallible, Limits, Problem, counted};
use crate::cli::console::Console;
use crate::engine::Sink;
use crate::engine::results::{Level, LightsSolution, Origin, Report};
use crate::language::builtins::lights::Setup;
use crate::math::lights::{Digits, Layout, PackMaker};

const USUAL_SIZE: (usize, usize) = (5, 5);

pub fn generate(
    count: u32,
    arguments: &LightsArguments,
    setup: &Setup,
    limits: &Limits,
    console: &mut Console,
) -> Fallible<Vec<Level>> {
    let (rows, cols) = arguments.size.unwrap_or(USUAL_SIZE);
    if cols == 1 && setup.states > 10 {
        let problem = Problem::mistake("a column of lights with over ten states would be read back as more columns");
        return Err(problem.help(format!("make it a row, with `--size 1x{rows}`")));
    }
    limits.reserve(Digits::bytes(rows.saturating_mul(cols), setup.states), 8)?;
    let blank = setup.on_grid(Layout::rectangle(rows, cols), Digits::filled(rows * cols, setup.states, 0))?;
    // Asking for the hardest level first refuses an impossible pack before any of it is written.
    if let Some(presses) = &arguments.presses {
        blank.level(arguments.seed as u64, (*presses.end()).into(), limits)?;
    }
    let (mut maker, mut levels) = (PackMaker::new(blank, arguments.seed as u64), Vec::new());
    for index in 0..count {
        limits.set_progress(index.into(), count.into());
        let presses = arguments.presses.as_ref().map(|range| PackMaker::rising(range, index, count));
        let solution = LightsSolution::of(maker.next(presses, limits)?, limits)?;
        let number = index as usize + 1;
        let difficulty = presses.or(solution.fewest()).map(|presses| format!(": {}", counted(presses, "press")));
        let title = format!("Level {number}{}", difficulty.unwrap_or_default());
        let level = Level { number, title: Some(title), origin: Origin::Generated, solution: Some(solution) };
        limits.push(&mut levels, level.clone())?;
        console.report(Report::Level(level))?;
    }
    if maker.repeats > 0 {
        let repeats = counted(maker.repeats, "level");
        Console::note(console, &format!("this board has too few different levels, so the pack repeats {repeats}"));
    }
    Ok(levels)
}
