//! Each example is run, in a folder that its page shares, and must print what the page shows.

use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::{Page, assert_no_page_has};
use crate::{finish, gamelang_in};

struct Block {
    /// The words after the opening fence.
    marks: String,
    text: String,
}

impl Block {
    fn language(&self) -> &str {
        self.marks.split(' ').next().unwrap_or_default()
    }

    fn file(&self) -> Option<&str> {
        self.marks.split(' ').find_map(|mark| mark.strip_prefix("file="))
    }
}

fn blocks(page: &Page) -> Vec<Block> {
    let block = |events| match events {
        (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(marks))), Event::Text(text)) => {
            Some(Block { marks: marks.to_string(), text: text.to_string() })
        }
        _ => None,
    };
    page.events().tuple_windows().filter_map(block).collect()
}

/// A line that is only `…` stands for any number of lines, and a `…` at the end of one for the rest of it.
fn lines_match(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["…", rest @ ..] => (0..=printed.len()).any(|skipped| lines_match(rest, &printed[skipped..])),
        [line, rest @ ..] => {
            let fits = |own: &&str| line.strip_suffix('…').map_or(own == line, |start| own.starts_with(start));
            printed.first().is_some_and(fits) && lines_match(rest, &printed[1..])
        }
    }
}

fn compare(example: &str, shown: &str, printed: &str) -> Result<(), String> {
    let [shown_lines, printed_lines] = [shown, printed].map(|text| text.trim_end().lines().collect_vec());
    if lines_match(&shown_lines, &printed_lines) { Ok(()) } else { Err(format!("\n{example}\nprints\n{printed}")) }
}

/// The `game` blocks of a page so far, as far back as they continue each other.
#[derive(Default)]
struct Program {
    text: String,
    printed: String,
}

impl Program {
    fn extend(&mut self, block: &Block, next: Option<&Block>, folder: &Path) -> Result<(), String> {
        self.text += &block.text;
        let run = gamelang_in(folder, &["run", "-"], &self.text);
        let earlier = std::mem::replace(&mut self.printed, run.out);
        let printed = self.printed.strip_prefix(&earlier).unwrap_or(&self.printed).trim_start_matches('\n');
        match next.map(|next| (next.language(), &next.text)) {
            Some(("error", shown)) => compare(&block.text, shown, &run.err),
            _ if run.status != 0 => Err(format!("\n{}\nfails with\n{}", block.text, run.err)),
            Some(("output", shown)) => compare(&block.text, shown, printed),
            _ => Ok(()),
        }
    }
}

/// Runs the commands after `$ ` in one shell, and compares all that they print with the other lines.
fn replay(transcript: &str, folder: &Path) -> Result<(), String> {
    let (mut script, mut shown) = ("exec 2>&1\n".to_owned(), String::new());
    for line in transcript.split_inclusive('\n') {
        match line.strip_prefix("$ ") {
            Some(command) => script += command,
            None if script.ends_with("\\\n") => script += line,
            None => shown += line,
        }
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_gamelang")).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).current_dir(folder).env("XDG_STATE_HOME", folder);
    shell.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
    compare(&script, &shown, &finish(shell, "").out)
}

fn faults(page: &Page) -> Vec<String> {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let blocks = blocks(page);
    let mut program = Program::default();
    let mut try_block = |block: &Block, next: Option<&Block>| match (block.language(), block.file()) {
        (language, Some(file)) => {
            std::fs::write(folder.join(file), &block.text).unwrap();
            let check = (language == "game").then(|| gamelang_in(folder, &["check", file], ""));
            check.filter(|check| check.status != 0).map_or(Ok(()), |check| Err(check.err))
        }
        ("game", None) => {
            if block.marks != "game continued" {
                program = Program::default();
            }
            program.extend(block, next, folder)
        }
        ("console", None) => replay(&block.text, folder),
        ("", None) => Err(format!("this block names no language:\n{}", block.text)),
        _ => Ok(()),
    };
    blocks.iter().enumerate().filter_map(|(index, block)| try_block(block, blocks.get(index + 1)).err()).collect()
}

#[test]
fn the_examples_print_what_the_pages_show() {
    assert!(Page::all().iter().flat_map(blocks).count() > 50);
    assert_no_page_has(faults);
}

#[test]
fn a_page_that_shows_something_else_is_found_out() {
    let faults_in = |text: &str| faults(&Page { path: "page.md".into(), text: text.to_owned() }).len();
    assert_eq!(faults_in("```game\nprint 1; print 2; print 3\n```\n```output\n1\n…\n```"), 0);
    assert_eq!(faults_in("```game\nprint 1; print 2; print 3\n```\n```output\n…\n2\n```"), 1);
    assert_eq!(faults_in("```game file=a.game\nprint 1\n```\n```console\n$ gamelang run a.game\n1\n```"), 0);
    assert_eq!(faults_in("```console\n$ gamelang eval 1/0\n```"), 1);
}
