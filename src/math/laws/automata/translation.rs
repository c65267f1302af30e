//! Translates a claim into a first-order formula.
//!
//! A track holds a natural, while a term may be negative. So a term becomes a few cases, each a signed linear form, whose
//! variables may be helpers that the case defines. Where an operation has no value, as for a negative operand of `xor`,
//! what the formula says means nothing: the caller must rule such places out.

use std::sync::Arc;

use itertools::Itertools;

use super::atoms::MAX_METALLIC_BOUND;
use super::automaton::too_large;
use super::formula::{FirstOrder, Relation};
use super::relations::{self, WhichTerm};
use crate::base::{Comparison, Fallible, Fault, IntOp, Problem, with_stack};
use crate::math::laws::evaluation::apply;
use crate::math::laws::functions::{DigitTally, NumberFunction};
use crate::math::laws::linear::LinearForm;
use crate::math::laws::machine::DigitMachine;
use crate::math::laws::numbering::FIRST_HELPER;
use crate::math::laws::numeration::{MetallicRoot, Numeration};
use crate::math::laws::term::{Claim, Term, Var, choose, number};

/// Sums of such numbers cannot overflow.
pub(super) const MAX_MAGNITUDE: i128 = 1 << 110;
/// A term with more cases than this gets a helper for its value.
const MAX_CASES: usize = 8;
const MAX_NODES: usize = 200_000;
/// In metallic digits a list is a case for each entry.
const MAX_METALLIC_LIST: usize = 200;

/// What a linear form adds up.
#[derive(Clone, PartialEq)]
pub(super) enum Quantity {
    Var(Var),
    Tally(DigitTally, Var),
}

pub(super) type Sum = LinearForm<Quantity>;

/// Where the conditions hold, they fix the helpers, and the term is the sum.
#[derive(Clone)]
pub(super) struct LinearCase {
    helpers: Vec<Var>,
    conditions: Vec<FirstOrder>,
    pub sum: Sum,
}

pub(super) struct Translator {
    pub numeration: Numeration,
    next_helper: Var,
    /// The variables that stand in an exponent. The track of each holds 2 to its power.
    pub exponents: Vec<Var>,
    /// If this is set, large constants in metallic digits become variables, which are listed here with their values.
    pub constants: Option<Vec<(Var, i128)>>,
}

pub(super) fn beyond_automata(what: &str) -> Problem {
    Problem::limit(format!("automata cannot follow {what}")).marked(Fault::Unreadable)
}

impl Sum {
    pub(super) fn var(var: Var) -> Sum {
        Sum::atom(Quantity::Var(var))
    }

    pub(super) fn checked_plus(&self, other: &Sum, times: i128) -> Fallible<Sum> {
        Some(self.plus(other, times)).filter(|sum| sum.is_within(MAX_MAGNITUDE)).ok_or_else(too_large)
    }

    /// The least form without negative parts that, times `scale`, cancels all negative parts of this one.
    fn cover(&self, scale: i128) -> Sum {
        let needed = |n: i128| (-n.min(0) + scale - 1) / scale;
        let atoms = self.atoms.iter().filter(|(_, n)| *n < 0).map(|(atom, n)| (atom.clone(), needed(*n))).collect();
        Sum { atoms, constant: needed(self.constant) }
    }
}

impl LinearCase {
    pub fn of(sum: Sum) -> LinearCase {
        LinearCase { helpers: Vec::new(), conditions: Vec::new(), sum }
    }

    pub fn given(condition: FirstOrder, sum: Sum) -> LinearCase {
        LinearCase { helpers: Vec::new(), conditions: vec![condition], sum }
    }

    fn defining(helper: Var, definition: FirstOrder) -> LinearCase {
        LinearCase { helpers: vec![helper], conditions: vec![definition], sum: Sum::var(helper) }
    }

    /// The case in which both hold, with the sum of `inner`.
    pub fn then(&self, inner: &LinearCase) -> LinearCase {
        let conditions = [&self.conditions[..], &inner.conditions].concat();
        LinearCase { helpers: [&self.helpers[..], &inner.helpers].concat(), conditions, sum: inner.sum.clone() }
    }

    pub fn with_sum(&self, sum: Sum) -> LinearCase {
        LinearCase { sum, ..self.clone() }
    }

    /// The formula that this case applies and `formula` holds there.
    pub fn close(&self, formula: FirstOrder) -> FirstOrder {
        let body = FirstOrder::all(self.conditions.iter().cloned().chain([formula]));
        self.helpers.iter().rev().fold(body, |body, &helper| FirstOrder::exists(helper, body))
    }
}

pub(super) fn holds(machine: DigitMachine, vars: &[Var]) -> FirstOrder {
    FirstOrder::Holds(Relation::Output(machine.into(), 1), vars.to_vec())
}

/// A case for each output of a machine.
pub(super) fn outputs(machine: &Arc<DigitMachine>, vars: &[Var]) -> Vec<LinearCase> {
    let case = |&output: &i64| {
        let gives = FirstOrder::Holds(Relation::Output(machine.clone(), output), vars.to_vec());
        LinearCase::given(gives, Sum::number(output.into()))
    };
    machine.outputs.iter().unique().map(case).collect()
}

/// The digits that a claim's operations ask for. Sums and comparisons can be read in any.
pub(super) fn numeration_of(claim: &Claim) -> Fallible<Numeration> {
    let needed = |term: &Term| match term {
        Term::Apply(function, _) => function.numeration(),
        Term::Binary(IntOp::And | IntOp::Or | IntOp::Xor, ..) if term.eval(&[]).is_none() => Some(Numeration::BINARY),
        Term::Binary(IntOp::Power | IntOp::ShiftLeft, _, exponent) if exponent.eval(&[]).is_none() => {
            Some(Numeration::BINARY)
        }
        _ => None,
    };
    match claim.parts().terms().filter_map(needed).unique().collect_vec()[..] {
        [] => Ok(Numeration::BINARY),
        [only] => Ok(only),
        [one, other, ..] => Err(beyond_automata(&format!("{one} digits and {other} digits at once"))),
    }
}

impl Translator {
    pub fn new(claim: &Claim) -> Fallible<Self> {
        let exponents = super::tallies::exponents_of(claim);
        Ok(Self { numeration: numeration_of(claim)?, next_helper: FIRST_HELPER, exponents, constants: None })
    }

    fn helper(&mut self) -> Var {
        self.next_helper += 1;
        self.next_helper
    }

    /// The formula of the claim that this translator was made for.
    pub fn translate(&mut self, claim: &Claim) -> Fallible<FirstOrder> {
        let formula = self.claim(claim)?;
        let free = self.exponents.iter().filter(|&&var| formula.mentions(var));
        Ok(FirstOrder::all(free.map(|&var| super::tallies::is_power_of_two(var)).chain([formula.clone()])))
    }

    fn claim(&mut self, claim: &Claim) -> Fallible<FirstOrder> {
        let mut each = |claims: &[Claim]| claims.iter().map(|claim| self.claim(claim)).collect::<Fallible<Vec<_>>>();
        let formula = match claim {
            Claim::All(claims) => FirstOrder::all(with_stack(|| each(claims))?),
            Claim::Any(claims) => FirstOrder::any(with_stack(|| each(claims))?),
            Claim::Not(inner) => with_stack(|| self.claim(inner))?.negated(),
            Claim::Same(a, b) => FirstOrder::same(self.claim(a)?, self.claim(b)?),
            Claim::Exists(var, inner) => {
                let is_power = self.exponents.contains(var).then(|| super::tallies::is_power_of_two(*var));
                FirstOrder::exists(*var, FirstOrder::all(is_power.into_iter().chain([self.claim(inner)?])))
            }
            Claim::Compare(a, comparison, b) => {
                let (a, b) =
                    if matches!(comparison, Comparison::Less | Comparison::GreaterOrEqual) { (b, a) } else { (a, b) };
                let formula = self.compare(a, b, matches!(comparison, Comparison::Equal | Comparison::NotEqual))?;
                let is_denied = matches!(comparison, Comparison::NotEqual | Comparison::Less | Comparison::Greater);
                if is_denied { formula.negated() } else { formula }
            }
        };
        if formula.is_within(MAX_NODES) { Ok(formula) } else { Err(too_large()) }
    }

    /// The formula for `a == b` or, if it is no equation, for `a <= b`.
    pub fn compare(&mut self, a: &Term, b: &Term, is_equation: bool) -> Fallible<FirstOrder> {
        let (a, b, mut ways) = (self.flatten(a)?, self.flatten(b)?, Vec::new());
        for (a, b) in a.iter().cartesian_product(&b) {
            ways.push(a.then(b).close(self.atom(&a.sum.checked_plus(&b.sum, -1)?, is_equation)?));
        }
        Ok(FirstOrder::any(ways))
    }

    /// The formula for `sum == 0` or, if it is no equation, for `sum <= 0`.
    pub fn atom(&mut self, sum: &Sum, is_equation: bool) -> Fallible<FirstOrder> {
        let plain = |(quantity, factor): &(Quantity, i128)| match quantity {
            Quantity::Var(var) => Some((*var, *factor)),
            Quantity::Tally(..) => None,
        };
        let Some(atoms) = sum.atoms.iter().map(plain).collect::<Option<Vec<_>>>() else {
            return self.compare_tallies(sum, is_equation);
        };
        Ok(FirstOrder::linear(self.with_named_constant(LinearForm { atoms, constant: sum.constant }), is_equation))
    }

    /// Constants that lie close together share a variable.
    fn with_named_constant(&mut self, sum: LinearForm<Var>) -> LinearForm<Var> {
        let (size, fresh) = (sum.constant.abs(), self.next_helper + 1);
        let is_large = self.numeration.is_metallic() && size > MAX_METALLIC_BOUND && !sum.atoms.is_empty();
        let Some(constants) = self.constants.as_mut().filter(|_| is_large) else { return sum };
        let near = constants.iter().copied().find(|(_, value)| (value - size).abs() <= 4);
        let (var, value) = near.unwrap_or((fresh, size));
        constants.extend(near.is_none().then_some((var, value)));
        self.next_helper = fresh;
        sum.plus(&LinearForm { atoms: vec![(var, 1)], constant: -value }, sum.constant.signum())
    }

    /// A case whose sum is one variable, which equals the term. It applies nowhere if the term is negative.
    fn track(&mut self, term: &Term) -> Fallible<(LinearCase, Var)> {
        let cases = self.flatten(term)?;
        if let [only] = &cases[..]
            && let (0, &[(Quantity::Var(var), 1)]) = (only.sum.constant, &only.sum.atoms[..])
        {
            return Ok((only.clone(), var));
        }
        let helper = self.helper();
        Ok((LinearCase::defining(helper, self.equation(&cases, &Sum::var(helper))?), helper))
    }

    fn tracks(&mut self, terms: &[Term]) -> Fallible<(LinearCase, Vec<Var>)> {
        terms.iter().try_fold((LinearCase::of(Sum::ZERO), Vec::new()), |(before, vars), term| {
            let (case, var) = self.track(term)?;
            Ok((before.then(&case), [vars, vec![var]].concat()))
        })
    }

    /// The formula that the term with these cases equals `value`.
    fn equation(&mut self, cases: &[LinearCase], value: &Sum) -> Fallible<FirstOrder> {
        let way = |case: &LinearCase| Ok(case.close(self.atom(&case.sum.checked_plus(value, -1)?, true)?));
        Ok(FirstOrder::any(cases.iter().map(way).collect::<Fallible<Vec<_>>>()?))
    }

    /// A helper that stands in a relation to the terms, as its last track.
    fn related(&mut self, relation: Relation, terms: &[Term]) -> Fallible<LinearCase> {
        let ((operands, vars), helper) = (self.tracks(terms)?, self.helper());
        Ok(LinearCase::defining(helper, operands.close(FirstOrder::Holds(relation, [vars, vec![helper]].concat()))))
    }

    fn by_machine(&mut self, machine: impl Into<Arc<DigitMachine>>, terms: &[Term]) -> Fallible<Vec<LinearCase>> {
        Ok(vec![self.related(Relation::Output(machine.into(), 1), terms)?])
    }

    /// The cases exclude each other, and one of them applies wherever the term has a value.
    pub fn flatten(&mut self, term: &Term) -> Fallible<Vec<LinearCase>> {
        let cases = with_stack(|| self.cases_of(term))?;
        let has_tally = |case: &LinearCase| case.sum.atoms.iter().any(|(atom, _)| matches!(atom, Quantity::Tally(..)));
        if cases.len() <= MAX_CASES || (cases.len() <= MAX_CASES * MAX_CASES && cases.iter().any(has_tally)) {
            return Ok(cases);
        }
        // The value is its positive part less its negative part.
        let (positive, negative) = (self.helper(), self.helper());
        let merged = match cases.iter().all(|case| case.sum.cover(1) == Sum::ZERO) {
            true => LinearCase::defining(positive, self.equation(&cases, &Sum::var(positive))?),
            false => {
                let sum = Sum::var(positive).plus(&Sum::var(negative), -1);
                let one_is_zero = [positive, negative].map(|part| FirstOrder::linear(LinearForm::atom(part), true));
                let conditions = vec![FirstOrder::any(one_is_zero), self.equation(&cases, &sum)?];
                LinearCase { helpers: vec![positive, negative], conditions, sum }
            }
        };
        if merged.conditions.iter().all(|part| part.is_within(MAX_NODES)) { Ok(vec![merged]) } else { Err(too_large()) }
    }

    fn cases_of(&mut self, term: &Term) -> Fallible<Vec<LinearCase>> {
        match term {
            Term::Number(n) => Ok(vec![LinearCase::of(Sum::ZERO.checked_plus(&Sum::number(*n), 1)?)]),
            Term::Var(var) if self.exponents.contains(var) => {
                Ok(vec![LinearCase::of(Sum::atom(Quantity::Tally(DigitTally::TrailingZeros, *var)))])
            }
            Term::Var(var) => Ok(vec![LinearCase::of(Sum::var(*var))]),
            Term::Undefined => Ok(Vec::new()),
            Term::Grundy(..) | Term::Opaque(..) => Err(Problem::limit("the value of another game is needed")),
            _ if let Some(value) = term.eval(&[]) => self.cases_of(&number(value)),
            Term::Lookup(list, index) => self.lookup(list, index),
            Term::Apply(function, arguments) => self.function(function, arguments),
            _ if let Some((a, b, is_least)) = term.as_extreme() => self.on_pairs(a, b, |this, a, b| {
                let is_first = this.atom(&a.checked_plus(b, -1)?, false)?;
                let (first, second) = if is_least { (a, b) } else { (b, a) };
                Ok(vec![
                    LinearCase::given(is_first.clone(), first.clone()),
                    LinearCase::given(is_first.negated(), second.clone()),
                ])
            }),
            Term::If(condition, then, otherwise) => {
                let (holds, mut cases) = (self.claim(condition)?, Vec::new());
                for (applies, branch) in [(holds.clone(), then), (holds.negated(), otherwise)] {
                    if applies.as_constant() != Some(false) {
                        let given = LinearCase::given(applies, Sum::ZERO);
                        cases.extend(self.flatten(branch)?.iter().map(|case| given.then(case)));
                    }
                }
                Ok(cases)
            }
            Term::Binary(op @ (IntOp::And | IntOp::Or | IntOp::Xor), a, b) => {
                self.by_machine(relations::bitwise(*op), &[(**a).clone(), (**b).clone()])
            }
            Term::Binary(op, a, b) => self.on_pairs(a, b, |this, a, b| this.arithmetic(*op, a, b)),
        }
    }

    fn on_pairs(
        &mut self,
        a: &Term,
        b: &Term,
        join: impl Fn(&mut Self, &Sum, &Sum) -> Fallible<Vec<LinearCase>>,
    ) -> Fallible<Vec<LinearCase>> {
        let (a, b, mut cases) = (self.flatten(a)?, self.flatten(b)?, Vec::new());
        for (a, b) in a.iter().cartesian_product(&b) {
            cases.extend(join(self, &a.sum, &b.sum)?.iter().map(|joined| a.then(b).then(joined)));
        }
        cases.retain(|case| !case.conditions.iter().any(|condition| condition.as_constant() == Some(false)));
        Ok(cases)
    }

    fn lookup(&mut self, list: &[i64], index: &Term) -> Fallible<Vec<LinearCase>> {
        if self.numeration.is_metallic() {
            let entries = list.iter().zip(0..).filter(|_| list.len() <= MAX_METALLIC_LIST);
            let chain = entries.fold(None, |rest, (&entry, place)| {
                Some(choose(index.equals(&number(place)), number(entry), rest.unwrap_or(Term::Undefined)))
            });
            return self.flatten(&chain.ok_or_else(too_large)?);
        }
        let least = list.iter().copied().min().unwrap_or(0).min(0);
        let entries = Relation::Entry(list.iter().map(|entry| entry.abs_diff(least)).collect());
        let entry = self.related(entries, std::slice::from_ref(index))?;
        Ok(vec![entry.with_sum(entry.sum.plus(&Sum::number(least.into()), 1))])
    }

    fn function(&mut self, function: &NumberFunction, arguments: &[Term]) -> Fallible<Vec<LinearCase>> {
        let by_outputs = |this: &mut Self, machine: &Arc<DigitMachine>| {
            let (operands, vars) = this.tracks(arguments)?;
            let closed =
                |case: LinearCase| LinearCase::given(operands.close(case.close(FirstOrder::constant(true))), case.sum);
            Ok(outputs(machine, &vars).into_iter().map(closed).collect())
        };
        match function {
            NumberFunction::LowestTerm(numeration) => {
                self.by_machine(relations::term(*numeration, WhichTerm::Lowest), arguments)
            }
            NumberFunction::HighestTerm(numeration) => {
                self.by_machine(relations::term(*numeration, WhichTerm::Highest), arguments)
            }
            NumberFunction::HasFibonacciTerm => {
                by_outputs(self, &relations::term(Numeration::FIBONACCI, WhichTerm::Any).into())
            }
            NumberFunction::Output(machine) => by_outputs(self, machine),
            NumberFunction::LastTrack(machine) => self.by_machine(machine.clone(), arguments),
            NumberFunction::Tally(tally) => {
                let (operand, var) = self.track(&arguments[0])?;
                Ok(vec![operand.with_sum(Sum::atom(Quantity::Tally(tally.clone(), var)))])
            }
            NumberFunction::RootMultiple(radicand) => match MetallicRoot::of(*radicand) {
                Some(root) => self.root_multiple(root, &arguments[0]),
                None => Err(beyond_automata(&format!("the multiples of the square root of {radicand}"))),
            },
            NumberFunction::Isqrt => Err(beyond_automata("a square root")),
            NumberFunction::OfFactors(_) => Err(beyond_automata("prime factors")),
            NumberFunction::Recursion => Err(beyond_automata("a recurrence")),
        }
    }

    /// This follows `MetallicRoot::times`. The relation between n and its multiple is closed over its own helpers, so
    /// that its automaton is built once.
    fn root_multiple(&mut self, root: MetallicRoot, argument: &Term) -> Fallible<Vec<LinearCase>> {
        let ((operand, var), helper) = (self.track(&argument.abs())?, self.helper());
        let (n, multiple) = (Term::Var(var), Term::Var(helper));
        let shifted = NumberFunction::LastTrack(relations::shifted(root.numeration).into());
        let times_ratio = shifted.of(&n.times(root.ratios).plus(-1)).plus(root.numeration.recurrence().0);
        let value = times_ratio.minus(&n.times(root.wholes)).op(IntOp::Divide, &number(root.divisor));
        let relation = self.compare(&choose(n.equals(&number(0)), number(0), value), &multiple, true)?;
        Ok(vec![LinearCase::defining(helper, operand.close(relation))])
    }

    fn arithmetic(&mut self, op: IntOp, a: &Sum, b: &Sum) -> Fallible<Vec<LinearCase>> {
        let power = |exponent: i128| {
            apply(IntOp::Power, 2, exponent).filter(|&power| power < MAX_MAGNITUDE).ok_or_else(too_large)
        };
        let sum = match (op, a.as_number(), b.as_number()) {
            (_, Some(a), Some(b)) if let Some(result) = apply(op, a, b) => {
                Sum::ZERO.checked_plus(&Sum::number(result), 1)
            }
            (IntOp::Add, ..) => a.checked_plus(b, 1),
            (IntOp::Subtract, ..) => a.checked_plus(b, -1),
            (IntOp::Multiply, Some(factor), _) => Sum::ZERO.checked_plus(b, factor),
            (IntOp::Multiply, _, Some(factor)) => Sum::ZERO.checked_plus(a, factor),
            (IntOp::Power | IntOp::ShiftLeft | IntOp::ShiftRight, _, Some(..0))
            | (IntOp::Divide | IntOp::Remainder, _, Some(..=0)) => return Ok(Vec::new()),
            (IntOp::ShiftLeft, _, Some(exponent)) => Sum::ZERO.checked_plus(a, power(exponent)?),
            (IntOp::Power, Some(2), None) => return self.power_of_two(b, 1),
            (IntOp::ShiftLeft, Some(factor), None) => return self.power_of_two(b, factor),
            (IntOp::ShiftRight, _, Some(exponent)) => return self.divided(a, power(exponent)?, IntOp::Divide),
            (IntOp::Divide, _, Some(divisor)) => return self.divided(a, divisor, op),
            (IntOp::Remainder, _, Some(divisor)) => {
                let residues = super::tallies::modulo(a, divisor)?;
                let remainder = |case: &LinearCase| {
                    Ok(self.divided(&case.sum, divisor, op)?.iter().map(|inner| case.then(inner)).collect_vec())
                };
                return residues.iter().map(remainder).flatten_ok().collect();
            }
            _ => Err(beyond_automata(&format!("`{}` of two unknowns", op.symbol()))),
        };
        Ok(vec![LinearCase::of(sum?)])
    }

    /// `op` is `Divide` or `Remainder`.
    fn divided(&mut self, dividend: &Sum, divisor: i128, op: IntOp) -> Fallible<Vec<LinearCase>> {
        let wants_remainder = op == IntOp::Remainder;
        if let Some(n) = dividend.as_number() {
            let result = if wants_remainder { n.rem_euclid(divisor) } else { n.div_euclid(divisor) };
            return Ok(vec![LinearCase::of(Sum::number(result))]);
        }
        // Adding a multiple of the divisor makes the dividend a natural.
        let (cover, quotient, remainder) = (dividend.cover(divisor), self.helper(), self.helper());
        let rest = dividend.checked_plus(&cover, divisor)?.checked_plus(&Sum::var(quotient), -divisor)?;
        let relation = FirstOrder::all([
            self.atom(&Sum::var(remainder).checked_plus(&Sum::number(1 - divisor), 1)?, false)?,
            self.atom(&rest.checked_plus(&Sum::var(remainder), -1)?, true)?,
        ]);
        let (kept, dropped) = if wants_remainder { (remainder, quotient) } else { (quotient, remainder) };
        let result = LinearCase::defining(kept, FirstOrder::exists(dropped, relation));
        Ok(vec![result.with_sum(result.sum.checked_plus(&cover, if wants_remainder { 0 } else { -1 })?)])
    }
}
