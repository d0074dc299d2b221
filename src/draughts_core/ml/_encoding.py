"""The planes and the actions. Users train on them, so neither can ever change.

Both are seen from the mover's side: the board is turned so that its men go up.
"""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from draughts_core import (
    ENGLISH,
    Board,
    Color,
    DraughtsError,
    IllegalMoveError,
    Move,
    Outcome,
    Refusal,
    Rules,
    legal_moves,
    outcome,
)
from draughts_core._api.backend import engine_for
from draughts_core._api.moves import pieces_along, refusal_of
from draughts_core._base.errors import require_type, unboxed
from draughts_core._base.public import exported_from
from draughts_core._base.wording import quoted
from draughts_core._core.board import draw_counters, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.move import make_move
from draughts_core._core.move_text import read_any
from draughts_core._core.movegen import result_of
from draughts_core._core.outcome import endgame_plies_left
from draughts_core._core.state import RUNS, SIDE

if TYPE_CHECKING:
    from draughts_core._kernel import _native

#: The squares of a capture that is under way, or none.
CapturePath: TypeAlias = tuple[int, ...]
Planes: TypeAlias = NDArray[np.uint8]

PLANES = 10
OWN_MEN, OWN_KINGS, OTHER_MEN, OTHER_KINGS, JUMPING, JUMPED, KING_RUNS = range(7)
REPEATS, QUIET_PLIES, ENDGAME_PLIES_LEFT = range(7, PLANES)
MAX_COUNT = 255


class Encoding:
    """The tables of one rule set."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.shape = PLANES, rules.height, rules.width
        self.geometry = geometry = compiled(rules).geometry
        reach = None if rules.flying_kings else 2
        #: Each action's two squares, as they are numbered for the side on the high ones.
        self.hops = sorted(
            (square, geometry.square_of[landing])
            for square, bit in geometry.bit_of.items()
            for shift in geometry.every_shift
            for landing in geometry.ray(bit, shift, geometry.all_squares)[:reach]
        )
        self._action_of = {hop: action for action, hop in enumerate(self.hops)}
        self._cells = bytes(row * rules.width + column for row, column in geometry.cell_of.values())
        #: The kernel's form of these tables, if it can hold them.
        self.native: _native.Encoding | None = None
        if engine_for(rules):
            from draughts_core._kernel._native import Encoding as NativeEncoding

            cell_count, hops = rules.height * rules.width, bytes(sum(self.hops, ()))
            with contextlib.suppress(NotImplementedError):
                self.native = NativeEncoding(Board(rules), cell_count, self._cells, hops)

    def __reduce__(self) -> tuple[Any, ...]:
        return encoding_of, (self.rules,)  # an environment holds one, and tools copy those

    def routes(self, board: Board) -> Sequence[Move]:
        """Return the route that actions take for each legal move.

        Which of two merged routes is kept depends on the square numbers, so the mover's are used.
        """
        moves = legal_moves(board)
        if (
            state_of(board)[SIDE]
            or not self.rules.merge_routes
            or all(len(m.path) < 3 for m in moves)
        ):
            return moves
        return [
            make_move(
                self._renumber(board, m.path),
                self._renumber(board, m.captured),
                m.crowns,
                self.rules,
            )
            for m in legal_moves(board.flipped())
        ]

    def path_of(self, board: Board, move: Move) -> CapturePath:
        """Return the squares that actions take for a legal move."""
        if len(move.path) < 3 or not self.rules.merge_routes:
            return move.path
        return next(m.path for m in self.routes(board) if result_of(m) == result_of(move))

    def actions_along(self, board: Board, path: Iterable[int]) -> list[int]:
        """Return the action of each hop of a path."""
        return [self._action_of[hop] for hop in pairwise(self._renumber(board, path))]

    def legal_actions(self, board: Board, path: CapturePath) -> list[int]:
        """Return the hops that go on with some route, in the order of those routes."""
        done = max(len(path) - 1, 0)
        hops = [m.path[done : done + 2] for m in self.routes(board) if m.path[: len(path)] == path]
        return [self.actions_along(board, hop)[0] for hop in dict.fromkeys(hops) if len(hop) == 2]

    def path_after(self, board: Board, path: CapturePath, action: int) -> CapturePath:
        """Return a path with one more hop, or raise if that action is not legal."""
        legal = self.legal_actions(board, path)
        if not 0 <= action < len(self.hops):
            why = f"there is no action {quoted(int(action))}; they are 0 to {len(self.hops) - 1}"
            raise IllegalMoveError(why, Refusal.UNREACHABLE)
        origin, landing = self._renumber(board, self.hops[action])
        longer = (*(path or [origin]), landing)
        if action in legal:
            return longer
        name = board.rules.square_name
        error = None if path and origin != path[-1] else refusal_of(board, longer)
        why = str(error or f"{name(origin)} to {name(landing)} is not the next hop of a legal move")
        reason = getattr(error, "reason", Refusal.UNREACHABLE)
        raise IllegalMoveError(
            f"action {action} is not among the legal {sorted(legal)}: {why}", reason
        )

    def hop(self, board: Board, path: CapturePath, action: int) -> tuple[CapturePath, bool]:
        """Return a path with one more hop, and whether that makes the move whole."""
        path = self.path_after(board, path, action)
        return path, not self.legal_actions(board, path)

    def view(self, board: Board, path: CapturePath, planes: Planes, mask: NDArray[Any]) -> bool:
        """Write one game's planes and mask, and return whether it is over."""
        self.write_planes(board, path, planes)
        mask[:] = 0
        if outcome(board):
            return True
        mask[self.legal_actions(board, path)] = 1
        return False

    def observe(self, boards: Sequence[Board], paths: Sequence[CapturePath] = ()) -> Planes:
        """Return the planes of some boards, each with the capture that is under way."""
        planes = np.empty((len(boards), *self.shape), np.uint8)
        if self.native:
            self.native.observe(tuple(boards), tuple(paths), planes)
        else:
            for row, board, path in zip(planes, boards, paths or [()] * len(boards), strict=True):
                self.write_planes(board, path, row)
        return planes

    def write_planes(self, board: Board, path: CapturePath, planes: Planes) -> None:
        """State the planes, which the kernel's are held to."""
        pieces, turn = pieces_along(board, path), board.turn
        marks = [
            ((OWN_MEN if piece.color is turn else OTHER_MEN) + piece.king, square, 1)
            for square, piece in pieces.items()
        ]
        if path:
            begun = next(move for move in self.routes(board) if move.path[: len(path)] == path)
            marks += [(JUMPED, square, 1) for square in begun.captured[: len(path) - 1]]
            marks.append((JUMPING, path[-1], 1))
        square_of = self.geometry.square_of
        marks += [(KING_RUNS, square_of[king], steps) for king, steps in state_of(board)[RUNS]]
        planes[:] = 0
        flat = planes.reshape(PLANES, -1)
        seen = self._renumber(board, [square for _, square, _ in marks])
        for (plane, _, value), square in zip(marks, seen, strict=True):
            flat[plane, self._cells[square - 1]] = value
        planes[REPEATS] = min(board.repetitions - 1, MAX_COUNT)
        planes[QUIET_PLIES] = min(board.quiet_plies, MAX_COUNT)
        plies_left = endgame_plies_left(self.rules, draw_counters(board).clocks)
        planes[ENDGAME_PLIES_LEFT] = min(plies_left, MAX_COUNT)

    def _renumber(self, board: Board, squares: Iterable[int]) -> CapturePath:
        """Renumber squares for the mover, or back again."""
        if state_of(board)[SIDE]:
            return tuple(squares)
        last = len(self._cells)
        return tuple([last + 1 - square for square in squares])


@functools.lru_cache(maxsize=64)
def encoding_of(rules: Rules) -> Encoding:
    """Return a rule set's tables."""
    return Encoding(rules)


def encode(boards: Iterable[Board]) -> NDArray[np.uint8]:
    """Return the planes of some boards of one rule set, as :meth:`Batch.observations` does."""
    rules, listed = of_one_rule_set(boards)
    return encoding_of(rules).observe(listed)


def hops(rules: Rules = ENGLISH) -> NDArray[np.int64]:
    """Return a row for each action: the squares that it goes from and to.

    For the side that starts on the low squares, square s of n stands for n+1-s.
    """
    require_type("rules", rules, Rules)
    return np.array(encoding_of(rules).hops, np.int64)


def actions_of(board: Board, move: Move | str | Iterable[int]) -> tuple[int, ...]:
    """Return the actions that play a legal move: one for a step, and one for each jump."""
    found = read_any(board, move, legal_moves(board))
    encoding = encoding_of(board.rules)
    return tuple(encoding.actions_along(board, encoding.path_of(board, found)))


def move_of(board: Board, actions: Iterable[int]) -> Move:
    """Return the legal move that some actions play, or raise :class:`~.IllegalMoveError`."""
    moves = legal_moves(board)
    path: CapturePath = ()
    for action in map(unboxed, actions):
        require_type("an action", action, int)
        path = encoding_of(board.rules).path_after(board, path, action)
    if path and not encoding_of(board.rules).legal_actions(board, path):
        return read_any(board, path, moves)
    raise IllegalMoveError("the actions stop before the move is whole", Refusal.CAPTURE_UNFINISHED)


def of_one_rule_set(boards: Iterable[Board]) -> tuple[Rules, tuple[Board, ...]]:
    """Check a user's boards, and return their rules too."""
    require_type("boards", boards, Iterable)
    listed = tuple(boards)
    rules = listed[0].rules if listed and isinstance(listed[0], Board) else ENGLISH
    for index, board in enumerate(listed):
        if type(board) is not Board or board.rules is not rules:
            require_type(f"board {index}", board, Board)
            raise DraughtsError(f"board {index} has the rules {board.rules!r}, not {rules!r}")
    return rules, listed


def reward_for(color: Color, ending: Outcome | None) -> float:
    """Return 1 once a side has won, and -1 once it has lost."""
    if ending is None or ending.winner is None:
        return 0.0
    return 1.0 if ending.winner is color else -1.0


@exported_from("draughts_core.ml")
class Samples(NamedTuple):
    """A row for each hop of some games, in their order.

    Attributes:
        observations: The planes before the hop.
        actions: The hop that was played.
        results: How the game ended for the side that played it: 1, 0 or -1, or NaN if that is not
            clear.
    """

    observations: NDArray[np.uint8]
    actions: NDArray[np.int64]
    results: NDArray[np.float32]


@exported_from("draughts_core.ml")
class DetailedSamples(NamedTuple):
    """The fields of :class:`Samples`, and two more.

    Attributes:
        observations: The planes before the hop.
        actions: The hop that was played.
        results: How the game ended for the side that played it.
        masks: Which actions were legal.
        games: The game's index in the source, from 0. Those that were skipped count too.
    """

    observations: NDArray[np.uint8]
    actions: NDArray[np.int64]
    results: NDArray[np.float32]
    masks: NDArray[np.bool_]
    games: NDArray[np.int64]
