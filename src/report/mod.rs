//! Results and problems as text.

pub mod diagnostic;
pub mod json;
mod laws;
mod layout;
pub mod lights;
mod pebbles;
mod pictures;
pub mod play;
mod positions;
mod records;
pub mod reference;
mod tables;

use std::io::{self, Write};

use crate::engine::results::{Report, Stats, Verified};
use crate::extension::Extension;
use crate::limits::show_bytes;
use crate::problem::{Fallible, counted};
use crate::value::{Value, drawn};
pub use layout::Style;
use pictures::plot::Plot;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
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
#[derive(Default)]
pub struct Printer {
    pub style: Style,
    pub format: Format,
    /// Whether the last report was a block of lines, once there has been one.
    last_was_block: Option<bool>,
    csv_header: Vec<String>,
}

impl Printer {
    pub fn new(style: Style, format: Format) -> Self {
        Self { style, format, ..Self::default() }
    }

    /// Refuses a report that the format cannot hold.
    pub fn admit(&self, report: &Report) -> Fallible<()> {
        if self.format == Format::Bfile { records::sequence(report).map(drop) } else { Ok(()) }
    }

    /// What follows needs no blank line before it.
    pub fn start_afresh(&mut self) {
        self.last_was_block = None;
    }

    pub fn write(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        match self.format {
            Format::Json => json::write(report, out),
            Format::Csv => records::write_csv(report, &mut self.csv_header, out),
            Format::Bfile => {
                records::sequence(report).into_iter().flatten().try_for_each(|(n, term)| writeln!(out, "{n} {term}"))
            }
            Format::Text if matches!(report, Report::Asserted { .. }) => Ok(()),
            Format::Text => {
                let is_block = !matches!(report, Report::Print(_));
                if self.last_was_block.replace(is_block).is_some_and(|was_block| was_block || is_block) {
                    writeln!(out)?;
                }
                write_text(report, self.style, out)
            }
        }
    }

    /// The contents of a file. Under `--format bfile`, a table's `.txt` is a b-file, as the OEIS names them.
    pub fn write_file(&self, report: &Report, extension: Extension, out: &mut dyn Write) -> io::Result<()> {
        let format = match (extension, report) {
            (Extension::Svg, Report::Plot(table)) => return Plot::new(table).scene().write_svg(out),
            (Extension::Png, Report::Plot(table)) => return Plot::new(table).scene().write_png(out),
            (Extension::Svg, Report::Dag(dag)) => return pictures::dag::write_svg(dag, out),
            (Extension::Dot, Report::Dag(dag)) => return pictures::dag::write_dot(dag, out),
            (Extension::Csv, _) => Format::Csv,
            (Extension::Json, _) => Format::Json,
            _ if self.format == Format::Bfile && self.admit(report).is_ok() => Format::Bfile,
            _ => Format::Text,
        };
        Printer::new(Style::default(), format).write(report, out)
    }
}

fn write_text(report: &Report, style: Style, out: &mut dyn Write) -> io::Result<()> {
    match report {
        Report::Print(values) => write_print(values, out),
        Report::Solve(solution) => positions::write_solution(solution, style, out),
        Report::Explain(explanation) => positions::write_explanation(explanation, style, out),
        Report::Table(table) => tables::write_text(table, style, out),
        Report::SolveLights(solution) => lights::write_solution(solution, style, out),
        Report::ExplainLights(explanation) => lights::write_explanation(explanation, style, out),
        Report::Plot(table) => Plot::new(table).write_text(style, out),
        Report::Pattern(pattern) => laws::write_pattern(pattern, style, out),
        Report::Proof(proof) => laws::write_proof(proof, style, out),
        Report::Dag(dag) => pictures::dag::write_text(dag, style, out),
        Report::Asserted { .. } => Ok(()),
    }
}

fn write_print(values: &[Value], out: &mut dyn Write) -> io::Result<()> {
    let pictures: Vec<Option<String>> = values.iter().map(drawn).collect();
    let bare = |value: &Value| if let Value::Str(text) = value { text.as_str().to_owned() } else { value.to_string() };
    if pictures.iter().flatten().any(|picture| picture.contains('\n')) {
        let cells = pictures.into_iter().zip(values).map(|(picture, value)| picture.unwrap_or_else(|| bare(value)));
        return layout::write_columns(&[cells.collect()], "", out);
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

pub fn describe_verified(Verified { game, checked, budget, complete }: &Verified) -> String {
    let reach = if *complete { "every reachable one, within" } else { "the small reachable ones that fit" };
    format!(
        "`reduce` in `{game}` agrees with plain search on {}: {reach} a budget of {budget} moves",
        counted(checked, "position")
    )
}

pub fn write_stats(stats: &Stats, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = vec![
        vec!["positions".to_owned(), stats.positions.to_string()],
        vec!["moves".to_owned(), stats.moves.to_string()],
        vec!["time".to_owned(), format!("{:.3} s", stats.elapsed.as_secs_f64())],
        vec!["memory".to_owned(), show_bytes(stats.peak_memory as u128)],
    ];
    rows.extend(
        stats.paths.iter().map(|(game, paths)| vec!["path".to_owned(), format!("{game}: {}", paths.join(", "))]),
    );
    layout::write_columns(&rows, "", out)
}
