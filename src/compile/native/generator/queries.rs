//! Generates lookups in tables that may move between one lookup and the next.

use std::cell::UnsafeCell;
use std::mem::offset_of;
use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};

use super::codegen::{Codegen, Operand, Word, helper, try_helper};
use super::helpers::QuerySite;
use super::ints::{Bounds, Int};
use crate::language::builtins::{Role, games};
use crate::language::check::program::Expr;
use crate::language::value::GameSignature;
use crate::math::solve::published::Views;
use crate::math::solve::table::{BitView, CELL_BIAS, MAX_AXES, View};

impl Codegen<'_> {
    /// `extents` says of each axis how long it is, and whether the coordinate needs checking.
    pub(super) fn table_index(&mut self, point: &[Word], extents: &[(Word, bool)], outside: Block) -> Word {
        let mut index = self.word(0);
        for (&x, &(extent, check)) in point.iter().zip(extents) {
            if check {
                let inside = self.b.ins().icmp(IntCC::UnsignedLessThan, x, extent);
                self.jump_unless(inside, outside);
            }
            let row = self.b.ins().imul(index, extent);
            index = self.b.ins().iadd(row, x);
        }
        index
    }

    /// The index of a point in a box whose extents stand at `offset` in the views.
    fn index_in(&mut self, views: Word, offset: usize, point: &[Word], outside: Block) -> Word {
        let extents: Vec<_> = (0..point.len()).map(|axis| (self.load(views, offset + 8 * axis), true)).collect();
        self.table_index(point, &extents, outside)
    }

    fn value_in(&mut self, views: Word, point: &[Word], unknown: Block) -> Word {
        let view = Views::VALUES_OFFSET;
        let index = self.index_in(views, view + offset_of!(View, extents), point, unknown);
        let fields = [offset_of!(View, cells), offset_of!(View, shift), offset_of!(View, mask)];
        let [cells, shift, mask] = fields.map(|at| self.load(views, view + at));
        let bytes = self.b.ins().ishl(index, shift);
        let address = self.b.ins().iadd(cells, bytes);
        let word = self.b.ins().uload32(MemFlagsData::new().with_notrap(), address, 0);
        let (cell, bias) = (self.b.ins().band(word, mask), self.word(CELL_BIAS.into()));
        let unsolved = self.b.ins().icmp(IntCC::UnsignedLessThan, cell, bias);
        self.jump_if(unsolved, unknown);
        self.b.ins().isub(cell, bias)
    }

    /// Loads 1 for a loss, and 0 for a win.
    fn loss_in(&mut self, views: Word, point: &[Word], unknown: Block) -> Word {
        let view = Views::LOSSES_OFFSET;
        let index = self.index_in(views, view + offset_of!(BitView, extents), point, unknown);
        let [words, known] =
            [offset_of!(BitView, words), offset_of!(BitView, known)].map(|at| self.load(views, view + at));
        let is_known = self.b.ins().icmp(IntCC::UnsignedLessThan, index, known);
        self.jump_unless(is_known, unknown);
        let [six, one] = [6, 1].map(|n| self.word(n));
        let place = self.b.ins().ushr(index, six);
        let address = self.element(words, place);
        let word = self.load(address, 0);
        // A shift takes its amount modulo 64.
        let shifted = self.b.ins().ushr(word, index);
        self.b.ins().band(shifted, one)
    }

    /// The Grundy value of a Nim heap, or of a part in a game's one table; jumps to `slow` if it is not there.
    pub(super) fn quick_lookup(&mut self, game: &GameSignature, places: &[Operand], slow: Block) -> Option<Word> {
        if game.id == games::NIM {
            let heap = self.scalar(&places[0]).word;
            let negative = self.test(IntCC::SignedLessThan, heap, 0);
            self.jump_if(negative, slow);
            return Some(heap);
        }
        let shared = self.environment.shared_views(game.id)?;
        let views = self.address(Rc::as_ptr(&shared));
        self.pinned.push(Box::new(shared));
        let point: Vec<Word> = places.iter().map(|place| self.scalar(place).word).collect();
        Some(self.value_in(views, &point, slow))
    }

    /// Returns a `QuerySite` and the coordinates, if the part is always of one family that may have a table.
    fn site(&mut self, game: &GameSignature, arguments: &[Expr], places: &[Operand]) -> Option<(Word, Vec<Word>)> {
        let fixed = &self.environment.program().game(game.id).fixed;
        let fits =
            |(argument, &is_fixed): (&Expr, &bool)| if is_fixed { argument.closed } else { argument.ty.is_scalar() };
        let varying: Vec<&Operand> =
            places.iter().zip(fixed).filter(|(_, fixed)| !**fixed).map(|(place, _)| place).collect();
        if game.id == games::NIM || !arguments.iter().zip(fixed).all(fits) || !(1..=MAX_AXES).contains(&varying.len()) {
            return None;
        }
        let site = Rc::new(UnsafeCell::new(QuerySite::new(Rc::default())));
        let address = self.address(site.get());
        self.pinned.push(Box::new(site));
        Some((address, varying.into_iter().map(|place| self.scalar(place).word).collect()))
    }

    /// Generates `grundy`, `wins` or `loses` of one part, which is a load if the part is in a table.
    pub(super) fn query(
        &mut self,
        expr: &Expr,
        role: Role,
        part: &Expr,
        game: &GameSignature,
        arguments: &[Expr],
    ) -> Operand {
        let places = self.values(arguments);
        let (answer, slow, join) = (self.b.declare_var(I64), self.b.create_block(), self.b.create_block());
        let site = self.site(game, arguments, &places);
        let value = match &site {
            Some((site, point)) => {
                let views = self.load(*site, 0);
                if role != Role::Grundy {
                    let no_bit = self.b.create_block();
                    let (loss, wins) = (self.loss_in(views, point, no_bit), self.word((role == Role::Wins).into()));
                    let holds = self.b.ins().bxor(loss, wins);
                    self.b.def_var(answer, holds);
                    self.jump(join);
                    self.b.switch_to_block(no_bit);
                }
                Some(self.value_in(views, point, slow))
            }
            None => self.quick_lookup(game, &places, slow),
        };
        if let Some(mut value) = value {
            if role != Role::Grundy {
                let holds = self.test(if role == Role::Wins { IntCC::NotEqual } else { IntCC::Equal }, value, 0);
                value = self.b.ins().uextend(I64, holds);
            }
            self.b.def_var(answer, value);
            self.b.set_cold_block(slow);
        }
        self.jump(if value.is_some() { join } else { slow });
        self.b.switch_to_block(slow);
        let site = site.map_or_else(|| self.word(0), |(site, _)| site);
        let (node, part, arguments, out) =
            (self.address(expr), self.address(part), self.boxed_array(&places), self.scratch(1));
        try_helper!(self, query, node, part, arguments, site, out);
        let word = self.load(out, 0);
        self.b.def_var(answer, word);
        self.enter(join);
        let word = self.b.use_var(answer);
        if role == Role::Grundy { Operand::Int(Int { word, bounds: Bounds::NATURAL }) } else { Operand::Bool(word) }
    }
}
