"""Reviews of many games."""

from helpers import game

import draughts_core as dc
from draughts_core.coach._reviewer import Reviewer
from draughts_core.pdn._reading import GameReader


def described(*games):
    return list(Reviewer(5, 1, print, GameReader().progress).descriptions(iter(games)))


def test_rows_have_the_games_own_move_numbers():
    (only,) = described(game('[FEN "W:W22:B1"] 30... 22-18 31. 1-5 *'))
    assert [(row["ply"], row["number"]) for row in only["moves"]] == [(1, 30), (2, 31)]


def test_a_game_whose_rules_are_disputed_is_not_reviewed():
    games = game("c3-d4 *", rules=dc.POOL), game("11-15 *", rules=dc.POOL)
    assert [each["reviewed"] for each in described(*games)] == [False, True]
