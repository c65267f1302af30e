//! What sets, boards and subgraphs have in common as masks: members, operators and loops.

use cranelift_codegen::ir::condcodes::IntCC;

use super::{Applied, Item, Row, RowKind, RowStore, WordMask};
use crate::base::{IntOp, SetOp};
use crate::compile::native::code::Exit;
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::loops::{Each, Visit};
use crate::compile::native::generator::operands::Operand;
use crate::compile::words::{Bounds, MaskDomain, ones};
use crate::language::value::{Type, Value};

impl WordMask {
    pub fn set(word: Word, span: u32, domain: MaskDomain) -> WordMask {
        WordMask { word, span, domain, rectangle: None, is_list: false }
    }

    pub fn with(&self, word: Word) -> WordMask {
        WordMask { word, ..self.clone() }
    }

    /// Whether a `for` can run over the value.
    pub fn has_members(&self) -> bool {
        !matches!(self.domain, MaskDomain::Lights(_) | MaskDomain::Pebbles(_))
    }

    /// The member that a bit stands for.
    pub fn member_at(&self, place: u32) -> Value {
        match self.domain {
            MaskDomain::Cells { stride } | MaskDomain::Board { stride } => {
                Value::Pair((place / stride).into(), (place % stride).into())
            }
            _ => Value::Int((place / self.pitch()).into()),
        }
    }

    fn pitch(&self) -> u32 {
        if let MaskDomain::Naturals { pitch } = self.domain { pitch } else { 1 }
    }

    /// A domain and a span that hold two masks of one type.
    pub(super) fn common_domain(a: &WordMask, b: &WordMask) -> Option<(MaskDomain, u32)> {
        MaskDomain::common([a, b].map(|mask| (&mask.domain, mask.span))).filter(|_| a.is_list == b.is_list)
    }
}

impl<'a> Codegen<'a> {
    pub fn mask(&mut self, operand: &Operand) -> Option<WordMask> {
        match operand {
            Operand::Mask(mask) => Some(mask.clone()),
            Operand::Known(value) => {
                let (domain, span) = MaskDomain::of(value)?;
                let word = self.bits(domain.mask_of(value)?, span);
                let rectangle =
                    if let Value::Board(board) = value { Some(<[usize; 2]>::from(board.size())) } else { None };
                let rectangle = rectangle.map(|sides| sides.map(|side| self.constant(side as i64)));
                Some(WordMask { rectangle, ..WordMask::set(word, span, domain) })
            }
            _ => None,
        }
    }

    /// The same members in a domain of the same kind. Those that have no place there are lost.
    pub(super) fn in_domain(&mut self, mask: &WordMask, domain: &MaskDomain, span: u32) -> WordMask {
        let word = match (mask.domain.stride(), domain.stride()) {
            (Some(own), Some(stride)) if own != stride => {
                let (wide, mut word) = (self.resized(mask.word, mask.span.max(span)), self.bits(0, span));
                for row in 0..mask.span.div_ceil(own).min(span.div_ceil(stride)) {
                    let cells = self.masked(wide, ones(own.min(stride)) << (row * own));
                    let moved = self.shifted(cells, i64::from(row * stride) - i64::from(row * own));
                    let moved = self.resized(moved, span);
                    word = self.or(word, moved);
                }
                word
            }
            _ => self.resized(mask.word, span),
        };
        WordMask { word, span, domain: domain.clone(), ..mask.clone() }
    }

    pub(super) fn aligned_masks(&mut self, left: &Operand, right: &Operand) -> Option<[WordMask; 2]> {
        let (a, b) = (self.mask(left)?, self.mask(right)?);
        let (domain, span) = WordMask::common_domain(&a, &b)?;
        Some([a, b].map(|mask| self.in_domain(&mask, &domain, span)))
    }

    /// The place of a member in a mask like this one, and the conditions under which it has one.
    fn place_of(&mut self, member: &Operand, like: &WordMask) -> Option<(Word, Vec<Word>)> {
        let (place, limits) = match (like.domain.stride(), member) {
            (Some(stride), Operand::Tuple(_)) => {
                let [row, col] = self.pair(member);
                let whole = [like.span / stride, stride].map(|side| self.constant(side.into()));
                let ([rows, cols], start) = (like.rectangle.unwrap_or(whole), self.times(row.word, stride.into()));
                (self.add(start, col.word), vec![(row, rows), (col, cols)])
            }
            (None, Operand::Int(n)) if like.has_members() => {
                let count = self.constant(like.span.div_ceil(like.pitch()).into());
                (self.times(n.word, like.pitch().into()), vec![(*n, count)])
            }
            _ => return None,
        };
        let condition = |(n, count): (Int, Int)| {
            (!self.is_below(n, count)).then(|| self.compared(IntCC::UnsignedLessThan, n.word, count.word))
        };
        Some((place, limits.into_iter().filter_map(condition).collect()))
    }

    /// The bit of a member in a mask like this one, or 0 if it has no place there.
    pub(super) fn bit_of(&mut self, member: &Operand, like: &WordMask) -> Option<Word> {
        let (place, conditions) = self.place_of(member, like)?;
        let Some(inside) = conditions.into_iter().reduce(|a, b| self.and(a, b)) else {
            return Some(self.bit(place, like.span));
        };
        let inside = self.resized(inside, like.span);
        Some(self.shl(inside, place))
    }

    /// The bits of those members of a collection that have a place in a mask like this one.
    fn bits_of(&mut self, collection: &Operand, like: &WordMask) -> Option<Word> {
        let is_alike = |other: &WordMask| {
            other.pitch() == like.pitch() && other.domain.stride().is_some() == like.domain.stride().is_some()
        };
        if let Some(other) = self.mask(collection).filter(is_alike) {
            let word = self.in_domain(&other, &like.domain, like.span).word;
            return Some(self.masked(word, ones(like.span)));
        }
        let row = self.row(collection).filter(|row| row.len_bounds().high <= 1 << 10)?;
        row.item().or((row.len_bounds().high == 0).then_some(Item::Bool))?;
        self.gathered_bits(like, &mut |this, add| this.each_stored(&row, &mut |this, _, member| add(this, member)))
    }

    /// The same for members that are generated one by one.
    pub fn gathered_bits(&mut self, like: &WordMask, each: Each<'_, 'a>) -> Option<Word> {
        let (none, mut has_places) = (self.bits(0, like.span), true);
        let bits = self.variable(none);
        each(self, &mut |this, member| match this.bit_of(&member, like) {
            Some(bit) => this.update(bits, |this, bits| this.or(bits, bit)),
            None => has_places = false,
        });
        has_places.then(|| self.b.use_var(bits))
    }

    /// Whether `op` on this mask gives nothing that has no place in it.
    pub fn stays_inside(op: SetOp, mask: &WordMask) -> bool {
        mask.rectangle.is_some() || matches!(op, SetOp::Difference | SetOp::Intersection)
    }

    pub(super) fn combine(&mut self, call: Applied, op: SetOp) -> Option<WordMask> {
        let (left, right) = (call.operand(0)?, call.operand(1)?);
        let mask = self.mask(left)?;
        if !Self::stays_inside(op, &mask) {
            let [a, b] = self.aligned_masks(left, right)?;
            return Some(a.with(self.combined(op, a.word, b.word)));
        }
        let mut others = self.bits_of(right, &mask)?;
        if let (SetOp::Union | SetOp::Symmetric, Some(_)) = (op, self.mask(right)) {
            let rectangle = self.whole_rectangle(&mask)?;
            others = self.and(others, rectangle);
        }
        Some(mask.with(self.combined(op, mask.word, others)))
    }

    pub(super) fn subset(&mut self, call: Applied) -> Option<Word> {
        let [a, b] = self.aligned_masks(call.operand(0)?, call.operand(1)?)?;
        let outside = self.combined(SetOp::Difference, a.word, b.word);
        Some(self.is_zero(outside))
    }

    pub fn mask_len(&mut self, mask: &WordMask) -> Int {
        Int { word: self.popcount(mask.word), bounds: Bounds::new(0, mask.span.div_ceil(mask.pitch()).into()) }
    }

    /// The set of a collection's members.
    pub(super) fn set_of(&mut self, call: Applied) -> Option<WordMask> {
        let collection = call.operand(0)?;
        if let Some(mask) = self.mask(collection).as_ref().and_then(set_of_members) {
            return Some(mask);
        }
        let row = self.list(collection).filter(|row| row.len_bounds().high <= 1 << 10)?;
        let like = match row.item()? {
            Item::Int(bounds) if bounds.is_within(Bounds::below(128)) => (MaskDomain::NATURALS, bounds.high as u32 + 1),
            Item::Tuple(cell)
                if let [Item::Int(rows), Item::Int(cols)] = cell[..]
                    && rows.hull(cols).is_within(Bounds::below(128))
                    && let span @ ..=128 = (rows.high + 1) * (cols.high + 1) =>
            {
                (MaskDomain::Cells { stride: cols.high as u32 + 1 }, span as u32)
            }
            _ => self.bet_on_set(&call.expr.ty)?,
        };
        Some(self.gathered_set(like, &mut |this, add| this.each_stored(&row, &mut |this, _, member| add(this, member))))
    }

    /// The domain and the span in which a word solver expects the members of a new set.
    pub fn bet_on_set(&self, ty: &Type) -> Option<(MaskDomain, u32)> {
        match (ty.item()?, self.bets().set_span) {
            (_, 0) => None,
            (Type::Int, span) => Some((MaskDomain::NATURALS, span)),
            (Type::Tuple(fields), span) if fields[..] == [Type::Int, Type::Int] => {
                Some((MaskDomain::Cells { stride: span.isqrt() }, span.isqrt().pow(2)))
            }
            _ => None,
        }
    }

    /// The set of members that are generated one by one. A member with no place loses the solver's bet.
    pub fn gathered_set(&mut self, (domain, span): (MaskDomain, u32), each: Each<'_, 'a>) -> WordMask {
        let (none, mut needed) = (self.bits(0, span), 0);
        let (bits, like) = (self.variable(none), WordMask::set(none, span, domain));
        each(self, &mut |this, member| {
            let member = if let MaskDomain::NATURALS = like.domain {
                Operand::Int(this.scalar(&member))
            } else {
                Operand::Tuple(this.pair(&member).map(Operand::Int).into())
            };
            let (place, conditions) = this.place_of(&member, &like).expect("the member has the domain's form");
            conditions.into_iter().for_each(|inside| this.leave_unless(inside, Exit::WideSet));
            let bit = this.bit(place, span);
            this.update(bits, |this, bits| this.or(bits, bit));
            let highest = if let Operand::Int(n) = member { n.bounds.high } else { i64::MAX };
            needed = needed.max(highest.clamp(0, i64::from(span) - 1) as u32 + 1);
        });
        let word = self.b.use_var(bits);
        WordMask { word: self.resized(word, needed), span: needed, ..like }
    }

    /// Generates `body` for the place of each bit that is set, from the lowest up.
    pub(super) fn each_place(&mut self, word: Word, span: u32, body: &mut dyn FnMut(&mut Self, Int)) {
        let (rest, [head, done]) = (self.variable(word), [(); 2].map(|()| self.b.create_block()));
        self.jump_unless(word, done);
        self.enter(head);
        let bits = self.b.use_var(rest);
        let (place, later) = (self.lowest_place(bits), self.without_lowest(bits));
        self.b.def_var(rest, later);
        self.repeated_up_to(span.into(), |this| body(this, Int { word: place, bounds: Bounds::below(span) }));
        self.jump_if(later, head);
        self.enter(done);
    }

    pub fn each_in_mask(&mut self, mask: &WordMask, body: Visit<'_, 'a>) {
        self.each_place(mask.word, mask.span, &mut |this, place| {
            let divisor = this.constant(mask.domain.stride().unwrap_or(mask.pitch()).into());
            let first = this.quotient(place, divisor);
            let Some(stride) = mask.domain.stride() else { return body(this, Operand::Int(first)) };
            let start = this.unchecked(IntOp::Multiply, first, divisor);
            let col = Int { word: this.sub(place.word, start.word), bounds: Bounds::below(stride) };
            body(this, Operand::Tuple(vec![Operand::Int(first), Operand::Int(col)]));
        });
    }

    pub(super) fn members_of_mask(&mut self, mask: &WordMask) -> Option<Row> {
        let item = match mask.domain.stride() {
            Some(stride) => {
                Item::Tuple([mask.span.div_ceil(stride), stride].map(|side| Item::Int(Bounds::below(side))).into())
            }
            None => Item::Int(Bounds::below(mask.span)),
        };
        let len = mask.has_members().then(|| self.mask_len(mask))?;
        let (data, len) = self.new_array(len, &item)?;
        let next = self.variable(data);
        self.each_in_mask(mask, &mut |this, member| {
            this.update(next, |this, address| {
                this.store_item(&member, address);
                this.offset(address, item.bytes())
            });
        });
        Some(Row { kind: RowKind::List, store: RowStore::Array { data, item, len, known: None } })
    }
}

/// The set with the same members as a mask, where that has the same bits.
pub fn set_of_members(mask: &WordMask) -> Option<WordMask> {
    let domain = match mask.domain {
        MaskDomain::NATURALS | MaskDomain::Vertices(_) => MaskDomain::NATURALS,
        MaskDomain::Cells { stride } | MaskDomain::Board { stride } => MaskDomain::Cells { stride },
        _ => return None,
    };
    Some(WordMask::set(mask.word, mask.span, domain))
}
