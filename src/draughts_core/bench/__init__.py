"""Checking and timing move generators, and the published perft counts."""

from draughts_core.bench._check_counts import Bug, check, find_bug
from draughts_core.bench._check_moves import Fault, check_moves
from draughts_core.bench._drivers import CounterError, Program
from draughts_core.bench._reports import Failure, GeneratorReport, Report, TableResult, Verdict
from draughts_core.bench._run import Generator, run
from draughts_core.bench._tables import Table, tables

__all__ = [
    "Bug",
    "CounterError",
    "Failure",
    "Fault",
    "Generator",
    "GeneratorReport",
    "Program",
    "Report",
    "Table",
    "TableResult",
    "Verdict",
    "check",
    "check_moves",
    "find_bug",
    "run",
    "tables",
]
