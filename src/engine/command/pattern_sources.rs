//! Where `pattern` finds a law that is proved already, without fitting one to its own table.

use itertools::Itertools;

use super::pattern_subject::{Column, Domain, Subject, read_subject};
use crate::base::{Comparison, Fallible, saturating_usize};
use crate::engine::results::{LawOf, ProofMethod};
use crate::engine::state::Engine;
use crate::engine::theory::{self, Lemmas, rule_out};
use crate::math::laws::automata::Prover;
use crate::math::laws::code;
use crate::math::laws::functions::NumberFunction;
use crate::math::laws::guessing::learning::Learned;
use crate::math::laws::guessing::{Guess, LawShape, shortening};
use crate::math::laws::term::{Claim, Term, TheoryId, all, number, variables};

/// Gives a law of the column that is already proved, if it can.
pub(super) type LawSource = fn(&mut Engine, Column) -> Fallible<Option<(Guess, ProofMethod)>>;

/// The formula that `prove` has accepted for the subject's one position, if it covers the hypothesis.
pub(super) fn stated_law(engine: &mut Engine, column: Column) -> Fallible<Option<(Guess, ProofMethod)>> {
    let Subject { term, domain, hazards, .. } = read_subject(engine, column, Domain::Hypothesis)?;
    let asked = term.parts().terms().filter(|part| matches!(part, Term::Grundy(..))).exactly_one().ok();
    let Some(value @ Term::Grundy(game, needed, arguments)) = asked else { return Ok(None) };
    let (limits, is_lost) = (engine.limits.clone(), value.equals(&number(0)));
    let mut prover = Prover::new(&limits);
    for (covered, proved) in engine.memo.laws()[*game].lemmas(*needed) {
        let stated = proved.formula.at(arguments);
        let lost = if proved.of() == LawOf::Losses { stated.truth() } else { stated.equals(&number(0)) };
        let formula = match term.truth() {
            _ if !matches!(proved.shape, LawShape::Stated) || !proved.assumes.is_empty() => continue,
            _ if term == *value && proved.of() == LawOf::Values => stated,
            claim if column.has_truths() && claim == is_lost => lost.indicator(),
            claim if column.has_truths() && claim == is_lost.negated() => lost.negated().indicator(),
            _ => continue,
        };
        if !prover.is_possible(&domain.and(&covered.at(arguments).negated()))? {
            rule_out(engine, &hazards, &all([]), &mut prover)?;
            return Ok(Some((Guess::new(LawShape::Stated, formula), by_automata(&domain, column))));
        }
    }
    Ok(None)
}

/// The game, if the subject is just that game at the variables.
fn game_at_variables(subject: &Term, column: Column) -> Option<TheoryId> {
    let value = match subject.truth() {
        Claim::Compare(value, Comparison::Equal, Term::Number(0)) if column.of == LawOf::Losses => value,
        _ => subject.clone(),
    };
    let Term::Grundy(game, _, arguments) = value else { return None };
    (arguments[..] == variables(column.names.len())).then_some(game)
}

pub(super) fn law_of_game(engine: &mut Engine, column: Column) -> Fallible<Option<(Guess, ProofMethod)>> {
    let subject = read_subject(engine, column, Domain::Everywhere)?;
    let Some(game) = game_at_variables(&subject.term, column) else { return Ok(None) };
    engine.memo.laws_mut()[game].look_as_far_as(saturating_usize(column.bounds[0].1));
    let proved = theory::law(engine, game, column.of)?;
    Ok(Some((Guess::new(proved.shape.clone(), proved.formula.clone()), proved.method.clone())))
}

/// The subject with the laws of its games put in is its own law.
pub(super) fn law_from_lemmas(engine: &mut Engine, column: Column) -> Fallible<Option<(Guess, ProofMethod)>> {
    let Subject { term, domain, hazards, quotients } = read_subject(engine, column, Domain::Everywhere)?;
    let limits = engine.limits.clone();
    let (asked, mut prover) = (domain.and(&term.truth()), Prover::new(&limits));
    if asked.games().is_empty() && quotients.is_empty() {
        return Ok(None);
    }
    rule_out(engine, &hazards, &all([]), &mut prover)?;
    let term = Lemmas::for_claim(engine, &asked)?.term(&term);
    let is_code = |term: &Term| {
        !term.has_quantifier()
            && !term
                .parts()
                .terms()
                .any(|part| matches!(part, Term::Undefined | Term::Apply(NumberFunction::Recursion, _)))
    };
    let guess = match column.has_truths() {
        true => {
            let machine = prover.machine(&domain.and(&term.truth()), column.names.len())?;
            shortening::shortened(&Learned { machine, is_relation: false }, true, &domain, &limits)?
        }
        false if is_code(&term) => Guess::new(LawShape::Formula, term.folded()),
        false => return Ok(None),
    };
    Ok(Some((guess, by_automata(&domain, column))))
}

pub(super) fn by_automata(domain: &Claim, column: Column) -> ProofMethod {
    ProofMethod::Automata { domain: (*domain != all([])).then(|| code::written_claim(domain, column.names)) }
}
