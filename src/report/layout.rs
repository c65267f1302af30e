//! Columns and emphasis for text output.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

/// What the reader's device can show.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// Whether the output is a terminal, in which case lines are drawn with box-drawing characters.
    pub terminal: bool,
    pub colour: bool,
    /// How wide a picture may be.
    pub columns: usize,
}

impl Default for Style {
    fn default() -> Self {
        Self { terminal: false, colour: false, columns: 100 }
    }
}

impl Style {
    /// Wraps `text` in the ANSI graphics code `code`, if colour is on.
    pub fn paint(self, code: &str, text: &str) -> String {
        if self.colour && !text.is_empty() { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
    }

    pub fn bold(self, text: &str) -> String {
        self.paint("1", text)
    }

    pub fn dim(self, text: &str) -> String {
        self.paint("2", text)
    }

    pub fn good(self, text: &str) -> String {
        self.paint("1;32", text)
    }

    pub fn bad(self, text: &str) -> String {
        self.paint("1;31", text)
    }

    pub fn rule(self, width: usize) -> String {
        self.dim(&if self.terminal { "─" } else { "-" }.repeat(width))
    }

    pub fn bar(self) -> String {
        self.dim(if self.terminal { "│" } else { "|" })
    }
}

/// The columns that `text` takes on a terminal, where colour codes take none.
pub fn width(text: &str) -> usize {
    let mut pieces = text.split('\x1b');
    pieces.next().map_or(0, str::width)
        + pieces.map(|piece| piece.split_once('m').map_or(0, |(_, rest)| rest.width())).sum::<usize>()
}

pub fn pad_right(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

pub fn pad_left(text: &str, columns: usize) -> String {
    format!("{}{text}", " ".repeat(columns.saturating_sub(width(text))))
}

/// Writes rows in columns, aligned on the left. A cell may have several lines; an empty column takes no room.
pub fn write_columns(rows: &[Vec<String>], indent: &str, out: &mut dyn Write) -> io::Result<()> {
    let count = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).flat_map(|cell| cell.lines()).map(width).max();
    let widths: Vec<Option<usize>> = (0..count).map(widest).collect();
    for row in rows {
        let mut cells: Vec<_> =
            row.iter().zip(&widths).filter_map(|(cell, width)| Some((cell.lines(), (*width)?))).collect();
        for _ in 0..row.iter().map(|cell| cell.lines().count()).max().unwrap_or(0).max(1) {
            let padded: Vec<String> =
                cells.iter_mut().map(|(lines, width)| pad_right(lines.next().unwrap_or(""), *width)).collect();
            writeln!(out, "{}", format!("{indent}{}", padded.join("  ")).trim_end())?;
        }
    }
    Ok(())
}

/// Lays rows out as `write_columns` does, without the last line end.
pub fn columns(rows: &[Vec<String>], indent: &str) -> String {
    let mut text = Vec::new();
    // Writing to memory cannot fail.
    let _ = write_columns(rows, indent, &mut text);
    String::from_utf8_lossy(&text).trim_end().to_owned()
}
