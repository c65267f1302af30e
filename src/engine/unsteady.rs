//! Runs, for a sweep, the rules that take no fixed amounts: as runs of options, or else compiled.

use super::Machine;
use super::families::Arguments;
use super::tabled::set_point;
use crate::base::Limits;
use crate::compile::analysis::structure::Structure;
use crate::compile::native::{CallArgs, Code, Exit, MexRules, Unit};
use crate::language::check::program::Game;
use crate::math::solve::kernels::values::ResidualRules;
use crate::math::solve::kernels::{AXES, OptionRun, Point};
use crate::math::solve::table::Table;
use smallvec::SmallVec;
use std::rc::Rc;
use std::sync::Arc;

/// The rules that are not steady.
pub(super) struct OtherRules<'a> {
    pub machine: &'a mut Machine,
    pub limits: Limits,
    pub game: Arc<Game>,
    pub structure: &'a Structure,
    pub by_runs: &'a [usize],
    pub rest: &'a [usize],
    pub code: &'a mut Option<(u32, Rc<Code>)>,
    pub arguments: Arguments,
    pub exchange: CallArgs,
}

impl ResidualRules for OtherRules<'_> {
    fn is_empty(&self) -> bool {
        self.by_runs.is_empty() && self.rest.is_empty()
    }

    #[inline]
    fn runs(&mut self, heap: usize, runs: &mut Vec<OptionRun>) -> bool {
        self.structure.add_runs(self.machine, self.by_runs, heap, runs)
    }

    #[inline(always)]
    fn stamp_rest(&mut self, point: Point, table: &Table, stamps: &mut [u8], stamp: u8) -> bool {
        self.rest.is_empty() || self.run_rest(point, table, stamps, stamp)
    }
}

impl OtherRules<'_> {
    fn run_rest(&mut self, point: Point, table: &Table, stamps: &mut [u8], stamp: u8) -> bool {
        let shift = table.shift();
        if self.code.as_ref().is_none_or(|(width, _)| *width != shift) {
            let unit = Unit::Mex { game: self.game.clone(), shift, rules: MexRules::These(self.rest.to_vec()) };
            *self.code = self.machine.compile(&unit).map(|code| (shift, code));
        }
        let Some((_, code)) = &self.code else { return false };
        let slots = &self.machine.games[self.game.signature.id.index()].varying;
        set_point(&mut self.arguments, slots, &point.map(|x| x as i64)[AXES - slots.len()..]);
        self.exchange.view = table.view();
        self.exchange.set_stamps(stamps, stamp);
        let arguments: SmallVec<[_; 4]> = self.arguments.iter().collect();
        let exit = self.limits.speculate(|| code.run(self.machine, &arguments, &mut self.exchange));
        self.machine.moves += self.exchange.moves;
        matches!(exit, Some(Ok(Exit::Done)))
    }
}
