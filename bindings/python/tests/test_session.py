import copy
import pickle

import pytest

import gamelang
from conftest import TAKE


def test_positions_have_values_sums_and_moves(s):
    G = s.game("G")
    assert s.eval("grundy(G(n))", n=5) == 3
    total = G(5) + G(n=4)
    assert (total.grundy, total.wins, total.outcome) == (1, True, "win")
    assert G(5).options == [G(4), G(2), G(1)]
    assert [repr(option) for option in total.winning_moves] == ["G(4) + G(4)"]
    assert sum([G(4), G(4)]) == 2 * G(4)
    assert (2 * G(4) + G(1)).parts == [gamelang.Part("G", (4,), 2), gamelang.Part("G", (1,), 1)]
    assert (G(1).wins, G(1).misere().wins) == (True, False)
    assert total.solve().data["winning_moves"][0]["move"]["text"] == "take k=1"
    assert {G(3), copy.deepcopy(G(3))} == {G(3)}


def test_a_huge_heap_is_valued_by_its_law_and_says_so(s, caplog):
    assert s.game("G")(7 * 10**17 + 5).grundy == 3
    assert "proved" in caplog.text


@pytest.mark.parametrize(
    "value",
    [-(2**63), True, '"; print 1 # \\ \r\n é', (1, "a", [True]), [[1], []], [], {(1, 2), (0, 5)}, [{1}, set()]],
)
def test_a_value_comes_back_as_it_went(s, value):
    back = s.eval("x", x=value)
    assert (back, type(back)) == (value, type(value))


def test_what_is_no_value_is_refused_with_the_mend(s):
    endless = []
    endless.append(endless)
    for value, error, words in [
        (1.5, TypeError, "int"),
        (None, TypeError, "NoneType"),
        ({1: 2}, TypeError, "dict"),
        (2**63, OverflowError, "64 bits"),
        (endless, ValueError, "holds itself"),
        ([1, "a"], gamelang.ProgramError, "one type"),
        ((1,), gamelang.ProgramError, "list"),
    ]:
        with pytest.raises(error, match=words):
            s.eval("x", x=value)


def test_an_expression_follows_each_new_definition(s):
    G, old = s.game("G"), s.game("G")(2)
    s.run("fn f(n) = grundy(G(n)) let two = f(2)")
    assert s.eval("f(n)", n=2) == 0
    s.run("game G(n) { move for k in 1..n -> G(n - k) }")
    assert (s.eval("f(n)", n=2), s.eval("two"), G(2).grundy, old.grundy) == (2, 2, 2, 0)


def test_a_program_that_takes_a_built_ins_name_changes_no_property(s):
    s.run("fn grundy(P: position) = 99")
    assert (s.eval("grundy(G(5))"), s.game("G")(5).grundy) == (99, 3)


def test_keywords_replace_or_define_lets(s):
    assert s.run("let n = 1; print n, top", n=7, top=[1, 2])[0].values == [7, [1, 2]]
    with pytest.raises(gamelang.ProgramError, match="did you mean `heaps`"):
        s.run("let heaps = 1; print heaps", heap=2)
    s.define(start=s.game("G")(5))
    with pytest.raises(gamelang.ProgramError):
        s.define(start=0, mixed=[1, "a"])
    assert s.eval("grundy(start)") == 3


def test_a_keyword_that_is_meant_for_the_rules_is_never_ignored(s):
    s.run("let m = 2 game Bash(n) { move for k in 1..min(m, n) -> Bash(n - k) }")
    with pytest.raises(gamelang.ProgramError, match="use `define`"):
        s.eval("grundy(Bash(7))", m=3)
    assert s.run("print grundy(Bash(7))", m=3).values == [3]
    with pytest.raises(ValueError, match="Path"):
        s.run("missing.game")


def test_files_are_seen_as_they_are_at_each_call(s, tmp_path):
    data = tmp_path / "heaps.txt"
    data.write_text("1 2")
    (tmp_path / "main.game").write_text('let heaps = ints(read("heaps.txt")) table n for n in heaps to "out.csv"')
    assert s.run(tmp_path / "main.game").files == [tmp_path / "out.csv"]
    assert (tmp_path / "out.csv").read_text().split() == ["n", "1", "2"]
    assert s.eval("sum(heaps)") == 3
    data.write_text("10 20")
    assert s.eval("sum(heaps)") == 30
    for text in ["4", "5"]:
        s.set_file("-", text)
        assert s.eval('ints(read("-"))') == [int(text)]


def test_an_error_has_its_kind_its_place_and_its_mend(s):
    with pytest.raises(gamelang.ProgramError) as caught:
        s.run("let é = 1\nprint é + grundi(G(3))")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.place.line, error.place.column, error.place.end_column) == (2, 11, 17)
    assert error.help == "did you mean `grundy`?"
    assert "print é + grundi(G(3))" in str(error)
    with pytest.raises(gamelang.RefutedError) as caught:
        s.run("print 1 assert wins(G(n)) for n in 3..9")
    assert "n=7" in str(caught.value)
    assert [result.values for result in caught.value.results] == [[1]]
    with pytest.raises(gamelang.ProgramError, match="did you mean `Nim`"):
        s.game("nim")
    with pytest.raises(TypeError, match=r"G\(n\)"):
        s.game("G")(1, 2)


def test_a_position_stays_in_its_session(s):
    other = gamelang.Session()
    other.run(TAKE)
    with pytest.raises(gamelang.ProgramError, match="another session"):
        other.game("G")(1) + s.game("G")(1)


def test_a_quotient_names_elements(s):
    quotient = s.eval("misere_quotient([Nim(1), Nim(2)])")
    assert quotient.order == 6
    assert quotient.element(2 * s.game("Nim")(2)) in quotient.lost
