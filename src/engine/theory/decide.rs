//! Decides a claim about all naturals: by induction if it states a game's law, and otherwise by the laws of its games.

use itertools::Itertools;

use super::{Lemmas, formulas_of, rule_out, shapes_of, unreduced};
use crate::base::{Comparison, Fallible, Problem};
use crate::compile::analysis::Hazard;
use crate::engine::results::{ProofMethod, ProofStep, ProvedLaw};
use crate::engine::state::Engine;
use crate::math::laws::automata::Prover;
use crate::math::laws::guessing::LawShape;
use crate::math::laws::induction::{Induction, InductionStep, Law, Obligation};
use crate::math::laws::term::{Claim, Term, TheoryId, Var, all};

pub enum Decision {
    Proved { steps: Vec<ProofStep>, obligations: Vec<Obligation> },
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
        let Term::Grundy(game, _, arguments) = term else { return None };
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
    prover: &mut Prover,
) -> Fallible<Decision> {
    let premises = rule_out(engine, hazards, &all([]), prover)?;
    let stated = as_law(claim, variables).filter(|_| domain.games().is_empty());
    let decision = match stated.map(|stated| decide_by_induction(engine, stated, domain, prover)) {
        Some(Ok(decision)) => decision,
        direct => decide_by_laws(engine, &domain.and(&claim.negated()), variables, prover)
            .map_err(|problem| direct.and_then(Result::err).unwrap_or(problem))?,
    };
    Ok(match decision {
        Decision::Proved { steps, obligations } => {
            Decision::Proved { steps, obligations: [premises, obligations].concat() }
        }
        refuted => refuted,
    })
}

fn decide_by_laws(engine: &mut Engine, is_wrong: &Claim, variables: usize, prover: &mut Prover) -> Fallible<Decision> {
    let laws = Lemmas::for_claim(engine, is_wrong)?;
    let exception = laws.claim(is_wrong);
    prover.most_states = 0;
    if let Some(point) = prover.least(&exception, &(0..variables as Var).collect_vec())? {
        return Ok(Decision::Refuted(point));
    }
    let steps = laws.used(engine).into_iter().map(ProofStep::Law);
    let steps = steps
        .chain([ProofStep::NoCounterExample { most_states: prover.most_states, numeration: prover.numeration }])
        .collect();
    let obligations =
        laws.obligations().chain([Obligation::new("The claim has no counter-example.", exception)]).collect();
    Ok(Decision::Proved { steps, obligations })
}

fn decide_by_induction(
    engine: &mut Engine,
    StatedLaw { game, order, law }: StatedLaw,
    domain: &Claim,
    prover: &mut Prover,
) -> Fallible<Decision> {
    let (shapes, formulas) = (shapes_of(engine, game)?, formulas_of(engine, game, law.of())?);
    let parameter = |variable: usize| Term::Var(order.iter().position(|&own| own == variable).unwrap_or(0) as Var);
    let parameters = (0..order.len()).map(parameter).collect_vec();
    let (law, domain) = (law.at(&parameters), domain.at(&parameters));
    let premises = rule_out(engine, &shapes.hazards, &domain, prover)?;
    let induction = Induction::new(&formulas, &domain, prover)?;
    let (formula, InductionStep { law, violation, obligations }) = (law.term(), induction.step(law, prover)?);
    match prover.least(&violation, &(0..order.len() as Var).collect_vec())? {
        // The law is right at every earlier position, so it is wrong here.
        Some(point) if induction.descends_by_sum && order.is_sorted() => Ok(Decision::Refuted(point)),
        Some(_) if induction.descends_by_sum => {
            Err(Problem::limit("it is false; for the smallest counter-example, name the variables in the game's order"))
        }
        Some(_) => Err(Problem::limit(
            "it is false somewhere, but moves raise the parameters' sum, so the smallest counter-example is out of reach",
        )),
        None => {
            let (of, method) =
                (law.of(), ProofMethod::Induction { most_states: prover.most_states, numeration: prover.numeration });
            let steps = vec![ProofStep::Equation(of), ProofStep::PlayEnds, ProofStep::By(method.clone())];
            let obligations = [premises, obligations].concat();
            let proved = ProvedLaw {
                law,
                formula,
                shape: LawShape::Stated,
                method,
                obligations: obligations.clone(),
                assumes: Vec::new(),
            };
            adopt_law(engine, game, proved, domain);
            Ok(Decision::Proved { steps, obligations })
        }
    }
}

/// Keeps a law that the user has stated, so that it stands in for search from now on.
fn adopt_law(engine: &mut Engine, id: TheoryId, proved: ProvedLaw, domain: Claim) {
    // A formula with a quantifier cannot simply be worked out.
    let Some(formula) =
        [proved.formula.clone(), proved.law.term()].into_iter().find(|formula| !formula.has_quantifier())
    else {
        return;
    };
    // The induction has used only the rules, but these may hold values that the solver gave.
    let game = engine.memo.laws()[id].ruleset().game.id;
    let footprint = unreduced::drop_unapplied_reduces(engine, engine.world.footprint_of_game(game));
    let assumes = if footprint.asks_solver { footprint.reduces } else { Vec::new() };
    engine.memo.laws_mut().adopt(id, (domain, ProvedLaw { formula, assumes, ..proved }.into()));
}
