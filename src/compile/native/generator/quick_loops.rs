//! Gives a short loop of questions a first version that only reads tables.
//!
//! Nothing in that version can move a table, so it reads each layout once and keeps all it needs in registers. At the
//! first answer that is not on record, the usual version takes over at the same step.

use std::mem::offset_of;

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_frontend::Variable;

use super::codegen::{Codegen, Word};
use super::ints::Int;
use super::operands::Operand;
use crate::compile::words::Bounds;
use crate::language::builtins::Role;
use crate::language::check::program::{Clause, Expr, Kind};
use crate::math::solve::published::Views;
use crate::math::solve::table::{CELL_BIAS, View};

const MAX_NODES: usize = 80;

pub(super) struct QuickLoop {
    /// The usual version of the step.
    pub resume: Block,
    tables: Vec<ReadTable>,
    /// The depth of the loop itself.
    depth: usize,
    /// The counter in the step, if it is a natural.
    pub counter: Option<Word>,
}

struct ReadTable {
    site: usize,
    cells: Variable,
    extents: Vec<Variable>,
    /// A point that the loop does not change, and the variable for its value.
    steady: Option<(Vec<Word>, Variable)>,
    /// The point is just the loop's counter, whose top is checked before the loop begins.
    has_counter: bool,
}

/// Whether a step asks about parts, is one way through its clauses, and is otherwise only arithmetic.
pub(super) fn suits_quick_loop(clauses: &[Clause], item: &Expr) -> bool {
    let (mut nodes, mut has_part, mut is_simple) = (0, false, true);
    for expr in clauses.iter().map(Clause::expr).chain([item]) {
        expr.visit(&mut |node| {
            nodes += 1;
            has_part |= matches!(*node.kind, Kind::Part(..));
            is_simple &= match &*node.kind {
                Kind::Builtin(builtin, _) => {
                    matches!(builtin.role, Role::Grundy | Role::Wins | Role::Loses | Role::Sum | Role::Min | Role::Max)
                }
                Kind::Part(..) | Kind::Constant(_) => true,
                Kind::Loop { .. } | Kind::Call(..) | Kind::List(_) | Kind::Global(_) => false,
                _ => node.ty.is_flat(),
            };
        });
    }
    has_part && is_simple && nodes <= MAX_NODES && !clauses.iter().any(|clause| matches!(clause, Clause::For(..)))
}

impl Codegen<'_> {
    /// Generates a loop by `generate`, with no call in it. It goes to `resume` if it cannot go on. Its counter
    /// never exceeds `top`.
    pub(super) fn quick_loop(&mut self, resume: Block, top: Word, generate: impl FnOnce(&mut Self)) {
        let [prepare, start] = [(); 2].map(|()| self.b.create_block());
        self.jump(prepare);
        self.b.switch_to_block(start);
        self.quick = Some(QuickLoop { resume, tables: Vec::new(), depth: self.loops.len() + 1, counter: None });
        generate(self);
        self.b.switch_to_block(prepare);
        for ReadTable { site, cells, extents, steady, has_counter } in
            self.quick.take().into_iter().flat_map(|quick| quick.tables)
        {
            let site = self.word(site as i64);
            let (views, view) = (self.load(site, 0), Views::VALUES_OFFSET);
            let shift = self.load(views, view + offset_of!(View, shift));
            let has_wide_cells = self.test(IntCC::NotEqual, shift, 0);
            self.jump_if(has_wide_cells, resume);
            let places = (0..extents.len()).map(|axis| offset_of!(View, extents) + 8 * axis);
            for (variable, at) in extents.iter().copied().zip(places).chain([(cells, offset_of!(View, cells))]) {
                let word = self.load(views, view + at);
                self.b.def_var(variable, word);
            }
            if let Some((point, variable)) = steady {
                // The optimiser would subtract a constant again at each step, so the bias is loaded.
                let bias = self.constant_table(vec![u64::from(CELL_BIAS)]);
                let (cell, bias) = (self.solved_cell(cells, &extents, &point, true, resume), self.load(bias, 0));
                let value = self.sub(cell, bias);
                self.b.def_var(variable, value);
            } else if has_counter {
                let extent = self.b.use_var(extents[0]);
                let is_inside = self.compared(IntCC::UnsignedLessThan, top, extent);
                self.jump_unless(is_inside, resume);
            }
        }
        self.jump(start);
    }

    /// Whether the arguments of a part are locals from outside the quick loop, so that it can be read before that
    /// begins.
    pub(super) fn is_steady_part(&self, part: &Expr) -> bool {
        let (Some(quick), Kind::Part(_, arguments)) = (&self.quick, &*part.kind) else { return false };
        arguments.iter().all(|argument| match *argument.kind {
            Kind::Local(slot) => self.locals[slot]
                .as_ref()
                .is_some_and(|local| local.depth < quick.depth && matches!(local.operand, Operand::Int(_))),
            _ => false,
        })
    }

    /// The value at a point of the table that a site has been led to.
    pub(super) fn quick_value(&mut self, part: &Expr, site: usize, point: &[Word], resume: Block) -> Int {
        let (cells, extents): (_, Vec<_>) =
            (self.b.declare_var(I64), point.iter().map(|_| self.b.declare_var(I64)).collect());
        let steady = self.is_steady_part(part).then(|| (point.to_vec(), self.b.declare_var(I64)));
        let has_counter = self.quick.as_ref().is_some_and(|quick| quick.counter.as_slice() == point);
        let word = match steady {
            Some((_, value)) => self.b.use_var(value),
            None => {
                let cell = self.solved_cell(cells, &extents, point, !has_counter, resume);
                self.plus_constant(cell, -i64::from(CELL_BIAS))
            }
        };
        let table = ReadTable { site, cells, extents, steady, has_counter };
        self.quick.as_mut().expect("a quick loop is open").tables.push(table);
        Int { word, bounds: Bounds::below(256) }
    }

    fn solved_cell(
        &mut self,
        cells: Variable,
        extents: &[Variable],
        point: &[Word],
        checks: bool,
        resume: Block,
    ) -> Word {
        let checked: Vec<(Word, bool)> = extents.iter().map(|&extent| (self.b.use_var(extent), checks)).collect();
        let (index, start) = (self.table_index(point, &checked, resume), self.b.use_var(cells));
        let address = self.add(start, index);
        let cell = self.load_bits(address, 8);
        let is_unsolved = self.test(IntCC::UnsignedLessThan, cell, CELL_BIAS.into());
        self.jump_if(is_unsolved, resume);
        cell
    }
}
