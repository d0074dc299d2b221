"""Searching a board on whichever back end there is, and what the search found."""

import functools
import math
from collections import Counter
from collections.abc import Iterable
from types import NoneType
from typing import TYPE_CHECKING, Any, TypeAlias

from attrs import frozen

from draughts_core import Board, DraughtsError, Move, apply, legal_moves, outcome
from draughts_core._base.errors import as_int, as_seconds, require_type
from draughts_core._base.public import exported_from
from draughts_core._core.board import history_of
from draughts_core._core.state import State
from draughts_core.coach._evaluation import MAN, Evaluation
from draughts_core.coach._search import DECIDED, WIN, Line, Request, Results, Search, table_score
from draughts_core.coach._weights import evaluation_at

if TYPE_CHECKING:
    from draughts_core.endgames import Tables

#: A principal variation: the best play that was found for both sides.
PV: TypeAlias = tuple[Move, ...]

MAX_SEARCH_DEPTH = 60
MAX_NODES = 2**62
#: The budget of an analysis with no limit.
USUAL_NODES = 250_000


@exported_from("draughts_core.coach")
@frozen
class Analysis:
    """A move, and what a search found that it leads to."""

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
    """Find the best move. Search until any limit is met; with none, for 250,000 positions.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    require_tables(tables)
    limits: dict[str, Any] = checked_limits(seconds, depth, nodes, MAX_SEARCH_DEPTH)
    found = search(board, tables=tables, **(limits or {"nodes": USUAL_NODES}))
    if not found.depth:  # the time ended before any move had a score
        found = search(board, depth=1, tables=tables)
    return _analysis(board, found, tables)


def rank_moves(
    board: Board,
    *,
    seconds: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    tables: "Tables | None" = None,
) -> tuple[Analysis, ...]:
    """Return an analysis of each legal move, best first and all to one depth.

    The limits are those of :func:`analyse`, and hold for all the moves together.
    """
    require_tables(tables)
    limits: dict[str, Any] = checked_limits(seconds, depth, nodes, MAX_SEARCH_DEPTH)
    found = search_each(board, tables=tables, **(limits or {"nodes": USUAL_NODES}))
    if not found[0].depth:
        found = search_each(board, depth=1, tables=tables)
    return tuple(_analysis(board, each, tables) for each in found)


def _analysis(board: Board, found: "SearchResult", tables: "Tables | None") -> Analysis:
    line, score = found.line, found.score
    verdict = tables.probe(apply(board, line[0])) if tables is not None and score else None
    if tables is not None and verdict and verdict.plies is not None:
        line = _perfect_line(board, line[0], tables)
        score = (WIN - verdict.plies - 1) * (1 if verdict.winner is board.turn else -1)
    return Analysis(line[0], score / MAN, line, found.depth)


def checked_limits(
    seconds: float | None, depth: int | None, nodes: int | None, max_depth: int
) -> dict[str, float]:
    """Return those of a user's limits that are given, by name."""
    limits = {
        "seconds": None if seconds is None else as_seconds("seconds", seconds),
        "depth": None if depth is None else as_int("depth", depth, 1, max_depth),
        "nodes": None if nodes is None else as_int("nodes", nodes, 1, MAX_NODES),
    }
    return {name: limit for name, limit in limits.items() if limit is not None}


@frozen
class SearchResult:
    """The best play that a search found for both sides, and its worth to the side to move."""

    line: PV
    score: int
    depth: int = 0

    @property
    def wins(self) -> bool:
        """Whether the first move wins against every defence."""
        return self.score > DECIDED

    @property
    def loses(self) -> bool:
        """Whether it loses against the best replies. Then so does any move that is no better."""
        return self.score < -DECIDED


def playable_moves(board: Board) -> tuple[Move, ...]:
    """Return the legal moves, or raise if the game has ended."""
    if ending := outcome(board):
        raise DraughtsError(f"the game is over, so there is no move to choose ({ending})")
    return legal_moves(board)


def search(
    board: Board,
    *,
    nodes: float = math.inf,
    depth: int = MAX_SEARCH_DEPTH,
    seconds: float = math.inf,
    tables: "Tables | None" = None,
) -> SearchResult:
    """Search a game that goes on, up to any limit."""
    places = candidates(board, playable_moves(board), tables)
    request = Request(board, places, (), depth, int(min(nodes, MAX_NODES)), seconds, 0, 0, tables)
    return _results(request)[0]


def search_each(
    board: Board,
    moves: Iterable[Move] | None = None,
    *,
    nodes: float = math.inf,
    depth: int = MAX_SEARCH_DEPTH,
    seconds: float = math.inf,
    tables: "Tables | None" = None,
) -> list[SearchResult]:
    """Return the results of the best move and of some others or all, best first, at one depth."""
    legal = playable_moves(board)
    places = tuple(range(len(legal)))
    exact = places if moves is None else tuple(map(legal.index, moves))
    request = Request(
        board, places, exact, depth, int(min(nodes, MAX_NODES)), seconds, 0, 0, tables
    )
    return sorted(_results(request), key=lambda result: -result.score)


def _results(request: Request) -> list[SearchResult]:
    found, depth, _ = run(request, evaluation_at(request.board))
    return [SearchResult(_moves_of(request.board, line), score, depth) for score, line in found]


def _moves_of(board: Board, line: Line) -> PV:
    moves = []
    for place in line:
        moves.append(legal_moves(board)[place])
        board = apply(board, moves[-1])
    return tuple(moves)


def run(request: Request, evaluation: Evaluation) -> Results:
    """Search in the kernel if it can, and otherwise in Python."""
    board, places, exact, depth, nodes, seconds, seed, noise, tables = request
    pieces, read_page = 0, None
    if tables is not None:
        from draughts_core.endgames._tables import page_of

        tables.probe(board)  # this refuses tables for other rules
        pieces, read_page = tables.pieces, functools.partial(page_of, tables)
    if (searcher := evaluation.searcher) is None:
        return Search(request, evaluation).run()
    return searcher.search(
        board, _drawing(board), places, exact, depth, nodes, seconds, seed, noise, pieces, read_page
    )


def _drawing(board: Board) -> tuple[State, ...]:
    """Return the positions of the game so far that would be a draw if they came again."""
    history, limit = history_of(board), board.rules.repetition_limit
    if not (history and limit) or (limit > 2 and len(set(history)) == len(history)):
        return ()
    return tuple(state for state, times in Counter(history).items() if times + 1 >= limit)


def require_tables(tables: "Tables | None") -> None:
    """Check a user's tables, without loading their module for those who have none."""
    if tables is not None:
        from draughts_core.endgames import Tables

        require_type("tables", tables, Tables, type(None))


def candidates(board: Board, moves: PV, tables: "Tables | None") -> tuple[int, ...]:
    """Return the places of the legal moves, or of the best alone if the tables know the board.

    Unlike the tables, this sees a draw by rule that a move would bring at once.
    """
    if tables is None or not tables.probe(board):
        return tuple(range(len(moves)))
    scores = []
    for move in moves:
        after = apply(board, move)
        verdict, ending = tables.probe(after), outcome(after)
        is_drawn = ending and not ending.winner
        scores.append(-table_score(after, verdict, 0) if verdict and not is_drawn else 0)
    return tuple(place for place, score in enumerate(scores) if score == max(scores))


def _perfect_line(board: Board, first: Move, tables: "Tables") -> PV:
    """Play a position that is won or lost to its end."""
    line, board = [first], apply(board, first)
    while moves := tables.best_moves(board):
        line.append(moves[0])
        board = apply(board, moves[0])
    return tuple(line)
