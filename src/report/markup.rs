//! Writes a table as LaTeX or as Markdown. Whatever a cell holds comes out as that text, and never as markup.

use std::io::{self, Write};

use itertools::Itertools;

use super::layout::{pad_left, pad_right, width};
use super::tables::{Matrix, footnotes, is_of_numbers, matrix_within_memory, shown};
use crate::base::Limits;
use crate::engine::results::{TableCell, ValueTable};
use crate::language::value::Value;

/// A heading may have the language's own symbols, which LaTeX knows only by their names.
const OPERATORS: [(char, &str); 6] =
    [('→', "\\to"), ('≤', "\\le"), ('≥', "\\ge"), ('≠', "\\ne"), ('⊕', "\\oplus"), ('−', "-")];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Latex,
    Markdown,
}

impl Markup {
    fn escaped(self, text: &str) -> String {
        let escape = |c: char| match (self, c) {
            (_, _) if c.is_control() => " ".to_owned(),
            (Markup::Markdown, '&') => "&amp;".to_owned(),
            (Markup::Markdown, '<') => "&lt;".to_owned(),
            (Markup::Markdown, '>') => "&gt;".to_owned(),
            (Markup::Markdown, '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$') => format!("\\{c}"),
            (Markup::Latex, '{' | '}' | '$' | '&' | '#' | '_' | '%') => format!("\\{c}"),
            (Markup::Latex, '\\') => "\\textbackslash{}".to_owned(),
            (Markup::Latex, '^') => "\\textasciicircum{}".to_owned(),
            (Markup::Latex, '~') => "\\textasciitilde{}".to_owned(),
            (Markup::Latex, '<') => "\\textless{}".to_owned(),
            (Markup::Latex, '>') => "\\textgreater{}".to_owned(),
            (Markup::Latex, '|') => "\\textbar{}".to_owned(),
            (Markup::Latex, '"') => "\\texttt{\\char34}".to_owned(),
            (Markup::Latex, _) if let Some((_, name)) = OPERATORS.iter().find(|(symbol, _)| *symbol == c) => {
                format!("${name}$")
            }
            // Braces keep these from forming a dash or a quotation mark, or an argument of the `\\` before them.
            (Markup::Latex, '-' | '`' | '\'' | '[' | '*') => format!("{{{c}}}"),
            _ => c.to_string(),
        };
        text.chars().map(escape).collect()
    }

    fn cell(self, cell: &TableCell) -> String {
        match cell {
            TableCell::Value(Value::Int(negative @ ..0)) if self == Markup::Latex => format!("${negative}$"),
            other => self.escaped(&shown(other)),
        }
    }

    fn line(self, cells: &[String], columns: &[MarkupColumn]) -> String {
        let pad = |(cell, column): (&String, &MarkupColumn)| if column.is_of_numbers { pad_left } else { pad_right }(cell, column.width);
        let cells = cells.iter().zip(columns).map(pad);
        match self {
            Markup::Latex => format!("  {} \\\\", cells.format(" & ")),
            Markup::Markdown => format!("| {} |", cells.format(" | ")),
        }
    }
}

struct MarkupColumn {
    width: usize,
    is_of_numbers: bool,
}

pub fn write(table: &ValueTable, markup: Markup, limits: &Limits, out: &mut dyn Write) -> io::Result<()> {
    let Some(matrix) = matrix_within_memory(table, limits)? else {
        let headings = table.headings.iter().map(|heading| markup.escaped(heading)).collect_vec();
        let rows = table.rows().map(|row| row.iter().map(|cell| markup.cell(cell)).collect());
        let kinds = (0..headings.len()).map(|column| is_of_numbers(table, column)).collect_vec();
        return write_grid(markup, headings, rows, &kinds, &footnotes(table), out);
    };
    let Matrix { rows, columns, .. } = &matrix;
    let label = |value: &&Value| markup.cell(&TableCell::Value((*value).clone()));
    let corner = markup.escaped(&format!("{} \\ {}", table.headings[0], table.headings[1]));
    let headings = [corner].into_iter().chain(columns.iter().map(label)).collect_vec();
    let lines = rows.iter().map(|row| {
        let cell = |column: &&Value| matrix.get(row, column).map_or_else(String::new, |cell| markup.cell(cell));
        [label(row)].into_iter().chain(columns.iter().map(cell)).collect()
    });
    let remarks = [format!("The entries are {}.", table.headings[2])].into_iter().chain(footnotes(table));
    write_grid(markup, headings, lines, &vec![true; columns.len() + 1], &remarks.collect_vec(), out)
}

/// The headings and the rows have been escaped, and the remarks have not.
fn write_grid(
    markup: Markup,
    headings: Vec<String>,
    mut rows: impl Iterator<Item = Vec<String>> + Clone,
    are_of_numbers: &[bool],
    remarks: &[String],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut columns =
        are_of_numbers.iter().map(|&is_of_numbers| MarkupColumn { width: 3, is_of_numbers }).collect_vec();
    for row in rows.clone().chain([headings.clone()]) {
        columns.iter_mut().zip(row).for_each(|(column, cell)| column.width = width(&cell).max(column.width));
    }
    let mut remarks = remarks.iter().map(|remark| markup.escaped(remark));
    match markup {
        Markup::Latex => {
            let alignments = columns.iter().map(|column| if column.is_of_numbers { 'r' } else { 'l' }).join("");
            writeln!(
                out,
                "\\begin{{tabular}}{{{alignments}}}\n  \\hline\n{}\n  \\hline",
                markup.line(&headings, &columns)
            )?;
            rows.try_for_each(|row| writeln!(out, "{}", markup.line(&row, &columns)))?;
            writeln!(out, "  \\hline\n\\end{{tabular}}")?;
            // A remark inside the table would stretch its last column.
            remarks.try_for_each(|remark| writeln!(out, "\n{{\\footnotesize {remark}}}"))
        }
        Markup::Markdown => {
            let rule =
                |column: &MarkupColumn| "-".repeat(column.width - 1) + if column.is_of_numbers { ":" } else { "-" };
            let rules = columns.iter().map(rule).collect_vec();
            writeln!(out, "{}\n{}", markup.line(&headings, &columns), markup.line(&rules, &columns))?;
            rows.try_for_each(|row| writeln!(out, "{}", markup.line(&row, &columns)))?;
            remarks.try_for_each(|remark| writeln!(out, "\n{remark}"))
        }
    }
}
