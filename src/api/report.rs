//! The result of one command, as data and in each of its formats.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::buffer::{Buffer, problem_of};
use super::conversion::SessionId;
use super::{Error, LightsOut, Monitor, TableExcerpt, Value};
use crate::base::{Extension, Fallible, Limits, Problem};
use crate::engine::results::{self, Explanation, Finding, LightsExplanation, TableCell, Valuation, ValueTable};
use crate::language::syntax::ast::Verb;
use crate::report::excerpt::excerpt;
use crate::report::{Printer, Style, figure_as_svg};

/// What one command has found, for one of its cases. It can be kept, and read on any thread.
#[derive(Clone)]
pub struct Report {
    inner: Arc<results::Report>,
    session: SessionId,
    /// These start with the cap on memory of the call that made it.
    limits: Limits,
}

/// The forms in which a [`Report`] can be written. The manual's page on formats describes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// What the command prints.
    Text,
    /// One line of `--format json`.
    Json,
    /// A header and rows.
    Csv,
    /// A table for LaTeX.
    Latex,
    /// A table as GitHub reads them.
    Markdown,
    /// A picture.
    Svg,
    /// The same as pixels. It needs the feature `host`.
    Png,
    /// A move graph for Graphviz.
    Dot,
    /// A law as a function in C++.
    Cpp,
    /// A law as a function in Python.
    Python,
}

/// The values of a `table`, or of a `plot` of values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// The heading of each column.
    pub headings: Vec<String>,
    /// For each heading, a cell for each case.
    pub columns: Vec<Vec<Cell>>,
    /// The first this many columns are the variables of the cases.
    pub variable_columns: usize,
    /// Whether a limit stopped the work before the last case.
    pub is_partial: bool,
}

/// One entry of a [`Table`]. A position stands there by its Grundy value, if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cell {
    /// An ordinary value.
    Value(Value),
    /// The position has a move that wins at once.
    SuddenWin,
    /// Play may go on for ever. These are the finite values of the position's options.
    Infinite(Vec<u64>),
}

impl Format {
    const BY_EXTENSION: [(Extension, Format); 10] = [
        (Extension::Svg, Format::Svg),
        (Extension::Png, Format::Png),
        (Extension::Cpp, Format::Cpp),
        (Extension::Py, Format::Python),
        (Extension::Dot, Format::Dot),
        (Extension::Csv, Format::Csv),
        (Extension::Tex, Format::Latex),
        (Extension::Md, Format::Markdown),
        (Extension::Json, Format::Json),
        (Extension::Txt, Format::Text),
    ];

    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        self.kind_of_file().name()
    }

    /// The format of the files with this extension.
    pub fn of_extension(extension: &str) -> Option<Format> {
        let mut formats = Self::BY_EXTENSION.into_iter().map(|(_, format)| format);
        formats.find(|format| format.extension().eq_ignore_ascii_case(extension))
    }

    fn kind_of_file(self) -> Extension {
        Self::BY_EXTENSION.into_iter().find(|(_, format)| *format == self).expect("every format is listed").0
    }
}

impl Report {
    pub(super) fn new(inner: results::Report, session: SessionId, limits: &Limits) -> Self {
        Self { inner: Arc::new(inner), session, limits: limits.for_helpers() }
    }

    /// The same report, for readings that may be long, as that of `print 0..10 ** 18` is. They may take `max_memory` more
    /// than the process holds now, and the monitor stops them for good.
    pub fn monitored(&self, max_memory: Option<u64>) -> (Self, Monitor) {
        let copy = Self { inner: self.inner.clone(), session: self.session, limits: self.limits.for_helpers() };
        copy.limits.allow(max_memory, None);
        let monitor = Monitor(copy.limits.clone());
        (copy, monitor)
    }

    /// Whether this is only the start of a table, which a limit has stopped.
    pub fn is_partial(&self) -> bool {
        self.value_table().is_some_and(|table| table.is_cut)
    }

    /// The command's word, such as `solve`.
    pub fn command(&self) -> &'static str {
        self.inner.command()
    }

    /// The formats that this report can be written in, the most telling first.
    pub fn formats(&self) -> Vec<Format> {
        let own = match &*self.inner {
            results::Report::Table(_) => Verb::Table.extensions(),
            results::Report::Plot(_) | results::Report::Sheet(_) => Verb::Plot.extensions(),
            results::Report::Dag(_) => Verb::Dag.extensions(),
            results::Report::Pattern(found) if found.findings.iter().any(Finding::is_exportable) => {
                Verb::Pattern.extensions()
            }
            _ => &[],
        };
        let is_offered = |extension: Extension| match extension {
            Extension::Json | Extension::Txt => true,
            Extension::Png if cfg!(not(feature = "host")) => false,
            other => own.contains(&other),
        };
        Format::BY_EXTENSION.into_iter().filter(|(own, _)| is_offered(*own)).map(|(_, format)| format).collect()
    }

    /// The contents of a file in one of [`formats`](Self::formats).
    pub fn render(&self, format: Format) -> Result<Vec<u8>, Error> {
        self.written(format).map(Buffer::into_bytes).map_err(Error::of)
    }

    /// What the command prints.
    pub fn text(&self) -> Result<String, Error> {
        self.written(Format::Text).map(Buffer::into_text).map_err(Error::of)
    }

    /// All that was found, as one line of `--format json`.
    pub fn json(&self) -> Result<String, Error> {
        self.written(Format::Json).map(Buffer::into_text).map_err(Error::of)
    }

    fn written(&self, format: Format) -> Fallible<Buffer> {
        if !self.formats().contains(&format) {
            let known = self.formats().iter().map(|format| format!(".{}", format.extension())).join(", ");
            let message = format!("this result of `{}` cannot be written as .{}", self.command(), format.extension());
            return Err(Problem::mistake(message).help(format!("choose one of {known}")));
        }
        let printer = Printer::new(Style::default(), crate::report::Format::Text, &self.limits);
        let mut buffer = Buffer::new(&self.limits);
        #[cfg(feature = "host")]
        let written = crate::host::files::write_contents(&self.inner, format.kind_of_file(), &printer, &mut buffer);
        #[cfg(not(feature = "host"))]
        let written = printer.write_file(&self.inner, format.kind_of_file(), &mut buffer);
        written.map(|()| buffer).map_err(problem_of)
    }

    /// The values of a `print`. Any other command has none.
    pub fn values(&self) -> Result<Vec<Value>, Error> {
        let values = if let results::Report::Print(values) = &*self.inner { &values[..] } else { &[] };
        values.iter().map(|value| self.session.export(value, &self.limits)).try_collect().map_err(Error::of)
    }

    /// The position or the puzzle that a `solve`, an `explain` or a `dag` is about.
    pub fn subject(&self) -> Option<Value> {
        use results::Report::*;
        match &*self.inner {
            Solve(solution) | Explain(Explanation { solution, .. }) => {
                Some(self.session.position(solution.position.clone()).into())
            }
            Dag(dag) => Some(self.session.position(dag.nodes[0].position.clone()).into()),
            SolveLights(solution) | ExplainLights(LightsExplanation { solution, .. }) => {
                Some(LightsOut(solution.lights.clone()).into())
            }
            _ => None,
        }
    }

    /// For a `solve`, an SVG of its position, and then of the position after each of its first winning moves, up to
    /// `most_moves` of them. An entry is `None` where [`Session::picture`](super::Session::picture) would draw nothing.
    pub fn pictures(&self, most_moves: usize) -> Result<Vec<Option<String>>, Error> {
        let results::Report::Solve(solution) = &*self.inner else { return Ok(Vec::new()) };
        let afters = solution.winning_moves.iter().take(most_moves).map(|played| &played.after);
        let positions = [&solution.position].into_iter().chain(afters);
        let pictures = positions.map(|position| figure_as_svg(&position.clone().into(), &solution.shown, &self.limits));
        pictures.try_collect().map_err(|error| Error::of(problem_of(error)))
    }

    /// The values of a `table`, or of a `plot` that is not a sheet of figures.
    pub fn table(&self) -> Result<Option<Table>, Error> {
        self.value_table().map(|table| self.export_table(table)).transpose().map_err(Error::of)
    }

    /// The start of that table, laid out for people.
    pub fn excerpt(&self, most_rows: usize, most_columns: usize) -> Result<Option<TableExcerpt>, Error> {
        let start = |table| excerpt(table, most_rows, most_columns, &self.limits);
        self.value_table().map(start).transpose().map_err(Error::of)
    }

    fn value_table(&self) -> Option<&ValueTable> {
        if let results::Report::Table(table) | results::Report::Plot(table) = &*self.inner { Some(table) } else { None }
    }

    fn export_table(&self, table: &ValueTable) -> Fallible<Table> {
        self.limits.reserve(table.cells.len(), 3 * size_of::<Cell>())?;
        let cell = |cell: &TableCell| match cell {
            TableCell::Value(value) => self.session.export(value, &self.limits).map(Cell::Value),
            TableCell::Special(Valuation::Grundy(value)) => Ok(Cell::Value(Value::Int(*value as i64))),
            TableCell::Special(Valuation::SuddenWin) => Ok(Cell::SuddenWin),
            TableCell::Special(Valuation::Infinite(values)) => Ok(Cell::Infinite(values.iter().copied().collect())),
        };
        let column = |index: usize| table.rows().map(|row| cell(&row[index])).collect::<Fallible<_>>();
        Ok(Table {
            headings: table.headings.clone(),
            columns: (0..table.headings.len()).map(column).try_collect()?,
            variable_columns: table.variables,
            is_partial: table.is_cut,
        })
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Report").field("command", &self.command()).finish_non_exhaustive()
    }
}

/// The text that a table shows.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Cell::Value(value) => value.fmt(f),
            Cell::SuddenWin => Valuation::SuddenWin.fmt(f),
            Cell::Infinite(values) => Valuation::Infinite(values.iter().copied().collect()).fmt(f),
        }
    }
}
