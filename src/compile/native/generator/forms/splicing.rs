//! Makes rows of the pieces of others: slices, joins, changes of one member, and reorderings.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::{Applied, Item, MAX_MEMBERS, Misfit, Row, RowKind, RowStore};
use crate::base::IntOp;
use crate::compile::native::generator::codegen::{Codegen, Word, call};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::operands::Operand;
use crate::compile::native::generator::word_helpers;
use crate::compile::native::solver::Growth;
use crate::compile::words::{Bounds, MAX_LANE_BITS, WordShape, ones};
use crate::language::value::Type;

/// A longer constant is left to the built-in, which copies it faster than a loop would.
const MAX_SPLICED: i64 = 1 << 10;

impl Codegen<'_> {
    /// The first argument as a string if the result is one, and as a list if not.
    fn subject(&mut self, call: Applied, index: usize) -> Option<Row> {
        let operand = call.operand(index)?;
        let row = if call.expr.ty == Type::Str { self.row(operand) } else { self.list(operand) }?;
        (row.len_bounds().low <= MAX_SPLICED).then_some(row)
    }

    /// Fails unless `index` is below `count`, and gives it with the bounds that it then has.
    pub(super) fn checked_index(&mut self, call: Applied, index: Int, count: Int) -> Int {
        if !self.is_below(index, count) {
            let outside = self.compared(IntCC::UnsignedGreaterThanOrEqual, index.word, count.word);
            self.refuse_call(outside, call);
        }
        Int { bounds: index.bounds.narrowed(Bounds::below(count.bounds.high)), ..index }
    }

    pub(super) fn index(&mut self, call: Applied) -> Option<Operand> {
        let (row, index) = (self.row(call.operand(0)?)?, self.scalar(call.operand(1)?));
        let len = self.row_len(&row);
        let index = self.checked_index(call, index, len);
        self.member(&row, index)
    }

    pub(super) fn last(&mut self, call: Applied) -> Option<Operand> {
        let row = self.row(call.operand(0)?).filter(|row| call.operand(1).is_none() || row.len_bounds().low > 0)?;
        let (len, one) = (self.row_len(&row), self.constant(1));
        let index = self.unchecked(IntOp::Subtract, len, one);
        let index = self.checked_index(call, index, len);
        self.member(&row, index)
    }

    /// The `count` members from `start` on, all of which must be there.
    pub(super) fn piece(&mut self, row: &Row, start: Int, count: Int) -> Option<Row> {
        let len = Int { bounds: count.bounds.narrowed(Bounds::new(0, row.len_bounds().high)), ..count };
        let store = match (&row.store, start.bounds.constant().zip(len.bounds.constant())) {
            (_, Some((_, 0))) => RowStore::Members(Vec::new()),
            (RowStore::Members(members), Some((start, len))) => {
                RowStore::Members(members.get(start as usize..(start + len) as usize)?.to_vec())
            }
            (RowStore::Members(_), _) => {
                let array = self.indexable(row)?;
                return self.piece(&array, start, count);
            }
            (RowStore::Array { data, item, .. }, _) => RowStore::Array {
                data: self.element(*data, start.word, item.bytes()),
                item: item.clone(),
                len,
                known: None,
            },
            (RowStore::Range { step, .. }, _) => {
                let first = self.stored_member(row, start)?;
                RowStore::Range { start: self.scalar(&first), step: *step, len }
            }
            (RowStore::Lanes { word, item, .. }, _) => {
                let [skipped, kept] = [start, len].map(|lanes| self.times(lanes.word, item.lane_width().into()));
                let (rest, span) = (self.shr(*word, skipped), RowStore::span(len.bounds, item));
                let (rest, end) = (self.resized(rest, span), self.bit(kept, span));
                let mask = self.plus_constant(end, -1);
                RowStore::Lanes { word: self.and(rest, mask), item: item.clone(), len }
            }
        };
        Some(Row { kind: row.kind, store })
    }

    pub(super) fn slice(&mut self, call: Applied, inclusive: bool) -> Option<Row> {
        let row = self.row(call.operand(0)?)?;
        let (len, zero) = (self.row_len(&row), self.constant(0));
        let end = match call.operand(2) {
            None => len,
            Some(end) => {
                let (end, beyond) = (self.scalar(end), self.constant(inclusive.into()));
                let last = self.unchecked(IntOp::Subtract, len, beyond);
                let end = self.extreme(true, end, last);
                let end = self.unchecked(IntOp::Add, end, beyond);
                self.extreme(false, end, zero)
            }
        };
        let start = call.operand(1).map_or(zero, |start| self.scalar(start));
        let start = self.extreme(false, start, zero);
        let start = self.extreme(true, start, end);
        let count = self.unchecked(IntOp::Subtract, end, start);
        self.piece(&row, start, count)
    }

    pub(super) fn concat(&mut self, call: Applied) -> Option<Row> {
        let rows = [self.subject(call, 0)?, self.subject(call, 1)?];
        let [first, second] = rows.each_ref().map(|row| self.row_len(row));
        let len = self.unchecked(IntOp::Add, first, second);
        self.chained(&rows, len)
    }

    /// Rows one after another, whose lengths add up to `len`.
    fn chained(&mut self, rows: &[Row], len: Int) -> Option<Row> {
        let kind = rows[0].kind;
        if let Some(store) = self.chained_lanes(rows, len) {
            return Some(Row { kind, store });
        }
        if rows.iter().all(|row| row.short_len().is_some()) && len.bounds.high <= MAX_MEMBERS {
            let members: Option<Vec<_>> = rows.iter().map(|row| self.short_members(row)).collect();
            return Some(Row::of_members(kind, members?.concat()));
        }
        self.gathered_as(kind, rows, Row::common_item(rows)?, len)
    }

    /// Keeps lanes as they are, and bets that any loose members fit them.
    fn chained_lanes(&mut self, rows: &[Row], len: Int) -> Option<RowStore> {
        let lanes = |row: &Row| if let RowStore::Lanes { item, .. } = &row.store { Some(item.clone()) } else { None };
        let item = rows.iter().find_map(lanes)?;
        let fits =
            |row: &Row| lanes(row).is_some_and(|own| own == item) || (row.short_len().is_some() && self.bets().lanes);
        if !rows.iter().all(fits) || len.bounds.high > (MAX_LANE_BITS / item.lane_width()).into() {
            return None;
        }
        let span = RowStore::span(len.bounds, &item);
        let (mut word, mut start) = (self.bits(0, span), self.word(0));
        for row in rows {
            let mut add = |this: &mut Self, lanes, count: Int| {
                let lanes = this.resized(lanes, span);
                let (placed, bits) = (this.shl(lanes, start), this.times(count.word, item.lane_width().into()));
                (word, start) = (this.or(word, placed), this.add(start, bits));
            };
            match &row.store {
                RowStore::Lanes { word, item: own, len } if *own == item => add(self, *word, *len),
                _ => {
                    for member in self.short_members(row)? {
                        let (lane, one) = (self.lane(&member, &item), self.constant(1));
                        add(self, lane, one);
                    }
                }
            }
        }
        Some(RowStore::Lanes { word, item, len })
    }

    /// Takes `removed` members out at the index, and puts in the third argument if there is one.
    pub(super) fn splice(&mut self, call: Applied, removed: i64) -> Option<Row> {
        let row = self.subject(call, 0)?;
        let inserted = match call.operand(2) {
            Some(text) if row.kind == RowKind::Text => self.row(text)?,
            member => Row::of_members(row.kind, member.into_iter().map(|member| member.clone().borrowed()).collect()),
        };
        let (len, index) = (self.row_len(&row), self.scalar(call.operand(1)?));
        let [zero, removed_int, spare] = [0, removed, 1 - removed].map(|n| self.constant(n));
        let places = if removed == 1 { len } else { self.unchecked(IntOp::Add, len, spare) };
        let index = self.checked_index(call, index, places);
        if let (1, Some(1)) = (removed, inserted.short_len())
            && let Some(member) = self.stored_member(&inserted, zero)
            && let Some(replaced) = self.replaced(&row, index, &member)
        {
            return Some(replaced);
        }
        let (after, more) = (self.unchecked(IntOp::Add, index, removed_int), self.row_len(&inserted));
        let (rest, kept) =
            (self.unchecked(IntOp::Subtract, len, after), self.unchecked(IntOp::Subtract, len, removed_int));
        let total = self.unchecked(IntOp::Add, kept, more);
        let row = if index.bounds.constant().is_some() { row } else { self.indexable(&row)? };
        let pieces = [self.piece(&row, zero, index)?, inserted, self.piece(&row, after, rest)?];
        self.chained(&pieces, Int { bounds: total.bounds.narrowed(Bounds::NATURAL), ..total })
    }

    fn replaced(&mut self, row: &Row, index: Int, member: &Operand) -> Option<Row> {
        let store = match &row.store {
            RowStore::Lanes { word, item, len } if self.bets().lanes => {
                let (lane, width) = (self.lane(member, item), item.lane_width());
                let (start, lane) = (self.times(index.word, width.into()), self.resized(lane, self.width(*word)));
                let old = self.shr(*word, start);
                let old = self.masked(old, ones(width));
                let change = self.xor(old, lane);
                let change = self.shl(change, start);
                RowStore::Lanes { word: self.xor(*word, change), item: item.clone(), len: *len }
            }
            _ => {
                let members = self.short_members(row)?.into_iter().zip(0..).map(|(old, place)| match index.bounds {
                    bounds if !bounds.has(place) => Some(old),
                    bounds if bounds.constant().is_some() => Some(member.clone()),
                    _ => {
                        let is_here = self.test(IntCC::Equal, index.word, place);
                        self.selected(is_here, member, &old)
                    }
                });
                RowStore::Members(members.collect::<Option<_>>()?)
            }
        };
        Some(Row { kind: row.kind, store })
    }

    pub(super) fn reversed(&mut self, call: Applied) -> Option<Row> {
        let row = self.subject(call, 0)?;
        if let Some(members) = self.short_members(&row) {
            return Some(Row::of_members(row.kind, members.into_iter().rev().collect()));
        }
        let (item, len) = (row.item()?, self.row_len(&row));
        let (data, len) = self.new_array(len, &item)?;
        let last = self.plus_constant(len.word, -1);
        self.each_stored(&row, &mut |this, index, member| {
            let place = this.sub(last, index.word);
            let address = this.element(data, place, item.bytes());
            this.store_item(&member, address);
        });
        Some(Row { kind: row.kind, store: RowStore::Array { data, item, len, known: None } })
    }

    pub(super) fn repeated(&mut self, call: Applied) -> Option<Row> {
        let (member, count) = (call.operand(0)?.clone().borrowed(), self.scalar(call.operand(1)?));
        if let Some(count @ 0..=MAX_MEMBERS) = count.bounds.constant() {
            return Some(Row::of_members(RowKind::List, vec![member; count as usize]));
        }
        let item = Item::of_operand(&member)?;
        let count = self.at_least(call, count, 0);
        let (data, len) = self.new_array(count, &item)?;
        self.below(len, None, &mut |this, index| {
            let address = this.element(data, index.word, item.bytes());
            this.store_item(&member, address);
        });
        Some(Row { kind: RowKind::List, store: RowStore::Array { data, item, len, known: None } })
    }

    pub(super) fn sorted(&mut self, call: Applied) -> Option<Row> {
        let row = self.subject(call, 0)?;
        if let (Some(Item::Int(bounds)), Some(members)) = (row.item(), self.short_members(&row)) {
            let mut words: Vec<_> = members.iter().map(|member| self.scalar(member).word).collect();
            for (low, high) in sorting_network(words.len()) {
                let (a, b) = (words[low], words[high]);
                (words[low], words[high]) = (self.b.ins().smin(a, b), self.b.ins().smax(a, b));
            }
            return Some(Row::of_members(
                row.kind,
                words.into_iter().map(|word| Operand::Int(Int { word, bounds })).collect(),
            ));
        }
        let copy = self.gathered(row.kind, &[row])?;
        let RowStore::Array { data, item, len, .. } = &copy.store else { return None };
        let words = self.word(item.bytes() as i64 / 8);
        call!(self, word_helpers::sort, *data, len.word, words);
        Some(copy)
    }

    /// The code of a member for lanes of this shape. If it does not fit, the solver widens the lanes and starts again.
    fn lane(&mut self, member: &Operand, item: &WordShape) -> Word {
        let shown = if let WordShape::Letter(_) = item { Row::letter(self.scalar(member)) } else { member.clone() };
        let mut misfit = Misfit::default();
        let code = self.pack(member, item, &mut misfit);
        self.when_outgrown(misfit, Growth::Lane(item.clone()), &[shown]);
        code
    }
}

/// The pairs of places to put in order, by Batcher's merge exchange (Knuth, TAOCP 5.2.2, Algorithm M).
fn sorting_network(len: usize) -> Vec<(usize, usize)> {
    let (mut pairs, top) = (Vec::new(), len.next_power_of_two() / 2);
    for bit in std::iter::successors(Some(top), |bit| Some(bit / 2)).take_while(|&bit| bit > 0) {
        let (mut distance, mut wanted, mut next) = (bit, 0, top);
        loop {
            pairs.extend(
                (0..len - distance).filter(|place| place & bit == wanted).map(|place| (place, place + distance)),
            );
            if next == bit {
                break;
            }
            (distance, wanted, next) = (next - bit, bit, next / 2);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A network that sorts every row of 0s and 1s sorts every row.
    #[test]
    fn the_networks_sort_every_row_of_bits() {
        for len in 0..=MAX_MEMBERS as usize {
            let network = sorting_network(len);
            for row in 0..1u32 << len {
                let exchange = |row: u32, &(low, high): &(usize, usize)| {
                    if row >> low & 1 > row >> high & 1 { row ^ (1 << low | 1 << high) } else { row }
                };
                let zeros = len as u32 - row.count_ones();
                assert_eq!(network.iter().fold(row, exchange), (1 << len) - (1 << zeros));
            }
        }
    }
}
