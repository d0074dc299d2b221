"""The Python back end: listing moves, playing one, judging the game, and counting leaves."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from draughts_core._base.errors import require_type
from draughts_core._core.board import Board, board_after, judge
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.outcome import Outcome
from draughts_core._core.rules import Rules
from draughts_core._core.state import State

# The latest list of moves. apply() mostly follows legal_moves(), and then need not generate.
_latest: tuple[Board | None, tuple[Move, ...]] = None, ()


@functools.cache
def move_reader() -> Callable[[Board, Any, Sequence[Move]], Move]:
    """Load the code for moves as text, which a search never needs."""
    from draughts_core._core.move_text import read_any

    return read_any


def legal_moves(board: Board) -> tuple[Move, ...]:
    """Return every legal move, sorted by path. Draws are ignored: see :func:`outcome`."""
    if type(board) is not Board:
        require_type("board", board, Board)
    global _latest
    moves = (board.rules._compiled or compiled(board.rules)).generator.legal_moves(board._state)
    _latest = board, moves
    return moves


def apply(board: Board, move: Move | str | Iterable[int]) -> Board:
    """Return the board after a move, given as a :class:`Move`, as text, or as a path of squares.

    The move is always checked against this board. An illegal one raises
    :class:`IllegalMoveError`, and text or a path may raise what :func:`parse_move` does.
    """
    listed_board, listed_moves = _latest
    for listed in listed_moves if board is listed_board else ():
        if listed is move:
            return board_after(board, listed)
    if type(board) is not Board:
        require_type("board", board, Board)
    generator = (board.rules._compiled or compiled(board.rules)).generator
    if type(move) is not Move or not generator.is_legal(board._state, move):
        move = move_reader()(
            board, move, listed_moves if board is listed_board else legal_moves(board)
        )
    return board_after(board, move)


def outcome(board: Board) -> Outcome | None:
    """Return how the game has ended, or None if it goes on.

    Draws are reported, never enforced: :func:`legal_moves` and :func:`apply` ignore them.
    """
    if type(board) is not Board:
        require_type("board", board, Board)
    return judge(board)


_BYTES_FOR_EACH_ENTRY = 320  # a dict slot, the key's two tuples, and their ints


def next_ply(rules: Rules, positions: Mapping[State, int]) -> dict[State, int]:
    """Return the distinct positions one ply on, each with the number of ways to reach it."""
    generator = compiled(rules).generator
    children: dict[State, int] = {}
    for state, ways in positions.items():
        for move in generator.legal_moves(state):
            child = generator.play(state, move)
            children[child] = children.get(child, 0) + ways
    return children


class LeafCounter:
    """Counts the leaves of move trees, and remembers subtrees in about ``hash_mb`` megabytes."""

    path = "reference"

    def __init__(self, rules: Rules, hash_mb: int) -> None:
        self._generator = compiled(rules).generator
        self._capacity = hash_mb * 2**20 // _BYTES_FOR_EACH_ENTRY
        self._known: dict[tuple[State, int], int] = {}

    def count(self, state: State, depth: int) -> int:
        """Return the number of move sequences of a length, which is at least 1."""
        generator = self._generator
        if depth == 1:
            return len(generator.legal_moves(state))
        if self._capacity and (state, depth) in self._known:
            return self._known[state, depth]
        leaves = 0
        for move in generator.legal_moves(state):
            leaves += self.count(generator.play(state, move), depth - 1)
        if self._capacity:
            if len(self._known) >= self._capacity:
                self._known.clear()
            self._known[state, depth] = leaves
        return leaves
