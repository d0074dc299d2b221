"""The teacher: a good move, and why it is good.

A sentence states as fact only what is proved or plain to see on the board. What depends on
the opponent's choices is given as the line that the search expects.
"""

from itertools import accumulate
from typing import TYPE_CHECKING, Any

from attrs import frozen

from draughts_core import Board, Move, Termination, apply, legal_moves, must_capture, outcome
from draughts_core._base.errors import require_type
from draughts_core._base.public import exported_from
from draughts_core._base.wording import listed
from draughts_core.coach._analysis import (
    PV,
    USUAL_NODES,
    SearchResult,
    playable_moves,
    require_tables,
    search,
)

if TYPE_CHECKING:
    from draughts_core.endgames import Tables, Verdict

_MAX_EXCHANGE = 7  # plies; a learner cannot follow more

_THREAT_NODES = 1_000

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@exported_from("draughts_core.coach")
@frozen
class Hint:
    """A good move, and why it is good."""

    #: The move to play.
    move: Move
    #: One plain sentence for the player. Its wording may change between releases.
    reason: str

    def __attrs_post_init__(self) -> None:
        require_type("move", self.move, Move)
        require_type("reason", self.reason, str)

    def __reduce__(self) -> tuple[Any, ...]:
        return Hint, (self.move, self.reason)


def hint(board: Board, *, tables: "Tables | None" = None) -> Hint:
    """Suggest a move, thinking as long as :attr:`Level.HARD`. One board always gets one hint.

    With ``tables``, a hint for an ending that they hold is perfect, and counts the plies.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    require_tables(tables)
    has_choice = len(playable_moves(board)) > 1
    found = search(board, nodes=USUAL_NODES if has_choice else 0, tables=tables)
    verdict = None if tables is None else tables.probe(apply(board, found.line[0]))
    return Hint(found.line[0], explain(board, found, verdict))


def explain(board: Board, found: SearchResult, verdict: "Verdict | None" = None) -> str:
    """Say the most telling thing about a line's first move. A verdict is of the next board."""
    line = found.line
    return (
        _ends_the_game(board, line[0])
        or (verdict and _looked_up(board, verdict))
        or _is_forced(board)
        or _decides_the_game(board, found)
        or (_gives_away(board, line) if board.rules.giveaway else _gains(board, line))
        or _is_best_found(board, line)
    )


def why_worse(board: Board, played: SearchResult, best: SearchResult) -> str:
    """Say in one sentence what a move allows or misses, and what was better."""
    better, opponent = best.line[0], board.turn.opponent
    if played.loses and not best.loses:
        return f"It lets {opponent} force a win; {better} was better."
    if best.wins and not played.wins:
        return f"It misses {better}, which wins the game against any defence."
    if not board.rules.giveaway and _gain(played.line) < min(0, _gain(best.line)):
        for exchange in _exchanges(board, played.line):
            if _gain(played.line) <= exchange.gain < 0:
                price = f" for {_number(exchange.taken)}" if exchange.taken else ""
                loss = f"{_pieces(exchange.given)}{price} if play goes"
                return f"It loses {loss} {_format_line(exchange.line)}; {better} was better."
    return f"It leaves {opponent} better placed than {better} does."


def _gains(board: Board, line: PV) -> str | None:
    return (
        _wins_pieces(board, line)
        or _crowns(board, line[0])
        or _saves_pieces(board, line)
        or _trades(board, line)
    )


def _gives_away(board: Board, line: PV) -> str | None:
    for exchange in _exchanges(board, line):
        if _gain(line) <= exchange.gain < 0:
            price = f" and takes {_number(exchange.taken)}" if exchange.taken else ""
            return f"It gives {_pieces(exchange.given)} away{price}{exchange.evidence()}."
    return None


def _ends_the_game(board: Board, move: Move) -> str | None:
    ending = outcome(apply(board, move))
    if ending is None:
        return None
    if ending.termination is Termination.NO_PIECES:
        return f"It leaves {board.turn.opponent} with no pieces, and wins the game."
    if ending.termination is Termination.BLOCKED:
        return f"It leaves {board.turn.opponent} with no move, and wins the game."
    if ending.winner is board.turn:
        return "It crowns the first king, and wins the game."
    if ending.winner:
        return "It loses the game, but so does every other move."  # as only giveaway allows
    return f"It ends the game in a {str(ending).lower()}."


def _looked_up(board: Board, verdict: "Verdict") -> str:
    if verdict.plies is None:
        return "It holds the draw: the endgame tables say that neither side can force a win."
    end = f"wins in {verdict.plies + 1} plies, if no move limit ends the game first"
    if verdict.winner is board.turn:
        return f"The endgame tables say that it {end}."
    return f"It holds out longest: the endgame tables say that {verdict.winner} {end}."


def _is_forced(board: Board) -> str | None:
    if len(legal_moves(board)) > 1:
        return None
    if must_capture(board):
        return "It is forced: you must jump, and this is the only way."
    return "It is forced: there is no other legal move."


def _decides_the_game(board: Board, found: SearchResult) -> str | None:
    if found.wins:
        return f"It wins the game against any defence, for example {_format_line(found.line)}."
    if found.loses:
        return f"Every move loses if {board.turn.opponent} plays well, but this one fights on."
    return None


def _wins_pieces(board: Board, line: PV) -> str | None:
    for exchange in _exchanges(board, line):
        # A gain that the rest of the line hands back is no gain.
        if 0 < exchange.gain <= _gain(line):
            price = f" for {_number(exchange.given)}" if exchange.given else ""
            return f"It wins {_pieces(exchange.taken)}{price}{exchange.evidence()}."
    return None


def _crowns(board: Board, move: Move) -> str | None:
    if not move.crowns:
        return None
    return f"It crowns a man on {board.rules.square_name(move.destination)}."


def _saves_pieces(board: Board, line: PV) -> str | None:
    if _can_jump(apply(board, line[0])) or _gain(line) < 0:
        return None
    threatened = _threatened(board)
    if not threatened:
        return None
    noun = "piece" if len(threatened) == 1 else "pieces"
    squares = listed(board.rules.square_name(square) for square in threatened)
    return f"It saves the {noun} on {squares} from capture."


def _trades(board: Board, line: PV) -> str | None:
    exchanges = _exchanges(board, line)
    if not exchanges or exchanges[0].gain or not exchanges[0].taken:
        return None
    trade = exchanges[0]
    return f"It trades {_pieces(trade.taken)} for {_number(trade.given)}{trade.evidence()}."


def _is_best_found(board: Board, line: PV) -> str:
    if must_capture(board):
        return "You must jump, and this is the best jump that the search found."
    if board.rules.giveaway or _can_jump(apply(board, line[0])) or _gain(line) < 0:
        return f"The search found nothing better, and expects {_format_line(line[:_MAX_EXCHANGE])}."
    return f"It leaves {board.turn.opponent} no jump, and the search found nothing better."


@frozen
class _Exchange:
    """The start of a line, up to a point where the side to move has nothing to take."""

    line: PV
    forced: bool  # the opponent has no choice anywhere in it

    @property
    def taken(self) -> int:
        return _captures(self.line[::2])

    @property
    def given(self) -> int:
        return _captures(self.line[1::2])

    @property
    def gain(self) -> int:
        return _gain(self.line)

    def evidence(self) -> str:
        """Return the end of a sentence that shows the moves, and how sure they are."""
        if len(self.line) == 1:
            return ""
        return f"{':' if self.forced else ' if play goes'} {_format_line(self.line)}"


def _exchanges(board: Board, line: PV) -> list[_Exchange]:
    """Return every exchange that a line begins with, shortest first."""
    boards = list(accumulate(line[:_MAX_EXCHANGE], apply, initial=board))
    return [
        _Exchange(line[:plies], all(len(legal_moves(turn)) == 1 for turn in boards[1:plies:2]))
        for plies in range(1, len(boards))
        if not _can_jump(boards[plies])
    ]


def _threatened(board: Board) -> tuple[int, ...]:
    """Return the squares of the pieces that the opponent would win if it could move now."""
    passed = board.passed()
    if outcome(passed) or not _can_jump(passed):
        return ()
    threat = search(passed, nodes=_THREAT_NODES).line
    exchanges = _exchanges(passed, threat)
    return threat[0].captured if exchanges and exchanges[0].gain > 0 else ()


def _can_jump(board: Board) -> bool:
    return any(move.captured for move in legal_moves(board))


def _captures(moves: PV) -> int:
    return sum(len(move.captured) for move in moves)


def _gain(line: PV) -> int:
    """Return how many more pieces the side that starts a line takes than it loses."""
    return _captures(line[::2]) - _captures(line[1::2])


def _format_line(line: PV) -> str:
    return " ".join(map(str, line))


def _number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _pieces(count: int) -> str:
    return f"{_number(count)} piece{'' if count == 1 else 's'}"
