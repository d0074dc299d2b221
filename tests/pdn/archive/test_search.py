"""Finding games."""

import inspect

import pytest

import draughts_core as dc
from draughts_core import pdn
from draughts_core.pdn._archive._search import CONDITIONS


@pytest.mark.parametrize("name", ["english/tricks_traps_and_shots", "international/dutch_1996"])
@pytest.mark.slow
def test_find_agrees_with_a_plain_loop(archive, name):
    games = list(pdn.read(archive / f"{name}.pdn"))
    walks = [[game.boards()[0], *(step.after for step in game.walk())] for game in games]

    def material(board):
        pieces = list(board.pieces().values())
        return sorted(
            "{}K{}M".format(*(pieces.count(dc.Piece(c, k)) for k in (True, False)))
            for c in dc.Color
        )

    sides = [[material(board) for board in boards] for boards in walks]
    for boards in walks[::15]:
        for wanted in (boards[3], boards[-1]):
            expected = [any(at.position == wanted.position for at in each) for each in walks]
            found = set(map(id, pdn.find(games, fen=wanted.fen())))
            assert [id(game) in found for game in games] == expected
            found = set(map(id, pdn.find(games, material="v".join(material(wanted)))))
            assert [id(game) in found for game in games] == [material(wanted) in s for s in sides]


def test_a_fen_is_read_under_each_games_own_rules(tmp_path):
    large = dc.INTERNATIONAL.with_options(width=14, height=14)
    fen, text = "B:W88:B1", '[FEN "W:W95:B1"] 95-88 *'
    (file := tmp_path / "a.pdn").write_text(text)
    tagged = pdn.loads(pdn.dumps(pdn.loads(text, rules=large)))
    assert list(pdn.find(tagged, fen=fen)) == list(pdn.find(file, fen=fen, rules=large)) == tagged
    with pytest.raises(dc.FenError, match="88"):
        list(pdn.find(pdn.loads("11-15 *"), fen=fen))
    with pytest.raises(dc.FenError):
        pdn.find(tagged, fen="nonsense")


def test_every_condition_of_the_commands_is_a_keyword():
    keywords = inspect.signature(pdn.find).parameters.keys() - {"source", "rules"}
    assert keywords == CONDITIONS.keys() - {"tag"} | {"tags"}


def test_an_opening_counts_only_from_the_usual_start():
    games = pdn.loads('[FEN "B:W32:B11"] 11-15 *\n\n11-15 *')
    assert list(pdn.find(games, moves="11-15")) == games[1:]


def test_a_double_forfeit_is_found_by_its_score_and_as_unknown():
    games = pdn.loads("11-15 0-0\n\n11-15 *\n\n11-15 1-1")
    assert [list(pdn.find(games, result=text)) for text in ("0-0", "*")] == [games[:1], games[:2]]
