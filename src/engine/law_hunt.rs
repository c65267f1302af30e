//! Decides how long to hunt for the law of a huge position.
//!
//! No one can tell beforehand whether a hunt or a search will end sooner. So the two take turns, each for as long as the
//! other has had, and the turns grow. Whichever ends first has then cost only a few times its own work.

use std::time::{Duration, Instant};

use super::Machine;
use super::huge::cells_below;
use crate::base::{Cause, Fallible};
use crate::language::value::{GameId, Value};
use crate::math::solve::ValueMask;
use crate::math::solve::search::{self, Answer};

/// A hunt starts again at each turn, so each is this many times as long as all before it.
const GROWTH: u32 = 3;
/// A search that fills the box below a position takes no less for each cell.
const NANOS_PER_CELL: u64 = 10;

/// The time that a family's huge positions have had, each way.
#[derive(Clone, Copy, Default)]
pub(super) struct Hunt {
    hunted: Duration,
    searched: Duration,
    /// The positions that search meets on its turn start no hunt of their own.
    is_searching: bool,
    /// A hunt has run out of memory, and so would the next.
    is_given_up: bool,
}

impl Machine {
    /// Looks for a law of the values and then, `for_outcome`, of the lost positions, for as long as the methods allow.
    pub(super) fn hunt(&mut self, family: usize, point: &[i64], for_outcome: bool) -> Fallible<()> {
        let theory = self.theory_of(family);
        self.theories.all[theory].look_as_far_as(point[0] as usize);
        if self.unless_it_fails(|this| this.law(theory, false))?.is_none() && for_outcome {
            self.unless_it_fails(|this| this.law(theory, true))?;
        }
        Ok(())
    }

    /// Lets the search for a period go as far as this point, and tells whether a hunt could then still bring a law for it.
    pub(super) fn open_hunt(&mut self, family: usize, point: &[i64], for_outcome: bool) -> bool {
        let (theory, Hunt { is_searching, is_given_up, .. }) = (self.theory_of(family), self.families[family].hunt);
        self.theories.all[theory].look_as_far_as(point[0] as usize);
        !(is_searching || is_given_up)
            && self.theories.all[theory].has_untried_law(for_outcome)
            && self.known_law(family, point, for_outcome).is_none()
    }

    /// Takes turns until the hunt has ended, with a law or without, or until search has given the answer.
    #[cold]
    pub(super) fn hunt_or_search(
        &mut self,
        (family, point): (usize, &[i64]),
        (game, arguments): (GameId, &[&Value]),
        wanted: ValueMask,
    ) -> Fallible<Option<Answer>> {
        let (limits, for_outcome) = (self.limits.clone(), wanted == ValueMask::only(0));
        while self.open_hunt(family, point, for_outcome) {
            let (Hunt { hunted, searched, .. }, started) = (self.families[family].hunt, Instant::now());
            if searched >= hunted {
                // The first search would have ended by now if play reached few positions, so it likely fills the box.
                let filling = Duration::from_nanos(cells_below(point).saturating_mul(NANOS_PER_CELL));
                let turn = if hunted.is_zero() { self.settings.first_hunt } else { filling.max(hunted * GROWTH) };
                match limits.attempt(turn, || self.hunt(family, point, for_outcome)) {
                    Ok(Some(())) => break,
                    Ok(None) => self.families[family].hunt.hunted += started.elapsed(),
                    Err(_) => limits.poll().map(|()| self.families[family].hunt.is_given_up = true)?,
                }
                continue;
            }
            self.families[family].hunt.is_searching = true;
            let turn = || search::uninterrupted(self, |this| this.ask_part(game, arguments, wanted));
            let answer = limits.attempt(hunted - searched, turn);
            let hunt = &mut self.families[family].hunt;
            (hunt.searched, hunt.is_searching) = (searched + started.elapsed(), false);
            match answer {
                Ok(None) => hunt.searched = hunt.searched.max(hunted),
                // Search cannot get there, so a law is the only hope.
                Err(problem) if problem.cause == Cause::Limit => {
                    return self.hunt(family, point, for_outcome).map(|()| None);
                }
                answer => return answer,
            }
        }
        Ok(None)
    }
}
