"""The rules of American checkers and sixteen other draughts games: immutable, exact and fast."""

from draughts_core._api.backend import apply, backend, legal_moves, outcome
from draughts_core._api.perft import divide, perft
from draughts_core._api.referee import (
    find_move,
    format_move,
    must_capture,
    next_squares,
    parse_move,
)
from draughts_core._base.errors import DraughtsError
from draughts_core._core.board.board import Board
from draughts_core._core.board.position import Position
from draughts_core._core.errors import FenError, IllegalMoveError, NotationError, Refusal
from draughts_core._core.game.move import Move
from draughts_core._core.game.outcome import Outcome, Termination
from draughts_core._core.rules.catalogue import (
    ANTIDRAUGHTS,
    BRAZILIAN,
    BREAKTHROUGH,
    CANADIAN,
    CZECH,
    ENGLISH,
    FRISIAN,
    FRYSK,
    INTERNATIONAL,
    ITALIAN,
    POOL,
    PORTUGUESE,
    RULE_SETS,
    RUSSIAN,
    SPANISH,
    SPANTSIRETTI,
    THAI,
    TURKISH,
)
from draughts_core._core.rules.draws import Progress
from draughts_core._core.rules.pieces import Color, Piece
from draughts_core._core.rules.rule_set import Rules
from draughts_core._core.text.move_text import AmbiguousMoveError

__version__ = "1.0.0"

__all__ = [
    "ANTIDRAUGHTS",
    "BRAZILIAN",
    "BREAKTHROUGH",
    "CANADIAN",
    "CZECH",
    "ENGLISH",
    "FRISIAN",
    "FRYSK",
    "INTERNATIONAL",
    "ITALIAN",
    "POOL",
    "PORTUGUESE",
    "RULE_SETS",
    "RUSSIAN",
    "SPANISH",
    "SPANTSIRETTI",
    "THAI",
    "TURKISH",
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
