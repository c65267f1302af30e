//! Reads a position as a few cases, each a sum of parts.

use super::{FormulaReader, MAX_UNROLLED, PartShape, Symbolic, unsupported};
use crate::base::{Fallible, Span};
use crate::language::builtins::Role;
use crate::language::check::program::{Expr, Kind};
use crate::language::value::{GameSignature, Value};
use crate::math::laws::term::{Claim, Term, all, number};
use itertools::Itertools;
use std::sync::Arc;

impl FormulaReader<'_> {
    /// Splits a position into mutually exclusive cases, each a condition and the parts of the sum when it holds.
    pub fn parts(&mut self, expr: &Expr) -> Fallible<Vec<(Claim, Vec<PartShape>)>> {
        self.step(expr)?;
        match (&*expr.kind, expr.role()) {
            (Kind::Part(game, arguments), _) => {
                let arguments = arguments.iter().map(|argument| self.symbolic(argument)).collect::<Fallible<_>>()?;
                Ok(vec![(all([]), vec![self.part(game, arguments, expr.span)?])])
            }
            (_, Some((Role::Zero, _))) => Ok(vec![(all([]), Vec::new())]),
            (_, Some((Role::Sum, terms))) => {
                let sides = itertools::iproduct!(self.parts(terms[0])?, self.parts(terms[1])?);
                Ok(sides
                    .map(|((first, left), (second, right))| (first.and(&second), [left, right].concat()))
                    .take(MAX_UNROLLED + 1)
                    .collect())
            }
            (_, Some((Role::Copies, operands))) => match self.symbolic(operands[0])? {
                // `0 * P` drops `P` and any mistake in it. Only a hazard would record that, and kernels keep none.
                Symbolic::Known(Value::Int(copies @ 0..=8)) if copies > 0 || !self.is_lenient() => Ok(self
                    .parts(operands[1])?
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
                    if !position.is_win() && !position.is_misere() && position.part_count() <= 8 =>
                {
                    let each =
                        position.runs().iter().flat_map(|run| std::iter::repeat_n(&run.part, run.copies as usize));
                    let parts = each.map(|part| {
                        self.part(&part.game, part.arguments.iter().cloned().map(Symbolic::Known).collect(), expr.span)
                    });
                    Ok(vec![(all([]), parts.collect::<Fallible<_>>()?)])
                }
                _ => Err(unsupported("this position: it needs a fixed number of parts, in normal play", expr.span)),
            },
        }
        .and_then(|cases: Vec<_>| {
            if cases.len() > MAX_UNROLLED { Err(unsupported("so many cases", expr.span)) } else { Ok(cases) }
        })
    }

    fn part(&mut self, game: &Arc<GameSignature>, arguments: Vec<Symbolic>, place: Span) -> Fallible<PartShape> {
        let fixed = self.evaluator.program().game(game.id).fixed.clone();
        let constant = |(argument, fixed): (&Symbolic, bool)| {
            if let (Symbolic::Known(value), true) = (argument, fixed) { Some(value.clone()) } else { None }
        };
        let constants: Vec<Option<Value>> = arguments.iter().zip(fixed).map(constant).collect();
        let unknowns = arguments
            .iter()
            .zip(&constants)
            .filter(|(_, constant)| constant.is_none())
            .map(|(argument, _)| argument.term());
        let unknowns: Vec<Term> = unknowns
            .collect::<Option<_>>()
            .ok_or_else(|| unsupported("a game whose changing parameters are not ints", place))?;
        let naturals = game
            .parameters
            .iter()
            .zip(&arguments)
            .filter(|(parameter, _)| parameter.natural)
            .filter_map(|(_, argument)| argument.term());
        for argument in naturals.chain(unknowns.iter().cloned()).dedup().collect_vec() {
            self.hazard(argument.below(&number(0)), "an argument can be below 0", place);
        }
        let stand_ins: Vec<Value> =
            constants.iter().map(|constant| constant.clone().unwrap_or(Value::Int(0))).collect();
        game.validate
            .map_or(Ok(()), |validate| validate(&stand_ins.iter().collect::<Vec<_>>()))
            .map_err(|problem| problem.at(place))?;
        Ok(PartShape { game: game.clone(), arguments, theory: self.evaluator.theory_id(game, constants), unknowns })
    }
}
