//! The built-ins on lights and pebbles, whose masks hold a small counter for each light or vertex.

use cranelift_codegen::ir::condcodes::IntCC;

use super::{Applied, Row, RowKind, RowStore, WordMask};
use crate::base::IntOp;
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::loops::Visit;
use crate::compile::native::generator::operands::Operand;
use crate::compile::words::{Bounds, MAX_LANE_BITS, MaskDomain, WordShape, counter_width, ones};
use crate::math::graph::Index;
use crate::math::pebbles::PebbleBoard;

/// A wiring may have any number of buttons, but only so many are put into a table.
const MAX_BUTTONS: usize = 1 << 12;

/// The counters of a mask with these counts.
fn counters(mask: &WordMask, counts: impl IntoIterator<Item = u32>) -> u128 {
    let width = counter_width(&mask.domain);
    counts.into_iter().zip(0..).fold(0, |all, (count, place)| all | u128::from(count) << (place * width))
}

/// The lowest bit of each of these counters.
fn units(mask: &WordMask, places: impl IntoIterator<Item = usize>) -> u128 {
    places.into_iter().fold(0, |all, place| all | 1 << (place as u32 * counter_width(&mask.domain)))
}

fn count(mask: &WordMask) -> usize {
    (mask.span / counter_width(&mask.domain)) as usize
}

impl<'a> Codegen<'a> {
    /// The list of the places whose counters differ from those in `other`.
    fn differing(&mut self, mask: &WordMask, other: u128) -> WordMask {
        let (other, pitch) = (self.bits(other, mask.span), counter_width(&mask.domain));
        let difference = self.xor(mask.word, other);
        let any_bit = (1..pitch).fold(difference, |any, bit| {
            let lowered = self.shifted(difference, -i64::from(bit));
            self.or(any, lowered)
        });
        let word = self.masked(any_bit, units(mask, 0..count(mask)));
        WordMask { is_list: true, ..WordMask::set(word, mask.span, MaskDomain::Naturals { pitch }) }
    }

    pub(super) fn lit(&mut self, lights: &WordMask) -> WordMask {
        self.differing(lights, 0)
    }

    pub(super) fn counts(&mut self, mask: &WordMask) -> Option<Row> {
        let (item, len) = (
            WordShape::Int(Bounds::new(0, ones(counter_width(&mask.domain)) as i64)),
            self.constant(count(mask) as i64),
        );
        let word = (mask.span <= MAX_LANE_BITS).then(|| self.resized(mask.word, RowStore::span(len.bounds, &item)))?;
        Some(Row { kind: RowKind::List, store: RowStore::Lanes { word, item, len } })
    }

    pub(super) fn is_solved(&mut self, lights: &WordMask) -> Option<Word> {
        let MaskDomain::Lights(wiring) = &lights.domain else { return None };
        let goal = self.bits(counters(lights, wiring.goal_values().iter()), lights.span);
        Some(self.compared(IntCC::Equal, lights.word, goal))
    }

    /// Generates `press`, or `toggle` if the change is not `by_button`.
    pub(super) fn press(&mut self, call: Applied, by_button: bool) -> Option<WordMask> {
        let lights = self.mask(call.operand(0)?)?;
        let MaskDomain::Lights(wiring) = &lights.domain else { return None };
        // The built-in itself refuses a locked button.
        if by_button && !wiring.locked.is_empty() {
            return None;
        }
        let choices = Some(if by_button { wiring.buttons() } else { wiring.lights }).filter(|&n| n <= MAX_BUTTONS)?;
        let (chosen, limit) = match (call.operand(1)?, wiring.layout()) {
            (Operand::Int(number), _) => (*number, self.constant(choices as i64)),
            (cell @ Operand::Tuple(_), Some(layout)) if layout.places.is_none() => {
                let ([row, col], [rows, cols]) =
                    (self.pair(cell), [layout.rows, layout.cols].map(|n| self.constant(n as i64)));
                let (row, col) = (self.checked_index(call, row, rows), self.checked_index(call, col, cols));
                let start = self.unchecked(IntOp::Multiply, row, cols);
                (self.unchecked(IntOp::Add, start, col), self.constant(choices as i64))
            }
            _ => return None,
        };
        let chosen = self.checked_index(call, chosen, limit);
        let reach = |choice: usize| units(&lights, if by_button { wiring.reach(choice) } else { vec![choice] });
        let change = self.mask_at((0..choices).map(reach), chosen.word, lights.span);
        if wiring.states == 2 {
            return Some(lights.with(self.xor(lights.word, change)));
        }
        let raised = lights.with(self.add(lights.word, change));
        let kept = self.differing(&raised, counters(&lights, vec![wiring.states; wiring.lights])).word;
        let beyond = self.shifted(kept, counter_width(&lights.domain).into());
        let whole_counters = self.sub(beyond, kept);
        Some(lights.with(self.and(raised.word, whole_counters)))
    }

    pub(super) fn drops(&mut self, pebbles: &WordMask) -> Option<WordMask> {
        Some(self.differing(pebbles, counters(pebbles, table_of(pebbles)?.capacity.iter().copied())))
    }

    fn hop_targets(&mut self, pebbles: &WordMask, table: &PebbleBoard, from: Int) -> Word {
        let targets = |from: usize| units(pebbles, table.successors.of(from as Index).iter().map(|&to| to as usize));
        self.mask_at((0..table.len()).map(targets), from.word, pebbles.span)
    }

    pub fn each_hop(&mut self, pebbles: &WordMask, body: Visit<'_, 'a>) {
        let (table, room) = table_of(pebbles).zip(self.drops(pebbles)).expect("only pebbles hop");
        let occupied = self.differing(pebbles, 0);
        self.each_in_mask(&occupied, &mut |this, from| {
            let vertex = this.scalar(&from);
            let targets = this.hop_targets(pebbles, table, vertex);
            let open = room.with(this.and(targets, room.word));
            this.each_in_mask(&open, &mut |this, to| body(this, Operand::Tuple(vec![from.clone(), to])));
        });
    }

    /// Takes a pebble from the vertex that one argument names, and puts one on the vertex of another.
    pub(super) fn move_pebble(&mut self, call: Applied, from: Option<usize>, to: Option<usize>) -> Option<WordMask> {
        let pebbles = self.mask(call.operand(0)?)?;
        let (table, mut room, mut word) = (table_of(&pebbles)?, self.drops(&pebbles)?.word, pebbles.word);
        let unit_among = |this: &mut Self, argument: usize, allowed: Word| {
            let (vertex, count) = (this.scalar(call.operand(argument)?), this.constant(table.len() as i64));
            let vertex = this.checked_index(call, vertex, count);
            let place = this.times(vertex.word, counter_width(&pebbles.domain).into());
            let unit = this.bit(place, pebbles.span);
            let common = this.and(unit, allowed);
            let is_refused = this.is_zero(common);
            this.refuse_call(is_refused, call);
            Some((vertex, unit))
        };
        if let Some(from) = from {
            let occupied = self.differing(&pebbles, 0).word;
            let (vertex, unit) = unit_among(self, from, occupied)?;
            let targets = self.hop_targets(&pebbles, table, vertex);
            (word, room) = (self.sub(word, unit), self.and(room, targets));
        }
        if let Some(to) = to {
            let (_, unit) = unit_among(self, to, room)?;
            word = self.add(word, unit);
        }
        Some(pebbles.with(word))
    }
}

fn table_of(pebbles: &WordMask) -> Option<&PebbleBoard> {
    if let MaskDomain::Pebbles(table) = &pebbles.domain { Some(table) } else { None }
}
