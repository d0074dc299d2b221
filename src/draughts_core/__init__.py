"""The rules of American checkers and six other draughts games: immutable, exact and fast."""

from draughts_core._core.board import Board, Position
from draughts_core._core.errors import (
    AmbiguousMoveError,
    DraughtsError,
    FenError,
    IllegalMoveError,
    NotationError,
    Refusal,
)
from draughts_core._core.move import Move
from draughts_core._core.outcome import Outcome, Termination
from draughts_core._core.pieces import Color, Piece
from draughts_core._core.rules import (
    BRAZILIAN,
    CZECH,
    ENGLISH,
    INTERNATIONAL,
    ITALIAN,
    POOL,
    RUSSIAN,
    Progress,
    Rules,
)
from draughts_core._kernel import apply, backend, legal_moves
from draughts_core._perft import divide, perft
from draughts_core._referee import (
    find_move,
    format_move,
    must_capture,
    next_squares,
    outcome,
    parse_move,
)

__version__ = "1.0.0"

__all__ = [
    "BRAZILIAN",
    "CZECH",
    "ENGLISH",
    "INTERNATIONAL",
    "ITALIAN",
    "POOL",
    "RUSSIAN",
    "AmbiguousMoveError",
    "Board",
    "Color",
    "DraughtsError",
    "FenError",
    "IllegalMoveError",
    "Move",
    "NotationError",
    "Outcome",
    "Piece",
    "Position",
    "Progress",
    "Refusal",
    "Rules",
    "Termination",
    "apply",
    "backend",
    "divide",
    "find_move",
    "format_move",
    "legal_moves",
    "must_capture",
    "next_squares",
    "outcome",
    "parse_move",
    "perft",
]
