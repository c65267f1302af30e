//! Proves a game's law from its rules, by induction on the length of play.

use super::decide::Prover;
use super::term::{Claim, Term, Var, all, any, choose, exists, number};
use crate::base::{Fallible, IntOp, Problem};

/// The prover's own variables are numbered above all those of a game.
const OWN: Var = 1 << 29;

/// A game whose parameters are the variables from 0.
#[derive(Clone, Debug)]
pub struct GameFormulas {
    pub parameters: u32,
    pub moves: Vec<Moves>,
}

/// One move for each choice of `vars` that meets the guard.
#[derive(Clone, Debug)]
pub struct Moves {
    pub vars: Vec<Var>,
    pub guard: Claim,
    /// The arguments of each part that is in this game.
    pub parts: Vec<Vec<Term>>,
    /// The values of the other parts.
    pub others: Vec<Term>,
}

#[derive(Clone, Debug)]
pub enum Law {
    Values(Term),
    /// The law gives the condition under which the player to move loses.
    Lost(Claim),
}

impl Law {
    pub fn at(&self, arguments: &[Term]) -> Law {
        match self {
            Law::Values(law) => Law::Values(law.at(arguments)),
            Law::Lost(lost) => Law::Lost(lost.at(arguments)),
        }
    }
}

pub enum InductionResult {
    Holds,
    /// The law is wrong here, and right at every earlier position. Positions are ordered by their sum, and then by
    /// their coordinates.
    FirstFailsAt(Vec<i128>),
}

/// How a game is known to end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descent {
    BySum,
    InOrder,
}

/// The values of a take-and-break game repeat with this length from this heap on.
#[derive(Clone, Copy, Debug)]
pub struct Period {
    pub start: usize,
    pub length: usize,
    /// The most that a move removes.
    pub reach: usize,
}

/// A heap game that removes at most `reach`, and whose moves depend on nothing but the amount.
pub struct TakeAndBreak {
    pub reach: usize,
    pub splits: bool,
}

fn total(terms: &[Term]) -> Term {
    terms.iter().fold(number(0), |sum, term| sum.op(IntOp::Add, term))
}

fn comes_before(a: &[Term], b: &[Term]) -> Claim {
    any((0..a.len())
        .map(|first| all((0..first).map(|same| a[same].equals(&b[same])).chain([a[first].below(&b[first])]))))
}

impl Moves {
    pub fn value(&self, law: &Term) -> Term {
        self.parts
            .iter()
            .map(|part| law.at(part))
            .chain(self.others.iter().cloned())
            .fold(number(0), |sum, value| sum.op(IntOp::Xor, &value))
    }

    fn such_that(&self, claim: Claim) -> Claim {
        exists(&self.vars, self.guard.and(&claim))
    }
}

impl GameFormulas {
    pub fn position(&self) -> Vec<Term> {
        (0..self.parameters).map(Term::Var).collect()
    }

    /// Decides whether some move from inside `domain` leaves a part that `is_wrong`.
    fn has_part(&self, domain: &Claim, prover: &mut Prover, is_wrong: impl Fn(&[Term]) -> Claim) -> Fallible<bool> {
        prover.is_possible(&domain.and(&any(
            self.moves.iter().map(|moves| moves.such_that(any(moves.parts.iter().map(|part| is_wrong(part))))),
        )))
    }

    /// The conditions that every proof needs: moves stay among the naturals and inside the domain, and play ends.
    pub fn descent(&self, domain: &Claim, prover: &mut Prover) -> Fallible<Descent> {
        let own = self.position();
        if self.has_part(domain, prover, |part| any(part.iter().map(|argument| argument.below(&number(0)))))? {
            return Err(Problem::limit("some move leads to an argument below 0"));
        }
        if self.has_part(domain, prover, |part| domain.at(part).negated())? {
            return Err(Problem::limit("some move leaves the positions that the `if` allows"));
        }
        let smaller = |part: &[Term]| {
            any([total(part).below(&total(&own)), total(part).equals(&total(&own)).and(&comes_before(part, &own))])
        };
        if !self.has_part(domain, prover, |part| smaller(part).negated())? {
            Ok(Descent::BySum)
        } else if !self.has_part(domain, prover, |part| comes_before(part, &own).negated())? {
            Ok(Descent::InOrder)
        } else {
            Err(Problem::limit(
                "it cannot be shown that play ends: neither the parameters' sum nor their order falls with every move",
            ))
        }
    }

    /// A law is the truth exactly if it meets the mex equation everywhere. It must have a value all over the domain.
    pub fn check(&self, law: &Law, domain: &Claim, prover: &mut Prover) -> Fallible<InductionResult> {
        let descent = self.descent(domain, prover)?;
        let wrong = match law {
            Law::Values(law) => {
                // A negative value is wrong where it stands, and nothing is asked of the positions above it.
                let (value, natural) = (Term::Var(OWN), choose(law.below(&number(0)), number(0), law.clone()));
                let is_negative = law.below(&number(0));
                let law = if prover.is_possible(&domain.and(&is_negative))? { &natural } else { law };
                let is_an_option = any(self.moves.iter().map(|moves| moves.such_that(moves.value(law).equals(&value))));
                any([is_negative, exists(&[OWN], value.at_most(law).and(&is_an_option.same_as(&value.equals(law))))])
            }
            Law::Lost(lost) => {
                let wins = |moves: &Moves| match (&moves.parts[..], &moves.others[..]) {
                    ([part], []) => Ok(moves.such_that(lost.at(part))),
                    ([], _) => Ok(moves.such_that(moves.value(&number(0)).equals(&number(0)))),
                    _ => Err(Problem::limit(
                        "a move leaves several parts, so the lost positions need a law for the values",
                    )),
                };
                lost.same_as(&any(self.moves.iter().map(wins).collect::<Fallible<Vec<_>>>()?))
            }
        };
        match prover.least(&domain.and(&wrong), &(0..self.parameters).collect::<Vec<_>>())? {
            None => Ok(InductionResult::Holds),
            Some(position) if descent == Descent::BySum => Ok(InductionResult::FirstFailsAt(position)),
            Some(_) => Err(Problem::limit(
                "it is false somewhere, but moves raise the parameters' sum, so the smallest counter-example is out of reach",
            )),
        }
    }

    /// Whether the periodicity theorem of Guy and Smith applies. That is read from what the moves are, however they are
    /// written: with empty heaps left out, the same amounts must be allowed from every heap, in every way.
    pub fn take_and_break(&self, prover: &mut Prover) -> Fallible<Option<TakeAndBreak>> {
        if self.parameters != 1 || self.moves.iter().any(|moves| moves.parts.len() > 2 || !moves.others.is_empty()) {
            return Ok(None);
        }
        let ([heap, a, b, amount], zero) = ([0, OWN, OWN + 1, OWN + 2].map(Term::Var), number(0));
        let leads_to = |moves: &Moves| {
            let [x, y] = [0, 1].map(|index| moves.parts.get(index).map_or(number(0), |part| part[0].clone()));
            moves.such_that(any([x.equals(&a).and(&y.equals(&b)), x.equals(&b).and(&y.equals(&a))]))
        };
        let is_move = any(self.moves.iter().map(leads_to));
        let takes = heap.equals(&total(&[a.clone(), b.clone(), amount.clone()]));
        let heaps_left = [
            a.equals(&zero).and(&b.equals(&zero)),
            zero.below(&a).and(&b.equals(&zero)),
            zero.below(&a).and(&zero.below(&b)),
        ];
        let allows = |kind: &Claim| exists(&[0, OWN, OWN + 1], all([is_move.clone(), takes.clone(), kind.clone()]));
        let irregular =
            any(heaps_left.iter().map(|kind| all([allows(kind), takes.clone(), kind.clone(), is_move.negated()])));
        let fails_to_shrink = is_move.and(&any([heap.below(&a.op(IntOp::Add, &b)), heap.equals(&a)]));
        if prover.is_possible(&fails_to_shrink)? || prover.is_possible(&irregular)? {
            return Ok(None);
        }
        let takes_more = exists(&[0, OWN, OWN + 1], is_move.and(&total(&[a.clone(), b.clone(), amount]).below(&heap)));
        let reach = prover.least(&takes_more.negated(), &[OWN + 2])?.and_then(|reach| usize::try_from(reach[0]).ok());
        let splits = prover.is_possible(&is_move.and(&heaps_left[2]))?;
        Ok(reach.map(|reach| TakeAndBreak { reach, splits }))
    }
}

impl TakeAndBreak {
    /// The least period that the values from heap 0 prove to go on for ever.
    pub fn proved_period(&self, values: &[i64]) -> Option<Period> {
        let agreement = crate::math::numbers::agreement_from_end(values, values.len() / 2);
        let proves = |&(start, period): &(usize, usize)| {
            let start = start.max(1);
            (if self.splits { 2 * start + period } else { start }).saturating_add(self.reach).saturating_add(period)
                <= values.len()
        };
        let mut periods = (1..agreement.len()).map(|period| (values.len() - period - agreement[period], period));
        periods.find(proves).map(|(start, length)| Period { start, length, reach: self.reach })
    }
}
