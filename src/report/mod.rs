//! Results and problems as text.

pub mod diagnostic;
mod drawings;
pub mod excerpt;
pub mod json;
mod law_files;
mod laws;
mod layout;
pub mod lights;
mod markup;
mod packs;
mod pebbles;
mod pictures;
pub mod play;
mod positions;
mod quotients;
mod records;
pub mod reference;
mod run;
mod sheets;
mod tables;

use std::io::{self, Write};

use crate::base::{Extension, Fallible, Limits};
use crate::engine::results::{Explanation, PartExplanation, Reason, Report};
use crate::language::value::{Value, drawn, written};
use crate::math::laws::code::Language;
pub use layout::Style;
use markup::Markup;
pub use pictures::figure_as_svg;
use pictures::plot::Plot;
pub use run::{describe_verified, write_stats};

/// Padding a line's cells and joining them holds its text this many times.
const COPIES_OF_A_LINE: usize = 5;
/// A puzzle is drawn beside its solution, and both texts are grown by doubling.
const BYTES_PER_DRAWN_LIGHT: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// JSON Lines: an object for each result, and for each error
    Json,
    /// Comma-separated values
    Csv,
    /// An index and a term a line, as the OEIS has them
    Bfile,
}

/// Writes the reports of one run.
pub struct Printer {
    pub style: Style,
    pub format: Format,
    limits: Limits,
    /// Whether the last report was a block of lines, once there has been one.
    last_was_block: Option<bool>,
    csv_header: Vec<String>,
}

impl Printer {
    pub fn new(style: Style, format: Format, limits: &Limits) -> Self {
        Self { style, format, limits: limits.clone(), last_was_block: None, csv_header: Vec::new() }
    }

    /// Refuses a report that the format cannot hold.
    pub fn admit(&self, report: &Report) -> Fallible<()> {
        if self.format == Format::Bfile { records::sequence(report).map(drop) } else { Ok(()) }
    }

    /// Leaves out the blank line before the next report.
    pub fn start_afresh(&mut self) {
        self.last_was_block = None;
    }

    pub fn write(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        let limits = self.limits.for_writing();
        if self.format != Format::Text {
            reserve_position_texts(report, &limits)?;
        }
        match self.format {
            // JSON has had an object for each board.
            Format::Json if matches!(report, Report::PackSummary(_)) => Ok(()),
            Format::Json => json::write(report, out),
            Format::Csv => records::write_csv(report, &mut self.csv_header, &limits, out),
            Format::Bfile => {
                records::sequence(report).into_iter().flatten().try_for_each(|(n, term)| writeln!(out, "{n} {term}"))
            }
            Format::Text if matches!(report, Report::Asserted { .. }) => Ok(()),
            Format::Text => {
                let is_block = !matches!(report, Report::Print(_));
                if self.last_was_block.replace(is_block).is_some_and(|was_block| was_block || is_block) {
                    writeln!(out)?;
                }
                write_text(report, self.style, &limits, out)
            }
        }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The contents of any file but a PNG, which the host makes from the SVG. Under `--format bfile`, a table's `.txt` is
    /// a b-file, as the OEIS names them.
    pub fn write_file(&self, report: &Report, extension: Extension, out: &mut dyn Write) -> io::Result<()> {
        let (out, limits) = (&mut self.limits.guard(out), self.limits.for_writing());
        let format = match (extension, report) {
            (Extension::Svg, _) => return pictures::write_svg(report, &limits, out),
            (Extension::Tex, Report::Table(table)) => return markup::write(table, Markup::Latex, &limits, out),
            (Extension::Md, Report::Table(table)) => return markup::write(table, Markup::Markdown, &limits, out),
            (Extension::Dot, Report::Dag(dag)) => return pictures::dag::write_dot(dag, out),
            (Extension::Cpp, Report::Pattern(pattern)) => return law_files::write_code(pattern, Language::Cpp, out),
            (Extension::Py, Report::Pattern(pattern)) => return law_files::write_code(pattern, Language::Python, out),
            (_, Report::Walnut(export)) => return law_files::write_walnut(export, out),
            (Extension::Csv, _) => Format::Csv,
            (Extension::Json, _) => Format::Json,
            _ if self.format == Format::Bfile && self.admit(report).is_ok() => Format::Bfile,
            _ => Format::Text,
        };
        Printer::new(Style::default(), format, &self.limits).write(report, out)
    }
}

/// Text for people shows only the start of a long position. The other formats hold it whole, once for each move.
fn reserve_position_texts(report: &Report, limits: &Limits) -> Fallible<()> {
    let (position, mentions) = match report {
        Report::Solve(solution) => (&solution.position, solution.winning_moves.len()),
        Report::Explain(Explanation { solution, parts }) => {
            let listed = |part: &PartExplanation| match &part.reason {
                Reason::Options { options, .. } => options.len(),
                _ => 0,
            };
            (&solution.position, solution.winning_moves.len() + parts.iter().map(listed).max().unwrap_or(0))
        }
        Report::Dag(dag) => (&dag.nodes[0].position, dag.nodes.len()),
        _ => return Ok(()),
    };
    limits.reserve(written(position, limits)?.len(), 4 * (mentions + 2))
}

fn write_text(report: &Report, style: Style, limits: &Limits, out: &mut dyn Write) -> io::Result<()> {
    match report {
        Report::Print(values) => write_print(values, limits, out),
        Report::Solve(solution) => positions::write_solution(solution, style, out),
        Report::Explain(explanation) => positions::write_explanation(explanation, style, out),
        Report::Table(table) => tables::write_text(table, style, limits, out),
        Report::SolveLights(solution) => {
            limits.reserve(solution.lights.values.len(), BYTES_PER_DRAWN_LIGHT)?;
            lights::write_solution(solution, style, out)
        }
        Report::ExplainLights(explanation) => {
            limits.reserve(explanation.solution.lights.values.len(), BYTES_PER_DRAWN_LIGHT)?;
            lights::write_explanation(explanation, style, out)
        }
        Report::Plot(table) => Plot::new(table).write_text(style, out),
        Report::Sheet(sheet) => sheets::write_text(sheet, style, out),
        Report::Level(level) => {
            let lights = level.solution.as_ref().map_or(0, |solution| solution.lights.values.len());
            limits.reserve(lights, BYTES_PER_DRAWN_LIGHT)?;
            packs::write_level(level, style, out)
        }
        Report::PackSummary(levels) => packs::write_summary(levels, style, out),
        Report::Pattern(pattern) => laws::write_pattern(pattern, style, out),
        Report::Proof(proof) => laws::write_proof(proof, style, out),
        Report::Dag(dag) => pictures::dag::write_text(dag, style, out),
        Report::Asserted { .. } | Report::Walnut(_) => Ok(()),
    }
}

fn write_print(values: &[Value], limits: &Limits, out: &mut dyn Write) -> io::Result<()> {
    let pictures: Vec<Option<String>> = values.iter().map(|value| drawn(value, limits)).collect::<Fallible<_>>()?;
    if pictures.iter().flatten().any(|picture| picture.contains('\n')) {
        let cell = |(picture, value): (Option<String>, &Value)| match value {
            Value::Str(text) => written(&text.as_str(), limits),
            _ => picture.map_or_else(|| written(value, limits), Ok),
        };
        let cells: Vec<String> = pictures.into_iter().zip(values).map(cell).collect::<Fallible<_>>()?;
        limits
            .reserve(cells.iter().flat_map(|cell| cell.lines().map(str::len).max()).sum::<usize>(), COPIES_OF_A_LINE)?;
        return layout::write_columns(&[cells], "", out);
    }
    for (index, (value, picture)) in values.iter().zip(pictures).enumerate() {
        let gap = if index == 0 { "" } else { " " };
        match (value, picture) {
            (_, Some(picture)) => write!(out, "{gap}{picture}")?,
            (Value::Str(text), _) => write!(out, "{gap}{}", text.as_str())?,
            (other, _) => write!(out, "{gap}{other}")?,
        }
    }
    writeln!(out)
}
