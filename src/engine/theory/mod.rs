//! Reads a game's rules as formulas, finds and proves their laws, and keeps the results in the memo. Only a proved law
//! ever stands in for search.

pub mod decide;
mod guessing;
mod lemmas;
mod methods;
pub mod misere;
mod periods;
mod tables;
pub mod unreduced;

use std::sync::Arc;
use std::time::Duration;

pub use lemmas::Lemmas;

use super::memo::{CachedResult, Shapes, Theory};
use super::results::{LawOf, Note, ProvedLaw, QuotientUsed, Technique};
use super::state::Engine;
use crate::base::{Fallible, Fault, Problem};
use crate::compile::analysis::{Evaluator, FormulaReader, Hazard, MisereSummand, MoveShape, Ruleset, vars_of};
use crate::language::builtins::games;
use crate::language::check::program::Expr;
use crate::language::eval::Interpreter;
use crate::language::value::Value;
use crate::math::laws::automata::Prover;
use crate::math::laws::induction::{GameFormulas, Moves, Obligation};
use crate::math::laws::term::{Claim, Term, TheoryId, Var, all, any, number};
use crate::math::solve::search::without_unwinding;

/// A law is sought by the moves alone for this long, where rules ask the solver about a game with a `reduce`.
const PATIENCE_WITHOUT_REDUCE: Duration = Duration::from_secs(5);

impl Evaluator for Engine {
    fn evaluate(&mut self, expr: &Expr, locals: Vec<Value>) -> Fallible<Value> {
        let locals: Vec<&Value> = locals.iter().collect();
        without_unwinding(self, |engine| Interpreter::new(engine, &locals, locals.len()).eval(expr))
    }

    fn theory_id(&mut self, ruleset: &Ruleset) -> TheoryId {
        self.memo.laws_mut().id_of(ruleset)
    }

    fn fresh_var(&mut self) -> Var {
        self.memo.laws_mut().fresh_var()
    }

    fn misere_value(&mut self, summands: &[MisereSummand], needed: LawOf) -> Fallible<(Term, QuotientUsed)> {
        misere::sum_as_term(self, summands, needed)
    }
}

/// Keeps a result, or the reason for none. A failure that came from outside, such as Ctrl-C, is not kept.
fn cached<T>(
    engine: &mut Engine,
    id: TheoryId,
    slot: impl Fn(&mut Theory) -> &mut CachedResult<T>,
    find: impl FnOnce(&mut Engine) -> Fallible<T>,
) -> Fallible<Arc<T>> {
    if let Some(known) = slot(&mut engine.memo.laws_mut()[id]) {
        return known.clone();
    }
    let circular = Problem::limit("the prover cannot read games that lead into each other").marked(Fault::Unreadable);
    if !engine.calls.enter_theory() {
        return Err(circular);
    }
    *slot(&mut engine.memo.laws_mut()[id]) = Some(Err(circular));
    let found = without_unwinding(engine, |engine| Ok(find(engine)?)).map(Arc::new);
    engine.calls.leave_theory();
    *slot(&mut engine.memo.laws_mut()[id]) = engine.limits.poll().is_ok().then(|| found.clone());
    engine.limits.poll().and(found)
}

/// Runs a shortcut's work, and gives `None` if it fails for any reason but a stop of all work.
pub fn unless_it_fails<T>(engine: &mut Engine, work: impl FnOnce(&mut Engine) -> Fallible<T>) -> Fallible<Option<T>> {
    let result = work(engine).ok();
    engine.limits.poll().map(|()| result)
}

pub fn shapes_of(engine: &mut Engine, id: TheoryId) -> Fallible<Arc<Shapes>> {
    cached(engine, id, Theory::shapes_slot, |engine| read_shapes(engine, id))
        .map_err(|problem| problem.outside(games::SOURCE))
}

/// The rules, for a proof of a law of this kind.
pub fn formulas_of(engine: &mut Engine, id: TheoryId, of: LawOf) -> Fallible<Arc<GameFormulas>> {
    let shapes = shapes_of(engine, id)?;
    cached(engine, id, |theory| theory.formulas_slot(of), |engine| with_laws_of_others(engine, id, &shapes, of))
        .map_err(|problem| problem.outside(games::SOURCE))
}

fn read_shapes(engine: &mut Engine, id: TheoryId) -> Fallible<Shapes> {
    let ruleset = engine.memo.laws()[id].ruleset();
    let (game, arguments, extent) = (engine.world.game(ruleset.game.id).clone(), ruleset.arguments(), ruleset.extent());
    let mut reader = FormulaReader::new(engine, arguments, game.slots);
    let moves = reader.moves(&game)?;
    let inside = |hazard: Hazard| Hazard { happens: extent.and(&hazard.happens), ..hazard };
    Ok(Shapes { moves, hazards: reader.hazards.into_iter().map(inside).collect() })
}

/// The moves are those of the shapes, in order. In misère play one more follows: it leads from each end to the value 0,
/// which gives the end its value 1.
fn with_laws_of_others(engine: &mut Engine, id: TheoryId, shapes: &Shapes, of: LawOf) -> Fallible<GameFormulas> {
    let ruleset = engine.memo.laws()[id].ruleset().clone();
    let (mut moves, mut lemmas) = (Vec::new(), Vec::new());
    for shape in &shapes.moves {
        let Moves { vars, guard, parts, others } = moves_of(engine, &ruleset, shape, of)?;
        let laws = Lemmas::for_terms(engine, &ruleset.extent().and(&guard), &others)?;
        moves.push(Moves {
            vars,
            guard: laws.claim(&guard),
            parts,
            others: others.iter().map(|value| laws.term(value)).collect(),
        });
        lemmas.extend(laws.obligations());
    }
    if ruleset.is_misere {
        let is_end = any(moves.iter().map(|moves| moves.such_that(all([])))).negated();
        moves.push(Moves { vars: Vec::new(), guard: is_end, parts: Vec::new(), others: Vec::new() });
    }
    Ok(GameFormulas { parameters: ruleset.names().len(), extent: ruleset.extent(), moves, lemmas })
}

/// The values of other games are still to be put in.
fn moves_of(engine: &mut Engine, ruleset: &Ruleset, shape: &MoveShape, of: LawOf) -> Fallible<Moves> {
    let (mut parts, mut others) = (Vec::new(), Vec::new());
    let needed = if shape.parts.len() == 1 { of } else { LawOf::Values };
    for part in &shape.parts {
        match part.ruleset.in_play(ruleset.is_misere) {
            own if own == *ruleset => parts.push(part.unknowns.clone()),
            other if other.is_misere => {
                others.push(Term::Grundy(engine.theory_id(&other), needed, part.unknowns[..].into()))
            }
            _ => others.push(part.value(needed)),
        }
    }
    match shape.parts.len() {
        0 if ruleset.is_misere => others.push(number(1)),
        2.. if ruleset.is_misere => {
            return Err(Problem::limit("a move splits a heap in misère play").marked(Fault::Unreadable));
        }
        _ => {}
    }
    Ok(Moves { vars: vars_of(&shape.loops), guard: shape.guard.clone(), parts, others })
}

/// Shows that none of the hazards can happen inside the domain.
pub fn rule_out(
    engine: &mut Engine,
    hazards: &[Hazard],
    domain: &Claim,
    prover: &mut Prover,
) -> Fallible<Vec<Obligation>> {
    let mut obligations = Vec::new();
    for hazard in hazards {
        let happens = domain.and(&hazard.happens);
        let laws = Lemmas::for_claim(engine, &happens)?;
        let exception = laws.claim(&happens);
        if prover.is_possible(&exception)? {
            return Err(Problem::limit(hazard.what).label(hazard.place, "this is in the way").outside(games::SOURCE));
        }
        obligations.extend(
            laws.obligations().chain([Obligation::new(&format!("It is false that {}.", hazard.what), exception)]),
        );
    }
    Ok(obligations)
}

/// Shows that a guess has a value all over the domain.
pub fn require_defined(guess: &Term, domain: &Claim, prover: &mut Prover) -> Fallible<()> {
    match prover.is_possible(&domain.and(&guess.undefined()))? {
        true => Err(Problem::limit("the guess has no value at some positions")),
        false => Ok(()),
    }
}

/// A proved law of a game, which is looked for if that has not been done.
pub fn law(engine: &mut Engine, id: TheoryId, of: LawOf) -> Fallible<Arc<ProvedLaw>> {
    let is_new = engine.memo.laws_mut()[id].law_slot(of).is_none();
    let law = cached(engine, id, |theory| theory.law_slot(of), |engine| find_law_by_moves(engine, id, of))?;
    if is_new {
        engine.memo.laws_mut().adopt(id, (all([]), law.clone()));
    }
    Ok(law)
}

/// Tells the user that a law stands in for search, unless that has been done.
pub fn announce(engine: &mut Engine, id: TheoryId, law: &Arc<ProvedLaw>) {
    engine.notes.count_cause();
    let theory = &mut engine.memo.laws_mut()[id];
    if theory.note_service(law) {
        let (game, used) = (theory.ruleset().game.id, theory.used(law.clone()));
        engine.counters.note(game, Technique::ProvedLaw);
        engine.notes.add(Note::LawUsed(used));
    }
}

/// The tables that a law is read from must not rest on a `reduce`.
fn find_law_by_moves(engine: &mut Engine, id: TheoryId, of: LawOf) -> Fallible<ProvedLaw> {
    let theory = &engine.memo.laws()[id];
    let (ruleset, horizon, mut paused_at) = (theory.ruleset().clone(), theory.horizon(), theory.paused_at());
    let footprint = unreduced::drop_unapplied_reduces(engine, engine.world.footprint_of_game(ruleset.game.id));
    if footprint.reduces.is_empty() {
        return methods::find_law(engine, id, of);
    }
    let patience = if footprint.asks_solver { PATIENCE_WITHOUT_REDUCE } else { Duration::MAX };
    let by_moves = unreduced::by_moves_alone(engine, &footprint, patience, |unreduced| {
        let id = unreduced.theory_id(&ruleset);
        unreduced.memo.laws_mut()[id].look_as_far_as(horizon);
        let found = law(unreduced, id, of);
        paused_at = unreduced.memo.laws()[id].paused_at();
        found
    });
    engine.memo.laws_mut()[id].set_paused_at(paused_at);
    match by_moves {
        Ok(Some(proved)) => Ok(ProvedLaw::clone(&proved)),
        Err(problem) if !footprint.asks_solver => Err(problem),
        // The rules may hold a value that only a `reduce` brings within reach.
        _ => methods::find_law(engine, id, of).map(|proved| ProvedLaw { assumes: footprint.reduces, ..proved }),
    }
}
