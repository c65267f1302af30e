//! Turns operands into the codes of their shapes, and back. It is the twin of `WordShape::encode` and
//! `WordShape::decode`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::{Row, RowKind, RowStore, WordMask};
use crate::base::Mask as Alphabet;
use crate::compile::native::generator::codegen::{Codegen, Word, helper};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::operands::Operand;
use crate::compile::words::{Bounds, KeyLayout, MaskDomain, WordShape, ones};

const NO_LETTER: u8 = u8::MAX;

/// Where code goes with a value that does not fit its shape. There is no such block if every value does.
#[derive(Default)]
pub struct Misfit(pub Option<Block>);

impl Codegen<'_> {
    fn misfit_block(&mut self, misfit: &mut Misfit) -> Block {
        *misfit.0.get_or_insert_with(|| self.cold_block())
    }

    fn misfit_if(&mut self, condition: Word, misfit: &mut Misfit) {
        let block = self.misfit_block(misfit);
        self.jump_if(condition, block);
    }

    pub fn never_fits(&mut self, bits: u32, misfit: &mut Misfit) -> Word {
        let block = self.misfit_block(misfit);
        self.jump_away(block);
        self.bits(0, bits)
    }

    /// The limbs of a key.
    pub fn pack_arguments(&mut self, arguments: &[Operand], layout: &KeyLayout, misfit: &mut Misfit) -> Vec<Word> {
        let mut limbs = Vec::new();
        arguments
            .iter()
            .zip(&layout.parameters)
            .for_each(|(argument, shape)| self.pack_axes(argument, shape, misfit, &mut limbs));
        limbs
    }

    fn pack_axes(&mut self, operand: &Operand, shape: &WordShape, misfit: &mut Misfit, limbs: &mut Vec<Word>) {
        if let WordShape::Tuple(shapes) = shape {
            for (field, shape) in self.fields_for(operand, shapes).iter().zip(shapes) {
                self.pack_axes(field, shape, misfit, limbs);
            }
        } else {
            let code = self.pack(operand, shape, misfit);
            limbs.extend(self.halves(code).into_iter().take(shape.bits().div_ceil(64) as usize));
        }
    }

    fn fields_for(&mut self, tuple: &Operand, shapes: &[WordShape]) -> Vec<Operand> {
        shapes.iter().enumerate().map(|(index, shape)| self.field(tuple, index, &shape.unboxed_type())).collect()
    }

    pub fn unpack_arguments(&mut self, mut limbs: &[Word], layout: &KeyLayout) -> Vec<Operand> {
        layout.parameters.iter().map(|shape| self.unpack_axes(&mut limbs, shape)).collect()
    }

    fn unpack_axes(&mut self, limbs: &mut &[Word], shape: &WordShape) -> Operand {
        if let WordShape::Tuple(shapes) = shape {
            return Operand::Tuple(shapes.iter().map(|shape| self.unpack_axes(limbs, shape)).collect());
        }
        let code = self.joined_halves(limbs.split_off(..shape.bits().div_ceil(64) as usize).unwrap_or_default());
        self.unpack(code, shape)
    }

    pub fn pack(&mut self, operand: &Operand, shape: &WordShape, misfit: &mut Misfit) -> Word {
        let bits = shape.bits();
        let code = match (operand, shape) {
            (_, WordShape::Letter(letters)) => {
                let letter = self.scalar(operand);
                Some(self.pack_letter(letter, *letters, misfit))
            }
            _ if let Some(value) = self.value_if_known(operand) => Some(match shape.encode(&value) {
                Some(code) => self.bits(code, bits),
                None => self.never_fits(bits, misfit),
            }),
            (_, WordShape::Int(bounds)) => {
                let n = self.scalar(operand);
                Some(self.pack_int(n, *bounds, misfit))
            }
            (_, WordShape::Bool) => Some(self.scalar(operand).word),
            (_, WordShape::Constant(value)) => {
                let constant = self.known(value);
                let same = self.equal(operand, &constant);
                let block = self.misfit_block(misfit);
                self.jump_unless(same, block);
                Some(self.word(0))
            }
            (_, WordShape::Tuple(shapes)) => {
                let fields = self.fields_for(operand, shapes);
                let codes =
                    fields.iter().zip(shapes).map(|(field, shape)| (self.pack(field, shape, misfit), shape.bits()));
                let codes = codes.collect();
                Some(self.side_by_side(codes, bits))
            }
            (Operand::Row(_) | Operand::Mask(_), WordShape::Lanes { item, len }) => {
                self.row(operand).map(|row| self.pack_row(&row, item, *len, bits, misfit))
            }
            (Operand::Mask(mask), WordShape::Mask { domain, span, rectangle }) => {
                self.pack_mask(mask, domain, *span, misfit).map(|word| {
                    let mut codes = vec![(word, *span)];
                    for (side, bounds) in mask.rectangle.iter().flatten().zip(rectangle) {
                        codes.push((self.pack_int(*side, *bounds, misfit), WordShape::Int(*bounds).bits()));
                    }
                    self.side_by_side(codes, bits)
                })
            }
            _ => None,
        };
        let code = code.unwrap_or_else(|| {
            let (shape, value, out) = (self.address_of_pinned(shape.clone()), self.boxed(operand), self.scratch(2));
            let (fits, block) = (helper!(self, encode, shape, value, out), self.misfit_block(misfit));
            self.jump_unless(fits, block);
            let halves = [0, 8].map(|at| self.load(out, at));
            self.joined_halves(&halves)
        });
        self.resized(code, bits)
    }

    /// Joins codes of so many bits each, the first lowest.
    fn side_by_side(&mut self, codes: Vec<(Word, u32)>, bits: u32) -> Word {
        let (mut all, mut start) = (self.bits(0, bits), 0);
        for (code, own_bits) in codes.into_iter().filter(|&(_, bits)| bits > 0) {
            let code = self.resized(code, bits);
            let placed = self.shifted(code, start);
            (all, start) = (self.or(all, placed), start + i64::from(own_bits));
        }
        all
    }

    fn pack_int(&mut self, n: Int, bounds: Bounds, misfit: &mut Misfit) -> Word {
        let code = self.plus_constant(n.word, bounds.low.wrapping_neg());
        if !n.bounds.is_within(bounds) {
            let outside = self.test(IntCC::UnsignedGreaterThan, code, bounds.reach() as i64);
            self.misfit_if(outside, misfit);
        }
        code
    }

    fn pack_letter(&mut self, letter: Int, letters: Alphabet, misfit: &mut Misfit) -> Word {
        let code = |letter: i64| letters.ones().position(|own| own as i64 == letter);
        if let Some(letter) = letter.bounds.constant() {
            return if let Some(code) = code(letter) { self.word(code as i64) } else { self.never_fits(0, misfit) };
        }
        let index = self.pack_int(letter, Bounds::below(128), misfit);
        let table =
            self.constant_table((0..128).map(|letter| code(letter).map_or(NO_LETTER, |code| code as u8)).collect());
        let address = self.add(table, index);
        let code = self.load_bits(address, 8);
        let is_foreign = self.test(IntCC::Equal, code, NO_LETTER.into());
        self.misfit_if(is_foreign, misfit);
        code
    }

    fn pack_row(&mut self, row: &Row, item: &WordShape, lens: Bounds, bits: u32, misfit: &mut Misfit) -> Word {
        let (len, width) = (self.row_len(row), i64::from(item.lane_width()));
        if len.bounds.low > lens.high || len.bounds.high < lens.low {
            return self.never_fits(bits, misfit);
        }
        self.pack_int(len, lens, misfit);
        let lanes = match &row.store {
            RowStore::Lanes { word, item: own, .. } if own == item => self.resized(*word, bits),
            _ => {
                let none = self.bits(0, bits);
                let lanes = self.variable(none);
                self.each_stored(row, &mut |this, index, member| {
                    let (code, start) = (this.pack(&member, item, misfit), this.times(index.word, width));
                    let code = this.resized(code, bits);
                    let placed = this.shl(code, start);
                    this.update(lanes, |this, lanes| this.or(lanes, placed));
                });
                self.b.use_var(lanes)
            }
        };
        if lens.constant().is_some() {
            return lanes;
        }
        let end = self.times(len.word, width);
        let end = self.bit(end, bits);
        self.or(lanes, end)
    }

    fn pack_mask(&mut self, mask: &WordMask, domain: &MaskDomain, span: u32, misfit: &mut Misfit) -> Option<Word> {
        let allowed = match (mask.domain.stride(), domain.stride()) {
            (Some(own), Some(stride)) => {
                let row = |row: u32| ones(own.min(stride)).checked_shl(row * own).unwrap_or(0);
                (0..span / stride).map(row).fold(0, |all, row| all | row)
            }
            _ if mask.domain == *domain => ones(span),
            _ => return None,
        };
        // The cells of a board lie in its rectangle, which is checked by itself.
        if ones(mask.span) & !allowed != 0 && mask.rectangle.is_none() {
            let outside = self.masked(mask.word, !allowed);
            self.misfit_if(outside, misfit);
        }
        Some(self.in_domain(mask, domain, span).word)
    }

    /// `code` must have no bit beyond those of the shape.
    pub fn unpack(&mut self, code: Word, shape: &WordShape) -> Operand {
        let (mut start, all_bits) = (0, shape.bits());
        let mut next = |this: &mut Self, bits: u32| {
            let rest = this.shifted(code, -i64::from(start));
            let rest = this.resized(rest, bits);
            start += bits;
            if start < all_bits { this.masked(rest, ones(bits)) } else { rest }
        };
        match shape {
            WordShape::Letter(letters) => Operand::Int(self.unpack_letter(code, *letters)),
            _ if let Some(value) = shape.only_value() => self.known(&value),
            WordShape::Constant(_) | WordShape::Bool => Operand::Bool(code),
            WordShape::Int(bounds) => Operand::Int(Int { word: self.plus_constant(code, bounds.low), bounds: *bounds }),
            WordShape::Tuple(shapes) => {
                let field = |shape: &WordShape| {
                    let code = next(self, shape.bits());
                    self.unpack(code, shape)
                };
                Operand::Tuple(shapes.iter().map(field).collect())
            }
            WordShape::Lanes { item, len: lens } => {
                let (word, len) = match lens.constant() {
                    Some(len) => (code, self.constant(len)),
                    None => self.without_end(code, item.lane_width(), *lens),
                };
                let store = RowStore::Lanes {
                    word: self.resized(word, RowStore::span(*lens, item)),
                    item: WordShape::clone(item),
                    len,
                };
                Operand::Row(Row { kind: if shape.is_text() { RowKind::Text } else { RowKind::List }, store })
            }
            WordShape::Mask { domain, span, rectangle } => {
                let word = next(self, *span);
                let rectangle = matches!(domain, MaskDomain::Board { .. }).then(|| {
                    rectangle.map(|side| {
                        let code = next(self, WordShape::Int(side).bits());
                        let side = self.unpack(code, &WordShape::Int(side));
                        self.scalar(&side)
                    })
                });
                Operand::Mask(WordMask { rectangle, ..WordMask::set(word, *span, domain.clone()) })
            }
        }
    }

    fn unpack_letter(&mut self, code: Word, letters: Alphabet) -> Int {
        let letters: Vec<i64> = letters.ones().map(|letter| letter as i64).collect();
        let word = match letters[..] {
            [] => return self.constant(0),
            [only] => return self.constant(only),
            _ if letters.len() <= 8 => {
                let (bytes, start) =
                    (self.word(letters.iter().rfold(0, |all, letter| all << 8 | letter)), self.times(code, 8));
                let rest = self.shr(bytes, start);
                self.masked(rest, 127)
            }
            _ => {
                let table =
                    self.constant_table((0..128).map(|code| letters.get(code).map_or(0, |&n| n as u8)).collect());
                let address = self.add(table, code);
                self.load_bits(address, 8)
            }
        };
        Int { word, bounds: Bounds::new(letters[0], letters[letters.len() - 1]) }
    }

    /// Takes away the 1 that follows lanes of varying number, and counts them.
    fn without_end(&mut self, code: Word, width: u32, lens: Bounds) -> (Word, Int) {
        let (zeros, top) = (self.b.ins().clz(code), self.word(i64::from(self.width(code)) - 1));
        let zeros = self.resized(zeros, 64);
        let place = Int { word: self.sub(top, zeros), bounds: Bounds::below(128) };
        let (end, width) = (self.bit(place.word, self.width(code)), self.constant(width.into()));
        (self.xor(code, end), Int { bounds: lens, ..self.quotient(place, width) })
    }
}
