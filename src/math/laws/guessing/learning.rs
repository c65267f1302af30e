//! Learns an automaton from a table. The prefixes of words are walked breadth first, and two are merged if they agree
//! on all the suffixes that the table reaches.

use itertools::Itertools;

use super::{Guess, LawShape};
use crate::base::{Fallible, Limits, saturating_usize};
use crate::math::laws::automata::{Prover, Tuple};
use crate::math::laws::functions::NumberFunction;
use crate::math::laws::machine::DigitMachine;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Claim, LawOf, Term, Var, all, exists, total, variables};

const MAX_STATES: usize = 400;
const MAX_COLUMNS: usize = 256;
const MIN_DIGITS: usize = 3;
/// Larger values are not the outputs of states, but a track of their own.
const MAX_OUTPUT: i64 = 15;

/// The digits that are tried, the likelier first.
const NUMERATIONS: [Numeration; 7] = [
    Numeration::BINARY,
    Numeration::FIBONACCI,
    Numeration::Base(3),
    Numeration::PELL,
    Numeration::Metallic(3),
    Numeration::Base(5),
    Numeration::Metallic(4),
];

/// A function on the points whose coordinates are all below `side`. A table of the lost positions may leave out
/// the points where it is 0, while one of values lists all.
pub struct SparseTable {
    pub axes: usize,
    pub side: usize,
    pub cells: Vec<(Tuple, i64)>,
}

pub struct Learned {
    pub machine: DigitMachine,
    /// Whether it accepts a position followed by its value, instead of giving the value.
    pub is_relation: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastDigit {
    /// The machine is learned without the table's last digit, and must then predict it.
    Predicted,
    /// This finds more machines, most of which are wrong.
    Learned,
}

/// A word is a number whose digits are its columns, so that the words with one prefix lie side by side.
type WordAndOutput = (u128, i64);

/// For each length of suffix from 0 up, the words that are this prefix and such a suffix.
struct Residual<'a> {
    prefix: u128,
    by_length: Vec<&'a [WordAndOutput]>,
}

struct Learner<'a> {
    /// The words whose output is not 0, in ascending order.
    words: &'a [WordAndOutput],
    /// The number of different words of each length, up to the length that the table covers.
    counts: Vec<u128>,
}

/// The machines that agree with a table, or `None` for each way of learning that gives none.
pub fn candidates(
    table: &SparseTable,
    of: LawOf,
    last: LastDigit,
    limits: &Limits,
) -> impl Iterator<Item = Fallible<Option<Learned>>> {
    let has_few_values = table.cells.iter().all(|cell| cell.1 <= MAX_OUTPUT);
    let as_learned =
        |is_relation| move |machine: Option<DigitMachine>| machine.map(|machine| Learned { machine, is_relation });
    let by_outputs = NUMERATIONS.into_iter().filter(move |_| has_few_values);
    let by_relation = (of == LawOf::Values).then_some(Numeration::BINARY).into_iter();
    by_outputs.map(move |numeration| table.learn(numeration, last, limits).map(as_learned(false))).chain(
        by_relation.map(move |numeration| table.as_relation().learn(numeration, last, limits).map(as_learned(true))),
    )
}

impl Learned {
    pub fn axes(&self) -> usize {
        self.machine.tracks - usize::from(self.is_relation)
    }

    pub fn term(&self) -> Term {
        match self.is_relation {
            true => Term::Apply(NumberFunction::LastTrack(self.machine.clone().into()), variables(self.axes()).into()),
            false => self.machine.clone().output(),
        }
    }

    pub fn guess(&self) -> Guess {
        Guess::new(
            LawShape::Automaton { numeration: self.machine.numeration, states: self.machine.states() },
            self.term(),
        )
    }

    /// Whether each position has just one value, and that no larger than the sum of its coordinates. Until this is
    /// shown, the guess means nothing.
    pub fn is_function(&self, extent: &Claim, prover: &mut Prover) -> Fallible<bool> {
        if !self.is_relation {
            return Ok(true);
        }
        let axes = self.axes();
        let (own, [one, other]) = (variables(axes), [axes, axes + 1].map(|var| Term::Var(var as Var)));
        let has_value =
            |value: &Term| self.machine.clone().output().at(&[&own[..], std::slice::from_ref(value)].concat()).truth();
        let has_two = all([has_value(&one), has_value(&other), one.below(&other)]);
        let has_none = exists(&[axes as Var], has_value(&one).and(&one.at_most(&total(&own)))).negated();
        Ok(!prover.is_possible(&extent.and(&has_two))? && !prover.is_possible(&extent.and(&has_none))?)
    }
}

impl SparseTable {
    /// The table with the value as one more coordinate, and 1 where that is right. Its cells must include those with
    /// the value 0.
    fn as_relation(&self) -> SparseTable {
        let related = |(at, value): &(Tuple, i64)| (at.iter().copied().chain([*value]).collect(), 1);
        SparseTable { axes: self.axes + 1, side: self.side, cells: self.cells.iter().map(related).collect() }
    }

    /// A machine that agrees with the table. `None` also if new states still appear in the last third of the digits,
    /// since then nothing shows that there are no more.
    fn learn(&self, numeration: Numeration, last: LastDigit, limits: &Limits) -> Fallible<Option<DigitMachine>> {
        let (digits, radix) = (numeration.length(self.side as i128).saturating_sub(1), numeration.radix());
        let width = radix.saturating_pow(self.axes as u32);
        if digits < MIN_DIGITS || width > MAX_COLUMNS {
            return Ok(None);
        }
        // This is the word of each number on track 0.
        let word_of =
            |n: i128| numeration.word(n).into_iter().fold(0, |word, digit| word * width as u128 + digit as u128);
        let spread = limits.collect((0..numeration.weights().nth(digits).unwrap_or(0)).map(word_of))?;
        let word = |at: &Tuple| {
            at.iter().try_rfold(0, |word, &x| Some(word * radix as u128 + spread.get(saturating_usize(x))?))
        };
        let words = self.cells.iter().filter(|cell| cell.1 != 0).filter_map(|(at, output)| Some((word(at)?, *output)));
        let mut words: Vec<WordAndOutput> = limits.collect(words)?;
        words.sort_unstable();
        let learner =
            Learner { words: &words, counts: (0..=digits as u32).map(|length| (width as u128).pow(length)).collect() };
        let Some((next, outputs)) =
            learner.merge_prefixes(width, digits - usize::from(last == LastDigit::Predicted), limits)?
        else {
            return Ok(None);
        };
        Ok(Some(DigitMachine { numeration, tracks: self.axes, next, outputs })
            .filter(|machine| learner.agrees_with(machine)))
    }
}

impl<'a> Learner<'a> {
    fn residual(&self, prefix: u128, lengths: usize) -> Residual<'a> {
        let starting_at = |word: u128| self.words.partition_point(|own| own.0 < word);
        let with_length = |&count: &u128| &self.words[starting_at(prefix * count)..starting_at((prefix + 1) * count)];
        Residual { prefix, by_length: self.counts[..lengths].iter().map(with_length).collect() }
    }

    /// Whether two prefixes agree on the suffixes that both can be followed by.
    fn agree(&self, a: &Residual, b: &Residual) -> bool {
        itertools::izip!(&a.by_length, &b.by_length, &self.counts).all(|(of_a, of_b, count)| {
            let same = |(x, y): (&WordAndOutput, &WordAndOutput)| {
                (x.0 - a.prefix * count, x.1) == (y.0 - b.prefix * count, y.1)
            };
            of_a.len() == of_b.len() && of_a.iter().zip(*of_b).all(same)
        })
    }

    fn merge_prefixes(&self, width: usize, digits: usize, limits: &Limits) -> Fallible<Option<(Vec<u32>, Vec<i64>)>> {
        let (mut states, mut next) = (vec![self.residual(0, digits + 1)], Vec::new());
        while let Some(state) = states.get(next.len() / width) {
            limits.poll()?;
            let after =
                self.residual(state.prefix * width as u128 + (next.len() % width) as u128, state.by_length.len() - 1);
            let place = states.iter().position(|known| self.agree(known, &after)).unwrap_or(states.len());
            if place == states.len() {
                if after.by_length.len() <= (digits / 3).max(1) || place == MAX_STATES {
                    return Ok(None);
                }
                states.push(after);
            }
            next.push(place as u32);
        }
        Ok(Some((next, states.iter().map(|state| state.by_length[0].first().map_or(0, |word| word.1)).collect())))
    }

    fn agrees_with(&self, machine: &DigitMachine) -> bool {
        let (width, places) = (machine.width(), &self.counts[..self.counts.len() - 1]);
        let output = |word: u128| {
            let columns = places.iter().rev().map(|count| (word / count % width as u128) as usize);
            machine.outputs[columns.fold(0, |state, column| machine.step(state, column)) as usize]
        };
        // From each state, this many words of the length in hand give an output other than 0.
        let mut listed = machine.outputs.iter().map(|&output| u128::from(output != 0)).collect_vec();
        for _ in places {
            listed = machine.next.chunks(width).map(|row| row.iter().map(|&to| listed[to as usize]).sum()).collect();
        }
        listed[0] == self.words.len() as u128 && self.words.iter().all(|&(word, wanted)| output(word) == wanted)
    }
}
