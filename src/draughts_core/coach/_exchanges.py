"""Reads a line of play for the pieces that it wins, loses or trades."""

from itertools import accumulate, pairwise

from attrs import frozen

from draughts_core import Board, Move, apply, legal_moves
from draughts_core.coach._ideas import format_line, number, pieces

_MAX_PLIES = 9  # a learner cannot follow more

_MAX_STEPS = 3  # moves that take nothing and offer nothing; with more, it is no one exchange

_HORIZON = 14  # plies; the far end of a line is little more than a guess


@frozen
class Exchange:
    """The start of a line, up to a pause in the jumps, as the side that starts it sees it."""

    line: tuple[Move, ...]
    boards: tuple[Board, ...]  # before each move, and after the last

    @property
    def taken(self) -> tuple[int, ...]:
        """Where it takes pieces."""
        return tuple(square for move in self.line[::2] for square in move.captured)

    @property
    def given(self) -> tuple[int, ...]:
        """Where it loses pieces."""
        return tuple(square for move in self.line[1::2] for square in move.captured)

    @property
    def gain(self) -> int:
        """How many more pieces it takes than it loses."""
        return len(self.taken) - len(self.given)

    def kings(self, first_ply: int) -> int:
        """Count the kings that are taken by the side that plays ply 0, or ply 1."""
        turns = list(zip(self.boards, self.line, strict=False))[first_ply::2]
        victims = (board.piece_at(square) for board, move in turns for square in move.captured)
        return sum(victim.king for victim in victims if victim)

    def is_shot(self, first_ply: int) -> bool:
        """Whether the move at a ply offers a piece, and its side then takes more."""
        offer = self.line[first_ply : first_ply + 2]
        wins = self.gain < 0 if first_ply % 2 else self.gain > 0
        return wins and len(offer) == 2 and not offer[0].captured and bool(offer[1].captured)

    def balance(self) -> str:
        """Write ``two pieces for one``, with the greater number first."""
        fewer, more = sorted([len(self.taken), len(self.given)])
        return pieces(more) + (f" for {number(fewer)}" if fewer else "")

    def evidence(self) -> str:
        """Return the end of a sentence that shows the moves, and how sure they are."""
        if len(self.line) == 1:
            return ""
        is_forced = all(len(legal_moves(board)) == 1 for board in self.boards[1:-1:2])
        return f"{':' if is_forced else ' if play goes'} {format_line(self.line)}"


def first_exchange(board: Board, line: tuple[Move, ...]) -> Exchange | None:
    """Return the exchange that a line begins with, if the rest of the line leaves it standing."""
    boards = tuple(accumulate(line[:_HORIZON], apply, initial=board))
    pauses = [plies for plies in range(1, len(boards)) if _is_pause(boards, line, plies)]
    if not pauses:
        return None
    # A piece that is still under attack may be about to fall, so look for real calm.
    calm = [plies for plies in pauses if not can_jump(boards[plies].passed())]
    lasting = gain(line[: (calm or pauses)[-1]])
    exchanges = [
        Exchange(line[:plies], boards[: plies + 1])
        for plies in pauses
        if plies <= _MAX_PLIES and line[plies - 1].captured and _steps(line[:plies]) <= _MAX_STEPS
    ]
    for exchange in exchanges:
        if exchange.gain == lasting == 0 or (
            exchange.gain * lasting > 0 and abs(exchange.gain) <= abs(lasting)
        ):
            return exchange
    return None


def can_jump(board: Board) -> bool:
    """Whether the side to move has a capture, which it may be free to decline."""
    return any(move.captured for move in legal_moves(board))


def gain(line: tuple[Move, ...]) -> int:
    """Return how many more pieces the side that starts a line takes than it loses."""
    return sum(len(move.captured) * (-1) ** ply for ply, move in enumerate(line))


def lead(board: Board) -> int:
    """Return how many more pieces the side to move has."""
    return sum(1 if piece.color is board.turn else -1 for piece in board.pieces().values())


def _is_pause(boards: tuple[Board, ...], line: tuple[Move, ...], plies: int) -> bool:
    if plies == len(line):
        return not can_jump(boards[plies])
    return not line[plies].captured


def _steps(line: tuple[Move, ...]) -> int:
    return sum(not (move.captured or reply.captured) for move, reply in pairwise(line))
