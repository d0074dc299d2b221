"""Searching a board on whichever back end there is, and what the search found."""

import heapq
import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from types import NoneType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from attrs import evolve, frozen

from draughts_core import Board, DraughtsError, Move, legal_moves, outcome
from draughts_core._base.errors import as_int, as_seconds, require_type
from draughts_core._base.public import exported_from
from draughts_core._core.board import board_after, history_of, state_of
from draughts_core._core.outcome import is_timed_endgame
from draughts_core._core.state import State
from draughts_core.coach._evaluation import MAN, Evaluation, victim_worth
from draughts_core.coach._search import DECIDED, WIN, IndexLine, Request, Results, Search
from draughts_core.coach._weights import evaluation_at

if TYPE_CHECKING:
    from draughts_core.endgames import Tables, Verdict

#: A principal variation: the best play that was found for both sides.
PV: TypeAlias = tuple[Move, ...]

MAX_SEARCH_DEPTH = 60
MAX_NODES = 2**62
#: The budget of an analysis with no limit.
USUAL_NODES = 250_000
#: The most pieces of an ending that is solved unasked, as in endgames/_solver.py.
SOLVED_PIECES = 4

_MANY_MOVES, _LISTED_IN_A_SECOND = 5_000, 500_000
_FEW_PLIES = 10


@exported_from("draughts_core.coach")
@frozen
class Analysis:
    """A move, and what a search found that it leads to.

    Attributes:
        move: The move to play.
        score: The lead of the side to move, in men; None if an engine gave none. The coach gives
            over 1,000 for a win that it has proved or looked up.
        line: The play that the search expects, from that move on.
        depth: How many plies deep it looked; 0 if an engine did not say.
    """

    move: Move
    score: float | None
    line: tuple[Move, ...]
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
    return _analyses(board, (), checked_limits(seconds, depth, nodes, MAX_SEARCH_DEPTH), tables)[0]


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
    return _analyses(board, None, checked_limits(seconds, depth, nodes, MAX_SEARCH_DEPTH), tables)


def _analyses(
    board: Board, moves: PV | None, limits: dict[str, Any], tables: "Tables | None"
) -> tuple[Analysis, ...]:
    require_tables(tables)
    deadline = time.monotonic() + limits.get("seconds", math.inf)
    legal = playable_moves(board)
    if moves is None and are_too_many(legal, deadline):
        guesses = _guesses(board, legal, len(legal))
        return tuple(Analysis(move, score / MAN, (move,), 1) for score, move in guesses)
    limits = (limits or {"nodes": USUAL_NODES}) | {"seconds": deadline - time.monotonic()}
    found = search_each(board, moves, tables=tables, legal=legal, **limits)
    if tables is not None:
        found = [held_to_tables(board, each, tables, deadline, is_quick=False) for each in found]
    return tuple(Analysis(each.line[0], each.score / MAN, each.line, each.depth) for each in found)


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
    #: That of the endgame tables for the board after the first move, if they have given one.
    verdict: "Verdict | None" = None

    @property
    def wins(self) -> bool:
        """Whether the first move wins against every defence."""
        return self.score > DECIDED

    @property
    def loses(self) -> bool:
        """Whether it loses against the best replies. Then so does any move that is no better."""
        return self.score < -DECIDED

    @property
    def plies(self) -> int:
        """The most that the game lasts, if it is proved to be won or lost."""
        return WIN - abs(self.score)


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
    return search_each(board, (), nodes=nodes, depth=depth, seconds=seconds, tables=tables)[0]


def search_each(
    board: Board,
    moves: Iterable[Move] | None = None,
    *,
    nodes: float = math.inf,
    depth: int = MAX_SEARCH_DEPTH,
    seconds: float = math.inf,
    tables: "Tables | None" = None,
    is_quick: bool = False,
    legal: PV = (),
) -> list[SearchResult]:
    """Return the results of the best move and of some others or all, best first, at one depth.

    :param is_quick: whether to go without the verdicts that need a long proof.
    :param legal: the legal moves, if they have been listed.
    """
    deadline = time.monotonic() + seconds
    legal = legal or playable_moves(board)
    if moves == () and are_too_many(legal, deadline):
        return [SearchResult((move,), score, 1) for score, move in _guesses(board, legal, 1)]
    exact = tuple(range(len(legal))) if moves is None else tuple(map(legal.index, moves))
    indices, leaves, verdict = tuple(range(len(legal))), tables, None
    if len(exact) < len(legal):
        indices, leaves, verdict = candidates(board, indices, tables, deadline)
    known = {legal[index]: verdict for index in indices} if verdict else {}
    if exact and verdict:  # the search may not prefer what the tables do
        indices = exact = tuple(sorted({*indices, *exact}))
    nodes = int(min(nodes, MAX_NODES))
    seconds = max(deadline - time.monotonic(), 0)
    request = Request(board, indices, exact, depth, nodes, seconds, 0, 0, leaves)
    found, depth, _ = run(request, evaluation_at(board))
    results = [SearchResult(moves_of(board, legal, line), score, depth) for score, line in found]
    results.sort(key=lambda result: -result.score)  # which decides between equal verdicts
    if tables is not None:
        from draughts_core.coach._endings import verdict_of

        for at, result in enumerate(results):
            after = board_after(board, result.line[0])
            verdict = known.get(result.line[0]) or verdict_of(after, tables, deadline, is_quick)
            results[at] = _with_verdict(board, result, verdict) if verdict else result
    return sorted(results, key=lambda result: -result.score)


def _with_verdict(board: Board, result: SearchResult, verdict: "Verdict") -> SearchResult:
    score = 0 if verdict.plies is None else WIN - 1 - verdict.plies
    return evolve(result, score=score if verdict.winner is board.turn else -score, verdict=verdict)


def are_too_many(legal: PV, deadline: float) -> bool:
    """Tell whether a search would spend all its time on listing the moves once more."""
    return len(legal) > max(_MANY_MOVES, (deadline - time.monotonic()) * _LISTED_IN_A_SECOND)


def _guesses(board: Board, legal: PV, count: int) -> Iterator[tuple[int, Move]]:
    """Score the best moves by their victims alone, as a search does those that it never reaches."""
    guess, worth = evaluation_at(board).score(state_of(board), 0), victim_worth(board.rules)
    for move in heapq.nlargest(count, legal, key=lambda move: worth * len(move.captured)):
        yield guess + worth * len(move.captured), move


def held_to_tables(
    board: Board,
    result: SearchResult,
    tables: "Tables | None",
    deadline: float = math.inf,
    *,
    is_quick: bool = True,
) -> SearchResult:
    """Return a result whose line is perfect wherever the tables hold it, after its first move."""
    if tables is None:
        return result
    from draughts_core.coach._endings import perfect_line

    line = perfect_line(board, result.line, result.verdict, tables, deadline, is_quick)
    return evolve(result, line=line)


def moves_of(board: Board, legal: PV, line: IndexLine) -> PV:
    """Take the board's legal moves too, as they may be very many."""
    moves = [legal[line[0]]]
    for index in line[1:]:
        board = board_after(board, moves[-1])
        moves.append(legal_moves(board)[index])
    return tuple(moves)


def run(request: Request, evaluation: Evaluation) -> Results:
    """Search in the kernel if it can, and otherwise in Python."""
    board, indices, exact, depth, nodes, seconds, seed, noise, tables, on_progress = request
    if (searcher := evaluation.searcher) is None:
        return Search(request, evaluation).run()
    values = None
    if tables is not None:
        from draughts_core.endgames._tables import table_set

        values = table_set(tables, board).for_kernel
    # A search that only the clock ends cannot be repeated anyway, so it builds on the last such.
    is_timed = nodes == MAX_NODES and depth == MAX_SEARCH_DEPTH and tables is None
    drawing = _drawing(board)
    remembers = is_timed and not drawing and _is_far_from_a_draw(board)
    return searcher.search(
        board, drawing, indices, exact, depth, nodes, seconds, seed, noise, values, on_progress,
        remembers,
    )  # fmt: skip


def _is_far_from_a_draw(board: Board) -> bool:
    """Only then do a search's scores hold for other games that reach the same positions."""
    rules, quiet_plies = board.rules, board.quiet_plies
    return (
        max(len(history_of(board)), quiet_plies) <= _FEW_PLIES
        and 2 * (rules.move_limit or math.inf) - quiet_plies >= 2 * _FEW_PLIES
        and not is_timed_endgame(rules, state_of(board))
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


def tables_for(board: Board, tables: "Tables | None", seconds: float = math.inf) -> "Tables | None":
    """Return a user's tables or, for a small ending that they lack, those solved in memory.

    Solving takes up to half of the seconds, and if that is too little, goes on in the next call.
    """
    own, enemy, _, _, _ = state_of(board)
    if not (tables.pieces if tables else 0) < (own | enemy).bit_count() <= SOLVED_PIECES:
        return tables
    deadline = time.monotonic() + seconds / 2
    from draughts_core.endgames._tables import solved_for, table_set

    if tables:
        table_set(tables, board)  # tables for other rules are refused, needed or not
    return solved_for(board, deadline) or tables


class Candidates(NamedTuple):
    """The moves that are worth a search."""

    move_indices: tuple[int, ...]
    #: For that search. A draw has none: to them all safe moves are alike, even a piece given away.
    tables: "Tables | None"
    #: That after each of the moves, if the tables have picked them.
    verdict: "Verdict | None" = None


def candidates(
    board: Board, indices: tuple[int, ...], tables: "Tables | None", deadline: float
) -> Candidates:
    """Keep those of all the moves that the tables know to be best, or else all."""
    if tables is not None:
        from draughts_core.coach._endings import best_moves

        best, verdict = best_moves(board, tables, deadline)
        if best and verdict:
            legal = legal_moves(board)
            kept = tuple(index for index in indices if legal[index] in best)
            return Candidates(kept, tables if verdict.winner else None, verdict)
    return Candidates(indices, tables)
