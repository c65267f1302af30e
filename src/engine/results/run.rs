//! What there is to know about a run, beside its results.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{LawUsed, QuotientUsed};
use crate::base::{Place, Problem};

#[derive(Debug)]
pub enum Note {
    /// A built-in has had to guess how its input was meant.
    Guess(String),
    LawUsed(LawUsed),
    /// This game has used more proved laws than are worth a note each.
    MoreLaws {
        game: Arc<str>,
    },
    QuotientUsed(QuotientUsed),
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
    WordSolver,
    DenseTable,
    HashTable,
    PrunedSearch,
    DroppedEntries,
    Cache,
    BoardTheorems,
    WholePositions,
    MergedGames,
    MisereQuotient,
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
    /// The number of values of expressions that have come whole from the cache.
    pub saved_answers: u64,
    pub elapsed: Duration,
    pub peak_memory: usize,
    /// The name of each game that was solved, with the ways in which it was.
    pub techniques: Vec<(String, Vec<Technique>)>,
    pub representations: Vec<Representation>,
    /// The name of each game or function that was slower than it might be, with the reason.
    pub hindrances: Vec<(String, Hindrance)>,
}

/// How a word solver has kept the arguments of a game or a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Representation {
    pub name: String,
    pub parameters: Vec<(String, WordForm)>,
    /// It is `None` for a function that is not remembered.
    pub table: Option<Technique>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WordForm {
    Constant,
    Int { low: i64, high: i64 },
    Bit,
    Tuple(Vec<WordForm>),
    Lanes { count: i64, is_most: bool, bits: u32 },
    Mask { bits: u32 },
}

#[derive(Clone, Debug)]
pub enum Hindrance {
    /// The values of the parameter with this name do not fit two words.
    Parameter(String),
    ManyParameters,
    Result,
    /// This expression is worked out by a built-in's general form.
    Boxed(Quoted),
    /// This position cannot be taken apart as it is written.
    BuiltPosition(Quoted),
    RareCase,
    NoCode,
}

/// A piece of the program, with its place.
#[derive(Clone, Debug)]
pub struct Quoted {
    pub text: String,
    pub place: Place,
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
