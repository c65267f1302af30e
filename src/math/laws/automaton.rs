//! Finite automata over the binary digits of several naturals at once. Each accepts a tuple however many zeros pad it.

use std::hash::Hash;

use hashbrown::HashMap;
use itertools::Itertools;

use super::term::Var;
use crate::base::{Fallible, Fault, Limits, Problem};

const MAX_STATES: usize = 200_000;
const MAX_TRACKS: usize = 16;

/// A deterministic, complete and minimal automaton, which starts in state 0.
#[derive(Clone, Debug)]
pub(super) struct Automaton {
    /// The variables that are read, in ascending order. Bit i of a symbol is a digit of the i-th variable.
    pub tracks: Vec<Var>,
    next: Vec<u32>,
    accepting: Vec<bool>,
}

/// Builds the automata of one attempt, which has a budget of work and a fixed order of reading digits.
pub(super) struct DfaBuilder<'a> {
    pub highest_first: bool,
    pub transitions_left: u64,
    pub most_states: usize,
    pub limits: &'a Limits,
}

pub(super) fn too_large() -> Problem {
    Problem::limit("its automata grow too large").marked(Fault::AutomatonTooLarge)
}

impl Automaton {
    pub fn constant(holds: bool) -> Automaton {
        Automaton { tracks: Vec::new(), next: vec![0], accepting: vec![holds] }
    }

    #[inline]
    pub fn step(&self, state: u32, symbol: usize) -> u32 {
        self.next[(state as usize) << self.tracks.len() | symbol]
    }

    pub fn accepts(&self, state: u32) -> bool {
        self.accepting[state as usize]
    }

    pub fn is_empty(&self) -> bool {
        !self.accepting.contains(&true)
    }

    pub fn negated(mut self) -> Automaton {
        self.accepting.iter_mut().for_each(|accepting| *accepting = !*accepting);
        self
    }

    /// Maps each symbol over `tracks`, a superset of this automaton's tracks, to this automaton's own symbol.
    fn symbols_within(&self, tracks: &[Var]) -> Vec<usize> {
        let places = self.tracks.iter().map(|own| tracks.partition_point(|track| track < own)).collect_vec();
        (0..1 << tracks.len())
            .map(|symbol: usize| places.iter().rev().fold(0, |own, place| own << 1 | symbol >> place & 1))
            .collect()
    }
}

impl DfaBuilder<'_> {
    fn spend(&mut self, transitions: usize) -> Fallible<()> {
        self.transitions_left = self.transitions_left.checked_sub(transitions as u64).ok_or_else(too_large)?;
        self.limits.poll()
    }

    /// Builds the automaton of the states that `step` reaches from `start`. `cost` is the work of one step.
    fn build<S: Clone + Eq + Hash>(
        &mut self,
        tracks: Vec<Var>,
        start: S,
        mut step: impl FnMut(&S, usize) -> S,
        accepts: impl Fn(&S) -> bool,
        cost: impl Fn(&S) -> usize,
    ) -> Fallible<Automaton> {
        if tracks.len() > MAX_TRACKS {
            return Err(too_large());
        }
        let (mut states, mut next) = (vec![start.clone()], Vec::new());
        let mut numbers: HashMap<S, u32> = HashMap::from([(start, 0)]);
        while let Some(state) = states.get(next.len() >> tracks.len()).cloned() {
            self.spend(if states.len() > MAX_STATES { usize::MAX } else { cost(&state) << tracks.len() })?;
            for symbol in 0..1 << tracks.len() {
                next.push(*numbers.entry(step(&state, symbol)).or_insert_with_key(|new| {
                    states.push(new.clone());
                    states.len() as u32 - 1
                }));
            }
        }
        self.most_states = self.most_states.max(states.len());
        self.minimal(Automaton { tracks, next, accepting: states.iter().map(accepts).collect() })
    }

    /// Minimises by Moore's refinement. Classes are numbered as they are met, so the start state stays 0.
    fn minimal(&mut self, automaton: Automaton) -> Fallible<Automaton> {
        let width = 1 << automaton.tracks.len();
        let (mut class, mut count): (Vec<u32>, _) =
            (automaton.accepting.iter().map(|&accepting| accepting.into()).collect(), 0);
        loop {
            self.spend(automaton.next.len() / 4 + class.len())?;
            let rows = automaton.next.chunks(width).zip(&class);
            let signatures =
                rows.flat_map(|(row, &own)| row.iter().map(|&to| class[to as usize]).chain([own])).collect_vec();
            let (mut numbers, mut firsts) = (HashMap::new(), Vec::new());
            let number = |(state, signature)| {
                *numbers.entry(signature).or_insert_with(|| (firsts.push(state), firsts.len() as u32 - 1).1)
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

    pub fn combine(&mut self, a: &Automaton, b: &Automaton, op: fn(bool, bool) -> bool) -> Fallible<Automaton> {
        let tracks = a.tracks.iter().merge(&b.tracks).dedup().copied().collect_vec();
        self.spend(1 << tracks.len().min(40))?;
        let (of_a, of_b) = (a.symbols_within(&tracks), b.symbols_within(&tracks));
        let step = |&(p, q): &(u32, u32), symbol: usize| (a.step(p, of_a[symbol]), b.step(q, of_b[symbol]));
        self.build(tracks, (0, 0), step, |&(p, q)| op(a.accepting[p as usize], b.accepting[q as usize]), |_| 1)
    }

    /// Quantifies `var` existentially. Its value may be the longest, so the other tracks are padded with high zeros.
    pub fn project(&mut self, automaton: Automaton, var: Var) -> Fallible<Automaton> {
        let Ok(place) = automaton.tracks.binary_search(&var) else { return Ok(automaton) };
        let after = |states: &Vec<u32>, symbol: usize| {
            let wide = (symbol >> place << (place + 1)) | symbol & ((1 << place) - 1);
            let mut reached = states
                .iter()
                .flat_map(|&state| [wide, wide | 1 << place].map(|symbol| automaton.step(state, symbol)))
                .collect_vec();
            reached.sort_unstable();
            reached.dedup();
            reached
        };
        let (mut start, mut accepting) = (vec![0], automaton.accepting.clone());
        loop {
            self.spend(accepting.len())?;
            let before = (start.len(), accepting.clone());
            if self.highest_first {
                start = after(&start, 0).into_iter().merge(start).dedup().collect();
            } else {
                for state in (0..accepting.len()).rev() {
                    accepting[state] |=
                        [0, 1 << place].iter().any(|&symbol| accepting[automaton.step(state as u32, symbol) as usize]);
                }
            }
            if (start.len(), &accepting) == (before.0, &before.1) {
                break;
            }
        }
        let tracks = automaton.tracks.iter().copied().filter(|&track| track != var).collect();
        self.build(
            tracks,
            start,
            after,
            |states| states.iter().any(|&state| accepting[state as usize]),
            |states| 3 + states.len(),
        )
    }

    /// Converts an automaton that reads the lowest digit first to this attempt's order, by reversing it if need be.
    fn in_order(&mut self, lowest_first: Automaton) -> Fallible<Automaton> {
        if !self.highest_first {
            return Ok(lowest_first);
        }
        let count = lowest_first.accepting.len();
        let step = |states: &Vec<bool>, symbol| {
            (0..count as u32).map(|from| states[lowest_first.step(from, symbol) as usize]).collect()
        };
        self.build(
            lowest_first.tracks.clone(),
            lowest_first.accepting.clone(),
            step,
            |states| states[0],
            |_| 1 + count / 4,
        )
    }

    /// Accepts `sum of coefficient * variable == bound`, or `<= bound`. A state is the bound on the unread digits.
    pub fn linear(&mut self, terms: &[(Var, i128)], bound: i128, is_equation: bool) -> Fallible<Automaton> {
        let step = |rest: &Option<i128>, symbol: usize| {
            let rest = (*rest)?
                - terms
                    .iter()
                    .enumerate()
                    .filter(|(place, _)| symbol >> place & 1 == 1)
                    .map(|(_, term)| term.1)
                    .sum::<i128>();
            (!is_equation || rest & 1 == 0).then_some(rest >> 1)
        };
        let accepts = |rest: &Option<i128>| rest.is_some_and(|rest| if is_equation { rest == 0 } else { rest >= 0 });
        let lowest_first = self.build(terms.iter().map(|term| term.0).collect(), Some(bound), step, accepts, |_| 1)?;
        self.in_order(lowest_first)
    }

    /// Accepts `result == op(a, b)`, digit by digit. The variables need not differ.
    pub fn bitwise(&mut self, [a, b, result]: [Var; 3], op: fn(bool, bool) -> bool) -> Fallible<Automaton> {
        let tracks = [a, b, result].into_iter().sorted().dedup().collect_vec();
        let digit = |symbol: usize, var: Var| symbol >> tracks.partition_point(|&track| track < var) & 1 == 1;
        self.build(
            tracks.clone(),
            true,
            |&right, symbol| right && op(digit(symbol, a), digit(symbol, b)) == digit(symbol, result),
            |&right| right,
            |_| 1,
        )
    }

    /// Accepts `entry == list[index]`; `index` must be the earlier track. A state is the unread parts of the pairs.
    pub fn table(&mut self, [index, entry]: [Var; 2], list: impl Iterator<Item = u128>) -> Fallible<Automaton> {
        let step = |pairs: &Vec<(u128, u128)>, symbol: usize| {
            pairs
                .iter()
                .filter(|(i, v)| (i & 1 | (v & 1) << 1) as usize == symbol)
                .map(|(i, v)| (i >> 1, v >> 1))
                .collect()
        };
        let lowest_first = self.build(
            vec![index, entry],
            (0..).zip(list).collect(),
            step,
            |pairs| pairs.contains(&(0, 0)),
            |pairs| 1 + pairs.len(),
        )?;
        self.in_order(lowest_first)
    }
}
