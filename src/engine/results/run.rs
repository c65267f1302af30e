//! What there is to know about a run, beside its results.

use std::path::PathBuf;
use std::time::Duration;

use super::LawUsed;
use crate::base::{Place, Problem};

#[derive(Debug)]
pub enum Note {
    /// A built-in has had to guess how its input was meant.
    Guess(String),
    LawUsed(LawUsed),
    /// One of these `reduce` rules gives another result than the moves.
    BrokenReduce(Vec<Place>),
    /// The moves alone meet a mistake that a `reduce` passes over.
    MistakeWithoutReduce(Problem),
    /// The moves alone give a `let` another value than these `reduce` rules do.
    WrongLet {
        reduces: Vec<Place>,
        definition: Place,
    },
    FileChanged(PathBuf),
}

/// A way in which a game's positions were solved, for `--stats`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Technique {
    Interpreter,
    NativeCode,
    DenseTable,
    HashTable,
    PrunedSearch,
    BoardTheorems,
    WholePositions,
    Retrograde,
    ProvedLaw,
    RayKernel,
    FixedAmountKernel,
    SplitKernel,
    BoundedTakeKernel,
    OutcomeBits,
    Threads,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub positions: u64,
    pub moves: u64,
    pub elapsed: Duration,
    pub peak_memory: usize,
    /// The name of each game that was solved, with the ways in which it was.
    pub techniques: Vec<(String, Vec<Technique>)>,
}

/// What `--verify` found to hold for a game.
#[derive(Debug)]
pub struct Verified {
    pub game: String,
    pub checked: u64,
    pub budget: u64,
    /// Whether every reachable position was checked.
    pub complete: bool,
}
