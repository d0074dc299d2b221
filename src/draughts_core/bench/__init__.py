"""Published perft counts, and a search for the bug in a generator that misses them."""

from draughts_core.bench._counters import CounterError
from draughts_core.bench._find_bug import Bug, find_bug
from draughts_core.bench._tables import Table, tables

__all__ = ["Bug", "CounterError", "Table", "find_bug", "tables"]
