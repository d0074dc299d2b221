"""Why a move was bad: what the opponent can now do, or what it missed."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from draughts_core import Board, DraughtsError, Move, Piece, outcome
from draughts_core.coach import _plans
from draughts_core.coach._analysis import SearchResult, search
from draughts_core.coach._evaluation import MAN
from draughts_core.coach._exchanges import SHORT, Exchange, Story, can_jump
from draughts_core.coach._hint import in_moves
from draughts_core.coach._ideas import (
    SOON,
    Idea,
    Reason,
    format_line,
    pieces,
    pieces_on,
    square_names,
)
from draughts_core.coach._tactics import danger, profit, threat_after

_HORIZON = 18  # plies; a review's lines come from a longer search than a hint's

#: The least fall in score that bears out a piece at the far end of a line.
_FAR_PIECE = MAN // 4

_THREAT_NODES = 2_000

_DEEDS = {
    _plans.runs_for_king: "runs for a king on {square}",
    _plans.storms_double_corner: "attacks the double corner",
    _plans.takes_long_diagonal: "holds the long diagonal",
    _plans.restrains: "holds back {other}'s {pieces}",
    _plans.chases: "closes in on {other}'s {pieces}",
    _plans.takes_centre: "gains ground in the centre, on {square}",
}

#: The quiet ideas, the most telling first.
_ORDER = (
    *(Idea.RUN_FOR_KING, Idea.THREAT, Idea.DOUBLE_CORNER, Idea.LONG_DIAGONAL),
    *(Idea.RESTRAIN, Idea.TRADE, Idea.CHASE, Idea.CENTRE),
)


class Fault(NamedTuple):
    """What is wrong with a move, and the opponent's line as far as it shows that."""

    reason: Reason
    refutation: tuple[Move, ...]


def why_worse(board: Board, played: SearchResult, best: SearchResult) -> Fault:
    """Say in one sentence what a move allows or misses, and what was better."""
    story, other = Story(board, played.line, _HORIZON), Story(board, best.line, _HORIZON)
    opponent, better = board.turn.opponent, best.line[0]
    ending = outcome(story.boards[1])
    if ending and ending.winner is not board.turn:
        deed = "loses the game at once" if ending.winner else f"allows a {str(ending).lower()}"
        reason = Reason(Idea.WIN if ending.winner else Idea.DRAW, deed)
    else:
        reason = next(filter(None, _faults(story, other, played, best)))
        # As in a hint, pieces that are soon lost come first, whatever else is wrong.
        if (point := story.point) and _is_own_loss(point, other) and not story.bears_out(reason):
            loss = _loses(story, point)
            text = f"{loss.text}, and {reason.text}"
            reason = reason._replace(text=text, told=max(loss.told, reason.told))
        if played.loses and not best.loses and reason.idea is not Idea.WIN:
            reason = reason._replace(text=f"{reason.text}, and {opponent} can force a win")
    is_named = f"misses {better}," in reason.text
    advice = "" if is_named else f"; {better} was better"
    if best.wins and not played.wins:
        advice = f"; {'that' if is_named else better} wins against any defence, {in_moves(best)}"
    elif best.verdict and not best.loses:
        advice = f"; {'that' if is_named else better} holds the draw"
    squares = tuple(dict.fromkeys(reason.squares))
    refutation = story.part(max(reason.told, 2)).line[1:]
    return Fault(reason._replace(text=f"It {reason.text}{advice}.", squares=squares), refutation)


def _faults(
    story: Story, other: Story, played: SearchResult, best: SearchResult
) -> Iterator[Reason | None]:
    """Compare the line that was allowed with the best one, the gravest and nearest first."""
    side, opponent = story.side, story.side.opponent
    is_dearer = _cost(story.whole) > max(0, _cost(other.whole))
    is_poorer = _cost(other.whole) < min(0, _cost(story.whole))
    if story.exchange and is_dearer:
        yield _loses(story, story.exchange)
    if played.loses and not best.loses:
        shown = story.part(len(story.lasting.line) if story.lasting and is_dearer else SOON)
        text = f"lets {opponent} force a win {in_moves(played)}{_way(shown)}"
        yield Reason(Idea.WIN, text, told=len(shown.line))
    if other.exchange and is_poorer:
        yield _gives_back(story, other.exchange) or _misses(other, other.exchange)
    if best.wins and played.verdict and len(played.line) > 1:
        shown = story.part(2)
        yield Reason(Idea.DRAW, f"lets {opponent} hold the draw{_way(shown)}", told=len(shown.line))
    is_giveaway = story.boards[0].rules.giveaway
    theirs, ours = story.crowning(opponent), other.crowning(side)
    is_crowned = not is_giveaway and theirs and not any(m.crowns for m in best.line[1::2])
    is_costly = best.score - played.score >= _FAR_PIECE
    if is_crowned and theirs <= SHORT:
        yield _allows_king(story, theirs)
    if story.lasting and is_dearer and is_costly:
        yield _loses(story, story.lasting)
    if is_crowned:
        yield _allows_king(story, theirs)
    if not is_giveaway:
        if 0 < ours <= SHORT and not any(move.crowns for move in played.line[::2]):
            shown = other.part(ours)
            way = f"gives up {shown.net().lost()} to get" if shown.gain < 0 else "gets"
            text = f"misses {shown.line[0]}, which {way} a king{_way(shown, 0)}"
            yield Reason(Idea.CROWN, text, (shown.line[ours - 1].destination,))
        if theirs and theirs + SOON <= (other.crowning(opponent) or _HORIZON):
            yield _allows_king(story, theirs, " sooner")
        with contextlib.suppress(DraughtsError):  # some position has too many moves to list
            yield _quiet_fault(story, other, played, best)
    if other.lasting and is_poorer and is_costly:
        yield _gives_back(story, other.lasting) or _misses(other, other.lasting)
    if story.lasting and _is_own_loss(story.lasting, other):
        yield _loses(story, story.lasting)
    shown = story.part(2)
    change = "the better game" if played.score < 0 <= best.score else "an easier game"
    if story.part(2, 1).gain > 0:  # which the line alone would seem to belie
        change += f", although {opponent} gives up {story.part(2, 1).gained()}"
    yield Reason(None, f"gives {opponent} {change}{_way(shown)}", told=len(shown.line))


def _quiet_fault(
    story: Story, other: Story, played: SearchResult, best: SearchResult
) -> Reason | None:
    """Find what the opponent achieves in this line alone, or else the player in the best one."""
    anyway = {(deed.idea, deed.squares) for deed in _deeds(other, 1, -best.score)}
    for deed in _deeds(story, 1, -played.score):
        if (deed.idea, deed.squares) not in anyway:
            moves = format_line(story.part(deed.told).line[1:])
            return deed._replace(text=f"allows {moves}, and {story.side.opponent} {deed.text}")
    if weakness := _weakness(story, other):
        return weakness
    anyway = {(deed.idea, deed.squares) for deed in _deeds(story, 0, played.score)}
    for deed in _deeds(other, 0, best.score):
        if (deed.idea, deed.squares) not in anyway:
            shown = other.part(deed.told).line
            how = f"where after {format_line(shown[1:])} {story.side}" if shown[1:] else "which"
            return deed._replace(text=f"misses {shown[0]}, {how} {deed.text}", told=0)
    return None


def _weakness(story: Story, other: Story) -> Reason | None:
    """Name a post that a man leaves, and that it keeps in the best line."""
    board, move, side = story.boards[0], story.whole.line[0], story.side
    rules, name = board.rules, board.rules.square_name(move.origin)
    if board.piece_at(move.origin) != Piece(side) or move.origin in other.homes[:SHORT]:
        return None
    if (
        _plans.advance(rules, move.origin, side) == 0
        and Piece(side.opponent) in board.pieces().values()
    ):
        return Reason(Idea.BACK_ROW, f"opens a gap on {name} in {side}'s back row", (move.origin,))
    return None


def _cost(exchange: Exchange) -> float:
    """Return what an exchange costs by the goal of the game."""
    return exchange.worth if exchange.boards[0].rules.giveaway else -exchange.worth


def _is_own_loss(exchange: Exchange, other: Story) -> bool:
    """Whether an exchange has a cost that the best line does not begin with too."""
    shared = [(each.given, each.taken) for each in other.exchanges[:1]]
    return _cost(exchange) > 0 and (exchange.given, exchange.taken) not in shared


def _way(shown: Exchange, first: int = 1) -> str:
    """Return the end of a sentence that gives a line from some ply, or its start if it is long."""
    line = shown.line[first:]
    if len(shown.line) > SHORT:
        return f", in a line of {(len(line) + 1) // 2} moves that starts {format_line(line[:3])}"
    return f" with {format_line(line)}" if len(shown.line) > 1 else ""


def _terms(exchange: Exchange, *, is_lost: bool) -> str:
    """Write an exchange with its moves. Of a long one, only the balance matters."""
    is_long = len(exchange.line) > SHORT
    counted = exchange.net() if is_long else exchange
    terms = counted.lost() if is_lost else counted.gained()
    return terms + (_way(exchange, int(is_lost)) if is_long else exchange.evidence())


def _loses(story: Story, loss: Exchange) -> Reason:
    told = len(loss.line)
    if story.boards[0].rules.giveaway:
        text = f"makes {story.side} take {_terms(loss, is_lost=False)}"
        return Reason(Idea.GIVE_AWAY, text, loss.taken, told)
    if loss is not story.lasting:
        return Reason(Idea.WIN_PIECE, f"loses {loss.lost()} at first", loss.given, told)
    is_shot = loss is story.exchange and loss.is_shot(1)
    text = f"{'walks into a shot and ' if is_shot else ''}loses {_terms(loss, is_lost=True)}"
    return Reason(Idea.SHOT if is_shot else Idea.WIN_PIECE, text, loss.given, told)


def _gives_back(story: Story, rival: Exchange) -> Reason | None:
    """A capture that takes as much as the better move wins has missed nothing. It loses later."""
    taken, whole = len(story.whole.line[0].captured), story.whole
    if not 0 < rival.gain <= taken or whole.boards[0].rules.giveaway:
        return None
    shown = next(each for each in (*story.exchanges, whole) if each.worth <= whole.worth)
    if (loss := story.part(len(shown.line), 1)).worth >= 0:
        return None
    terms = (loss.net() if len(shown.line) > SHORT else loss).lost()
    text = f"takes {pieces(taken)}, but then loses {terms}{_way(shown)}"
    return Reason(Idea.WIN_PIECE, text, loss.given, len(shown.line))


def _misses(other: Story, gain: Exchange) -> Reason:
    start = f"misses {gain.line[0]},"
    if other.boards[0].rules.giveaway:
        text = f"{start} which gives away {_terms(gain, is_lost=True)}"
        return Reason(Idea.GIVE_AWAY, text, gain.given)
    is_shot = gain is other.exchange and gain.is_shot(0)
    text = f"{start} {'a shot that' if is_shot else 'which'} wins {_terms(gain, is_lost=False)}"
    return Reason(Idea.SHOT if is_shot else Idea.WIN_PIECE, text, gain.taken)


def _allows_king(story: Story, plies: int, when: str = "") -> Reason:
    shown, square = story.part(plies), story.whole.line[plies - 1].destination
    net, prize = shown.net(), f"get a king{when}"
    if shown.gain:
        way = f"win {net.lost()} and" if shown.gain < 0 else f"give up {net.gained()} to"
        prize = f"{way} {prize}"
    text = f"lets {story.side.opponent} {prize}{_way(shown)}"
    return Reason(Idea.CROWN, text, (square,), len(shown.line))


def _deeds(story: Story, first_ply: int, score: int) -> list[Reason]:
    """Return the ideas of one side's next few moves that the line bears out, the best first."""
    line, found = story.whole.line, []
    for ply in range(first_ply, min(SHORT - 1, len(line)), 2):
        rest = Story(story.boards[ply], line[ply:])
        for deed in filter(rest.bears_out, _ideas_of(rest, score, is_first=ply == 1)):
            found.append(deed._replace(told=ply + max(deed.told, 1)))
    return sorted(found, key=lambda deed: _ORDER.index(deed.idea))


def _ideas_of(story: Story, score: int, *, is_first: bool) -> Iterator[Reason]:
    """Yield what the first move of a line does, as words to follow the name of its side."""
    board, after, move = story.boards[0], story.boards[1], story.whole.line[0]
    threat = None if can_jump(after) else threat_after(after, score, _short_search)
    if threat and len(threat.line) <= SOON + 1:
        text = danger(threat, f"{after.turn}'s")
        yield Reason(Idea.THREAT, f"threatens {text}", threat.taken)
    # A trade belongs to the side that offers it, unless that was the mistake itself.
    for trade in story.exchanges[:1] if is_first or not move.captured else ():
        if not trade.gain and trade.line[1].captured and (gain := profit(trade, str(board.turn))):
            squares = trade.taken + trade.given
            yield Reason(Idea.TRADE, f"gets a trade that {gain}", squares, len(trade.line))
    for plan, wording in _DEEDS.items():
        if reason := plan(board, move):
            square, who = square_names(board, reason.squares[-1:]), pieces_on(after, reason.squares)
            yield reason._replace(text=wording.format(other=after.turn, square=square, pieces=who))


def _short_search(board: Board) -> SearchResult:
    return search(board, nodes=_THREAT_NODES)
