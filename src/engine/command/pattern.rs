//! `pattern`: finds a law that fits a table, and tries to prove it.

use std::time::Duration;

use itertools::Itertools;

use super::cases::each_case;
use super::pattern_quotient::quotient_finding;
use super::pattern_sources::{LawSource, by_automata, law_from_lemmas, law_of_game, stated_law};
use super::pattern_subject::{Column, Domain, Subject, has_hypothesis, is_plain_range, read_subject};
use super::printed_law::runs_as_printed;
use super::table::cell_for;
use crate::base::{Fallible, Halt, Problem};
use crate::engine::results::{Evidence, Finding, LawOf, Note, PatternReport, TableCell};
use crate::engine::state::Engine;
use crate::engine::theory::decide::{Decision, decide};
use crate::engine::theory::unreduced::{drop_unapplied_reduces, verdict_of_moves};
use crate::engine::theory::{Lemmas, require_defined, unless_it_fails};
use crate::language::check::Scope;
use crate::language::check::program::{self, Clause, Command};
use crate::language::value::{Type, Value};
use crate::math::laws::automata::Prover;
use crate::math::laws::guessing::{self, Guess, Kinds, LawShape, Sample};

/// The moves alone have at least this long to fill the table of a game with a `reduce`.
const PATIENCE_WITHOUT_REDUCE: Duration = Duration::from_secs(1);
/// The lost positions of restricted Nim seldom have a law of their own, and then it is found at once.
const PATIENCE_AFTER_RECURRENCE: Duration = Duration::from_secs(1);
/// The code of a proved period is a list of its values. A longer one would take longer to parse than it took to prove.
const MAX_RUN_PROVED_CODE: usize = 1 << 16;
/// The code of a proved law is run at about this many of the points.
const RUN_PROVED_POINTS: usize = 4000;

/// The table is that of the moves alone wherever they can fill it.
pub(super) fn pattern(engine: &mut Engine, command: &Command, scope: &Scope) -> Fallible<PatternReport> {
    let (footprint, start) =
        (drop_unapplied_reduces(engine, engine.world.footprint(command.expressions())), engine.limits.now());
    let trusting = pattern_trusting(engine, command, scope)?;
    if footprint.reduces.is_empty() {
        return Ok(trusting);
    }
    let find = |unreduced: &mut Engine| pattern_trusting(unreduced, command, scope);
    let Some(Ok(by_moves)) =
        verdict_of_moves(engine, &footprint, PATIENCE_WITHOUT_REDUCE, engine.limits.now() - start, find)?
    else {
        return Ok(PatternReport { assumes: footprint.reduces, ..trusting });
    };
    if (&by_moves.marked, &by_moves.largest) != (&trusting.marked, &trusting.largest) {
        engine.notes.add(Note::BrokenReduce(footprint.reduces));
    }
    Ok(by_moves)
}

/// This takes the engine's `reduce` rules on trust.
fn pattern_trusting(engine: &mut Engine, command: &Command, scope: &Scope) -> Fallible<PatternReport> {
    let (subject, names) =
        (&command.subjects[0], command.variables.iter().map(|variable| variable.name.to_string()).collect_vec());
    let (mut points, mut losses, mut all_finite): (Vec<Sample>, Vec<Sample>, _) = (Vec::new(), Vec::new(), true);
    let mut misere_positions = Vec::new();
    each_case(engine, command, &mut |run, mut values| {
        if let (Value::Position(position), 1) = (&values[0], names.len())
            && position.is_misere()
        {
            run.host.limits.push(&mut misere_positions, position.clone())?;
        }
        let at = command.variables.iter().map(|variable| run.locals[variable.slot].int().into()).collect_vec();
        let value = if let TableCell::Value(value) = cell_for(run.host, values.remove(0))? {
            Some(value.scalar())
        } else {
            None
        };
        all_finite &= value.is_some();
        run.host.limits.push(&mut losses, (at.clone(), (value == Some(0)).into()))?;
        Ok(value.into_iter().try_for_each(|value| run.host.limits.push(&mut points, (at.clone(), value)))?)
    })
    .map_err(Halt::into_problem)?;
    if losses.is_empty() {
        return Err(
            Problem::mistake("this `pattern` has no case").help("its range is empty, or its `if` lets nothing through")
        );
    }
    engine.limits.reserve(losses.len(), guessing::BYTES_PER_POINT)?;
    let bounds = (0..names.len())
        .filter_map(|axis| losses.iter().map(|point| point.0[axis]).minmax().into_option())
        .collect_vec();
    let (is_position, is_bool) = (subject.ty == Type::Position, subject.ty == Type::Bool);
    let mut findings = Vec::new();
    for (points, of) in [(&points, LawOf::Values), (&losses, LawOf::Losses)] {
        // A law of the lost positions is still worth having beside one that is slow to work out or hard to read.
        let is_plain = |found: &Finding| !matches!(found.shape, LawShape::RestrictedNim | LawShape::Automaton { .. });
        let is_settled = findings.iter().any(|found: &Finding| found.evidence.is_proof() && is_plain(found));
        let is_wanted = if of == LawOf::Losses { is_position && !is_settled } else { all_finite };
        if is_wanted {
            let column = Column { command, scope, names: &names, bounds: &bounds, points, of };
            let has_recurrence = findings.iter().any(|found: &Finding| matches!(found.shape, LawShape::RestrictedNim));
            findings.extend(match has_recurrence {
                true => engine.limits.clone().attempt(PATIENCE_AFTER_RECURRENCE, || finding(engine, column))?.flatten(),
                false => finding(engine, column)?,
            });
        }
    }
    let marked =
        if is_bool { &points } else { &losses }.iter().filter(|point| point.1 == 1 && (is_bool || is_position));
    let marked = marked.map(|point| point.0.iter().map(|&n| n as i64).collect()).collect();
    let largest = points
        .iter()
        .rev()
        .max_by_key(|point| point.1)
        .filter(|_| !is_bool)
        .map(|(at, value)| (at.iter().map(|&n| n as i64).collect(), *value));
    let quotient = quotient_finding(engine, &misere_positions)?;
    Ok(PatternReport {
        subject: engine.world.sources().heading(subject.span),
        range: range_of(engine, command, &names, &bounds),
        rules: engine.world.rules_of(command.expressions()),
        of_truths: is_bool,
        findings,
        quotient,
        largest,
        marked,
        assumes: Vec::new(),
    })
}

/// Names the cases that were tried. A plain range is given by its numbers, and any other clause as it was written.
fn range_of(engine: &Engine, command: &Command, names: &[String], bounds: &[(i128, i128)]) -> String {
    let mut range = String::new();
    for clause in &command.cases {
        let (slots, written) = (clause.bound_slots(), engine.world.sources().heading(clause.expr().span));
        let variables = slots.iter().map(|&slot| &names[slot]).join(", ");
        range += &match (clause, &slots[..]) {
            (Clause::If(_), _) => format!(" if {written}"),
            (_, &[slot]) if is_plain_range(clause) => {
                format!(", {variables} in {}..{}", bounds[slot].0, bounds[slot].1)
            }
            (Clause::For(program::Pattern::Bind(_), _), _) => format!(", {variables} in {written}"),
            _ => format!(", ({variables}) in {written}"),
        };
    }
    range.trim_start_matches([',', ' ']).to_owned()
}

/// A law that fits the points, proved if that can be done.
fn finding(engine: &mut Engine, column: Column) -> Fallible<Option<Finding>> {
    let Column { command, scope, points, of, .. } = column;
    if of == LawOf::Values
        && let Some(found) = proved_finding(engine, column, law_of_game)?
    {
        return Ok(Some(found));
    }
    let function = |guess: &Guess| guess.formula.as_ref().map(|formula| column.function(formula));
    let runs =
        &mut |guess: &Guess| function(guess).map_or(Ok(true), |law| runs_as_printed(engine, &law, points, scope));
    let mut guessed = None;
    if let Some(guess) = guessing::guess(points, column.has_truths(), Kinds::All, &engine.limits, runs)? {
        // A law that holds beyond the hypothesis is the better one, and needs no hypothesis that every move keeps true.
        let mut evidence = try_proving(engine, column, &guess, Domain::Everywhere)?;
        if !evidence.is_proof() && has_hypothesis(command) {
            evidence = try_proving(engine, column, &guess, Domain::Hypothesis)?;
        }
        guessed = Some(Finding { of, code: function(&guess), shape: guess.shape, evidence });
    }
    for source in [stated_law, law_of_game, law_from_lemmas] {
        if !guessed.as_ref().is_some_and(|found| found.evidence.is_proof()) {
            guessed = proved_finding(engine, column, source)?.or(guessed);
        }
    }
    engine.limits.poll().map(|()| guessed)
}

fn proved_finding(engine: &mut Engine, column: Column, source: LawSource) -> Fallible<Option<Finding>> {
    let found = unless_it_fails(engine, |engine| source(engine, column))?;
    let Some((Guess { shape, formula: Some(formula) }, method)) = found.flatten() else { return Ok(None) };
    let some_points = || column.points.iter().step_by(column.points.len() / RUN_PROVED_POINTS + 1);
    // The table may rest on a wrong `reduce`, and the law is then not its law.
    if some_points().any(|(at, value)| formula.eval(at).is_some_and(|own| own != (*value).into())) {
        return Ok(None);
    }
    let function = column.function(&formula);
    let runs = function.pasted().len() > MAX_RUN_PROVED_CODE
        || runs_as_printed(engine, &function, some_points(), column.scope)?;
    Ok(Some(Finding { of: column.of, shape, code: runs.then_some(function), evidence: Evidence::Proved(method) }))
}

fn try_proving(engine: &mut Engine, column: Column, guess: &Guess, domain: Domain) -> Fallible<Evidence> {
    let limits = engine.limits.clone();
    let decision =
        read_subject(engine, column, domain).and_then(|Subject { term: subject, domain, hazards, .. }| {
            let formula =
                guess.formula.as_ref().ok_or_else(|| Problem::limit("this kind of law is beyond the prover"))?;
            let mut prover = Prover::new(&limits);
            require_defined(formula, &Lemmas::for_claim(engine, &domain)?.claim(&domain), &mut prover)?;
            let claim =
                if column.has_truths() { subject.truth().same_as(&formula.truth()) } else { subject.equals(formula) };
            Ok((decide(engine, &claim, &domain, &hazards, column.names.len(), &mut prover)?, domain))
        });
    limits.poll()?;
    Ok(match decision {
        Ok((Decision::Proved { .. }, domain)) => Evidence::Proved(by_automata(&domain, column)),
        Ok((Decision::Refuted(point), _)) => Evidence::FalseAt(
            column.command.variables.iter().map(|variable| variable.name.clone()).zip(point).collect(),
        ),
        Err(problem) => Evidence::Undecided(problem),
    })
}
