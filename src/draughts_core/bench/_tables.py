"""The perft tables that ship with the package, and how they are checked and timed."""

import functools
import json
import time
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from attrs import astuple, evolve, frozen

from draughts_core._api.backend import backend
from draughts_core._api.perft import code_path, perft
from draughts_core._base.errors import DraughtsError, require_version
from draughts_core._base.public import exported_from
from draughts_core._base.wording import printable
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.options import CHANGING_PLAY, options_to_text
from draughts_core._core.rules import Rules, stored_rules
from draughts_core.bench._counters import CounterError, CountFunction, TimedCounter
from draughts_core.bench._diagnosis import diagnose, find_bug
from draughts_core.bench._misreadings import under

RUN_VERSION = 1
#: The source of counts that no table holds.
OUR_OWN = "draughts_core"

_DECIDE_COUNTS = (CHANGING_PLAY - {"giveaway"}) | {"merge_routes"}
_DEEPEST, _BRANCHING = 30, 8
_MAX_LEAVES = {"c": (30_000_000, 2_000_000_000), "python": (30_000, 1_500_000)}  # quick, deep


@exported_from("draughts_core.bench")
@frozen
class Table:
    """The known counts from one position."""

    #: The position's name, such as ``start``. Each rule set has its own.
    name: str
    #: The position. Its rules say whether capture routes are merged.
    board: Board
    #: The leaves at depth 1, 2, 3 and so on.
    counts: tuple[int, ...]
    #: Where the counts come from.
    source: str
    #: False for counts that two programs agreed on, but that nobody has published.
    published: bool = True

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, astuple(self, recurse=False)


@functools.cache
def tables() -> tuple[Table, ...]:
    """Return every table, for every rule set."""
    return _tables_in("tables.json")


def _tables_in(name: str) -> tuple[Table, ...]:
    text = (resources.files("draughts_core.bench") / name).read_text(encoding="utf-8")
    return tuple(map(_table, json.loads(text)))


def _table(row: dict[str, Any]) -> Table:
    options = row.get("options", {}) | {"merge_routes": row["merge_routes"]}
    board = Board.from_fen(row["fen"], rules=stored_rules(row["rules"], options))
    return Table(row["name"], board, tuple(row["counts"]), row["source"], row["published"])


def tables_for(rules: Rules, settings: "RunSettings") -> list[Table]:
    """Return the tables of any rule set whose pieces go the same way, or else our own counts."""
    found: list[Table] = []
    for table in (*tables(), *_tables_in("variant_tables.json")):
        known = table.board.rules
        same_board = compiled(known).geometry is compiled(rules).geometry
        same_moves = all(getattr(known, name) == getattr(rules, name) for name in _DECIDE_COUNTS)
        if same_board and same_moves and table.name not in (each.name for each in found):
            found.append(evolve(table, board=under(rules, table.board)))
    return found or [_counted_by_us(Board(rules), settings)]


def _counted_by_us(start: Board, settings: "RunSettings") -> Table:
    quick, deep = _MAX_LEAVES[backend()]
    counts = [perft(start, 1)]
    while len(counts) < (settings.depth or _DEEPEST) and counts[-1]:
        if not settings.depth and counts[-1] > (deep if settings.deep else quick) // _BRANCHING:
            break
        counts.append(perft(start, len(counts) + 1))
    return Table("start", start, tuple(counts), OUR_OWN, published=False)


def label_of(rules: Rules) -> str:
    """Name a rule set as ``--rules`` would, but for how it counts routes."""
    options = {k: v for k, v in compiled(rules).house_rules.items() if k != "merge_routes"}
    return ",".join(filter(None, [compiled(rules).base, options_to_text(options)]))


class RunSettings(NamedTuple):
    """How the tables are to be run."""

    deep: bool
    depth: int | None
    jobs: int
    hash_mb: int
    repeat: int


class Row(NamedTuple):
    """The deepest count of one table, or its first wrong one. The names are those of the JSON."""

    rules: str
    table: str
    merge_routes: bool
    code_path: str
    depth: int
    expected: int
    leaves: int
    seconds: float
    their_leaves: int | None = None
    their_seconds: float | None = None
    #: What went wrong, in words.
    fault: str | None = None

    @property
    def key(self) -> tuple[object, ...]:
        """What must be equal for two times to be compared."""
        return self.rules, self.table, self.merge_routes, self.depth


def target_depth(table: Table, settings: RunSettings) -> int:
    """Return the depth that a table is run to, unless a slow generator cuts it short."""
    quick, deep = _MAX_LEAVES[backend()]
    most = deep if settings.deep else quick
    return min(settings.depth or sum(count <= most for count in table.counts), len(table.counts))


def recounted(table: Table, settings: RunSettings, *, merge_routes: bool) -> Table:
    """Return a table's position with our own counts for the other way to count routes."""
    board = under(table.board.rules.with_options(merge_routes=merge_routes), table.board)
    counts = tuple(perft(board, depth + 1) for depth in range(target_depth(table, settings)))
    return Table(table.name, board, counts, OUR_OWN, published=False)


def run_table(table: Table, settings: RunSettings, other: TimedCounter | None) -> Row:
    """Count to each depth in turn, ours and theirs side by side."""
    too_slow = 4.0 if settings.deep else 0.2  # seconds of theirs, after which no more is asked
    for depth in range(1, target_depth(table, settings) + 1):
        row = _measure(table, depth, settings, other)
        slow = settings.depth is None and (row.their_seconds or 0) > too_slow
        if row.fault or slow:
            break
    for _ in range(1, settings.repeat):
        if not row.fault:
            again = _measure(table, row.depth, settings, other)
            theirs = again.their_seconds and min(again.their_seconds, row.their_seconds or 0)
            row = again._replace(seconds=min(again.seconds, row.seconds), their_seconds=theirs)
    return row


def _measure(table: Table, depth: int, settings: RunSettings, other: TimedCounter | None) -> Row:
    board, rules, expected = table.board, table.board.rules, table.counts[depth - 1]
    started = time.perf_counter()
    leaves = perft(board, depth, jobs=settings.jobs, hash_mb=settings.hash_mb)
    seconds = time.perf_counter() - started
    path = code_path(rules)
    row = Row(
        label_of(rules), table.name, rules.merge_routes, path, depth, expected, leaves, seconds
    )
    if leaves != expected:
        return row._replace(fault=f"draughts_core counts {leaves:,}; the table has {expected:,}.")
    if other is None:
        return row
    fault = []
    try:
        their_leaves, their_seconds = other.timed(board.fen(), depth)
        row = row._replace(their_leaves=their_leaves, their_seconds=their_seconds)
        if their_leaves != expected:
            fault.append(f"The generator counts {their_leaves:,}; the table has {expected:,}.")
            fault += _locate_fault(lambda fen, plies: other.timed(fen, plies)[0], board, depth)
    except CounterError as error:
        fault.append(str(error))
    return row._replace(fault="\n".join(fault) or None)


def _locate_fault(counter: CountFunction, board: Board, depth: int) -> Iterator[str]:
    bug = find_bug(counter, board, depth)
    yield str(bug or "Asked again it was right, so its counts vary.")
    if bug:
        small = diagnose(counter, bug.board, bug.depth, bug.found)
        yield f"Likely cause: {small.cause}." if small.board == bug.board else f"\nShrunk:\n{small}"


def saved_seconds(path: Path, settings: RunSettings) -> dict[tuple[object, ...], float]:
    """Read the times of a run that ``--json`` saved, if this run can be compared with it."""
    name = printable(str(path))
    try:
        run = json.loads(path.read_bytes())
        require_version(f"run in {name}", run["version"], RUN_VERSION)
        hashed = bool(run["hash_mb"])
        rows = [Row(**{field: row[field] for field in Row._fields}) for row in run["results"]]
        times = {row.key: float(row.seconds) for row in rows if not row.fault}
    except DraughtsError:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise DraughtsError(f"{name} is no run that bench --json saved") from None
    if hashed != bool(settings.hash_mb):
        raise DraughtsError(
            f"the run in {name} had {'a' if hashed else 'no'} hash table, unlike this one, "
            "so their rates cannot be compared"
        )
    return times
