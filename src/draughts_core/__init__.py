"""The rules of American checkers and sixteen other draughts games: immutable, exact and fast."""

import importlib
from typing import TYPE_CHECKING

from draughts_core._api.backend import apply, backend, legal_moves, outcome
from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board, Position
from draughts_core._core.errors import FenError, IllegalMoveError, NotationError, Refusal
from draughts_core._core.move import Move
from draughts_core._core.options import Landing, Lines, Priority, Progress
from draughts_core._core.outcome import Outcome, Termination
from draughts_core._core.pieces import Color, Piece
from draughts_core._core.rules import Rules
from draughts_core._core.variants import (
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

__version__ = "2.0.0"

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
    "Landing",
    "Lines",
    "LiveGame",
    "Move",
    "NotationError",
    "Outcome",
    "Piece",
    "Position",
    "Priority",
    "Progress",
    "Refusal",
    "Rules",
    "Termination",
    "apply",
    "backend",
    "divide",
    "find_move",
    "format_move",
    "is_legal",
    "legal_moves",
    "must_capture",
    "next_squares",
    "outcome",
    "parse_move",
    "perft",
]

# What playing a game does not need loads when it is first used.
_HOME_OF = {
    **dict.fromkeys(("divide", "perft"), "_api.perft"),
    **dict.fromkeys(("find_move", "format_move", "parse_move"), "_api.moves"),
    **dict.fromkeys(("is_legal", "must_capture", "next_squares"), "_api.moves"),
    "AmbiguousMoveError": "_core.move_text",
    "LiveGame": "_live_game",
}
_MODULES = ("pdn", "svg", "bench", "coach", "endgames", "engines", "four_in_a_row")
_MODULES_WITH_EXTRAS = ("ml", "strategies")  # unlisted, as some tools load all that dir() names

if TYPE_CHECKING:
    from draughts_core import bench as bench
    from draughts_core import coach as coach
    from draughts_core import endgames as endgames
    from draughts_core import engines as engines
    from draughts_core import four_in_a_row as four_in_a_row
    from draughts_core import ml as ml
    from draughts_core import pdn as pdn
    from draughts_core import strategies as strategies
    from draughts_core import svg as svg
    from draughts_core._api.moves import (
        find_move,
        format_move,
        is_legal,
        must_capture,
        next_squares,
        parse_move,
    )
    from draughts_core._api.perft import divide, perft
    from draughts_core._core.move_text import AmbiguousMoveError
    from draughts_core._live_game import LiveGame
else:

    def __getattr__(name: str) -> object:
        if name in _MODULES or name in _MODULES_WITH_EXTRAS:
            return importlib.import_module(f"{__name__}.{name}")
        if name in _HOME_OF:
            home = importlib.import_module(f"{__name__}.{_HOME_OF[name]}")
            return globals().setdefault(name, getattr(home, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, *_MODULES})
