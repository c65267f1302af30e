//! Built-ins on boards.

use itertools::Either;

use super::{Builtin, Call, Role, builtin, streamed};
use crate::base::{Fallible, Problem, SetOp};
use crate::language::value::{Set, Value, stream};
use crate::math::board::text::{self, ReadOptions};
use crate::math::board::{self, Board};

pub const BUILTINS: &[Builtin] = &[
    builtin("board(rows: int, cols: int) -> board", "a rectangle with every cell", |c| {
        let (rows, cols) = rectangle(c)?;
        Ok(Board::full(rows, cols).into())
    }),
    builtin("board(rows: int, cols: int, cells: [(int, int)]) -> board", "a rectangle with these cells", |c| {
        let (rows, cols) = rectangle(c)?;
        Ok(Board::new(rows, cols, c.value(2).items().map(|cell| cell.pair())).into())
    }),
    builtin("board(text: str) -> board", "a drawn board, such as `\"##./.##\"`", |c| {
        let grid = text::read(c.str(0), ReadOptions { states: 2, on: None, guess: false })?;
        c.note(grid.notes);
        let cells = grid.cells.iter().enumerate().filter(|(_, state)| **state == Some(1));
        Ok(Board::new(grid.rows, grid.cols, cells.map(|(at, _)| ((at / grid.cols) as i64, (at % grid.cols) as i64)))
            .into())
    }),
    builtin("rows(b: board) -> int", "the height of the rectangle", |c| Ok(c.value(0).board().size().0.into()))
        .role(Role::Rows),
    builtin("cols(b: board) -> int", "the width of the rectangle", |c| Ok(c.value(0).board().size().1.into()))
        .role(Role::Cols),
    streamed(
        "neighbors(b: board, cell: (int, int)) -> [(int, int)]",
        "those of a cell's four neighbours that are in b",
        |c| {
            let near = board::adjacent(c.value(1).pair()).map(|cell| c.value(0).board().contains(cell).then_some(cell));
            Ok(stream(near.into_iter().flatten().map(Value::from)))
        },
    )
    .role(Role::Neighbors),
    streamed(
        "placements(b: board, shape: board, turn: bool = true) -> [{(int, int)}]",
        "each set of cells of b that is a copy of shape: moved, and with `turn` also turned or flipped",
        |c| {
            if c.value(1).len() == 0 {
                return Err(
                    Problem::mistake("the shape has no cell").help("draw its cells with `#`, as in `board(\"##\")`")
                );
            }
            Ok(match board::placements(c.value(0).board(), c.value(1).board(), c.optional(2).is_none_or(Value::bool)) {
                Either::Left(masks) => {
                    stream(masks.map(|small| {
                        Set::Cells { rows: small.rows, cols: small.cols, cells: small.cells.into() }.into()
                    }))
                }
                Either::Right(lists) => {
                    stream(lists.map(|cells| Set::Sorted(cells.into_iter().map(Value::from).collect()).into()))
                }
            })
        },
    )
    .role(Role::Placements),
    streamed("pieces(b: board) -> [board]", "the edge-connected parts, each where it lies", |c| {
        Ok(c.value(0)
            .board()
            .pieces()
            .either(|small| stream(small.map(Value::from)), |large| stream(large.map(Value::from))))
    })
    .role(Role::Pieces),
    builtin("canonical(b: board) -> board", "b cropped, in one fixed choice of its eight turns and flips", |c| {
        Ok(c.value(0).board().canonical().into())
    })
    .role(Role::Canonical),
    builtin("-(b: board, members: [(int, int)]) -> board", "b without these cells", |c| combine(c, SetOp::Difference))
        .role(Role::Combine(SetOp::Difference)),
    builtin("|(b: board, members: [(int, int)]) -> board", "b with these cells", |c| combine(c, SetOp::Union))
        .role(Role::Combine(SetOp::Union)),
    builtin("&(b: board, members: [(int, int)]) -> board", "only these cells of b", |c| {
        combine(c, SetOp::Intersection)
    })
    .role(Role::Combine(SetOp::Intersection)),
    builtin("xor(b: board, members: [(int, int)]) -> board", "b with these cells flipped", |c| {
        combine(c, SetOp::Symmetric)
    })
    .role(Role::Combine(SetOp::Symmetric)),
    builtin("in(cell: (int, int), b: board) -> bool", "membership", |c| {
        Ok(c.value(1).board().contains(c.value(0).pair()).into())
    })
    .role(Role::Contains),
];

/// The first two arguments, as rows and columns.
pub(super) fn rectangle(call: &Call) -> Fallible<(usize, usize)> {
    let (rows, cols) = (call.at_least(0, 0, "the number of rows")?, call.at_least(1, 0, "the number of columns")?);
    let cells = rows.max(1) as u128 * cols.max(1) as u128;
    call.limits().reserve(cells / 8, 1)?;
    // A cell takes only a bit, so memory may hold more of them than an index reaches.
    if isize::try_from(cells).is_err() {
        let message = format!("a rectangle of {rows} by {cols} is too large: at most {} cells fit", isize::MAX);
        return Err(Problem::limit(message).help("ask for something smaller"));
    }
    Ok((rows as usize, cols as usize))
}

#[inline]
fn combine(call: &mut Call, op: SetOp) -> Fallible<Value> {
    let board = call.value(0).board();
    Ok(match call.value(1) {
        Value::Board(other) => board.combine(op, other),
        &Value::Set(Set::Cells { rows, cols, cells }) => board.combine(op, &Board::Small { rows, cols, cells }),
        cells => board.combine_cells(op, cells.items().map(|cell| cell.pair())),
    }
    .into())
}
