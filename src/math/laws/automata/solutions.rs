//! The tuples that some automata all accept, counted, summed and in lexicographic order, without listing them.
//!
//! The automata are unrolled into a layer for each digit. A tuple is then one path through the layers, so counting paths
//! counts tuples, and the counts decide each digit of the tuple at a given index.

use hashbrown::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use super::automaton::{Automaton, DfaBuilder};
use crate::base::Fallible;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::Var;

pub type Tuple = SmallVec<[i64; 4]>;

#[derive(Clone, Copy)]
struct Transition {
    from: u32,
    to: u32,
    column: u32,
}

pub struct Solutions {
    numeration: Numeration,
    vars: usize,
    nodes: usize,
    /// One layer for each digit, highest first. Only the edges that lie on an accepting path are kept.
    layers: Vec<Vec<Transition>>,
    len: u128,
}

/// One of the automata, with what it reads.
struct Conjunct<'a> {
    automaton: &'a Automaton,
    dead: Option<u32>,
    /// Its own column is the sum of a part for the variables' column and a part for the constants in each layer.
    of_column: Vec<usize>,
    of_layer: Vec<usize>,
}

impl Solutions {
    /// The automata may read the first `vars` variables, and the `constants`. The tuples are those whose members have
    /// no more digits than `bound` has.
    pub(super) fn of(
        automata: &[Automaton],
        vars: usize,
        constants: &[(Var, i128)],
        bound: i128,
        builder: &mut DfaBuilder,
    ) -> Fallible<Self> {
        let (reading, tracks) = (builder.reading, (0..vars as Var).collect_vec());
        let (numeration, greedy) = (reading.numeration, builder.everything(tracks.clone())?);
        let length = numeration.length(constants.iter().map(|&(_, value)| value).fold(bound, i128::max));
        let conjunct = |automaton| {
            let automaton: &Automaton = automaton;
            let value = |track: &Var| constants.iter().find(|(var, _)| var == track).map_or(0, |&(_, value)| value);
            let of_layer = numeration.columns(&automaton.tracks.iter().map(value).collect_vec(), length);
            let of_column = reading.columns_within(&automaton.tracks, &tracks);
            Conjunct { automaton, dead: automaton.sink(false), of_column, of_layer }
        };
        let conjuncts = automata.iter().chain([&greedy]).map(conjunct).collect_vec();
        let (mut layers, mut nodes) = (Vec::new(), 1);
        let mut states = vec![(SmallVec::<[u32; 8]>::from_elem(0, conjuncts.len()), 0)];
        for place in 0..length {
            let (mut layer, mut reached) = (Vec::new(), HashMap::new());
            builder.spend(states.len() * greedy.width)?;
            for ((before, from), column) in states.iter().cartesian_product(0..greedy.width) {
                let step = |(each, &state): (&Conjunct, &u32)| {
                    let after = each.automaton.step(state, each.of_column[column] + each.of_layer[place]);
                    (Some(after) != each.dead).then_some(after)
                };
                if let Some(after) = conjuncts.iter().zip(before).map(step).collect() {
                    let next = nodes + reached.len() as u32;
                    let to = *reached.entry(after).or_insert(next);
                    builder.limits.push(&mut layer, Transition { from: *from, to, column: column as u32 })?;
                }
            }
            layers.push(layer);
            nodes += reached.len() as u32;
            states = reached.into_iter().collect();
        }
        let accepts = |states: &[u32]| conjuncts.iter().zip(states).all(|(each, &state)| each.automaton.accepts(state));
        let nodes = trim(&mut layers, states.iter().filter(|(states, _)| accepts(states)).map(|&(_, node)| node));
        if !reading.highest_first {
            layers.reverse();
            layers.iter_mut().flatten().for_each(|edge| (edge.from, edge.to) = (edge.to, edge.from));
        }
        let mut solutions = Self { numeration, vars, nodes, layers, len: 0 };
        let paths = solutions.paths_to_the_end(&|_, _| true);
        solutions.len = solutions.layers[0].iter().fold(0, |sum, edge| sum.saturating_add(paths[edge.to as usize]));
        Ok(solutions)
    }

    /// The number of tuples, saturating at `u128::MAX`.
    pub fn len(&self) -> u128 {
        self.len
    }

    fn digit_of(&self, edge: &Transition, var: usize) -> usize {
        self.numeration.digit_in(edge.column as usize, var)
    }

    /// The members of the tuple must be ints.
    pub fn get(&self, mut index: u128) -> Tuple {
        let mut words: Vec<Vec<usize>> = Vec::new();
        for var in 0..self.vars {
            let fits = |layer: usize, edge: &Transition| {
                words.iter().enumerate().all(|(var, word)| word[layer] == self.digit_of(edge, var))
            };
            let (after, mut before, mut word) = (self.paths_to_the_end(&fits), vec![0u128; self.nodes], Vec::new());
            self.layers[0].iter().for_each(|edge| before[edge.from as usize] = 1);
            for (layer, edges) in self.layers.iter().enumerate() {
                let with = |digit: usize| {
                    edges.iter().filter(move |edge| self.digit_of(edge, var) == digit && fits(layer, edge))
                };
                let through = |edge: &Transition| before[edge.from as usize].saturating_mul(after[edge.to as usize]);
                let mut digit = 0;
                while digit + 1 < self.numeration.radix()
                    && let Some(rest) = index.checked_sub(with(digit).map(through).fold(0, u128::saturating_add))
                {
                    (index, digit) = (rest, digit + 1);
                }
                word.push(digit);
                for edge in with(digit) {
                    before[edge.to as usize] = before[edge.to as usize].saturating_add(before[edge.from as usize]);
                }
            }
            words.push(word);
        }
        let value = |word: Vec<usize>| self.numeration.value(word.into_iter()).and_then(|n| n.try_into().ok());
        words.into_iter().map(|word| value(word).expect("the caller has shown that the members are ints")).collect()
    }

    /// The sum over all tuples of `constant` plus each member times its factor, modulo `modulus` if there is one.
    /// `None` if it overflows.
    pub(super) fn total(&self, constant: i128, factors: &[i128], modulus: Option<i128>) -> Option<i128> {
        let reduce = |n: i128| modulus.map_or(n, |modulus| n.rem_euclid(modulus));
        let plus_product = |sum: i128, a: i128, b: i128| sum.checked_add(reduce(a).checked_mul(reduce(b))?).map(reduce);
        // Each node has the number of paths from it to the end, and the sum of the terms along them.
        let mut onward = vec![(0, 0); self.nodes];
        self.layers.last()?.iter().for_each(|edge| onward[edge.to as usize] = (1, constant));
        for (edges, weight) in self.layers.iter().rev().zip(self.numeration.weights()) {
            for edge in edges {
                let mut digits = factors.iter().enumerate().map(|(var, &factor)| (factor, self.digit_of(edge, var)));
                let own = digits.try_fold(0, |sum, (factor, digit)| plus_product(sum, factor, digit as i128))?;
                let ((paths, sum), from) = (onward[edge.to as usize], &mut onward[edge.from as usize]);
                from.0 = plus_product(from.0, paths, 1)?;
                from.1 = plus_product(plus_product(from.1, sum, 1)?, plus_product(0, own, weight)?, paths)?;
            }
        }
        let mut starts = self.layers[0].iter().map(|edge| edge.from).unique();
        starts.try_fold(0, |sum, node| plus_product(sum, onward[node as usize].1, 1))
    }

    /// For each node, the number of paths from it to the last layer that use only edges which `fits` allows.
    fn paths_to_the_end(&self, fits: &impl Fn(usize, &Transition) -> bool) -> Vec<u128> {
        let mut paths = vec![0u128; self.nodes];
        self.layers.last().into_iter().flatten().for_each(|edge| paths[edge.to as usize] = 1);
        for (layer, edges) in self.layers.iter().enumerate().rev() {
            for edge in edges.iter().filter(|edge| fits(layer, edge)) {
                paths[edge.from as usize] = paths[edge.from as usize].saturating_add(paths[edge.to as usize]);
            }
        }
        paths
    }
}

/// Keeps only the edges that lead to one of `ends`, renumbers their nodes, and returns the number of nodes.
fn trim(layers: &mut [Vec<Transition>], ends: impl Iterator<Item = u32>) -> usize {
    let mut kept: HashMap<u32, u32> = ends.zip(0..).collect();
    for layer in layers.iter_mut().rev() {
        layer.retain(|edge| kept.contains_key(&edge.to));
        layer.shrink_to_fit();
        for edge in layer {
            let next = kept.len() as u32;
            (edge.from, edge.to) = (*kept.entry(edge.from).or_insert(next), kept[&edge.to]);
        }
    }
    kept.len()
}
