//! The move graph as text, and as DOT.

use std::io::{self, Write};

use itertools::Itertools;

use super::palette::{BLUE, LOST_BOX, hex};
use crate::base::{clip, counted};
use crate::engine::results::{Dag, DagNode, Outcome};
use crate::language::value::brief;
use crate::report::layout::{pad_right, width, write_columns};
use crate::report::{Style, drawings};

/// A larger drawing would crowd the graph.
const MAX_LABEL_BYTES: usize = 400;

pub(super) fn caption(dag: &Dag) -> String {
    let size = counted(dag.nodes.len(), "position");
    let cut = if dag.is_cut() { format!("Cut to the nearest {size}; … marks those with more moves") } else { size };
    format!("{cut} ({}).", dag.convention)
}

pub(super) fn value_of(node: &DagNode) -> String {
    let outcome = match node.outcome {
        Outcome::Win => "",
        Outcome::Loss => ", lost",
        Outcome::Draw => ", drawn",
    };
    format!("value {}{outcome}{}", node.valuation, if node.is_cut { " …" } else { "" })
}

/// Returns a node's label: a small drawing or else the position's text, and then its value.
fn lines_of(node: &DagNode, dag: &Dag) -> Vec<String> {
    let drawing = drawings::as_it_looks(&node.position, &dag.shown).filter(|drawing| drawing.len() < MAX_LABEL_BYTES);
    let text = drawing.unwrap_or_else(|| clip(&brief(&node.position), 60));
    // Graphviz centres each line, so those of a drawing must be equally long.
    let longest = text.lines().map(width).max().unwrap_or(0);
    text.lines().map(|line| pad_right(line, longest)).chain([value_of(node)]).collect()
}

pub fn write_text(dag: &Dag, style: Style, out: &mut dyn Write) -> io::Result<()> {
    for node in &dag.nodes {
        let value = if node.outcome == Outcome::Loss { style.bad(&value_of(node)) } else { value_of(node) };
        writeln!(out, "{}  {value}", style.bold(&brief(&node.position)))?;
        if let Some(drawing) = drawings::as_shown(&node.position, &dag.shown) {
            write_columns(&[vec![drawing]], "  ", out)?;
        }
        let rows = node.edges.iter().map(|edge| {
            vec![
                edge.label.clone(),
                "->".to_owned(),
                brief(&dag.nodes[edge.to].position),
                style.good(if edge.wins { "wins" } else { "" }),
            ]
        });
        write_columns(&rows.collect_vec(), "    ", out)?;
    }
    writeln!(out, "{}", caption(dag))
}

pub fn write_dot(dag: &Dag, out: &mut dyn Write) -> io::Result<()> {
    // Graphviz reads entities and backslash codes even in a quoted label.
    let quoted = |text: &str| {
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    };
    writeln!(
        out,
        "digraph moves {{\n  label=\"{}\";\n  node [shape=box, fontname=\"monospace\"];",
        quoted(&caption(dag))
    )?;
    for (index, node) in dag.nodes.iter().enumerate() {
        let lost = if node.outcome == Outcome::Loss {
            format!(", style=filled, fillcolor=\"{}\", penwidth=2", hex(LOST_BOX))
        } else {
            String::new()
        };
        writeln!(
            out,
            "  n{index} [label=\"{}\"{lost}];",
            lines_of(node, dag).iter().map(|line| quoted(line)).format("\\n")
        )?;
        for edge in &node.edges {
            let wins = if edge.wins { format!(", color=\"{}\", penwidth=2", hex(BLUE)) } else { String::new() };
            writeln!(out, "  n{index} -> n{} [label=\"{}\"{wins}];", edge.to, quoted(&edge.label))?;
        }
    }
    writeln!(out, "}}")
}
