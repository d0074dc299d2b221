"""The show command."""

from pathlib import Path

import pytest
from helpers import DATA

CLEAN, ILLEGAL = DATA / "pdn" / "clean.pdn", DATA / "pdn" / "illegal_move.pdn"


def test_show(cli):
    assert cli("show", ILLEGAL, "--game", 2, "--ply", 4).status == 0
    assert cli("show", "--fen", "W:WK4:B1").out.endswith("White to move\nW:WK4:B1\n")
    assert cli("show", "W:WK4:B1") == cli("show", "--fen", "W:WK4:B1")
    assert "White to move, after 11-15\n" in cli("show", CLEAN, "--game", 3, "--ply", 1).out
    assert cli("show", CLEAN, "--output", "a.svg", "--numbers") == (0, "", "")
    assert Path("a.svg").read_text() == cli("show", CLEAN, "--svg", "--numbers").out
    assert Path("a.svg").read_text().startswith("<svg")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([CLEAN, "--game", 4], 2, "has 3 games"),
        ([CLEAN, "--ply", 13], 2, "plies 0 to 12"),
        (["--ply", 1], 2, "need a PDN file"),
        (["--output", "a.png"], 2, ".svg"),
        ([ILLEGAL, "--game", 2], 1, "line 13"),
    ],
)
def test_show_says_what_it_cannot_show(cli, arguments, status, words):
    ran = cli("show", *arguments)
    assert (ran.status, words in ran.err) == (status, True)


def test_a_ply_is_shown_as_its_move_left_it_before_any_set_up(cli):
    text = '[FEN "B:W32:B1"] 1-5 /FEN "W:WK9:B20"/ *'
    assert cli("show", "-", "--ply", 1, stdin=text).out.endswith("W:W32:B5\n")
    assert cli("show", "-", stdin=text).out.endswith("W:WK9:B20\n")
