import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import networkx as nx
import psutil
import pytest
from distributed import Client, LocalCluster

import gamelang
from conftest import ENDLESS, TAKE

VALUES = [0, 1, 0, 1, 2, 3, 2]
# Each member takes long enough for a sweep to be stopped half way.
SLOW = f"{TAKE} let n = 0 print grundy(G(n)), count(is_prime(k) for k in 1..1_000_000)"


def sweep(*arguments, **options):
    return gamelang.sweep(*arguments, progress=False, **options)


def wait_for_rows(path, count):
    deadline = time.monotonic() + 120
    while not (path.exists() and path.read_text().count("\n") > count):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_each_member_ran_once(rows, path, count):
    assert [row.values for row in rows] == [[VALUES[n % 7], 78498] for n in range(count)]
    assert sorted(int(json.loads(line)["settings"]["n"]) for line in path.read_text().splitlines()[1:]) == [
        *range(count)
    ]


def test_each_member_has_a_row_whatever_becomes_of_it():
    program = f"""let n = 0
        print 2 ** 62 + n
        assert n != 1
        print 6 / (n - 2) + (if n == 3 then {ENDLESS} else if n == 4 then len(repeat(0, 10 ** 8)) else 0)"""
    rows = sweep(program, {"n": range(6)}, timeout=2, max_memory="100M")
    assert [row.status for row in rows] == ["ok", "refuted", "invalid", "limit", "limit", "ok"]
    assert "time" in rows[3].error and "memory" in rows[4].error
    assert [row.values[0] for row in rows] == [2**62 + n for n in range(6)]
    frame = rows.to_pandas()
    assert list(frame.columns) == ["n", "status", "printed", "error", "seconds", "results"]
    assert frame["printed"][1] == [2**62 + 1]


def test_settings_are_combined_or_listed_and_may_be_any_value(capsys):
    rows = gamelang.sweep("print a * b", {"a": [1, 2], "b": [10, 10, 20]})
    assert [(row.settings["a"], *row.values) for row in rows] == [(1, 10), (1, 10), (1, 20), (2, 20), (2, 20), (2, 40)]
    assert "4/4" in capsys.readouterr().err
    members = [{"g": nx.cycle_graph(5), "name": '"; x'}, {"g": gamelang.Graph([(0, 1)]), "name": ""}]
    assert [row.values for row in sweep("print len(edges(g)), name", members)] == [[5, '"; x'], [1, ""]]
    laws = sweep("pattern Octal(code, n) for n in 0..500", {"code": ["0.77"]}).to_pandas()
    assert "period 12" in laws["law"][0] and laws["proved"][0]


def test_a_file_is_read_once_and_its_paths_start_beside_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    program, path = tmp_path / "slow.game", tmp_path / "rows.jsonl"
    (tmp_path / "take.game").write_text(TAKE)
    program.write_text(SLOW.replace(TAKE, 'import "take.game"'), encoding="utf-16")

    def edit():
        wait_for_rows(path, 0)
        program.write_text("let n = 0 print 0")

    threading.Thread(target=edit).start()
    assert_each_member_ran_once(sweep(program, {"n": range(6)}, results_file=path, workers=1), path, 6)


def test_a_set_is_the_same_member_in_any_order(tmp_path):
    path = tmp_path / "rows.jsonl"
    for members in [[1, 9, 17], [17, 9, 1]]:
        assert sweep("print sum(s)", [{"s": set(members)}], results_file=path).to_pandas()["printed"][0] == 27
    assert [json.loads(line)["settings"] for line in path.read_text().splitlines()[1:]] == [{"s": "{1, 9, 17}"}]


def test_a_result_too_long_to_write_is_a_limit():
    [row] = sweep("print n print 0..10 ** 18", {"n": [1]}, max_memory="50M")
    assert (row.status, row.values) == ("limit", [1])


def test_a_process_that_cannot_start_makes_no_row(monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    with pytest.raises(RuntimeError, match="did not start"):
        sweep("print n", {"n": [1]})


def test_a_mistake_in_the_program_is_raised_at_once(tmp_path):
    with pytest.raises(gamelang.ProgramError, match="did you mean `heaps`"):
        sweep("let heaps = 1 print heaps", {"heap": range(100)}, results_file=tmp_path / "rows.jsonl")
    assert not (tmp_path / "rows.jsonl").exists()


def test_a_killed_member_is_a_row_and_can_be_retried(tmp_path):
    path, options = tmp_path / "rows.jsonl", {"workers": 1, "timeout": 2}
    program, settings = f"print if n == 1 then {ENDLESS} else n", {"n": range(3)}

    def kill():
        wait_for_rows(path, 1)
        for child in psutil.Process().children():
            if "sweeping" in " ".join(child.cmdline()):
                child.kill()

    threading.Thread(target=kill).start()
    for retry, status in [(False, "crashed"), (False, "crashed"), (True, "limit")]:
        assert [row.status for row in sweep(program, settings, results_file=path, retry=retry, **options)] == [
            "ok",
            status,
            "ok",
        ]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_goes_on_from_its_file(stop, tmp_path):
    path = tmp_path / "rows.jsonl"
    code = f"""
import gamelang, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
gamelang.sweep({SLOW!r}, dict(n=range(1000)), results_file={str(path)!r}, workers=2)"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as script:
        wait_for_rows(path, 4)
        children = psutil.Process(script.pid).children()
        script.send_signal(stop)
    _, alive = psutil.wait_procs(children, timeout=10)
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    count = path.read_text().count("\n") + 6
    with path.open("a") as file:
        file.write('{"settings": {"n": "9')
    assert_each_member_ran_once(sweep(SLOW, {"n": range(count)}, results_file=path), path, count)


def test_a_results_file_of_version_1_is_read(tmp_path):
    path = shutil.copy(Path(__file__).with_name("sweep-version-1.jsonl"), tmp_path)
    before = Path(path).read_bytes()
    rows = sweep("print 6 / n, xs", {"n": [0, 2], "xs": [[1, 2]]}, results_file=path)
    assert [(row.status, row.values) for row in rows] == [("invalid", []), ("ok", [3, [1, 2]])]
    assert Path(path).read_bytes() == before


def test_a_file_that_is_not_this_sweeps_is_left_as_it_is(tmp_path):
    path = tmp_path / "rows.jsonl"
    sweep("print n", {"n": [1, 2]}, results_file=path)
    own = path.read_text()
    for program, text, words in [
        ("print n + 1", own, "another program"),
        ("print n", "n,value\n1,1", "not the results file"),
        ("print n", own.replace('sweep": 1', 'sweep": 2'), "newer"),
        ("print n", own.replace('"status"', '"sta', 1), "line 2"),
    ]:
        path.write_text(text)
        with pytest.raises(ValueError, match=words):
            sweep(program, {"n": [1, 2, 3]}, results_file=path)
        assert path.read_text() == text


def test_a_cluster_finishes_a_sweep_though_a_worker_is_ended_half_way(tmp_path):
    path, count, killed = tmp_path / "rows.jsonl", 40, []
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        worker = next(iter(client.run(os.getpid).values()))

        def kill():
            wait_for_rows(path, count // 2)
            os.kill(worker, signal.SIGKILL)
            killed.append(path.read_text().count("\n"))

        threading.Thread(target=kill).start()
        rows = sweep(SLOW, {"n": range(count)}, results_file=path, client=client)
    assert killed[0] < count
    assert_each_member_ran_once(rows, path, count)
