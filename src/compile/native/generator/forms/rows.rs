//! Reads rows, and copies them into arrays.

use cranelift_codegen::ir::condcodes::IntCC;

use super::items::{row_kind, stored_members};
use super::{Item, MAX_MEMBERS, Row, RowKind, RowStore};
use crate::base::IntOp;
use crate::compile::native::code::Exit;
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::operands::Operand;
use crate::compile::words::{Bounds, WordShape, ones};
use crate::language::value::{List, Set, Value};

/// Room for this many members is taken with no bet on how many there will be.
const MAX_SURE_CAPACITY: i64 = 128;

impl Row {
    pub fn of_members(kind: RowKind, members: Vec<Operand>) -> Row {
        Row { kind, store: RowStore::Members(members) }
    }

    /// The string of one character.
    pub fn letter(code: Int) -> Operand {
        Operand::Row(Row::of_members(RowKind::Text, vec![Operand::Int(code)]))
    }

    pub fn len_bounds(&self) -> Bounds {
        match &self.store {
            RowStore::Members(members) => Bounds::only(members.len() as i64),
            RowStore::Lanes { len, .. } | RowStore::Array { len, .. } | RowStore::Range { len, .. } => len.bounds,
        }
    }

    /// The length, if it is a constant for which no loop is needed.
    pub fn short_len(&self) -> Option<i64> {
        self.len_bounds().constant().filter(|&len| len <= MAX_MEMBERS)
    }

    /// The item of an array that could hold a copy of the members.
    pub fn item(&self) -> Option<Item> {
        match &self.store {
            RowStore::Members(members) => {
                let mut items = members.iter().map(Item::of_operand);
                items.next()?.and_then(|first| items.try_fold(first, |all, item| all.joined(&item?)))
            }
            RowStore::Lanes { item, .. } => Item::of_shape(item),
            RowStore::Array { item, .. } => item.copied(),
            RowStore::Range { start, step, len } => Some(Item::Int(range_bounds(*start, *step, *len))),
        }
    }

    /// One item for the members of all these rows.
    pub fn common_item<'r>(rows: impl IntoIterator<Item = &'r Row>) -> Option<Item> {
        let mut items = rows.into_iter().filter(|row| row.len_bounds().high > 0).map(Row::item);
        items.next()?.and_then(|first| items.try_fold(first, |all, item| all.joined(&item?)))
    }
}

fn range_bounds(start: Int, step: i64, len: Int) -> Bounds {
    let way = i128::from(step) * i128::from(len.bounds.high.max(1) - 1);
    let end = |n: i64| (i128::from(n) + way).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
    start.bounds.hull(Bounds::new(end(start.bounds.low), end(start.bounds.high)))
}

impl Codegen<'_> {
    /// A list, a string or a set as a row. The members of a mask are copied out for that.
    pub fn row(&mut self, operand: &Operand) -> Option<Row> {
        match operand {
            Operand::Row(row) => Some(row.clone()),
            Operand::Mask(mask) => self.members_of_mask(mask),
            Operand::Known(value) => self.constant_row(value),
            _ => None,
        }
    }

    /// The same for a built-in that reads any collection as a list.
    pub fn list(&mut self, operand: &Operand) -> Option<Row> {
        let Row { kind, mut store } = self.row(operand)?;
        match &mut store {
            _ if kind != RowKind::Text => {}
            RowStore::Members(members) => members.iter_mut().for_each(|code| *code = Row::letter(self.scalar(code))),
            RowStore::Lanes { item, .. } => {
                *item = WordShape::Lanes { item: Box::new(item.clone()), len: Bounds::only(1) }
            }
            RowStore::Array { item: item @ Item::Int(_), known, .. } => {
                let Item::Int(bounds) = *item else { return None };
                (*item, *known) = (Item::Letter(bounds), None);
            }
            _ => return None,
        }
        Some(Row { kind: RowKind::List, store })
    }

    /// The string of a list of single characters.
    pub(super) fn joined_letters(&mut self, Row { store, .. }: Row) -> Option<Row> {
        let store = match store {
            RowStore::Members(members) => RowStore::Members(
                members.iter().map(|member| self.only_letter(member).map(Operand::Int)).collect::<Option<_>>()?,
            ),
            RowStore::Lanes { word, item: WordShape::Lanes { item, len: Bounds { low: 1, high: 1 } }, len } => {
                RowStore::Lanes { word, item: *item, len }
            }
            RowStore::Array { data, item: Item::Letter(bounds), len, .. } => {
                RowStore::Array { data, item: Item::Int(bounds), len, known: None }
            }
            _ => return None,
        };
        Some(Row { kind: RowKind::Text, store })
    }

    /// The character of a string that is known to have just one.
    pub fn only_letter(&mut self, text: &Operand) -> Option<Int> {
        let Item::Letter(_) = Item::of_operand(text)? else { return None };
        let (row, first) = (self.row(text)?, self.constant(0));
        self.stored_member(&row, first).map(|code| self.scalar(&code))
    }

    fn constant_row(&mut self, value: &Value) -> Option<Row> {
        let kind = row_kind(value)?;
        let len = self.constant(value.exact_len().ok()? as i64);
        let store = match value {
            _ if value.len() == 0 => RowStore::Members(Vec::new()),
            Value::List(List::Range(range)) | Value::Set(Set::Sorted(List::Range(range))) => {
                RowStore::Range { start: self.constant(range.start), step: range.step, len }
            }
            Value::List(List::Lazy(_)) => return None,
            Value::List(list @ List::Ints(ints)) | Value::Set(Set::Sorted(list @ List::Ints(ints))) => {
                let item = Item::Int(ints.iter().map(|&n| Bounds::only(n)).reduce(Bounds::hull)?);
                let kept = self.pin(ints.clone());
                RowStore::Array { data: self.address(kept.as_ptr()), item, len, known: Some(list.clone()) }
            }
            _ if let Some(item) = Item::of_members(value) => {
                let data = self.laid_out(value, &item);
                RowStore::Array { data: self.address(data), item, len, known: Some(stored_members(value).collect()) }
            }
            _ if len.bounds.high <= MAX_MEMBERS => {
                RowStore::Members(value.items().map(|member| self.known(&member)).collect())
            }
            _ => return None,
        };
        Some(Row { kind, store })
    }

    pub fn row_len(&mut self, row: &Row) -> Int {
        match &row.store {
            RowStore::Members(members) => self.constant(members.len() as i64),
            RowStore::Lanes { len, .. } | RowStore::Array { len, .. } | RowStore::Range { len, .. } => *len,
        }
    }

    /// The member at a valid index. Only a row that is `indexable` has one for every index.
    pub fn member(&mut self, row: &Row, index: Int) -> Option<Operand> {
        let stored = self.stored_member(row, index)?;
        Some(if row.kind == RowKind::Text { Row::letter(self.scalar(&stored)) } else { stored })
    }

    pub(super) fn stored_member(&mut self, row: &Row, index: Int) -> Option<Operand> {
        let place = index.bounds.constant().and_then(|place| usize::try_from(place).ok());
        Some(match &row.store {
            RowStore::Members(members) if let Some(place) = place => members.get(place)?.clone(),
            RowStore::Members(_) => {
                let array = self.indexable(row)?;
                self.stored_member(&array, index)?
            }
            RowStore::Array { known: Some(list), .. }
                if let Some(place) = place.map(|place| place as u64).filter(|&place| place < list.len()) =>
            {
                self.known(&list.get(place))
            }
            RowStore::Array { data, item, .. } => {
                let address = self.element(*data, index.word, item.bytes());
                self.load_item(address, item)
            }
            RowStore::Lanes { word, item, .. } => {
                let start = self.times(index.word, item.lane_width().into());
                let lanes = self.shr(*word, start);
                let lane = self.resized(lanes, item.bits());
                let code = self.masked(lane, ones(item.lane_width()));
                self.unpack(code, item)
            }
            RowStore::Range { start, step, len } => {
                let step_int = self.constant(*step);
                let way = self.unchecked(IntOp::Multiply, index, step_int);
                let member = self.unchecked(IntOp::Add, *start, way);
                let is_exact = member.bounds.constant().is_some() && way.bounds.low.unsigned_abs() < 1 << 62;
                Operand::Int(Int {
                    bounds: if is_exact { member.bounds } else { range_bounds(*start, *step, *len) },
                    ..member
                })
            }
        })
    }

    /// The same row in a form that can be read at an index that varies.
    pub fn indexable(&mut self, row: &Row) -> Option<Row> {
        if let RowStore::Members(_) = row.store {
            self.gathered(row.kind, std::slice::from_ref(row))
        } else {
            Some(row.clone())
        }
    }

    pub(super) fn short_members(&mut self, row: &Row) -> Option<Vec<Operand>> {
        let member = |place| {
            let place = self.constant(place);
            self.stored_member(row, place)
        };
        (0..row.short_len()?).map(member).collect()
    }

    /// Whether `new_array` will find room.
    pub(super) fn has_room_for(&self, len: Bounds, item: &Item) -> bool {
        let capacity = if len.high <= MAX_SURE_CAPACITY { len.high } else { len.high.min(self.bets().array_len) };
        capacity >= len.low.max(1).min(len.high) && self.has_scratch_for(capacity as usize * item.bytes())
    }

    /// Takes room on the stack. A word solver bets on the length, where that may be large.
    pub(super) fn new_array(&mut self, len: Int, item: &Item) -> Option<(Word, Int)> {
        self.has_room_for(len.bounds, item).then_some(())?;
        let mut len = len;
        if len.bounds.high > MAX_SURE_CAPACITY.max(self.bets().array_len) {
            let too_long = self.test(IntCC::UnsignedGreaterThan, len.word, self.bets().array_len);
            self.leave_if(too_long, Exit::LongArray);
            len.bounds.high = self.bets().array_len;
        }
        Some((self.scratch_slot(len.bounds.high as usize * item.bytes()).1, len))
    }

    /// Copies rows one after another into a new array.
    pub(super) fn gathered(&mut self, kind: RowKind, rows: &[Row]) -> Option<Row> {
        let mut len = self.constant(0);
        for row in rows {
            let more = self.row_len(row);
            len = self.unchecked(IntOp::Add, len, more);
        }
        self.gathered_as(kind, rows, Row::common_item(rows)?, len)
    }

    /// `len` must be the sum of the lengths, and `item` must hold every member.
    pub(super) fn gathered_as(&mut self, kind: RowKind, rows: &[Row], item: Item, len: Int) -> Option<Row> {
        let (data, len) = self.new_array(len, &item)?;
        let mut start = data;
        for row in rows {
            self.each_stored(row, &mut |this, index, member| {
                let address = this.element(start, index.word, item.bytes());
                this.store_item(&member, address);
            });
            let copied = self.row_len(row);
            start = self.element(start, copied.word, item.bytes());
        }
        Some(Row { kind, store: RowStore::Array { data, item, len, known: None } })
    }

    /// Generates a small `body` for each index and member. It does not poll, so a range must be known to be short.
    pub(super) fn each_stored(&mut self, row: &Row, body: &mut dyn FnMut(&mut Self, Int, Operand)) {
        let mut visit = |this: &mut Self, index: Int| {
            let member = this.stored_member(row, index).expect("the index is constant, or the row is not in registers");
            body(this, index, member);
        };
        match row.len_bounds().constant().filter(|&len| len <= MAX_MEMBERS || matches!(row.store, RowStore::Members(_)))
        {
            Some(len) => (0..len).for_each(|index| {
                let index = self.constant(index);
                visit(self, index);
            }),
            None => {
                let len = self.row_len(row);
                self.below(len, None, &mut visit);
            }
        }
    }
}
