"""Solving one table by retrograde analysis. The kernel's solver is held to the one here.

A position's value is 0 in a draw, and otherwise one more than the plies to the end. The side that
is to move at the end has lost, or in giveaway won, so the value also says who wins.
"""

import functools
import heapq
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from draughts_core import Rules
from draughts_core._api.backend import engine_for
from draughts_core._core.compiled import compiled
from draughts_core._core.outcome import has_run_out
from draughts_core._core.state import State, flipped_state
from draughts_core.endgames._files import (
    Table,
)
from draughts_core.endgames._index import (
    Material,
    either_way,
    entries,
    index_of,
    mover_wins,
    needed_by,
    positions,
)

_REPORT_EVERY = 4096


class MemoryTable(Table):
    """A table that is solved when it is first read, and never written.

    :param others: has, by then, the table of each material that it can lead to.
    """

    def __init__(
        self, rules: Rules, balance: Material, others: Mapping[Material, Table], with_draws: bool
    ) -> None:
        super().__init__(rules, balance, 2, with_draws)
        self._others = others

    @functools.cached_property
    def _data(self) -> bytes:
        rules, balance = self.rules, self.balance
        solved = {each: self._others[each].values(each) for each in needed_by(rules, balance)}
        values = [array("H", [0]) * entries(rules, material) for material in self.spans]
        for _ in solve(rules, balance, solved, values, self.has_instant_draws):
            pass
        for part in values if sys.byteorder == "big" else ():
            part.byteswap()
        return b"".join(values)

    def _bytes(self, start: int, end: int) -> bytes:
        return self._data[start:end]


def bytes_to_solve(rules: Rules) -> int:
    """Return about how much memory each position takes while it is being solved."""
    return 4 if engine_for(rules) else 500


def solve(
    rules: Rules,
    balance: Material,
    solved: Mapping[Material, bytes],
    values: "Sequence[array[int]]",
    with_draws: bool = False,
) -> Iterator[int]:
    """Fill in the values with each side to move, bit by bit.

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
