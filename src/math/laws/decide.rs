//! Decides claims of Büchi arithmetic: sums, comparisons, bit operations, and products and quotients by constants.
//!
//! A track holds a natural, while a term may be negative. So a term becomes a signed linear form, whose variables may be
//! helpers that are defined by automata. Where an operation has no value, as for a negative operand of `xor`, its helper
//! has none, and what is decided there means nothing: the caller must rule such places out.

use itertools::Itertools;

use super::automaton::{Automaton, DfaBuilder, too_large};
use super::evaluation::apply;
use super::linear::LinearForm;
use super::solutions::Solutions;
use super::term::{Claim, Term, Var, number};
use crate::base::{Comparison, Fallible, Fault, IntOp, Limits, Problem, with_stack};

/// One attempt in each order of digits may build this many transitions, which takes under a second.
const TRANSITIONS: u64 = 12_000_000;
/// Helpers are numbered from here, above every variable of a claim.
const FIRST_HELPER: Var = 1 << 30;
/// Sums of such numbers cannot overflow.
const MAX_MAGNITUDE: i128 = 1 << 110;

type VarSum = LinearForm<Var>;

impl VarSum {
    fn checked_plus(&self, other: &VarSum, times: i128) -> Fallible<VarSum> {
        Some(self.plus(other, times)).filter(|sum| sum.is_within(MAX_MAGNITUDE)).ok_or_else(too_large)
    }

    /// The least form without negative parts that, times `scale`, cancels all negative parts of this one.
    fn cover(&self, scale: i128) -> VarSum {
        let needed = |n: i128| (-n.min(0) + scale - 1) / scale;
        let atoms = self.atoms.iter().filter(|(_, n)| *n < 0).map(|&(var, n)| (var, needed(n))).collect();
        VarSum { atoms, constant: needed(self.constant) }
    }
}

/// The helpers of a linear form, each with its definition, in the order in which they were made.
type Helpers = Vec<(Var, Automaton)>;

struct ClaimCompiler<'a> {
    builder: DfaBuilder<'a>,
    next_helper: Var,
}

fn not_linear(what: &str) -> Problem {
    Problem::limit(format!("{what} is not linear arithmetic"))
}

impl ClaimCompiler<'_> {
    fn helper(&mut self) -> Var {
        self.next_helper += 1;
        self.next_helper
    }

    /// The automaton accepts where `form == 0` or, if it is no equation, where `form <= 0`.
    fn atom(&mut self, form: &VarSum, is_equation: bool) -> Fallible<Automaton> {
        self.builder.linear(&form.atoms.iter().copied().sorted().collect_vec(), -form.constant, is_equation)
    }

    /// Takes the helpers out again, each as early as it can be.
    fn close(&mut self, automaton: Automaton, helpers: Helpers) -> Fallible<Automaton> {
        helpers.into_iter().rev().try_fold(automaton, |automaton, (var, definition)| {
            let both = self.builder.combine(&automaton, &definition, |a, b| a && b)?;
            self.builder.project(both, var)
        })
    }

    /// A variable that equals the term; it has no value where the term is negative.
    fn track(&mut self, term: &Term, helpers: &mut Helpers) -> Fallible<Var> {
        if let Term::Var(var) = term {
            return Ok(*var);
        }
        let mut inner = Helpers::new();
        let (form, var) = (self.flatten(term, &mut inner)?, self.helper());
        let equation = self.atom(&form.checked_plus(&VarSum::atom(var), -1)?, true)?;
        helpers.push((var, self.close(equation, inner)?));
        Ok(var)
    }

    /// A helper that `define` makes from helpers of its own, which are gone again afterwards.
    fn defined(
        &mut self,
        helpers: &mut Helpers,
        define: impl FnOnce(&mut Self, &mut Helpers) -> Fallible<(Var, Automaton)>,
    ) -> Fallible<VarSum> {
        let mut inner = Helpers::new();
        let (var, relation) = define(self, &mut inner)?;
        helpers.push((var, self.close(relation, inner)?));
        Ok(VarSum::atom(var))
    }

    fn flatten(&mut self, term: &Term, helpers: &mut Helpers) -> Fallible<VarSum> {
        with_stack(|| match term {
            Term::Number(n) => VarSum::ZERO.checked_plus(&VarSum::number(*n), 1),
            Term::Var(var) => Ok(VarSum::atom(*var)),
            Term::Grundy(..) | Term::Opaque(..) => Err(Problem::limit("the value of another game is needed")),
            Term::Lookup(list, index) => {
                let least = i128::from(list.iter().copied().min().unwrap_or(0).min(0));
                let entry = self.defined(helpers, |this, inner| {
                    let (index, entry) = (this.track(index, inner)?, this.helper());
                    Ok((
                        entry,
                        this.builder.table([index, entry], list.iter().map(|&n| (i128::from(n) - least) as u128))?,
                    ))
                })?;
                entry.checked_plus(&VarSum::number(least), 1)
            }
            Term::If(condition, then, otherwise) => self.conditional(condition, [then, otherwise], helpers),
            Term::Binary(op @ (IntOp::And | IntOp::Or | IntOp::Xor), a, b) => self.defined(helpers, |this, inner| {
                let vars = [this.track(a, inner)?, this.track(b, inner)?, this.helper()];
                let ops: [fn(bool, bool) -> bool; 3] = [|a, b| a && b, |a, b| a || b, |a, b| a != b];
                Ok((vars[2], this.builder.bitwise(vars, ops[*op as usize - IntOp::And as usize])?))
            }),
            Term::Binary(op, a, b) => self.arithmetic(*op, a, b, helpers),
        })
    }

    /// The value plus a form that covers its negative parts is a natural. A branch's own helpers cannot be in that form,
    /// and then the value is split by its sign instead.
    fn conditional(&mut self, condition: &Claim, branches: [&Term; 2], helpers: &mut Helpers) -> Fallible<VarSum> {
        let mut flat = Vec::new();
        for branch in branches {
            let mut inner = Helpers::new();
            flat.push((self.flatten(branch, &mut inner)?, inner));
        }
        let holds = self.claim(condition)?;
        let is_own = |form: &VarSum, inner: &Helpers| {
            form.cover(1).atoms.iter().any(|(var, _)| inner.iter().any(|(own, _)| own == var))
        };
        let mut cover = VarSum::ZERO;
        for own in flat.iter().map(|(form, _)| form.cover(1)) {
            cover.constant = cover.constant.max(own.constant);
            for (var, factor) in own.atoms {
                cover = cover.plus(&VarSum::atom(var), (factor - cover.split(&var).0).max(0));
            }
        }
        let targets = match flat.iter().any(|(form, inner)| is_own(form, inner)) {
            false => vec![(1, cover)],
            // The value is its positive part less its negative part.
            true => vec![(1, VarSum::ZERO), (-1, VarSum::ZERO)],
        };
        let (is_split, mut value) = (targets.len() == 2, VarSum::ZERO);
        for (sign, cover) in targets {
            let (var, mut cases) = (self.helper(), Vec::new());
            for ((form, inner), applies) in flat.iter().zip([holds.clone(), holds.clone().negated()]) {
                let shifted = cover.checked_plus(form, sign)?;
                let mut equation = self.atom(&shifted.checked_plus(&VarSum::atom(var), -1)?, true)?;
                if is_split {
                    let (is_low, is_zero) = (self.atom(&shifted, false)?, self.atom(&VarSum::atom(var), true)?);
                    let clipped = self.builder.combine(&is_low, &is_zero, |a, b| a && b)?;
                    equation = self.builder.combine(&equation, &clipped, |a, b| a || b)?;
                }
                let equation = self.close(equation, inner.clone())?;
                cases.push(self.builder.combine(&equation, &applies, |a, b| a && b)?);
            }
            helpers.push((var, self.builder.combine(&cases[0], &cases[1], |a, b| a || b)?));
            value = value.checked_plus(&VarSum::atom(var), sign)?.checked_plus(&cover, -1)?;
        }
        Ok(value)
    }

    fn arithmetic(&mut self, op: IntOp, a: &Term, b: &Term, helpers: &mut Helpers) -> Fallible<VarSum> {
        let (a, b) = (self.flatten(a, helpers)?, self.flatten(b, helpers)?);
        let power = |exponent: i128| {
            apply(IntOp::Power, 2, exponent).filter(|&power| power < MAX_MAGNITUDE).ok_or_else(too_large)
        };
        let divisor = match (op, a.as_number(), b.as_number()) {
            (_, Some(a), Some(b)) if let Some(result) = apply(op, a, b) => {
                return VarSum::ZERO.checked_plus(&VarSum::number(result), 1);
            }
            (IntOp::Add, ..) => return a.checked_plus(&b, 1),
            (IntOp::Subtract, ..) => return a.checked_plus(&b, -1),
            (IntOp::Multiply, Some(factor), _) => return VarSum::ZERO.checked_plus(&b, factor),
            (IntOp::Multiply, _, Some(factor)) => return VarSum::ZERO.checked_plus(&a, factor),
            (IntOp::ShiftLeft, _, Some(exponent)) => return VarSum::ZERO.checked_plus(&a, power(exponent)?),
            (IntOp::ShiftRight, _, Some(exponent)) => power(exponent)?,
            (IntOp::Divide | IntOp::Remainder, _, Some(divisor @ 1..)) => divisor,
            _ => return Err(not_linear(&format!("`{}` with these operands", op.symbol()))),
        };
        // Adding a multiple of the divisor makes the dividend a natural.
        let cover = a.cover(divisor);
        let (dividend, quotient, remainder) = (a.checked_plus(&cover, divisor)?, self.helper(), self.helper());
        let equation = self.atom(
            &dividend.checked_plus(&VarSum::atom(quotient), -divisor)?.checked_plus(&VarSum::atom(remainder), -1)?,
            true,
        )?;
        let small = self.atom(&VarSum::atom(remainder).checked_plus(&VarSum::number(1 - divisor), 1)?, false)?;
        let relation = self.builder.combine(&equation, &small, |a, b| a && b)?;
        let (kept, dropped) = if op == IntOp::Remainder { (remainder, quotient) } else { (quotient, remainder) };
        helpers.push((kept, self.builder.project(relation, dropped)?));
        VarSum::atom(kept).checked_plus(&cover, if op == IntOp::Remainder { 0 } else { -1 })
    }

    fn claim(&mut self, claim: &Claim) -> Fallible<Automaton> {
        with_stack(|| match claim {
            Claim::Compare(a, comparison, b) => {
                let mut helpers = Helpers::new();
                let (a, b) =
                    if matches!(comparison, Comparison::Less | Comparison::GreaterOrEqual) { (b, a) } else { (a, b) };
                let difference = self.flatten(a, &mut helpers)?.checked_plus(&self.flatten(b, &mut helpers)?, -1)?;
                let atom = self.atom(&difference, matches!(comparison, Comparison::Equal | Comparison::NotEqual))?;
                let closed = self.close(atom, helpers)?;
                Ok(if matches!(comparison, Comparison::NotEqual | Comparison::Less | Comparison::Greater) {
                    closed.negated()
                } else {
                    closed
                })
            }
            Claim::Not(inner) => Ok(self.claim(inner)?.negated()),
            Claim::All(claims) | Claim::Any(claims) => {
                let is_all = matches!(claim, Claim::All(_));
                let mut so_far = Automaton::constant(is_all);
                for claim in claims.iter() {
                    if is_all && so_far.is_empty() {
                        break;
                    }
                    let next = self.claim(claim)?;
                    so_far =
                        self.builder.combine(&so_far, &next, if is_all { |a, b| a && b } else { |a, b| a || b })?;
                }
                Ok(so_far)
            }
            Claim::Same(a, b) => {
                let (a, b) = (self.claim(a)?, self.claim(b)?);
                self.builder.combine(&a, &b, |a, b| a == b)
            }
            Claim::Exists(var, inner) => {
                let inner = self.claim(inner)?;
                self.builder.project(inner, *var)
            }
        })
    }

    /// Narrows `set`, which is not empty, to where `term`, a natural, is least.
    fn minimise(&mut self, set: &mut Automaton, term: &Term) -> Fallible<i128> {
        let var = self.helper();
        let equation = self.claim(&term.equals(&Term::Var(var)))?;
        let mut values = self.builder.combine(set, &equation, |a, b| a && b)?;
        for other in values.tracks.clone().into_iter().filter(|&other| other != var) {
            values = self.builder.project(values, other)?;
        }
        let mut has_at_most = |bound: i128| -> Fallible<bool> {
            let low = self.claim(&Term::Var(var).at_most(&number(bound)))?;
            Ok(!self.builder.combine(&values, &low, |a, b| a && b)?.is_empty())
        };
        let (mut low, mut high) = (0, 1);
        while !has_at_most(high)? {
            (low, high) = (high + 1, 16 * high);
        }
        while low < high {
            let middle = (low + high) / 2;
            if has_at_most(middle)? { high = middle } else { low = middle + 1 }
        }
        let exactly = self.claim(&term.equals(&number(low)))?;
        *set = self.builder.combine(set, &exactly, |a, b| a && b)?;
        Ok(low)
    }
}

/// Answers questions about claims, and remembers how large the automata grew.
pub struct Prover<'a> {
    limits: &'a Limits,
    pub most_states: usize,
    /// The attempts in all that may still run out of their budget.
    failures_left: u32,
}

impl<'a> Prover<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, most_states: 0, failures_left: 2 }
    }

    /// Reading the highest digit first is usually smaller; the other order wins on huge constants.
    fn attempt<T>(&mut self, work: impl Fn(&mut ClaimCompiler) -> Fallible<T>) -> Fallible<T> {
        for highest_first in [true, false] {
            self.failures_left = self.failures_left.checked_sub(1).ok_or_else(too_large)?;
            let builder =
                DfaBuilder { highest_first, transitions_left: TRANSITIONS, most_states: 0, limits: self.limits };
            let mut compiler = ClaimCompiler { builder, next_helper: FIRST_HELPER };
            match work(&mut compiler) {
                Err(problem) if problem.fault == Some(Fault::AutomatonTooLarge) => {}
                result => {
                    self.failures_left += 1;
                    self.most_states = self.most_states.max(compiler.builder.most_states);
                    return result;
                }
            }
        }
        Err(too_large())
    }

    /// Whether some naturals make the claim true.
    pub fn is_possible(&mut self, claim: &Claim) -> Fallible<bool> {
        self.attempt(|compiler| Ok(!compiler.claim(claim)?.is_empty()))
    }

    /// Whether a claim without unknowns holds. Unlike `Claim::eval`, this decides an `any` or `all`.
    pub fn holds(&mut self, claim: &Claim) -> Fallible<bool> {
        claim.eval(&[]).map_or_else(|| self.is_possible(claim), Ok)
    }

    /// All the values of the first `vars` variables that make the claim true, as far as they are ints.
    pub fn solutions(&mut self, claim: &Claim, vars: usize) -> Fallible<Solutions> {
        let limits = self.limits;
        self.attempt(|compiler| Solutions::of(&compiler.claim(claim)?, vars, compiler.builder.highest_first, limits))
    }

    /// The first values of `vars` that make the claim true, by their sum and then in order.
    pub fn least(&mut self, claim: &Claim, vars: &[Var]) -> Fallible<Option<Vec<i128>>> {
        let terms: Vec<Term> = vars.iter().map(|&var| Term::Var(var)).collect();
        self.attempt(|compiler| {
            let mut narrowed = compiler.claim(claim)?;
            if narrowed.is_empty() {
                return Ok(None);
            }
            compiler.minimise(&mut narrowed, &terms.iter().fold(number(0), |sum, term| sum.op(IntOp::Add, term)))?;
            terms.iter().map(|term| compiler.minimise(&mut narrowed, term)).collect::<Fallible<_>>().map(Some)
        })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::math::laws::term::{all, choose, exists};

    fn random_term(random: &mut fastrand::Rng, depth: u32) -> Term {
        let Some(depth) = depth.checked_sub(1) else {
            return if random.bool() { Term::Var(random.u32(..3)) } else { number(random.i8(-3..9)) };
        };
        let [a, b] = [(); 2].map(|()| random_term(random, depth));
        let (small, magnitude) = (number(random.u8(1..6)), |term: &Term| {
            choose(term.below(&number(0)), number(0).op(IntOp::Subtract, term), term.clone())
        });
        match random.u8(..9) {
            0 => a.op(IntOp::Add, &b),
            1 => a.op(IntOp::Subtract, &b),
            2 => a.op([IntOp::Multiply, IntOp::ShiftRight][random.usize(..2)], &small),
            3 | 4 => a.op([IntOp::Divide, IntOp::Remainder][random.usize(..2)], &small),
            5 => magnitude(&a).op([IntOp::And, IntOp::Or, IntOp::Xor][random.usize(..3)], &magnitude(&b)),
            6 => Term::Lookup([3, -2, 0].into(), a.op(IntOp::Remainder, &number(3)).into()),
            _ => choose(a.at_most(&Term::Var(0)), b, number(0).op(IntOp::Subtract, &random_term(random, depth))),
        }
    }

    #[test]
    fn automata_in_both_orders_accept_what_evaluation_does() {
        let (mut random, limits, mut decided) = (fastrand::Rng::with_seed(61), Limits::default(), 0);
        for round in 0..160 {
            let comparison =
                [Comparison::Equal, Comparison::Less, Comparison::GreaterOrEqual, Comparison::Greater][round / 2 % 4];
            let body = random_term(&mut random, 2).is(comparison, &random_term(&mut random, 1));
            // The hidden variable may be longer than the others, which is where padding goes wrong.
            let claim = exists(&[2], all([Term::Var(2).at_most(&number(20)), body.clone()]));
            let builder = DfaBuilder {
                highest_first: round % 2 == 0,
                transitions_left: TRANSITIONS / 20,
                most_states: 0,
                limits: &limits,
            };
            let mut compiler = ClaimCompiler { builder, next_helper: FIRST_HELPER };
            let Ok(automaton) = compiler.claim(&claim) else { continue };
            compiler.builder.transitions_left = u64::MAX;
            let is_small = all([0, 1].map(|var| Term::Var(var).at_most(&number(9))));
            let small = compiler.claim(&claim.and(&is_small)).unwrap();
            let solutions = Solutions::of(&small, 2, round % 2 == 0, &limits).unwrap();
            let holds = |&(x, y): &(i64, i64)| (0..=20).any(|z| body.eval(&[x.into(), y.into(), z]).unwrap());
            let listed = (0..solutions.len()).map(|index| solutions.get(index)).map(|tuple| (tuple[0], tuple[1]));
            assert!(listed.eq((0..=9).cartesian_product(0..=9).filter(holds)), "{body:?}");
            for (x, y) in [0, 1, 2, 5, 16].into_iter().cartesian_product([0, 1, 3, 12]) {
                let point =
                    compiler.claim(&all([Term::Var(0).equals(&number(x)), Term::Var(1).equals(&number(y))])).unwrap();
                let accepted = !compiler.builder.combine(&automaton, &point, |a, b| a && b).unwrap().is_empty();
                assert_eq!(accepted, (0..=20).any(|z| body.eval(&[x, y, z]).unwrap()), "{body:?} at {x}, {y}");
            }
            decided += 1;
        }
        assert!(decided > 140);
    }
}
