"""The results of commands: as text, as data, as arrays and as pictures."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _engine
from ._tables import Table

if TYPE_CHECKING:
    import networkx
    import pandas
    from numpy.typing import NDArray

_SHOWN_ROWS = 100
_SHOWN_COLUMNS = 50


class Result:
    """What one command has found, for one of its cases. It prints as the command prints it."""

    def __init__(self, report: _engine.Report, wrap: Callable[[_engine.Handle], object]) -> None:
        self._report, self._wrap = report, wrap

    @property
    def command(self) -> str:
        """The command's word, such as "solve"."""
        return self._report.command

    @property
    def text(self) -> str:
        """What the command prints."""
        return self.render("txt").decode()

    @property
    def data(self) -> dict[str, Any]:
        """All that was found, with the fields of `--format json`."""
        return dict(json.loads(self.render("json")))

    @property
    def values(self) -> list[Any]:
        """The values of a `print`. Any other command has none."""
        return self._report.values(self._wrap)

    @property
    def formats(self) -> list[str]:
        """The extensions of the files that this result can be written as."""
        return self._report.extensions

    def render(self, format: str) -> bytes:
        """The contents of a file in one of `formats`."""
        return self._report.render(format.removeprefix("."))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file, in the format that its extension names."""
        Path(path).write_bytes(self.render(Path(path).suffix))

    def to_numpy(self) -> NDArray[Any]:
        """A table or a plot with a row for each case, and the variables in the first columns."""
        return self._table().to_numpy()

    def to_grid(self) -> NDArray[Any]:
        """A table's one value, where `grid[a, b]` is the case of those naturals. A missing case is masked."""
        return self._table().to_grid()

    def to_pandas(self) -> pandas.DataFrame:
        """A table or a plot with a row for each case."""
        return self._table().to_pandas()

    def to_networkx(self) -> networkx.MultiDiGraph[str]:
        """A `dag`. Nodes are positions as text, with `value`, `outcome` and `cut`; edges have `move` and `winning`."""
        import networkx

        if self.command != "dag":
            raise TypeError(f"the result of `{self.command}` is no graph of moves: run `dag`")
        data = self.data
        nodes = data["nodes"]
        graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph(cut=data["cut"])
        for node in nodes:
            graph.add_node(node["position"], value=node["value"], outcome=node["outcome"], cut=node["cut"])
            for move in node["moves"]:
                graph.add_edge(
                    node["position"], nodes[move["to"]]["position"], move=move["text"], winning=move["winning"]
                )
        return graph

    def _table(self) -> Table:
        fields = self._report.table(self._wrap)
        if fields is None:
            raise TypeError(f"this result of `{self.command}` is no table: run `table`")
        return Table(*fields)

    def __repr__(self) -> str:
        return self.text.removesuffix("\n")

    def _repr_svg_(self) -> str | None:
        return self.render("svg").decode() if "svg" in self.formats else None

    def _repr_html_(self) -> str | None:
        excerpt = self._report.excerpt(_SHOWN_ROWS, _SHOWN_COLUMNS) if self.command == "table" else None
        if excerpt is None:
            return None
        headings, rows, label_columns, are_numbers, caption, remarks = excerpt

        def row(texts: list[str], heads: int) -> str:
            tags = ["th" if column < heads else "td" for column in range(len(texts))]
            sides = ["right" if is_number else "left" for is_number in are_numbers]
            cells = zip(tags, sides, texts, strict=True)
            return (
                "<tr>"
                + "".join(f'<{tag} style="text-align:{side}">{escape(text)}</{tag}>' for tag, side, text in cells)
                + "</tr>"
            )

        title = "" if caption is None else f"<caption>{escape(caption)}</caption>"
        body = "".join(row(texts, label_columns) for texts in rows)
        table = f"<table>{title}<thead>{row(headings, len(headings))}</thead><tbody>{body}</tbody></table>"
        # Without these classes, Jupyter would read the text between two `$` as mathematics.
        notes = "".join(f"<p>{escape(remark)}</p>" for remark in remarks)
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{notes}</div>'

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        # A notebook stores this text beside a table or a picture, and a million rows would swamp it.
        lines = repr(self).splitlines()
        is_cut = self.command == "table" and len(lines) > _SHOWN_ROWS + 3
        printer.text("\n".join([*lines[: _SHOWN_ROWS + 2], "…"] if is_cut else lines))


class Results(list[Result]):
    """The results of a program in order. They print as the command prints them."""

    def __init__(self) -> None:
        super().__init__()
        self.files: list[Path] = []
        """The files that commands with `to` have written."""

    @property
    def text(self) -> str:
        """What the command prints."""
        pieces: list[str] = []
        shown = [result for result in self if result.command != "assert"]
        for before, result in zip([None, *shown], shown, strict=False):
            if before is not None and (before.command, result.command) != ("print", "print"):
                pieces.append("\n")
            pieces.append(result.text)
        return "".join(pieces)

    @property
    def values(self) -> list[Any]:
        """All that the program has printed."""
        return [value for result in self for value in result.values]

    @property
    def data(self) -> list[dict[str, Any]]:
        """The `data` of each result."""
        return [result.data for result in self]

    def to_numpy(self) -> NDArray[Any]:
        """`Result.to_numpy` of the program's only table."""
        return self._only_table().to_numpy()

    def to_grid(self) -> NDArray[Any]:
        """`Result.to_grid` of the program's only table."""
        return self._only_table().to_grid()

    def to_pandas(self) -> pandas.DataFrame:
        """`Result.to_pandas` of the program's only table."""
        return self._only_table().to_pandas()

    def _only_table(self) -> Result:
        tables = [result for result in self if result.command in ("table", "plot")]
        if len(tables) != 1:
            raise ValueError(f"the program has {len(tables)} tables, and not one: choose a result, as in `results[0]`")
        return tables[0]

    def __repr__(self) -> str:
        return self.text.removesuffix("\n")

    def _ipython_display_(self) -> None:
        for output in [*self, *self.files]:
            show(output)


def show(output: Result | Path) -> None:
    """Shows one output in a notebook."""
    from IPython.display import SVG, Image, display

    if isinstance(output, Path):
        print(f"wrote {output}")
        picture = {".svg": SVG, ".png": Image}.get(output.suffix.lower())
        if picture is not None:
            display(picture(filename=str(output)))
    elif output.command == "print":
        print(output)
    elif output.command != "assert":
        display(output)
