"""What can go wrong in a program, with its place and how to mend it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .results import Result

# The engine's advice names the command's options.
_OPTION_NAMES = {
    "`--max-memory 8G`": '`max_memory="8G"`',
    "`--max-memory`": "`max_memory`",
    "`--timeout`": "`timeout`",
}


@dataclass(frozen=True)
class Place:
    """A stretch of a program. Lines and columns count from 1, and `end_column` is the one after it."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    label: str


@dataclass(frozen=True)
class Diagnostic:
    """One thing that went wrong. `report` is all of it as the command shows it."""

    message: str
    context: str | None
    help: str | None
    places: tuple[Place, ...]
    report: str


class Error(Exception):
    """The base of gamelang's exceptions. The checker may find several mistakes, and the properties tell the first."""

    diagnostics: tuple[Diagnostic, ...]
    results: list[Result]
    """The results of the commands that had finished."""
    partial: Result | None
    """The start of a table that a limit has stopped."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics
        self.results, self.partial = [], None

    @classmethod
    def _from_engine(cls, found: list[tuple[str, str | None, str | None, list[Any], str]]) -> Error:
        def diagnostic(
            message: str, context: str | None, help: str | None, places: list[Any], report: str
        ) -> Diagnostic:
            if help is not None:
                own_help = help
                for option, name in _OPTION_NAMES.items():
                    own_help = own_help.replace(option, name)
                help, report = own_help, report.replace(help, own_help)
            return Diagnostic(message, context, help, tuple(Place(*place) for place in places), report)

        return cls(*(diagnostic(*fields) for fields in found))

    @property
    def message(self) -> str:
        """What went wrong, in a line."""
        return self.diagnostics[0].message

    @property
    def context(self) -> str | None:
        """The move or the case during which it happened."""
        return self.diagnostics[0].context

    @property
    def help(self) -> str | None:
        """How to mend it."""
        return self.diagnostics[0].help

    @property
    def place(self) -> Place | None:
        """Where it is in the program."""
        return next(iter(self.diagnostics[0].places), None)

    def __str__(self) -> str:
        return "".join(diagnostic.report for diagnostic in self.diagnostics).strip().removeprefix("error: ")

    def __reduce__(self) -> tuple[type[Error], tuple[Diagnostic, ...]]:
        # The results belong to this process, so they stay behind.
        return type(self), self.diagnostics


class ProgramError(Error):
    """There is a mistake in the program or its input."""


class RefutedError(Error):
    """An `assert` or a `prove` met a counter-example."""


class LimitError(Error):
    """Time or memory ran out, or `prove` could not decide."""


class InternalError(Error):
    """The engine has a bug. The session cannot go on, but a new one can."""
