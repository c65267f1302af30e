//! Generates a game's rules. A move's result is taken apart as it is written, so no position
//! is ever built for it.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};
use cranelift_frontend::Variable;

use super::codegen::{Codegen, Operand, Word, helper, try_helper};
use super::helpers::PEEK_MISSED;
use super::ints::{Bounds, Int};
use super::loops::{ObservedLoop, first_collection};
use super::{Exit, MexArgs, MexRules};
use crate::base::with_stack;
use crate::language::builtins::Role;
use crate::language::builtins::folds::Fold;
use crate::language::check::program::{Expr, Game, Kind};
use crate::language::value::{GameId, GameSignature};
use crate::math::solve::table::{CELL_BIAS, MAX_EXTENT, SUDDEN_WIN_CELL, View};

/// The table that a mex is for. Nothing that a mex calls can move it, so its layout is read once.
#[derive(Clone)]
pub(super) struct OwnTable {
    game: GameId,
    fixed: Vec<bool>,
    cells: Word,
    shift: u32,
    /// Counts the moves, for `--stats`.
    moves: Variable,
    /// For each axis, the extent and the position's own coordinate.
    axes: Vec<(Word, Word)>,
}

/// Where the parts of a result go.
#[derive(Clone, Copy)]
enum PartSink {
    /// Each goes to the runtime this many times.
    Runtime { copies: Int },
    /// Their values are joined into `value`, if `counts` is all ones. An option with a sudden win jumps to `skip`.
    Xor { value: Variable, counts: Option<Word>, skip: Block },
}

impl Codegen<'_> {
    /// Checks the natural parameters, and narrows their bounds.
    fn begin_game(&mut self, game: &Game) {
        for (slot, parameter) in game.signature.parameters.iter().enumerate() {
            if let (Some(Operand::Int(int)), true) = (&mut self.locals[slot], parameter.natural) {
                int.bounds.low = 0;
                let word = int.word;
                let is_natural = self.test(IntCC::SignedGreaterThanOrEqual, word, 0);
                self.leave_unless(is_natural, Exit::BadArgument);
            }
        }
    }

    fn unless_ended(&mut self, game: &Game, ended: Block) {
        game.ends.iter().for_each(|condition| self.require(condition, false, ended));
    }

    pub(super) fn moves(&mut self, game: &Game) {
        let done = self.b.create_block();
        self.begin_game(game);
        self.unless_ended(game, done);
        for rule in &game.moves {
            self.for_each(&rule.clauses, &mut |this| {
                if let Kind::Part(game, arguments) = &*rule.result.kind {
                    let places = this.values(arguments);
                    let (node, arguments) = (this.address(&rule.result), this.boxed_array(&places));
                    if game.admits_all() {
                        let [id, len] = [game.id.index(), places.len()].map(|n| this.word(n as i64));
                        try_helper!(this, add_sure_option, node, id, arguments, len);
                    } else {
                        try_helper!(this, add_option, node, arguments);
                    }
                    return;
                }
                let copies = this.constant(1);
                this.result(&rule.result, PartSink::Runtime { copies });
                let node = this.address(&rule.result);
                try_helper!(this, end_option, node);
            });
        }
        self.enter(done);
        self.leave(Exit::Done);
    }

    pub(super) fn reduce(&mut self, game: &Game, exact_only: bool) {
        self.begin_game(game);
        let copies = Int { word: self.load(self.call_args, 0), bounds: Bounds::NATURAL };
        for rule in game.reduces.iter().filter(|rule| rule.exact || !exact_only) {
            self.for_each(&rule.clauses, &mut |this| {
                this.result(&rule.result, PartSink::Runtime { copies });
                this.leave(Exit::Done);
                this.enter_dead_code();
            });
        }
        self.leave(Exit::Declined);
    }

    pub(super) fn mex(&mut self, game: &Game, shift: u32, rules: &MexRules) {
        self.begin_game(game);
        let view = self.offset(self.call_args, offset_of!(MexArgs, view));
        let mut axes = Vec::new();
        for slot in game.varying() {
            if let Some(Operand::Int(int)) = &mut self.locals[slot] {
                int.bounds = Bounds::new(0, MAX_EXTENT as i64 - 1);
            }
            let own = self.locals[slot].clone().expect("a parameter is bound");
            let (extent, own) = (self.load(view, offset_of!(View, extents) + 8 * axes.len()), self.scalar(&own).word);
            let is_inside = self.b.ins().icmp(IntCC::UnsignedLessThan, own, extent);
            self.leave_unless(is_inside, Exit::BadArgument);
            axes.push((extent, own));
        }
        let (cells, moves) = (self.load(view, offset_of!(View, cells)), self.b.declare_var(I64));
        self.table = Some(OwnTable { game: game.signature.id, fixed: game.fixed.clone(), cells, shift, moves, axes });
        let [stamps, stamp] =
            [offset_of!(MexArgs, stamps), offset_of!(MexArgs, stamp)].map(|at| self.load(self.call_args, at));
        let (zero, done) = (self.word(0), self.b.create_block());
        self.b.def_var(moves, zero);
        self.unless_ended(game, done);
        let places = match rules {
            MexRules::These(places) => &places[..],
            MexRules::Windowed(place) => {
                self.watched = first_collection(&game.moves[*place].clauses).map(ObservedLoop::Window);
                std::slice::from_ref(place)
            }
        };
        for rule in places.iter().map(|&place| &game.moves[place]) {
            self.for_each(&rule.clauses, &mut |this| {
                let (value, skip) = (this.b.declare_var(I64), this.b.create_block());
                this.b.def_var(value, zero);
                if this.environment.counts_moves() {
                    let counted = this.b.use_var(moves);
                    let counted = this.offset(counted, 1);
                    this.b.def_var(moves, counted);
                }
                let all_own = this.result(&rule.result, PartSink::Xor { value, counts: None, skip });
                let value = this.b.use_var(value);
                if !all_own {
                    let count = this.load(this.call_args, offset_of!(MexArgs, stamp_count));
                    let has_stamp = this.b.ins().icmp(IntCC::UnsignedLessThan, value, count);
                    this.jump_unless(has_stamp, skip);
                }
                let address = this.b.ins().iadd(stamps, value);
                this.b.ins().istore8(MemFlagsData::trusted(), stamp, address, 0);
                this.enter(skip);
            });
        }
        self.enter(done);
        let moves = self.b.use_var(moves);
        self.store(moves, self.call_args, offset_of!(MexArgs, moves));
        self.leave(Exit::Done);
    }

    /// Sends each part of a position to the sink. Returns true if every part is in the mex's own table.
    fn result(&mut self, expr: &Expr, sink: PartSink) -> bool {
        with_stack(|| match (&*expr.kind, expr.role()) {
            (Kind::Part(game, arguments), _) => self.part(expr, game, arguments, sink),
            (_, Some((Role::Zero, _))) => true,
            (_, Some((Role::Win, _))) if matches!(sink, PartSink::Xor { .. }) => {
                self.leave(Exit::SuddenWin);
                self.enter_dead_code();
                true
            }
            (_, Some((Role::Sum, terms))) => self.result(terms[0], sink) & self.result(terms[1], sink),
            (_, Some((Role::Copies, operands))) => self.copies(expr, operands[0], operands[1], sink),
            (Kind::If(condition, then, otherwise), _) => {
                let (other, join) = (self.b.create_block(), self.b.create_block());
                self.require(condition, true, other);
                let own = self.result(then, sink);
                self.jump(join);
                self.b.switch_to_block(other);
                let own = self.result(otherwise, sink) & own;
                self.enter(join);
                own
            }
            (Kind::Let(pattern, value, body), _) => {
                let place = self.value(value);
                self.bind(pattern, place, &value.ty, None);
                self.result(body, sink)
            }
            (Kind::Loop { fold: Fold::SumPositions, clauses, item, .. }, _) => {
                let mut own = true;
                self.for_each(clauses, &mut |this| own = this.result(item, sink));
                own
            }
            (Kind::Call(id, arguments), _)
                if let Some(own) = self.inlined(*id, arguments, |this, body| this.result(body, sink)) =>
            {
                own
            }
            _ => self.whole(expr, sink),
        })
    }

    /// Builds the position, where the result cannot be taken apart as it is written.
    fn whole(&mut self, expr: &Expr, sink: PartSink) -> bool {
        let position = self.value(expr);
        let (position, node) = (self.boxed(&position), self.address(expr));
        match sink {
            PartSink::Runtime { copies } => drop(try_helper!(self, add_position, node, position, copies.word)),
            PartSink::Xor { .. } => {
                let peeked = helper!(self, peek_position, self.activation, position);
                self.take_peeked(peeked, sink);
            }
        }
        false
    }

    fn copies(&mut self, expr: &Expr, count: &Expr, position: &Expr, sink: PartSink) -> bool {
        let PartSink::Xor { value, counts, skip } = sink else { return self.whole(expr, sink) };
        let count = self.int(count);
        // The general path knows what no copies, a negative count, and a count near overflow come to.
        let (one, declined) = (self.word(1), self.exit_block(Exit::Declined));
        let fewer = self.b.ins().isub(count.word, one);
        let unusual =
            self.test(IntCC::UnsignedGreaterThanOrEqual, fewer, if counts.is_some() { 1 << 10 } else { 1 << 40 });
        self.jump_if(unusual, declined);
        let odd = self.b.ins().band(count.word, one);
        let odd = self.b.ins().ineg(odd);
        let counts = Some(counts.map_or(odd, |outer| self.b.ins().band(outer, odd)));
        self.result(position, PartSink::Xor { value, counts, skip })
    }

    fn part(&mut self, expr: &Expr, game: &GameSignature, arguments: &[Expr], sink: PartSink) -> bool {
        let places = self.values(arguments);
        let PartSink::Xor { skip, .. } = sink else {
            let PartSink::Runtime { copies } = sink else { unreachable!("there are two sinks") };
            let (node, arguments) = (self.address(expr), self.boxed_array(&places));
            try_helper!(self, add_part, node, arguments, copies.word);
            return false;
        };
        if let Some(value) = self.own_lookup(game, &places, skip) {
            self.take(value, sink);
            return true;
        }
        let (slow, join) = (self.b.create_block(), self.b.create_block());
        match self.quick_lookup(game, &places, slow) {
            Some(value) => {
                self.b.set_cold_block(slow);
                self.take(value, sink);
                self.jump(join);
            }
            None => self.jump(slow),
        }
        self.b.switch_to_block(slow);
        let (node, arguments) = (self.address(expr), self.boxed_array(&places));
        let peeked = helper!(self, peek_part, self.activation, node, arguments);
        self.take_peeked(peeked, sink);
        self.enter(join);
        false
    }

    fn take(&mut self, part: Word, sink: PartSink) {
        if let PartSink::Xor { value, counts, .. } = sink {
            let (so_far, part) = (self.b.use_var(value), counts.map_or(part, |counts| self.b.ins().band(part, counts)));
            let sum = self.b.ins().bxor(so_far, part);
            self.b.def_var(value, sum);
        }
    }

    fn take_peeked(&mut self, peeked: Word, sink: PartSink) {
        if let PartSink::Xor { skip, .. } = sink {
            let found = self.test(IntCC::NotEqual, peeked, PEEK_MISSED);
            self.leave_unless(found, Exit::MissedPart);
            let sudden = self.test(IntCC::SignedLessThan, peeked, 0);
            self.jump_if(sudden, skip);
            self.take(peeked, sink);
        }
    }

    /// Looks a part up in the mex's own table, if that is where it belongs.
    fn own_lookup(&mut self, game: &GameSignature, places: &[Operand], skip: Block) -> Option<Word> {
        let table = self.table.clone().filter(|table| table.game == game.id)?;
        let mut point = Vec::new();
        for (slot, place) in places.iter().enumerate() {
            match table.fixed[slot] {
                false => point.push(self.scalar(place)),
                true if self.is_parameter(slot, place) => {}
                true => return None,
            }
        }
        let missed = self.cold_block();
        let may_leave = |x: &Int, own: Word| x.bounds.low < 0 || !self.is_at_most(x.word, own);
        let extents: Vec<_> =
            table.axes.iter().zip(&point).map(|(&(extent, own), x)| (extent, may_leave(x, own))).collect();
        let point: Vec<Word> = point.iter().map(|x| x.word).collect();
        let index = self.table_index(&point, &extents, missed);
        let shift = self.word(table.shift.into());
        let bytes = self.b.ins().ishl(index, shift);
        let (address, flags) = (self.b.ins().iadd(table.cells, bytes), MemFlagsData::trusted());
        let cell = match table.shift {
            0 => self.b.ins().uload8(I64, flags, address, 0),
            1 => self.b.ins().uload16(I64, flags, address, 0),
            _ => self.b.ins().uload32(flags, address, 0),
        };
        let unsolved = self.test(IntCC::UnsignedLessThan, cell, CELL_BIAS.into());
        self.rarely(unsolved, |this| {
            let sudden = this.test(IntCC::Equal, cell, SUDDEN_WIN_CELL.into());
            this.jump_if(sudden, skip);
            this.enter(missed);
            for (axis, &x) in point.iter().enumerate() {
                this.store(x, this.call_args, offset_of!(MexArgs, missed) + 8 * axis);
            }
            if let Some(ObservedLoop::InWindow(counter)) = this.watched {
                let moves = this.b.use_var(table.moves);
                this.store(moves, this.call_args, offset_of!(MexArgs, moves));
                this.store(counter, this.call_args, offset_of!(MexArgs, missed_at));
            }
            this.leave(Exit::MissedPoint);
        });
        let bias = self.word(CELL_BIAS.into());
        Some(self.b.ins().isub(cell, bias))
    }

    /// Whether `place` is the unit's own argument for `slot`, which an inlined function may have been handed.
    fn is_parameter(&self, slot: usize, place: &Operand) -> bool {
        fn same(a: &Operand, b: &Operand) -> bool {
            match (a, b) {
                (Operand::Int(Int { word: a, .. }), Operand::Int(Int { word: b, .. }))
                | (Operand::Bool(a), Operand::Bool(b))
                | (Operand::Boxed(a, _), Operand::Boxed(b, _)) => a == b,
                (Operand::Tuple(a), Operand::Tuple(b)) => a.iter().zip(b).all(|(a, b)| same(a, b)),
                _ => false,
            }
        }
        same(&self.parameters[slot], place)
    }
}
