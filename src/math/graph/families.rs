//! Named graphs, as lists of edges on vertices from 0.

use itertools::Itertools;

use super::{Edge, Graph};

/// Builds an undirected graph without loops, which wrapping round a very small cycle or grid would make.
fn simple(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Graph {
    let edges = edges.filter(|(u, v)| u != v).map(|(u, v)| (u.min(v) as i64, u.max(v) as i64));
    Graph::numbered(false, count, &edges.collect::<Vec<Edge>>())
}

pub fn path(n: usize) -> Graph {
    simple(n, (1..n).map(|v| (v - 1, v)))
}

pub fn cycle(n: usize) -> Graph {
    simple(n, (0..n).map(|v| (v, (v + 1) % n)))
}

pub fn complete(n: usize) -> Graph {
    simple(n, (0..n).flat_map(|v| (0..v).map(move |u| (u, v))))
}

pub fn complete_bipartite(a: usize, b: usize) -> Graph {
    simple(a + b, (0..a).cartesian_product(a..a + b))
}

pub fn grid(rows: usize, cols: usize, wrap: bool) -> Graph {
    let from = |v: usize| {
        let (row, col) = (v / cols, v % cols);
        let right = (wrap || col + 1 < cols).then(|| (v, row * cols + (col + 1) % cols));
        right.into_iter().chain((wrap || row + 1 < rows).then(|| (v, (row + 1) % rows * cols + col)))
    };
    simple(rows * cols, (0..rows * cols).flat_map(from))
}

pub fn hypercube(dimensions: usize) -> Graph {
    simple(1 << dimensions, (0..1 << dimensions).cartesian_product(0..dimensions).map(|(v, bit)| (v, v | 1 << bit)))
}

/// The generalised Petersen graph: an outer cycle `0..n`, spokes, and inner vertices joined `k` apart.
pub fn petersen(n: usize, k: u64) -> Graph {
    simple(2 * n, (0..n).flat_map(|v| [(v, (v + 1) % n), (v, n + v), (n + v, n + (v + (k % n as u64) as usize) % n)]))
}

/// The squares on the surface of a cube of side `n`, numbered face by face, and joined if they share a side.
pub fn cube_surface(n: usize) -> Graph {
    // With the cube running from 0 to 2n, a square's centre has two odd coordinates, and a side's midpoint one.
    let mut sides = Vec::new();
    for (vertex, (face, row, col)) in itertools::iproduct!(0..6, 0..n, 0..n).enumerate() {
        let (level, row, col) = (face % 2 * 2 * n, 2 * row + 1, 2 * col + 1);
        for mut midpoint in [[level, row - 1, col], [level, row + 1, col], [level, row, col - 1], [level, row, col + 1]]
        {
            midpoint.rotate_right(face / 2);
            sides.push((midpoint, vertex));
        }
    }
    sides.sort_unstable();
    simple(6 * n * n, sides.chunks(2).map(|pair| (pair[0].1, pair[1].1)))
}

/// The vertices are numbered as one pole, two rings of five, and then the other pole.
pub fn icosahedron() -> Graph {
    let around = |i: usize| {
        let (upper, lower, next) = (1 + i, 6 + i, (i + 1) % 5);
        [(0, upper), (upper, 1 + next), (upper, lower), (upper, 6 + next), (lower, 6 + next), (lower, 11)]
    };
    simple(12, (0..5).flat_map(around))
}
