"""The results file of a sweep: a heading line, and then a line of JSON for each member as it ends."""

import hashlib
import json
from pathlib import Path
from typing import Any

from .rows import Outcome

VERSION = 1


class Journal:
    """Gives the outcomes of earlier runs, by `key`, and adds new ones. With no path it keeps nothing."""

    def __init__(self, path: Path | None, program: str) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self._path = path
        self._heading = {"gamelang_sweep": VERSION, "program": hashlib.sha256(program.encode()).hexdigest()}
        if path is None:
            return
        if path.exists() and path.stat().st_size > 0:
            self._read(path)
        else:
            self._append(self._heading)

    @staticmethod
    def key(settings: dict[str, str]) -> str:
        return json.dumps(settings, sort_keys=True)

    def add(self, settings: dict[str, str], outcome: Outcome) -> None:
        self.outcomes[self.key(settings)] = outcome
        self._append({"settings": settings, **outcome})

    def _append(self, record: dict[str, Any]) -> None:
        if self._path is not None:
            with self._path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(json.dumps(record) + "\n")

    def _read(self, path: Path) -> None:
        heading, *lines = path.read_bytes().split(b"\n")
        self._require_heading(path, heading)
        unended = lines.pop() if lines else heading
        for number, line in enumerate(lines, 2):
            if line.strip() and not self._take(line):
                raise ValueError(f"line {number} of {path} is damaged: delete that line, and its member is run again")
        if not unended:
            return
        with path.open("r+b") as file:
            # An editor may drop the last line end. A kill may cut the last line, whose member is then run again.
            if unended is heading or self._take(unended):
                file.seek(0, 2)
                file.write(b"\n")
            else:
                file.truncate(path.stat().st_size - len(unended))

    def _take(self, line: bytes) -> bool:
        try:
            record = json.loads(line)
            self.outcomes[self.key(record["settings"])] = Outcome(
                status=record["status"], error=record["error"], seconds=record["seconds"], results=record["results"]
            )
        except (ValueError, KeyError, TypeError):
            return False
        return True

    def _require_heading(self, path: Path, line: bytes) -> None:
        try:
            heading = json.loads(line)
            version, program = heading["gamelang_sweep"], heading["program"]
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{path} is not the results file of a sweep: choose another name") from None
        if version != VERSION:
            raise ValueError(f"{path} was written by a newer gamelang: upgrade, or choose another name")
        if program != self._heading["program"]:
            raise ValueError(f"{path} has the results of another program: choose another name, or delete the file")
