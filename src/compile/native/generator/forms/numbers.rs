//! The built-ins that take ints apart, or that are a plain function of a few.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::{Applied, Item, Row, RowKind, RowStore};
use crate::compile::native::code::Exit;
use crate::compile::native::generator::codegen::{Codegen, call};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::operands::Operand;
use crate::compile::native::generator::word_helpers;
use crate::compile::words::Bounds;
use crate::language::builtins::IntFunction;

impl Codegen<'_> {
    /// Fails unless `n` is `least` or more, and gives it with the bounds that it then has.
    pub fn at_least(&mut self, call: Applied, n: Int, least: i64) -> Int {
        if n.bounds.low < least {
            let is_below = self.test(IntCC::SignedLessThan, n.word, least);
            self.refuse_call(is_below, call);
        }
        Int { bounds: n.bounds.narrowed(Bounds::new(least, i64::MAX)), ..n }
    }

    fn argument_of_at_least(&mut self, call: Applied, index: usize, least: i64) -> Option<Int> {
        let n = self.scalar(call.operand(index)?);
        Some(self.at_least(call, n, least))
    }

    pub(super) fn of_ints(&mut self, call: Applied, function: IntFunction) -> Option<Operand> {
        let first = self.scalar(call.operand(0)?);
        let (word, bounds) = match function {
            IntFunction::IsPrime => return Some(Operand::Bool(call!(self, word_helpers::is_prime, first.word))),
            IntFunction::TrailingZeros => {
                let is_zero = self.is_zero(first.word);
                self.refuse_call(is_zero, call);
                (self.b.ins().ctz(first.word), Bounds::below(64))
            }
            IntFunction::Gcd => {
                let second = self.scalar(call.operand(1)?);
                let gcd = Int { word: call!(self, word_helpers::gcd, first.word, second.word), bounds: Bounds::ANY };
                let both = first.bounds.hull(second.bounds);
                (self.at_least(call, gcd, 0).word, Bounds::new(0, both.high.max(both.low.saturating_neg())))
            }
            IntFunction::MulMod | IntFunction::PowMod => {
                let is_power = function == IntFunction::PowMod;
                let second = self.argument_of_at_least(call, 1, if is_power { 0 } else { i64::MIN })?;
                let modulus = self.argument_of_at_least(call, 2, 1)?;
                let word = match is_power {
                    true => call!(self, word_helpers::pow_mod, first.word, second.word, modulus.word),
                    false => call!(self, word_helpers::mul_mod, first.word, second.word, modulus.word),
                };
                (word, Bounds::below(modulus.bounds.high))
            }
        };
        Some(Operand::Int(Int { word, bounds }))
    }

    /// The number and the base of a call of `digits`.
    pub fn digits_of(&mut self, call: Applied) -> Option<[Int; 2]> {
        let base = if call.operand(1).is_some() { self.argument_of_at_least(call, 1, 2)? } else { self.constant(10) };
        Some([self.argument_of_at_least(call, 0, 0)?, base])
    }

    /// Takes the lowest digit first, which is not the order of the built-in.
    pub fn each_digit(&mut self, [n, base]: [Int; 2], body: &mut dyn FnMut(&mut Self, Int)) {
        let (rest, head) = (self.variable(n.word), self.b.create_block());
        self.enter(head);
        let number = Int { word: self.b.use_var(rest), bounds: Bounds::new(0, n.bounds.high) };
        let higher = self.quotient(number, base);
        let whole = self.mul(higher.word, base.word);
        let digit = Int { word: self.sub(number.word, whole), bounds: Bounds::below(base.bounds.high) };
        self.b.def_var(rest, higher.word);
        self.note_at_most(digit.word, n.word);
        self.repeated_up_to(most_digits(n, base) as u64, |this| body(this, digit));
        self.jump_if(higher.word, head);
    }

    pub(super) fn digits(&mut self, call: Applied) -> Option<Row> {
        let [n, base] = self.digits_of(call)?;
        let (most, item) = (most_digits(n, base), Item::Int(Bounds::below(base.bounds.high)));
        let room = self.scratch(most as usize);
        let end = self.offset(room, 8 * most as usize);
        let start = self.variable(end);
        self.each_digit([n, base], &mut |this, digit| {
            this.update(start, |this, next| {
                let address = this.plus_constant(next, -8);
                this.store(digit.word, address, 0);
                address
            });
        });
        let data = self.b.use_var(start);
        let bytes = self.sub(end, data);
        let len = Int { word: self.shifted(bytes, -3), bounds: Bounds::new(1, most) };
        Some(Row { kind: RowKind::List, store: RowStore::Array { data, item, len, known: None } })
    }

    /// Generates `divisors`, or `factors` if only `primes` are wanted.
    pub(super) fn divisors(&mut self, call: Applied, primes: bool) -> Option<Row> {
        let most = Some(if primes { 63 } else { self.bets().array_len }).filter(|&most| most > 0)?;
        self.has_scratch_for(8 * most as usize).then_some(())?;
        let n = self.argument_of_at_least(call, 0, 1)?;
        let (data, capacity) = (self.scratch(most as usize), self.word(most));
        let len = match primes {
            true => call!(self, word_helpers::factors, n.word, data, capacity),
            false => call!(self, word_helpers::divisors, n.word, data, capacity),
        };
        if !primes {
            let too_many = self.compared(IntCC::UnsignedGreaterThan, len, capacity);
            self.leave_if(too_many, Exit::LongArray);
        }
        let (item, len) = (Item::Int(Bounds::new(1, n.bounds.high)), Int { word: len, bounds: Bounds::new(0, most) });
        Some(Row { kind: RowKind::List, store: RowStore::Array { data, item, len, known: None } })
    }

    pub(super) fn mex_of(&mut self, collection: &Operand) -> Option<Int> {
        let row = self.row(collection)?;
        let bounds = Bounds::new(0, row.len_bounds().high);
        if bounds.high >= 64 {
            let RowStore::Array { data, item: Item::Int(_), len, .. } = row.store else { return None };
            return Some(Int { word: call!(self, word_helpers::mex, data, len.word), bounds });
        }
        let (seen, last) = (self.variable_at(0), self.word(63));
        self.each_stored(&row, &mut |this, _, member| {
            let value = this.scalar(&member);
            let place = this.b.ins().umin(value.word, last);
            let bit = this.bit(place, 64);
            this.update(seen, |this, seen| this.or(seen, bit));
        });
        let seen = self.b.use_var(seen);
        let unseen = self.b.ins().bnot(seen);
        Some(Int { word: self.lowest_place(unseen), bounds })
    }
}

fn most_digits(n: Int, base: Int) -> i64 {
    i64::from(n.bounds.high.max(1).ilog(base.bounds.low)) + 1
}
