//! Packs of drawn boards: parted by blank lines, rules or titles, or with one board on each line.

use itertools::Itertools;

use super::super::symbols::cell_count;
use super::super::{ReadOptions, Size, is_border, titles};
use super::line_kinds::{Line, LineKind, classified};
use super::{Entry, Pack, offset_in};
use crate::base::clip;

pub(super) fn split<'a>(text: &'a str, size: Option<Size>, reading: ReadOptions) -> Pack<'a> {
    let lines = classified(text, reading);
    let whole = Pack { entries: vec![Entry::of(text, text, None, size)], notes: Vec::new() };
    // Blank lines may also space out one board. The reader of one board accepts no others.
    if may_be_spaced_out(&lines) && whole.entries[0].read(reading).is_ok() {
        return whole;
    }
    let cutter = PackCutter { text, size, lines: &lines };
    let pack = cutter.without_count().unwrap_or_else(|| cutter.cut(&lines));
    if pack.entries.is_empty() { whole } else { pack }
}

/// Whether blank lines stand between the rows, and nothing else that parts boards.
fn may_be_spaced_out(lines: &[Line]) -> bool {
    let rows = lines.iter().positions(|line| line.kind == LineKind::Row);
    let Some((first, last)) = rows.minmax().into_option() else { return false };
    let is_blank = |line: &Line| line.text.trim().is_empty();
    let is_around = |line: &Line| matches!(line.kind, LineKind::Title | LineKind::Blank) || line.text.contains("```");
    lines[first..last].iter().any(is_blank)
        && lines[first..last].iter().all(|line| line.kind == LineKind::Row || is_blank(line))
        && lines[..first].iter().chain(&lines[last + 1..]).all(is_around)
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
            // A sentence below a Markdown heading is not the title.
            if !has_board(block) && heading.is_some_and(is_heading) && !is_heading(block) {
                continue;
            }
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
        let whole_boards =
            rows.iter().filter(|&&row| cell_count(block[row].text) == height.saturating_mul(width)).count();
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
        let is_below_title = blocks.last().is_some_and(|above| !has_board(above));
        let title_lines = paragraph.iter().take_while(|line| line.kind == LineKind::Title).count();
        let mut start = 0;
        for cut in title_cuts(paragraph, if is_below_title { title_lines.max(1) } else { title_lines }) {
            blocks.push(&paragraph[start..cut]);
            start = cut;
        }
        blocks.push(&paragraph[start..]);
    }
    blocks
}

/// Where each further board starts in a paragraph whose first has `title_lines` above it.
fn title_cuts(paragraph: &[Line], title_lines: usize) -> Vec<usize> {
    let first_marks = if paragraph[0].kind == LineKind::Title { marks(paragraph[0].text) } else { String::new() };
    let mut cuts = Vec::new();
    for (row, next_row) in paragraph.iter().positions(|line| line.kind == LineKind::Row).tuple_windows() {
        let start = next_row - title_lines.min(next_row - row - 1);
        if start == next_row {
            continue;
        }
        // A remark or a mistyped row in the middle of a board must stay there, to be refused.
        let title = paragraph[start].text;
        let is_like_a_row = cell_count(title) == cell_count(paragraph[row].text) && !title.trim().contains(' ');
        if marks(title) == first_marks && !is_like_a_row {
            cuts.push(start);
        }
    }
    cuts
}

/// What stands before the first letter of a title, without its number: the `# ` of `# Level 2`.
fn marks(title: &str) -> String {
    title.trim().chars().take_while(|c| !c.is_alphabetic()).filter(|c| !c.is_ascii_digit()).collect()
}

fn is_heading(block: &[Line]) -> bool {
    block.first().is_some_and(|line| line.text.starts_with('#'))
}

/// Several words of one length are taken for a board in symbols that are not known, so that it is refused by its place.
fn has_board(block: &[Line]) -> bool {
    let is_grid = block.len() > 1 && block.iter().map(|line| line.text.trim().chars().count()).all_equal();
    is_grid || block.iter().any(|line| line.kind != LineKind::Title && cell_count(line.text) > 0)
}

/// Whether the boards are headed by nothing but their numbers, as in `1.`, `#10` or `2-1`.
fn are_numbered(blocks: &[&[Line]]) -> bool {
    let number = |block: &[Line]| block[0].text.trim().trim_matches(['#', ' ', '.', ':', ')']).to_owned();
    let boards = blocks.iter().filter(|block| has_board(block)).collect_vec();
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let is_no_row = |block: &[Line]| {
        let (first, second) = (block[0].text, block[1].text);
        let is_number = has_digit(first) && number(block).chars().all(|c| c.is_ascii_digit() || c == '-');
        is_number && (cell_count(first) != cell_count(second) || !has_digit(second))
    };
    // A long pack has numbers that could be rows, but it counts up to them.
    let counts_from =
        |first: usize| boards.iter().zip(first..).all(|(block, expected)| number(block) == expected.to_string());
    boards.len() > 1
        && boards.iter().all(|block| block.len() > 1)
        && is_no_row(boards[0])
        && (counts_from(0)
            || counts_from(1)
            || boards.iter().all(|block| is_no_row(block)) && boards.iter().map(|block| number(block)).all_unique())
}

fn passed_over(block: &[Line]) -> String {
    format!("line {} is passed over, since no board follows it: {}", block[0].number, clip(block[0].text.trim(), 60))
}
