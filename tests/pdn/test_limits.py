import io
import itertools
import pickle
import tracemalloc

import pytest
from helpers import codes, game, played, python

import draughts_core as dc
from draughts_core import pdn

GOOD = '[Event "good"] 1. 11-15 22-18 *'
MIB = 1 << 20


class Endless:
    def __init__(self, text):
        self.data, self.served = (text * (1 + 60_000 // len(text))).encode(), 0

    def read(self, size):
        self.served += len(self.data)
        return self.data


def test_variations_nest_100_deep():
    read = game("11-15 " + "(9-13 " * 100 + ")" * 100)
    assert read.check() == ()
    assert game(pdn.dumps(read)) == read == pickle.loads(pickle.dumps(read))
    assert pickle.loads(pickle.dumps(read.mainline)) == read.mainline
    with pytest.raises(pdn.PdnError, match="at most 100 deep"):
        pdn.Node("11-15", variations=[read.mainline])


@pytest.mark.parametrize("filler", ["{%s}", "{%s", '[Site "%s"]', "%s", "(%s)"])
@pytest.mark.mostly_slow
def test_a_game_past_4_mib_is_refused_and_the_next_is_read(filler):
    huge = '[Event "huge"] ' + filler % ("x" * 5 * MIB) + " 11-15 *"
    first, second, third = pdn.loads(f"{GOOD}\n{huge}\n{GOOD}")
    assert [(d.code, d.line) for d in second.check()] == [("too-large", 2)]
    assert first == third
    with pytest.raises(pdn.PdnError, match="over 4 MiB"):
        pdn.dumps(second)


def test_a_game_just_under_the_limit_is_read():
    assert played(game("11-15 {" + "x" * (4 * MIB - 20) + "} 22-18 *")) == "11-15 22-18"


STREAMING = """
import itertools, tracemalloc, types
from draughts_core import pdn

assert pdn.loads({text!r})[0].tags  # code that loads on first use is not to be counted
data = {text!r}.encode() * (1 + 60_000 // len({text!r}))
games = pdn.read(types.SimpleNamespace(read=lambda size: data))
tracemalloc.start()
assert all(read.tags["Event"] == "good" for read in itertools.islice(games, 12_000))
print(tracemalloc.get_traced_memory()[1])
"""


@pytest.mark.slow
@pytest.mark.parametrize("blanks", [1, 500])  # 500 make 6 MB in all
def test_a_file_of_one_endless_line_streams_in_constant_memory(blanks):
    # In a process of its own, as tracemalloc counts whatever else the test process allocates.
    ran = python(STREAMING.format(text=GOOD + " " * blanks))
    assert ran.returncode == 0, ran.stderr
    assert int(ran.stdout) < MIB


@pytest.mark.parametrize(
    "broken",
    ['[Event "a"] 11-15 {x ', '[Event "a"] 11-15 (so ', "1. 11-15 (so * ", '[Event "a" 9-13 '],
)
@pytest.mark.mostly_slow
def test_what_is_left_open_does_not_make_the_reader_look_far_ahead(broken):
    source = Endless(broken + "\n")
    assert all(read.check() for read in itertools.islice(pdn.read(source), 3000))
    assert source.served < MIB // 2


def test_places_are_right_far_into_a_file():
    text = (GOOD + "\n") * 5000 + (GOOD + " ") * 5000 + "11-19 *"
    (found,) = pdn.validate(io.StringIO(text))
    assert (found.game, found.line, found.column) == (10_001, 5001, 5000 * len(GOOD + " ") + 1)


def test_a_very_long_shuffle_keeps_a_bounded_history():
    text = '[FEN "B:WK32:BK1"] ' + "1-5 32-28 5-1 28-32 " * 1000 + "*"
    final = game(text).boards()[-1]
    assert (final.quiet_plies, codes(text)) == (4000, [])
    assert 100 < final.repetitions <= 251


@pytest.mark.parametrize("piece", ['a" ', "1. 11-15 (abc *", "11- ", "a3- ", "{", "[a ", '[a "'])
@pytest.mark.mostly_slow
def test_long_runs_of_junk_are_reported_and_kept(piece):
    """test_work.py bounds the work that these take."""
    games = pdn.loads("1. 11-15 " + piece * 8000)
    assert any(read.check() for read in games)
    assert pdn.dumps(games).count(piece.strip()) >= 8000


@pytest.mark.parametrize(
    ("piece", "code"),
    [('[A "', "damaged-tag"), ("[", "not-pdn"), ("(", "too-deep"), (") ", "unmatched-bracket")],
)
def test_a_hopeless_game_is_given_up_and_kept_and_the_next_is_read(piece, code):
    junk = '[Event "junk"] ' + "11-15 " * (piece != '[A "') + piece * 50_000
    first, second = pdn.loads(f"{junk}\n\n{GOOD}")
    assert code in {found.code for found in first.check()}
    assert len(first.check()) <= 5001
    assert (second, pdn.dumps(first).strip()) == (game(GOOD), junk.strip())


@pytest.mark.parametrize(
    "end", ["} 1-0\n\n11-15 22-18 *", "}\n\n1. 11-15 22-18 *", f"[%c]\n{GOOD}"]
)
def test_a_game_that_is_too_large_never_swallows_the_next(end):
    huge, following = pdn.loads('[Event "huge"] {' + "x" * 9 * MIB + end)
    assert ([d.code for d in huge.check()], played(following)) == (["too-large"], "11-15 22-18")


def test_the_moves_of_a_long_shuffle_need_memory_in_step_with_its_text():
    read = game('[FEN "B:WK32:BK1"] ' + "1-5 32-28 5-1 28-32 " * 2000 + "*")
    tracemalloc.start()
    try:
        assert (len(read.moves()), read.outcome()) == (8000, None)
        assert tracemalloc.get_traced_memory()[1] < MIB
    finally:
        tracemalloc.stop()


def test_a_capture_with_thousands_of_readings_is_not_looked_ahead_of(monkeypatch):
    men = "c13,e13,g13,i13,k13,g11,i11,e9,g9,k9,g7,k7,c5,g5,c3,e3,g3,i3,k3"
    rules = '[GameType "25"] [HouseRules "width=14,height=14"]'
    read, listed = game(f'{rules} [FEN "W:WKd2:B{men}"] 1. d2-c1 c13-b12 *'), []
    monkeypatch.setattr(
        "draughts_core.pdn._replay.legal_moves", lambda at: listed.append(at) or dc.legal_moves(at)
    )
    assert ([found.code for found in read.check()], len(listed)) == (["ambiguous-move"], 1)


@pytest.mark.parametrize(
    "use", [dc.pdn.Game.check, lambda read: list(read.walk()), lambda read: dc.pdn.to_html([read])]
)
def test_many_variations_in_a_crowded_position_cost_what_one_does(monkeypatch, use):
    men = "c13,e13,g13,i13,k13,g11,i11,e9,g9,k9,g7,k7,c5,g5,c3,e3,g3,i3,k3"
    tags = f'[GameType "25"] [HouseRules "width=14,height=14"] [FEN "W:WKd2:B{men}"]'
    listed = []
    monkeypatch.setattr(
        "draughts_core.pdn._replay.legal_moves", lambda at: listed.append(at) or dc.legal_moves(at)
    )
    use(game(f"{tags} 1. d2-c1 (1. d2-c1) *"))
    for_one = len(listed)
    use(game(f"{tags} 1. d2-c1 {'(1. d2-c1) ' * 20}*"))
    assert len(listed) == 2 * for_one > 0
