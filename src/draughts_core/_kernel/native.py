"""The C back end, behind the same names as the Python one. Unbuilt, it fails to import."""

import os

from draughts_core._core import reference as play
from draughts_core._core.board.board import Board
from draughts_core._core.errors import DraughtsError
from draughts_core._core.game.move import Move
from draughts_core._core.game.state import State
from draughts_core._core.rules.rule_set import Progress, Rules
from draughts_core._core.text.move_text import read_move
from draughts_core._kernel._native import Counter, apply, bind, legal_moves

__all__ = ["LeafCounter", "apply", "legal_moves"]


def _movement(rules: Rules) -> tuple[int, ...]:
    """Flatten a rule set in the order that read_rules() in module.c expects."""
    geometry = rules._geometry
    return (
        geometry.everywhere,
        *geometry.crowning_row,
        geometry.width // 2,
        rules._men_capture_backwards,
        rules._men_capture_kings,
        rules._flying_kings,
        rules._crowns_in_passing,
        sum(1 << priority.value - 1 for priority in rules._priorities),
        rules.forced_capture,
        rules.merge_routes,
    )


def _describe(rules: Rules) -> tuple[tuple[int, ...], bool, bool]:
    man_moves_are_progress = rules.progress is Progress.CAPTURE_OR_MAN_MOVE
    return _movement(rules), man_moves_are_progress, bool(rules._endgame_limits)


def _apply_slowly(board: Board, move: Move | str) -> Board:
    """Take the calls that the kernel does not: text, illegal moves and wrong types."""
    if type(board) is Board and isinstance(move, str):
        found = read_move(board, move, legal_moves(board))
        return apply(board, found)
    return play.apply(board, move)


_apply_slowly.__qualname__ = "apply"  # the name in a TypeError about its arguments
bind(Board, Move, _describe, play.clocks_after, play.legal_moves, _apply_slowly)


class LeafCounter:
    """Counts leaves without the GIL. Threads may share one, and then share its table."""

    def __init__(self, rules: Rules, hash_mb: int) -> None:
        vector = os.environ.get("DRAUGHTS_CORE_VECTOR") != "0"
        try:
            self._counter = Counter(_movement(rules), hash_mb, vector)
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
            for position, ways in positions.items():
                leaves = self._counter.count(position, depth)
                if leaves is None:
                    too_large[position] = ways
                else:
                    total += ways * leaves
            positions, depth = play.next_ply(self._rules, too_large), depth - 1
        return total

    def stop(self) -> None:
        """Make the counts that other threads are running raise soon."""
        self._counter.stop()
