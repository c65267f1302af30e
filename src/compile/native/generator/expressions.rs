//! Generates expressions.

use std::cell::UnsafeCell;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::codegen::{Codegen, Operand, Word, helper, try_helper};
use super::ints::{Bounds, Int};
use crate::base::{Comparison, IntOp, with_stack};
use crate::language::builtins::Role;
use crate::language::check::program::{Expr, FunctionId, Kind};
use crate::language::value::{List, Type, Value};

const MAX_INLINED_NODES: usize = 300;

/// A cached constant. It is evaluated when first reached, so that a mistake in it is reported only if it is reached.
#[repr(C)]
struct Hoisted {
    ready: u64,
    value: Value,
}

impl Codegen<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Operand {
        let costly = match &*expr.kind {
            Kind::Builtin(builtin, _) => !expr.ty.is_scalar() || matches!(builtin.role, Role::Opaque | Role::Query),
            kind => matches!(kind, Kind::Loop { .. } | Kind::List(_) | Kind::Call(..) | Kind::Part(..)),
        };
        with_stack(|| if costly && expr.closed && self.repeats { self.hoisted(expr) } else { self.computed(expr) })
    }

    pub(super) fn int(&mut self, expr: &Expr) -> Int {
        let place = self.value(expr);
        self.scalar(&place)
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Vec<Operand> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn hoisted(&mut self, expr: &Expr) -> Operand {
        let cell = std::rc::Rc::new(UnsafeCell::new(Hoisted { ready: 0, value: Value::Int(0) }));
        let address = self.address(cell.get());
        self.pinned.push(Box::new(cell));
        let (ready, value) = (self.load(address, 0), self.offset(address, std::mem::offset_of!(Hoisted, value)));
        let (missing, join) = (self.test(IntCC::Equal, ready, 0), self.b.create_block());
        self.rarely(missing, |this| {
            this.repeats = false;
            let place = this.computed(expr);
            this.repeats = true;
            let (computed, one) = (this.boxed(&place), this.word(1));
            helper!(this, copy, computed, value);
            this.store(one, address, 0);
            this.jump(join);
        });
        self.enter(join);
        self.unbox(value, &expr.ty)
    }

    fn computed(&mut self, expr: &Expr) -> Operand {
        match &*expr.kind {
            Kind::Constant(value) => self.known(value),
            Kind::Global(id) => self.known(self.environment.global_value(*id)),
            Kind::Local(slot) => self.locals[*slot].clone().expect("a local is bound before it is read"),
            Kind::Arithmetic(op, a, b) => {
                let (a, b) = (self.int(a), self.int(b));
                Operand::Int(self.arithmetic(expr, *op, a, b))
            }
            Kind::Compare(first, rest) if rest.len() == 1 => {
                let holds = self.comparison(first, rest[0].0, &rest[0].1);
                Operand::Bool(self.b.ins().uextend(I64, holds))
            }
            Kind::Compare(..) | Kind::Not(_) | Kind::And(..) | Kind::Or(..) => {
                self.choose(expr, &Type::Bool, |this, yes| Operand::Bool(this.word(yes.into())))
            }
            // A branch on data is often mispredicted, so a choice between two cheap, infallible ints uses a select.
            Kind::If(condition, then, otherwise)
                if expr.ty == Type::Int && self.is_harmless(then) && self.is_harmless(otherwise) =>
            {
                let (holds, then, otherwise) = (self.int(condition), self.int(then), self.int(otherwise));
                Operand::Int(Int {
                    word: self.b.ins().select(holds.word, then.word, otherwise.word),
                    bounds: then.bounds.hull(otherwise.bounds),
                })
            }
            Kind::If(condition, then, otherwise) => {
                self.choose(condition, &expr.ty, |this, yes| this.value(if yes { then } else { otherwise }))
            }
            Kind::Let(pattern, value, body) => {
                let place = self.value(value);
                self.bind(pattern, place, &value.ty, None);
                self.value(body)
            }
            Kind::Tuple(fields) => Operand::Tuple(self.values(fields)),
            Kind::Field(tuple, index) => {
                let tuple = self.value(tuple);
                self.field(&tuple, *index, &expr.ty)
            }
            Kind::List(members) if expr.ty == Type::list_of(Type::Int) => {
                let writer = self.begin_list();
                for member in members {
                    let member = self.int(member);
                    self.push(writer, member, expr);
                }
                self.finish_list(writer)
            }
            Kind::Loop { .. } => self.fold(expr),
            Kind::Builtin(builtin, arguments) => self.builtin(expr, builtin.role, arguments),
            Kind::Call(id, arguments) if let Some(result) = self.inlined(*id, arguments, Self::value) => result,
            Kind::List(arguments) | Kind::Call(_, arguments) | Kind::Part(_, arguments) => {
                let arguments = self.values(arguments);
                let arguments = self.boxed_array(&arguments);
                self.apply(expr, arguments)
            }
        }
    }

    /// Whether `expr` is an int that takes only a few instructions and cannot fail.
    fn is_harmless(&self, expr: &Expr) -> bool {
        match (&*expr.kind, expr.role()) {
            (Kind::Constant(_) | Kind::Local(_) | Kind::Global(_), _) => expr.ty == Type::Int,
            (_, Some((Role::Min | Role::Max, operands))) => {
                expr.size() < 10 && operands.iter().all(|operand| self.is_harmless(operand))
            }
            (_, Some((Role::Index, operands))) => self.is_known_index(operands[0], operands[1]),
            _ => false,
        }
    }

    /// Whether `index` is the variable of a loop over the indices of `list`, a list of ints.
    fn is_known_index(&self, list: &Expr, index: &Expr) -> bool {
        let (Kind::Local(list), Kind::Local(index)) = (&*list.kind, &*index.kind) else { return false };
        matches!((&self.locals[*list], &self.locals[*index]), (Some(Operand::Boxed(_, Some(list))), Some(Operand::Int(index))) if self.indexes.contains(&(index.word, list.len.word)))
    }

    fn known(&mut self, value: &Value) -> Operand {
        match value {
            Value::Int(n) => Operand::Int(self.constant(*n)),
            Value::Bool(b) => Operand::Bool(self.word((*b).into())),
            Value::Pair(a, b) => Operand::Tuple(vec![Operand::Int(self.constant(*a)), Operand::Int(self.constant(*b))]),
            _ => {
                let kept = Arc::new(value.clone());
                let ints =
                    if let Value::List(List::Ints(ints)) = &*kept { Some(self.constant_list(ints)) } else { None };
                let place = Operand::Boxed(self.address(&*kept), ints);
                self.pinned.push(Box::new(kept));
                place
            }
        }
    }

    /// Generates `branch` for each outcome of `condition`, and joins the results.
    fn choose(&mut self, condition: &Expr, ty: &Type, mut branch: impl FnMut(&mut Self, bool) -> Operand) -> Operand {
        let (result, otherwise, join) = (self.b.declare_var(I64), self.b.create_block(), self.b.create_block());
        self.require(condition, true, otherwise);
        let [a, b] = [(true, otherwise), (false, join)].map(|(outcome, next)| {
            let place = branch(self, outcome);
            let int = if ty.is_scalar() {
                self.scalar(&place)
            } else {
                Int { word: self.boxed(&place), bounds: Bounds::ANY }
            };
            self.b.def_var(result, int.word);
            self.jump(join);
            self.b.switch_to_block(next);
            int.bounds
        });
        let word = self.b.use_var(result);
        match ty {
            Type::Int => Operand::Int(Int { word, bounds: a.hull(b) }),
            Type::Bool => Operand::Bool(word),
            _ => self.unbox(word, ty),
        }
    }

    /// Goes on if `condition` is `wanted`, and jumps to `otherwise` if not.
    pub(super) fn require(&mut self, condition: &Expr, wanted: bool, otherwise: Block) {
        with_stack(|| match (&*condition.kind, wanted) {
            (Kind::Not(inner), _) => self.require(inner, !wanted, otherwise),
            (Kind::And(a, b), true) | (Kind::Or(a, b), false) => {
                self.require(a, wanted, otherwise);
                self.require(b, wanted, otherwise);
            }
            (Kind::Compare(first, rest), true) if rest.len() > 1 => {
                let mut left = self.value(first);
                for (comparison, operand) in rest {
                    let right = self.value(operand);
                    let holds = self.compare(&left, *comparison, &right);
                    self.jump_unless(holds, otherwise);
                    left = right;
                }
            }
            (Kind::Compare(first, rest), _) if rest.len() == 1 => {
                let holds = self.comparison(first, rest[0].0, &rest[0].1);
                if wanted { self.jump_unless(holds, otherwise) } else { self.jump_if(holds, otherwise) }
            }
            (Kind::And(..) | Kind::Or(..) | Kind::Compare(..), _) => {
                let next = self.b.create_block();
                self.require(condition, !wanted, next);
                self.jump(otherwise);
                self.b.switch_to_block(next);
            }
            _ => {
                let holds = self.int(condition).word;
                if wanted { self.jump_unless(holds, otherwise) } else { self.jump_if(holds, otherwise) }
            }
        });
    }

    fn comparison(&mut self, left: &Expr, comparison: Comparison, right: &Expr) -> Word {
        let equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let left = match (&*left.kind, &*right.kind) {
            (Kind::Arithmetic(IntOp::Remainder, n, divisor), Kind::Constant(Value::Int(0))) if equality => {
                let (n, divisor) = (self.int(n), self.int(divisor));
                if let Some(divides) = self.divides(divisor, n) {
                    let wanted = self.b.ins().uextend(I64, divides);
                    return self.test(condition_code(comparison), wanted, 1);
                }
                Operand::Int(self.arithmetic(left, IntOp::Remainder, n, divisor))
            }
            _ => self.value(left),
        };
        let right = self.value(right);
        self.compare(&left, comparison, &right)
    }

    fn compare(&mut self, left: &Operand, comparison: Comparison, right: &Operand) -> Word {
        let code = condition_code(comparison);
        match (left, right) {
            (Operand::Int(_) | Operand::Bool(_), _) | (_, Operand::Int(_) | Operand::Bool(_)) => {
                let (a, b) = (self.scalar(left), self.scalar(right));
                self.b.ins().icmp(code, a.word, b.word)
            }
            (Operand::Tuple(a), Operand::Tuple(b))
                if matches!(comparison, Comparison::Equal | Comparison::NotEqual) =>
            {
                let fields: Vec<Word> = a.iter().zip(b).map(|(a, b)| self.compare(a, comparison, b)).collect();
                let all = comparison == Comparison::Equal;
                let joined = fields
                    .into_iter()
                    .reduce(|a, b| if all { self.b.ins().band(a, b) } else { self.b.ins().bor(a, b) });
                joined.expect("a tuple has fields")
            }
            _ => {
                let (a, b) = (self.boxed(left), self.boxed(right));
                let order = helper!(self, compare, a, b);
                self.test(code, order, 0)
            }
        }
    }

    pub(super) fn field(&mut self, tuple: &Operand, index: usize, ty: &Type) -> Operand {
        if let Operand::Tuple(fields) = tuple {
            return fields[index].clone();
        }
        let (tuple, index, out) = (self.boxed(tuple), self.word(index as i64), self.value_slot());
        helper!(self, field, tuple, index, out);
        self.unbox(out, ty)
    }

    /// Inlines a call, using `generate` for the body. Returns `None` if the function is recursive or too large.
    pub(super) fn inlined<T>(
        &mut self,
        id: FunctionId,
        arguments: &[Expr],
        generate: impl FnOnce(&mut Self, &Expr) -> T,
    ) -> Option<T> {
        let function = self.environment.program().function(id).clone();
        let nodes = function.body.size();
        if function.recursive || nodes > MAX_INLINED_NODES.min(self.budget) {
            return None;
        }
        self.budget -= nodes;
        let arguments = self.values(arguments);
        let outer = std::mem::replace(&mut self.locals, vec![None; function.slots]);
        for (slot, (place, ty)) in arguments.into_iter().zip(&function.parameters).enumerate() {
            self.set_local(slot, place, ty);
        }
        let result = generate(self, &function.body);
        self.locals = outer;
        self.pinned.push(Box::new(function));
        Some(result)
    }

    /// Generates a call to the runtime helper that evaluates `expr` from an array of its arguments.
    fn apply(&mut self, expr: &Expr, arguments: Word) -> Operand {
        let (node, out) = (self.address(expr), self.value_slot());
        try_helper!(self, apply, node, arguments, out);
        self.unbox(out, &expr.ty)
    }

    pub(super) fn optional_values(&mut self, arguments: &[Option<Expr>]) -> Vec<Option<Operand>> {
        arguments.iter().map(|argument| argument.as_ref().map(|argument| self.value(argument))).collect()
    }

    pub(super) fn optional_array(&mut self, places: &[Option<Operand>]) -> Word {
        let pointer = |place: &Option<Operand>| if let Some(place) = place { self.boxed(place) } else { self.word(0) };
        let pointers: Vec<Word> = places.iter().map(pointer).collect();
        self.array(&pointers)
    }

    /// Generates a check that fails if `wrong` holds. It then calls the built-in `expr`, which supplies the message.
    pub(super) fn refuse_call(&mut self, wrong: Word, expr: &Expr, places: &[Option<Operand>]) {
        self.fail_if(wrong, |this| {
            let arguments = this.optional_array(places);
            this.apply(expr, arguments);
        });
    }

    fn builtin(&mut self, expr: &Expr, role: Role, arguments: &[Option<Expr>]) -> Operand {
        if let (Role::Grundy | Role::Wins | Role::Loses, [Some(part)]) = (role, arguments)
            && let Kind::Part(game, arguments) = &*part.kind
        {
            return self.query(expr, role, part, game, arguments);
        }
        if let (Role::SetOf, [Some(list)]) = (role, arguments)
            && let Kind::List(members) = &*list.kind
        {
            let members = self.values(members);
            let (node, array, out) = (self.address(list), self.boxed_array(&members), self.value_slot());
            try_helper!(self, make_set, node, array, out);
            return Operand::Boxed(out, None);
        }
        let places = self.optional_values(arguments);
        let is_list_of = |item: Type| {
            arguments.first().and_then(Option::as_ref).is_some_and(|first| first.ty == Type::list_of(item))
        };
        // A lazy list's length may overflow an int, so `len` of one is left to the built-in, which reports that.
        let (of_ints, may_be_lazy) = (is_list_of(Type::Int), is_list_of(Type::Position));
        match (role, &places[..]) {
            (Role::Min | Role::Max, [Some(Operand::Int(a)), Some(Operand::Int(b))]) => {
                Operand::Int(self.extreme(role == Role::Min, *a, *b))
            }
            (Role::Abs | Role::Isqrt | Role::Popcount | Role::BitLength, [Some(Operand::Int(n))]) => {
                Operand::Int(self.unary(role, *n, |this, wrong| this.refuse_call(wrong, expr, &places)))
            }
            (Role::BoolXor, [Some(Operand::Bool(a)), Some(Operand::Bool(b))]) => {
                Operand::Bool(self.b.ins().bxor(*a, *b))
            }
            (Role::Len, [Some(collection)]) if !may_be_lazy => Operand::Int(self.length(collection)),
            (Role::Index, [Some(list), Some(Operand::Int(index))]) if of_ints => {
                let list = self.int_list(list);
                let outside = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index.word, list.len.word);
                if !self.indexes.contains(&(index.word, list.len.word)) {
                    self.refuse_call(outside, expr, &places);
                }
                Operand::Int(self.member(list, index.word))
            }
            _ => {
                let arguments = self.optional_array(&places);
                self.apply(expr, arguments)
            }
        }
    }

    pub(super) fn length(&mut self, collection: &Operand) -> Int {
        if let Operand::Boxed(_, Some(list)) = collection {
            return list.len;
        }
        let collection = self.boxed(collection);
        Int { word: helper!(self, length, collection), bounds: Bounds::NATURAL }
    }
}

fn condition_code(comparison: Comparison) -> IntCC {
    match comparison {
        Comparison::Equal => IntCC::Equal,
        Comparison::NotEqual => IntCC::NotEqual,
        Comparison::Less => IntCC::SignedLessThan,
        Comparison::LessOrEqual => IntCC::SignedLessThanOrEqual,
        Comparison::Greater => IntCC::SignedGreaterThan,
        Comparison::GreaterOrEqual => IntCC::SignedGreaterThanOrEqual,
    }
}
