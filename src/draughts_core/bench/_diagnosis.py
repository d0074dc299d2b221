"""From a wrong count to the position that shows it, shrunk, and its likely cause."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from typing import Any

from attrs import astuple, evolve, field, frozen

from draughts_core import Color
from draughts_core._api.backend import apply, legal_moves
from draughts_core._api.perft import MAX_DEPTH, perft
from draughts_core._base.errors import DraughtsError, as_int, require_type
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted, listed
from draughts_core._core.board import Board, Position, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of
from draughts_core._core.move import Move
from draughts_core._core.state import KINGS
from draughts_core.bench._counters import CountFunction, ask, require_function
from draughts_core.bench._misreadings import misreadings, under, without_runs

_FEW_PIECES = 8  # with no more, taking two away at once is tried too

_LONG_LIST = 12

_MAX_KINDS = 3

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
    #: What is likely wrong, in words, or None if it was not looked into.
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
                summary += (
                    "\nIts counts after the legal moves do not add up to that, so one of its "
                    "moves here leads to a wrong position."
                )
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


def diagnose(counter: CountFunction, board: Board, depth: int, found: int) -> Bug:
    """Shrink a wrong count's position until no piece can go, and name the likely cause."""
    theirs = functools.cache(functools.partial(ask, counter))
    first = bug = Bug(board, (), depth, perft(board, depth), found)
    # A crash on the way must not hide the wrong count that is known.
    with contextlib.suppress(DraughtsError):
        if theirs(board.fen(), depth) != found:
            return evolve(bug, cause="asked again it gave another count, so it keeps some state")
        if misread := _misreading(theirs, first):
            first = bug = evolve(bug, cause=misread)
        for smaller in _shrink(theirs, board, depth):
            bug = smaller
        if first.cause and (misread := _misreading(theirs, bug, first)):
            return evolve(bug, cause=misread)
    return evolve(bug, cause=_kind_of_move(bug))


def _shrink(theirs: CountFunction, board: Board, depth: int) -> Iterator[Bug]:
    smaller: Board | None = board
    while smaller and (bug := find_bug(theirs, smaller, depth)):
        yield evolve(bug, path=(), start=None)
        depth = bug.depth
        most = max(2 * bug.expected, _AFFORDABLE_LEAVES)
        smaller = next((b for b in _with_fewer(bug.board) if _fails(theirs, b, depth, most)), None)


def _fails(theirs: CountFunction, board: Board, depth: int, most_leaves: int) -> bool:
    """Fewer pieces can mean far more leaves, and then the generator is not asked."""
    affordable = all(perft(board, plies) <= most_leaves for plies in range(1, depth + 1))
    return affordable and theirs(board.fen(), depth) != perft(board, depth)


def _with_fewer(board: Board) -> Iterator[Board]:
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


def _misreading(theirs: CountFunction, *bugs: Bug) -> str | None:
    """Name other rules that give the generator's count at every depth of all these."""

    def explains(read: Callable[[Board], Board]) -> bool:
        # Shallow first: a tree that is small under our rules may be huge under others.
        with contextlib.suppress(DraughtsError):
            return all(
                perft(read(bug.board), depth) == theirs(bug.board.fen(), depth)
                for bug in bugs
                for depth in range(1, bug.depth + 1)
            )
        return False

    for words, rules in misreadings(bugs[0].board.rules).items():
        if explains(functools.partial(under, rules)):
            return words
    for color in compiled(bugs[0].board.rules).geometry.colors:
        if explains(functools.partial(_with_turn, color)):
            return f"the side to move is ignored, and {color} always moves"
    return None


def _with_turn(color: Color, board: Board) -> Board:
    return board if board.turn is color else board.passed()


def _kind_of_move(bug: Bug) -> str:
    board, moves = bug.board, legal_moves(bug.board)
    color = board.turn
    each_kind = list(dict.fromkeys(_describe(board, move) for move in moves))
    kinds = listed(each_kind) if len(each_kind) <= _MAX_KINDS else f"moves such as {each_kind[0]}"
    own, enemy, kings, _, runs = state_of(board)
    if runs:
        return "a king's run of steps is counted or ended wrongly, or not read from the FEN"
    if bug.depth > 1:
        may_take_king = kings & enemy and any(move.captured for move in moves)
        flag = ", or a king's mark stays behind" if may_take_king or kings & own else ""
        return f"{kinds} takes the wrong pieces, or leaves the wrong piece or square{flag}"
    if not moves:
        return f"it moves a {color} piece that is blocked, or counts a lost position as a leaf"
    if len(moves) > bug.found >= _LONG_LIST:
        return f"its list holds only {bug.found} moves, or it misses {kinds}"
    if bug.found > bug.expected and any(_keeps_to_a_line(board, move) for move in moves):
        return "jumps along one line are one route, wherever the king touches down between them"
    if any(move.captured for move in moves):
        if bug.found > bug.expected:
            return f"it cuts short, repeats or wrongly ranks {kinds}, or allows an illegal move"
        return f"it misses, merges, cuts short or wrongly ranks {kinds}"
    if bug.found < bug.expected:
        return f"it misses {kinds}, or sees a capture where there is none"
    return f"it allows a move that {color} does not have, beside {kinds}"


def _keeps_to_a_line(board: Board, move: Move) -> bool:
    """Tell whether a capture has a choice of squares between two victims on one line."""
    between = compiled(board.rules).geometry.between
    lines = (between(*pair) or () for pair in pairwise(move.captured))
    return any(len(line) > 1 and at in line for line, at in zip(lines, move.path[1:], strict=False))


def _describe(board: Board, move: Move) -> str:
    king = state_of(board)[KINGS] & compiled(board.rules).geometry.bit_of[move.origin]
    what = f"a capture of {counted(len(move.captured), 'piece')}" if move.captured else "a step"
    how = " in a ring" if move.origin == move.destination else ""
    if move.crowns:
        how = " that is crowned"
    return f"{what} by a {board.turn} {'king' if king else 'man'}{how}"
