//! Compares values, and looks for one in a collection.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::{Applied, Item, Row, RowStore, WordMask};
use crate::base::{Bits, Comparison, IntOp};
use crate::compile::native::generator::codegen::{Codegen, Word, helper};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::operands::Operand;
use crate::compile::words::{Bounds, MaskDomain};
use crate::language::value::List;

/// A constant collection of ints that lie this close together is looked up in a table of bits.
const MAX_TABLED_REACH: u64 = 1 << 26;
/// A longer row is searched by the built-in, which may know a quicker way.
const MAX_SCANNED: i64 = 1 << 10;

impl Codegen<'_> {
    /// The result is a condition, and not a whole word.
    pub fn compare(&mut self, left: &Operand, comparison: Comparison, right: &Operand) -> Word {
        match (comparison, left, right) {
            (_, Operand::Int(_) | Operand::Bool(_), _) | (_, _, Operand::Int(_) | Operand::Bool(_)) => {
                let (a, b) = (self.scalar(left), self.scalar(right));
                self.compared(condition_code(comparison), a.word, b.word)
            }
            (Comparison::Equal, ..) => self.equal(left, right),
            (Comparison::NotEqual, ..) => {
                let equal = self.equal(left, right);
                self.negated(equal)
            }
            _ => {
                let order = self.order(left, right);
                self.test(condition_code(comparison), order, 0)
            }
        }
    }

    pub fn negated(&mut self, condition: Word) -> Word {
        let whole = self.flag(condition);
        self.is_zero(whole)
    }

    fn all_of(&mut self, conditions: Vec<Word>) -> Word {
        let zero = self.word(0);
        conditions.into_iter().reduce(|a, b| self.and(a, b)).unwrap_or_else(|| self.is_zero(zero))
    }

    pub(super) fn equal(&mut self, left: &Operand, right: &Operand) -> Word {
        match (left, right) {
            (Operand::Int(_) | Operand::Bool(_), _) | (_, Operand::Int(_) | Operand::Bool(_)) => {
                self.compare(left, Comparison::Equal, right)
            }
            (Operand::Tuple(a), Operand::Tuple(b)) => {
                let fields = a.iter().zip(b).map(|(a, b)| self.equal(a, b)).collect();
                self.all_of(fields)
            }
            _ if let Some([a, b]) = self.aligned_masks(left, right) => {
                let (a, b) = (Operand::Mask(a).words(), Operand::Mask(b).words());
                let words = a.into_iter().zip(b).map(|(a, b)| self.compared(IntCC::Equal, a, b)).collect();
                self.all_of(words)
            }
            _ if let Some(equal) = self.equal_rows(left, right) => equal,
            _ => {
                let order = self.order(left, right);
                self.is_zero(order)
            }
        }
    }

    /// A value that is no more than its members, as a board and a graph are not.
    fn sequence_row(&mut self, operand: &Operand) -> Option<Row> {
        let has_more = matches!(
            operand,
            Operand::Mask(WordMask { domain: MaskDomain::Board { .. } | MaskDomain::Vertices(_), .. })
        );
        if has_more { None } else { self.row(operand) }
    }

    fn equal_rows(&mut self, left: &Operand, right: &Operand) -> Option<Word> {
        let (a, b) = (self.sequence_row(left)?, self.sequence_row(right)?);
        let (a_len, b_len) = (self.row_len(&a), self.row_len(&b));
        let same_len = self.compared(IntCC::Equal, a_len.word, b_len.word);
        if let (RowStore::Lanes { word: x, item, .. }, RowStore::Lanes { word: y, item: same, .. }) =
            (&a.store, &b.store)
            && item == same
        {
            let span = self.width(*x).max(self.width(*y));
            let [x, y] = [x, y].map(|word| self.resized(*word, span));
            let same_lanes = self.compared(IntCC::Equal, x, y);
            return Some(self.and(same_len, same_lanes));
        }
        let len = a.short_len().or(b.short_len())?;
        if !a_len.bounds.has(len) || !b_len.bounds.has(len) {
            return Some(same_len);
        }
        // An array is only read once its length is known to be right.
        let (result, done) = (self.variable(same_len), self.b.create_block());
        if [&a, &b].iter().any(|row| matches!(row.store, RowStore::Array { .. }) && row.short_len().is_none()) {
            self.jump_unless(same_len, done);
        }
        let mut conditions = vec![same_len];
        for place in 0..len {
            let place = self.constant(place);
            let [x, y] = [&a, &b].map(|row| self.stored_member(row, place).expect("the index is constant and valid"));
            conditions.push(self.equal(&x, &y));
        }
        let equal = self.all_of(conditions);
        self.b.def_var(result, equal);
        self.enter(done);
        Some(self.b.use_var(result))
    }

    /// A word below 0, at 0 or above it, as `left` is below `right`, equal to it or above it.
    fn order(&mut self, left: &Operand, right: &Operand) -> Word {
        match (left, right) {
            (Operand::Int(_) | Operand::Bool(_), _) | (_, Operand::Int(_) | Operand::Bool(_)) => {
                let [above, below] = [Comparison::Greater, Comparison::Less].map(|comparison| {
                    let holds = self.compare(left, comparison, right);
                    self.flag(holds)
                });
                self.sub(above, below)
            }
            (Operand::Tuple(a), Operand::Tuple(b)) => {
                let orders: Vec<Word> = a.iter().zip(b).map(|(a, b)| self.order(a, b)).collect();
                orders
                    .into_iter()
                    .rev()
                    .reduce(|rest, first| self.select(first, first, rest))
                    .expect("a tuple has fields")
            }
            _ if let Some(order) = self.order_of_rows(left, right) => order,
            _ => {
                let (a, b) = (self.boxed(left), self.boxed(right));
                helper!(self, compare, a, b)
            }
        }
    }

    fn order_of_rows(&mut self, left: &Operand, right: &Operand) -> Option<Word> {
        if let (Some(a), Some(b)) = (self.only_letter(left), self.only_letter(right)) {
            return Some(self.sub(a.word, b.word));
        }
        let (a, b) = (self.sequence_row(left)?, self.sequence_row(right)?);
        let (a, b) = (self.indexable(&a)?, self.indexable(&b)?);
        let (a_len, b_len) = (self.row_len(&a), self.row_len(&b));
        let common = Some(self.extreme(true, a_len, b_len)).filter(|common| common.bounds.high <= MAX_SCANNED)?;
        let (by_len, done) = (self.sub(a_len.word, b_len.word), self.b.create_block());
        let result = self.variable(by_len);
        self.below(common, None, &mut |this, index| {
            let [x, y] = [&a, &b].map(|row| this.stored_member(row, index).expect("the row is indexable"));
            let order = this.order(&x, &y);
            let decided = this.select(order, order, by_len);
            this.b.def_var(result, decided);
            this.jump_if(order, done);
        });
        self.enter(done);
        Some(self.b.use_var(result))
    }

    /// Generates `member in collection`, as a condition.
    pub(super) fn contains(&mut self, member: &Operand, collection: &Operand) -> Option<Word> {
        if let Some(mask) = self.mask(collection) {
            let bit = self.bit_of(member, &mask)?;
            let common = self.and(bit, mask.word);
            return Some(self.test(IntCC::NotEqual, common, 0));
        }
        let row = self.row(collection)?;
        match (&row.store, member, row.item()) {
            (RowStore::Range { start, step: 1, len }, Operand::Int(n), _) => {
                let distance = self.sub(n.word, start.word);
                Some(self.compared(IntCC::UnsignedLessThan, distance, len.word))
            }
            (RowStore::Array { known: Some(list), .. }, Operand::Int(n), Some(Item::Int(bounds)))
                if bounds.reach() < MAX_TABLED_REACH =>
            {
                Some(self.in_table_of_bits(*n, list, bounds))
            }
            _ => {
                let index = self.first_index(member, &row)?;
                Some(self.test(IntCC::SignedGreaterThanOrEqual, index.word, 0))
            }
        }
    }

    fn in_table_of_bits(&mut self, n: Int, members: &List, bounds: Bounds) -> Word {
        // Whatever lies outside the bounds reads the spare bit after them.
        let (places, spare) =
            (members.iter().map(|member| member.int().abs_diff(bounds.low) as usize), bounds.reach() + 1);
        let (table, spare) = (Bits::of(spare as usize + 1, places).words, self.word(spare as i64));
        let distance = self.plus_constant(n.word, bounds.low.wrapping_neg());
        let place = self.b.ins().umin(distance, spare);
        let word = match table[..] {
            [only] => self.word(only as i64),
            _ => {
                let (table, index) = (self.constant_table(table), self.shifted(place, -6));
                let address = self.element(table, index, 8);
                self.load(address, 0)
            }
        };
        // A shift takes its amount modulo 64.
        let bit = self.bit_at(word, place);
        self.test(IntCC::NotEqual, bit, 0)
    }

    /// Generates `part in text`, for a part of a constant, short length.
    pub(super) fn has_substring(&mut self, part: &Operand, text: &Operand) -> Option<Word> {
        let text = self.row(text)?;
        if let Some(places) = self.lanes_with(&text, part) {
            return Some(self.test(IntCC::NotEqual, places, 0));
        }
        let part = self.row(part)?;
        let (letters, text) = (self.short_members(&part)?, self.indexable(&text)?);
        let (len, zero) = (Some(self.row_len(&text)).filter(|len| len.bounds.high <= MAX_SCANNED)?, self.constant(0));
        let beyond = self.constant(1 - letters.len() as i64);
        let starts = self.unchecked(IntOp::Add, len, beyond);
        let (starts, found) = (self.extreme(false, starts, zero), self.variable(zero.word));
        self.below(starts, None, &mut |this, start| {
            let same = |(letter, offset): (&Operand, i64)| {
                let index = Int { word: this.plus_constant(start.word, offset), bounds: Bounds::NATURAL };
                let own = this.stored_member(&text, index).expect("the row is indexable");
                this.equal(&own, letter)
            };
            let conditions = letters.iter().zip(0..).map(same).collect();
            let is_here = this.all_of(conditions);
            let is_here = this.flag(is_here);
            this.update(found, |this, found| this.or(found, is_here));
        });
        let found = self.b.use_var(found);
        Some(self.test(IntCC::NotEqual, found, 0))
    }

    /// The first index at which `wanted` stands, or -1.
    fn first_index(&mut self, wanted: &Operand, row: &Row) -> Option<Int> {
        let most = Some(row.len_bounds().high).filter(|&most| most <= MAX_SCANNED)?;
        let found = self.variable_at(-1);
        self.each_stored(row, &mut |this, index, member| {
            let (is_here, earlier) = (this.equal(&member, wanted), this.b.use_var(found));
            let none = this.word(-1);
            let here = this.select(is_here, index.word, none);
            let first = this.b.ins().umin(earlier, here);
            this.b.def_var(found, first);
        });
        Some(Int { word: self.b.use_var(found), bounds: Bounds::new(-1, most.max(1) - 1) })
    }

    pub(super) fn index_of(&mut self, call: Applied) -> Option<Int> {
        let list = self.list(call.operand(0)?)?;
        let index = self.first_index(call.operand(1)?, &list)?;
        let (missing, found) =
            (self.test(IntCC::SignedLessThan, index.word, 0), index.bounds.narrowed(Bounds::NATURAL));
        let Some(default) = call.operand(2) else {
            self.refuse_call(missing, call);
            return Some(Int { bounds: found, ..index });
        };
        let default = self.scalar(default);
        Some(Int { word: self.select(missing, default.word, index.word), bounds: found.hull(default.bounds) })
    }
}

pub fn condition_code(comparison: Comparison) -> IntCC {
    match comparison {
        Comparison::Equal => IntCC::Equal,
        Comparison::NotEqual => IntCC::NotEqual,
        Comparison::Less => IntCC::SignedLessThan,
        Comparison::LessOrEqual => IntCC::SignedLessThanOrEqual,
        Comparison::Greater => IntCC::SignedGreaterThan,
        Comparison::GreaterOrEqual => IntCC::SignedGreaterThanOrEqual,
    }
}
