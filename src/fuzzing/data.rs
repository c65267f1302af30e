//! The targets whose input is a file of data.

use std::sync::LazyLock;

use super::{LIMITS, show, with_text};
use crate::api::surroundings::limits;
use crate::base::{Fallible, Limits, Sources};
use crate::math::board::text::{Grid, ReadOptions};
use crate::math::lights::flip_id::FlipId;
use crate::math::{board, graph};

fn readings() -> [ReadOptions<'static>; 4] {
    [(2, false), (2, true), (3, true), (12, false)].map(|(states, guess)| ReadOptions { states, on: None, guess })
}

fn check_grid(grid: Fallible<Grid>, reading: ReadOptions) {
    if let Ok(grid) = &grid {
        assert_eq!(grid.cells.len(), grid.rows * grid.cols);
        assert!(grid.cells.iter().flatten().all(|&state| state < reading.states));
    }
    show(&grid.map_err(Vec::from), &Sources::default());
}

/// Reads one board in each way.
pub fn board(bytes: &[u8]) {
    with_text(bytes, |text| {
        let _ = FlipId::of(text).map(|id| id.puzzle());
        readings().into_iter().for_each(|reading| check_grid(board::text::read(text, reading), reading));
    });
}

/// Cuts a pack into boards in each way, and reads them.
pub fn pack(bytes: &[u8]) {
    with_text(bytes, |text| {
        for (reading, size) in readings().into_iter().zip([None, None, Some((2, 2)), None]) {
            for entry in board::text::pack::split(text, size, reading).entries {
                assert!(text.get(entry.place.clone()).is_some());
                let _ = (entry.likely_title(reading), FlipId::of(&entry.text).map(|id| id.puzzle()));
                check_grid(entry.read(reading), reading);
            }
        }
    });
}

/// Reads an edge list, DOT or graph6.
pub fn graph(bytes: &[u8]) {
    // A first line may declare millions of vertices, which is slow and no fault.
    static SMALL: LazyLock<Limits> = LazyLock::new(|| limits(Some(1 << 20), None));
    with_text(bytes, |text| {
        let lists = [false, true]
            .map(|directed| graph::text::read(text, directed, &SMALL.for_helpers()).map(|(graph, _)| graph));
        for result in lists.into_iter().chain([graph::text::read_graph6(text, &LIMITS)]) {
            if let Ok(graph) = &result {
                let vertices: Vec<i64> = graph.vertices().collect();
                assert!(graph.edges().all(|(u, v)| [u, v].into_iter().all(|end| vertices.binary_search(&end).is_ok())));
            }
            show(&result.map_err(Vec::from), &Sources::default());
        }
    });
}
