"""The opponent: how hard each level thinks."""

import random
from types import NoneType

from draughts_core import Board, Move
from draughts_core._base.checks import require_type
from draughts_core._base.public import Choice, exported_from
from draughts_core.coach._search import analyse, playable_moves


@exported_from("draughts_core.coach")
class Level(Choice):
    """How well the computer plays."""

    #: Looks a move or so ahead, and now and then moves without looking at all.
    EASY = "easy"
    #: Looks a few moves ahead, and makes no mistake on purpose.
    MEDIUM = "medium"
    #: Thinks for about a second on the compiled back end, and several on the Python one.
    HARD = "hard"


#: Budgets count positions and not seconds, so that every machine plays the same game.
NODES = {Level.EASY: 100, Level.MEDIUM: 700, Level.HARD: 80_000}
_CARELESS_SHARE = 0.3  # of the moves at the easy level


def choose(board: Board, *, level: Level, rng: random.Random | None = None) -> Move:
    """Return the computer's move.

    ``rng`` decides between equal moves, and when :attr:`Level.EASY` slips. One seed gives one
    game, on either back end; with no ``rng``, games vary.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    require_type("level", level, Level)
    require_type("rng", rng, random.Random, NoneType)
    moves = playable_moves(board)
    if len(moves) == 1:
        return moves[0]
    if rng is None:
        rng = random.Random()
    if level is Level.EASY and rng.random() < _CARELESS_SHARE:
        return rng.choice(moves)
    return analyse(board, nodes=NODES[level], rng=rng).line[0]
