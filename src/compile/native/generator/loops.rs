//! Generates clauses and patterns.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};

use super::codegen::{Codegen, Operand, Word, helper, try_helper};
use super::ints::{Bounds, Int};
use super::{Exit, MexArgs};
use crate::language::builtins::{Body, Role};
use crate::language::check::program::{Clause, Expr, Kind, Pattern, Slot};
use crate::language::value::{Type, Value};

/// A loop this short, with no inner loop or call, ends within a moment and so does not poll the limits.
pub(super) const MAX_UNPOLLED_STEPS: i128 = 1 << 24;
/// The same threshold for a mex loop that depends on the position, whose bounds are far wider than its true length.
const MAX_UNPOLLED_MEX_STEPS: i128 = 1 << 33;

pub(super) type Generate<'g, 'a> = &'g mut dyn FnMut(&mut Codegen<'a>);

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

pub(super) fn first_collection(clauses: &[Clause]) -> Option<*const Expr> {
    clauses.iter().find(|clause| matches!(clause, Clause::For(..))).map(|clause| std::ptr::from_ref(clause.expr()))
}

impl<'a> Codegen<'a> {
    pub(super) fn cases(&mut self, clauses: &[Clause], bound: &[Slot]) {
        (self.watched, self.repeats) = (first_collection(clauses).map(ObservedLoop::Progress), false);
        self.for_each(clauses, &mut |this| {
            let places: Vec<Operand> = bound.iter().filter_map(|&slot| this.locals[slot].clone()).collect();
            let (locals, len) = (this.boxed_array(&places), this.word(places.len() as i64));
            try_helper!(this, visit_case, locals, len);
        });
        self.leave(Exit::Done);
    }

    /// Generates `body` to run once for each way through the clauses.
    pub(super) fn for_each(&mut self, clauses: &[Clause], body: Generate<'_, 'a>) {
        let Some((clause, rest)) = clauses.split_first() else { return body(self) };
        match clause {
            Clause::If(condition) => {
                let skip = self.b.create_block();
                self.require(condition, true, skip);
                self.for_each(rest, body);
                self.enter(skip);
            }
            Clause::Let(pattern, value) => {
                let place = self.value(value);
                self.bind(pattern, place, &value.ty, None);
                self.for_each(rest, body);
            }
            Clause::For(pattern, collection) => {
                let ty = collection.ty.item().unwrap_or(Type::Unknown);
                self.each_member(collection, &ty, &mut |this, member| {
                    let (skip, repeats) = (this.b.create_block(), std::mem::replace(&mut this.repeats, true));
                    this.bind(pattern, member, &ty, Some(skip));
                    this.for_each(rest, body);
                    this.repeats = repeats;
                    this.enter(skip);
                });
            }
        }
    }

    fn each_member(&mut self, collection: &Expr, ty: &Type, body: &mut dyn FnMut(&mut Self, Operand)) {
        if let Kind::Builtin(builtin, arguments) = &*collection.kind {
            let step = match arguments.get(2).and_then(Option::as_ref).map(|step| &*step.kind) {
                None => Some(1),
                Some(Kind::Constant(Value::Int(step))) => {
                    Some(*step).filter(|step| (1..1 << 32).contains(&step.unsigned_abs()))
                }
                Some(_) => None,
            };
            match (builtin.role, builtin.body, step) {
                (Role::Range { inclusive }, _, Some(step)) => {
                    return self.over_range(collection, arguments, inclusive, step, body);
                }
                (Role::Indices, ..) => {
                    let places = self.optional_values(arguments);
                    let len = self.length(places[0].as_ref().expect("`indices` has an argument"));
                    return self.below(len, collection, &mut |this, index| body(this, Operand::Int(index)));
                }
                // A short, constant list is made once, and is then quicker to run through than a stream.
                (Role::Primes, ..)
                    if arguments
                        .iter()
                        .flatten()
                        .all(|top| matches!(*top.kind, Kind::Constant(Value::Int(..1_000_000)))) => {}
                (_, Body::Stream(_), _) => {
                    let places = self.optional_values(arguments);
                    let (node, arguments, stream) =
                        (self.address(collection), self.optional_array(&places), self.stream_slot());
                    try_helper!(self, open_builtin, node, arguments, stream);
                    return self.over_stream(stream, collection, ty, body);
                }
                _ => {}
            }
        }
        let place = self.value(collection);
        if collection.ty == Type::list_of(Type::Int) {
            let list = self.int_list(&place);
            return self.below(list.len, collection, &mut |this, index| {
                let member = this.member(list, index.word);
                body(this, Operand::Int(member));
            });
        }
        let (pointer, stream) = (self.boxed(&place), self.stream_slot());
        helper!(self, open_stream, self.activation, pointer, stream);
        self.over_stream(stream, collection, ty, body);
    }

    fn stream_slot(&mut self) -> Word {
        self.frame_size.streams += 1;
        self.word(self.frame_size.streams as i64 - 1)
    }

    fn over_stream(&mut self, stream: Word, collection: &Expr, ty: &Type, body: &mut dyn FnMut(&mut Self, Operand)) {
        let (head, done, out) = (self.b.create_block(), self.b.create_block(), self.value_slot());
        self.enter(head);
        self.poll(collection);
        let more = helper!(self, next, self.activation, stream, out);
        self.jump_unless(more, done);
        let member = self.unbox(out, ty);
        body(self, member);
        self.jump(head);
        self.b.switch_to_block(done);
    }

    fn over_range(
        &mut self,
        range: &Expr,
        arguments: &[Option<Expr>],
        inclusive: bool,
        step: i64,
        body: &mut dyn FnMut(&mut Self, Operand),
    ) {
        let places = self.optional_values(arguments);
        let [start, end] = [0, 1].map(|index| self.scalar(places[index].as_ref().expect("a range has two ends")));
        let (from, to) = if step > 0 { (start, end) } else { (end, start) };
        let done = self.b.create_block();
        let code = if inclusive { IntCC::SignedLessThanOrEqual } else { IntCC::SignedLessThan };
        let any = self.b.ins().icmp(code, from.word, to.word);
        self.jump_unless(any, done);
        // The range is not empty from here on, so the distance between its ends is correct as an unsigned number.
        let last = self.word(if inclusive { 0 } else { step.signum() });
        let last = Int { word: self.b.ins().isub(end.word, last), bounds: end.bounds };
        if step > 0 {
            self.note_at_most(last.word, end.word);
        }
        if i128::from(to.bounds.high) - i128::from(from.bounds.low) >= i128::from(i64::MAX) {
            let distance = if step > 0 {
                self.b.ins().isub(last.word, start.word)
            } else {
                self.b.ins().isub(start.word, last.word)
            };
            let stride = self.word(step.abs());
            let steps = self.b.ins().udiv(distance, stride);
            let too_long = self.test(IntCC::UnsignedGreaterThanOrEqual, steps, i64::MAX);
            self.refuse_call(too_long, range, &places);
        }
        self.count(start, last, step, range, &mut |this, n| body(this, Operand::Int(n)));
        self.enter(done);
    }

    /// Counts from 0 to just below `len`.
    fn below(&mut self, len: Int, collection: &Expr, body: &mut dyn FnMut(&mut Self, Int)) {
        let (done, zero, one) = (self.b.create_block(), self.constant(0), self.word(1));
        self.jump_unless(len.word, done);
        let last = Int { word: self.b.ins().isub(len.word, one), bounds: Bounds::new(0, len.bounds.high.max(1) - 1) };
        self.count(zero, last, 1, collection, &mut |this, index| {
            this.indexes.push((index.word, len.word));
            body(this, index);
        });
        self.enter(done);
    }

    /// Counts from `start` for as long as `last` is not passed; `start` itself must not pass it.
    fn count(&mut self, start: Int, last: Int, step: i64, collection: &Expr, body: &mut dyn FnMut(&mut Self, Int)) {
        match self.watched {
            Some(ObservedLoop::Progress(watched)) if std::ptr::eq(watched, collection) => {
                let limits = self.environment.limits().clone();
                let [done, total] = limits.progress_counters().map(|counter| self.address(counter));
                self.pinned.push(Box::new(limits));
                let report = |this: &mut Self, n: Int, counter: Word| {
                    let way = this.b.ins().isub(n.word, start.word);
                    let way = this.b.ins().iabs(way);
                    this.b.ins().store(MemFlagsData::trusted(), way, counter, 0);
                };
                report(self, last, total);
                self.count_plainly(start, last, step, collection, &mut |this, n| {
                    report(this, n, done);
                    body(this, n);
                });
            }
            Some(ObservedLoop::Window(watched)) if std::ptr::eq(watched, collection) && step == 1 => {
                let [low, high] = [0, 8].map(|at| self.load(self.call_args, offset_of!(MexArgs, window) + at));
                let start = Int { word: self.b.ins().smax(start.word, low), ..start };
                let (whole, last) = (last.word, Int { word: self.b.ins().smin(last.word, high), ..last });
                self.note_at_most(last.word, whole);
                let (any, done) =
                    (self.b.ins().icmp(IntCC::SignedLessThanOrEqual, start.word, last.word), self.b.create_block());
                self.jump_unless(any, done);
                self.count_plainly(start, last, step, collection, &mut |this, n| {
                    let outer = this.watched.replace(ObservedLoop::InWindow(n.word));
                    body(this, n);
                    this.watched = outer;
                });
                self.enter(done);
            }
            _ => self.count_plainly(start, last, step, collection, body),
        }
    }

    fn count_plainly(
        &mut self,
        start: Int,
        last: Int,
        step: i64,
        collection: &Expr,
        body: &mut dyn FnMut(&mut Self, Int),
    ) {
        let (from, to) = if step > 0 { (start, last) } else { (last, start) };
        let bounds = Bounds::new(from.bounds.low, to.bounds.high.max(from.bounds.low));
        let (counter, head, done) = (self.b.declare_var(I64), self.b.create_block(), self.b.create_block());
        self.b.def_var(counter, start.word);
        self.enter(head);
        let (word, steps) = (self.b.use_var(counter), self.slow_steps);
        self.note_at_most(word, to.word);
        body(self, Int { word, bounds });
        let is_by_position = self.table.is_some() && start.bounds.constant().zip(last.bounds.constant()).is_none();
        let most = if is_by_position { MAX_UNPOLLED_MEX_STEPS } else { MAX_UNPOLLED_STEPS };
        if self.slow_steps > steps || i128::from(bounds.high) - i128::from(bounds.low) > most {
            self.poll(collection);
        }
        self.slow_steps += 1;
        let stride = self.word(step);
        let next = self.b.ins().iadd(word, stride);
        self.b.def_var(counter, next);
        let more = if bounds.high.checked_add(step).and(bounds.low.checked_add(step)).is_some() {
            self.b.ins().icmp(
                if step > 0 { IntCC::SignedLessThanOrEqual } else { IntCC::SignedGreaterThanOrEqual },
                next,
                last.word,
            )
        } else {
            let left = if step > 0 { self.b.ins().isub(last.word, word) } else { self.b.ins().isub(word, last.word) };
            self.test(IntCC::UnsignedGreaterThanOrEqual, left, step.abs())
        };
        self.b.ins().brif(more, head, &[], done, &[]);
        self.b.switch_to_block(done);
    }

    /// Generates code that binds `pattern` to `place`, and jumps to `skip` if a game pattern does not match.
    pub(super) fn bind(&mut self, pattern: &Pattern, place: Operand, ty: &Type, skip: Option<Block>) {
        let inner_type = |index: usize| ty.inner().get(index).cloned().unwrap_or(Type::Unknown);
        match pattern {
            Pattern::Ignore => {}
            Pattern::Bind(slot) => self.set_local(*slot, place, ty),
            Pattern::Tuple(fields) => {
                for (index, pattern) in fields.iter().enumerate() {
                    let field = self.field(&place, index, &inner_type(index));
                    self.bind(pattern, field, &inner_type(index), skip);
                }
            }
            Pattern::List(members, _) => {
                let (node, list) = (self.address(pattern), self.boxed(&place));
                try_helper!(self, check_length, node, list);
                for (index, pattern) in members.iter().enumerate() {
                    let (index, out) = (self.word(index as i64), self.value_slot());
                    helper!(self, member, list, index, out);
                    let member = self.unbox(out, &inner_type(0));
                    self.bind(pattern, member, &inner_type(0), skip);
                }
            }
            Pattern::Game(game, patterns) => {
                let (position, signature) = (self.boxed(&place), self.address(&**game));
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
}
