"""Reads a line of play for what happens in it: pieces won, lost, traded and crowned."""

from itertools import accumulate, pairwise
from typing import NamedTuple

from attrs import frozen

from draughts_core import Board, Color, Move, legal_moves
from draughts_core._core.board import board_after, state_of
from draughts_core._core.compiled import compiled
from draughts_core.coach._ideas import SOON, Reason, format_line, number, pieces

#: The plies that a learner can follow.
SHORT = 9

_MAX_STEPS = 3  # moves that take nothing and offer nothing; with more, it is no one exchange

_HORIZON = 12  # plies; the far end of a line is little more than a guess


class _Victim(NamedTuple):
    """A piece that is taken in a line."""

    ply: int
    square: int
    #: Where it stood at the start of the line, and what it was then.
    home: int
    is_king: bool


@frozen
class Exchange:
    """A part of a line, up to a pause in the jumps, as the side that starts the line sees it."""

    line: tuple[Move, ...]
    boards: tuple[Board, ...]  # before each move, and after the last
    #: Where it takes pieces and where it loses them, and how many of each are kings.
    taken: tuple[int, ...]
    given: tuple[int, ...]
    kings_taken: int
    kings_given: int

    @property
    def gain(self) -> int:
        """How many more pieces it takes than it loses."""
        return len(self.taken) - len(self.given)

    @property
    def worth(self) -> float:
        """The gain in men, where a king counts for more."""
        return self.gain + _king_bonus(self.boards[0]) * (self.kings_taken - self.kings_given)

    def net(self) -> "Exchange":
        """Leave the pieces that are traded evenly out of the counts."""
        kings = min(self.kings_taken, self.kings_given)
        both = kings + min(len(self.taken) - self.kings_taken, len(self.given) - self.kings_given)
        counts = self.kings_taken - kings, self.kings_given - kings
        return Exchange(self.line, self.boards, self.taken[both:], self.given[both:], *counts)

    def is_shot(self, first_ply: int) -> bool:
        """Whether the move at a ply offers a piece, and its side then takes more."""
        offer = self.line[first_ply : first_ply + 2]
        wins = self.gain < 0 if first_ply % 2 else self.gain > 0
        return wins and len(offer) == 2 and not offer[0].captured and bool(offer[1].captured)

    def gained(self, joint: str = "for") -> str:
        """Write what it takes for what it loses: ``two pieces for one``, ``a king for a man``."""
        return _terms(len(self.taken), self.kings_taken, joint, len(self.given), self.kings_given)

    def lost(self, joint: str = "for") -> str:
        """Write what it loses for what it takes."""
        return _terms(len(self.given), self.kings_given, joint, len(self.taken), self.kings_taken)

    def evidence(self) -> str:
        """Return the end of a sentence that shows the moves, and how sure they are."""
        if len(self.line) == 1:
            return ""
        is_forced = all(len(legal_moves(board)) == 1 for board in self.boards[1:-1:2])
        return f"{':' if is_forced else ' if play goes'} {format_line(self.line)}"


def _terms(count: int, kings: int, joint: str, other_count: int, other_kings: int) -> str:
    if kings or other_kings:
        one, other = _force(count, kings), _force(other_count, other_kings)
    else:
        one, other = pieces(count), number(other_count)
    return f"{one} {joint} {other}" if other_count else one


def _force(count: int, kings: int) -> str:
    kinds = (kings, "king", "kings"), (count - kings, "man", "men")
    return " and ".join(
        f"{number(n)} {many}" if n > 1 else f"a {one}" for n, one, many in kinds if n
    )


class Story:
    """What happens in a line, up to the first calm position past a horizon."""

    def __init__(self, board: Board, line: tuple[Move, ...], horizon: int = _HORIZON) -> None:
        self.side, self._line = board.turn, line
        self.boards = tuple(accumulate(line, board_after, initial=board))
        self._victims: list[_Victim] = []
        #: For each ply, where the piece that moves stood at the start.
        self.homes: list[int] = []
        home_of = {square: square for square in board.pieces()}
        kings = {square for square, piece in board.pieces().items() if piece.king}
        for ply, move in enumerate(line):
            for square in move.captured:
                home = home_of.pop(square)
                self._victims.append(_Victim(ply, square, home, home in kings))
            self.homes.append(home_of.pop(move.origin))
            home_of[move.destination] = self.homes[-1]
        self._pauses = [plies for plies in range(1, len(line)) if not line[plies].captured]
        if not (self._pauses and can_jump(self.boards[-1])):
            self._pauses.append(len(line))
        self.whole = self.part(self._end(horizon))
        #: The line as far as each pause that follows a capture.
        self.exchanges = [
            self.part(plies)
            for plies in self._pauses
            if plies <= len(self.whole.line) and line[plies - 1].captured
        ]
        #: The first of those that the rest of the line leaves standing.
        self.lasting = next(filter(self._lasts, self.exchanges), None)
        #: The same, if a learner can follow it.
        self.exchange = self.lasting if self.lasting and _is_short(self.lasting.line) else None
        #: What a reason has to name first: pieces won or lost soon, if only for a while.
        self.point = self.exchange if self.exchange and _is_uneven(self.exchange) else None
        if not self.point and self.exchanges and _is_uneven(first := self.exchanges[0]):
            start = self._victims[0].ply
            if start < (SOON if first.worth < 0 else 2):
                self.point = self.exchange or first

    def _end(self, horizon: int) -> int:
        """A piece that is still under attack may be about to fall, so look for real calm."""
        end = self._pauses[-1]
        for plies in self._pauses:
            is_late = plies >= min(horizon, len(self._line) - SOON)
            if is_late and not can_jump(self.boards[plies].passed()):
                end = plies
                if plies >= horizon:
                    break
        return end

    def _lasts(self, exchange: Exchange) -> bool:
        worth = self.whole.worth
        if not worth:
            return not exchange.worth
        # A piece that is offered at once shows that a pause is only the middle of a shot.
        is_reversed = any(
            later.worth * worth < 0 and not can_jump(self.boards[len(later.line) + 1])
            for later in self.exchanges[self.exchanges.index(exchange) : -1]
        )
        return 0 < exchange.worth / worth <= 1 and not is_reversed

    def part(self, plies: int, start: int = 0) -> Exchange:
        """Return the line as far as the first pause after some plies."""
        end = next((pause for pause in self._pauses if pause >= plies), len(self._line))
        taken, given = (
            [each for each in self._victims if start <= each.ply < end and each.ply % 2 == parity]
            for parity in (0, 1)
        )
        return Exchange(
            self._line[start:end],
            self.boards[start : end + 1],
            tuple(each.square for each in taken),
            tuple(each.square for each in given),
            sum(each.is_king for each in taken),
            sum(each.is_king for each in given),
        )

    def is_taken(self, home: int, plies: int) -> bool:
        """Whether the piece that starts on a square is taken within some plies."""
        return any(each.home == home and each.ply < plies for each in self._victims)

    def crowning(self, color: Color, plies: int | None = None) -> int:
        """Return the plies to a side's first new king that is not soon taken, or 0 for none."""
        for ply, move in enumerate(self.whole.line[:plies]):
            is_own = self.boards[ply].turn is color
            if is_own and move.crowns and not self.is_taken(self.homes[ply], ply + SOON):
                return ply + 1
        return 0

    def bears_out(self, reason: Reason) -> bool:
        """The one check of every reason: it names what matters most, and the line agrees."""
        line = self.whole.line
        crowned = [home for home, move in zip(self.homes, line, strict=False) if move.crowns]
        faults = (
            self.point and reason.told < len(self.point.line),
            any(self.is_taken(home, SOON) for home in reason.needs),
            any(home in reason.stays for home in self.homes[:SOON]),
            reason.runner and self.is_taken(reason.runner, len(line)),
            reason.saves and self.whole.worth < 0,
            reason.stops_kings and {*crowned} & {*self.homes[1::2]},
        )
        return not any(faults)

    def sequel(self, reason: Reason, score: float) -> str:
        """Say what else happens that a player would not want left out. The score is in men."""
        rest, opponent = self.part(len(self.whole.line), reason.told).net(), self.side.opponent
        is_giveaway, events = self.boards[0].rules.giveaway, []
        if _is_uneven(rest):
            is_loss = (rest.worth or rest.gain) < 0
            # Pieces that the score does not miss are paid for in some other way.
            surplus = material(rest.boards[-1], self.side) - score
            if is_giveaway:
                verb = "to give away" if is_loss else "to take"
            elif is_loss:
                verb = "to sacrifice" if surplus < -0.5 else "to lose"
            else:
                verb = f"{opponent} to sacrifice" if surplus > 0.5 else "to win"
            events.append(f"{verb} {rest.lost() if is_loss else rest.gained()} later")
        if not is_giveaway and self.crowning(opponent, SHORT):
            events.append(f"{opponent} to get a king")
        return f"Expect {', and '.join(events)}." if events else ""


def _king_bonus(board: Board) -> float:
    return 1.5 if board.rules.flying_kings else 0.5


def material(board: Board, color: Color) -> float:
    """Return a side's lead in men, where a king counts for more."""
    bonus, pieces = _king_bonus(board), board.pieces().values()
    return sum((1 + bonus * each.king) * (1 if each.color is color else -1) for each in pieces)


def _is_uneven(exchange: Exchange) -> bool:
    return bool(exchange.gain or exchange.worth)


def _is_short(line: tuple[Move, ...]) -> bool:
    steps = sum(not (move.captured or reply.captured) for move, reply in pairwise(line))
    return len(line) <= SHORT and steps <= _MAX_STEPS


def can_jump(board: Board) -> bool:
    """Whether the side to move has a capture, which it may be free to decline."""
    return bool(compiled(board.rules).generator.captures.capturers(state_of(board)))


def lead(board: Board) -> int:
    """Return how many more pieces the side to move has."""
    return sum(1 if piece.color is board.turn else -1 for piece in board.pieces().values())
