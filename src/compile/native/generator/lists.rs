//! Boxed lists of ints, of any length, read and written inline.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;

use super::IntBuffer;
use super::codegen::{Codegen, Word, helper, try_helper};
use super::helpers::ListView;
use super::ints::Int;
use super::operands::{Boxed, Operand};
use crate::compile::words::Bounds;
use crate::language::check::program::Expr;

#[derive(Clone, Copy)]
pub(super) struct IntList {
    data: Word,
    pub len: Int,
    /// The mask, start and step of the `ListView`.
    range: [Word; 3],
}

/// A list of ints that is being written.
#[derive(Clone, Copy)]
pub(super) struct Writer {
    buffer: Word,
    len: Variable,
    /// The buffer's memory, if there is known to be room for every member.
    roomy: Option<Word>,
}

impl Codegen<'_> {
    pub(super) fn int_list(&mut self, list: Boxed) -> IntList {
        if let Some(known) = list.ints {
            return known;
        }
        let view = self.scratch(size_of::<ListView>() / 8);
        helper!(self, view, list.pointer, view);
        let len = Int { word: self.load(view, offset_of!(ListView, len)), bounds: Bounds::NATURAL };
        let range = [offset_of!(ListView, mask), offset_of!(ListView, start), offset_of!(ListView, step)]
            .map(|at| self.load(view, at));
        IntList { data: self.load(view, offset_of!(ListView, data)), len, range }
    }

    /// Loads the member at a valid `index`. To avoid a branch, a range loads a 0 and adds `start + step * index`.
    pub(super) fn int_at(&mut self, IntList { data, range: [mask, start, step], .. }: IntList, index: Word) -> Int {
        let (place, distance) = (self.and(index, mask), self.mul(step, index));
        let address = self.element(data, place, 8);
        let (stored, of_range) = (self.load(address, 0), self.add(start, distance));
        Int { word: self.add(stored, of_range), bounds: Bounds::ANY }
    }

    pub(super) fn begin_list(&mut self) -> Writer {
        let buffers = self.buffers();
        let buffer = self.offset(buffers, self.frame_size.buffers * size_of::<IntBuffer>());
        self.frame_size.buffers += 1;
        let (len, zero) = (self.b.declare_var(I64), self.word(0));
        self.b.def_var(len, zero);
        Writer { buffer, len, roomy: None }
    }

    /// Makes room for `count` members at once, so that writing them needs no checks.
    pub(super) fn reserve(&mut self, writer: Writer, count: Int, expr: &Expr) -> Writer {
        let head = self.b.create_block();
        self.enter(head);
        let capacity = self.load(writer.buffer, offset_of!(IntBuffer, capacity));
        let short = self.b.ins().icmp(IntCC::UnsignedLessThan, capacity, count.word);
        self.grow_if(short, writer, expr, head);
        Writer { roomy: Some(self.load(writer.buffer, offset_of!(IntBuffer, data))), ..writer }
    }

    fn grow_if(&mut self, full: Word, writer: Writer, expr: &Expr, then: Block) {
        self.rarely(full, |this| {
            let (expr, len) = (this.address(expr), this.b.use_var(writer.len));
            try_helper!(this, grow_buffer, expr, writer.buffer, len);
            this.jump(then);
        });
    }

    pub(super) fn push(&mut self, writer: Writer, member: Word, expr: &Expr) {
        let len = self.b.use_var(writer.len);
        let data = writer.roomy.unwrap_or_else(|| {
            let capacity = self.load(writer.buffer, offset_of!(IntBuffer, capacity));
            let (full, roomy) = (self.b.ins().icmp(IntCC::Equal, len, capacity), self.b.create_block());
            self.grow_if(full, writer, expr, roomy);
            self.enter(roomy);
            self.load(writer.buffer, offset_of!(IntBuffer, data))
        });
        let address = self.element(data, len, 8);
        self.store(member, address, 0);
        let longer = self.offset(len, 1);
        self.b.def_var(writer.len, longer);
    }

    /// The ints make a list of pairs, two by two, if they `are_pairs`.
    pub(super) fn finish_list(&mut self, writer: Writer, are_pairs: bool) -> Operand {
        let (len, out) = (self.b.use_var(writer.len), self.value_slot());
        match are_pairs {
            true => helper!(self, finish_pairs, writer.buffer, len, out),
            false => helper!(self, finish_buffer, writer.buffer, len, out),
        };
        Operand::Boxed(Boxed { pointer: out, ints: None, is_owned: true })
    }
}
