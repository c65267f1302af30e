//! Makes a `Value` of the words that generated code has written for an operand. The operand itself serves as the plan.

use std::sync::Arc;

use super::forms::{Item, Row, RowKind, RowStore};
use super::operands::Operand;
use crate::compile::words::ones;
use crate::language::value::{List, Range, Set, Value};

/// The words that are still to be read.
pub(super) struct Reader(*const u64);

impl Reader {
    /// # Safety
    /// `words` must have been written for the operands that will be read, and what they point to must be alive.
    pub unsafe fn new(words: *const u64) -> Self {
        Self(words)
    }

    fn word(&mut self) -> u64 {
        // SAFETY: `new` has been promised a word for each that an operand reads.
        unsafe {
            self.0 = self.0.add(1);
            self.0.sub(1).read()
        }
    }

    fn bits(&mut self, span: u32) -> u128 {
        u128::from(self.word()) | if span > 64 { u128::from(self.word()) << 64 } else { 0 }
    }

    /// Writes the value to `out`, and uses the memory of a list of ints there again if nothing else holds it.
    pub fn read_into(&mut self, operand: &Operand, out: &mut Value) {
        if let (
            Operand::Row(Row { kind: RowKind::List, store: RowStore::Members(members) }),
            Value::List(List::Ints(old)),
        ) = (operand, &mut *out)
            && members.iter().all(|member| matches!(member, Operand::Int(_)))
            && let Some(ints) = Arc::get_mut(old)
        {
            ints.clear();
            return ints.extend(members.iter().map(|_| self.word() as i64));
        }
        *out = self.read(operand);
    }

    pub fn read(&mut self, operand: &Operand) -> Value {
        match operand {
            Operand::Int(_) => Value::Int(self.word() as i64),
            Operand::Bool(_) => Value::Bool(self.word() != 0),
            Operand::Known(value) => value.clone(),
            // SAFETY: the word is a pointer to a live value.
            Operand::Boxed(_) => unsafe { &*(self.word() as *const Value) }.clone(),
            Operand::Tuple(fields) => Value::tuple(fields.iter().map(|field| self.read(field)).collect()),
            Operand::Row(row) => self.row(row),
            Operand::Mask(mask) => {
                let bits = self.bits(mask.span);
                let rectangle = mask.rectangle.map_or([0; 2], |sides| sides.map(|_| self.word() as usize));
                let value = mask.domain.value_of(bits, rectangle);
                if mask.is_list { value.items().collect() } else { value }
            }
        }
    }

    fn row(&mut self, Row { kind, store }: &Row) -> Value {
        match store {
            RowStore::Members(members) => collection(*kind, members.iter().map(|member| self.read(member))),
            RowStore::Array { item, .. } => self.array(*kind, item),
            RowStore::Lanes { item, len, .. } => {
                let width = item.lane_width();
                let (lanes, len) = (self.bits(RowStore::span(len.bounds, item)), self.word() as u32);
                collection(*kind, (0..len).map(|place| item.decode(lanes >> (place * width) & ones(width))))
            }
            RowStore::Range { step, .. } => {
                let list = List::from(Range { start: self.word() as i64, step: *step, len: self.word() });
                if *kind == RowKind::Set { Set::from_sorted(list).into() } else { list.into() }
            }
        }
    }

    fn array(&mut self, kind: RowKind, item: &Item) -> Value {
        let (data, len) = (self.word() as *const u64, self.word() as usize);
        let mut members = Reader(data);
        let member = |index: usize| match item {
            // SAFETY: the array has `len` members.
            Item::Vertex(_) => Value::Int(unsafe { data.cast::<u32>().add(index).read() }.into()),
            _ => members.item(item),
        };
        collection(kind, (0..len).map(member))
    }

    fn item(&mut self, item: &Item) -> Value {
        match item {
            Item::Int(_) | Item::Vertex(_) => Value::Int(self.word() as i64),
            Item::Bool => Value::Bool(self.word() != 0),
            Item::Letter(_) => collection(RowKind::Text, [Value::Int(self.word() as i64)].into_iter()),
            Item::Set { domain, .. } => domain.value_of(self.word().into(), [0; 2]),
            Item::Tuple(fields) => Value::tuple(fields.iter().map(|field| self.item(field)).collect()),
            Item::Row { kind, item, .. } => self.array(*kind, item),
        }
    }
}

/// The members of a string are its characters, as numbers or as strings.
fn collection(kind: RowKind, members: impl Iterator<Item = Value>) -> Value {
    let letter = |member: Value| match member {
        Value::Str(text) => text.as_str().chars().next(),
        code => char::from_u32(code.int() as u32),
    };
    match kind {
        RowKind::List => members.collect(),
        RowKind::Set => Set::from_sorted(members.collect()).into(),
        RowKind::Text => Value::from(&*members.filter_map(letter).collect::<String>()),
    }
}
