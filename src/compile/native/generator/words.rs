//! Single instructions on words and double words.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I64, I128};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData};
use cranelift_codegen::ir::{InstructionData, Opcode};
use cranelift_frontend::Variable;

use super::codegen::{Codegen, Word};
use crate::base::SetOp;

macro_rules! binary {
    ($($name:ident = $instruction:ident),*) => {$(
        pub(super) fn $name(&mut self, a: Word, b: Word) -> Word {
            self.b.ins().$instruction(a, b)
        }
    )*};
}

impl Codegen<'_> {
    binary!(add = iadd, sub = isub, mul = imul, and = band, or = bor, xor = bxor, shl = ishl, shr = ushr);

    pub(super) fn word(&mut self, n: i64) -> Word {
        self.b.ins().iconst(I64, n)
    }

    /// A constant mask, as a double word if it is to hold over 64 bits.
    pub(super) fn bits(&mut self, bits: u128, span: u32) -> Word {
        let low = self.word(bits as i64);
        if span <= 64 {
            return low;
        }
        let high = self.word((bits >> 64) as i64);
        self.b.ins().iconcat(low, high)
    }

    /// The number of bits in a word.
    pub(super) fn width(&self, word: Word) -> u32 {
        self.b.func.dfg.value_type(word).bits()
    }

    pub(super) fn bits_like(&mut self, bits: u128, like: Word) -> Word {
        self.bits(bits, self.width(like))
    }

    /// Makes a word or a double word, whichever is to hold `span` bits.
    pub(super) fn resized(&mut self, word: Word, span: u32) -> Word {
        let wanted = if span <= 64 { I64 } else { I128 };
        match self.width(word).cmp(&wanted.bits()) {
            std::cmp::Ordering::Less => self.b.ins().uextend(wanted, word),
            std::cmp::Ordering::Equal => word,
            std::cmp::Ordering::Greater => self.b.ins().ireduce(wanted, word),
        }
    }

    /// The one or two words of `word`, low first.
    pub(super) fn halves(&mut self, word: Word) -> Vec<Word> {
        if self.width(word) == 128 { <[Word; 2]>::from(self.b.ins().isplit(word)).into() } else { vec![word] }
    }

    pub(super) fn joined_halves(&mut self, halves: &[Word]) -> Word {
        match *halves {
            [] => self.word(0),
            [only] => only,
            [low, high, ..] => self.b.ins().iconcat(low, high),
        }
    }

    pub(super) fn offset(&mut self, pointer: Word, bytes: usize) -> Word {
        self.plus_constant(pointer, bytes as i64)
    }

    pub(super) fn plus_constant(&mut self, word: Word, n: i64) -> Word {
        if n == 0 {
            return word;
        }
        let n = self.bits_like(n as u128, word);
        self.add(word, n)
    }

    pub(super) fn times(&mut self, word: Word, factor: i64) -> Word {
        let factor = self.word(factor);
        self.mul(word, factor)
    }

    /// The address of an item of a table.
    pub(super) fn element(&mut self, table: Word, index: Word, item_bytes: usize) -> Word {
        let bytes = self.times(index, item_bytes as i64);
        self.add(table, bytes)
    }

    pub(super) fn load(&mut self, pointer: Word, offset: usize) -> Word {
        self.b.ins().load(I64, MemFlagsData::trusted(), pointer, offset as i32)
    }

    /// Loads an unsigned number of 8, 16, 32 or 64 bits.
    pub(super) fn load_bits(&mut self, pointer: Word, bits: u32) -> Word {
        let flags = MemFlagsData::new().with_notrap();
        match bits {
            8 => self.b.ins().uload8(I64, flags, pointer, 0),
            16 => self.b.ins().uload16(I64, flags, pointer, 0),
            32 => self.b.ins().uload32(flags, pointer, 0),
            _ => self.load(pointer, 0),
        }
    }

    pub(super) fn store(&mut self, word: Word, pointer: Word, offset: usize) {
        self.b.ins().store(MemFlagsData::trusted(), word, pointer, offset as i32);
    }

    pub(super) fn store_bits(&mut self, word: Word, pointer: Word, bits: u32) {
        let flags = MemFlagsData::trusted();
        match bits {
            8 => _ = self.b.ins().istore8(flags, word, pointer, 0),
            16 => _ = self.b.ins().istore16(flags, word, pointer, 0),
            32 => _ = self.b.ins().istore32(flags, word, pointer, 0),
            _ => self.store(word, pointer, 0),
        }
    }

    /// Adds to a word in memory, and returns the sum.
    pub(super) fn increase(&mut self, pointer: Word, offset: usize, by: i64) -> Word {
        let old = self.load(pointer, offset);
        let new = self.plus_constant(old, by);
        self.store(new, pointer, offset);
        new
    }

    /// Loads from a table of constant masks, at a valid index.
    pub(super) fn mask_at(&mut self, masks: impl Iterator<Item = u128>, index: Word, span: u32) -> Word {
        let count = if span <= 64 { 1 } else { 2 };
        let table = self.constant_table(
            masks.flat_map(|mask| [mask as u64, (mask >> 64) as u64].into_iter().take(count)).collect(),
        );
        let address = self.element(table, index, 8 * count);
        let halves: Vec<Word> = (0..count).map(|half| self.load(address, 8 * half)).collect();
        self.joined_halves(&halves)
    }

    pub(super) fn compared(&mut self, condition: IntCC, a: Word, b: Word) -> Word {
        self.b.ins().icmp(condition, a, b)
    }

    pub(super) fn test(&mut self, condition: IntCC, a: Word, n: i64) -> Word {
        let n = self.bits_like(n as u128, a);
        self.compared(condition, a, n)
    }

    /// The two words of which this is the xor, if it has been made as one.
    pub(super) fn xor_operands(&self, word: Word) -> Option<[Word; 2]> {
        let graph = &self.b.func.dfg;
        match graph.insts[graph.value_def(word).inst()?] {
            InstructionData::Binary { opcode: Opcode::Bxor, args } => Some(args),
            _ => None,
        }
    }

    pub(super) fn is_zero(&mut self, word: Word) -> Word {
        self.test(IntCC::Equal, word, 0)
    }

    pub(super) fn select(&mut self, condition: Word, then: Word, otherwise: Word) -> Word {
        self.b.ins().select(condition, then, otherwise)
    }

    /// The result of a comparison as a whole word.
    pub(super) fn flag(&mut self, condition: Word) -> Word {
        self.resized(condition, 64)
    }

    pub(super) fn masked(&mut self, word: Word, mask: u128) -> Word {
        let mask = self.bits_like(mask, word);
        self.and(word, mask)
    }

    /// Shifts up, or down for a negative `by`. Unlike the instruction, it can shift every bit out.
    pub(super) fn shifted(&mut self, word: Word, by: i64) -> Word {
        let amount = self.word(by.abs());
        match by {
            _ if by.unsigned_abs() >= self.width(word).into() => self.bits_like(0, word),
            0.. => self.shl(word, amount),
            _ => self.shr(word, amount),
        }
    }

    /// A mask of `span` bits with one bit set, which must be among them.
    pub(super) fn bit(&mut self, place: Word, span: u32) -> Word {
        let one = self.bits(1, span);
        self.shl(one, place)
    }

    /// Loads 1 if the bit at a valid place is set, and 0 if not.
    pub(super) fn bit_at(&mut self, word: Word, place: Word) -> Word {
        let shifted = self.shr(word, place);
        let low = self.resized(shifted, 64);
        self.masked(low, 1)
    }

    pub(super) fn popcount(&mut self, word: Word) -> Word {
        let count = self.b.ins().popcnt(word);
        self.resized(count, 64)
    }

    pub(super) fn lowest_place(&mut self, word: Word) -> Word {
        let place = self.b.ins().ctz(word);
        self.resized(place, 64)
    }

    /// A test of the usual `word & (word - 1)` would keep `word` alive, and so cost each step of a loop a jump.
    pub(super) fn without_lowest(&mut self, word: Word) -> Word {
        let negated = self.b.ins().ineg(word);
        let lowest = self.and(word, negated);
        self.sub(word, lowest)
    }

    pub(super) fn combined(&mut self, op: SetOp, a: Word, b: Word) -> Word {
        match op {
            SetOp::Union => self.or(a, b),
            SetOp::Intersection => self.and(a, b),
            SetOp::Symmetric => self.xor(a, b),
            SetOp::Difference => {
                let others = self.b.ins().bnot(b);
                self.and(a, others)
            }
        }
    }

    /// A new variable that starts with this word.
    pub(super) fn variable(&mut self, start: Word) -> Variable {
        let variable = self.b.declare_var(self.b.func.dfg.value_type(start));
        self.b.def_var(variable, start);
        variable
    }

    pub(super) fn variable_at(&mut self, start: i64) -> Variable {
        let start = self.word(start);
        self.variable(start)
    }

    /// Sets a variable to `change` of what it was.
    pub(super) fn update(&mut self, variable: Variable, change: impl FnOnce(&mut Self, Word) -> Word) {
        let old = self.b.use_var(variable);
        let new = change(self, old);
        self.b.def_var(variable, new);
    }
}
