//! A program for a session, with the values that it is given.

use super::Value;
use crate::base::{Fallible, Limits, Source};

/// The text of a program, and values for its names.
///
/// ```
/// use gamelang::{Program, Session};
///
/// let program = Program::new("let n = 3; print n * k").with_value("n", 7).with_value("k", 6);
/// let outputs = Session::new().run(program)?;
/// assert_eq!(outputs[0].report().unwrap().text()?, "42\n");
/// # Ok::<(), gamelang::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Program {
    origin: Origin,
    pub(super) values: Vec<(String, Value)>,
}

#[derive(Clone, Debug)]
enum Origin {
    Text(Source),
    #[cfg(feature = "host")]
    File(std::path::PathBuf),
}

impl Program {
    /// Statements, which may end in a bare expression as in the REPL. Errors call the text `program`, and its paths are
    /// relative to the working folder.
    pub fn new(text: &str) -> Self {
        Self { origin: Origin::Text(Source::inline("program", text)), values: Vec::new() }
    }

    /// A file, which is read when it is run. Its paths are relative to its folder.
    #[cfg(feature = "host")]
    pub fn file(path: impl Into<std::path::PathBuf>) -> Self {
        Self { origin: Origin::File(path.into()), values: Vec::new() }
    }

    /// Replaces the right side of the program's `let name`. If it has none, this defines `name`, which the program
    /// must use or the session must have.
    pub fn with_value(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.push((name.to_owned(), value.into()));
        self
    }

    pub(super) fn is_file(&self) -> bool {
        !matches!(self.origin, Origin::Text(_))
    }

    #[cfg_attr(not(feature = "host"), expect(unused_variables))]
    pub(super) fn source(&self, limits: &Limits) -> Fallible<Source> {
        match &self.origin {
            Origin::Text(source) => Ok(source.clone()),
            #[cfg(feature = "host")]
            Origin::File(path) => crate::host::files::Disk::new(limits).own_program(path),
        }
    }
}

impl From<&str> for Program {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}
