"""Reading, checking and writing Portable Draughts Notation."""

from draughts_core.pdn._files import dumps, loads, read, validate, write
from draughts_core.pdn._game import Game
from draughts_core.pdn._model.diagnostics import Diagnostic, PdnError, Severity
from draughts_core.pdn._model.node import Node

__all__ = [
    "Diagnostic",
    "Game",
    "Node",
    "PdnError",
    "Severity",
    "dumps",
    "loads",
    "read",
    "validate",
    "write",
]
