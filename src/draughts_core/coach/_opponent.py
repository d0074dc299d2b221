"""The opponent: its strengths, and the levels that name three of them."""

import math
import random
import time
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
    tables_for,
)
from draughts_core.coach._search import Request
from draughts_core.coach._weights import evaluation_at, evaluation_for

if TYPE_CHECKING:
    from draughts_core.endgames import Tables


@exported_from("draughts_core.coach")
class Level(ValueEnum):
    """How well the computer plays."""

    #: Strength 4. It misses shots, and now and then even a plain jump.
    EASY = "easy"
    #: Strength 11. It looks a few moves ahead.
    MEDIUM = "medium"
    #: Strength 18. It takes some hundredths of a second with the kernel, and seconds without.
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
    2: Strength(1, 72, 0.52),
    3: Strength(1, 60, 0.37),
    4: Strength(1, 53, 0.24),
    5: Strength(1, 49, 0.145),
    6: Strength(1, 45, 0.065),
    7: Strength(1, 40),
    8: Strength(65, 40),
    9: Strength(105, 38),
    10: Strength(170, 35),
    11: Strength(260, 29),
    12: Strength(390, 21),
    13: Strength(650, 15),
    14: Strength(1_100, 11),
    15: Strength(2_200, 7),
    16: Strength(7_000, 4),
    17: Strength(28_000),
    18: Strength(150_000),
    19: Strength(600_000),
    20: Strength(2_500_000),
}
STRENGTH_OF = {Level.EASY: 4, Level.MEDIUM: 11, Level.HARD: 18}
_SOLVES_FROM = STRENGTH_OF[Level.HARD]

#: For so many pieces, the level from which it wins what can be won, and the budget that this takes.
_ENDINGS = {3: (Level.MEDIUM, 60_000), 4: (Level.HARD, 400_000)}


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
    decides between moves that are nearly equal, and when a weak opponent slips; with no ``rng``,
    games vary. With ``tables``, every strength plays the endings that they hold perfectly. From
    strength 18 up, and with ``seconds`` alone, the kernel solves those of four pieces unasked.

    One seed gives one game, unless ``seconds`` cut in. The two back ends play it alike until such
    an ending.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    number = _number_of(level, strength, seconds)
    limit = math.inf if seconds is None else as_seconds("seconds", seconds)
    if type(rng) is not random.Random:
        require_type("rng", rng, random.Random, NoneType)
    require_tables(tables)
    deadline = time.monotonic() + limit
    moves = playable_moves(board)
    if len(moves) == 1 and tables is None:
        return moves[0]
    indices, limit = tuple(range(len(moves))), deadline - time.monotonic()
    return moves[choose_move_index(board, indices, number, rng or _unseeded, limit, tables)]


def choose_move_index(
    board: Board,
    move_indices: tuple[int, ...],
    number: int | None,
    rng: random.Random,
    seconds: float = math.inf,
    tables: "Tables | None" = None,
) -> int:
    """Choose among the legal moves, by their indices, at a strength. Nothing is checked."""
    request = request_at(board, move_indices, number, rng, seconds, tables)
    if len(request.move_indices) == 1:
        return request.move_indices[0]
    ((_, line),), _, _ = run(request, evaluation_at(board))
    return line[0]


def request_at(
    board: Board,
    move_indices: tuple[int, ...],
    number: int | None,
    rng: random.Random,
    seconds: float,
    tables: "Tables | None",
) -> Request:
    """Return the search by which a strength chooses, among the moves that any tables leave it."""
    deadline = time.monotonic() + seconds
    if number is None or number >= _SOLVES_FROM:
        tables = tables_for(board, tables, seconds)
    if tables is not None:
        move_indices, tables, _ = candidates(board, move_indices, tables, deadline)
    nodes, noise, careless = Strength(MAX_NODES) if number is None else STRENGTHS[number]
    if evaluation_for(board.rules).has_network:  # it judges better, yet a weak level must stay weak
        noise += noise // 3
    own, enemy, _, _, _ = state_of(board)
    if ending := _ENDINGS.get((own | enemy).bit_count()):
        least, budget = ending
        if number is None or number >= STRENGTH_OF[least]:
            nodes, noise = max(nodes, budget), 0
    depth = 0 if careless and rng.random() < careless else MAX_SEARCH_DEPTH
    seconds, seed = max(deadline - time.monotonic(), 0), rng.getrandbits(62)
    return Request(board, move_indices, (), depth, nodes, seconds, seed, noise, tables)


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
