//! Reads an edge list: each row that is no title or header is one edge.

use itertools::Itertools;

use super::columns::{Columns, is_number};
use super::cutter::{Cutter, FieldRow, Notation};
use super::{ParsedGraph, natural, refuse};
use crate::base::{Fallible, Limits, Problem, clip, counted};

/// A spreadsheet's error values are refused, because they would otherwise be read as comments or names.
const SPREADSHEET_ERRORS: [&str; 7] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"];
/// The first characters of unsupported formats, whose lines would otherwise be read as edges between names.
const OTHER_FORMATS: [(&str, &str); 7] = [
    ("%%MatrixMarket", "Matrix Market"),
    ("*vertices", "Pajek"),
    ("*network", "Pajek"),
    ("<?xml", "GraphML or GEXF"),
    ("<graphml", "GraphML"),
    ("graph [", "GML"),
    ("{\"", "JSON"),
];
const EDGE_HELP: &str = "write one edge a line, as two vertices with a space, a tab or a comma between them";

pub(super) fn read(original: &str, directed: bool, limits: &Limits) -> Fallible<ParsedGraph> {
    let text = &original.replace(['\u{a0}', '\u{202f}', '\u{2007}'], " ");
    refuse_foreign(text)?;
    let mut cutter = Cutter::new(text, directed, limits);
    let rows = cutter.rows()?;
    let Columns { rows: edges, ends, width, is_headed, declared, notes } = Columns::find(text, &rows)?;
    let mut written = ParsedGraph {
        declared,
        merges_decimals: true,
        notes: [cutter.notes, notes].concat(),
        ..ParsedGraph::default()
    };
    // Concatenated files repeat their header, so its later copies are skipped.
    let header = rows[..rows.len() - edges.len()].last().filter(|_| is_headed);
    let mut first_lines = Vec::new();
    for row in edges.iter().filter(|row| header.is_none_or(|header| header.fields != row.fields)) {
        limits.poll()?;
        if header.is_some_and(|header| is_unlike(header, row)) {
            let message = "this line is drawn as an edge, but the header above it stands over columns";
            return Err(refuse(text, row.line, message, "save the table as CSV; or put quotes round each name"));
        }
        match (row.notation, ends.map(|end| row.fields.get(end).filter(|name| !name.is_empty()))) {
            (Notation::Vertex, _) => _ = written.vertex(&row.fields[0]),
            (_, [Some(from), Some(to)]) if row.width() <= width && !from.ends_with(':') => written.edge(from, to),
            _ => return Err(not_an_edge(text, row, &edges[0])),
        }
        first_lines.resize(written.names.len(), row.line);
    }
    let is_sure_of_rows = is_headed || edges.iter().all(FieldRow::is_marked_as_edge);
    check_kinds(text, &mut written, &first_lines, is_sure_of_rows)?;
    written.notes.extend(doubtful_header(&written, edges).filter(|_| header.is_none()));
    written.notes.extend(doubtful_label(&written).filter(|_| edges.iter().all(FieldRow::is_marked_as_edge)));
    written
        .notes
        .extend(doubtful_dashes(&written).filter(|_| edges.iter().all(|row| row.notation == Notation::Blanks)));
    Ok(written)
}

/// Whether a row read as an arrow may really be blank-separated columns, like its header, with a dash in a name.
fn is_unlike(header: &FieldRow, row: &FieldRow) -> bool {
    let has_blanks = row.fields.iter().any(|field| field.contains(' '));
    header.notation == Notation::Blanks && row.notation == Notation::Drawn && has_blanks
}

fn refuse_foreign(text: &str) -> Fallible<()> {
    let lacks_value = |line: &str| line.split([',', ';', '\t']).any(|cell| SPREADSHEET_ERRORS.contains(&cell.trim()));
    if let Some((_, line)) = text.lines().zip(1..).find(|(line, _)| lacks_value(line)) {
        return Err(refuse(text, line, "this line holds a spreadsheet's error", "mend the cell, or delete its row"));
    }
    let Some((first, line)) = text.lines().map(str::trim).zip(1..).find(|(line, _)| !line.is_empty()) else {
        return Ok(());
    };
    let starts_with = |start: &str| first.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let format = match OTHER_FORMATS.iter().find(|(start, _)| starts_with(start)) {
        Some((_, format)) => format,
        // networkx puts three lines of comment above an adjacency list, and none above an edge list.
        None if text.lines().nth(1).is_some_and(|second| second.starts_with("# GMT ")) => "networkx's adjacency list",
        None if first == "{" && text.contains("\":") => "JSON",
        None => return Ok(()),
    };
    let help = "save the graph as an edge list, DOT or DIMACS; in networkx, use `write_edgelist`";
    Err(refuse(text, line, format!("this looks like {format}, which is not read"), help))
}

fn not_an_edge(text: &str, row: &FieldRow, first: &FieldRow) -> Problem {
    if row.fields[0].ends_with(':') {
        return refuse(text, row.line, "this looks like a list of neighbours, not an edge", EDGE_HELP);
    }
    let message = match row.filled().count() {
        2 => "an edge has two ends, but this line has them in other columns than the rest".to_owned(),
        count => format!("an edge has two ends, but this line has {}", counted(count, "field")),
    };
    let is_contest = first.notation == Notation::Blanks && first.filled().all(|field| natural(field).is_some());
    let help = match is_contest {
        true => format!("{EDGE_HELP}; a contest's header is read only above just the edges that it promises"),
        false => format!("{EDGE_HELP}; put quotes round a name that holds one of those"),
    };
    refuse(text, row.line, message, &help)
}

/// Refuses a few words among numbered vertices, since they are probably typos, titles or missing values.
fn check_kinds(text: &str, written: &mut ParsedGraph, first_lines: &[usize], is_sure_of_rows: bool) -> Fallible<()> {
    let (numbers, words): (Vec<usize>, Vec<usize>) =
        (0..written.names.len()).partition(|&place| is_number(&written.names[place]));
    let refuse_name = |place: usize, fault: &str, help: &str| {
        Err(refuse(text, first_lines[place], format!("`{}` {fault}", clip(&written.names[place], 40)), help))
    };
    let is_missing = |&&place: &&usize| {
        ["nan", "na", "n/a", "null", "none", "<na>"].contains(&&*written.names[place].to_lowercase())
    };
    match (&numbers[..], &words[..]) {
        ([], _) => Ok(()),
        (_, []) => match numbers.iter().find(|&&place| natural(&written.names[place]).is_none()) {
            Some(&odd) => refuse_name(odd, "cannot be a vertex", "vertices are natural numbers, or names"),
            None => Ok(()),
        },
        _ if let Some(&missing) = words.iter().find(is_missing) => {
            refuse_name(missing, "is a missing value", "fill it in, or delete its row")
        }
        _ if is_sure_of_rows && 4 * words.len() > written.names.len() => {
            written.notes.push(
                "some vertices are numbers and some are names, so all are numbered from 0 as they appear".to_owned(),
            );
            Ok(())
        }
        _ => refuse_name(
            numbers[0].max(words[0]),
            "mixes named and numbered vertices",
            "name all vertices or number all; start a title with `#`",
        ),
    }
}

/// Gives a note if the two names of the first edge never appear again, since they may be column headings.
fn doubtful_header(written: &ParsedGraph, rows: &[FieldRow]) -> Option<String> {
    let (&(first, second), rest) = written.edges.split_first().filter(|_| !rows[0].is_marked_as_edge())?;
    let is_apart = !rest.is_empty() && rest.iter().all(|&(u, v)| u.min(v) > second);
    let [first, second] = [first, second].map(|place| clip(&written.names[place], 40));
    (is_apart && !is_number(&first)).then(|| {
        format!("`{first}` and `{second}` are taken for an edge of the graph; if they are headings, start their line with `#`")
    })
}

/// Gives a note if both `b` and `b 5` are vertices, since the `5` may have been meant as a weight.
fn doubtful_label(written: &ParsedGraph) -> Option<String> {
    let stems = written.names.iter().filter_map(|name| Some((name.rsplit_once(' ')?.0, name))).collect_vec();
    let (stem, name) = stems.iter().find(|(stem, _)| written.places.contains_key(*stem))?;
    Some(format!("`{}` and `{}` are taken for two vertices; an edge can have no label", clip(name, 40), clip(stem, 40)))
}

/// Gives a note if every name has a dash in it, since `a-b b-c` may have been meant as two edges, like `1-2 2-3`.
fn doubtful_dashes(written: &ParsedGraph) -> Option<String> {
    let has_ends = |name: &String| {
        name.split('-').collect_tuple().is_some_and(|(from, to): (&str, &str)| !from.is_empty() && !to.is_empty())
    };
    let first = clip(written.names.first().filter(|_| written.names.iter().all(has_ends))?, 40);
    Some(format!("`{first}` is taken for one vertex; write an edge between names as `a -- b`"))
}
