//! Finds a law by guessing it from a table of small positions, and proving the guess by induction.

use itertools::Itertools;

use super::periods::{fill_for_guessing, find_period};
use super::{formulas_of, require_defined, rule_out, shapes_of};
use crate::base::{Fallible, Problem};
use crate::engine::results::{LawOf, ProofMethod, ProvedLaw};
use crate::engine::state::Engine;
use crate::language::builtins::Solver;
use crate::language::value::{Part, Value};
use crate::math::laws::decide::Prover;
use crate::math::laws::induction::{GameFormulas, InductionResult, Law};
use crate::math::laws::patterns::{self, Guess, Sample};
use crate::math::laws::term::{TheoryId, all};

/// The table that a law is guessed from may take `Settings::huge` times this many moves and positions. With the
/// default settings that is about a second.
const MOVES_PER_STONE: f64 = 10_000.0;
const POSITIONS_PER_STONE: f64 = 11.0;

pub(super) fn find_law(engine: &mut Engine, id: TheoryId, of: LawOf) -> Fallible<ProvedLaw> {
    let (shapes, formulas, limits) = (shapes_of(engine, id)?, formulas_of(engine, id)?, engine.limits.clone());
    let (names, everywhere, mut prover) = (engine.memo.laws()[id].names(), all([]), Prover::new(&limits));
    // It is safe to search positions that no one asked about only once play is known to end and to meet no mistake.
    rule_out(engine, &shapes.hazards, &everywhere, &mut prover)?;
    formulas.descent(&everywhere, &mut prover)?;
    let axes = names.len().max(1) as f64;
    let widest = widest_table(engine.settings().huge as f64, &formulas, axes);
    if of == LawOf::Values
        && let Some(heap_game) = formulas.take_and_break(&mut prover)?
    {
        return find_period(engine, id, &heap_game, widest);
    }
    let (mut side, mut last_failure) = (((400f64.powf(1.0 / axes)) as usize + 3).min(widest), None);
    for round in 0.. {
        let points = sample(engine, id, side, of)?;
        let mut next = 4 * side;
        if let Some(Guess { shape, formula, term: Some(term) }) =
            patterns::guess(&points, &names, of == LawOf::Losses, &limits, &mut |_| Ok(true))?
        {
            require_defined(&term, &everywhere, &mut prover)?;
            let law = if of == LawOf::Losses { Law::Lost(patterns::truth_of(&term)) } else { Law::Values(term) };
            let InductionResult::FirstFailsAt(point) = formulas.check(&law, &everywhere, &mut prover)? else {
                let method = ProofMethod::Induction { most_states: prover.most_states };
                return Ok(ProvedLaw { law, shape, formula, method, assumes: Vec::new() });
            };
            next = next.max(point.iter().map(|&n| (4 * n).min(widest as i128) as usize).max().unwrap_or(0));
            last_failure = Some((shape, point));
        }
        if side >= widest || (last_failure.is_none() && round >= if axes > 1.0 { 0 } else { 2 }) {
            break;
        }
        side = next.min(widest);
    }
    let reason =
        last_failure.map(|(shape, point)| format!("; the best guess ({shape}) fails at {}", point.iter().join(", ")));
    let (game, reason) = (engine.memo.laws()[id].title(), reason.unwrap_or_default());
    Err(Problem::limit(format!("no law that can be proved shows in the positions of {game} below {side}{reason}")))
}

/// The longest side of a box of positions that is worth filling to guess a law.
fn widest_table(stones: f64, formulas: &GameFormulas, axes: f64) -> usize {
    let loops = formulas.moves.iter().map(|moves| moves.vars.len()).max().unwrap_or(0) as f64;
    let moves_per_rule = MOVES_PER_STONE * stones / formulas.moves.len().max(1) as f64;
    let by_moves = moves_per_rule.powf(1.0 / (axes + loops)) * (1.0 + loops / 2.0);
    by_moves.min((POSITIONS_PER_STONE * stones).powf(1.0 / axes)) as usize
}

/// The values on a box of positions, or 1 for each loss.
fn sample(engine: &mut Engine, id: TheoryId, side: usize, of: LawOf) -> Fallible<Vec<Sample>> {
    let theory = &engine.memo.laws()[id];
    let (game, constants, axes) = (theory.game().clone(), theory.constants().to_vec(), theory.unknowns().count());
    engine.limits.reserve((side as u128).saturating_pow(axes as u32), patterns::BYTES_PER_POINT)?;
    fill_for_guessing(engine, |engine| {
        let sample_at = |point: Vec<i128>| {
            let mut unknowns = point.iter().map(|&n| Value::Int(n as i64));
            let arguments =
                constants.iter().filter_map(|known| known.clone().or_else(|| unknowns.next())).collect_vec();
            let value = engine.grundy(&Part::new(&game, &arguments.iter().collect_vec())?.into())?;
            Ok((point, if of == LawOf::Losses { (value == 0).into() } else { value }))
        };
        (0..axes).map(|_| 0..side as i128).multi_cartesian_product().map(sample_at).collect()
    })
}
