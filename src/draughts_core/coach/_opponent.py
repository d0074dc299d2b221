"""The opponent: its strengths, and the levels that name three of them."""

import math
import random
from types import NoneType
from typing import TYPE_CHECKING, NamedTuple

from draughts_core import Board, DraughtsError, Move
from draughts_core._base.errors import ValueEnum, as_int, as_member, as_seconds, require_type
from draughts_core._base.public import exported_from
from draughts_core._core.board import state_of
from draughts_core.coach._analysis import (
    MAX_NODES,
    MAX_SEARCH_DEPTH,
    candidates,
    playable_moves,
    require_tables,
    run,
)
from draughts_core.coach._search import Request
from draughts_core.coach._weights import evaluation_for

if TYPE_CHECKING:
    from draughts_core.endgames import Tables


@exported_from("draughts_core.coach")
class Level(ValueEnum):
    """How well the computer plays."""

    #: Strength 3. It misses shots, and now and then even a plain jump.
    EASY = "easy"
    #: Strength 8. It looks a few moves ahead.
    MEDIUM = "medium"
    #: Strength 17. It takes some hundredths of a second with the kernel, and seconds without.
    HARD = "hard"


class Strength(NamedTuple):
    """How the opponent thinks. Budgets count positions, so every machine plays the same game."""

    nodes: int
    #: How far it may misjudge a move, in hundredths of a man.
    noise: int = 2
    #: The share of its moves for which it does not look at the reply.
    careless: float = 0.0


# A search of one node is one ply deep. It sees every jump, but no sacrifice that leads to one.
STRENGTHS = {
    1: Strength(1, 90, 0.75),
    2: Strength(1, 70, 0.5),
    3: Strength(1, 55, 0.3),
    4: Strength(1, 50, 0.17),
    5: Strength(1, 45, 0.07),
    6: Strength(1, 40),
    7: Strength(100, 40),
    8: Strength(250, 30),
    9: Strength(400, 20),
    10: Strength(700, 14),
    11: Strength(1_300, 10),
    12: Strength(2_500, 7),
    13: Strength(6_000, 5),
    14: Strength(15_000, 3),
    15: Strength(40_000),
    16: Strength(100_000),
    17: Strength(250_000),
    18: Strength(700_000),
    19: Strength(2_000_000),
    20: Strength(6_000_000),
}
STRENGTH_OF = {Level.EASY: 3, Level.MEDIUM: 8, Level.HARD: 17}

#: From medium up, the least budget with so many pieces. Their wins take long, slow play.
_ENDING_NODES = {3: 20_000}


def choose(
    board: Board,
    *,
    level: Level | str | None = None,
    strength: int | None = None,
    seconds: float | None = None,
    rng: random.Random | None = None,
    tables: "Tables | None" = None,
) -> Move:
    """Return the computer's move, at a ``level`` or at a ``strength`` from 1 to 20.

    ``seconds`` cuts its thinking short, and with neither of those it thinks for so long. ``rng``
    decides between moves that are nearly equal, and when a weak opponent slips. One seed gives one
    game on either back end, unless ``seconds`` cut in; with no ``rng``, games vary. With
    ``tables``, every strength plays the endings that they hold perfectly.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    number = _number_of(level, strength, seconds)
    limit = math.inf if seconds is None else as_seconds("seconds", seconds)
    if type(rng) is not random.Random:
        require_type("rng", rng, random.Random, NoneType)
    require_tables(tables)
    moves = playable_moves(board)
    places = candidates(board, moves, tables)
    if len(places) == 1:
        return moves[places[0]]
    rng = rng or _unseeded
    nodes, noise, careless = Strength(MAX_NODES) if number is None else STRENGTHS[number]
    own, enemy, *_ = state_of(board)
    pieces = (own | enemy).bit_count()
    if pieces in _ENDING_NODES and (number is None or number >= STRENGTH_OF[Level.MEDIUM]):
        nodes, noise = max(nodes, _ENDING_NODES[pieces]), 0
    depth = 0 if careless and rng.random() < careless else MAX_SEARCH_DEPTH
    request = Request(board, places, (), depth, nodes, limit, rng.getrandbits(62), noise, tables)
    ((_, line),), _, _ = run(request, evaluation_for(board.rules))
    return moves[line[0]]


_unseeded = random.SystemRandom()  # it has no state for a forked child to share


def _number_of(
    level: Level | str | None, strength: int | None, seconds: float | None
) -> int | None:
    if level is not None and strength is not None:
        raise DraughtsError("give a level or a strength, not both")
    if level is not None:
        return STRENGTH_OF[as_member("level", level, Level)]
    if strength is not None:
        return as_int("strength", strength, 1, len(STRENGTHS))
    if seconds is None:
        raise TypeError("choose() needs a level, a strength or seconds")
    return None
