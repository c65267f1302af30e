"""What a sweep gives for each member."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

if TYPE_CHECKING:
    import pandas

Status: TypeAlias = Literal["ok", "refuted", "invalid", "limit", "crashed"]


class Outcome(TypedDict):
    """The part of a row that is worked out, and kept in the results file."""

    status: Status
    error: str | None
    seconds: float
    results: list[dict[str, Any]]


@dataclass(frozen=True)
class Row:
    """One member of a sweep. `results` has the JSON object of each command that it finished."""

    settings: dict[str, Any]
    status: Status
    error: str | None
    seconds: float
    results: list[dict[str, Any]] = field(repr=False)

    @property
    def values(self) -> list[Any]:
        """All that it printed, as JSON has it."""
        return [value for result in self._of("print") for value in result["values"]]

    @property
    def laws(self) -> list[dict[str, Any]]:
        """The laws that `pattern` found, proved or not."""
        return [law for result in self._of("pattern") for law in result["laws"]]

    def _of(self, command: str) -> list[dict[str, Any]]:
        return [result for result in self.results if result["command"] == command]

    def _summary(self, prints_one_value: bool) -> dict[str, Any]:
        summary: dict[str, Any] = {"status": self.status}
        if values := self.values:
            summary["printed"] = values[0] if prints_one_value else values
        for solved in self._of("solve")[:1]:
            summary |= {name: solved[name] for name in ("outcome", "value", "solvable", "fewest") if name in solved}
        for law in self.laws[:1]:
            summary |= {"law": law["description"], "proved": law["proved"] and not law["assumes"]}
        return summary | {"error": self.error, "seconds": self.seconds, "results": self.results}


class Rows(list[Row]):
    """A row for each member of a sweep, in the order of its settings."""

    def to_pandas(self) -> pandas.DataFrame:
        """The settings, the status, what was printed, the first `solve` and the first law, and then the rest."""
        import pandas

        def frame(records: list[dict[str, Any]]) -> pandas.DataFrame:
            # A column with gaps would otherwise become floats, which lose the last digits of a large int.
            return pandas.DataFrame(records, dtype=object).convert_dtypes()

        prints_one_value = all(len(row.values) <= 1 for row in self)
        summaries = frame([row._summary(prints_one_value) for row in self])
        last = [name for name in ("error", "seconds", "results") if name in summaries]
        summaries = summaries[[name for name in summaries if name not in last] + last]
        settings = frame([row.settings for row in self])
        settings = settings.rename(columns=lambda name: f"{name}_setting" if name in summaries else name)
        return pandas.concat([settings, summaries], axis="columns")
