"""What a search thinks of a position, in the form that engines give too."""

from types import NoneType
from typing import TYPE_CHECKING, Any

from attrs import frozen

from draughts_core import Board, Move
from draughts_core._base.errors import as_int, as_seconds, require_type
from draughts_core._base.public import exported_from
from draughts_core.coach._endings import perfect_line, require_tables
from draughts_core.coach._evaluation import MAN
from draughts_core.coach._levels import NODES, Level
from draughts_core.coach._search import DEEPEST, WIN, search

if TYPE_CHECKING:
    from draughts_core.endgames import Tables

MOST_NODES = 2**62


@exported_from("draughts_core.coach")
@frozen
class Analysis:
    """The best move that a search found, and why."""

    #: The move to play.
    move: Move
    #: The lead of the side to move, in men; None if an engine gave none. The coach gives over
    #: 1,000 for a win that it has proved or looked up.
    score: float | None
    #: The play that the search expects, from that move on.
    line: tuple[Move, ...]
    #: How many plies deep it looked; 0 if an engine did not say.
    depth: int

    def __attrs_post_init__(self) -> None:
        require_type("line", self.line, tuple)
        require_type("move", self.move, Move)
        require_type("score", self.score, float, int, NoneType)

    def __reduce__(self) -> tuple[Any, ...]:
        return Analysis, (self.move, self.score, self.line, self.depth)


def analyse(
    board: Board,
    *,
    seconds: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    tables: "Tables | None" = None,
) -> Analysis:
    """Search until any limit is met; with none, as long as :attr:`Level.HARD` does.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    require_tables(tables)
    limits: dict[str, Any] = checked_limits(seconds, depth, nodes, DEEPEST)
    found = search(board, tables=tables, **limits or {"nodes": NODES[Level.HARD]})
    if not found.depth:  # the budget ended before any move had a score
        found = search(board, depth=1, tables=tables)
    line, score = found.line, found.score
    if tables is not None and (verdict := tables.probe(board)) and verdict.plies and score:
        line = perfect_line(board, line[0], tables)
        score = (WIN - verdict.plies) * (1 if verdict.winner is board.turn else -1)
    return Analysis(line[0], score / MAN, line, found.depth)


def checked_limits(
    seconds: float | None, depth: int | None, nodes: int | None, deepest: int
) -> dict[str, float]:
    """Return those of a user's limits that are given, by name."""
    limits = {
        "seconds": None if seconds is None else as_seconds("seconds", seconds),
        "depth": None if depth is None else as_int("depth", depth, 1, deepest),
        "nodes": None if nodes is None else as_int("nodes", nodes, 1, MOST_NODES),
    }
    return {name: limit for name, limit in limits.items() if limit is not None}
