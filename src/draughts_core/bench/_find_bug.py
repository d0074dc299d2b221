"""Finding where somebody's move generator goes wrong, from its counts alone."""

import functools
from typing import Any

from attrs import astuple, field, frozen

from draughts_core._api.backend import apply, legal_moves
from draughts_core._api.perft import MAX_DEPTH, perft
from draughts_core._base.errors import as_int, require_type
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted
from draughts_core._core.board import Board, Position
from draughts_core._core.move import Move
from draughts_core.bench._counters import CountFunction, ask, require_function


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
    #: What is likely wrong, in words, or None if it was not looked into.
    cause: str | None = field(default=None, eq=False)

    def __str__(self) -> str:
        if self.depth == 1:
            verdict = (
                f"It counts {counted(self.found, 'move')} here, and should count {self.expected}."
            )
        else:
            verdict = (
                f"It counts {self.found:,} here at depth {self.depth}, and should count "
                f"{self.expected:,}."
            )
            if not self.cause:
                verdict += (
                    "\nIts counts after the legal moves do not add up to that, so one of its "
                    "moves here leads to a wrong position."
                )
        return "\n".join(
            [
                f"The generator goes wrong in {self.board.fen()}",
                str(self.board),
                *([f"Starting from: {self.start.fen()}"] if self.start else []),
                *([f"Reached by: {' '.join(map(str, self.path))}"] if self.path else []),
                f"Legal moves: {', '.join(map(str, legal_moves(self.board))) or 'none'}",
                verdict,
                *([f"Likely cause: {self.cause}."] if self.cause else []),
            ]
        )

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
    asked = functools.cache(functools.partial(ask, counter))

    def theirs(at: Board, plies: int) -> int:
        return asked(at.fen(), plies) if plies else 1

    wrong = (plies for plies in range(1, depth + 1) if theirs(board, plies) != perft(board, plies))
    # Level by level, so that the first fault found is the nearest.
    suspects: list[tuple[Board, tuple[Move, ...]]] = [(board, ())]
    for plies in range(next(wrong, 0), 0, -1):
        deeper: dict[Position, tuple[Board, tuple[Move, ...]]] = {}
        for at, path in suspects:
            children = [(apply(at, move), (*path, move)) for move in legal_moves(at)]
            if theirs(at, plies) != sum(theirs(child, plies - 1) for child, _ in children):
                shown = 1 if theirs(at, 1) != len(children) else plies
                start = board if path else None
                return Bug(at, path, shown, perft(at, shown), theirs(at, shown), start)
            for child, child_path in children:
                if theirs(child, plies - 1) != perft(child, plies - 1):
                    deeper.setdefault(child.position, (child, child_path))
        suspects = list(deeper.values())
    return None
