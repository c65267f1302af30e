//! The tuples that an automaton accepts, counted and in lexicographic order, without listing them.
//!
//! The automaton is unrolled into a layer for each binary digit of an int. A tuple is then one path through the layers,
//! so counting paths counts tuples, and the counts decide each digit of the tuple at a given index.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::automaton::Automaton;
use crate::base::{Fallible, Limits};

const DIGITS: usize = 63;

pub type Tuple = SmallVec<[i64; 4]>;

#[derive(Clone, Copy)]
struct Transition {
    from: u32,
    to: u32,
    /// Bit i is the digit of variable i.
    digits: u32,
}

pub struct Solutions {
    vars: usize,
    nodes: usize,
    /// One layer for each digit, highest first. Only the edges that lie on an accepting path are kept.
    layers: Vec<Vec<Transition>>,
    len: u128,
}

impl Solutions {
    /// Unless it accepts nothing, the automaton must have a track for each of the first `vars` variables, and no other.
    pub(super) fn of(automaton: &Automaton, vars: usize, highest_first: bool, limits: &Limits) -> Fallible<Self> {
        let (mut layers, mut states, mut nodes) = (Vec::new(), vec![(0, 0)], 1);
        for _ in 0..DIGITS {
            let (mut layer, mut reached) = (Vec::new(), HashMap::new());
            for &(state, from) in &states {
                limits.poll()?;
                for digits in 0..1 << automaton.tracks.len() {
                    let next = nodes + reached.len() as u32;
                    let to = *reached.entry(automaton.step(state, digits)).or_insert(next);
                    limits.push(&mut layer, Transition { from, to, digits: digits as u32 })?;
                }
            }
            layers.push(layer);
            nodes += reached.len() as u32;
            states = reached.into_iter().collect();
        }
        let accepting = states.iter().filter(|(state, _)| automaton.accepts(*state)).map(|&(_, node)| node);
        let nodes = trim(&mut layers, accepting);
        if !highest_first {
            layers.reverse();
            layers.iter_mut().flatten().for_each(|edge| (edge.from, edge.to) = (edge.to, edge.from));
        }
        let mut solutions = Self { vars, nodes, layers, len: 0 };
        let paths = solutions.paths_to_the_end(&|_, _| true);
        solutions.len = solutions.layers[0].iter().fold(0, |sum, edge| sum.saturating_add(paths[edge.to as usize]));
        Ok(solutions)
    }

    /// The number of tuples, saturating at `u128::MAX`.
    pub fn len(&self) -> u128 {
        self.len
    }

    pub fn get(&self, mut index: u128) -> Tuple {
        let mut tuple = Tuple::new();
        for var in 0..self.vars {
            let digit_of = |edge: &Transition, var: usize| i64::from(edge.digits >> var & 1);
            let fits = |layer: usize, edge: &Transition| {
                tuple.iter().enumerate().all(|(var, n)| n >> (DIGITS - 1 - layer) & 1 == digit_of(edge, var))
            };
            let (after, mut before, mut value) = (self.paths_to_the_end(&fits), vec![0u128; self.nodes], 0);
            self.layers[0].iter().for_each(|edge| before[edge.from as usize] = 1);
            for (layer, edges) in self.layers.iter().enumerate() {
                let with =
                    |digit: i64| edges.iter().filter(move |edge| digit_of(edge, var) == digit && fits(layer, edge));
                let through = |edge: &Transition| before[edge.from as usize].saturating_mul(after[edge.to as usize]);
                let zeros = with(0).map(through).fold(0, u128::saturating_add);
                let digit = i64::from(index >= zeros);
                (index, value) = (index.checked_sub(zeros).unwrap_or(index), value << 1 | digit);
                for edge in with(digit) {
                    before[edge.to as usize] = before[edge.to as usize].saturating_add(before[edge.from as usize]);
                }
            }
            tuple.push(value);
        }
        tuple
    }

    /// For each node, the number of paths from it to the last layer that use only edges which `fits` allows.
    fn paths_to_the_end(&self, fits: &impl Fn(usize, &Transition) -> bool) -> Vec<u128> {
        let mut paths = vec![0u128; self.nodes];
        self.layers[DIGITS - 1].iter().for_each(|edge| paths[edge.to as usize] = 1);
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
