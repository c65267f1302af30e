//! Reads edges as a program prints them: each pair in brackets, with or without brackets and a name round them all.

use super::arrows::has_arrow;
use super::columns::is_number;
use super::cutter::{Cutter, FieldRow, Notation, TextLine};
use super::lines::is_attributes;
use super::quoting::{DELIMITERS, inside_brackets, split_outside, without_quotes};
use super::refuse;
use crate::base::{Fallible, clip};

/// The most pairs of brackets that may enclose a whole list of edges. `graph([[(0, 1)]])` has three.
const MAX_WRAPPINGS: usize = 4;

fn is_between_items(c: char) -> bool {
    c.is_whitespace() || ",;".contains(c)
}

/// The offset of the first bracket, if it opens a list: at the start, after `edges =`, or in `EdgeView([`.
fn start_of_list(first_line: &str) -> Option<usize> {
    let (name, list) = first_line.split_at(first_line.find(['(', '[', '{'])?);
    let is_call = !name.contains(DELIMITERS) && list.starts_with("([");
    (name.is_empty() || name.trim_end().ends_with('=') || is_call).then_some(name.len())
}

/// Whether each line is two pairs and perhaps a weight, as in a networkx grid, whose vertices are named by pairs.
fn are_pairs_vertices(lines: &[TextLine]) -> bool {
    let has_two_ends = |line: &TextLine| match split_outside(line.text, |c| c.is_whitespace() || c == ',')[..] {
        [from, to] => from.starts_with('(') && to.starts_with('(') && (lines.len() > 1 || !line.text.contains("),")),
        [from, to, weight] => from.starts_with('(') && to.starts_with('(') && is_number(weight),
        _ => false,
    };
    lines.iter().all(|line| has_two_ends(line) && !line.text.ends_with(','))
}

/// Joins the lines into one text, with a line break for each omitted line so that line numbers stay right.
fn joined(lines: &[TextLine]) -> String {
    let mut whole = String::new();
    for (line, next) in lines.iter().zip(lines.iter().skip(1).map(|next| next.number).chain([0])) {
        whole += line.text;
        whole += &"\n".repeat(next.saturating_sub(line.number + line.text.matches('\n').count()));
    }
    whole
}

/// The items of a list, after stripping the brackets that enclose them all.
fn unwrapped(list: &str) -> Vec<&str> {
    let mut items = split_outside(list, is_between_items);
    for _ in 0..MAX_WRAPPINGS {
        let [only] = items[..] else { break };
        let inner = inside_brackets(only).map(|inside| split_outside(inside, is_between_items));
        let Some(pairs) = inner.filter(|inner| inner.iter().all(|item| inside_brackets(item).is_some())) else { break };
        items = pairs;
    }
    items
}

impl Cutter<'_> {
    /// Reads edges that are written as pairs in brackets. Returns `None` if the lines are in another notation.
    pub(super) fn bracketed(&mut self, lines: &[TextLine]) -> Fallible<Option<Vec<FieldRow>>> {
        let Some((first, start)) = lines.first().and_then(|first| Some((first, start_of_list(first.text)?))) else {
            return Ok(None);
        };
        if lines.iter().any(|line| line.had_attributes || has_arrow(line.text)) {
            return Ok(None);
        }
        if are_pairs_vertices(lines) {
            self.note("each line is taken for one edge", || {
                format!(", so `{}` names two vertices", clip(first.text, 40))
            });
            return Ok(None);
        }
        let whole = joined(lines);
        let (mut rows, mut line, mut counted_to) = (Vec::new(), first.number, 0);
        for item in unwrapped(&whole[start..]) {
            self.limits.poll()?;
            let offset = item.as_ptr() as usize - whole.as_ptr() as usize;
            (line, counted_to) = (line + whole[counted_to..offset].matches('\n').count(), offset);
            rows.push(self.pair(item, line)?);
        }
        Ok(Some(rows))
    }

    fn pair(&mut self, item: &str, line: usize) -> Fallible<FieldRow> {
        let Some(pair) = inside_brackets(item) else {
            let message = format!("`{}` is not a pair in brackets, as the first edge is", clip(item, 40));
            let help = "write each edge as `(u, v)` or `[u, v]`, and close every bracket";
            return Err(refuse(self.text, line, message, help));
        };
        let mut fields = split_outside(pair, |c| ",;".contains(c));
        if let [only] = fields[..] {
            fields = split_outside(only, char::is_whitespace);
        }
        if let Some(attributes) = fields.pop_if(|last| is_attributes(last)) {
            self.note_attributes(attributes, line);
        }
        if fields.is_empty() {
            let (message, help) = (format!("`{}` has no vertices", clip(item, 40)), "write each edge as `(u, v)`");
            return Err(refuse(self.text, line, message, help));
        }
        Ok(FieldRow { line, fields: fields.into_iter().map(without_quotes).collect(), notation: Notation::Delimited })
    }
}
