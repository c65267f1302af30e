//! Values as they are written in a program.

use std::fmt::{self, Display, Formatter, Write};

use itertools::Itertools;

use super::{Part, Position, Run, Value};
use crate::graph::Graph;

/// More copies than this are written `k * P`.
const MAX_WRITTEN_COPIES: u64 = 16;
const BRIEF_WIDTH: usize = 200;

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Value::Int(n) => write!(f, "{n}"),
            Value::Bool(b) => write!(f, "{b}"),
            Value::Pair(a, b) => write!(f, "({a}, {b})"),
            Value::Tuple(fields) => write!(f, "({})", fields.iter().format(", ")),
            Value::Str(text) => write_quoted(f, text.as_str()),
            Value::List(list) => write!(f, "[{}]", list.iter().format(", ")),
            Value::Set(set) => write!(f, "{{{}}}", set.iter().format(", ")),
            Value::Position(position) => position.fmt(f),
            Value::Board(board) => match board.size() {
                (rows, cols) if rows * cols == 0 => write!(f, "board({rows}, {cols})"),
                _ => write!(f, "board(\"{}\")", board.lines().format("/")),
            },
            Value::Graph(graph) => write_graph(f, graph),
        }
    }
}

fn lone_vertices(graph: &Graph) -> impl Iterator<Item = i64> {
    let joined: hashbrown::HashSet<i64> = graph.edges().flat_map(|(u, v)| [u, v]).collect();
    graph.vertices().filter(move |vertex| !joined.contains(vertex))
}

/// Each edge, and then each vertex that has none.
fn listed(graph: &Graph, line: &str) -> impl Iterator<Item = String> {
    let link = if graph.is_directed() { "->" } else { line };
    graph
        .edges()
        .map(move |(u, v)| format!("{u}{link}{v}"))
        .chain(lone_vertices(graph).map(|vertex| vertex.to_string()))
}

fn write_graph(f: &mut Formatter, graph: &Graph) -> fmt::Result {
    let (name, edges) =
        (if graph.is_directed() { "digraph" } else { "graph" }, graph.edges().map(Value::from).format(", "));
    if lone_vertices(graph).next().is_none() {
        write!(f, "{name}([{edges}])")
    } else if graph.vertices().eq(0..graph.len() as i64) {
        write!(f, "{name}({}, [{edges}])", graph.len())
    } else {
        write!(f, "{name}(\"{name} {{ {} }}\")", listed(graph, "--").format("; "))
    }
}

/// The picture of a value that `print` draws rather than writes.
pub fn drawn(value: &Value) -> Option<String> {
    match value {
        Value::Board(board) => Some(board.lines().join("\n")),
        Value::Graph(graph) => Some(listed(graph, "-").join(" ")),
        _ => None,
    }
    .filter(|picture| !picture.trim().is_empty())
}

fn write_quoted(f: &mut Formatter, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            '"' | '\\' => write!(f, "\\{character}")?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}

impl Display for Part {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}({})", self.game.name, self.arguments.iter().format(", "))
    }
}

impl Display for Run {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.copies > MAX_WRITTEN_COPIES {
            return write!(f, "{} * {}", self.copies, self.part);
        }
        write!(f, "{}", std::iter::repeat_n(&self.part, self.copies as usize).format(" + "))
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.runs().is_empty() { f.write_str("zero") } else { write!(f, "{}", self.runs().iter().format(" + ")) }
    }
}

/// The start of a value's text, for a message. It takes no longer for a range of 10^18 members.
pub fn brief(value: &impl Display) -> String {
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            if self.0.len() > 4 * BRIEF_WIDTH { Err(fmt::Error) } else { Ok(()) }
        }
    }

    let mut text = Bounded(String::new());
    let _ = write!(text, "{value}");
    crate::problem::clip(&text.0, BRIEF_WIDTH)
}
