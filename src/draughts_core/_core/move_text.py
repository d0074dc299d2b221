"""Moves as text: every form on the way in, PDN's form on the way out."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.public import exported
from draughts_core._base.wording import CAPTURE_SIGNS, DASHES, listed, quoted, shortened
from draughts_core._core.board import Board
from draughts_core._core.errors import NotationError, Refusal
from draughts_core._core.geometry import FILE, ROW, Notation
from draughts_core._core.move import Move
from draughts_core._core.movegen import result_of
from draughts_core._core.refusals import illegal, refuse, refuse_move
from draughts_core._core.routes import fitting_legal
from draughts_core._core.rules import Rules

#: A move itself, its text, or its path of squares.
AnyMove: TypeAlias = Move | str | Iterable[int]

_SIGN = rf"\s*+[{DASHES}{CAPTURE_SIGNS}]\s*+"
_NUMERIC = rf"[0-9]++(?:{_SIGN}[0-9]++)++"
_ALGEBRAIC = rf"{FILE}{ROW}?(?:(?:{_SIGN})?+{FILE}{ROW})++"
_SQUARE = rf"{FILE}{ROW}?|[0-9]+"


@exported
class AmbiguousMoveError(DraughtsError):
    """The text fits legal moves with different results.

    Attributes:
        candidates: The moves that it fits.
    """

    candidates: tuple[Move, ...]

    def __init__(self, message: str, candidates: tuple[Move, ...]) -> None:
        super().__init__(message)
        self.candidates = candidates

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.candidates)


class Written(NamedTuple):
    """What a move's text says before any position is consulted."""

    #: One path, or for shorthand such as ``cd4`` one from each square of the first file.
    paths: tuple[tuple[int, ...], ...]
    capture_sign: bool


def square_names(text: str) -> list[str]:
    """Return the squares in a move's text, spelled alike however they were typed."""
    return [name.lower().lstrip("0") or "0" for name in re.findall(_SQUARE, text)]


class _NoSuchSquareError(Exception):
    """Carries the name out of the cached reader, which must not keep a stranger's rules alive."""


def read_text(rules: Rules, text: str) -> Written:
    """Read the squares of a move. Raises :class:`NotationError`."""
    try:
        return _read_text(rules._notation, text)
    except _NoSuchSquareError as name:
        cause = f"the {rules._board_name} board has no square {shortened(str(name))}"
        raise NotationError(f"{quoted(text)} is not a move: {cause}") from None


@functools.lru_cache(maxsize=4096)
def _read_text(notation: Notation, text: str) -> Written:
    if not re.fullmatch(f"{_NUMERIC}|{_ALGEBRAIC}", text.strip()):
        example = "c3-d4" if notation.algebraic else "11-15 or 9x18x25"
        raise NotationError(f"{quoted(text)} is not a move; write one as in {example}")

    def squares_named(name: str) -> list[int]:
        square = notation.square_named(name)
        file = notation.files.get(name)
        on_file = [number for number, full in notation.coordinates.items() if full[0] == file]
        if square is None and not on_file:
            raise _NoSuchSquareError(name)
        return on_file if square is None else [square]

    origins, *others = map(squares_named, square_names(text))
    paths = tuple((origin, *(squares[0] for squares in others)) for origin in origins)
    return Written(paths, capture_sign=any(sign in text for sign in CAPTURE_SIGNS))


def moves_fitting(board: Board, written: Written, legal: Sequence[Move]) -> list[Move]:
    """Return the legal moves that a text can mean."""
    # The sign carries no meaning, but for choosing between a step and a capture.
    captures = [move for move in legal if move.captured] if written.capture_sign else []
    for moves in (captures, legal):
        if fits := [move for path in written.paths for move in fitting_legal(board, path, moves)]:
            return fits
    return []


def choose_move(board: Board, text: str, written: Written, legal: Sequence[Move]) -> Move:
    """Return the one legal move that a text means, or raise the error that says why not."""
    fits = moves_fitting(board, written, legal)
    if len(fits) == 1 or len(set(map(result_of, fits))) == 1:
        return fits[0]
    text = shortened(text.strip())
    if fits:
        raise AmbiguousMoveError(f"{text} is ambiguous: it fits {listed(fits)}", tuple(fits))
    if len(written.paths) == 1:
        raise refuse(board, text, written.paths[0], legal)
    own = {square for square, piece in board.pieces().items() if piece.color is board.turn}
    errors = [refuse(board, text, path, legal) for path in written.paths if path[0] in own]
    if not errors:
        raise illegal(
            board, text, Refusal.NO_PIECE, f"{board.turn} has no piece on that file", legal
        )
    far_fetched = (Refusal.UNREACHABLE, Refusal.MAN_MOVES_FORWARD)
    raise min(errors, key=lambda error: error.reason in far_fetched)


def read_move(board: Board, text: str, legal: Sequence[Move]) -> Move:
    """Return the legal move that a text means."""
    written = read_text(board.rules, text)
    return _whole_path(written, legal) or choose_move(board, text, written, legal)


def _whole_path(written: Written, legal: Sequence[Move]) -> Move | None:
    """Take the usual case: the whole path, as the generator names it."""
    if len(written.paths) == 1:
        path = written.paths[0]
        for move in legal:
            if move.path == path and (move.captured or not written.capture_sign):
                return move
    return None


def as_path(rules: Rules, path: Iterable[int]) -> tuple[int, ...]:
    """Check a user's squares."""
    return tuple(map(rules._geometry.as_square, path))


def read_path(board: Board, path: tuple[int, ...], legal: Sequence[Move]) -> Move:
    """Return the legal move along some squares."""
    for move in legal:
        if move.path == path:
            return move
    if len(path) < 2:
        raise NotationError("a move needs at least two squares")
    text = board.rules._notation.write(path, capture=False)
    return choose_move(board, text, Written((path,), capture_sign=False), legal)


def listed_as(move: Move, legal: Sequence[Move]) -> Move | None:
    """Return the legal move that equals one, which may be written in another notation."""
    path = move.path
    for each in legal:
        if each is move or (each.path == path and each == move):  # == alone is slow
            return each
    return None


def means_one_move(board: Board, written: Written, legal: Sequence[Move]) -> bool:
    """Tell whether :func:`read_move` would succeed, with no search for a reason."""
    paths = written.paths
    origin, end = paths[0][0], paths[0][-1]
    for move in legal:
        if move.path[-1] == end and (move.path[0] == origin or len(paths) > 1):
            if _whole_path(written, legal):
                return True
            return len(set(map(result_of, moves_fitting(board, written, legal)))) == 1
    return False


def read_any(board: Board, move: AnyMove, legal: Sequence[Move]) -> Move:
    """Return the legal move that a user gave, in whichever form."""
    if isinstance(move, str):
        return read_move(board, move, legal)
    if isinstance(move, Move):
        if (found := listed_as(move, legal)) is None:
            raise refuse_move(board, move, legal)
        return found
    return read_path(board, given_path(board.rules, move), legal)


def given_path(rules: Rules, move: Iterable[int]) -> tuple[int, ...]:
    """Check a move that is neither a :class:`Move` nor text."""
    # These can be iterated too, but are not squares in an order.
    if type(move) not in (tuple, list) and (
        not isinstance(move, Iterable) or isinstance(move, bytes | bytearray | Set | Mapping)
    ):
        raise TypeError(f"move must be Move, str or a path of squares, not {type(move).__name__}")
    return as_path(rules, move)


def write_move(move: Move, legal: Sequence[Move], notation: Notation) -> str:
    """Write the two ends, or the whole path where another legal move has the same ends."""
    path = move.path
    if len(path) > 2 and sum(m.path[0] == path[0] and m.path[-1] == path[-1] for m in legal) == 1:
        path = path[0], path[-1]
    return notation.write(path, capture=bool(move.captured))
