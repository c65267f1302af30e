//! Where the results of commands go.

use std::path::{Path, PathBuf};

use crate::base::{Fallible, Problem};
use crate::engine::query::Player;
use crate::engine::results::{Note, Report};
use crate::language::value::Value;

/// A front end's side of a run. By default it has no files and no person to play against.
pub trait Sink {
    fn report(&mut self, report: Report) -> Fallible<()>;

    fn note(&mut self, note: &Note);

    /// Refuses a path that no result could be written to, before the work on one starts.
    fn check_destination(&mut self, _path: &Path) -> Fallible<()> {
        Err(no_files())
    }

    /// Writes a result to a file, in the format that its extension names.
    fn export(&mut self, _report: &Report, _path: &Path) -> Fallible<()> {
        Err(no_files())
    }

    /// Writes a result that a limit has stopped beside that file, and gives its name.
    fn export_partial(&mut self, _report: &Report, _path: &Path) -> Fallible<PathBuf> {
        Err(no_files())
    }

    /// Lets the user play a position, or a Lights Out puzzle.
    fn play(&mut self, player: Player, subject: &Value) -> Fallible<()>;
}

fn no_files() -> Problem {
    Problem::mistake("files cannot be written here").help("leave out the `to`")
}
