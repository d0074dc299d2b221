"""Reading, checking and writing Portable Draughts Notation."""

from draughts_core.pdn._diagnostics import Diagnostic, PdnError, Severity, Suggestion
from draughts_core.pdn._game import Game
from draughts_core.pdn._io import dumps, loads, read, validate, write
from draughts_core.pdn._node import Node
from draughts_core.pdn._replay import Step
from draughts_core.pdn._search import find, unique
from draughts_core.pdn._statistics import NextMove, next_moves

__all__ = [
    "Diagnostic",
    "Game",
    "NextMove",
    "Node",
    "PdnError",
    "Severity",
    "Step",
    "Suggestion",
    "dumps",
    "find",
    "loads",
    "next_moves",
    "read",
    "unique",
    "validate",
    "write",
]
