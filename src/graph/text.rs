//! Reads graphs from edge lists and graph6, and tells those from DOT.

use hashbrown::HashMap;
use itertools::Itertools;

use super::{Edge, Graph, dot};
use crate::limits::Limits;
use crate::problem::{Fallible, Problem, clip, counted};

/// The first two words of a header row above named vertices.
const HEADERS: [[&str; 2]; 9] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["source", "destination"],
    ["tail", "head"],
    ["node1", "node2"],
    ["vertex1", "vertex2"],
    ["parent", "child"],
    ["node_1", "node_2"],
];
/// They would pass for comments or names.
const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"];
const EDGE_HELP: &str = "write one edge a line, as two vertices with a space, a tab or a comma between them";

/// The vertices and edges of a text, as they are written, each with its line.
#[derive(Default)]
pub(super) struct Written<'a> {
    pub vertices: Vec<(&'a str, usize)>,
    /// Indexes into `vertices`.
    pub edges: Vec<(usize, usize)>,
}

pub(super) fn on_line(problem: Problem, text: &str, number: usize) -> Problem {
    problem.on_line(number, text.lines().nth(number - 1).unwrap_or(""))
}

/// Also tells how the first line was taken, where it could be either a header or an edge.
pub fn read(text: &str, directed: bool, limits: &Limits) -> Fallible<(Graph, Option<String>)> {
    limits.reserve(text.len(), 32)?;
    let is_dot = dot::is_dot(text);
    let (written, declared) =
        if is_dot { (dot::read(text, directed, limits)?, 0..0) } else { edge_list(text, directed)? };
    limits.reserve(declared.end, 48)?;
    let numbers: Vec<i64> =
        written.vertices.iter().map(|(name, _)| natural(name)).collect::<Option<_>>().unwrap_or_else(|| {
            let mut known = HashMap::new();
            let number = |(name, _): &(&'_ str, usize)| {
                let next = known.len() as i64;
                *known.entry(name.to_string()).or_insert(next)
            };
            written.vertices.iter().map(number).collect()
        });
    let edges: Vec<Edge> = written.edges.iter().map(|&(u, v)| (numbers[u], numbers[v])).collect();
    let could_be_edge =
        !declared.is_empty() && declared.contains(&(edges.len() as i64)) && (1..=64).contains(&edges.len());
    let note = could_be_edge.then(|| {
        let (vertices, edges) = (counted(declared.end - declared.start, "vertex"), counted(edges.len(), "edge"));
        format!("the graph's first line is taken for its size, {vertices} and {edges}; if it is an edge, write it with a comma")
    });
    let note = note.or_else(|| (!is_dot).then(|| doubtful_header(&written.vertices)).flatten());
    let is_empty = written.vertices.is_empty() && declared.is_empty();
    let note = note.or_else(|| is_empty.then(|| "the graph's text has no vertex and no edge".to_owned()));
    Graph::new(directed, numbers.iter().copied().chain(declared), &edges)
        .map(|graph| (graph, note))
        .map_err(|(place, problem)| on_line(problem, text, written.vertices[written.edges[place].1].1))
}

/// Two names that never come again may be the headings of the columns.
fn doubtful_header(vertices: &[(&str, usize)]) -> Option<String> {
    let [(first, _), (second, _), rest @ ..] = vertices else { return None };
    let is_apart = natural(first).is_none() && !rest.iter().any(|(name, _)| name == first || name == second);
    (is_apart && !rest.iter().map(|(name, _)| name).all_unique()).then(|| {
        let (first, second) = (clip(first, 40), clip(second, 40));
        format!("`{first}` and `{second}` are taken for an edge of the graph; if they are headings, start their line with `#`")
    })
}

fn natural(word: &str) -> Option<i64> {
    // A data frame writes whole numbers so, once its column has had a gap.
    let word = word.strip_suffix(".0").unwrap_or(word);
    word.bytes().all(|byte| byte.is_ascii_digit()).then(|| word.parse().ok()).flatten()
}

fn fields(line: &str) -> Vec<&str> {
    // Excel's hint at the separator, and the fence around a block that was copied from Markdown.
    if (line.starts_with("sep=") && line.len() == 5) || line.starts_with("```") {
        return Vec::new();
    }
    let line = ["#", "%", "//"].into_iter().fold(line, |line, mark| match line.find(mark) {
        Some(at) if at == 0 || line[..at].ends_with(char::is_whitespace) => &line[..at],
        _ => line,
    });
    // NetworkX ends each line with its edge's attributes.
    let line = line.trim().trim_end_matches("{}");
    let outside_quotes = || {
        let mut quoted = false;
        move |c: char| {
            quoted ^= c == '"';
            !quoted
        }
    };
    let split = |is_mark: fn(char) -> bool| {
        let mut outside = outside_quotes();
        line.split(move |c| outside(c) && is_mark(c)).collect_vec()
    };
    let arrow = ["->", "--", "→"].into_iter().find(|arrow| line.contains(arrow));
    let mut fields = arrow.map_or_else(|| split(|c| ",;\t|".contains(c)), |arrow| line.split(arrow).collect());
    let tidy = |fields: &mut Vec<&str>| {
        fields
            .iter_mut()
            .for_each(|field| *field = field.trim_matches(|c: char| c.is_whitespace() || "\"(),;".contains(c)));
        fields.retain(|field| !field.is_empty());
    };
    tidy(&mut fields);
    if fields.len() == 1 && !line.contains([',', ';']) {
        fields = split(char::is_whitespace);
        fields.retain(|&field| field != "-");
        tidy(&mut fields);
    }
    match fields[..] {
        [pair]
            if let Some((u, v)) = pair.split_once('-')
                && natural(u).and(natural(v)).is_some() =>
        {
            vec![u, v]
        }
        _ => fields,
    }
}

/// A line such as `0-1 1-2`, as `print` writes a graph, holds several edges; any other holds one.
fn edges_on(line: &str) -> Vec<&str> {
    let is_edge = |word: &str| {
        word.split_once('-').is_some_and(|(u, v)| natural(u).and(natural(v.trim_start_matches(['-', '>']))).is_some())
    };
    if line.split_whitespace().next().is_some_and(is_edge) && !line.contains(['#', '%', '/']) {
        line.split_whitespace().collect()
    } else {
        vec![line]
    }
}

/// Also gives the vertices that a contest's first line declares.
fn edge_list(text: &str, directed: bool) -> Fallible<(Written<'_>, std::ops::Range<i64>)> {
    let refuse = |line: usize, message: String, help: &str| on_line(Problem::mistake(message).help(help), text, line);
    let lacks_value = |line: &str| line.split([',', ';', '\t']).any(|cell| SPREADSHEET_ERRORS.contains(&cell.trim()));
    if let Some((_, line)) = text.lines().zip(1..).find(|(line, _)| lacks_value(line)) {
        return Err(refuse(
            line,
            "this line holds a spreadsheet's error".to_owned(),
            "mend the cell, or delete its row",
        ));
    }
    let rows_of = |(line, number)| edges_on(line).into_iter().map(move |edge| (fields(edge), number));
    let all: Vec<(Vec<&str>, usize)> =
        text.lines().zip(1..).flat_map(rows_of).filter(|(fields, _)| !fields.is_empty()).collect();
    let mut rows = &all[..];
    let is_number = |word: &&str| word.parse::<f64>().is_ok() && !word.starts_with(char::is_alphabetic);
    let is_numbered = |rows: &[(Vec<&str>, usize)]| rows.iter().all(|(fields, _)| fields.iter().all(is_number));
    if let [(first, _), rest @ ..] = rows {
        let is_named_later = |word: &&str| rest.iter().any(|(fields, _)| fields.contains(word));
        let is_usual = HEADERS
            .iter()
            .any(|header| header.iter().zip(first).filter(|(a, b)| a.eq_ignore_ascii_case(b)).count() == 2);
        if (is_usual && !first.iter().any(is_named_later))
            || (!rest.is_empty() && is_numbered(rest) && !first.iter().any(is_number))
        {
            rows = rest;
        }
    }
    // A contest parts its numbers by blanks alone.
    let is_bare = |&(_, line): &(Vec<&str>, usize)| {
        text.lines()
            .nth(line - 1)
            .is_some_and(|line| !line.split('#').next().unwrap_or("").contains([',', ';', '-', '→', '|']))
    };
    let declared = contest_vertices(rows).filter(|_| is_bare(&rows[0])).inspect(|_| rows = &rows[1..]).unwrap_or(0..0);
    let mut written = Written::default();
    let numbered = rows.first().is_some_and(|(fields, _)| fields.iter().any(is_number));
    for (fields, line) in rows {
        if fields.len() != 2 {
            let help =
                if fields.len() == 3 { "a graph has no weights: keep the first two columns only" } else { EDGE_HELP };
            return Err(refuse(
                *line,
                format!("an edge has two ends, but this line has {}", counted(fields.len(), "field")),
                help,
            ));
        }
        if let Some(odd) = fields.iter().find(|word| is_number(word) != numbered) {
            let help = "name all vertices or number all; start a title with `#`";
            return Err(refuse(*line, format!("`{}` mixes named and numbered vertices", clip(odd, 40)), help));
        }
        if let Some(odd) = fields.iter().find(|word| numbered && natural(word).is_none()) {
            return Err(refuse(
                *line,
                format!("{} cannot be a vertex", clip(odd, 40)),
                "vertices are natural numbers, or names",
            ));
        }
        if fields[0].ends_with(':') {
            return Err(refuse(*line, "this looks like a list of neighbours, not an edge".to_owned(), EDGE_HELP));
        }
        written.edges.push((written.vertices.len(), written.vertices.len() + 1));
        written.vertices.extend(fields.iter().map(|&name| (name, *line)));
    }
    let arrow =
        text.lines().zip(1..).find(|(line, _)| (line.contains("->") || line.contains('→')) && !fields(line).is_empty());
    match arrow.filter(|(line, _)| !directed && !line.contains(['#', '%'])) {
        Some((_, line)) => Err(refuse(line, "this edge is an arrow".to_owned(), "read it with `digraph(…)`")),
        None => Ok((written, declared)),
    }
}

/// The vertices of `n m`, or of a lone `n`, if just m edges follow and all their ends fit. They run from 1, unless 0 is one.
fn contest_vertices(rows: &[(Vec<&str>, usize)]) -> Option<std::ops::Range<i64>> {
    let ((first, _), edges) = rows.split_first()?;
    let count = match first[..] {
        [n] => natural(n)?,
        [n, m] if natural(m)? == edges.len() as i64 => natural(n)?,
        _ => return None,
    };
    let ends: Vec<i64> =
        edges.iter().flat_map(|(fields, _)| fields.iter().take(2)).map(|word| natural(word)).collect::<Option<_>>()?;
    let start = i64::from(!ends.contains(&0));
    let vertices = start..count.checked_add(start)?;
    ends.iter().all(|end| vertices.contains(end)).then_some(vertices)
}

/// Brendan McKay's graph6: the number of vertices, and then the upper triangle by columns, six bits a character.
pub fn read_graph6(text: &str, limits: &Limits) -> Fallible<Graph> {
    let lines: Vec<(&str, usize)> = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty()).collect();
    let refuse = |line: usize, message: String, help: &str| on_line(Problem::mistake(message).help(help), text, line);
    let (code, line) = match lines[..] {
        [(code, line)] => (code.trim_start_matches(">>graph6<<"), line),
        [] => return Err(Problem::mistake("there is no graph6 code here").help("a code looks like \"IheA@GUAo\"")),
        [_, (_, line), ..] => {
            return Err(refuse(
                line,
                "this is a second graph".to_owned(),
                "write `[graph6(code) for code in lines(text)]`",
            ));
        }
    };
    if let Some(odd) = code.chars().find(|c| !('?'..='~').contains(c)) {
        let help =
            "its characters run from `?` to `~`; sparse6 and digraph6, which start with `:` and `&`, are not read";
        return Err(refuse(line, format!("`{odd}` cannot stand in graph6"), help));
    }
    let digits: Vec<u8> = code.bytes().map(|byte| byte - b'?').collect();
    let size = match digits[..] {
        [63, 63, ..] => 2..8,
        [63, ..] => 1..4,
        _ => 0..1,
    };
    let count =
        digits.get(size.clone()).map(|size| size.iter().fold(0, |count, &digit| count << 6 | u128::from(digit)));
    let Some(count) =
        count.filter(|&count| (count * count.saturating_sub(1) / 2).div_ceil(6) == (digits.len() - size.end) as u128)
    else {
        return Err(refuse(
            line,
            "this graph6 code has the wrong length for its number of vertices".to_owned(),
            "check that it was copied whole",
        ));
    };
    limits.reserve(digits.len(), 6 * 32)?;
    let pairs = (0..count as i64).flat_map(|v| (0..v).map(move |u| (u, v)));
    let bits = digits[size.end..].iter().flat_map(|digit| (0..6).rev().map(move |bit| digit >> bit & 1 == 1));
    Ok(Graph::numbered(
        false,
        count as usize,
        &pairs.zip(bits).filter_map(|(edge, there)| there.then_some(edge)).collect_vec(),
    ))
}
