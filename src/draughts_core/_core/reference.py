"""The Python back end: listing moves, playing one, and judging the game."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from draughts_core._base.checks import require_type
from draughts_core._core.board import Board
from draughts_core._core.compiled import plan_of
from draughts_core._core.move import Move
from draughts_core._core.outcome import Outcome
from draughts_core._core.play import board_after, judge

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
    moves = (board.rules._plan or plan_of(board.rules)).generator.legal_moves(board._state)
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
    generator = (board.rules._plan or plan_of(board.rules)).generator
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
