"""From a wrong count to the position that shows it, shrunk, and its likely cause."""

import contextlib
import functools
import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from attrs import astuple, evolve, field, frozen

from draughts_core._api.backend import apply, legal_moves
from draughts_core._api.perft import MAX_DEPTH, perft
from draughts_core._base.errors import DraughtsError, as_int, require_type
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted
from draughts_core._core.board import Board, Position, make_board, state_of
from draughts_core._core.geometry import bits_of
from draughts_core._core.move import Move
from draughts_core.bench._conventions import Counting
from draughts_core.bench._count_causes import cause_of
from draughts_core.bench._drivers import CountFunction, ask, require_function
from draughts_core.bench._mutations import without_runs

_FEW_PIECES = 8  # with no more, taking two away at once is tried too

_AFFORDABLE_LEAVES = 20_000


@exported_from("draughts_core.bench")
@frozen
class Bug:
    """A position where a generator goes wrong. ``str(bug)`` is the whole report."""

    #: The position.
    board: Board
    #: The moves that lead to it from the board that was given.
    path: tuple[Move, ...]
    #: The depth of the counts below. Above 1, the fault may be in where a move leads.
    depth: int
    #: The right count.
    expected: int
    #: The generator's count.
    found: int
    #: The board that ``path`` starts from, or None if there is no path.
    start: Board | None = field(default=None, eq=False)
    #: The mistake that gives the generator's counts here and elsewhere, or None if none is known.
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


def find_bug(counter: CountFunction, board: Board, depth: int) -> Bug | None:
    """Return the shallowest position where a counter goes wrong, or None if it is right.

    ``counter(fen, depth)`` is the generator's perft. It is asked about every depth from 1 to
    ``depth``. If it raises or returns no count, this raises :class:`CounterError`.
    """
    require_function(counter)
    require_type("board", board, Board)
    depth = as_int("depth", depth, 0, MAX_DEPTH)
    return locate(counter, Counting(board.rules), board, depth)


def locate(
    counter: CountFunction, counting: Counting, board: Board, depth: int, deadline: float = math.inf
) -> Bug | None:
    """Do as :func:`find_bug`, for a counter that counts routes in some way."""
    asked = functools.cache(functools.partial(ask, counter))
    ours = functools.partial(counting.perft, deadline=deadline)

    def theirs(at: Board, plies: int) -> int:
        return asked(at.fen(), plies) if plies else 1

    wrong = (plies for plies in range(1, depth + 1) if theirs(board, plies) != ours(board, plies))
    # Level by level, so that the first fault found is the nearest.
    suspects: list[tuple[Board, tuple[Move, ...]]] = [(board, ())]
    for plies in range(next(wrong, 0), 0, -1):
        deeper: dict[Position, tuple[Board, tuple[Move, ...]]] = {}
        for at, path in suspects:
            children = [(apply(at, move), (*path, move)) for move in legal_moves(at)]
            below = (counting.routes(at, way[-1]) * theirs(to, plies - 1) for to, way in children)
            if theirs(at, plies) != sum(below):
                shown = 1 if theirs(at, 1) != ours(at, 1) else plies
                start = board if path else None
                return Bug(at, path, shown, ours(at, shown), theirs(at, shown), start)
            for child, child_path in children:
                if theirs(child, plies - 1) != ours(child, plies - 1):
                    deeper.setdefault(child.position, (child, child_path))
        suspects = list(deeper.values())
    return None


def diagnose(counter: CountFunction, ours: Counting, first: Bug, deadline: float) -> Bug:
    """Shrink a wrong count's position until no piece can go, and name the cause if it is sure."""
    theirs = functools.cache(functools.partial(ask, counter))
    bug = first
    # Neither a crash on the way nor the end of the time may hide the wrong count that is known.
    with contextlib.suppress(DraughtsError):
        if theirs(first.board.fen(), first.depth) != first.found:
            return evolve(bug, cause="asked again it gave another count, so it keeps some state")
        for smaller in _shrink(theirs, ours, first, deadline):
            bug = smaller
    with contextlib.suppress(DraughtsError):
        wrong = [(each.board, each.depth) for each in (bug, first)]
        return evolve(bug, cause=cause_of(theirs, ours, wrong, deadline))
    return bug


def _shrink(theirs: CountFunction, ours: Counting, first: Bug, deadline: float) -> Iterator[Bug]:
    def fails(board: Board, depth: int, most_leaves: int) -> bool:
        # Fewer pieces can mean far more leaves, and then the generator is not asked.
        affordable = all(perft(board, plies) <= most_leaves for plies in range(1, depth + 1))
        return affordable and theirs(board.fen(), depth) != ours.perft(board, depth, deadline)

    smaller: Board | None = first.board
    depth = first.depth
    while smaller and (bug := locate(theirs, ours, smaller, depth, deadline)):
        yield evolve(bug, path=(), start=None)
        depth = bug.depth
        most = max(2 * bug.expected, _AFFORDABLE_LEAVES)
        smaller = next((each for each in with_fewer(bug.board) if fails(each, depth, most)), None)


def with_fewer(board: Board) -> Iterator[Board]:
    """Leave each side a piece, as some generators take an empty side for a finished game."""
    own, enemy, kings, side, runs = state_of(board)
    if runs:
        yield without_runs(board)
    pieces = list(bits_of(own | enemy))
    halves = [sum(pieces[start :: 1 << power]) for power in (1, 2) for start in range(1 << power)]
    pairs = map(sum, combinations(pieces, 2)) if len(pieces) <= _FEW_PIECES else ()
    for gone in filter(None, (*halves, *pieces, *pairs)):
        left = own & ~gone, enemy & ~gone
        has_men = sum(each for each in left if each & ~kings)
        if all(left):
            kept = tuple(run for run in runs if run[0] & has_men)
            yield make_board(board.rules, (*left, kings & ~gone, side, kept))
