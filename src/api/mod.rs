//! The public library. `lib.rs` lists what it offers.

#[cfg(not(feature = "host"))]
mod bare_platform;
mod buffer;
mod conversion;
mod error;
mod lights_out;
mod monitor;
mod outputs;
mod play;
mod program;
mod report;
mod runner;
mod session;
pub(crate) mod surroundings;
mod value;

pub use error::{Diagnostic, Error, ErrorKind, Place};
pub use lights_out::{LightsOut, Presses};
pub use monitor::{Monitor, Progress};
pub use outputs::{File, Output};
pub use play::{Choices, Move, Outcome, ShortestPlay};
pub use program::Program;
pub use report::{Cell, Format, Report, Table};
pub use runner::Runner;
pub use session::{Command, Session, SessionOptions, parse_size};
pub use value::{Board, Graph, Part, Pebbles, Position, Quotient, Value};

pub use crate::report::excerpt::TableExcerpt;
pub use crate::report::reference::{HelpEntry, help_entries};
