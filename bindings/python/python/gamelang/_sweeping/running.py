"""Hands the members of a sweep out, and gathers their rows."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _engine
from ..errors import ProgramError
from ..session import Session
from .journal import Journal
from .members import Children, Member, crashed, run_on_worker
from .rows import Outcome, Row, Rows

if TYPE_CHECKING:
    from distributed import Client

# A scheduler is slow with a million tasks, and the largest cluster is kept busy by this many.
_MOST_ON_A_CLUSTER = 5000
_MEMBERS_TO_CHECK = 20


def sweep(
    program: str | os.PathLike[str],
    settings: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]],
    *,
    results_file: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    max_memory: int | str | None = None,
    threads: int = 1,
    workers: int | None = None,
    client: Client | None = None,
    retry: bool = False,
    progress: bool = True,
) -> Rows:
    """Runs one program for each member of a family, and gives a row for each, whether or not it fails.

    `program` is the text of a program, or a `Path`. `settings` is a dict of collections, for every combination of
    their values, or a list with a dict for each member. They replace `let`s, as in `Session.run`.

    `timeout`, `max_memory` and `threads` are for each member. The members run in `workers` local processes, by default
    enough for all cores, or on a Dask `client`.

    Each row is added to `results_file` as it ends, and a later sweep runs only the members that the file lacks.
    With `retry`, it also runs again those that met a limit or crashed.
    """
    from tqdm import tqdm

    if workers is not None and (workers < 1 or client is not None):
        raise ValueError("`workers` must be 1 or more, and is only for a sweep without a `client`")
    if client is not None and not hasattr(client, "get_executor"):
        raise TypeError("`client` must be a Dask client, as in `distributed.Client(cluster)`")
    checker = Session(timeout=timeout, max_memory=max_memory, threads=threads)
    each_settings = _each_member(settings)
    _require_sound(checker, program, each_settings)
    if isinstance(program, str):
        text, folder = program, None
    else:
        # The file is read once, so that an edit during the sweep reaches no member.
        path = Path(program).resolve()
        text, folder = checker._eval_builtin("read(path)", path=str(path)), path.parent
    members = [Member(text, folder, own, timeout, checker.max_memory, threads) for own in each_settings]
    spelled = [{name: _engine.spell(value) for name, value in own.items()} for own in each_settings]
    keys = list(map(Journal.key, spelled))
    journal = Journal(None if results_file is None else Path(results_file), text)

    def is_wanted(key: str) -> bool:
        return key not in journal.outcomes or (retry and journal.outcomes[key]["status"] in ("limit", "crashed"))

    index_of = {key: index for index, key in enumerate(keys)}
    wanted = {index: members[index] for key, index in index_of.items() if is_wanted(key)}
    failed = sum(journal.outcomes[key]["status"] != "ok" for key, index in index_of.items() if index not in wanted)
    with ExitStack() as stack:
        if client is None:
            count = workers or max(1, _cores() // threads)
            executor: Executor = stack.enter_context(ThreadPoolExecutor(count))
            run, most = stack.enter_context(closing(Children())).run, count
        else:
            executor, run, most = client.get_executor(pure=False), run_on_worker, _MOST_ON_A_CLUSTER
        done = len(index_of) - len(wanted)
        bar = stack.enter_context(tqdm(total=len(index_of), initial=done, unit="member", disable=not progress))
        for index, outcome in stack.enter_context(closing(_as_they_end(executor, run, wanted, most))):
            journal.add(spelled[index], outcome)
            failed += outcome["status"] != "ok"
            bar.set_postfix_str(f"{failed} failed" if failed else "", refresh=False)
            bar.update()
    return Rows(Row(member.settings, **journal.outcomes[key]) for member, key in zip(members, keys, strict=True))


def _each_member(settings: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    if hasattr(settings, "itertuples"):
        raise TypeError('give a pandas frame as a list of members, with `to_dict("records")`')
    if not isinstance(settings, Mapping):
        members = list(settings)
        if not all(isinstance(member, Mapping) for member in members):
            raise TypeError('`settings` must name what it sets, as in {"n": range(10)} or [{"n": 1}, {"n": 2}]')
        return [dict(member) for member in members]
    for name, values in settings.items():
        # A string or a graph is one value, though it can be run through.
        if isinstance(values, str) or hasattr(values, "edges") or not isinstance(values, Iterable):
            raise TypeError(f"give a list of values for `{name}`, even if there is only one")
    return [dict(zip(settings, values, strict=True)) for values in itertools.product(*settings.values())]


def _require_sound(checker: Session, program: str | os.PathLike[str], each_settings: list[dict[str, Any]]) -> None:
    """A mistake that all of the first members share is the program's, and is raised before any work starts."""
    mistakes = []
    for settings in each_settings[:_MEMBERS_TO_CHECK]:
        try:
            return checker.check(program, **settings)
        except ProgramError as mistake:
            mistakes.append(mistake)
    if mistakes:
        raise mistakes[0]


def _cores() -> int:
    # A job on a cluster may be given only some of its machine's cores.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _as_they_end(
    executor: Executor, run: Callable[[Member], Outcome], members: dict[int, Member], most: int
) -> Generator[tuple[int, Outcome]]:
    waiting = iter(members.items())
    running: dict[Future[Outcome], int] = {}
    try:
        while True:
            for index, member in itertools.islice(waiting, most - len(running)):
                running[executor.submit(run, member)] = index
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), _outcome_of(future)
    finally:
        for future in running:
            future.cancel()


def _outcome_of(future: Future[Outcome]) -> Outcome:
    error = future.exception()
    # Dask moves a task to another worker when one ends, and gives up after several have.
    if type(error).__name__ == "KilledWorker":
        return crashed("each worker that took it up has ended")
    return future.result()
