"""The language's values that Python has no type for."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex

from . import _engine
from ._grids import Grid, cells_of, pairs_of, rows_of
from .errors import LimitError

if TYPE_CHECKING:
    import networkx
    from numpy.typing import DTypeLike, NDArray
    from typing_extensions import Self

    from .results import Result
    from .session import Session


class Value:
    """A value of the engine's. It never changes, and its `repr` is the text that a program would write."""

    __slots__ = ("_handle", "_own_session")
    _handle: _engine.Handle
    _own_session: Session | None

    @classmethod
    def _of(cls, handle: _engine.Handle, session: Session | None) -> Self:
        value = object.__new__(cls)
        value._handle, value._own_session = handle, session
        return value

    @property
    def _session(self) -> Session:
        from .session import shared_session

        return self._own_session or shared_session()

    def _ask(self, expression: str, **others: object) -> Any:
        return self._session._eval_builtin(expression, x=self, **others)

    def __eq__(self, other: object) -> bool:
        return self._handle == other._handle if isinstance(other, Value) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._handle)

    def __repr__(self) -> str:
        return _engine.spell(self._handle)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _read, (repr(self),)

    def _repr_svg_(self) -> str | None:
        try:
            return self._session._picture(self)
        except LimitError:
            # What is too large to draw is still shown as text.
            return None


class _OfOneSession(Value):
    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {self._handle.kind} cannot leave its session: pass the arguments that make it")


@dataclass(frozen=True)
class Part:
    """One or more equal parts of a position, in a row."""

    game: str
    arguments: tuple[Any, ...]
    copies: int


class Position(_OfOneSession):
    """A sum of games. `+` and `*` make sums, and `==` tells whether the parts are the same, in the same order."""

    __slots__ = ()

    @property
    def grundy(self) -> int:
        """The Grundy value."""
        return int(self._ask("grundy(x)"))

    @property
    def wins(self) -> bool:
        """Whether the player to move wins."""
        return bool(self._ask("wins(x)"))

    @property
    def loses(self) -> bool:
        """Whether the player to move loses."""
        return bool(self._ask("loses(x)"))

    @property
    def outcome(self) -> Literal["win", "loss", "draw"]:
        """What best play gives the player to move."""
        return "win" if self.wins else "loss" if self.loses else "draw"

    @property
    def options(self) -> list[Position]:
        """The positions that one move leads to."""
        return list(self._ask("options(x)"))

    @property
    def winning_moves(self) -> list[Position]:
        """The options that win."""
        return list(self._ask("winning_moves(x)"))

    @property
    def parts(self) -> list[Part]:
        """The games of the sum, with their arguments."""
        parts = self._handle.parts(self._session._wrap)
        return [Part(game, tuple(arguments), copies) for game, arguments, copies in parts]

    def misere(self) -> Position:
        """The same position, where the last move loses."""
        return self._position("misere(x)")

    def solve(self) -> Result:
        """The result of `solve`, which also names the winning moves."""
        return self._session._examine("solve", self)

    def explain(self) -> Result:
        """The result of `explain`."""
        return self._session._examine("explain", self)

    def dag(self) -> Result:
        """The result of `dag`: the graph of moves."""
        return self._session._examine("dag", self)

    def __add__(self, other: Position) -> Position:
        return self._position("x + y", y=other) if isinstance(other, Position) else NotImplemented

    def __radd__(self, other: Literal[0]) -> Position:
        # Python's `sum` starts from 0.
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __mul__(self, copies: int) -> Position:
        if not hasattr(copies, "__index__"):
            return NotImplemented
        return self._position("k * x", k=copies)

    __rmul__ = __mul__

    def _position(self, expression: str, **others: object) -> Position:
        position: Position = self._ask(expression, **others)
        return position


class Board(Value):
    """Some cells of a rectangle."""

    __slots__ = ()

    def __init__(self, grid: Grid) -> None:
        """Makes the board of the true entries of an array, or of a list of rows."""
        (rows, cols), entries = cells_of(grid)
        self._handle = _engine.Handle.board(rows, cols, [cell for cell, entry in entries.items() if entry])
        self._own_session = None

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns of the rectangle."""
        rows, cols = self._ask("(rows(x), cols(x))")
        return rows, cols

    @property
    def cells(self) -> list[tuple[int, int]]:
        """The row and the column of each cell, in reading order."""
        return list(self._ask("[cell for cell in x]"))

    def to_numpy(self) -> NDArray[Any]:
        """An array that is true at the cells."""
        import numpy

        grid = numpy.zeros(self.shape, dtype=bool)
        for cell in self.cells:
            grid[cell] = True
        return grid

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.to_numpy()


class Graph(Value):
    """A graph whose vertices are naturals."""

    __slots__ = ()

    def __init__(self, edges: Iterable[tuple[int, int]], vertices: Iterable[int] = (), directed: bool = False) -> None:
        """Makes the graph of these edges and their ends, and of any further vertices."""
        pairs = pairs_of(edges, "an edge is two naturals, as in (0, 1); a networkx graph may have other nodes")
        self._handle = _engine.Handle.graph(directed, list(vertices), pairs)
        self._own_session = None

    @classmethod
    def from_networkx(cls, graph: networkx.Graph[Any]) -> Graph:
        """Keeps the nodes if all are naturals, and otherwise numbers them from 0 in the order of `list(graph)`."""
        if graph.is_multigraph() and any(graph.number_of_edges(u, v) > 1 for u, v in graph.edges()):
            raise ValueError("gamelang's graphs have no parallel edges: `networkx.Graph(g)` merges them")
        are_naturals = all(isinstance(node, numbers.Integral) and 0 <= int(node) < 2**63 for node in graph)
        number = {node: int(node) if are_naturals else index for index, node in enumerate(graph)}
        return cls([(number[u], number[v]) for u, v in graph.edges()], number.values(), graph.is_directed())

    @property
    def directed(self) -> bool:
        """Whether the edges are arrows."""
        return self._handle.is_directed()

    @property
    def vertices(self) -> list[int]:
        """The vertices, ascending."""
        return list(self._ask("vertices(x)"))

    @property
    def edges(self) -> list[tuple[int, int]]:
        """Each edge once, ascending."""
        return list(self._ask("edges(x)"))

    def to_networkx(self, labels: Sequence[Any] | None = None) -> networkx.Graph[Any]:
        """Gives a `Graph` or a `DiGraph`. With `labels`, vertex v becomes `labels[v]`."""
        import networkx

        graph: networkx.Graph[Any] = networkx.DiGraph() if self.directed else networkx.Graph()
        graph.add_nodes_from(self.vertices)
        graph.add_edges_from(self.edges)
        return graph if labels is None else networkx.relabel_nodes(graph, {v: labels[v] for v in graph})


class Lights(Value):
    """A Lights Out puzzle. On a grid, its values and solutions are lists of rows, with `None` at a gap."""

    __slots__ = ()

    @property
    def states(self) -> int:
        """How many states each light has."""
        return self._handle.states()

    @property
    def values(self) -> list[Any]:
        """The state of each light."""
        return self._laid_out(self._ask("values(x)"))

    @property
    def solved(self) -> bool:
        """Whether it is at its goal."""
        return bool(self._ask("solved(x)"))

    @property
    def solvable(self) -> bool:
        """Whether some presses reach the goal."""
        return bool(self._ask("solvable(x)"))

    @property
    def fewest(self) -> int:
        """The fewest presses that do."""
        return int(self._ask("fewest(x)"))

    @property
    def solution(self) -> list[Any]:
        """How often to press each button, with the fewest presses in all."""
        return self._laid_out(self._ask("solution(x)"))

    def press(self, button: int | tuple[int, int]) -> Lights:
        """The puzzle after one press of a button, which is given by its number or as `(row, column)`."""
        if not isinstance(button, SupportsIndex) or getattr(button, "ndim", 0) > 0:
            [button] = pairs_of([button], "give the number of a button, or its row and column, as in (0, 2)")
        pressed: Lights = self._ask("press(x, button)", button=button)
        return pressed

    def solve(self) -> Result:
        """The result of `solve`."""
        return self._session._examine("solve", self)

    def plot(self) -> Result:
        """The result of `plot`: the puzzle, with the presses of a solution marked."""
        return self._session._examine("plot", self)

    def to_numpy(self) -> NDArray[Any]:
        """The states as an array, which is masked at any gaps."""
        import numpy

        values = numpy.array(self.values, dtype=object)
        gaps = numpy.vectorize(lambda entry: entry is None, otypes=[bool])(values)
        states = numpy.where(gaps, 0, values).astype(numpy.int64)
        return numpy.ma.masked_array(states, gaps) if gaps.any() else states

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.to_numpy()

    def _laid_out(self, entries: list[int]) -> list[Any]:
        layout = self._handle.layout()
        if layout is None:
            return entries
        board = Board._of(layout, self._own_session)
        return rows_of(board.shape, dict(zip(board.cells, entries, strict=True)))


class Pebbles(Value):
    """A board of Drop-or-Hop."""

    __slots__ = ()

    @property
    def counts(self) -> list[int]:
        """The number of pebbles on each vertex."""
        return self._handle.counts()


class Quotient(_OfOneSession):
    """A misère quotient. An element is a word such as `a2b`."""

    __slots__ = ()

    @property
    def order(self) -> int:
        """The number of its elements."""
        return self._handle.order()

    @property
    def presentation(self) -> str:
        """Its generators and relations."""
        return self._handle.presentation()

    @property
    def lost(self) -> list[str]:
        """The elements that are lost."""
        return self._handle.lost()

    def element(self, position: Position) -> str:
        """The element of a position."""
        return str(self._ask("element(x, P)", P=position))


_CLASSES: dict[str, type[Value]] = {
    "position": Position,
    "board": Board,
    "graph": Graph,
    "lights": Lights,
    "pebbles": Pebbles,
    "quotient": Quotient,
}


def wrap(handle: _engine.Handle, session: Session) -> Value:
    return _CLASSES[handle.kind]._of(handle, session)


def _read(text: str) -> Any:
    from .session import shared_session

    return shared_session()._eval_builtin(text)
