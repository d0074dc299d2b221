"""Judging each move of a game, and finding the one that lost it."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import astuple, evolve, frozen

from draughts_core import Board, Color, LiveGame, Move, Termination, apply, legal_moves, outcome
from draughts_core._base.errors import as_int, require_type
from draughts_core._base.public import exported_from
from draughts_core._core.board import make_board, state_of
from draughts_core.coach._analysis import (
    MAX_NODES,
    SearchResult,
    require_tables,
    search,
    search_each,
)
from draughts_core.coach._evaluation import MAN
from draughts_core.coach._hint import why_worse

if TYPE_CHECKING:
    from draughts_core.endgames import Tables
    from draughts_core.pdn import Game

DEFAULT_NODES = 15_000

#: The score of a forced win, in men. It leaves every score a number that a graph can show.
WON = 100.0

_DEEPER = 12  # times the nodes, to confirm a mistake

_SCALE = 0.6  # the lead in men at which the odds of winning are e to 1

#: The least fall in winning chances for each mark. benchmarks/reviews.py measures them.
_MARKS = ((0.30, "??"), (0.16, "?"), (0.10, "?!"))

_SUSPECT = 0.08

#: Chances below the first are a lost game, and above the second a game that is still open.
_LOST, _OPEN = 0.25, 0.40

_MOST_MOVES_BACK = 8

_SHOWN_PLIES = 6

#: The leads in men that belie a recorded loss, and a recorded draw.
_BELIES_LOSS, _BELIES_DRAW = 1.5, 3.0


@exported_from("draughts_core.coach")
@frozen
class ReviewedMove:
    """One move of a game, as :func:`review` judges it."""

    #: The move that was played.
    move: Move
    #: The best move that was found, which may be the same.
    best: Move
    #: The lead of the side that moved, after the move, in men. A forced win counts as 100.
    score: float
    #: How much higher the best move scores.
    loss: float
    #: By the fall in winning chances: ``""``, ``"?!"``, ``"?"`` or ``"??"``.
    mark: str
    #: What is wrong with a marked move, in a sentence. It is empty for the others.
    reason: str
    #: The play that the search expects, from the best move on.
    line: tuple[Move, ...]
    #: Whether this is the move that lost the game. At most one is, and it has a mark.
    lost_game: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return ReviewedMove, astuple(self, recurse=False)


def review(
    game: "LiveGame | Game", *, nodes: int | None = None, tables: "Tables | None" = None
) -> tuple[ReviewedMove, ...]:
    """Judge each move of a game's main line. The same game always gets the same review.

    Each position is searched for about ``nodes`` nodes, and a move is marked only if a much
    longer search agrees. A record that cannot be replayed raises
    :class:`~draughts_core.pdn.PdnError`.
    """
    from draughts_core.pdn import Game

    require_type("game", game, LiveGame, Game)
    require_tables(tables)
    nodes = DEFAULT_NODES if nodes is None else as_int("nodes", nodes, 1, MAX_NODES)
    judge = _Judge(list(_plies(game)), nodes, tables)
    ending = game.outcome()
    return judge.review(ending.winner.opponent if ending and ending.winner else None)


class _Ply(NamedTuple):
    board: Board
    move: Move
    #: False for the first move, and for one after a set-up.
    follows_on: bool


def _plies(game: "LiveGame | Game") -> Iterator[_Ply]:
    moves, ending = game.moves if isinstance(game, LiveGame) else game.moves(), game.outcome()
    boards = game.boards()
    is_won = ending is not None and ending.winner is not None
    endings = map(outcome, boards if is_won else boards[:-1])
    if any(each and not each.winner for each in endings):
        # Players who go on past a draw by rule are not judged by that rule.
        boards = tuple(make_board(board.rules, state_of(board)) for board in boards)
    reached = None
    for board, move in zip(boards, moves, strict=False):
        yield _Ply(board, move, board.position == reached)
        reached = apply(board, move).position


class _Judge:
    """Looks at every move once, and again at those that seem to matter."""

    def __init__(self, plies: Sequence[_Ply], nodes: int, tables: "Tables | None") -> None:
        self._plies, self._nodes, self._tables = plies, nodes, tables
        self._judged: dict[int, ReviewedMove] = {}
        self._confirmed: set[int] = set()

    def review(self, loser: Color | None) -> tuple[ReviewedMove, ...]:
        # From the end backwards, so that what a move led to is known when it is judged.
        for index in reversed(range(len(self._plies))):
            self._judge(index)
        if loser and (index_lost := self._losing_move(loser)) is not None:
            self._judged[index_lost] = evolve(self._judged[index_lost], lost_game=True)
        return tuple(self._judged[index] for index in range(len(self._plies)))

    def _judge(self, index: int) -> None:
        board = self._plies[index].board
        later = self._hindsight(index)
        if outcome(board):  # under some rules a position is over whatever its past
            self._settle(index, _final_score(board))
        elif later is not None and len(legal_moves(board)) == 1:
            self._settle(index, later)
        else:
            played, best = self._search(index, self._nodes)
            judged = self._judged[index] = _unmarked(played, best)
            worst = judged.score if later is None else min(judged.score, later)
            if _chances(_in_men(best)) - _chances(worst) >= _SUSPECT:
                self._confirm(index)

    def _hindsight(self, index: int) -> float | None:
        """Return a move's score as the review of the reply gives it."""
        if index + 1 == len(self._plies) or not self._plies[index + 1].follows_on:
            return None
        reply = self._judged[index + 1]
        return round(0 - reply.score - reply.loss, 2)

    def _settle(self, index: int, score: float) -> None:
        move = self._plies[index].move
        self._judged[index] = ReviewedMove(move, move, score, 0.0, "", "", (move,))
        self._confirmed.add(index)

    def _search(self, index: int, nodes: int) -> tuple[SearchResult, SearchResult]:
        board, move, _ = self._plies[index]
        results = search_each(board, [move], nodes=nodes, tables=self._tables)
        played = next(result for result in results if result.line[0] == move)
        return played, played if played.score >= results[0].score else results[0]

    def _confirm(self, index: int) -> ReviewedMove:
        if index not in self._confirmed:
            self._confirmed.add(index)
            played, best = self._search(index, self._nodes * _DEEPER)
            judged = _unmarked(played, best)
            if mark := next((mark for least, mark in _MARKS if _fall(judged) >= least), ""):
                reason = why_worse(self._plies[index].board, played, best)
                judged = evolve(judged, mark=mark, reason=reason)
            self._judged[index] = judged
        return self._judged[index]

    def _losing_move(self, loser: Color) -> int | None:
        """Find the loser's worst mistake since the game was last open, if it ended lost."""
        own: list[int] = []
        for index, ply in enumerate(self._plies):
            own = own if ply.follows_on else []
            if ply.board.turn is loser:
                own.append(index)
        if not own or self._chances_at_the_end(loser) > _LOST:
            return None
        mistakes, searches = [], 0
        for index in reversed(own):
            judged = self._judged[index]
            # A game is lost some moves before a short search can tell.
            if searches < _MOST_MOVES_BACK and _chances(judged.score + judged.loss) > _LOST:
                searches += 1
                judged = self._confirm(index)
            if judged.mark and _chances(judged.score) < _OPEN:
                mistakes.append(index)
            if _chances(judged.score + judged.loss) >= _OPEN:
                break
        return max(mistakes, key=lambda index: _fall(self._judged[index]), default=None)

    def _chances_at_the_end(self, color: Color) -> float:
        last = len(self._plies) - 1
        score = self._confirm(last).score
        return _chances(score if self._plies[last].board.turn is color else -score)


def _unmarked(played: SearchResult, best: SearchResult) -> ReviewedMove:
    score = _in_men(played)
    loss = round(_in_men(best) - score, 2)
    return ReviewedMove(played.line[0], best.line[0], score, loss, "", "", best.line)


def _in_men(result: SearchResult) -> float:
    return max(-WON, min(result.score / MAN, WON))


def _final_score(board: Board) -> float:
    ending = outcome(board)
    if not (ending and ending.winner):
        return 0.0
    return WON if ending.winner is board.turn else -WON


def _chances(lead: float) -> float:
    """Return the share of a point that a lead in men is worth."""
    return 1 / (1 + math.exp(-lead / _SCALE))


def _fall(judged: ReviewedMove) -> float:
    return _chances(judged.score + judged.loss) - _chances(judged.score)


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


def contradiction(game: "Game", *, nodes: int = DEFAULT_NODES) -> Contradiction | None:
    """Compare a game's Result with its final position."""
    from draughts_core.pdn._game import tagged_winner

    # The outcome would hide a Result that a win on the board contradicts.
    has_result, recorded = tagged_winner(game)
    ending, final = game.outcome(), game.boards()[-1]
    if not (has_result and ending):
        return None
    if ending.termination in (Termination.TIME_OUT, Termination.FORFEIT):
        return None
    for budget in (nodes, nodes * _DEEPER):
        score = _final_score(final) if outcome(final) else _in_men(search(final, nodes=budget))
        leader = final.turn if score > 0 else final.turn.opponent
        if leader is recorded or abs(score) < (_BELIES_LOSS if recorded else _BELIES_DRAW):
            return None
    return Contradiction(leader, abs(score), recorded)
