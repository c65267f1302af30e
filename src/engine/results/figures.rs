//! What is drawn as it looks, and not as a point of a plot.

use hashbrown::HashMap;

use super::LightsSolution;
use crate::base::{Fallible, Problem};
use crate::language::value::{Part, Position, Value};

/// What the `show` rules give for the parts in a result.
#[derive(Debug, Default)]
pub struct Shown {
    pub values: HashMap<Part, Value>,
    /// A `show` rule has run out of time or memory, so no more are tried.
    pub is_given_up: bool,
}

impl Shown {
    /// A sum of more different parts in a row is only named.
    pub const MAX_RUNS: usize = 12;
}

#[derive(Debug, Default)]
pub struct Sheet {
    /// The name of each label that a panel has.
    pub headings: Vec<String>,
    pub panels: Vec<Panel>,
    pub shown: Shown,
}

#[derive(Debug)]
pub struct Panel {
    pub name: Option<String>,
    pub labels: Vec<Value>,
    pub figure: Figure,
}

#[derive(Debug)]
pub enum Figure {
    /// A board, a graph or pebbles.
    Value(Value),
    Puzzle(LightsSolution),
    Position(Position),
}

impl Figure {
    pub fn value(&self) -> Value {
        match self {
            Figure::Value(value) => value.clone(),
            Figure::Puzzle(solution) => solution.lights.clone().into(),
            Figure::Position(position) => position.clone().into(),
        }
    }
}

impl Sheet {
    const MAX_PANELS: usize = 1000;

    pub fn require_room_for(panels: usize) -> Fallible<()> {
        if panels <= Self::MAX_PANELS {
            return Ok(());
        }
        let problem = Problem::limit(format!("a sheet has room for {} figures", Self::MAX_PANELS));
        Err(problem.help("draw them on several sheets"))
    }

    pub fn puzzles(&self) -> impl Iterator<Item = &LightsSolution> {
        self.panels
            .iter()
            .filter_map(|panel| if let Figure::Puzzle(solution) = &panel.figure { Some(solution) } else { None })
    }

    pub fn add(&mut self, panel: Panel) -> Fallible<()> {
        Self::require_room_for(self.panels.len() + 1)?;
        self.panels.push(panel);
        Ok(())
    }
}
