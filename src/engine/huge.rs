//! Large positions: their values and winning moves, by a proved law.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::Machine;
use super::chosen_moves::{Branch, ChosenMoves, Method};
use super::families::{Path, Point};
use super::results::holds_if;
use super::theories::Proved;
use crate::arithmetic::overflow;
use crate::laws::decide::Prover;
use crate::laws::induction::Law;
use crate::laws::term::{Term, all, number};
use crate::problem::{Cause, Fallible, Problem};
use crate::shape::{Evaluator, MoveShape};
use crate::solve::search::Answer;
use crate::solve::{Values, Worth};
use crate::value::{Part, Value, brief};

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

    #[inline]
    fn is_huge(&self, point: &[i64]) -> bool {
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
        self.is_huge(point) && point.iter().any(|&x| x > huge && (x - huge) as u64 / 4 > self.positions_done(family))
    }

    /// Whether a huge position is a leap ahead of the search. A table that is asked in rising order never makes one.
    #[inline]
    pub(super) fn is_leap(&self, family: usize, point: &[i64]) -> bool {
        self.is_huge(point) && point.iter().any(|&x| x as u64 / 3 * 2 > self.positions_done(family))
    }

    /// Whether a law that is already proved is of use here. Small positions are searched, and so can be explained.
    #[inline]
    fn is_large(&self, point: &[i64]) -> bool {
        let is_middling = || cells_below(point) > self.settings.huge as u64 / 100 && point.iter().all(|&x| x >= 0);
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
    pub(super) fn answer_by_law(&mut self, family: usize, point: &[i64], wanted: Values) -> Fallible<Option<Answer>> {
        if self.theories.has_laws() && self.is_large(point) { self.apply_law(family, point, wanted) } else { Ok(None) }
    }

    #[inline(never)]
    fn apply_law(&mut self, family: usize, point: &[i64], wanted: Values) -> Fallible<Option<Answer>> {
        // A kernel fills the next cells of its table sooner than a formula gives them.
        let is_next =
            cells_below(point) / 2 <= self.positions_done(family) && self.families[family].sweeper.is_steady();
        if (is_next || self.is_on_record(family, point)) && !self.is_far(family, point) {
            return Ok(None);
        }
        let Some(proved) = self.known_law(family, point, wanted == Values::only(0)) else { return Ok(None) };
        if !std::mem::replace(&mut self.families[family].uses_law, true) {
            self.games[self.families[family].game.index()].paths.add(Path::Law);
            let theory = self.theory_of(family);
            self.notes.push(format!("{}: {}", self.theories.all[theory].title(), describe(&proved)));
        }
        let point: smallvec::SmallVec<[i128; 4]> = point.iter().map(|&x| x.into()).collect();
        Ok(match &proved.law {
            Law::Lost(lost) => lost.eval(&point).map(|lost| lost.then_some(Worth::ZERO)),
            Law::Values(law) => {
                let value = law.eval(&point).and_then(|value| i64::try_from(value).ok());
                Some(Some(Worth::Grundy(value.ok_or_else(|| overflow("this Grundy value"))? as u64)))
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
    fn large_point(&mut self, part: &Part) -> Option<(usize, Point)> {
        let family = self.family(part.game.id, &part.borrowed());
        Some((family, self.point(family, &part.borrowed()).filter(|point| self.is_large(point))?))
    }

    pub(super) fn is_huge_part(&mut self, part: &Part) -> bool {
        self.large_point(part).is_some_and(|(_, point)| self.is_huge(&point))
    }

    /// The law by which a part has been valued, in words, with the game that it is for.
    pub(super) fn law_used_for(&mut self, part: &Part) -> Option<(String, String)> {
        let (family, point) = self.large_point(part).filter(|(family, _)| self.families[*family].uses_law)?;
        let (proved, theory) = (self.known_law(family, &point, false)?, self.theory_of(family));
        Some((self.theories.all[theory].title(), describe(&proved)))
    }

    /// The moves of a large part to the value `target`, by a law. `None` leaves them to be tried one by one.
    pub(super) fn moves_by_law(&mut self, part: &Part, target: u64) -> Fallible<Option<Arc<ChosenMoves>>> {
        let Some((family, point)) = self.large_point(part) else { return Ok(None) };
        let (theory, own, is_huge) = (self.theory_of(family), terms(&point), self.is_huge(&point));
        let known = self.known_law(family, &point, target == 0);
        if known.is_none() && !is_huge {
            return Ok(None);
        }
        let Some(shapes) = self.readable(|this| this.shapes_of(theory))? else { return Ok(None) };
        let has_many_moves = self.has_many_moves(&shapes.moves, &own);
        // The value may have come from a `reduce`, and yet the moves are too many to try.
        if known.is_none() && has_many_moves && is_huge {
            self.hunt(family, &point, target == 0)?;
        }
        let Some(proved) = self.known_law(family, &point, target == 0).filter(|_| is_huge || has_many_moves) else {
            return Ok(None);
        };
        let Some(rules) = self.readable(|this| this.rules_of(theory))? else { return Ok(None) };
        let mut branches = Vec::new();
        for (moves, shape) in rules.moves.iter().zip(&shapes.moves) {
            let wins = match (&proved.law, &moves.parts[..]) {
                (Law::Values(law), _) => moves.value(law).equals(&number(target)),
                (Law::Lost(lost), [only]) => lost.at(only),
                (Law::Lost(_), _) => moves.value(&number(0)).equals(&number(0)),
            };
            branches.extend(Branch::of(shape, &moves.guard, &wins, &own));
        }
        let method = Method { max_tried: self.max_tried(), period: proved.period, limits: &self.limits };
        match ChosenMoves::new(&branches, &method) {
            Err(problem) if problem.cause == Cause::Limit && self.limits.poll().is_ok() => {
                match is_huge && has_many_moves {
                    true => Err(Problem::limit(format!("the winning moves of {} are out of reach", brief(part)))
                        .with_context(format!("they are too many to try, and {}", problem.message))
                        .help("its value and its winner can still be asked for")),
                    false => Ok(None),
                }
            }
            moves => {
                self.games[part.game.id.index()].paths.add(Path::Law);
                moves.map(|moves| Some(Arc::new(moves)))
            }
        }
    }

    /// All the moves of a part that has too many to list, if its rules can be read as formulas.
    pub(super) fn moves_by_formula(&mut self, part: &Part) -> Fallible<Option<Arc<ChosenMoves>>> {
        let family = self.family(part.game.id, &part.borrowed());
        let changing = self.games[part.game.id.index()].varying.iter().map(|&slot| &part.arguments[slot]);
        let point: Option<Vec<i64>> =
            changing.map(|own| if let Value::Int(n) = own { Some(*n) } else { None }).collect();
        let Some(point) = point.filter(|point| !self.settings.plain && self.is_large(point)) else { return Ok(None) };
        let (theory, own, limits) = (self.theory_of(family), terms(&point), self.limits.clone());
        let Some(shapes) = self.readable(|this| this.shapes_of(theory))? else { return Ok(None) };
        let asks_solver = |shape: &MoveShape| !shape.guard.games().is_empty();
        if !self.has_many_moves(&shapes.moves, &own) || shapes.moves.iter().any(asks_solver) {
            return Ok(None);
        }
        self.readable(|this| {
            let here = all(own.iter().zip(0..).map(|(value, var)| Term::Var(var).equals(value)));
            this.rule_out(&shapes.hazards, &here, &mut Prover::new(&limits))?;
            let branches = shapes.moves.iter().flat_map(|shape| Branch::of(shape, &shape.guard, &all([]), &own));
            let method = Method { max_tried: this.max_tried(), period: None, limits: &limits };
            ChosenMoves::new(&branches.collect_vec(), &method).map(Arc::new)
        })
    }

    /// `None` if the prover cannot do `work`. Only a limit that stops all work is an error.
    pub(super) fn readable<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<Option<T>> {
        let result = work(self).ok();
        self.limits.poll().map(|()| result)
    }

    fn max_tried(&self) -> i128 {
        i128::from(self.settings.huge / 8)
    }

    /// Whether some rule's loops may take far more steps than a huge heap has stones.
    fn has_many_moves(&self, shapes: &[MoveShape], own: &[Term]) -> bool {
        let most = 10 * i128::from(self.settings.huge);
        let largest = own.iter().filter_map(|term| term.eval(&[])).max().unwrap_or(0);
        shapes.iter().any(|shape| {
            // An inner loop's bounds may depend on the outer one, and then it is taken to be as long as the heap.
            let steps = shape.loops.iter().map(|each| {
                each.high
                    .at(own)
                    .eval(&[])
                    .zip(each.low.at(own).eval(&[]))
                    .map_or(largest, |(high, low)| high - low + 1)
            });
            steps.fold(1, i128::saturating_mul) > most
        })
    }
}

fn terms(point: &[i64]) -> Vec<Term> {
    point.iter().map(|&x| number(x)).collect()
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
