//! Places the vertices of a graph in the plane, so that an edge is about one unit long.
//!
//! A graph that has a usual drawing gets that. Any other gets the best of several tries, if it is small, or one.

mod regular;
mod stress;

use itertools::Itertools;

use super::scene::Point;
use crate::base::{Fallible, Limits};

pub type Edge = (usize, usize);
/// Two vertices, and the number of edges between them. There are millions, so they are kept small.
type PairDistance = (u32, u32, u16);

const MAX_TRIES: usize = 24;
/// The tries of one graph look at about this many pairs of vertices or of edges.
const PAIRS_FOR_TRIES: usize = 20_000;
/// An edge that passes this near another vertex looks as if it ended there.
const TOO_NEAR: f64 = 0.34;

/// No coordinate is below 0.
pub fn place(vertices: usize, edges: &[Edge], limits: &Limits) -> Fallible<Vec<Point>> {
    let edges = edges.iter().filter(|(u, v)| u != v).map(|&(u, v)| (u.min(v), u.max(v))).unique().collect_vec();
    if let Some(points) = regular::grid(vertices, &edges) {
        return Ok(points);
    }
    let distances = distances(vertices, &edges, limits)?;
    let pieces = (0..vertices).into_group_map_by(|&vertex| distances[vertex].iter().position(Option::is_some));
    let (mut points, mut shelf) = (vec![(0.0, 0.0); vertices], Shelf::new(vertices));
    for piece in pieces.into_values().sorted() {
        let own = |&(u, v): &Edge| Some((piece.binary_search(&u).ok()?, piece.binary_search(&v).ok()?));
        let pairs = piece
            .iter()
            .enumerate()
            .array_combinations()
            .map(|[(i, &u), (j, &v)]| (i as u32, j as u32, distances[u][v].expect("a piece is connected")));
        let placed = place_piece(piece.len(), &edges.iter().filter_map(own).collect_vec(), pairs.collect(), limits)?;
        let (left, top) = shelf.make_room(extent(&placed));
        piece.iter().zip(placed).for_each(|(&vertex, (x, y))| points[vertex] = (left + x, top + y));
    }
    Ok(points)
}

/// The greatest coordinates.
pub fn extent(points: &[Point]) -> Point {
    points.iter().fold((0.0, 0.0), |(right, bottom), &(x, y)| (x.max(right), y.max(bottom)))
}

fn distances(vertices: usize, edges: &[Edge], limits: &Limits) -> Fallible<Vec<Vec<Option<u16>>>> {
    limits.reserve((vertices as u64).pow(2), 12)?;
    let mut neighbours = vec![Vec::new(); vertices];
    edges.iter().flat_map(|&(u, v)| [(u, v), (v, u)]).for_each(|(u, v)| neighbours[u].push(v));
    let from = |start: usize| {
        let (mut distance, mut queue) = (vec![None; vertices], std::collections::VecDeque::from([(start, 0)]));
        distance[start] = Some(0);
        while let Some((vertex, steps)) = queue.pop_front() {
            for &next in &neighbours[vertex] {
                if distance[next].is_none() {
                    distance[next] = Some(steps + 1);
                    queue.push_back((next, steps + 1));
                }
            }
        }
        limits.poll().map(|()| distance)
    };
    (0..vertices).map(from).collect()
}

/// Sets pieces side by side, in rows.
struct Shelf {
    width: f64,
    next: Point,
    bottom: f64,
}

impl Shelf {
    fn new(vertices: usize) -> Shelf {
        Shelf { width: (2.0 * (vertices as f64).sqrt()).max(8.0), next: (0.0, 0.0), bottom: 0.0 }
    }

    fn make_room(&mut self, (width, height): Point) -> Point {
        if self.next.0 > 0.0 && self.next.0 + width > self.width {
            self.next = (0.0, self.bottom + 1.0);
        }
        let corner = self.next;
        (self.next.0, self.bottom) = (corner.0 + width + 1.0, self.bottom.max(corner.1 + height));
        corner
    }
}

/// `pairs` has every two vertices, with their distance in the graph.
fn place_piece(count: usize, edges: &[Edge], mut pairs: Vec<PairDistance>, limits: &Limits) -> Fallible<Vec<Point>> {
    let is_readable = |points: &Vec<Point>| edges.len() == pairs.len() || near_misses(points, edges) == 0;
    let usual = regular::line(count, &pairs).or_else(|| regular::two_rows(count, edges));
    let best = match usual.or_else(|| regular::rings(count, edges).into_iter().find(is_readable)) {
        Some(points) => points,
        None => {
            let tries = (PAIRS_FOR_TRIES / (1 + pairs.len() + edges.len().saturating_pow(2) / 8)).clamp(1, MAX_TRIES);
            let tries = (0..tries as u64).map(|seed| stress::place(count, edges, &mut pairs, seed, limits));
            let mut tries: Vec<Vec<Point>> = tries.try_collect()?;
            tries.sort_by_cached_key(|points| (near_misses(points, edges), crossings(points, edges)));
            tries.remove(0)
        }
    };
    let (left, top) = best.iter().fold((f64::MAX, f64::MAX), |(left, top), &(x, y)| (x.min(left), y.min(top)));
    Ok(best.into_iter().map(|(x, y)| (x - left, y - top)).collect())
}

pub fn between(from: Point, to: Point) -> Point {
    (to.0 - from.0, to.1 - from.1)
}

pub fn distance(from: Point, to: Point) -> f64 {
    (to.0 - from.0).hypot(to.1 - from.1)
}

/// How far a vertex is from the line through an edge, times the edge's length. The sign tells the side.
fn side(points: &[Point], (u, v): Edge, vertex: usize) -> f64 {
    let (along, out) = (between(points[u], points[v]), between(points[u], points[vertex]));
    along.0 * out.1 - along.1 * out.0
}

fn is_near_miss(points: &[Point], (u, v): Edge, vertex: usize) -> bool {
    let length = distance(points[u], points[v]);
    side(points, (u, v), vertex).abs() < TOO_NEAR * length
        && [u, v].iter().all(|&end| end != vertex && distance(points[end], points[vertex]) < length)
}

fn near_misses(points: &[Point], edges: &[Edge]) -> usize {
    let pairs = edges.iter().cartesian_product(0..points.len());
    pairs.filter(|&(&edge, vertex)| is_near_miss(points, edge, vertex)).count()
}

fn crossings(points: &[Point], edges: &[Edge]) -> usize {
    let parts = |edge: Edge, (u, v): Edge| side(points, edge, u) * side(points, edge, v) < -1e-9;
    edges.iter().array_combinations().filter(|&[&a, &b]| parts(a, b) && parts(b, a)).count()
}
