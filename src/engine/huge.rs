//! Large positions: which count as such, and their values by a proved law.

use std::rc::Rc;

use super::Machine;
use super::families::{Coordinates, Path};
use super::results::holds_if;
use super::theories::Proved;
use crate::base::{Cause, Fallible, Problem, overflow};
use crate::compile::analysis::Evaluator;
use crate::language::value::{Part, Value, brief};
use crate::math::laws::induction::Law;
use crate::math::solve::search::Answer;
use crate::math::solve::{PartValue, ValueMask};

/// A position is far if it lies this many times further beyond "huge" than there are solved positions.
pub(super) const FAR_FACTOR: u64 = 4;
/// A law that is already proved serves positions that are this many times smaller than a huge one.
const MIDDLING_FACTOR: u64 = 100;
/// Without a law, a far position is given up when it has this many moves, or play has gone this deep and barely shrunk it.
pub(super) const MAX_FAR_MOVES: usize = 1 << 22;
const HOPELESS_DEPTH: usize = 1 << 16;

/// Where a law may stand in for search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LawUse {
    Always,
    /// Search is to confirm a claim, as far as it can reach.
    WhereHuge,
    /// A table is being filled to guess a law from.
    Never,
}

/// The positions in the box below a point; it saturates.
pub(super) fn cells_below(point: &[i64]) -> u64 {
    point.iter().fold(1, |cells: u64, &x| cells.saturating_mul(x.unsigned_abs().saturating_add(1)))
}

impl Machine {
    pub(super) fn using_laws<T>(&mut self, law_use: LawUse, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.law_use, law_use);
        let result = work(self);
        self.law_use = before;
        result
    }

    /// Whether a position calls for a law. None does while a table is filled to guess one.
    #[inline]
    pub(super) fn is_huge(&self, point: &[i64]) -> bool {
        point.iter().any(|&x| x > self.settings.huge) && point.iter().all(|&x| x >= 0) && self.law_use != LawUse::Never
    }

    #[inline]
    fn positions_done(&self, family: usize) -> u64 {
        self.families[family].visited + self.families[family].swept
    }

    pub(super) fn is_on_record(&self, family: usize, point: &[i64]) -> bool {
        self.cell(family, Some(point)).is_some_and(|(table, index)| table.is_solved(index))
    }

    /// Whether a position is huge, and far beyond all that has been searched.
    #[inline]
    pub(super) fn is_far(&self, family: usize, point: &[i64]) -> bool {
        let huge = self.settings.huge;
        self.is_huge(point)
            && point.iter().any(|&x| x > huge && (x - huge) as u64 / FAR_FACTOR > self.positions_done(family))
    }

    /// Whether a huge position lies well ahead of the search: beyond one and a half times the number of solved positions.
    /// A table that is asked in rising order never makes such a leap.
    #[inline]
    pub(super) fn is_leap(&self, family: usize, point: &[i64]) -> bool {
        self.is_huge(point) && point.iter().any(|&x| x as u64 / 3 * 2 > self.positions_done(family))
    }

    /// Whether a law that is already proved is of use here. Small positions are searched, and so can be explained.
    #[inline]
    pub(super) fn law_may_serve(&self, point: &[i64]) -> bool {
        let is_middling =
            || cells_below(point) > self.settings.huge as u64 / MIDDLING_FACTOR && point.iter().all(|&x| x >= 0);
        self.is_huge(point) || (self.law_use == LawUse::Always && is_middling())
    }

    pub(super) fn theory_of(&mut self, family: usize) -> usize {
        if let Some(theory) = self.families[family].theory {
            return theory;
        }
        let signature = self.program.game(self.families[family].game).signature.clone();
        let theory = self.game_number(&signature, self.constants(family));
        *self.families[family].theory.insert(theory)
    }

    /// A law that has been proved for this point: of the values or, `for_outcome`, of the lost positions.
    pub(super) fn known_law(&mut self, family: usize, point: &[i64], for_outcome: bool) -> Option<Rc<Proved>> {
        let theory = self.theories.has_laws().then(|| self.theory_of(family))?;
        let law = |of_losses: bool| self.theories.all[theory].law_at(point, of_losses);
        law(false).or_else(|| for_outcome.then(|| law(true))?)
    }

    /// The answer for a position, if a law that has been proved gives it.
    #[inline]
    pub(super) fn answer_by_law(
        &mut self,
        family: usize,
        point: &[i64],
        wanted: ValueMask,
    ) -> Fallible<Option<Answer>> {
        if self.theories.has_laws() && self.law_may_serve(point) {
            self.apply_law(family, point, wanted)
        } else {
            Ok(None)
        }
    }

    #[inline(never)]
    fn apply_law(&mut self, family: usize, point: &[i64], wanted: ValueMask) -> Fallible<Option<Answer>> {
        // A kernel fills the next cells of its table sooner than a formula gives them.
        let is_next =
            cells_below(point) / 2 <= self.positions_done(family) && self.families[family].sweeper.is_steady();
        if (is_next || self.is_on_record(family, point)) && !self.is_far(family, point) {
            return Ok(None);
        }
        let Some(proved) = self.known_law(family, point, wanted == ValueMask::only(0)) else { return Ok(None) };
        if !std::mem::replace(&mut self.families[family].uses_law, true) {
            self.games[self.families[family].game.index()].paths.add(Path::Law);
            let theory = self.theory_of(family);
            self.notes.push(format!("{}: {}", self.theories.all[theory].title(), describe(&proved)));
        }
        let point: smallvec::SmallVec<[i128; 4]> = point.iter().map(|&x| x.into()).collect();
        Ok(match &proved.law {
            Law::Lost(lost) => lost.eval(&point).map(|lost| lost.then_some(PartValue::ZERO)),
            Law::Values(law) => {
                let value = law.eval(&point).and_then(|value| i64::try_from(value).ok());
                Some(Some(PartValue::Grundy(value.ok_or_else(|| overflow("this Grundy value"))? as u64)))
            }
        })
    }

    /// Gives up on a line of play that would take billions of moves to reach a table.
    pub(super) fn check_hope(&mut self, family: usize, point: &[i64], key: &[u8]) -> Fallible<()> {
        if self.search.open_count() != HOPELESS_DEPTH {
            return Ok(());
        }
        let first = self.search.heading().last().map(<[u8]>::to_vec).unwrap_or_else(|| key.to_vec());
        let size = |point: &[i64]| point.iter().map(|&x| x as f64).sum::<f64>();
        match self.locate(&first) {
            (own, Some(start))
                if own == family
                    && size(&start) > size(point)
                    && size(&start) > 30_000.0 * (size(&start) - size(point)) =>
            {
                Err(self.too_large(family, &first))
            }
            (own, Some(start)) if own == family && size(&start) == size(point) && size(point) > 1e15 => {
                Err(self.too_large(family, &first))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn too_large(&mut self, family: usize, key: &[u8]) -> Problem {
        let (theory, part) = (self.theory_of(family), brief(&self.part_of(key)));
        let reason = self.law(theory, false).err().unwrap_or_else(|| Problem::limit("its law does not reach it"));
        if reason.cause != Cause::Limit {
            return reason;
        }
        let problem = Problem::limit(format!("{part} is too large to search, and no law has been proved for it"))
            .with_context(reason.message.clone());
        let problem = reason.labels.iter().fold(problem, |problem, (place, label)| problem.label(*place, label));
        problem.help("`pattern` shows what the small values look like; a formula that `prove` accepts is then used")
    }

    /// The family of a part and its coordinates, if a law could serve it.
    pub(super) fn large_point(&mut self, part: &Part) -> Option<(usize, Coordinates)> {
        let family = self.family(part.game.id, &part.borrowed());
        Some((family, self.point(family, &part.borrowed()).filter(|point| self.law_may_serve(point))?))
    }

    pub(super) fn is_huge_part(&mut self, part: &Part) -> bool {
        // Every part of every sum is asked about, and its arguments are quicker to look at than its family is to find.
        part.arguments.iter().any(|argument| matches!(argument, Value::Int(n) if *n > self.settings.huge))
            && self.large_point(part).is_some_and(|(_, point)| self.is_huge(&point))
    }

    /// The law by which a part has been valued, in words, with the game that it is for.
    pub(super) fn law_used_for(&mut self, part: &Part) -> Option<(String, String)> {
        let (family, point) = self.large_point(part).filter(|(family, _)| self.families[*family].uses_law)?;
        let (proved, theory) = (self.known_law(family, &point, false)?, self.theory_of(family));
        Some((self.theories.all[theory].title(), describe(&proved)))
    }
}

pub(super) fn describe(proved: &Proved) -> String {
    let formula = proved.guess.formula.as_ref().filter(|formula| formula.len() < 100 && proved.period.is_none());
    let law = formula.unwrap_or(&proved.guess.description).split(", with exceptions").next().unwrap_or("");
    let subject = if matches!(proved.law, Law::Lost(_)) { "lost where" } else { "valued by the law" };
    match &proved.assumes[..] {
        [] => format!("{subject} {law}, proved by {}", proved.method),
        reduces => format!("{subject} {law}, which {}, by {}", holds_if(reduces), proved.method),
    }
}
