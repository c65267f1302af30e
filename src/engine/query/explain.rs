//! Gathers what `solve` and `explain` say about a position.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;
use std::time::Duration;

use itertools::Itertools;

use super::found::Found;
use super::law_moves::moves_by_formula;
use super::misere::{Method, by_bouton, effort_for_solve, if_within_reach, method, quotients_used};
use super::player::first_moves;
use super::shown::add_shown;
use super::values::{convention, find_genus, valuation, valuation_within_reach};
use super::winning::each_winning_move;
use crate::base::Haltable;
use crate::engine::results::{
    Explanation, LawOf, Move, PartExplanation, Played, Reason, Shown, Solution, Valuation, ValuedMove,
};
use crate::engine::runtime::options::each_move_of;
use crate::engine::settings::Strategy;
use crate::engine::state::Engine;
use crate::engine::strategy::by_law::{cells_below, is_huge_part, law_used_for};
use crate::language::builtins::{Solver, games};
use crate::language::value::{Position, Run, is_long};
use crate::math::solve::measures::Genus;
use crate::math::solve::search::without_unwinding;

const MAX_LISTED_MOVES: usize = 1000;
const MAX_LISTED_LONG_MOVES: usize = 20;
/// In a huge part, this many moves of each rule are listed.
const MAX_LISTED_HUGE_MOVES: u128 = 8;
const MAX_LISTED_NIM_HEAP: i64 = 16;
const MAX_TERMS: u64 = 8;
/// A move graph takes at least this much for each move.
const BYTES_PER_MOVE: u64 = 4;
const MAX_COUNTED_MOVES: usize = 1 << 16;
/// The genus may take this share of the time that is left.
const SHARE_FOR_THE_GENUS: f64 = 0.8;

pub fn solution(engine: &mut Engine, position: &Position) -> Haltable<Solution> {
    let whole = valuation_within_reach(engine, position)?;
    let mut parts = Vec::new();
    // In misère play, the parts have no values of their own.
    for run in position.runs().iter().filter(|_| !position.is_misere() && whole.is_some()) {
        parts.push((run.clone(), valuation(engine, &run.part.clone().into())?));
    }
    let (mut winning_moves, mut more_moves, mut some_moves_only) = (Vec::new(), 0u64, false);
    let most = if is_long(position) { MAX_LISTED_LONG_MOVES } else { MAX_LISTED_MOVES };
    let _ = each_winning_move(engine, position, &mut |engine, run, found| {
        let is_huge = is_huge_part(engine, &position.runs()[run].part);
        let (rule_ends, most_of_a_rule) = match &found {
            Found::All(moves) if is_huge => (&moves.rule_ends[..], MAX_LISTED_HUGE_MOVES),
            _ => (&[found.len()][..], u64::MAX.into()),
        };
        for (&start, &end) in [&0].into_iter().chain(rule_ends).tuple_windows() {
            let shown = (end - start).min(most_of_a_rule);
            let listed = shown.min((most - winning_moves.len()) as u128);
            for index in start..start + listed {
                winning_moves.push(Played::new(position, run, found.get(index)?)?);
            }
            more_moves = more_moves.saturating_add((shown - listed) as u64);
            some_moves_only |= shown < end - start;
        }
        Ok(Continue(()))
    })?;
    let (mut laws, needed) = (Vec::new(), if whole.is_some() { LawOf::Values } else { LawOf::Losses });
    for run in position.runs().iter().filter(|_| !position.is_misere() || position.only_part().is_some()) {
        let law = law_used_for(engine, &run.part, position.is_misere(), needed).filter(|law| !laws.contains(law));
        laws.extend(law);
    }
    engine.notes.withdraw(&laws);
    // The genus needs the whole move graph, which a law has stood in for.
    let is_beyond_graph = !laws.is_empty() && position.runs().iter().any(|run| is_huge_part(engine, &run.part));
    let wants_genus = position.is_misere() && whole.is_some() && !is_beyond_graph;
    let genus = if wants_genus { genus_within_reach(engine, position)? } else { None };
    let quotients = if position.is_misere() { quotients_used(engine, position)? } else { Vec::new() };
    // The result names the quotients that it rests on. Those of its options and its genus are only larger or finer.
    if position.is_misere() {
        engine.notes.withdraw_quotients();
    }
    let (convention, outcome) = (convention(engine, position), engine.outcome(position)?);
    let mut shown = Shown::default();
    add_shown(engine, position, &mut shown)?;
    if winning_moves.len() <= Solution::MAX_DRAWN_MOVES {
        winning_moves.iter().try_for_each(|played| add_shown(engine, &played.action.result, &mut shown))?;
    }
    Ok(Solution {
        position: position.clone(),
        convention,
        valuation: whole,
        genus,
        outcome,
        parts,
        winning_moves,
        more_moves,
        some_moves_only,
        laws,
        quotients,
        shown,
    })
}

fn genus_within_reach(engine: &mut Engine, position: &Position) -> Haltable<Option<Genus>> {
    if outgrows_memory(engine, position)? {
        return Ok(None);
    }
    // Under `--timeout`, the genus must leave time to tell the rest.
    let (limits, effort) = (engine.limits.clone(), effort_for_solve(engine, position));
    let patience = limits.time_left().map_or(Duration::MAX, |left| left.mul_f64(SHARE_FOR_THE_GENUS));
    let genus = limits.attempt(patience, || without_unwinding(engine, |engine| find_genus(engine, position, effort)));
    Ok(if_within_reach(engine, genus.map_err(Into::into))?.flatten().flatten())
}

/// Whether a stand-in has solved so many positions, with so many moves, that no move graph could hold them.
fn outgrows_memory(engine: &mut Engine, position: &Position) -> Haltable<bool> {
    let Method::StandIn(part, game) = method(engine, position) else { return Ok(false) };
    let family = engine.memo.family_of(game, &part.borrowed());
    let in_box = engine.memo[family].point(&part.borrowed()).map_or(u64::MAX, |point| cells_below(&point));
    let positions = engine.memo[family].positions_done().min(in_box);
    // The first position mostly has twice as many moves as the average one.
    let moves = first_moves(engine, position, MAX_COUNTED_MOVES)?.0.len() as u64 / 2;
    Ok(positions.saturating_mul(moves) > engine.limits.memory_cap() / BYTES_PER_MOVE)
}

pub fn explanation(engine: &mut Engine, position: &Position) -> Haltable<Explanation> {
    let solution = solution(engine, position)?;
    let mut parts = Vec::new();
    for (run, valuation) in solution.parts.iter().unique_by(|(run, _)| &run.part) {
        parts.push(PartExplanation {
            part: run.part.clone().into(),
            valuation: valuation.clone(),
            reason: reason(engine, &run.part.clone().into())?,
        });
    }
    if let Some(valuation) = solution.valuation.clone().filter(|_| position.is_misere()) {
        let has_huge_part = position.runs().iter().any(|run| is_huge_part(engine, &run.part));
        let reason = match solution.quotients.last() {
            Some(quotient) if has_huge_part => Reason::Quotient(quotient.clone()),
            _ => reason(engine, position)?,
        };
        parts.push(PartExplanation { part: position.clone(), valuation, reason });
    }
    Ok(Explanation { solution, parts })
}

/// `position` is one part, or a whole misère position.
fn reason(engine: &mut Engine, position: &Position) -> Haltable<Reason> {
    if let Some(part) = position.only_part()
        && let Some(law) = law_used_for(engine, part, position.is_misere(), LawOf::Values)
        && (is_huge_part(engine, part) || moves_by_formula(engine, part)?.is_some())
    {
        return Ok(Reason::Law(law));
    }
    let is_large_heap = |run: &Run| run.part.game.id == games::NIM && run.part.arguments[0].int() > MAX_LISTED_NIM_HEAP;
    match position.only_part() {
        _ if position.is_misere() && by_bouton(engine, position).is_none() => {}
        _ if position.runs().iter().any(is_large_heap) => return Ok(Reason::NimHeap),
        Some(part) if part.game.id == games::DROP_OR_HOP && engine.may_use(Strategy::Theorem) => {
            return Ok(Reason::Board(part.arguments[0].pebbles().report(&engine.limits)?));
        }
        _ => {}
    }
    let (mut options, mut more, mut values) = (Vec::new(), 0, BTreeSet::new());
    let _ = each_move_of(engine, position, &mut |engine, run, action| {
        let action = Move { result: position.replacing(run, 0, &action.result)?, ..action };
        let after = valuation(engine, &action.result)?;
        if let Valuation::Grundy(value) = after {
            values.insert(value);
        }
        if options.len() == MAX_LISTED_MOVES {
            more += 1;
            return Ok(Continue(()));
        }
        let mut terms = Vec::new();
        for run in action
            .result
            .runs()
            .iter()
            .filter(|_| !position.is_misere() && (2..=MAX_TERMS).contains(&action.result.part_count()))
        {
            terms.extend(std::iter::repeat_n(valuation(engine, &run.part.clone().into())?, run.copies as usize));
        }
        options.push(ValuedMove { action, valuation: after, terms });
        Ok(Continue(()))
    })?;
    Ok(Reason::Options { options, more, values })
}
