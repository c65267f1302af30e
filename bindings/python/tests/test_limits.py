"""Nothing that a program does may freeze or end the interpreter."""

import re
import signal
import subprocess
import sys
import threading

import pytest

import gamelang
from conftest import ENDLESS, PROJECT

CAPPED_CASES = [path for path in sorted(PROJECT.glob("tests/cases/*/*.game")) if "# ulimit: " in path.read_text()]


def python(code, *arguments):
    return [sys.executable, "-c", code, *map(str, arguments)]


def test_a_limit_stops_one_call_and_can_be_raised(s):
    s.timeout = 0.05
    with pytest.raises(gamelang.LimitError, match="larger `timeout`"):
        s.eval(ENDLESS)
    s.timeout, s.max_memory = None, "20M"
    with pytest.raises(gamelang.LimitError, match="max_memory"):
        s.eval("len(repeat(1, 10 ** 7))")
    s.max_memory = "1G"
    assert s.eval("len(repeat(1, 10 ** 7))") == 10**7


def test_the_notebooks_own_memory_is_not_counted(s):
    s.max_memory = "60M"
    table = s.run("table n for n in 1..50000")
    held = b"x" * (200 << 20)
    assert s.eval("len(repeat(1, 10 ** 6))") < len(held)
    assert len(table.to_numpy()) == 50000


def test_writing_a_result_obeys_the_limits(s):
    [endless] = s.run("print 0..10 ** 18")
    s.timeout = 0.01
    with pytest.raises(gamelang.LimitError, match="out of time"):
        endless.render("txt")
    s.timeout, s.max_memory = None, "20M"
    with pytest.raises(gamelang.LimitError, match="out of memory"):
        endless.render("json")


def test_a_table_that_a_limit_has_cut_is_no_result(s):
    s.timeout = 0.5
    with pytest.raises(gamelang.LimitError) as caught:
        s.run(f"print 1 table if n < 3 then n else {ENDLESS} for n in 0..9")
    assert [result.command for result in caught.value.results] == ["print"]
    assert caught.value.partial.to_grid().tolist() == [0, 1, 2]


def test_the_cells_of_a_huge_board_are_refused_but_not_its_shape(s):
    board = s.eval("board(20000, 20000)")
    s.max_memory = "50M"
    assert board.shape == (20000, 20000)
    with pytest.raises(gamelang.LimitError):
        len(board.cells)


@pytest.mark.parametrize(
    "program",
    [
        "game Up(n) { move -> Up(n + 1) } solve Up(0)",
        "fn f(n) = 1 + f(n + 1) print f(0)",
        "print n for n in 0..10 ** 12",
        "print len(repeat(0, 10 ** 15))",
    ],
)
def test_a_runaway_program_is_an_exception(s, program):
    s.max_memory = "50M"
    with pytest.raises(gamelang.LimitError):
        s.run(program)
    assert s.eval("grundy(G(5))") == 3


def test_a_list_that_memory_cannot_hold_is_refused(s):
    for expression in ["0..10 ** 18", "options(Nim(10 ** 18))"]:
        with pytest.raises(gamelang.LimitError, match="a part of this list"):
            s.eval(expression)


def test_other_threads_run_during_a_call(s):
    s.timeout = 0.5
    ticks, is_over = [], threading.Event()

    def tick():
        while not is_over.wait(0.001):
            ticks.append(None)

    thread = threading.Thread(target=tick)
    thread.start()
    with pytest.raises(gamelang.LimitError):
        s.eval(ENDLESS)
    is_over.set()
    thread.join()
    assert len(ticks) > 5


def test_ctrl_c_stops_a_call_and_the_session_goes_on():
    code = f"""
import gamelang, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
s = gamelang.Session()
s.run("let kept = 42")
threading.Timer(0.2, lambda: print("at work", flush=True)).start()
try:
    s.eval({ENDLESS!r})
except KeyboardInterrupt:
    print(s.eval("kept"))
"""
    with subprocess.Popen(python(code), stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "at work\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == "42\n"


CAPPED = """
import gamelang, pathlib, resource, sys
s = gamelang.Session(timeout=20)
def cap(megabytes):
    mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + (megabytes << 20), resource.RLIM_INFINITY))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_that_the_system_refuses_ends_only_the_session():
    # The session has started with no cap, so its own guard lets the allocation through.
    code = f"""{CAPPED}
cap(100)
for _ in range(2):
    try:
        s.eval("len(board(100000, 100000))")
    except gamelang.LimitError as error:
        print("cannot go on" in error.message)
resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
print(gamelang.Session().eval("1 + 2"))
"""
    assert subprocess.check_output(python(code), text=True, timeout=60).split() == ["True", "True", "3"]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("path", CAPPED_CASES, ids=lambda path: path.stem)
def test_the_interpreter_survives_under_a_cap_on_address_space(path):
    code = f"""{CAPPED}
cap(int(sys.argv[2]))
try:
    gamelang.Session(timeout=20).run(pathlib.Path(sys.argv[1]))
except gamelang.LimitError:
    pass
print("alive")
"""
    megabytes = re.search(r"# ulimit: (\d+)", path.read_text())[1]
    assert subprocess.check_output(python(code, path, megabytes), text=True, timeout=120) == "alive\n"


def test_a_forked_child_is_told_to_make_its_own_session():
    code = """
import gamelang, os
s = gamelang.Session()
gamelang.lights([[1]])
if os.fork() == 0:
    try:
        s.eval("1")
    except RuntimeError as error:
        print("fork" in str(error), gamelang.lights([[1]]).fewest, flush=True)
    os._exit(0)
os.wait()
"""
    assert subprocess.check_output(python(code), text=True, timeout=60) == "True 1\n"
