//! The built-ins on graphs: on the mask of a small subgraph, or on the rows of a large constant.

use cranelift_codegen::ir::condcodes::IntCC;

use super::{Applied, Item, Row, RowKind, RowStore, WordMask};
use crate::base::SetOp;
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::loops::Visit;
use crate::compile::native::generator::operands::Operand;
use crate::compile::words::{Bounds, MaskDomain, ones};
use crate::language::value::Value;
use crate::math::graph::{Frame, Graph};

impl<'a> Codegen<'a> {
    pub(super) fn neighbors(&mut self, call: Applied) -> Option<Operand> {
        let (whole, member) = (call.operand(0)?, call.operand(1)?);
        let Some(mask) = self.mask(whole) else {
            let Operand::Known(Value::Graph(graph)) = whole else { return None };
            return self.successors(call, graph).map(Operand::Row);
        };
        let MaskDomain::Vertices(frame) = &mask.domain else {
            return self.neighbors_on_board(&mask, member).map(Operand::Mask);
        };
        let (vertex, count) = (self.scalar(member), self.constant(mask.span.into()));
        let vertex = self.checked_index(call, vertex, count);
        let is_there = self.bit_at(mask.word, vertex.word);
        let is_missing = self.is_zero(is_there);
        self.refuse_call(is_missing, call);
        let near = self.mask_at((0..frame.len()).map(|index| frame.neighbor_masks(index)[0]), vertex.word, mask.span);
        Some(Operand::Mask(WordMask::set(self.and(near, mask.word), mask.span, MaskDomain::NATURALS)))
    }

    fn successors(&mut self, call: Applied, graph: &Graph) -> Option<Row> {
        let frame = graph.is_whole_frame().then(|| self.pin(graph.frame().clone()))?;
        let ((ends, targets), vertex) = (frame.adjacency().as_rows(), self.scalar(call.operand(1)?));
        let count = self.constant(ends.len() as i64);
        let vertex = self.checked_index(call, vertex, count);
        let most = ends.iter().scan(0, |start, &end| Some(end - std::mem::replace(start, end))).max()?;
        let (ends, targets, zero) = (self.address(ends), self.address(targets), self.word(0));
        // The first row starts at 0, and has no end before it to read.
        let has_earlier = self.test(IntCC::NotEqual, vertex.word, 0);
        let step = self.flag(has_earlier);
        let earlier = self.sub(vertex.word, step);
        let [start, end] = [earlier, vertex.word].map(|index| {
            let address = self.element(ends, index, size_of::<usize>());
            self.load(address, 0)
        });
        let (start, item) = (self.select(has_earlier, start, zero), Item::Vertex(Bounds::below(count.bounds.high)));
        let len = Int { word: self.sub(end, start), bounds: Bounds::new(0, most as i64) };
        let data = self.element(targets, start, item.bytes());
        Some(Row { kind: RowKind::Set, store: RowStore::Array { data, item, len, known: None } })
    }

    pub fn each_edge(&mut self, graph: &WordMask, body: Visit<'_, 'a>) {
        let MaskDomain::Vertices(frame) = &graph.domain else { unreachable!("only a graph has edges") };
        let onwards =
            |index: usize| frame.neighbor_masks(index)[0] & !ones(if frame.directed { 0 } else { index as u32 });
        self.each_place(graph.word, graph.span, &mut |this, from| {
            let targets = this.mask_at((0..frame.len()).map(onwards), from.word, graph.span);
            let targets = this.and(targets, graph.word);
            this.each_place(targets, graph.span, &mut |this, to| {
                body(this, Operand::Tuple([from, to].map(Operand::Int).into()))
            });
        });
    }

    /// The vertices of `all` that are connected to the one in `first`. It takes a whole frontier at a time, so that the
    /// loads do not wait for each other.
    pub(super) fn flood_graph(&mut self, frame: &Frame, all: Word, first: Word) -> Word {
        let ([piece, frontier], span) = ([(); 2].map(|()| self.variable(first)), frame.len() as u32);
        let [head, done] = [(); 2].map(|()| self.b.create_block());
        self.enter(head);
        let (before, from) = (self.b.use_var(piece), self.b.use_var(frontier));
        self.each_place(from, span, &mut |this, vertex| {
            let near = this.mask_at((0..frame.len()).map(|index| frame.neighbor_masks(index)[1]), vertex.word, span);
            this.update(piece, |this, piece| this.or(piece, near));
        });
        self.update(piece, |this, piece| this.and(piece, all));
        let grown = self.b.use_var(piece);
        let (new, has_more) =
            (self.combined(SetOp::Difference, grown, before), self.compared(IntCC::NotEqual, grown, all));
        self.b.def_var(frontier, new);
        self.jump_unless(has_more, done);
        self.jump_if(new, head);
        self.enter(done);
        grown
    }
}
