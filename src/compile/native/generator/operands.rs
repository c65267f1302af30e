//! Where generated code keeps a value, and how one goes into a `Value` and comes out again.

use cranelift_codegen::ir::condcodes::IntCC;

use super::codegen::{Codegen, Word, helper};
use super::forms::{Row, RowStore, WordMask};
use super::ints::Int;
use super::lists::IntList;
use super::{CompileError, Exit};
use crate::compile::words::Bounds;
use crate::language::value::{Type, Value};

#[derive(Clone)]
pub(super) enum Operand {
    Int(Int),
    /// The word is 0 or 1.
    Bool(Word),
    Tuple(Vec<Operand>),
    /// A constant that is none of the above.
    Known(Value),
    Row(Row),
    Mask(WordMask),
    Boxed(Boxed),
}

/// A pointer to a `Value`.
#[derive(Clone, Copy)]
pub(super) struct Boxed {
    pub pointer: Word,
    /// The layout of a list of ints, if it has been fetched.
    pub ints: Option<IntList>,
    /// Nothing reads the slot after this operand, so its value may be changed or taken away.
    pub is_owned: bool,
}

impl Operand {
    /// The words that the value depends on at run time, in the order in which `reading` takes them.
    pub fn words_mut(&mut self) -> Vec<&mut Word> {
        match self {
            Operand::Int(Int { word, .. }) | Operand::Bool(word) => vec![word],
            Operand::Boxed(Boxed { pointer, ints, .. }) => {
                // The caller may put another pointer here, to which the layout would not belong.
                *ints = None;
                vec![pointer]
            }
            Operand::Known(_) => Vec::new(),
            Operand::Tuple(members) | Operand::Row(Row { store: RowStore::Members(members), .. }) => {
                members.iter_mut().flat_map(Operand::words_mut).collect()
            }
            Operand::Row(Row {
                store:
                    RowStore::Lanes { word, len, .. }
                    | RowStore::Array { data: word, len, .. }
                    | RowStore::Range { start: Int { word, .. }, len, .. },
                ..
            }) => vec![word, &mut len.word],
            Operand::Mask(WordMask { word, rectangle, .. }) => {
                [word].into_iter().chain(rectangle.iter_mut().flatten().map(|side| &mut side.word)).collect()
            }
        }
    }

    pub fn words(&self) -> Vec<Word> {
        self.clone().words_mut().into_iter().map(|word| *word).collect()
    }

    /// The same value, for code that must leave it as it is.
    pub fn borrowed(mut self) -> Operand {
        if let Operand::Boxed(boxed) = &mut self {
            boxed.is_owned = false;
        }
        self
    }
}

impl Codegen<'_> {
    pub(super) fn known(&mut self, value: &Value) -> Operand {
        match value {
            Value::Int(n) => Operand::Int(self.constant(*n)),
            Value::Bool(b) => Operand::Bool(self.word((*b).into())),
            Value::Pair(a, b) => Operand::Tuple([a, b].map(|n| Operand::Int(self.constant(*n))).into()),
            Value::Tuple(fields) => Operand::Tuple(fields.iter().map(|field| self.known(field)).collect()),
            _ => Operand::Known(value.clone()),
        }
    }

    /// The value of an operand that is the same on every run.
    pub(super) fn value_if_known(&self, operand: &Operand) -> Option<Value> {
        match operand {
            Operand::Int(int) => int.bounds.constant().map(Value::Int),
            Operand::Known(value) => Some(value.clone()),
            Operand::Tuple(fields) => {
                fields.iter().map(|field| self.value_if_known(field)).collect::<Option<_>>().map(Value::tuple)
            }
            _ => None,
        }
    }

    /// An operand of a flat type, from the next of these words.
    pub(super) fn flat(&mut self, ty: &Type, next: &mut dyn FnMut(&mut Self) -> Word) -> Operand {
        match ty {
            Type::Tuple(fields) => Operand::Tuple(fields.iter().map(|field| self.flat(field, next)).collect()),
            Type::Bool => Operand::Bool(next(self)),
            _ => Operand::Int(Int { word: next(self), bounds: Bounds::ANY }),
        }
    }

    /// The words of a value of a flat type.
    pub(super) fn flat_words(&mut self, operand: &Operand, ty: &Type) -> Vec<Word> {
        let Type::Tuple(fields) = ty else { return vec![self.scalar(operand).word] };
        let words = |(index, ty)| {
            let field = self.field(operand, index, ty);
            self.flat_words(&field, ty)
        };
        fields.iter().enumerate().flat_map(words).collect()
    }

    /// Reads what lives in registers out of a `Value`.
    pub(super) fn unbox(&mut self, pointer: Word, ty: &Type) -> Operand {
        match ty {
            Type::Int => Operand::Int(Int { word: self.load(pointer, 8), bounds: Bounds::ANY }),
            Type::Bool => {
                let byte = self.offset(pointer, 8);
                Operand::Bool(self.load_bits(byte, 8))
            }
            Type::Tuple(fields) if fields[..] == [Type::Int, Type::Int] => Operand::Tuple(
                [8, 16].map(|at| Operand::Int(Int { word: self.load(pointer, at), bounds: Bounds::ANY })).into(),
            ),
            _ => {
                self.untyped_members.extend((*ty == Type::Unknown).then_some(pointer));
                Operand::Boxed(Boxed { pointer, ints: None, is_owned: false })
            }
        }
    }

    /// The same for a slot that a helper has just filled.
    pub(super) fn unbox_result(&mut self, slot: Word, ty: &Type) -> Operand {
        match self.unbox(slot, ty) {
            Operand::Boxed(boxed) => Operand::Boxed(Boxed { is_owned: true, ..boxed }),
            unboxed => unboxed,
        }
    }

    /// Refuses an argument that has been read into registers as something that it is not.
    pub(super) fn require_tag(&mut self, pointer: Word, operand: &Operand) {
        let expected = match operand {
            Operand::Int(_) => Value::INT_TAG,
            Operand::Bool(_) => Value::BOOL_TAG,
            Operand::Tuple(_) => Value::PAIR_TAG,
            _ => return,
        };
        let tag = self.load(pointer, 0);
        let fits = self.test(IntCC::Equal, tag, expected as i64);
        self.leave_unless(fits, Exit::BadArgument);
    }

    /// A pointer to the value as a `Value`.
    pub(super) fn boxed(&mut self, operand: &Operand) -> Word {
        let (tag, fields) = match operand {
            Operand::Boxed(boxed) => return boxed.pointer,
            Operand::Known(value) => return self.address_of_pinned(value.clone()),
            Operand::Int(int) => (Value::INT_TAG, vec![int.word]),
            Operand::Bool(word) => (Value::BOOL_TAG, vec![*word]),
            Operand::Tuple(fields) if let [Operand::Int(a), Operand::Int(b)] = fields[..] => {
                (Value::PAIR_TAG, vec![a.word, b.word])
            }
            _ => {
                let (form, words, out) =
                    (self.address_of_pinned(operand.clone()), self.words_to_write(operand), self.value_slot());
                let words = self.array(&words);
                helper!(self, build, form, words, out);
                return out;
            }
        };
        let (pointer, tag) = (self.scratch(size_of::<Value>() / 8), self.word(tag as i64));
        [tag].iter().chain(&fields).enumerate().for_each(|(index, &word)| self.store(word, pointer, 8 * index));
        pointer
    }

    /// The single words of an operand, of which `reading` can make a value.
    pub(super) fn words_to_write(&mut self, operand: &Operand) -> Vec<Word> {
        operand.words().into_iter().flat_map(|word| self.halves(word)).collect()
    }

    pub(super) fn boxed_array(&mut self, operands: &[Operand]) -> Word {
        let pointers: Vec<Word> = operands.iter().map(|operand| self.boxed(operand)).collect();
        self.array(&pointers)
    }

    pub(super) fn optional_array(&mut self, operands: &[Option<Operand>]) -> Word {
        let pointer = |given: &Option<Operand>| if let Some(given) = given { self.boxed(given) } else { self.word(0) };
        let pointers: Vec<Word> = operands.iter().map(pointer).collect();
        self.array(&pointers)
    }

    /// The number in an int or a bool. Anything else makes the compilation fail, so its stand-in is never run.
    pub(super) fn scalar(&mut self, operand: &Operand) -> Int {
        match operand {
            Operand::Int(int) => *int,
            Operand::Bool(word) => Int { word: *word, bounds: Bounds::new(0, 1) },
            // There is no such member, so this code is never reached. The exit makes sure of it.
            Operand::Boxed(boxed) if self.untyped_members.contains(&boxed.pointer) => {
                let never = self.exit_block(Exit::BadArgument);
                self.jump_away(never);
                self.constant(0)
            }
            _ => {
                self.refusal = Some(CompileError::UnexpectedType);
                self.constant(0)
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

    pub(super) fn pair(&mut self, cell: &Operand) -> [Int; 2] {
        [0, 1].map(|index| {
            let field = self.field(cell, index, &Type::Int);
            self.scalar(&field)
        })
    }
}
