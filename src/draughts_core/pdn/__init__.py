"""Reading, checking and writing Portable Draughts Notation."""

from typing import TYPE_CHECKING

from draughts_core._base.public import load_on_demand
from draughts_core.pdn._diagnostics import Diagnostic, PdnError, Severity, Suggestion
from draughts_core.pdn._game import Game
from draughts_core.pdn._io import dumps, loads, read, validate, write
from draughts_core.pdn._node import Node
from draughts_core.pdn._replay import Step

__all__ = [
    "Diagnostic",
    "Game",
    "NextMove",
    "Node",
    "PdnError",
    "PlayerRecord",
    "Severity",
    "Step",
    "Suggestion",
    "dumps",
    "find",
    "loads",
    "next_moves",
    "players",
    "read",
    "to_html",
    "unique",
    "validate",
    "write",
]

if TYPE_CHECKING:
    from draughts_core.pdn._archive._duplicates import unique
    from draughts_core.pdn._archive._page import to_html
    from draughts_core.pdn._archive._search import find
    from draughts_core.pdn._archive._statistics import NextMove, PlayerRecord, next_moves, players
else:
    __getattr__, __dir__ = load_on_demand(
        globals(),
        {
            "_archive._duplicates": ["unique"],
            "_archive._page": ["to_html"],
            "_archive._search": ["find"],
            "_archive._statistics": ["NextMove", "PlayerRecord", "next_moves", "players"],
        },
    )
