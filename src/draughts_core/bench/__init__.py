"""Published perft counts, a check of move generators, and a search for their bugs."""

from draughts_core.bench._check_counts import check
from draughts_core.bench._check_moves import Fault, check_moves
from draughts_core.bench._diagnosis import Bug, find_bug
from draughts_core.bench._drivers import CounterError
from draughts_core.bench._tables import Table, tables

__all__ = ["Bug", "CounterError", "Fault", "Table", "check", "check_moves", "find_bug", "tables"]
