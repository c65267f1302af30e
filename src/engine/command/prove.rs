//! `prove`: decides a claim about all naturals.

use std::ops::ControlFlow::Break;
use std::time::Duration;

use itertools::Itertools;

use super::assert::blame;
use crate::base::{Cause, Fallible, Fault, Problem, Span, overflow};
use crate::compile::analysis::{FormulaReader, Symbolic};
use crate::engine::results::{LawOf, Note, Proof, ProofStep, SearchedCases};
use crate::engine::settings::Strategy;
use crate::engine::state::Engine;
use crate::engine::strategy::by_law::FAR_FACTOR;
use crate::engine::theory::decide::{Decision, decide};
use crate::engine::theory::unreduced::{drop_unapplied_reduces, verdict_of_moves};
use crate::engine::theory::{Lemmas, law};
use crate::language::check::program::{Command, Kind};
use crate::language::eval::Interpreter;
use crate::language::value::Value;
use crate::math::laws::automata::Prover;
use crate::math::laws::induction::Obligation;
use crate::math::laws::term::{Term, all};
use crate::math::solve::search::without_unwinding;

/// Every claim is first searched on small cases, for no longer than this.
const SEARCH_TIME: Duration = Duration::from_millis(300);
/// Where automata do not decide a claim, search gets this long, and this many times the cases.
const FURTHER_SEARCH_TIME: Duration = Duration::from_secs(1);
const FURTHER_CASES: usize = 100;
/// The moves alone have at least this long to settle a claim about a game with a `reduce`.
const PATIENCE_WITHOUT_REDUCE: Duration = Duration::from_secs(5);

enum Replay {
    OutsideDomain,
    Holds,
    Fails(Problem),
}

/// All lists of `count` naturals with this sum, in order.
fn with_sum(count: usize, sum: i128) -> Box<dyn Iterator<Item = Vec<i128>>> {
    match count {
        ..=1 => Box::new(std::iter::once(vec![sum])),
        _ => Box::new(
            (0..=sum)
                .flat_map(move |first| with_sum(count - 1, sum - first).map(move |rest| [vec![first], rest].concat())),
        ),
    }
}

/// Runs one case of the claim in the interpreter.
fn replay(engine: &mut Engine, command: &Command, point: &[i128]) -> Fallible<Replay> {
    let values = point.iter().map(|&n| i64::try_from(n).map(Value::Int)).collect::<Result<Vec<_>, _>>();
    let values = values.map_err(|_| overflow("this case"))?;
    without_unwinding(engine, |engine| {
        let mut run = Interpreter::new(engine, &values.iter().collect_vec(), command.slots);
        if run.for_each(&command.cases, &mut |_| Ok(Break(())))?.is_continue() {
            return Ok(Replay::OutsideDomain);
        }
        if run.holds(&command.subjects[0])? {
            return Ok(Replay::Holds);
        }
        blame(&mut run, &command.subjects[0], refutation(command, point)).map(Replay::Fails)
    })
}

/// The moves alone have the last word wherever they settle the claim.
pub(super) fn prove(engine: &mut Engine, command: &Command) -> Fallible<Proof> {
    let (footprint, start) =
        (drop_unapplied_reduces(engine, engine.world.footprint(command.expressions())), engine.limits.now());
    let trusting = prove_trusting(engine, command);
    if footprint.reduces.is_empty() || engine.limits.poll().is_err() {
        return trusting;
    }
    let prove = |unreduced: &mut Engine| prove_trusting(unreduced, command);
    let by_moves = verdict_of_moves(engine, &footprint, PATIENCE_WITHOUT_REDUCE, engine.limits.now() - start, prove)?;
    let verdict = |result: &Fallible<Proof>| match result {
        Ok(_) => Some(true),
        Err(problem) => (problem.cause == Cause::Refuted).then_some(false),
    };
    if let Some(by_moves) = by_moves {
        if verdict(&trusting).is_some_and(|trusted| verdict(&by_moves) != Some(trusted)) {
            engine.notes.add(Note::BrokenReduce(footprint.reduces));
        }
        return by_moves;
    }
    match trusting {
        Ok(proof) => Ok(Proof { assumes: footprint.reduces, ..proof }),
        Err(refuted) if refuted.cause == Cause::Refuted => Err(refuted.assuming(footprint.reduces)),
        undecided => undecided,
    }
}

/// This takes the engine's `reduce` rules on trust.
fn prove_trusting(engine: &mut Engine, command: &Command) -> Fallible<Proof> {
    let first_cases = engine.settings().searched_cases;
    let searched = search_small_cases(engine, command, first_cases, SEARCH_TIME)?;
    // The proof names the quotients that it rests on, and those of the small cases are no part of it.
    if !command.variables.is_empty() {
        engine.notes.withdraw_quotients();
    }
    let claim = written_claim(engine, command);
    let proof = |steps, obligations| Ok(Proof { claim, steps, assumes: Vec::new(), obligations });
    if command.variables.is_empty() && searched.as_ref().is_some_and(|searched| searched.count > 0) {
        return proof(vec![ProofStep::WorkedOut], Vec::new());
    }
    let searched_to = searched.as_ref().map(|searched| searched.largest_sum);
    let searched = searched.filter(|_| !command.variables.is_empty());
    match read_and_decide(engine, command) {
        Ok(Decision::Proved { steps, obligations }) => {
            proof(steps.into_iter().chain(searched.map(ProofStep::Searched)).collect(), obligations)
        }
        Ok(Decision::Refuted(point)) => Err(confirm_refutation(engine, command, &point, searched_to)),
        Err(reason) if reason.cause == Cause::Limit && engine.limits.poll().is_ok() => {
            let (limits, cases) = (engine.limits.clone(), FURTHER_CASES * first_cases);
            match limits.attempt(FURTHER_SEARCH_TIME, || search_small_cases(engine, command, cases, Duration::MAX)) {
                Err(refutation) if refutation.cause == Cause::Refuted => return Err(refutation),
                _ => limits.poll()?,
            }
            let help = match reason.fault {
                Some(Fault::Unreadable) => {
                    "the prover reads sums, comparisons, bit operations, digits, `min`, `max`, `if`, constant lists, `*`, `/` and `%` by constants, and `isqrt(5 * n * n)`"
                }
                _ => {
                    "a claim is easiest to prove as `grundy(G(a, b)) == formula` or `loses(G(a, b)) == condition`, with an `if` that every move keeps true"
                }
            };
            let undecided =
                Problem::limit(format!("not decided: {}", reason.message)).with_labels_of(&reason).help(help);
            Err(searched.iter().fold(undecided, |undecided, searched| undecided.with_context(searched.to_string())))
        }
        Err(problem) => Err(problem),
    }
}

/// The command's text without its first word and its destination.
fn written_claim(engine: &Engine, command: &Command) -> String {
    let end = command.destination.as_ref().map_or(command.span.end, |name| name.span.start);
    let heading = engine.world.sources().heading(Span { end, ..command.span });
    let claim = heading.trim_start_matches("prove").trim();
    claim.strip_suffix("to").filter(|_| command.destination.is_some()).unwrap_or(claim).trim_end().to_owned()
}

/// Tries the cases in order of their sum, and fails at the first that is false. Only whole sums count, so that "up to"
/// is true. The clock sets only how far the search goes.
fn search_small_cases(
    engine: &mut Engine,
    command: &Command,
    most: usize,
    time: Duration,
) -> Fallible<Option<SearchedCases>> {
    let (variables, start) = (command.variables.len(), engine.limits.now());
    // A law must not confirm itself, so it is used only where search cannot reach.
    let (sums, set_aside) = if variables == 0 { (1, &[][..]) } else { (most as i128, &[Strategy::KnownLaw][..]) };
    let (mut count, mut largest_sum) = (0, None);
    'search: for sum in 0..sums {
        if count >= most.max(1) || (sum >= 8 && engine.limits.now() - start >= time) {
            break;
        }
        for point in with_sum(variables, sum).map(|point| point[..variables].to_vec()) {
            match engine.without(set_aside, |engine| replay(engine, command, &point)) {
                Ok(Replay::OutsideDomain) => {}
                Ok(Replay::Holds) => count += 1,
                Ok(Replay::Fails(refutation)) => return Err(refutation),
                Err(problem) if problem.fault == Some(Fault::Overflow) && sum > 0 => break 'search,
                Err(problem) => return Err(problem.during(|| format!("in the case {}", case(command, &point)))),
            }
        }
        largest_sum = Some(sum);
    }
    let variables = command.variables.iter().map(|variable| variable.name.clone()).collect();
    Ok(largest_sum.map(|largest_sum| SearchedCases { variables, largest_sum, count }))
}

fn read_and_decide(engine: &mut Engine, command: &Command) -> Fallible<Decision> {
    let (variables, limits) = (command.variables.len(), engine.limits.clone());
    let mut reader = FormulaReader::new(
        engine,
        (0..variables as u32).map(|var| Symbolic::Int(Term::Var(var))).collect(),
        command.slots,
    );
    let mut conditions = Vec::new();
    for clause in &command.cases {
        conditions.push(reader.read_claim(clause.expr())?);
        reader.assume(conditions[conditions.len() - 1].clone());
    }
    let (claim, domain) = (reader.read_claim(&command.subjects[0])?, all(conditions));
    let (quotients, hazards) = (reader.quotients(), reader.hazards);
    let mut decision = decide(engine, &claim, &domain, &hazards, variables, &mut Prover::patient(&limits))?;
    if !Prover::new(&limits).is_possible(&Lemmas::for_claim(engine, &domain)?.claim(&domain))? {
        return Err(
            Problem::mistake("this `prove` has no case: no naturals meet its `if`").help("loosen the condition")
        );
    }
    if let Decision::Proved { steps, obligations } = &mut decision {
        obligations.extend(quotients.iter().map(|_| Obligation::of_a_quotient()));
        steps.splice(..0, quotients.into_iter().map(ProofStep::Quotient));
    }
    Ok(decision)
}

/// Replays a counter-example wherever that can be done, and withholds one that then holds.
fn confirm_refutation(engine: &mut Engine, command: &Command, point: &[i128], searched_to: Option<i128>) -> Problem {
    let doubt = || {
        Problem::limit("not decided: the prover and the search disagree")
            .help("a `reduce` may be wrong: try `--verify`; if not, please report this bug")
    };
    if searched_to >= Some(point.iter().sum()) {
        return doubt();
    }
    let uses_solver = command.subjects[0].contains(|kind| matches!(kind, Kind::Part(..) | Kind::Call(..)));
    let is_within_reach =
        !uses_solver || point.iter().product::<i128>().max(point.iter().sum()) < 20_000 || has_laws_for(engine, point);
    match is_within_reach.then(|| replay(engine, command, point)) {
        Some(Ok(Replay::Fails(refuted))) => refuted,
        Some(Ok(_)) => doubt(),
        Some(Err(problem)) if problem.cause == Cause::Interrupted => problem,
        _ => refutation(command, point)
            .with_context("it holds in every smaller case; this one is too large to replay by search".to_owned()),
    }
}

/// Whether a position this far out would be valued by a law, and so quickly or not at all.
fn has_laws_for(engine: &mut Engine, point: &[i128]) -> bool {
    point.iter().any(|&n| n > i128::from(FAR_FACTOR) * i128::from(engine.settings().huge))
        && engine.memo.laws().ids().all(|game| law(engine, game, LawOf::Values).is_ok())
}

fn case(command: &Command, point: &[i128]) -> String {
    command.variables.iter().zip(point).map(|(variable, n)| format!("{}={n}", variable.name)).join(" ")
}

fn refutation(command: &Command, point: &[i128]) -> Problem {
    let message = if point.is_empty() {
        "the claim is false".to_owned()
    } else {
        format!("the claim is false: its smallest counter-example is {}", case(command, point))
    };
    Problem::new(Cause::Refuted, message)
}
