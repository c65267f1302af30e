//! Inline arithmetic. Every int carries bounds, and a check is only generated where the bounds allow it to fail.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};

use super::codegen::{Codegen, Word, helper, try_helper};
use crate::base::{IntOp, SetOp};
use crate::compile::words::Bounds;
use crate::language::builtins::Role;
use crate::language::check::program::Expr;

#[derive(Clone, Copy)]
pub(super) struct Int {
    pub word: Word,
    pub bounds: Bounds,
}

/// The bounds of an operation that is monotonic in each operand, and whether it can overflow.
fn corners(a: Bounds, b: Bounds, op: fn(i128, i128) -> i128) -> (Bounds, bool) {
    let [a, b] = [a, b].map(|bounds| [i128::from(bounds.low), i128::from(bounds.high)]);
    let results = [op(a[0], b[0]), op(a[0], b[1]), op(a[1], b[0]), op(a[1], b[1])];
    let clamped = results.map(|result| result.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
    let bounds = clamped.iter().fold(Bounds::only(clamped[0]), |bounds, &n| bounds.hull(Bounds::only(n)));
    (bounds, results != clamped.map(i128::from))
}

/// Returns bounds that hold for the `&`, `|` or `xor` of two ints with these bounds.
pub(super) fn bitwise_bounds(a: Bounds, b: Bounds) -> Bounds {
    let both = a.hull(b);
    let ones = (u64::MAX >> 1).checked_shr((both.high.max(!both.low).max(0)).leading_zeros() - 1).unwrap_or(0) as i64;
    Bounds::new(if both.low < 0 { !ones } else { 0 }, ones)
}

/// The bounds of an operation whose only mistake is an overflow, and whether there can be one.
pub(super) fn bounds_of(op: IntOp, a: Bounds, b: Bounds) -> Option<(Bounds, bool)> {
    let least_natural = [a, b].into_iter().filter(|bounds| bounds.low >= 0).map(|bounds| bounds.high).min();
    match op {
        IntOp::Add => Some(corners(a, b, |a, b| a + b)),
        IntOp::Subtract => Some(corners(a, b, |a, b| a - b)),
        IntOp::Multiply => Some(corners(a, b, |a, b| a * b)),
        IntOp::And if let Some(high) = least_natural => Some((Bounds::new(0, high), false)),
        IntOp::And | IntOp::Or | IntOp::Xor => Some((bitwise_bounds(a, b), false)),
        _ => None,
    }
}

impl Codegen<'_> {
    pub(super) fn constant(&mut self, n: i64) -> Int {
        Int { word: self.word(n), bounds: Bounds::only(n) }
    }

    /// Records that `a <= b`. `a` must be newly defined, so that the fact holds wherever `a` is used.
    pub(super) fn note_at_most(&mut self, a: Word, b: Word) {
        self.facts.note_below(a, 0, b);
    }

    /// Whether `index` is known to be in `0..<count`.
    pub(super) fn is_below(&self, index: Int, count: Int) -> bool {
        index.bounds.low >= 0
            && (index.bounds.high < count.bounds.low || self.facts.gap(index.word, count.word) > Some(0))
    }

    /// Records what follows from a sum or a difference that has not overflowed.
    fn note_operation(&mut self, result: Word, op: IntOp, a: Int, b: Int) {
        match (op, a.bounds.constant(), b.bounds.constant()) {
            (IntOp::Add, _, Some(n)) => self.facts.note_sum(result, a.word, n.into()),
            (IntOp::Add, Some(n), _) => self.facts.note_sum(result, b.word, n.into()),
            (IntOp::Subtract, _, Some(n)) => self.facts.note_sum(result, a.word, -i128::from(n)),
            (IntOp::Subtract, ..) if b.bounds.low >= 0 => self.facts.note_below(result, b.bounds.low, a.word),
            _ => {}
        }
    }

    /// Generates `a op b`. Errors are reported at `expr`, which is the operation itself or the fold that applies it.
    pub(super) fn arithmetic(&mut self, expr: &Expr, op: IntOp, a: Int, b: Int) -> Int {
        if let Some(result) = a.bounds.constant().zip(b.bounds.constant()).and_then(|(a, b)| op.checked(a, b)) {
            return self.constant(result);
        }
        let refuse = |this: &mut Self, wrong: Word| {
            this.fail_if(wrong, |this| {
                let (expr, out) = (this.address(expr), this.scratch(1));
                helper!(this, arithmetic, this.activation(), expr, a.word, b.word, out);
            });
        };
        let (x, y) = (a.word, b.word);
        let (word, bounds) = match op {
            IntOp::Add | IntOp::Subtract | IntOp::Multiply => {
                let (mut bounds, can_overflow) = bounds_of(op, a.bounds, b.bounds).unwrap_or((Bounds::ANY, true));
                if op == IntOp::Multiply && x == y {
                    bounds = bounds.narrowed(Bounds::NATURAL);
                }
                if let Some(gap) = self.facts.gap(y, x).filter(|_| op == IntOp::Subtract) {
                    bounds = bounds.narrowed(Bounds::new(gap, i64::MAX));
                }
                let (word, overflowed) = match (op, can_overflow) {
                    (IntOp::Add, false) => (self.b.ins().iadd(x, y), None),
                    (IntOp::Subtract, false) => (self.b.ins().isub(x, y), None),
                    (_, false) => (self.b.ins().imul(x, y), None),
                    (IntOp::Add, true) => some(self.b.ins().sadd_overflow(x, y)),
                    (IntOp::Subtract, true) => some(self.b.ins().ssub_overflow(x, y)),
                    (_, true) => some(self.b.ins().smul_overflow(x, y)),
                };
                overflowed.into_iter().for_each(|overflowed| refuse(self, overflowed));
                self.note_operation(word, op, a, b);
                (word, bounds)
            }
            IntOp::And | IntOp::Or | IntOp::Xor => {
                let set_op = [SetOp::Intersection, SetOp::Union, SetOp::Symmetric][op as usize - IntOp::And as usize];
                (
                    self.combined(set_op, x, y),
                    bounds_of(op, a.bounds, b.bounds).map_or(Bounds::ANY, |(bounds, _)| bounds),
                )
            }
            IntOp::ShiftLeft | IntOp::ShiftRight => {
                if b.bounds.low < 0 {
                    let negative = self.test(IntCC::SignedLessThan, y, 0);
                    refuse(self, negative);
                }
                let most = self.word(63);
                let amount = if b.bounds.high > 63 { self.b.ins().smin(y, most) } else { y };
                if op == IntOp::ShiftRight {
                    (self.b.ins().sshr(x, amount), corners(a.bounds, b.bounds, |a, b| a >> b.clamp(0, 63)).0)
                } else {
                    let (bounds, can_overflow) = corners(a.bounds, b.bounds, |a, b| a << b.clamp(0, 64));
                    let shifted = self.b.ins().ishl(x, amount);
                    if can_overflow {
                        let back = self.b.ins().sshr(shifted, amount);
                        let lost = self.b.ins().icmp(IntCC::NotEqual, back, x);
                        let (far, some) =
                            (self.test(IntCC::SignedGreaterThan, y, 63), self.test(IntCC::NotEqual, x, 0));
                        let all_lost = self.b.ins().band(far, some);
                        let wrong = self.b.ins().bor(lost, all_lost);
                        refuse(self, wrong);
                    }
                    (shifted, bounds)
                }
            }
            IntOp::Divide | IntOp::Remainder if b.bounds.low >= 0 => {
                if b.bounds.low == 0 {
                    let zero = self.test(IntCC::Equal, y, 0);
                    refuse(self, zero);
                }
                let divisor = b.bounds.constant().filter(|&divisor| op == IntOp::Remainder && divisor > 0);
                match divisor {
                    Some(_) if a.bounds.is_within(Bounds::below(b.bounds.low)) => return a,
                    Some(divisor) if divisor.count_ones() == 1 => {
                        return Int { word: self.masked(x, divisor as u128 - 1), bounds: Bounds::below(divisor) };
                    }
                    _ if op == IntOp::Remainder
                        && let Some((fraction, _)) = self.fraction(a, b) =>
                    {
                        return Int { word: self.b.ins().umulhi(fraction, y), bounds: Bounds::below(b.bounds.high) };
                    }
                    _ => {}
                }
                let quotient = self.quotient(a, b);
                if op == IntOp::Divide {
                    return quotient;
                }
                let whole = self.b.ins().imul(quotient.word, y);
                let remainder = self.sub(x, whole);
                self.facts.note_below(remainder, 1, y);
                (remainder, Bounds::below(b.bounds.high))
            }
            IntOp::Divide | IntOp::Remainder => return self.by_any_divisor(expr, op, a, b),
            IntOp::Power if a.bounds.constant() == Some(2) => {
                if !b.bounds.is_within(Bounds::below(63)) {
                    let is_outside = self.test(IntCC::UnsignedGreaterThanOrEqual, y, 63);
                    refuse(self, is_outside);
                }
                (self.bit(y, 64), Bounds::new(1 << b.bounds.low.clamp(0, 62), 1 << b.bounds.high.clamp(0, 62)))
            }
            IntOp::Power if b.bounds.constant() == Some(2) => {
                let (square, overflowed) = self.b.ins().smul_overflow(x, x);
                refuse(self, overflowed);
                (square, Bounds::new(0, corners(a.bounds, a.bounds, |a, b| a * b).0.high))
            }
            IntOp::Power => (self.by_helper(expr, a, b), if a.bounds.low >= 0 { Bounds::NATURAL } else { Bounds::ANY }),
        };
        Int { word, bounds }
    }

    /// Generates a sum, a difference or a product that is known to be right, or whose wrapping round does no harm.
    pub(super) fn unchecked(&mut self, op: IntOp, a: Int, b: Int) -> Int {
        let bounds = bounds_of(op, a.bounds, b.bounds).filter(|(_, can_overflow)| !can_overflow);
        match (bounds.map_or(Bounds::ANY, |(bounds, _)| bounds), op) {
            (bounds, _) if let Some(result) = bounds.constant() => self.constant(result),
            (_, IntOp::Add | IntOp::Subtract) if b.bounds.constant() == Some(0) => a,
            (_, IntOp::Add) if a.bounds.constant() == Some(0) => b,
            (_, IntOp::Multiply) if b.bounds.constant() == Some(1) => a,
            (bounds, IntOp::Add) => Int { word: self.add(a.word, b.word), bounds },
            (bounds, IntOp::Subtract) => Int { word: self.sub(a.word, b.word), bounds },
            (bounds, _) => Int { word: self.mul(a.word, b.word), bounds },
        }
    }

    fn by_helper(&mut self, expr: &Expr, a: Int, b: Int) -> Word {
        let (expr, out) = (self.address(expr), self.scratch(1));
        try_helper!(self, arithmetic, expr, a.word, b.word, out);
        self.load(out, 0)
    }

    /// Divides inline when the divisor is positive at run time, and calls a helper when it is 0 or negative.
    fn by_any_divisor(&mut self, expr: &Expr, op: IntOp, a: Int, b: Int) -> Int {
        let (result, join) = (self.b.declare_var(I64), self.b.create_block());
        let unusual = self.test(IntCC::SignedLessThanOrEqual, b.word, 0);
        self.rarely(unusual, |this| {
            let word = this.by_helper(expr, a, b);
            this.b.def_var(result, word);
            this.jump(join);
        });
        let usual = self.arithmetic(expr, op, a, Int { word: b.word, bounds: Bounds::new(1, i64::MAX) });
        self.b.def_var(result, usual.word);
        self.enter(join);
        Int { word: self.b.use_var(result), bounds: Bounds::ANY }
    }

    /// Generates `a / b`, rounded down. The divisor must be positive.
    pub(super) fn quotient(&mut self, a: Int, b: Int) -> Int {
        let divisor = b.bounds.constant().filter(|&divisor| divisor > 0);
        let bounds = match divisor {
            Some(divisor) => Bounds::new(a.bounds.low.div_euclid(divisor), a.bounds.high.div_euclid(divisor)),
            None => a.bounds.hull(Bounds::new(0, 0)),
        };
        let word = match divisor {
            Some(1) => return a,
            Some(divisor) if divisor.count_ones() == 1 => {
                let shift = self.word(divisor.ilog2().into());
                self.b.ins().sshr(a.word, shift)
            }
            // Below 2^31, multiplying by the rounded-up reciprocal is exact: it errs by less than 1 part in 2^31.
            Some(divisor @ ..0x8000_0000) if a.bounds.low >= 0 && a.bounds.high < 1 << 31 => {
                let shift = 32 + divisor.ilog2();
                let (factor, shift) = (self.word((1 << shift) / divisor + 1), self.word(shift.into()));
                let product = self.b.ins().imul(a.word, factor);
                self.b.ins().ushr(product, shift)
            }
            // Many processors divide half words much faster.
            None if a.bounds.hull(b.bounds).is_within(Bounds::new(0, u32::MAX.into())) => {
                let [a, b] = [a, b].map(|n| self.b.ins().ireduce(I32, n.word));
                let quotient = self.b.ins().udiv(a, b);
                self.resized(quotient, 64)
            }
            _ if a.bounds.low >= 0 => self.b.ins().udiv(a.word, b.word),
            // For a negative a, floor(a / b) is !(!a / b).
            _ => {
                let last = self.word(63);
                let sign = self.b.ins().sshr(a.word, last);
                let magnitude = self.b.ins().bxor(a.word, sign);
                let quotient = self.b.ins().udiv(magnitude, b.word);
                self.b.ins().bxor(quotient, sign)
            }
        };
        if a.bounds.low >= 0 {
            self.note_at_most(word, a.word);
        }
        Int { word, bounds }
    }

    /// The fractional part of `n / divisor` in 64 bits, and that of `1 / divisor`, for a constant divisor and a natural
    /// that is not too large. The remainder follows by one more product, and is 0 if the first is below the second
    /// (Lemire, Kaser and Kurz, "Faster remainder by direct computation").
    pub(super) fn fraction(&mut self, n: Int, divisor: Int) -> Option<(Word, Word)> {
        let divisor = divisor.bounds.constant().filter(|&divisor| divisor > 0 && divisor.count_ones() > 1)?;
        let is_exact = n.bounds.low >= 0 && n.bounds.high.leading_zeros() + divisor.leading_zeros() >= 64;
        is_exact.then(|| {
            let factor = self.word((u64::MAX / divisor as u64 + 1) as i64);
            (self.mul(n.word, factor), factor)
        })
    }

    pub(super) fn extreme(&mut self, least: bool, a: Int, b: Int) -> Int {
        let [lesser, greater] = if a.bounds.high <= b.bounds.low { [a, b] } else { [b, a] };
        if lesser.bounds.high <= greater.bounds.low {
            return if least { lesser } else { greater };
        }
        let pick = if least { i64::min } else { i64::max };
        let word = if least { self.b.ins().smin(a.word, b.word) } else { self.b.ins().smax(a.word, b.word) };
        [a, b].into_iter().filter(|_| least).for_each(|operand| self.note_at_most(word, operand.word));
        Int { word, bounds: Bounds::new(pick(a.bounds.low, b.bounds.low), pick(a.bounds.high, b.bounds.high)) }
    }

    /// Generates a built-in of one int, for which that int is no mistake.
    pub(super) fn unary(&mut self, role: Role, n: Int) -> Int {
        let (word, high) = match role {
            Role::Abs => (self.b.ins().iabs(n.word), n.bounds.high.max(n.bounds.low.saturating_neg())),
            Role::Popcount => (self.b.ins().popcnt(n.word), 63),
            Role::BitLength => {
                let (bits, zeros) = (self.word(64), self.b.ins().clz(n.word));
                (self.b.ins().isub(bits, zeros), 63)
            }
            _ => {
                // The floating-point root is the true one or one more, and its square cannot overflow.
                let real = self.b.ins().fcvt_from_sint(F64, n.word);
                let root = self.b.ins().sqrt(real);
                let root = self.b.ins().fcvt_to_sint_sat(I64, root);
                let square = self.b.ins().imul(root, root);
                let over = self.b.ins().icmp(IntCC::SignedGreaterThan, square, n.word);
                let over = self.b.ins().uextend(I64, over);
                (self.b.ins().isub(root, over), n.bounds.high.max(0).isqrt())
            }
        };
        Int { word, bounds: Bounds::new(0, high) }
    }
}

fn some((word, flag): (Word, Word)) -> (Word, Option<Word>) {
    (word, Some(flag))
}
