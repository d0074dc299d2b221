"""The perft tables that ship with the package, and counting through them depth by depth."""

import contextlib
import functools
import json
import time
from importlib import resources
from itertools import islice
from typing import Any, NamedTuple

from attrs import astuple, evolve, frozen

from draughts_core import RULE_SETS, Board, DraughtsError, Rules, backend, perft
from draughts_core._base.public import exported_from
from draughts_core._base.wording import listed, quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.options import CHANGING_PLAY, options_to_text
from draughts_core._core.rules import stored_rules
from draughts_core.bench._check_counts import BRANCHING, Bug, CountQuery, our_counts
from draughts_core.bench._conventions import Convention
from draughts_core.bench._drivers import (
    CommandDriver,
    Deadline,
    Driver,
    NoAnswerError,
    OutOfTimeError,
)
from draughts_core.bench._mutations import with_rules

#: The source of counts that no table holds.
OUR_OWN = "draughts_core"

_DECIDE_COUNTS = (CHANGING_PLAY - {"giveaway"}) | {"merge_routes"}
_DEEPEST = 30
_MAX_LEAVES = {"c": 30_000_000, "python": 30_000}
_MAX_LEAVES_DEEP = {"c": 2_000_000_000, "python": 1_500_000}
_NEGLIGIBLE_SECONDS = 0.02
_STARTUP_NOISE = 0.05  # of a command's start-up time


@exported_from("draughts_core.bench")
@frozen
class Table:
    """The known counts from one position.

    Attributes:
        name: The position's name, such as ``start``. Each rule set has its own.
        board: The position. Its rules say whether capture routes are merged.
        counts: The leaves at depth 1, 2, 3 and so on.
        source: Where the counts come from.
        published: False for counts that two programs agreed on, but that nobody has published.
    """

    name: str
    board: Board
    counts: tuple[int, ...]
    source: str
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


def label_of(rules: Rules) -> str:
    """Name a rule set as ``--rules`` would, but for how it counts routes."""
    options = {k: v for k, v in compiled(rules).house_rules.items() if k != "merge_routes"}
    return ",".join(filter(None, [compiled(rules).base, options_to_text(options)]))


def find_tables(
    rules: Rules | None, name: str | None, depth: int | None, deep: bool, deadline: Deadline
) -> list[Table]:
    """Return the tables of a rule set or of all, each with the counts that a run should reach."""
    most = (_MAX_LEAVES_DEEP if deep else _MAX_LEAVES)[backend()]
    if rules and label_of(rules) not in RULE_SETS:
        found = _tables_for_own_rules(rules) or [_counted_by_us(rules, depth, most, deadline)]
    else:
        found = [t for t in tables() if not rules or label_of(t.board.rules) == label_of(rules)]
    named = [table for table in found if name in (None, table.name)]
    if not named:
        names = listed(dict.fromkeys(table.name for table in found))
        raise DraughtsError(f"there is no table {quoted(name)} here; there are {names}")
    return [evolve(t, counts=t.counts[: depth or sum(n <= most for n in t.counts)]) for t in named]


def _tables_for_own_rules(rules: Rules) -> list[Table]:
    """Return the tables of any rule set whose pieces go the same way."""
    found: dict[str, Table] = {}
    for table in (*tables(), *_tables_in("variant_tables.json")):
        known = table.board.rules
        same_board = compiled(known).geometry is compiled(rules).geometry
        if same_board and all(getattr(known, n) == getattr(rules, n) for n in _DECIDE_COUNTS):
            found.setdefault(table.name, evolve(table, board=with_rules(rules, table.board)))
    return list(found.values())


def _counted_by_us(rules: Rules, depth: int | None, most: int, deadline: Deadline) -> Table:
    start, counts = Board(rules), []
    # Each count is made again for its time, so most of the time must be left for that.
    with contextlib.suppress(OutOfTimeError):
        for leaves in islice(our_counts(start, deadline.share(0.25)), depth or _DEEPEST):
            counts.append(leaves)
            if not leaves or (not depth and leaves > most // BRANCHING):
                break
    return Table("start", start, tuple(counts), OUR_OWN, published=False)


def one_for_each_position(found: list[Table], merge_routes: bool) -> list[Table]:
    """Choose one table of each name, if possible one that counts routes in the given way."""
    chosen: dict[str, Table] = {}
    for table in found:
        if table.name not in chosen or table.board.rules.merge_routes == merge_routes:
            chosen[table.name] = table
    return list(chosen.values())


class OurDriver(Driver):
    """This library's perft, asked as any other generator is."""

    def __init__(self, jobs: int, hash_mb: int) -> None:
        super().__init__()
        self._perft = functools.partial(perft, jobs=jobs, hash_mb=hash_mb)

    def _exchange(self, query: Any) -> tuple[Any, float]:
        started = time.perf_counter()
        leaves = self._perft(query.board, query.depth)
        return leaves, time.perf_counter() - started


class TableRun(NamedTuple):
    """How one generator did on one table."""

    driver: Driver
    table: Table
    #: The table's position, under the rules of the generator's convention.
    board: Board
    #: Its right counts, from depth 1 up.
    leaves: list[int]
    #: The wrong count or the failure that came after those.
    fault: Bug | NoAnswerError | None = None
    is_out_of_time: bool = False

    def total_seconds(self, depth: int) -> float:
        """Return the fastest time from question to answer."""
        return self.driver.seconds[CountQuery(self.board, depth)]

    def seconds(self, depth: int) -> float:
        """Return the time of a count. For a command, that of depth 1 is taken off as start-up."""
        startup = self.total_seconds(1) if isinstance(self.driver, CommandDriver) else 0
        return max(self.total_seconds(depth) - startup, _STARTUP_NOISE * startup)


def count_table(
    driver: Driver, table: Table, convention: Convention, deadline: Deadline, slow: float
) -> TableRun:
    """Check each depth in turn, until one takes ``slow`` seconds or would pass a deadline."""
    is_published = table.board.rules.merge_routes == convention.merges_routes
    run = TableRun(driver, table, convention.board(table.board), [])
    seconds = 0.0
    try:
        driver.ask(CountQuery(run.board, 1))  # so that no time holds a pipe's start
        for depth, expected in enumerate(table.counts, start=1):
            # A function in this process cannot be stopped, so it must look like ending in time.
            estimate = seconds * expected / max(run.leaves[-1], 1) if run.leaves else 0
            if estimate > max(deadline.seconds_left(), _NEGLIGIBLE_SECONDS):
                return run._replace(is_out_of_time=True)
            found = driver.ask(CountQuery(run.board, depth))
            # Counting every landing square is slow, so it is done only where it makes a difference.
            if not is_published or (found != expected and convention is Convention.EVERY_LANDING):
                expected = convention.perft(run.board, depth, driver.deadline)
            if found != expected:
                return run._replace(fault=Bug(run.board, (), depth, expected, found))
            run.leaves.append(found)
            seconds = run.seconds(depth)
            if seconds > slow:
                break
    except OutOfTimeError:
        return run._replace(is_out_of_time=True)
    except NoAnswerError as error:
        return run._replace(fault=error)
    return run
