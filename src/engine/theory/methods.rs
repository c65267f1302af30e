//! Tries each method of finding a game's law, in turn.

use std::sync::Arc;

use super::guessing::by_tables;
use super::misere::law_by_quotient;
use super::{law, rule_out, unless_it_fails};
use crate::base::{Fallible, Fault};
use crate::compile::analysis::{Evaluator, RestrictedTake, Ruleset};
use crate::engine::results::{LawOf, ProofMethod, ProvedLaw};
use crate::engine::saving::{save_law, saved_law};
use crate::engine::state::Engine;
use crate::math::laws::automata::{MAX_COUNTED_MODULUS, Prover};
use crate::math::laws::guessing::LawShape;
use crate::math::laws::induction::Law;
use crate::math::laws::term::{TheoryId, all};

pub(super) fn find_law(engine: &mut Engine, id: TheoryId, of: LawOf) -> Fallible<ProvedLaw> {
    let ruleset = engine.memo.laws()[id].ruleset().clone();
    if let Some(proved) = saved_law(engine, &ruleset, of) {
        return Ok(proved);
    }
    let may_be_restricted_nim = of == LawOf::Values && ruleset.is_one_heap();
    let game = engine.world.game(ruleset.game.id).clone();
    let take = may_be_restricted_nim.then(|| RestrictedTake::read(engine, &game, &ruleset)).flatten().map(Arc::new);
    if let Some(take) = take.clone().filter(|take| take.nim.is_fractal()) {
        return by_levine(engine, take);
    }
    if let Some(proved) = by_generalising(engine, &ruleset, of)? {
        return Ok(proved);
    }
    match by_tables(engine, id, of) {
        Err(_) if let Some(take) = take.filter(|_| engine.limits.poll().is_ok()) => by_levine(engine, take),
        Err(reason) if ruleset.is_misere && ruleset.in_play(false).is_one_heap() && engine.limits.poll().is_ok() => {
            let normal = engine.theory_id(&ruleset.in_play(false));
            // Without splits, the reason why no guess was proved says more.
            let may_split = reason.fault == Some(Fault::Unreadable);
            law_by_quotient(engine, normal, of).map_err(|own| if may_split { own } else { reason })
        }
        found => found.inspect(|proved| save_law(engine, &ruleset, proved)),
    }
}

/// No table shows what a large constant does, but one of small constants may show what each does.
fn by_generalising(engine: &mut Engine, ruleset: &Ruleset, of: LawOf) -> Fallible<Option<ProvedLaw>> {
    let Some(general) = ruleset.generalised(MAX_COUNTED_MODULUS as i64) else { return Ok(None) };
    let Some(arguments) = ruleset.within(&general) else { return Ok(None) };
    let id = engine.theory_id(&general);
    Ok(unless_it_fails(engine, |engine| law(engine, id, of))?.map(|proved| proved.at(&arguments)))
}

fn by_levine(engine: &mut Engine, take: Arc<RestrictedTake>) -> Fallible<ProvedLaw> {
    let limits = engine.limits.clone();
    rule_out(engine, &take.hazards, &all([]), &mut Prover::new(&limits))?;
    let formula = take.nim.recurrence();
    Ok(ProvedLaw {
        law: Law::Values(formula.clone()),
        formula,
        shape: LawShape::RestrictedNim,
        method: ProofMethod::Levine(take),
        obligations: Vec::new(),
        assumes: Vec::new(),
    })
}
