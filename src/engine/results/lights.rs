//! What there is to say about a Lights Out puzzle, and about a pack of them.

use crate::base::{Fallible, Limits};
use crate::language::builtins::lights::unproved;
use crate::math::lights::chasing::Chasing;
use crate::math::lights::{Lights, Minimum, Solvability};

#[derive(Clone, Debug)]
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

    /// The best solution found, if there is any.
    pub fn minimum(&self) -> Option<&Minimum> {
        if let Solvability::Solvable(minimum) = &self.verdict { Some(minimum) } else { None }
    }

    pub fn needs_presses(&self) -> bool {
        self.minimum().is_some_and(|minimum| !minimum.presses.is_zero())
    }

    /// The fewest presses, if there is a solution and they are proved.
    pub fn fewest(&self) -> Option<u64> {
        self.minimum().filter(|minimum| minimum.is_proved()).map(|minimum| minimum.presses.total())
    }

    /// Fails if the fewest presses are not proved.
    pub fn shortfall(&self) -> Fallible<()> {
        self.minimum().filter(|minimum| !minimum.is_proved()).map_or(Ok(()), |minimum| Err(unproved(minimum)))
    }
}

#[derive(Debug)]
pub struct LightsExplanation {
    pub solution: LightsSolution,
    pub chasing: Option<Chasing>,
}

/// A board of a pack.
#[derive(Clone, Debug)]
pub struct Level {
    /// The boards of a run are counted from 1, with those that are refused.
    pub number: usize,
    pub title: Option<String>,
    pub origin: Origin,
    /// It is `None` for a board that was refused.
    pub solution: Option<LightsSolution>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Generated,
    Read { file: String, line: usize },
}
