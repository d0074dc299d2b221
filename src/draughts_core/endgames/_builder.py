"""Building the tables that a folder lacks."""

import contextlib
import graphlib
import itertools
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias

from draughts_core import ENGLISH, DraughtsError, Rules
from draughts_core._api.backend import engine_for
from draughts_core._base.errors import as_int, require_type
from draughts_core._base.threads import ThreadPool
from draughts_core._base.wording import counted, in_bytes
from draughts_core.endgames._files import (
    DamagedError,
    Table,
    TableError,
    TableFile,
    path_of,
    require_rules,
    size_of,
    table_paths,
    write_table,
)
from draughts_core.endgames._index import (
    MAX_PIECES,
    Material,
    balances,
    either_way,
    entries,
    has_instant_draws,
    needed_by,
    rules_of_tables,
)
from draughts_core.endgames._solver import solve_into
from draughts_core.endgames._tables import Tables, load

_MAX_JOBS = 1024
_BYTES_OF_PYTHON = 30_000_000
_SECONDS_BETWEEN_REPORTS = 0.2

_Values: TypeAlias = dict[Material, bytes]

#: Told the work that is done, and the work in all.
OnProgress: TypeAlias = Callable[[int, int], object]


def build(
    folder: str | os.PathLike[str],
    *,
    rules: Rules = ENGLISH,
    pieces: int,
    jobs: int | None = None,
    on_progress: OnProgress | None = None,
) -> Tables:
    """Solve every position with up to some number of pieces, and return the tables.

    Valid files in the folder are kept, so a build goes on where it stopped, and mends damage.

    :param jobs: the number of threads. By default there is one for each core. With 1,
        all is done in the caller's thread.
    :param on_progress: is told the work that is done, and the work in all.
    """
    require_type("rules", rules, Rules)
    return Builder(folder, rules, pieces, jobs).run(on_progress)


class _Table(NamedTuple):
    """One file to build."""

    balance: Material
    with_draws: bool


class Builder:
    """What is left to do in a folder, and what that needs."""

    def __init__(
        self, folder: str | os.PathLike[str], rules: Rules | None, pieces: int, jobs: int | None
    ) -> None:
        """With no rules, it goes on with those of any tables in the folder, or else English."""
        self._folder = Path(folder)
        self._rules = rules_of_tables(rules or _rules_in(self._folder))
        pieces = as_int("pieces", pieces, 2, MAX_PIECES)
        jobs = as_int("jobs", _cores() if jobs is None else jobs, 1, _MAX_JOBS)
        self.jobs = jobs if engine_for(self._rules) else 1  # Python's threads would only take turns
        wanted = [
            [_Table(balance, with_draws) for balance in balances(self._rules, count)]
            for count in range(2, pieces + 1)
            for with_draws in sorted({False, has_instant_draws(self._rules)})
        ]
        valid = self._valid_files({path_of(self._folder, *t) for level in wanted for t in level})
        self._levels = [[each for each in level if each not in valid] for level in wanted]
        left = itertools.chain(*self._levels)
        self._size_of = {each: self._entries(either_way(each.balance)) for each in left}
        self._done: dict[_Table, int] = {}
        self._stopped = threading.Event()
        self._on_progress: OnProgress | None = None
        self._next_report = 0.0

    @property
    def files(self) -> int:
        """The number of files to write."""
        return len(self._size_of)

    @property
    def disk(self) -> int:
        """Their bytes, unless some ending lasts over 254 plies."""
        return sum(map(size_of, self._size_of.values()))

    @property
    def memory(self) -> int:
        """About the most bytes that are in use at once."""
        bytes_each = 4 if engine_for(self._rules) else 500
        needs = [
            size * bytes_each + 2 * self._entries(needed_by(self._rules, each.balance))
            for each, size in self._size_of.items()
        ]
        return _BYTES_OF_PYTHON + sum(sorted(needs)[-self.jobs :])

    def plan(self) -> str:
        """Say what is left to build, and what that needs."""
        files, cores = counted(self.files, "file"), counted(self.jobs, "core")
        needs = f"{in_bytes(self.disk)} of disk, and about {in_bytes(self.memory)} of memory"
        return f"{files} to build: {needs} on {cores}."

    def run(self, on_progress: OnProgress | None) -> Tables:
        """Do the work. Files are written here, where a signal can clear a draft away."""
        self._require_room()
        self._folder.mkdir(parents=True, exist_ok=True)

        self._on_progress = on_progress
        self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        try:
            with ThreadPool(self.jobs, self._solve, self._stopped.set) as pool:
                for level in self._levels:
                    self._run_level(pool, level)
        except MemoryError:
            raise DraughtsError(f"{in_bytes(self.memory)} is more memory than there is") from None
        return load(self._folder)

    def _report(self) -> None:
        self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        if self._on_progress:
            self._on_progress(sum(list(self._done.values())), 2 * sum(self._size_of.values()))

    def _report_if_due(self) -> None:
        if time.monotonic() >= self._next_report:
            self._report()

    def _run_level(self, pool: ThreadPool[_Table, _Values], level: list[_Table]) -> None:
        order: graphlib.TopologicalSorter[_Table] = graphlib.TopologicalSorter()
        for table in level:
            needed = {either_way(each)[0] for each in needed_by(self._rules, table.balance)}
            order.add(table, *(other for other in level if other.balance in needed))
        order.prepare()
        ready: list[_Table] = []
        while order.is_active():
            ready += order.get_ready()
            while ready and pool.pending < self.jobs:  # values that wait to be saved take memory
                pool.submit([ready.pop(0)])
            table, values = next(pool.results(self._report_if_due))
            write_table(path_of(self._folder, *table), self._rules, table.balance, values.values())
            self._done[table] = 2 * self._size_of[table]
            del values
            order.done(table)
            self._report()

    def _solve(self, table: _Table) -> _Values:
        rules, (balance, with_draws) = self._rules, table
        solved = {
            material: TableFile(path_of(self._folder, material, with_draws)).values(material)
            for material in needed_by(rules, balance)
        }
        values: _Values = {}
        for work in solve_into(values, Table(rules, balance, with_draws), solved):
            self._done[table] = work
            if self.jobs == 1:  # the caller is told in its own thread
                self._report_if_due()
            if self._stopped.is_set():
                break
        return values

    def _valid_files(self, wanted: set[Path]) -> set[_Table]:
        valid = set()
        for path in table_paths(self._folder) if self._folder.exists() else ():
            try:
                file = TableFile(path)
                require_rules(file, self._rules)
                if path in wanted:
                    for material in file.sizes:
                        file.values(material)  # this checks each block
                valid.add(_Table(file.balance, file.has_instant_draws))
            except DamagedError as error:
                if path not in wanted:
                    raise TableError(
                        f"{error.fault}, and is not part of this build; remove it"
                    ) from None
                from draughts_core.pdn._save import holds_games

                if holds_games(path):
                    raise TableError(f"{path} holds games, and not a table; move it") from None
        return valid

    def _require_room(self) -> None:
        there = next(p for p in (self._folder, *self._folder.absolute().parents) if p.exists())
        limits = {"disk": (self.disk, shutil.disk_usage(there).free)}
        if sys.platform != "win32":
            with contextlib.suppress(ValueError, OSError):  # not every system tells
                memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
                limits["memory"] = self.memory, memory
        for name, (needed, at_hand) in limits.items():
            if needed > at_hand > -1:
                raise DraughtsError(
                    f"it takes {in_bytes(needed)} of {name}, and there is {in_bytes(at_hand)}"
                )

    def _entries(self, materials: Iterable[Material]) -> int:
        return sum(entries(self._rules, material) for material in materials)


def _rules_in(folder: Path) -> Rules:
    for path in table_paths(folder) if folder.is_dir() else ():
        with contextlib.suppress(DamagedError):
            return TableFile(path).rules
    return ENGLISH


def _cores() -> int:
    if sys.platform == "emscripten":  # it has no threads
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
