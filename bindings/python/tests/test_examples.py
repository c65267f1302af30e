import doctest
import json
import re
import shutil
import subprocess
from pathlib import Path

import nbclient
import nbformat
import pytest

import gamelang
from conftest import COMMAND, PROJECT

INPUT = "2\n1 2 3\n4 9\n"


@pytest.mark.parametrize("name", sorted(path.name for path in PROJECT.glob("examples/*.game")))
def test_an_example_gives_the_commands_answers(name, tmp_path):
    path = shutil.copytree(PROJECT / "examples", tmp_path / "examples") / name

    def printed(*options):
        return subprocess.check_output([COMMAND, "run", path, *options], input=INPUT, text=True)

    session = gamelang.Session()
    session.set_file("-", INPUT)
    results = session.run(path)
    assert [result.data for result in results] == list(map(json.loads, printed("--format", "json").splitlines()))
    assert results.text == printed()


def test_the_command_runs_outside_the_checkout_and_keeps_its_statuses(tmp_path):
    def run(*arguments):
        return subprocess.run([COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True, check=False)

    assert "Grundy value 9" in run("run", "splitnim.game").stdout
    assert [run("eval", code).returncode for code in ["1", "assert false", "1 +", "repeat(0, 10 ** 15)"]] == [
        0,
        1,
        2,
        3,
    ]


def test_the_manual_and_the_docstring_are_true(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = "".join(page.read_text() for page in sorted((PROJECT / "docs").glob("*.md")))
    sessions = re.findall(r"```pycon\n(.*?)```", pages, re.DOTALL)
    test = doctest.DocTestParser().get_doctest("\n".join([*sessions, gamelang.__doc__]), {}, "docs", None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(test)
    assert failed == 0 and tried > 20


def executed(notebook, folder, **options):
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}, **options).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_the_notebook_shows_tables_and_pictures(tmp_path):
    outputs = executed(nbformat.read(Path(__file__).parents[1] / "examples/tour.ipynb", as_version=4), tmp_path)
    shown = [output.data for output in outputs if "data" in output]
    assert any("<th" in data.get("text/html", "") and "mathjax_ignore" in data["text/html"] for data in shown)
    assert sum("image/svg+xml" in data for data in shown) >= 3
    assert any("proved" in data["text/plain"] for data in shown)


def test_a_mistake_in_a_cell_shows_its_line_and_no_frames_of_python(tmp_path):
    cells = ["%load_ext gamelang", "%%gamelang\nprint 1\nprint 1 / 0"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    printed, error = executed(notebook, tmp_path, allow_errors=True)
    assert (printed.text, error.ename) == ("1\n", "ProgramError")
    assert "print 1 / 0" in "".join(error.traceback) and ".py" not in "".join(error.traceback)
