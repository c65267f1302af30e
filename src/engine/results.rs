//! What commands give, as data. `report` words and draws it.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;

use crate::base::{Fallible, Limits, Place};
pub use crate::language::builtins::Outcome;
pub use crate::language::eval::Move;
use crate::language::value::{Part, Position, Run, Value};
use crate::math::lights::chasing::Chasing;
use crate::math::lights::{Lights, Minimum, Solvability};
use crate::math::pebbles::PartReport;
pub use crate::math::solve::smith::Valuation;

#[derive(Debug)]
pub enum Report {
    Print(Vec<Value>),
    Solve(Solution),
    Explain(Explanation),
    Table(ValueTable),
    /// One or two variables, and a value.
    Plot(ValueTable),
    Dag(Dag),
    Pattern(PatternReport),
    Proof(Proof),
    SolveLights(LightsSolution),
    ExplainLights(LightsExplanation),
    /// An `assert` has held.
    Asserted {
        claim: String,
    },
}

impl Report {
    pub fn command(&self) -> &'static str {
        match self {
            Report::Print(_) => "print",
            Report::Solve(_) | Report::SolveLights(_) => "solve",
            Report::Explain(_) | Report::ExplainLights(_) => "explain",
            Report::Table(_) => "table",
            Report::Plot(_) => "plot",
            Report::Dag(_) => "dag",
            Report::Pattern(_) => "pattern",
            Report::Proof(_) => "prove",
            Report::Asserted { .. } => "assert",
        }
    }

    /// The error that follows a result which falls short of what was asked.
    pub fn shortfall(&self) -> Fallible<()> {
        match self {
            Report::SolveLights(solution) | Report::ExplainLights(LightsExplanation { solution, .. }) => {
                match &solution.verdict {
                    Solvability::Solvable(minimum) if !minimum.is_proved() => {
                        Err(crate::language::builtins::lights::unproved(minimum))
                    }
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }
}

#[derive(Debug)]
pub struct LightsSolution {
    pub lights: Lights,
    pub verdict: Solvability<Minimum>,
    /// Their product is the number of solutions, if there are any.
    pub orders: Vec<u32>,
}

impl LightsSolution {
    pub fn of(lights: Lights, limits: &Limits) -> Fallible<Self> {
        Ok(Self { orders: lights.orders(limits)?, verdict: lights.fewest(limits)?, lights })
    }
}

#[derive(Debug)]
pub struct LightsExplanation {
    pub solution: LightsSolution,
    pub chasing: Option<Chasing>,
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
    pub valuation: Valuation,
    pub genus: Option<String>,
    pub outcome: Outcome,
    pub parts: Vec<(Run, Valuation)>,
    /// Equal parts in a row have the same moves, which are listed once.
    pub winning_moves: Vec<Played>,
    /// The winning moves that are not listed.
    pub more_moves: u64,
    /// A huge part may have more, which were not counted.
    pub some_moves_only: bool,
    /// The proved laws that stood in for search.
    pub laws: Vec<String>,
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

#[derive(Debug)]
pub struct Explanation {
    pub solution: Solution,
    /// Each different part once.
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
    /// Nim, with a heap too large to list.
    NimHeap,
    Law(String),
    /// Drop-or-Hop, by the structure of its board.
    Board(Vec<PartReport>),
    Options {
        options: Vec<ValuedMove>,
        /// The options that are not listed.
        more: u64,
        /// The values of all of them.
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

#[derive(Debug)]
pub struct ValueTable {
    pub headings: Vec<String>,
    /// The first this many columns are the variables of the cases.
    pub variables: usize,
    /// One value over two `for`s.
    pub is_matrix: bool,
    /// That of its positions, if it has any.
    pub convention: Option<Convention>,
    /// Some of its positions are misère, and some are not.
    pub is_mixed: bool,
    /// The work was stopped before the last case.
    pub is_cut: bool,
    /// Row by row.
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

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub positions: u64,
    pub moves: u64,
    pub elapsed: Duration,
    pub peak_memory: usize,
    /// Each game that was solved, with the ways in which it was.
    pub paths: Vec<(String, Vec<&'static str>)>,
}

/// What `--verify` found to hold for a game.
#[derive(Debug)]
pub struct Verified {
    pub game: String,
    pub checked: u64,
    pub budget: u64,
    /// Every reachable position was checked.
    pub complete: bool,
}

#[derive(Debug)]
pub struct Dag {
    pub convention: Convention,
    /// The first is where play starts.
    pub nodes: Vec<DagNode>,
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

#[derive(Debug)]
pub struct Proof {
    pub claim: String,
    /// What was checked.
    pub steps: Vec<String>,
    /// The `reduce` rules that it rests on, where the moves alone did not settle the claim.
    pub assumes: Vec<Place>,
}

/// The words for a result that rests on these `reduce` rules.
pub fn holds_if(reduces: &[Place]) -> String {
    match reduces {
        [only] => format!("holds if the `reduce` at {only} does"),
        all => format!("holds if the `reduce` at each of {} does", all.iter().format(", ")),
    }
}

pub(super) fn broken_reduce(reduces: &[Place]) -> String {
    let places = reduces.iter().format(" or ");
    format!(
        "the `reduce` at {places} gives another result than the moves, and was left out; `--verify` shows where it fails"
    )
}

#[derive(Debug)]
pub struct PatternReport {
    pub subject: String,
    pub range: String,
    pub of_truths: bool,
    pub findings: Vec<Finding>,
    pub largest: Option<(Vec<i64>, i64)>,
    /// The lost positions, or the true cases.
    pub marked: Vec<Vec<i64>>,
    /// The `reduce` rules that its table and its laws rest on, where the moves alone were too slow.
    pub assumes: Vec<Place>,
}

#[derive(Debug)]
pub struct Finding {
    pub of_losses: bool,
    pub description: String,
    /// The law as a function that can be pasted into a program.
    pub code: Option<String>,
    pub evidence: Evidence,
}

#[derive(Debug)]
pub enum Evidence {
    /// By what.
    Proved(String),
    /// Why it is not proved.
    Observed(String),
}
