"""The teacher: a good move, the idea behind it, and who stands better."""

import math
from collections.abc import Callable, Iterator
from statistics import fmean
from types import NoneType
from typing import TYPE_CHECKING, Any, TypeAlias

from attrs import field, frozen

from draughts_core import Board, Move, Termination, apply, must_capture, outcome
from draughts_core._base.errors import as_member, as_seconds, require_type
from draughts_core._base.public import exported_from
from draughts_core.coach import _plans, _tactics
from draughts_core.coach._analysis import (
    SearchResult,
    playable_moves,
    require_tables,
    search,
    search_each,
)
from draughts_core.coach._evaluation import MAN
from draughts_core.coach._exchanges import first_exchange
from draughts_core.coach._ideas import Idea, Reason, format_line
from draughts_core.coach._tactics import CLEAR, MoveContext

if TYPE_CHECKING:
    from draughts_core.endgames import Tables, Verdict

_Plan: TypeAlias = Callable[[Board, Move], Reason | None]

#: The positions that one hint may search. A count, so that every machine gives the same hint.
NODES = 250_000

# The shares of that budget: for the move, for the other moves, and for each side's threat.
_BEST, _OTHERS, _THREAT = 0.55, 0.35, 0.05

_SHOWN_PLIES = 9

_SLIGHT = 30  # the least lead that is worth a mention

_STANDINGS = ((250, "far better"), (80, "clearly better"), (_SLIGHT, "a little better"))


def _as_idea(idea: Idea | str | None) -> Idea | None:
    return None if idea is None else as_member("idea", idea, Idea)


@exported_from("draughts_core.coach")
@frozen
class Hint:
    """A good move, and why it is good.

    Attributes:
        move: The move to play.
        reason: The idea and who stands better, in plain sentences. The wording may change between
            releases.
        idea: The point of the move, or None if the coach has found no simple one.
        line: The play that the search expects, from that move on.
        squares: The squares to mark on the board. Each :class:`Idea` says which they are.
        score: Who stands better, as in :attr:`Analysis.score`.
    """

    move: Move
    reason: str
    idea: Idea | None = field(default=None, converter=_as_idea)
    line: tuple[Move, ...] = ()
    squares: tuple[int, ...] = ()
    score: float | None = None

    def __attrs_post_init__(self) -> None:
        require_type("move", self.move, Move)
        require_type("reason", self.reason, str)
        require_type("line", self.line, tuple)
        require_type("squares", self.squares, tuple)
        require_type("score", self.score, float, int, NoneType)
        for move in self.line:
            require_type("a move of the line", move, Move)
        for square in self.squares:
            require_type("a square", square, int)

    def __reduce__(self) -> tuple[Any, ...]:
        return Hint, (self.move, self.reason, self.idea, self.line, self.squares, self.score)


def hint(board: Board, *, seconds: float | None = None, tables: "Tables | None" = None) -> Hint:
    """Suggest a move, and say its idea and who stands better.

    One board always gets one hint, on either back end, unless ``seconds`` sets a time to think
    in place of the fixed budget. With ``tables``, a hint for an ending that they hold is perfect.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    require_tables(tables)
    time = math.inf if seconds is None else as_seconds("seconds", seconds)
    is_forced = len(playable_moves(board)) == 1

    def limits(share: float) -> dict[str, Any]:
        is_timed = seconds is not None and share != _THREAT and not is_forced
        nodes = math.inf if is_timed else int(NODES * share)
        return {"nodes": nodes, "seconds": time * share, "tables": tables}

    best = search(board, **limits(_BEST))
    if not best.depth:  # the time ended before any move had a score
        best = search(board, depth=1, tables=tables)
    move = best.line[0]
    reason = _ends_the_game(board, move) or (best.verdict and _table_reason(board, best.verdict))
    if not reason and is_forced:
        reason = _with_standing(_forced(board, move), board, best)
    reason = reason or _proved(board, best)
    if not reason:
        results, shallow = search_each(board, **limits(_OTHERS)), search_each(board, depth=1)
        results = results if results[0].depth else shallow
        context = MoveContext(
            board, best, results, shallow, lambda other: search(other, **limits(_THREAT))
        )
        reason = _with_standing(next(filter(None, _reasons(context))), board, best)
    squares = tuple(dict.fromkeys(reason.squares))
    return Hint(move, reason.text, reason.idea, best.line, squares, best.score / MAN)


def why_worse(board: Board, played: SearchResult, best: SearchResult) -> str:
    """Say in one sentence what a move allows or misses, and what was better."""
    move, better, opponent = played.line[0], best.line[0], board.turn.opponent
    ending = outcome(apply(board, move))
    if ending and ending.winner is not board.turn:
        result = "loses the game at once" if ending.winner else f"allows a {str(ending).lower()}"
        return f"It {result}; {better} was better."
    if best.wins and not played.wins:
        return f"It misses {better}, which wins the game against any defence."
    if played.loses and not best.loses:
        return f"It lets {opponent} force a win; {better} was better."
    if best.score - played.score >= CLEAR and (text := _pieces_at_stake(board, played, best)):
        return text
    if not board.rules.giveaway:
        theirs, anyway = _crowning(played, 1), _crowning(best, 1, len(best.line))
        if theirs and not anyway:
            return f"It lets {opponent} get a king if play goes {theirs}; {better} was better."
        if (ours := _crowning(best, 0)) and not _crowning(played, 0, len(played.line)):
            evidence = "" if better.crowns else f" if play goes {ours}"
            return f"It misses {better}, which gets a king{evidence}."
    if played.score <= -_SLIGHT < best.score:
        kept = "the upper hand" if best.score >= _SLIGHT else "it about even"
        return f"It gives {opponent} the better game, where {better} keeps {kept}."
    if played.score < _SLIGHT <= best.score:
        return f"It lets the advantage slip, where {better} keeps it."
    if played.score >= _SLIGHT:
        return f"It gives up part of the advantage, and {better} keeps more."
    if best.score <= -_SLIGHT:
        return f"It makes a hard position worse, and {better} holds out better."
    return f"It leaves {opponent} better placed than {better} does."


def _pieces_at_stake(board: Board, played: SearchResult, best: SearchResult) -> str | None:
    allowed, missed = first_exchange(board, played.line), first_exchange(board, best.line)
    sign = -1 if board.rules.giveaway else 1
    got, possible = (each.gain * sign if each else 0 for each in (allowed, missed))
    better = best.line[0]
    if allowed and got < min(0, possible):
        verb = "walks into a shot and loses" if allowed.is_shot(1) else "loses"
        verb = "makes you take" if board.rules.giveaway else verb
        return f"It {verb} {allowed.balance()}{allowed.evidence()}; {better} was better."
    if missed and possible > max(0, got):
        verb = "a shot that wins" if missed.is_shot(0) else "which wins"
        verb = "which gives away" if board.rules.giveaway else verb
        return f"It misses {better}, {verb} {missed.balance()}{missed.evidence()}."
    return None


def _crowning(found: SearchResult, first_ply: int, plies: int = _SHOWN_PLIES) -> str:
    """Write a line as far as one side's first king that is not taken at once, if it has one."""
    line = found.line
    for ply in range(first_ply, min(plies, len(line)), 2):
        replies = line[ply + 1 : ply + 2]
        if line[ply].crowns and not any(line[ply].destination in r.captured for r in replies):
            return format_line(line[: ply + 1])
    return ""


def _ends_the_game(board: Board, move: Move) -> Reason | None:
    ending = outcome(apply(board, move))
    if ending is None:
        return None
    if ending.winner is None:
        return Reason(Idea.DRAW, f"It ends the game in a {str(ending).lower()}.")
    if ending.winner is not board.turn:  # as only giveaway allows
        return Reason(Idea.RESIST, "It loses the game, but so does every other move.")
    deed = {
        Termination.NO_PIECES: f"leaves {board.turn.opponent} with no pieces",
        Termination.BLOCKED: f"leaves {board.turn.opponent} with no move",
    }.get(ending.termination, "crowns the first king")
    return Reason(Idea.WIN, f"It {deed}, and wins the game.")


def _table_reason(board: Board, verdict: "Verdict") -> Reason:
    if verdict.plies is None:
        text = "It holds the draw: the endgame tables say that neither side can force a win."
        return Reason(Idea.DRAW, text)
    end = f"wins in {verdict.plies + 1} plies"
    if verdict.winner is board.turn:
        return Reason(Idea.WIN, f"The endgame tables say that it {end}.")
    text = f"It holds out longest: the endgame tables say that {verdict.winner} {end}."
    return Reason(Idea.RESIST, text)


def _forced(board: Board, move: Move) -> Reason:
    why = "you must jump, and this is the only way" if move.captured else "no other move is legal"
    return Reason(Idea.FORCED, f"It is forced: {why}.", move.captured)


def _proved(board: Board, best: SearchResult) -> Reason | None:
    if best.wins:
        example = format_line(best.line[:_SHOWN_PLIES])
        example += " and so on" if len(best.line) > _SHOWN_PLIES else ""
        return Reason(Idea.WIN, f"It wins the game against any defence, for example {example}.")
    if best.loses:
        text = f"Every move loses if {board.turn.opponent} plays well, but this one fights on."
        return Reason(Idea.RESIST, text)
    return None


def _reasons(context: MoveContext) -> Iterator[Reason | None]:
    """Try the ideas, the most telling first. The last always has something to say."""
    if context.board.rules.giveaway:
        yield _tactics.gives_away(context)
        yield _tactics.avoids_trap(context)
    else:
        yield _tactics.wins_pieces(context)
        yield _tactics.loses_pieces(context)
        yield _tactics.parries(context)
        yield _tactics.crowns(context)
        yield _tactics.trades_ahead(context)
        yield _tactics.avoids_trap(context)
        yield _tactics.threatens(context)
        yield _tactics.trades(context)
        yield (
            _plans.runs_for_king(context.board, context.move)
            if _is_crowned_soon(context.best)
            else None
        )
        yield _plan(context, _plans.runs_for_king)
        # In these endings there is one plan, whose end lies too far off to show in the scores.
        if not context.exchange:
            yield _plans.storms_double_corner(context.board, context.move)
            yield _plans.shelters(context.board, context.move)
        yield _tactics.keeps_safe(context)
        if not context.exchange and _has_only_kings(context.board):
            yield _plans.chases(context.board, context.move)
        yield _plan(context, _plans.takes_long_diagonal, _plans.chases, _plans.restrains)
        yield _plan(context, _plans.takes_centre, _plans.supports)
        yield _plan(context, _plans.develops)
        yield _plan(context, _plans.keeps_back_row, margin=10)
    yield _no_idea(context)


def _plan(context: MoveContext, *plans: _Plan, margin: int = 0) -> Reason | None:
    """Return the plan whose moves most outscore the rest, if the best move follows any."""
    square = context.move.destination
    # A piece that is jumped at once is there for something else.
    if context.gain < 0 or any(square in reply.captured for reply in context.best.line[1:2]):
        return None
    # Blunders would flatter any plan that they do not follow.
    rivals = [other for other in context.others if not context.loss(other)] or context.others
    own = context.results[context.move].score
    found, widest = None, float(margin)
    for plan in plans:
        if not (reason := plan(context.board, context.move)):
            continue
        following: list[int] = [0]
        others: list[int] = []
        for rival in rivals:
            gap = max(-CLEAR, min(CLEAR, rival.score - own))
            (following if plan(context.board, rival.line[0]) else others).append(gap)
        if others and (edge := fmean(following) - fmean(others)) > widest:
            found, widest = reason, edge
    return found


def _has_only_kings(board: Board) -> bool:
    return all(piece.king for piece in board.pieces().values() if piece.color is board.turn)


def _is_crowned_soon(found: SearchResult) -> bool:
    """Whether the man that moves first goes on to be a king, in the part of a line that counts."""
    square = found.line[0].origin
    for move in found.line[:_SHOWN_PLIES:2]:
        if move.origin == square:
            if move.crowns:
                return True
            square = move.destination
    return False


def _no_idea(context: MoveContext) -> Reason:
    moves, plies = context.best.line, 3
    while plies < len(moves) and moves[plies].captured:  # half an exchange would mislead
        plies += 1
    line = format_line(moves[:plies])
    if must_capture(context.board):
        return Reason(None, f"You must jump, and this way looks best. Play may go {line}.")
    if trade := context.trade:
        return Reason(None, f"It trades {trade.balance()}{trade.evidence()}.")
    return Reason(None, f"No simple idea stands out, but this move looks best. Play may go {line}.")


def _with_standing(reason: Reason, board: Board, best: SearchResult) -> Reason:
    return reason._replace(text=f"{reason.text} {_standing(board, best)}")


def _standing(board: Board, best: SearchResult) -> str:
    opponent = board.turn.opponent
    if best.wins or best.loses:
        return f"{'You' if best.wins else opponent} can force a win."
    for least, degree in _STANDINGS:
        if abs(best.score) >= least:
            return f"{'You stand' if best.score > 0 else f'{opponent} stands'} {degree}."
    return "The game is about even."
