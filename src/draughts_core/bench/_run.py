"""One run of any number of generators: each is checked in turn, and then all are timed alike."""

import contextlib
import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from attrs import evolve, field, frozen

from draughts_core import ENGLISH, Board, DraughtsError, Rules, apply, legal_moves, perft
from draughts_core._api.perft import MAX_DEPTH, OnProgress, code_path
from draughts_core._base import signals
from draughts_core._base.errors import as_bool, as_int, as_seconds, require_type
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted, listed, quoted
from draughts_core.bench._check_counts import Bug, BugSearch, CountCheck, CountQuery
from draughts_core.bench._check_moves import Fault, ListCheck, check_lists
from draughts_core.bench._conventions import (
    Convention,
    chosen_merging,
    conventions_for,
)
from draughts_core.bench._drivers import (
    PLACEHOLDER,
    Deadline,
    Driver,
    FunctionDriver,
    NoAnswerError,
    OutOfTimeError,
    Program,
    Source,
    open_driver,
    words_of,
)
from draughts_core.bench._move_lists import MovesQuery, Notation
from draughts_core.bench._reports import Failure, GeneratorReport, Report, TableResult, Verdict
from draughts_core.bench._saved_runs import SavedSpeeds, read_run
from draughts_core.bench._tables import (
    OUR_OWN,
    OurDriver,
    Table,
    TableRun,
    count_table,
    find_tables,
    label_of,
    one_for_each_position,
)

_SHARE_FOR_CHECKS = 0.9  # of a run's time; the rest is for timing
_SHARE_BEFORE_TABLES = 0.75  # of a generator's time, so that a slow one is timed too
_SLOW_SECONDS, _SLOW_SECONDS_DEEP = 0.2, 4.0  # for one count, after which a table goes no deeper
_TIMING_SECONDS, _MAX_ROUNDS = 0.25, 50  # work that is shorter is repeated
_MAX_OVERHEAD = 0.2  # of a time, for it to show the speed well
_MAX_REPEAT = 1_000_000


@exported_from("draughts_core.bench")
@frozen
class Generator:
    """A move generator for :func:`run`. It is checked in each form that it gives.

    Each of ``perft`` and ``moves`` is a function, a ``"module:name"`` or a :class:`Program`. A
    named function runs in a process of its own, where a crash or a hang cannot end the run.

    Attributes:
        name: What reports call it.
        perft: Its count, as ``perft(fen, depth)``.
        moves: Its move lists, as for :func:`check_moves`.
        from_start: Whether ``moves`` gets the moves played, in place of a position.
    """

    name: str
    perft: Source | None = field(default=None, kw_only=True)
    moves: Source | None = field(default=None, kw_only=True)
    from_start: bool = field(default=False, kw_only=True)

    def __attrs_post_init__(self) -> None:
        require_type("name", self.name, str)
        if not self.name.strip():
            raise DraughtsError("a generator's name is empty")
        if self.perft is None and self.moves is None:
            raise DraughtsError(f"the generator {quoted(self.name)} needs perft or moves")
        if as_bool("from_start", self.from_start) and self.moves is None:
            raise DraughtsError(f"from_start is for moves, and {quoted(self.name)} gives none")
        if isinstance(self.moves, Program) and self.moves.count_regex:
            raise DraughtsError("count_regex finds a count, and this program lists moves")
        _check_source("perft", self.perft, ["{fen}", "{depth}"])
        _check_source("moves", self.moves, ["{moves}" if self.from_start else "{fen}"])


def _check_source(keyword: str, source: object, placeholders: list[str]) -> None:
    if isinstance(source, Program):
        found = {each[0] for word in words_of(source) for each in PLACEHOLDER.finditer(word)}
        if source.pipe and found:
            raise DraughtsError(f"a pipe reads its questions as lines, and takes no {min(found)}")
        if not source.pipe and found != set(placeholders):
            raise DraughtsError(
                f"the command needs {' and '.join(placeholders)} and no other placeholder, "
                f"as in 'prog {' '.join(placeholders)}'"
            )
    elif source is not None and not callable(source):
        require_type(keyword, source, str, Program, FunctionType)


class _Settings(NamedTuple):
    rules: Rules
    #: The conventions that a generator may follow.
    allowed: list[Convention]
    boards: list[Board]
    tables: list[Table]
    #: False if one table was chosen, which leaves out our positions.
    is_whole: bool
    depth: int | None
    deep: bool
    repeat: int
    timeout: float
    fail_below: float | None


def run(
    *generators: Generator,
    rules: Rules | None = ENGLISH,
    seconds: float | None = None,
    merge_routes: bool | None = None,
    positions: Iterable[Board | str] = (),
    table: str | None = None,
    depth: int | None = None,
    deep: bool = False,
    repeat: int = 1,
    timeout: float = 60,
    jobs: int = 1,
    hash_mb: int = 0,
    compare: str | os.PathLike[str] | None = None,
    fail_below: float | None = None,
    progress: OnProgress | None = None,
) -> Report:
    """Check some generators, and time them beside this library's. With none, time ours alone.

    :param rules: the rule set. None runs ours on the tables of every rule set.
    :param seconds: the time for the whole run, which the generators share equally.
    :param merge_routes: the convention that they must follow. By default each may follow any
        one, unless ``rules`` has this as a house rule.
    :param positions: boards or FENs to check besides ours.
    :param table: the name of one table to run, with no conformance check.
    :param depth: the depth for the tables and for ``positions``.
    :param deep: whether to count for minutes instead of seconds.
    :param repeat: the least number of times that a count is timed. The fastest is kept.
    :param timeout: the seconds that a program or a named function has for each answer.
    :param jobs: the cores for this library's counts.
    :param hash_mb: the size of this library's hash table.
    :param compare: a JSON file of an earlier :meth:`Report.to_dict`.
    :param fail_below: the least speed, divided by the one in that file, that passes.
    :param progress: is told the steps that are done, and the steps in all.
    """
    limit = math.inf if seconds is None else as_seconds("seconds", seconds)
    deadline = Deadline(time.monotonic() + limit)
    require_type("rules", rules, Rules, type(None))
    require_type("table", table, str, type(None))
    depth = None if depth is None else as_int("depth", depth, 1, MAX_DEPTH)
    perft(Board(), 0, jobs=jobs, hash_mb=hash_mb)  # refuses bad values before any work
    if fail_below is not None and compare is None:
        raise DraughtsError("fail_below needs a saved run to compare with: give compare")
    played = rules or ENGLISH
    merging = chosen_merging(played) if merge_routes is None else merge_routes
    if merging is not None:
        played = played.with_options(merge_routes=merging)
    fens = [positions] if isinstance(positions, str | Board) else positions
    settings = _Settings(
        played,
        conventions_for(played, merging),
        [Board.from_fen(f.fen() if isinstance(f, Board) else f, rules=played) for f in fens],
        find_tables(played if rules or generators else None, table, depth, deep, deadline),
        table is None,
        depth,
        as_bool("deep", deep),
        as_int("repeat", repeat, 1, _MAX_REPEAT),
        as_seconds("timeout", timeout),
        None if fail_below is None else as_seconds("fail_below", fail_below),
    )
    ours, entries = _entries(generators, settings, compare, hashed=bool(hash_mb))
    ours.driver, progress = OurDriver(jobs, hash_mb), progress or (lambda _done, _total: None)
    if generators:
        _run_theirs(entries, ours, deadline, progress)
    else:
        _run_ours(ours, merging, deadline, progress)
    return Report(
        generators=tuple(entry.report() for entry in entries or [ours]),
        rules=label_of(played) if generators else None,
        jobs=int(jobs),
        hash_mb=int(hash_mb),
        is_compared=compare is not None,
    )


class _Entry:
    """What the run has found out so far about one generator, or about ours if that is None."""

    def __init__(
        self, generator: Generator | None, settings: _Settings, saved: SavedSpeeds
    ) -> None:
        self._generator, self.settings, self._saved = generator, settings, saved
        self.asked_for = "counts"
        if generator and generator.perft is None:
            self.asked_for = "games" if generator.from_start else "moves"
        self.faults: list[Bug | Fault | Failure] = []
        self.notes: list[str] = []
        self.is_cut_short = self._is_not_run = False
        #: The driver that is timed, if the generator can be.
        self.driver: Driver | None = None
        self.lists: ListCheck | None = None
        self._counts: CountCheck | None = None
        self.table_runs: list[TableRun] = []
        self._results: list[TableResult] = []
        #: Its leaves a second, and ours on the same work.
        self.speeds: tuple[float, float] | None = None

    def check(self, drivers: contextlib.ExitStack, deadline: Deadline) -> None:
        """Check all that the generator gives. Its drivers stay open, for the timing."""
        generator = self._generator
        assert generator

        def opened(source: Source, until: Deadline) -> Driver:
            driver = open_driver(source, self.settings.timeout, until)
            return drivers.enter_context(contextlib.closing(driver))

        try:
            if generator.moves is not None:
                until = deadline if generator.perft is None else deadline.share(0.5)
                self._check_lists(opened(generator.moves, until), generator)
            if generator.perft is not None:
                self.driver = opened(generator.perft, deadline)
                self._check_counts(self.driver)
        except OutOfTimeError:
            self.is_cut_short = True
        except (DraughtsError, OSError) as error:
            self._is_not_run = not self.faults
            self.faults.append(Failure(str(error)))

    def _check_lists(self, driver: Driver, generator: Generator) -> None:
        rules, allowed, boards, *_ = self.settings
        is_whole = self.settings.is_whole or not boards
        self.lists = lists = check_lists(
            driver, rules, allowed, boards, from_start=generator.from_start, is_whole=is_whole
        )
        self.faults += [*lists.faults, *([_failure(lists.error)] if lists.error else [])]
        self.is_cut_short = lists.is_cut_short
        if not isinstance(generator.moves, Program):
            self.driver = driver
        elif generator.perft is None and not self.faults:
            self.notes.append("It gets no speed, as only its input and output would be timed.")

    def _check_counts(self, driver: Driver) -> None:
        rules, allowed, boards, tables, is_whole, depth, *_ = self.settings
        if self.lists and not self.faults:  # a generator follows one convention
            allowed = [each for each in allowed if each in self.lists.fitting]
        counts = CountCheck(driver, rules, allowed, boards, depth=depth, is_whole=is_whole)
        self._counts = counts
        counts.run(pause=driver.deadline.share(_SHARE_BEFORE_TABLES))
        fault, convention = counts.fault, counts.convention
        tables = one_for_each_position(tables, convention.merges_routes)
        for number, table in enumerate(() if fault else tables):
            done = self._count_table(driver, table, convention, 1 / (len(tables) - number))
            if done.fault:
                fault = self._trace(BugSearch(driver, convention), table, done.fault)
                break
        if not (fault or counts.is_finished):
            counts.run()
            fault = counts.fault
        if fault:
            self.faults.append(fault if isinstance(fault, Bug) else _failure(fault))
        if not isinstance(fault, Bug):
            return
        if not (fault.cause or self.lists):
            self.notes.append("Counts do not show the cause. A check of its move lists may.")
        if len({way.perft(fault.board, min(fault.depth, 4)) for way in conventions_for(rules)}) > 1:
            self.notes.append(
                "A generator must follow one convention everywhere. The right count above is by "
                f"this one: {convention}."
            )

    def _count_table(
        self, driver: Driver, table: Table, convention: Convention, share: float
    ) -> TableRun:
        """Count to the depth that was asked for, or else as deep as its speed allows."""
        deadline, slow = driver.deadline, math.inf
        if not self.settings.depth:
            deadline = deadline.share(share)
            slow = _SLOW_SECONDS_DEEP if self.settings.deep else _SLOW_SECONDS
            key = label_of(table.board.rules), table.name, convention.merges_routes
            if saved := self._saved.tables.get(key):  # times compare best at one depth
                table, slow = evolve(table, counts=table.counts[: saved[0]]), 10 * slow
        done = count_table(driver, table, convention, deadline, slow)
        if done.is_out_of_time and (self.settings.depth or driver.deadline.seconds_left() <= 0):
            self.is_cut_short = True
        self.table_runs.append(done)
        return done

    def _trace(
        self, search: BugSearch, table: Table, fault: Bug | NoAnswerError
    ) -> Bug | NoAnswerError:
        """Follow a fault in a table to a small position."""
        if isinstance(fault, NoAnswerError):
            return search.shrink_crash(fault)
        self.notes.append(
            f"\nIt was found in the table {table.name}, where the generator counts "
            f"{fault.found:,} at depth {fault.depth}, and should count {fault.expected:,}."
        )
        with contextlib.suppress(DraughtsError, OutOfTimeError):
            fault = search.locate(fault.board, fault.depth) or fault
        if fault.path:
            path = " ".join(map(str, fault.path))
            self.notes.append(
                f"There it first goes wrong in {fault.board.fen()}\nReached by: {path}"
            )
        return search.diagnose(fault)

    def can_be_timed(self) -> bool:
        """Tell whether it has counted in every table, or else listed some moves."""
        if self.asked_for == "counts":
            return bool(self.table_runs) and all(done.leaves for done in self.table_runs)
        return bool(self.lists and self.lists.answers)

    def time(self, work: Mapping[Any, int], deadline: Deadline) -> None:
        """Ask again what was asked once, until it is timed often enough and for long enough."""
        driver, least = self.driver, self.settings.repeat
        assert driver
        driver.deadline = deadline
        end = time.perf_counter() + _TIMING_SECONDS - sum(driver.seconds[each] for each in work)
        try:
            for rounds in range(1, max(least, _MAX_ROUNDS)):
                if rounds >= least and time.perf_counter() > end:
                    return
                for query, size in work.items():
                    if driver.seconds[query] > deadline.seconds_left():
                        return
                    answer = driver.ask(query)
                    if size != (answer if isinstance(answer, int) else len(answer.moves)):
                        raise NoAnswerError(query, "gave another answer when it was asked again")
        except OutOfTimeError:
            return
        except NoAnswerError as error:
            self.faults.append(_failure(error))

    def record_times(self, our_runs: list[TableRun]) -> None:
        """Record its times on the tables beside ours, at the depths that ours were counted to."""
        overhead = total = 0.0
        for done, ours in zip(self.table_runs, our_runs, strict=False):
            if depth := len(ours.leaves):
                rules = done.board.rules
                place = label_of(rules), done.table.name, rules.merge_routes, code_path(rules)
                theirs = (done.leaves[depth - 1], done.seconds(depth)) if self._generator else ()
                row = TableResult(
                    *place, depth, len(done.leaves), ours.leaves[-1], ours.seconds(depth), *theirs
                )
                self._results.append(evolve(row, now_over_saved=self._saved.ratio([row])))
                overhead += done.total_seconds(1)
                total += done.total_seconds(depth)
        if rows := self._results:
            leaves = sum(row.their_leaves or row.leaves for row in rows)
            speed = leaves / sum(row.their_seconds or row.seconds for row in rows)
            self.speeds = speed, sum(row.leaves for row in rows) / sum(row.seconds for row in rows)
            if self._generator and overhead > _MAX_OVERHEAD * total:
                self.notes.append(
                    "Its speed is rough, as these counts take under five times as long as counts "
                    "to depth 1. Time it deeper, or with no slower generator beside it."
                )
            self.notes.append(f"{counted(len(rows), 'table')}: {self._tables_outcome()}")

    def _tables_outcome(self) -> str:
        if not self._generator and self.table_runs[0].table.source == OUR_OWN:
            return "only timed, as no counts are known for these rules"
        if any(len(done.leaves) < len(done.table.counts) for done in self.table_runs):
            return "no fault to the depths that its speed allowed"
        return "all counts right"

    def report(self) -> GeneratorReport:
        """Return all that is known."""
        generator, lists, counts = self._generator, self.lists, self._counts
        speed, ours = self.speeds or (None, None)
        over_saved = self._saved.ratio(self._results)
        if speed and self._saved.moves_per_second and self.asked_for != "counts":
            over_saved = speed / self._saved.moves_per_second
        covers = [*(lists.summary() if lists else ()), *(counts.summary() if counts else ())]
        verdict, reason = self._verdict(over_saved)
        return GeneratorReport(
            name=generator.name if generator else OUR_OWN,
            verdict=verdict,
            faults=tuple(self.faults),
            asked_for=self.asked_for,
            leaves_per_second=speed,
            ours_over_theirs=ours / speed if generator and speed and ours else None,
            now_over_saved=over_saved,
            conventions=tuple(map(str, self._conventions())),
            cut_short=self.is_cut_short,
            covers="\n".join(covers),
            results=tuple(self._results),
            notes=(*self.notes, reason) if reason else tuple(self.notes),
        )

    def _verdict(self, over_saved: float | None) -> tuple[Verdict, str | None]:
        """Return the worst that was found, and the reason unless that is a fault."""
        least = self.settings.fail_below
        if self.faults:
            return Verdict.NOT_RUN if self._is_not_run else Verdict.FAILED, None
        if least and over_saved and over_saved < least:
            return (
                Verdict.TOO_SLOW,
                f"It has {over_saved:.3g} times its saved speed, below {least:g}.",
            )
        if self.is_cut_short:
            return Verdict.CUT_SHORT, "Cut short by the time limit before all was checked."
        if least and not over_saved:
            return Verdict.TOO_SLOW, "Nothing was timed that the saved run has, so it cannot pass."
        if not self.settings.is_whole and (self._counts or self.settings.boards):
            return Verdict.PARTLY_CHECKED, "Choosing a table leaves out the conformance check."
        return Verdict.PASSED, None

    def _conventions(self) -> Iterator[Notation | Convention]:
        """Yield only what was shown. The routes of a generator with a bug show nothing."""
        yield from self.lists.notations() if self.lists else ()
        if self.faults:
            return
        if self._counts and self._counts.is_convention_shown:
            yield self._counts.convention
        elif self.lists and len({each.merges_routes for each in self.lists.fitting}) == 1:
            yield self.lists.fitting[0]


def _failure(error: NoAnswerError) -> Failure:
    depth = error.query.depth if isinstance(error.query, CountQuery) else None
    return Failure(str(error), error.query.board, depth)


def _entries(
    generators: Sequence[Generator],
    settings: _Settings,
    compare: str | os.PathLike[str] | None,
    *,
    hashed: bool,
) -> tuple[_Entry, list[_Entry]]:
    """Return our entry and the generators', each with its saved speeds."""
    names: list[str] = []
    for generator in generators:
        require_type("each generator", generator, Generator)
        if generator.name in names:
            raise DraughtsError(f"two generators have the name {quoted(generator.name)}")
        names.append(generator.name)
    unsaved = SavedSpeeds({})
    ours, theirs = (unsaved, {}) if compare is None else read_run(Path(compare), hashed=hashed)
    if len(names) == len(theirs) == 1:  # then the name does not matter
        theirs = dict(zip(names, theirs.values(), strict=True))
    if settings.fail_below and names and all(theirs.get(n, unsaved) == unsaved for n in names):
        raise DraughtsError(f"{compare} holds no speed of {listed(map(quoted, names))}")
    entries = [_Entry(each, settings, theirs.get(each.name, unsaved)) for each in generators]
    return _Entry(None, settings, ours), entries


def _run_ours(ours: _Entry, merging: bool | None, deadline: Deadline, progress: OnProgress) -> None:
    assert ours.driver
    found = ours.settings.tables
    tables = [each for each in found if merging in (None, each.board.rules.merge_routes)]
    if not tables:
        raise DraughtsError("the tables chosen hold counts only for routes counted the other way")
    if ours.settings.boards:
        raise DraughtsError("positions are for checking a generator, and none is given")
    kept = {(each.board.rules.name, each.name) for each in tables}
    if left_out := sum((each.board.rules.name, each.name) not in kept for each in found):
        ours.notes.append(f"Left out: {counted(left_out, 'table')} that count routes otherwise.")
    ours.driver.deadline = deadline
    for number, table in enumerate(tables, start=1):
        convention = conventions_for(table.board.rules)[0]
        done = count_table(ours.driver, table, convention, deadline, math.inf)
        ours.table_runs.append(done)
        ours.faults += [done.fault] if isinstance(done.fault, Bug) else []
        ours.is_cut_short |= done.is_out_of_time
        progress(number, len(tables))
    if not ours.faults:
        ours.time(_timed_counts(ours, ours), deadline)
        ours.record_times(ours.table_runs)


def _run_theirs(
    entries: list[_Entry], ours: _Entry, deadline: Deadline, progress: OnProgress
) -> None:
    checks_end = deadline.share(_SHARE_FOR_CHECKS)
    with signals.unwinding(), contextlib.ExitStack() as drivers:
        for number, entry in enumerate(entries):
            entry.check(drivers, checks_end.share(1 / (len(entries) - number)))
            progress(number + 1, len(entries) + 1)
        for kind in ("counts", "moves", "games"):
            alike = [e for e in entries if e.asked_for == kind and e.driver and not e.faults]
            # One that ran out of time too soon must not cut down the work of the others.
            if alike := [each for each in alike if each.can_be_timed()] or alike:
                (_time_counts if kind == "counts" else _time_lists)(alike, ours, deadline)


def _time_counts(entries: list[_Entry], ours: _Entry, deadline: Deadline) -> None:
    """Time the generators, and ours, on each table at the greatest depth that all have reached."""
    assert ours.driver
    convention = conventions_for(ours.settings.rules)[0]
    tables = one_for_each_position(ours.settings.tables, convention.merges_routes)
    for table, *runs in zip(tables, *(each.table_runs for each in entries), strict=False):
        shared = evolve(table, counts=table.counts[: min(len(done.leaves) for done in runs)])
        ours.table_runs.append(count_table(ours.driver, shared, convention, deadline, math.inf))
    for number, entry in enumerate([*entries, ours]):
        entry.time(_timed_counts(entry, ours), deadline.share(1 / (len(entries) + 1 - number)))
    for entry in entries:
        if not entry.faults:
            entry.record_times(ours.table_runs)


def _timed_counts(entry: _Entry, ours: _Entry) -> dict[CountQuery, int]:
    """Return each table's count at the depth of ours, and at depth 1, which shows the overhead."""
    work = {}
    for done, our_run in zip(entry.table_runs, ours.table_runs, strict=False):
        for depth in (1, len(our_run.leaves)) if our_run.leaves else ():
            work[CountQuery(done.board, depth)] = done.leaves[depth - 1]
    return work


def _time_lists(entries: list[_Entry], ours: _Entry, deadline: Deadline) -> None:
    """Time some functions that list moves, and ours, on the positions that all have answered."""
    checks = [each.lists for each in entries if each.lists]
    queries = [query for query in checks[0].answers if all(query in c.answers for c in checks)]
    gives_positions = any(each.gives_positions() for each in checks)
    ours.driver = FunctionDriver(_moves_and_positions if gives_positions else legal_moves)
    our_queries = [MovesQuery(query.board) for query in queries]
    sizes = {query: len(ours.driver.ask(query).moves) for query in our_queries}
    ours.time(sizes, deadline.share(1 / (len(entries) + 1)))
    # The same number for all, so that a convention that lists more routes gains nothing by it.
    moves = sum(sizes[query] for query in our_queries)
    our_seconds = sum(ours.driver.seconds[query] for query in our_queries)
    for number, (entry, check) in enumerate(zip(entries, checks, strict=True)):
        work = {query: len(check.answers[query].answer.moves) for query in queries}
        entry.time(work, deadline.share(1 / (len(entries) - number)))
        if moves and entry.driver and not entry.faults:
            entry.speeds = moves / sum(entry.driver.seconds[q] for q in work), moves / our_seconds
            entry.notes.append("Its speed is in moves listed, and includes its adapter.")


def _moves_and_positions(board: Board) -> dict[object, str]:
    return {move: apply(board, move).fen() for move in legal_moves(board)}
