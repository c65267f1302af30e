//! Generates comprehensions, fused with what consumes them.

use cranelift_codegen::ir::condcodes::IntCC;

use super::Exit;
use super::codegen::{Codegen, helper, try_helper};
use super::forms::{Applied, Item, MAX_MEMBERS, Row, RowKind, RowStore, WordMask, set_of_members};
use super::helpers::Flag;
use super::ints::{Int, bitwise_bounds};
use super::loops::{Each, MAX_UNPOLLED_STEPS, Opened, Order, code_size};
use super::operands::Operand;
use super::sources::MemberSource;
use crate::base::IntOp;
use crate::compile::words::Bounds;
use crate::language::builtins::folds::Fold;
use crate::language::check::program::{Clause, Expr, Kind, Pattern};
use crate::language::value::{List, Type, Value};

/// A list in registers saves so much that its comprehension is unrolled further than other loops are.
const MAX_MAPPED_NODES: usize = 800;

impl<'a> Codegen<'a> {
    pub(super) fn fold(&mut self, expr: &Expr) -> Operand {
        let Kind::Loop { fold, clauses, item, default } = &*expr.kind else { unreachable!("only a loop folds") };
        let default = default.as_ref().map(|default| self.value(default));
        let keeps_order = matches!(fold, Fold::Collect | Fold::SumPositions | Fold::Combine(IntOp::Multiply))
            || fold.may_stop_early();
        let opened = self.open(clauses, if keeps_order { Order::Written } else { Order::Any });
        match (fold, opened.whole_mask(), &*item.kind) {
            (Fold::Count, Some(mask), Kind::Constant(Value::Bool(true))) => return Operand::Int(self.mask_len(mask)),
            (Fold::Collect, ..) if let Some(list) = self.collected(expr, &opened, item) => return list,
            _ => {}
        }
        let each = &mut |this: &mut Self, visit: &mut dyn FnMut(&mut Self, Operand)| {
            this.run(&opened, item, &mut |this| {
                let operand = this.value(item);
                visit(this, operand);
            });
        };
        if fold.is_total() {
            return self.total(expr, &opened, |this| this.scalar_fold(expr, *fold, default.as_ref(), each));
        }
        if expr.ty.is_scalar() {
            return self.scalar_fold(expr, *fold, default.as_ref(), each);
        }
        self.note_boxed(expr);
        let (node, kind, index) =
            (self.address(expr), self.address(fold), self.word(self.frame_size.accumulators as i64));
        self.frame_size.accumulators += 1;
        helper!(self, begin_fold, self.frame(), kind, index);
        let done = self.b.create_block();
        each(self, &mut |this, operand| {
            let operand = this.boxed(&operand);
            let flag = try_helper!(this, add_to_fold, this.frame(), node, index, operand);
            let enough = this.test(IntCC::Equal, flag, Flag::Enough as i64);
            this.jump_if(enough, done);
        });
        self.enter(done);
        let default = if let Some(default) = &default { self.boxed(default) } else { self.word(0) };
        let out = self.value_slot();
        try_helper!(self, finish_fold, self.frame(), node, index, default, out);
        self.unbox_result(out, &expr.ty)
    }

    /// Generates a call such as `sum(xs)`. The least and greatest of a long range are left to the built-in, which knows
    /// them.
    pub(super) fn fold_of_members(&mut self, call: Applied, fold: Fold, collection: &Operand) -> Option<Operand> {
        let may_be_long_range = match collection {
            Operand::Row(row) => matches!(row.store, RowStore::Range { .. }),
            other => matches!(other, Operand::Boxed(_) | Operand::Known(Value::List(List::Range(_)) | Value::Set(_))),
        };
        if !call.expr.ty.is_scalar() || (may_be_long_range && matches!(fold, Fold::Min | Fold::Max)) {
            return None;
        }
        let list = call.expr.kind.children()[0];
        let source = self.members_of(collection, &list.ty)?;
        Some(self.scalar_fold(call.expr, fold, call.operand(1), &mut |this, visit| {
            this.each_member(&source, list, 2, visit)
        }))
    }

    fn collected(&mut self, expr: &Expr, opened: &Opened, item: &Expr) -> Option<Operand> {
        if let Some(set) = opened.filtered_mask(item).and_then(set_of_members) {
            return Some(Operand::Mask(WordMask { is_list: true, ..set }));
        }
        let row = self.mapped(opened, item).or_else(|| self.collected_on_stack(opened, item));
        let is_packed =
            item.ty == Type::Int || matches!(&item.ty, Type::Tuple(fields) if fields[..] == [Type::Int, Type::Int]);
        row.map(Operand::Row).or_else(|| is_packed.then(|| self.collected_ints(expr, opened, item)))
    }

    /// A list with one member for each of a few.
    fn mapped(&mut self, opened: &Opened, item: &Expr) -> Option<Row> {
        let (pattern, collection, source) = opened.first.as_ref()?;
        let has_game_pattern = collection.ty.holds_position() && !matches!(pattern, Pattern::Bind(_) | Pattern::Ignore);
        let size = code_size(opened.rest, item);
        if has_game_pattern || !opened.rest.iter().all(|clause| matches!(clause, Clause::Let(..))) {
            return None;
        }
        let most = (MAX_MAPPED_NODES.min(self.budget) / size).min(MAX_MEMBERS as usize);
        let (listed, ty, mut members) = (self.listed(source, most as i64)?, collection.ty.item()?, Vec::new());
        self.unrolled(listed, size, &mut |this, member| {
            this.bind(pattern, member, &ty, None);
            this.for_each(opened.rest, item, Order::Written, &mut |this| members.push(this.value(item).borrowed()));
        });
        Some(Row::of_members(RowKind::List, members))
    }

    /// A word solver bets that a list is short, and that a string in it has one character.
    fn collected_on_stack(&mut self, opened: &Opened, item: &Expr) -> Option<Row> {
        let (general, capacity) = (Item::of_type(&item.ty)?, self.bets().array_len);
        (capacity > 0 && self.has_scratch_for(capacity as usize * general.bytes())).then_some(())?;
        let ((slot, data), len) = (self.scratch_slot(capacity as usize * general.bytes()), self.variable_at(0));
        let (trips, mut most, mut tight) = (std::mem::replace(&mut self.trips, 1.0), 0.0, None::<Item>);
        self.run(opened, item, &mut |this| {
            let member = this.value(item);
            let member = this.as_item(&member, &item.ty);
            let (own, index) = (Item::of_operand(&member).unwrap_or(general.clone()), this.b.use_var(len));
            tight = tight.as_ref().and_then(|tight| tight.joined(&own)).or(Some(own));
            most += this.trips;
            let is_full = this.test(IntCC::Equal, index, capacity);
            this.leave_if(is_full, Exit::LongArray);
            let address = this.element(data, index, general.bytes());
            this.store_item(&member, address);
            this.update(len, |this, len| this.offset(len, 1));
        });
        self.trips = trips;
        let len = Int { word: self.b.use_var(len), bounds: Bounds::new(0, (most as i64).min(capacity)) };
        self.resize_scratch(slot, len.bounds.high as usize * general.bytes());
        Some(Row {
            kind: RowKind::List,
            store: RowStore::Array { data, item: tight.unwrap_or(general), len, known: None },
        })
    }

    fn as_item(&mut self, operand: &Operand, ty: &Type) -> Operand {
        match ty {
            Type::Tuple(fields) => {
                let field = |(index, ty)| {
                    let field = self.field(operand, index, ty);
                    self.as_item(&field, ty)
                };
                Operand::Tuple(fields.iter().enumerate().map(field).collect())
            }
            Type::Str => Row::letter(self.only_letter(operand).unwrap_or_else(|| {
                let lost = self.exit_block(Exit::LongArray);
                self.jump_away(lost);
                self.constant(0)
            })),
            Type::Bool => Operand::Bool(self.scalar(operand).word),
            _ => Operand::Int(self.scalar(operand)),
        }
    }

    fn collected_ints(&mut self, expr: &Expr, opened: &Opened, item: &Expr) -> Operand {
        let mut writer = self.begin_list();
        // A list that is mapped gets its room at once, so that the loop needs no checks.
        if let (Some((_, _, MemberSource::Row(row))), []) = (&opened.first, opened.rest)
            && item.ty == Type::Int
            && row.len_bounds().high as u64 <= MAX_UNPOLLED_STEPS
        {
            let len = self.row_len(row);
            writer = self.reserve(writer, len, expr);
        }
        self.run(opened, item, &mut |this| {
            let member = this.value(item);
            for word in this.flat_words(&member, &item.ty) {
                this.push(writer, word, expr);
            }
        });
        self.finish_list(writer, item.ty != Type::Int)
    }

    fn scalar_fold(&mut self, expr: &Expr, fold: Fold, default: Option<&Operand>, each: Each<'_, 'a>) -> Operand {
        if let (Fold::SumModulo, Some(modulus)) = (fold, default) {
            return self.sum_modulo(expr, modulus, each);
        }
        let start = match default {
            Some(default) => self.scalar(default),
            None => self.constant(fold.start().map_or(0, |start| start.scalar())),
        };
        let (result, empty, done) = (self.variable(start.word), self.variable_at(1), self.b.create_block());
        // The bounds of the members, and the most that there can be of them.
        let (trips, mut members, mut count) = (std::mem::replace(&mut self.trips, 1.0), None::<Bounds>, 0.0);
        each(self, &mut |this, member| {
            let (member, so_far) = (this.scalar(&member), Int { word: this.b.use_var(result), bounds: Bounds::ANY });
            (members, count) = (Some(members.map_or(member.bounds, |all| all.hull(member.bounds))), count + this.trips);
            let updated = match fold {
                Fold::Combine(IntOp::Add) if is_far_from_overflow(member.bounds) => this.add(so_far.word, member.word),
                Fold::Combine(op) => this.arithmetic(expr, op, so_far, member).word,
                Fold::Count => this.add(so_far.word, member.word),
                Fold::Min | Fold::Max => {
                    let (better, first) = (this.extreme(fold == Fold::Min, so_far, member), this.b.use_var(empty));
                    this.select(first, member.word, better.word)
                }
                _ => member.word,
            };
            this.b.def_var(result, updated);
            this.update(empty, |this, _| this.word(0));
            match fold {
                Fold::First => this.jump_away(done),
                Fold::Any => this.jump_if(updated, done),
                Fold::All => {
                    let fails = this.is_zero(updated);
                    this.jump_if(fails, done);
                }
                _ => {}
            }
        });
        self.trips = trips;
        self.enter(done);
        if fold.start().is_none() && default.is_none() {
            let empty = self.b.use_var(empty);
            self.fail_if(empty, |this| {
                let node = this.address(expr);
                helper!(this, nothing_to_take, this.activation(), node);
            });
        }
        let (word, members) = (self.b.use_var(result), members.unwrap_or(start.bounds));
        // A float that is too large becomes the largest int, and one that is rounded is made up for.
        let total = |member: i64| (member as f64 * count * 1.001) as i64;
        let bounds = match fold {
            Fold::Count | Fold::Combine(IntOp::Add) => {
                Bounds::new(total(members.low.min(0)), total(members.high.max(0)))
            }
            Fold::Combine(IntOp::Xor) => bitwise_bounds(members, start.bounds),
            Fold::Combine(_) => Bounds::ANY,
            _ => members.hull(start.bounds),
        };
        if expr.ty == Type::Int { Operand::Int(Int { word, bounds }) } else { Operand::Bool(word) }
    }
}

/// It would take a loop years to add up so many such members that the sum overflows.
fn is_far_from_overflow(member: Bounds) -> bool {
    member.is_within(Bounds::new(-64, 64))
}
