//! Finds a law by guessing it from a table of small positions, and proving the guess by induction.

use std::sync::Arc;

use itertools::Itertools;

use super::periods::PeriodHunt;
use super::tables::{filled_box, widest_side};
use super::{formulas_of, require_defined, rule_out, shapes_of};
use crate::base::{Fallible, Fault, Limits, Problem, saturating_usize};
use crate::compile::analysis::Ruleset;
use crate::engine::results::{LawOf, ProofMethod, ProvedLaw};
use crate::engine::state::Engine;
use crate::math::laws::automata::{Prover, Tuple};
use crate::math::laws::code;
use crate::math::laws::guessing::learning::{self, LastDigit, SparseTable};
use crate::math::laws::guessing::sieve::Sieve;
use crate::math::laws::guessing::states::HeapWithStates;
use crate::math::laws::guessing::{self, Guess, Kinds, LawShape, Sample, shortening};
use crate::math::laws::induction::{GameFormulas, Induction, InductionStep, Law, Obligation};
use crate::math::laws::periodicity::Period;
use crate::math::laws::term::{TheoryId, all};

/// Formulas are first fitted to about this many positions.
const FIRST_POSITIONS: f64 = 400.0;
/// A box of about this many positions shows which variables hold states.
const POSITIONS_FOR_STATES: f64 = 1600.0;
/// A period in each state of a heap is sought in rows of these lengths in turn.
const HEAPS_IN_A_STATE: [usize; 2] = [400, 3200];
/// A formula of more characters must fit a table of twice the side, which is quicker to fill than a proof is to fail.
const SHORT_FORMULA: usize = 80;
/// Automata are learned from tables of these sizes in turn. With two heaps, each side is a weight in some digits.
const LEARNED_CELLS: [f64; 5] = [8100.0, 142_129.0, 1_048_576.0, 6_760_000.0, 45_765_225.0];
/// The later tables are only for the lost positions, and the last only if there are few of those for each row.
const VALUE_TABLES: usize = 2;
const DENSE_TABLES: usize = 3;
const FEW_FOR_A_ROW: usize = 4;
/// Values are seldom those of an automaton, so their tables get only this share of the usual moves.
const SHARE_FOR_VALUES: f64 = 0.03;
/// The hunt ends when the automata have grown too large for this many guesses.
const MAX_UNDECIDED_GUESSES: usize = 3;
/// The sieve may take `Settings::huge` times this many steps for one table, which is about a second by default.
const SIEVE_STEPS_PER_STONE: u64 = 10_000;

/// One search for a law of a game that has been shown to end.
struct Hunt<'a> {
    ruleset: Ruleset,
    of: LawOf,
    formulas: Arc<GameFormulas>,
    induction: Induction,
    /// These show that the rules meet no mistake.
    premises: Vec<Obligation>,
    limits: &'a Limits,
    /// The side of the largest table that search may fill.
    widest: usize,
    /// The side of the largest table so far.
    largest_side: usize,
    /// What became of the last guess.
    failed_guess: Option<FailedGuess>,
    undecided_guesses: usize,
}

enum FailedGuess {
    FailsAt(LawShape, Vec<i128>),
    Undecided(LawShape, Problem),
}

pub(super) fn by_tables(engine: &mut Engine, id: TheoryId, of: LawOf) -> Fallible<ProvedLaw> {
    let (shapes, formulas, limits) = (shapes_of(engine, id)?, formulas_of(engine, id, of)?, engine.limits.clone());
    let (ruleset, mut prover) = (engine.memo.laws()[id].ruleset().clone(), Prover::new(&limits));
    if of == LawOf::Losses {
        formulas.moves.iter().try_for_each(|moves| moves.reaches_loss(&all([])).map(drop))?;
    }
    // It is safe to search positions that no one asked about only once play is known to end and to meet no mistake.
    let premises = rule_out(engine, &shapes.hazards, &all([]), &mut prover)?;
    let (induction, widest) =
        (Induction::new(&formulas, &all([]), &mut prover)?, widest_side(engine, &ruleset, &formulas, 1.0));
    let may_have_period = of == LawOf::Values && ruleset.is_one_heap();
    let heap_game = if may_have_period { formulas.take_and_break(&mut prover).unwrap_or(None) } else { None };
    let mut hunt = Hunt {
        ruleset,
        of,
        formulas,
        induction,
        premises,
        limits: &limits,
        widest,
        largest_side: 0,
        failed_guess: None,
        undecided_guesses: 0,
    };
    let Some(heap_game) = heap_game else { return hunt.by_guesses(engine)?.ok_or_else(|| hunt.failure()) };
    // A table shows no period before it has more heaps than a move can take.
    if heap_game.reach >= engine.settings().huge as u64
        && let Some(take) = hunt.formulas.interval_take(&mut prover).unwrap_or(None)
    {
        return hunt.by_theorem(Guess::new(LawShape::Formula, take.formula()), ProofMethod::Interval(take));
    }
    let leaves_many = heap_game.most_heaps > 2;
    let mut periods = PeriodHunt::new(engine, id, heap_game);
    if let Some(found) = periods.within(engine, if leaves_many { widest / 2 } else { widest })? {
        return hunt.by_period(found);
    }
    // Games that leave three heaps often have values that rise for ever, and so a formula but no period.
    if leaves_many && let Some(proved) = hunt.by_guesses(engine)? {
        return Ok(proved);
    }
    hunt.by_period(periods.onwards(engine)?)
}

impl Hunt<'_> {
    fn axes(&self) -> usize {
        self.formulas.parameters
    }

    fn by_period(self, (guess, period): (Guess, Period)) -> Fallible<ProvedLaw> {
        self.by_theorem(guess, ProofMethod::Periodicity(period))
    }

    fn by_theorem(self, guess: Guess, method: ProofMethod) -> Fallible<ProvedLaw> {
        let formula = guess.formula.expect("a theorem gives a formula");
        let law = Law::Values(formula.clone());
        // The theorem needs none of these, but another prover may want to check them.
        let obligations = [self.premises, self.induction.step_of_natural(law.clone())?.obligations].concat();
        Ok(ProvedLaw { law, formula, shape: guess.shape, method, obligations, assumes: Vec::new() })
    }

    fn by_guesses(&mut self, engine: &mut Engine) -> Fallible<Option<ProvedLaw>> {
        for method in [Self::by_states, Self::by_formulas, Self::by_automata] {
            if let Some(proved) = method(self, engine)? {
                return Ok(Some(proved));
            }
        }
        Ok(None)
    }

    fn first_side(&self) -> usize {
        (self.side_for(FIRST_POSITIONS) + 3).min(self.widest)
    }

    fn by_states(&mut self, engine: &mut Engine) -> Fallible<Option<ProvedLaw>> {
        if self.axes() == 1 {
            return Ok(None);
        }
        let sides = self.ruleset.box_sides(self.side_for(POSITIONS_FOR_STATES).max(self.first_side()).min(self.widest));
        let Some(game) = HeapWithStates::of(&self.samples(engine, &sides)?, &sides) else { return Ok(None) };
        for heaps in HEAPS_IN_A_STATE {
            if let Some(guess) = game.guess(&self.samples(engine, &game.sides(heaps))?, self.of == LawOf::Losses)
                && let Some(proved) = self.prove(&guess, Prover::new(self.limits))?
            {
                return Ok(Some(proved));
            }
            // Longer rows may be too slow to fill, and do not help with a guess that was too much for the prover.
            if heaps > self.widest || self.undecided_guesses > 0 {
                break;
            }
        }
        Ok(None)
    }

    /// The side of a box with about so many positions.
    fn side_for(&self, cells: f64) -> usize {
        (cells.powf(1.0 / self.ruleset.heaps().max(1) as f64) + 1e-6) as usize
    }

    /// Gives `None` after noting what stood in the way of the proof.
    fn prove(&mut self, guess: &Guess, mut prover: Prover) -> Fallible<Option<ProvedLaw>> {
        let Some(formula) = guess.formula.clone().filter(|_| self.undecided_guesses < MAX_UNDECIDED_GUESSES) else {
            return Ok(None);
        };
        let shape = guess.shape.clone();
        let checked = require_defined(&formula, self.induction.domain(), &mut prover).and_then(|()| {
            let step = self.induction.step(Law::from_term(&formula, self.of), &mut prover)?;
            Ok((prover.example(&step.violation, self.axes())?, step))
        });
        self.limits.poll()?;
        match checked {
            Ok((None, InductionStep { law, obligations, .. })) => {
                let method = ProofMethod::Induction { most_states: prover.most_states, numeration: prover.numeration };
                let obligations = [self.premises.clone(), obligations].concat();
                return Ok(Some(ProvedLaw { law, formula, shape, method, obligations, assumes: Vec::new() }));
            }
            Ok((Some(point), _)) => self.failed_guess = Some(FailedGuess::FailsAt(shape, point)),
            Err(problem) => {
                self.undecided_guesses += usize::from(problem.fault == Some(Fault::AutomatonTooLarge));
                self.failed_guess.get_or_insert(FailedGuess::Undecided(shape, problem));
            }
        }
        Ok(None)
    }

    /// The largest coordinate at which the last guess has failed.
    fn reach_of_failure(&self) -> Option<usize> {
        let Some(FailedGuess::FailsAt(_, point)) = &self.failed_guess else { return None };
        point.iter().max().map(|&largest| saturating_usize(largest))
    }

    fn samples(&self, engine: &mut Engine, sides: &[usize]) -> Fallible<Vec<Sample>> {
        let cells = sides.iter().map(|&side| side as u128).fold(1, u128::saturating_mul);
        self.limits.reserve(cells, guessing::BYTES_PER_POINT)?;
        let sample = |(at, value): (Tuple, i64)| (at.into_iter().map(i128::from).collect(), value);
        Ok(filled_box(engine, &self.ruleset, sides, self.of)?.cells.into_iter().map(sample).collect())
    }

    /// Whether a guess from a table with this side is worth a proof.
    fn is_plausible(&self, engine: &mut Engine, guess: &Guess, side: usize) -> Fallible<bool> {
        let (LawShape::Formula, Some(formula)) = (&guess.shape, &guess.formula) else { return Ok(true) };
        if code::length(&formula.truth()) <= SHORT_FORMULA {
            return Ok(true);
        }
        let wider = self.ruleset.box_sides((2 * side).min(self.side_for(LEARNED_CELLS[1])).min(self.widest));
        Ok(self.samples(engine, &wider)?.iter().all(|(at, value)| formula.eval(at) == Some((*value).into())))
    }

    /// The table grows a few times, and further for as long as guesses fail within reach.
    fn by_formulas(&mut self, engine: &mut Engine) -> Fallible<Option<ProvedLaw>> {
        let (mut side, rounds) = (self.first_side(), if self.axes() > 1 { 1 } else { 3 });
        let mut kinds = Kinds::All;
        for round in 1.. {
            let points = self.samples(engine, &self.ruleset.box_sides(side))?;
            let (mut proved, limits, of_truths) = (None, self.limits, self.of == LawOf::Losses);
            (self.largest_side, self.failed_guess) = (side, self.failed_guess.take().filter(|_| self.axes() == 1));
            guessing::guess(&points, of_truths, kinds, limits, &mut |guess| {
                if self.is_plausible(engine, guess, side)? {
                    proved = self.prove(guess, Prover::new(limits))?;
                }
                Ok(proved.is_some())
            })?;
            if proved.is_some() {
                return Ok(proved);
            }
            let failure = self.reach_of_failure().filter(|&reach| reach < self.widest || self.axes() == 1);
            if side >= self.widest || (failure.is_none() && round >= rounds) {
                break;
            }
            kinds = if failure.is_some() { Kinds::All } else { Kinds::QuickToFit };
            let growth = if self.axes() > 1 { 2 } else { 4 };
            side = side.max(failure.unwrap_or(0)).saturating_mul(growth).min(self.widest);
        }
        Ok(None)
    }

    fn by_automata(&mut self, engine: &mut Engine) -> Fallible<Option<ProvedLaw>> {
        let has_loops = self.formulas.moves.iter().any(|moves| !moves.vars.is_empty());
        let wants_sieve = self.of == LawOf::Losses && (has_loops || !self.ruleset.is_tabled());
        let mut sieve =
            if wants_sieve { Sieve::new(&self.formulas, &mut Prover::new(self.limits)).unwrap_or(None) } else { None };
        let (budget, mut filled) = (SIEVE_STEPS_PER_STONE * engine.settings().huge as u64, 0);
        let share = if self.of == LawOf::Values { SHARE_FOR_VALUES } else { 1.0 };
        let widest = widest_side(engine, &self.ruleset, &self.formulas, share);
        let mut largest = None;
        for (round, cells) in LEARNED_CELLS.into_iter().enumerate() {
            let side = self.side_for(cells);
            let sieved =
                sieve.as_mut().map(|sieve| sieve.lost_positions(&self.ruleset.box_sides(side), budget, self.limits));
            let table = match sieved.transpose()?.flatten() {
                Some(table) => table,
                None if side.min(widest) <= filled => break,
                None => {
                    sieve = None;
                    filled_box(engine, &self.ruleset, &self.ruleset.box_sides(side.min(widest)), self.of)?
                }
            };
            (filled, self.largest_side) = (table.side, self.largest_side.max(table.side));
            if let Some(proved) = self.by_learning(&table, LastDigit::Predicted)? {
                return Ok(Some(proved));
            }
            let is_sparse = self.axes() > 1 && table.cells.len() <= FEW_FOR_A_ROW * table.side;
            largest = Some(table);
            let rounds = match self.of {
                LawOf::Values => VALUE_TABLES,
                LawOf::Losses if is_sparse => LEARNED_CELLS.len(),
                LawOf::Losses => DENSE_TABLES,
            };
            if round + 1 >= rounds {
                break;
            }
        }
        largest.map_or(Ok(None), |table| self.by_learning(&table, LastDigit::Learned))
    }

    fn by_learning(&mut self, table: &SparseTable, last: LastDigit) -> Fallible<Option<ProvedLaw>> {
        let (extent, limits) = (self.formulas.extent.clone(), self.limits);
        let prover = || if last == LastDigit::Predicted { Prover::new(limits) } else { Prover::hasty(limits) };
        for candidate in learning::candidates(table, self.of, last, limits) {
            if let Some(learned) = candidate?
                && learned.is_function(&extent, &mut prover()).unwrap_or(false)
                && let Some(proved) = self.prove(&learned.guess(), prover())?
            {
                let Guess { shape, formula } =
                    shortening::shortened(&learned, self.of == LawOf::Losses, &extent, self.limits)?;
                return Ok(formula.map(|formula| proved.restated(formula, shape, &extent)));
            }
        }
        Ok(None)
    }

    fn failure(&self) -> Problem {
        let reason = match &self.failed_guess {
            Some(FailedGuess::FailsAt(shape, point)) => {
                format!("; the best guess ({shape}) fails at {}", point.iter().join(", "))
            }
            Some(FailedGuess::Undecided(shape, reason)) => {
                format!("; the best guess ({shape}) is not proved, since {}", reason.message)
            }
            None => String::new(),
        };
        let (game, side) = (self.ruleset.title(), self.largest_side);
        Problem::limit(format!("no law that can be proved shows in the positions of {game} below {side}{reason}"))
    }
}
