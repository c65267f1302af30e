"""The child process: it reads members from standard input, and writes their outcomes to standard output."""

import logging
import os
import pickle
import queue
import sys
import threading
import time

from ..errors import Error, LimitError, ProgramError, RefutedError
from ..results import Result
from ..session import Session
from .members import Member, crashed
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
    while True:
        try:
            outcome = _run(pickle.loads(requests.get()))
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
    results: list[Result]
    try:
        results = session.run(member.program, **member.settings)
    except Error as error:
        status, results = _STATUSES.get(type(error), "crashed"), error.results
        message = "; ".join(filter(None, [error.message, error.context]))
    seconds = round(time.monotonic() - started, 4)
    return Outcome(status=status, error=message, seconds=seconds, results=[result.data for result in results])
