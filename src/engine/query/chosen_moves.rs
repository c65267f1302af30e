//! The moves of one part that meet a condition, in rule order, from the rules as formulas. They are counted without being
//! listed, and any one of them can be worked out, however many there are.

use std::sync::Arc;

use itertools::Itertools;

use crate::base::{Fallible, IntOp, Limits, overflow};
use crate::compile::analysis::{Loop, MoveShape, PartShape, Symbolic};
use crate::language::eval::Move;
use crate::language::value::{Part, Position, Run};
use crate::math::laws::automata::{Prover, Solutions, Tuple};
use crate::math::laws::periodicity::Period;
use crate::math::laws::term::{Claim, Term, Var, all, any, number};

/// An outer loop of up to this many steps is taken one step at a time, which leaves a simpler question about the rest.
const MAX_UNROLLED: i128 = 64;

/// One way through a rule, from the part in hand.
#[derive(Clone)]
pub struct Branch {
    label: Option<Arc<str>>,
    shown: Vec<(Arc<str>, Symbolic)>,
    loops: Vec<Loop>,
    guard: Claim,
    /// What a move must meet to be chosen.
    condition: Claim,
    parts: Vec<PartShape>,
}

/// The branches that share a first loop. A move of theirs has a *key*, and keys are in rule order: the value of each loop's
/// variable, and after it, if there are several branches, the first branch that goes the same way from there.
struct Segment {
    /// The variables of these branches are the places of a key.
    branches: Vec<Branch>,
    /// Each entry is the claim that a key is a move of the matching branch.
    has_key: Vec<Claim>,
    keys: Keys,
}

enum Keys {
    Listed(Vec<Tuple>),
    /// The keys of `cycle` are repeated, each time `period` further on in the first loop, until there are `repeats`.
    Repeating {
        head: Vec<Tuple>,
        cycle: Vec<Tuple>,
        period: i64,
        repeats: u128,
        tail: Vec<Tuple>,
    },
    Accepted(Solutions),
}

pub struct ChosenMoves {
    /// Each group comes with the number of moves before it.
    segments: Vec<(u128, Segment)>,
    /// The number of moves up to the end of each rule.
    pub rule_ends: Vec<u128>,
    /// No move leaves more parts than this.
    pub most_parts: u64,
}

/// How the moves are found.
pub struct Choosing<'a> {
    /// A loop of up to this many steps is run, and not reasoned about.
    pub max_tried: i128,
    /// The condition is about values that have this period. Automata for a long one would be far too large.
    pub period: Option<Period>,
    pub limits: &'a Limits,
}

impl Branch {
    /// `own` has the part's changing arguments. An `any` or `all` in the result makes several branches of one shape.
    pub fn of(shape: &MoveShape, guard: &Claim, condition: &Claim, own: &[Term]) -> Vec<Branch> {
        let whole = Branch {
            label: shape.label.clone(),
            shown: shape.shown.clone(),
            loops: shape.loops.clone(),
            guard: guard.clone(),
            condition: condition.clone(),
            parts: shape.parts.clone(),
        };
        let mut branches = vec![whole.replaced(&|var| own.get(var as usize).cloned())];
        for (part, slot) in
            shape.parts.iter().enumerate().flat_map(|(part, own)| (0..own.unknowns.len()).map(move |slot| (part, slot)))
        {
            let split = |branch: Branch| match &branch.parts[part].unknowns[slot] {
                term if term.has_quantifier() => {
                    let case = |(holds, term): (Claim, Term)| {
                        let mut case = Branch { guard: branch.guard.and(&holds), ..branch.clone() };
                        case.parts[part].unknowns[slot] = term;
                        case
                    };
                    term.quantifier_free_cases().into_iter().map(case).collect()
                }
                _ => vec![branch],
            };
            branches = branches.into_iter().flat_map(split).collect();
        }
        branches
    }

    fn replaced(&self, value_of: &dyn Fn(Var) -> Option<Term>) -> Branch {
        let replace = |term: &Term| if let Term::Var(var) = term { value_of(*var) } else { None };
        let symbolic = |value: &Symbolic| match value {
            Symbolic::Int(term) => Symbolic::Int(term.replaced(&mut { replace })),
            Symbolic::Bool(claim) => Symbolic::Bool(claim.replaced(&mut { replace })),
            other => other.clone(),
        };
        let part = |part: &PartShape| PartShape {
            unknowns: part.unknowns.iter().map(|term| term.replaced(&mut { replace })).collect(),
            ..part.clone()
        };
        let bounded = |Loop { var, low, high }: &Loop| Loop {
            var: *var,
            low: low.replaced(&mut { replace }),
            high: high.replaced(&mut { replace }),
        };
        Branch {
            label: self.label.clone(),
            shown: self.shown.iter().map(|(name, value)| (name.clone(), symbolic(value))).collect(),
            loops: self.loops.iter().map(bounded).collect(),
            guard: self.guard.replaced(&mut { replace }),
            condition: self.condition.replaced(&mut { replace }),
            parts: self.parts.iter().map(part).collect(),
        }
    }

    fn with_first_loop_at(&self, value: i128) -> Branch {
        let mut rest = self.replaced(&|var| (var == self.loops[0].var).then(|| number(value)));
        rest.loops.remove(0);
        rest
    }

    fn arguments(&self) -> impl Iterator<Item = Term> {
        self.parts.iter().flat_map(|part| part.unknowns.iter().cloned())
    }

    fn loop_var(&self, depth: usize) -> Option<Var> {
        self.loops.get(depth).map(|each| each.var)
    }

    /// Builds the claim that the move leaves exactly these parts, or gives `None` if it never can.
    fn leads_to(&self, parts: &[&Part]) -> Option<Claim> {
        let mut equations = Vec::new();
        for (shape, part) in self.parts.iter().zip(parts) {
            let wanted = shape.ruleset.coordinates_of(part)?;
            equations.extend(shape.unknowns.iter().zip(wanted).map(|(term, wanted)| term.equals(&number(wanted))));
        }
        (self.parts.len() == parts.len()).then(|| all(equations))
    }

    fn spell(&self, key: &[i128]) -> Move {
        let eval = |term: &Term| term.eval(key);
        let run = |part: &PartShape| {
            let coordinates =
                part.unknowns.iter().map(|term| eval(term)?.try_into().ok()).collect::<Option<Vec<i64>>>()?;
            Some(Run { part: part.ruleset.part_at(coordinates), copies: 1 })
        };
        let runs: Option<Vec<Run>> = self.parts.iter().map(run).collect();
        let result = runs.and_then(|runs| Position::from_runs(runs).ok());
        // A tuple or range of unknowns has lost its type, so the result alone describes such a move.
        let variables = self.shown.iter().filter_map(|(name, value)| Some((name.clone(), value.value(&eval)?)));
        Move {
            label: self.label.clone(),
            variables: variables.collect(),
            result: result.expect("`Segment::require_ints` has shown that every argument is an int"),
        }
    }
}

/// Groups the branches by their first loop. A branch with no loop is a group of its own.
fn by_first_loop(branches: &[Branch]) -> impl Iterator<Item = &[Branch]> {
    branches.chunk_by(|a, b| a.loop_var(0).is_some() && a.loop_var(0) == b.loop_var(0))
}

/// The least and the greatest value of the first loop, where they can simply be worked out.
fn first_loop_bounds(branches: &[Branch]) -> Option<(i128, i128)> {
    let bounds = |branch: &Branch| branch.loops.first().and_then(|first| first.low.eval(&[]).zip(first.high.eval(&[])));
    branches.iter().map(bounds).reduce(|a, b| a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))))?
}

fn widened(key: &[i64]) -> Vec<i128> {
    key.iter().map(|&n| n.into()).collect()
}

impl ChosenMoves {
    pub fn new(branches: &[Branch], method: &Choosing) -> Fallible<Self> {
        let most_parts = branches.iter().map(|branch| branch.parts.len() as u64).max().unwrap_or(0);
        let mut moves = ChosenMoves { segments: Vec::new(), rule_ends: Vec::new(), most_parts };
        for rule in by_first_loop(branches) {
            moves.add(rule, method)?;
            moves.rule_ends.push(moves.len());
        }
        Ok(moves)
    }

    fn add(&mut self, branches: &[Branch], method: &Choosing) -> Fallible<()> {
        method.limits.poll()?;
        let is_nested = branches.iter().any(|branch| branch.loops.len() > 1);
        let unrolled =
            first_loop_bounds(branches).filter(|(low, high)| high - low < MAX_UNROLLED.min(method.max_tried));
        if let Some((low, high)) = unrolled.filter(|_| is_nested) {
            return (low..=high).try_for_each(|value| {
                let rest = branches.iter().map(|branch| branch.with_first_loop_at(value)).collect_vec();
                by_first_loop(&rest).try_for_each(|inner| self.add(inner, method))
            });
        }
        let segment = Segment::new(branches, method)?;
        if segment.keys.len() > 0 {
            self.segments.push((self.len(), segment));
        }
        Ok(())
    }

    /// Counts the moves, up to the largest number that fits.
    pub fn len(&self) -> u128 {
        self.segments.last().map_or(0, |(before, last)| before.saturating_add(last.keys.len()))
    }

    pub fn get(&self, index: u128) -> Move {
        let (before, segment) = &self.segments[self.segments.partition_point(|(before, _)| *before <= index) - 1];
        segment.spell(&segment.keys.get(index - before))
    }

    /// Finds the first move that leaves `result`, which must have no more than `most_parts` parts.
    pub fn index_of(&self, result: &Position, limits: &Limits) -> Fallible<Option<u128>> {
        let parts =
            result.runs().iter().flat_map(|run| std::iter::repeat_n(&run.part, run.copies as usize)).collect_vec();
        for (before, segment) in &self.segments {
            if let Some(key) = segment.first_key_to(&parts, limits)? {
                return Ok(Some(before.saturating_add(segment.keys.count_below(&key))));
            }
        }
        Ok(None)
    }
}

impl Segment {
    fn new(written: &[Branch], method: &Choosing) -> Fallible<Self> {
        let (depth, stride) = (Self::depth(written), Self::stride(written));
        let (mut branches, mut has_key) = (Vec::new(), Vec::new());
        for (index, branch) in written.iter().enumerate() {
            let place = |var: Var| branch.loops.iter().position(|each| each.var == var);
            let branch = branch.replaced(&|var| place(var).map(|level| Term::Var((stride * level) as Var)));
            let mut claims = vec![branch.guard.clone()];
            for level in 0..depth {
                let goes_alike = |other: &Branch| {
                    other.loop_var(level + 1).is_some_and(|var| Some(var) == branch.loop_var(level + 1))
                };
                let way = written.iter().position(goes_alike).unwrap_or(index);
                let slot = |offset: usize| Term::Var((stride * level + offset) as Var);
                claims.extend((level >= branch.loops.len()).then(|| slot(0).equals(&number(0))));
                claims.extend((stride == 2).then(|| slot(1).equals(&number(way as u64))));
            }
            has_key.push(all(claims));
            branches.push(branch);
        }
        let mut segment = Segment { branches, has_key, keys: Keys::Listed(Vec::new()) };
        segment.keys = segment.find_keys(method)?;
        Ok(segment)
    }

    fn depth(branches: &[Branch]) -> usize {
        branches.iter().map(|branch| branch.loops.len()).max().unwrap_or(0)
    }

    /// How many places of a key each loop takes.
    fn stride(branches: &[Branch]) -> usize {
        branches.len().min(2)
    }

    fn width(&self) -> usize {
        Self::depth(&self.branches) * Self::stride(&self.branches)
    }

    fn branch_of(&self, key: &[i64]) -> &Branch {
        &self.branches[if self.branches.len() > 1 { key[key.len() - 1] as usize } else { 0 }]
    }

    fn spell(&self, key: &[i64]) -> Move {
        self.branch_of(key).spell(&widened(key))
    }

    /// The claim that a key is a move, and meets what `test` asks of its branch.
    fn such_that(&self, test: impl Fn(&Branch) -> Option<Claim>) -> Claim {
        any(self.branches.iter().zip(&self.has_key).filter_map(|(branch, has_key)| Some(has_key.and(&test(branch)?))))
    }

    fn find_keys(&self, method: &Choosing) -> Fallible<Keys> {
        let mut prover = Prover::new(method.limits);
        let chosen = self.such_that(|branch| Some(branch.condition.clone()));
        if self.width() == 0 {
            return self.within_ints(Vec::from_iter(prover.holds(&chosen)?.then(Tuple::new))).map(Keys::Listed);
        }
        let is_tried = Self::depth(&self.branches) == 1 && !chosen.has_quantifier();
        let short = first_loop_bounds(&self.branches).filter(|(low, high)| is_tried && high - low <= method.max_tried);
        if let Some((low, high)) = short {
            return self.tried(low..=high, method.limits).map(Keys::Listed);
        }
        self.require_ints(&mut prover)?;
        if let Some(period) = method.period.filter(|_| is_tried)
            && let Some(keys) = self.by_period(period, method, &mut prover)?
        {
            return Ok(keys);
        }
        prover.solutions(&chosen, self.width()).map(Keys::Accepted)
    }

    /// Refuses a rule if a move's variables or results overflow. Values on the way to them may, as in a proof.
    fn require_ints(&self, prover: &mut Prover) -> Fallible<()> {
        let (top, vars) = (number(i64::MAX), (0..self.width() as Var).map(Term::Var));
        let is_beyond =
            |branch: &Branch| Some(any(branch.arguments().chain(vars.clone()).map(|term| top.below(&term))));
        let can_evaluate =
            self.branches.iter().flat_map(Branch::arguments).all(|term| term.magnitude(i64::MAX.into()).is_some());
        if can_evaluate && !prover.is_possible(&self.such_that(is_beyond))? { Ok(()) } else { Err(overflow("a move")) }
    }

    /// Refuses these moves if the result of one overflows.
    fn within_ints(&self, keys: Vec<Tuple>) -> Fallible<Vec<Tuple>> {
        let fits = |key: &Tuple| {
            let mut values = self.branch_of(key).arguments().map(|term| term.eval(&widened(key)));
            values.all(|value| value.is_some_and(|value| i64::try_from(value).is_ok()))
        };
        if keys.iter().all(fits) { Ok(keys) } else { Err(overflow("a move")) }
    }

    /// Lists the chosen keys of a single loop, for these values of its variable.
    fn tried(&self, values: impl Iterator<Item = i128>, limits: &Limits) -> Fallible<Vec<Tuple>> {
        let mut keys = Vec::new();
        for value in values {
            limits.poll()?;
            for (branch, index) in self.branches.iter().zip(0..) {
                let holds = |claim: &Claim| claim.eval(&[value]).ok_or_else(|| overflow("a move"));
                if holds(&branch.guard)? && holds(&branch.condition)? {
                    let value = i64::try_from(value).map_err(|_| overflow("a move"))?;
                    limits.push(&mut keys, Tuple::from_slice(&[value, index][..self.width()]))?;
                }
            }
        }
        self.within_ints(keys)
    }

    /// Both ends of a single loop are tried. Its middle repeats with the values, if no guard changes there and each heap
    /// either stands still or changes by steady steps beyond the start of the period.
    fn by_period(&self, period: Period, method: &Choosing, prover: &mut Prover) -> Fallible<Option<Keys>> {
        let moves = prover.solutions(&self.such_that(|_| Some(all([]))), self.width())?;
        let Some(last) = moves.len().checked_sub(1) else { return Ok(Some(Keys::Listed(Vec::new()))) };
        let [first, last] = [0, last].map(|index| i128::from(moves.get(index)[0]));
        let (margin, length) = ((period.start + period.reach + 1) as i128, period.length as i128);
        let (low, high) = (first + margin, last - margin);
        if high - low <= method.max_tried.max(length) {
            return self.tried(first..=last, method.limits).map(|keys| Some(Keys::Listed(keys)));
        }
        let (here, next) = (Term::Var(0), Term::Var(0).op(IntOp::Add, &number(1)));
        let mut irregularities = Vec::new();
        for branch in &self.branches {
            let Some(is_open) = branch.guard.eval(&[low]) else { return Ok(None) };
            irregularities.push(if is_open { branch.guard.negated() } else { branch.guard.clone() });
            for heap in branch.arguments().filter(|_| is_open) {
                let [Some(at_low), Some(after_low), Some(at_high)] = [low, low + 1, high].map(|at| heap.eval(&[at]))
                else {
                    return Ok(None);
                };
                if after_low != at_low && at_low.min(at_high) < period.start as i128 {
                    return Ok(None);
                }
                let step = heap.at(std::slice::from_ref(&next)).op(IntOp::Subtract, &heap);
                irregularities.push(step.equals(&number(after_low - at_low)).negated().and(&here.below(&number(high))));
            }
        }
        if prover.is_possible(&all([number(low).at_most(&here), here.at_most(&number(high)), any(irregularities)]))? {
            return Ok(None);
        }
        let (cycle, rounds) = (self.tried(low..low + length, method.limits)?, (high - low) / length);
        Ok(Some(Keys::Repeating {
            head: self.tried(first..low, method.limits)?,
            repeats: cycle.len() as u128 * rounds as u128,
            cycle,
            period: length as i64,
            tail: self.tried(low + rounds * length..=last, method.limits)?,
        }))
    }

    /// Whether a move is chosen depends only on what it leaves, so the first that leaves these parts settles it.
    fn first_key_to(&self, parts: &[&Part], limits: &Limits) -> Fallible<Option<Tuple>> {
        let moves = Prover::new(limits).solutions(&self.such_that(|branch| branch.leads_to(parts)), self.width())?;
        let Some(key) = (moves.len() > 0).then(|| moves.get(0)) else { return Ok(None) };
        let condition = self.branch_of(&key).condition.at(&key.iter().map(|&n| number(n)).collect_vec());
        Ok(Prover::new(limits).holds(&condition)?.then_some(key))
    }
}

impl Keys {
    fn len(&self) -> u128 {
        match self {
            Keys::Listed(keys) => keys.len() as u128,
            Keys::Repeating { head, repeats, tail, .. } => head.len() as u128 + repeats + tail.len() as u128,
            Keys::Accepted(solutions) => solutions.len(),
        }
    }

    fn get(&self, index: u128) -> Tuple {
        match self {
            Keys::Listed(keys) => keys[index as usize].clone(),
            Keys::Repeating { head, cycle, period, repeats, tail } => match index.checked_sub(head.len() as u128) {
                None => head[index as usize].clone(),
                Some(index) if index >= *repeats => tail[(index - repeats) as usize].clone(),
                Some(index) => {
                    let mut key = cycle[(index % cycle.len() as u128) as usize].clone();
                    key[0] += (index / cycle.len() as u128) as i64 * period;
                    key
                }
            },
            Keys::Accepted(solutions) => solutions.get(index),
        }
    }

    /// How many keys come before this one. The count stops at 2⁶⁴, which no index reaches.
    fn count_below(&self, key: &Tuple) -> u128 {
        let (mut low, mut high) = (0, self.len().min(1 << 64));
        while low < high {
            let middle = low.midpoint(high);
            if self.get(middle) < *key { low = middle + 1 } else { high = middle }
        }
        low
    }
}
