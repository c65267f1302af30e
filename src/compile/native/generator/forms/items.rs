//! The members of an array, as they lie in memory.

use super::{Row, RowKind, RowStore, WordMask};
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::operands::Operand;
use crate::compile::words::{Bounds, MaskDomain, WordShape};
use crate::language::value::{Type, Value};

/// A larger constant is read through helpers, and not copied.
const MAX_COPIED_MEMBERS: u64 = 1 << 22;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Int(Bounds),
    Bool,
    /// A string of one character, as that character's number.
    Letter(Bounds),
    Tuple(Vec<Item>),
    /// Half a word, as in the rows of a graph.
    Vertex(Bounds),
    /// A set that fits one word. Only constants have these.
    Set {
        domain: MaskDomain,
        span: u32,
    },
    /// An address and a length. Only constants have these.
    Row {
        kind: RowKind,
        item: Box<Item>,
        len: Bounds,
    },
}

impl Item {
    pub fn bytes(&self) -> usize {
        match self {
            Item::Vertex(_) => 4,
            Item::Row { .. } => 16,
            Item::Tuple(fields) => fields.iter().map(Item::bytes).sum(),
            _ => 8,
        }
    }

    /// Whether generated code can write such items. They are then ordered as their words are.
    pub fn is_writable(&self) -> bool {
        match self {
            Item::Tuple(fields) => fields.iter().all(Item::is_writable),
            _ => matches!(self, Item::Int(_) | Item::Bool | Item::Letter(_)),
        }
    }

    /// The item that holds a copy of this one.
    pub fn copied(&self) -> Option<Item> {
        if let Item::Vertex(bounds) = self {
            Some(Item::Int(*bounds))
        } else {
            self.is_writable().then(|| self.clone())
        }
    }

    pub fn of_type(ty: &Type) -> Option<Item> {
        match ty {
            Type::Int => Some(Item::Int(Bounds::ANY)),
            Type::Bool => Some(Item::Bool),
            Type::Str => Some(Item::Letter(Bounds::new(0, char::MAX as i64))),
            Type::Tuple(fields) => fields.iter().map(Item::of_type).collect::<Option<_>>().map(Item::Tuple),
            _ => None,
        }
    }

    pub fn of_shape(shape: &WordShape) -> Option<Item> {
        match shape {
            WordShape::Int(bounds) => Some(Item::Int(*bounds)),
            WordShape::Bool => Some(Item::Bool),
            WordShape::Letter(_) => Some(Item::Int(Bounds::below(128))),
            WordShape::Lanes { len, .. } if shape.is_text() && *len == Bounds::only(1) => {
                Some(Item::Letter(Bounds::below(128)))
            }
            WordShape::Tuple(fields) => fields.iter().map(Item::of_shape).collect::<Option<_>>().map(Item::Tuple),
            _ => None,
        }
    }

    pub(in crate::compile::native::generator) fn of_operand(operand: &Operand) -> Option<Item> {
        match operand {
            Operand::Int(int) => Some(Item::Int(int.bounds)),
            Operand::Bool(_) => Some(Item::Bool),
            Operand::Tuple(fields) => fields.iter().map(Item::of_operand).collect::<Option<_>>().map(Item::Tuple),
            Operand::Known(text @ Value::Str(_)) => Item::of_value(text).filter(Item::is_writable),
            Operand::Row(row @ Row { kind: RowKind::Text, .. }) if row.len_bounds() == Bounds::only(1) => {
                match row.item()? {
                    Item::Int(bounds) => Some(Item::Letter(bounds)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn of_value(value: &Value) -> Option<Item> {
        Some(match value {
            Value::Int(n) => Item::Int(Bounds::only(*n)),
            Value::Bool(_) => Item::Bool,
            Value::Pair(a, b) => Item::Tuple([a, b].map(|n| Item::Int(Bounds::only(*n))).into()),
            Value::Tuple(fields) => Item::Tuple(fields.iter().map(Item::of_value).collect::<Option<_>>()?),
            Value::Str(text) if text.len() == 1 => Item::Letter(Bounds::only(text.as_str().chars().next()? as i64)),
            Value::Set(_) => match MaskDomain::of(value)? {
                (domain, span @ ..=64) => Item::Set { domain, span },
                _ => return None,
            },
            Value::Str(_) | Value::List(_) => {
                let (kind, len) = (row_kind(value)?, Bounds::only(value.len().try_into().ok()?));
                Item::Row { kind, item: Box::new(Item::of_members(value)?), len }
            }
            _ => return None,
        })
    }

    /// The one item for all members of a constant. Those of an empty one count as ints.
    pub fn of_members(collection: &Value) -> Option<Item> {
        let mut members = (collection.len() <= MAX_COPIED_MEMBERS).then(|| stored_members(collection))?;
        let first = members.next().map_or(Some(Item::Int(Bounds::only(0))), |first| Item::of_value(&first))?;
        members.try_fold(first, |item, member| item.joined(&Item::of_value(&member)?))
    }

    pub fn joined(&self, other: &Item) -> Option<Item> {
        Some(match (self, other) {
            (Item::Int(a), Item::Int(b)) => Item::Int(a.hull(*b)),
            (Item::Letter(a), Item::Letter(b)) => Item::Letter(a.hull(*b)),
            (Item::Bool, Item::Bool) => Item::Bool,
            (Item::Set { domain: a, span: a_span }, Item::Set { domain: b, span: b_span }) => {
                let (domain, span) =
                    MaskDomain::common([(a, *a_span), (b, *b_span)]).filter(|(_, span)| *span <= 64)?;
                Item::Set { domain, span }
            }
            (Item::Tuple(a), Item::Tuple(b)) => {
                Item::Tuple(a.iter().zip(b).map(|(a, b)| a.joined(b)).collect::<Option<_>>()?)
            }
            (Item::Row { kind, item: a, len: a_len }, Item::Row { item: b, len: b_len, .. }) => {
                let item = match (a_len.high, b_len.high) {
                    (0, _) => b.clone(),
                    (_, 0) => a.clone(),
                    _ => Box::new(a.joined(b)?),
                };
                Item::Row { kind: *kind, item, len: a_len.hull(*b_len) }
            }
            (Item::Letter(letter), row @ Item::Row { .. }) | (row @ Item::Row { .. }, Item::Letter(letter)) => row
                .joined(&Item::Row { kind: RowKind::Text, item: Box::new(Item::Int(*letter)), len: Bounds::only(1) })?,
            _ => return None,
        })
    }
}

pub(super) fn row_kind(value: &Value) -> Option<RowKind> {
    match value {
        Value::List(_) => Some(RowKind::List),
        Value::Str(_) => Some(RowKind::Text),
        Value::Set(_) => Some(RowKind::Set),
        _ => None,
    }
}

/// The members of a collection as a row has them.
pub(super) fn stored_members(collection: &Value) -> impl Iterator<Item = Value> + use<> {
    let is_text = matches!(collection, Value::Str(_));
    let code = |letter: &Value| Value::Int(letter.text().as_str().chars().next().map_or(0, |letter| letter as i64));
    collection.items().map(move |member| if is_text { code(&member) } else { member })
}

impl Codegen<'_> {
    /// Lays the members of a constant out in memory that lives as long as the code.
    pub(super) fn laid_out(&mut self, collection: &Value, item: &Item) -> *const u64 {
        let mut words = Vec::new();
        stored_members(collection).for_each(|member| self.lay_out(&member, item, &mut words));
        self.pin(words).as_ptr()
    }

    fn lay_out(&mut self, value: &Value, item: &Item, words: &mut Vec<u64>) {
        match item {
            Item::Int(_) | Item::Vertex(_) | Item::Bool => words.push(value.scalar() as u64),
            Item::Letter(_) => words.extend(stored_members(value).map(|code| code.int() as u64)),
            Item::Set { domain, .. } => words.push(domain.mask_of(value).unwrap_or(0) as u64),
            Item::Row { item, .. } => words.extend([self.laid_out(value, item) as u64, value.len()]),
            Item::Tuple(fields) => {
                fields.iter().enumerate().for_each(|(index, field)| self.lay_out(&value.field(index), field, words));
            }
        }
    }

    pub(super) fn load_item(&mut self, address: Word, item: &Item) -> Operand {
        let word = self.load_bits(address, if let Item::Vertex(_) = item { 32 } else { 64 });
        match item {
            Item::Int(bounds) | Item::Vertex(bounds) => Operand::Int(Int { word, bounds: *bounds }),
            Item::Bool => Operand::Bool(word),
            Item::Letter(bounds) => Row::letter(Int { word, bounds: *bounds }),
            Item::Set { domain, span } => Operand::Mask(WordMask::set(word, *span, domain.clone())),
            Item::Row { kind, item, len } => {
                let len = Int { word: self.load(address, 8), bounds: *len };
                Operand::Row(Row {
                    kind: *kind,
                    store: RowStore::Array { data: word, item: Item::clone(item), len, known: None },
                })
            }
            Item::Tuple(fields) => {
                let mut offset = 0;
                let field = |field: &Item| {
                    let address = self.offset(address, offset);
                    offset += field.bytes();
                    self.load_item(address, field)
                };
                Operand::Tuple(fields.iter().map(field).collect())
            }
        }
    }

    /// Writes an operand for which `Item::of_operand` gives an item.
    pub(in crate::compile::native::generator) fn store_item(&mut self, operand: &Operand, address: Word) {
        let words = self.item_words(operand);
        words.into_iter().enumerate().for_each(|(index, word)| self.store(word, address, 8 * index));
    }

    fn item_words(&mut self, operand: &Operand) -> Vec<Word> {
        match operand {
            Operand::Tuple(fields) => fields.iter().flat_map(|field| self.item_words(field)).collect(),
            _ if let Some(letter) = self.only_letter(operand) => vec![letter.word],
            _ => vec![self.scalar(operand).word],
        }
    }
}
