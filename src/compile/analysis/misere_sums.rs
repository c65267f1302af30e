//! Reads a sum in misère play. Its parts have no values of their own, so the evaluator must find its quotient.

use super::{FormulaReader, unsupported};
use crate::base::{Fallible, IntOp};
use crate::language::builtins::Role;
use crate::language::builtins::folds::Fold;
use crate::language::check::program::{Expr, Kind};
use crate::language::value::{Position, Value};
use crate::math::laws::periodicity::Period;
use crate::math::laws::term::{LawOf, Term, TheoryId, number};
use crate::math::misere::Marking;

#[derive(Clone, Debug)]
pub struct MisereSummand {
    pub summed: Summed,
    pub copies: Term,
}

#[derive(Clone, Debug)]
pub enum Summed {
    Known(Position),
    /// `theory` is that of the game in normal play.
    Heap {
        theory: TheoryId,
        size: Term,
    },
}

/// A verified misère quotient that an answer rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuotientUsed {
    /// The games that it was found for, each with its constant arguments.
    pub games: Vec<String>,
    pub marking: Marking,
    pub order: usize,
    pub periods: Vec<HeapPeriod>,
}

/// The proved period of the elements of a game's heaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeapPeriod {
    pub theory: TheoryId,
    /// The game as a program would write it, with its constant arguments.
    pub game: String,
    pub period: Period,
}

impl QuotientUsed {
    /// Whether it is for the same games, and has every period that the other has.
    pub fn includes(&self, other: &QuotientUsed) -> bool {
        (&self.games, self.marking) == (&other.games, other.marking)
            && other.periods.iter().all(|heaps| self.period_of(heaps.theory).is_some())
    }

    pub fn period_of(&self, theory: TheoryId) -> Option<Period> {
        self.periods.iter().find(|own| own.theory == theory).map(|own| own.period)
    }
}

impl MisereSummand {
    pub fn once(summed: Summed) -> Self {
        Self { summed, copies: number(1) }
    }
}

impl FormulaReader<'_> {
    /// Only a claim may have such a sum. The formulas of rules are kept, and would hide what later proofs rest on.
    pub(super) fn reads_as_misere_sum(&self, position: &Expr) -> bool {
        self.quotients.is_some() && is_misere_sum(position)
    }

    pub(super) fn misere_sum(&mut self, position: &Expr, needed: LawOf) -> Fallible<Term> {
        let summands = self.summands(position)?;
        let (value, used) =
            self.evaluator.misere_value(&summands, needed).map_err(|problem| problem.at(position.span))?;
        self.quotients.iter_mut().filter(|all| !all.contains(&used)).for_each(|all| all.push(used.clone()));
        Ok(value)
    }

    /// The quotients that the formulas so far rest on.
    pub fn quotients(&self) -> Vec<QuotientUsed> {
        self.quotients.clone().unwrap_or_default()
    }

    fn summands(&mut self, expr: &Expr) -> Fallible<Vec<MisereSummand>> {
        self.step(expr)?;
        if let Some(Value::Position(position)) = self.constant(expr)? {
            let is_written_so = matches!(result_of(expr).role(), Some((Role::Misere, _)));
            if position.is_win() || (position.is_misere() && !is_written_so) {
                return Err(unsupported("this in a misère sum", expr.span));
            }
            return Ok(vec![MisereSummand::once(Summed::Known(position.in_normal_play()))]);
        }
        match (&*expr.kind, expr.role()) {
            (Kind::Let(..) | Kind::Call(..), _) => self.inside(expr, Self::summands),
            (_, Some((Role::Misere, operands))) => self.summands(operands[0]),
            (_, Some((Role::Sum, terms))) => Ok([self.summands(terms[0])?, self.summands(terms[1])?].concat()),
            (_, Some((Role::Copies, operands))) => {
                let count = self.term(operands[0])?;
                self.hazard(count.below(&number(0)), "a number of copies can be below 0", expr.span);
                let multiplied = |MisereSummand { summed, copies }| match (copies.eval(&[]), count.eval(&[])) {
                    (None, None) => Err(unsupported("a product of unknowns", expr.span)),
                    _ => Ok(MisereSummand { summed, copies: count.op(IntOp::Multiply, &copies) }),
                };
                self.summands(operands[1])?.into_iter().map(multiplied).collect()
            }
            (Kind::Loop { fold: Fold::SumPositions, clauses, item, .. }, _) => {
                let (mut summands, (outer_path, outer_loops)) = (Vec::new(), (self.path.len(), self.loops.len()));
                self.each_way(clauses, &mut |this| {
                    if this.loops.len() > outer_loops || this.path.len() > outer_path {
                        return Err(unsupported("a number of different parts that is not fixed", expr.span));
                    }
                    this.summands(item).map(|own| summands.extend(own))
                })?;
                Ok(summands)
            }
            (Kind::Part(..), _) => match &self.parts(expr)?[0].1[0] {
                part if part.ruleset.is_one_heap() => {
                    Ok(vec![MisereSummand::once(Summed::Heap { theory: part.theory, size: part.unknowns[0].clone() })])
                }
                _ => Err(unsupported("a misère sum with an unknown part that is not one heap", expr.span)),
            },
            _ => Err(unsupported("this in a misère sum", expr.span)),
        }
    }
}

/// Looks through each `let`, which is what an inlined helper leaves.
fn result_of(mut expr: &Expr) -> &Expr {
    while let Kind::Let(_, _, body) = &*expr.kind {
        expr = body;
    }
    expr
}

/// A `misere` inside the sum is a mistake, which is left to the reading of ordinary positions.
fn is_misere_sum(position: &Expr) -> bool {
    let Some((Role::Misere, operands)) = result_of(position).role() else { return false };
    let sum = result_of(operands[0]);
    let is_misere = |kind: &Kind| matches!(kind, Kind::Builtin(builtin, _) if builtin.role == Role::Misere);
    let is_sum = matches!(sum.role(), Some((Role::Sum | Role::Copies, _))) || matches!(*sum.kind, Kind::Loop { .. });
    is_sum && !operands[0].contains(is_misere)
}
