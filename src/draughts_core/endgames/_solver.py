"""Solving one table by retrograde analysis. The kernel's solver is held to the one here.

A position's value is 0 in a draw, and otherwise one more than the plies to the end. The side that
is to move at the end has lost, or in giveaway won, so the value also says who wins.
"""

import heapq
import math
import os
import sys
import threading
import time
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from attrs import define, field

from draughts_core import Rules
from draughts_core._api.backend import engine_for
from draughts_core._core.compiled import compiled
from draughts_core._core.outcome import has_run_out
from draughts_core._core.state import State, flipped_state
from draughts_core.endgames._files import Table, TableSet
from draughts_core.endgames._index import (
    Material,
    balances,
    either_way,
    entries,
    has_instant_draws,
    index_of,
    mover_wins,
    needed_by,
    positions,
)

#: The most pieces of a table that is solved unasked.
PIECES_IN_MEMORY = 4

_REPORT_EVERY = 4096
_CHUNK = 1 << 18  # values to copy between two looks at the clock
_POLL = 0.05  # seconds; Ctrl-C does not end one long wait on Windows

_in_memory: dict[Rules, TableSet] = {}


def in_memory(rules: Rules) -> TableSet:
    """Return the small tables that all threads share, with any instant draws. None is written."""
    if rules not in _in_memory:
        table_of: dict[Material, Table] = {}
        for pieces in range(2, PIECES_IN_MEMORY + 1):
            for balance in balances(rules, pieces):
                needed = {each: table_of[each] for each in sorted(needed_by(rules, balance))}
                table = MemoryTable(rules, balance, needed)
                table_of |= dict.fromkeys(table.sizes, table)
        _in_memory.setdefault(rules, TableSet(rules, table_of.values(), has_instant_draws(rules)))
    return _in_memory[rules]


@define
class _Job:
    """A solve that is under way. Whichever thread holds the lock takes the next step."""

    lock: threading.Lock = field(factory=threading.Lock)
    steps: Iterator[int] = iter(())


class MemoryTable(Table):
    """A table that is solved when it is first read, or bit by bit before that.

    :param needed: the table of each material that it can lead to.
    """

    def __init__(self, rules: Rules, balance: Material, needed: Mapping[Material, Table]) -> None:
        super().__init__(rules, balance, has_instant_draws(rules))
        self._needed = needed
        self._data: dict[Material, bytes] = {}
        self._jobs: dict[int, _Job] = {}  # by process, as a fork may catch one in mid-step

    def read(self, material: Material, start: int, end: int) -> tuple[bytes, int]:
        """Return a run of one material's values, and the bytes in each."""
        self.solve(math.inf)
        width = len(self._data[material]) // self.sizes[material]
        return self._data[material][start * width : end * width], width

    def solve(self, deadline: float) -> bool:
        """Go on with the work, until a time. Tell whether it is done."""
        if self._data or not all(table.solve(deadline) for table in self._needed.values()):
            return bool(self._data)
        job = self._jobs.setdefault(os.getpid(), _Job())
        while not self._data and (left := deadline - time.monotonic()) > 0:
            if job.lock.acquire(timeout=min(left, _POLL)):
                try:
                    # The steps run out early if an error or Ctrl-C has ended them.
                    if not self._data and next(job.steps, None) is None:
                        job.steps = self._steps()
                finally:
                    job.lock.release()
        return bool(self._data)

    def _steps(self) -> Iterator[int]:
        solved = {material: table.values(material) for material, table in self._needed.items()}
        data: dict[Material, bytes] = {}
        yield from solve_into(data, self, solved)
        self._data = data


def solve_into(
    data: dict[Material, bytes], table: Table, solved: Mapping[Material, bytes]
) -> Iterator[int]:
    """Solve a table bit by bit, and store each material's values, in one byte if they all fit."""
    values, work = [], 0
    for size in table.sizes.values():
        values.append(array("H", [0]) * size)
        yield 0
    for work in solve(table.rules, table.balance, solved, values, table.has_instant_draws):
        yield work
    is_wide = False
    for material, part in zip(table.sizes, values, strict=True):
        if sys.byteorder == "big":
            part.byteswap()
        low_bytes = []
        for start in range(0, len(part), _CHUNK):
            chunk = bytearray(part[start : start + _CHUNK])
            low_bytes.append(chunk[::2])
            is_wide = is_wide or chunk[1::2] != bytes(len(chunk) // 2)
            yield work
        data[material] = b"".join(low_bytes)
    if is_wide:
        data.update(zip(table.sizes, map(bytes, values), strict=True))


def solve(
    rules: Rules,
    balance: Material,
    solved: Mapping[Material, bytes],
    values: "Sequence[array[int]]",
    with_draws: bool = False,
) -> Iterator[int]:
    """Fill in the values with each side to move, which are all 0 at first, bit by bit.

    It yields the work done so far, which ends at up to twice the number of values.
    With ``with_draws``, an endgame of no moves is a draw.
    """
    if engine := engine_for(rules):
        from draughts_core._kernel._native import Solver

        return Solver(engine, balance, tuple(solved.items()), tuple(values), with_draws)
    return solve_in_python(rules, balance, solved, values, with_draws)


def solve_in_python(
    rules: Rules,
    balance: Material,
    solved: Mapping[Material, bytes],
    values: "Sequence[array[int]]",
    with_draws: bool = False,
) -> Iterator[int]:
    """Work back from the positions that are known, the nearest to the end first."""
    parts, materials = compiled(rules), either_way(balance)
    generator, geometry = parts.generator, parts.geometry
    widths = {material: len(data) // entries(rules, material) for material, data in solved.items()}

    def known_value(state: State) -> int:
        if not generator.can_move(state):
            return 1
        material, index = index_of(rules, state)
        width = widths[material]
        return int.from_bytes(solved[material][index * width : (index + 1) * width], "little")

    states = [state for material in materials for state in positions(rules, material)]
    number_of = {state: number for number, state in enumerate(states)}
    found, moves_left = [0] * len(states), [0] * len(states)
    parents: defaultdict[int, list[int]] = defaultdict(list)
    events: list[tuple[int, int]] = []  # that a position has a move to one of some value
    for number, state in enumerate(states):
        if number % _REPORT_EVERY == 0:
            yield number
        if state is None:
            continue
        moves = generator.legal_moves(state)
        if with_draws and moves and has_run_out(rules, (), state):
            continue
        moves_left[number] = len(moves) or 1
        if not moves:
            events.append((0, number))
        for move in moves:
            after = generator.play(state, move)
            if not (move.captured or move.crowns):
                parents[number_of[flipped_state(geometry, after)]].append(number)
            elif value := known_value(after):
                events.append((value, number))

    heapq.heapify(events)
    work = len(states)
    while events:
        value, number = heapq.heappop(events)
        moves_left[number] -= 1
        # The first move that wins is the quickest, and the last that loses is the slowest.
        if not found[number] and (mover_wins(rules, value + 1) or not moves_left[number]):
            found[number] = value + 1
            for parent in parents.pop(number, ()):
                heapq.heappush(events, (value + 1, parent))
            work += 1
            if work % _REPORT_EVERY == 0:
                yield work
    for part in values:
        part[:], found = array("H", found[: len(part)]), found[len(part) :]
