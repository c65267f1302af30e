//! Generates the units that the engine enters with `Value`s: functions, the rules of a game, and the cases of a
//! command.

use cranelift_codegen::ir::Block;

use super::codegen::{Codegen, Word, try_helper};
use super::ints::Int;
use super::loops::{ObservedLoop, Order, first_collection};
use super::operands::Operand;
use super::results::PartSink;
use super::{Exit, Unit};
use crate::compile::ir::{Cases, Inlining, lower_cases, lower_function, lower_game};
use crate::compile::words::Bounds;
use crate::language::check::program::{Clause, Game, Kind};
use crate::language::value::Type;

impl Codegen<'_> {
    pub(super) fn unit(&mut self, unit: &Unit, arguments: Word, call_args: Word) {
        self.call_args = Some(call_args);
        match unit {
            Unit::Function { id, function, constants } => {
                let function = self.pin(lower_function(function, constants, self.environment));
                let operands = self.load_arguments(arguments, function.parameters.iter());
                self.function(*id, &function, operands, call_args);
            }
            Unit::Cases { clauses, bound } => {
                let cases = self.pin(lower_cases(clauses, bound, self.environment));
                self.cases(&cases);
            }
            Unit::Moves(game) | Unit::Reduce { game, .. } | Unit::Mex { game, .. } => {
                let game = self.pin(lower_game(game, &[], Inlining::Small, self.environment));
                let operands =
                    self.load_arguments(arguments, game.signature.parameters.iter().map(|parameter| &parameter.ty));
                let refused = self.exit_block(Exit::BadArgument);
                let operands = self.with_naturals_checked(&game.signature, &operands, refused);
                self.bind_parameters(&game, operands);
                match unit {
                    Unit::Reduce { exact_only, .. } => self.reduce(&game, *exact_only, call_args),
                    Unit::Mex { shift, rules, .. } => self.mex(&game, *shift, rules, call_args),
                    _ => self.moves(&game),
                }
            }
        }
    }

    fn load_arguments<'t>(&mut self, arguments: Word, types: impl Iterator<Item = &'t Type>) -> Vec<Operand> {
        let load = |(slot, ty)| {
            let pointer = self.load(arguments, slot * size_of::<usize>());
            let operand = self.unbox(pointer, ty);
            self.require_tag(pointer, &operand);
            operand
        };
        types.enumerate().map(load).collect()
    }

    pub(super) fn bind_parameters(&mut self, game: &Game, operands: Vec<Operand>) {
        self.slots = game.slots;
        for (slot, (operand, parameter)) in operands.into_iter().zip(&game.signature.parameters).enumerate() {
            self.set_local(slot, operand, &parameter.ty);
        }
    }

    pub(super) fn unless_ended(&mut self, game: &Game, ended: Block) {
        game.ends.iter().for_each(|condition| self.require(condition, false, ended));
    }

    fn cases(&mut self, Cases { clauses, variables, slots }: &Cases) {
        (self.watched, self.repeats, self.slots) =
            (first_collection(clauses).map(ObservedLoop::Progress), false, *slots);
        // The visits take far longer than the loops, so unrolling would gain nothing.
        self.budget = 0;
        let Some(last) = clauses.last().map(Clause::expr) else {
            unreachable!("cases are only compiled once they have looped")
        };
        self.for_each(clauses, last, Order::Written, &mut |this| {
            let variable = |kind: &Kind| match kind {
                Kind::Constant(value) => Some(this.known(value)),
                Kind::Local(slot) => this.local(*slot).cloned(),
                _ => None,
            };
            let operands: Vec<Operand> = variables.iter().filter_map(variable).collect();
            let (locals, len) = (this.boxed_array(&operands), this.word(operands.len() as i64));
            try_helper!(this, visit_case, locals, len);
        });
        self.leave(Exit::Done);
    }

    fn moves(&mut self, game: &Game) {
        let done = self.b.create_block();
        self.unless_ended(game, done);
        for rule in &game.moves {
            self.for_each(&rule.clauses, &rule.result, Order::Written, &mut |this| {
                let node = this.address(&rule.result);
                if let Kind::Part(_, arguments) = &*rule.result.kind {
                    let operands = this.values(arguments);
                    let arguments = this.boxed_array(&operands);
                    try_helper!(this, add_option, node, arguments);
                } else {
                    let copies = this.constant(1);
                    this.result(&rule.result, PartSink::Runtime { copies });
                    try_helper!(this, end_option, node);
                }
            });
        }
        self.enter(done);
        self.leave(Exit::Done);
    }

    fn reduce(&mut self, game: &Game, exact_only: bool, call_args: Word) {
        let copies = Int { word: self.load(call_args, 0), bounds: Bounds::NATURAL };
        for rule in game.reduces.iter().filter(|rule| rule.exact || !exact_only) {
            self.for_each(&rule.clauses, &rule.result, Order::Written, &mut |this| {
                this.result(&rule.result, PartSink::Runtime { copies });
                this.leave(Exit::Done);
                this.enter_dead_code();
            });
        }
        self.leave(Exit::Declined);
    }
}
