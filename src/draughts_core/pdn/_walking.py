"""Every move of a game, with its boards."""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeAlias

from attrs import astuple, frozen

from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board
from draughts_core._core.move import Move
from draughts_core.pdn._diagnostics import Code, exported
from draughts_core.pdn._node import Line, Node
from draughts_core.pdn._record import Record
from draughts_core.pdn._replay import play_line, start_board

Path: TypeAlias = tuple[int, ...]


@exported
@frozen
class Step:
    """One move of a game, as :meth:`Game.walk` finds it."""

    #: Its place: ``(index,)`` in the main line, and ``(index, which, index, ...)`` in a variation.
    path: tuple[int, ...]
    #: What is written there.
    node: Node
    #: The move that it means.
    move: Move
    #: The board that the move is played on.
    before: Board
    #: The board that it leads to.
    after: Board

    def __reduce__(self) -> tuple[Any, ...]:
        return Step, astuple(self, recurse=False)


def first_board(record: Record) -> Board | None:
    """Return the board that a game begins with, if that is known."""
    rules, fatal = record.choice.rules, record.source.fatal
    if rules is None or (fatal and fatal.code is Code.DAMAGED_TAG):
        return None
    with contextlib.suppress(DraughtsError):
        return start_board(rules, record)
    return None


def walk(record: Record) -> Iterator[Step]:
    """Yield the moves that can be played, in the order of the text."""
    mainline, source = record.mainline, record.source
    if source.fatal:  # what follows a fault in the structure may belong to any line
        mainline = mainline[: sum(at < source.fatal.offset for at in source.layout.offsets)]
    if board := first_board(record):
        yield from _walk_line(board, mainline, ())


def _walk_line(board: Board, line: Line, prefix: Path) -> Iterator[Step]:
    plies = play_line(board, line)
    for index, node in enumerate(line):
        try:
            move, after, _ = next(plies)
        except DraughtsError:
            move = after = None
        if move and after:
            yield Step((*prefix, index), node, move, board, after)
        for which, variation in enumerate(node.variations):
            yield from _walk_line(board, variation, (*prefix, index, which))
        if after is None:
            return
        board = after
