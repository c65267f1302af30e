//! Finds the lost positions of a box by striking out all that have a move to one. That takes time only for the lost
//! positions, which are often few. The moves are read backwards from their automaton.

use hashbrown::HashMap;
use itertools::Itertools;

use super::learning::SparseTable;
use crate::base::{Fallible, Limits};
use crate::math::laws::automata::{Prover, Tuple};
use crate::math::laws::induction::{GameFormulas, Moves};
use crate::math::laws::machine::DigitMachine;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Term, Var, all, any, number, variables};

const MAX_AXES: usize = 5;
/// A block has up to 2 to this power positions.
const BLOCK_BITS: usize = 8;
/// Choosing a digit takes about as long as striking out this many positions.
const STEPS_PER_DIGIT: u64 = 16;

type Point = [usize; MAX_AXES];

pub struct Sieve {
    axes: usize,
    /// It accepts a position, followed by one of its options.
    moves: DigitMachine,
    /// It accepts the positions that have a move out of the game that wins.
    struck_at_once: DigitMachine,
    /// The side and the steps of each table so far.
    costs: Vec<(f64, f64)>,
}

/// Strikes out the positions that a machine accepts before some given numbers. It chooses their digits from the highest
/// down to a *block*, whose pattern of struck positions it remembers.
struct Striker<'a> {
    machine: &'a DigitMachine,
    dead: Option<u32>,
    grid: &'a BlockGrid,
    /// What the given numbers add to the column at each place, lowest first.
    given: Vec<usize>,
    /// The offsets that are struck in a block, by the state at its corner and the given digits inside it.
    patterns: HashMap<(u32, usize), Vec<usize>>,
    steps: u64,
}

/// A box whose sides have been rounded up to whole blocks.
struct BlockGrid {
    sides: Vec<usize>,
    strides: Vec<usize>,
    /// The side of a block is 2 to this power.
    block_places: usize,
}

impl Sieve {
    /// Gives `None` unless each move leaves one part at the most and raises no parameter, so that a box holds all that
    /// its positions depend on.
    pub fn new(rules: &GameFormulas, prover: &mut Prover) -> Fallible<Option<Self>> {
        let (axes, own) = (rules.parameters, variables(rules.parameters));
        let rises =
            rules.extent.and(&rules.leaves_part(|part| any(own.iter().zip(part).map(|(old, new)| old.below(new)))));
        let is_split = |moves: &Moves| moves.reaches_loss(&all([])).is_err();
        if !(1..=MAX_AXES).contains(&axes) || rules.moves.iter().any(is_split) || prover.is_possible(&rises)? {
            return Ok(None);
        }
        let is_option =
            |part: &[Term]| all(part.iter().zip(axes as Var..).map(|(left, var)| left.equals(&Term::Var(var))));
        let leaving = rules.moves.iter().filter(|moves| moves.parts.is_empty());
        let wins = leaving.map(|moves| moves.such_that(moves.value(&number(0)).equals(&number(0))));
        let struck_at_once = prover.machine(&any(wins), axes)?;
        let moves = prover.machine(&rules.leaves_part(is_option), 2 * axes)?;
        let is_binary = [&moves, &struck_at_once].iter().all(|machine| machine.numeration == Numeration::BINARY);
        Ok(is_binary.then_some(Self { axes, moves, struck_at_once, costs: Vec::new() }))
    }

    /// The steps that a side will take, if they go on growing as they have.
    fn expected_steps(&self, side: usize) -> f64 {
        let [.., (earlier_side, earlier), (last_side, last)] = self.costs[..] else { return 0.0 };
        last * (side as f64 / last_side).powf((last / earlier).log(last_side / earlier_side))
    }

    /// The lost positions in a box that holds every value of each bool. `None` if that takes more steps than the budget.
    pub fn lost_positions(&mut self, sides: &[usize], budget: u64, limits: &Limits) -> Fallible<Option<SparseTable>> {
        let (side, grid) = (sides.iter().copied().max().unwrap_or(1), BlockGrid::around(sides));
        let bits = grid.sides[0].checked_mul(grid.strides[0]);
        let Some(bits) = bits.filter(|_| self.expected_steps(side) <= budget as f64) else { return Ok(None) };
        let digits = Numeration::BINARY.length(side as i128 - 1).max(grid.block_places);
        let (mut struck, mut cells) = (Vec::new(), Vec::new());
        limits.resize(&mut struck, bits.div_ceil(64), 0u64)?;
        Striker::new(&self.struck_at_once, &grid, digits).strike(0, digits, [0; MAX_AXES], &mut struck);
        let mut striker = Striker::new(&self.moves, &grid, digits);
        let (&row_length, outer_sides) = sides.split_last().expect("a sieve has an axis");
        for row in outer_sides.iter().map(|&side| 0..side).multi_cartesian_product() {
            let start = grid.index(&row);
            for last in 0..row_length {
                if struck[(start + last) / 64] >> ((start + last) % 64) & 1 == 1 {
                    continue;
                }
                if limits.poll().map(|()| striker.steps > budget)? {
                    return Ok(None);
                }
                let at: Tuple = row.iter().chain([&last]).map(|&x| x as i64).collect();
                for (place, column) in striker.given.iter_mut().enumerate() {
                    *column = at.iter().rfold(0, |column, &x| 2 * column + (x as usize >> place & 1)) << self.axes;
                }
                striker.strike(0, digits, [0; MAX_AXES], &mut struck);
                limits.push(&mut cells, (at, 1))?;
            }
        }
        self.costs.push((side as f64, striker.steps.max(1) as f64));
        Ok(Some(SparseTable { axes: self.axes, side, cells }))
    }
}

impl BlockGrid {
    fn around(sides: &[usize]) -> Self {
        let block_places = (BLOCK_BITS / sides.len()).max(1);
        let sides = sides.iter().map(|side| side.next_multiple_of(1 << block_places)).collect_vec();
        let strides = (0..sides.len()).map(|axis| sides[axis + 1..].iter().product()).collect();
        Self { sides, strides, block_places }
    }

    fn index(&self, at: &[usize]) -> usize {
        at.iter().zip(&self.strides).map(|(x, stride)| x * stride).sum()
    }
}

impl<'a> Striker<'a> {
    fn new(machine: &'a DigitMachine, grid: &'a BlockGrid, digits: usize) -> Self {
        Self { machine, dead: machine.dead_state(), grid, given: vec![0; digits], patterns: HashMap::new(), steps: 0 }
    }

    /// The states and the points that one more digit leads to, inside the grid.
    fn onward(&self, state: u32, place: usize, at: Point) -> impl Iterator<Item = (u32, Point)> + use<'a> {
        let (&Self { machine, dead, grid, .. }, row) =
            (self, ((state as usize) << self.machine.tracks) + self.given[place]);
        let live = machine.next[row..][..1 << grid.sides.len()]
            .iter()
            .enumerate()
            .filter(move |&(_, &next)| Some(next) != dead);
        let points = live
            .map(move |(column, &next)| (next, std::array::from_fn(|axis| at[axis] | (column >> axis & 1) << place)));
        points.filter(|(_, at): &(u32, Point)| at.iter().zip(&grid.sides).all(|(x, side)| x < side))
    }

    fn pattern(&self, state: u32, places: usize, at: Point) -> Vec<usize> {
        match places.checked_sub(1) {
            Some(place) => self.onward(state, place, at).flat_map(|(next, at)| self.pattern(next, place, at)).collect(),
            None => Vec::from_iter((self.machine.outputs[state as usize] == 1).then(|| self.grid.index(&at))),
        }
    }

    /// `at` has the digits that have been chosen, and `places` are still to come.
    fn strike(&mut self, state: u32, places: usize, at: Point, struck: &mut [u64]) {
        self.steps += STEPS_PER_DIGIT;
        if places > self.grid.block_places {
            return self.onward(state, places - 1, at).for_each(|(next, at)| self.strike(next, places - 1, at, struck));
        }
        let key = (state, self.given[..places].iter().fold(0, |key, column| key << self.machine.tracks | column));
        if !self.patterns.contains_key(&key) {
            self.patterns.insert(key, self.pattern(state, places, [0; MAX_AXES]));
        }
        let (corner, pattern) = (self.grid.index(&at), &self.patterns[&key]);
        pattern.iter().for_each(|offset| struck[(corner + offset) / 64] |= 1 << ((corner + offset) % 64));
        self.steps += pattern.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sieve_leaves_the_positions_that_have_no_move_to_a_loss() {
        let (mut random, limits, (a, b, k)) =
            (fastrand::Rng::with_seed(66), Limits::default(), (Term::Var(0), Term::Var(1), Term::Var(1 << 10)));
        for _ in 0..12 {
            let rays = [(); 3].map(|()| [random.usize(..3), random.usize(..3)]).map(|[i, j]| [i.max(1 - j.min(1)), j]);
            let along = |[i, j]: [usize; 2]| {
                let left = vec![a.minus(&k.times(i as u64)), b.minus(&k.times(j as u64))];
                let guard = all(left.iter().map(|heap| number(0).at_most(heap)).chain([number(0).below(&k)]));
                Moves { vars: vec![1 << 10], guard, parts: vec![left], others: Vec::new() }
            };
            let rules =
                GameFormulas { parameters: 2, extent: all([]), moves: rays.map(along).into(), lemmas: Vec::new() };
            let side = random.usize(5..70);
            let mut lost: Vec<[usize; 2]> = Vec::new();
            for (x, y) in (0..side).cartesian_product(0..side) {
                let option = |([i, j], k): ([usize; 2], usize)| Some([x.checked_sub(i * k)?, y.checked_sub(j * k)?]);
                let mut options = rays.into_iter().cartesian_product(1..side).filter_map(option);
                if !options.any(|option| lost.binary_search(&option).is_ok()) {
                    lost.push([x, y]);
                }
            }
            let mut sieve = Sieve::new(&rules, &mut Prover::new(&limits)).unwrap().unwrap();
            let table = sieve.lost_positions(&[side, side], u64::MAX, &limits).unwrap().unwrap();
            assert_eq!(
                table.cells.iter().map(|(at, _)| [at[0] as usize, at[1] as usize]).collect_vec(),
                lost,
                "{rays:?}"
            );
        }
    }
}
