//! Generates conditions: as branches, or with none where that is cheap.

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::condcodes::IntCC;

use super::codegen::{Codegen, Word};
use super::forms::{Item, RowStore, condition_code};
use super::ints::{Int, bounds_of};
use super::operands::Operand;
use crate::base::{Comparison, IntOp, with_stack};
use crate::compile::words::Bounds;
use crate::language::builtins::Role;
use crate::language::check::program::{Expr, Kind};
use crate::language::value::{Type, Value};

/// Code of up to this many nodes is run whether it is needed or not, which is cheaper than a branch that goes wrong.
const MAX_HARMLESS_NODES: usize = 16;

impl Codegen<'_> {
    /// Generates a condition as 0 or 1.
    pub(super) fn truth(&mut self, condition: &Expr) -> Word {
        match &*condition.kind {
            Kind::Compare(first, rest) if rest.len() == 1 => {
                let holds = self.comparison(first, rest[0].0, &rest[0].1);
                self.flag(holds)
            }
            Kind::Not(inner) => {
                let (holds, one) = (self.int(inner), self.word(1));
                self.xor(holds.word, one)
            }
            Kind::And(a, b) | Kind::Or(a, b) if self.is_harmless(b) => {
                let (a, b) = (self.int(a).word, self.int(b).word);
                if let Kind::And(..) = *condition.kind { self.and(a, b) } else { self.or(a, b) }
            }
            _ => {
                let otherwise = self.b.create_block();
                self.require(condition, true, otherwise);
                let holds = self.either(otherwise, &Type::Bool, |this, holds| Operand::Bool(this.word(holds.into())));
                self.scalar(&holds).word
            }
        }
    }

    pub(super) fn choice(&mut self, whole: &Expr, condition: &Expr, then: &Expr, otherwise: &Expr) -> Operand {
        if let Some(holds) = self.decided(condition) {
            return self.value(if holds { then } else { otherwise });
        }
        let other = self.b.create_block();
        if self.is_harmless(then) && self.is_harmless(otherwise) {
            let (holds, then, otherwise) = (self.int(condition).word, self.value(then), self.value(otherwise));
            return self.selected(holds, &then, &otherwise).unwrap_or_else(|| {
                self.jump_unless(holds, other);
                self.either(other, &whole.ty, |_, holds| if holds { then.clone() } else { otherwise.clone() })
            });
        }
        self.require(condition, true, other);
        self.either(other, &whole.ty, |this, holds| {
            this.assuming(condition, holds, |this| this.value(if holds { then } else { otherwise }))
        })
    }

    /// The outcome of a comparison that its operands' bounds settle, as they often do in an unrolled loop.
    pub(super) fn decided(&self, condition: &Expr) -> Option<bool> {
        let Kind::Compare(left, links) = &*condition.kind else { return None };
        let [(comparison, right)] = &links[..] else { return None };
        let (a, b) = (self.harmless_bounds(left)?, self.harmless_bounds(right)?);
        let (least, most) = (a.low.cmp(&b.high), a.high.cmp(&b.low));
        let orders = [std::cmp::Ordering::Less, std::cmp::Ordering::Equal, std::cmp::Ordering::Greater];
        let mut outcomes =
            orders.into_iter().filter(|order| (least..=most).contains(order)).map(|order| comparison.holds(order));
        outcomes.next().filter(|&first| outcomes.all(|other| other == first))
    }

    /// Whether an expression takes only a few instructions, and cannot fail.
    pub(super) fn is_harmless(&self, expr: &Expr) -> bool {
        expr.size() <= MAX_HARMLESS_NODES
            && match &*expr.kind {
                Kind::Constant(_) => true,
                Kind::Local(slot) => !matches!(self.local(*slot), Some(Operand::Boxed(_))),
                Kind::Compare(first, rest) => {
                    let is_number = |side: &Expr| self.harmless_bounds(side).is_some();
                    rest.len() == 1 && is_number(first) && is_number(&rest[0].1)
                }
                kind @ (Kind::Not(_) | Kind::And(..) | Kind::Or(..) | Kind::Tuple(_)) => {
                    kind.children().into_iter().all(|part| self.is_harmless(part))
                }
                _ => self.harmless_bounds(expr).is_some(),
            }
    }

    /// The bounds of an int that takes only a few instructions, and cannot fail.
    fn harmless_bounds(&self, expr: &Expr) -> Option<Bounds> {
        if expr.ty != Type::Int || expr.size() > MAX_HARMLESS_NODES {
            return None;
        }
        match (&*expr.kind, expr.role()) {
            (Kind::Constant(Value::Int(n)), _) => Some(Bounds::only(*n)),
            (Kind::Local(slot), _) if let Some(Operand::Int(int)) = self.local(*slot) => Some(int.bounds),
            (Kind::Arithmetic(op, a, b), _) => {
                let (a, b) = (self.harmless_bounds(a)?, self.harmless_bounds(b)?);
                match op {
                    IntOp::Remainder if b.constant() > Some(0) => Some(Bounds::below(b.high)),
                    _ => bounds_of(*op, a, b).filter(|(_, can_overflow)| !can_overflow).map(|(bounds, _)| bounds),
                }
            }
            (_, Some((Role::Min | Role::Max, operands))) => {
                Some(self.harmless_bounds(operands[0])?.hull(self.harmless_bounds(operands[1])?))
            }
            (_, Some((Role::Index, operands))) => self.bounds_at_valid_index(operands[0], operands[1]),
            _ => None,
        }
    }

    /// The bounds of a member of a list of ints, at an index that is known to be valid.
    fn bounds_at_valid_index(&self, list: &Expr, index: &Expr) -> Option<Bounds> {
        let Kind::Local(list) = &*list.kind else { return None };
        let (len, members) = match self.local(*list)? {
            Operand::Row(row) if let Some(Item::Int(members)) = row.item() => match &row.store {
                RowStore::Lanes { len, .. } | RowStore::Array { len, .. } | RowStore::Range { len, .. } => {
                    (Some(*len), members)
                }
                RowStore::Members(_) => (None, members),
            },
            Operand::Boxed(boxed) => (Some(boxed.ints?.len), Bounds::ANY),
            _ => return None,
        };
        let is_valid = match (&*index.kind, len, self.local(*list)?) {
            (Kind::Local(index), Some(len), _) if let Some(Operand::Int(index)) = self.local(*index) => {
                self.is_below(*index, len)
            }
            (_, _, Operand::Row(row)) => {
                self.harmless_bounds(index).is_some_and(|index| index.low >= 0 && index.high < row.len_bounds().low)
            }
            _ => false,
        };
        is_valid.then_some(members)
    }

    /// Generates `body` with the bounds that the locals have where `condition` is known to be `holds`.
    pub(super) fn assuming<T>(&mut self, condition: &Expr, holds: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        let mut links = Vec::new();
        comparisons_in(condition, holds, &mut links);
        let (mut earlier, facts) = (Vec::new(), self.facts.clone());
        for (low, gap, high) in links {
            let [low_bounds, high_bounds] = [low, high].map(|side| self.harmless_bounds(side).unwrap_or(Bounds::ANY));
            let sides = [
                (low, Bounds::new(i64::MIN, high_bounds.high.saturating_sub(gap))),
                (high, Bounds::new(low_bounds.low.saturating_add(gap), i64::MAX)),
            ];
            let words = sides.map(|(side, allowed)| {
                let Kind::Local(slot) = *side.kind else { return None };
                let Operand::Int(int) = &mut self.locals[slot].as_mut()?.operand else { return None };
                earlier.push((slot, *int));
                int.bounds = int.bounds.narrowed(allowed);
                Some(int.word)
            });
            if let [Some(low), Some(high)] = words {
                self.facts.note_below(low, gap, high);
            }
        }
        let result = body(self);
        // What has been derived from the assumption must go too.
        self.facts = facts;
        for (slot, int) in earlier.into_iter().rev() {
            self.locals[slot].iter_mut().for_each(|local| local.operand = Operand::Int(int));
        }
        result
    }

    /// Goes on if `condition` is `wanted`, and jumps to `otherwise` if not.
    pub(super) fn require(&mut self, condition: &Expr, wanted: bool, otherwise: Block) {
        with_stack(|| match (&*condition.kind, wanted) {
            _ if let Some(holds) = self.decided(condition) => {
                if holds != wanted {
                    self.jump_away(otherwise);
                }
            }
            (Kind::Not(inner), _) => self.require(inner, !wanted, otherwise),
            (Kind::And(a, b), true) | (Kind::Or(a, b), false) => {
                self.require(a, wanted, otherwise);
                self.assuming(a, wanted, |this| this.require(b, wanted, otherwise));
            }
            (Kind::Compare(first, rest), true) if let Some((inner, allowed)) = interval(first, rest) => {
                let n = self.int(inner);
                let distance = self.plus_constant(n.word, allowed.low.wrapping_neg());
                let is_outside = self.test(IntCC::UnsignedGreaterThan, distance, allowed.reach() as i64);
                self.jump_if(is_outside, otherwise);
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
                let (n, divisor): (Int, Int) = (self.int(n), self.int(divisor));
                if let Some((fraction, factor)) = self.fraction(n, divisor) {
                    let divides = condition_code(comparison) == IntCC::Equal;
                    let code = if divides { IntCC::UnsignedLessThan } else { IntCC::UnsignedGreaterThanOrEqual };
                    return self.compared(code, fraction, factor);
                }
                Operand::Int(self.arithmetic(left, IntOp::Remainder, n, divisor))
            }
            _ => self.value(left),
        };
        let right = self.value(right);
        self.compare(&left, comparison, &right)
    }
}

/// Collects what a condition says in the form `low + gap <= high`.
fn comparisons_in<'e>(condition: &'e Expr, holds: bool, links: &mut Vec<(&'e Expr, i64, &'e Expr)>) {
    with_stack(|| match (&*condition.kind, holds) {
        (Kind::Not(inner), _) => comparisons_in(inner, !holds, links),
        (Kind::And(a, b), true) | (Kind::Or(a, b), false) => {
            [a, b].into_iter().for_each(|part| comparisons_in(part, holds, links))
        }
        (Kind::Compare(first, rest), _) if holds || rest.len() == 1 => {
            let mut left = first;
            for (comparison, right) in rest {
                links.extend(match (comparison, holds) {
                    (Comparison::Less, true) | (Comparison::GreaterOrEqual, false) => Some((left, 1, right)),
                    (Comparison::LessOrEqual, true) | (Comparison::Greater, false) => Some((left, 0, right)),
                    (Comparison::Greater, true) | (Comparison::LessOrEqual, false) => Some((right, 1, left)),
                    (Comparison::GreaterOrEqual, true) | (Comparison::Less, false) => Some((right, 0, left)),
                    _ => None,
                });
                left = right;
            }
        }
        _ => {}
    });
}

/// Reads `low <= n < high` and the like, with constant ends, as `n` and its bounds. One comparison tests both.
fn interval<'e>(first: &Expr, rest: &'e [(Comparison, Expr)]) -> Option<(&'e Expr, Bounds)> {
    let [(lower, inner), (upper, last)] = rest else { return None };
    let (Kind::Constant(Value::Int(low)), Kind::Constant(Value::Int(high))) = (&*first.kind, &*last.kind) else {
        return None;
    };
    let gap = |link: &Comparison| [Comparison::LessOrEqual, Comparison::Less].iter().position(|rising| rising == link);
    let (low, high) = (low.checked_add(gap(lower)? as i64)?, high.checked_sub(gap(upper)? as i64)?);
    (low <= high).then_some((inner, Bounds::new(low, high)))
}
