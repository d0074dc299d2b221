"""Published perft counts, a check of move generators, and a search for their bugs."""

from draughts_core.bench._check import check
from draughts_core.bench._counters import CounterError
from draughts_core.bench._diagnosis import Bug, find_bug
from draughts_core.bench._tables import Table, tables

__all__ = ["Bug", "CounterError", "Table", "check", "find_bug", "tables"]
