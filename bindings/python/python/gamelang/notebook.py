"""The `%%gamelang` cell of IPython and Jupyter."""

import sys
from functools import cache
from typing import Any

from .errors import Error
from .results import show
from .session import Session


@cache
def notebook_session() -> Session:
    """The session of the `%%gamelang` cells that name none."""
    return Session()


def load_ipython_extension(shell: Any) -> None:
    """Adds the `%%gamelang` cell. Importing gamelang in a notebook does that too."""

    def gamelang(line: str, cell: str) -> None:
        """Runs the cell as a gamelang program. `%%gamelang s` runs it in the session that the variable s holds."""
        from IPython.core.error import UsageError

        name = line.strip()
        session = shell.user_ns.get(name) if name else notebook_session()
        if not isinstance(session, Session):
            raise UsageError(f"`{name}` is not a variable that holds a `gamelang.Session`; the program goes below it")
        try:
            session._run(cell, {}, show)
        except Error as error:
            # The mistake is in the cell, so Python's own frames would only hide it.
            lines = f"{type(error).__name__}: {error}".splitlines()
            vars(error)["_render_traceback_"] = lambda: lines
            raise

    shell.register_magic_function(gamelang, "cell")


def register_if_in_ipython() -> None:
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    if shell:
        load_ipython_extension(shell)
