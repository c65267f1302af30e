//! Reads what is said about the digits of an unknown, and the square roots that make Beatty sequences.

use super::{FormulaReader, Loop, Symbolic, Way, unsupported};
use crate::base::{Fallible, IntOp, Span};
use crate::language::builtins::folds::Fold;
use crate::language::builtins::{Body, Builtin, IntFunction, Role};
use crate::language::check::program::{Clause, Expr, Kind};
use crate::language::value::Value;
use crate::math::laws::functions::{DigitTally, NumberFunction};
use crate::math::laws::numeration::{MetallicRoot, Numeration};
use crate::math::laws::term::{Claim, Term, all, choose, number};

/// Appends the factors of a product that are not constant, and gives the product of the others.
fn split_product(term: &Term, unknowns: &mut Vec<Term>) -> Option<i128> {
    match term {
        _ if let Some(n) = term.eval(&[]) => Some(n),
        Term::Binary(IntOp::Multiply, a, b) => split_product(a, unknowns)?.checked_mul(split_product(b, unknowns)?),
        Term::Binary(IntOp::Power, base, exponent) if exponent.eval(&[]) == Some(2) => {
            split_product(base, unknowns)?.checked_mul(split_product(base, unknowns)?)
        }
        _ => {
            unknowns.push(term.clone());
            Some(1)
        }
    }
}

/// The square root of `c * t * t`, rounded down, if some digits can follow it.
fn root_of(square: &Term) -> Option<Term> {
    if let Term::Binary(IntOp::Divide, dividend, divisor) = square {
        let divisor = divisor.eval(&[]).filter(|&n| n > 0)?;
        return Some(root_of(&dividend.times(divisor))?.op(IntOp::Divide, &number(divisor)));
    }
    let mut unknowns = Vec::new();
    let radicand = u32::try_from(split_product(square, &mut unknowns)?).ok()?;
    match &unknowns[..] {
        [t, same] if t == same && radicand.isqrt().pow(2) == radicand => Some(t.abs().times(radicand.isqrt())),
        [t, same] if t == same => MetallicRoot::of(radicand).map(|_| NumberFunction::RootMultiple(radicand).of(t)),
        _ => None,
    }
}

/// The sum of the scores of what `digits` gives. That is `[0]` for 0, while the word of 0 is empty.
fn score(n: &Term, base: u8, scores: Vec<u8>) -> Term {
    let (of_zero, tally) =
        (scores[0], NumberFunction::Tally(DigitTally::Score(Numeration::Base(base), scores.into())).of(n));
    if of_zero == 0 { tally } else { choose(n.equals(&number(0)), number(of_zero), tally) }
}

fn has_fibonacci_term(n: &Term, term: &Term) -> Claim {
    let has_term = Term::Apply(NumberFunction::HasFibonacciTerm, [n.clone(), term.clone()].into());
    all([number(0).below(term), has_term.equals(&number(1))])
}

impl FormulaReader<'_> {
    pub(super) fn square_root(&mut self, square: &Expr, place: Span) -> Fallible<Term> {
        let outer = std::mem::replace(&mut self.reads_products, true);
        let square = self.term(square);
        self.reads_products = outer;
        let square = square?;
        match root_of(&square) {
            Some(root) => Ok(root),
            None if self.reads_products => {
                self.hazard(square.below(&number(0)), "this argument can be below 0", place);
                Ok(NumberFunction::Isqrt.of(&square))
            }
            None => Err(unsupported(
                "`isqrt` of an unknown, unless it has the form `isqrt(5 * n * n)`, with a root such as that of 2, 5 or 13",
                place,
            )),
        }
    }

    /// Reads a built-in that takes a number apart, or that takes such a list of digits.
    pub(super) fn of_digits(&mut self, builtin: &Builtin, arguments: &[Symbolic], place: Span) -> Option<Symbolic> {
        let mut natural = |n: &Symbolic, least: i64, what: &'static str| {
            n.term().inspect(|n| self.hazard(n.below(&number(least)), what, place))
        };
        let (negative, tally) =
            ("this argument can be below 0", |tally, n: Term| Symbolic::Int(NumberFunction::Tally(tally).of(&n)));
        Some(match (builtin.role, arguments) {
            (Role::OfInts(IntFunction::TrailingZeros), [n]) => {
                tally(DigitTally::TrailingZeros, natural(n, 1, "this argument can be below 1")?)
            }
            (Role::BitLength, [n]) => tally(DigitTally::bit_length(), natural(n, 0, negative)?),
            (Role::Popcount, [n]) => tally(DigitTally::popcount(), natural(n, 0, negative)?),
            (Role::Zeckendorf, [n]) => Symbolic::FibonacciTerms(natural(n, 0, negative)?),
            (Role::Digits, [n, base @ ..]) => {
                let base = base.first().map_or(Some(10), |base| u8::try_from(base.term()?.eval(&[])?).ok());
                Symbolic::Digits(
                    natural(n, 0, negative)?,
                    base.filter(|base| (2..=Numeration::MAX_BASE).contains(base))?,
                )
            }
            (Role::Member, [term, Symbolic::FibonacciTerms(n)]) => Symbolic::Bool(has_fibonacci_term(n, &term.term()?)),
            (Role::Member, [Symbolic::Known(Value::Int(wanted)), Symbolic::Digits(n, base)]) => {
                let scores = (0..*base).map(|digit| (i64::from(digit) == *wanted).into()).collect();
                Symbolic::Bool(number(0).below(&score(n, *base, scores)))
            }
            (Role::Len, [Symbolic::FibonacciTerms(n)]) => {
                tally(DigitTally::Score(Numeration::FIBONACCI, [0, 1].into()), n.clone())
            }
            (_, [Symbolic::FibonacciTerms(n), rest @ ..]) => {
                Symbolic::Int(self.extreme_term(builtin, n, rest.first(), place)?)
            }
            (Role::Len, [Symbolic::Digits(n, base)]) => Symbolic::Int(score(n, *base, vec![1; (*base).into()])),
            (Role::Last, [Symbolic::Digits(n, base), ..]) => Symbolic::Int(n.op(IntOp::Remainder, &number(*base))),
            (_, [Symbolic::Digits(n, base)]) if matches!(builtin.body, Body::Fold(Fold::Combine(IntOp::Add))) => {
                Symbolic::Int(score(n, *base, (0..*base).collect()))
            }
            _ => return None,
        })
    }

    /// Reads the first or the last of the Fibonacci terms of `n`. The second argument is a default or an index.
    fn extreme_term(&mut self, builtin: &Builtin, n: &Term, second: Option<&Symbolic>, place: Span) -> Option<Term> {
        let (function, default): (fn(Numeration) -> NumberFunction, _) = match (builtin.role, builtin.body) {
            (Role::Last, _) | (_, Body::Fold(Fold::Min)) => (NumberFunction::LowestTerm, second),
            (_, Body::Fold(Fold::First | Fold::Max)) => (NumberFunction::HighestTerm, second),
            (Role::Index, _) if second?.term()? == number(0) => (NumberFunction::HighestTerm, None),
            _ => return None,
        };
        let (term, is_empty) = (function(Numeration::FIBONACCI).of(n), n.equals(&number(0)));
        match default {
            Some(default) => Some(choose(is_empty, default.term()?, term)),
            None => {
                self.hazard(is_empty, "this list can be empty", place);
                Some(term)
            }
        }
    }

    /// The loop's variable is what a term leaves, so that it rises while the terms fall.
    pub(super) fn way_through_terms(&mut self, n: &Term) -> Way {
        let var = self.fresh_var();
        let term = n.minus(&Term::Var(var));
        Way {
            loops: vec![Loop { var, low: number(0), high: n.clone() }],
            reached: has_fibonacci_term(n, &term),
            item: Symbolic::Int(term),
        }
    }

    /// Reads a fold over the digits of an unknown, if all that it does with a digit depends on that digit alone.
    pub(super) fn fold_of_digits(&mut self, fold: Fold, clauses: &[Clause], item: &Expr) -> Fallible<Option<Symbolic>> {
        let [Clause::For(pattern, list), rest @ ..] = clauses else { return Ok(None) };
        let is_tally = matches!(fold, Fold::Count | Fold::Any | Fold::All | Fold::Combine(IntOp::Add));
        let may_be_digits =
            matches!(list.role(), Some((Role::Digits, _))) || matches!(*list.kind, Kind::Local(_) | Kind::Let(..));
        if self.is_lenient() || !is_tally || !may_be_digits {
            return Ok(None);
        }
        let Symbolic::Digits(n, base) = self.symbolic(list)? else { return Ok(None) };
        let mut scores = Vec::new();
        for digit in 0..base {
            let own = self.scoped(None, |this| {
                this.bind(pattern, Symbolic::Known(i64::from(digit).into()), list.span)?;
                this.fold(fold, rest, item, item.span)
            })?;
            let own = own
                .term()
                .or_else(|| Some(if fold == Fold::All { own.claim()?.negated() } else { own.claim()? }.indicator()));
            let own = own.and_then(|own| u8::try_from(own.eval(&[])?).ok());
            scores.push(
                own.ok_or_else(|| unsupported("a loop over digits that depends on more than the digit", item.span))?,
            );
        }
        let total = score(&n, base, scores);
        Ok(Some(match fold {
            Fold::Any => Symbolic::Bool(number(0).below(&total)),
            Fold::All => Symbolic::Bool(total.equals(&number(0))),
            _ => Symbolic::Int(total),
        }))
    }
}
