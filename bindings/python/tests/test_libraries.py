import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import gamelang


def test_tables_become_arrays_and_frames(s):
    table = s.run("table G(n), won = wins(G(n)), big = 2 ** 62 + n, name = str(n) for n in 0..5")
    frame = table.to_pandas()
    assert list(frame.columns) == ["n", "G(n)", "won", "big", "name"]
    assert [str(dtype) for dtype in frame.dtypes[:4]] == ["int64", "int64", "bool", "int64"]
    assert (frame["G(n)"].tolist(), frame["big"][1]) == ([0, 1, 0, 1, 2, 3], 2**62 + 1)
    assert s.run("table G(n) for n in 4..5").to_numpy().tolist() == [[4, 2], [5, 3]]
    grid = s.run("table Nim(a) + Nim(b) for a in 0..3 for b in 0..4").to_grid()
    assert np.array_equal(grid, np.bitwise_xor.outer(np.arange(4), np.arange(5)))
    assert s.run("table a + b for a in 0..1 for b in 0..a").to_grid().tolist() == [[0, None], [1, 2]]
    assert s.run("table G(n) for n in [5, 1, 3]").to_grid().tolist() == [None, 1, None, 1, None, 3]
    for cases in ["-1..1", "[10 ** 18]", "[true]"]:
        with pytest.raises(ValueError, match="pivot"):
            s.run(f"table 1 for n in {cases}").to_grid()
    assert s.run("table xs = [n, n] for n in 0..1").to_numpy().tolist() == [[0, [0, 0]], [1, [1, 1]]]


def test_arrays_go_in(s):
    assert s.eval("sum(xs) + n", xs=np.arange(5), n=np.int64(1)) == 11
    board = gamelang.Board(np.eye(2, 3, dtype=bool))
    assert np.array_equal(s.eval("b - [(0, 0)]", b=board).to_numpy(), [[0, 0, 0], [0, 1, 0]])
    assert pickle.loads(pickle.dumps(board)) == board


def test_graphs_go_in_and_out(s):
    s.run("game K(g: graph) { move for v in g -> sum(K(p) for p in pieces(g - [v] - neighbors(g, v))) }")
    assert s.game("K")(nx.petersen_graph()).grundy == s.eval("grundy(K(petersen(5, 2)))")
    grid = nx.grid_2d_graph(2, 3)
    grid.add_node("alone")
    assert nx.utils.graphs_equal(s.eval("g", g=grid).to_networkx(labels=list(grid)), grid)
    arrows = nx.DiGraph([(7, 3), (3, 10**12)])
    assert nx.utils.graphs_equal(s.eval("g", g=arrows).to_networkx(), arrows)
    with pytest.raises(ValueError, match="parallel"):
        s.eval("g", g=nx.MultiGraph([(0, 1), (0, 1)]))
    dag = s.game("G")(4).dag().to_networkx()
    assert set(dag.successors("G(4)")) == {"G(3)", "G(1)", "G(0)"}
    assert dag.nodes["G(4)"]["value"] == 2


@pytest.mark.parametrize("states", [2, 3])
def test_lights_out_takes_arrays(states):
    presses = np.random.default_rng(1).integers(states, size=(4, 6))

    def effect(presses):
        wide = np.pad(presses, 1)
        return presses + wide[2:, 1:-1] + wide[:-2, 1:-1] + wide[1:-1, 2:] + wide[1:-1, :-2]

    board = -effect(presses) % states
    puzzle = gamelang.lights(board, states=states)
    assert np.array_equal(puzzle, board)
    assert not ((board + effect(np.array(puzzle.solution))) % states).any()
    assert puzzle.fewest == np.sum(puzzle.solution) <= presses.sum()


def test_lights_out_has_gaps_goals_and_locks(s):
    assert gamelang.lights(np.ones((5, 5))).fewest == 15
    assert not gamelang.lights([[1, 0]]).solvable
    corner = gamelang.lights(np.ma.masked_equal([[1, 1], [1, 9]], 9))
    assert corner.solution == [[1, 0], [0, None]]
    assert corner.press((0, 0)).solved
    assert corner.press(np.argwhere([[1]])[0]) == corner.press(np.int64(0))
    for options in [{"shape": (2, 2)}, {"locked": np.eye(3, dtype=bool)}]:
        with pytest.raises(ValueError, match=r"\(0, 0\)"):
            gamelang.lights(np.ones((3, 3)), **options)
    assert corner.to_numpy().mask.tolist() == [[False, False], [False, True]]
    puzzle = gamelang.lights([[0, 0], [0, 0]], goal=[[1, 1], [1, 1]], shape="king", locked=[(0, 0)])
    assert (puzzle.fewest, puzzle.solution[0][0], s.eval("fewest(l)", l=puzzle)) == (1, 0, 1)
    for grid, error in [([[1, 0], [1]], ValueError), ([1, 0], ValueError), ([[2]], gamelang.ProgramError)]:
        with pytest.raises(error):
            gamelang.lights(grid)


def test_a_users_text_stays_text_in_a_table(s):
    html = s.run('table "<b>" = text for n in 1..1', text="<script>")[0]._repr_html_()
    assert "&lt;script&gt;" in html and "<script>" not in html and "<b>" not in html


def test_a_result_is_saved_in_its_formats(s, tmp_path):
    [plot] = s.run("plot G(n) for n in 0..9")
    plot.save(tmp_path / "g.png")
    assert (tmp_path / "g.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(gamelang.ProgramError, match=r"\.svg"):
        plot.save(tmp_path / "g.tex")
    assert not (tmp_path / "g.tex").exists()


def test_no_library_is_needed():
    code = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "pandas", "networkx", "distributed", "IPython"]))
import gamelang
print(gamelang.Session().run("table Nim(n) for n in 0..1")[0].data["rows"], gamelang.lights([[1]]).solution)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[[0, 0], [1, 1]] [[1]]\n"
