//! Lenient reading, which keeps what the prover cannot read as opaque functions, and the evaluation of its formulas.

use smallvec::SmallVec;

use super::{Evaluator, FormulaReader, Symbolic, Way};
use crate::base::{IntOp, saturating_usize};
use crate::language::check::program::{Expr, Kind, Slot};
use crate::language::value::{Type, Value};
use crate::math::laws::evaluation::TermEvaluator;
use crate::math::laws::term::{Term, Var, number};
use crate::math::numbers::is_prime;

/// A longer constant collection is not spelled out member by member.
pub(super) const MAX_LISTED: usize = 8;
const MAX_INDEXED: usize = 1 << 22;

/// The id of the predefined opaque function. Those made from expressions are numbered from `FIRST_EXPRESSION`.
const IS_PRIME: usize = 0;
const FIRST_EXPRESSION: usize = 1;

/// An int or bool expression that is left to the interpreter. Its arguments are stored in `locals`, at `slots`.
pub(super) struct Opaque {
    expr: Expr,
    locals: Vec<Value>,
    slots: Vec<Slot>,
}

impl FormulaReader<'_> {
    pub(super) fn is_lenient(&self) -> bool {
        self.opaque.is_some()
    }

    /// Reads an int or a bool as a function of its operands or, failing that, of the locals in it.
    pub(super) fn leniently(&mut self, expr: &Expr) -> Option<Symbolic> {
        if !self.is_lenient() || !expr.ty.is_scalar() {
            return None;
        }
        let term = self.of_operands(expr).or_else(|| self.function_of(expr.clone(), self.locals.clone()))?;
        Some(if expr.ty == Type::Int { Symbolic::Int(term) } else { Symbolic::Bool(term.equals(&number(1))) })
    }

    /// Reads a call as a function of its operands, so that `is_prime(n - m)` is seen to depend only on `n - m`.
    fn of_operands(&mut self, expr: &Expr) -> Option<Term> {
        let mut call = expr.clone();
        let operands: Vec<&mut Expr> = match &mut *call.kind {
            Kind::Builtin(_, operands) => operands.iter_mut().flatten().collect(),
            Kind::Call(_, operands) => operands.iter_mut().collect(),
            _ => return None,
        };
        let mut locals = Vec::new();
        for operand in operands {
            locals.push(Some(self.symbolic(operand).ok()?));
            *operand.kind = Kind::Local(locals.len() - 1);
        }
        self.function_of(call, locals)
    }

    fn function_of(&mut self, expr: Expr, read: Vec<Option<Symbolic>>) -> Option<Term> {
        let (mut locals, mut slots, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for (slot, local) in read.into_iter().enumerate() {
            let is_used = expr.contains(|kind| matches!(kind, Kind::Local(used) if *used == slot));
            let (value, argument) = match local.filter(|_| is_used) {
                None => (Value::Int(0), None),
                Some(Symbolic::Known(value)) => (value, None),
                Some(Symbolic::Int(term)) => (Value::Int(0), Some(term)),
                Some(other) => (false.into(), Some(other.claim()?.indicator())),
            };
            locals.push(value);
            slots.extend(argument.is_some().then_some(slot));
            arguments.extend(argument);
        }
        let functions = self.opaque.as_mut()?;
        functions.push(Opaque { expr, locals, slots });
        Some(Term::Opaque(FIRST_EXPRESSION + functions.len() - 1, arguments.into()))
    }

    pub(super) fn primes_up_to(&mut self, top: &Term) -> Option<Symbolic> {
        let mut way = self.is_lenient().then(|| self.way_along(number(2), top.clone(), 1))?;
        way.reached = way.reached.and(&Term::Opaque(IS_PRIME, [way.item.term()?].into()).equals(&number(1)));
        Some(Symbolic::VariableList(vec![way]))
    }

    /// Reads a long constant collection of ints as one loop over its indices, instead of unrolling it.
    pub(super) fn way_by_index(&mut self, collection: &Symbolic) -> Option<Way> {
        let Symbolic::Known(known @ (Value::List(_) | Value::Set(_))) = collection else { return None };
        let int = |member| if let Value::Int(n) = member { Some(n) } else { None };
        let is_long = self.is_lenient() && (MAX_LISTED + 1..=MAX_INDEXED).contains(&saturating_usize(known.len()));
        let ints = is_long.then(|| known.items().map(int).collect::<Option<Vec<i64>>>())??;
        let way = self.way_along(number(0), number(ints.len() as u64 - 1), 1);
        Some(Way { item: Symbolic::Int(Term::Lookup(ints.into(), way.item.term()?.into())), ..way })
    }
}

/// Evaluates formulas with the program's arithmetic. Its methods return `None` on any mistake or exceeded limit.
pub(super) struct Calculator<'a> {
    pub evaluator: &'a mut dyn Evaluator,
    pub functions: &'a [Opaque],
    /// The value of each variable, indexed by its number.
    pub values: SmallVec<[i64; 16]>,
}

impl TermEvaluator for Calculator<'_> {
    type Number = i64;

    #[inline]
    fn variable(&self, var: Var) -> Option<i64> {
        self.values.get(var as usize).copied()
    }

    #[inline]
    fn operate(op: IntOp, a: i64, b: i64) -> Option<i64> {
        op.checked(a, b)
    }

    fn opaque(&mut self, function: usize, arguments: &[Term]) -> Option<i64> {
        let Opaque { expr, locals, slots } = match function {
            IS_PRIME => return Some(is_prime(self.term(&arguments[0])?.try_into().ok()?).into()),
            _ => &self.functions[function - FIRST_EXPRESSION],
        };
        let mut locals = locals.clone();
        for (&slot, argument) in slots.iter().zip(arguments) {
            let n = self.term(argument)?;
            locals[slot] = if let Value::Bool(_) = locals[slot] { (n != 0).into() } else { n.into() };
        }
        let limits = self.evaluator.limits().clone();
        limits.speculate(|| self.evaluator.evaluate(expr, locals))?.ok().map(|value| value.scalar())
    }
}

impl Calculator<'_> {
    /// Visits each choice of values for the loops. Each step uses up one of `tries`; returns `None` if they run out.
    pub fn each_choice(
        &mut self,
        loops: &[super::Loop],
        tries: &mut usize,
        visit: &mut dyn FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let Some((first, rest)) = loops.split_first() else { return visit(self) };
        for value in self.term(&first.low)?..=self.term(&first.high)? {
            *tries = tries.checked_sub(1).filter(|_| self.evaluator.limits().poll().is_ok())?;
            self.values[first.var as usize] = value;
            self.each_choice(rest, tries, visit)?;
        }
        Some(())
    }
}
