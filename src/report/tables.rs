//! Lays out `table`.

use std::fmt;
use std::io::{self, Write};

use hashbrown::HashMap;
use itertools::Itertools;

use super::layout::{pad_left, pad_right, width};
use super::{COPIES_OF_A_LINE, Style};
use crate::base::{Fallible, Limits};
use crate::engine::results::{TableCell, ValueTable};
use crate::language::value::{Value, written};

/// The memory that a matrix's hash table takes per cell. If there is no room for it, the table is written row by row.
const BYTES_PER_MATRIX_CELL: usize = 96;

impl fmt::Display for TableCell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TableCell::Value(value) => value.fmt(f),
            TableCell::Special(valuation) => valuation.fmt(f),
        }
    }
}

/// Returns a cell's text on one line. A string is quoted only if it has control characters, which would break the row.
pub(super) fn shown(cell: &TableCell) -> String {
    match cell {
        TableCell::Value(Value::Str(text)) if !text.as_str().contains(char::is_control) => text.as_str().to_owned(),
        other => other.to_string(),
    }
}

/// Lays a table out as a matrix, if it is one and there is room. Fails if there is no room even for a row.
pub(super) fn matrix_within_memory<'a>(table: &'a ValueTable, limits: &Limits) -> Fallible<Option<Matrix<'a>>> {
    let mut longest = 0;
    for cell in table.cells.iter().filter(|cell| !matches!(cell, TableCell::Value(Value::Int(_) | Value::Bool(_)))) {
        longest = written(cell, limits)?.len().max(longest);
    }
    limits.reserve(longest, table.headings.len() * COPIES_OF_A_LINE)?;
    let has_room = |count: usize, size: usize| limits.reserve(count, size).is_ok();
    let matrix = (table.is_matrix && has_room(table.rows().len(), BYTES_PER_MATRIX_CELL)).then(|| Matrix::of(table));
    Ok(matrix.flatten().filter(|matrix| has_room(matrix.columns.len(), (longest + 20) * COPIES_OF_A_LINE)))
}

/// What a reader must know to read the values rightly.
pub(super) fn footnotes(table: &ValueTable) -> Vec<String> {
    let convention = match table.convention {
        _ if table.is_mixed => Some("(under `misere` the last move loses, and elsewhere it wins)".to_owned()),
        convention => convention.filter(|own| own.misere || own.draws).map(|own| format!("({own})")),
    };
    table.is_cut.then(|| "(cut short)".to_owned()).into_iter().chain(convention).collect()
}

pub(super) fn is_of_numbers(table: &ValueTable, column: usize) -> bool {
    let is_number = |row: &[TableCell]| matches!(row[column], TableCell::Value(Value::Int(_)) | TableCell::Special(_));
    table.cells.is_empty() || table.rows().any(is_number)
}

pub(super) fn write_text(table: &ValueTable, style: Style, limits: &Limits, out: &mut dyn Write) -> io::Result<()> {
    match matrix_within_memory(table, limits)? {
        Some(matrix) => matrix.write(&table.headings, style, out)?,
        None => write_rows(table, style, out)?,
    }
    footnotes(table).iter().try_for_each(|footnote| writeln!(out, "{}", style.dim(footnote)))
}

pub(super) fn write_rows(table: &ValueTable, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let mut widths: Vec<usize> = table.headings.iter().map(|heading| width(heading)).collect();
    for row in table.rows() {
        widths.iter_mut().zip(row).for_each(|(widest, cell)| *widest = width(&shown(cell)).max(*widest));
    }
    let is_number = (0..widths.len()).map(|column| is_of_numbers(table, column)).collect_vec();
    let line = |cells: &mut dyn Iterator<Item = String>| {
        let pad = |(column, text): (usize, String)| if is_number[column] { pad_left } else { pad_right }(&text, widths[column]);
        cells.enumerate().map(pad).join("  ").trim_end().to_owned()
    };
    writeln!(out, "{}", style.bold(&line(&mut table.headings.iter().cloned())))?;
    writeln!(out, "{}", line(&mut widths.iter().map(|&width| style.rule(width))))?;
    table.rows().try_for_each(|row| writeln!(out, "{}", line(&mut row.iter().map(shown))))
}

/// A table of one value over two variables, laid out as a grid with a gap wherever there was no case.
pub(super) struct Matrix<'a> {
    pub rows: Vec<&'a Value>,
    pub columns: Vec<&'a Value>,
    cells: HashMap<(&'a Value, &'a Value), &'a TableCell>,
}

impl<'a> Matrix<'a> {
    /// Returns `None` if a case occurs twice, or if the matrix would be nearly all gaps.
    pub fn of(table: &'a ValueTable) -> Option<Self> {
        let entries = || {
            table.rows().filter_map(|row| match row {
                [TableCell::Value(row), TableCell::Value(column), cell] => Some(((row, column), cell)),
                _ => None,
            })
        };
        let rows: Vec<&Value> = entries().map(|((row, _), _)| row).unique().collect();
        let mut columns: Vec<&Value> = entries().map(|((_, column), _)| column).unique().collect();
        let cells: HashMap<_, _> = entries().collect();
        // If the first row has gaps, the columns may first appear out of order, so they are sorted.
        if rows.first().is_some_and(|&first| columns.iter().any(|&column| !cells.contains_key(&(first, column)))) {
            columns.sort();
        }
        let compact = rows.len().saturating_mul(columns.len()) <= 1000 + 20 * cells.len();
        (compact && !cells.is_empty() && cells.len() == entries().count()).then_some(Self { rows, columns, cells })
    }

    pub fn get(&self, row: &'a Value, column: &'a Value) -> Option<&'a TableCell> {
        self.cells.get(&(row, column)).copied()
    }

    fn write(&self, headings: &[String], style: Style, out: &mut dyn Write) -> io::Result<()> {
        let label = |value: &&Value| shown(&TableCell::Value((*value).clone()));
        let corner = format!("{} \\ {}", headings[0], headings[1]);
        let side = self.rows.iter().map(label).chain([corner.clone()]).map(|text| width(&text)).max().unwrap_or(0);
        let texts = self.cells.values().map(|cell| shown(cell)).chain(self.columns.iter().map(label));
        let size = texts.map(|text| width(&text)).max().unwrap_or(0);
        let line = |head: &str, cells: &mut dyn Iterator<Item = String>| {
            let cells = cells.map(|text| pad_left(&text, size)).join(" ");
            format!("{} {} {cells}", pad_left(head, side), style.bar()).trim_end().to_owned()
        };
        writeln!(out, "{}", style.bold(&headings[2]))?;
        writeln!(out, "{}", line(&corner, &mut self.columns.iter().map(label)))?;
        writeln!(out, "{}", style.rule(side + 2 + self.columns.len() * (size + 1)))?;
        self.rows.iter().try_for_each(|row| {
            let mut cells = self.columns.iter().map(|column| self.get(row, column).map_or_else(String::new, shown));
            writeln!(out, "{}", line(&label(row), &mut cells))
        })
    }
}
