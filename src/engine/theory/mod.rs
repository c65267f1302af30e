//! Reads a game's rules as formulas, finds and proves their laws, and keeps the results in the memo. Only a proved law
//! ever stands in for search.

pub mod decide;
mod guessing;
mod periods;
pub mod unreduced;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use hashbrown::HashMap;

use super::memo::{CachedResult, Shapes, Theory};
use super::results::{LawOf, ProvedLaw};
use super::state::Engine;
use crate::base::{Fallible, Fault, Problem};
use crate::compile::analysis::{Evaluator, FormulaReader, Hazard, Symbolic, unsupported, vars_of};
use crate::language::builtins::games;
use crate::language::check::program::Expr;
use crate::language::eval::Interpreter;
use crate::language::value::{GameSignature, Type, Value};
use crate::math::laws::decide::Prover;
use crate::math::laws::induction::{GameFormulas, Law, Moves};
use crate::math::laws::term::{Claim, Term, TheoryId, Var, all};
use crate::math::solve::search::without_unwinding;

/// A law is sought by the moves alone for this long, where rules ask the solver about a game with a `reduce`.
const PATIENCE_WITHOUT_REDUCE: Duration = Duration::from_secs(5);

impl Evaluator for Engine {
    fn evaluate(&mut self, expr: &Expr, locals: Vec<Value>) -> Fallible<Value> {
        let locals: Vec<&Value> = locals.iter().collect();
        without_unwinding(self, |engine| Interpreter::new(engine, &locals, locals.len()).eval(expr))
    }

    fn theory_id(&mut self, game: &Arc<GameSignature>, constants: Vec<Option<Value>>) -> TheoryId {
        self.memo.laws_mut().id_of(game, constants)
    }

    fn fresh_var(&mut self) -> Var {
        self.memo.laws_mut().fresh_var()
    }
}

/// Keeps a result, or the reason for none. A failure that came from outside, such as Ctrl-C, is not kept.
fn cached<T>(
    engine: &mut Engine,
    id: TheoryId,
    slot: impl Fn(&mut Theory) -> &mut CachedResult<T>,
    find: impl FnOnce(&mut Engine) -> Fallible<T>,
) -> Fallible<Rc<T>> {
    if let Some(known) = slot(&mut engine.memo.laws_mut()[id]) {
        return known.clone();
    }
    let circular = Problem::limit("the prover cannot read games that lead into each other").marked(Fault::Unreadable);
    if !engine.calls.enter_theory() {
        return Err(circular);
    }
    *slot(&mut engine.memo.laws_mut()[id]) = Some(Err(circular));
    let found = without_unwinding(engine, |engine| Ok(find(engine)?)).map(Rc::new);
    engine.calls.leave_theory();
    *slot(&mut engine.memo.laws_mut()[id]) = engine.limits.poll().is_ok().then(|| found.clone());
    engine.limits.poll().and(found)
}

/// Runs a shortcut's work, and gives `None` if it fails for any reason but a stop of all work.
pub fn unless_it_fails<T>(engine: &mut Engine, work: impl FnOnce(&mut Engine) -> Fallible<T>) -> Fallible<Option<T>> {
    let result = work(engine).ok();
    engine.limits.poll().map(|()| result)
}

/// Replaces the value of each game by its law.
pub fn with_laws(engine: &mut Engine, claim: &Claim) -> Fallible<Claim> {
    let mut laws = HashMap::new();
    for game in claim.games() {
        laws.insert(game, law(engine, game, LawOf::Values)?);
    }
    Ok(claim.replaced(&mut |term| match term {
        Term::Grundy(game, arguments) if let Law::Values(law) = &laws[game].law => Some(law.at(arguments)),
        _ => None,
    }))
}

pub fn shapes_of(engine: &mut Engine, id: TheoryId) -> Fallible<Rc<Shapes>> {
    cached(engine, id, Theory::shapes_slot, |engine| read_shapes(engine, id))
        .map_err(|problem| problem.outside(games::SOURCE))
}

pub fn formulas_of(engine: &mut Engine, id: TheoryId) -> Fallible<Rc<GameFormulas>> {
    let shapes = shapes_of(engine, id)?;
    cached(engine, id, Theory::formulas_slot, |engine| with_laws_of_others(engine, id, &shapes))
        .map_err(|problem| problem.outside(games::SOURCE))
}

fn read_shapes(engine: &mut Engine, id: TheoryId) -> Fallible<Shapes> {
    let theory = &engine.memo.laws()[id];
    let (game, arguments) = (engine.world.game(theory.game().id).clone(), Symbolic::arguments(theory.constants()));
    if theory.unknowns().any(|parameter| parameter.ty != Type::Int) {
        return Err(unsupported("a game whose changing parameters are not ints", game.name_span));
    }
    let mut reader = FormulaReader::new(engine, arguments, game.slots);
    Ok(Shapes { moves: reader.moves(&game)?, hazards: reader.hazards })
}

fn with_laws_of_others(engine: &mut Engine, id: TheoryId, shapes: &Shapes) -> Fallible<GameFormulas> {
    let mut moves = Vec::new();
    for shape in &shapes.moves {
        let (own, foreign): (Vec<_>, Vec<_>) = shape.parts.iter().partition(|part| part.theory == id);
        let mut others = Vec::new();
        for part in foreign {
            let proved = (part.game.id != games::NIM).then(|| law(engine, part.theory, LawOf::Values)).transpose()?;
            others.push(match proved.as_ref().map(|proved| &proved.law) {
                Some(Law::Values(law)) => law.at(&part.unknowns),
                _ => part.unknowns[0].clone(),
            });
        }
        let parts = own.iter().map(|part| part.unknowns.clone()).collect();
        moves.push(Moves { vars: vars_of(&shape.loops), guard: with_laws(engine, &shape.guard)?, parts, others });
    }
    Ok(GameFormulas { parameters: engine.memo.laws()[id].unknowns().count() as Var, moves })
}

/// Shows that none of the hazards can happen inside the domain.
pub fn rule_out(engine: &mut Engine, hazards: &[Hazard], domain: &Claim, prover: &mut Prover) -> Fallible<()> {
    for hazard in hazards {
        if prover.is_possible(&domain.and(&with_laws(engine, &hazard.happens)?))? {
            return Err(Problem::limit(hazard.what).label(hazard.place, "this is in the way").outside(games::SOURCE));
        }
    }
    Ok(())
}

/// A guess means what it says only where its bit operations have natural operands.
pub fn require_defined(guess: &Term, domain: &Claim, prover: &mut Prover) -> Fallible<()> {
    let defined = all(guess.bit_operands().into_iter().map(|operand| Term::Number(0).at_most(&operand)));
    match prover.is_possible(&domain.and(&defined.negated()))? {
        true => Err(Problem::limit("the guess takes bits of a negative number")),
        false => Ok(()),
    }
}

/// A proved law of a game, which is looked for if that has not been done.
pub fn law(engine: &mut Engine, id: TheoryId, of: LawOf) -> Fallible<Rc<ProvedLaw>> {
    let law = cached(engine, id, |theory| theory.law_slot(of), |engine| find_law_by_moves(engine, id, of));
    law.inspect(|_| engine.memo.laws_mut().note_proof())
}

/// The tables that a law is read from must not rest on a `reduce`.
fn find_law_by_moves(engine: &mut Engine, id: TheoryId, of: LawOf) -> Fallible<ProvedLaw> {
    let theory = &engine.memo.laws()[id];
    let (game, constants) = (theory.game().clone(), theory.constants().to_vec());
    let (horizon, mut paused_at) = (theory.horizon(), theory.paused_at());
    let footprint = unreduced::drop_unapplied_reduces(engine, engine.world.footprint_of_game(game.id));
    if footprint.reduces.is_empty() {
        return guessing::find_law(engine, id, of);
    }
    let patience = if footprint.asks_solver { PATIENCE_WITHOUT_REDUCE } else { Duration::MAX };
    let by_moves = unreduced::by_moves_alone(engine, &footprint, patience, |unreduced| {
        let id = unreduced.theory_id(&game, constants);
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
        _ => guessing::find_law(engine, id, of).map(|proved| ProvedLaw { assumes: footprint.reduces, ..proved }),
    }
}
