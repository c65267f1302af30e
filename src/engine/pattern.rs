//! `pattern`: finds a law that fits a table, and tries to prove it.

use super::Machine;
use super::proving::{Decision, case};
use super::results::{Cell, Evidence, Finding, Pattern};
use crate::check::program::{Clause, Command, Expr};
use crate::laws::decide::Prover;
use crate::laws::induction::Law;
use crate::laws::patterns::{self, Guess, Point};
use crate::laws::term::{Term, all, choose, number};
use crate::problem::{Fallible, Problem};
use crate::shape::{Reader, Symbolic};
use crate::value::Type;
use itertools::Itertools;

fn conditions(command: &Command) -> impl Iterator<Item = &Expr> {
    command.cases.iter().filter(|clause| matches!(clause, Clause::If(_))).map(Clause::expr)
}

impl Machine {
    pub(super) fn pattern(&mut self, command: &Command) -> Fallible<Pattern> {
        let (subject, names) =
            (&command.subjects[0], command.variables.iter().map(|variable| variable.name.to_string()).collect_vec());
        let (mut points, mut losses, mut all_finite): (Vec<Point>, Vec<Point>, _) = (Vec::new(), Vec::new(), true);
        self.each_case(command, &mut |run, mut values| {
            let at = command.variables.iter().map(|variable| run.locals[variable.slot].int().into()).collect_vec();
            let value =
                if let Cell::Value(value) = run.host.cell_for(values.remove(0))? { Some(value.scalar()) } else { None };
            run.host.limits.grow(&mut losses)?;
            all_finite &= value.is_some();
            losses.push((at.clone(), (value == Some(0)).into()));
            points.extend(value.map(|value| (at, value)));
            Ok(())
        })?;
        if losses.is_empty() {
            return Err(Problem::mistake("this `pattern` has no case")
                .help("its range is empty, or its `if` lets nothing through"));
        }
        let bounds = (0..names.len())
            .filter_map(|axis| losses.iter().map(|point| point.0[axis]).minmax().into_option())
            .collect_vec();
        let range = names.iter().zip(&bounds).map(|(name, (low, high))| format!("{name} in {low}..{high}")).join(", ");
        let range =
            conditions(command).fold(range, |range, own| format!("{range} if {}", self.sources.heading(own.span)));
        let (is_position, is_bool) = (subject.ty == Type::Position, subject.ty == Type::Bool);
        let mut findings = Vec::new();
        for (points, of_losses) in [(&points, false), (&losses, true)] {
            let is_settled = findings.iter().any(|found: &Finding| matches!(found.evidence, Evidence::Proved(_)));
            if if of_losses { is_position && !is_settled } else { all_finite } {
                // A law that holds beyond the `if` is the better one, and needs no `if` that every move keeps true.
                let mut found = self.finding(command, points, &names, &bounds, (of_losses, false))?;
                let is_unproved = found.as_ref().is_some_and(|found| matches!(found.evidence, Evidence::Observed(_)));
                if is_unproved && conditions(command).next().is_some() {
                    found = self.finding(command, points, &names, &bounds, (of_losses, true))?;
                }
                findings.extend(found);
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
        Ok(Pattern {
            subject: self.sources.heading(subject.span),
            names,
            range,
            of_truths: is_bool,
            findings,
            largest,
            marked,
        })
    }

    /// A law that fits the points, proved if that can be done.
    fn finding(
        &mut self,
        command: &Command,
        points: &[Point],
        names: &[String],
        bounds: &[(i128, i128)],
        (of_losses, keeps_to_if): (bool, bool),
    ) -> Fallible<Option<Finding>> {
        let (subject, limits) = (&command.subjects[0], self.limits.clone());
        let of_truths = of_losses || subject.ty == Type::Bool;
        let mut domain = all(bounds
            .iter()
            .zip(0..)
            .filter(|((low, _), _)| *low > 0)
            .map(|((low, _), var)| number(*low).at_most(&Term::Var(var))));
        let mut reader = Reader::new(
            self,
            (0..names.len() as u32).map(|var| Symbolic::Int(Term::Var(var))).collect(),
            command.slots,
        );
        reader.assume(domain.clone());
        let narrowed = conditions(command).filter(|_| keeps_to_if).try_for_each(|condition| {
            let claim = reader.claim(condition)?;
            domain = domain.and(&claim);
            reader.assume(claim);
            Ok(())
        });
        let read = match subject.ty {
            _ if let Err(unreadable) = narrowed => Err(unreadable),
            _ if bounds.iter().any(|(low, _)| *low < 0) => Err(Problem::limit("the prover speaks only of naturals")),
            Type::Position if of_losses => {
                reader.value(subject).map(|value| choose(value.equals(&number(0)), number(1), number(0)))
            }
            Type::Position => reader.value(subject),
            Type::Bool => reader.claim(subject).map(|claim| choose(claim, number(1), number(0))),
            _ => reader.term(subject),
        };
        let (hazards, finding) = (reader.hazards, |guess: Guess, evidence| Finding {
            of_losses,
            description: guess.description,
            formula: guess.formula,
            evidence,
        });
        if let Ok(Term::Grundy(game, arguments)) = &read
            && arguments.iter().cloned().eq((0..names.len() as u32).map(Term::Var))
            && let Ok(proved) = self.law_up_to(*game, bounds[0].1 as usize)
            && let Law::Values(law) = &proved.law
            && points.iter().all(|(at, value)| law.eval(at) == Some((*value).into()))
        {
            let guess = Guess { formula: Some(law.written(names, 0)), ..proved.guess.clone() };
            return Ok(Some(finding(guess, Evidence::Proved(proved.method.clone()))));
        }
        let Some(guess) = patterns::guess(points, names, of_truths, &limits)? else {
            return limits.poll().map(|()| None);
        };
        let decision = read.and_then(|read| {
            let term = guess.term.as_ref().ok_or_else(|| Problem::limit("this kind of law is beyond the prover"))?;
            Self::require_defined(term, &self.with_laws(&domain)?, &mut Prover::new(&limits))?;
            let claim = if of_truths {
                patterns::truth_of(&read).same_as(&patterns::truth_of(term))
            } else {
                read.equals(term)
            };
            self.decide(&claim, &domain, &hazards, names.len())
        });
        limits.poll()?;
        let evidence = match decision {
            Ok(Decision::Proved(_)) if domain == all([]) => Evidence::Proved("automata, for all naturals".to_owned()),
            Ok(Decision::Proved(_)) => Evidence::Proved(format!("automata, wherever {}", domain.written(names))),
            Ok(Decision::Refuted(point)) => Evidence::Observed(format!("it is false at {}", case(command, &point))),
            Err(problem) => Evidence::Observed(format!("not proved, since {}", problem.message)),
        };
        Ok(Some(finding(guess, evidence)))
    }
}
