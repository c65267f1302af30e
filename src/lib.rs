//! A language for impartial games: Grundy values, winning moves and proved laws from a few lines of rules.
//!
//! A [`Runner`] runs a program and gives what it prints, as text or as JSON Lines. A [`Session`] keeps its definitions
//! and solved positions from call to call, and takes and gives values as data. [`LightsOut`] solves puzzles without a
//! program. The manual, in the package's `docs` folder, has the language.
//!
//! ```
//! use gamelang::{ErrorKind, Runner};
//!
//! let rules = "game Take(n) { move for k in [1, 3, 4] if k <= n -> Take(n - k) }";
//! let output = Runner::new().run(&format!("{rules} print [grundy(Take(n)) for n in 0..7]"))?;
//! assert_eq!(output, "[0, 1, 0, 1, 2, 3, 2, 0]\n");
//!
//! let error = Runner::new().run(&format!("{rules} print 1 assert wins(Take(7))")).unwrap_err();
//! assert_eq!((error.kind(), error.output()), (ErrorKind::Refuted, "1\n"));
//! # Ok::<(), gamelang::Error>(())
//! ```

// Without the command or the compiler, the parts of the core that only they call are left unused.
#![cfg_attr(not(all(feature = "cli", feature = "native")), allow(dead_code, unused_imports))]

mod api;
mod base;
#[cfg(feature = "cli")]
mod cli;
mod compile;
mod engine;
#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(feature = "host")]
mod host;
mod language;
mod math;
mod report;
#[cfg(test)]
mod twins;

pub use api::{
    Board, Cell, Choices, Command, Diagnostic, Error, ErrorKind, File, Format, Graph, HelpEntry, LightsOut, Monitor,
    Move, Outcome, Output, Part, Pebbles, Place, Position, Presses, Program, Progress, Quotient, Report, Runner,
    Session, SessionOptions, ShortestPlay, Table, TableExcerpt, Value, help_entries, parse_size,
};
#[cfg(target_family = "wasm")]
#[doc(hidden)]
pub use base::fresh_stacks::set_fresh_stack;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{Allocator, main, main_with};
