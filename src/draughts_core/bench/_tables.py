"""The perft tables that ship with the package, and how they are checked and timed."""

import functools
import json
import math
import time
from importlib import resources
from typing import Any, NamedTuple

from attrs import astuple, evolve, frozen

from draughts_core._api.backend import backend
from draughts_core._api.perft import code_path, perft
from draughts_core._base.public import exported_from
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.options import CHANGING_PLAY, options_to_text
from draughts_core._core.rules import Rules, stored_rules
from draughts_core.bench._conventions import Counting
from draughts_core.bench._diagnosis import Bug, diagnose, locate
from draughts_core.bench._drivers import (
    CounterError,
    OutOfTimeError,
    TimedCounter,
    require_time,
)
from draughts_core.bench._mutations import under

#: The source of counts that no table holds.
OUR_OWN = "draughts_core"
#: About how many times as long a count takes for each ply more.
BRANCHING = 8

_DECIDE_COUNTS = (CHANGING_PLAY - {"giveaway"}) | {"merge_routes"}
_DEEPEST = 30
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
    counts, seconds = [perft(start, 1)], 0.0
    while len(counts) < (settings.depth or _DEEPEST) and counts[-1]:
        if not settings.depth and counts[-1] > (deep if settings.deep else quick) // BRANCHING:
            break
        started = time.monotonic()
        # Each count is made again for its time, so most of the time must be left for that.
        if started + 4 * BRANCHING * seconds > settings.deadline:
            break
        counts.append(perft(start, len(counts) + 1))
        seconds = time.monotonic() - started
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
    #: When the time is up, by ``time.monotonic()``.
    deadline: float = math.inf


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


class Rival(NamedTuple):
    """Somebody's counter, and the way in which it counts."""

    counter: TimedCounter
    counting: Counting

    def leaves(self, fen: str, depth: int) -> int:
        """Return its leaves."""
        return self.counter.timed(fen, depth)[0]


class TableRun(NamedTuple):
    """How one table went."""

    #: None if the time was up before its first count.
    row: Row | None
    #: What lies behind the row's fault, if that is the rival's.
    fault: Bug | CounterError | None = None
    out_of_time: bool = False


def run_table(
    table: Table, settings: RunSettings, rival: Rival | None = None, saved_depth: int | None = None
) -> TableRun:
    """Count to each depth in turn, ours and theirs side by side."""
    too_slow = 4.0 if settings.deep else 0.2  # seconds of theirs, after which no more is asked
    deepest = target_depth(table, settings)
    if saved_depth and not settings.depth:  # times compare best at the same depth
        deepest, too_slow = min(deepest, saved_depth), 10 * too_slow
    run = TableRun(None)
    try:
        for depth in range(1, deepest + 1):
            # Our own count cannot be stopped, so it is begun only if it should end in time.
            row = run.row
            ours = row.seconds * table.counts[depth - 1] / max(row.leaves, 1) if row else 0
            require_time(settings.deadline - ours)
            run = _measure(table, depth, settings, rival)
            assert run.row
            if run.row.fault or (not settings.depth and (run.row.their_seconds or 0) > too_slow):
                break
        for _ in range(1, settings.repeat):
            if (row := run.row) and not row.fault:
                require_time(settings.deadline - row.seconds)
                run = _faster(row, _measure(table, row.depth, settings, rival))
    except OutOfTimeError:
        return run._replace(out_of_time=True)
    return run


def _faster(row: Row, again: TableRun) -> TableRun:
    assert again.row
    ours, theirs = again.row.seconds, again.row.their_seconds
    theirs = theirs and min(theirs, row.their_seconds or 0)
    return again._replace(
        row=again.row._replace(seconds=min(ours, row.seconds), their_seconds=theirs)
    )


def _measure(table: Table, depth: int, settings: RunSettings, rival: Rival | None) -> TableRun:
    board, rules = table.board, table.board.rules
    if rival and rival.counting.rules.merge_routes != rules.merge_routes:
        rules = rules.with_options(merge_routes=not rules.merge_routes)
        board = under(rules, board)
    started = time.perf_counter()
    leaves = perft(board, depth, jobs=settings.jobs, hash_mb=settings.hash_mb)
    seconds = time.perf_counter() - started
    # For the other way to count routes, only our own counts are known.
    expected = table.counts[depth - 1] if board is table.board else leaves
    path = code_path(rules)
    row = Row(
        label_of(rules), table.name, rules.merge_routes, path, depth, expected, leaves, seconds
    )
    if leaves != expected:
        fault = f"draughts_core counts {leaves:,}; the table has {expected:,}."
        return TableRun(row._replace(fault=fault))
    return _ask_rival(rival, board, row, settings.deadline) if rival else TableRun(row)


def _ask_rival(rival: Rival, board: Board, row: Row, deadline: float) -> TableRun:
    try:
        found, seconds = rival.counter.timed(board.fen(), row.depth)
    except OutOfTimeError:
        raise
    except CounterError as error:
        return TableRun(row._replace(fault=str(error)), error)
    row, ours = row._replace(their_leaves=found, their_seconds=seconds), rival.counting
    if found != row.expected and ours.every_landing:  # slow, so only where it makes a difference
        row = row._replace(expected=ours.perft(board, row.depth, deadline))
    if found == row.expected:
        return TableRun(row)
    bug = Bug(board, (), row.depth, row.expected, found)
    lines = [f"The generator counts {found:,}; the table has {row.expected:,}."]
    try:
        if nearest := locate(rival.leaves, ours, board, row.depth, deadline):
            bug = diagnose(rival.leaves, ours, nearest, deadline)
            is_same = bug.board.position == nearest.board.position
            lines.append(str(evolve(nearest, cause=bug.cause) if is_same else nearest))
            lines += [] if is_same else [f"\nShrunk:\n{bug}"]
        else:
            lines.append("Asked again it was right, so its counts vary.")
    except CounterError as error:
        lines.append(f"The search for the place has ended: {error}")
    return TableRun(row._replace(fault="\n".join(lines)), bug)
