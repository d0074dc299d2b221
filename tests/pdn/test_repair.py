import json

import pytest
from helpers import game

from draughts_core import pdn
from draughts_core.pdn import _repair as repair

MOVES = "11-15 23-19 8-11 22-17 4-8 17-13 15-18 24-20 11-15 28-24 8-11 26-23 9-14 31-26 6-9 13x6"


@pytest.mark.parametrize(
    ("meant", "written", "ply", "fault"),
    [
        ("22-17", "22-27", 4, 4),
        ("22-17", "17-22", 4, 4),
        ("22-17", "22-l7", 4, 4),
        ("31-26", "3l-26", 14, 14),
        ("31-26", "13-26", 14, 14),
        ("31-26", "3126", 14, 14),
        ("23-19", "23-18", 2, 5),
    ],
)
def test_one_slip_gets_its_suggestion(meant, written, ply, fault):
    (error,) = game(f"{MOVES} *".replace(meant, written)).check()
    assert (error.ply, error.suggestion) == (fault, pdn.Suggestion(ply, written, meant))
    assert f"did you mean {meant}" in error.message
    assert error.fen.startswith("BW"[(fault - 1) % 2])


@pytest.mark.parametrize("text", ["11-15 22-18 9-13 *", f"{MOVES} 1-32 5-31 *", "11-19 *"])
def test_no_clear_best_is_no_suggestion(text):
    (error,) = game(text).check()
    assert (error.suggestion, "did you mean" in error.message) == (None, False)


def test_the_work_is_bounded_and_a_valid_game_pays_nothing(monkeypatch):
    tried, apply = [], repair.apply
    monkeypatch.setattr(repair, "apply", lambda *both: tried.append(1) or apply(*both))
    shuffle = '[FEN "B:WK32,K29:BK1,K4"] ' + "1-5 32-28 5-1 28-32 " * 500
    assert (game(shuffle).check(), tried) == ((), [])
    assert game(shuffle + "9-13 *").check()[0].code == "illegal-move"
    assert 0 < len(tried) < 2 * repair.MOST_PLIES_TRIED


def test_format_fixes_main_lines_and_variations_and_keeps_what_was_written(cli):
    text = "11-15 23-19 (22-18 15x22 25xl8 8-11) 8-12 22-17 4-8 *"
    ran = cli("format", "--fix", "-", stdin=text)
    assert (ran.status, ran.err.count("fixed"), game(ran.out).check()) == (0, 2, ())
    assert "25x18 {Written as 25xl8}" in ran.out
    assert "8-11 {Written as 8-12}" in " ".join(ran.out.split())
    found = json.loads(cli("validate", "--json", "-", stdin=text).out)["diagnostics"][-1]
    assert (found["ply"], found["suggestion"]) == (
        3,
        {"ply": 3, "written": "8-12", "meant": "8-11"},
    )


def test_game_541_of_tinsley(archive):
    (error,) = [d for d in pdn.validate(archive / "english" / "tinsley.pdn") if d.suggestion]
    assert (error.game, error.suggestion.meant) == (541, "28-32")
