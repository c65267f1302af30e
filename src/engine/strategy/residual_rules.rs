//! Runs, for a sweep, the rules that take no fixed amounts: as runs of options, or else compiled.

use std::rc::Rc;

use smallvec::SmallVec;

use super::table_filling::set_point;
use crate::base::Limits;
use crate::compile::analysis::structure::Structure;
use crate::compile::native::{Code, MexInput, MexOutcome, MexRules, Unit, WHOLE_LOOP};
use crate::engine::memo::{Arguments, FamilyId};
use crate::engine::state::Engine;
use crate::math::solve::kernels::values::ResidualRules;
use crate::math::solve::kernels::{AXES, OptionRun, Point};
use crate::math::solve::published::FrozenTable;
use crate::math::solve::stamps::StampRow;
use crate::math::solve::table::Table;

pub(super) struct ProgramRules<'a> {
    engine: &'a mut Engine,
    limits: Limits,
    family: FamilyId,
    structure: &'a Structure,
    by_runs: &'a [usize],
    unstructured: &'a [usize],
    code: &'a mut Option<(u32, Rc<Code>)>,
    arguments: Arguments,
}

impl ResidualRules for ProgramRules<'_> {
    fn is_empty(&self) -> bool {
        self.by_runs.is_empty() && self.unstructured.is_empty()
    }

    #[inline]
    fn runs(&mut self, heap: usize, runs: &mut Vec<OptionRun>) -> bool {
        self.structure.add_runs(self.engine, self.by_runs, heap, runs)
    }

    #[inline(always)]
    fn stamp_rest(&mut self, point: Point, table: &Table, stamps: &mut StampRow) -> bool {
        self.unstructured.is_empty() || self.run_unstructured(point, table, stamps)
    }
}

impl<'a> ProgramRules<'a> {
    pub fn new(
        engine: &'a mut Engine,
        family: FamilyId,
        structure: &'a Structure,
        [by_runs, unstructured]: [&'a [usize]; 2],
        code: &'a mut Option<(u32, Rc<Code>)>,
    ) -> Self {
        let (limits, arguments) = (engine.limits.clone(), engine.memo[family].arguments_at(&[0; AXES]));
        Self { engine, limits, family, structure, by_runs, unstructured, code, arguments }
    }

    fn run_unstructured(&mut self, point: Point, table: &Table, stamps: &mut StampRow) -> bool {
        let shift = table.shift();
        if self.code.as_ref().is_none_or(|(compiled_for, _)| *compiled_for != shift) {
            let (game, rules) =
                (self.engine.memo[self.family].game().clone(), MexRules::These(self.unstructured.to_vec()));
            *self.code = self.engine.compile(&Unit::Mex { game, shift, rules }).map(|code| (shift, code));
        }
        let Some((_, code)) = &self.code else { return false };
        let slots = self.engine.memo[self.family].varying();
        set_point(&mut self.arguments, slots, &point.map(|x| x as i64)[AXES - slots.len()..]);
        let arguments: SmallVec<[_; 4]> = self.arguments.iter().collect();
        let input = MexInput { table: FrozenTable::of(table), stamps: stamps.reborrow(), window: WHOLE_LOOP };
        let Some(Ok(run)) = self.limits.speculate(|| code.run_mex(self.engine, &arguments, input)) else {
            return false;
        };
        self.engine.counters.add_moves(run.moves);
        matches!(run.outcome, MexOutcome::Stamped)
    }
}
