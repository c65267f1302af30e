//! Decides whether the structure of a game's rules is worth a kernel, and which.
//!
//! A kernel fills a whole box, with positions that no one has asked about. So it never reports a mistake: at the first
//! case that it cannot handle, the family goes back to the general path for good, which meets the mistake if it
//! matters.

use std::any::Any;

use super::bounded_take::BoundedTakeKernel;
use super::box_sweep::{BoxKernel, probe_plan};
use super::question::{Choice, Offer, Question};
use super::table_filling::KernelAnswer;
use crate::base::{Fallible, with_grown_stack};
use crate::compile::analysis::structure::Structure;
use crate::engine::memo::{FamilyId, KernelSlot, KernelState};
use crate::engine::settings::Strategy;
use crate::engine::state::Engine;
use crate::language::check::program::{Game, Kind};
use crate::language::value::Type;
use crate::math::solve::kernels::AXES;

#[inline(always)]
pub(super) fn by_kernels(engine: &mut Engine, question: &Question) -> Offer {
    let family = &engine.memo[question.family];
    let Some(point) = question.point.filter(|_| !matches!(family.kernel, KernelSlot::Useless)) else { return Ok(None) };
    let cells = point.iter().try_fold(1u64, |cells, &x| cells.checked_mul(u64::try_from(x).ok()? + 1));
    let least = engine.settings().warm_up.cells_before_kernels;
    match cells.filter(|cells| cells.saturating_add(family.positions_done()) >= least) {
        Some(cells) => Ok(run_kernel(engine, question, point, cells)?),
        None => Ok(None),
    }
}

/// Whether a family's box is still too small for its rules to have been read, so that a kernel may yet fit them.
pub(super) fn is_too_small(engine: &Engine, question: &Question) -> bool {
    let is_unread =
        engine.may_use(Strategy::Kernels) && matches!(engine.memo[question.family].kernel, KernelSlot::Unread);
    let cells = |point: &[i64]| point.iter().try_fold(1u64, |cells, &x| cells.checked_mul(u64::try_from(x).ok()? + 1));
    is_unread && question.point.and_then(cells).is_some()
}

/// Reads a family's rules, if that has not been done, and tells whether a kernel fits them.
pub(super) fn has_kernel(engine: &mut Engine, family: FamilyId) -> bool {
    if let KernelSlot::Unread = engine.memo[family].kernel {
        let kernel = with_grown_stack(|| select_kernel(engine, family));
        // Rules that were read during a stop may show less structure than they have.
        if engine.limits.poll().is_ok() {
            engine.memo[family].kernel = kernel.map_or(KernelSlot::Useless, KernelSlot::Ready);
        }
    }
    matches!(engine.memo[family].kernel, KernelSlot::Ready(_))
}

/// `cells` is the size of the box below the point.
#[inline(never)]
fn run_kernel(engine: &mut Engine, question: &Question, point: &[i64], cells: u64) -> Fallible<Option<Choice>> {
    let family = question.family;
    let mut kernel = match std::mem::replace(&mut engine.memo[family].kernel, KernelSlot::Useless) {
        KernelSlot::Unread => with_grown_stack(|| select_kernel(engine, family)),
        KernelSlot::Useless => None,
        KernelSlot::Ready(kernel) => Some(kernel),
    };
    let answer = match kernel.as_deref_mut().map(|kernel| kernel as &mut dyn Any) {
        None => Ok(KernelAnswer::Never),
        Some(kernel) => match kernel.downcast_mut::<BoxKernel>() {
            Some(kernel) => kernel.answer(engine, point, cells, question.wanted),
            None => kernel.downcast_mut::<BoundedTakeKernel>().expect("it is one of two").answer(engine, point, cells),
        },
    };
    // Rules that were read during a stop may show less structure than they have.
    if let (Some(kernel), Ok(KernelAnswer::Known(_) | KernelAnswer::NotNow), Ok(())) =
        (kernel, &answer, engine.limits.poll())
    {
        engine.memo[family].kernel = KernelSlot::Ready(kernel);
        return Ok(if let Ok(KernelAnswer::Known(answer)) = answer { Some(Choice::Answered(answer)) } else { None });
    }
    engine.memo[family].replace_losses(None);
    // Only a stop from outside is passed on. If a kernel lacks memory, search may still have enough.
    engine.limits.poll().inspect_err(|_| engine.memo[family].kernel = KernelSlot::Unread).map(|()| None)
}

#[cold]
fn select_kernel(engine: &mut Engine, id: FamilyId) -> Option<Box<dyn KernelState>> {
    let family = &engine.memo[id];
    let (game, axes, constants) = (family.game().clone(), family.varying().len(), family.constants());
    let is_on_ints = game.varying().all(|slot| game.signature.parameters[slot].ty == Type::Int);
    let needs_reducing = !only_reorders(&game) || (engine.settings().verify && !game.reduces.is_empty());
    if axes > AXES
        || !is_on_ints
        || game.calls_solver
        || engine.world.game_may_draw(game.signature.id)
        || needs_reducing
    {
        return None;
    }
    let structure = Structure::read(engine, &game, constants)?;
    let plan = probe_plan(engine, &structure, axes);
    match structure.bound_axis() {
        Some(axis) if !plan.unstructured.is_empty() => Some(Box::new(BoundedTakeKernel::new(id, structure, axis))),
        _ if plan.unstructured.is_empty() || plan.has_loops => {
            Some(Box::new(BoxKernel::new(engine, id, structure, &plan)))
        }
        _ => None,
    }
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
