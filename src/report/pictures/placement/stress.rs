//! Places a connected graph so that distances on the page follow those in the graph, by the stochastic gradient
//! descent of Zheng, Pawar and Goodman.

use itertools::Itertools;

use super::{Edge, PairDistance, Point, between, distance, is_near_miss, side};
use crate::base::{Fallible, Limits};
use crate::math::random::PortableDraws;

const ROUNDS: i32 = 40;
/// A picture is stretched until its vertices are this far apart, but by no more than `MAX_STRETCH`.
const LEAST_DISTANCE: f64 = 0.8;
const MAX_STRETCH: f64 = 1.7;
/// A vertex that is in the way moves this far in one round.
const NUDGE: f64 = 0.03;
const MAX_NUDGED_PAIRS: usize = 100_000;

/// `pairs` has every two vertices, with their distance in the graph.
pub fn place(
    count: usize,
    edges: &[Edge],
    pairs: &mut [PairDistance],
    seed: u64,
    limits: &Limits,
) -> Fallible<Vec<Point>> {
    let mut points = stretched(descend(count, pairs, seed, limits)?);
    if count * edges.len() <= MAX_NUDGED_PAIRS {
        (0..ROUNDS).for_each(|_| nudge(&mut points, edges));
    }
    Ok(upright(points, edges))
}

/// Moves each pair in turn towards its distance, by steps that shrink from round to round.
fn descend(count: usize, pairs: &mut [PairDistance], seed: u64, limits: &Limits) -> Fallible<Vec<Point>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut points = (0..count).map(|_| (random.f64(), random.f64())).collect_vec();
    let first_step = f64::from(pairs.iter().map(|pair| pair.2).max().unwrap_or(1)).powi(2);
    let shrinking = (0.01 / first_step).powf(1.0 / f64::from(ROUNDS - 1));
    for round in 0..ROUNDS {
        limits.poll()?;
        random.permute(pairs);
        let step = first_step * shrinking.powi(round);
        for &(u, v, wanted) in pairs.iter() {
            let (u, v, wanted) = (u as usize, v as usize, f64::from(wanted));
            let (across, down) = between(points[u], points[v]);
            let length = (across * across + down * down).sqrt().max(1e-9);
            let pull = (step / (wanted * wanted)).min(1.0) * (length - wanted) / (2.0 * length);
            points[u] = (points[u].0 + pull * across, points[u].1 + pull * down);
            points[v] = (points[v].0 - pull * across, points[v].1 - pull * down);
        }
    }
    Ok(points)
}

fn stretched(points: Vec<Point>) -> Vec<Point> {
    let nearest = points.iter().array_combinations().map(|[&a, &b]| distance(a, b)).fold(1.0, f64::min);
    let stretch = (LEAST_DISTANCE / nearest).clamp(1.0, MAX_STRETCH);
    points.into_iter().map(|(x, y)| (x * stretch, y * stretch)).collect()
}

/// Moves vertices off the edges that pass through them, and away from each other.
fn nudge(points: &mut [Point], edges: &[Edge]) {
    let push = |point: &mut Point, (across, down): Point| {
        let length = across.hypot(down).max(1e-9);
        *point = (point.0 + NUDGE * across / length, point.1 + NUDGE * down / length);
    };
    for (&(u, v), vertex) in edges.iter().cartesian_product(0..points.len()) {
        if is_near_miss(points, (u, v), vertex) {
            let (along, away) = (between(points[u], points[v]), side(points, (u, v), vertex).signum());
            push(&mut points[vertex], (-away * along.1, away * along.0));
        }
    }
    for (u, v) in (0..points.len()).cartesian_product(0..points.len()).filter(|(u, v)| u != v) {
        if distance(points[u], points[v]) < LEAST_DISTANCE {
            let away = between(points[v], points[u]);
            push(&mut points[u], away);
        }
    }
}

/// Turns a picture so that most edges are level or plumb, or else so that it is wide. The first vertex ends top left.
fn upright(points: Vec<Point>, edges: &[Edge]) -> Vec<Point> {
    let count = points.len() as f64;
    let centre = points.iter().fold((0.0, 0.0), |sum, (x, y)| (sum.0 + x / count, sum.1 + y / count));
    let points = points.into_iter().map(|point| between(centre, point)).collect_vec();
    // Multiplying the angles makes directions agree that are a quarter turn apart, or half a turn.
    let mean_direction = |vectors: &[Point], folds: f64| {
        let weighted = vectors.iter().map(|&(x, y)| ((folds * y.atan2(x)).sin_cos(), x * x + y * y));
        let (sine, cosine, total) = weighted.fold((0.0, 0.0, 1e-9), |sum, ((sine, cosine), weight)| {
            (sum.0 + weight * sine, sum.1 + weight * cosine, sum.2 + weight)
        });
        (f64::atan2(sine, cosine) / folds, f64::hypot(sine, cosine) / total)
    };
    let of_edges = mean_direction(&edges.iter().map(|&(u, v)| between(points[u], points[v])).collect_vec(), 4.0);
    let (sine, cosine) = if of_edges.1 > 0.6 { of_edges.0 } else { mean_direction(&points, 2.0).0 }.sin_cos();
    let mut points = points.into_iter().map(|(x, y)| (x * cosine + y * sine, y * cosine - x * sine)).collect_vec();
    if points.iter().map(|(x, y)| y * y - x * x).sum::<f64>() > 0.0 {
        points.iter_mut().for_each(|point| *point = (point.1, point.0));
    }
    let (across, down) = (-points[0].0.signum(), -points[0].1.signum());
    points.into_iter().map(|(x, y)| (x * across, y * down)).collect()
}
