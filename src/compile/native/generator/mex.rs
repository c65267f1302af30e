//! Generates the mex of one cell of a dense table, for the strategies that fill such tables in an order of their own.

use std::mem::offset_of;
use std::rc::Rc;

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_frontend::Variable;

use super::codegen::{Codegen, Word, helper};
use super::helpers::{MISSED, SUDDEN_WIN};
use super::ints::Int;
use super::loops::{ObservedLoop, Order, first_collection};
use super::operands::Operand;
use super::results::{Largest, PartSink, UNBOUNDED, Xor};
use super::{Exit, MexArgs, MexRules};
use crate::compile::words::Bounds;
use crate::language::builtins::games;
use crate::language::check::program::{Expr, Game};
use crate::language::value::{GameId, GameSignature};
use crate::math::solve::table::{CELL_BIAS, MAX_EXTENT, SUDDEN_WIN_CELL, View};

/// The table that a mex is for. Nothing that a mex calls can move it, so its layout is read once.
#[derive(Clone)]
pub(super) struct OwnTable {
    game: GameId,
    /// The words of each argument that no move changes.
    fixed: Vec<Option<Vec<Word>>>,
    mex_args: Word,
    cells: Word,
    shift: u32,
    /// Counts the moves, for `--stats`.
    moves: Variable,
    /// For each axis, the extent and the position's own coordinate.
    axes: Vec<(Word, Word)>,
}

impl Codegen<'_> {
    pub(super) fn mex(&mut self, game: &Game, shift: u32, rules: &MexRules, mex_args: Word) {
        let (view, mut axes) = (self.offset(mex_args, offset_of!(MexArgs, view)), Vec::new());
        for slot in game.varying() {
            let own = self.local(slot).cloned().expect("a parameter is bound");
            let (extent, word) = (self.load(view, offset_of!(View, extents) + 8 * axes.len()), self.scalar(&own).word);
            let is_inside = self.compared(IntCC::UnsignedLessThan, word, extent);
            self.leave_unless(is_inside, Exit::BadArgument);
            if let Operand::Int(_) = own {
                let own = Operand::Int(Int { word, bounds: Bounds::below(MAX_EXTENT as i64) });
                self.set_local(slot, own, &game.signature.parameters[slot].ty);
            }
            axes.push((extent, word));
        }
        let fixed = (0..game.fixed.len())
            .map(|slot| self.local(slot).filter(|_| game.fixed[slot]).map(Operand::words))
            .collect();
        let (cells, moves) = (self.load(view, offset_of!(View, cells)), self.variable_at(0));
        self.table = Some(OwnTable { game: game.signature.id, fixed, mex_args, cells, shift, moves, axes });
        let [stamps, stamp] =
            [offset_of!(MexArgs, stamps), offset_of!(MexArgs, stamp)].map(|at| self.load(mex_args, at));
        let (done, won, unusual) =
            (self.b.create_block(), self.exit_block(Exit::SuddenWin), self.exit_block(Exit::Declined));
        self.unless_ended(game, done);
        let places = match rules {
            MexRules::These(places) => &places[..],
            MexRules::Windowed(place) => {
                self.watched = first_collection(&game.moves[*place].clauses).map(ObservedLoop::Window);
                std::slice::from_ref(place)
            }
        };
        for rule in places.iter().map(|&place| &game.moves[place]) {
            self.for_each(&rule.clauses, &rule.result, Order::Written, &mut |this| {
                let (value, sudden) = (this.variable_at(0), this.b.create_block());
                if this.environment.counts_moves() {
                    this.update(moves, |this, moves| this.offset(moves, 1));
                }
                let xor = Xor { value, counts: None, sudden, won, unusual, only_zero: false };
                let largest = this.result(&rule.result, PartSink::Xor(xor));
                let value = this.b.use_var(value);
                if largest > 0 {
                    let count = this.load(mex_args, offset_of!(MexArgs, stamp_count));
                    let has_stamp = this.compared(IntCC::UnsignedLessThan, value, count);
                    this.jump_unless(has_stamp, sudden);
                }
                let address = this.add(stamps, value);
                this.store_bits(stamp, address, 8);
                this.enter(sudden);
            });
        }
        self.enter(done);
        let moves = self.b.use_var(moves);
        self.store(moves, mex_args, offset_of!(MexArgs, moves));
        self.leave(Exit::Done);
    }

    pub(super) fn tabled_part(&mut self, expr: &Expr, game: &GameSignature, operands: &[Operand], xor: Xor) -> Largest {
        if let Some(value) = self.own_lookup(game, operands, xor.sudden) {
            self.xor_in(value, xor);
            return 0;
        }
        let (slow, join) = (self.b.create_block(), self.b.create_block());
        match self.quick_lookup(game, operands, slow) {
            Some(value) => {
                self.b.set_cold_block(slow);
                self.xor_in(value, xor);
                self.jump(join);
            }
            None => self.jump(slow),
        }
        self.b.switch_to_block(slow);
        let (node, arguments) = (self.address(expr), self.boxed_array(operands));
        let peeked = helper!(self, peek_part, self.activation(), node, arguments);
        self.take_peeked(peeked, xor);
        self.enter(join);
        UNBOUNDED
    }

    pub(super) fn peek_position(&mut self, expr: &Expr, xor: Xor) {
        let position = self.value(expr);
        let position = self.boxed(&position);
        let peeked = helper!(self, peek_position, self.activation(), position);
        self.take_peeked(peeked, xor);
    }

    fn take_peeked(&mut self, peeked: Word, xor: Xor) {
        let [missed, sudden] = [MISSED, SUDDEN_WIN].map(|code| self.test(IntCC::Equal, peeked, code));
        self.leave_if(missed, Exit::MissedPart);
        self.jump_if(sudden, xor.sudden);
        self.xor_in(peeked, xor);
    }

    /// The Grundy value of a Nim heap, or of a part in a game's one table; jumps to `slow` if it is not there.
    fn quick_lookup(&mut self, game: &GameSignature, operands: &[Operand], slow: Block) -> Option<Word> {
        if game.id == games::NIM {
            let heap = self.with_naturals_checked(game, operands, slow);
            return Some(self.scalar(&heap[0]).word);
        }
        let shared = self.pin(self.environment.shared_views(game.id)?);
        let views = self.address(Rc::as_ptr(&*shared));
        let point: Vec<Word> = operands.iter().map(|operand| self.scalar(operand).word).collect();
        Some(self.value_in(views, &point, slow, slow))
    }

    /// Looks a part up in the mex's own table, if that is where it belongs.
    fn own_lookup(&mut self, game: &GameSignature, operands: &[Operand], sudden: Block) -> Option<Word> {
        let table = self.table.clone().filter(|table| table.game == game.id)?;
        let mut point = Vec::new();
        for (fixed, operand) in table.fixed.iter().zip(operands) {
            match fixed {
                None => point.push(self.scalar(operand)),
                // The words of a list of one int are that int, so the forms must be alike too.
                Some(own) if *own == operand.words() && !matches!(operand, Operand::Row(_) | Operand::Mask(_)) => {}
                Some(_) => return None,
            }
        }
        let missed = self.cold_block();
        let may_leave = |x: &Int, own: Word| x.bounds.low < 0 || !self.facts.is_at_most(x.word, own);
        let extents: Vec<_> =
            table.axes.iter().zip(&point).map(|(&(extent, own), x)| (extent, may_leave(x, own))).collect();
        let point: Vec<Word> = point.iter().map(|x| x.word).collect();
        let index = self.table_index(&point, &extents, missed);
        let address = self.element(table.cells, index, 1 << table.shift);
        let cell = self.load_bits(address, 8 << table.shift);
        let unsolved = self.test(IntCC::UnsignedLessThan, cell, CELL_BIAS.into());
        self.rarely(unsolved, |this| {
            let is_sudden = this.test(IntCC::Equal, cell, SUDDEN_WIN_CELL.into());
            this.jump_if(is_sudden, sudden);
            this.enter(missed);
            for (axis, &x) in point.iter().enumerate() {
                this.store(x, table.mex_args, offset_of!(MexArgs, missed) + 8 * axis);
            }
            if let Some(ObservedLoop::InWindow(counter)) = this.watched {
                let moves = this.b.use_var(table.moves);
                this.store(moves, table.mex_args, offset_of!(MexArgs, moves));
                this.store(counter, table.mex_args, offset_of!(MexArgs, missed_at));
            }
            this.leave(Exit::MissedPoint);
        });
        Some(self.plus_constant(cell, -i64::from(CELL_BIAS)))
    }
}
