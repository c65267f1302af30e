//! Finds the edges in the rows of an edge list: which rows are titles or a header, and which two columns hold the ends.

use std::ops::Range;

use itertools::Itertools;

use super::cutter::{FieldRow, Notation};
use super::{natural, refuse};
use crate::base::{Fallible, clip, counted, saturating_usize};

/// The headings that name the two ends of an edge.
const HEADINGS: [[&str; 2]; 11] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["source", "destination"],
    ["tail", "head"],
    ["node1", "node2"],
    ["vertex1", "vertex2"],
    ["parent", "child"],
    ["node_1", "node_2"],
    ["fromnodeid", "tonodeid"],
];
/// The most rows that may be taken for titles.
const MAX_TITLES: usize = 10;
const HEADER_HELP: &str = "put a header above the columns, with `source` and `target` over the two ends";

/// The rows of an edge list that hold edges, and where in them the ends are.
pub(super) struct Columns<'a> {
    pub rows: &'a [FieldRow],
    pub ends: [usize; 2],
    /// How many fields a row may have.
    pub width: usize,
    /// Whether a header named the columns of the two ends.
    pub is_headed: bool,
    /// The vertices that a header `n m` declares, as in the input of a programming contest.
    pub declared: Range<i64>,
    pub notes: Vec<String>,
}

pub(super) fn is_number(word: &str) -> bool {
    // Some countries write a decimal comma.
    word.replacen(',', ".", 1).parse::<f64>().is_ok()
        && !word.trim_start_matches(['-', '+']).starts_with(char::is_alphabetic)
}

impl FieldRow {
    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(String::as_str).filter(|field| !field.is_empty())
    }

    /// A row that ends before the column has an empty field there.
    fn field(&self, column: usize) -> &str {
        self.fields.get(column).map_or("", String::as_str)
    }

    /// The number of fields, not counting empty ones at the end.
    pub fn width(&self) -> usize {
        self.fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
    }

    fn starts_with_numbers(&self) -> bool {
        self.filled().take(2).all(is_number)
    }

    fn may_be_heading(&self) -> bool {
        matches!(self.notation, Notation::Blanks | Notation::Delimited)
    }

    pub fn is_marked_as_edge(&self) -> bool {
        matches!(self.notation, Notation::Drawn | Notation::Attributed)
    }

    /// The columns of an edge's two ends, if this row has one of the pairs in `HEADINGS`.
    fn headings(&self) -> Option<[usize; 2]> {
        let column = |word: &str| self.fields.iter().position(|field| field.eq_ignore_ascii_case(word));
        HEADINGS.iter().find_map(|[from, to]| Some([column(from)?, column(to)?]))
    }

    fn shown(&self) -> String {
        clip(&self.filled().join(" "), 60)
    }
}

/// Whether a column numbers the rows from 0 or 1, as the index of a data frame does.
fn counts_rows(rows: &[FieldRow], column: usize) -> bool {
    let number = |row: &FieldRow| natural(row.field(column));
    rows.first()
        .and_then(number)
        .is_some_and(|first| first <= 1 && rows.iter().zip(first..).all(|(row, n)| number(row) == Some(n)))
}

/// Whether the rows start with an index that has no heading, as R and a printed data frame write it.
fn is_above_index(header: &FieldRow, below: &[FieldRow]) -> bool {
    header.width() > 1 && below.iter().all(|row| row.width() == header.width() + 1) && counts_rows(below, 0)
}

/// Whether a row with the words of a header is an edge between vertices of those names.
fn stands_among_edges(header: &FieldRow, above: &[FieldRow], below: &[FieldRow]) -> bool {
    let is_vertex =
        |heading: &String| below.iter().any(|row| row.fields != header.fields && row.fields.contains(heading));
    // A single line of two words above the header may be a title, but two such lines are taken for edges.
    let is_edge = |row: &&FieldRow| {
        row.notation == Notation::Blanks && row.filled().count() == 2 && row.width() == header.width()
    };
    (header.width() == 2 && header.fields.iter().any(|heading| !heading.is_empty() && is_vertex(heading)))
        || (header.notation == Notation::Blanks && above.iter().filter(is_edge).count() > 1)
}

fn note_on_other_columns(header: &FieldRow, ends: [usize; 2], below: &[FieldRow], shift: usize) -> Option<String> {
    let is_filled = |column: usize| below.iter().any(|row| !row.field(column + shift).is_empty());
    let others = header.fields.iter().enumerate().filter(|&(column, _)| !ends.contains(&column) && is_filled(column));
    let names = others.map(|(_, heading)| match heading.as_str() {
        "" => "the one with no heading".to_owned(),
        heading => format!("`{}`", clip(heading, 40)),
    });
    let (names, [from, to]) = (names.take(8).join(", "), ends.map(|end| header.field(end)));
    (!names.is_empty())
        .then(|| format!("the edges are in `{from}` and `{to}`; the other columns are passed over: {names}"))
}

/// Whether the columns from `start` on are a square of numbers, with nothing but 0 and 1, or with 0 along the diagonal.
fn is_adjacency_matrix(rows: &[FieldRow], start: usize) -> bool {
    let entries = || rows.iter().flat_map(|row| (start..row.width()).map(|column| row.field(column)));
    let is_binary = || entries().all(|entry| matches!(natural(entry), Some(0 | 1)));
    let has_no_loops = || rows.iter().zip(start..).all(|(row, column)| natural(row.field(column)) == Some(0));
    rows.len() == rows[0].width() - start && entries().all(is_number) && (is_binary() || has_no_loops())
}

impl<'a> Columns<'a> {
    pub fn find(text: &str, rows: &'a [FieldRow]) -> Fallible<Self> {
        let mut columns = Columns { rows, ends: [0, 1], width: 2, is_headed: false, declared: 0..0, notes: Vec::new() };
        columns.take_drawn_header();
        if !columns.take_usual_header() {
            let heading = columns.take_other_heading();
            columns.take_contest_header();
            columns.choose_ends(text, heading)?;
        }
        Ok(columns)
    }

    fn take_titles(&mut self, count: usize) {
        let (titles, rest) = self.rows.split_at(count);
        self.notes.extend(
            titles
                .iter()
                .map(|title| format!("line {} is taken for a title, not an edge: {}", title.line, title.shown())),
        );
        self.rows = rest;
    }

    fn take_guessed_header(&mut self) {
        let header = &self.rows[0];
        self.notes.push(format!("line {} is taken for a header, not an edge: {}", header.line, header.shown()));
        self.rows = &self.rows[1..];
    }

    /// Skips a header that is drawn like an edge: `from -> to`, or any such pair of words above numbered edges.
    fn take_drawn_header(&mut self) {
        let [first, below @ ..] = self.rows else { return };
        let is_usual = first.headings() == Some([0, 1]) && !stands_among_edges(first, &[], below);
        let is_above_numbers = !first.filled().any(is_number) && below.iter().all(FieldRow::starts_with_numbers);
        if first.notation == Notation::Drawn && !below.is_empty() && (is_usual || is_above_numbers) {
            self.take_guessed_header();
        }
    }

    fn take_usual_header(&mut self) -> bool {
        let is_above_edges =
            |row: &&FieldRow| row.may_be_heading() && (row.headings().is_some() || !row.starts_with_numbers());
        let candidates = self.rows.iter().take(MAX_TITLES).take_while(is_above_edges);
        let Some((place, ends)) = candidates.enumerate().find_map(|(place, row)| Some((place, row.headings()?))) else {
            return false;
        };
        let (above, header, below) = (&self.rows[..place], &self.rows[place], &self.rows[place + 1..]);
        if stands_among_edges(header, above, below) {
            let (line, shown) = (header.line, header.shown());
            self.notes
                .push(format!("line {line} is taken for an edge, not a header, since it stands among edges: {shown}"));
            return false;
        }
        self.take_titles(place);
        let shift = usize::from(is_above_index(header, below));
        self.notes.extend(note_on_other_columns(header, ends, below, shift));
        self.rows = below;
        self.ends = ends.map(|end| end + shift);
        self.width = header.fields.len() + shift;
        self.is_headed = true;
        true
    }

    /// Skips the title rows, and returns the last of them if it has a field for each column and so may be a header.
    fn take_other_heading(&mut self) -> Option<&'a FieldRow> {
        let rows = self.rows;
        let last = rows.last()?;
        let is_title = |row: &FieldRow| match last.starts_with_numbers() {
            true => !row.starts_with_numbers(),
            false => row.filled().count() == 1 && last.filled().count() > 1,
        };
        let mut count = rows.iter().take_while(|row| row.may_be_heading() && is_title(row)).count();
        let is_numbered = rows[count..].iter().all(FieldRow::starts_with_numbers);
        // If words also appear further down, the first rows are edges between named vertices, not titles.
        if count > MAX_TITLES || (last.starts_with_numbers() && !is_numbered) {
            count = 0;
        }
        // A row is also a header if it is blank above a data frame's index, or has a word above a column of weights.
        let heads_columns = |row: &FieldRow| {
            let (below, is_indexed) = (&rows[count + 1..], row.fields[0].is_empty() && !last.fields[0].is_empty());
            let has_weights = |row: &FieldRow| is_number(row.field(2));
            row.may_be_heading()
                && !below.is_empty()
                && (is_indexed || (row.width() > 2 && !has_weights(row) && below.iter().all(has_weights)))
        };
        count += usize::from(rows.get(count).is_some_and(heads_columns));
        let heads_all = |row: &&FieldRow| row.width() == last.width() || is_above_index(row, &rows[count..]);
        let heading = rows[..count].last().filter(heads_all);
        self.take_titles(count - usize::from(heading.is_some()));
        if heading.is_some() {
            self.take_guessed_header();
        }
        heading
    }

    /// Skips a programming contest's header, `n m` or `n`. Its n vertices run from 1, or from 0 if an edge uses 0.
    fn take_contest_header(&mut self) {
        let Some((first, below)) = self.rows.split_first().filter(|(first, _)| first.notation == Notation::Blanks)
        else {
            return;
        };
        let size = |word: &str| natural(word).filter(|_| word == "0" || !word.starts_with('0'));
        let Some(sizes) = first.filled().map(size).collect::<Option<Vec<i64>>>() else { return };
        let vertices_of = |edges: &[FieldRow]| {
            let ends: Vec<i64> =
                edges.iter().flat_map(|row| row.filled().take(2)).map(natural).collect::<Option<_>>()?;
            let start = i64::from(!ends.contains(&0));
            Some(start..sizes[0].checked_add(start)?).filter(|vertices| ends.iter().all(|end| vertices.contains(end)))
        };
        let promised = sizes.get(1).map_or(below.len(), |&edges| saturating_usize(edges));
        let Some(vertices) = vertices_of(&below[..promised.min(below.len())]) else { return };
        let size = format!("{} and {}", counted(sizes[0], "vertex"), counted(promised, "edge"));
        let is_like_the_rest = below.last().is_none_or(|last| last.width() == first.width());
        if promised == below.len() && (sizes.len() <= 2 || !is_like_the_rest) {
            let doubt = format!(
                "line {} is taken for a header, of {size}; if it is an edge, write it with a comma",
                first.line
            );
            self.notes.extend((sizes.len() > 1).then_some(doubt));
            (self.rows, self.declared) = (below, vertices);
        } else if promised > 0 && !below.is_empty() && is_like_the_rest {
            let follow = counted(below.len(), "line");
            self.notes.push(format!(
                "line {} is taken for an edge; it could be a header, of {size}, and it has {follow} below it",
                first.line
            ));
        }
    }

    /// Without a known header, the ends are taken to be the first two columns after any margin or index.
    fn choose_ends(&mut self, text: &str, heading: Option<&FieldRow>) -> Fallible<()> {
        let rows = self.rows;
        let Some(first) = rows.first() else { return Ok(()) };
        let is_empty = |column: usize| rows.iter().all(|row| row.field(column).is_empty());
        let margin = (0..first.width()).take_while(|&column| is_empty(column)).count();
        let names_index = |heading: &FieldRow| {
            is_above_index(heading, rows)
                || ["", "id", "index", "edge"].iter().any(|word| heading.field(margin).eq_ignore_ascii_case(word))
        };
        let is_even = rows.iter().all(|row| row.width() == first.width());
        let start = margin + usize::from(first.width() > margin + 2 && heading.is_some_and(names_index));
        (self.ends, self.width) = ([start, start + 1], start + 2);
        if first.width() <= self.width
            || !(is_even || heading.is_some())
            || rows.iter().any(|row| !row.may_be_heading())
        {
            return Ok(());
        }
        let doubt = |message: &str, help: &str| Err(refuse(text, first.line, message, help));
        if is_adjacency_matrix(rows, start) {
            let help = "write one edge a line; or read the numbers with `ints`, and make the edges from them";
            return doubt("this looks like an adjacency matrix, not a list of edges", help);
        }
        let mut thirds = rows.iter().map(|row| row.field(start + 2));
        if heading.is_none() && (first.width() > start + 3 || !thirds.clone().all(is_number)) {
            let message =
                format!("an edge has two ends, but this line has {}", counted(first.filled().count(), "field"));
            return doubt(&message, &format!("put quotes round a name with a blank in it; or {HEADER_HELP}"));
        }
        let may_have_index = first.notation == Notation::Delimited && rows.len() > 1 && counts_rows(rows, start);
        if heading.is_none() && may_have_index && thirds.all(|third| natural(third).is_some()) {
            return doubt("the first column may count the rows, or the last may hold weights", HEADER_HELP);
        }
        self.width = rows.iter().chain(heading).map(FieldRow::width).max().unwrap_or(0);
        self.notes.push(format!(
            "columns {} and {} are taken for the ends of an edge, and the others are passed over",
            start + 1,
            start + 2
        ));
        Ok(())
    }
}
