//! What commands give, as data. `report` words and draws it.

mod figures;
mod laws;
mod lights;
mod run;

use std::collections::BTreeSet;

pub use figures::*;
pub use laws::*;
pub use lights::*;
pub use run::*;

use crate::base::Fallible;
pub use crate::language::builtins::Outcome;
pub use crate::language::eval::Move;
use crate::language::value::{Part, Position, Run, Value};
use crate::math::lights::Lights;
use crate::math::pebbles::PartReport;
use crate::math::solve::measures::Genus;
pub use crate::math::solve::smith::Valuation;

#[derive(Debug)]
pub enum Report {
    Print(Vec<Value>),
    Solve(Solution),
    Explain(Explanation),
    Table(ValueTable),
    /// The table has one variable and some values, or two variables and one value.
    Plot(ValueTable),
    Sheet(Sheet),
    Dag(Dag),
    Pattern(PatternReport),
    Proof(Proof),
    /// This is only ever written to a file.
    Walnut(WalnutExport),
    SolveLights(LightsSolution),
    ExplainLights(LightsExplanation),
    Level(Level),
    PackSummary(Vec<Level>),
    /// An `assert` has held.
    Asserted {
        claim: String,
    },
}

impl Report {
    pub fn command(&self) -> &'static str {
        match self {
            Report::Print(_) => "print",
            Report::Solve(_) | Report::SolveLights(_) | Report::Level(_) | Report::PackSummary(_) => "solve",
            Report::Explain(_) | Report::ExplainLights(_) => "explain",
            Report::Table(_) => "table",
            Report::Plot(_) | Report::Sheet(_) => "plot",
            Report::Dag(_) => "dag",
            Report::Pattern(_) => "pattern",
            Report::Proof(_) | Report::Walnut(_) => "prove",
            Report::Asserted { .. } => "assert",
        }
    }

    /// The name and the text of each file that must lie beside this result's own.
    pub fn companion_files(&self) -> impl Iterator<Item = (String, &str)> {
        let automata = if let Report::Walnut(export) = self { &export.proof.automata[..] } else { &[] };
        automata.iter().map(|automaton| (format!("{}.txt", automaton.name), automaton.text.as_str()))
    }

    /// The error that follows a result which falls short of what was asked.
    pub fn shortfall(&self) -> Fallible<()> {
        match self {
            Report::SolveLights(solution) | Report::ExplainLights(LightsExplanation { solution, .. }) => {
                solution.shortfall()
            }
            Report::Sheet(sheet) => sheet.puzzles().try_for_each(LightsSolution::shortfall),
            _ => Ok(()),
        }
    }
}

/// The rules by which a result was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convention {
    pub misere: bool,
    pub draws: bool,
}

#[derive(Debug)]
pub struct Solution {
    pub position: Position,
    pub convention: Convention,
    /// It is unknown where only the outcome is within reach. There are then no `parts`.
    pub valuation: Option<Valuation>,
    pub genus: Option<Genus>,
    pub outcome: Outcome,
    pub parts: Vec<(Run, Valuation)>,
    /// Equal parts in a row have the same moves, which are listed once.
    pub winning_moves: Vec<Played>,
    /// The number of winning moves that are not listed.
    pub more_moves: u64,
    /// A huge part may have more, which were not counted.
    pub some_moves_only: bool,
    /// The proved laws that stood in for search.
    pub laws: Vec<LawUsed>,
    pub quotients: Vec<QuotientUsed>,
    pub shown: Shown,
}

impl Solution {
    /// Winning moves are drawn if there are no more than this.
    pub const MAX_DRAWN_MOVES: usize = 24;
}

/// A move in one part of a sum.
#[derive(Clone, Debug)]
pub struct Played {
    /// The index of the run that holds the part.
    pub run: usize,
    pub part: Part,
    pub action: Move,
    /// The whole position after it.
    pub after: Position,
}

impl Played {
    pub fn new(position: &Position, run: usize, action: Move) -> Fallible<Self> {
        let (part, after) = (position.runs()[run].part.clone(), position.replacing(run, 0, &action.result)?);
        Ok(Self { run, part, action, after })
    }
}

#[derive(Debug)]
pub struct Explanation {
    pub solution: Solution,
    /// Equal parts are explained once.
    pub parts: Vec<PartExplanation>,
}

#[derive(Debug)]
pub struct PartExplanation {
    /// One part, or a whole misère position.
    pub part: Position,
    pub valuation: Valuation,
    pub reason: Reason,
}

#[derive(Debug)]
pub enum Reason {
    /// It is Nim, with a heap too large to list.
    NimHeap,
    Law(LawUsed),
    Quotient(QuotientUsed),
    /// It is Drop-or-Hop, valued by the structure of its board.
    Board(Vec<PartReport>),
    Options {
        options: Vec<ValuedMove>,
        /// The number of options that are not listed.
        more: u64,
        /// The values of all options, listed or not.
        values: BTreeSet<u64>,
    },
}

#[derive(Debug)]
pub struct ValuedMove {
    pub action: Move,
    pub valuation: Valuation,
    /// The value of each part of the result, if there are a few.
    pub terms: Vec<Valuation>,
}

#[derive(Debug, Default)]
pub struct ValueTable {
    pub headings: Vec<String>,
    /// The first this many columns are the variables of the cases.
    pub variables: usize,
    /// Whether there is one value over two `for`s.
    pub is_matrix: bool,
    /// The convention of its positions, if it has any.
    pub convention: Option<Convention>,
    /// Some of its positions are misère, and some are not.
    pub is_mixed: bool,
    /// The work was stopped before the last case.
    pub is_cut: bool,
    /// The cells lie row by row.
    pub cells: Vec<TableCell>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableCell {
    Value(Value),
    /// A position that has no Grundy value.
    Special(Valuation),
}

impl ValueTable {
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[TableCell]> + Clone {
        self.cells.chunks(self.headings.len())
    }
}

#[derive(Debug)]
pub struct Dag {
    pub convention: Convention,
    /// The first is where play starts.
    pub nodes: Vec<DagNode>,
    pub shown: Shown,
}

#[derive(Debug)]
pub struct DagNode {
    pub position: Position,
    pub valuation: Valuation,
    pub outcome: Outcome,
    pub edges: Vec<DagEdge>,
    /// Some of its moves are left out.
    pub is_cut: bool,
}

#[derive(Debug)]
pub struct DagEdge {
    pub to: usize,
    pub label: String,
    pub wins: bool,
}

impl Dag {
    pub fn is_cut(&self) -> bool {
        self.nodes.iter().any(|node| node.is_cut)
    }
}

/// One step of a game that the user plays.
pub enum PlayEvent<'a> {
    /// The user is to choose among these moves, by their numbers from 1.
    Turn {
        position: &'a Position,
        moves: &'a [Played],
        has_more: bool,
    },
    /// The user is to press a button.
    LightsTurn(&'a Lights),
    MachineMove(&'a Played),
    Hint(&'a Played),
    LightsHint {
        button: usize,
    },
    /// The outcome is the user's, who wins a puzzle by solving it.
    End(Outcome),
    /// Its words are all that there is to it.
    Message,
}
