//! Reads drawn edges: `a -> b -> c`, `a -- b; b -- c`, a Mermaid diagram, or `0-1 1-2 5` as `print` writes a graph.

use std::ops::Range;

use itertools::Itertools;

use super::cutter::{Cutter, FieldRow, Notation, TextLine};
use super::quoting::{DELIMITERS, split_outside, unquoted, without_quotes};
use super::{natural, refuse};
use crate::base::{Fallible, clip};

const DASHES: [char; 3] = ['-', '–', '—'];
const LEFT_HEADS: [char; 3] = ['<', '←', '↔'];
const RIGHT_HEADS: [char; 4] = ['>', '→', '⟶', '↔'];

/// The style in which a line draws its edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Drawing {
    /// Drawn by hand: a lone dash is a link only between blanks, and every chain must have a link.
    Arrows,
    /// A Mermaid diagram, in which vertices may have shapes and links may have labels.
    Mermaid,
    /// The output of `print`, in which every dash is a link.
    Printed,
}

pub(super) fn is_mermaid_heading(line: &str) -> bool {
    let words = line.trim_end_matches(';').split_whitespace().collect_vec();
    matches!(words[..], ["graph" | "flowchart", "TB" | "TD" | "BT" | "RL" | "LR"])
}

fn printed_words(line: &str) -> Vec<&str> {
    split_outside(line, |c| c.is_whitespace() || ",;".contains(c))
}

/// Whether a line is as `print` writes a graph: numbered edges, and then the vertices that have none.
pub(super) fn is_printed(line: &str) -> bool {
    let is_edge = |word: &str| {
        word.split_once('-').is_some_and(|(u, v)| natural(u).and(natural(v.trim_start_matches(['-', '>']))).is_some())
    };
    let (words, has_commas) = (printed_words(line), line.contains([',', ';']));
    words.first().is_some_and(|first| is_edge(first))
        && words.iter().all(|word| is_edge(word) || (natural(word).is_some() && !has_commas))
}

/// The byte ranges of the arrows in a text: `->`, `-->`, `==>`, `-.->`, `<-`, `<->`, `--`, `→` and the like.
fn find_arrows(text: &str, drawing: Drawing) -> Vec<Range<usize>> {
    let mut arrows: Vec<Range<usize>> = Vec::new();
    let mut scanned_to = 0;
    for (at, c, _) in unquoted(text).filter(|&(_, c, depth)| depth == 0 && "<-=←→⟶↔—–".contains(c)) {
        if at < scanned_to {
            continue;
        }
        let after = &text[at + c.len_utf8()..];
        let shaft = after.len() - after.trim_start_matches(['-', '=']).len();
        let shaft = if after.starts_with(".-") { 2 } else { shaft };
        scanned_to = at + c.len_utf8() + shaft + usize::from(after[shaft..].starts_with('>'));
        let is_between_blanks = text[..at].ends_with(' ') && text[scanned_to..].starts_with(' ');
        let is_arrow = match &text[at..scanned_to] {
            "<" | "=" | "<=" | "<>" | "==" => false,
            "-" | "–" | "—" => drawing == Drawing::Printed || is_between_blanks,
            _ => true,
        };
        arrows.extend(is_arrow.then_some(at..scanned_to));
    }
    arrows
}

pub(super) fn has_arrow(text: &str) -> bool {
    // In `New York - JFK,Rome` the dash is in a name.
    let has_columns = text.trim_end_matches([',', ';']).contains(DELIMITERS);
    find_arrows(text, Drawing::Arrows).into_iter().any(|arrow| {
        let is_between_ends = !text[..arrow.start].trim().is_empty() && !text[arrow.end..].trim().is_empty();
        is_between_ends && !(has_columns && text[arrow].strip_prefix(DASHES) == Some(""))
    })
}

impl Cutter<'_> {
    pub(super) fn drawn_edges(&mut self, line: &TextLine, drawing: Drawing) -> Fallible<Vec<FieldRow>> {
        let chains = match drawing {
            Drawing::Printed => printed_words(line.text),
            _ => split_outside(line.text, |c| ",;".contains(c)),
        };
        chains.into_iter().map(|chain| self.chain(chain, drawing, line.number)).flatten_ok().collect()
    }

    fn chain(&mut self, chain: &str, drawing: Drawing, line: usize) -> Fallible<Vec<FieldRow>> {
        let places = find_arrows(chain, drawing);
        let arrows = places.iter().map(|place| &chain[place.clone()]).collect_vec();
        let is_diagram = drawing == Drawing::Mermaid || arrows.iter().any(|arrow| arrow.starts_with("-->"));
        let bounds = [0].into_iter().chain(places.iter().flat_map(|place| [place.start, place.end]));
        let names: Vec<String> = (bounds.chain([chain.len()]).tuples())
            .map(|(start, end)| self.end_of_arrow(chain[start..end].trim(), is_diagram, line))
            .try_collect()?;
        if arrows.is_empty() {
            let notation = if drawing == Drawing::Arrows { Notation::Drawn } else { Notation::Vertex };
            return Ok(vec![FieldRow { line, fields: names, notation }]);
        }
        if !arrows.iter().map(|arrow| arrow.starts_with(LEFT_HEADS) || arrow.ends_with(RIGHT_HEADS)).all_equal() {
            let help = "keep to one kind, and leave labels out";
            return Err(refuse(self.text, line, "this line has both arrows and plain links", help));
        }
        let edge = |from: &String, to: &String| FieldRow {
            line,
            fields: vec![from.clone(), to.clone()],
            notation: Notation::Drawn,
        };
        let mut rows = Vec::new();
        for (arrow, (left, right)) in arrows.iter().zip(names.iter().tuple_windows()) {
            let (is_back, is_forth) = (arrow.starts_with(LEFT_HEADS), arrow.ends_with(RIGHT_HEADS));
            if is_back != is_forth && !self.directed {
                return Err(refuse(self.text, line, "this edge is an arrow", "read it with `digraph(…)`"));
            }
            if !is_back && !is_forth && self.directed {
                self.note("a link with no head is taken for an arrow from left to right", || {
                    format!(", as on line {line}")
                });
            }
            rows.extend((is_forth || !is_back).then(|| edge(left, right)));
            rows.extend(is_back.then(|| edge(right, left)));
        }
        Ok(rows)
    }

    /// Reads the vertex at one end of an arrow. In a Mermaid diagram, `|label| B[Text]` is the vertex `B`.
    fn end_of_arrow(&self, mut name: &str, is_diagram: bool, line: usize) -> Fallible<String> {
        if is_diagram {
            name = name.strip_prefix('|').and_then(|rest| rest.split_once('|')).map_or(name, |(_, rest)| rest.trim());
            let shape = unquoted(name).find(|&(at, c, _)| at > 0 && "([{".contains(c)).map(|(at, ..)| at);
            name = name[..shape.unwrap_or(name.len())].trim();
        }
        let last_assignment = name.rfind('=');
        let has_more = unquoted(name).any(|(at, c, depth)| match c {
            '[' => last_assignment > Some(at),
            '&' => is_diagram,
            _ => depth == 0 && (c == '\t' || (c == ':' && name[at + 1..].starts_with(' '))),
        });
        if has_more || name.starts_with('{') {
            let message = format!("`{}` seems to be more than one vertex's name", clip(name, 40));
            let help = "write one vertex at each end of an arrow, with no label; put quotes round an odd name";
            return Err(refuse(self.text, line, message, help));
        }
        Ok(without_quotes(name))
    }
}
