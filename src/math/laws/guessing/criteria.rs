//! The simple tests that conditions are made of: comparisons, residues, digits and Beatty sequences.

use itertools::{Itertools, iproduct};

use super::beatty::lower_sequence;
use crate::base::{Comparison, IntOp};
use crate::math::laws::functions::{DigitTally, NumberFunction};
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Claim, Term, number, total, variables};

/// A difference of two sums of variables has at most this many of them.
const MAX_COMPARED_VARIABLES: usize = 4;

/// Two terms. Each test on their difference is a criterion.
pub(super) struct Measure {
    pub left: Term,
    pub right: Term,
    /// The difference is compared with the constants up to this size.
    pub reach: i128,
    /// Its residues are tested for the moduli up to this.
    pub largest_modulus: i128,
}

#[derive(Clone, Copy)]
pub(super) enum MeasureTest {
    Is(Comparison, i128),
    Residue { modulus: i128, comparison: Comparison, residue: i128 },
}

impl MeasureTest {
    pub fn passes(self, difference: i128) -> bool {
        match self {
            Self::Is(comparison, n) => comparison.holds(difference.cmp(&n)),
            Self::Residue { modulus, comparison, residue } => {
                comparison.holds(difference.rem_euclid(modulus).cmp(&residue))
            }
        }
    }
}

impl Measure {
    fn of(term: &Term, reach: i128, largest_modulus: i128) -> Self {
        Self { left: term.clone(), right: number(0), reach, largest_modulus }
    }

    fn between(left: &Term, right: &Term, reach: i128, largest_modulus: i128) -> Self {
        Self { left: left.clone(), right: right.clone(), reach, largest_modulus }
    }

    pub fn tests(&self) -> impl Iterator<Item = MeasureTest> {
        use Comparison::*;
        let comparisons = iproduct!([Equal, LessOrEqual, GreaterOrEqual, NotEqual], -self.reach..=self.reach);
        let residues = (2..=self.largest_modulus).flat_map(|modulus| {
            iproduct!([Equal, NotEqual, Less, GreaterOrEqual], 0..modulus)
                .map(move |(comparison, residue)| MeasureTest::Residue { modulus, comparison, residue })
        });
        comparisons.map(|(comparison, n)| MeasureTest::Is(comparison, n)).chain(residues)
    }

    pub fn criterion(&self, test: MeasureTest) -> Claim {
        let Self { left, right, .. } = self;
        match test {
            MeasureTest::Is(Comparison::LessOrEqual, -1) => left.below(right),
            MeasureTest::Is(Comparison::GreaterOrEqual, 1) => left.is(Comparison::Greater, right),
            MeasureTest::Is(comparison, n) => left.is(comparison, &right.plus(n)),
            MeasureTest::Residue { modulus, comparison, residue } => {
                left.minus(right).op(IntOp::Remainder, &number(modulus)).is(comparison, &number(residue))
            }
        }
    }
}

/// The measures of so many variables that automata can read in these digits, the plainer ones first.
pub(super) fn measures(axes: usize, numeration: Numeration) -> Vec<Measure> {
    let (vars, mut measures) = (variables(axes), Vec::new());
    let [least, greatest] = [Term::min, Term::max].map(|extreme| vars.iter().cloned().reduce(|a, b| extreme(&a, &b)));
    let extremes = least.into_iter().chain(greatest).filter(|_| axes > 1).collect_vec();
    let (reach, largest_modulus) = if axes <= 2 { (12, 12) } else { (4, 6) };
    let plain = vars.iter().cloned().chain((axes > 1).then(|| total(&vars))).chain(extremes.clone()).collect_vec();
    measures.extend(plain.iter().map(|term| Measure::of(term, reach, largest_modulus)));
    measures.extend(differences(&vars, reach, largest_modulus));
    if let ([a, b], [least, greatest]) = (&vars[..], &extremes[..]) {
        measures.push(Measure::of(&a.minus(b).abs(), reach, largest_modulus));
        for (p, q) in [(1, 2), (1, 3), (2, 3), (1, 4), (3, 4)] {
            for (x, y) in [(a, b), (b, a), (greatest, least)] {
                measures.push(Measure::between(&x.times(p), &y.times(q), 6, 8));
            }
        }
    }
    let of_digits = if axes <= 2 { &plain[..] } else { &vars[..] };
    match numeration {
        Numeration::BINARY => measures.extend(of_bits(&vars, of_digits)),
        Numeration::Metallic(gap) => measures.extend(of_metallic_digits(gap.into(), &vars)),
        Numeration::Base(_) => {}
    }
    measures
}

/// One sum of variables against another, and a variable against the least or the greatest of two others.
fn differences(vars: &[Term], reach: i128, largest_modulus: i128) -> Vec<Measure> {
    let mut measures = Vec::new();
    for chosen in (2..=MAX_COMPARED_VARIABLES).flat_map(|count| vars.iter().combinations(count)) {
        let (reach, largest_modulus) = if vars.len() <= 3 { (reach, largest_modulus) } else { (1, 2) };
        for subtracted in (0..1 << chosen.len()).step_by(2).filter(|&mask| mask > 0 || chosen.len() < vars.len()) {
            let side = |sign| {
                total(
                    &(0..chosen.len())
                        .filter(|at| subtracted >> at & 1 == sign)
                        .map(|at| chosen[at].clone())
                        .collect_vec(),
                )
            };
            measures.push(Measure::between(&side(0), &side(1), reach, largest_modulus));
        }
        if let [a, b, c] = chosen[..] {
            for ((x, y, z), extreme) in iproduct!([(a, b, c), (b, a, c), (c, a, b)], [Term::min, Term::max]) {
                measures.push(Measure::between(x, &extreme(y, z), 1, 0));
            }
        }
    }
    measures
}

fn of_bits(vars: &[Term], numbers: &[Term]) -> Vec<Measure> {
    let (tally, lowest) = (NumberFunction::Tally, NumberFunction::LowestTerm(Numeration::BINARY));
    let mut measures = Vec::new();
    for n in numbers.iter().flat_map(|n| [n.clone(), n.plus(1)]) {
        let tallies = [DigitTally::TrailingZeros, DigitTally::bit_length(), DigitTally::popcount()];
        measures.extend(tallies.map(|own| Measure::of(&tally(own).of(&n), 2, 4)));
        let others = numbers.iter().filter(|_| vars.len() == 2);
        measures.extend(others.map(|other| Measure::between(other, &lowest.clone().of(&n), 1, 0)));
    }
    if let [n] = vars {
        measures.extend([1, -1].map(|step| Measure::of(&n.op(IntOp::And, &n.plus(step)), 0, 0)));
    }
    if let [a, b] = vars {
        measures.extend([IntOp::And, IntOp::Or].map(|op| Measure::of(&a.op(op, b), 1, 0)));
        let places = iproduct!([DigitTally::TrailingZeros, DigitTally::bit_length()], [0, 1]);
        measures.extend(places.map(|(own, step)| {
            Measure::between(&tally(own.clone()).of(&a.plus(step)), &tally(own).of(&b.plus(step)), 1, 0)
        }));
    }
    if vars.len() > 1 {
        let steps = vec![0..=1; vars.len()].into_iter().multi_cartesian_product();
        for steps in steps.filter(|steps| vars.len() <= 3 || steps.iter().all_equal()) {
            let xor = vars.iter().zip(steps).fold(number(0), |xor, (n, step)| xor.op(IntOp::Xor, &n.plus(step)));
            measures.push(Measure::of(&xor, 3, 0));
        }
    }
    measures
}

fn of_metallic_digits(gap: i128, vars: &[Term]) -> Vec<Measure> {
    let mut measures = Vec::new();
    if let [a, b] = vars {
        for offset in (-4 * gap..=4 * gap).sorted_by_key(|offset| offset.abs()) {
            let rank = a.minus(b).abs().plus(offset).op(IntOp::Divide, &number(gap));
            measures.push(Measure::between(&a.min(b), &lower_sequence(gap, &rank), 8, 0));
        }
        for ((x, y), offset) in iproduct!([(a, b), (b, a)], -2..=2) {
            measures.push(Measure::between(x, &lower_sequence(gap, &y.plus(offset)), 4, 0));
        }
    }
    for n in vars.iter().filter(|_| gap == 1).flat_map(|n| [n.clone(), n.plus(1)]) {
        let lowest = NumberFunction::LowestTerm(Numeration::FIBONACCI).of(&n);
        measures.push(Measure::of(&lowest, 3, 0));
        measures.extend(vars.iter().map(|other| Measure::between(other, &lowest, 1, 0)));
        let terms = DigitTally::Score(Numeration::FIBONACCI, [0, 1].into());
        measures.push(Measure::of(&NumberFunction::Tally(terms).of(&n), 2, 3));
    }
    measures
}
