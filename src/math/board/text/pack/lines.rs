//! Packs of drawn boards: parted by blank lines, rules or titles, or with one board on each line.

use itertools::Itertools;

use super::super::{ReadOptions, Size, characters, has_slashed_rows, is_border, is_separator, titles};
use super::{Entry, Pack, offset_in};
use crate::base::clip;
use crate::math::lights::flip_id::FlipId;

#[derive(Clone, Copy, PartialEq)]
enum LineKind<'a> {
    Blank,
    /// A line such as `-----` or a Markdown fence, which parts boards as a blank line does.
    Rule,
    Title,
    Row,
    /// A whole board, which may have a title before it.
    Whole {
        board: &'a str,
        title: &'a str,
    },
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
    kind: LineKind<'a>,
}

pub(super) fn split<'a>(text: &'a str, size: Option<Size>, reading: ReadOptions) -> Pack<'a> {
    let lines = classified(text, reading);
    let cutter = PackCutter { text, size, lines: &lines };
    let mut pack = cutter.without_count().unwrap_or_else(|| cutter.cut(&lines));
    if pack.entries.is_empty() {
        pack = Pack { entries: vec![Entry::of(text, text, None, size)], notes: Vec::new() };
    }
    pack
}

fn cell_count(text: &str) -> usize {
    characters(text).filter(|symbol| !symbol.starts_with(is_separator)).count()
}

fn classified<'a>(text: &'a str, reading: ReadOptions) -> Vec<Line<'a>> {
    let is_ruled =
        |line: &str| ['-', '='].iter().any(|&mark| line.trim().len() > 2 && line.trim().chars().all(|c| c == mark));
    let kind = |line: &str| match line {
        _ if line.trim_start().starts_with("```") || is_ruled(line) => LineKind::Rule,
        // A spreadsheet saves an empty row as its separators.
        _ if line.chars().all(|c| c.is_whitespace() || ",;".contains(c)) => LineKind::Blank,
        _ if titles::is_title(line, reading) => LineKind::Title,
        _ => LineKind::Row,
    };
    let mut lines = text.lines().zip(1..).map(|(text, number)| Line { number, text, kind: kind(text) }).collect_vec();
    let rows = lines.iter().filter(|line| line.kind == LineKind::Row).map(|line| line.text).collect_vec();
    // Dashes are cells that are off, unless the rows have another symbol for that, and no dash.
    let cells = || rows.iter().filter(|row| !is_border(row));
    let dashes_are_cells = cells().any(|row| row.contains('-')) || !cells().any(|row| row.contains(['0', '.']));
    // A long board may be wrapped after a `/`, or before one.
    let is_wrapped = rows.iter().any(|row| row.trim().starts_with('/') || row.trim().ends_with('/'));
    let has_board_a_line = !is_wrapped && rows.iter().filter(|row| has_slashed_rows(row)).count() > 1;
    for line in &mut lines {
        line.kind = match line.kind {
            LineKind::Rule if dashes_are_cells && line.text.trim().starts_with('-') && !rows.is_empty() => {
                LineKind::Row
            }
            LineKind::Title | LineKind::Row if let Some(whole) = titled_board(line.text, rows.is_empty(), reading) => {
                whole
            }
            LineKind::Row if has_board_a_line && has_slashed_rows(line.text) => {
                LineKind::Whole { board: line.text, title: "" }
            }
            kind => kind,
        };
    }
    lines
}

/// Reads a line that has a game ID of Flip, or a title and then a board such as `101/010`.
fn titled_board<'a>(line: &'a str, has_no_rows: bool, reading: ReadOptions) -> Option<LineKind<'a>> {
    let before = |board: &str| &line[..offset_in(line, board)];
    if let Some(id) = line.split_whitespace().rfind(|word| FlipId::of(word).is_some()) {
        return Some(LineKind::Whole { board: id, title: titles::tidy(before(id)) });
    }
    let is_board =
        |text: &&str| text.split('/').filter(|row| cell_count(row) > 1).count() > 1 && !titles::has_word(text, reading);
    let after_colon = line.rsplit_once(':').map(|(_, rest)| rest).filter(is_board);
    let in_field = || line.split([',', ';', '\t']).skip(1).filter(is_board).exactly_one().ok();
    // Above a drawn board, `Level 10/10` is all title.
    let last_word = || line.split_whitespace().next_back().filter(|word| has_no_rows && is_board(word));
    let board = after_colon.or_else(in_field).or_else(last_word)?.trim();
    let title = titles::tidy(before(board));
    let is_titled = titles::has_word(title, reading) || title.parse::<u64>().is_ok() && after_colon.is_some();
    // Words that merely stand inside a board must not cut off its first rows.
    (is_titled && (after_colon.is_some() || !title.contains('/'))).then_some(LineKind::Whole { board, title })
}

struct PackCutter<'a, 'b> {
    text: &'a str,
    size: Option<Size>,
    lines: &'b [Line<'a>],
}

impl<'a> PackCutter<'a, '_> {
    /// Reads the pack without its first line, if that is the number of boards, as in a contest's input.
    fn without_count(&self) -> Option<Pack<'a>> {
        let first = self.lines.iter().position(|line| line.kind != LineKind::Blank)?;
        let count: usize = self.lines[first].text.trim().parse().ok()?;
        let mut pack = self.cut(&self.lines[first + 1..]);
        // If the line were a row, the first board would now be one short.
        let is_even = pack.entries.iter().take(2).map(|entry| entry.text.lines().count()).all_equal();
        pack.notes.push(format!("line {} is taken for the number of boards", first + 1));
        (count > 1 && count == pack.entries.len() && is_even).then_some(pack)
    }

    fn cut(&self, lines: &[Line<'a>]) -> Pack<'a> {
        let mut blocks = blocks(lines);
        let boards = blocks.iter().filter(|block| has_board(block)).collect_vec();
        let is_one_row = |block: &[Line]| block.iter().filter(|line| line.kind != LineKind::Title).count() == 1;
        let is_bare_row = |block: &[Line]| matches!(block, [Line { kind: LineKind::Row, .. }]);
        // A blank line between all rows is only spacing.
        if let [first, others @ ..] = &boards[..]
            && first.iter().any(|line| line.kind == LineKind::Row)
            && (others.is_empty() || is_one_row(first) && others.iter().all(|block| is_bare_row(block)))
        {
            blocks = vec![lines];
        }
        let has_numbers = are_numbered(&blocks);
        let (mut entries, mut notes) = (Vec::new(), Vec::new());
        let mut heading: Option<&[Line]> = None;
        for block in blocks {
            let starts_with_title = match block.first().map(|line| line.kind) {
                Some(LineKind::Whole { title, .. }) => !title.is_empty(),
                kind => kind == Some(LineKind::Title) || has_numbers,
            };
            if starts_with_title || !has_board(block) {
                notes.extend(heading.take().map(passed_over));
            }
            if !has_board(block) {
                heading = Some(block).filter(|block| !block.is_empty());
                continue;
            }
            let (title, block) = if has_numbers { (Some(&block[..1]), &block[1..]) } else { (heading.take(), block) };
            let title = title.map(|lines| lines.iter().map(|line| titles::tidy(line.text)).join(" "));
            self.add(block, title, &mut entries);
        }
        notes.extend(heading.map(passed_over));
        Pack { entries, notes }
    }

    fn add(&self, block: &[Line<'a>], mut title: Option<String>, entries: &mut Vec<Entry<'a>>) {
        if let [Line { kind: LineKind::Whole { board, title: own }, .. }] = *block {
            let title = if own.is_empty() { title } else { Some(own.to_owned()) };
            return entries.push(Entry::of(board, self.text, title, self.size));
        }
        for lines in self.by_size(block) {
            let (first, last) = (lines[0].text, lines[lines.len() - 1].text);
            let whole = &self.text[offset_in(self.text, first)..offset_in(self.text, last) + last.len()];
            let mut entry = Entry::of(whole, self.text, title.take(), self.size);
            // Only a rule outside the rows is surely no row itself.
            let rows = lines.iter().positions(|line| line.kind == LineKind::Row).minmax().into_option();
            let is_decoration = |index: usize| {
                lines[index].kind == LineKind::Rule && rows.is_some_and(|(first, last)| !(first..last).contains(&index))
            };
            if (0..lines.len()).any(is_decoration) {
                let kept =
                    lines.iter().enumerate().map(|(index, line)| if is_decoration(index) { "" } else { line.text });
                entry.text = kept.format("\n").to_string().into();
            }
            entries.push(entry);
        }
    }

    /// With a stated size, cuts rows that run on into boards.
    fn by_size<'b>(&self, block: &'b [Line<'a>]) -> Vec<&'b [Line<'a>]> {
        let Some((height, width)) = self.size else { return vec![block] };
        let is_row = |line: &Line| line.kind == LineKind::Row && cell_count(line.text) > 0 && !is_border(line.text);
        let rows = block.iter().positions(is_row).collect_vec();
        let whole_boards = rows.iter().filter(|&&row| cell_count(block[row].text) == height * width).count();
        let lines_each = if 2 * whole_boards > rows.len() { 1 } else { height };
        // A few lines more than one board are its labels or its size.
        if rows.len() < 2 * lines_each {
            return vec![block];
        }
        let cuts = rows.into_iter().step_by(lines_each).skip(1);
        [0].into_iter()
            .chain(cuts)
            .chain([block.len()])
            .tuple_windows()
            .map(|(start, end)| &block[start..end])
            .collect()
    }
}

/// Parts the lines at blanks and rules, round each whole board, and at each title in a run of titled boards.
fn blocks<'a, 'b>(lines: &'b [Line<'a>]) -> Vec<&'b [Line<'a>]> {
    let mut blocks: Vec<&[Line]> = Vec::new();
    let is_whole = |line: &Line| matches!(line.kind, LineKind::Whole { .. });
    let paragraphs = lines.split(|line| matches!(line.kind, LineKind::Blank | LineKind::Rule));
    for paragraph in paragraphs.flat_map(|paragraph| paragraph.chunk_by(|a, b| !is_whole(a) && !is_whole(b))) {
        let is_titled = paragraph[0].kind == LineKind::Title || blocks.last().is_some_and(|above| !has_board(above));
        let last_row =
            paragraph.iter().rposition(|line| line.kind == LineKind::Row).map_or(0, |row| paragraph[row].number);
        let starts_board = |above: &Line, line: &Line| {
            is_titled && above.kind == LineKind::Row && line.kind == LineKind::Title && line.number < last_row
        };
        // Words in the middle of a board must stay there, to be refused.
        let starts_with_letter = |line: &Line| titles::tidy(line.text).chars().next().is_some_and(char::is_alphabetic);
        blocks.extend(paragraph.chunk_by(|above, line| !(starts_board(above, line) && starts_with_letter(line))));
    }
    blocks
}

/// Several words of one length are taken for a board in symbols that are not known, so that it is refused by its place.
fn has_board(block: &[Line]) -> bool {
    let is_grid = block.len() > 1 && block.iter().map(|line| line.text.trim().chars().count()).all_equal();
    is_grid || block.iter().any(|line| line.kind != LineKind::Title && cell_count(line.text) > 0)
}

/// Whether the boards are headed by nothing but their numbers, as in `1.` or `#1`.
fn are_numbered(blocks: &[&[Line]]) -> bool {
    let number = |block: &[Line]| block[0].text.trim().trim_matches(['#', ' ', '.', ':', ')']).to_owned();
    let boards = || blocks.iter().filter(|block| has_board(block));
    let counts_from = |first: usize| {
        boards().zip(first..).all(|(block, expected)| block.len() > 1 && number(block) == expected.to_string())
    };
    let is_wider_than_numbers = boards().next().is_some_and(|block| block.len() > 1 && cell_count(block[1].text) > 2);
    boards().count() > 1 && is_wider_than_numbers && (counts_from(0) || counts_from(1))
}

fn passed_over(block: &[Line]) -> String {
    format!("line {} is passed over, since no board follows it: {}", block[0].number, clip(block[0].text.trim(), 60))
}
