//! What the targets in `fuzz` run. Each takes any bytes, and panics only at a fault in gamelang.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use crate::api::surroundings::limits;
use crate::base::{Cause, Fallible, Limits, Problem, Source, Sources, decode};
use crate::engine::results::{Note, Report};
use crate::engine::{Checked, Player, Session, Settings, Sink, WarmUp};
use crate::language::syntax;
use crate::language::value::Value;
use crate::math::board::text::ReadOptions;
use crate::math::lights::flip_id::FlipId;
use crate::math::{board, graph};
use crate::report::{Format, Printer, Style, diagnostic};

const MAX_MEMORY: Option<u64> = Some(1 << 30);
static LIMITS: LazyLock<Limits> = LazyLock::new(|| limits(MAX_MEMORY, None));

/// Keeps what is printed, and writes no file.
#[derive(Default)]
struct Sandbox {
    printed: Vec<u8>,
    limits: Option<Limits>,
}

impl Sandbox {
    fn print(&mut self, report: &Report) -> Fallible<()> {
        let limits = self.limits.as_ref().unwrap_or(&LIMITS);
        // The words about a law differ from path to path.
        let mut unchecked = Vec::new();
        let out =
            if matches!(report, Report::Print(_) | Report::Table(_)) { &mut self.printed } else { &mut unchecked };
        let written = Printer::new(Style::default(), Format::Text, limits).write(report, &mut limits.guard(out));
        written.map_err(|error| Problem::limit(error.to_string()))
    }
}

impl Sink for Sandbox {
    fn report(&mut self, report: Report) -> Fallible<()> {
        self.print(&report)
    }

    fn note(&mut self, _: &Note) {}

    fn check_destination(&mut self, _: &Path) -> Fallible<()> {
        Ok(())
    }

    fn export(&mut self, report: &Report, _: &Path) -> Fallible<()> {
        self.print(report)
    }

    fn export_partial(&mut self, report: &Report, path: &Path) -> Fallible<PathBuf> {
        self.print(report).map(|()| path.to_owned())
    }

    fn play(&mut self, _: Player, _: &Value) -> Fallible<()> {
        Ok(())
    }
}

fn with_text(bytes: &[u8], work: impl FnOnce(&str)) {
    if let Ok(text) = decode(bytes, "input") {
        stacker::maybe_grow(16 << 20, 32 << 20, || work(&text));
    }
}

/// Showing a problem cuts the source at its places, which can go wrong too.
fn show<T>(result: &Checked<T>, sources: &Sources) {
    for problem in result.as_ref().err().into_iter().flatten() {
        assert!(!diagnostic::render(problem, sources, Style::default()).is_empty());
    }
}

/// Parses the text as a program, and as an entry of the REPL.
pub fn parser(bytes: &[u8]) {
    with_text(bytes, |text| {
        let mut sources = Sources::default();
        let id = sources.add(Source::inline("input", text));
        let text = &sources.get(id).text;
        show(&syntax::parse_program(id, text), &sources);
        show(&syntax::parse_entry(id, text), &sources);
        syntax::completeness(text);
    });
}

/// Checks names and types.
pub fn checker(bytes: &[u8]) {
    with_text(bytes, |text| {
        let mut session = Session::new(Settings::default(), LIMITS.clone(), None);
        if let Ok(statements) = session.parse_file(Source::inline("input", text)) {
            show(&session.check(&statements), session.sources());
        }
    });
}

/// Reads a board, and a pack of them, in each way.
pub fn board(bytes: &[u8]) {
    with_text(bytes, |text| {
        for (states, guess, size) in [(2, false, None), (2, true, None), (3, true, Some((2, 2))), (12, false, None)] {
            let reading = ReadOptions { states, on: None, guess };
            let entries = board::text::pack::split(text, size, reading).entries;
            for entry in &entries {
                assert!(text.get(entry.place.clone()).is_some());
                let _ = (entry.likely_title(reading), FlipId::of(&entry.text).map(|id| id.puzzle()));
            }
            for grid in entries.iter().map(|entry| entry.read(reading)).chain([board::text::read(text, reading)]) {
                match grid {
                    Ok(grid) => {
                        assert_eq!(grid.cells.len(), grid.rows * grid.cols);
                        assert!(grid.cells.iter().flatten().all(|&state| state < states));
                    }
                    Err(problem) => show::<()>(&Err(vec![problem]), &Sources::default()),
                }
            }
        }
    });
}

/// Reads an edge list, DOT or graph6.
pub fn graph(bytes: &[u8]) {
    // A first line may declare millions of vertices, which is slow and no fault.
    static SMALL: LazyLock<Limits> = LazyLock::new(|| limits(Some(1 << 20), None));
    with_text(bytes, |text| {
        let lists = [false, true]
            .map(|directed| graph::text::read(text, directed, &SMALL.for_helpers()).map(|(graph, _)| graph));
        for result in lists.into_iter().chain([graph::text::read_graph6(text, &LIMITS)]) {
            if let Ok(graph) = &result {
                let vertices: Vec<i64> = graph.vertices().collect();
                assert!(graph.edges().all(|(u, v)| [u, v].into_iter().all(|end| vertices.binary_search(&end).is_ok())));
            }
            show(&result.map_err(Vec::from), &Sources::default());
        }
    });
}

/// Runs a program with every shortcut and with none. Where the plain run ends well, the other must print the same.
pub fn twins(bytes: &[u8]) {
    let run = |text: &str, settings: Settings, milliseconds: u64| {
        let limits = limits(MAX_MEMORY, Some(Duration::from_millis(milliseconds)));
        let mut session = Session::new(settings, limits.clone(), None);
        let mut sink = Sandbox { printed: Vec::new(), limits: Some(limits) };
        let result = session.run_file(Source::inline("input", text), &[], &mut sink);
        show(&result, session.sources());
        let is_trusting = session.program().games.iter().any(|game| !game.reduces.is_empty());
        result.map(|_| (!is_trusting).then_some(sink.printed)).map_err(|problems| problems[0].clone())
    };
    with_text(bytes, |text| {
        let Ok(plain) = run(text, Settings::default().plain(true), 60) else { return };
        match run(text, Settings { warm_up: WarmUp::of_steps(0), ..Settings::default() }, 300) {
            Ok(fast) => assert!(fast == plain, "the paths print different things"),
            // A `reduce` is the user's claim, and may be wrong.
            Err(problem) => assert!(problem.cause == Cause::Limit || plain.is_none(), "{}", problem.message),
        }
    });
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    /// Each input that once showed a fault is kept in `tests/found`. It, and every example, goes through every target.
    #[test]
    fn no_kept_input_shows_a_fault() {
        let folders = ["tests/found", "examples"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        let files: Vec<_> =
            folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path()).collect();
        assert!(files.len() > 30);
        for file in files {
            println!("{}", file.display());
            let bytes = std::fs::read(file).unwrap();
            [super::parser, super::checker, super::board, super::graph, super::twins]
                .iter()
                .for_each(|target| target(&bytes));
        }
    }
}
