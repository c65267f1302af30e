"""Turns the values of other libraries into ones that the engine takes."""

import operator
import sys
from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from typing import Any, SupportsIndex

from .values import Graph, Value


def adapt(value: Any) -> object:
    """Gives something simpler for a value that is no int, bool, str, list, tuple or set."""
    if isinstance(value, Value):
        return value._handle
    # A library that has not been imported cannot have made the value.
    networkx = sys.modules.get("networkx")
    if networkx is not None and isinstance(value, networkx.Graph):
        return Graph.from_networkx(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, SupportsIndex):
        return operator.index(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return list(value)
    if isinstance(value, AbstractSet):
        return set(value)
    if isinstance(value, float):
        raise TypeError(f"gamelang has no floats, and {value} is one: use `int(x)`, or `astype(int)` for an array")
    raise TypeError(
        f"gamelang has no value like a `{type(value).__name__}`: "
        "give ints, bools, strings, tuples, lists, sets, arrays or networkx graphs"
    )
