//! A misère quotient as a value of a program.

use std::fmt::{self, Display, Formatter};

use hashbrown::HashMap;
use itertools::Itertools;

use super::{Part, Position, Run, brief};
use crate::math::misere::{Element, Monoid};

/// The quotient of all sums of some positions and their followers. Those positions say which quotient it is.
#[derive(Debug)]
pub struct MisereQuotient {
    pub monoid: Monoid,
    /// The positions that it was asked for, each with its element.
    pub listed: Vec<(Position, Element)>,
    /// The element of each part that play from them can reach, after any `reduce exact`.
    pub followers: HashMap<Part, Element>,
}

impl MisereQuotient {
    pub fn positions(&self) -> impl Iterator<Item = &Position> + Clone {
        self.listed.iter().map(|(position, _)| position)
    }

    pub fn lost_words(&self) -> Vec<String> {
        self.monoid.lost_elements().map(|element| self.monoid.word(element)).collect()
    }

    pub fn listed_words(&self) -> Vec<String> {
        self.listed.iter().map(|&(_, element)| self.monoid.word(element)).collect()
    }

    /// The error is a part that is no follower.
    pub fn element_of(&self, mut runs: impl Iterator<Item = Run>) -> Result<Element, Part> {
        runs.try_fold(Monoid::IDENTITY, |product, Run { part, copies }| {
            let own = self.followers.get(&part).ok_or(part)?;
            Ok(self.monoid.times(product, self.monoid.power(*own, copies)))
        })
    }

    /// The lines that `print` shows.
    pub fn picture(&self) -> String {
        let lost = self.lost_words();
        let head = [
            format!("misère quotient of order {}", self.monoid.order()),
            format!("  {}", self.monoid.presentation()),
            format!("  lost: {}", if lost.is_empty() { "none".to_owned() } else { lost.join(", ") }),
        ];
        let elements =
            self.positions().zip(self.listed_words()).map(|(position, word)| format!("  {}: {word}", brief(position)));
        head.into_iter().chain(elements).join("\n")
    }
}

impl Display for MisereQuotient {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "misere_quotient([{}])", self.positions().format(", "))
    }
}
