//! Reads expressions as terms and claims.

use std::time::Duration;

use super::opaque::MAX_LISTED;
use super::{FormulaReader, Symbolic, Way, unsupported, vars_of};
use crate::base::{Cause, Comparison, Fallible, IntOp, Span, with_stack};
use crate::language::builtins::folds::Fold;
use crate::language::builtins::{Role, games};
use crate::language::check::program::{Clause, Expr, Kind};
use crate::language::value::{List, Type, Value};
use crate::math::laws::evaluation::apply;
use crate::math::laws::functions::NumberFunction;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Claim, LawOf, Term, all, any, choose, each_of, exists, number};

/// A term is a tree, so a `let` that is used twice doubles it.
const MAX_TERM_SIZE: usize = 20_000;
/// How long the analysis waits for a constant that is under a condition, and so may never be needed.
const KERNELS_PATIENCE: Duration = Duration::from_millis(200);
const PROVERS_PATIENCE: Duration = Duration::from_secs(2);

fn truth(holds: bool) -> Claim {
    if holds { all([]) } else { any([]) }
}

fn extreme(least: bool, a: &Term, b: &Term) -> Term {
    if least { a.min(b) } else { a.max(b) }
}

impl Symbolic {
    pub fn claim(&self) -> Option<Claim> {
        match self {
            Symbolic::Known(Value::Bool(holds)) => Some(truth(*holds)),
            Symbolic::Bool(claim) => Some(claim.clone()),
            _ => None,
        }
    }

    fn equals(&self, other: &Symbolic) -> Option<Claim> {
        match (self, other) {
            (Symbolic::Known(a), Symbolic::Known(b)) => Some(truth(a == b)),
            _ if let Some((a, b)) = self.term().zip(other.term()) => Some(a.equals(&b)),
            _ if let Some((a, b)) = self.claim().zip(other.claim()) => Some(a.same_as(&b)),
            (Symbolic::FibonacciTerms(n), other) | (other, Symbolic::FibonacciTerms(n)) => {
                other.members()?.is_empty().then(|| n.equals(&number(0)))
            }
            _ => match (self.members()?, other.members()?) {
                (a, b) if a.len() != b.len() => Some(truth(false)),
                (a, b) => a.iter().zip(&b).map(|(a, b)| a.equals(b)).collect::<Option<Vec<_>>>().map(all),
            },
        }
    }

    /// Returns the number of variables in the formula, counting repeats.
    fn size(&self) -> usize {
        match self {
            Symbolic::Int(term) | Symbolic::FibonacciTerms(term) | Symbolic::Digits(term, _) => {
                term.parts().vars().count()
            }
            Symbolic::Bool(claim) => claim.parts().vars().count(),
            Symbolic::Several(members) => members.iter().map(Symbolic::size).sum(),
            _ => 0,
        }
    }
}

impl FormulaReader<'_> {
    pub(super) fn term(&mut self, expr: &Expr) -> Fallible<Term> {
        self.symbolic(expr)?.term().ok_or_else(|| unsupported("this", expr.span))
    }

    pub(super) fn claim(&mut self, expr: &Expr) -> Fallible<Claim> {
        self.symbolic(expr)?.claim().ok_or_else(|| unsupported("this", expr.span))
    }

    /// The value of an expression that depends on no unknown.
    pub(super) fn constant(&mut self, expr: &Expr) -> Fallible<Option<Value>> {
        if expr.contains(
            |kind| matches!(kind, Kind::Local(slot) if !matches!(self.locals[*slot], None | Some(Symbolic::Known(_)))),
        ) {
            return Ok(None);
        }
        let known = |local: &Option<Symbolic>| {
            if let Some(Symbolic::Known(value)) = local { value.clone() } else { Value::Int(0) }
        };
        let (locals, limits) = (self.locals.iter().map(known).collect(), self.evaluator.limits().clone());
        // A constant under a condition may never be reached, so it gets a time limit and its errors are not fatal.
        let is_quick = matches!(*expr.kind, Kind::Constant(_) | Kind::Local(_) | Kind::Global(_));
        let patience = if self.is_lenient() { KERNELS_PATIENCE } else { PROVERS_PATIENCE };
        let result = match is_quick || self.path.is_empty() {
            true => self.evaluator.evaluate(expr, locals).map(Some),
            false if self.slow_constants.contains(&expr.span) => Ok(None),
            false => limits.attempt(patience, || self.evaluator.evaluate(expr, locals)),
        };
        match result {
            Err(problem) if problem.cause == Cause::Mistake => {
                Err(unsupported(&format!("a constant that fails ({})", problem.message), expr.span))
            }
            Ok(None) => {
                self.slow_constants.push(expr.span);
                Err(unsupported("a constant that takes so long, unless a `let` above gives it a name", expr.span))
            }
            result => result,
        }
    }

    /// Reads the body of a `let`. A call that lowering has left cannot be read.
    pub(super) fn inside<T>(&mut self, expr: &Expr, read: fn(&mut Self, &Expr) -> Fallible<T>) -> Fallible<T> {
        self.scoped(None, |this| match &*expr.kind {
            Kind::Let(pattern, value, body) => {
                let value = this.symbolic(value)?;
                this.bind(pattern, value, expr.span).and_then(|()| read(this, body))
            }
            Kind::Call(id, _) if !this.evaluator.program().function(*id).recursive => {
                Err(unsupported("so large a formula", expr.span))
            }
            _ => Err(unsupported("a recursive function", expr.span)),
        })
    }

    pub(super) fn symbolic(&mut self, expr: &Expr) -> Fallible<Symbolic> {
        self.step(expr)?;
        if let Some(value) = self.constant(expr)? {
            return Ok(Symbolic::Known(value));
        }
        let read = with_stack(|| self.unknown(expr).or_else(|problem| self.leniently(expr).ok_or(problem)))?;
        if read.size() > MAX_TERM_SIZE { Err(unsupported("so large a formula", expr.span)) } else { Ok(read) }
    }

    fn unknown(&mut self, expr: &Expr) -> Fallible<Symbolic> {
        let unreadable = || unsupported("this", expr.span);
        Ok(match &*expr.kind {
            Kind::Local(slot) => self.locals[*slot].clone().ok_or_else(unreadable)?,
            Kind::Arithmetic(op, a, b) => {
                let (a, b) = (self.term(a)?, self.term(b)?);
                Symbolic::Int(self.arithmetic(*op, &a, &b, expr.span)?)
            }
            Kind::Compare(first, rest) => Symbolic::Bool(self.scoped(None, |this| {
                let (mut left, mut links) = (this.symbolic(first)?, Vec::new());
                for (comparison, operand) in rest {
                    let right = this.symbolic(operand)?;
                    let link = match comparison {
                        Comparison::Equal => left.equals(&right),
                        Comparison::NotEqual => left.equals(&right).map(|equal| equal.negated()),
                        _ => left.term().zip(right.term()).map(|(a, b)| a.is(*comparison, &b)),
                    };
                    links.push(link.ok_or_else(unreadable)?);
                    this.path.extend(links.last().cloned());
                    left = right;
                }
                Ok(each_of(links))
            })?),
            Kind::Not(inner) => Symbolic::Bool(self.claim(inner)?.negated()),
            Kind::And(a, b) | Kind::Or(a, b) => {
                let (first, is_and) = (self.claim(a)?, matches!(*expr.kind, Kind::And(..)));
                if first.eval(&[]) == Some(!is_and) {
                    return Ok(Symbolic::Bool(first));
                }
                let second =
                    self.scoped(Some(if is_and { first.clone() } else { first.negated() }), |this| this.claim(b))?;
                Symbolic::Bool(if is_and { all([first, second]) } else { any([first, second]) })
            }
            Kind::If(condition, then, otherwise) => {
                let condition = self.claim(condition)?;
                if let Some(holds) = condition.eval(&[]) {
                    return self.symbolic(if holds { then } else { otherwise });
                }
                let a = self.scoped(Some(condition.clone()), |this| this.symbolic(then))?;
                let b = self.scoped(Some(condition.negated()), |this| this.symbolic(otherwise))?;
                a.if_else(&condition, &b).ok_or_else(unreadable)?
            }
            Kind::Let(..) | Kind::Call(..) => self.inside(expr, Self::symbolic)?,
            Kind::Tuple(members) | Kind::List(members) => {
                Symbolic::Several(members.iter().map(|member| self.symbolic(member)).collect::<Fallible<_>>()?)
            }
            Kind::Field(tuple, index) => self.symbolic(tuple)?.members().ok_or_else(unreadable)?.swap_remove(*index),
            Kind::Loop { fold, clauses, item, default: None } => self.fold(*fold, clauses, item, expr.span)?,
            Kind::Builtin(..) => self.builtin(expr)?,
            _ => return Err(unreadable()),
        })
    }

    fn arithmetic(&mut self, op: IntOp, a: &Term, b: &Term, place: Span) -> Fallible<Term> {
        let is_linear = match (op, a.eval(&[]), b.eval(&[])) {
            _ if self.is_lenient() => true,
            (IntOp::Multiply, ..) | (IntOp::Power, _, Some(2)) if self.reads_products => true,
            (IntOp::And, ..)
                if let Some(n) =
                    [(a, b), (b, a)].into_iter().find_map(|(n, other)| (*other == number(0).minus(n)).then_some(n)) =>
            {
                self.hazard(n.below(&number(0)), "an operand of this bit operation can be below 0", place);
                return Ok(NumberFunction::LowestTerm(Numeration::BINARY).of(n));
            }
            (IntOp::Remainder, _, None) => {
                self.hazard(b.below(&number(1)), "this modulus can be below 1", place);
                true
            }
            (IntOp::Power, Some(2), None) | (IntOp::ShiftLeft, Some(_), None) => {
                self.hazard(b.below(&number(0)), "this exponent can be below 0", place);
                true
            }
            (_, Some(a), Some(b)) if apply(op, a, b).is_some() => true,
            (IntOp::Add | IntOp::Subtract, ..) | (IntOp::Multiply, Some(_), _) | (IntOp::Multiply, _, Some(_)) => true,
            (IntOp::Divide | IntOp::Remainder, _, Some(1..)) | (IntOp::ShiftLeft | IntOp::ShiftRight, _, Some(0..)) => {
                true
            }
            (IntOp::And | IntOp::Or | IntOp::Xor, ..) => {
                self.hazard(
                    any([a.below(&number(0)), b.below(&number(0))]),
                    "an operand of this bit operation can be below 0",
                    place,
                );
                true
            }
            _ => false,
        };
        if is_linear {
            Ok(a.op(op, b))
        } else {
            Err(unsupported(&format!("`{}` unless it is by a constant: it is not linear", op.symbol()), place))
        }
    }

    pub(super) fn ways(&mut self, clauses: &[Clause], item: &Expr) -> Fallible<Vec<Way>> {
        let (outer_path, outer_loops, mut ways) = (self.path.len(), self.loops.len(), Vec::new());
        self.each_way(clauses, &mut |this| {
            let (loops, reached) = (this.loops[outer_loops..].to_vec(), all(this.path[outer_path..].iter().cloned()));
            this.symbolic(item).map(|item| ways.push(Way { loops, reached, item }))
        })?;
        Ok(ways)
    }

    pub(super) fn fold(&mut self, fold: Fold, clauses: &[Clause], item: &Expr, place: Span) -> Fallible<Symbolic> {
        if let Some(tally) = self.fold_of_digits(fold, clauses, item)? {
            return Ok(tally);
        }
        let ways = self.ways(clauses, item)?;
        let has_loops = ways.iter().any(|way| !way.loops.is_empty());
        match fold {
            Fold::Collect if self.is_lenient() && ways.iter().any(|way| way.reached.eval(&[]) != Some(true)) => {
                Ok(Symbolic::VariableList(ways))
            }
            Fold::Any | Fold::All if !(has_loops && self.is_lenient()) => {
                let deciding = |Way { loops, reached, item }: &Way| {
                    let item = if fold == Fold::Any { item.claim()? } else { item.claim()?.negated() };
                    Some(exists(&vars_of(loops), reached.and(&item)))
                };
                let found = ways.iter().map(deciding).collect::<Option<Vec<_>>>();
                let found = any(found.ok_or_else(|| unsupported("this", place))?);
                Ok(Symbolic::Bool(if fold == Fold::Any { found } else { found.negated() }))
            }
            _ if has_loops => Err(unsupported("a sum or a list of varying length", place)),
            _ => self.combine(fold, ways.into_iter().map(|way| (way.reached, way.item)).collect(), place),
        }
    }

    /// Folds a fixed list of items, each paired with the condition under which it is present.
    fn combine(&mut self, fold: Fold, items: Vec<(Claim, Symbolic)>, place: Span) -> Fallible<Symbolic> {
        let (is_certain, unreadable) =
            (items.iter().all(|(there, _)| there.eval(&[]) == Some(true)), || unsupported("this", place));
        let as_term = |item: &Symbolic| item.term().or_else(|| Some(item.claim()?.indicator())).ok_or_else(unreadable);
        match fold {
            Fold::Collect if is_certain => Ok(Symbolic::Several(items.into_iter().map(|(_, item)| item).collect())),
            Fold::Min | Fold::Max if is_certain => {
                let terms =
                    items.iter().map(|(_, item)| item.term().ok_or_else(unreadable)).collect::<Fallible<Vec<_>>>()?;
                terms
                    .into_iter()
                    .take(12)
                    .reduce(|a, b| extreme(fold == Fold::Min, &a, &b))
                    .filter(|_| items.len() <= 12)
                    .map(Symbolic::Int)
                    .ok_or_else(unreadable)
            }
            Fold::Count | Fold::Combine(IntOp::Add | IntOp::Xor) => items
                .iter()
                .try_fold(number(0), |sum, (there, item)| {
                    let term =
                        if is_certain { as_term(item)? } else { choose(there.clone(), as_term(item)?, number(0)) };
                    self.arithmetic(if let Fold::Combine(op) = fold { op } else { IntOp::Add }, &sum, &term, place)
                })
                .map(Symbolic::Int),
            _ => Err(unreadable()),
        }
    }

    /// Returns the claims that a range makes about `member`: one for its step, and one for each non-constant end.
    pub fn dependent_bounds(
        &mut self,
        member: &Term,
        [start, end]: [&Expr; 2],
        inclusive: bool,
        step: Option<&Expr>,
    ) -> Fallible<Vec<Claim>> {
        let stride = match step {
            Some(step) => {
                self.read_term(step)?.eval(&[]).ok_or_else(|| unsupported("a step that varies", step.span))?
            }
            None => 1,
        };
        let (first, last) = (self.read_term(start)?, self.read_term(end)?);
        let ordered = |low: &Term, high: &Term, inclusive: bool| {
            let (low, high) = if stride > 0 { (low, high) } else { (high, low) };
            if inclusive { low.at_most(high) } else { low.below(high) }
        };
        let residue = member.op(IntOp::Subtract, &first).op(IntOp::Remainder, &number(stride.abs()));
        let claims = [
            (!start.closed).then(|| ordered(&first, member, true)),
            (!end.closed).then(|| ordered(member, &last, inclusive)),
            (stride.abs() > 1).then(|| residue.equals(&number(0))),
        ];
        Ok(claims.into_iter().flatten().collect())
    }

    fn builtin(&mut self, expr: &Expr) -> Fallible<Symbolic> {
        let Kind::Builtin(builtin, given) = &*expr.kind else { unreachable!("only a built-in has a role") };
        let name = builtin.signature.split('(').next().unwrap_or("");
        let (written, unreadable) =
            (expr.kind.children(), || unsupported(&format!("`{name}` of an unknown"), expr.span));
        match builtin.role {
            Role::Grundy => return self.value(written[0], LawOf::Values).map(Symbolic::Int),
            Role::Loses => return Ok(Symbolic::Bool(self.value(written[0], LawOf::Losses)?.equals(&number(0)))),
            Role::Wins => {
                return Ok(Symbolic::Bool(self.value(written[0], LawOf::Losses)?.equals(&number(0)).negated()));
            }
            Role::Isqrt if self.is_lenient() => {
                return Ok(Symbolic::Int(NumberFunction::Isqrt.of(&self.term(written[0])?)));
            }
            Role::Isqrt => return self.square_root(written[0], expr.span).map(Symbolic::Int),
            _ if written.iter().any(|argument| argument.ty == Type::Position) => return Err(unreadable()),
            _ => {}
        }
        let arguments = written.iter().map(|argument| self.symbolic(argument)).collect::<Fallible<Vec<_>>>()?;
        let terms: Vec<Option<Term>> = arguments.iter().map(Symbolic::term).collect();
        let read = match (builtin.role, &arguments[..], &terms[..]) {
            (Role::Min | Role::Max, _, [Some(a), Some(b)]) => {
                Some(Symbolic::Int(extreme(builtin.role == Role::Min, a, b)))
            }
            (Role::Abs, _, [Some(n)]) => Some(Symbolic::Int(n.abs())),
            (Role::BoolXor, [a, b], _) => a.equals(b).map(|equal| Symbolic::Bool(equal.negated())),
            (Role::Len, [Symbolic::Several(members)], _) => Some(Symbolic::Known(members.len().into())),
            (Role::Range { inclusive }, _, [Some(start), Some(end), step @ ..]) => {
                let step = step
                    .first()
                    .map_or(Some(1), |step| i64::try_from(step.as_ref()?.eval(&[])?).ok())
                    .filter(|&step| step != 0);
                step.map(|step| Symbolic::Range {
                    start: start.clone(),
                    last: end.op(IntOp::Subtract, &number(if inclusive { 0 } else { step.signum() })),
                    step,
                })
            }
            (Role::Member, [_, Symbolic::Range { start, last, step }], [Some(n), _]) => {
                Some(Symbolic::Bool(is_in_range(n, start, last, *step)))
            }
            (Role::Member, [_, Symbolic::Known(Value::List(List::Range(range)))], [Some(n), _])
                if !self.is_lenient() && range.len > 0 =>
            {
                Some(Symbolic::Bool(is_in_range(
                    n,
                    &number(range.start),
                    &number(range.get(range.len - 1)),
                    range.step,
                )))
            }
            (Role::Member, [_, Symbolic::Known(long)], _) if self.is_lenient() && long.len() > MAX_LISTED as u64 => {
                None
            }
            (Role::Primes, _, [Some(top)]) => self.primes_up_to(top),
            (Role::Member, [wanted, collection], _) => collection
                .members()
                .and_then(|members| members.iter().map(|member| wanted.equals(member)).collect::<Option<Vec<_>>>())
                .map(any)
                .map(Symbolic::Bool),
            (Role::Index, [list, _], [_, Some(index)]) => self.index(list, index, expr.span),
            // The amounts need not be cut off at the heap size here, because the guards in `Octal`'s rules do that.
            (Role::OctalAmounts, [Symbolic::Known(code), Symbolic::Known(bit), _], [.., Some(heap)]) => {
                games::amounts(code.text().as_str(), bit.int()).map(|amounts| self.octal_amounts(amounts, heap))
            }
            (_, [Symbolic::Several(members)], _) if let crate::language::builtins::Body::Fold(fold) = builtin.body => {
                Some(self.combine(fold, members.iter().map(|member| (all([]), member.clone())).collect(), expr.span)?)
            }
            _ => None,
        };
        let (mut read_so_far, is_strict) = (arguments.iter().cloned(), !self.is_lenient());
        let by_place: Vec<Option<Symbolic>> =
            given.iter().map(|own| own.as_ref().and_then(|_| read_so_far.next())).collect();
        read.or_else(|| is_strict.then(|| self.of_digits(builtin, &arguments, expr.span))?)
            .or_else(|| is_strict.then(|| self.of_lists(builtin.role, &by_place, expr.span))?)
            .ok_or_else(unreadable)
    }

    fn octal_amounts(&mut self, games::Amounts { once, repeating, period }: games::Amounts, heap: &Term) -> Symbolic {
        let once = once.into_iter().map(|amount| Way {
            loops: Vec::new(),
            reached: all([]),
            item: Symbolic::Known(amount.into()),
        });
        // The repeating amounts share one loop variable, so that their moves come in ascending order of amount.
        let round = self.fresh_var();
        let repeating = repeating.into_iter().map(|first| self.way_of(round, number(first), heap.clone(), period));
        Symbolic::VariableList(once.chain(repeating).collect())
    }
}

fn is_in_range(n: &Term, start: &Term, last: &Term, step: i64) -> Claim {
    let (low, high) = if step > 0 { (start, last) } else { (last, start) };
    let on_step = n.op(IntOp::Subtract, start).op(IntOp::Remainder, &number(step.unsigned_abs())).equals(&number(0));
    all([low.at_most(n), n.at_most(high), on_step])
}
