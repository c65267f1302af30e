//! Results as rows: CSV, and the b-files of the OEIS.

use std::borrow::Cow;
use std::io::{self, Write};

use itertools::{Either, Itertools};

use super::lights::solution_count;
use super::packs;
use crate::base::{Fallible, Limits, Place, Problem};
use crate::engine::results::{Finding, Level, LightsSolution, Panel, Report, TableCell};
use crate::language::value::{Value, spelled_rows, written};
use crate::math::laws::code::LawFunction;
use crate::math::lights::Solvability;

/// A spreadsheet would run a field that starts like a formula; an apostrophe keeps it text.
fn escape_formula(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

fn field(value: &Value, limits: &Limits) -> Fallible<String> {
    if let Value::Str(text) = value { written(&escape_formula(text.as_str()), limits) } else { written(value, limits) }
}

type Rows<'a> = Box<dyn Iterator<Item = Fallible<Vec<String>>> + 'a>;

/// Adds a column for the `reduce` rules that the rows rest on, if there are any.
fn assuming<'a>(reduces: &[Place], mut header: Vec<String>, mut rows: Vec<Vec<String>>) -> (Vec<String>, Rows<'a>) {
    if !reduces.is_empty() {
        header.push("assumes".to_owned());
        rows.iter_mut().for_each(|row| row.push(escape_formula(&reduces.iter().join(" ")).into_owned()));
    }
    (header, Box::new(rows.into_iter().map(Ok)))
}

fn level_row(level: &Level, solution: &LightsSolution, limits: &Limits) -> Fallible<Vec<String>> {
    let (lights, is_solvable) = (&solution.lights, solution.minimum().is_some());
    let board = lights.wiring.layout().map(|layout| written(&spelled_rows(lights, layout, "/"), limits));
    Ok(vec![
        escape_formula(level.title.as_deref().unwrap_or("")).into_owned(),
        board.transpose()?.unwrap_or_default(),
        is_solvable.to_string(),
        solution.fewest().iter().join(""),
        solution_count(solution),
        escape_formula(&packs::place(level)).into_owned(),
    ])
}

/// Writes a report as CSV. Its header is left out if it equals `last_header`, the header of the previous report.
pub(super) fn write_csv(
    report: &Report,
    last_header: &mut Vec<String>,
    limits: &Limits,
    out: &mut dyn Write,
) -> io::Result<()> {
    let strings = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
    let (header, rows): (Vec<String>, Rows) = match report {
        Report::Asserted { .. } | Report::Walnut(_) | Report::PackSummary(_) => return Ok(()),
        Report::Print(values) => {
            (Vec::new(), Box::new([values.iter().map(|value| field(value, limits)).collect()].into_iter()))
        }
        Report::Table(table) | Report::Plot(table) => {
            let cell = |cell: &TableCell| {
                if let TableCell::Value(value) = cell { field(value, limits) } else { Ok(cell.to_string()) }
            };
            let headings = table.headings.iter().map(|heading| escape_formula(heading).into_owned()).collect();
            (headings, Box::new(table.rows().map(move |row| row.iter().map(cell).collect())))
        }
        Report::Solve(solution) | Report::Explain(crate::engine::results::Explanation { solution, .. }) => {
            let first = solution.winning_moves.first().map_or_else(String::new, |played| played.after.to_string());
            let outcome = format!("{:?}", solution.outcome).to_lowercase();
            let row = vec![
                solution.position.to_string(),
                solution.valuation.iter().map(ToString::to_string).collect(),
                outcome,
                first,
            ];
            (strings(&["position", "value", "outcome", "winning_move"]), Box::new([Ok(row)].into_iter()))
        }
        Report::SolveLights(solution)
        | Report::ExplainLights(crate::engine::results::LightsExplanation { solution, .. }) => {
            let (name, digits) = match &solution.verdict {
                Solvability::Solvable(minimum) => ("presses", &minimum.presses),
                Solvability::Unsolvable(weights) => ("certificate", weights),
            };
            (
                strings(&["number", name]),
                Box::new(
                    digits.iter().enumerate().map(|(number, digit)| Ok(vec![number.to_string(), digit.to_string()])),
                ),
            )
        }
        Report::Level(level) => {
            let header = strings(&["title", "board", "solvable", "fewest", "solutions", "place"]);
            (header, Box::new(level.solution.iter().map(|solution| level_row(level, solution, limits))))
        }
        Report::Sheet(sheet) => {
            let headings = sheet.headings.iter().map(|heading| escape_formula(heading).into_owned());
            let row = |panel: &Panel| {
                panel.labels.iter().chain([&panel.figure.value()]).map(|value| field(value, limits)).collect()
            };
            (headings.chain(["figure".to_owned()]).collect(), Box::new(sheet.panels.iter().map(row)))
        }
        Report::Proof(proof) => {
            let row = vec![escape_formula(&proof.claim).into_owned(), "true".to_owned()];
            assuming(&proof.assumes, strings(&["claim", "proved"]), vec![row])
        }
        Report::Pattern(pattern) => {
            let row = |Finding { shape, code, evidence, .. }: &Finding| {
                let (subject, proved) = (escape_formula(&pattern.subject).into_owned(), evidence.is_proof());
                vec![subject, shape.to_string(), code.iter().map(LawFunction::pasted).collect(), proved.to_string()]
            };
            let header = strings(&["subject", "law", "code", "proved"]);
            assuming(&pattern.assumes, header, pattern.findings.iter().map(row).collect())
        }
        Report::Dag(dag) => {
            let name = |index: usize| dag.nodes[index].position.to_string();
            let rows = dag.nodes.iter().enumerate().flat_map(move |(from, node)| {
                node.edges
                    .iter()
                    .map(move |edge| vec![name(from), edge.label.clone(), name(edge.to), edge.wins.to_string()])
            });
            (strings(&["from", "move", "to", "winning"]), Box::new(rows.map(Ok)))
        }
    };
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(out);
    let as_io = |error: csv::Error| {
        if let csv::ErrorKind::Io(error) = error.into_kind() { error } else { io::ErrorKind::InvalidData.into() }
    };
    if std::mem::replace(last_header, header) != *last_header && !last_header.is_empty() {
        writer.write_record(&*last_header).map_err(as_io)?;
    }
    rows.into_iter().try_for_each(|row| writer.write_record(row?).map_err(as_io))?;
    writer.flush()
}

/// The index and the term of each line of a b-file.
pub(super) fn sequence(report: &Report) -> Fallible<impl Iterator<Item = (i64, i64)>> {
    let term = |row: &[TableCell]| match row {
        [TableCell::Value(Value::Int(n)), TableCell::Value(term @ (Value::Int(_) | Value::Bool(_)))] => {
            Some((*n, term.scalar()))
        }
        _ => None,
    };
    let terms = match report {
        Report::Asserted { .. } => Some(Either::Left(None.into_iter())),
        Report::Table(table) | Report::Plot(table) if table.rows().all(|row| term(row).is_some()) => {
            Some(Either::Right(table.rows().filter_map(term)))
        }
        Report::Print(values) if let [Value::Int(n), Value::Int(term)] = values[..] => {
            Some(Either::Left(Some((n, term)).into_iter()))
        }
        _ => None,
    };
    terms.ok_or_else(|| {
        Problem::mistake(format!("this `{}` does not fit a b-file, which has one int for each index", report.command()))
            .help("write `table value for n in …`, with one variable and one value; or use `--format csv`")
    })
}
