//! Cuts the lines of a drawn board into rows, and those into cells.

use itertools::Itertools;

use super::symbols::{characters, is_one_cell, is_padding, is_separator, is_word};
use super::{DrawnLine, DrawnRow, ReadOptions};
use crate::base::{Fallible, clip, counted};

pub(super) fn split_rows<'a>(lines: &[DrawnLine<'a>], reading: ReadOptions) -> Fallible<Vec<DrawnRow<'a>>> {
    let has_cells = |text: &str| text.chars().any(|c| !is_padding(c) && !is_separator(c));
    let mut rows = Vec::new();
    for &line in lines {
        // In a one-line text, `|` or `;` separates rows if some piece between the marks has more than one cell.
        let holds_rows = |mark: char| {
            lines.len() == 1 && line.text.split(mark).any(|piece| characters(piece).count() > 1 && !is_word(piece))
        };
        let mut marks = vec!['/', ']', '}'];
        marks.extend(
            ['|', ';']
                .into_iter()
                .filter(|&mark| line.text.contains(mark) && (holds_rows(mark) || line.text.contains('['))),
        );
        let pieces: Vec<&str> = line.text.split(&marks[..]).filter(|piece| has_cells(piece)).collect();
        let in_brackets = line.text.contains(['[', ']', '{', '}']);
        for piece in &pieces {
            let piece = if in_brackets { piece.trim_matches(|c| is_padding(c) || is_separator(c)) } else { piece };
            let fields = fields(piece);
            let is_one_cell = |field: &&str| is_one_cell(field, reading);
            let filled = || fields.iter().filter(|field| !field.is_empty());
            if filled().count() == 1 && !is_word(piece) {
                rows.push(DrawnRow { line, symbols: filled().flat_map(|field| characters(field)).collect() });
            } else if fields.iter().all(is_one_cell) {
                rows.push(DrawnRow { line, symbols: fields });
            } else if lines.len() == 1
                && pieces.len() == 1
                && filled().map(|field| characters(field).count()).all_equal()
            {
                rows.extend(filled().map(|field| DrawnRow { line, symbols: characters(field).collect() }));
            } else if reading.guess
                && rows.is_empty()
                && filled().all(|field| field.parse::<u32>().is_ok())
                && fields.len() == 2
            {
                rows.push(DrawnRow { line, symbols: fields });
            } else {
                let field = clip(fields.iter().find(|field| !is_one_cell(field)).unwrap_or(&piece), 20);
                return Err(line.refuse(
                    format!("`{field}` is not one cell"),
                    "put a space between all the cells of a row, or between none",
                ));
            }
        }
    }
    Ok(rows)
}

fn fields(row: &str) -> Vec<&str> {
    let fields: Vec<&str> = match row.trim_matches(' ').contains(is_separator) {
        true => row
            .split(is_separator)
            .flat_map(|field| {
                let mut words = field.split(is_padding).filter(|word| !word.is_empty());
                [words.next().unwrap_or("")].into_iter().chain(words)
            })
            .collect(),
        false => row.split(is_padding).filter(|word| !word.is_empty()).collect(),
    };
    // Spreadsheets and NumPy write whole numbers as `1.0` or `1.`.
    let whole = |field: &'_ str| {
        field
            .split_once('.')
            .filter(|(whole, rest)| whole.parse::<u32>().is_ok() && rest.bytes().all(|b| b == b'0'))
            .map(|(whole, _)| whole.len())
    };
    if fields.len() > 1 && fields.iter().all(|field| field.is_empty() || whole(field).is_some()) {
        return fields.into_iter().map(|field| &field[..whole(field).unwrap_or(0)]).collect();
    }
    fields
}

/// Drops the blank fields that start every row, and those that end any row, since they are not cells.
pub(super) fn drop_blank_columns(rows: &mut [DrawnRow]) {
    let margin =
        rows.iter().map(|row| row.symbols.iter().take_while(|symbol| symbol.is_empty()).count()).min().unwrap_or(0);
    for row in rows {
        row.symbols.drain(..margin);
        row.symbols.truncate(row.symbols.iter().rposition(|symbol| !symbol.is_empty()).map_or(0, |last| last + 1));
    }
}

pub(super) fn check_lengths(rows: &[DrawnRow]) -> Fallible<usize> {
    let counts = rows.iter().map(|row| row.symbols.len()).counts();
    let usual = rows.iter().rev().map(|row| row.symbols.len()).max_by_key(|length| counts[length]).unwrap_or(0);
    match rows.iter().position(|row| row.symbols.len() != usual) {
        None => Ok(usual),
        Some(index) => Err(rows[index].line.refuse(
            format!(
                "row {} has {}, but the others have {usual}",
                index + 1,
                counted(rows[index].symbols.len(), "cell")
            ),
            "all rows must be equally long; write `_` where there is no cell",
        )),
    }
}
