//! The built-ins on boards, as operations on their masks.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use itertools::Itertools;

use super::{Applied, WordMask};
use crate::base::{IntOp, SetOp};
use crate::compile::native::generator::codegen::{Codegen, Word, call};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::loops::Visit;
use crate::compile::native::generator::operands::Operand;
use crate::compile::native::generator::word_helpers;
use crate::compile::words::{Bounds, MaskDomain, ones};
use crate::language::check::program::Kind;
use crate::language::value::Value;
use crate::math::board::{Cell, orientations};

/// The cells of the columns `start..end`, in every row of a mask.
fn columns(mask: &WordMask, stride: u32, start: u32, end: u32) -> u128 {
    (0..mask.span.div_ceil(stride)).fold(0, |all, row| all | (ones(end) & !ones(start)) << (row * stride))
}

impl<'a> Codegen<'a> {
    pub(super) fn whole_rectangle(&mut self, board: &WordMask) -> Option<Word> {
        let (stride, [rows, cols]) = (board.domain.stride()?, board.rectangle?);
        let of_rows = self.mask_at((0..=board.span / stride).map(|rows| ones(rows * stride)), rows.word, board.span);
        let of_cols = self.mask_at((0..=stride).map(|cols| columns(board, stride, 0, cols)), cols.word, board.span);
        Some(self.and(of_rows, of_cols))
    }

    pub(super) fn neighbors_on_board(&mut self, board: &WordMask, cell: &Operand) -> Option<WordMask> {
        let (stride, [row, col]) = (board.domain.stride()?, self.pair(cell));
        let mut around = self.bits(0, board.span);
        for steps in [[-1, 0], [0, -1], [0, 1], [1, 0]] {
            // A step that wraps round leaves the rectangle all the same.
            let near = [row, col].into_iter().zip(steps).map(|(n, step)| {
                let step = self.constant(step);
                Operand::Int(self.unchecked(IntOp::Add, n, step))
            });
            let near = Operand::Tuple(near.collect());
            let bit = self.bit_of(&near, board)?;
            around = self.or(around, bit);
        }
        Some(WordMask {
            is_list: true,
            ..WordMask::set(self.and(around, board.word), board.span, MaskDomain::Cells { stride })
        })
    }

    /// For each way to turn the shape: the places of its first cell, and its cells from there.
    pub fn placements(&mut self, call: Applied) -> Option<(WordMask, Vec<(Word, u128)>)> {
        let (board, Operand::Known(Value::Board(shape))) = (self.mask(call.operand(0)?)?, call.operand(1)?) else {
            return None;
        };
        let turn = match call.expr.kind.children().get(2).map(|turn| &*turn.kind) {
            _ if shape.len() == 0 => return None,
            None => true,
            Some(Kind::Constant(turn)) => turn.bool(),
            Some(_) => return None,
        };
        let stride = board.domain.stride()?;
        let fit = |cells: &Vec<Cell>| {
            let (left, right) = cells.iter().map(|cell| cell.1).minmax().into_option()?;
            let offsets = cells.iter().map(|(row, col)| row * i64::from(stride) + col);
            if right - left >= stride.into() || offsets.clone().max()? >= board.span.into() {
                return None;
            }
            let inside = self.bits(columns(&board, stride, -left as u32, stride - right as u32), board.span);
            let starts = offsets.clone().fold(inside, |starts, offset| {
                let shifted = self.shifted(board.word, -offset);
                self.and(starts, shifted)
            });
            Some((starts, offsets.fold(0, |pattern, offset| pattern | 1 << offset)))
        };
        let ways = orientations(shape, turn).iter().filter_map(fit).collect();
        Some((WordMask::set(board.word, board.span, MaskDomain::Cells { stride }), ways))
    }

    /// Takes the ways to turn the shape one after another, which is not the order of the built-in.
    pub fn each_placement(&mut self, cells: &WordMask, ways: &[(Word, u128)], body: Visit<'_, 'a>) {
        let words: Vec<Word> = ways.iter().flat_map(|&(starts, _)| self.halves(starts)).collect();
        let (all_starts, count, halves) =
            (self.array(&words), self.constant(ways.len() as i64), self.width(cells.word) as usize / 64);
        self.below(count, None, &mut |this, way| {
            let address = this.element(all_starts, way.word, 8 * halves);
            let starts: Vec<Word> = (0..halves).map(|half| this.load(address, 8 * half)).collect();
            let (starts, pattern) =
                (this.joined_halves(&starts), this.mask_at(ways.iter().map(|way| way.1), way.word, cells.span));
            this.each_place(starts, cells.span, &mut |this, start| {
                let placed = cells.with(this.shl(pattern, start.word));
                body(this, Operand::Mask(placed));
            });
        });
    }

    /// Generates `body` for each connected part of a board or a subgraph, in the order of their first bits.
    pub fn each_piece(&mut self, whole: &WordMask, body: Visit<'_, 'a>) {
        let (rest, [head, done]) = (self.variable(whole.word), [(); 2].map(|()| self.b.create_block()));
        self.jump_unless(whole.word, done);
        self.enter(head);
        let all = self.b.use_var(rest);
        let others = self.without_lowest(all);
        let first = self.xor(all, others);
        let piece = match &whole.domain {
            MaskDomain::Vertices(frame) => self.flood_graph(frame, all, first),
            board => {
                self.flood_board(&whole.with(all), board.stride().expect("only boards and graphs have pieces"), first)
            }
        };
        let later = self.combined(SetOp::Difference, all, piece);
        self.b.def_var(rest, later);
        self.repeated_up_to(whole.span.into(), |this| body(this, Operand::Mask(whole.with(piece))));
        self.jump_if(later, head);
        self.enter(done);
    }

    fn flood_board(&mut self, board: &WordMask, stride: u32, first: Word) -> Word {
        // A sideways step must not wrap round from the end of one row to the start of the next.
        let not_first = self.masked(board.word, columns(board, stride, 1, stride));
        let not_last = self.masked(board.word, columns(board, stride, 0, stride - 1));
        let (piece, head) = (self.variable(first), self.b.create_block());
        self.enter(head);
        let before = self.b.use_var(piece);
        let mut grown = before;
        // Several steps in a round make the end of the loop easier to predict.
        for _ in 0..2 {
            let steps = [(1, not_first), (-1, not_last), (stride.into(), board.word), (-i64::from(stride), board.word)];
            let [right, left, down, up] = steps.map(|(by, allowed): (i64, Word)| {
                let moved = self.shifted(grown, by);
                self.and(moved, allowed)
            });
            let (sideways, vertical) = (self.or(right, left), self.or(down, up));
            let near = self.or(sideways, vertical);
            grown = self.or(grown, near);
        }
        self.b.def_var(piece, grown);
        let [has_grown, has_more] = [before, board.word].map(|other| self.compared(IntCC::NotEqual, grown, other));
        let goes_on = self.b.ins().band(has_grown, has_more);
        self.jump_if(goes_on, head);
        grown
    }

    pub(super) fn canonical_board(&mut self, board: &WordMask) -> Option<WordMask> {
        let (own_stride, [rows, cols]) = (board.domain.stride()?, board.rectangle?.map(|side| side.bounds.high as u32));
        let (tall, wide, out) = (rows.max(cols), rows.min(cols).max(1), self.scratch(4));
        let (stride, span) = if tall <= 8 { (8, 8 * tall) } else { (wide, wide * tall) };
        let word = if tall <= 8 {
            let bytes = self.in_domain(board, &MaskDomain::Board { stride }, 8 * rows).word;
            call!(self, word_helpers::canonical_bytes, bytes, out)
        } else {
            (span <= 128).then_some(())?;
            let (cells, strides) = (self.resized(board.word, 128), [own_stride, stride].map(|n| self.word(n.into())));
            let halves = self.halves(cells);
            call!(self, word_helpers::canonical_cells, halves[0], halves[1], strides[0], strides[1], out);
            let halves = [16, 24].map(|at| self.load(out, at));
            let cells = self.joined_halves(&halves);
            self.resized(cells, span)
        };
        let rectangle = [(0, tall), (8, wide)]
            .map(|(at, most)| Int { word: self.load(out, at), bounds: Bounds::new(0, most.into()) });
        Some(WordMask { rectangle: Some(rectangle), ..WordMask::set(word, span, MaskDomain::Board { stride }) })
    }
}
