//! Looks for a condition that is true at just the true points: a few clauses, one of which must hold, each of a few
//! criteria that must all hold. Clauses are found one at a time, each by a beam search for the most true points.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use itertools::Itertools;

use super::Sample;
use super::criteria::{Measure, MeasureTest, measures};
use crate::base::{Fallible, Limits};
use crate::math::laws::code;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Claim, any, each_of};
use crate::math::random::PortableDraws;

const WORDS: usize = 16;
/// A search looks at this many points. It starts with fewer, and takes in those that it got wrong.
const MAX_POINTS: usize = 64 * WORDS;
const FIRST_POINTS: usize = 640;
const MAX_ROUNDS: usize = 5;
const MAX_CLAUSES: usize = 7;
const MAX_CRITERIA: usize = 4;
const BEAM: usize = 10;
/// A clause is charged for this many characters beside its own, so that a general one beats several short ones.
const CLAUSE_LENGTH: f64 = 40.0;

/// A set of the points in hand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PointSet([u64; WORDS]);

struct Criterion<'a> {
    measure: &'a Measure,
    test: MeasureTest,
    holds_at: PointSet,
    /// An estimate of its characters.
    length: usize,
}

/// The indexes of some criteria, and the points at which they all hold.
#[derive(Clone)]
struct Conjunction {
    criteria: Vec<usize>,
    holds_at: PointSet,
    length: usize,
}

impl PointSet {
    const EMPTY: Self = Self([0; WORDS]);

    fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    fn join(self, other: &Self, op: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| op(self.0[word], other.0[word])))
    }

    fn and(self, other: &Self) -> Self {
        self.join(other, |a, b| a & b)
    }

    fn or(self, other: &Self) -> Self {
        self.join(other, |a, b| a | b)
    }

    fn without(self, other: &Self) -> Self {
        self.join(other, |a, b| a & !b)
    }

    fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

fn is_right(condition: &Claim, (at, value): &Sample) -> bool {
    condition.eval(at) == Some(*value == 1)
}

/// Finds a condition that fits all the points, and that automata can read in these digits. The first points are
/// always looked at, so those that matter most should come first.
pub(super) fn fitting(points: &[&Sample], numeration: Numeration, limits: &Limits) -> Fallible<Option<Claim>> {
    let Some(first) = points.first() else { return Ok(None) };
    let (measures, mut random) = (measures(first.0.len(), numeration), fastrand::Rng::with_seed(0));
    let mut in_hand: Vec<&Sample> = Vec::new();
    for value in [1, 0] {
        let (mut own, room) = (points.iter().copied().filter(|point| point.1 == value), FIRST_POINTS / 4);
        in_hand.extend(own.by_ref().take(room));
        in_hand.extend(random.sample(own, room));
    }
    for round in 0..MAX_ROUNDS {
        let Some(condition) = cover(&in_hand, &measures, limits)? else { return Ok(None) };
        let wrong = points.iter().copied().filter(|point| !is_right(&condition, point)).collect_vec();
        if wrong.is_empty() {
            return Ok(Some(condition));
        }
        in_hand.extend(random.sample(wrong, (MAX_POINTS - in_hand.len()) / (MAX_ROUNDS - round)));
    }
    Ok(None)
}

/// Of criteria that hold at the same points, the shortest is kept. None holds where its measure has no value.
fn criteria<'a>(points: &[&Sample], measures: &'a [Measure], limits: &Limits) -> Fallible<Vec<Criterion<'a>>> {
    let (mut criteria, mut places) = (Vec::<Criterion>::new(), HashMap::new());
    for measure in measures {
        limits.poll()?;
        let (difference, mut by_value) = (measure.left.minus(&measure.right), BTreeMap::new());
        for (index, value) in
            points.iter().enumerate().filter_map(|(index, (at, _))| Some((index, difference.eval(at)?)))
        {
            by_value.entry(value).or_insert(PointSet::EMPTY).insert(index);
        }
        let own_length = code::length(&measure.left.equals(&measure.right));
        for test in measure.tests() {
            let passing = by_value.iter().filter(|&(&value, _)| test.passes(value));
            let holds_at = passing.fold(PointSet::EMPTY, |all, (_, own)| all.or(own));
            let extra = match test {
                MeasureTest::Is(_, n) => n.unsigned_abs().min(4) as usize,
                MeasureTest::Residue { modulus, .. } => 4 + modulus as usize / 4,
            };
            let criterion = Criterion { measure, test, holds_at, length: own_length + extra };
            match *places.entry(holds_at).or_insert(criteria.len()) {
                place if place == criteria.len() => criteria.push(criterion),
                place if criterion.length < criteria[place].length => criteria[place] = criterion,
                _ => {}
            }
        }
    }
    Ok(criteria)
}

fn cover(points: &[&Sample], measures: &[Measure], limits: &Limits) -> Fallible<Option<Claim>> {
    let [mut falses, mut truths] = [PointSet::EMPTY; 2];
    for (index, point) in points.iter().enumerate() {
        if point.1 == 1 { &mut truths } else { &mut falses }.insert(index);
    }
    let (criteria, mut clauses, mut uncovered) =
        (criteria(points, measures, limits)?, Vec::<Conjunction>::new(), truths);
    while uncovered.len() > 0 {
        let Some(clause) = best_clause(&criteria, uncovered, falses, limits)? else { return Ok(None) };
        // Each later clause covers fewer, so the search is hopeless if this one is far from its share.
        if (clause.holds_at.and(&uncovered).len() as usize) * 2 * (MAX_CLAUSES - clauses.len())
            < uncovered.len() as usize
        {
            return Ok(None);
        }
        uncovered = uncovered.without(&clause.holds_at);
        clauses.push(clause);
    }
    for place in (0..clauses.len()).rev() {
        let others = clauses.iter().enumerate().filter(|&(other, _)| other != place);
        if others.fold(truths, |rest, (_, other)| rest.without(&other.holds_at)).len() == 0 {
            clauses.remove(place);
        }
    }
    // A criterion that may have no value stands last, and so after any that rules such points out.
    let written = |clause: &Conjunction| {
        let own = clause.criteria.iter().sorted().map(|&index| criteria[index].measure.criterion(criteria[index].test));
        each_of(own.collect())
    };
    let clauses = clauses.iter().map(written).sorted_by_key(code::length).collect_vec();
    Ok(Some(if let [only] = &clauses[..] { only.clone() } else { any(clauses) }))
}

/// The clause with no false point that has the most of `wanted` for its length. A step of the search is ranked by the
/// information that it gains, as in Quinlan's FOIL.
fn best_clause(
    criteria: &[Criterion],
    wanted: PointSet,
    falses: PointSet,
    limits: &Limits,
) -> Fallible<Option<Conjunction>> {
    let everything = Conjunction { criteria: Vec::new(), holds_at: wanted.or(&falses), length: 0 };
    if falses.len() == 0 {
        return Ok(Some(everything));
    }
    let purity = |hits: u32, misses: u32| (f64::from(hits) / f64::from(hits + misses)).log2();
    let worth = |amount: f64, length: usize| amount / (CLAUSE_LENGTH + length as f64);
    let (start, least) = (purity(wanted.len(), falses.len()), wanted.len().div_ceil(2 * MAX_CLAUSES as u32));
    let useful = criteria.iter().enumerate().filter(|(_, own)| own.holds_at.and(&wanted).len() >= least).collect_vec();
    let (mut beam, mut best, mut best_worth) = (vec![everything], None, 0.0);
    for _ in 0..MAX_CRITERIA {
        let mut steps = Vec::new();
        for (parent, so_far) in beam.iter().enumerate() {
            limits.poll()?;
            let (own_wanted, own_falses) = (so_far.holds_at.and(&wanted), so_far.holds_at.and(&falses));
            for &(index, criterion) in &useful {
                let (hits, length) = (criterion.holds_at.and(&own_wanted).len(), so_far.length + criterion.length + 5);
                if hits < least || worth(hits.into(), length) <= best_worth {
                    continue;
                }
                match criterion.holds_at.and(&own_falses).len() {
                    0 => (best, best_worth) = (Some(extended(so_far, index, criterion)), worth(hits.into(), length)),
                    misses => {
                        steps.push((worth(f64::from(hits) * (purity(hits, misses) - start), length), parent, index))
                    }
                }
            }
        }
        steps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let onward = steps.iter().map(|&(_, parent, index)| extended(&beam[parent], index, &criteria[index]));
        beam = onward.unique_by(|next| next.holds_at).take(BEAM).collect();
    }
    Ok(best.map(|best| without_idle_criteria(best, criteria, falses)))
}

fn extended(conjunction: &Conjunction, index: usize, criterion: &Criterion) -> Conjunction {
    let criteria = [&conjunction.criteria[..], &[index]].concat();
    Conjunction {
        criteria,
        holds_at: conjunction.holds_at.and(&criterion.holds_at),
        length: conjunction.length + criterion.length + 5,
    }
}

/// This also gives the clause all the points at which it holds, and not only those that were wanted.
fn without_idle_criteria(mut clause: Conjunction, criteria: &[Criterion], falses: PointSet) -> Conjunction {
    let holds_at =
        |own: &[usize]| own.iter().fold(PointSet([u64::MAX; WORDS]), |all, &index| all.and(&criteria[index].holds_at));
    for place in (0..clause.criteria.len()).rev() {
        let fewer = [&clause.criteria[..place], &clause.criteria[place + 1..]].concat();
        if holds_at(&fewer).and(&falses).len() == 0 {
            clause.criteria = fewer;
        }
    }
    Conjunction { holds_at: holds_at(&clause.criteria), ..clause }
}
