//! Solves any wiring, with any number of states, by sparse elimination.
//!
//! A light with one undecided button forces that button. Where no light does, a button is left free. This is light
//! chasing for any wiring. It leaves a small dense system, whose unknowns are the free buttons and whose equations are
//! the *checks*: the lights that forced nothing.

use std::collections::VecDeque;
use std::sync::OnceLock;

use super::echelon::Echelon;
use super::{Digits, LinearSolver, Solvability, Wiring};
use crate::base::{Fallible, Limits};
use crate::math::graph::{Adjacency, Index};

#[derive(Debug)]
pub(super) struct Elimination {
    states: u32,
    lights_of: Adjacency,
    buttons_of: Adjacency,
    /// Each light with the button that it forces, in order.
    forced: Vec<(Index, Index)>,
    free: Vec<Index>,
    checks: Vec<Index>,
    /// For each free button, what one press of it, chased through, adds to the checks.
    columns: Vec<Digits>,
    echelon: Echelon,
    /// The echelon form of the transposed system. Only a proof of unsolvability needs it, so it is built on demand.
    transposed: OnceLock<Echelon>,
}

/// A vector of digits, one to a lane, so that many chases can run side by side.
trait Lanes: Copy + Default {
    const COUNT: usize;
    fn unit(lane: usize) -> Self;
    fn minus(self, other: Self, states: u32) -> Self;
    fn get(self, lane: usize) -> u32;
}

impl Lanes for u128 {
    const COUNT: usize = 128;

    fn unit(lane: usize) -> Self {
        1 << lane
    }

    fn minus(self, other: Self, _: u32) -> Self {
        self ^ other
    }

    fn get(self, lane: usize) -> u32 {
        (self >> lane) as u32 & 1
    }
}

impl<const N: usize> Lanes for [i16; N]
where
    Self: Default,
{
    const COUNT: usize = N;

    fn unit(lane: usize) -> Self {
        std::array::from_fn(|at| (at == lane).into())
    }

    fn minus(self, other: Self, states: u32) -> Self {
        std::array::from_fn(|at| (self[at] - other[at]).wrapping_add((self[at] - other[at]) >> 15 & states as i16))
    }

    fn get(self, lane: usize) -> u32 {
        self[lane] as u32
    }
}

impl Elimination {
    pub fn new(wiring: &Wiring, limits: &Limits) -> Fallible<Self> {
        let lights_of = wiring.lights_of_buttons(limits)?;
        let (buttons_of, echelon) = (lights_of.reversed(wiring.lights), Echelon::new(0, [], limits)?);
        let (forced, free, checks, columns, transposed) = Default::default();
        let mut this =
            Self { states: wiring.states, lights_of, buttons_of, forced, free, checks, columns, echelon, transposed };
        this.plan(wiring);
        limits.reserve(this.free.len(), Digits::bytes(this.checks.len(), this.states))?;
        this.columns =
            if this.states == 2 { this.chase_each::<u128>(limits) } else { this.chase_each::<[i16; 16]>(limits) }?;
        this.echelon = Echelon::augmented(&this.columns, this.checks.len(), limits)?;
        Ok(this)
    }

    /// Plans the chase. Taking the oldest light with the fewest undecided buttons makes the decided part grow evenly.
    fn plan(&mut self, wiring: &Wiring) {
        let lights = 0..self.buttons_of.len() as Index;
        let mut undecided: Vec<usize> = lights.clone().map(|light| self.buttons_of.of(light).len()).collect();
        let mut queues = vec![VecDeque::new(); undecided.iter().max().map_or(0, |most| most + 1)];
        lights.for_each(|light| queues[undecided[light as usize]].push_back(light));
        let (mut decided, mut used) = (vec![false; self.lights_of.len()], vec![false; undecided.len()]);
        while let Some(light) = queues.iter_mut().find_map(VecDeque::pop_front) {
            if std::mem::replace(&mut used[light as usize], true) {
                continue;
            }
            let open: Vec<Index> =
                self.buttons_of.of(light).iter().copied().filter(|&button| !decided[button as usize]).collect();
            match open.split_last() {
                None => self.checks.push(light),
                Some((&last, others)) => {
                    self.free.extend(others);
                    self.forced.push((light, last));
                }
            }
            for button in open {
                decided[button as usize] = true;
                for &other in self.lights_of.of(button).iter().filter(|&&other| !used[other as usize]) {
                    undecided[other as usize] -= 1;
                    queues[undecided[other as usize]].push_back(other);
                }
            }
        }
        self.free.extend(wiring.pressable().filter(|&button| !decided[button]).map(|button| button as Index));
    }

    /// Fills in the forced presses, and gives what each check still lacks.
    fn chase<L: Lanes>(&self, presses: &mut [L], change: impl Fn(Index) -> L) -> Vec<L> {
        let lacking = |presses: &[L], light: Index| {
            self.buttons_of
                .of(light)
                .iter()
                .fold(change(light), |rest, &button| rest.minus(presses[button as usize], self.states))
        };
        for &(light, button) in &self.forced {
            presses[button as usize] = lacking(presses, light);
        }
        self.checks.iter().map(|&light| lacking(presses, light)).collect()
    }

    fn chase_each<L: Lanes>(&self, limits: &Limits) -> Fallible<Vec<Digits>> {
        let mut columns = Vec::new();
        for batch in self.free.chunks(L::COUNT) {
            limits.poll()?;
            let mut presses = vec![L::default(); self.lights_of.len()];
            batch.iter().enumerate().for_each(|(lane, &button)| presses[button as usize] = L::unit(lane));
            let added: Vec<L> = self
                .chase(&mut presses, |_| L::default())
                .into_iter()
                .map(|lack| L::default().minus(lack, self.states))
                .collect();
            columns.extend(
                (0..batch.len()).map(|lane| Digits::new(self.states, added.iter().map(|added| added.get(lane)))),
            );
        }
        Ok(columns)
    }

    /// Chases from the given free presses. Returns all the presses, and what each check still lacks.
    fn chase_one(&self, free: impl Iterator<Item = u32>, change: Option<&Digits>) -> (Digits, Vec<u32>) {
        let mut presses = vec![[0i16]; self.lights_of.len()];
        self.free.iter().zip(free).for_each(|(&button, count)| presses[button as usize] = [count as i16]);
        let lacking = self.chase(&mut presses, |light| [change.map_or(0, |change| change.get(light as usize) as i16)]);
        (
            Digits::new(self.states, presses.iter().map(|count| count.get(0))),
            lacking.iter().map(|lack| lack.get(0)).collect(),
        )
    }

    fn certificate(&self, lacking: &Digits, limits: &Limits) -> Fallible<Digits> {
        if self.transposed.get().is_none() {
            let row = |check: usize| Digits::new(self.states, self.columns.iter().map(|column| column.get(check)));
            let _ = self.transposed.set(Echelon::augmented(
                &(0..self.checks.len()).map(row).collect::<Vec<_>>(),
                self.free.len(),
                limits,
            )?);
        }
        let invariants = self.transposed.get().into_iter().flat_map(|echelon| echelon.rows_from(self.free.len()));
        let telling = invariants
            .map(|(_, row)| row.select(self.free.len()..row.len()))
            .filter(|weights| weights.dot(lacking) != 0);
        let mut weights = Digits::filled(self.buttons_of.len(), self.states, 0);
        for of_checks in telling.min_by_key(|weights| weights.support().count()).iter() {
            self.checks
                .iter()
                .zip(of_checks.iter())
                .for_each(|(&light, weight)| weights.add_at(light as usize, weight));
        }
        // A forced button reaches only its own light and later ones, so a weight on that light can cancel the rest.
        for &(light, button) in self.forced.iter().rev() {
            let sum = self
                .lights_of
                .of(button)
                .iter()
                .fold(0, |sum, &other| (sum + weights.get(other as usize)) % self.states);
            weights.add_at(light as usize, self.states - sum);
        }
        Ok(weights)
    }
}

impl LinearSolver for Elimination {
    fn solve(&self, change: &Digits, limits: &Limits) -> Fallible<Solvability<Digits>> {
        let (_, lacking) = self.chase_one(std::iter::empty(), Some(change));
        let padded = lacking.iter().copied().chain(self.free.iter().map(|_| 0));
        let mut target = Digits::new(self.states, padded).times(self.states - 1);
        Ok(match self.echelon.clear(&mut target, self.checks.len()) {
            true => Solvability::Solvable(self.chase_one(target.iter().skip(self.checks.len()), Some(change)).0),
            false => Solvability::Unsolvable(self.certificate(&Digits::new(self.states, lacking), limits)?),
        })
    }

    fn orders(&self) -> Vec<u32> {
        self.echelon.rows_from(self.checks.len()).map(|(column, row)| self.states / row.get(column)).collect()
    }

    fn generators(&self, limits: &Limits) -> Fallible<Vec<Digits>> {
        let generator = |(_, row): (usize, &Digits)| {
            limits.poll().map(|()| self.chase_one(row.iter().skip(self.checks.len()), None).0)
        };
        self.echelon.rows_from(self.checks.len()).map(generator).collect()
    }
}
