//! Decides a claim about all naturals: by induction if it states a game's law, and otherwise by the laws of its games.

use itertools::Itertools;

use super::{formulas_of, law, rule_out, shapes_of, unreduced, with_laws};
use crate::base::{Comparison, Fallible, Problem};
use crate::compile::analysis::Hazard;
use crate::engine::results::{LawOf, ProofMethod, ProofStep, ProvedLaw};
use crate::engine::state::Engine;
use crate::math::laws::decide::Prover;
use crate::math::laws::induction::{InductionResult, Law};
use crate::math::laws::patterns::LawShape;
use crate::math::laws::term::{Claim, Term, TheoryId, all};

pub enum Decision {
    Proved(Vec<ProofStep>),
    Refuted(Vec<i128>),
}

struct StatedLaw {
    game: TheoryId,
    /// The claim's variable at each of the game's parameters.
    order: Vec<usize>,
    /// The law is in terms of the claim's variables.
    law: Law,
}

/// Reads a claim of the form "the value is f" or "it is lost just where c", about one position whose arguments are the
/// claim's variables.
fn as_law(claim: &Claim, variables: usize) -> Option<StatedLaw> {
    let position = |term: &Term| {
        let Term::Grundy(game, arguments) = term else { return None };
        let order = arguments
            .iter()
            .map(|argument| if let Term::Var(var) = argument { Some(*var as usize) } else { None })
            .collect::<Option<Vec<_>>>()?;
        order.iter().copied().sorted().eq(0..variables).then_some((*game, order))
    };
    let loss = |claim: &Claim| match claim {
        Claim::Compare(term, Comparison::Equal, Term::Number(0)) => position(term),
        _ => None,
    };
    let of_losses = |side: &Claim, other: &Claim| {
        loss(side).zip(Some(other.clone())).or_else(|| loss(&side.negated()).zip(Some(other.negated())))
    };
    let ((game, order), law) = match claim {
        Claim::Compare(a, Comparison::Equal, b) => [(a, b), (b, a)].into_iter().find_map(|(side, law)| {
            position(side).zip(law.equals(law).games().is_empty().then(|| Law::Values(law.clone())))
        })?,
        Claim::Same(a, b) => of_losses(a, b)
            .or_else(|| of_losses(b, a))
            .filter(|(_, lost)| lost.games().is_empty())
            .map(|(game, lost)| (game, Law::Lost(lost)))?,
        _ => of_losses(claim, &all([])).map(|(game, lost)| (game, Law::Lost(lost)))?,
    };
    Some(StatedLaw { game, order, law })
}

/// Proves or refutes the claim on the domain. Each hazard already includes the domain.
pub fn decide(
    engine: &mut Engine,
    claim: &Claim,
    domain: &Claim,
    hazards: &[Hazard],
    variables: usize,
) -> Fallible<Decision> {
    let limits = engine.limits.clone();
    rule_out(engine, hazards, &all([]), &mut Prover::new(&limits))?;
    let stated = as_law(claim, variables).filter(|_| domain.games().is_empty());
    let direct = stated.map(|stated| decide_by_induction(engine, stated, domain));
    if let Some(Ok(decision)) = direct {
        return Ok(decision);
    }
    let mut prover = Prover::new(&limits);
    let by_laws = with_laws(engine, &domain.and(&claim.negated()))
        .and_then(|wrong| prover.least(&wrong, &(0..variables as u32).collect_vec()));
    if let Some(point) = by_laws.map_err(|problem| direct.and_then(Result::err).unwrap_or(problem))? {
        return Ok(Decision::Refuted(point));
    }
    let mut steps = Vec::new();
    for game in domain.and(claim).games() {
        let proved = law(engine, game, LawOf::Values)?;
        steps.push(ProofStep::Law(engine.memo.laws()[game].used(proved)));
    }
    steps.push(ProofStep::NoCounterExample { most_states: prover.most_states });
    Ok(Decision::Proved(steps))
}

fn decide_by_induction(
    engine: &mut Engine,
    StatedLaw { game, order, law }: StatedLaw,
    domain: &Claim,
) -> Fallible<Decision> {
    let (shapes, formulas, limits) = (shapes_of(engine, game)?, formulas_of(engine, game)?, engine.limits.clone());
    let parameter = |variable: usize| Term::Var(order.iter().position(|&own| own == variable).unwrap_or(0) as u32);
    let parameters = (0..order.len()).map(parameter).collect_vec();
    let (law, domain, mut prover) = (law.at(&parameters), domain.at(&parameters), Prover::new(&limits));
    rule_out(engine, &shapes.hazards, &domain, &mut prover)?;
    match formulas.check(&law, &domain, &mut prover)? {
        InductionResult::FirstFailsAt(point) if order.is_sorted() => Ok(Decision::Refuted(point)),
        InductionResult::FirstFailsAt(_) => {
            Err(Problem::limit("it is false; for the smallest counter-example, name the variables in the game's order"))
        }
        InductionResult::Holds => {
            let method = ProofMethod::Induction { most_states: prover.most_states };
            let steps =
                vec![ProofStep::Equation(LawOf::from(&law)), ProofStep::PlayEnds, ProofStep::By(method.clone())];
            adopt_law(engine, game, law, domain, method);
            Ok(Decision::Proved(steps))
        }
    }
}

/// Keeps a law that the user has stated, so that it stands in for search from now on.
fn adopt_law(engine: &mut Engine, id: TheoryId, law: Law, domain: Claim, method: ProofMethod) {
    let theory = &engine.memo.laws()[id];
    // A formula with a quantifier cannot simply be worked out.
    let formula = match &law {
        Law::Values(term) if !term.has_quantifier() => Some(term.written(&theory.names(), 0)),
        Law::Lost(claim) if !claim.has_quantifier() => Some(claim.written(&theory.names())),
        _ => return,
    };
    // The induction has used only the rules, but these may hold values that the solver gave.
    let footprint = unreduced::drop_unapplied_reduces(engine, engine.world.footprint_of_game(theory.game().id));
    let assumes = if footprint.asks_solver { footprint.reduces } else { Vec::new() };
    engine.memo.laws_mut().adopt(id, ProvedLaw { law, shape: LawShape::Stated, formula, method, assumes }, domain);
}
