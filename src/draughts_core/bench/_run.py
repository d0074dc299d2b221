"""One generator's whole run: its conventions, the check, the tables, and the verdict."""

import contextlib
import enum
import functools
import re
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from attrs import Factory, define

from draughts_core._core.board import Board
from draughts_core._core.rules import Rules
from draughts_core.bench._check_counts import Conformance, run_conformance
from draughts_core.bench._check_moves import MoveReport, run_move_check
from draughts_core.bench._conventions import Counting, counting_of, countings
from draughts_core.bench._drivers import (
    CommandCounter,
    CounterError,
    OutOfTimeError,
    PipeCounter,
    PythonCounter,
    TimedCounter,
)
from draughts_core.bench._listers import open_lister
from draughts_core.bench._saved_runs import Speeds
from draughts_core.bench._tables import Rival, Row, RunSettings, Table, run_table, target_depth

Report: TypeAlias = Callable[[int, int], None]

_SHARE_OF_THE_CHECK = 0.75  # of a bounded time, so that a slow generator is timed too


class Entrant(NamedTuple):
    """A generator as the command line names it."""

    #: "python", "command" or "pipe".
    kind: str
    source: str
    name: str = ""
    lists_moves: bool = False
    from_start: bool = False

    @property
    def is_timed(self) -> bool:
        """A program lists a position's moves far sooner than a pipe can carry them."""
        return self.kind == "python" or not self.lists_moves


class Task(NamedTuple):
    """What every generator of a run is put through."""

    rules: Rules
    #: Whether routes may be merged or not, as the generator likes.
    either_way: bool
    #: The user's own positions.
    boards: Sequence[Board]
    #: Whether our own positions are left out.
    own_only: bool
    #: Gives the tables for merged routes, or for routes apart.
    tables: Callable[[bool], list[Table]]
    #: The seconds for each answer.
    time_limit: float
    count_regex: re.Pattern[str] | None


class Verdict(enum.StrEnum):
    """How a run went. The values are those of the JSON."""

    PASSED = "passed"
    #: No fault, but the conformance check was not asked for.
    PARTLY_CHECKED = "partly checked"
    CUT_SHORT = "cut short"
    TOO_SLOW = "too slow"
    FAILED = "failed"
    NOT_RUN = "not run"


@define
class Trial:
    """What is known of one generator, which is ours if there is no entrant."""

    entrant: Entrant | None
    is_whole_check: bool = True
    conventions: tuple[str, ...] = ()
    conformance: Conformance | None = None
    #: In place of the conformance check and the tables, if it lists moves.
    moves: MoveReport | None = None
    rows: list[Row] = Factory(list)
    #: The tables that stopped before their depth, as the generator is slow.
    stopped_early: int = 0
    faults: list[object] = Factory(list)
    #: Why it could not be started.
    error: str | None = None
    cut_short: bool = False
    #: Its speed over that of a saved run, and why that fails it.
    over_saved: float | None = None
    too_slow: str | None = None

    @property
    def name(self) -> str:
        """What reports call it."""
        return self.entrant.name if self.entrant else "draughts_core"

    @property
    def verdict(self) -> Verdict:
        """The worst that was found."""
        if self.error:
            return Verdict.NOT_RUN
        if self.faults:
            return Verdict.FAILED
        if self.too_slow:
            return Verdict.TOO_SLOW
        if self.cut_short:
            return Verdict.CUT_SHORT
        return Verdict.PASSED if self.is_whole_check else Verdict.PARTLY_CHECKED

    def timing(self) -> tuple[int, float, float]:
        """Return the leaves that it counted or listed, its seconds, and ours for the same work."""
        if self.moves:
            return self.moves.leaves, self.moves.their_seconds, self.moves.our_seconds
        rows = [row for row in self.rows if not row.fault]
        leaves = sum(row.their_leaves or row.leaves for row in rows)
        seconds = sum(row.their_seconds or row.seconds for row in rows)
        return leaves, seconds, sum(row.seconds for row in rows)

    def compare(self, saved: Speeds, least: float | None) -> None:
        """Set its speed against a saved one, and against the least ratio that may pass."""
        ratio = saved.ratio(self.rows)
        if self.moves and self.moves.their_seconds and saved.moves_per_second:
            ratio = self.moves.leaves / self.moves.their_seconds / saved.moves_per_second
        self.over_saved = ratio
        if least is None:
            return
        if ratio is None:
            self.too_slow = "Nothing was timed that the saved run has, so --fail-below is not met."
        elif ratio < least:
            self.too_slow = f"It has {ratio:.3g} times its saved speed, which is below {least:g}."


def time_ours(tables: list[Table], settings: RunSettings, report: Report) -> Trial:
    """Check and time our own generator."""
    trial = Trial(None)
    _run_tables(trial, tables, settings, None, None, report)
    return trial


def try_lister(entrant: Entrant, task: Task, deadline: float, report: Report) -> Trial:
    """Check and time a generator that lists moves. It goes on after a fault."""
    own_only = task.own_only and bool(task.boards)
    try:
        lister = open_lister(
            entrant.kind,
            entrant.source,
            task.rules,
            from_start=entrant.from_start,
            time_limit=task.time_limit,
            deadline=deadline,
        )
    except OutOfTimeError:
        return Trial(entrant, cut_short=True)
    with contextlib.closing(lister):
        moves = run_move_check(
            lister,
            task.rules,
            task.boards,
            own_only=own_only,
            deadline=deadline,
            report=report,
        )
    return Trial(
        entrant,
        is_whole_check=not own_only,
        conventions=moves.conventions,
        moves=moves,
        faults=[*moves.faults, *filter(None, [moves.error])],
        cut_short=moves.cut_short,
    )


def try_counter(
    entrant: Entrant, task: Task, settings: RunSettings, saved: Speeds | None, report: Report
) -> Trial:
    """Check and time a generator that counts. It stops at its first fault."""
    trial, deadline = Trial(entrant, is_whole_check=not task.own_only), settings.deadline
    now = time.monotonic()
    last_question = now + _SHARE_OF_THE_CHECK * (deadline - now)
    try:
        with contextlib.closing(_open_counter(entrant, task, deadline)) as counter:
            rival = Rival(counter, Counting(task.rules))
            if counting := _counting_of(rival, task, last_question):
                rival, trial.conventions = Rival(counter, counting), (str(counting),)
            tables = task.tables(rival.counting.rules.merge_routes)
            check = functools.partial(
                run_conformance,
                rival.leaves,
                rival.counting,
                task.boards,
                depth=settings.depth,
                own_only=task.own_only,
                deadline=deadline,
            )
            checked = None
            # The tables take up the last fifth of the progress bar.
            if task.boards or not task.own_only:
                trial.conformance = checked = check(
                    last_question=last_question,
                    report=lambda done, total: report(800 * done // total, 1000),
                )
            if not (checked and checked.fault):
                _run_tables(
                    trial,
                    tables,
                    settings,
                    rival,
                    saved,
                    lambda n, of: report(800 + 200 * n // of, 1000),
                )
            if checked and checked.cut_short and not trial.faults:
                # What time the tables have left goes to the rest of the check.
                checked = check(last_question=deadline, already_right=checked.right)
                trial.conformance = checked
            if checked:
                trial.cut_short |= checked.cut_short
                trial.faults += [checked.fault] if checked.fault else []
    except OutOfTimeError:
        trial.cut_short = True
    except CounterError as error:
        trial.conformance = Conformance(0, fault=error)
        trial.faults.append(error)
    return trial


def _open_counter(entrant: Entrant, task: Task, deadline: float) -> TimedCounter:
    if entrant.kind == "python":
        return PythonCounter(entrant.source, task.time_limit, deadline)
    program = PipeCounter if entrant.kind == "pipe" else CommandCounter
    return program(entrant.source, task.time_limit, task.count_regex, deadline)


def _counting_of(rival: Rival, task: Task, deadline: float) -> Counting | None:
    ways = countings(task.rules, either_way=task.either_way)
    try:
        if not task.own_only:
            # A generator that cannot answer at all should fail on the plainest question.
            rival.leaves(Board(task.rules).fen(), 1)
        return counting_of(rival.leaves, ways, deadline)
    except OutOfTimeError:
        raise
    except CounterError:
        if task.own_only:  # it need not be able to take any position but those that were chosen
            return None
        raise


def _run_tables(
    trial: Trial,
    tables: list[Table],
    settings: RunSettings,
    rival: Rival | None,
    saved: Speeds | None,
    report: Report,
) -> None:
    for number, table in enumerate(tables, start=1):
        row, fault, out_of_time = run_table(table, settings, rival, saved and saved.depth_of(table))
        trial.cut_short |= out_of_time
        if row:
            trial.rows.append(row)
            trial.stopped_early += not row.fault and row.depth < target_depth(table, settings)
            trial.faults += [fault or row.fault] if row.fault else []
        report(number, len(tables))
        if rival and trial.faults:
            break
