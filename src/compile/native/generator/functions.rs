//! Generates the bodies of functions, in which a last call to the function itself is a loop.

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_frontend::Variable;

use super::Exit;
use super::codegen::{Codegen, Word, helper, try_helper};
use super::operands::{Boxed, Operand};
use crate::base::with_stack;
use crate::compile::ir::{LastUses, Lowered, fixed_parameters};
use crate::language::check::program::{Expr, Function, FunctionId, Kind};
use crate::language::eval::MAX_TAIL_CALLS;

/// One way in which the body of a function ends.
pub(super) enum BodyEnd<'e> {
    Value(Operand),
    Call { expr: &'e Expr, id: FunctionId, operands: Vec<Operand> },
}

/// Where a loop keeps an argument from one round to the next.
enum Carried {
    Fixed(Operand),
    Words(Vec<Variable>),
    Slot(Word),
}

impl<'a> Codegen<'a> {
    /// Generates `end` for each way in which `body` can end. It must end its block.
    pub(super) fn each_ending<'e>(&mut self, body: &'e Expr, end: &mut dyn FnMut(&mut Self, BodyEnd<'e>)) {
        let other = self.b.create_block();
        with_stack(|| match &*body.kind {
            _ if body.last_calls().is_empty() || self.is_worth_hoisting(body) => {
                let operand = self.value(body);
                end(self, BodyEnd::Value(operand));
            }
            Kind::If(condition, then, otherwise) => {
                self.require(condition, true, other);
                self.assuming(condition, true, |this| this.each_ending(then, end));
                self.b.switch_to_block(other);
                self.assuming(condition, false, |this| this.each_ending(otherwise, end));
            }
            Kind::And(first, last) | Kind::Or(first, last) => {
                let goes_on = matches!(*body.kind, Kind::And(..));
                self.require(first, goes_on, other);
                self.assuming(first, goes_on, |this| this.each_ending(last, end));
                self.b.switch_to_block(other);
                let decided = Operand::Bool(self.word((!goes_on).into()));
                end(self, BodyEnd::Value(decided));
            }
            Kind::Let(pattern, value, rest) => {
                let operand = self.value(value);
                self.bind(pattern, operand, &value.ty, None);
                self.each_ending(rest, end);
            }
            Kind::Call(id, arguments) => {
                let operands = self.arguments(arguments);
                end(self, BodyEnd::Call { expr: body, id: *id, operands });
            }
            _ => unreachable!("only these end in a call"),
        });
    }

    /// Counts a tail call, and starts the next round unless there have been too many or the work must stop.
    pub(super) fn next_round(&mut self, call: &Expr, rounds: Variable, head: Block) {
        self.update(rounds, |this, rounds| this.offset(rounds, 1));
        let rounds = self.b.use_var(rounds);
        let is_endless = self.test(IntCC::UnsignedGreaterThan, rounds, MAX_TAIL_CALLS as i64);
        self.rarely(is_endless, |this| {
            if this.solver.is_some() {
                return this.leave(Exit::EndlessCalls);
            }
            let node = this.address(call);
            helper!(this, endless_calls, this.activation(), node);
            this.leave(Exit::Stopped);
        });
        self.poll(call);
        self.jump(head);
    }

    pub(super) fn function(
        &mut self,
        own: FunctionId,
        function: &Lowered<Function>,
        operands: Vec<Operand>,
        out: Word,
    ) {
        (self.repeats, self.slots) = (!operands.is_empty(), function.slots);
        let loops = !function.is_memoised && function.body.last_calls().contains(&own);
        let fixed = if loops { fixed_parameters(own, function) } else { vec![true; operands.len()] };
        let carry = |(slot, operand): (usize, Operand)| match &function.parameters[slot] {
            _ if fixed[slot] => Carried::Fixed(operand),
            ty if ty.is_flat() => {
                Carried::Words(self.flat_words(&operand, ty).into_iter().map(|word| self.variable(word)).collect())
            }
            _ => Carried::Slot(self.moved_to_new_slot(&operand)),
        };
        let carried: Vec<Carried> = operands.into_iter().enumerate().map(carry).collect();
        let (rounds, head) = (self.variable_at(0), self.b.create_block());
        let bind = |this: &mut Self, in_loop: bool| {
            for (slot, (carried, ty)) in carried.iter().zip(&function.parameters).enumerate() {
                let operand = match (carried, in_loop) {
                    (Carried::Fixed(operand), false) => operand.clone(),
                    (Carried::Slot(pointer), true) => this.unbox_result(*pointer, ty),
                    (Carried::Words(variables), true) => {
                        let mut variables = variables.iter();
                        this.flat(ty, &mut |this| this.b.use_var(*variables.next().expect("each word has a variable")))
                    }
                    _ => continue,
                };
                this.set_local(slot, operand, ty);
            }
        };
        bind(self, false);
        self.enter(head);
        self.last_uses = loops.then(|| LastUses::of(function));
        let round = |this: &mut Self| {
            bind(this, true);
            this.each_ending(&function.body, &mut |this, ending| match ending {
                BodyEnd::Call { expr, id, operands } if loops && id == own => {
                    this.carry(function, &carried, &operands);
                    this.next_round(expr, rounds, head);
                }
                BodyEnd::Call { expr, id, operands }
                    if function.passes_on_to(this.environment.program().function(id)) =>
                {
                    let (node, arguments) = (this.address(expr), this.boxed_array(&operands));
                    try_helper!(this, pass_on, node, arguments);
                    this.leave(Exit::Done);
                }
                BodyEnd::Call { expr, id, operands } => {
                    let result = this.call(expr, id, &operands);
                    this.give(&result, out);
                }
                BodyEnd::Value(result) => this.give(&result, out),
            });
            this.enter_dead_code();
        };
        if loops {
            self.repeated_up_to(MAX_TAIL_CALLS, round)
        } else {
            round(self)
        }
        self.leave(Exit::Done);
    }

    fn give(&mut self, result: &Operand, out: Word) {
        self.move_to(result, out);
        self.leave(Exit::Done);
    }

    /// Writes a value to a slot, and takes it away from where it was if nothing else will read it there.
    fn move_to(&mut self, operand: &Operand, slot: Word) {
        let pointer = self.boxed(operand);
        match operand {
            Operand::Boxed(Boxed { is_owned: true, .. }) | Operand::Row(_) | Operand::Mask(_) => {
                helper!(self, take, pointer, slot)
            }
            _ => helper!(self, copy, pointer, slot),
        };
    }

    fn moved_to_new_slot(&mut self, operand: &Operand) -> Word {
        let slot = self.value_slot();
        self.move_to(operand, slot);
        slot
    }

    /// The new arguments may point into the old ones, so all are read before any is written.
    fn carry(&mut self, function: &Function, carried: &[Carried], operands: &[Operand]) {
        let (mut words, mut moves) = (Vec::new(), Vec::new());
        for ((carried, operand), ty) in carried.iter().zip(operands).zip(&function.parameters) {
            match (carried, operand) {
                (Carried::Fixed(_), _) => {}
                (Carried::Words(variables), _) => {
                    words.extend(variables.iter().copied().zip(self.flat_words(operand, ty)))
                }
                (Carried::Slot(slot), Operand::Boxed(Boxed { pointer, is_owned: true, .. })) if slot == pointer => {}
                (Carried::Slot(slot), _) => moves.push((self.moved_to_new_slot(operand), *slot)),
            }
        }
        words.into_iter().for_each(|(variable, word)| self.b.def_var(variable, word));
        moves.into_iter().for_each(|(new, slot)| _ = helper!(self, take, new, slot));
    }
}
