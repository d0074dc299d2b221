import pytest
from helpers import DATA, attempt, game

from draughts_core import pdn


def test_a_game_prints_as_its_pdn():
    read = game('[Event "Club"] 11-15 {good} 22-18 *')
    assert str(read) == f"{read}" == '[Event "Club"]\n\n1. 11-15 {good} 1... 22-18 *\n'
    assert repr(read) == "<Game 'Club', 2 moves>"


@pytest.mark.parametrize("file", sorted(DATA.glob("pdn*/*.pdn")), ids=lambda file: file.stem)
def test_so_does_a_damaged_one(file):
    for read in pdn.read(file):
        assert str(read) == pdn.dumps(read)


@pytest.mark.parametrize(
    "parts",
    [{}, {"comments": ["a}b"]}, {"tags": {"Event": "a\ud800"}}, {"mainline": ["11-20"]}],
    ids=ascii,
)
def test_a_game_that_cannot_be_written_says_why(parts):
    built = pdn.Game(**parts)
    kind, reason, _ = attempt(pdn.dumps, built)
    assert (kind, str(built)) == (pdn.PdnError, f"{built!r} cannot be written: {reason}")
