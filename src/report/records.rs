//! Results as rows: CSV, and the b-files of the OEIS.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::engine::results::{Cell, Report, Table};
use crate::lights::Verdict;
use crate::problem::{Fallible, Problem};
use crate::value::Value;

/// A spreadsheet would run a field that starts like a formula; an apostrophe keeps it text.
fn inert(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

fn field(value: &Value) -> String {
    if let Value::Str(text) = value { inert(text.as_str()).into_owned() } else { value.to_string() }
}

/// `last_header` is the header that the stream is under, which is not repeated.
pub(super) fn write_csv(report: &Report, last_header: &mut Vec<String>, out: &mut dyn Write) -> io::Result<()> {
    let strings = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
    let (header, rows): (Vec<String>, Box<dyn Iterator<Item = Vec<String>>>) = match report {
        Report::Asserted { .. } => return Ok(()),
        Report::Print(values) => (Vec::new(), Box::new([values.iter().map(field).collect()].into_iter())),
        Report::Table(table) | Report::Plot(table) => {
            let cell = |cell: &Cell| if let Cell::Value(value) = cell { field(value) } else { cell.to_string() };
            let headings = table.headings.iter().map(|heading| inert(heading).into_owned()).collect();
            (headings, Box::new(table.rows().map(move |row| row.iter().map(cell).collect())))
        }
        Report::Solve(solution) | Report::Explain(crate::engine::results::Explanation { solution, .. }) => {
            let first = solution.winning_moves.first().map_or_else(String::new, |played| played.after.to_string());
            let outcome = format!("{:?}", solution.outcome).to_lowercase();
            let row = vec![solution.position.to_string(), solution.valuation.to_string(), outcome, first];
            (strings(&["position", "value", "outcome", "winning_move"]), Box::new([row].into_iter()))
        }
        Report::SolveLights(solution)
        | Report::ExplainLights(crate::engine::results::LightsExplanation { solution, .. }) => {
            let (name, digits) = match &solution.verdict {
                Verdict::Solvable(minimum) => ("presses", &minimum.presses),
                Verdict::Unsolvable(weights) => ("certificate", weights),
            };
            (
                strings(&["number", name]),
                Box::new(digits.iter().enumerate().map(|(number, digit)| vec![number.to_string(), digit.to_string()])),
            )
        }
        Report::Proof(proof) => (
            strings(&["claim", "proved"]),
            Box::new([vec![inert(&proof.claim).into_owned(), "true".to_owned()]].into_iter()),
        ),
        Report::Pattern(pattern) => {
            let rows = pattern.findings.iter().map(|finding| {
                let (code, proved) = (
                    super::laws::definition(pattern, finding),
                    matches!(finding.evidence, crate::engine::results::Evidence::Proved(_)),
                );
                vec![
                    inert(&pattern.subject).into_owned(),
                    finding.description.clone(),
                    code.unwrap_or_default(),
                    proved.to_string(),
                ]
            });
            (strings(&["subject", "law", "code", "proved"]), Box::new(rows))
        }
        Report::Dag(dag) => {
            let name = |index: usize| dag.nodes[index].position.to_string();
            let rows = dag.nodes.iter().enumerate().flat_map(move |(from, node)| {
                node.edges
                    .iter()
                    .map(move |edge| vec![name(from), edge.label.clone(), name(edge.to), edge.wins.to_string()])
            });
            (strings(&["from", "move", "to", "winning"]), Box::new(rows))
        }
    };
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(out);
    let as_io = |error: csv::Error| {
        if let csv::ErrorKind::Io(error) = error.into_kind() { error } else { io::ErrorKind::InvalidData.into() }
    };
    if std::mem::replace(last_header, header) != *last_header && !last_header.is_empty() {
        writer.write_record(&*last_header).map_err(as_io)?;
    }
    rows.into_iter().try_for_each(|row| writer.write_record(row)).map_err(as_io)?;
    writer.flush()
}

/// The index and the term of each line of a b-file.
pub(super) fn sequence(report: &Report) -> Fallible<Vec<(i64, i64)>> {
    let term = |row: &[Cell]| match row {
        [Cell::Value(Value::Int(n)), Cell::Value(term @ (Value::Int(_) | Value::Bool(_)))] => Some((*n, term.scalar())),
        _ => None,
    };
    let of_table = |table: &Table| table.rows().map(term).collect::<Option<Vec<_>>>();
    let terms = match report {
        Report::Asserted { .. } => Some(Vec::new()),
        Report::Table(table) | Report::Plot(table) => of_table(table),
        Report::Print(values) => match &values[..] {
            [Value::Int(n), Value::Int(term)] => Some(vec![(*n, *term)]),
            _ => None,
        },
        _ => None,
    };
    terms.ok_or_else(|| {
        Problem::mistake(format!("this `{}` does not fit a b-file, which has one int for each index", report.command()))
            .help("write `table value for n in …`, with one variable and one value; or use `--format csv`")
    })
}
