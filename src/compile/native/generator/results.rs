//! Takes a position apart as it is written, so that none is ever built for a move or a question.

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;

use super::CompileError;
use super::codegen::{Codegen, Word, try_helper};
use super::ints::Int;
use super::loops::Order;
use super::operands::Operand;
use crate::base::with_stack;
use crate::compile::words::Bounds;
use crate::language::builtins::Role;
use crate::language::builtins::folds::Fold;
use crate::language::check::program::{Expr, Kind};
use crate::language::value::{Ending, GameSignature, Parameter, Value};

/// Where the parts of a position go.
#[derive(Clone, Copy)]
pub(super) enum PartSink {
    /// Each goes to the runtime this many times.
    Runtime {
        copies: Int,
    },
    Xor(Xor),
    /// There are no copies of them, but they must still be positions.
    Dropped {
        unusual: Block,
    },
}

/// Joins the values of the parts.
#[derive(Clone, Copy)]
pub(super) struct Xor {
    pub value: Variable,
    /// If this is given, it is all ones for an odd number of copies and 0 for an even one.
    pub counts: Option<Word>,
    /// A part with a move that wins at once jumps here.
    pub sudden: Block,
    /// `win` itself jumps here.
    pub won: Block,
    /// Whatever only the general path can judge jumps here.
    pub unusual: Block,
    /// Any value above 0 may stand for any other.
    pub only_zero: bool,
}

/// No part has a value above this, and nor has their xor. It is 0 for the parts in the table of a mex.
pub(super) type Largest = u64;
pub(super) const UNBOUNDED: Largest = u64::MAX;

impl PartSink {
    fn in_sum(self) -> PartSink {
        if let PartSink::Xor(xor) = self { PartSink::Xor(Xor { only_zero: false, ..xor }) } else { self }
    }
}

impl Codegen<'_> {
    /// Sends each part of a position to the sink.
    pub(super) fn result(&mut self, expr: &Expr, sink: PartSink) -> Largest {
        with_stack(|| match (&*expr.kind, expr.role(), sink) {
            (Kind::Part(game, arguments), ..) => self.written_part(expr, game, arguments, sink),
            (_, Some((Role::Zero, _)), _) => 0,
            (_, Some((Role::Win, _)), PartSink::Xor(xor)) => {
                self.jump_away(xor.won);
                0
            }
            (_, Some((Role::Sum, terms)), _) => {
                self.result(terms[0], sink.in_sum()) | self.result(terms[1], sink.in_sum())
            }
            (_, Some((Role::Copies, operands)), PartSink::Xor(xor)) => self.copies(operands[0], operands[1], xor),
            (Kind::If(condition, then, otherwise), ..) => {
                let (other, join) = (self.b.create_block(), self.b.create_block());
                self.require(condition, true, other);
                let branches = [(true, then, other), (false, otherwise, join)].map(|(holds, branch, next)| {
                    let largest = self.assuming(condition, holds, |this| this.result(branch, sink));
                    self.jump(join);
                    self.b.switch_to_block(next);
                    largest
                });
                branches[0] | branches[1]
            }
            (Kind::Let(pattern, value, body), ..) => {
                let operand = self.value(value);
                self.bind(pattern, operand, &value.ty, None);
                self.result(body, sink)
            }
            (Kind::Loop { fold: Fold::SumPositions, clauses, item, .. }, ..) => {
                let mut largest = 0;
                self.for_each(clauses, item, Order::Any, &mut |this| largest |= this.result(item, sink.in_sum()));
                largest
            }
            (Kind::Constant(Value::Position(position)), _, PartSink::Xor(xor))
                if self.solver.is_some() && position.ending == Ending::Normal && position.part_count() <= 8 =>
            {
                let parts = position.runs().iter().flat_map(|run| std::iter::repeat_n(&run.part, run.copies as usize));
                parts.fold(0, |largest, part| {
                    let operands: Vec<Operand> = part.arguments.iter().map(|argument| self.known(argument)).collect();
                    largest | self.solved_part(expr, &part.game, &operands, Xor { only_zero: false, ..xor })
                })
            }
            _ => self.whole(expr, sink),
        })
    }

    /// Builds the position, where the result cannot be taken apart as it is written.
    fn whole(&mut self, expr: &Expr, sink: PartSink) -> Largest {
        match sink {
            PartSink::Runtime { copies } => {
                let position = self.value(expr);
                let (position, node) = (self.boxed(&position), self.address(expr));
                try_helper!(self, add_position, node, position, copies.word);
            }
            PartSink::Xor(xor) if self.table.is_some() => self.peek_position(expr, xor),
            PartSink::Xor(Xor { unusual, .. }) | PartSink::Dropped { unusual } => {
                self.jump_away(unusual);
                if self.solver.is_some() && matches!(sink, PartSink::Xor(_)) {
                    self.refusal = Some(CompileError::BuiltPosition(expr.span));
                }
            }
        }
        UNBOUNDED
    }

    fn copies(&mut self, count: &Expr, position: &Expr, xor: Xor) -> Largest {
        let (count, [none, done]) = (self.int(count), [(); 2].map(|()| self.b.create_block()));
        self.jump_unless(count.word, none);
        self.aside(none, |this| {
            this.result(position, PartSink::Dropped { unusual: xor.unusual });
            this.jump(done);
        });
        // The general path knows what a negative count and a count near overflow come to.
        let unusual =
            self.test(IntCC::UnsignedGreaterThan, count.word, if xor.counts.is_some() { 1 << 10 } else { 1 << 40 });
        self.jump_if(unusual, xor.unusual);
        let odd = self.masked(count.word, 1);
        let odd = self.b.ins().ineg(odd);
        let counts = Some(xor.counts.map_or(odd, |outer| self.and(outer, odd)));
        let largest = self.result(position, PartSink::Xor(Xor { counts, only_zero: false, ..xor }));
        self.enter(done);
        largest
    }

    fn written_part(&mut self, expr: &Expr, game: &Arc<GameSignature>, arguments: &[Expr], sink: PartSink) -> Largest {
        if let (PartSink::Xor(xor), None, None) = (sink, &self.table, &self.solver) {
            let ask = |this: &mut Self| {
                let operands = this.values(arguments);
                Operand::Int(this.asked_part(expr, game, &operands, xor))
            };
            let value = if self.is_steady_part(expr) { ask(self) } else { self.kept_in_loop(arguments, ask) };
            let value = self.scalar(&value);
            self.xor_in(value.word, xor);
            return UNBOUNDED;
        }
        let operands = self.values(arguments);
        match sink {
            PartSink::Runtime { copies } => {
                let (node, arguments) = (self.address(expr), self.boxed_array(&operands));
                try_helper!(self, add_part, node, arguments, copies.word);
            }
            PartSink::Dropped { unusual } if game.validate.is_some() => self.jump_away(unusual),
            PartSink::Dropped { unusual } => _ = self.with_naturals_checked(game, &operands, unusual),
            PartSink::Xor(xor) if self.table.is_some() => return self.tabled_part(expr, game, &operands, xor),
            PartSink::Xor(xor) => return self.solved_part(expr, game, &operands, xor),
        }
        UNBOUNDED
    }

    /// Jumps to `refused` if a natural is below 0, and gives the arguments with the bounds that they then have.
    pub(super) fn with_naturals_checked(
        &mut self,
        game: &GameSignature,
        operands: &[Operand],
        refused: Block,
    ) -> Vec<Operand> {
        let checked = |(parameter, operand): (&Parameter, &Operand)| match operand {
            Operand::Int(n) if parameter.natural && n.bounds.low < 0 => {
                let is_negative = self.test(IntCC::SignedLessThan, n.word, 0);
                self.jump_if(is_negative, refused);
                Operand::Int(Int { bounds: n.bounds.narrowed(Bounds::NATURAL), ..*n })
            }
            _ => operand.clone(),
        };
        game.parameters.iter().zip(operands).map(checked).collect()
    }

    pub(super) fn xor_in(&mut self, part: Word, Xor { value, counts, .. }: Xor) {
        let part = counts.map_or(part, |counts| self.and(part, counts));
        self.update(value, |this, so_far| this.xor(so_far, part));
    }
}
