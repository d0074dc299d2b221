"""Questions about a board, answered from the chosen back end's legal moves."""

from collections.abc import Iterable

from draughts_core._api.backend import apply, legal_moves
from draughts_core._base.errors import DraughtsError, require_type, unboxed
from draughts_core._base.wording import quoted
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.errors import IllegalMoveError, Refusal
from draughts_core._core.move import Move
from draughts_core._core.move_text import (
    AmbiguousMoveError,
    Written,
    as_path,
    given_path,
    listed_as,
    means_one_move,
    read_move,
    read_path,
    read_text,
    write_move,
)
from draughts_core._core.pieces import Piece
from draughts_core._core.refusals import refuse_move, refuse_pick
from draughts_core._core.routes import is_king_along, moves_begun


def must_capture(board: Board) -> bool:
    """Tell whether the side to move is obliged to jump."""
    moves = legal_moves(board)
    return board.rules.forced_capture and bool(moves and moves[0].captured)


def is_legal(board: Board, move: Move | str | Iterable[int]) -> bool:
    """Tell whether :func:`apply` would take a :class:`Move`, its text or its path.

    Text that is no move, or that fits several, is not legal. Only a wrong type raises.
    """
    legal = legal_moves(board)
    if isinstance(move, Move):
        return listed_as(move, legal) is not None
    try:
        if isinstance(move, str):
            return means_one_move(board, read_text(board.rules, move), legal)
        path = given_path(board.rules, move)
    except DraughtsError:
        return False
    return len(path) > 1 and means_one_move(board, Written((path,), False), legal)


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
    if listed_as(move, legal) is None:
        raise refuse_move(board, move, legal)
    return write_move(move, legal, compiled(board.rules).notation)


def next_squares(board: Board, path: Iterable[int] = ()) -> frozenset[int]:
    """Return the squares that may be clicked after those in ``path``.

    With no path these are the pieces that may move, and otherwise the squares where that piece
    may land next. The set is empty once the move is whole, and when no move begins that way:
    :func:`find_move` then returns the move, or says what is wrong.
    """
    legal = legal_moves(board)
    clicked = as_clicks(path)
    if not all(click in compiled(board.rules).geometry.bit_of for click in clicked):
        return frozenset()
    size = len(clicked)
    begun = moves_begun(board, clicked, legal)
    return frozenset(move.path[size] for move in begun if len(move.path) > size)


def find_move(board: Board, path: Iterable[int]) -> Move:
    """Return the legal move along some squares: :func:`parse_move` for clicks instead of text."""
    legal = legal_moves(board)
    return read_path(board, as_path(board.rules, path), legal)


def as_clicks(path: Iterable[int]) -> tuple[int, ...]:
    """Check that a user's clicks are whole numbers. They may lie off the board."""
    clicks = tuple(map(unboxed, path))
    for click in clicks:
        require_type("a square", click, int)
    return clicks


def refusal_of(board: Board, path: tuple[int, ...]) -> IllegalMoveError | AmbiguousMoveError | None:
    """Return why some squares neither begin a legal move nor abridge just one."""
    legal = legal_moves(board)
    for click in path:
        if click not in compiled(board.rules).geometry.bit_of:
            return IllegalMoveError(
                f"{quoted(click)} is not a square of this board", Refusal.UNREACHABLE
            )
    if not path or moves_begun(board, path, legal):
        return None
    if len(path) == 1:
        return refuse_pick(board, path[0])
    try:
        read_path(board, path, legal)
    except (IllegalMoveError, AmbiguousMoveError) as error:
        return error
    return None


def pieces_along(board: Board, path: tuple[int, ...]) -> dict[int, Piece]:
    """Return the pieces after some squares that have no refusal."""
    pieces = board.pieces()
    if len(path) < 2:
        return pieces
    begun = moves_begun(board, path, legal_moves(board))
    if not begun or len(begun[0].path) == len(path):
        return apply(board, path).pieces()
    for square in begun[0].captured[: len(path) - 1]:
        del pieces[square]
    piece = pieces.pop(path[0])
    pieces[path[-1]] = Piece(piece.color, is_king_along(board, path))
    return dict(sorted(pieces.items()))
