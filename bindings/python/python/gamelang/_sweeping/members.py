"""Runs each member in a child process, so that its limits are its own and its crash is only a row."""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .rows import Outcome

READY = b"ready"
"""What a child writes first. One that cannot start is no member's fault, and makes no row."""


@dataclass(frozen=True)
class Member:
    program: str
    folder: Path | None
    """Where the program's paths start, if it came from a file."""
    settings: dict[str, Any]
    timeout: float | None
    max_memory: int | None
    threads: int


def crashed(reason: str, seconds: float = 0.0) -> Outcome:
    return Outcome(status="crashed", error=reason, seconds=seconds, results=[])


class Children:
    """Child processes that run one member after another, since starting one costs more than a small member."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False

    def run(self, member: Member) -> Outcome:
        request, child = pickle.dumps(member), self._take()
        started = time.monotonic()
        assert child.stdin is not None and child.stdout is not None
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            outcome: Outcome = pickle.load(child.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            return crashed(f"its process ended with the status {self._end(child)}", time.monotonic() - started)
        if outcome["status"] in ("limit", "crashed"):
            # It may still hold the memory, or be at work that it could not stop.
            self._end(child)
        else:
            with self._lock:
                self._idle.append(child)
        return outcome

    def close(self) -> None:
        with self._lock:
            self._is_closed, idle, self._idle = True, self._idle, []
            # The thread that waits for a busy child tidies up after it.
            for child in self._all:
                child.kill()
        for child in idle:
            self._end(child)

    def _take(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the sweep has ended")
            if self._idle:
                return self._idle.pop()
            # The child must find this very package. In a session of its own, it leaves Ctrl-C to the sweep.
            paths = [os.path.abspath(path) for path in sys.path if isinstance(path, str)]
            start = f"import sys; sys.path[:] = {paths!r}; from gamelang._sweeping.child import serve; serve()"
            pipe = subprocess.PIPE
            child = subprocess.Popen([sys.executable, "-c", start], stdin=pipe, stdout=pipe, start_new_session=True)
            self._all.add(child)
        assert child.stdout is not None
        if child.stdout.read(len(READY)) != READY:
            status = self._end(child)
            raise RuntimeError(f"a process for the sweep did not start (status {status}): see its standard error")
        return child

    def _end(self, child: subprocess.Popen[bytes]) -> int:
        child.kill()
        with contextlib.suppress(OSError, ValueError):
            child.communicate()
        with self._lock:
            self._all.discard(child)
        return child.wait()


_WORKERS_CHILDREN = Children()
atexit.register(_WORKERS_CHILDREN.close)


def run_on_worker(member: Member) -> Outcome:
    """The task for a Dask worker, whose children last as long as it does."""
    return _WORKERS_CHILDREN.run(member)
