//! The usual drawings of graphs that have one: grids, paths, rings and complete bipartite graphs.

use std::f64::consts::{PI, TAU};

use hashbrown::HashSet;
use itertools::Itertools;

use super::{Edge, PairDistance, Point};

const LONGEST_PATH: usize = 100;
const MAX_RINGS: usize = 3;

/// Applies if the vertices are those of a grid in reading order, and most of its edges are there.
pub fn grid(vertices: usize, edges: &[Edge]) -> Option<Vec<Point>> {
    let width = edges.iter().map(|(u, v)| v - u).max().filter(|&width| width > 1).unwrap_or(vertices);
    let rows = vertices.checked_div(width)?;
    let fits = edges.iter().all(|&(u, v)| v - u == width || (v - u == 1 && v % width != 0));
    let is_full = vertices.is_multiple_of(width) && 4 * edges.len() > 3 * (2 * vertices - width - rows);
    let place = |vertex: usize| ((vertex % width) as f64, (vertex / width) as f64);
    (fits && is_full && (width < vertices || width <= LONGEST_PATH)).then(|| (0..vertices).map(place).collect())
}

/// Applies to a path. `pairs` has every two vertices, with their distance.
pub fn line(vertices: usize, pairs: &[PairDistance]) -> Option<Vec<Point>> {
    let &(end, ..) = pairs.iter().find(|pair| usize::from(pair.2) + 1 == vertices && vertices <= LONGEST_PATH)?;
    let mut points = vec![(0.0, 0.0); vertices];
    for &(u, v, distance) in pairs.iter().filter(|pair| pair.0 == end || pair.1 == end) {
        points[(u + v - end) as usize].0 = distance.into();
    }
    Some(points)
}

/// Applies if each of the first vertices is joined to each of the others, and to no more.
pub fn two_rows(vertices: usize, edges: &[Edge]) -> Option<Vec<Point>> {
    let above = edges.iter().map(|&(_, v)| v).min().filter(|&above| above > 1 && vertices - above > 1)?;
    let place = |vertex: usize| match vertex.checked_sub(above) {
        None => (vertex as f64 - above as f64 / 2.0, 0.0),
        Some(place) => (place as f64 - (vertices - above) as f64 / 2.0, 1.0 + vertices as f64 / 8.0),
    };
    let is_complete = edges.len() == above * (vertices - above) && edges.iter().all(|&(u, _)| u < above);
    is_complete.then(|| (0..vertices).map(place).collect())
}

/// Gives rings inside each other, for each way in which turning runs of vertices by one step keeps the edges.
pub fn rings(vertices: usize, edges: &[Edge]) -> Vec<Vec<Point>> {
    let known: HashSet<Edge> = edges.iter().copied().collect();
    let is_symmetry = |&length: &usize| {
        let turned = |vertex: usize| vertex - vertex % length + (vertex + 1) % length;
        length > 2 && edges.iter().all(|&(u, v)| known.contains(&(turned(u).min(turned(v)), turned(u).max(turned(v)))))
    };
    let draw = |length: usize| {
        // Many chords need more room than a plain cycle does.
        let spacing = if edges.len() > vertices && length == vertices { 1.3 } else { 1.0 };
        let innermost = spacing / (2.0 * (PI / length as f64).sin());
        let place = |vertex: usize| {
            let radius = innermost + ((vertices - 1 - vertex) / length) as f64;
            let (sine, cosine) = (TAU * (vertex % length) as f64 / length as f64).sin_cos();
            (radius * sine, -radius * cosine)
        };
        (0..vertices).map(place).collect_vec()
    };
    let lengths = (1..=MAX_RINGS).filter(|&rings| vertices.is_multiple_of(rings)).map(|rings| vertices / rings);
    lengths.filter(is_symmetry).map(draw).collect()
}
