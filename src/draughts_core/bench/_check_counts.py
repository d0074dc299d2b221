"""The conformance check: many positions, ours and the user's, each to a small depth."""

import json
import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from draughts_core._api.perft import perft
from draughts_core._base.errors import DraughtsError, require_type
from draughts_core._base.wording import counted, printable
from draughts_core._core.board import Board
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core.bench._conventions import Counting, counting_of, countings
from draughts_core.bench._diagnosis import Bug, diagnose
from draughts_core.bench._drivers import (
    CounterError,
    CountFunction,
    OutOfTimeError,
    ask,
    require_function,
    require_time,
)
from draughts_core.bench._mutations import under, without_runs
from draughts_core.bench._positions import (
    Probe,
    probe_of,
    probes,
    probes_with_runs,
    rough_number,
    selection,
)
from draughts_core.bench._tables import BRANCHING

_LEAVES_OF_A_USERS_POSITION = 2000
_USUAL_DEPTH = 5

_IN_A_TAG = re.compile(r'^\[FEN\s+"(.*)"\s*\]$')


def check(counter: CountFunction, *, rules: Rules = ENGLISH) -> Bug | None:
    """Run the whole conformance check, and return the first fault or None.

    ``counter(fen, depth)`` is the generator's perft. The fault's position is shrunk until no
    piece can go. A route for every landing square of a flying king is no fault, unless the rules
    merge routes. If the counter raises or returns no count, this raises :class:`CounterError`.
    """
    require_function(counter)
    require_type("rules", rules, Rules)
    ours = counting_of(counter, countings(rules, either_way=False), math.inf) or Counting(rules)
    fault = run_conformance(counter, ours).fault
    if isinstance(fault, CounterError):
        raise fault
    return fault


class Conformance(NamedTuple):
    """How a check went."""

    #: The counts that were right before any fault.
    right: int
    #: What the positions hold, in words. It is empty unless they were all asked.
    covers: str = ""
    fault: Bug | CounterError | None = None
    cut_short: bool = False

    def __str__(self) -> str:
        if self.fault:
            return f"Conformance: FAILED at count {self.right + 1:,}.\n{self.fault}"
        if self.cut_short:
            return f"Conformance: cut short for time after {counted(self.right, 'right count')}."
        return f"Conformance: no fault in {counted(self.right, 'count')}.\n{self.covers}"


def run_conformance(
    counter: CountFunction,
    ours: Counting,
    boards: Sequence[Board] = (),
    *,
    depth: int | None = None,
    own_only: bool = False,
    already_right: int = 0,
    last_question: float = math.inf,
    deadline: float = math.inf,
    report: Callable[[int, int], None] = lambda _done, _total: None,
) -> Conformance:
    """Check the user's boards, to a depth if one is given, and then a rule set's own.

    No probe is begun after ``last_question``, but a fault is looked into until ``deadline``.
    A check that was cut short goes on after the counts that were ``already_right``.
    """
    rules, right = ours.rules, already_right
    covers = [f"Covered: {counted(len(boards), 'position')} of yours."] if boards else []

    def questions() -> Iterator[Probe]:
        for board in boards:
            yield from _every_depth(under(rules, board), depth, last_question)
        if not own_only:
            yield from probes(rules, last_question)
            with_runs = probes_with_runs(rules)
            first = next(with_runs, None)
            is_read = first is not None and _reads_runs(counter, ours, first)
            if first and is_read:
                yield first
                yield from with_runs
            covers.append(_coverage(rules))
            if first and not is_read:
                covers.append("Not covered: what ends a king's run, as it reads no run from a FEN.")

    total = len(boards) * (depth or _USUAL_DEPTH) + (0 if own_only else rough_number(rules))
    try:
        for board, plies, leaves in islice(questions(), already_right, None):
            require_time(last_question)
            found = ask(counter, board.fen(), plies)
            expected = ours.perft(board, plies, deadline) if ours.every_landing else leaves
            if found != expected:
                bug = Bug(board, (), plies, expected, found)
                return Conformance(right, fault=diagnose(counter, ours, bug, deadline))
            right += 1
            report(right, max(total, right + 1))
    except OutOfTimeError:
        return Conformance(right, cut_short=True)
    except CounterError as error:
        return Conformance(right, fault=error)
    return Conformance(right, "\n".join(covers))


def _reads_runs(counter: CountFunction, ours: Counting, probe: Probe) -> bool:
    """Tell whether a counter neither ignores nor refuses the runs at the end of a FEN."""
    try:
        found = ask(counter, probe.board.fen(), probe.depth)
    except OutOfTimeError:
        raise
    except CounterError:
        return False
    return found != ours.perft(without_runs(probe.board), probe.depth)


def _coverage(rules: Rules) -> str:
    ours = selection(rules)
    depths = [probe.depth for probe in ours.probes]
    return (
        f"Covered: {ours.hops_used:,} of the {ours.hops_in_all:,} steps and jumps of men and "
        f"kings of both colours, captures of up to {ours.longest_capture} pieces and lists of "
        f"up to {ours.longest_list} moves, at depths {min(depths)} to {max(depths)}."
    )


def _every_depth(board: Board, deepest: int | None, deadline: float) -> Iterator[Probe]:
    deepest = deepest or probe_of(board, _LEAVES_OF_A_USERS_POSITION).depth
    seconds = 0.0
    for depth in range(1, deepest + 1):
        require_time(deadline - BRANCHING * seconds)  # our own count cannot be stopped
        started = time.perf_counter()
        leaves = perft(board, depth)
        seconds = time.perf_counter() - started
        yield Probe(board, depth, leaves)


def boards_in(path: Path, rules: Rules) -> list[Board]:
    """Read a FEN from each line that is neither blank nor a comment."""
    name, data, boards = printable(str(path)), path.read_bytes(), []
    text = data.decode(json.detect_encoding(data), errors="replace")  # UTF-8, 16 or 32
    for number, line in enumerate(text.splitlines(), start=1):
        if fen := _IN_A_TAG.sub(r"\1", line.partition("#")[0].strip()):
            try:
                boards.append(Board.from_fen(fen, rules=rules))
            except DraughtsError as error:
                raise DraughtsError(f"{name}, line {number}: {error}") from None
    if not boards:
        raise DraughtsError(f"{name} holds no FEN")
    return boards
