//! Completion, hints and colour for the line being typed.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::{Context, validate::Validator};

use super::meta::COMMANDS;
use crate::language::syntax::keywords;
use crate::report::Style;
use crate::report::reference::type_and_argument_names;

pub struct Helper {
    /// Each name that can be used, with its signature.
    pub names: BTreeMap<String, String>,
    /// Whether the input is gamelang code. It is false during `play`, when the lines are moves.
    pub is_active: bool,
    style: Style,
    files: FilenameCompleter,
}

/// A signature that is shown after the cursor, but never inserted into the line.
pub struct SignatureHint(String);

impl Hint for SignatureHint {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word).len()..]
}

impl Helper {
    pub fn new(colour: bool) -> Self {
        Self {
            names: BTreeMap::new(),
            is_active: true,
            style: Style { colour, ..Style::default() },
            files: FilenameCompleter::new(),
        }
    }
}

impl rustyline::Helper for Helper {}
impl Validator for Helper {}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(&self, line: &str, at: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..at];
        if before.matches('"').count() % 2 == 1
            || [":load ", ":save ", ":save! "].iter().any(|command| before.starts_with(command))
        {
            return self.files.complete_path(line, at);
        }
        let (word, known): (&str, Vec<&str>) = match before.starts_with(':') && !before.contains(' ') {
            _ if !self.is_active => (last_word(before), vec!["help", "hint", "moves", "pass", "quit", "undo"]),
            true => (before, COMMANDS.iter().map(|(name, ..)| *name).collect()),
            false => (
                last_word(before),
                self.names
                    .keys()
                    .map(String::as_str)
                    .chain(keywords().chain(type_and_argument_names()).map(|word| -> &str { word }))
                    .collect(),
            ),
        };
        let fitting = known.into_iter().sorted().dedup().filter(|name| !word.is_empty() && name.starts_with(word));
        Ok((
            at - word.len(),
            fitting.map(|name| Pair { display: name.to_owned(), replacement: name.to_owned() }).collect(),
        ))
    }
}

impl Hinter for Helper {
    type Hint = SignatureHint;

    /// The signature of the innermost call that is still open.
    fn hint(&self, line: &str, at: usize, _: &Context) -> Option<SignatureHint> {
        let mut depth = 0;
        let open = line.rfind(|c| {
            depth += i32::from(c == ')') - i32::from(c == '(');
            depth < 0
        })?;
        let signature = self.names.get(last_word(&line[..open])).filter(|_| self.is_active && at == line.len())?;
        Some(SignatureHint(format!("   # {signature}")))
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let (mut painted, mut rest) = (String::new(), line);
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            let (length, code) = match first {
                '#' => (rest.find('\n').unwrap_or(rest.len()), "2"),
                '"' => (rest[1..].find('"').map_or(rest.len(), |end| end + 2), "32"),
                '0'..='9' => (word, "33"),
                _ if word == 0 => (first.len_utf8(), ""),
                _ if keywords().any(|keyword| keyword == &rest[..word]) => (word, "1;35"),
                _ => (word, if self.names.contains_key(&rest[..word]) { "36" } else { "" }),
            };
            painted += &if code.is_empty() || !self.is_active {
                rest[..length].to_owned()
            } else {
                self.style.paint(code, &rest[..length])
            };
            rest = &rest[length..];
        }
        painted.into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        self.style.dim(hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.style.colour && kind != CmdKind::MoveCursor
    }
}
