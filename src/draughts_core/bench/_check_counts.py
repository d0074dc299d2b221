"""The check of a generator's counts: many positions to a small depth, and the search for a bug."""

import contextlib
import functools
import operator
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

from attrs import astuple, evolve, field, frozen

from draughts_core import (
    ENGLISH,
    Board,
    DraughtsError,
    Move,
    Position,
    Rules,
    apply,
    legal_moves,
    perft,
)
from draughts_core._api.perft import MAX_DEPTH
from draughts_core._base.errors import as_int, require_type
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted, quoted
from draughts_core._core.board import make_board, state_of
from draughts_core.bench._conventions import Convention, conventions_for
from draughts_core.bench._drivers import (
    NO_DEADLINE,
    CrashError,
    Deadline,
    Driver,
    NoAnswerError,
    OutOfTimeError,
    Program,
    crash_signature,
    describe_exception,
    function_driver,
)
from draughts_core.bench._mutations import Mutation, mutations, without_runs
from draughts_core.bench._positions import (
    Probe,
    coverage,
    positions,
    probe_of,
    probes,
    probes_with_runs,
    smaller_boards,
)

CountFunction: TypeAlias = Callable[[str, int], int]
_Fault = TypeVar("_Fault")

#: About how many times as long a count takes for each ply more.
BRANCHING = 8

_COUNT = r"[0-9]{1,3}(?:,[0-9]{3}){1,20}|[0-9]{1,60}"
_USER_POSITION_LEAVES = 2000
_BOARDS_SEARCHED = 300  # for those where conventions differ
_VOTES = 6  # for each pair of conventions, so that a fault of the generator is outvoted
_AFFORDABLE_LEAVES = 20_000
# Further positions where a mutation changes the count, and the generator's count changes alike.
_MIN_CONFIRMED, _ENOUGH_CONFIRMED = 3, 16
_PROBES_TO_BREAK_TIES = 200
_FEW_LEAVES = 300


class CountQuery(NamedTuple):
    """A request for a perft count."""

    board: Board
    depth: int

    def fields(self) -> dict[str, str]:
        return {"fen": self.board.fen(), "depth": str(self.depth)}

    def call(self, function: Callable[..., Any]) -> tuple[int, float]:
        fen, started = self.board.fen(), time.perf_counter()
        try:
            count = function(fen, self.depth)
        except (Exception, SystemExit) as cause:
            raise CrashError(self, "crashed", describe_exception(cause)) from cause
        seconds = time.perf_counter() - started
        if isinstance(count, bool) or not hasattr(count, "__index__") or count < 0:
            raise NoAnswerError(self, "gave an unreadable answer", quoted(count))
        return operator.index(count), seconds

    def parse(self, output: str, program: Program) -> int | None:
        """Read the regex's last match, a count alone on the last line, or a command's only one."""
        wanted = output.rpartition("\n")[2]
        if regex := program.count_regex:
            matches = re.findall(regex, output.strip(), re.MULTILINE if type(regex) is str else 0)
            wanted = matches[-1] if matches else ""
        elif not program.pipe:
            only = re.fullmatch(rf"[^0-9]*+(?<![-.])({_COUNT})[^0-9]*+", output)
            wanted = only[1] if only else wanted
        return int(wanted.replace(",", "")) if re.fullmatch(_COUNT, wanted.strip()) else None

    def advice(self, program: Program) -> str:
        if program.count_regex:
            return f"print a count that {quoted(program.count_regex)} finds"
        return "print the count alone on a line, unless you give count_regex="


@exported_from("draughts_core.bench")
@frozen
class Bug:
    """A position where a generator goes wrong. ``str(bug)`` is the whole report.

    Attributes:
        board: The position.
        path: The moves that lead to it from the board that was given.
        depth: The depth of the counts below. Above 1, the fault may be in where a move leads.
        expected: The right count.
        found: The generator's count.
        start: The board that ``path`` starts from, or None if there is no path.
        cause: The mistake that gives the generator's counts here and elsewhere, or None if none is
            known.
    """

    board: Board
    path: tuple[Move, ...]
    depth: int
    expected: int
    found: int
    start: Board | None = field(default=None, eq=False)
    cause: str | None = field(default=None, eq=False)

    def __str__(self) -> str:
        if self.depth == 1:
            summary = (
                f"It counts {counted(self.found, 'move')} here, and should count {self.expected}."
            )
        else:
            summary = (
                f"It counts {self.found:,} here at depth {self.depth}, and should count "
                f"{self.expected:,}."
            )
            if not self.cause:
                summary += "\nOne of its moves here may lead to a wrong position."
        lines = [f"The generator goes wrong in {self.board.fen()}", str(self.board)]
        if self.start:
            lines.append(f"Starting from: {self.start.fen()}")
        if self.path:
            lines.append(f"Reached by: {' '.join(map(str, self.path))}")
        lines += [f"Legal moves: {', '.join(map(str, legal_moves(self.board))) or 'none'}", summary]
        if self.cause:
            lines.append(f"Likely cause: {self.cause}.")
        return "\n".join(lines)

    def __reduce__(self) -> tuple[Any, ...]:
        return Bug, astuple(self, recurse=False)


def check(counter: CountFunction, *, rules: Rules = ENGLISH) -> Bug | None:
    """Run the whole conformance check, and return the first fault or None.

    ``counter(fen, depth)`` is the generator's perft. The fault's position is shrunk until no
    piece can go. A route for every landing square of a flying king is no fault, unless the rules
    merge routes. If the counter raises or returns no count, this raises :class:`CounterError`.
    """
    driver = function_driver("counter", counter)
    require_type("rules", rules, Rules)
    conformance = CountCheck(driver, rules, conventions_for(rules, rules.merge_routes))
    conformance.run()
    if isinstance(conformance.fault, NoAnswerError):
        raise conformance.fault
    return conformance.fault


def find_bug(counter: CountFunction, board: Board, depth: int) -> Bug | None:
    """Return the shallowest position where a counter goes wrong, or None if it is right.

    ``counter(fen, depth)`` is the generator's perft. It is asked about every depth from 1 to
    ``depth``. If it raises or returns no count, this raises :class:`CounterError`.
    """
    driver = function_driver("counter", counter)
    require_type("board", board, Board)
    depth = as_int("depth", depth, 0, MAX_DEPTH)
    return BugSearch(driver, conventions_for(board.rules)[0]).locate(board, depth)


class CountCheck:
    """The conformance check. It can be paused, and stops at the first fault.

    :param allowed: the conventions that the generator may follow.
    :param boards: the user's own positions, counted to ``depth`` if that is given.
    :param is_whole: whether our positions are asked too.
    """

    def __init__(
        self,
        driver: Driver,
        rules: Rules,
        allowed: Sequence[Convention],
        boards: Sequence[Board] = (),
        *,
        depth: int | None = None,
        is_whole: bool = True,
    ) -> None:
        self._driver, self._allowed, self._is_whole = driver, allowed, is_whole
        self._probes = self._all_probes(rules, boards, depth)
        #: The convention that the counts are judged by, and whether they have shown it.
        self.convention, self.is_convention_shown = allowed[0], False
        #: The questions that were answered rightly.
        self.right: list[Probe] = []
        self.fault: Bug | NoAnswerError | None = None
        self.is_finished = False
        self._gaps: list[str] = []

    def run(self, pause: Deadline = NO_DEADLINE) -> None:
        """Ask until a fault, the end, or a pause. Raises if the driver's own deadline passes."""
        try:
            for probe in self._probes:
                board, depth, expected = probe
                found = self._driver.ask(CountQuery(board, depth))
                if self.convention is Convention.EVERY_LANDING:
                    expected = self.convention.perft(board, depth, self._driver.deadline)
                if found != expected:
                    search = BugSearch(self._driver, self.convention)
                    self.fault = search.diagnose(Bug(board, (), depth, expected, found))
                    break
                self.right.append(probe)
                if pause.seconds_left() <= 0:
                    return
        except NoAnswerError as error:
            self.fault = BugSearch(self._driver, self.convention).shrink_crash(error)
        self.is_finished = True

    def summary(self) -> Iterator[str]:
        """Say how the check went, and what a pass stands for."""
        right = len(self.right)
        if self.fault:
            yield "Conformance: FAILED."
        elif not self.is_finished:
            yield f"Conformance: cut short, with no fault in {counted(right, 'count')}."
        elif right:
            deepest = max(probe.depth for probe in self.right)
            yield f"Conformance: no fault in {counted(right, 'count')}, to depth {deepest} at most."
            yield coverage(list({probe.board for probe in self.right}), self._gaps)

    def _all_probes(
        self, rules: Rules, boards: Sequence[Board], depth: int | None
    ) -> Iterator[Probe]:
        try:
            # A generator that cannot answer at all should fail on the plainest question.
            self._driver.ask(CountQuery(Board(rules), 1))
            contrary = self._detect_convention(rules)
        except NoAnswerError:
            if self._is_whole:
                raise
            contrary = []  # it need take only the positions that were chosen
        yield from (
            Probe(self.convention.board(b), 1, self.convention.perft(b, 1)) for b in contrary
        )
        rules = rules.with_options(merge_routes=self.convention.merges_routes)
        for board in boards:
            board = make_board(rules, state_of(board))
            counts = our_counts(board, self._driver.deadline)
            for plies in range(1, (depth or probe_of(board, _USER_POSITION_LEAVES).depth) + 1):
                yield Probe(board, plies, next(counts))
        if self._is_whole:
            yield from probes(rules, self._driver.deadline)
            with_runs = list(probes_with_runs(rules))
            if with_runs and not self._reads_runs(with_runs[0]):
                self._gaps.append("what ends a king's run, as it reads no run from a FEN")
            else:
                yield from with_runs

    def _detect_convention(self, rules: Rules) -> list[Board]:
        """Choose the allowed convention that fits most counts, and return the boards against it."""
        every = conventions_for(rules)
        fits: dict[Board, list[Convention]] = {}
        wanted = Counter(dict.fromkeys(combinations(every, 2), _VOTES))
        for board in islice(positions(rules, self._driver.deadline), _BOARDS_SEARCHED):
            counts = {each: each.perft(board, 1) for each in every}
            if told := [(a, b) for a, b in wanted if counts[a] != counts[b]]:
                found = self._driver.ask(CountQuery(board, 1))
                fits[board] = [each for each in every if counts[each] == found]
                wanted -= Counter(told)
            if not wanted:
                break
        votes = Counter(each for fitting in fits.values() for each in fitting)
        best = max(self._allowed, key=votes.__getitem__)
        if 2 * votes[best] > len(fits):
            self.convention = best
            self.is_convention_shown = [each for each in every if votes[each] == len(fits)] == [
                best
            ]
        if not (self._is_whole or all(fits.values())):  # it may not read a FEN at all
            return []
        return [board for board, fitting in fits.items() if self.convention not in fitting]

    def _reads_runs(self, probe: Probe) -> bool:
        """Tell whether the generator neither ignores nor refuses the runs at the end of a FEN."""
        try:
            found = self._driver.ask(CountQuery(probe.board, probe.depth))
        except NoAnswerError:
            return False
        return found != self.convention.perft(without_runs(probe.board), probe.depth)


def our_counts(board: Board, deadline: Deadline) -> Iterator[int]:
    """Yield the counts from depth 1 up. As none can be stopped, raise before one would be late."""
    for depth in range(1, MAX_DEPTH + 1):
        started = time.perf_counter()
        leaves = perft(board, depth)
        estimate = BRANCHING * (time.perf_counter() - started)
        yield leaves
        if estimate > deadline.seconds_left():
            raise OutOfTimeError


class _Suspect(NamedTuple):
    """A mutation, in a generator that counts routes by some convention."""

    mutation: Mutation
    convention: Convention
    #: The convention by which the generator would count without the bug.
    baseline: Convention
    deadline: Deadline

    def leaves(self, board: Board, depth: int) -> int | None:
        try:
            return self.mutation.leaves(board, depth, self.convention, self.deadline)
        except DraughtsError:  # other rules may not hold the position, or allow too many routes
            return None


class BugSearch:
    """The way from a wrong count or a crash to a small position that shows it, and its cause."""

    def __init__(self, driver: Driver, convention: Convention) -> None:
        self._driver, self._convention = driver, convention
        self._ours = functools.partial(convention.perft, deadline=driver.deadline)
        self._counts: dict[tuple[Position, int], int] = {}

    def _theirs(self, board: Board, depth: int) -> int:
        key = board.position, depth
        if key not in self._counts:
            self._counts[key] = self._driver.ask(CountQuery(board, depth)) if depth else 1
        return self._counts[key]

    def locate(self, board: Board, depth: int) -> Bug | None:
        """Return the shallowest position below a board where the generator goes wrong."""
        theirs, ours = self._theirs, self._ours
        wrong = (
            plies for plies in range(1, depth + 1) if theirs(board, plies) != ours(board, plies)
        )
        # Level by level, so that the first fault found is the nearest.
        suspects: list[tuple[Board, tuple[Move, ...]]] = [(board, ())]
        for plies in range(next(wrong, 0), 0, -1):
            deeper: dict[Position, tuple[Board, tuple[Move, ...]]] = {}
            for at, path in suspects:
                total = 0
                for move in legal_moves(at):
                    child = apply(at, move)
                    total += self._convention.multiplicity(at, [move]) * theirs(child, plies - 1)
                    if theirs(child, plies - 1) != ours(child, plies - 1):
                        deeper.setdefault(child.position, (child, (*path, move)))
                if theirs(at, plies) != total:
                    shown = 1 if theirs(at, 1) != ours(at, 1) else plies
                    start = board if path else None
                    return Bug(at, path, shown, ours(at, shown), theirs(at, shown), start)
            suspects = list(deeper.values())
        return None

    def diagnose(self, first: Bug) -> Bug:
        """Shrink a wrong count's position, and name the cause if it is sure."""

        def wrong_count(board: Board, depth: int) -> Bug | None:
            expected, found = self._ours(board, depth), self._theirs(board, depth)
            return Bug(board, (), depth, expected, found) if found != expected else None

        bug = first
        with contextlib.suppress(DraughtsError, OutOfTimeError):
            if self._theirs(first.board, first.depth) != first.found:
                return evolve(
                    bug, cause="asked again it gave another count, so it keeps some state"
                )
            bug = _shrink(first, CountQuery(first.board, first.depth), wrong_count)
            # The bugs of one side are slow to count, and so come second.
            for of_one_side in (False, True):
                known = [m for m in mutations(bug.board.rules) if bool(m.color) == of_one_side]
                if cause := self._cause([bug, first], known):
                    return evolve(bug, cause=cause)
        return bug

    def shrink_crash(self, first: NoAnswerError) -> NoAnswerError:
        """Return the same crash at the least depth and with the fewest pieces that show it."""

        def same_crash(board: Board, depth: int) -> CrashError | None:
            try:
                self._theirs(board, depth)
            except CrashError as crash:
                return crash if crash_signature(crash.text) == crash_signature(first.text) else None
            return None

        query = first.query
        if not (isinstance(first, CrashError) and isinstance(query, CountQuery)):
            return first
        # One that cannot count the first moves cannot answer at all, and no position is to blame.
        return (
            first if query == (Board(query.board.rules), 1) else _shrink(first, query, same_crash)
        )

    def _cause(self, bugs: list[Bug], candidates: list[Mutation]) -> str | None:
        """Name the mutation that gives some wrong counts, and the generator's counts elsewhere."""
        rules = bugs[0].board.rules
        # Shallow first: a tree that is small under our rules may be huge under others.
        known = [(bug.board, depth) for bug in bugs for depth in range(1, bug.depth + 1)]
        suspects = [
            suspect
            for suspect in self._suspects(rules, candidates)
            if all(suspect.leaves(*each) == self._theirs(*each) for each in known)
        ]
        seen = {bug.board for bug in bugs}
        confirmed = Counter[_Suspect]()
        for number, probe in enumerate(probes(rules, self._driver.deadline)):
            unsure = [each for each in suspects if confirmed[each] < _ENOUGH_CONFIRMED]
            is_settled = len(suspects) == 1 or number > _PROBES_TO_BREAK_TIES
            if not suspects or (is_settled and len(unsure) < len(suspects)):
                break
            if probe.board in seen:
                continue
            self._driver.deadline.check()
            depth, counts = _affordable_counts(probe, suspects)
            right = {way: way.perft(probe.board, depth) for way in {s.baseline for s in counts}}
            telling = [each for each, count in counts.items() if count != right[each.baseline]]
            if len(set(counts.values())) > 1 or any(each in unsure for each in telling):
                seen.add(probe.board)
                found = self._theirs(probe.board, depth)
                suspects = [each for each in suspects if counts.get(each, found) == found]
                confirmed.update(telling)
        causes = (each.mutation.cause for each in suspects if confirmed[each] >= _MIN_CONFIRMED)
        return "; or ".join(dict.fromkeys(causes)) or None

    def _suspects(self, rules: Rules, candidates: list[Mutation]) -> Iterator[_Suspect]:
        deadline = self._driver.deadline
        # A bug can hide the convention, so each is tried with every one.
        for convention in conventions_for(rules):
            if convention.merges_routes != self._convention.merges_routes:
                cause = f"{convention}, as with merge_routes={convention.merges_routes}"
                yield _Suspect(Mutation(cause), convention, self._convention, deadline)
            for mutation in candidates:
                has_convention = convention is Convention.APART or not mutation.perft
                if mutation.shows_in_counts and has_convention:
                    yield _Suspect(mutation, convention, convention, deadline)


def _shrink(
    fault: _Fault, query: CountQuery, fault_at: Callable[[Board, int], _Fault | None]
) -> _Fault:
    """Move to a simpler question for as long as one shows a fault, and return the last fault."""
    # Neither a failure on the way nor the end of the time may hide the fault that is known.
    with contextlib.suppress(DraughtsError, OutOfTimeError):
        while True:
            for simpler in _simpler_queries(*query):
                if found := fault_at(*simpler):
                    fault, query = found, simpler
                    break
            else:
                break
    return fault


def _simpler_queries(board: Board, depth: int) -> Iterator[CountQuery]:
    yield from (CountQuery(board, plies) for plies in range(1, depth))
    for move in legal_moves(board) if depth > 1 else ():
        yield CountQuery(apply(board, move), depth - 1)
    most = max(2 * perft(board, depth), _AFFORDABLE_LEAVES)  # fewer pieces can mean far more
    for smaller in smaller_boards(board):
        if all(perft(smaller, plies) <= most for plies in range(1, depth + 1)):
            yield CountQuery(smaller, depth)


def _affordable_counts(probe: Probe, suspects: list[_Suspect]) -> tuple[int, dict[_Suspect, int]]:
    """Count to the probe's depth, or until a suspect's tree outgrows the right one."""
    for depth in range(1, probe.depth + 1):
        tried = ((each, each.leaves(probe.board, depth)) for each in suspects)
        counts = {each: count for each, count in tried if count is not None}
        if any(count > max(probe.leaves, _FEW_LEAVES) for count in counts.values()):
            break
    return depth, counts
