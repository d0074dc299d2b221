"""The kernel's perft, behind the same names as the Python one."""

import os

from draughts_core._base.errors import DraughtsError
from draughts_core._core.reference import next_ply
from draughts_core._core.rules import Rules
from draughts_core._core.state import State
from draughts_core._kernel import _native


class LeafCounter:
    """Counts leaves without the GIL. Threads may share one, and then share its table."""

    def __init__(self, rules: Rules, engine: _native.Engine, hash_mb: int) -> None:
        bits = {"0": 0, "256": 256}.get(os.environ.get("DRAUGHTS_CORE_VECTOR", ""), 512)
        try:
            self._counter = _native.Counter(engine, hash_mb, bits)
        except MemoryError:
            raise DraughtsError(f"hash_mb={hash_mb} is more memory than there is") from None
        self._rules = rules
        self.path = self._counter.path()

    def count(self, state: State, depth: int) -> int:
        """Return the number of move sequences of a length, which is at least 1."""
        total, positions = 0, {state: 1}
        while positions:
            # Past 64 bits, go one ply down and let Python's integers do the adding.
            too_large = {}
            for position, paths in positions.items():
                leaves = self._counter.count(position, depth)
                if leaves is None:
                    too_large[position] = paths
                else:
                    total += paths * leaves
            positions, depth = next_ply(self._rules, too_large), depth - 1
        return total

    def stop(self) -> None:
        """Make the counts that other threads are running raise soon."""
        self._counter.stop()
