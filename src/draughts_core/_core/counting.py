"""Counting the leaves of the move tree, in Python."""

from collections.abc import Mapping

from draughts_core._core.compiled import plan_of
from draughts_core._core.rules import Rules
from draughts_core._core.state import State

_BYTES_FOR_EACH_ENTRY = 320  # a dict slot, the key's two tuples, and their ints


def next_ply(rules: Rules, positions: Mapping[State, int]) -> dict[State, int]:
    """Return the distinct positions one ply on, each with the number of ways to reach it."""
    generator = plan_of(rules).generator
    children: dict[State, int] = {}
    for state, ways in positions.items():
        for move in generator.legal_moves(state):
            child = generator.play(state, move)
            children[child] = children.get(child, 0) + ways
    return children


class LeafCounter:
    """Counts the leaves of move trees, and remembers subtrees in about ``hash_mb`` megabytes."""

    path = "reference"

    def __init__(self, rules: Rules, hash_mb: int) -> None:
        self._generator = plan_of(rules).generator
        self._capacity = hash_mb * 2**20 // _BYTES_FOR_EACH_ENTRY
        self._known: dict[tuple[State, int], int] = {}

    def count(self, state: State, depth: int) -> int:
        """Return the number of move sequences of a length, which is at least 1."""
        generator = self._generator
        if depth == 1:
            return len(generator.legal_moves(state))
        if self._capacity and (state, depth) in self._known:
            return self._known[state, depth]
        leaves = 0
        for move in generator.legal_moves(state):
            leaves += self.count(generator.play(state, move), depth - 1)
        if self._capacity:
            if len(self._known) >= self._capacity:
                self._known.clear()
            self._known[state, depth] = leaves
        return leaves
