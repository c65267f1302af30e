"""Tables for NumPy and pandas."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray


@dataclass
class Table:
    headings: list[str]
    columns: list[list[Any]]
    variables: int

    def to_numpy(self) -> NDArray[Any]:
        import numpy

        return numpy.stack([_array(column) for column in self.columns], axis=1)

    def to_grid(self) -> NDArray[Any]:
        import numpy

        *variables, values = self.columns
        if len(variables) != self.variables or not variables:
            raise ValueError("a grid holds one value over some variables, as in `table G(n) for n in 0..9`")
        axes = [_axis(variable) for variable in variables]
        places = tuple(numpy.array(indexes, dtype=numpy.intp) for _, indexes in axes)
        entries = _array(values)
        grid = numpy.ma.masked_all([length for length, _ in axes], entries.dtype)
        grid[places] = entries
        if grid.count() != len(entries):
            raise ValueError("a case occurs twice, so the table is no grid: use `to_numpy` or `to_pandas`")
        return grid if numpy.ma.is_masked(grid) else numpy.asarray(grid)

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        # Two columns may have one heading, so they are numbered first.
        frame = pandas.DataFrame(dict(enumerate(map(_array, self.columns))))
        return frame.set_axis(self.headings, axis="columns")


def _array(column: list[Any]) -> NDArray[Any]:
    import numpy

    kinds = set(map(type, column))
    dtype = numpy.int64 if kinds <= {int} else bool if kinds == {bool} else object
    return numpy.fromiter(column, dtype, len(column))


def _axis(variable: list[Any]) -> tuple[int, list[int]]:
    """Gives the number of a variable's values, and the index of each case: ints ascending, and others as they come."""
    are_ints = all(isinstance(value, int) for value in variable)
    keys = variable if are_ints else list(map(repr, variable))
    index = {key: place for place, key in enumerate(sorted(set(keys)) if are_ints else dict.fromkeys(keys))}
    return len(index), [index[key] for key in keys]
