//! Solves the boards of some files. A bad board is named by its place, and the others are still solved.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashSet;
use itertools::Itertools;

use super::LightsArguments;
use crate::base::{Cause, Fallible, Limits, Problem, Source, SourceId, Sources, Span, clip};
use crate::cli::console::Console;
use crate::engine::results::{Level, LightsSolution, Origin, Report};
use crate::engine::{Files, Sink};
use crate::host::files::{Disk, display_name};
use crate::language::builtins::lights::Setup;
use crate::math::board::text::ReadOptions;
use crate::math::board::text::pack::{self, Entry};
use crate::math::lights::flip_id::FlipId;
use crate::math::lights::{Lights, Wiring};
use crate::report::Format;

const MAX_NOTES: usize = 10;
const MAX_QUOTED_UNSOLVABLE: usize = 10;
/// Reading a text takes this much memory for each of its bytes.
const MEMORY_PER_BYTE: usize = 40;
/// The most severe cause, which stands first, decides the exit status.
const BY_SEVERITY: [Cause; 3] = [Cause::Mistake, Cause::Refuted, Cause::Limit];

/// Returns the boards, and the exit status.
pub fn solve_files(
    arguments: &LightsArguments,
    setup: &Setup,
    limits: &Limits,
    console: &mut Console,
) -> Fallible<(Vec<Level>, u8)> {
    let reading = ReadOptions { states: setup.states, on: arguments.on.as_deref(), guess: true };
    let (sources, levels, notes, faults, wiring) = Default::default();
    let is_pack = arguments.files.len() > 1;
    let mut run =
        PackRun { arguments, setup, reading, limits, console, sources, levels, notes, faults, wiring, is_pack };
    arguments.files.iter().try_for_each(|file| run.solve_file(file))?;
    if run.is_pack || arguments.check {
        run.console.report(Report::PackSummary(run.levels.clone()))?;
    }
    let most_severe = BY_SEVERITY.into_iter().find(|cause| run.faults.contains(cause));
    Ok((run.levels, most_severe.map_or(0, Cause::exit_status)))
}

struct PackRun<'a> {
    arguments: &'a LightsArguments,
    setup: &'a Setup,
    reading: ReadOptions<'a>,
    limits: &'a Limits,
    console: &'a mut Console,
    sources: Sources,
    levels: Vec<Level>,
    /// A pack may give the same note for each board.
    notes: HashSet<String>,
    faults: Vec<Cause>,
    /// The last board's wiring, whose solver the next one can mostly share.
    wiring: Option<Arc<Wiring>>,
    is_pack: bool,
}

impl PackRun<'_> {
    fn solve_file(&mut self, file: &Path) -> Fallible<()> {
        let name = display_name(file);
        let text = match Disk::new(self.limits).read(file) {
            Ok(text) => text,
            Err(problem) => {
                let level = Level {
                    number: self.levels.len() + 1,
                    title: None,
                    origin: Origin::Read { file: name, line: 1 },
                    solution: None,
                };
                self.levels.push(level);
                return self.complain(problem);
            }
        };
        self.limits.reserve(text.len(), MEMORY_PER_BYTE)?;
        let source = self.sources.add(Source::file(Path::new(&name), text));
        let text = self.sources.get(source).text.clone();
        let pack = pack::split(&text, self.arguments.size, self.reading);
        self.is_pack |= pack.entries.len() > 1;
        pack.notes.into_iter().for_each(|note| self.note(note, &name));
        for (index, entry) in pack.entries.iter().enumerate() {
            self.limits.set_progress(index as u64, pack.entries.len() as u64);
            self.limits.poll()?;
            self.solve_board(entry, source, &name)?;
        }
        self.note_uneven_heights(pack.entries.len(), &name);
        Ok(())
    }

    /// A stray or a missing blank line makes boards of the right width and the wrong height, which may be solvable.
    fn note_uneven_heights(&mut self, last_boards: usize, file: &str) {
        let size = |level: &Level| {
            let layout = level.solution.as_ref()?.lights.wiring.layout()?;
            Some((layout.cols, layout.rows, level.number))
        };
        let sizes = self.levels[self.levels.len() - last_boards..].iter().filter_map(size).sorted();
        if let Some(((_, _, a), (_, _, b))) = sizes.tuple_windows().find(|(a, b)| a.0 == b.0 && a.1 != b.1) {
            let note = format!(
                "boards {} and {} have one width and two heights; `--size` refuses all sizes but one",
                a.min(b),
                a.max(b)
            );
            self.note(note, file);
        }
    }

    fn solve_board(&mut self, entry: &Entry, source: SourceId, file: &str) -> Fallible<()> {
        let (number, origin) = (self.levels.len() + 1, Origin::Read { file: file.to_owned(), line: entry.line });
        let mut level = Level { number, title: entry.title.clone(), origin, solution: None };
        let solved =
            self.read(entry, &mut level.title, file).and_then(|lights| LightsSolution::of(lights, self.limits));
        let problem = match solved {
            Err(problem) => Some(problem),
            Ok(solution) => self.shortfall(level.solution.insert(solution)),
        };
        self.show(&level)?;
        if let Some(problem) = problem {
            let title = level.title.as_ref().map_or_else(String::new, |title| format!(" ({})", clip(title, 60)));
            let place = place_of(&problem, entry, source, &self.sources.get(source).text);
            let problem = problem.without_excerpt().at(place);
            self.complain(if self.is_pack { problem.during(|| format!("in board {number}{title}")) } else { problem })?;
        }
        self.limits.push(&mut self.levels, level)
    }

    fn read(&mut self, entry: &Entry, title: &mut Option<String>, file: &str) -> Fallible<Lights> {
        if let Some(rule) = entry.stated_rules.iter().find(|rule| !self.arguments.gives(rule)) {
            let problem = Problem::mistake(format!("this level states its `{rule}`, which only the command can set"));
            return Err(problem.help(format!("give `--{rule}`")));
        }
        let mut lights = match FlipId::of(&entry.text) {
            Some(id) => self.setup.of_flip(&id)?,
            None => {
                let grid = entry.read(self.reading).inspect_err(|_| *title = entry.likely_title(self.reading))?;
                *title = title.take().or(grid.title.clone());
                grid.notes.iter().for_each(|note| self.note(note.clone(), file));
                self.setup.drawn(&grid)?
            }
        };
        match &self.wiring {
            Some(wiring) if *wiring == lights.wiring => lights.wiring = wiring.clone(),
            _ => self.wiring = Some(lights.wiring.clone()),
        }
        Ok(lights)
    }

    /// Without `--check`, an unproved minimum is a failure. With it, only a board with no solution is.
    fn shortfall(&self, solution: &LightsSolution) -> Option<Problem> {
        if !self.arguments.check {
            return solution.shortfall().err();
        }
        let unsolvable = || Problem::new(Cause::Refuted, "this board has no solution");
        solution.minimum().is_none().then(|| unsolvable().help("without `--check`, a certificate shows why"))
    }

    fn show(&mut self, level: &Level) -> Fallible<()> {
        let Some(solution) = &level.solution else { return Ok(()) };
        match self.console.format() {
            Format::Text if self.arguments.check => Ok(()),
            Format::Text | Format::Csv if !self.is_pack => self.console.report(Report::SolveLights(solution.clone())),
            _ => self.console.report(Report::Level(level.clone())),
        }
    }

    /// Shows a problem with one board or file. Fails with it instead if the whole run must stop.
    fn complain(&mut self, problem: Problem) -> Fallible<()> {
        if problem.cause != Cause::Mistake {
            self.limits.poll()?;
        }
        self.faults.push(problem.cause);
        match problem.cause {
            // The summary names them all, and in JSON each has its own object.
            Cause::Refuted if self.faults.len() > MAX_QUOTED_UNSOLVABLE => {}
            Cause::Refuted => self.console.tell_problem(&problem, &self.sources),
            _ => self.console.show_problems(&[problem], &self.sources),
        }
        Ok(())
    }

    fn note(&mut self, note: String, file: &str) {
        let note = if self.arguments.files.len() > 1 { format!("{file}: {note}") } else { note };
        if self.notes.len() <= MAX_NOTES && self.notes.insert(note.clone()) {
            Console::note(
                self.console,
                if self.notes.len() > MAX_NOTES { "further notes are left out" } else { &note },
            );
        }
    }
}

/// The line of the board that a problem names, or else its first.
fn place_of(problem: &Problem, entry: &Entry, source: SourceId, text: &str) -> Span {
    let board = &text[entry.place.clone()];
    let lines_before = problem.excerpt.as_ref().map_or(0, |excerpt| excerpt.line_number - entry.line);
    let start: usize = board.split_inclusive('\n').take(lines_before).map(str::len).sum();
    let length = board[start..].lines().next().map_or(0, str::len);
    Span::new(source, entry.place.start + start, entry.place.start + start + length)
}
