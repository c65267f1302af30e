//! Reads lowered rules and claims as formulas, by running them on unknowns.
//!
//! Whatever depends on no unknown is left to the interpreter. Wherever running could be a mistake, or a formula would
//! not mean what the program does, a *hazard* is noted; no proof counts until every hazard is shown to be impossible.
//!
//! The prover and the kernels share this reading. Kernels only evaluate the formulas, so for them it is *lenient*: what
//! no automaton could read is kept as an opaque function.

mod bounded_take;
mod digits;
mod draws;
mod expressions;
mod fixed_moves;
mod linear;
mod lists;
mod misere_sums;
mod opaque;
mod positions;
mod restricted_take;
mod ruleset;
mod runs;
pub mod structure;

use std::sync::Arc;

use itertools::Itertools;

use crate::base::{Comparison, Fallible, Fault, IntOp, Problem, Span};
use crate::compile::ir::{Definitions, Inlining, Lowered, lower_formula, lower_game};
use crate::language::check::program::{Clause, Expr, Game, Kind, Pattern, Rule};
use crate::language::value::Value;
use crate::math::laws::numbering::FIRST_BOUND_VAR;
use crate::math::laws::term::{Claim, LawOf, Term, TheoryId, Var, all, number};
pub use draws::games_that_may_draw;
pub use misere_sums::{HeapPeriod, MisereSummand, QuotientUsed, Summed};
use opaque::Opaque;
pub use restricted_take::RestrictedTake;
pub use ruleset::{MAX_LIST_MEMBERS, Ruleset};

const MAX_STEPS: usize = 200_000;
const MAX_UNROLLED: usize = 2000;
/// A constant range is unrolled up to this length. A longer one becomes a single unknown.
const MAX_UNROLLED_RANGE: u64 = 64;

pub trait Evaluator: Definitions {
    fn evaluate(&mut self, expr: &Expr, locals: Vec<Value>) -> Fallible<Value>;
    fn theory_id(&mut self, ruleset: &Ruleset) -> TheoryId;
    /// Gives a variable that no formula has used.
    fn fresh_var(&mut self) -> Var;
    /// The misère value of a sum, as far as a law that is `needed` would tell it.
    fn misere_value(&mut self, summands: &[MisereSummand], needed: LawOf) -> Fallible<(Term, QuotientUsed)>;
}

#[derive(Clone, Debug)]
pub enum Symbolic {
    Known(Value),
    Int(Term),
    Bool(Claim),
    /// A tuple or a list.
    Several(Vec<Symbolic>),
    Range {
        start: Term,
        last: Term,
        step: i64,
    },
    /// A list of varying length, which can only be looped over.
    VariableList(Vec<Way>),
    /// What `zeckendorf` gives.
    FibonacciTerms(Term),
    /// What `digits` gives in this base.
    Digits(Term, u8),
}

/// The unknown of a loop, with its least and greatest values.
#[derive(Clone, Debug)]
pub struct Loop {
    pub var: Var,
    pub low: Term,
    pub high: Term,
}

/// One way through the clauses of a comprehension.
#[derive(Clone, Debug)]
pub struct Way {
    pub loops: Vec<Loop>,
    pub reached: Claim,
    pub item: Symbolic,
}

#[derive(Clone, Debug)]
pub struct Hazard {
    pub happens: Claim,
    pub what: &'static str,
    pub place: Span,
}

#[derive(Clone, Debug)]
pub struct PartShape {
    pub ruleset: Arc<Ruleset>,
    pub theory: TheoryId,
    /// The term for each variable of the ruleset.
    pub unknowns: Vec<Term>,
}

/// One way through a rule.
#[derive(Clone, Debug)]
pub struct MoveShape {
    pub label: Option<Arc<str>>,
    pub shown: Vec<(Arc<str>, Symbolic)>,
    pub loops: Vec<Loop>,
    pub guard: Claim,
    pub parts: Vec<PartShape>,
}

pub struct FormulaReader<'a> {
    evaluator: &'a mut dyn Evaluator,
    locals: Vec<Option<Symbolic>>,
    /// What holds wherever the expression in hand is reached.
    path: Vec<Claim>,
    /// The loops around the expression in hand.
    loops: Vec<Loop>,
    /// The opaque functions so far, if the reading is lenient.
    opaque: Option<Vec<Opaque>>,
    /// Whether products of unknowns and any square root are read, since the caller will look at their form.
    reads_products: bool,
    pub hazards: Vec<Hazard>,
    /// This is `None` unless a claim is being read.
    quotients: Option<Vec<QuotientUsed>>,
    /// These constants took too long to work out, and are not tried again.
    slow_constants: Vec<Span>,
    steps: usize,
}

pub fn unsupported(what: &str, place: Span) -> Problem {
    Problem::limit(format!("the prover cannot read {what}"))
        .marked(Fault::Unreadable)
        .label(place, "this is in the way")
}

pub fn vars_of(loops: &[Loop]) -> Vec<Var> {
    loops.iter().map(|each| each.var).collect()
}

impl Symbolic {
    pub fn term(&self) -> Option<Term> {
        match self {
            Symbolic::Known(Value::Int(n)) => Some(number(*n)),
            Symbolic::Int(term) => Some(term.clone()),
            _ => None,
        }
    }

    fn members(&self) -> Option<Vec<Symbolic>> {
        match self {
            Symbolic::Several(members) => Some(members.clone()),
            Symbolic::Known(pair @ Value::Pair(..)) => {
                Some(vec![Symbolic::Known(pair.field(0)), Symbolic::Known(pair.field(1))])
            }
            Symbolic::Known(Value::Tuple(fields)) => Some(fields.iter().cloned().map(Symbolic::Known).collect()),
            Symbolic::Known(list @ (Value::List(_) | Value::Set(_) | Value::Str(_)))
                if list.len() <= MAX_UNROLLED as u64 =>
            {
                Some(list.items().map(Symbolic::Known).collect())
            }
            _ => None,
        }
    }

    /// Works out the value, given a way to work out terms.
    pub fn value(&self, eval: &dyn Fn(&Term) -> Option<i128>) -> Option<Value> {
        match self {
            Symbolic::Known(value) => Some(value.clone()),
            Symbolic::Int(term) => i64::try_from(eval(term)?).ok().map(Value::Int),
            Symbolic::Bool(claim) => eval(&claim.indicator()).map(|n| (n == 1).into()),
            _ => None,
        }
    }
}

impl<'a> FormulaReader<'a> {
    /// Starts a reading with `arguments` in the first slots.
    pub fn new(evaluator: &'a mut dyn Evaluator, arguments: Vec<Symbolic>, slots: usize) -> Self {
        let mut locals: Vec<_> = arguments.into_iter().map(Some).collect();
        locals.resize(slots.max(locals.len()), None);
        let (path, loops, opaque, reads_products, hazards, quotients, slow_constants, steps) = Default::default();
        Self { evaluator, locals, path, loops, opaque, reads_products, hazards, quotients, slow_constants, steps }
    }

    /// Lowers an expression of a command, and reads it by `read`.
    fn lowered<T>(&mut self, expr: &Expr, read: impl FnOnce(&mut Self, &Expr) -> Fallible<T>) -> Fallible<T> {
        self.quotients.get_or_insert_default();
        let formula = lower_formula(expr, self.locals.len(), self.evaluator);
        self.scoped(None, |this| {
            this.locals.resize(formula.slots, None);
            read(this, &formula.expr)
        })
    }

    pub fn read_term(&mut self, expr: &Expr) -> Fallible<Term> {
        self.lowered(expr, Self::term)
    }

    pub fn read_claim(&mut self, expr: &Expr) -> Fallible<Claim> {
        self.lowered(expr, Self::claim)
    }

    /// The Grundy value of a position, as far as a law that is `needed` would tell it.
    pub fn read_value(&mut self, position: &Expr, needed: LawOf) -> Fallible<Term> {
        self.lowered(position, |this, position| this.value(position, needed))
    }

    /// The ways through a comprehension.
    pub fn read_ways(&mut self, comprehension: &Expr) -> Fallible<Vec<Way>> {
        self.lowered(comprehension, |this, lowered| match &*lowered.kind {
            Kind::Loop { clauses, item, .. } => this.ways(clauses, item),
            _ => Err(unsupported("this", lowered.span)),
        })
    }

    fn lower(&mut self, game: &Game, inlining: Inlining) -> Lowered<Game> {
        let game = lower_game(game, &[], inlining, self.evaluator);
        self.locals.resize(game.slots, None);
        game
    }

    pub fn assume(&mut self, claim: Claim) {
        self.path.push(claim);
    }

    fn hazard(&mut self, happens: Claim, what: &'static str, place: Span) {
        if !self.is_lenient() && happens.eval(&[]) != Some(false) {
            self.hazards.push(Hazard { happens: all(self.path.iter().cloned().chain([happens])), what, place });
        }
    }

    /// Runs `work`, and then forgets what it assumed and bound.
    fn scoped<T>(&mut self, assumed: Option<Claim>, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let (locals, path, loops) = (self.locals.clone(), self.path.len(), self.loops.len());
        self.path.extend(assumed);
        let result = crate::base::with_stack(|| work(self));
        self.locals = locals;
        self.path.truncate(path);
        self.loops.truncate(loops);
        result
    }

    fn bind(&mut self, pattern: &Pattern, value: Symbolic, place: Span) -> Fallible<()> {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Bind(slot) => self.locals[*slot] = Some(value),
            Pattern::Tuple(inner) | Pattern::List(inner, _)
                if let Some(members) = value.members().filter(|all| all.len() == inner.len()) =>
            {
                inner.iter().zip(members).try_for_each(|(pattern, member)| self.bind(pattern, member, place))?;
            }
            _ => return Err(unsupported("this pattern", place)),
        }
        Ok(())
    }

    /// Visits each way through the clauses, with its conditions on the path and its unknowns in `loops`.
    fn each_way(&mut self, clauses: &[Clause], visit: &mut dyn FnMut(&mut Self) -> Fallible<()>) -> Fallible<()> {
        let Some((clause, rest)) = clauses.split_first() else { return visit(self) };
        let (pattern, collection) = match clause {
            Clause::If(condition) => {
                let condition = self.claim(condition)?;
                return if condition.eval(&[]) == Some(false) {
                    Ok(())
                } else {
                    self.scoped(Some(condition), |this| this.each_way(rest, visit))
                };
            }
            Clause::Let(pattern, value) => (pattern, Symbolic::Several(vec![self.symbolic(value)?])),
            Clause::For(pattern, collection) => (pattern, self.symbolic(collection)?),
        };
        let place = clause.expr().span;
        self.ways_into(collection, place)?.into_iter().try_for_each(|Way { loops, reached, item }| {
            self.scoped((reached != all([])).then_some(reached), |this| {
                this.loops.extend(loops);
                this.bind(pattern, item, place).and_then(|()| this.each_way(rest, visit))
            })
        })
    }

    /// Lists the ways to take a member of a collection.
    fn ways_into(&mut self, collection: Symbolic, place: Span) -> Fallible<Vec<Way>> {
        let is_running = |inner: &Loop| self.loops.iter().any(|outer| outer.var == inner.var);
        Ok(match collection {
            Symbolic::Range { start: Term::Number(start), last: Term::Number(last), step: 1 }
                if !self.is_lenient() && last - start < MAX_LIST_MEMBERS as i128 =>
            {
                (start..=last)
                    .map(|n| Way { loops: Vec::new(), reached: all([]), item: Symbolic::Int(number(n)) })
                    .collect()
            }
            Symbolic::Range { start, last, step } => vec![self.way_along(start, last, step)],
            Symbolic::FibonacciTerms(n) => vec![self.way_through_terms(&n)],
            Symbolic::Known(Value::List(crate::language::value::List::Range(range)))
                if range.len > MAX_UNROLLED_RANGE =>
            {
                vec![self.way_along(number(range.start), number(range.get(range.len - 1)), range.step)]
            }
            Symbolic::VariableList(ways) if !ways.iter().flat_map(|way| &way.loops).any(is_running) => ways,
            _ if let Some(way) = self.way_by_index(&collection) => vec![way],
            _ => {
                let members = collection.members().ok_or_else(|| unsupported("a loop over this", place))?;
                members.into_iter().map(|item| Way { loops: Vec::new(), reached: all([]), item }).collect()
            }
        })
    }

    fn fresh_var(&mut self) -> Var {
        FIRST_BOUND_VAR + self.evaluator.fresh_var()
    }

    fn way_along(&mut self, start: Term, last: Term, step: i64) -> Way {
        let var = self.fresh_var();
        self.way_of(var, start, last, step)
    }

    fn way_of(&self, var: Var, start: Term, last: Term, step: i64) -> Way {
        let (low, high) = if step > 0 { (&start, &last) } else { (&last, &start) };
        // The prover's unknowns are naturals.
        let is_own_unknown =
            if self.is_lenient() { step.unsigned_abs() == 1 } else { step == 1 && matches!(start, Term::Number(0..)) };
        let (member, low, high) = if is_own_unknown {
            (Term::Var(var), low.clone(), high.clone())
        } else {
            let steps = high.op(IntOp::Subtract, low).op(IntOp::Divide, &number(step.unsigned_abs()));
            (start.op(IntOp::Add, &number(step).op(IntOp::Multiply, &Term::Var(var))), number(0), steps)
        };
        let towards = if step > 0 { Comparison::LessOrEqual } else { Comparison::GreaterOrEqual };
        let reached = start.is(towards, &member).and(&member.is(towards, &last));
        Way { loops: vec![Loop { var, low, high }], reached, item: Symbolic::Int(member) }
    }

    /// Reads every way to move, in rule order.
    pub fn moves(&mut self, game: &Game) -> Fallible<Vec<MoveShape>> {
        let game = self.lower(game, Inlining::All);
        self.assume_play_goes_on(&game)?;
        game.moves.iter().map(|rule| self.rule(rule)).flatten_ok().collect()
    }

    fn assume_play_goes_on(&mut self, game: &Game) -> Fallible<()> {
        if game.loopy {
            return Err(unsupported("a loopy game", game.name_span));
        }
        game.ends.iter().try_for_each(|condition| self.claim(condition).map(|ended| self.assume(ended.negated())))
    }

    fn rule(&mut self, Rule { label, clauses, variables, result, .. }: &Rule) -> Fallible<Vec<MoveShape>> {
        let mut shapes = Vec::new();
        self.each_way(clauses, &mut |this| {
            for (condition, parts) in this.parts(result)? {
                if parts.iter().any(|part| part.ruleset.is_misere) {
                    return Err(unsupported("a move to a misère position", result.span));
                }
                let shown = variables
                    .iter()
                    .filter_map(|variable| Some((variable.name.clone(), this.locals[variable.slot].clone()?)))
                    .collect();
                let guard = all(this.path.iter().cloned().chain([condition]));
                shapes.push(MoveShape { label: label.clone(), shown, loops: this.loops.clone(), guard, parts });
            }
            Ok(())
        })?;
        Ok(shapes)
    }

    fn step(&mut self, expr: &Expr) -> Fallible<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS { Err(unsupported("so large a formula", expr.span)) } else { Ok(()) }
    }
}
