//! Generates comprehensions, fused with what consumes them.

use super::codegen::{Codegen, Operand, Word, helper, try_helper};
use super::helpers::Flag;
use super::ints::{Bounds, Int};
use super::loops::MAX_UNPOLLED_STEPS;
use crate::language::builtins::Role;
use crate::language::builtins::folds::Fold;
use crate::language::check::program::{Clause, Expr, Kind};
use crate::language::value::Type;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;

impl Codegen<'_> {
    pub(super) fn fold(&mut self, expr: &Expr) -> Operand {
        let Kind::Loop { fold, clauses, item, default } = &*expr.kind else { unreachable!("only a loop folds") };
        let default = default.as_ref().map(|default| self.value(default));
        if *fold == Fold::Collect && item.ty == Type::Int {
            return self.collect_ints(expr, clauses, item);
        }
        if expr.ty.is_scalar() {
            let word = self.scalar_fold(expr, *fold, clauses, item, default);
            return if expr.ty == Type::Int {
                Operand::Int(Int { word, bounds: Bounds::ANY })
            } else {
                Operand::Bool(word)
            };
        }
        let (node, kind, index) =
            (self.address(expr), self.address(fold), self.word(self.frame_size.accumulators as i64));
        self.frame_size.accumulators += 1;
        helper!(self, begin_fold, self.activation, kind, index);
        let done = self.b.create_block();
        self.for_each(clauses, &mut |this| {
            let item = this.value(item);
            let item = this.boxed(&item);
            let flag = try_helper!(this, add_to_fold, node, index, item);
            let enough = this.test(IntCC::Equal, flag, Flag::Enough as i64);
            this.jump_if(enough, done);
        });
        self.enter(done);
        let default = if let Some(default) = &default { self.boxed(default) } else { self.word(0) };
        let out = self.value_slot();
        try_helper!(self, finish_fold, node, index, default, out);
        self.unbox(out, &expr.ty)
    }

    fn collect_ints(&mut self, expr: &Expr, clauses: &[Clause], item: &Expr) -> Operand {
        let (writer, done) = (self.begin_list(), self.b.create_block());
        let fill = |this: &mut Self, writer| {
            this.for_each(clauses, &mut |this| {
                let member = this.int(item);
                this.push(writer, member, expr);
            });
        };
        // Many moves map a stored list, so that case gets its own copy of the loop with no checks inside.
        if let Some(slot) = mapped_list(clauses, item)
            && let Some(Operand::Boxed(pointer, Some(list))) = self.locals[slot]
        {
            let general = self.cold_block();
            let mut stored = self.unless_range(list, general);
            stored.len.bounds = Bounds::new(0, MAX_UNPOLLED_STEPS as i64);
            let too_long = self.test(IntCC::UnsignedGreaterThan, stored.len.word, stored.len.bounds.high);
            self.jump_if(too_long, general);
            self.locals[slot] = Some(Operand::Boxed(pointer, Some(stored)));
            let roomy = self.reserve(writer, stored.len, expr);
            fill(self, roomy);
            self.locals[slot] = Some(Operand::Boxed(pointer, Some(list)));
            self.jump(done);
            self.b.switch_to_block(general);
        }
        fill(self, writer);
        self.enter(done);
        self.finish_list(writer)
    }

    fn scalar_fold(
        &mut self,
        expr: &Expr,
        fold: Fold,
        clauses: &[Clause],
        item: &Expr,
        default: Option<Operand>,
    ) -> Word {
        let (result, empty, done) = (self.b.declare_var(I64), self.b.declare_var(I64), self.b.create_block());
        let start = match (fold.start(), &default) {
            (_, Some(default)) => self.scalar(default).word,
            (start, None) => self.word(start.map_or(0, |start| start.scalar())),
        };
        let (zero, one) = (self.word(0), self.word(1));
        self.b.def_var(result, start);
        self.b.def_var(empty, one);
        self.for_each(clauses, &mut |this| {
            if let Fold::Any | Fold::All = fold {
                let undecided = this.b.create_block();
                this.require(item, fold == Fold::Any, undecided);
                this.b.def_var(result, if fold == Fold::Any { one } else { zero });
                this.jump(done);
                return this.b.switch_to_block(undecided);
            }
            let item = this.int(item);
            let so_far = Int { word: this.b.use_var(result), bounds: Bounds::ANY };
            let updated = match fold {
                Fold::Combine(op) => this.arithmetic(expr, op, so_far, item).word,
                Fold::Count => this.b.ins().iadd(so_far.word, item.word),
                Fold::First => item.word,
                _ => {
                    let (better, first) = (this.extreme(fold == Fold::Min, so_far, item), this.b.use_var(empty));
                    this.b.ins().select(first, item.word, better.word)
                }
            };
            this.b.def_var(result, updated);
            this.b.def_var(empty, zero);
            if fold == Fold::First {
                this.jump(done);
                this.enter_dead_code();
            }
        });
        self.enter(done);
        if fold.start().is_none() && default.is_none() {
            let empty = self.b.use_var(empty);
            self.fail_if(empty, |this| {
                let node = this.address(expr);
                helper!(this, nothing_to_take, this.activation, node);
            });
        }
        self.b.use_var(result)
    }
}

/// Returns the slot of the local whose members or indices a comprehension loops over, if it has no other loop or call.
fn mapped_list(clauses: &[Clause], item: &Expr) -> Option<usize> {
    let [Clause::For(_, collection), rest @ ..] = clauses else { return None };
    let is_simple = |expr: &Expr| !expr.contains(|kind| matches!(kind, Kind::Loop { .. } | Kind::Call(..)));
    let simple =
        is_simple(item) && rest.iter().all(|clause| !matches!(clause, Clause::For(..)) && is_simple(clause.expr()));
    let list =
        collection.role().filter(|(role, _)| *role == Role::Indices).map_or(collection, |(_, operands)| operands[0]);
    if let (Kind::Local(slot), true) = (&*list.kind, simple) { Some(*slot) } else { None }
}
