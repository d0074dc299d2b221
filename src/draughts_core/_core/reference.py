"""The Python back end: listing moves, playing one, and judging the game."""

from draughts_core._base.checks import require_type
from draughts_core._core.board.board import Board
from draughts_core._core.board.play import board_after, judge
from draughts_core._core.game.move import Move
from draughts_core._core.game.outcome import Outcome
from draughts_core._core.game.plan import plan_of
from draughts_core._core.text.move_text import read_move
from draughts_core._core.text.refusals import refuse

# The latest list of moves. apply() mostly follows legal_moves(), and then need not generate.
_latest: tuple[Board | None, tuple[Move, ...]] = None, ()


def legal_moves(board: Board) -> tuple[Move, ...]:
    """Return every legal move, sorted by path. Draws are ignored: see :func:`outcome`."""
    if type(board) is not Board:
        require_type("board", board, Board)
    global _latest
    moves = (board.rules._plan or plan_of(board.rules)).generator.legal_moves(board._state)
    _latest = board, moves
    return moves


def apply(board: Board, move: Move | str) -> Board:
    """Return the board after a move, given as a :class:`Move` or as text.

    The move is always checked against this board. An illegal one raises
    :class:`IllegalMoveError`, and text may raise what :func:`parse_move` does.
    """
    listed_board, listed_moves = _latest
    for listed in listed_moves if board is listed_board else ():
        if listed is move:
            return board_after(board, listed)
    if type(board) is not Board or type(move) is not Move:
        require_type("board", board, Board)
        require_type("move", move, Move, str)
    generator = (board.rules._plan or plan_of(board.rules)).generator
    if isinstance(move, str):
        move = read_move(board, move, generator.legal_moves(board._state))
    elif not generator.is_legal(board._state, move):
        raise refuse(board, str(move), move.path)
    return board_after(board, move)


def outcome(board: Board) -> Outcome | None:
    """Return how the game has ended, or None if it goes on.

    Draws are reported, never enforced: :func:`legal_moves` and :func:`apply` ignore them.
    """
    if type(board) is not Board:
        require_type("board", board, Board)
    return judge(board)
