//! The start of a table as texts in rows and columns, for a page or a notebook to lay out.

use itertools::Itertools;

use super::tables::{footnotes, is_of_numbers, matrix_within_memory, shown};
use crate::base::{Fallible, Limits, clip, counted};
use crate::engine::results::{TableCell, ValueTable};
use crate::language::value::Value;

const MAX_CELL_WIDTH: usize = 200;

/// The first rows and columns of a table, as plain texts. One value over two variables is laid out as a matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableExcerpt {
    /// The heading of each column.
    pub headings: Vec<String>,
    /// Each row has a text for each heading.
    pub rows: Vec<Vec<String>>,
    /// So many columns at the left say which case a row is.
    pub label_columns: usize,
    /// For each column, whether it holds numbers.
    pub are_numbers: Vec<bool>,
    /// For a matrix, what its entries are.
    pub caption: Option<String>,
    /// What a reader must know: the convention of play, and what is left out.
    pub remarks: Vec<String>,
}

pub fn excerpt(table: &ValueTable, most_rows: usize, most_columns: usize, limits: &Limits) -> Fallible<TableExcerpt> {
    let text = |cell: &TableCell| clip(&shown(cell), MAX_CELL_WIDTH);
    let remarks = |rows: usize, columns: usize| {
        let left_out = [(rows, most_rows, "row"), (columns, most_columns, "column")]
            .into_iter()
            .filter(|(all, most, _)| all > most)
            .map(|(all, most, what)| format!("(the first {most} of {})", counted(all, what)));
        footnotes(table).into_iter().chain(left_out).collect()
    };
    let Some(matrix) = matrix_within_memory(table, limits)? else {
        let headings = table.headings.iter().take(most_columns).cloned().collect_vec();
        return Ok(TableExcerpt {
            rows: table.rows().take(most_rows).map(|row| row.iter().take(most_columns).map(text).collect()).collect(),
            label_columns: table.variables.min(headings.len()),
            are_numbers: (0..headings.len()).map(|column| is_of_numbers(table, column)).collect(),
            caption: None,
            remarks: remarks(table.rows().len(), table.headings.len()),
            headings,
        });
    };
    let label = |value: &&Value| text(&TableCell::Value((*value).clone()));
    let columns = &matrix.columns[..most_columns.min(matrix.columns.len())];
    let row = |row: &&Value| {
        let cells = columns.iter().map(|column| matrix.get(row, column).map_or_else(String::new, text));
        [label(row)].into_iter().chain(cells).collect()
    };
    let corner = format!("{} \\ {}", table.headings[0], table.headings[1]);
    Ok(TableExcerpt {
        headings: [corner].into_iter().chain(columns.iter().map(label)).collect(),
        rows: matrix.rows.iter().take(most_rows).map(row).collect(),
        label_columns: 1,
        are_numbers: vec![true; columns.len() + 1],
        caption: Some(table.headings[2].clone()),
        remarks: remarks(matrix.rows.len(), matrix.columns.len()),
    })
}
