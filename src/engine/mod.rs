//! Runs statements, chooses a solver and keeps the memo. Each result goes to a sink, as data.

mod cases;
mod chosen_moves;
mod codec;
mod commands;
mod crew;
mod dag;
mod endings;
mod explain;
mod families;
mod huge;
mod law_hunt;
mod law_moves;
mod lookahead;
mod machine;
mod move_list;
mod options;
mod pattern;
mod periods;
mod player;
mod printed_law;
mod proving;
mod queries;
mod reaching;
mod readings;
mod redefinition;
pub mod results;
mod searching;
mod session;
mod sweeping;
mod table_command;
mod tabled;
mod theories;
mod tiers;
mod unreduced;
mod unsteady;
mod verify;
mod webs;
mod winning;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use machine::Machine;
pub use session::{Checked, Override, Ran, Session, declarations};

use crate::base::Fallible;
use crate::language::value::Value;
use results::Report;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The reference interpreter and plain search, with no shortcut of any kind.
    pub plain: bool,
    pub count_moves: bool,
    /// Note what `reduce` is asked about, for `Machine::verify`.
    pub verify: bool,
    /// How many steps a function or game is interpreted before it is compiled.
    pub warm_up: u64,
    /// How many small cases `prove` searches before it turns to automata.
    pub searched_cases: usize,
    /// A position with an argument above this is huge: it calls for a law.
    pub huge: i64,
    /// How long a law is first hunted for, before search has a turn.
    pub first_hunt: Duration,
    /// The most threads to use; without it, one for each core.
    pub threads: Option<NonZero<usize>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            plain: false,
            count_moves: false,
            verify: false,
            // Compiling takes about as long as this many steps.
            warm_up: 4000,
            searched_cases: 2000,
            huge: 100_000,
            first_hunt: Duration::from_millis(100),
            threads: None,
        }
    }
}

/// The files that `import` and `read` see.
pub trait Files {
    /// The decoded text; the path `-` is standard input.
    fn read(&mut self, path: &Path) -> Fallible<String>;
    /// One name for all the paths that lead to a file.
    fn identify(&self, path: &Path) -> PathBuf;
    /// Whether a second reading would get what follows the first, as from standard input or a FIFO.
    fn is_stream(&self, path: &Path) -> bool;
}

pub trait Sink {
    fn report(&mut self, report: Report) -> Fallible<()>;
    /// Something to know about the results, which is not one of them.
    fn note(&mut self, text: &str);
    /// Refuses a path that no result could be written to, before the work on one starts.
    fn check_destination(&mut self, path: &Path) -> Fallible<()>;
    /// Writes a result to a file, in the format that its extension names.
    fn export(&mut self, report: &Report, path: &Path) -> Fallible<()>;
    /// Writes a result that a limit has stopped beside that file, and gives its name.
    fn export_partial(&mut self, report: &Report, path: &Path) -> Fallible<PathBuf>;
    /// Lets the user play a position, or a Lights Out puzzle.
    fn play(&mut self, machine: &mut Machine, subject: &Value) -> Fallible<()>;
}
