//! Generates questions to the solver, and calls of functions. Each place in the code remembers the table that has held
//! its answers, and looks there first. That table may move between one lookup and the next.

use std::cell::UnsafeCell;
use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::condcodes::IntCC;

use super::Exit;
use super::codegen::{Codegen, Word, helper, try_helper};
use super::forms::Applied;
use super::helpers::{MISSED, QuerySite, SUDDEN_WIN};
use super::ints::Int;
use super::operands::Operand;
use super::results::{PartSink, Xor};
use crate::base::with_stack;
use crate::compile::native::AskedRange;
use crate::compile::words::Bounds;
use crate::language::builtins::folds::Fold;
use crate::language::builtins::{Role, games};
use crate::language::check::program::{Expr, FunctionId, Kind};
use crate::language::value::{GameSignature, Type};
use crate::math::solve::published::Views;
use crate::math::solve::table::{BitView, CELL_BIAS, MAX_AXES, View};

/// A question is generated twice, for the usual case and for the others, so nested ones would multiply.
const MAX_NESTED_QUERIES: usize = 3;

impl Codegen<'_> {
    /// `extents` says of each axis how long it is, and whether the coordinate needs checking.
    pub(super) fn table_index(&mut self, point: &[Word], extents: &[(Word, bool)], outside: Block) -> Word {
        let mut index = self.word(0);
        for (&x, &(extent, check)) in point.iter().zip(extents) {
            if check {
                let inside = self.compared(IntCC::UnsignedLessThan, x, extent);
                self.jump_unless(inside, outside);
            }
            let row = self.mul(index, extent);
            index = self.add(row, x);
        }
        index
    }

    /// The index of a point in a box whose extents stand at `offset` in the views.
    fn index_in(&mut self, views: Word, offset: usize, point: &[Word], outside: Block) -> Word {
        let extents: Vec<_> = (0..point.len()).map(|axis| (self.load(views, offset + 8 * axis), true)).collect();
        self.table_index(point, &extents, outside)
    }

    pub(super) fn value_in(&mut self, views: Word, point: &[Word], outside: Block, unknown: Block) -> Word {
        let view = Views::VALUES_OFFSET;
        let index = self.index_in(views, view + offset_of!(View, extents), point, outside);
        let fields = [offset_of!(View, cells), offset_of!(View, shift), offset_of!(View, mask)];
        let [cells, shift, mask] = fields.map(|at| self.load(views, view + at));
        let bytes = self.shl(index, shift);
        let address = self.add(cells, bytes);
        let word = self.load_bits(address, 32);
        let cell = self.and(word, mask);
        let unsolved = self.test(IntCC::UnsignedLessThan, cell, CELL_BIAS.into());
        self.jump_if(unsolved, unknown);
        self.plus_constant(cell, -i64::from(CELL_BIAS))
    }

    /// Loads 0 for a loss, and 1 for a win.
    fn outcome_in(&mut self, views: Word, point: &[Word], unknown: Block) -> Word {
        let view = Views::LOSSES_OFFSET;
        let index = self.index_in(views, view + offset_of!(BitView, extents), point, unknown);
        let [words, known] =
            [offset_of!(BitView, words), offset_of!(BitView, known)].map(|at| self.load(views, view + at));
        let is_known = self.compared(IntCC::UnsignedLessThan, index, known);
        self.jump_unless(is_known, unknown);
        let place = self.shifted(index, -6);
        let address = self.element(words, place, 8);
        let (word, one) = (self.load(address, 0), self.word(1));
        // A shift takes its amount modulo 64.
        let is_lost = self.bit_at(word, index);
        self.xor(is_lost, one)
    }

    /// Whether a question can be answered from the values of the parts, as they are written. An outcome needs less than
    /// the value of every part, so a sum of parts that may be costly is left whole.
    pub(super) fn can_ask_by_parts(&self, role: Role, position: &Expr) -> bool {
        self.table.is_none()
            && self.open_queries < MAX_NESTED_QUERIES
            && self.has_plain_parts(position, role != Role::Grundy, false)
    }

    fn has_plain_parts(&self, position: &Expr, is_for_outcome: bool, is_in_sum: bool) -> bool {
        let all =
            |parts: &[&Expr], is_in_sum| parts.iter().all(|part| self.has_plain_parts(part, is_for_outcome, is_in_sum));
        with_stack(|| match (&*position.kind, position.role()) {
            (Kind::Part(game, arguments), _) => {
                let is_cheap = || arguments.iter().all(|argument| argument.ty.is_flat() || argument.closed);
                !self.environment.may_draw(game.id) && (!is_for_outcome || !is_in_sum || is_cheap())
            }
            (_, Some((Role::Sum, terms))) => all(&terms, true),
            (_, Some((Role::Copies, operands))) => all(&operands[1..], true),
            (Kind::Loop { fold: Fold::SumPositions, item, .. }, _) => all(&[item], true),
            (Kind::If(_, then, otherwise), _) => all(&[then, otherwise], is_in_sum),
            (Kind::Let(_, _, body), _) => all(&[body], is_in_sum),
            (_, role) => matches!(role, Some((Role::Zero, _))),
        })
    }

    /// Generates `grundy`, `wins` or `loses`, which is loads and xors if the parts are in tables.
    pub(super) fn query(&mut self, expr: &Expr, role: Role, position: &Expr) -> Operand {
        let (value, join) = (self.variable_at(0), self.b.create_block());
        let elsewhere = self
            .quick
            .as_ref()
            .map(|quick| quick.resume)
            .or(self.solver.is_some().then(|| self.exit_block(Exit::Declined)));
        let unusual = elsewhere.unwrap_or_else(|| self.cold_block());
        // After a part that wins at once, the rest of a sum may still hold a mistake.
        let is_won_at_once =
            role != Role::Grundy && (self.solver.is_some() || matches!(*position.kind, Kind::Part(..)));
        let sudden = if is_won_at_once { self.cold_block() } else { unusual };
        let outer_query = self.query.replace(expr);
        self.open_queries += 1;
        let xor = Xor { value, counts: None, sudden, won: unusual, unusual, only_zero: role != Role::Grundy };
        let largest = self.result(position, PartSink::Xor(xor));
        if is_won_at_once {
            self.aside(sudden, |this| {
                this.update(value, |this, _| this.word(1));
                this.jump(join);
            });
        }
        if elsewhere.is_none() {
            self.aside(unusual, |this| {
                let operands = [Some(this.value(position))];
                let answer = this.general_form(Applied { expr, operands: &operands });
                let (answer, is_turned) = (this.scalar(&answer).word, this.word((role == Role::Loses).into()));
                this.update(value, |this, _| this.xor(answer, is_turned));
                this.jump(join);
            });
        }
        (self.query, self.open_queries) = (outer_query, self.open_queries - 1);
        if elsewhere.is_none() || is_won_at_once {
            self.enter(join);
        }
        let word = self.b.use_var(value);
        if role == Role::Grundy {
            let high = if self.solver.is_some() { largest.min(i64::MAX as u64) as i64 } else { i64::MAX };
            return Operand::Int(Int { word, bounds: Bounds::new(0, high) });
        }
        let code = if role == Role::Wins { IntCC::NotEqual } else { IntCC::Equal };
        let holds = match self.xor_operands(word) {
            Some([a, b]) => self.compared(code, a, b),
            None => self.test(code, word, 0),
        };
        Operand::Bool(self.flag(holds))
    }

    /// The address of the `QuerySite` for a part or a call, if `may_be_constant` holds for no argument that varies. A
    /// solver takes such an argument on trust, since comparing a large constant would cost more than the answer.
    fn site(&mut self, expr: &Expr, is_constant: &[bool], may_be_constant: impl Fn(usize) -> bool) -> Option<usize> {
        (0..is_constant.len()).all(|place| is_constant[place] || !may_be_constant(place)).then_some(())?;
        // The copies of an unrolled loop may differ in their constants, and so cannot share a site.
        let shared = self.sites.remove(&std::ptr::from_ref(expr));
        let site = shared.unwrap_or_else(|| self.pin(UnsafeCell::new(QuerySite::new(Rc::default()))).get() as usize);
        self.sites.extend(self.quick.is_some().then_some((std::ptr::from_ref(expr), site)));
        Some(site)
    }

    /// Enters the word solver that a site has been led to, and jumps to `slow` if there is none or it has no answer.
    /// The answer takes the place of the arguments in the returned array.
    fn enter_solver(
        &mut self,
        site: Word,
        operands: &[Operand],
        types: &[&Type],
        result_words: usize,
        slow: Block,
    ) -> Word {
        let views = self.load(site, 0);
        let entry = self.load(views, Views::ENTRY_OFFSET);
        self.jump_unless(entry, slow);
        let passed = |(operand, ty): (&Operand, &&Type)| match ty.is_flat() {
            true => self.flat_words(operand, ty),
            false => vec![self.boxed(operand)],
        };
        let mut words: Vec<Word> = operands.iter().zip(types).flat_map(passed).collect();
        words.resize(words.len().max(result_words), entry);
        words.insert(0, entry);
        let array = self.array(&words);
        let activation = self.activation();
        self.call_keeping_registers(entry, &[array, activation]);
        let has_answer = self.load(array, 0);
        self.jump_unless(has_answer, slow);
        self.offset(array, 8)
    }

    /// The value of a part that the engine is to solve.
    pub(super) fn asked_part(&mut self, part: &Expr, game: &Arc<GameSignature>, operands: &[Operand], xor: Xor) -> Int {
        if game.id == games::NIM {
            let heap = self.with_naturals_checked(game, operands, xor.unusual);
            return self.scalar(&heap[0]);
        }
        self.asked.push(AskedRange { game: game.id, highs: operands.iter().flat_map(highs).collect() });
        let (value, [missed, slow, join]) = (self.variable_at(0), [(); 3].map(|()| self.b.create_block()));
        let (fixed, types): (_, Vec<&Type>) = (
            &self.environment.program().game(game.id).fixed,
            game.parameters.iter().map(|parameter| &parameter.ty).collect(),
        );
        let is_closed = |index: usize| matches!(&*part.kind, Kind::Part(_, written) if self.solver.is_none() && written[index].closed);
        let is_constant: Vec<bool> = (0..operands.len())
            .map(|index| self.value_if_known(&operands[index]).is_some() || is_closed(index))
            .collect();
        let site = self.site(part, &is_constant, |place| fixed[place] && !types[place].is_flat());
        let has_point = site.is_some()
            && (0..operands.len()).all(|index| if fixed[index] { is_constant[index] } else { types[index].is_flat() });
        let varying = (0..operands.len()).filter(|&index| has_point && !fixed[index]);
        let point: Vec<Word> = varying.flat_map(|index| self.flat_words(&operands[index], types[index])).collect();
        if let Some(resume) = self.quick.as_ref().map(|quick| quick.resume) {
            let Some(site) = site.filter(|_| (1..=MAX_AXES).contains(&point.len())) else {
                self.jump_away(resume);
                return self.constant(0);
            };
            return self.quick_value(part, site, &point, resume);
        }
        let site = site.map(|site| self.word(site as i64));
        let ask = |this: &mut Self| {
            if let (Some(site), true) = (site, xor.only_zero && (1..=MAX_AXES).contains(&point.len())) {
                let (views, no_bit) = (this.load(site, 0), this.b.create_block());
                let outcome = this.outcome_in(views, &point, no_bit);
                this.b.def_var(value, outcome);
                this.jump(join);
                this.b.switch_to_block(no_bit);
            }
            // One solver does not enter another, since the two would count on the same spare stack.
            if let (Some(site), None) = (site, &this.solver) {
                let answer = this.enter_solver(site, operands, &types, 1, slow);
                this.update(value, |this, _| this.load(answer, 0));
                this.jump(join);
                this.b.switch_to_block(slow);
            }
            let (node, signature, arguments) =
                (this.address(this.query.unwrap_or(part)), this.address(&**game), this.boxed_array(operands));
            let (site, only_zero) = (site.unwrap_or_else(|| this.word(0)), this.word(xor.only_zero.into()));
            let answer = helper!(this, ask, this.activation(), node, signature, arguments, site, only_zero);
            let [is_missed, is_sudden] = [MISSED, SUDDEN_WIN].map(|code| this.test(IntCC::Equal, answer, code));
            this.jump_if(is_missed, xor.unusual);
            this.jump_if(is_sudden, xor.sudden);
            let has_stopped = this.test(IntCC::SignedLessThan, answer, 0);
            this.leave_if(has_stopped, Exit::Stopped);
            this.b.def_var(value, answer);
            this.jump(join);
        };
        if let (Some(site), 1..=MAX_AXES) = (site, point.len()) {
            let views = self.load(site, 0);
            let unsolved = if self.solver.is_none() { self.b.create_block() } else { missed };
            let found = self.value_in(views, &point, missed, unsolved);
            self.b.def_var(value, found);
            if unsolved != missed {
                self.aside(unsolved, |this| {
                    let solved = this.solve_cell(views, &point, missed);
                    this.b.def_var(value, solved);
                    this.jump(join);
                });
            }
            self.aside(missed, ask);
        } else {
            ask(self);
            self.enter_dead_code();
        }
        self.enter(join);
        Int { word: self.b.use_var(value), bounds: Bounds::NATURAL }
    }

    pub(super) fn call(&mut self, expr: &Expr, id: FunctionId, operands: &[Operand]) -> Operand {
        if let Some(result) = self.solved_call(expr, id, operands) {
            return result;
        }
        let function = self.environment.program().function(id);
        let types: Vec<&Type> = function.parameters.iter().collect();
        let is_constant: Vec<bool> = expr.kind.children().iter().map(|argument| argument.closed).collect();
        let may_enter = function.recursive && expr.ty.is_flat() && self.solver.is_none();
        let Some(site) = may_enter.then(|| self.site(expr, &is_constant, |place| !types[place].is_flat())).flatten()
        else {
            let arguments = self.boxed_array(operands);
            return self.apply(expr, arguments);
        };
        let (site, slow) = (self.word(site as i64), self.b.create_block());
        let array = self.enter_solver(site, operands, &types, expr.ty.size(), slow);
        self.either(slow, &expr.ty, |this, has_answer| {
            let mut offsets = (0..).step_by(8);
            if has_answer {
                return this.flat(&expr.ty, &mut |this| this.load(array, offsets.next().unwrap_or(0)));
            }
            let (node, arguments, out) = (this.address(expr), this.boxed_array(operands), this.value_slot());
            try_helper!(this, call_function, node, arguments, site, out);
            this.unbox(out, &expr.ty)
        })
    }
}

fn highs(operand: &Operand) -> Vec<Option<i64>> {
    match operand {
        Operand::Int(int) => vec![Some(int.bounds.high)],
        Operand::Tuple(fields) => fields.iter().flat_map(highs).collect(),
        _ => vec![None],
    }
}
