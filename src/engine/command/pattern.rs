//! `pattern`: finds a law that fits a table, and tries to prove it.

use std::time::Duration;

use itertools::Itertools;

use super::cases::each_case;
use super::printed_law::{PrintedLaw, runs_as_printed};
use super::table::cell_for;
use crate::base::{Fallible, Halt, Problem};
use crate::compile::analysis::{FormulaReader, Hazard, Symbolic};
use crate::engine::results::{Evidence, Finding, LawOf, Note, PatternReport, ProofMethod, TableCell};
use crate::engine::state::Engine;
use crate::engine::theory::decide::{Decision, decide};
use crate::engine::theory::unreduced::{drop_unapplied_reduces, verdict_of_moves};
use crate::engine::theory::{self, require_defined, unless_it_fails, with_laws};
use crate::language::builtins::Role;
use crate::language::check::Scope;
use crate::language::check::program::{self, Clause, Command, Expr, Kind};
use crate::language::value::Type;
use crate::math::laws::decide::Prover;
use crate::math::laws::induction::Law;
use crate::math::laws::patterns::{self, Guess, Sample};
use crate::math::laws::term::{Claim, Term, all, choose, number};

/// The moves alone have at least this long to fill the table of a game with a `reduce`.
const PATIENCE_WITHOUT_REDUCE: Duration = Duration::from_secs(1);
/// The code of a proved period is a list of its values. A longer one would take longer to parse than it took to prove.
const MAX_RUN_PROVED_CODE: usize = 1 << 16;

/// One column of the table, which a law is sought for.
#[derive(Clone, Copy)]
struct Column<'a> {
    command: &'a Command,
    scope: &'a Scope,
    names: &'a [String],
    /// The least and the greatest value of each variable.
    bounds: &'a [(i128, i128)],
    points: &'a [Sample],
    /// For a law of the losses, the values are 1 for a lost position and 0 for any other.
    of: LawOf,
}

/// A column as a formula in the variables, where `domain` holds.
struct Subject {
    term: Term,
    domain: Claim,
    hazards: Vec<Hazard>,
}

/// Where a law is to be proved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Everywhere,
    /// The law need hold only where the command's `if` clauses, steps and dependent bounds do.
    Hypothesis,
}

/// Whether a clause runs over all the ints between two constants, which only say where the table ends.
fn is_plain_range(clause: &Clause) -> bool {
    let is_range = |range: &Expr| matches!(range.role(), Some((Role::Range { .. }, bounds)) if bounds.len() == 2);
    matches!(clause, Clause::For(program::Pattern::Bind(_), range) if range.closed && is_range(range))
}

fn has_hypothesis(command: &Command) -> bool {
    !command.cases.iter().all(is_plain_range)
}

/// What a clause says about the variables.
fn hypothesis(clause: &Clause, reader: &mut FormulaReader) -> Fallible<Vec<Claim>> {
    match (clause, &*clause.expr().kind) {
        (Clause::If(condition), _) => Ok(vec![reader.read_claim(condition)?]),
        (Clause::For(program::Pattern::Bind(slot), range), Kind::Builtin(builtin, bounds))
            if let (Role::Range { inclusive }, [Some(start), Some(end), step]) = (builtin.role, &bounds[..]) =>
        {
            reader.dependent_bounds(&Term::Var(*slot as u32), [start, end], inclusive, step.as_ref())
        }
        _ => Ok(Vec::new()),
    }
}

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
    each_case(engine, command, &mut |run, mut values| {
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
    engine.limits.reserve(losses.len(), patterns::BYTES_PER_POINT)?;
    let bounds = (0..names.len())
        .filter_map(|axis| losses.iter().map(|point| point.0[axis]).minmax().into_option())
        .collect_vec();
    let (is_position, is_bool) = (subject.ty == Type::Position, subject.ty == Type::Bool);
    let mut findings = Vec::new();
    for (points, of) in [(&points, LawOf::Values), (&losses, LawOf::Losses)] {
        let is_settled = findings.iter().any(|found: &Finding| found.evidence.is_proof());
        if if of == LawOf::Losses { is_position && !is_settled } else { all_finite } {
            let column = Column { command, scope, names: &names, bounds: &bounds, points, of };
            findings.extend(finding(engine, column)?);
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
    Ok(PatternReport {
        subject: engine.world.sources().heading(subject.span),
        range: range_of(engine, command, &names, &bounds),
        of_truths: is_bool,
        findings,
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
    let Column { command, scope, names, points, of, .. } = column;
    let printed = |guess: &Guess| guess.formula.as_ref().map(|formula| PrintedLaw::new(formula, names, of));
    let found = |guess: Guess, law: Option<PrintedLaw>, evidence| Finding {
        of,
        shape: guess.shape,
        code: law.map(|law| law.code),
        evidence,
    };
    if let Some((guess, method)) = law_of_game(engine, column)? {
        let mut law = printed(&guess);
        if let Some(short) = law.as_ref().filter(|law| law.code.len() <= MAX_RUN_PROVED_CODE)
            && !runs_as_printed(engine, short, points, scope)?
        {
            law = None;
        }
        return Ok(Some(found(guess, law, Evidence::Proved(method))));
    }
    let of_truths = of == LawOf::Losses || command.subjects[0].ty == Type::Bool;
    let runs = &mut |guess: &Guess| printed(guess).map_or(Ok(true), |law| runs_as_printed(engine, &law, points, scope));
    let Some(guess) = patterns::guess(points, names, of_truths, &engine.limits, runs)? else {
        return engine.limits.poll().map(|()| None);
    };
    // A law that holds beyond the hypothesis is the better one, and needs no hypothesis that every move keeps true.
    let mut evidence = try_proving(engine, column, &guess, Domain::Everywhere)?;
    if !evidence.is_proof() && has_hypothesis(command) {
        evidence = try_proving(engine, column, &guess, Domain::Hypothesis)?;
    }
    let law = printed(&guess);
    Ok(Some(found(guess, law, evidence)))
}

/// The proved law of the subject's game, with its method, if the subject is just that game at the variables.
fn law_of_game(engine: &mut Engine, column: Column) -> Fallible<Option<(Guess, ProofMethod)>> {
    let Column { names, bounds, points, .. } = column;
    let read = unless_it_fails(engine, |engine| read_subject(engine, column, Domain::Everywhere))?;
    if let Some(Subject { term: Term::Grundy(game, arguments), .. }) = read
        && arguments.iter().cloned().eq((0..names.len() as u32).map(Term::Var))
        && let Some(proved) = unless_it_fails(engine, |engine| {
            engine.memo.laws_mut()[game].look_as_far_as(bounds[0].1 as usize);
            theory::law(engine, game, LawOf::Values)
        })?
        && let Law::Values(law) = &proved.law
        && points.iter().all(|(at, value)| law.eval(at) == Some((*value).into()))
    {
        let guess = Guess { shape: proved.shape.clone(), formula: Some(law.written(names, 0)), term: None };
        return Ok(Some((guess, proved.method.clone())));
    }
    Ok(None)
}

fn read_subject(engine: &mut Engine, column: Column, domain: Domain) -> Fallible<Subject> {
    let Column { command, names, bounds, of, .. } = column;
    if bounds.iter().any(|(low, _)| *low < 0) {
        return Err(Problem::limit("the prover speaks only of naturals"));
    }
    let lower_bounds = bounds.iter().zip(0..).filter(|((low, _), _)| *low > 0);
    let mut claims = lower_bounds.map(|((low, _), var)| number(*low).at_most(&Term::Var(var))).collect_vec();
    let unknowns = (0..names.len() as u32).map(|var| Symbolic::Int(Term::Var(var))).collect();
    let mut reader = FormulaReader::new(engine, unknowns, command.slots);
    claims.iter().for_each(|claim| reader.assume(claim.clone()));
    for clause in command.cases.iter().filter(|_| domain == Domain::Hypothesis) {
        for claim in hypothesis(clause, &mut reader)? {
            reader.assume(claim.clone());
            claims.push(claim);
        }
    }
    let (subject, as_number) = (&command.subjects[0], |claim: Claim| choose(claim, number(1), number(0)));
    let term = match subject.ty {
        Type::Position if of == LawOf::Losses => as_number(reader.read_value(subject)?.equals(&number(0))),
        Type::Position => reader.read_value(subject)?,
        Type::Bool => as_number(reader.read_claim(subject)?),
        _ => reader.read_term(subject)?,
    };
    Ok(Subject { term, domain: all(claims), hazards: reader.hazards })
}

fn try_proving(engine: &mut Engine, column: Column, guess: &Guess, domain: Domain) -> Fallible<Evidence> {
    let (Column { command, names, of, .. }, limits) = (column, engine.limits.clone());
    let decision = read_subject(engine, column, domain).and_then(|Subject { term: subject, domain, hazards }| {
        let term = guess.term.as_ref().ok_or_else(|| Problem::limit("this kind of law is beyond the prover"))?;
        require_defined(term, &with_laws(engine, &domain)?, &mut Prover::new(&limits))?;
        let claim = match of == LawOf::Losses || command.subjects[0].ty == Type::Bool {
            true => patterns::truth_of(&subject).same_as(&patterns::truth_of(term)),
            false => subject.equals(term),
        };
        Ok((decide(engine, &claim, &domain, &hazards, names.len())?, domain))
    });
    limits.poll()?;
    Ok(match decision {
        Ok((Decision::Proved(_), domain)) => {
            Evidence::Proved(ProofMethod::Automata { domain: (domain != all([])).then(|| domain.written(names)) })
        }
        Ok((Decision::Refuted(point), _)) => {
            Evidence::FalseAt(command.variables.iter().map(|variable| variable.name.clone()).zip(point).collect())
        }
        Err(problem) => Evidence::Undecided(problem),
    })
}
