//! The library's error, as text and as data.

use std::fmt;

use crate::base::{Cause, Problem, Sources, Span};
use crate::report::{Style, diagnostic};

/// Why a run stopped early. Its `Display` is the report that the command would show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    output: String,
}

/// The kinds of [`Error`], which match the command's exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An `assert` or a `prove` met a counter-example (status 1).
    Refuted,
    /// There is a mistake in the program or its input (status 2).
    Invalid,
    /// A limit was reached (status 3).
    Limit,
    /// A [`Monitor`](crate::Monitor) stopped the work (status 130).
    Interrupted,
}

/// One thing that went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What went wrong, in a line.
    pub message: String,
    /// The move or the case during which it happened, and the line of data that was being read.
    pub context: Option<String>,
    /// How to mend it.
    pub help: Option<String>,
    /// The main place comes first. There is none for a problem outside the program's text.
    pub places: Vec<Place>,
    /// All of this as the command shows it, with the lines of the program.
    pub report: String,
}

/// A stretch of a program. Lines and columns count from 1, in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The name of the program, or of a file that it imports.
    pub file: String,
    /// The line of the first character.
    pub line: usize,
    /// The column of the first character.
    pub column: usize,
    /// The line on which the stretch ends.
    pub end_line: usize,
    /// The column after the last character.
    pub end_column: usize,
    /// What to say at this place, which may be nothing.
    pub label: String,
}

impl Diagnostic {
    fn of(problem: &Problem, sources: &Sources) -> Self {
        let place = |(span, label): &(Span, String)| {
            let end = sources.get(span.source).text.ceil_char_boundary(span.end as usize);
            let (start, end) = (sources.place(*span), sources.place(Span::new(span.source, end, end)));
            let (line, column, label) = (start.line, start.column, label.clone());
            Place { file: start.file, line, column, end_line: end.line, end_column: end.column, label }
        };
        let data_line = problem.excerpt.iter().map(|excerpt| format!("line {}: {}", excerpt.line_number, excerpt.line));
        Self {
            message: problem.message.clone(),
            context: diagnostic::context(problem).into_iter().chain(data_line).reduce(|all, line| all + "\n" + &line),
            help: problem.help.clone().filter(|help| !help.is_empty()),
            places: problem.labels.iter().map(place).collect(),
            report: diagnostic::render(problem, sources, Style::default()),
        }
    }
}

impl Error {
    /// Words a problem that points at no source.
    pub(crate) fn of(problem: Problem) -> Self {
        Self::in_sources(&[problem], &Sources::default())
    }

    pub(super) fn in_sources(problems: &[Problem], sources: &Sources) -> Self {
        let kind = match problems[0].cause {
            Cause::Refuted => ErrorKind::Refuted,
            Cause::Limit => ErrorKind::Limit,
            Cause::Interrupted => ErrorKind::Interrupted,
            Cause::Mistake | Cause::OutputClosed => ErrorKind::Invalid,
        };
        let diagnostics = problems.iter().map(|problem| Diagnostic::of(problem, sources)).collect();
        Self { kind, diagnostics, output: String::new() }
    }

    pub(super) fn with_output(self, output: String) -> Self {
        Self { output, ..self }
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong. There is at least one, and the checker may find several at once.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What a [`Runner`](crate::Runner)'s program had printed before it stopped.
    pub fn output(&self) -> &str {
        &self.output
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| f.write_str(&diagnostic.report))
    }
}

impl std::error::Error for Error {}
