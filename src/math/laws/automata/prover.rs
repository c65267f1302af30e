//! Answers questions about claims: whether they can hold, where they first do, and in how many places.

use hashbrown::HashMap;
use itertools::Itertools;

use super::automaton::{Automaton, DfaBuilder, Reading, too_large};
use super::compiler::{AutomatonCache, AutomatonCompiler};
use super::formula::{FirstOrder, Relation};
use super::moduli::{Relaxation, has_unknown_modulus, relaxations};
use super::solutions::Solutions;
use super::translation::{MAX_MAGNITUDE, Translator, beyond_automata};
use crate::base::{Fallible, Fault, IntOp, Limits, Problem};
use crate::math::laws::functions::NumberFunction;
use crate::math::laws::linear::LinearForm;
use crate::math::laws::machine::DigitMachine;
use crate::math::laws::numbering::SPARE;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Claim, Term, Var, any, number};

/// One attempt in each order of digits may build this many transitions, which takes about a second.
const TRANSITIONS: u64 = 12_000_000;
/// A proof that the user has asked for may build this many.
const PATIENT_TRANSITIONS: u64 = 60_000_000;
/// A guess that is probably wrong gets only this many.
const HASTY_TRANSITIONS: u64 = 1_500_000;
/// An item with a count of digits in it may be this large. An int has fewer digits.
const MAX_TALLY: i128 = 128;

/// It keeps the automata that it has built, and remembers how large they grew.
pub struct Prover<'a> {
    limits: &'a Limits,
    pub most_states: usize,
    /// The digits of the last claim.
    pub numeration: Numeration,
    transitions: u64,
    /// The attempts in all that may still run out of their budget.
    failures_left: u32,
    caches: HashMap<Reading, AutomatonCache>,
}

/// The formulas that must have no solution if a claim is to be impossible, and the digits that they are read in.
pub(super) type Refutation = Vec<(FirstOrder, Numeration)>;

impl<'a> Prover<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        let (numeration, caches) = (Numeration::BINARY, HashMap::new());
        Self { limits, most_states: 0, numeration, transitions: TRANSITIONS, failures_left: 2, caches }
    }

    /// A prover that may work for some seconds on each question.
    pub fn patient(limits: &'a Limits) -> Self {
        Self { transitions: PATIENT_TRANSITIONS, failures_left: 4, ..Self::new(limits) }
    }

    pub fn hasty(limits: &'a Limits) -> Self {
        Self { transitions: HASTY_TRANSITIONS, ..Self::new(limits) }
    }

    /// Reading the highest digit first is usually smaller; the other order wins on huge constants. Each has a short
    /// turn before either has a long one.
    fn attempt<T>(
        &mut self,
        numeration: Numeration,
        orders: &[bool],
        work: impl Fn(&mut AutomatonCompiler) -> Fallible<T>,
    ) -> Fallible<T> {
        let orders = orders.iter().filter(|&&highest_first| highest_first || !numeration.is_metallic());
        let budgets = [TRANSITIONS.min(self.transitions), self.transitions].into_iter().dedup();
        let mut failures = 0;
        for (transitions_left, &highest_first) in budgets.cartesian_product(orders).take(self.failures_left as usize) {
            let reading = Reading { numeration, highest_first };
            let builder = DfaBuilder { reading, transitions_left, most_states: 1, limits: self.limits };
            let mut compiler = AutomatonCompiler { builder, cache: self.caches.entry(reading).or_default() };
            match work(&mut compiler) {
                Err(problem) if problem.fault == Some(Fault::AutomatonTooLarge) => failures += 1,
                result => {
                    self.failures_left -= u32::from(failures > 0 && self.transitions <= TRANSITIONS);
                    self.most_states = self.most_states.max(compiler.builder.most_states);
                    self.numeration = numeration;
                    return result;
                }
            }
        }
        self.failures_left -= failures;
        Err(too_large())
    }

    /// Gives `work` the automaton of a claim with no unknown modulus.
    fn with_automaton<T>(
        &mut self,
        claim: &Claim,
        work: impl Fn(&mut AutomatonCompiler, Automaton) -> Fallible<T>,
    ) -> Fallible<T> {
        let (formula, numeration) = translated(claim)?;
        self.attempt(numeration, &[true, false], |compiler| {
            let automaton = compiler.compile(&formula)?;
            work(compiler, automaton)
        })
    }

    fn has_solution(&mut self, claim: &Claim) -> Fallible<bool> {
        self.with_automaton(claim, |_, automaton| Ok(!automaton.is_empty()))
    }

    /// A relaxation of the claim's hard remainders that covers all its cases, if it needs one or has one.
    fn relaxation(&mut self, claim: &Claim, anchors: &[Var]) -> Fallible<Option<Relaxation>> {
        for relaxation in relaxations(claim, anchors) {
            if !self.has_solution(&relaxation.out_of_reach())? {
                return Ok(Some(relaxation));
            }
        }
        match has_unknown_modulus(claim) {
            true => Err(beyond_automata("a remainder by an unknown, unless moves change the dividend by little")),
            false => Ok(None),
        }
    }

    /// Whether some naturals make the claim true.
    pub fn is_possible(&mut self, claim: &Claim) -> Fallible<bool> {
        match self.relaxation(claim, &claim.free_vars())? {
            Some(relaxation) => Ok(self.least_relaxed(&relaxation, &claim.free_vars())?.is_some()),
            None => self.has_solution(claim),
        }
    }

    /// Whether a claim without unknowns holds. Unlike `Claim::eval`, this decides an `any` or `all`.
    pub fn holds(&mut self, claim: &Claim) -> Fallible<bool> {
        claim.eval(&[]).map_or_else(|| self.is_possible(claim), Ok)
    }

    /// The first values of `vars` that make the claim true, by their sum and then in order.
    pub fn least(&mut self, claim: &Claim, vars: &[Var]) -> Fallible<Option<Vec<i128>>> {
        match self.relaxation(claim, &claim.free_vars())? {
            Some(relaxation) => self.least_relaxed(&relaxation, vars),
            None => self.least_solution(claim, vars),
        }
    }

    /// Values of the first `vars` variables that make the claim true, with about as few digits as any.
    pub fn example(&mut self, claim: &Claim, vars: usize) -> Fallible<Option<Vec<i128>>> {
        let vars = (0..vars as Var).collect_vec();
        if let Some(relaxation) = self.relaxation(claim, &claim.free_vars())? {
            return self.least_relaxed(&relaxation, &vars);
        }
        self.with_automaton(claim, |compiler, automaton| {
            if automaton.is_empty() {
                return Ok(None);
            }
            require_plain_tracks(claim, &vars)?;
            let values = automaton.first_member(compiler.builder.reading).ok_or_else(too_large)?;
            let value = |var: &Var| automaton.tracks.binary_search(var).map_or(0, |track| values[track]);
            Ok(Some(vars.iter().map(value).collect()))
        })
    }

    /// The least solution of the relaxation is the least of the claim, if it is one at all.
    fn least_relaxed(&mut self, relaxation: &Relaxation, vars: &[Var]) -> Fallible<Option<Vec<i128>>> {
        let Some(point) = self.least_solution(&relaxation.claim(), vars)? else { return Ok(None) };
        match self.has_solution(&relaxation.replayed(vars, &point))? {
            true => Ok(Some(point)),
            false => Err(Problem::limit("it depends on more about its remainders than automata can follow")),
        }
    }

    fn least_solution(&mut self, claim: &Claim, vars: &[Var]) -> Fallible<Option<Vec<i128>>> {
        let each = vars.iter().map(|&var| LinearForm::atom(var)).collect_vec();
        let sum = each.iter().fold(LinearForm::ZERO, |sum, own| sum.plus(own, 1));
        self.with_automaton(claim, |compiler, mut narrowed| {
            if narrowed.is_empty() {
                return Ok(None);
            }
            require_plain_tracks(claim, vars)?;
            minimise(compiler, &mut narrowed, &sum)?;
            each.iter().map(|own| minimise(compiler, &mut narrowed, own)).collect::<Fallible<_>>().map(Some)
        })
    }

    /// All the values of the first `vars` variables that make the claim true. It must keep them within the ints.
    pub fn solutions(&mut self, claim: &Claim, vars: usize) -> Fallible<Solutions> {
        self.solutions_up_to(claim, vars, i64::MAX.into())
    }

    fn solutions_up_to(&mut self, claim: &Claim, vars: usize, bound: i128) -> Fallible<Solutions> {
        // With no anchor there is no residue, and so nothing is admitted beyond the truth.
        let claim = &self.relaxation(claim, &[])?.map_or_else(|| claim.clone(), |relaxation| relaxation.claim());
        require_plain_tracks(claim, &(0..vars as Var).collect_vec())?;
        let mut translator = Translator::new(claim)?;
        translator.constants = Some(Vec::new());
        let (formula, constants) = (translator.translate(claim)?, translator.constants.unwrap_or_default());
        let conjuncts = if let FirstOrder::All(_) = formula { formula.children() } else { vec![&formula] };
        self.attempt(translator.numeration, &[true, false], |compiler| {
            let automata = conjuncts.iter().map(|part| compiler.compile(part)).collect::<Fallible<Vec<_>>>()?;
            Solutions::of(&automata, vars, &constants, bound, &mut compiler.builder)
        })
    }

    /// The sum of `item` over the values of the first `vars` variables that make the claim true, modulo `modulus` if
    /// there is one. The claim must keep them below 2⁶⁴. `None` if the sum overflows.
    pub fn total(&mut self, claim: &Claim, vars: usize, item: &Term, modulus: Option<i128>) -> Fallible<Option<i128>> {
        let factors: Option<Vec<i128>> = (0..vars as Var).map(|var| item.factor_of(var)).collect();
        if let Some((factors, constant)) = factors.zip(item.eval(&vec![0; vars])) {
            return Ok(self.solutions_up_to(claim, vars, u64::MAX.into())?.total(constant, &factors, modulus));
        }
        if item.parts().terms().any(|term| matches!(term, Term::Apply(NumberFunction::Tally(_), _))) {
            return self.total_of_tallies(claim, vars, item, modulus);
        }
        // Any other item gets a track of its own, once where it is positive and once where it is negative.
        let size = Term::Var(vars as Var);
        if self.is_possible(&claim.and(&number(i64::MAX).below(&item.abs())))? {
            return Err(Problem::limit("an item does not fit in 64 bits"));
        }
        let mut sums = Vec::new();
        for sign in [1, -1] {
            let solutions =
                self.solutions_up_to(&claim.and(&item.equals(&size.times(sign))), vars + 1, u64::MAX.into())?;
            sums.push(solutions.total(0, &[vec![0; vars], vec![sign]].concat(), modulus));
        }
        Ok(added(sums, modulus))
    }

    /// No track can hold a count of digits, but it has few values. So the solutions are counted for each.
    fn total_of_tallies(
        &mut self,
        claim: &Claim,
        vars: usize,
        item: &Term,
        modulus: Option<i128>,
    ) -> Fallible<Option<i128>> {
        let mut sums = Vec::new();
        if let Term::Binary(op @ (IntOp::Add | IntOp::Subtract), a, b) = item {
            sums.push(self.total(claim, vars, a, modulus)?);
            let sign = if *op == IntOp::Add { 1 } else { -1 };
            sums.push(self.total(claim, vars, b, modulus)?.and_then(|sum| sum.checked_mul(sign)));
            return Ok(added(sums, modulus));
        }
        if self.is_possible(&claim.and(&any([item.below(&number(0)), number(MAX_TALLY).below(item)])))? {
            return Err(beyond_automata("a count of digits in so large an item"));
        }
        // An item of n is at least 1, at least 2, and so on up to n.
        for least in 1..=MAX_TALLY {
            let reaches = claim.and(&number(least).at_most(item));
            if !self.is_possible(&reaches)? {
                break;
            }
            sums.push(self.total(&reaches, vars, &number(1), modulus)?);
        }
        Ok(added(sums, modulus))
    }

    /// The machine that gives 1 where the claim holds of the first `vars` variables, and 0 elsewhere.
    pub fn machine(&mut self, claim: &Claim, vars: usize) -> Fallible<DigitMachine> {
        let tracks = (0..vars as Var).collect_vec();
        require_plain_tracks(claim, &tracks)?;
        let (formula, numeration) = translated(claim)?;
        self.attempt(numeration, &[true], |compiler| {
            let (accepted, everything) = (compiler.compile(&formula)?, compiler.builder.everything(tracks.clone())?);
            Ok(compiler.builder.combine(&accepted, &everything, |a, _| a)?.into_machine(numeration))
        })
    }

    /// The machine that gives 1 where a relation holds, and is stuck on any word that is not greedy.
    pub(super) fn machine_of(&mut self, relation: &Relation, numeration: Numeration) -> Fallible<DigitMachine> {
        self.attempt(numeration, &[true], |compiler| Ok(compiler.relation(relation)?.into_machine(numeration)))
    }

    /// What `is_possible` has checked of a claim that is not.
    pub(super) fn refutation(&mut self, claim: &Claim) -> Fallible<Refutation> {
        match self.relaxation(claim, &claim.free_vars())? {
            Some(relaxation) => [relaxation.out_of_reach(), relaxation.claim()].iter().map(translated).collect(),
            None => Ok(vec![translated(claim)?]),
        }
    }
}

/// `None` stands for a sum that overflows.
fn added(sums: Vec<Option<i128>>, modulus: Option<i128>) -> Option<i128> {
    let sum = sums.into_iter().try_fold(0i128, |sum, own| sum.checked_add(own?))?;
    Some(modulus.map_or(sum, |modulus| sum.rem_euclid(modulus)))
}

fn translated(claim: &Claim) -> Fallible<(FirstOrder, Numeration)> {
    let mut translator = Translator::new(claim)?;
    Ok((translator.translate(claim)?, translator.numeration))
}

/// The track of an exponent holds its power, so solutions cannot be ordered or counted by it.
fn require_plain_tracks(claim: &Claim, vars: &[Var]) -> Fallible<()> {
    match super::tallies::exponents_of(claim).iter().any(|var| vars.contains(var)) {
        true => Err(beyond_automata("an exponent as a number in its own right")),
        false => Ok(()),
    }
}

/// Narrows `set`, which is not empty, to where `quantity`, a natural, is least.
fn minimise(compiler: &mut AutomatonCompiler, set: &mut Automaton, quantity: &LinearForm<Var>) -> Fallible<i128> {
    let equation = compiler.compile(&FirstOrder::linear(quantity.plus(&LinearForm::atom(SPARE), -1), true))?;
    let with_value = compiler.builder.combine(set, &equation, |a, b| a && b)?;
    let mut values = with_value.clone();
    for other in values.tracks.clone().into_iter().filter(|&other| other != SPARE) {
        values = compiler.builder.project(&values, other)?;
    }
    let least = values.first_member(compiler.builder.reading).map(|values| values[0]);
    let least = least.filter(|&least| least < MAX_MAGNITUDE).ok_or_else(too_large)?;
    let is_least = FirstOrder::linear(LinearForm { atoms: vec![(SPARE, 1)], constant: -least }, true);
    let is_least = compiler.compile(&is_least)?;
    let narrowed = compiler.builder.combine(&with_value, &is_least, |a, b| a && b)?;
    *set = compiler.builder.project(&narrowed, SPARE)?;
    Ok(least)
}
