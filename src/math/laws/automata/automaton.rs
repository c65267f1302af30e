//! Finite automata over the digits of several naturals at once. Each accepts a tuple however many zeros pad it, and
//! accepts nothing but greedy words.

use std::hash::Hash;

use hashbrown::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use crate::base::{Fallible, Fault, Limits, Problem};
use crate::math::laws::machine::DigitMachine;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::Var;

const MAX_STATES: usize = 200_000;
const MAX_COLUMNS: usize = 1 << 16;

/// A deterministic, complete and minimal automaton, which starts in state 0.
#[derive(Clone, Debug)]
pub(super) struct Automaton {
    /// The variables that are read, in ascending order.
    pub tracks: Vec<Var>,
    /// The number of different columns of digits.
    pub width: usize,
    next: Vec<u32>,
    accepting: Vec<bool>,
}

/// How numbers are written and read. A metallic numeration is always read from the highest digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reading {
    pub numeration: Numeration,
    pub highest_first: bool,
}

/// Builds the automata of one attempt, which has a budget of work.
pub(super) struct DfaBuilder<'a> {
    pub reading: Reading,
    pub transitions_left: u64,
    pub most_states: usize,
    pub limits: &'a Limits,
}

/// The states that a projection may be in, in ascending order.
type StateSet = SmallVec<[u32; 6]>;

pub(super) fn too_large() -> Problem {
    Problem::limit("its automata grow too large").marked(Fault::AutomatonTooLarge)
}

impl Reading {
    /// Maps each column over `tracks` to the column that has the digits of `own`, which must be among them.
    pub fn columns_within(self, own: &[Var], tracks: &[Var]) -> Vec<usize> {
        let radix = self.numeration.radix();
        tracks.iter().fold(vec![0], |lower, track| {
            let step: usize = own.iter().positions(|var| var == track).map(|place| radix.pow(place as u32)).sum();
            (0..radix).flat_map(|digit| lower.iter().map(move |column| column + digit * step)).collect()
        })
    }
}

impl Automaton {
    pub fn constant(holds: bool) -> Automaton {
        Automaton { tracks: Vec::new(), width: 1, next: vec![0], accepting: vec![holds] }
    }

    #[inline]
    pub fn step(&self, state: u32, column: usize) -> u32 {
        self.next[state as usize * self.width + column]
    }

    pub fn accepts(&self, state: u32) -> bool {
        self.accepting[state as usize]
    }

    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    pub fn is_empty(&self) -> bool {
        !self.accepting.contains(&true)
    }

    /// The state that is never left and gives this verdict, if there is one.
    pub fn sink(&self, accepts: bool) -> Option<u32> {
        let mut rows = self.next.chunks(self.width).zip(0..);
        rows.find(|&(row, state)| self.accepts(state) == accepts && row.iter().all(|&to| to == state)).map(|row| row.1)
    }

    /// It must read the highest digit first.
    pub fn into_machine(self, numeration: Numeration) -> DigitMachine {
        let outputs = self.accepting.into_iter().map(i64::from).collect();
        DigitMachine { numeration, tracks: self.tracks.len(), next: self.next, outputs }
    }

    /// The value of each track in one of the shortest words that it accepts. With one track, that is the least number.
    pub fn first_member(&self, reading: Reading) -> Option<Vec<i128>> {
        // A minimal automaton that accepts anything accepts a word with fewer columns than it has states.
        let (mut reached, mut seen) = (vec![vec![0]], vec![false; self.states()]);
        while !reached.last()?.iter().any(|&state| self.accepts(state)) {
            let after = reached.last()?.iter().cartesian_product(0..self.width).map(|(&from, by)| self.step(from, by));
            let after = after.unique().collect_vec();
            after.iter().filter(|&&state| !std::mem::replace(&mut seen[state as usize], true)).last()?;
            reached.push(after);
        }
        let mut wanted = reached.pop()?.into_iter().filter(|&state| self.accepts(state)).collect_vec();
        let (mut word, mut onward) = (Vec::new(), Vec::new());
        for states in reached.iter().rev() {
            wanted.sort_unstable();
            let leads_on = |state: u32, column: usize| wanted.binary_search(&self.step(state, column)).is_ok();
            // The highest digits are chosen first. Read last, they can be chosen on the way back.
            let least = (0..self.width).find(|&column| states.iter().any(|&state| leads_on(state, column)))?;
            let choices = if reading.highest_first { 0..self.width } else { least..least + 1 };
            let before =
                states.iter().copied().filter(|&state| choices.clone().any(|by| leads_on(state, by))).collect();
            word.push(least);
            onward.push(std::mem::replace(&mut wanted, before));
        }
        if reading.highest_first {
            let mut state = 0;
            for (column, wanted) in word.iter_mut().zip(onward.iter().rev()) {
                *column = (0..self.width).find(|&column| wanted.binary_search(&self.step(state, column)).is_ok())?;
                state = self.step(state, *column);
            }
        }
        let digits = |track| word.iter().map(move |&column| reading.numeration.digit_in(column, track));
        (0..self.tracks.len()).map(|track| reading.numeration.value(digits(track))).collect()
    }
}

impl DfaBuilder<'_> {
    pub fn spend(&mut self, transitions: usize) -> Fallible<()> {
        self.transitions_left = self.transitions_left.checked_sub(transitions as u64).ok_or_else(too_large)?;
        self.limits.poll()
    }

    /// The number of columns on so many tracks.
    pub fn width_for(&self, tracks: usize) -> Fallible<usize> {
        let width = self.reading.numeration.radix().checked_pow(tracks as u32);
        width.filter(|&width| width <= MAX_COLUMNS).ok_or_else(too_large)
    }

    /// For each column, two masks of tracks: those whose digit is not 0, and those whose next digit must be 0.
    fn digit_masks(&self, tracks: usize) -> Vec<(u32, u32)> {
        let (numeration, top) = (self.reading.numeration, self.reading.numeration.radix() - 1);
        (0..tracks).fold(vec![(0, 0)], |lower, track| {
            let mask = |digit: usize, (used, full): (u32, u32)| {
                (
                    used | u32::from(digit > 0) << track,
                    full | u32::from(numeration.is_metallic() && digit == top) << track,
                )
            };
            (0..=top).flat_map(|digit| lower.iter().map(move |&masks| mask(digit, masks))).collect()
        })
    }

    /// Builds the automaton of the states that `step` reaches from `start` on greedy words. Where it gives no state,
    /// nothing is accepted any more. `cost` is the work of one step.
    pub fn build<S: Clone + Eq + Hash>(
        &mut self,
        tracks: Vec<Var>,
        start: S,
        mut step: impl FnMut(&S, usize) -> Option<S>,
        accepts: impl Fn(&S) -> bool,
        cost: impl Fn(&S) -> usize,
    ) -> Fallible<Automaton> {
        let (width, masks) = (self.width_for(tracks.len())?, self.digit_masks(tracks.len()));
        let (mut states, mut next, mut dead) = (vec![Some((start.clone(), 0))], Vec::new(), None);
        let mut numbers: HashMap<(S, u32), u32> = HashMap::from([((start, 0), 0)]);
        while let Some(state) = states.get(next.len() / width).cloned() {
            let work = state.as_ref().map_or(1, |(state, _)| cost(state)) * width;
            self.spend(if states.len() > MAX_STATES { usize::MAX } else { work })?;
            for (column, &(used, full)) in masks.iter().enumerate() {
                let from = state.as_ref().filter(|(_, must_be_zero)| must_be_zero & used == 0);
                let mut add = |new| {
                    states.push(new);
                    states.len() as u32 - 1
                };
                next.push(match from.and_then(|(state, _)| step(state, column)) {
                    Some(after) => *numbers.entry((after, full)).or_insert_with_key(|new| add(Some(new.clone()))),
                    None => *dead.get_or_insert_with(|| add(None)),
                });
            }
        }
        self.most_states = self.most_states.max(states.len());
        // The last digit is below the second weight, which rules out the top digit in all but Fibonacci's words.
        let may_end_on_top = self.reading.numeration == Numeration::FIBONACCI;
        let is_final = |(state, full): &(S, u32)| (may_end_on_top || *full == 0) && accepts(state);
        let accepting = states.iter().map(|state| state.as_ref().is_some_and(is_final)).collect();
        self.minimal(Automaton { tracks, width, next, accepting })
    }

    /// Minimises by Moore's refinement. Classes are numbered as they are met, so the start state stays 0.
    fn minimal(&mut self, automaton: Automaton) -> Fallible<Automaton> {
        let width = automaton.width;
        let (mut class, mut count): (Vec<u32>, _) =
            (automaton.accepting.iter().map(|&accepting| accepting.into()).collect(), 0);
        let mut signatures = Vec::new();
        loop {
            self.spend(automaton.next.len() / 8 + class.len())?;
            signatures.clear();
            for (row, &own) in automaton.next.chunks(width).zip(&class) {
                signatures.extend(row.iter().map(|&to| class[to as usize]));
                signatures.push(own);
            }
            let (mut numbers, mut firsts) = (HashMap::with_capacity(count), Vec::new());
            let number = |(state, signature)| {
                *numbers.entry(signature).or_insert_with(|| {
                    firsts.push(state);
                    firsts.len() as u32 - 1
                })
            };
            class = signatures.chunks(width + 1).enumerate().map(number).collect();
            if std::mem::replace(&mut count, firsts.len()) == firsts.len() {
                let next = firsts
                    .iter()
                    .flat_map(|&state| &automaton.next[state * width..][..width])
                    .map(|&to| class[to as usize])
                    .collect();
                return Ok(Automaton {
                    next,
                    accepting: firsts.iter().map(|&state| automaton.accepting[state]).collect(),
                    ..automaton
                });
            }
        }
    }

    /// Accepts every tuple on these tracks.
    pub fn everything(&mut self, tracks: Vec<Var>) -> Fallible<Automaton> {
        self.build(tracks, (), |_, _| Some(()), |_| true, |_| 1)
    }

    pub fn negated(&mut self, automaton: &Automaton) -> Fallible<Automaton> {
        if self.reading.numeration.is_metallic() {
            return self.combine(automaton, &Automaton::constant(true), |a, _| !a);
        }
        Ok(Automaton {
            accepting: automaton.accepting.iter().map(|accepting| !accepting).collect(),
            ..automaton.clone()
        })
    }

    /// Reads each track from the variable that `name` gives for it. These need not differ.
    pub fn renamed(&mut self, automaton: &Automaton, name: impl Fn(Var) -> Var) -> Fallible<Automaton> {
        let vars = automaton.tracks.iter().map(|&track| name(track)).collect_vec();
        let tracks = vars.iter().copied().sorted().dedup().collect_vec();
        let own = self.reading.columns_within(&vars, &tracks);
        if tracks.len() < vars.len() {
            let step = |&state: &u32, column: usize| Some(automaton.step(state, own[column]));
            return self.build(tracks, 0, step, |&state| automaton.accepts(state), |_| 1);
        }
        self.spend(automaton.next.len() / 8)?;
        let next = automaton.next.chunks(automaton.width).flat_map(|row| own.iter().map(|&column| row[column]));
        Ok(Automaton { tracks, width: automaton.width, next: next.collect(), accepting: automaton.accepting.clone() })
    }

    pub fn combine(&mut self, a: &Automaton, b: &Automaton, op: fn(bool, bool) -> bool) -> Fallible<Automaton> {
        let tracks = a.tracks.iter().merge(&b.tracks).dedup().copied().collect_vec();
        self.width_for(tracks.len())?;
        let [of_a, of_b] = [a, b].map(|side| self.reading.columns_within(&side.tracks, &tracks));
        // Once one side has settled the verdict, the state of the other does not matter.
        let settles = |verdict: bool| {
            let a = [false, true]
                .into_iter()
                .find(|&own| [op(own, false), op(own, true)] == [verdict; 2])
                .and_then(|own| a.sink(own));
            let b = [false, true]
                .into_iter()
                .find(|&own| [op(false, own), op(true, own)] == [verdict; 2])
                .and_then(|own| b.sink(own));
            (a, b)
        };
        let (rejecting, accepting) = (settles(false), settles(true));
        let step = |&(p, q): &(u32, u32), column: usize| match (a.step(p, of_a[column]), b.step(q, of_b[column])) {
            (p, q) if Some(p) == rejecting.0 || Some(q) == rejecting.1 => None,
            (p, _) if Some(p) == accepting.0 => Some((p, 0)),
            (_, q) if Some(q) == accepting.1 => Some((0, q)),
            pair => Some(pair),
        };
        self.build(tracks, (0, 0), step, |&(p, q)| op(a.accepts(p), b.accepts(q)), |_| 1)
    }

    /// Quantifies `var` existentially. Its value may be the longest, so the other tracks are padded with high zeros.
    pub fn project(&mut self, automaton: &Automaton, var: Var) -> Fallible<Automaton> {
        let Ok(place) = automaton.tracks.binary_search(&var) else { return Ok(automaton.clone()) };
        let radix = self.reading.numeration.radix();
        let (stride, dead, full) = (radix.pow(place as u32), automaton.sink(false), automaton.sink(true));
        let after = |states: &StateSet, column: usize| {
            let (wide, mut reached) = (column / stride * stride * radix + column % stride, StateSet::new());
            for &state in states {
                let onward = (0..radix).map(|digit| automaton.step(state, wide + digit * stride));
                reached.extend(onward.filter(|&state| Some(state) != dead));
            }
            if let Some(full) = full.filter(|full| reached.contains(full)) {
                return Some(StateSet::from_slice(&[full]));
            }
            reached.sort_unstable();
            reached.dedup();
            (!reached.is_empty()).then_some(reached)
        };
        let (mut start, mut accepting) = (StateSet::from_slice(&[0]), automaton.accepting.clone());
        loop {
            self.spend(accepting.len())?;
            let before = (start.len(), accepting.clone());
            if self.reading.highest_first {
                start = after(&start, 0).into_iter().flatten().merge(start).dedup().collect();
            } else {
                for state in (0..accepting.len()).rev() {
                    accepting[state] |=
                        (0..radix).any(|digit| accepting[automaton.step(state as u32, digit * stride) as usize]);
                }
            }
            if (start.len(), &accepting) == (before.0, &before.1) {
                break;
            }
        }
        let tracks = automaton.tracks.iter().copied().filter(|&track| track != var).collect();
        let accepts = |states: &StateSet| states.iter().any(|&state| accepting[state as usize]);
        self.build(tracks, start, after, accepts, |states| 2 + states.len())
    }

    /// Reads the digits of a base in the other order.
    pub fn reversed(&mut self, automaton: &Automaton) -> Fallible<Automaton> {
        let count = automaton.states();
        let step = |states: &Vec<bool>, column| {
            Some((0..count as u32).map(|from| states[automaton.step(from, column) as usize]).collect())
        };
        self.build(automaton.tracks.clone(), automaton.accepting.clone(), step, |states| states[0], |_| 1 + count / 4)
    }
}
