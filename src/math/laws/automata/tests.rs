//! Holds the automata of each numeration against arithmetic.

use fastrand::Rng;
use itertools::Itertools;

use super::Prover;
use super::automaton::{DfaBuilder, Reading};
use super::compiler::{AutomatonCache, AutomatonCompiler};
use super::formula::FirstOrder;
use super::translation::Translator;
use crate::base::{Comparison, IntOp, Limits};
use crate::math::laws::functions::{DigitTally, NumberFunction};
use crate::math::laws::linear::LinearForm;
use crate::math::laws::machine::DigitMachine;
use crate::math::laws::numeration::{MetallicRoot, Numeration};
use crate::math::laws::term::{Claim, Term, all, choose, exists, number};

const NUMERATIONS: [Numeration; 5] =
    [Numeration::BINARY, Numeration::Base(3), Numeration::FIBONACCI, Numeration::PELL, Numeration::Metallic(3)];
const COMPARISONS: [Comparison; 4] =
    [Comparison::Equal, Comparison::Less, Comparison::GreaterOrEqual, Comparison::Greater];

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

/// The machine of a formula in the variables 0 and 1, unless it grows too large for a quick test.
fn machine(formula: &FirstOrder, numeration: Numeration, highest_first: bool) -> Option<DigitMachine> {
    let (limits, reading) = (Limits::default(), Reading { numeration, highest_first });
    let builder = DfaBuilder { reading, transitions_left: 600_000, most_states: 0, limits: &limits };
    let mut compiler = AutomatonCompiler { builder, cache: &mut AutomatonCache::default() };
    let (accepted, pairs) = (compiler.compile(formula).ok()?, compiler.builder.everything(vec![0, 1]).ok()?);
    let accepted = compiler.builder.combine(&accepted, &pairs, |a, _| a).ok()?;
    let accepted = if highest_first { accepted } else { compiler.builder.reversed(&accepted).ok()? };
    Some(accepted.into_machine(numeration))
}

/// A number of any length, often one beside a weight, where carries run far.
fn random_natural(random: &mut Rng, numeration: Numeration) -> i128 {
    let weight = pick(random, &numeration.weights().take_while(|&weight| weight < 1 << 56).collect_vec());
    if random.bool() { random.i128(0..=weight) } else { (weight + random.i128(-2..=2)).max(0) }
}

fn random_term(random: &mut Rng, numeration: Numeration, depth: u32) -> Term {
    let Some(depth) = depth.checked_sub(1) else {
        return if random.u8(..3) > 0 { Term::Var(random.u32(..3)) } else { number(random.i8(-3..9)) };
    };
    let [a, b] = [(); 2].map(|()| random_term(random, numeration, depth));
    let small = number(random.u8(1..5));
    match random.u8(..10) {
        0 => a.op(IntOp::Add, &b),
        1 => a.minus(&b),
        2 => a.op(pick(random, &[IntOp::Multiply, IntOp::ShiftRight]), &small),
        3 | 4 => a.op(pick(random, &[IntOp::Divide, IntOp::Remainder]), &small),
        5 => Term::Lookup([3, -2, 0].into(), a.op(IntOp::Remainder, &number(3)).into()),
        6 => choose(a.at_most(&Term::Var(0)), b, number(0).minus(&a)),
        _ => random_digit_term(random, numeration, &a.abs(), &b.abs()),
    }
}

/// A term of two naturals that only these digits can follow.
fn random_digit_term(random: &mut Rng, numeration: Numeration, a: &Term, b: &Term) -> Term {
    let scores = (0..numeration.radix()).map(|_| random.u8(..3)).collect();
    let score = NumberFunction::Tally(DigitTally::Score(numeration, scores)).of(a);
    let own = match numeration {
        Numeration::BINARY => vec![
            a.op(pick(random, &[IntOp::And, IntOp::Or, IntOp::Xor]), b),
            NumberFunction::Tally(DigitTally::TrailingZeros).of(&a.plus(1)).op(IntOp::Remainder, &number(3)),
            NumberFunction::LowestTerm(numeration).of(a),
            NumberFunction::HighestTerm(numeration).of(a),
        ],
        Numeration::FIBONACCI => vec![
            NumberFunction::RootMultiple(5).of(&a.minus(b)),
            NumberFunction::LowestTerm(numeration).of(a),
            NumberFunction::HighestTerm(numeration).of(a),
            Term::Apply(NumberFunction::HasFibonacciTerm, [a.clone(), b.clone()].into()),
        ],
        Numeration::PELL => vec![NumberFunction::RootMultiple(pick(random, &[2, 8])).of(a)],
        _ => Vec::new(),
    };
    let choices = [own, vec![score.op(IntOp::Remainder, &number(2))]].concat();
    pick(random, &choices)
}

fn random_claim(random: &mut Rng, numeration: Numeration) -> Claim {
    let (left, right) = (random_term(random, numeration, 2), random_term(random, numeration, 1));
    left.is(pick(random, &COMPARISONS), &right)
}

#[test]
fn a_word_stands_for_its_number_and_is_greedy() {
    let mut random = Rng::with_seed(59);
    for numeration in NUMERATIONS {
        for n in (0..300).chain(std::iter::repeat_with(|| random_natural(&mut random, numeration)).take(300)) {
            let word = numeration.word(n);
            assert_eq!(numeration.value(word.iter().copied()), Some(n));
            for (length, weight) in (0..=word.len()).zip(numeration.weights()) {
                assert!(numeration.value(word[word.len() - length..].iter().copied()) < Some(weight), "{n}");
            }
        }
    }
}

#[test]
fn a_shifted_word_gives_the_multiple_of_a_square_root() {
    let mut random = Rng::with_seed(60);
    let roots = (0..200).filter_map(|radicand| Some((i128::from(radicand), MetallicRoot::of(radicand)?))).collect_vec();
    assert!([2, 5, 8, 13, 20, 29].iter().all(|wanted| roots.iter().any(|(radicand, _)| radicand == wanted)));
    for (radicand, root) in roots {
        for n in (0..200).chain(std::iter::repeat_with(|| random_natural(&mut random, root.numeration)).take(200)) {
            assert_eq!(root.times(n), Some((radicand * n * n).isqrt()), "{n} times the root of {radicand}");
        }
    }
}

#[test]
fn a_linear_atom_accepts_what_arithmetic_does_on_both_sides_of_its_bound() {
    let mut random = Rng::with_seed(61);
    for (numeration, round) in NUMERATIONS.into_iter().cartesian_product(0..24) {
        let [a, b] = [(); 2].map(|()| random.i128(1..5) * pick(&mut random, &[1, -1]));
        let constant = if round % 3 == 0 { random.i128(-300..300) } else { random.i128(-9..9) };
        let is_equation = round % 2 == 0;
        let atom = FirstOrder::linear(LinearForm { atoms: vec![(0, a), (1, b)], constant }, is_equation);
        let machine = machine(&atom, numeration, numeration.is_metallic() || round % 4 < 2).unwrap();
        for x in (0..40).chain(std::iter::repeat_with(|| random_natural(&mut random, numeration)).take(40)) {
            let boundary = -(a * x + constant) / b;
            for y in (0..12).chain(boundary - 2..=boundary + 2).filter(|&y| y >= 0) {
                let sum = a * x + b * y + constant;
                let holds = sum == 0 || (sum < 0 && !is_equation);
                assert_eq!(machine.run(&[x, y]) == 1, holds, "{atom:?} at {x}, {y} in {numeration} digits");
            }
        }
    }
}

#[test]
fn the_automaton_of_a_claim_accepts_what_evaluation_does() {
    let mut random = Rng::with_seed(62);
    for numeration in NUMERATIONS[..4].iter().copied() {
        let mut decided = 0;
        for round in 0..60 {
            let body = random_claim(&mut random, numeration);
            // The hidden variable may be longer than the others, which is where padding goes wrong.
            let claim = exists(&[2], all([Term::Var(2).at_most(&number(20)), body.clone()]));
            let mut translator = Translator::new(&claim).unwrap();
            translator.numeration = numeration;
            let formula = translator.translate(&claim).unwrap();
            let Some(machine) = machine(&formula, numeration, numeration.is_metallic() || round % 2 == 0) else {
                continue;
            };
            let large = std::iter::repeat_with(|| random_natural(&mut random, numeration)).tuples().take(40);
            for (x, y) in (0..14).cartesian_product(0..14).chain(large) {
                let holds = (0..=20).any(|z| body.eval(&[x, y, z]).unwrap());
                assert_eq!(machine.run(&[x, y]) == 1, holds, "{body:?} at {x}, {y} in {numeration} digits");
            }
            decided += 1;
        }
        assert!(decided > 35, "only {decided} in {numeration} digits");
    }
}

#[test]
fn solutions_are_listed_counted_and_added_as_a_loop_would() {
    let (mut random, limits, mut totals) = (Rng::with_seed(63), Limits::default(), 0);
    for (numeration, _) in NUMERATIONS[..4].iter().copied().cartesian_product(0..12) {
        let (x, y, sides) = (Term::Var(0), Term::Var(1), [random.i64(0..130), random.i64(1..12)]);
        let item = random_digit_term(&mut random, numeration, &x, &y).minus(&y);
        let body = item.op(IntOp::Add, &x).op(IntOp::Remainder, &number(2)).equals(&number(0));
        let claim = all([x.at_most(&number(sides[0])), y.at_most(&number(sides[1])), body.clone()]);
        let points = (0..=sides[0]).cartesian_product(0..=sides[1]).map(|(x, y)| [x, y].map(i128::from));
        let points = points.filter(|at| body.eval(at).unwrap()).collect_vec();

        let solutions = Prover::new(&limits).solutions(&claim, 2).unwrap();
        let listed = (0..solutions.len()).map(|index| solutions.get(index)).map(|at| [at[0], at[1]].map(i128::from));
        assert_eq!(listed.collect_vec(), points, "{claim:?}");
        let least = points.iter().min_by_key(|at| (at[0] + at[1], **at)).map(|at| at.to_vec());
        assert_eq!(Prover::new(&limits).least(&claim, &[0, 1]).unwrap(), least, "{claim:?}");
        for (item, modulus) in [(number(1), None), (x.times(3).minus(&y).plus(-7), Some(11)), (item, None)] {
            let sum: i128 = points.iter().map(|at| item.eval(at).unwrap()).sum();
            let Ok(total) = Prover::hasty(&limits).total(&claim, 2, &item, modulus) else { continue };
            totals += 1;
            assert_eq!(total, Some(modulus.map_or(sum, |modulus| sum.rem_euclid(modulus))), "{item:?} if {claim:?}");
        }
    }
    assert!(totals > 110, "only {totals} totals");
}

#[test]
fn the_places_of_digits_compare_as_their_numbers_do() {
    let mut random = Rng::with_seed(64);
    let place = |random: &mut Rng, var| {
        let tally = pick(random, &[DigitTally::TrailingZeros, DigitTally::bit_length()]);
        let least = i128::from(tally == DigitTally::TrailingZeros);
        NumberFunction::Tally(tally).of(&Term::Var(var).plus(least)).plus(random.i8(-2..3))
    };
    for round in 0..60 {
        let ones = |var| NumberFunction::Tally(DigitTally::popcount()).of(&Term::Var(var));
        let (left, right) = match round % 3 {
            0 => (place(&mut random, 0), place(&mut random, 1)),
            1 => (number(2).op(IntOp::Power, &place(&mut random, 0).plus(2)), Term::Var(1)),
            _ => (ones(0).times(2).op(IntOp::Add, &ones(1)), number(random.u8(..7))),
        };
        let claim = left.is(pick(&mut random, &COMPARISONS), &right);
        let machine = Prover::new(&Limits::default()).machine(&claim, 2).unwrap();
        for (x, y) in (0..70).cartesian_product(0..70) {
            assert_eq!(Some(machine.run(&[x, y]) == 1), claim.eval(&[x, y]), "{claim:?} at {x}, {y}");
        }
    }
}

#[test]
fn a_remainder_by_an_unknown_is_never_misjudged() {
    let (mut random, limits, mut verdicts) = (Rng::with_seed(65), Limits::default(), [0, 0]);
    let (n, m, k) = (Term::Var(0), Term::Var(1), Term::Var(2));
    for _ in 0..40 {
        let modulus = m.times(random.u8(1..3)).plus(random.u8(1..3));
        let residue = |term: &Term| term.op(IntOp::Remainder, &modulus);
        let (step, most) = (k.plus(random.u8(..2)), m.times(random.u8(1..3)).plus(random.i8(-1..2)));
        let same = residue(&n.minus(&step)).equals(&residue(&n).plus(random.u8(..2)));
        let body = all([k.at_most(&most), step.at_most(&n), same]);
        let Ok(least) = Prover::new(&limits).least(&exists(&[2], body.clone()), &[0, 1]) else { continue };
        let by_sum = (0..24).flat_map(|sum| (0..=sum).map(move |n| vec![n, sum - n]));
        let searched = by_sum.into_iter().find(|at| (0..60).any(|k| body.eval(&[at[0], at[1], k]).unwrap()));
        assert_eq!(least, searched, "{body:?}");
        verdicts[usize::from(least.is_some())] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 2), "{verdicts:?}");
}
