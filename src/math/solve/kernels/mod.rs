//! Kernels fill a box of positions in order, without visiting each move. They know a game only by its structure.

mod amounts;
mod lines;
pub mod outcomes;
mod splits;
pub mod values;
mod vectors;

use hashbrown::HashMap;
use itertools::Itertools;

use crate::base::Limits;

pub const AXES: usize = 4;

/// The coordinates of a position. A game with fewer than `AXES` axes uses the last ones.
pub type Point = [usize; AXES];

/// A move that subtracts `by`. It is legal at every point that is at least `from` on each axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Step {
    pub by: Point,
    pub from: Point,
}

/// The step `first`, and that step made longer by any number of strides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ray {
    pub first: Step,
    pub stride: Point,
}

/// The moves that subtract the same amounts at every position of a box where they are legal.
#[derive(Debug, Default)]
pub struct FixedMoves {
    pub steps: Vec<Step>,
    pub rays: Vec<Ray>,
    /// A position where none of these is legal has the value 1, as in misère play.
    pub ends_are_won: bool,
}

/// The positions that are won because they have no move: those that reach none of the corners.
struct WonEnds {
    corners: Vec<Point>,
}

impl WonEnds {
    /// How many there are in the row of `point`, which has `len` positions. They are its first.
    fn in_row(&self, point: &Point, len: usize) -> usize {
        let reached = self.corners.iter().filter(|corner| reaches(&point[..AXES - 1], *corner));
        reached.map(|corner| corner[AXES - 1]).fold(len, usize::min)
    }
}

/// A run of `count` options of one heap. Each is up to two heaps, whose sizes are arithmetic progressions.
#[derive(Clone, Debug)]
pub struct OptionRun {
    pub count: usize,
    /// Each heap's size in the first option, and its change per option. All sizes are below that of the original heap.
    pub heaps: arrayvec::ArrayVec<(usize, isize), 2>,
}

/// A sum that is too large for a `usize` still lies outside every box.
fn add(a: Point, b: Point) -> Point {
    std::array::from_fn(|axis| a[axis].saturating_add(b[axis]))
}

fn subtract(a: Point, b: Point) -> Option<Point> {
    reaches(&a, &b).then(|| std::array::from_fn(|axis| a[axis] - b[axis]))
}

/// Whether `point` is at least `least` on each of their axes.
#[inline]
fn reaches(point: &[usize], least: &[usize]) -> bool {
    point.iter().zip(least).all(|(x, least)| x >= least)
}

/// The place of a point in a box that is stored row by row.
fn index(point: &[usize], extents: &[usize]) -> usize {
    point.iter().zip(extents).fold(0, |index, (x, extent)| index * extent + x)
}

/// The index of `point` in the box, or `None` if it lies outside. A box of bits may have more than a `usize` can count.
pub fn place_in(point: Point, extents: Point) -> Option<u64> {
    point.iter().zip(extents).try_fold(0, |place, (&x, extent)| (x < extent).then(|| place * extent as u64 + x as u64))
}

fn point_at(mut index: usize, extents: Point) -> Point {
    let mut point = [0; AXES];
    for axis in (0..AXES).rev() {
        (point[axis], index) = (index % extents[axis], index / extents[axis]);
    }
    point
}

/// Whether a move that subtracts `by` changes only the last axis, and so stays in its row.
fn is_in_row(by: &Point) -> bool {
    by[..AXES - 1] == [0; AXES - 1]
}

impl Step {
    fn longer(self, stride: Point) -> Step {
        Step { by: add(self.by, stride), from: add(self.from, stride) }
    }
}

impl FixedMoves {
    /// Adds `steps`, in the box whose far corner is `top`. Steps that continue at an even stride to the edge become a
    /// ray, but a ray that crosses rows must replace at least `min_cross_row_ray` of them.
    pub fn add(&mut self, mut steps: Vec<Step>, top: Point, min_cross_row_ray: usize, limits: &Limits) {
        const MAX_ROUNDS: usize = 32;
        const NEIGHBOURS: usize = 32;
        steps.sort_unstable();
        steps.dedup();
        let mut tried = Vec::new();
        for _ in (0..MAX_ROUNDS).take_while(|_| limits.poll().is_ok()) {
            let middle = &steps[steps.len() / 2..];
            let repeats = |stride: &Point| {
                let mut along = std::iter::successors(Some(middle[0]), |step| Some(step.longer(*stride))).take(4);
                along.all(|step| !reaches(&top, &step.from) || middle.binary_search(&step).is_ok())
            };
            let mut strides = middle.iter().skip(1).take(NEIGHBOURS).filter_map(|step| subtract(step.by, middle[0].by));
            let is_new = |stride: &Point| *stride != [0; AXES] && !tried.contains(stride);
            let Some(stride) = strides.find(|stride| is_new(stride) && repeats(stride)) else { break };
            tried.push(stride);
            steps = self.take_rays(steps, stride, top, if is_in_row(&stride) { 0 } else { min_cross_row_ray });
        }
        self.steps.extend(steps);
    }

    /// Turns each run of at least `least` steps along `stride` to the edge into a ray. Returns the other steps.
    fn take_rays(&mut self, steps: Vec<Step>, stride: Point, top: Point, least: usize) -> Vec<Step> {
        // A ray costs about as much as this many steps.
        const MIN_LENGTH: usize = 6;
        // `lines` maps the shortest step so far of each run that reaches the edge to the length of that run.
        let (mut lines, mut left) = (HashMap::<Step, usize>::new(), Vec::new());
        for &step in steps.iter().rev() {
            let next = step.longer(stride);
            let behind = || if reaches(&top, &next.from) { lines.remove(&next) } else { Some(0) };
            match (is_in_row(&step.by) == is_in_row(&stride)).then(behind).flatten() {
                Some(behind) => _ = lines.insert(step, behind + 1),
                None => left.push(step),
            }
        }
        for (first, length) in lines.into_iter().sorted() {
            match length {
                MIN_LENGTH.. if length >= least => self.rays.push(Ray { first, stride }),
                _ => left.extend(std::iter::successors(Some(first), |step| Some(step.longer(stride))).take(length)),
            }
        }
        left.sort_unstable();
        left
    }

    /// Each step, and the first of each ray.
    pub fn shortest(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(self.rays.iter().map(|ray| &ray.first))
    }

    fn won_ends(&self) -> WonEnds {
        let mut corners: Vec<Point> = Vec::new();
        let firsts = self.shortest().map(|step| step.from).filter(|_| self.ends_are_won);
        for from in firsts.sorted_unstable() {
            corners.extend((!corners.iter().any(|corner| reaches(&from, corner))).then_some(from));
        }
        WonEnds { corners: if self.ends_are_won { corners } else { vec![[0; AXES]] } }
    }

    /// The first steps of the rays, grouped by stride.
    fn rays_by_stride(&self) -> impl Iterator<Item = (Point, Vec<Step>)> {
        self.rays.iter().map(|ray| (ray.stride, ray.first)).into_group_map().into_iter().sorted()
    }
}
