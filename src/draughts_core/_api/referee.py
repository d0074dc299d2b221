"""Questions about a board, answered from the chosen back end's legal moves."""

from collections.abc import Iterable

from draughts_core._api.backend import legal_moves
from draughts_core._base.checks import require_type
from draughts_core._core.board.board import Board
from draughts_core._core.errors import NotationError
from draughts_core._core.game.move import Move
from draughts_core._core.text.move_text import Written, choose_move, read_move, write_move
from draughts_core._core.text.refusals import refuse
from draughts_core._core.text.routes import begins_route, every_route


def must_capture(board: Board) -> bool:
    """Tell whether the side to move is obliged to jump."""
    moves = legal_moves(board)
    return board.rules.forced_capture and bool(moves and moves[0].captured)


def parse_move(board: Board, text: str) -> Move:
    """Return the legal move that a text means, in its short or its full form.

    Raises :class:`NotationError`, :class:`IllegalMoveError` or :class:`AmbiguousMoveError`.
    """
    legal = legal_moves(board)
    require_type("text", text, str)
    return read_move(board, text, legal)


def format_move(board: Board, move: Move) -> str:
    """Write a legal move as PDN does: its two ends, or its whole path if another shares them."""
    legal = legal_moves(board)
    require_type("move", move, Move)
    if move not in legal:
        raise refuse(board, str(move), move.path)
    return write_move(move, legal, board.rules._notation)


def next_squares(board: Board, path: Iterable[int] = ()) -> frozenset[int]:
    """Return the squares that may be clicked after those in ``path``.

    With no path these are the pieces that may move, and otherwise the squares where that piece
    may land next. The set is empty once the move is whole, and when no move begins that way:
    :func:`find_move` then returns the move, or says what is wrong.
    """
    legal = legal_moves(board)
    clicked = _squares(board, path)
    size = len(clicked)
    begun = [move for move in legal if move.path[:size] == clicked]
    if not begun and clicked:
        # The route may be one that was merged away, and a flying king has a choice of landings.
        routes = every_route(board, clicked[0], legal)
        begun = [move for move in routes if begins_route(board, clicked, move)]
    return frozenset(move.path[size] for move in begun if len(move.path) > size)


def find_move(board: Board, path: Iterable[int]) -> Move:
    """Return the legal move along some squares: :func:`parse_move` for clicks instead of text."""
    legal = legal_moves(board)
    clicked = _squares(board, path)
    if len(clicked) < 2:
        raise NotationError("a move needs at least two squares")
    text = board.rules._notation.write(clicked, capture=False)
    return choose_move(board, text, Written((clicked,), capture_sign=False), legal)


def _squares(board: Board, path: Iterable[int]) -> tuple[int, ...]:
    squares = tuple(path)
    for square in squares:
        board.rules._geometry.require_square(square)
    return squares
