from helpers import python
from hypothesis import Phase, find, given, settings

import draughts_core as dc
from draughts_core import strategies


@given(strategies.games(rules=dc.RUSSIAN, max_plies=30))
def test_games_are_valid_and_within_their_length(game):
    assert game.check(strict=True) == ()
    assert len(game.moves()) <= 30
    assert game.boards()[0] == dc.Board(dc.RUSSIAN)


@given(strategies.boards(reachable=True))
def test_reachable_boards_have_no_extra_pieces(board):
    assert sum(piece.color is dc.Color.BLACK for piece in board.pieces().values()) <= 12


def first(strategy, condition):
    return find(strategy, condition, settings=settings(max_examples=2000, phases=[Phase.generate]))


def test_boards_include_the_interesting_ones():
    assert first(strategies.boards(reachable=True), lambda board: board.quiet_plies).quiet_plies
    assert dc.outcome(first(strategies.boards(), dc.outcome))
    assert len(first(strategies.boards(), lambda board: len(board.pieces()) > 24).pieces()) > 24


def test_without_hypothesis_the_error_names_the_extra():
    code = "import sys; sys.modules['hypothesis'] = None; import draughts_core.strategies"
    assert "pip install hypothesis" in python(code).stderr
