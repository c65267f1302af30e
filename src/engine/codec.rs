//! Packs values into the bytes by which the solver knows a position, and unpacks them.
//!
//! The bytes carry no tags, since a game's signature gives the types. No value's bytes start another's.

use hashbrown::HashMap;

use crate::check::program::Program;
use crate::value::{GameId, List, Part, Position, Run, Set, Type, Value};

/// A longer collection is packed as a number, since it may be a range that no memory could hold.
const MAX_PACKED_MEMBERS: usize = 1 << 12;

/// Numbers for the values that are too large to repeat in every key. They are told apart by type too, since values
/// of different types do not compare.
#[derive(Default)]
pub(super) struct Codec {
    numbers: HashMap<(Type, Value), u64>,
    shared: Vec<Value>,
}

#[inline]
pub(super) fn write_natural(mut n: u64, out: &mut Vec<u8>) {
    while n >= 0x80 {
        out.push(n as u8 | 0x80);
        n >>= 7;
    }
    out.push(n as u8);
}

#[inline]
pub(super) fn read_natural(bytes: &mut &[u8]) -> u64 {
    let (mut n, mut shift) = (0, 0);
    while let Some((&byte, rest)) = bytes.split_first() {
        *bytes = rest;
        n |= u64::from(byte & 0x7f) << shift;
        shift += 7;
        if byte < 0x80 {
            break;
        }
    }
    n
}

#[inline]
pub(super) fn write_int(n: i64, out: &mut Vec<u8>) -> u64 {
    write_natural((n << 1 ^ n >> 63) as u64, out);
    n.unsigned_abs()
}

#[inline]
pub(super) fn read_int(bytes: &mut &[u8]) -> i64 {
    let folded = read_natural(bytes);
    (folded >> 1) as i64 ^ -((folded & 1) as i64)
}

impl Codec {
    /// Appends `value`, and gives its size: a guess at how much play it holds.
    pub fn write(&mut self, value: &Value, ty: &Type, out: &mut Vec<u8>) -> u64 {
        match value {
            Value::Int(_) | Value::Bool(_) => write_int(value.scalar(), out),
            Value::Pair(a, b) => write_int(*a, out).saturating_add(write_int(*b, out)),
            Value::Tuple(fields) => self.write_all(fields.iter().zip(ty.inner()), out),
            Value::Str(text) => {
                write_natural(text.as_str().len() as u64, out);
                out.extend_from_slice(text.as_str().as_bytes());
                text.as_str().len() as u64
            }
            Value::List(_) | Value::Set(_) => self.write_collection(value, ty, out),
            Value::Position(position) => {
                write_natural(position.runs().len() as u64, out);
                position.runs().iter().fold(0, |size: u64, Run { part, copies }| {
                    write_natural(part.game.id.0.into(), out);
                    write_natural(*copies, out);
                    let types = part.game.parameters.iter().map(|parameter| &parameter.ty);
                    size.saturating_add(self.write_all(part.arguments.iter().zip(types), out))
                })
            }
        }
    }

    fn write_all<'a>(&mut self, values: impl Iterator<Item = (&'a Value, &'a Type)>, out: &mut Vec<u8>) -> u64 {
        values.fold(0, |size, (value, ty)| size.saturating_add(self.write(value, ty, out)))
    }

    fn write_collection(&mut self, value: &Value, ty: &Type, out: &mut Vec<u8>) -> u64 {
        let len = value.len();
        write_natural(len as u64, out);
        match value {
            _ if len > MAX_PACKED_MEMBERS => {
                self.write_shared(value, ty, out);
                len as u64
            }
            // Heaps below 64 take a byte each, which is worth a loop without branches.
            Value::List(List::Ints(ints)) if ints.iter().fold(0, |any, n| any | n) as u64 >> 6 == 0 => {
                out.extend(ints.iter().map(|&n| 2 * n as u8));
                ints.iter().sum::<i64>() as u64
            }
            _ => value.items().fold(0, |size, item| size.saturating_add(self.write(&item, &ty.inner()[0], out))),
        }
    }

    fn write_shared(&mut self, value: &Value, ty: &Type, out: &mut Vec<u8>) {
        let number = self.numbers.entry((ty.clone(), value.clone())).or_insert_with(|| {
            self.shared.push(value.clone());
            self.shared.len() as u64 - 1
        });
        write_natural(*number, out);
    }

    fn read_shared(&self, bytes: &mut &[u8]) -> &Value {
        &self.shared[read_natural(bytes) as usize]
    }

    pub fn read(&self, bytes: &mut &[u8], ty: &Type, program: &Program) -> Value {
        match ty {
            Type::Int | Type::Unknown => read_int(bytes).into(),
            Type::Bool => (read_int(bytes) != 0).into(),
            Type::Tuple(fields) => Value::tuple(fields.iter().map(|field| self.read(bytes, field, program)).collect()),
            Type::Str => {
                let len = read_natural(bytes) as usize;
                String::from_utf8_lossy(bytes.split_off(..len).unwrap_or_default()).as_ref().into()
            }
            Type::List(item) | Type::Set(item) => {
                let list: List = match read_natural(bytes) as usize {
                    len if len > MAX_PACKED_MEMBERS => return self.read_shared(bytes).clone(),
                    len if **item == Type::Int => (0..len).map(|_| read_int(bytes)).collect::<Vec<_>>().into(),
                    len => (0..len).map(|_| self.read(bytes, item, program)).collect(),
                };
                if matches!(ty, Type::Set(_)) { Set::from_sorted(list).into() } else { list.into() }
            }
            Type::Position => {
                let runs = (0..read_natural(bytes)).map(|_| {
                    let game = program.game(GameId(read_natural(bytes) as u32)).signature.clone();
                    let copies = read_natural(bytes);
                    let arguments =
                        game.parameters.iter().map(|parameter| self.read(bytes, &parameter.ty, program)).collect();
                    Run { part: Part { game, arguments }, copies }
                });
                Position::from_runs(runs).expect("it was a position when it was packed").into()
            }
        }
    }
}
