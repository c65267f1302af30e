//! The reference interpreter: the plain meaning of a typed program.

mod rules;

use std::ops::ControlFlow::{self, Break, Continue};

use smallvec::SmallVec;

use crate::base::{Fallible, Haltable, Problem, Span, Unwind, counted, with_stack};
use crate::language::builtins::folds::Accumulator;
use crate::language::builtins::{Call, Context};
use crate::language::check::program::{Clause, Expr, FunctionId, GlobalId, Kind, Pattern};
use crate::language::value::{Part, Position, Stream, Value, brief};
pub use rules::{Move, describe_variables};

/// Works out a `count` or a `sum` that would take long to run through.
pub trait LongTotals {
    /// `total` is a loop whose fold `is_total`. `None` leaves it to be run.
    fn long_total(&mut self, total: &Expr, locals: &[Value]) -> Fallible<Option<i64>>;
}

/// What running code needs from the engine around it.
pub trait Host: Context + LongTotals {
    fn global(&self, id: GlobalId) -> Haltable<&Value>;
    fn call(&mut self, id: FunctionId, arguments: &[&Value]) -> Haltable<Value>;
}

/// A function that has called itself last this many times in a row is taken never to stop.
pub const MAX_TAIL_CALLS: u64 = 1_000_000_000;

#[cold]
pub fn too_many_tail_calls() -> Problem {
    Problem::limit(format!("calls follow one another without end: more than {MAX_TAIL_CALLS} in a row"))
        .help("check that the recursion reaches a case that stops")
}

/// How the body of a function ends.
pub enum Return {
    Value(Value),
    /// Its result is that of this call, which the caller is to make. So a chain of such calls takes no stack.
    TailCall(FunctionId, Vec<Value>),
}

/// Whether a loop goes on.
pub type Flow = Haltable<ControlFlow<()>>;

/// Runs one call of a function, or lists the moves of one position.
pub struct Interpreter<'h, H: Host> {
    pub host: &'h mut H,
    pub locals: Vec<Value>,
    /// The loop steps that are left. At 0 the work stops, so that the engine can start it again compiled.
    pub fuel: u64,
    /// If this is set, the next `for` is a command's outermost loop, and reports its progress.
    pub reports_progress: bool,
}

impl<'h, H: Host> Interpreter<'h, H> {
    pub fn new(host: &'h mut H, arguments: &[&Value], slots: usize) -> Self {
        let mut locals = Vec::with_capacity(slots);
        locals.extend(arguments.iter().map(|&argument| argument.clone()));
        locals.resize(slots, Value::Int(0));
        Self { host, locals, fuel: u64::MAX, reports_progress: false }
    }

    #[inline]
    pub fn eval(&mut self, expr: &Expr) -> Haltable<Value> {
        match &*expr.kind {
            Kind::Constant(value) => Ok(value.clone()),
            Kind::Local(slot) => Ok(self.locals[*slot].clone()),
            _ => with_stack(|| self.eval_compound(expr)),
        }
    }

    /// Runs the body of a function, up to a call that gives its result.
    pub fn eval_body(&mut self, mut body: &Expr) -> Haltable<Return> {
        loop {
            body = match &*body.kind {
                Kind::If(condition, then, otherwise) => {
                    if self.holds(condition)? {
                        then
                    } else {
                        otherwise
                    }
                }
                Kind::Or(first, last) | Kind::And(first, last) => match self.holds(first)? {
                    decided if decided == matches!(*body.kind, Kind::Or(..)) => {
                        return Ok(Return::Value(decided.into()));
                    }
                    _ => last,
                },
                Kind::Let(pattern, value, rest) => {
                    let value = self.eval(value)?;
                    self.bind(pattern, value)?;
                    rest
                }
                Kind::Call(id, arguments) => {
                    let arguments = arguments.iter().map(|argument| self.eval(argument));
                    return Ok(Return::TailCall(*id, arguments.collect::<Haltable<_>>()?));
                }
                _ => return self.eval(body).map(Return::Value),
            };
        }
    }

    pub fn holds(&mut self, condition: &Expr) -> Haltable<bool> {
        Ok(self.eval(condition)?.bool())
    }

    fn eval_compound(&mut self, expr: &Expr) -> Haltable<Value> {
        Ok(match &*expr.kind {
            Kind::Constant(_) | Kind::Local(_) => self.eval(expr)?,
            Kind::Global(id) => self.host.global(*id)?.clone(),
            Kind::Arithmetic(op, a, b) => {
                let (a, b) = (self.eval(a)?.int(), self.eval(b)?.int());
                op.apply(a, b).map_err(|problem| problem.at(expr.span))?.into()
            }
            Kind::Compare(first, _) if let Some((position, holds_for_zero)) = expr.as_zero_test() => {
                let question = if first.role().is_some() { first } else { expr.kind.children()[1] };
                let position = self.eval(position)?;
                let is_zero = self.host.has_value_zero(position.position()).map_err(|halt| halt.at(question.span))?;
                (is_zero == holds_for_zero).into()
            }
            Kind::Compare(first, rest) => {
                let mut left = self.eval(first)?;
                for (comparison, operand) in rest {
                    let right = self.eval(operand)?;
                    if !comparison.holds(left.cmp(&right)) {
                        return Ok(false.into());
                    }
                    left = right;
                }
                true.into()
            }
            Kind::Not(operand) => (!self.holds(operand)?).into(),
            Kind::And(a, b) => (self.holds(a)? && self.holds(b)?).into(),
            Kind::Or(a, b) => (self.holds(a)? || self.holds(b)?).into(),
            Kind::If(condition, then, otherwise) => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.eval(branch)?
            }
            Kind::Let(pattern, value, body) => {
                let value = self.eval(value)?;
                self.bind(pattern, value)?;
                self.eval(body)?
            }
            Kind::Field(tuple, index) => self.eval(tuple)?.field(*index),
            Kind::Loop { .. } => self.fold(expr)?,
            Kind::Builtin(builtin, arguments) => self.with_call(arguments, expr.span, |call| builtin.call(call))?,
            Kind::Tuple(items) | Kind::List(items) | Kind::Call(_, items) | Kind::Part(_, items) => {
                self.apply(expr, items)?
            }
        })
    }

    /// This is kept apart, like `fold` and `with_call`, so that deep recursion does not pay for its large frame at each
    /// level.
    #[inline(never)]
    fn apply(&mut self, expr: &Expr, items: &[Expr]) -> Haltable<Value> {
        let values = items.iter().map(|item| self.eval(item)).collect::<Haltable<Vec<Value>>>()?;
        let borrowed = || values.iter().collect::<SmallVec<[&Value; 4]>>();
        match &*expr.kind {
            Kind::Call(id, _) => self.host.call(*id, &borrowed()),
            Kind::Part(game, _) => {
                Part::new(game, &borrowed()).map(|part| Position::from(part).into()).map_err(Into::into)
            }
            Kind::Tuple(_) => Ok(Value::tuple(values)),
            _ => Ok(values.into_iter().collect()),
        }
        .map_err(|halt| halt.at(expr.span))
    }

    #[inline(never)]
    fn fold(&mut self, expr: &Expr) -> Haltable<Value> {
        let Kind::Loop { fold, clauses, item, default } = &*expr.kind else { unreachable!("only a loop folds") };
        let default = default.as_ref().map(|default| self.eval(default)).transpose()?;
        if fold.is_total()
            && let Some(total) = self.host.long_total(expr, &self.locals).map_err(|problem| problem.at(expr.span))?
        {
            return Ok(total.into());
        }
        let mut accumulator = Accumulator::new(*fold);
        self.for_each(clauses, &mut |this| Ok(accumulator.add(this.eval(item)?, this.host.limits())?))
            .and_then(|_| Ok(accumulator.finish(default.as_ref(), self.host.limits())?))
            .map_err(|halt| halt.at(expr.span))
    }

    #[inline(never)]
    fn with_call<T>(
        &mut self,
        arguments: &[Option<Expr>],
        place: Span,
        body: impl FnOnce(&mut Call) -> Haltable<T>,
    ) -> Haltable<T> {
        let mut values = SmallVec::<[Option<Value>; 3]>::new();
        for argument in arguments {
            values.push(argument.as_ref().map(|argument| self.eval(argument)).transpose()?);
        }
        let arguments: SmallVec<[Option<&Value>; 3]> = values.iter().map(Option::as_ref).collect();
        body(&mut Call { arguments: &arguments, context: self.host, place })
    }

    /// Runs `body` once for each way through the clauses, until it breaks.
    pub fn for_each(&mut self, clauses: &[Clause], body: &mut dyn FnMut(&mut Self) -> Flow) -> Flow {
        let Some((clause, rest)) = clauses.split_first() else { return body(self) };
        match clause {
            Clause::If(condition) if self.holds(condition)? => self.for_each(rest, body),
            Clause::If(_) => Ok(Continue(())),
            Clause::Let(pattern, value) => {
                let value = self.eval(value)?;
                self.bind(pattern, value)?;
                self.for_each(rest, body)
            }
            Clause::For(pattern, collection) => {
                let reports = std::mem::take(&mut self.reports_progress);
                let items = self.stream(collection)?;
                let total = items.size_hint().0 as u64;
                for (item, done) in items.zip(0..) {
                    if reports {
                        self.host.limits().set_progress(done, total);
                    }
                    self.step()?;
                    if self.bind(pattern, item)? && with_stack(|| self.for_each(rest, body))?.is_break() {
                        return Ok(Break(()));
                    }
                }
                Ok(Continue(()))
            }
        }
    }

    fn step(&mut self) -> Haltable<()> {
        self.fuel = self.fuel.saturating_sub(1);
        if self.fuel == 0 { Err(Unwind::OutOfFuel.into()) } else { Ok(self.host.limits().poll()?) }
    }

    fn stream(&mut self, collection: &Expr) -> Haltable<Stream> {
        match &*collection.kind {
            Kind::Builtin(builtin, arguments) => {
                self.with_call(arguments, collection.span, |call| builtin.stream(call))
            }
            _ => Ok(self.eval(collection)?.items()),
        }
    }

    /// Returns false if a game pattern does not match.
    fn bind(&mut self, pattern: &Pattern, value: Value) -> Fallible<bool> {
        let (inner, member): (_, &dyn Fn(usize) -> Value) = match pattern {
            Pattern::Ignore => return Ok(true),
            Pattern::Bind(slot) => {
                self.locals[*slot] = value;
                return Ok(true);
            }
            Pattern::Tuple(inner) => (inner, &|index| value.field(index)),
            Pattern::List(inner, place) => {
                require_length(&value, inner.len(), *place)?;
                (inner, &|index| value.list().get(index as u64))
            }
            Pattern::Game(game, inner) => match value.position().only_part() {
                Some(part) if part.game.id == game.id => (inner, &|index| part.arguments[index].clone()),
                _ => return Ok(false),
            },
        };
        for (index, pattern) in inner.iter().enumerate() {
            if !self.bind(pattern, member(index))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Refuses a list whose length is not that of its pattern.
pub fn require_length(list: &Value, length: usize, place: Span) -> Fallible<()> {
    if list.len() == length as u64 {
        return Ok(());
    }
    let message = format!("this pattern takes {}, but {} has {}", counted(length, "member"), brief(list), list.len());
    Err(Problem::mistake(message).at(place).help("check the length first, as in `if len(xs) == 2`"))
}
