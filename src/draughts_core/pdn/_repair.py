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
from draughts_core._core.move_text import square_names, write_move
from draughts_core.pdn._grammar import MOVE
from draughts_core.pdn._node import Line, set_up_fen
from draughts_core.pdn._replay import fitting_moves

#: The plies that may be tried for a main line, and again for all of a game's variations.
MOST_PLIES_TRIED = 20_000
FURTHEST_BACK = 200
_WHOLE_SQUARE, _FAR = 1.5, 2
_TELLING_PLIES = 6  # that must follow a change which looks nothing like the text
#: With so many later plies no move can be missing, and so few plies back one is looked for.
_SURE_PLIES, _NEAR_THE_FAULT = 24, 8
_LONGEST_CAPTURE = 13  # of a real game; beyond it the routes can cost seconds to list
_LOOK_ALIKES = str.maketrans("lIi|OoSsZzB", "11110055228")
_LONGEST_WORD = 60


class Repair(NamedTuple):
    """What a line's node should have been."""

    at: int
    meant: str


class _OutOfWorkError(Exception):
    """Ends a search that has had its share."""


class Repairer:
    """Searches lines, within one budget."""

    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self._plies_left = MOST_PLIES_TRIED

    def repair(
        self, line: Line, boards: Sequence[Board], fault: int, *, is_numbered: bool
    ) -> Repair | None:
        """Return the clear best, given the boards before the last nodes up to the faulty one.

        :param is_numbered: whether move numbers show that no move is missing.
        """
        before = dict(enumerate(boards, start=fault + 1 - len(boards)))
        try:
            nearest = self._nearest(line, before, fault)
            if nearest is None or self._has_other_cause(line, before, *nearest, is_numbered):
                return None
        except (_OutOfWorkError, DraughtsError):  # the latter for a position with too many routes
            return None
        return nearest[1]

    def _has_other_cause(
        self, line: Line, boards: dict[int, Board], slips: float, repair: Repair, is_numbered: bool
    ) -> bool:
        """Tell whether the change might mend the line by chance, and so hide the real fault."""
        fault, written = max(boards), line[repair.at].text
        later = len(line) - fault - 1
        if slips >= _FAR and later < _TELLING_PLIES:
            return True
        if repair.at == fault and not self._names_squares(written):
            return False  # whatever else is wrong, this is a slip
        # Two moves of one piece are read as hops of one capture where the reply is missing.
        if not later or (len(square_names(written)) > 2 and slips >= _FAR):
            return True
        recent = {at: board for at, board in boards.items() if at > fault - _NEAR_THE_FAULT}
        if self._is_out_of_order(line, recent):
            return True
        return not is_numbered and later < _SURE_PLIES and self._lacks_moves(line, recent)

    def _nearest(
        self, line: Line, boards: dict[int, Board], fault: int
    ) -> tuple[float, Repair] | None:
        """Return the one change that is nearest to the text, of those that let the line replay."""
        tries = []
        for index, board in boards.items():
            if set_up_fen(line[index]) is None:
                played = fitting_moves(board, line[index]) if index < fault else []
                others = [move for move in self._moves(board) if move not in played]
                tries += [(self._distance(line[index].text, move), index, move) for move in others]
        best: tuple[float, Repair] | None = None
        for distance, index, move in sorted(tries, key=lambda each: each[0]):
            if best and distance > best[0]:
                break
            board = boards[index]
            if self._replays(apply(board, move), line[index + 1 :]):
                if best:
                    return None  # two are as likely
                meant = write_move(move, legal_moves(board), self._notation)
                best = distance, Repair(index, meant)
        return best

    def _is_out_of_order(self, line: Line, boards: dict[int, Board]) -> bool:
        """Tell whether moves that were swapped or doubled would explain the fault too."""
        for index, board in boards.items():
            rest = line[index:]
            rivals = [
                (*rest[apart : apart + 1], *rest[1:apart], rest[0], *rest[apart + 1 :])
                for apart in (1, 2)
            ]
            for size in (1, 2):
                if index >= size and line[index - size].text == rest[0].text:
                    rivals.append(rest[size:])
            if any(self._replays(board, rival) for rival in rivals):
                return True
        return False

    def _lacks_moves(self, line: Line, boards: dict[int, Board]) -> bool:
        """Tell whether a move or a pair that was left out would explain it too."""
        for index, board in boards.items():
            for move in self._moves(board):
                after = apply(board, move)
                futures = [after, *(apply(after, reply) for reply in self._moves(after))]
                if any(self._replays(future, line[index:]) for future in futures):
                    return True
        return False

    def _names_squares(self, text: str) -> bool:
        names = square_names(text) if re.fullmatch(MOVE, text) else ["no move"]
        return all(len(name) == 1 or self._notation.square_named(name) for name in names)

    def _moves(self, board: Board) -> tuple[Move, ...]:
        moves = legal_moves(board)
        self._plies_left -= len(moves)
        if self._plies_left < 0 or (moves and len(moves[0].captured) > _LONGEST_CAPTURE):
            raise _OutOfWorkError
        return moves

    def _replays(self, board: Board, line: Line) -> bool:
        boards = [board]
        for node in line:
            self._plies_left -= len(boards)
            if self._plies_left < 0:
                raise _OutOfWorkError
            if set_up_fen(node) is not None:
                break
            boards = [apply(at, move) for at in boards for move in fitting_moves(at, node)]
            if not boards:
                return False
        return True

    def _distance(self, written: str, move: Move) -> float:
        """Count the slips between a text and a move, in its short or its whole form."""
        typed = written[:_LONGEST_WORD]
        lettered = len(re.findall("[a-n][0-9]?", typed)) > 1 and not typed[0].isdigit()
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
