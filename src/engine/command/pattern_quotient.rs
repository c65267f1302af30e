//! Finds the quotient that `pattern` gives for misère positions.

use itertools::Itertools;

use crate::base::Fallible;
use crate::compile::analysis::{Evaluator, MisereSummand, Ruleset, Summed, Symbolic};
use crate::engine::results::{LawOf, QuotientFinding, QuotientReach};
use crate::engine::state::Engine;
use crate::engine::theory::misere::{quotient_of, quotient_within_reach, sum_as_term};
use crate::engine::theory::unless_it_fails;
use crate::language::value::Position;
use crate::math::laws::term::Term;

/// Without a period, the quotient gets this many steps for each stone of a huge heap, which is half a second or so.
const STEPS_PER_STONE: u64 = 1000;

/// `cases` are the positions of the table, in order.
pub(super) fn quotient_finding(engine: &mut Engine, cases: &[Position]) -> Fallible<Option<QuotientFinding>> {
    if cases.is_empty() || cases.iter().any(|position| engine.world.may_draw(position)) {
        return Ok(None);
    }
    if let Some(found) = unless_it_fails(engine, |engine| of_all_heaps(engine, cases))?.flatten() {
        return Ok(Some(found));
    }
    let found = quotient_within_reach(engine, cases, STEPS_PER_STONE * engine.settings().huge as u64)?;
    Ok(found.map(|quotient| QuotientFinding {
        reach: if quotient.listed.len() == cases.len() { QuotientReach::AllCases } else { QuotientReach::FirstCases },
        quotient: quotient.into(),
    }))
}

/// The complete quotient, if the cases are heaps of one game and a period is proved for it.
fn of_all_heaps(engine: &mut Engine, cases: &[Position]) -> Fallible<Option<QuotientFinding>> {
    let ruleset_of = |position: &Position| {
        let part = position.only_part()?;
        let known = part.arguments.iter().cloned().map(Symbolic::Known).collect_vec();
        Ruleset::of(engine.world.game(part.game.id), &known).map(|(ruleset, _)| ruleset)
    };
    let Ok(Some(ruleset)) = cases.iter().map(ruleset_of).all_equal_value() else { return Ok(None) };
    let theory = engine.theory_id(&ruleset);
    let any_heap = MisereSummand::once(Summed::Heap { theory, size: Term::Var(0) });
    let Some(period) = sum_as_term(engine, &[any_heap], LawOf::Losses)?.1.period_of(theory) else { return Ok(None) };
    let heaps = (0..period.start + period.length).map(|heap| ruleset.part_at([heap as i64]).into()).collect_vec();
    Ok(Some(QuotientFinding { quotient: quotient_of(engine, &heaps)?.into(), reach: QuotientReach::Periodic(period) }))
}
