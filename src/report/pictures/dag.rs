//! The move graph as text, as DOT, and as an SVG that needs no Graphviz.

use std::fmt::Write as _;
use std::io::{self, Write};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::scene::{Anchor, LETTER, LOST, Pixel, escaped, hex, svg_start, svg_text};
use crate::base::{clip, counted};
use crate::engine::results::{Dag, DagNode, Outcome};
use crate::language::value::{Value, brief, picture};
use crate::report::Style;
use crate::report::layout::write_columns;

const LOST_FILL: &str = "#fde0dd";
const WINNING: &str = "#1a9641";
const LINE: i32 = 16;

fn caption(dag: &Dag) -> String {
    let size = counted(dag.nodes.len(), "position");
    let cut = if dag.is_cut() { format!("Cut to the nearest {size}; … marks those with more moves") } else { size };
    format!("{cut} ({}).", dag.convention)
}

fn value_of(node: &DagNode) -> String {
    let outcome = match node.outcome {
        Outcome::Win => "",
        Outcome::Loss => ", lost",
        Outcome::Draw => ", drawn",
    };
    format!("value {}{outcome}{}", node.valuation, if node.is_cut { " …" } else { "" })
}

/// Returns a node's label: a picture if the position is one small board, or else its text, and then its value.
fn lines_of(node: &DagNode) -> Vec<String> {
    let picture = node.position.only_part().and_then(|part| match &part.arguments[..] {
        [board @ (Value::Board(_) | Value::Lights(_) | Value::Pebbles(_))] => {
            picture(board).filter(|picture| picture.len() < 200)
        }
        _ => None,
    });
    picture
        .unwrap_or_else(|| clip(&brief(&node.position), 60))
        .lines()
        .map(str::to_owned)
        .chain([value_of(node)])
        .collect()
}

pub fn write_text(dag: &Dag, style: Style, out: &mut dyn Write) -> io::Result<()> {
    for node in &dag.nodes {
        let value = if node.outcome == Outcome::Loss { style.bad(&value_of(node)) } else { value_of(node) };
        writeln!(out, "{}  {value}", style.bold(&brief(&node.position)))?;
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
            format!(", style=filled, fillcolor=\"{LOST_FILL}\"")
        } else {
            String::new()
        };
        writeln!(
            out,
            "  n{index} [label=\"{}\"{lost}];",
            lines_of(node).iter().map(|line| quoted(line)).format("\\n")
        )?;
        for edge in &node.edges {
            let wins = if edge.wins { format!(", color=\"{WINNING}\", penwidth=2") } else { String::new() };
            writeln!(out, "  n{index} -> n{} [label=\"{}\"{wins}];", edge.to, quoted(&edge.label))?;
        }
    }
    writeln!(out, "}}")
}

/// Sorts the nodes into rows. Each position lies below all that lead to it, except where a move closes a cycle.
/// Within a row, the nodes are ordered by the mean place of their parents.
fn layers(dag: &Dag) -> Vec<Vec<usize>> {
    fn finish(dag: &Dag, node: usize, seen: &mut [bool], order: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[node], true) {
            dag.nodes[node].edges.iter().for_each(|edge| finish(dag, edge.to, seen, order));
            order.push(node);
        }
    }
    let (count, mut order) = (dag.nodes.len(), Vec::new());
    finish(dag, 0, &mut vec![false; count], &mut order);
    let (mut depth, mut parents, mut placed) = (vec![0; count], vec![Vec::new(); count], vec![false; count]);
    for &node in order.iter().rev() {
        placed[node] = true;
        for edge in dag.nodes[node].edges.iter().filter(|edge| !placed[edge.to]) {
            depth[edge.to] = depth[edge.to].max(depth[node] + 1);
            parents[edge.to].push(node);
        }
    }
    let mut across = vec![0.0; count];
    let layer = |level: usize| {
        let centre = |node: &usize| {
            parents[*node].iter().map(|&parent| across[parent]).sum::<f64>() / parents[*node].len().max(1) as f64
        };
        let row = (0..count)
            .filter(|&node| depth[node] == level)
            .sorted_by(|a, b| centre(a).total_cmp(&centre(b)))
            .collect_vec();
        row.iter().enumerate().for_each(|(place, &node)| across[node] = place as f64 - row.len() as f64 / 2.0);
        row
    };
    (0..=depth.iter().copied().max().unwrap_or(0)).map(layer).collect()
}

pub fn write_svg(dag: &Dag, out: &mut dyn Write) -> io::Result<()> {
    let (layers, labels) = (layers(dag), dag.nodes.iter().map(lines_of).collect_vec());
    let half_width =
        |node: usize| LETTER * labels[node].iter().map(|line| line.width() as i32).max().unwrap_or(0) / 2 + 8;
    let half_height = LINE * labels.iter().map(Vec::len).max().unwrap_or(0) as i32 / 2 + 4;
    let (pitch, row_width) =
        (2 * half_height + 44, |row: &Vec<usize>| row.iter().map(|&node| 2 * half_width(node) + 24).sum::<i32>());
    let bulge = |rows: i32| 90 + 26 * rows.abs().min(12);
    let legend = "Red: lost for the player to move. Green: a winning move.";
    let width = (layers.iter().map(row_width).max().unwrap_or(0) + bulge(layers.len() as i32))
        .max(LETTER * caption(dag).width().max(legend.len()) as i32 + 20);
    let mut centres: Vec<Pixel> = vec![(0, 0); dag.nodes.len()];
    for (row, y) in layers.iter().zip((half_height + 16..).step_by(pitch as usize)) {
        row.iter().fold((width - row_width(row)) / 2 + 12, |x, &node| {
            centres[node] = (x + half_width(node), y);
            x + 2 * half_width(node) + 24
        });
    }
    let bottom = pitch * layers.len() as i32;
    let mut svg = svg_start((width, bottom + 40));
    for (name, colour) in [("plain", "#999"), ("wins", WINNING)] {
        let _ = writeln!(
            svg,
            "<marker id=\"{name}\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"9\" markerHeight=\"9\" markerUnits=\"userSpaceOnUse\" orient=\"auto\"><path d=\"M0 0L8 4L0 8z\" fill=\"{colour}\"/></marker>"
        );
    }
    let edges = dag.nodes.iter().enumerate().flat_map(|(from, node)| node.edges.iter().map(move |edge| (from, edge)));
    for (from, edge) in edges.sorted_by_key(|(_, edge)| edge.wins) {
        let ((x, y), (to_x, to_y)) = (centres[from], centres[edge.to]);
        // A move past other rows bows out to one side, clear of the boxes between.
        let path = match (to_y - y) / pitch {
            1 => format!("M{x} {}L{} {}", y + half_height, to_x + (x - to_x).clamp(-160, 160) / 8, to_y - half_height),
            rows => {
                let side = if x + to_x == 2 * centres[0].0 {
                    1 - 2 * (rows & 1)
                } else {
                    (x + to_x - 2 * centres[0].0).signum()
                };
                let (start, end, out) =
                    (x + side * half_width(from), to_x + side * half_width(edge.to), side * bulge(rows) / 2);
                format!("M{start} {}C{} {} {} {} {end} {}", y + 6, start + out, y + 30, end + out, to_y - 30, to_y - 6)
            }
        };
        let (name, stroke) =
            if edge.wins { ("wins", format!("{WINNING}\" stroke-width=\"2")) } else { ("plain", "#999".to_owned()) };
        let _ = writeln!(
            svg,
            "<path d=\"{path}\" fill=\"none\" stroke=\"{stroke}\" marker-end=\"url(#{name})\"><title>{}</title></path>",
            escaped(&edge.label)
        );
    }
    for (node, &(x, y)) in centres.iter().enumerate() {
        let (fill, stroke) = if dag.nodes[node].outcome == Outcome::Loss {
            (LOST_FILL, hex(LOST))
        } else {
            ("white", "#555".to_owned())
        };
        let (left, top, wide, tall) = (x - half_width(node), y - half_height, 2 * half_width(node), 2 * half_height);
        let _ = writeln!(
            svg,
            "<rect x=\"{left}\" y=\"{top}\" width=\"{wide}\" height=\"{tall}\" rx=\"5\" fill=\"{fill}\" stroke=\"{stroke}\"/>"
        );
        let first = y - LINE * (labels[node].len() as i32 - 1) / 2;
        svg.extend(
            labels[node].iter().zip(0..).map(|(line, index)| svg_text((x, first + LINE * index), Anchor::Middle, line)),
        );
    }
    svg += &svg_text((10, bottom + 4), Anchor::Start, &caption(dag));
    writeln!(out, "{svg}{}</svg>", svg_text((10, bottom + 22), Anchor::Start, legend))
}
