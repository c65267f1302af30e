//! Lights Out for Rust programs.

use itertools::Either;

use super::Error;
use crate::base::Limits;
use crate::language::builtins::lights::{Setup, checked_states, digits, unproved};
use crate::language::value::Value;
use crate::math::lights::{Digits, Goal, Layout, Lights, Solvability, Wiring};

/// A Lights Out puzzle whose goal is all lights off. Lights and buttons are numbered from 0, in reading order.
///
/// ```
/// use gamelang::LightsOut;
///
/// let puzzle = LightsOut::parse("10/00", 2)?;
/// let presses = puzzle.shortest_solution()?.expect("it is solvable");
/// assert_eq!(presses.iter().collect::<Vec<_>>(), [1, 1, 1, 0]);
/// assert!(LightsOut::parse("10", 2)?.any_solution()?.is_none());
/// # Ok::<(), gamelang::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LightsOut(pub(super) Lights);

/// How often to press each button.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Presses(Digits);

impl Presses {
    /// The count for each button in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u32> {
        self.0.iter()
    }

    /// The presses in all.
    pub fn total(&self) -> u64 {
        self.0.total()
    }
}

impl LightsOut {
    /// A rectangle of two-state lights, all on.
    pub fn rectangle(rows: usize, cols: usize) -> Result<Self, Error> {
        let count = rows.saturating_mul(cols);
        Limits::default().reserve(count / 8, 5).map_err(Error::of)?;
        let wiring = Wiring::new(Either::Left(Layout::rectangle(rows, cols)), count, 2, Goal::All(0));
        Ok(Self(Lights::new(wiring, Digits::filled(count, 2, 1))))
    }

    /// A drawn puzzle, as the language's `lights(text)` reads it.
    pub fn parse(text: &str, states: u32) -> Result<Self, Error> {
        Self::setup(states)?.parse(text).map(|(lights, _)| Self(lights)).map_err(Error::of)
    }

    /// Any wiring: each light's state, and the lights that each button reaches.
    pub fn wired(values: &[u32], buttons: &[Vec<usize>], states: u32) -> Result<Self, Error> {
        let values: Value = values.iter().map(|&value| i64::from(value)).collect();
        let buttons: Value = buttons.iter().map(|lights| lights.iter().copied().collect::<Value>()).collect();
        Self::setup(states)?.wired(&values, &buttons).map(Self).map_err(Error::of)
    }

    fn setup(states: u32) -> Result<Setup, Error> {
        checked_states(states.into()).map(Setup::with_states).map_err(Error::of)
    }

    /// The same wiring and goal, with each light in turn in one of these states.
    pub fn with_values(&self, values: &[i64]) -> Result<Self, Error> {
        let values = digits(&values.iter().copied().collect(), "values", self.0.values.len(), self.states());
        Ok(Self(self.0.with_values(values.map_err(Error::of)?)))
    }

    /// How many states each light has.
    pub fn states(&self) -> u32 {
        self.0.wiring.states
    }

    /// The state of each light in turn.
    pub fn values(&self) -> impl ExactSizeIterator<Item = u32> {
        self.0.values.iter()
    }

    /// The state that each light must reach.
    pub fn goal(&self) -> Vec<u32> {
        self.0.wiring.goal_values().iter().collect()
    }

    /// The rows and the columns of a puzzle on a grid.
    pub fn size(&self) -> Option<(usize, usize)> {
        self.0.wiring.layout().map(|layout| (layout.rows, layout.cols))
    }

    /// The row and the column of each light in turn, for a puzzle on a grid.
    pub fn cells(&self) -> Option<Vec<(i64, i64)>> {
        self.0.wiring.layout().map(|layout| (0..layout.len()).map(|light| layout.cell(light)).collect())
    }

    /// Whether the cells are hexagons, so that each row lies half a cell to the right of the one above.
    pub fn is_hexagonal(&self) -> bool {
        self.0.wiring.layout().is_some_and(Layout::is_hexagonal)
    }

    /// The numbers of the buttons that are not locked.
    pub fn buttons(&self) -> impl Iterator<Item = usize> {
        self.0.wiring.pressable()
    }

    /// A random solvable puzzle on the same wiring.
    pub fn scramble(&self, seed: u64) -> Self {
        Self(self.0.scrambled(seed))
    }

    /// Some solution, or `None` if there is none.
    pub fn any_solution(&self) -> Result<Option<Presses>, Error> {
        match self.0.any_solution(&Limits::default()).map_err(Error::of)? {
            Solvability::Solvable(presses) => Ok(Some(Presses(presses))),
            Solvability::Unsolvable(_) => Ok(None),
        }
    }

    /// A solution with the fewest presses, or `None` if there is none. Where that cannot be proved within some seconds,
    /// the error is of the kind [`Limit`](crate::ErrorKind::Limit).
    pub fn shortest_solution(&self) -> Result<Option<Presses>, Error> {
        match self.0.fewest(&Limits::default()).map_err(Error::of)? {
            Solvability::Solvable(minimum) if minimum.is_proved() => Ok(Some(Presses(minimum.presses))),
            Solvability::Solvable(minimum) => Err(Error::of(unproved(&minimum))),
            Solvability::Unsolvable(_) => Ok(None),
        }
    }
}
