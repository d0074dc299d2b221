"""Judging each move of a game, and finding the one that lost it."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import astuple, evolve, frozen

from draughts_core import (
    Board,
    Color,
    DraughtsError,
    LiveGame,
    Move,
    Rules,
    Termination,
    apply,
    legal_moves,
    outcome,
)
from draughts_core._base.errors import as_int, require_type
from draughts_core._base.public import exported_from
from draughts_core._core.board import make_board, state_of
from draughts_core.coach._analysis import (
    MAX_NODES,
    SearchResult,
    held_to_tables,
    playable_moves,
    require_tables,
    search,
    search_each,
    tables_for,
)
from draughts_core.coach._evaluation import MAN
from draughts_core.coach._ideas import Idea
from draughts_core.coach._mistakes import why_worse
from draughts_core.coach._search import WIN

if TYPE_CHECKING:
    from draughts_core.endgames import Tables
    from draughts_core.pdn import Game

DEFAULT_NODES = 15_000

#: The score of a forced win, in men. It leaves every score a number that a graph can show.
WON = 100.0

_DEEPER = 12  # times the nodes, to confirm a mistake

_SCALE = 0.45  # the lead in men at which the odds of winning are e to 1

#: The least fall in winning chances for each mark. benchmarks/reviews.py measures them.
_MARKS = ((0.30, "??"), (0.16, "?"), (0.10, "?!"))

#: Differences in chances that call for the longer search: to the best move, and to the reply's.
_SUSPECT, _DISAGREEMENT = 0.08, 0.12

_COSTLY, _NEARLY_DECIDED = 0.3, 1.5  # in men

#: Chances below the first are a lost game, and above the second a game that is still open.
_LOST, _OPEN = 0.25, 0.40

_MOST_MOVES_BACK = 8

_SHOWN_PLIES = 6

#: The leads in men that contradict a recorded loss, and a recorded draw.
_CONTRADICTS_LOSS, _CONTRADICTS_DRAW = 1.0, 2.0


@exported_from("draughts_core.coach")
@frozen
class ReviewedMove:
    """One move of a game, as :func:`review` judges it.

    Attributes:
        move: The move that was played.
        best: The best move that was found, which may be the same.
        score: The lead of the side that moved, after the move, in men. A forced win counts as 100.
        loss: How much higher the best move scores.
        mark: By the fall in winning chances: ``""``, ``"?!"``, ``"?"`` or ``"??"``.
        reason: What is wrong with a marked move, in a sentence. It is empty for the others.
        line: The play that the search expects, from the best move on.
        lost_game: Whether this is the move that lost the game. At most one is, and it has a mark.
        refutation: The opponent's best line after a marked move, as far as it makes its point.
        idea: What that line achieves, or else what the move missed. None with no mark, or if the
            coach has found nothing simple.
        squares: The squares to mark on the board. Each :class:`Idea` says which they are.
    """

    move: Move
    best: Move
    score: float
    loss: float
    mark: str
    reason: str
    line: tuple[Move, ...]
    lost_game: bool = False
    refutation: tuple[Move, ...] = ()
    idea: Idea | None = None
    squares: tuple[int, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return ReviewedMove, astuple(self, recurse=False)


def review(
    game: "LiveGame | Game", *, nodes: int | None = None, tables: "Tables | None" = None
) -> tuple[ReviewedMove, ...]:
    """Judge each move of a game's main line. The same game always gets the same review.

    Each position is searched for about ``nodes`` nodes, and a move is marked only if a much
    longer search agrees. Endings are judged perfectly where a :func:`hint` is perfect. A record
    that cannot be replayed raises :class:`~draughts_core.pdn.PdnError`.
    """
    from draughts_core.pdn import Game

    require_type("game", game, LiveGame, Game)
    require_tables(tables)
    nodes = DEFAULT_NODES if nodes is None else as_int("nodes", nodes, 1, MAX_NODES)
    # A game that reaches a solved ending is searched with its tables throughout, so that the
    # moves into that ending and their rivals are scored alike.
    for board in game.boards():
        tables = tables_for(board, tables)
    reviewer = _Reviewer(list(_plies(game)), nodes, tables)
    ending = game.outcome()
    return reviewer.review(ending.winner.opponent if ending and ending.winner else None)


class _PlayedMove(NamedTuple):
    board: Board
    move: Move
    #: False for the first move, and for one after a set-up.
    follows_on: bool


def _plies(game: "LiveGame | Game") -> Iterator[_PlayedMove]:
    moves, ending = game.moves if isinstance(game, LiveGame) else game.moves(), game.outcome()
    boards = game.boards()
    is_won = ending is not None and ending.winner is not None
    endings = map(outcome, boards if is_won else boards[:-1])
    if any(each and not each.winner for each in endings):
        # Players who go on past a draw by rule are not judged by that rule.
        boards = tuple(make_board(board.rules, state_of(board)) for board in boards)
    reached = None
    for board, move in zip(boards, moves, strict=False):
        yield _PlayedMove(board, move, board.position == reached)
        reached = apply(board, move).position


class _Comparison(NamedTuple):
    """What the move that was played is worth, and the best move, which may be the same."""

    played: SearchResult
    best: SearchResult

    def drop(self) -> float:
        return _chances(self.best) - _chances(self.played)

    def is_suspect(self) -> bool:
        # Where a short search sees a game as nearly decided, a longer one may find it open.
        best, played = _in_men(self.best), _in_men(self.played)
        is_costly = best - played >= _COSTLY and abs(best) < _NEARLY_DECIDED
        return is_costly or self.drop() >= _SUSPECT

    def mark(self) -> str:
        return next((mark for least, mark in _MARKS if self.drop() >= least), "")


class _Reviewer:
    """Looks at every move once, and again at those that seem to matter.

    It works from the end backwards, since the players may have seen further than a search does.
    """

    def __init__(self, plies: Sequence[_PlayedMove], nodes: int, tables: "Tables | None") -> None:
        self._plies, self._nodes, self._tables = plies, nodes, tables
        self._comparisons: dict[int, _Comparison] = {}
        self._confirmed: set[int] = set()

    def review(self, loser: Color | None) -> tuple[ReviewedMove, ...]:
        for index in reversed(range(len(self._plies))):
            self._shallow_search(index)
        losing = self._losing_move(loser) if loser else None
        return tuple(self._judged(index, losing) for index in range(len(self._plies)))

    def _judged(self, index: int, losing: int | None) -> ReviewedMove:
        (board, move, _), found = self._plies[index], self._comparisons[index]
        best, score = held_to_tables(board, found.best, self._tables), _in_men(found.played)
        loss = round(_in_men(best) - score, 2)
        judged = ReviewedMove(move, best.line[0], score, loss, found.mark(), "", best.line)
        if not judged.mark:
            return judged
        played = found.played
        # A line ends where it meets the tables, which may be before any reply.
        if not played.line[1:] and (later := self._search_after(board, move, self._nodes)):
            played = evolve(played, line=later.line)
        played = held_to_tables(board, played, self._tables)
        (idea, text, squares, *_), refutation = why_worse(board, played, best)
        return evolve(
            judged,
            reason=text,
            lost_game=index == losing,
            refutation=refutation,
            idea=idea,
            squares=squares,
        )

    def _shallow_search(self, index: int) -> None:
        board, move, _ = self._plies[index]
        later = self._score_from_reply(index) or self._search_after(board, move, self._nodes)
        if later and self._is_forced(index):
            self._comparisons[index] = _Comparison(later, later)
            return
        found = self._comparisons[index] = self._search(index, self._nodes)
        if found.is_suspect() or (later and _disagree(found.played, later)):
            self._confirm(index)

    def _confirm(self, index: int) -> _Comparison:
        """Search longer, and trust the game's continuation if that shows still more."""
        if index not in self._confirmed:
            found = self._deepen(index)
            if (later := self._score_from_reply(index)) and _disagree(found.played, later):
                later = self._deep_score_from_reply(index)
                if _disagree(found.played, later):
                    self._comparisons[index] = self._rescore(later, index)
        return self._comparisons[index]

    def _deepen(self, index: int) -> _Comparison:
        if index not in self._confirmed:
            self._confirmed.add(index)
            self._comparisons[index] = self._search(index, self._nodes * _DEEPER)
        return self._comparisons[index]

    def _score_from_reply(self, index: int) -> SearchResult | None:
        """Return a move's worth as the review of the reply gives it."""
        if not self._has_reply(index):
            return None
        return _leading_to(self._comparisons[index + 1].best, self._plies[index].move)

    def _search_after(self, board: Board, move: Move, nodes: int) -> SearchResult | None:
        """Return a move's worth by a search of the position after it, if there can be one."""
        after = apply(board, move)
        if not _can_search(after):
            return None
        return _leading_to(search(after, nodes=nodes, tables=self._tables), move)

    def _deep_score_from_reply(self, index: int) -> SearchResult:
        choice = index + 1
        while self._is_forced(choice) and self._has_reply(choice):
            choice += 1
        later = self._deepen(choice).best
        for forced in reversed(range(index + 1, choice)):
            later = _leading_to(later, self._plies[forced].move)
            self._comparisons[forced] = _Comparison(later, later)
            self._confirmed.add(forced)
        return _leading_to(later, self._plies[index].move)

    def _rescore(self, played: SearchResult, index: int) -> _Comparison:
        """Compare a move with the best of the others, which gets a search of its own."""
        (board, move, _), nodes = self._plies[index], self._nodes * _DEEPER
        other = self._comparisons[index].best
        if other.line[0] == move:
            if self._is_forced(index) or played.score >= other.score:
                return _Comparison(played, played)
            results = search_each(board, nodes=nodes, tables=self._tables)
            other = next(result for result in results if result.line[0] != move)
        if other.score > played.score:
            other = self._search_after(board, other.line[0], nodes) or other
        return _Comparison(played, other if other.score > played.score else played)

    def _search(self, index: int, nodes: int) -> _Comparison:
        board, move, _ = self._plies[index]
        if outcome(board):  # under some rules a position is over whatever its past
            played = SearchResult((move,), _final(board).score)
            return _Comparison(played, played)
        results = search_each(board, [move], nodes=nodes, tables=self._tables)
        played = next(result for result in results if result.line[0] == move)
        return _Comparison(played, played if played.score >= results[0].score else results[0])

    def _has_reply(self, index: int) -> bool:
        return index + 1 < len(self._plies) and self._plies[index + 1].follows_on

    def _is_forced(self, index: int) -> bool:
        board = self._plies[index].board
        return len(legal_moves(board)) == 1 or outcome(board) is not None

    def _losing_move(self, loser: Color) -> int | None:
        """Find the loser's worst mistake since the game was last open, if it ended lost."""
        own: list[int] = []
        for index, ply in enumerate(self._plies):
            own = own if ply.follows_on else []
            if ply.board.turn is loser:
                own.append(index)
        if not own:
            return None
        last = len(self._plies) - 1
        at_the_end = _chances(self._confirm(last).played)
        if (at_the_end if own[-1] == last else 1 - at_the_end) > _LOST:
            return None
        mistakes, searches = [], 0
        for index in reversed(own):
            found = self._comparisons[index]
            # A game is lost some moves before a short search can tell.
            if searches < _MOST_MOVES_BACK and _chances(found.best) > _LOST:
                searches += 1
                found = self._confirm(index)
            if found.mark() and _chances(found.played) < _OPEN:
                mistakes.append(index)
            if _chances(found.best) >= _OPEN:
                break
        return max(mistakes, key=lambda index: self._comparisons[index].drop(), default=None)


def _can_search(board: Board) -> bool:
    """Tell whether the game goes on, and its moves are few enough to list."""
    try:
        return bool(playable_moves(board))
    except DraughtsError:
        return False


def _leading_to(reply: SearchResult, move: Move) -> SearchResult:
    further = reply.wins - reply.loses  # a proved result is a ply further off
    return SearchResult((move, *reply.line), further - reply.score, reply.depth + 1)


def _disagree(one: SearchResult, other: SearchResult) -> bool:
    return abs(_chances(one) - _chances(other)) >= _DISAGREEMENT


def _in_men(result: SearchResult) -> float:
    return max(-WON, min(result.score / MAN, WON))


def _final(board: Board) -> SearchResult:
    """Score a game that is over, for the side to move."""
    ending = outcome(board)
    if not (ending and ending.winner):
        return SearchResult((), 0)
    return SearchResult((), WIN if ending.winner is board.turn else -WIN)


def _chances(result: SearchResult) -> float:
    """Return the share of a point that a score is worth."""
    return 1 / (1 + math.exp(-_in_men(result) / _SCALE))


def better_line(judged: ReviewedMove) -> tuple[Move, ...]:
    """Return as much of the line as a reader needs, which does not stop in an exchange."""
    end = _SHOWN_PLIES
    while end < len(judged.line) and judged.line[end].captured:
        end += 1
    return judged.line[:end]


class Contradiction(NamedTuple):
    """A final position that is won for a side which the Result does not name."""

    leader: Color
    #: In men.
    lead: float
    #: The winner by the Result, or None for a draw.
    recorded: Color | None


def contradiction(game: "Game", nodes: int, tables: "Tables | None") -> Contradiction | None:
    """Compare a game's Result with its final position."""
    from draughts_core.pdn._game import data_of
    from draughts_core.pdn._replay import stated_result

    # The outcome would hide a Result that a win on the board contradicts.
    stated = stated_result(data_of(game))
    ending, final = game.outcome(), game.boards()[-1]
    if not (stated.is_known and ending):
        return None
    recorded = stated.winner(final.rules)
    if ending.termination in (Termination.TIME_OUT, Termination.FORFEIT):
        return None
    for budget in (nodes, nodes * _DEEPER):
        found = _final(final)
        if _can_search(final):
            found = search(final, nodes=budget, tables=tables_for(final, tables))
        score = _in_men(found)
        leader = final.turn if score > 0 else final.turn.opponent
        if leader is recorded or abs(score) < _clear_lead(final.rules, recorded):
            return None
    return Contradiction(leader, abs(score), recorded)


def _clear_lead(rules: Rules, recorded: Color | None) -> float:
    """Where a lead in pieces tells little, only a forced win will do."""
    if rules.giveaway or rules.first_king_wins:
        return WON
    if recorded:
        return _CONTRADICTS_LOSS
    return WON if rules.flying_kings else _CONTRADICTS_DRAW  # one flying king holds off three
