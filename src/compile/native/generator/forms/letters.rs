//! Finds one letter in all the lanes of a string at once.

use super::{Row, RowStore};
use crate::base::{IntOp, SetOp};
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::loops::Visit;
use crate::compile::native::generator::operands::Operand;
use crate::compile::words::{Bounds, WordShape};

impl<'a> Codegen<'a> {
    /// The lowest bit of each lane that holds `letter`, which must be a constant.
    pub fn lanes_with(&mut self, text: &Row, letter: &Operand) -> Option<Word> {
        let (RowStore::Lanes { word, item: item @ WordShape::Letter(_), len }, Operand::Known(letter)) =
            (&text.store, letter)
        else {
            return None;
        };
        (letter.len() == 1).then_some(())?;
        let Some(code) = item.encode(letter) else { return Some(self.bits_like(0, *word)) };
        let width = item.lane_width();
        let lowest: u128 = (0..len.bounds.high as u32).map(|lane| 1 << (lane * width)).sum();
        let everywhere = self.bits_like(lowest * code, *word);
        let differences = self.xor(*word, everywhere);
        let differs = (1..width).fold(differences, |differs, bit| {
            let higher = self.shifted(differences, -i64::from(bit));
            self.or(differs, higher)
        });
        let end = self.end_of_lanes(*word, *len, width);
        let used = self.plus_constant(end, -1);
        let used = self.masked(used, lowest);
        Some(self.combined(SetOp::Difference, used, differs))
    }

    fn end_of_lanes(&mut self, lanes: Word, len: Int, width: u32) -> Word {
        let bits = self.times(len.word, width.into());
        self.bit(bits, self.width(lanes))
    }

    /// Generates `body` for each piece of `text` between the lanes that `lanes_with` has found.
    pub fn each_between(&mut self, text: &Row, separators: Word, body: Visit<'_, 'a>) {
        let RowStore::Lanes { item, len, .. } = &text.store else { unreachable!("the separators were found in lanes") };
        let (end, start) = (self.end_of_lanes(separators, *len, item.lane_width()), self.variable_at(0));
        let (ends, bounds) = (self.or(separators, end), Bounds::new(0, len.bounds.high));
        self.each_place(ends, RowStore::span(len.bounds, item), &mut |this, place| {
            let width = this.constant(item.lane_width().into());
            let (first, end) = (Int { word: this.b.use_var(start), bounds }, this.quotient(place, width));
            this.update(start, |this, _| this.offset(end.word, 1));
            let count = this.unchecked(IntOp::Subtract, end, first);
            let piece = this.piece(text, first, count).expect("lanes can be cut anywhere");
            body(this, Operand::Row(piece));
        });
    }
}
