"""The opponent: how hard each level thinks."""

import random
from types import NoneType
from typing import TYPE_CHECKING

from draughts_core import Board, Move
from draughts_core._base.errors import require_type
from draughts_core._base.public import ValueEnum, exported_from
from draughts_core.coach._endings import require_tables
from draughts_core.coach._search import playable_moves, search

if TYPE_CHECKING:
    from draughts_core.endgames import Tables


@exported_from("draughts_core.coach")
class Level(ValueEnum):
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


def choose(
    board: Board, *, level: Level, rng: random.Random | None = None, tables: "Tables | None" = None
) -> Move:
    """Return the computer's move.

    ``rng`` decides between equal moves, and when :attr:`Level.EASY` slips. One seed gives one
    game, on either back end; with no ``rng``, games vary. With ``tables``, every level plays
    the endings that they hold perfectly.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    require_type("level", level, Level)
    require_type("rng", rng, random.Random, NoneType)
    require_tables(tables)
    moves = playable_moves(board)
    if len(moves) == 1:
        return moves[0]
    if rng is None:
        rng = random.Random()
    is_known = tables is not None and tables.probe(board)
    if level is Level.EASY and not is_known and rng.random() < _CARELESS_SHARE:
        return rng.choice(moves)
    return search(board, nodes=NODES[level], rng=rng, tables=tables).line[0]
