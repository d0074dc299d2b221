"""The opponent: its levels, and the alpha-beta search behind them."""

import contextlib
import math
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from types import NoneType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from attrs import frozen

from draughts_core import Board, DraughtsError, Move, Position, apply, legal_moves, outcome
from draughts_core._base.errors import ValueEnum, as_int, as_member, as_seconds, require_type
from draughts_core._base.public import exported_from
from draughts_core.coach._evaluation import MAN, Evaluator, Tally

if TYPE_CHECKING:
    from draughts_core.endgames import Tables, Verdict

_BLUNDER_RATE = 0.3  # of the moves at the easy level

_MAX_NODES = 2**62

#: A principal variation: the best play that was found for both sides.
PV: TypeAlias = tuple[Move, ...]

WIN = 1_000_000  # less one for each ply that it takes

_DECIDED = WIN // 2  # no guess comes near this, so any score beyond it is proved

MAX_SEARCH_DEPTH = 60

_FULL_DEPTH_MOVES = 3

_CLOCK_EVERY = 256  # nodes

# Far above any guess, but short of a proof, since a move limit may come first.
_TABLE_WIN = 400_000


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


def choose(
    board: Board,
    *,
    level: Level | str,
    rng: random.Random | None = None,
    tables: "Tables | None" = None,
) -> Move:
    """Return the computer's move.

    ``rng`` decides between equal moves, and when :attr:`Level.EASY` slips. One seed gives one
    game, on either back end; with no ``rng``, games vary. With ``tables``, every level plays
    the endings that they hold perfectly.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    level = as_member("level", level, Level)
    require_type("rng", rng, random.Random, NoneType)
    require_tables(tables)
    moves = playable_moves(board)
    if len(moves) == 1:
        return moves[0]
    if rng is None:
        rng = random.Random()
    is_known = tables is not None and tables.probe(board)
    if level is Level.EASY and not is_known and rng.random() < _BLUNDER_RATE:
        return rng.choice(moves)
    return search(board, nodes=NODES[level], rng=rng, tables=tables).line[0]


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
    limits: dict[str, Any] = checked_limits(seconds, depth, nodes, MAX_SEARCH_DEPTH)
    found = search(board, tables=tables, **(limits or {"nodes": NODES[Level.HARD]}))
    if not found.depth:  # the budget ended before any move had a score
        found = search(board, depth=1, tables=tables)
    line, score = found.line, found.score
    if tables is not None and (verdict := tables.probe(board)) and verdict.plies and score:
        line = perfect_line(board, line[0], tables)
        score = (WIN - verdict.plies) * (1 if verdict.winner is board.turn else -1)
    return Analysis(line[0], score / MAN, line, found.depth)


def checked_limits(
    seconds: float | None, depth: int | None, nodes: int | None, max_depth: int
) -> dict[str, float]:
    """Return those of a user's limits that are given, by name."""
    limits = {
        "seconds": None if seconds is None else as_seconds("seconds", seconds),
        "depth": None if depth is None else as_int("depth", depth, 1, max_depth),
        "nodes": None if nodes is None else as_int("nodes", nodes, 1, _MAX_NODES),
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
        return self.score > _DECIDED

    @property
    def loses(self) -> bool:
        """Whether every move loses against the best replies."""
        return self.score < -_DECIDED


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
    rng: random.Random | None = None,
    tables: "Tables | None" = None,
) -> SearchResult:
    """Search a game that goes on, up to any limit. An ``rng`` decides between equal moves."""
    moves = list(playable_moves(board))
    if tables is not None:
        moves = perfect_moves(board, tables) or moves
    if rng is not None:
        rng.shuffle(moves)
    searcher = _Search(board, moves, nodes, time.monotonic() + seconds, tables)
    with contextlib.suppress(_BudgetError):
        for plies in range(1, depth + 1):
            searcher.deepen(plies)
            if searcher.best.wins or searcher.best.loses:
                break
    return searcher.best


class _BudgetError(Exception):
    """Unwinds the search when its budget is spent."""


class _TTEntry(NamedTuple):
    """What the transposition table knows of a position.

    Its draw history may have been another, so an entry only ever shows that a position is too
    good or too bad to matter. Wins and losses are never taken from it, and so remain proofs.
    """

    depth: int
    lower_bound: int
    upper_bound: int
    best_move: Move | None


class _Search:
    """What one search learns at each depth, to be quicker at the next."""

    def __init__(
        self,
        root: Board,
        moves: list[Move],
        nodes: float,
        deadline: float,
        tables: "Tables | None",
    ) -> None:
        self.best = SearchResult((moves[0],), 0)
        self._root = root
        self._root_moves = moves
        self._nodes, self._max_nodes, self._deadline = 0, nodes, deadline
        self._endgames = tables
        self._evaluator = Evaluator(root)
        self._table: dict[Position, _TTEntry] = {}
        self._history: defaultdict[tuple[int, ...], int] = defaultdict(int)

    def deepen(self, depth: int) -> None:
        """Search every move to a depth, and keep the best in :attr:`best` as it is found."""
        root, evaluator = self._root, self._evaluator
        tally = evaluator.tally(root)
        alpha = -WIN
        # The last best move goes first, so that even an unfinished pass can only improve on it.
        self._root_moves.sort(key=lambda move: move != self.best.line[0])
        for move in self._root_moves:
            child, child_tally = apply(root, move), evaluator.tally_after(root, tally, move)
            score, line = self._negamax(child, child_tally, depth - 1, 1, -WIN, -alpha)
            if -score > alpha:
                alpha = -score
                # Until the last move has been tried, a loss is not proved.
                self.best = SearchResult((move, *line), max(alpha, -_DECIDED), depth)
        self.best = SearchResult(self.best.line, alpha, depth)

    def _negamax(
        self, board: Board, tally: Tally, depth: int, ply: int, alpha: int, beta: int
    ) -> tuple[int, PV]:
        """Return a board's score, held between the bounds, and the line that leads to it."""
        self._nodes = nodes = self._nodes + 1
        if nodes > self._max_nodes or (
            nodes % _CLOCK_EVERY == 0 and time.monotonic() > self._deadline
        ):
            raise _BudgetError
        if ending := outcome(board):
            if ending.winner is None:
                return 0, ()
            return (WIN - ply if ending.winner is board.turn else ply - WIN), ()
        if self._endgames is not None and (verdict := self._endgames.probe(board)):
            return table_score(board, verdict, ply), ()
        moves: Sequence[Move] = legal_moves(board)

        must_jump = board.rules.forced_capture and moves[0].captured
        if must_jump:
            if len(moves) == 1:
                depth += 1  # a move without a choice costs no depth
        elif depth <= 0:
            # Past the horizon only captures are played, and here the side to move may decline.
            alpha = max(alpha, self._evaluator.score(board, tally))
            if board.rules.forced_capture or alpha >= beta:
                return alpha, ()
            moves = [move for move in moves if move.captured]

        if depth <= 0 or len(moves) == 1:  # too cheap to be worth an entry
            return self._search_moves(moves, board, tally, depth, ply, alpha, beta)

        position = board.position
        entry = self._table.get(position)
        if entry and entry.depth >= depth:
            if entry.lower_bound >= beta:
                return beta, ()
            if entry.upper_bound <= alpha:
                return alpha, ()
        best_move = entry.best_move if entry else None
        moves = self._ordered(moves, best_move)
        score, line = self._search_moves(moves, board, tally, depth, ply, alpha, beta)
        self._table[position] = _TTEntry(
            depth,
            lower_bound=min(score, _DECIDED) if score > alpha else -WIN,
            upper_bound=max(score, -_DECIDED) if score < beta else WIN,
            best_move=line[0] if line else best_move,
        )
        return score, line

    def _search_moves(
        self,
        moves: Sequence[Move],
        board: Board,
        tally: Tally,
        depth: int,
        ply: int,
        alpha: int,
        beta: int,
    ) -> tuple[int, PV]:
        """Try some moves in turn, until one is so good that the opponent would avoid it."""
        best_line: PV = ()
        for rank, move in enumerate(moves):
            child = apply(board, move)
            child_tally = self._evaluator.tally_after(board, tally, move)
            if rank >= _FULL_DEPTH_MOVES and depth >= 3 and not move.captured:
                # A late move is seldom best: it earns a full search only if a short one likes it.
                score, _ = self._negamax(child, child_tally, depth - 2, ply + 1, -alpha - 1, -alpha)
                if -score <= alpha:
                    continue
            score, line = self._negamax(child, child_tally, depth - 1, ply + 1, -beta, -alpha)
            if -score > alpha:
                alpha, best_line = -score, (move, *line)
                if alpha >= beta:
                    self._history[move.path] += max(depth, 0) ** 2
                    break
        return alpha, best_line

    def _ordered(self, moves: Sequence[Move], best_move: Move | None) -> list[Move]:
        """Put first what was best here before, and then what has refuted most elsewhere."""
        history = self._history
        ordered = sorted(moves, key=lambda move: -history[move.path])
        if best_move:
            ordered.remove(best_move)
            ordered.insert(0, best_move)
        return ordered


def require_tables(tables: "Tables | None") -> None:
    """Check a user's tables, without loading their module for those who have none."""
    if tables is not None:
        from draughts_core.endgames import Tables

        require_type("tables", tables, Tables, type(None))


def table_score(board: Board, verdict: "Verdict", ply: int) -> int:
    """Return a verdict's worth to the side to move."""
    if verdict.plies is None:
        return 0
    return (_TABLE_WIN - ply - verdict.plies) * (1 if verdict.winner is board.turn else -1)


def perfect_moves(board: Board, tables: "Tables") -> list[Move]:
    """Return the best moves, or none if the tables do not know the board.

    Unlike the tables, this sees a draw by rule that a move would bring at once.
    """
    if not tables.probe(board):
        return []
    scores = {}
    for move in legal_moves(board):
        after = apply(board, move)
        verdict, ending = tables.probe(after), outcome(after)
        is_drawn = ending and not ending.winner
        scores[move] = -table_score(after, verdict, 0) if verdict and not is_drawn else 0
    best = max(scores.values(), default=0)
    return [move for move, score in scores.items() if score == best]


def perfect_line(board: Board, first: Move, tables: "Tables") -> tuple[Move, ...]:
    """Play a position that is won or lost to its end."""
    line, board = [first], apply(board, first)
    while moves := tables.best_moves(board):
        line.append(moves[0])
        board = apply(board, moves[0])
    return tuple(line)
