//! Reads the user's input: with line editing on a terminal, or plainly and without a prompt from a pipe.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::repl::Helper;

pub enum TypedLine {
    Text(String),
    /// The user pressed Ctrl-C.
    Cancelled,
    End,
}

pub enum Input {
    Terminal(Box<Editor<Helper, FileHistory>>),
    /// The lines that have arrived, and have not been asked for yet.
    Pipe(VecDeque<String>),
}

fn history_file() -> Option<PathBuf> {
    let folder =
        std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).or_else(dirs::state_dir).or_else(dirs::data_local_dir)?;
    Some(folder.join("gamelang").join("history"))
}

impl Input {
    pub fn new(colour: bool) -> Input {
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .max_history_size(5000)
            .map(|builder| builder.build());
        match config.and_then(Editor::with_config).ok().filter(|_| io::stdin().is_terminal()) {
            Some(mut editor) => {
                editor.set_helper(Some(Helper::new(colour)));
                // The error is ignored because the history file does not exist on the first run.
                let _ = history_file().map(|file| editor.load_history(&file));
                Input::Terminal(Box::new(editor))
            }
            None => Input::Pipe(VecDeque::new()),
        }
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Input::Terminal(_))
    }

    pub fn helper(&mut self) -> Option<&mut Helper> {
        if let Input::Terminal(editor) = self { editor.helper_mut() } else { None }
    }

    /// The lines of a pipe that can be read without waiting.
    pub fn arrived(&self) -> impl Iterator<Item = &str> {
        if let Input::Pipe(lines) = self { Some(lines) } else { None }.into_iter().flatten().map(String::as_str)
    }

    pub fn line(&mut self, prompt: &str) -> TypedLine {
        match self {
            Input::Terminal(editor) => match editor.readline(prompt) {
                Ok(text) => TypedLine::Text(text),
                Err(ReadlineError::Interrupted) => TypedLine::Cancelled,
                Err(_) => TypedLine::End,
            },
            Input::Pipe(lines) => {
                if lines.is_empty() {
                    lines.extend(read_available().lines().map(str::to_owned));
                }
                lines.pop_front().map_or(TypedLine::End, TypedLine::Text)
            }
        }
    }

    /// Adds an entry to the history and saves it at once, so that it survives however the process ends.
    pub fn remember(&mut self, entry: &str) {
        if let (Input::Terminal(editor), Some(file)) = (self, history_file()) {
            // A history that cannot be written is no reason to stop.
            let _ = (
                editor.add_history_entry(entry),
                file.parent().map(std::fs::create_dir_all),
                editor.append_history(&file),
            );
        }
    }
}

/// Reads all the whole lines that have arrived on standard input, waiting if there are none yet.
fn read_available() -> String {
    let (mut bytes, mut piece) = (Vec::new(), vec![0; 1 << 16]);
    while let Ok(count @ 1..) = io::stdin().read(&mut piece) {
        bytes.extend_from_slice(&piece[..count]);
        if (count < piece.len() && bytes.ends_with(b"\n")) || bytes.len() > crate::base::MAX_SOURCE_BYTES {
            break;
        }
    }
    crate::base::decode(&bytes, "standard input").unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned())
}
