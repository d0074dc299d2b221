"""The teacher: a good move, the idea behind it, and who stands better."""

import contextlib
import itertools
import math
import time
from collections.abc import Iterator
from statistics import fmean
from types import NoneType
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from draughts_core import Board, DraughtsError, Move, Piece, Termination, outcome
from draughts_core._base.errors import as_member, as_seconds, require_type
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted
from draughts_core.coach import _plans, _tactics
from draughts_core.coach._analysis import (
    SearchResult,
    held_to_tables,
    playable_moves,
    require_tables,
    search,
    search_each,
    tables_for,
)
from draughts_core.coach._evaluation import MAN
from draughts_core.coach._exchanges import SHORT, Story
from draughts_core.coach._ideas import Idea, Reason, format_line, number, pieces
from draughts_core.coach._plans import Plan
from draughts_core.coach._tactics import CLEAR, MoveContext, recount

if TYPE_CHECKING:
    from draughts_core.endgames import Tables

#: The positions that one hint may search. A count, so that every machine gives the same hint.
NODES = 250_000

# The shares of that budget: for the move, for the other moves, and for each side's threat.
_BEST, _OTHERS, _THREAT = 0.55, 0.35, 0.05

_NOISE = 4  # hundredths of a man

_MOST_COMPARED = 200  # moves; to read the line of each takes time that no limit covers

_STANDINGS = ((250, "far better"), (80, "clearly better"), (30, "a little better"))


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

    One board always gets one hint, unless ``seconds`` sets a time to think in place of the fixed
    budget. It is perfect in an ending that ``tables`` hold, or that the kernel solves unasked: one
    of up to four pieces. Other hints are the same on either back end.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    require_tables(tables)
    left = math.inf if seconds is None else as_seconds("seconds", seconds)
    deadline, choices = time.monotonic() + left, len(playable_moves(board))
    tables = tables_for(board, tables, left)
    left = max(deadline - time.monotonic(), 0)

    def limits(share: float) -> dict[str, Any]:
        nodes = math.inf if seconds is not None and choices > 1 else int(NODES * share)
        return {"nodes": nodes, "seconds": left * share, "tables": tables}

    def look(other: Board) -> SearchResult:
        return search(other, nodes=int(NODES * _THREAT), seconds=left * _THREAT)

    best = held_to_tables(board, search(board, **limits(_BEST)), tables, deadline)
    results = shallow = [best]
    if 1 < choices <= _MOST_COMPARED:
        results = search_each(board, **limits(_OTHERS), is_quick=True)
        shallow = search_each(board, depth=1, seconds=left * _THREAT)
    context = MoveContext(board, best, results, shallow, look)
    reason = _ends_the_game(context) or explain(context, is_forced=choices == 1)
    line = best.line if best.wins or best.loses else context.story.whole.line
    squares = tuple(dict.fromkeys(reason.squares))
    return Hint(context.move, reason.text, reason.idea, line, squares, best.score / MAN)


def explain(context: MoveContext, *, is_forced: bool = False) -> Reason:
    """Give the first reason that the line bears out, what else happens in it, and the result."""
    story, best = context.story, context.best
    reason = _forced(context) if is_forced else _plain(context)
    if context.others:
        # The ideas list moves that the search did not, and a position may have too many.
        with contextlib.suppress(DraughtsError):
            reason = next(filter(story.bears_out, filter(None, _reasons(context))), reason)
    sequel = "" if best.wins or best.loses else story.sequel(reason, best.score / MAN)
    if is_forced or not (result := _known_result(context)):
        idea, sentences = reason.idea, [reason.text, sequel, _standing(context.board, best)]
    else:
        idea, step = result.idea, reason.text if reason.idea or reason.told else ""
        plan = _winning_plan(context, reason.told) if best.wins else ""
        if best.wins and not plan and len(shown := story.part(SHORT - 2).line) > reason.told:
            sequel = f"Play may go {format_line(shown)}."
        sentences = [result.text, step, plan or sequel]
    return reason._replace(idea=idea, text=" ".join(filter(None, sentences)))


def _ends_the_game(context: MoveContext) -> Reason | None:
    board, ending = context.board, outcome(context.after)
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


def _known_result(context: MoveContext) -> Reason | None:
    best, others, opponent = context.best, context.others, context.opponent
    is_solved = others and all(other.verdict for other in others)
    if best.wins:
        is_only = is_solved and not any(other.wins for other in others)
        subject = "Only this move" if is_only else "It"
        return Reason(Idea.WIN, f"{subject} wins against any defence, {in_moves(best)}.")
    if best.loses:
        how = "holds out longest" if is_solved else "fights on"
        text = f"{opponent} can force a win {in_moves(best)}, but this move {how}."
        return Reason(Idea.RESIST, text)
    if not best.verdict:
        return None
    if others and all(other.loses for other in others):
        return Reason(Idea.DRAW, "Only this move holds the draw: every other one loses.")
    if not is_solved:
        return Reason(Idea.DRAW, "It leads to an ending in which neither side can force a win.")
    text = "It holds the draw: neither side can force a win."
    if others[-1].loses:
        text = f"It holds the draw, where {others[-1].line[0]}, for example, would lose."
    return Reason(Idea.DRAW, text)


def in_moves(result: SearchResult) -> str:
    """Write how soon a proved win comes, in the winner's moves."""
    moves = (result.plies + result.wins) // 2
    return f"in {counted(moves, 'move')}{' at most' if moves > 1 else ''}"


def _winning_plan(context: MoveContext, told: int) -> str:
    """Name the stages of a win after the plies that are told, or show them if they are few."""
    board, line, opponent = context.board, context.best.line, context.opponent
    story = Story(board, line, len(line))
    ending = outcome(story.boards[-1])
    if len(line) <= SHORT - 2 or not ending or board.rules.giveaway:
        return ""
    stages, start = [], told
    crownings = [ply for ply in range(2, len(line) - 1, 2) if line[ply].crowns]
    if count := len(crownings):
        stages.append((crownings[0], "get a king" if count == 1 else f"get {number(count)} kings"))
    corners = [square for corner in _plans.double_corners(board.rules) for square in corner]
    hides = [Piece(opponent, king=True) in map(each.piece_at, corners) for each in story.boards]
    if sum(hides) > SHORT and not hides[-2]:
        last = max(ply for ply, is_hiding in enumerate(hides) if is_hiding)
        stages.append((last, f"drive {opponent}'s king out of the double corner"))
    # Pieces that fall one after another, for nothing, are one stage.
    ends = [len(each.line) for each in story.exchanges if len(each.line) > told]
    for end, later in itertools.zip_longest(ends, ends[1:]):
        exchange = story.part(end, start)
        if exchange.given:
            verb = "trade" if not exchange.gain else "give" if exchange.gain > 0 else "give up"
            text = f"{verb} {exchange.lost('to take' if exchange.gain > 0 else 'for')}"
            if not later and ending.termination is Termination.NO_PIECES:
                text += f", which leaves {opponent} none"
        elif later and not story.part(later, end).given:
            continue
        elif later or ending.termination is not Termination.NO_PIECES:
            text = f"trap {exchange.gained()}"
        else:
            text = f"trap {opponent}'s last {pieces(exchange.gain).removeprefix('one ')}"
        stages.append((end, text))
        start = end
    if ending.termination is not Termination.NO_PIECES:
        is_blocked = ending.termination is Termination.BLOCKED
        stages.append((len(line) + 1, f"leave {opponent} no move" if is_blocked else "crown first"))
    plan = ", then ".join(text for _, text in sorted(stages))
    if Piece(opponent) in board.pieces().values() and not any(m.crowns for m in line[1::2]):
        plan += f", before {opponent} gets a king"
    return f"The plan is to {plan}." if stages else ""


def _reasons(context: MoveContext) -> Iterator[Reason | None]:
    """Try the ideas, the most telling first."""
    board, move, story = context.board, context.move, context.story
    if board.rules.giveaway:
        yield _tactics.avoids_trap(context)
    else:
        yield _tactics.wins_pieces(context)
        yield _tactics.loses_pieces(context)
        yield _tactics.parries(context)
        yield _plans.crowns(board, move)
        yield _tactics.trades_ahead(context)
        yield _tactics.avoids_trap(context)
        yield _tactics.threatens(context)
        yield _tactics.trades(context)
        if (plies := story.crowning(board.turn, SHORT)) and story.homes[plies - 1] == move.origin:
            yield _plans.runs_for_king(board, move)
        yield from _supported(context, _plans.runs_for_king)
        # In these endings there is one plan, whose end lies too far off to show in the scores.
        yield _plans.storms_double_corner(board, move)
        yield _plans.shelters(board, move)
        yield _tactics.keeps_safe(context)
        if Piece(board.turn) not in board.pieces().values():
            yield _plans.chases(board, move)
        yield from _supported(context, _plans.takes_long_diagonal, _plans.chases, _plans.restrains)
        yield from _supported(context, _plans.takes_centre, _plans.supports)
        yield from _supported(context, _plans.develops)
        yield from _supported(context, _plans.keeps_back_row, margin=10)
        # Where many moves score alike, it is enough that the scores do not speak against a plan.
        quiet = _plans.takes_centre, _plans.restrains, _plans.supports, _plans.develops
        yield from _supported(context, *quiet, margin=-_NOISE)


def _plain(context: MoveContext) -> Reason:
    """Say only what happens in the line, which needs no check."""
    story = context.story
    if exchange := story.point or context.trade:
        return recount(exchange, lasts=exchange is story.exchange)
    text = "No simple idea stands out, but this move looks best."
    if context.move.captured and context.board.rules.forced_capture:
        text = "You must jump, and this way looks best."
    shown = story.part(3).line
    return Reason(None, f"{text} Play may go {format_line(shown)}." if shown[1:] else text)


def _forced(context: MoveContext) -> Reason:
    move, plain = context.move, _plain(context)
    why = "you must jump, and this is the only way" if move.captured else "no other move is legal"
    text = f"It is forced: {why}.{f' {plain.text}' if plain.told else ''}"
    return Reason(Idea.FORCED, text, move.captured, plain.told)


def _supported(context: MoveContext, *plans: Plan, margin: int = 0) -> list[Reason]:
    """Return the best move's plans whose moves outscore the rest, the widest lead first."""
    # Blunders would flatter any plan that they do not follow.
    rivals = [other for other in context.others if other not in context.losses] or context.others
    own = context.results[context.move].score
    edges = {}
    for plan in plans:
        if not (reason := plan(context.board, context.move)):
            continue
        following: list[int] = [0]
        others: list[int] = []
        for rival in rivals:
            gap = max(-CLEAR, min(CLEAR, rival.score - own))
            (following if plan(context.board, rival.line[0]) else others).append(gap)
        if context.best.verdict:  # its scores tell only how the game ends
            edges[reason] = 0.0
        elif others and (edge := fmean(following) - fmean(others)) > margin:
            edges[reason] = edge
    return sorted(edges, key=edges.__getitem__, reverse=True)


def _standing(board: Board, best: SearchResult) -> str:
    opponent = board.turn.opponent
    if best.wins or best.loses:
        return f"{'You' if best.wins else opponent} can force a win {in_moves(best)}."
    if best.verdict:
        return "Neither side can force a win."
    for least, degree in _STANDINGS:
        if abs(best.score) >= least:
            return f"{'You stand' if best.score > 0 else f'{opponent} stands'} {degree}."
    return "The game is about even."
