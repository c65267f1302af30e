"""A language for impartial games: Grundy values, winning moves and proved laws from a few lines of rules.

>>> import gamelang
>>> s = gamelang.Session()
>>> _ = s.run("game G(n) { move for k in [1, 3, 4] if k <= n -> G(n - k) }")
>>> s.eval("grundy(G(n))", n=5)
3
>>> G = s.game("G")
>>> (G(5) + G(4)).grundy
1
"""

from . import _engine
from ._sweeping import Row, Rows, sweep
from .errors import Diagnostic, Error, InternalError, LimitError, Place, ProgramError, RefutedError
from .notebook import load_ipython_extension, notebook_session, register_if_in_ipython
from .results import Result, Results
from .session import Game, Session, lights
from .values import Board, Graph, Lights, Part, Pebbles, Position, Quotient

__version__: str = _engine.VERSION
__all__ = [
    "Board",
    "Diagnostic",
    "Error",
    "Game",
    "Graph",
    "InternalError",
    "Lights",
    "LimitError",
    "Part",
    "Pebbles",
    "Place",
    "Position",
    "ProgramError",
    "Quotient",
    "RefutedError",
    "Result",
    "Results",
    "Row",
    "Rows",
    "Session",
    "lights",
    "load_ipython_extension",
    "notebook_session",
    "sweep",
]

register_if_in_ipython()
