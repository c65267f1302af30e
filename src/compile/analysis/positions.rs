//! Reads a position as a few cases, each a sum of parts.

use std::sync::Arc;

use itertools::Itertools;

use super::{FormulaReader, MAX_UNROLLED, PartShape, Ruleset, Symbolic, unsupported};
use crate::base::{Fallible, IntOp, Span};
use crate::language::builtins::folds::Fold;
use crate::language::builtins::{Role, games};
use crate::language::check::program::{Clause, Expr, Kind};
use crate::language::value::{GameSignature, Value};
use crate::math::laws::term::{Claim, LawOf, Term, all, choose, number};

/// Mutually exclusive conditions, each with the parts of a position where it holds.
type PartsByCase = Vec<(Claim, Vec<PartShape>)>;

const MAX_SUMMANDS: usize = 8;

/// The cases of a sum of two positions. If there are too many, one more than the most is given.
fn added(left: PartsByCase, right: PartsByCase) -> PartsByCase {
    let sums = itertools::iproduct!(left, right)
        .map(|((first, left), (second, right))| (first.and(&second), [left, right].concat()));
    sums.take(MAX_UNROLLED + 1).collect()
}

impl FormulaReader<'_> {
    /// Reads `sum(item clauses)`, if the clauses give a few summands that are always there.
    fn parts_of_each(&mut self, clauses: &[Clause], item: &Expr) -> Fallible<PartsByCase> {
        let (outer_path, outer_loops, mut summands) = (self.path.len(), self.loops.len(), Vec::new());
        self.each_way(clauses, &mut |this| {
            let is_certain = this.loops.len() == outer_loops
                && this.path[outer_path..].iter().all(|own| own.eval(&[]) == Some(true));
            if !is_certain || summands.len() == MAX_SUMMANDS {
                return Err(unsupported("a number of parts that is not small and fixed", item.span));
            }
            this.normal_parts(item).map(|cases| summands.push(cases))
        })?;
        Ok(summands.into_iter().fold(vec![(all([]), Vec::new())], added))
    }

    /// Splits a position into mutually exclusive cases, each a condition and the parts of the sum when it holds.
    pub fn parts(&mut self, expr: &Expr) -> Fallible<PartsByCase> {
        self.step(expr)?;
        match (&*expr.kind, expr.role()) {
            (Kind::Part(game, arguments), _) => {
                let arguments = arguments.iter().map(|argument| self.symbolic(argument)).collect::<Fallible<_>>()?;
                Ok(vec![(all([]), vec![self.part(game, arguments, expr.span)?])])
            }
            (_, Some((Role::Zero, _))) => Ok(vec![(all([]), Vec::new())]),
            (_, Some((Role::Sum, terms))) => Ok(added(self.normal_parts(terms[0])?, self.normal_parts(terms[1])?)),
            (_, Some((Role::Misere, operands))) if !self.is_lenient() => {
                let cases = self.normal_parts(operands[0])?;
                cases
                    .into_iter()
                    .map(|(condition, parts)| Ok((condition, self.in_misere_play(parts, expr.span)?)))
                    .collect()
            }
            (_, Some((Role::Copies, operands))) => match self.symbolic(operands[0])? {
                // `0 * P` drops `P` and any mistake in it. Only a hazard would record that, and kernels keep none.
                Symbolic::Known(Value::Int(copies @ 0..=8)) if copies > 0 || !self.is_lenient() => Ok(self
                    .normal_parts(operands[1])?
                    .into_iter()
                    .map(|(condition, parts)| (condition, vec![parts; copies as usize].concat()))
                    .collect()),
                _ => Err(unsupported("a number of parts that is not small and fixed", expr.span)),
            },
            (Kind::If(condition, then, otherwise), _) => {
                let (condition, mut cases) = (self.claim(condition)?, Vec::new());
                for (holds, branch) in [(condition.clone(), then), (condition.negated(), otherwise)] {
                    if holds.eval(&[]) != Some(false) {
                        let inner = self.scoped(Some(holds.clone()), |this| this.parts(branch))?;
                        cases.extend(inner.into_iter().map(|(own, parts)| (holds.and(&own), parts)));
                    }
                }
                Ok(cases)
            }
            (Kind::Let(..) | Kind::Call(..), _) => self.inside(expr, Self::parts),
            _ => match self.constant(expr)? {
                Some(Value::Position(position))
                    if !(position.is_win() || (position.is_misere() && self.is_lenient()))
                        && position.part_count() <= 8 =>
                {
                    let each =
                        position.runs().iter().flat_map(|run| std::iter::repeat_n(&run.part, run.copies as usize));
                    let parts = each.map(|part| {
                        self.part(&part.game, part.arguments.iter().cloned().map(Symbolic::Known).collect(), expr.span)
                    });
                    let parts = parts.collect::<Fallible<_>>()?;
                    Ok(vec![(
                        all([]),
                        if position.is_misere() { self.in_misere_play(parts, expr.span)? } else { parts },
                    )])
                }
                None if let Kind::Loop { fold: Fold::SumPositions, clauses, item, .. } = &*expr.kind
                    && !self.is_lenient() =>
                {
                    self.parts_of_each(clauses, item)
                }
                _ => Err(unsupported("this position: it needs a fixed number of parts, and no `win`", expr.span)),
            },
        }
        .and_then(|cases: Vec<_>| {
            if cases.len() > MAX_UNROLLED { Err(unsupported("so many cases", expr.span)) } else { Ok(cases) }
        })
    }

    fn normal_parts(&mut self, expr: &Expr) -> Fallible<Vec<(Claim, Vec<PartShape>)>> {
        let cases = self.parts(expr)?;
        match cases.iter().flat_map(|(_, parts)| parts).any(|part| part.ruleset.is_misere) {
            true => Err(unsupported("a misère position here", expr.span)),
            false => Ok(cases),
        }
    }

    fn in_misere_play(&mut self, parts: Vec<PartShape>, place: Span) -> Fallible<Vec<PartShape>> {
        let [part] = <[PartShape; 1]>::try_from(parts).map_err(|_| unsupported("a sum in misère play", place))?;
        let ruleset = part.ruleset.in_play(true);
        Ok(vec![PartShape { theory: self.evaluator.theory_id(&ruleset), ruleset: ruleset.into(), ..part }])
    }

    fn part(&mut self, game: &Arc<GameSignature>, arguments: Vec<Symbolic>, place: Span) -> Fallible<PartShape> {
        let (ruleset, unknowns) = Ruleset::of(self.evaluator.program().game(game.id), &arguments).ok_or_else(|| {
            unsupported("a game whose changing parameters are not ints, bools, or a fixed number of them", place)
        })?;
        let naturals = game.parameters.iter().zip(&arguments).filter(|(parameter, _)| parameter.natural);
        for argument in
            naturals.filter_map(|(_, argument)| argument.term()).chain(unknowns.clone()).dedup().collect_vec()
        {
            self.hazard(argument.below(&number(0)), "an argument can be below 0", place);
        }
        let sample = ruleset.part_at(std::iter::repeat(0));
        game.validate.map_or(Ok(()), |validate| validate(&sample.borrowed())).map_err(|problem| problem.at(place))?;
        Ok(PartShape { theory: self.evaluator.theory_id(&ruleset), ruleset: ruleset.into(), unknowns })
    }

    /// The Grundy value. Only a part that stands alone can do with less than a law of its values.
    pub(super) fn value(&mut self, position: &Expr, needed: LawOf) -> Fallible<Term> {
        let value = |parts: Vec<PartShape>| {
            let needed = if parts.len() == 1 { needed } else { LawOf::Values };
            parts.iter().fold(number(0), |sum, part| sum.op(IntOp::Xor, &part.value(needed)))
        };
        let cases = match self.parts(position) {
            Err(_) if self.reads_as_misere_sum(position) => return self.misere_sum(position, needed),
            cases => cases?,
        };
        let cases = cases.into_iter().map(|(condition, parts)| (condition, value(parts))).rev();
        Ok(cases
            .reduce(|(_, rest), (condition, value)| (condition.clone(), choose(condition, value, rest)))
            .map_or(number(0), |(_, value)| value))
    }
}

impl PartShape {
    pub fn value(&self, needed: LawOf) -> Term {
        match self.ruleset.game.id == games::NIM && !self.ruleset.is_misere {
            true => self.unknowns[0].clone(),
            false => Term::Grundy(self.theory, needed, self.unknowns[..].into()),
        }
    }
}
