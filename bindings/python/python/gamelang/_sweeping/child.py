"""The child process: it reads members from standard input, and writes their outcomes to standard output."""

import logging
import os
import pickle
import queue
import sys
import threading
import time
from pathlib import Path
from typing import Any

from ..errors import Error, LimitError, ProgramError, RefutedError
from ..results import Result
from ..session import Session
from .members import READY, Member, crashed
from .rows import Outcome, Status

_STATUSES: dict[type[Error], Status] = {RefutedError: "refuted", ProgramError: "invalid", LimitError: "limit"}


def serve() -> None:
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        # The input ends when the parent does, and no member may then run on.
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    logging.getLogger("gamelang").disabled = True
    sys.stdout.buffer.write(READY)
    sys.stdout.buffer.flush()
    home = Path.cwd()
    while True:
        try:
            member: Member = pickle.loads(requests.get())
            # A worker may lack the program's folder, which matters only to a program that names files.
            os.chdir(member.folder if member.folder is not None and member.folder.is_dir() else home)
            outcome = _run(member)
        except Exception as error:  # noqa: BLE001 - whatever one member meets is its row.
            outcome = crashed(f"{type(error).__name__}: {error}")
        pickle.dump(outcome, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _run(member: Member) -> Outcome:
    started = time.monotonic()
    session = Session(timeout=member.timeout, max_memory=member.max_memory, threads=member.threads)
    session.set_file("-", "")
    status: Status = "ok"
    message = None
    results: list[dict[str, Any]] = []

    def keep(output: Result | Path) -> None:
        if isinstance(output, Result) and not output._report.is_partial:
            results.append(output.data)

    try:
        session._run(member.program, member.settings, keep)
    except Error as error:
        status = _STATUSES.get(type(error), "crashed")
        message = "; ".join(filter(None, [error.message, error.context]))
    return Outcome(status=status, error=message, seconds=round(time.monotonic() - started, 4), results=results)
