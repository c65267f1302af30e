"""Runs each member in a child process, so that its limits are its own and its crash is only a row."""

import atexit
import contextlib
import pickle
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .rows import Outcome


@dataclass(frozen=True)
class Member:
    program: str | Path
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
        request, child, started = pickle.dumps(member), self._take(), time.monotonic()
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
            start = f"import sys; sys.path[:] = {sys.path!r}; from gamelang.sweeping.child import serve; serve()"
            pipe = subprocess.PIPE
            child = subprocess.Popen([sys.executable, "-c", start], stdin=pipe, stdout=pipe, start_new_session=True)
            self._all.add(child)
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
