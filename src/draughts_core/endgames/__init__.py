"""Perfect play with few pieces, worked out from the rules. The verdicts ignore the move limits."""

from draughts_core.endgames._solver import build
from draughts_core.endgames._tables import TableError, Tables, Verdict, load

__all__ = ["TableError", "Tables", "Verdict", "build", "load"]
