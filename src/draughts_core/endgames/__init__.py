"""Perfect play with few pieces, worked out from the rules."""

from draughts_core.endgames._builder import build
from draughts_core.endgames._files import TableError
from draughts_core.endgames._tables import Tables, Verdict, load

__all__ = ["TableError", "Tables", "Verdict", "build", "load"]
