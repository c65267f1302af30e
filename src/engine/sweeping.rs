//! Decides when the structure of a game's rules is worth a kernel, and runs the kernels on a family's table.
//!
//! A kernel fills a whole box, with positions that no one has asked about. So it never reports a mistake: at the first
//! doubt the family goes back to the general path for good, which meets the mistake if it matters.

use std::rc::Rc;

use super::Machine;
use super::families::Path;
use super::reaching::Reaching;
use super::unsteady::OtherRules;
use crate::base::Fallible;
use crate::compile::analysis::structure::{KernelPlan, Structure};
use crate::compile::native::{CallArgs, Code};
use crate::language::check::program::{Game, Kind};
use crate::language::value::Type;
use crate::math::solve::kernels::outcomes::Outcomes;
use crate::math::solve::kernels::values::ValueSweep;
use crate::math::solve::kernels::{AXES, FixedMoves, Point, place_in};
use crate::math::solve::search::Answer;
use crate::math::solve::table::{Table, View, grown_extents};
use crate::math::solve::{MemoEntry, PartValue, ValueMask};

/// A sweep may fill this many cells for each that is expected to be needed.
const MAX_WASTE: u64 = 8;
pub(super) const MAX_CELLS: u64 = 1 << 30;
const MAX_SPLIT_HEAPS: u64 = 1 << 25;
const MAX_BITS: u64 = 1 << 38;
/// The rules are tried out on a box of this side.
const PROBE: usize = 40;
/// With steps this short along every axis, play reaches much of the box below a position.
const MAX_DENSE_STEP: usize = 8;
/// A table whose rows are no longer than this is expected to grow into a square.
const MAX_PRESUMED_SIDE: usize = 1 << 11;

#[derive(Default)]
pub(super) enum Sweeper {
    #[default]
    Unread,
    Useless,
    Ready(Box<Sweeping>),
    ByReach(Box<Reaching>),
}

pub(super) struct Sweeping {
    structure: Structure,
    is_dense: bool,
    is_all_steady: bool,
    has_runs: bool,
    /// The cells of the largest box below a position that was asked about.
    asked: u64,
    values: Option<Pass>,
    outcomes: Option<Outcomes>,
    /// Of the passes that are over.
    work: u64,
}

struct Pass {
    sweep: ValueSweep,
    by_runs: Vec<usize>,
    rest: Vec<usize>,
    /// The mex of the rest, for cells of this width.
    code: Option<(u32, Rc<Code>)>,
}

/// What a kernel can say about a position.
pub(super) enum Verdict {
    Known(Answer),
    NotNow,
    Never,
}

impl Sweeper {
    /// Whether kernels are in use that need no rule to be run.
    pub fn is_steady(&self) -> bool {
        matches!(self, Sweeper::Ready(sweeping) if sweeping.is_all_steady)
    }

    /// About how many instructions the kernels have taken; `None` if they are not in use.
    pub fn work(&self) -> Option<u64> {
        let Sweeper::Ready(sweeping) = self else { return None };
        sweeping.values.as_ref().filter(|pass| pass.rest.is_empty()).map(|pass| sweeping.work + pass.sweep.work())
    }
}

/// With `filler` on the axes that the game lacks.
fn padded(coordinates: impl ExactSizeIterator<Item = usize>, filler: usize) -> Point {
    let (mut point, first) = ([filler; AXES], AXES - coordinates.len());
    point[first..].iter_mut().zip(coordinates).for_each(|(to, x)| *to = x);
    point
}

/// A `reduce` that only reorders the parameters saves a kernel nothing, so it can be left out.
fn only_reorders(game: &Game) -> bool {
    game.reduces.iter().all(|rule| match &*rule.result.kind {
        Kind::Part(own, arguments) if own.id == game.signature.id => {
            arguments.iter().all(|argument| matches!(*argument.kind, Kind::Local(slot) if slot < arguments.len()))
        }
        _ => false,
    })
}

impl Machine {
    /// The answer for a position of a tabled family, if it is on record or a kernel gives it.
    #[inline]
    pub(super) fn answer_by_kernels(
        &mut self,
        family: usize,
        point: &[i64],
        wanted: ValueMask,
    ) -> Fallible<Option<Answer>> {
        let own = &self.families[family];
        if let Some(MemoEntry::Solved(worth)) =
            own.table.as_ref().and_then(|table| Some(table.get(table.index(point)?)))
        {
            return Ok(Some(Some(worth)));
        }
        if matches!(own.sweeper, Sweeper::Useless) {
            return Ok(None);
        }
        let cells = point.iter().try_fold(1u64, |cells, &x| cells.checked_mul(u64::try_from(x).ok()? + 1));
        match cells.filter(|cells| cells.saturating_add(own.visited + own.swept) >= self.settings.warm_up / 4) {
            Some(cells) => self.sweep(family, point, cells, wanted),
            None => Ok(None),
        }
    }

    #[inline(never)]
    fn sweep(&mut self, family: usize, point: &[i64], cells: u64, wanted: ValueMask) -> Fallible<Option<Answer>> {
        let mut sweeper = match std::mem::replace(&mut self.families[family].sweeper, Sweeper::Useless) {
            Sweeper::Unread => {
                stacker::maybe_grow(4 << 20, 8 << 20, || self.read_structure(family)).unwrap_or(Sweeper::Useless)
            }
            read => read,
        };
        let verdict = match &mut sweeper {
            Sweeper::Ready(sweeping) => self.sweep_box(family, sweeping, point, cells, wanted),
            Sweeper::ByReach(reaching) => self.sweep_by_reach(family, reaching, point, cells),
            Sweeper::Unread | Sweeper::Useless => Ok(Verdict::Never),
        };
        // Rules that were read during a stop may show less structure than they have.
        if let (Ok(Verdict::Known(_) | Verdict::NotNow), Ok(())) = (&verdict, self.limits.poll()) {
            self.families[family].sweeper = sweeper;
            return Ok(if let Ok(Verdict::Known(answer)) = verdict { Some(answer) } else { None });
        }
        self.families[family].views.losses.take();
        // Only a stop from outside is passed on. If a kernel lacks memory, search may still have enough.
        self.limits.poll().inspect_err(|_| self.families[family].sweeper = Sweeper::Unread).map(|()| None)
    }

    fn sweep_box(
        &mut self,
        family: usize,
        sweeping: &mut Sweeping,
        point: &[i64],
        cells: u64,
        wanted: ValueMask,
    ) -> Fallible<Verdict> {
        let by_outcomes = wanted == ValueMask::only(0) && sweeping.is_all_steady;
        let most = match (by_outcomes, sweeping.has_runs) {
            (true, _) => MAX_BITS,
            (_, true) => MAX_SPLIT_HEAPS,
            _ => MAX_CELLS,
        };
        if sweeping.is_dense && cells <= most {
            sweeping.asked = sweeping.asked.max(cells);
        }
        let needed = sweeping.asked + self.families[family].visited;
        match by_outcomes {
            _ if cells > most.min(MAX_WASTE * needed) => Ok(Verdict::NotNow),
            true => self.sweep_outcomes(family, sweeping, point, needed),
            false => self.sweep_values(family, sweeping, point, needed),
        }
    }

    #[cold]
    fn read_structure(&mut self, family: usize) -> Option<Sweeper> {
        let game = self.program.game(self.families[family].game).clone();
        let state = &self.games[game.signature.id.index()];
        let axes = state.varying.len();
        let is_on_ints = state.varying.iter().all(|&slot| game.signature.parameters[slot].ty == Type::Int);
        let needs_reducing = !only_reorders(&game) || (self.settings.verify && !game.reduces.is_empty());
        if axes > AXES || !is_on_ints || game.calls_solver || state.may_draw || needs_reducing {
            return None;
        }
        let constants = self.constants(family);
        let structure = Structure::read(self, &game, constants)?;
        let KernelPlan { fixed, by_runs, rest, has_loops } =
            structure.plan(self, padded((0..axes).map(|_| PROBE), 0), 0);
        if let Some(axis) = structure.reach().filter(|_| !rest.is_empty()) {
            return Some(Sweeper::ByReach(Box::new(Reaching::new(structure, axis))));
        }
        let walks = |axis: usize| {
            let others = |point: &Point| point.iter().sum::<usize>() - point[axis];
            fixed.shortest().any(|step| others(&step.from) == 0 && step.by[axis] <= MAX_DENSE_STEP)
        };
        (rest.is_empty() || has_loops).then(|| {
            Sweeper::Ready(Box::new(Sweeping {
                is_dense: (AXES - axes..AXES).all(walks) || structure.is_dense_by_runs(self, &by_runs, PROBE),
                is_all_steady: by_runs.is_empty() && rest.is_empty(),
                has_runs: !by_runs.is_empty(),
                structure,
                asked: 0,
                values: None,
                outcomes: None,
                work: 0,
            }))
        })
    }

    fn note_kernels(&mut self, family: usize, fixed: &FixedMoves, more: Option<Path>) {
        let paths = &mut self.games[self.families[family].game.index()].paths;
        let used = [(!fixed.rays.is_empty()).then_some(Path::Rays), (!fixed.steps.is_empty()).then_some(Path::Amounts)];
        used.into_iter().chain([more]).flatten().for_each(|path| paths.add(path));
    }

    pub(super) fn note_swept(&mut self, family: usize, count: u64) {
        self.families[family].swept += count;
        self.count_positions(count);
    }

    fn sweep_outcomes(
        &mut self,
        family: usize,
        sweeping: &mut Sweeping,
        point: &[i64],
        needed: u64,
    ) -> Fallible<Verdict> {
        let axes = point.len();
        let old = sweeping.outcomes.as_ref().map_or([0; AXES], Outcomes::extents).map(|extent| extent as u64);
        let Some(grown) = grown_extents(&old[AXES - axes..], point) else { return Ok(Verdict::NotNow) };
        let mut extents = padded(grown.iter().map(|&extent| extent as usize), 1);
        let point = padded(point.iter().map(|&x| x as usize), 0);
        extents[AXES - 1] = extents[AXES - 1].next_multiple_of(64);
        let bits = extents.iter().try_fold(1u64, |bits, &extent| bits.checked_mul(extent as u64));
        // A word of bits costs no more than a cell.
        if bits.is_none_or(|bits| bits / 64 > MAX_WASTE * needed || bits > 2 * MAX_BITS) {
            return Ok(Verdict::NotNow);
        }
        let outcomes = match &mut sweeping.outcomes {
            Some(outcomes) if outcomes.extents() == extents => outcomes,
            old => {
                self.families[family].views.losses.take();
                *old = None;
                let plan = sweeping.structure.plan(self, extents.map(|extent| extent - 1), 0);
                if !plan.by_runs.is_empty() || !plan.rest.is_empty() {
                    sweeping.is_all_steady = false;
                    return self.limits.poll().map(|()| Verdict::NotNow);
                }
                self.note_kernels(family, &plan.fixed, Some(Path::Outcomes));
                old.insert(Outcomes::new(extents, plan.fixed, &self.limits)?)
            }
        };
        let place = place_in(point, extents).expect("the box has grown");
        if place >= outcomes.solved() {
            let before = outcomes.solved();
            let advanced = outcomes.advance(ahead_of(place, extents.iter().product()), &self.limits);
            self.note_swept(family, (outcomes.solved() - before) as u64);
            advanced?;
            self.families[family].views.losses.set(outcomes.view(axes));
        }
        Ok(outcomes.is_lost(point).map_or(Verdict::Never, |is_lost| Verdict::Known(is_lost.then_some(PartValue::ZERO))))
    }

    fn sweep_values(
        &mut self,
        family: usize,
        sweeping: &mut Sweeping,
        point: &[i64],
        needed: u64,
    ) -> Fallible<Verdict> {
        let index = self.index_in_grown_table(family, point, needed)?;
        let Some(index) = index.filter(|&index| (index as u64) < MAX_WASTE * needed) else {
            return Ok(Verdict::NotNow);
        };
        // The table leaves the machine for the while, since the rules need the machine to run.
        let Some(mut table) = self.families[family].table.take() else { return Ok(Verdict::Never) };
        self.families[family].views.values.set(View::EMPTY);
        let went_on = self.advance(family, sweeping, &mut table, index);
        let known = table.get(index);
        self.families[family].table = Some(table);
        self.families[family].publish_view();
        Ok(match known {
            MemoEntry::Solved(worth) if went_on? => Verdict::Known(Some(worth)),
            _ => Verdict::Never,
        })
    }

    /// Gives false if the sweep has ended.
    fn advance(&mut self, family: usize, sweeping: &mut Sweeping, table: &mut Table, index: usize) -> Fallible<bool> {
        let (axes, mut extents) = (table.extents().len(), padded(table.extents().iter().map(|&n| n as usize), 1));
        let first = AXES - axes;
        let fits = |own: Point| own[first] >= extents[first] && own[first + 1..] == extents[first + 1..];
        let Pass { sweep, by_runs, rest, code } = match &mut sweeping.values {
            Some(pass) if fits(pass.sweep.extents()) => pass,
            old => {
                sweeping.work += old.take().map_or(0, |pass| pass.sweep.work());
                // New rows leave the cells where they are, so the same pass can go on into them.
                if axes > 1 && sweeping.structure.is_quick_to_plan() {
                    let square = Some(extents[AXES - 1]).filter(|&side| side <= MAX_PRESUMED_SIDE);
                    extents[first] = 2 * square.unwrap_or(0).max(2 * extents[first]);
                }
                // Each line of a ray has a bit for every value. A short line is not worth so many.
                let (top, least_across) = (extents.map(|extent| extent - 1), extents.iter().sum::<usize>() / 128);
                let KernelPlan { fixed, by_runs, rest, .. } = sweeping.structure.plan(self, top, least_across);
                self.note_kernels(family, &fixed, (!by_runs.is_empty()).then_some(Path::Splits));
                let sweep =
                    ValueSweep::new(extents, fixed, !by_runs.is_empty(), self.limits.clone(), self.threads.clone());
                old.insert(Pass { sweep, by_runs, rest, code: None })
            }
        };
        let game = self.program.game(self.families[family].game).clone();
        let paths = &mut self.games[game.signature.id.index()].paths;
        [Path::Table].into_iter().chain(rest.first().map(|_| Path::Compiled)).for_each(|path| paths.add(path));
        let (before, arguments) = (sweep.solved, self.arguments_at(family, &[0; AXES]));
        let (structure, exchange) = (&sweeping.structure, CallArgs::default());
        let mut others = OtherRules {
            limits: self.limits.clone(),
            machine: self,
            game,
            structure,
            by_runs,
            rest,
            code,
            arguments,
            exchange,
        };
        let went_on = sweep.advance(table, ahead_of(index, table.len() as usize), &mut others);
        self.note_swept(family, sweep.solved - before);
        went_on
    }
}

/// Where a sweep stops: a little past the place, so that a loop of questions finds most answers on record.
fn ahead_of(place: usize, len: usize) -> usize {
    (place + place / 128 + 16).min(len)
}
