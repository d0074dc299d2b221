"""Solving one balance of pieces. The kernel's solver is held to this one.

A position's value is 0 in a draw, and otherwise one more than the plies to the end. The side that
is to move at the end has lost, or in giveaway won, so the value also says who wins.
"""

import heapq
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from draughts_core import Rules
from draughts_core._api.backend import engine_for
from draughts_core._core.compiled import compiled
from draughts_core._core.state import State, flipped_state
from draughts_core.endgames._places import Material, either_way, entries, place_of, positions

_REPORT_EVERY = 4096


def mover_wins(rules: Rules, value: int) -> bool:
    """Tell who wins a position that is no draw."""
    return (value % 2 == 0) != rules.giveaway


def bytes_to_solve(rules: Rules) -> int:
    """Return about how much memory each position takes while it is being solved."""
    return 4 if engine_for(rules) else 500


def solve(
    rules: Rules,
    balance: Material,
    solved: Mapping[Material, bytes],
    values: "Sequence[array[int]]",
) -> Iterator[int]:
    """Fill in the values with each side to move, bit by bit.

    It yields the work done so far, which ends at up to twice the number of values.
    """
    if engine := engine_for(rules):
        from draughts_core._kernel._native import Solver

        return Solver(engine, balance, tuple(solved.items()), tuple(values))
    return solve_in_python(rules, balance, solved, values)


def solve_in_python(
    rules: Rules,
    balance: Material,
    solved: Mapping[Material, bytes],
    values: "Sequence[array[int]]",
) -> Iterator[int]:
    """Work back from the positions that are known, the nearest to the end first."""
    generator, materials = compiled(rules).generator, either_way(balance)
    widths = {material: len(data) // entries(rules, material) for material, data in solved.items()}

    def known_value(state: State) -> int:
        if not generator.can_move(state):
            return 1
        material, index = place_of(rules, state)
        width = widths[material]
        return int.from_bytes(solved[material][index * width : (index + 1) * width], "little")

    states = [state for material in materials for state in positions(rules, material)]
    number_of = {state: number for number, state in enumerate(states)}
    found, moves_left = [0] * len(states), [0] * len(states)
    parents: defaultdict[int, list[int]] = defaultdict(list)
    news: list[tuple[int, int]] = []  # that a position has a move to one of some value
    for number, state in enumerate(states):
        if number % _REPORT_EVERY == 0:
            yield number
        if state is None:
            continue
        moves = generator.legal_moves(state)
        moves_left[number] = len(moves) or 1
        if not moves:
            news.append((0, number))
        for move in moves:
            after = generator.play(state, move)
            if not (move.captured or move.crowns):
                parents[number_of[flipped_state(compiled(rules).geometry, after)]].append(number)
            elif value := known_value(after):
                news.append((value, number))

    heapq.heapify(news)
    work = len(states)
    while news:
        value, number = heapq.heappop(news)
        moves_left[number] -= 1
        # The first move that wins is the quickest, and the last that loses is the slowest.
        if not found[number] and (mover_wins(rules, value + 1) or not moves_left[number]):
            found[number] = value + 1
            for parent in parents.pop(number, ()):
                heapq.heappush(news, (value + 1, parent))
            if (work := work + 1) % _REPORT_EVERY == 0:
                yield work
    for part in values:
        part[:], found = array("H", found[: len(part)]), found[len(part) :]
