//! Lists of ints, read and written inline.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;

use super::IntBuffer;
use super::codegen::{Codegen, Operand, Word, helper, try_helper};
use super::helpers::ListView;
use super::ints::{Bounds, Int};
use crate::language::check::program::Expr;

#[derive(Clone, Copy)]
pub(super) struct IntList {
    data: Word,
    pub len: Int,
    /// The mask, start and step of the `ListView`, if the list may be a range.
    range: Option<[Word; 3]>,
    members: Bounds,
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
    pub(super) fn int_list(&mut self, list: &Operand) -> IntList {
        if let Operand::Boxed(_, Some(known)) = list {
            return *known;
        }
        let (list, view) = (self.boxed(list), self.scratch(size_of::<ListView>() / 8));
        helper!(self, view, list, view);
        let len = Int { word: self.load(view, offset_of!(ListView, len)), bounds: Bounds::NATURAL };
        let range = [offset_of!(ListView, mask), offset_of!(ListView, start), offset_of!(ListView, step)]
            .map(|at| self.load(view, at));
        IntList { data: self.load(view, offset_of!(ListView, data)), len, range: Some(range), members: Bounds::ANY }
    }

    /// Jumps to `otherwise` if `list` is a range, and returns the list as one that is known to be stored in memory.
    pub(super) fn unless_range(&mut self, list: IntList, otherwise: Block) -> IntList {
        list.range.into_iter().for_each(|[mask, ..]| self.jump_unless(mask, otherwise));
        IntList { range: None, ..list }
    }

    /// `ints` must outlive the code.
    pub(super) fn constant_list(&mut self, ints: &[i64]) -> IntList {
        let members = ints.iter().map(|&n| Bounds::new(n, n)).reduce(Bounds::hull).unwrap_or(Bounds::ANY);
        IntList { data: self.address(ints.as_ptr()), len: self.constant(ints.len() as i64), range: None, members }
    }

    /// Loads the member at a valid `index`. To avoid a branch, a range loads a 0 and adds `start + step * index`.
    pub(super) fn member(&mut self, list: IntList, index: Word) -> Int {
        let place = list.range.map_or(index, |[mask, ..]| self.b.ins().band(index, mask));
        let address = self.element(list.data, place);
        let mut word = self.load(address, 0);
        if let Some([_, start, step]) = list.range {
            let distance = self.b.ins().imul(step, index);
            let of_range = self.b.ins().iadd(start, distance);
            word = self.b.ins().iadd(word, of_range);
        }
        Int { word, bounds: list.members }
    }

    pub(super) fn element(&mut self, data: Word, index: Word) -> Word {
        let three = self.word(3);
        let bytes = self.b.ins().ishl(index, three);
        self.b.ins().iadd(data, bytes)
    }

    pub(super) fn begin_list(&mut self) -> Writer {
        let buffer = self.offset(self.buffers, self.frame_size.buffers * size_of::<IntBuffer>());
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
            let expr = this.address(expr);
            try_helper!(this, grow_buffer, expr, writer.buffer);
            this.jump(then);
        });
    }

    pub(super) fn push(&mut self, writer: Writer, member: Int, expr: &Expr) {
        let len = self.b.use_var(writer.len);
        let data = writer.roomy.unwrap_or_else(|| {
            let capacity = self.load(writer.buffer, offset_of!(IntBuffer, capacity));
            let (full, roomy) = (self.b.ins().icmp(IntCC::Equal, len, capacity), self.b.create_block());
            self.grow_if(full, writer, expr, roomy);
            self.enter(roomy);
            self.load(writer.buffer, offset_of!(IntBuffer, data))
        });
        let address = self.element(data, len);
        self.store(member.word, address, 0);
        let longer = self.offset(len, 1);
        self.b.def_var(writer.len, longer);
    }

    pub(super) fn finish_list(&mut self, writer: Writer) -> Operand {
        let (len, out) = (self.b.use_var(writer.len), self.value_slot());
        helper!(self, finish_buffer, writer.buffer, len, out);
        Operand::Boxed(out, None)
    }
}
