"""Tables for NumPy and pandas."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray

# A grid may have so many gaps, or as many for each case as the second number says.
_MOST_GAPS = 10**7
_MOST_GAPS_FOR_A_CASE = 100


@dataclass
class Table:
    headings: list[str]
    columns: list[list[Any]]
    variable_columns: int

    def to_numpy(self) -> NDArray[Any]:
        import numpy

        return numpy.stack([_array(column) for column in self.columns], axis=1)

    def to_grid(self) -> NDArray[Any]:
        import numpy

        *variables, values = self.columns
        if len(variables) != self.variable_columns or not variables:
            raise ValueError("a grid holds one value over some variables, as in `table G(n) for n in 0..9`")
        if not all(type(index) is int and index >= 0 for variable in variables for index in variable):
            raise ValueError("a grid's indexes are its variables, so they must be naturals: use `to_pandas().pivot`")
        shape = [max(variable, default=-1) + 1 for variable in variables]
        if math.prod(shape) > max(_MOST_GAPS, _MOST_GAPS_FOR_A_CASE * len(values)):
            raise ValueError("a grid starts at 0, and this one would be nearly all gaps: use `to_pandas().pivot`")
        entries = _array(values)
        grid = numpy.ma.masked_all(shape, entries.dtype)
        grid[tuple(map(_array, variables))] = entries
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
