//! `prove`: decides a claim about all naturals.

use std::ops::ControlFlow::Break;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::Machine;
use super::commands::blame;
use super::huge::{FAR_FACTOR, LawUse};
use super::results::{Proof, broken_reduce, holds_if};
use super::theories::by_induction;
use crate::base::{Cause, Comparison, Fallible, OVERFLOW, Problem};
use crate::compile::analysis::{FormulaReader, Hazard, Symbolic};
use crate::language::check::program::Command;
use crate::language::value::Value;
use crate::math::laws::decide::Prover;
use crate::math::laws::induction::{InductionResult, Law};
use crate::math::laws::term::{Claim, Term, all};

/// Every claim is first searched on small cases, for no longer than this.
const SEARCH_TIME: Duration = Duration::from_millis(300);
/// The moves alone have at least this long to settle a claim about a game with a `reduce`.
const PATIENCE_WITHOUT_REDUCE: Duration = Duration::from_secs(5);

pub(super) enum Decision {
    /// With what was checked.
    Proved(Vec<String>),
    Refuted(Vec<i128>),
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

/// A claim of the form "the value is f" or "it is lost just where c", about one position whose arguments are the claim's
/// variables: the game, the variable at each of its parameters, and the law in terms of the variables.
fn as_law(claim: &Claim, variables: usize) -> Option<(usize, Vec<usize>, Law)> {
    let position = |term: &Term| {
        let Term::Grundy(game, arguments) = term else { return None };
        let order = arguments
            .iter()
            .map(|argument| if let Term::Var(var) = argument { Some(*var as usize) } else { None })
            .collect::<Option<Vec<_>>>()?;
        order.iter().copied().sorted().eq(0..variables).then_some((*game, order))
    };
    let loss = |claim: &Claim| match claim {
        Claim::Compare(term, Comparison::Equal, Term::Number(0)) => position(term),
        _ => None,
    };
    let of_losses = |side: &Claim, other: &Claim| {
        loss(side).zip(Some(other.clone())).or_else(|| loss(&side.negated()).zip(Some(other.negated())))
    };
    let ((game, order), law) = match claim {
        Claim::Compare(a, Comparison::Equal, b) => [(a, b), (b, a)].into_iter().find_map(|(side, law)| {
            position(side).zip(law.equals(law).games().is_empty().then(|| Law::Values(law.clone())))
        })?,
        Claim::Same(a, b) => of_losses(a, b)
            .or_else(|| of_losses(b, a))
            .filter(|(_, lost)| lost.games().is_empty())
            .map(|(game, lost)| (game, Law::Lost(lost)))?,
        _ => of_losses(claim, &all([])).map(|(game, lost)| (game, Law::Lost(lost)))?,
    };
    Some((game, order, law))
}

impl Machine {
    /// The hazards hold their own conditions, the domain among them. Search has found no counter-example among small cases.
    pub(super) fn decide(
        &mut self,
        claim: &Claim,
        domain: &Claim,
        hazards: &[Hazard],
        variables: usize,
    ) -> Fallible<Decision> {
        let limits = self.limits.clone();
        self.rule_out(hazards, &all([]), &mut Prover::new(&limits))?;
        let direct =
            as_law(claim, variables).filter(|_| domain.games().is_empty()).map(|law| self.decide_directly(law, domain));
        if let Some(Ok(decision)) = direct {
            return Ok(decision);
        }
        let mut prover = Prover::new(&limits);
        let by_laws = self
            .with_laws(&domain.and(&claim.negated()))
            .and_then(|wrong| prover.least(&wrong, &(0..variables as u32).collect_vec()));
        let Some(point) = by_laws.map_err(|problem| direct.and_then(Result::err).unwrap_or(problem))? else {
            let mut steps = Vec::new();
            for game in domain.and(claim).games() {
                let proved = self.law(game, false)?;
                steps.push(format!("{} is {}", self.theories.all[game].title(), super::huge::describe(&proved)));
            }
            steps
                .push(format!("automata of up to {} states accept no counter-example of any size", prover.most_states));
            return Ok(Decision::Proved(steps));
        };
        Ok(Decision::Refuted(point))
    }

    fn decide_directly(&mut self, (game, order, law): (usize, Vec<usize>, Law), domain: &Claim) -> Fallible<Decision> {
        let (shapes, rules, limits) = (self.shapes_of(game)?, self.rules_of(game)?, self.limits.clone());
        let parameters = (0..order.len())
            .map(|variable| Term::Var(order.iter().position(|&own| own == variable).unwrap_or(0) as u32))
            .collect_vec();
        let (law, domain, mut prover) = (law.at(&parameters), domain.at(&parameters), Prover::new(&limits));
        self.rule_out(&shapes.hazards, &domain, &mut prover)?;
        match rules.check(&law, &domain, &mut prover)? {
            InductionResult::FirstFailsAt(point) if order.is_sorted() => Ok(Decision::Refuted(point)),
            InductionResult::FirstFailsAt(_) => Err(Problem::limit(
                "it is false; for the smallest counter-example, name the variables in the game's order",
            )),
            InductionResult::Holds => {
                let equation = match law {
                    Law::Values(_) => "no option has the formula's value, and every smaller value is some option's",
                    Law::Lost(_) => "no move joins two lost positions, and every other position has a move to one",
                };
                let steps = vec![
                    equation.to_owned(),
                    "play ends, and no move goes below 0 or out of the cases".to_owned(),
                    format!("by {}", by_induction(&prover)),
                ];
                self.adopt_law(game, law, domain, by_induction(&prover));
                Ok(Decision::Proved(steps))
            }
        }
    }

    /// Runs the claim in the interpreter: `None` outside its domain, and the error to show if it is false.
    fn replay(&mut self, command: &Command, point: &[i128]) -> Fallible<Option<Result<(), Problem>>> {
        let values = point.iter().map(|&n| i64::try_from(n).map(Value::Int)).collect::<Result<Vec<_>, _>>();
        let values = values.map_err(|_| crate::base::overflow("this case"))?;
        let mut run = self.interpreter(&values.iter().collect_vec(), command.slots);
        if run.for_each(&command.cases, &mut |_| Ok(Break(())))?.is_continue() {
            return Ok(None);
        }
        if run.holds(&command.subjects[0])? {
            return Ok(Some(Ok(())));
        }
        blame(&mut run, &command.subjects[0], refutation(command, point)).map(|problem| Some(Err(problem)))
    }

    /// The moves alone have the last word wherever they settle the claim.
    pub(super) fn prove(&mut self, command: &Command) -> Fallible<Proof> {
        let (footprint, start) = (self.footprint(command.expressions()), Instant::now());
        let trusting = self.prove_trusting(command);
        if footprint.reduces.is_empty() || self.limits.poll().is_err() {
            return trusting;
        }
        let prove = |unreduced: &mut Self| unreduced.prove_trusting(command);
        let by_moves = self.verdict_of_moves(&footprint, PATIENCE_WITHOUT_REDUCE, start.elapsed(), prove)?;
        let verdict = |result: &Fallible<Proof>| match result {
            Ok(_) => Some(true),
            Err(problem) => (problem.cause == Cause::Refuted).then_some(false),
        };
        if let Some(by_moves) = by_moves {
            if verdict(&trusting).is_some_and(|trusted| verdict(&by_moves) != Some(trusted)) {
                self.notes.push(broken_reduce(&footprint.reduces));
            }
            return by_moves;
        }
        match trusting {
            Ok(proof) => Ok(Proof { assumes: footprint.reduces, ..proof }),
            Err(refuted) if refuted.cause == Cause::Refuted => {
                Err(refuted.with_remark(format!("this {}", holds_if(&footprint.reduces))).assuming(footprint.reduces))
            }
            undecided => undecided,
        }
    }

    /// It takes this machine's `reduce` rules on trust.
    fn prove_trusting(&mut self, command: &Command) -> Fallible<Proof> {
        let (variables, most, start) = (command.variables.len(), self.settings.searched_cases, Instant::now());
        let (mut searched, mut reach) = (0, None);
        let law_use = if variables == 0 { LawUse::Always } else { LawUse::WhereHuge };
        // Whole sums only, so that "up to" is true. The clock sets only how far the search goes, never the verdict.
        'search: for sum in (0..).take_while(|&sum| sum < 8 || start.elapsed() < SEARCH_TIME).take(if variables == 0 {
            1
        } else {
            most
        }) {
            for point in with_sum(variables, sum).map(|point| point[..variables].to_vec()) {
                match self.using_laws(law_use, |this| this.replay(command, &point)) {
                    Err(problem) if problem.message.starts_with(OVERFLOW) && sum > 0 => break 'search,
                    result => result
                        .map_err(|problem| problem.during(|| format!("in the case {}", case(command, &point))))?
                        .transpose()?,
                }
                .inspect(|()| searched += 1);
            }
            reach = Some(sum);
            if searched >= most {
                break;
            }
        }
        let names = command.variables.iter().map(|variable| &variable.name).join(" + ");
        let confirmed = reach.filter(|_| variables > 0).map(|reach| match searched {
            0 => format!("search met no case of it for {names} up to {reach}"),
            _ => format!("search confirms it for {names} up to {reach}"),
        });
        let claim = self.sources.heading(command.span).trim_start_matches("prove").trim_start().to_owned();
        if variables == 0 && searched > 0 {
            return Ok(Proof {
                claim,
                steps: vec!["it has no unknown, and was worked out".to_owned()],
                assumes: Vec::new(),
            });
        }
        match self.read_and_decide(command) {
            Ok(Decision::Proved(steps)) => {
                Ok(Proof { claim, steps: steps.into_iter().chain(confirmed).collect(), assumes: Vec::new() })
            }
            Ok(Decision::Refuted(point)) => Err(self.confirm_refutation(command, &point, reach)),
            Err(problem) if problem.cause == Cause::Limit && self.limits.poll().is_ok() => {
                let undecided = Problem::limit(format!("not decided: {}", problem.message))
                    .with_context(confirmed.unwrap_or_default());
                let undecided =
                    problem.labels.iter().fold(undecided, |undecided, (place, label)| undecided.label(*place, label));
                Err(undecided.help(match problem.message.starts_with(crate::compile::analysis::UNREADABLE) {
                    true => "the prover reads sums, comparisons, bit operations, `min`, `max`, `if`, constant lists, and `*`, `/` and `%` by constants",
                    false => "a claim is easiest to prove as `grundy(G(a, b)) == formula` or `loses(G(a, b)) == condition`, with an `if` that every move keeps true",
                }))
            }
            Err(problem) => Err(problem),
        }
    }

    fn read_and_decide(&mut self, command: &Command) -> Fallible<Decision> {
        let (variables, limits) = (command.variables.len(), self.limits.clone());
        let mut reader = FormulaReader::new(
            self,
            (0..variables as u32).map(|var| Symbolic::Int(Term::Var(var))).collect(),
            command.slots,
        );
        let mut conditions = Vec::new();
        for clause in &command.cases {
            conditions.push(reader.claim(clause.expr())?);
            reader.assume(conditions[conditions.len() - 1].clone());
        }
        let (claim, domain, hazards) = (reader.claim(&command.subjects[0])?, all(conditions), reader.hazards);
        let decision = self.decide(&claim, &domain, &hazards, variables)?;
        if !Prover::new(&limits).is_possible(&self.with_laws(&domain)?)? {
            return Err(
                Problem::mistake("this `prove` has no case: no naturals meet its `if`").help("loosen the condition")
            );
        }
        Ok(decision)
    }

    /// A counter-example is replayed wherever that can be done; one that then holds is withheld.
    fn confirm_refutation(&mut self, command: &Command, point: &[i128], searched_to: Option<i128>) -> Problem {
        let doubt = || {
            Problem::limit("not decided: the prover and the search disagree")
                .help("a `reduce` may be wrong: try `--verify`; if not, please report this bug")
        };
        if searched_to >= Some(point.iter().sum()) {
            return doubt();
        }
        let uses_solver = command.subjects[0].contains(|kind| {
            matches!(
                kind,
                crate::language::check::program::Kind::Part(..) | crate::language::check::program::Kind::Call(..)
            )
        });
        let is_within_reach =
            !uses_solver || point.iter().product::<i128>().max(point.iter().sum()) < 20_000 || self.has_laws_for(point);
        match is_within_reach.then(|| self.replay(command, point)) {
            Some(Ok(Some(Err(refuted)))) => refuted,
            Some(Ok(_)) => doubt(),
            Some(Err(problem)) if problem.cause == Cause::Interrupted => problem,
            _ => refutation(command, point)
                .with_context("it holds in every smaller case; this one is too large to replay by search".to_owned()),
        }
    }

    /// Whether a position this far out would be valued by a law, and so quickly or not at all.
    fn has_laws_for(&mut self, point: &[i128]) -> bool {
        point.iter().any(|&n| n > i128::from(FAR_FACTOR) * i128::from(self.settings.huge))
            && (0..self.theories.all.len()).all(|game| self.law(game, false).is_ok())
    }
}

pub(super) fn case(command: &Command, point: &[i128]) -> String {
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
