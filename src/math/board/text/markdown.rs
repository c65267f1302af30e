//! Tells the rule under a Markdown table's header from a row of cells that are off.

use itertools::Itertools;

use super::symbols::{GAP, OFF, is_among};
use super::{DrawnLine, DrawnRow};

const DASHES: [char; 4] = ['-', '–', '—', '='];

/// Removes each line that can only be a rule. Returns the number of a line such as `-|-|-`, which may also be cells.
pub(super) fn take_rule(lines: &mut Vec<DrawnLine>, written: &[DrawnLine]) -> Option<usize> {
    let above = |line: &DrawnLine| {
        line.above(written).iter().rfind(|above| !above.text.trim().is_empty()).map_or("", |above| above.text)
    };
    let is_in_rule = |c: char| DASHES.contains(&c) || "|:+".contains(c) || c.is_whitespace();
    let is_ruled = |line: &DrawnLine| {
        line.text.contains('|')
            && line.text.contains(DASHES)
            && line.text.chars().all(is_in_rule)
            && above(line).contains('|')
    };
    // Either every row of cells has bars at its ends or none has, so a line that differs is not a row.
    let end_bars = |text: &str| (text.trim().starts_with('|'), text.trim().ends_with('|'));
    let could_be_cells = |line: &DrawnLine| {
        end_bars(line.text) == end_bars(above(line))
            && line.text.split('|').flat_map(str::split_whitespace).all(|cell| cell == "-")
    };
    lines.retain(|line| !is_ruled(line) || could_be_cells(line));
    let header = written.iter().find(|line| line.text.contains('|'))?.number;
    lines.iter().find(|line| line.number == header + 1 && is_ruled(line)).map(|line| line.number)
}

/// Removes the row of dashes at `line` if it seems to be the rule. Returns a note that says how it was read.
pub(super) fn settle_rule(line: usize, rows: &mut Vec<DrawnRow>) -> String {
    let others = || rows.iter().filter(|row| row.line.number != line);
    let symbols =
        others().flat_map(|row| row.symbols.iter().copied()).filter(|&symbol| symbol != GAP).unique().collect_vec();
    let has_other_off = !symbols.contains(&"-")
        && (symbols.len() > 1 || symbols.iter().any(|&symbol| symbol == "0" || is_among(symbol, &OFF)));
    // An empty or worded header has already been dropped, so a rule under one is now the first row.
    let is_first = rows.first().is_some_and(|first| first.line.number == line);
    let leaves_square = others()
        .next()
        .is_some_and(|row| row.symbols.len() == rows.len() - 1 && row.line.text.trim_start().starts_with('|'));
    if is_first || has_other_off || leaves_square {
        rows.retain(|row| row.line.number != line);
        format!(
            "line {line} is taken for the rule under a Markdown table's header; if it is a row, write `.` for its cells"
        )
    } else {
        format!(
            "line {line} is taken for a row of cells that are off; if it is a Markdown table's rule, write `---` in it"
        )
    }
}
