//! Reads the DIMACS format: `c` for a comment, `p edge n m` for the size, and `e u v` for an edge among `1..n`.

use itertools::Itertools;

use super::{ParsedGraph, natural, refuse};
use crate::base::{Fallible, counted};

/// The words and the number of each line that is not a comment.
fn statements(text: &str) -> impl Iterator<Item = (Vec<&str>, usize)> {
    let is_statement = |(words, _): &(Vec<&str>, usize)| {
        words.first().is_some_and(|first| *first != "c" && !first.starts_with(['#', '%']))
    };
    text.lines().map(|line| line.split_whitespace().collect_vec()).zip(1..).filter(is_statement)
}

/// Reads the numbers of vertices and of edges from a `p` line.
fn size(words: &[&str]) -> Option<(i64, i64)> {
    if let ["p", _, vertices, edges] = words { natural(vertices).zip(natural(edges)) } else { None }
}

pub(super) fn is_dimacs(text: &str) -> bool {
    statements(text).next().is_some_and(|(words, _)| size(&words).is_some())
}

pub(super) fn read(text: &str, directed: bool) -> Fallible<ParsedGraph> {
    let (mut statements, mut written, mut has_weights) = (statements(text), ParsedGraph::default(), false);
    let (header, header_line) = statements.next().unwrap_or_default();
    if header.get(1).is_some_and(|kind| ["cnf", "wcnf", "sat"].contains(kind)) {
        return Err(refuse(
            text,
            header_line,
            "this DIMACS text is a formula, not a graph",
            "a graph starts `p edge n m`",
        ));
    }
    let (vertices, edges) = size(&header).unwrap_or_default();
    written.declared = 1..vertices.saturating_add(1);
    for (words, line) in statements {
        let (ends, rest) = match &words[..] {
            ["a", ..] if !directed => {
                return Err(refuse(text, line, "this edge is an arc", "read it with `digraph(…)`"));
            }
            ["e" | "a", from, to, rest @ ..] => ([from, to], rest),
            ["n" | "v" | "d" | "x", ..] => {
                has_weights = true;
                continue;
            }
            // The PACE challenges leave the `e` out.
            [from, to] if natural(from).is_some() => ([from, to], &[][..]),
            _ => {
                return Err(refuse(
                    text,
                    line,
                    "this is no line of a DIMACS graph",
                    "write `e u v` for an edge, and `c` before a comment",
                ));
            }
        };
        let [Some(from), Some(to)] = ends.map(|end| natural(end).filter(|end| written.declared.contains(end))) else {
            let message = format!("this edge leaves the vertices `1..{vertices}`");
            return Err(refuse(
                text,
                line,
                message,
                "DIMACS numbers the vertices from 1, up to the count on its `p` line",
            ));
        };
        written.edge(&from.to_string(), &to.to_string());
        has_weights |= !rest.is_empty();
    }
    // Some files list or count each edge in both directions.
    let found = written.edges.len() as i64;
    if edges != found && edges != 2 * found && edges != found / 2 {
        written.notes.push(format!("the graph's header promises {}, but the text has {found}", counted(edges, "edge")));
    }
    written.notes.extend(has_weights.then(|| "the graph's weights and other attributes are passed over".to_owned()));
    Ok(written)
}
