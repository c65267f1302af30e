"""Arrays and lists of rows, cell by cell."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

Cell: TypeAlias = tuple[int, int]


class _Array(Protocol):
    def tolist(self) -> Any: ...


Grid: TypeAlias = _Array | Sequence[Sequence[int | None]]


def cells_of(grid: Grid) -> tuple[tuple[int, int], dict[Cell, int]]:
    """Gives the rows and columns of a grid, and its entries in reading order. `None` and masked entries are gaps."""
    rows = [_plain(row) for row in _plain(grid)]
    if any(isinstance(row, str) or not isinstance(row, Sequence) for row in rows):
        raise ValueError("give a two-dimensional array, or a list of rows of numbers, as in [[1, 0], [0, 1]]")
    cols = len(rows[0]) if rows else 0
    entries = {}
    for r, row in enumerate(rows):
        if len(row) != cols:
            raise ValueError(f"row {r} has {len(row)} entries, but row 0 has {cols}: fill a gap with None")
        entries.update({(r, c): _whole(_plain(entry), (r, c)) for c, entry in enumerate(row) if entry is not None})
    return (len(rows), cols), entries


def pairs_of(pairs: Iterable[Any], advice: str) -> list[Cell]:
    """Gives pairs of ints, and raises the advice for anything else."""
    try:
        return [(operator.index(first), operator.index(second)) for first, second in pairs]
    except (TypeError, ValueError):
        raise ValueError(advice) from None


def rows_of(shape: tuple[int, int], entries: Mapping[Cell, int]) -> list[list[int | None]]:
    return [[entries.get((r, c)) for c in range(shape[1])] for r in range(shape[0])]


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _whole(entry: object, cell: Cell) -> int:
    # `numpy.ones` and `numpy.loadtxt` give floats unless they are told otherwise.
    if isinstance(entry, int) or (isinstance(entry, float) and entry.is_integer()):
        return int(entry)
    raise ValueError(f"the entry at {cell} is {entry!r}: give whole numbers, and None for a gap")
