"""The conformance check: many positions, ours and the user's, each to a small depth."""

import contextlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from draughts_core._api.perft import perft
from draughts_core._base.errors import DraughtsError, require_type
from draughts_core._base.wording import counted, printable
from draughts_core._core.board import Board
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core.bench._counters import (
    CounterError,
    CountFunction,
    TimedCounter,
    ask,
    require_function,
)
from draughts_core.bench._diagnosis import Bug, diagnose
from draughts_core.bench._misreadings import without_runs
from draughts_core.bench._probes import Probe, probe_of, selection

_LEAVES_OF_A_USERS_POSITION = 2000

_IN_A_TAG = re.compile(r'^\[FEN\s+"(.*)"\s*\]$')


def check(counter: CountFunction, *, rules: Rules = ENGLISH) -> Bug | None:
    """Run the whole conformance check, and return the first fault or None.

    ``counter(fen, depth)`` is the generator's perft. The fault's position is shrunk until no
    piece can go. If the counter raises or returns no count, this raises :class:`CounterError`.
    """
    require_function(counter)
    require_type("rules", rules, Rules)
    ours = selection(rules)
    return first_fault(counter, ours.probes) or first_fault(
        counter, readable(counter, ours.with_runs)
    )


def readable(counter: CountFunction, with_runs: Sequence[Probe]) -> Sequence[Probe]:
    """Return the probes, or none if a counter ignores or refuses the runs at the end of a FEN."""
    for board, depth, _ in with_runs[:1]:
        with contextlib.suppress(CounterError):
            if ask(counter, board.fen(), depth) != perft(without_runs(board), depth):
                return with_runs
    return ()


def first_fault(counter: CountFunction, probes: Iterable[Probe]) -> Bug | None:
    """Put the probes to a counter until it gets one wrong."""
    for board, depth, leaves in probes:
        if (found := ask(counter, board.fen(), depth)) != leaves:
            return diagnose(counter, board, depth, found)
    return None


class Conformance(NamedTuple):
    """How a check went. The names are those of the JSON."""

    #: The counts that were to be asked for, and those that were right before any fault.
    counts: int
    right: int
    #: What the positions hold, in words.
    covers: str
    fault: str | None

    def __str__(self) -> str:
        if self.fault is None:
            return f"Conformance: no fault in {counted(self.counts, 'count')}.\n{self.covers}"
        return f"Conformance: FAILED at count {self.right + 1} of {self.counts}.\n{self.fault}"


def run_conformance(
    other: TimedCounter,
    rules: Rules | None,
    boards: Sequence[Board],
    depth: int | None,
    report: Callable[[int, int], None],
) -> Conformance:
    """Check the user's boards, to a depth if one is given, and then a rule set's own."""

    def counter(fen: str, plies: int) -> int:
        return other.timed(fen, plies)[0]

    probes = [probe for board in boards for probe in _every_depth(board, depth)]
    covers = [f"Covered: {counted(len(boards), 'position')} of yours."] if boards else []
    if rules:
        ours = selection(rules)
        with_runs = readable(counter, ours.with_runs)
        probes += [*ours.probes, *with_runs]
        depths = [probe.depth for probe in ours.probes]
        covers.append(
            f"Covered: {ours.hops_used:,} of the {ours.hops_in_all:,} steps and jumps of men and "
            f"kings of both colours, captures of up to {ours.longest_capture} pieces and lists of "
            f"up to {ours.longest_list} moves, at depths {min(depths)} to {max(depths)}."
        )
        if ours.with_runs and not with_runs:
            covers.append("Not covered: what ends a king's run, as it reads no run from a FEN.")
    right = 0
    fault: object = None
    try:
        for probe in probes:
            if fault := first_fault(counter, [probe]):
                break
            right += 1
            report(right, len(probes))
    except CounterError as error:
        fault = error
    return Conformance(len(probes), right, "\n".join(covers), str(fault) if fault else None)


def _every_depth(board: Board, deepest: int | None) -> list[Probe]:
    deepest = deepest or probe_of(board, _LEAVES_OF_A_USERS_POSITION).depth
    return [Probe(board, depth, perft(board, depth)) for depth in range(1, deepest + 1)]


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
