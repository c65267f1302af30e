//! The ways to lay a shape on a board.

use std::cell::RefCell;
use std::rc::Rc;

use arrayvec::ArrayVec;
use itertools::{Either, Itertools};

use super::{Board, Cell, Small};
use crate::base::Mask;

/// The distinct orientations of a shape, in ascending order. Each lists its cells relative to the first one.
type Orientations = Rc<Vec<Vec<Cell>>>;

thread_local! {
    /// Orientations are cached because a game asks about the same few shapes at every position.
    static RECENT: RefCell<Vec<(Board, bool, Orientations)>> = const { RefCell::new(Vec::new()) };
}

pub fn orientations(shape: &Board, turn: bool) -> Orientations {
    const MAX_RECENT: usize = 32;
    RECENT.with_borrow_mut(|recent| {
        if let Some((.., known)) = recent.iter().find(|(known, turned, _)| known == shape && *turned == turn) {
            return known.clone();
        }
        let from_first = |image: Board| {
            let (top, left) = image.cells().next().unwrap_or_default();
            image.cells().map(|(row, col)| (row - top, col - left)).collect_vec()
        };
        let found =
            Rc::new(shape.images().take(if turn { 8 } else { 1 }).map(from_first).sorted().dedup().collect_vec());
        recent.truncate(MAX_RECENT);
        recent.insert(0, (shape.clone(), turn, found.clone()));
        found
    })
}

/// Each copy of `shape` on `board`, in ascending order: as a mask on a small board, or else as its cells.
pub fn placements(
    board: &Board,
    shape: &Board,
    turn: bool,
) -> Either<impl Iterator<Item = Small> + use<>, impl Iterator<Item = Vec<Cell>> + use<>> {
    let orientations = orientations(shape, turn);
    match board.form() {
        Either::Left(small) => Either::Left(on_small(small, &orientations)),
        Either::Right(_) => {
            let (board, starts) = (board.clone(), board.cells().cartesian_product(0..orientations.len()));
            Either::Right(starts.filter_map(move |((row, col), index)| {
                let cells = orientations[index].iter().map(|(down, right)| (row + down, col + right));
                cells.clone().all(|cell| board.contains(cell)).then(|| cells.collect())
            }))
        }
    }
}

fn on_small(board: Small, orientations: &[Vec<Cell>]) -> impl Iterator<Item = Small> + use<> {
    // Each orientation that fits gives two masks: the places for its first cell, and its cells relative to that.
    let fit =
        |cells: &Vec<Cell>| {
            let (left, right) = cells.iter().map(|cell| cell.1).minmax().into_option()?;
            if right - left >= board.cols.into() || cells[cells.len() - 1].0 >= board.rows.into() {
                return None;
            }
            let offsets = cells.iter().map(|(row, col)| row * i64::from(board.stride()) + col);
            let inside = board.columns(-left as u32, u32::from(board.cols) - right as u32);
            Some(offsets.fold((inside, 0u128), |(starts, pattern), offset| {
                (starts & board.cells >> offset, pattern | 1 << offset)
            }))
        };
    let fitting: ArrayVec<(u128, u128), 8> = orientations.iter().filter_map(fit).collect();
    let mut starts = Mask::from(fitting.iter().fold(0, |all, (starts, _)| all | starts)).ones();
    let (mut start, mut next) = (0, fitting.len());
    std::iter::from_fn(move || {
        loop {
            if next == fitting.len() {
                (start, next) = (starts.next()?, 0);
            }
            let (fits, pattern) = fitting[next];
            next += 1;
            if fits >> start & 1 == 1 {
                return Some(Small { cells: pattern << start, ..board });
            }
        }
    })
}
