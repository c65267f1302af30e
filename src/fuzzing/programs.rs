//! The targets whose input is a program.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{LIMITS, MAX_MEMORY, show, with_text};
use crate::api::surroundings::limits;
use crate::base::{Cause, Fallible, Limits, Problem, Source, Sources};
use crate::engine::results::{Note, Report};
use crate::engine::{Player, Session, Settings, Sink, WarmUp};
use crate::language::syntax;
use crate::language::value::Value;
use crate::report::{Format, Printer, Style};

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
