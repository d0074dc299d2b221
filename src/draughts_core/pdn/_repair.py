"""Finding the one slip of the pen that makes a line go wrong, which may lie some moves earlier."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from draughts_core._api.backend import apply, legal_moves
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import CAPTURE_SIGNS, DASHES
from draughts_core._core.board import Board
from draughts_core._core.geometry import Notation
from draughts_core._core.move import Move
from draughts_core._core.move_text import write_move
from draughts_core.pdn._node import Line, set_up_fen
from draughts_core.pdn._replay import fitting_moves

#: The plies that may be tried for a main line, and again for all of a game's variations.
MOST_PLIES_TRIED = 20_000
FURTHEST_BACK = 200
_WHOLE_SQUARE, _FAR, _TELLING_PLIES = 1.5, 2, 4
_LOOK_ALIKES = str.maketrans("lIi|OoSsZzB", "11110055228")
_LONGEST_WORD = 60


class Repair(NamedTuple):
    """What a line's node should have been."""

    at: int
    before: Board
    meant: str


class _OutOfWorkError(Exception):
    """Ends a search that has had its share."""


class Repairer:
    """Searches lines, within one budget."""

    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self._plies_left = MOST_PLIES_TRIED

    def repair(self, line: Line, boards: Sequence[Board], fault: int) -> Repair | None:
        """Return the clear best, given the boards before the last nodes up to the faulty one."""
        tries = [
            (self._distance(line[index].text, move), index, board, move)
            for index, board in enumerate(boards, start=fault + 1 - len(boards))
            if set_up_fen(line[index]) is None and self._plies_left > 0
            for played in [fitting_moves(board, line[index]) if index < fault else []]
            for move in legal_moves(board)
            if move not in played
        ]
        self._plies_left -= len(tries)
        best: Repair | None = None
        nearest = float("inf")
        try:
            for distance, index, board, move in sorted(tries, key=lambda each: each[0]):
                if distance > nearest:
                    break
                if self._replays(apply(board, move), line, index + 1):
                    if best:
                        return None  # two are as likely
                    meant = write_move(move, legal_moves(board), self._notation)
                    best, nearest = Repair(index, board, meant), distance
        except _OutOfWorkError:
            return None
        # A move that looks nothing like the text needs later moves to speak for it.
        return best if nearest <= _FAR or len(line) - fault > _TELLING_PLIES else None

    def _replays(self, board: Board, line: Line, start: int) -> bool:
        boards = [board]
        for index in range(start, len(line)):
            self._plies_left -= len(boards)
            if self._plies_left < 0:
                raise _OutOfWorkError
            if set_up_fen(line[index]) is not None:
                break
            try:
                boards = [
                    apply(at, move) for at in boards for move in fitting_moves(at, line[index])
                ]
            except DraughtsError:
                return False
            if not boards:
                return False
        return True

    def _distance(self, written: str, move: Move) -> float:
        """Count the slips between a text and a move, in its short or its whole form."""
        typed = written[:_LONGEST_WORD]
        lettered = len(re.findall("[a-l][0-9]?", typed)) > 1 and not typed[0].isdigit()
        names = self._notation.coordinates if lettered else {}
        typed = typed.lower() if lettered else typed.translate(_LOOK_ALIKES)
        parts = [part.strip().lstrip("0") for part in re.split(f"[{DASHES}{CAPTURE_SIGNS}]", typed)]
        path = [names.get(square) or str(square) for square in move.path]
        forms = [path, [path[0], path[-1]]] if len(path) > 2 else [path]
        if lettered and len(parts) == 1:  # shorthand, as in cd4
            forms += [[path[0][0] + path[-1]], [path[0] + path[-1]]]
        return min(_slips(parts, form) for form in forms)


def _slips(typed: list[str], meant: list[str]) -> float:
    if len(typed) != len(meant):
        return _edits("-".join(typed), "-".join(meant))
    if typed != meant and typed == meant[::-1]:
        return 1
    return sum(
        min(_edits(a, b), _WHOLE_SQUARE + len(a) // 3) for a, b in zip(typed, meant, strict=True)
    )


@functools.lru_cache(maxsize=4096)
def _edits(one: str, other: str) -> int:
    """Count the letters to add, drop or change. Two that changed places count once."""
    if one == other or (len(one) == 2 and one == other[::-1]):
        return int(one != other)
    row = list(range(len(other) + 1))
    for count, letter in enumerate(one, start=1):
        above, row = row, [count]
        for at, wanted in enumerate(other):
            row.append(min(above[at] + (letter != wanted), above[at + 1] + 1, row[at] + 1))
    return row[-1]
