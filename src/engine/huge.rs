//! Positions too large to tabulate: their values and winning moves, by a proved law.

use std::rc::Rc;

use itertools::Itertools;

use super::Machine;
use super::families::Point;
use super::results::Move;
use super::theories::Proved;
use crate::arithmetic::IntOp;
use crate::laws::decide::Prover;
use crate::laws::induction::{Law, Moves};
use crate::laws::term::{Claim, Term, Var, any, number};
use crate::limits::Limits;
use crate::problem::{Cause, Fallible, Problem};
use crate::shape::{Evaluator, Loop, MoveShape, Symbolic};
use crate::solve::search::Answer;
use crate::solve::{Values, Worth};
use crate::value::{Part, Position, Run, Value, brief};

/// A coordinate this far beyond all that has been searched calls for a law.
pub(super) const FAR: i64 = 100_000;
/// Without a law, a far position is given up when it has this many moves, or play has gone this deep and barely shrunk it.
pub(super) const MAX_FAR_MOVES: usize = 1 << 22;
const HOPELESS_DEPTH: usize = 1 << 16;
const MAX_MOVES_PER_RULE: usize = 8;
const MAX_TRIED_WHOLE: i128 = 1 << 14;

impl Machine {
    #[inline]
    pub(super) fn is_far(&self, family: usize, point: &[i64]) -> bool {
        point
            .iter()
            .any(|&x| x > FAR && (x - FAR) as u64 / 4 > self.families[family].visited + self.families[family].swept)
            && point.iter().all(|&x| x >= 0)
            && !self.is_guessing
    }

    fn theory_of(&mut self, family: usize) -> usize {
        let signature = self.program.game(self.families[family].game).signature.clone();
        self.game_number(&signature, self.constants(family))
    }

    /// The law, or `None` if there is none; only a limit that stops all work is an error.
    fn law_of(&mut self, family: usize, point: &[i64], of_losses: bool) -> Fallible<Option<Rc<Proved>>> {
        let theory = self.theory_of(family);
        let partial = self.theories.all[theory].partial_law(&point.iter().map(|&x| x.into()).collect_vec(), of_losses);
        let Ok(proved) = partial.map_or_else(|| self.law(theory, of_losses), Ok) else {
            return self.limits.poll().map(|()| None);
        };
        let note = format!("{}: {}", self.theories.all[theory].title(), describe(&proved));
        if !std::mem::replace(&mut self.families[family].uses_law, true) {
            self.games[self.families[family].game.index()].paths.add(super::families::Path::Law);
            self.notes.push(note);
        }
        Ok(Some(proved))
    }

    /// The answer for a far position, if a law gives it.
    #[cold]
    pub(super) fn answer_by_law(&mut self, family: usize, point: &[i64], wanted: Values) -> Fallible<Option<Answer>> {
        let theory = self.theory_of(family);
        self.theories.all[theory].look_as_far_as(point[0] as usize);
        let mut proved = self.law_of(family, point, false)?;
        if proved.is_none() && wanted == Values::only(0) {
            proved = self.law_of(family, point, true)?;
        }
        let point = point.iter().map(|&x| x.into()).collect_vec();
        Ok(match proved.as_ref().map(|proved| &proved.law) {
            None => None,
            Some(Law::Lost(lost)) => lost.eval(&point).map(|lost| lost.then_some(Worth::ZERO)),
            Some(Law::Values(law)) => {
                let value = law.eval(&point).and_then(|value| i64::try_from(value).ok());
                Some(Some(Worth::Grundy(value.ok_or_else(|| crate::arithmetic::overflow("this Grundy value"))? as u64)))
            }
        })
    }

    /// Gives up on a line of play that would take billions of moves to reach a table.
    pub(super) fn check_hope(&mut self, family: usize, point: &[i64], key: &[u8]) -> Fallible<()> {
        if self.search.open_count() != HOPELESS_DEPTH {
            return Ok(());
        }
        let first = self.search.heading().last().map(<[u8]>::to_vec).unwrap_or_else(|| key.to_vec());
        let size = |point: &[i64]| point.iter().map(|&x| x as f64).sum::<f64>();
        match self.locate(&first) {
            (own, Some(start))
                if own == family
                    && size(&start) > size(point)
                    && size(&start) > 30_000.0 * (size(&start) - size(point)) =>
            {
                Err(self.too_large(family, &first))
            }
            (own, Some(start)) if own == family && size(&start) == size(point) && size(point) > 1e15 => {
                Err(self.too_large(family, &first))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn too_large(&mut self, family: usize, key: &[u8]) -> Problem {
        let (theory, part) = (self.theory_of(family), brief(&self.part_of(key)));
        let reason = self.law(theory, false).err().unwrap_or_else(|| Problem::limit("its law does not reach it"));
        if reason.cause != Cause::Limit {
            return reason;
        }
        let problem = Problem::limit(format!("{part} is too large to search, and no law has been proved for it"))
            .with_context(reason.message.clone());
        let problem = reason.labels.iter().fold(problem, |problem, (place, label)| problem.label(*place, label));
        problem.help("`pattern` shows what the small values look like; a formula that `prove` accepts is then used")
    }

    /// The law by which a part is valued, if it is far.
    pub(super) fn law_for(&mut self, part: &Part, for_outcome: bool) -> Fallible<Option<(usize, Rc<Proved>)>> {
        let family = self.family(part.game.id, &part.borrowed());
        let is_by_law = |point: &Point| {
            self.families[family].uses_law && point.iter().any(|&x| x > FAR) && point.iter().all(|&x| x >= 0)
        };
        let Some(point) = self.point(family, &part.borrowed()).filter(is_by_law) else { return Ok(None) };
        let proved = match self.law_of(family, &point, false)? {
            None if for_outcome => self.law_of(family, &point, true)?,
            proved => proved,
        };
        Ok(proved.map(|proved| (self.theory_of(family), proved)))
    }

    /// Moves of a far part to the value `target`, and whether there may be more.
    pub(super) fn moves_by_law(
        &mut self,
        part: &Part,
        theory: usize,
        proved: &Proved,
        target: u64,
    ) -> Fallible<(Vec<Move>, bool)> {
        let (read, limits) = (self.rules_of(theory)?, self.limits.clone());
        let constants = &self.theories.all[theory].constants;
        let own = part
            .arguments
            .iter()
            .zip(constants)
            .filter(|(_, constant)| constant.is_none())
            .map(|(argument, _)| number(argument.int()))
            .collect_vec();
        let (mut found, mut more) = (Vec::new(), false);
        for (moves, shape) in read.rules.moves.iter().zip(&read.shapes) {
            let wins = match (&proved.law, &moves.parts[..]) {
                (Law::Values(law), _) => moves.value(law).equals(&number(target)),
                (Law::Lost(lost), [only]) => lost.at(only),
                (Law::Lost(_), _) => moves.value(&number(0)).equals(&number(0)),
            };
            let (winning, mut prover) = (moves.guard.at(&own).and(&wins.at(&own)), Prover::new(&limits));
            let trial = match (&shape.loops[..], proved.period) {
                ([only], _) if let Some(trial) = Trial::of_short_loop(only, &own) => Some(trial),
                ([_], Some((start, period))) => trial_of(moves, &own, 2 * (start + period), &mut prover)?,
                _ => None,
            };
            let mut choices = match (trial, &moves.vars[..]) {
                (Some(trial), &[var]) if let Some(hits) = trial.hits(&winning, var) => {
                    more |= !trial.is_whole && !hits.is_empty();
                    hits
                }
                (_, []) if let Some(holds) = winning.eval(&[]) => vec![Vec::new(); holds.into()],
                _ => prover.least(&winning, &moves.vars, MAX_MOVES_PER_RULE + 1)?,
            };
            more |= choices.len() > MAX_MOVES_PER_RULE;
            choices.truncate(MAX_MOVES_PER_RULE);
            for choice in choices.into_iter().sorted() {
                let spelt = spell(shape, &own, &choice, &limits);
                limits.poll()?;
                found.push(spelt.ok_or_else(|| crate::arithmetic::overflow("a winning move"))?);
            }
        }
        Ok((found, more))
    }
}

pub(super) fn describe(proved: &Proved) -> String {
    let formula = proved.guess.formula.as_ref().filter(|formula| formula.len() < 100 && proved.period.is_none());
    let law = formula.unwrap_or(&proved.guess.description).split(", with exceptions").next().unwrap_or("");
    let subject = if matches!(proved.law, Law::Lost(_)) { "lost where" } else { "valued by the law" };
    format!("{subject} {law}, proved by {}", proved.method)
}

/// Values of a rule's one variable, among which is a winning one if there is any.
struct Trial {
    values: Vec<i128>,
    is_whole: bool,
}

impl Trial {
    fn of_short_loop(Loop { low, high, .. }: &Loop, own: &[Term]) -> Option<Self> {
        let (low, high) = (low.at(own).eval(&[])?, high.at(own).eval(&[])?);
        (high.checked_sub(low)? <= MAX_TRIED_WHOLE).then(|| Self { values: (low..=high).collect(), is_whole: true })
    }

    /// The first few values that win. `None` if the claim has an `any` or `all`, which only the prover can decide.
    fn hits(&self, winning: &Claim, var: Var) -> Option<Vec<Vec<i128>>> {
        let mut hits = Vec::new();
        for &n in &self.values {
            if winning.replaced(&mut |term| (*term == Term::Var(var)).then(|| number(n))).eval(&[])? {
                hits.push(vec![n]);
            }
            if hits.len() > MAX_MOVES_PER_RULE {
                break;
            }
        }
        Some(hits)
    }
}

/// All values of a short range, or the first and last `window` of a long one; automata for a long period would be far
/// larger. The ends are enough only if the rule has no gaps and its heaps change by steady steps: then the middle repeats.
fn trial_of(moves: &Moves, own: &[Term], window: usize, prover: &mut Prover) -> Fallible<Option<Trial>> {
    let (guard, var, top) = (moves.guard.at(own), moves.vars[0], number(i64::MAX));
    let mirrored = guard
        .replaced(&mut |term| (*term == Term::Var(var)).then(|| top.op(IntOp::Subtract, term)))
        .and(&Term::Var(var).at_most(&top));
    let (Some(first), Some(from_top)) =
        (prover.least(&guard, &[var], 1)?.pop(), prover.least(&mirrored, &[var], 1)?.pop())
    else {
        return Ok(None);
    };
    let (first, last, window) = (first[0], i128::from(i64::MAX) - from_top[0], window as i128);
    if last - first <= MAX_TRIED_WHOLE.max(2 * window + 1) {
        return Ok(Some(Trial { values: (first..=last).collect(), is_whole: true }));
    }
    let (here, next) = (Term::Var(var), Term::Var(var).op(IntOp::Add, &number(1)));
    let changes_pace = moves.parts.iter().flatten().chain(&moves.others).map(|heap| {
        let at = |value: &Term| heap.at(own).replaced(&mut |term| (*term == here).then(|| value.clone()));
        let first_step = at(&number(first + 1)).op(IntOp::Subtract, &at(&number(first)));
        at(&next).op(IntOp::Subtract, &at(&here)).equals(&first_step).negated()
    });
    let inside = number(first).at_most(&here).and(&here.below(&number(last)));
    let is_uneven = prover.is_possible(&inside.and(&any(changes_pace.chain([guard.negated()]))))?;
    let values = (first..=first + window).chain(last - window..=last);
    Ok((!is_uneven).then(|| Trial { values: values.collect(), is_whole: false }))
}

fn spell(shape: &MoveShape, own: &[Term], choice: &[i128], limits: &Limits) -> Option<Move> {
    let chosen = |term: &Term| {
        shape.loops.iter().position(|each| *term == Term::Var(each.var)).map(|place| number(choice[place]))
    };
    let eval = |term: &Term| Prover::new(limits).evaluate(&term.at(own).replaced(&mut { chosen })).ok().flatten();
    // A tuple or range of unknowns has lost its type, so the result alone describes such a move.
    let shown = shape.shown.iter().filter(|(_, value)| !matches!(value, Symbolic::Several(_) | Symbolic::Range { .. }));
    let variables = shown.map(|(name, value)| Some((name.clone(), value.value(&eval)?))).collect::<Option<_>>()?;
    let run = |part: &crate::shape::PartShape| {
        let arguments = part.arguments.iter().map(|argument| argument.value(&eval)).collect::<Option<Vec<Value>>>()?;
        Some(Run { part: Part::new(&part.game, &arguments.iter().collect_vec()).ok()?, copies: 1 })
    };
    Some(Move {
        label: shape.label.clone(),
        variables,
        result: Position::from_runs(shape.parts.iter().map(run).collect::<Option<Vec<_>>>()?).ok()?,
    })
}
