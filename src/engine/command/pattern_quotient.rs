//! Finds the quotient that `pattern` gives for misère positions.

use itertools::Itertools;

use crate::base::Fallible;
use crate::compile::analysis::{Evaluator, Ruleset, Symbolic};
use crate::engine::results::{QuotientFinding, QuotientReach};
use crate::engine::state::Engine;
use crate::engine::theory::misere::{Purpose, period_of_heaps, quotient_of, quotient_within_reach, steps_for};
use crate::engine::theory::unless_it_fails;
use crate::language::value::Position;

/// `cases` are the positions of the table, in order.
pub(super) fn quotient_finding(engine: &mut Engine, cases: &[Position]) -> Fallible<Option<QuotientFinding>> {
    if cases.is_empty() || cases.iter().any(|position| engine.world.may_draw(position)) {
        return Ok(None);
    }
    if let Some(found) = unless_it_fails(engine, |engine| of_all_heaps(engine, cases))?.flatten() {
        return Ok(Some(found));
    }
    let found = quotient_within_reach(engine, cases, steps_for(Purpose::CasesInPattern, engine))?;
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
    let period = period_of_heaps(engine, theory, Purpose::PeriodInPattern)?;
    let heaps = (0..period.start + period.length).map(|heap| ruleset.part_at([heap as i64]).into()).collect_vec();
    Ok(Some(QuotientFinding { quotient: quotient_of(engine, &heaps)?.into(), reach: QuotientReach::Periodic(period) }))
}
