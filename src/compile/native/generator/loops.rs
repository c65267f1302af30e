//! Generates clauses, patterns and counted loops.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;

use super::codegen::{Codegen, Word, helper, try_helper};
use super::forms::{Applied, MAX_MEMBERS, WordMask};
use super::ints::Int;
use super::operands::Operand;
use super::quick_loops::suits_quick_loop;
use super::sources::MemberSource;
use super::{CompileError, MexArgs};
use crate::base::with_stack;
use crate::compile::ir::free_slots;
use crate::compile::words::Bounds;
use crate::language::check::program::{Clause, Expr, Kind, Pattern};
use crate::language::value::{Type, Value};

/// A loop this short, with no inner loop or call, ends within a moment and so does not poll the limits.
pub(super) const MAX_UNPOLLED_STEPS: u64 = 1 << 24;
/// The same threshold for a mex loop that depends on the position, whose bounds are far wider than its true length.
const MAX_UNPOLLED_MEX_STEPS: u64 = 1 << 33;
/// A word solver leaves a position with a longer loop to the general path, which may find a law for it.
const MAX_STEPS_IN_RULES: u64 = 1 << 22;
/// The copies of one unrolled loop have at most this many nodes.
const MAX_UNROLLED_NODES: usize = 400;
/// Looking a part up takes as much code as this many nodes.
const NODES_PER_LOOKUP: usize = 20;

pub(super) type Generate<'g, 'a> = &'g mut dyn FnMut(&mut Codegen<'a>);
/// Generates what is done with one member.
pub(super) type Visit<'g, 'a> = &'g mut dyn FnMut(&mut Codegen<'a>, Operand);
/// Generates a visit to each member of something.
pub(super) type Each<'g, 'a> = &'g mut dyn FnMut(&mut Codegen<'a>, Visit<'_, 'a>);

/// Whether the result depends on the order of the steps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Written,
    Any,
}

/// A loop that the caller of the compiled code follows or controls, identified by the address of its collection.
#[derive(Clone, Copy)]
pub(super) enum ObservedLoop {
    /// The loop reports its progress to `Limits`.
    Progress(*const Expr),
    /// The loop runs only over the values within `MexArgs::window`.
    Window(*const Expr),
    /// The code being generated is inside the windowed loop, and this word is that loop's counter.
    InWindow(Word),
}

/// Clauses, with the source of the first worked out if it is a `for`.
pub(super) struct Opened<'e> {
    pub first: Option<(&'e Pattern, &'e Expr, MemberSource)>,
    pub rest: &'e [Clause],
    order: Order,
}

impl Opened<'_> {
    /// The mask whose members are all that these clauses give for `item`.
    pub fn filtered_mask(&self, item: &Expr) -> Option<&WordMask> {
        fn repeats(pattern: &Pattern, item: &Expr) -> bool {
            match (pattern, &*item.kind) {
                (Pattern::Bind(slot), Kind::Local(same)) => slot == same,
                (Pattern::Tuple(inner), Kind::Tuple(fields)) => {
                    inner.len() == fields.len()
                        && inner.iter().zip(fields).all(|(pattern, field)| repeats(pattern, field))
                }
                _ => false,
            }
        }
        self.whole_mask().filter(|_| self.first.as_ref().is_some_and(|(pattern, ..)| repeats(pattern, item)))
    }

    /// The mask for each of whose members there is just one way through these clauses.
    pub fn whole_mask(&self) -> Option<&WordMask> {
        if let (Some((_, _, MemberSource::Mask(mask))), []) = (&self.first, self.rest) { Some(mask) } else { None }
    }
}

pub(super) fn first_collection(clauses: &[Clause]) -> Option<*const Expr> {
    clauses.iter().find(|clause| matches!(clause, Clause::For(..))).map(|clause| std::ptr::from_ref(clause.expr()))
}

/// About how many nodes are generated for one way through the clauses.
pub(super) fn code_size(clauses: &[Clause], item: &Expr) -> usize {
    let mut size = 0;
    for expr in clauses.iter().map(Clause::expr).chain([item]) {
        expr.visit(&mut |node| {
            size += if matches!(*node.kind, Kind::Part(..) | Kind::Call(..)) { NODES_PER_LOOKUP } else { 1 }
        });
    }
    size
}

impl<'a> Codegen<'a> {
    /// Generates `body`, which works out `item`, to run once for each way through the clauses.
    pub(super) fn for_each(&mut self, clauses: &[Clause], item: &Expr, order: Order, body: Generate<'_, 'a>) {
        let opened = self.open(clauses, order);
        with_stack(|| self.run(&opened, item, body));
    }

    pub(super) fn open<'e>(&mut self, clauses: &'e [Clause], order: Order) -> Opened<'e> {
        let [Clause::For(pattern, collection), rest @ ..] = clauses else {
            return Opened { first: None, rest: clauses, order };
        };
        let (mut source, mut rest) = (self.source(collection, order), rest);
        while let (MemberSource::Mask(mask), [Clause::If(condition), later @ ..]) = (&source, rest)
            && let Some(kept) = self.filtered_by_table(mask, pattern, condition)
        {
            (source, rest) = (MemberSource::Mask(kept), later);
        }
        Opened { first: Some((pattern, collection, source)), rest, order }
    }

    pub(super) fn run(&mut self, Opened { first, rest, order }: &Opened, item: &Expr, body: Generate<'_, 'a>) {
        match (first, rest.split_first()) {
            // A cheap guard that the loop does not affect is tested before it.
            (Some((pattern, collection, source)), Some((Clause::If(condition), later)))
                if !self.is_watched(collection)
                    && free_slots(condition).iter().all(|slot| !pattern.slots().contains(slot))
                    && matches!(pattern, Pattern::Bind(_))
                    && !source.may_overflow()
                    && self.is_harmless(condition) =>
            {
                let (skip, first) = (self.b.create_block(), Some((*pattern, *collection, source.clone())));
                self.require(condition, true, skip);
                self.assuming(condition, true, |this| {
                    this.run(&Opened { first, rest: later, order: *order }, item, body)
                });
                self.enter(skip);
            }
            (Some((pattern, collection, source)), _) => {
                let ty = collection.ty.item().unwrap_or(Type::Unknown);
                let is_plain_code = self.solver.is_none() && self.table.is_none() && *order == Order::Any;
                let is_range =
                    matches!(source, MemberSource::Range { .. }) && self.listed(source, MAX_MEMBERS).is_none();
                self.wants_quick_loop =
                    is_plain_code && is_range && self.open_queries == 0 && suits_quick_loop(rest, item);
                self.each_member(source, collection, code_size(rest, item), &mut |this, member| {
                    let skip = this.b.create_block();
                    this.bind(pattern, member, &ty, Some(skip));
                    this.for_each(rest, item, *order, body);
                    this.enter(skip);
                });
            }
            (None, None) => body(self),
            (None, Some((Clause::If(condition), _))) if self.decided(condition) == Some(false) => {}
            (None, Some((Clause::If(condition), rest))) => {
                let skip = self.b.create_block();
                self.require(condition, true, skip);
                self.assuming(condition, true, |this| this.for_each(rest, item, *order, body));
                self.enter(skip);
            }
            (None, Some((Clause::Let(pattern, value), rest))) => {
                let operand = self.value(value);
                self.bind(pattern, operand, &value.ty, None);
                self.for_each(rest, item, *order, body);
            }
            (None, Some((Clause::For(..), _))) => unreachable!("a first `for` has been opened"),
        }
    }

    pub(super) fn is_watched(&self, collection: &Expr) -> bool {
        matches!(self.watched, Some(ObservedLoop::Progress(own) | ObservedLoop::Window(own)) if std::ptr::eq(own, collection))
    }

    /// How many copies may be made of code of this size.
    pub(super) fn most_copies(&self, size: usize) -> i64 {
        ((MAX_UNROLLED_NODES.min(self.budget) / size.max(1)) as i64).clamp(1, MAX_MEMBERS)
    }

    pub(super) fn unrolled(&mut self, members: Vec<Operand>, size: usize, body: Visit<'_, 'a>) {
        const MAX_BLOCKS: usize = 50_000;
        self.budget = self.budget.saturating_sub(size * members.len().saturating_sub(1));
        if self.b.func.dfg.num_blocks() > MAX_BLOCKS {
            self.refusal = Some(CompileError::TooLarge);
            return;
        }
        members.into_iter().for_each(|member| body(self, member));
    }

    pub(super) fn over_range(
        &mut self,
        call: Applied,
        inclusive: bool,
        step: i64,
        body: &mut dyn FnMut(&mut Self, Int),
    ) {
        let [start, end] = [0, 1].map(|index| self.scalar(call.operand(index).expect("a range has two ends")));
        let (from, to) = if step > 0 { (start, end) } else { (end, start) };
        let done = self.b.create_block();
        let code = if inclusive { IntCC::SignedLessThanOrEqual } else { IntCC::SignedLessThan };
        let any = self.compared(code, from.word, to.word);
        self.jump_unless(any, done);
        // The range is not empty from here on, so the distance between its ends is correct as an unsigned number.
        let short = if inclusive { 0 } else { step.signum() };
        let bounds = Bounds::new(end.bounds.low.saturating_sub(short), end.bounds.high.saturating_sub(short));
        let last = Int { word: self.plus_constant(end.word, -short), bounds };
        self.facts.note_sum(last.word, end.word, (-short).into());
        let most = if self.is_in_rules() { MAX_STEPS_IN_RULES } else { i64::MAX as u64 };
        if to.bounds.high > from.bounds.low && to.bounds.high.abs_diff(from.bounds.low) >= most {
            let distance = if step > 0 { self.sub(last.word, start.word) } else { self.sub(start.word, last.word) };
            let stride = self.word(step.abs());
            let steps = self.b.ins().udiv(distance, stride);
            let too_long = self.test(IntCC::UnsignedGreaterThanOrEqual, steps, most as i64);
            self.refuse_call(too_long, call);
        }
        self.count(start, last, step, call.expr, body);
        self.enter(done);
    }

    /// Counts from 0 to just below `len`. A loop with no `collection` to blame is short, and does not poll.
    pub(super) fn below(&mut self, len: Int, collection: Option<&Expr>, body: &mut dyn FnMut(&mut Self, Int)) {
        let (done, zero) = (self.b.create_block(), self.constant(0));
        self.jump_unless(len.word, done);
        let last = Int { word: self.plus_constant(len.word, -1), bounds: Bounds::below(len.bounds.high) };
        self.facts.note_sum(last.word, len.word, -1);
        match collection {
            Some(collection) => self.count(zero, last, 1, collection, body),
            None => self.count_plainly(zero, last, 1, None, body),
        }
        self.enter(done);
    }

    /// Counts from `start` for as long as `last` is not passed; `start` itself must not pass it.
    fn count(&mut self, start: Int, last: Int, step: i64, collection: &Expr, body: &mut dyn FnMut(&mut Self, Int)) {
        match self.watched.filter(|_| self.is_watched(collection)) {
            Some(ObservedLoop::Progress(_)) => {
                let limits = self.pin(self.environment.limits().clone());
                let [done, total] = limits.progress_counters().map(|counter| self.address(counter));
                let report = |this: &mut Self, n: Int, counter: Word| {
                    let way = this.sub(n.word, start.word);
                    let way = this.b.ins().iabs(way);
                    this.store(way, counter, 0);
                };
                report(self, last, total);
                self.count_plainly(start, last, step, Some(collection), &mut |this, n| {
                    report(this, n, done);
                    body(this, n);
                });
            }
            Some(ObservedLoop::Window(_)) if let (1, Some(call_args)) = (step, self.call_args) => {
                let [low, high] = [0, 8].map(|at| self.load(call_args, offset_of!(MexArgs, window) + at));
                let start = Int { word: self.b.ins().smax(start.word, low), ..start };
                let (whole, last) = (last.word, Int { word: self.b.ins().smin(last.word, high), ..last });
                self.note_at_most(last.word, whole);
                let (any, done) =
                    (self.compared(IntCC::SignedLessThanOrEqual, start.word, last.word), self.b.create_block());
                self.jump_unless(any, done);
                self.count_plainly(start, last, step, Some(collection), &mut |this, n| {
                    let outer = this.watched.replace(ObservedLoop::InWindow(n.word));
                    body(this, n);
                    this.watched = outer;
                });
                self.enter(done);
            }
            _ => self.count_plainly(start, last, step, Some(collection), body),
        }
    }

    fn count_plainly(
        &mut self,
        start: Int,
        last: Int,
        step: i64,
        collection: Option<&Expr>,
        body: &mut dyn FnMut(&mut Self, Int),
    ) {
        let (counter, done) = (self.variable(start.word), self.b.create_block());
        if std::mem::take(&mut self.wants_quick_loop) {
            let resume = self.b.create_block();
            let top = if step > 0 { last.word } else { start.word };
            self.quick_loop(resume, top, |this| this.steps(counter, [start, last], step, collection, done, body));
            self.b.switch_to_block(resume);
        }
        self.steps(counter, [start, last], step, collection, done, body);
        self.b.switch_to_block(done);
    }

    /// Runs `body` from the present value of the counter on, and ends in a jump to `done`.
    fn steps(
        &mut self,
        counter: Variable,
        [start, last]: [Int; 2],
        step: i64,
        collection: Option<&Expr>,
        done: Block,
        body: &mut dyn FnMut(&mut Self, Int),
    ) {
        let (from, to) = if step > 0 { (start, last) } else { (last, start) };
        let (bounds, head) = (Bounds::new(from.bounds.low, to.bounds.high.max(from.bounds.low)), self.b.create_block());
        self.enter(head);
        let (word, steps) = (self.b.use_var(counter), self.slow_steps);
        self.note_at_most(word, to.word);
        if let Some(quick) = &mut self.quick {
            quick.counter = Some(word).filter(|_| bounds.low >= 0);
        }
        self.repeated_up_to(bounds.reach().saturating_add(1), |this| body(this, Int { word, bounds }));
        let is_by_position = self.table.is_some() && start.bounds.constant().zip(last.bounds.constant()).is_none();
        let most = if is_by_position { MAX_UNPOLLED_MEX_STEPS } else { MAX_UNPOLLED_STEPS };
        if let Some(collection) = collection {
            if self.slow_steps > steps || bounds.reach() > most {
                // The step is done, so a quick loop must not hand it over to be done again.
                let quick = self.quick.take();
                self.poll(collection);
                self.quick = quick;
            }
            self.slow_steps += 1;
        }
        let next = self.plus_constant(word, step);
        self.b.def_var(counter, next);
        let more = if let (1, (end, -1)) = (step, self.facts.term(last.word)) {
            self.compared(IntCC::SignedLessThan, next, end)
        } else if bounds.high.checked_add(step).and(bounds.low.checked_add(step)).is_some() {
            self.compared(
                if step > 0 { IntCC::SignedLessThanOrEqual } else { IntCC::SignedGreaterThanOrEqual },
                next,
                last.word,
            )
        } else {
            let left = if step > 0 { self.sub(last.word, word) } else { self.sub(word, last.word) };
            self.test(IntCC::UnsignedGreaterThanOrEqual, left, step.abs())
        };
        self.b.ins().brif(more, head, &[], done, &[]);
    }

    /// Generates code that binds `pattern` to `operand`, and jumps to `skip` if a game pattern does not match.
    pub(super) fn bind(&mut self, pattern: &Pattern, operand: Operand, ty: &Type, skip: Option<Block>) {
        let inner_type = |index: usize| ty.inner().get(index).cloned().unwrap_or(Type::Unknown);
        match pattern {
            Pattern::Ignore => {}
            Pattern::Bind(slot) => self.set_local(*slot, operand, ty),
            Pattern::Tuple(fields) => {
                for (index, pattern) in fields.iter().enumerate() {
                    let field = self.field(&operand, index, &inner_type(index));
                    self.bind(pattern, field, &inner_type(index), skip);
                }
            }
            Pattern::List(patterns, _) => {
                let members = self.members_for(pattern, patterns.len(), &operand, &inner_type(0));
                patterns
                    .iter()
                    .zip(members)
                    .for_each(|(pattern, member)| self.bind(pattern, member, &inner_type(0), skip));
            }
            Pattern::Game(game, patterns) => {
                let (position, signature) = (self.boxed(&operand), self.address(&**game));
                let arguments = helper!(self, arguments_of, position, signature);
                self.jump_unless(arguments, skip.expect("a game pattern stands after `for`"));
                for (index, (pattern, parameter)) in patterns.iter().zip(&game.parameters).enumerate() {
                    let pointer = self.offset(arguments, index * size_of::<Value>());
                    let argument = self.unbox(pointer, &parameter.ty);
                    self.bind(pattern, argument, &parameter.ty, skip);
                }
            }
        }
    }

    /// The members of a list that a pattern takes apart. The list must have `count` of them.
    fn members_for(&mut self, pattern: &Pattern, count: usize, list: &Operand, ty: &Type) -> Vec<Operand> {
        let check_length = |this: &mut Self| {
            let (node, list) = (this.address(pattern), this.boxed(list));
            try_helper!(this, check_length, node, list);
            list
        };
        let row = self.row(list).filter(|row| row.len_bounds().has(count as i64));
        let boxed = match &row {
            None => Some(check_length(self)),
            Some(row) if row.len_bounds().constant().is_some() => None,
            Some(row) => {
                let len = self.row_len(row);
                let differs = self.test(IntCC::NotEqual, len.word, count as i64);
                self.fail_if(differs, |this| _ = check_length(this));
                None
            }
        };
        let member = |index: usize| {
            let index = self.constant(index as i64);
            row.as_ref().and_then(|row| self.member(row, index)).unwrap_or_else(|| {
                let (list, out) = (boxed.expect("a list that is no row has been boxed"), self.value_slot());
                helper!(self, member, list, index.word, out);
                self.unbox(out, ty)
            })
        };
        (0..count).map(member).collect()
    }
}
