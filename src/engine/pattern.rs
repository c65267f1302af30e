//! `pattern`: finds a law that fits a table, and tries to prove it.

use std::time::{Duration, Instant};

use itertools::Itertools;

use super::Machine;
use super::printed_law::PrintedLaw;
use super::proving::{Decision, case};
use super::results::{Evidence, Finding, PatternReport, TableCell, broken_reduce};
use crate::base::{Fallible, Problem};
use crate::compile::analysis::{FormulaReader, Hazard, Symbolic};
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
    /// The values are 1 for a lost position and 0 for any other.
    of_losses: bool,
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
    /// Where the command's `if` clauses, steps and dependent bounds hold.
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
        (Clause::If(condition), _) => Ok(vec![reader.claim(condition)?]),
        (Clause::For(program::Pattern::Bind(slot), range), Kind::Builtin(builtin, bounds))
            if let (Role::Range { inclusive }, [Some(start), Some(end), step]) = (builtin.role, &bounds[..]) =>
        {
            reader.dependent_bounds(&Term::Var(*slot as u32), [start, end], inclusive, step.as_ref())
        }
        _ => Ok(Vec::new()),
    }
}

impl Machine {
    /// The table is that of the moves alone wherever they can fill it.
    pub(super) fn pattern(&mut self, command: &Command, scope: &Scope) -> Fallible<PatternReport> {
        let (footprint, start) = (self.footprint(command.expressions()), Instant::now());
        let trusting = self.pattern_trusting(command, scope)?;
        if footprint.reduces.is_empty() {
            return Ok(trusting);
        }
        let find = |unreduced: &mut Self| unreduced.pattern_trusting(command, scope);
        let Some(Ok(by_moves)) = self.verdict_of_moves(&footprint, PATIENCE_WITHOUT_REDUCE, start.elapsed(), find)?
        else {
            return Ok(PatternReport { assumes: footprint.reduces, ..trusting });
        };
        if (&by_moves.marked, &by_moves.largest) != (&trusting.marked, &trusting.largest) {
            self.notes.push(broken_reduce(&footprint.reduces));
        }
        Ok(by_moves)
    }

    /// It takes this machine's `reduce` rules on trust.
    fn pattern_trusting(&mut self, command: &Command, scope: &Scope) -> Fallible<PatternReport> {
        let (subject, names) =
            (&command.subjects[0], command.variables.iter().map(|variable| variable.name.to_string()).collect_vec());
        let (mut points, mut losses, mut all_finite): (Vec<Sample>, Vec<Sample>, _) = (Vec::new(), Vec::new(), true);
        self.each_case(command, &mut |run, mut values| {
            let at = command.variables.iter().map(|variable| run.locals[variable.slot].int().into()).collect_vec();
            let value = if let TableCell::Value(value) = run.host.cell_for(values.remove(0))? {
                Some(value.scalar())
            } else {
                None
            };
            all_finite &= value.is_some();
            run.host.limits.push(&mut losses, (at.clone(), (value == Some(0)).into()))?;
            value.into_iter().try_for_each(|value| run.host.limits.push(&mut points, (at.clone(), value)))
        })?;
        if losses.is_empty() {
            return Err(Problem::mistake("this `pattern` has no case")
                .help("its range is empty, or its `if` lets nothing through"));
        }
        self.limits.reserve(losses.len(), patterns::BYTES_PER_POINT)?;
        let bounds = (0..names.len())
            .filter_map(|axis| losses.iter().map(|point| point.0[axis]).minmax().into_option())
            .collect_vec();
        let (is_position, is_bool) = (subject.ty == Type::Position, subject.ty == Type::Bool);
        let mut findings = Vec::new();
        for (points, of_losses) in [(&points, false), (&losses, true)] {
            let is_settled = findings.iter().any(|found: &Finding| matches!(found.evidence, Evidence::Proved(_)));
            if if of_losses { is_position && !is_settled } else { all_finite } {
                let column = Column { command, scope, names: &names, bounds: &bounds, points, of_losses };
                findings.extend(self.finding(column)?);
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
            subject: self.sources.heading(subject.span),
            range: self.range_of(command, &names, &bounds),
            of_truths: is_bool,
            findings,
            largest,
            marked,
            assumes: Vec::new(),
        })
    }

    /// Just the cases that were tried. Only a plain range is given by its numbers; any other clause is as it was written.
    fn range_of(&self, command: &Command, names: &[String], bounds: &[(i128, i128)]) -> String {
        let mut range = String::new();
        for clause in &command.cases {
            let (slots, written) = (clause.bound_slots(), self.sources.heading(clause.expr().span));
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
    fn finding(&mut self, column: Column) -> Fallible<Option<Finding>> {
        let Column { command, scope, names, points, of_losses, .. } = column;
        let printed = |guess: &Guess| guess.formula.as_ref().map(|formula| PrintedLaw::new(formula, names, of_losses));
        let finding = |guess: Guess, law: Option<PrintedLaw>, evidence| Finding {
            of_losses,
            description: guess.description,
            code: law.map(|law| law.code),
            evidence,
        };
        if let Some((guess, method)) = self.law_of_game(column)? {
            let mut law = printed(&guess);
            if let Some(short) = law.as_ref().filter(|law| law.code.len() <= MAX_RUN_PROVED_CODE)
                && !self.runs_as_printed(short, points, scope)?
            {
                law = None;
            }
            return Ok(Some(finding(guess, law, Evidence::Proved(method))));
        }
        let of_truths = of_losses || command.subjects[0].ty == Type::Bool;
        let runs =
            &mut |guess: &Guess| printed(guess).map_or(Ok(true), |law| self.runs_as_printed(&law, points, scope));
        let Some(guess) = patterns::guess(points, names, of_truths, &self.limits, runs)? else {
            return self.limits.poll().map(|()| None);
        };
        // A law that holds beyond the hypothesis is the better one, and needs no hypothesis that every move keeps true.
        let mut evidence = self.evidence(column, &guess, Domain::Everywhere)?;
        if matches!(evidence, Evidence::Observed(_)) && has_hypothesis(command) {
            evidence = self.evidence(column, &guess, Domain::Hypothesis)?;
        }
        let law = printed(&guess);
        Ok(Some(finding(guess, law, evidence)))
    }

    /// The proved law of the subject's game, with its method, if the subject is just that game at the variables.
    fn law_of_game(&mut self, column: Column) -> Fallible<Option<(Guess, String)>> {
        let Column { names, bounds, points, .. } = column;
        let read = self.unless_it_fails(|this| this.read_subject(column, Domain::Everywhere))?;
        if let Some(Subject { term: Term::Grundy(game, arguments), .. }) = read
            && arguments.iter().cloned().eq((0..names.len() as u32).map(Term::Var))
            && let Some(proved) = self.unless_it_fails(|this| this.law_up_to(game, bounds[0].1 as usize))?
            && let Law::Values(law) = &proved.law
            && points.iter().all(|(at, value)| law.eval(at) == Some((*value).into()))
        {
            let guess = Guess { formula: Some(law.written(names, 0)), ..proved.guess.clone() };
            return Ok(Some((guess, proved.method.clone())));
        }
        Ok(None)
    }

    fn read_subject(&mut self, column: Column, domain: Domain) -> Fallible<Subject> {
        let Column { command, names, bounds, of_losses, .. } = column;
        if bounds.iter().any(|(low, _)| *low < 0) {
            return Err(Problem::limit("the prover speaks only of naturals"));
        }
        let lower_bounds = bounds.iter().zip(0..).filter(|((low, _), _)| *low > 0);
        let mut claims = lower_bounds.map(|((low, _), var)| number(*low).at_most(&Term::Var(var))).collect_vec();
        let unknowns = (0..names.len() as u32).map(|var| Symbolic::Int(Term::Var(var))).collect();
        let mut reader = FormulaReader::new(self, unknowns, command.slots);
        claims.iter().for_each(|claim| reader.assume(claim.clone()));
        for clause in command.cases.iter().filter(|_| domain == Domain::Hypothesis) {
            for claim in hypothesis(clause, &mut reader)? {
                reader.assume(claim.clone());
                claims.push(claim);
            }
        }
        let (subject, as_number) = (&command.subjects[0], |claim: Claim| choose(claim, number(1), number(0)));
        let term = match subject.ty {
            Type::Position if of_losses => as_number(reader.value(subject)?.equals(&number(0))),
            Type::Position => reader.value(subject)?,
            Type::Bool => as_number(reader.claim(subject)?),
            _ => reader.term(subject)?,
        };
        Ok(Subject { term, domain: all(claims), hazards: reader.hazards })
    }

    fn evidence(&mut self, column: Column, guess: &Guess, domain: Domain) -> Fallible<Evidence> {
        let (Column { command, names, of_losses, .. }, limits) = (column, self.limits.clone());
        let decision = self.read_subject(column, domain).and_then(|Subject { term: subject, domain, hazards }| {
            let term = guess.term.as_ref().ok_or_else(|| Problem::limit("this kind of law is beyond the prover"))?;
            Self::require_defined(term, &self.with_laws(&domain)?, &mut Prover::new(&limits))?;
            let claim = match of_losses || command.subjects[0].ty == Type::Bool {
                true => patterns::truth_of(&subject).same_as(&patterns::truth_of(term)),
                false => subject.equals(term),
            };
            Ok((self.decide(&claim, &domain, &hazards, names.len())?, domain))
        });
        limits.poll()?;
        Ok(match decision {
            Ok((Decision::Proved(_), domain)) if domain == all([]) => {
                Evidence::Proved("automata, for all naturals".to_owned())
            }
            Ok((Decision::Proved(_), domain)) => {
                Evidence::Proved(format!("automata, wherever {}", domain.written(names)))
            }
            Ok((Decision::Refuted(point), _)) => {
                Evidence::Observed(format!("it is false at {}", case(command, &point)))
            }
            Err(problem) => Evidence::Observed(format!("not proved, since {}", problem.message)),
        })
    }
}
