"""Four in a row: the other game for two players and a box of checkers.

The grid has 7 columns and 6 rows. A move is a column, from 1 to 7, and the checker falls to
its lowest free cell. Four in a line across, up or diagonally win.
"""

from typing import Any

from attrs import frozen

from draughts_core import Color, IllegalMoveError, Outcome, Refusal, Termination
from draughts_core._base.errors import as_int, require_version

__all__ = ["Board", "apply", "legal_moves", "outcome"]

_PICKLE_VERSION = 1
_WIDTH, _HEIGHT = 7, 6
_COLUMNS = range(1, _WIDTH + 1)
_ROWS = range(1, _HEIGHT + 1)
_LETTER_OF = {Color.BLACK: "b", Color.WHITE: "w", None: "."}

# A set of cells is an int with one bit for each, column by column from the bottom left.
# Above each column is a spare bit that stays clear, so that no line runs on into the next.
_STRIDE = _HEIGHT + 1
_DIRECTIONS = (1, _STRIDE, _STRIDE + 1, _STRIDE - 1)  # up, across and the two diagonals
_CELL = {
    (column, row): 1 << (column - 1) * _STRIDE + row - 1 for column in _COLUMNS for row in _ROWS
}


@frozen(init=False, repr=False)
class Board:
    """The checkers in the grid. ``Board()`` is the empty grid, and ``str(board)`` draws it."""

    _black: int
    _white: int

    def __init__(self) -> None:
        self.__attrs_init__(0, 0)

    @property
    def turn(self) -> Color:
        """The side to move. Black begins."""
        return Color.WHITE if (self._black | self._white).bit_count() % 2 else Color.BLACK

    def piece_at(self, column: int, row: int) -> Color | None:
        """Return the colour of the checker in a cell, or None. ``(1, 1)`` is the bottom left."""
        column = as_int("column", column, 1, _WIDTH)
        row = as_int("row", row, 1, _HEIGHT)
        cell = _CELL[column, row]
        if cell & self._black:
            return Color.BLACK
        return Color.WHITE if cell & self._white else None

    def _letters(self) -> list[str]:
        """Return a string for each row, from the top down."""
        return [
            "".join(_LETTER_OF[self.piece_at(column, row)] for column in _COLUMNS)
            for row in reversed(_ROWS)
        ]

    def __str__(self) -> str:
        rows = [f"| {' '.join(letters)} |" for letters in self._letters()]
        edge = "+" + "-" * (2 * _WIDTH + 1) + "+"
        return "\n".join([*rows, edge, "  " + " ".join(map(str, _COLUMNS))])

    def __repr__(self) -> str:
        return f"<four_in_a_row.Board {'/'.join(self._letters())}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Board._restore, (_PICKLE_VERSION, self._black, self._white)

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Board":
        require_version("pickled four-in-a-row board", version, _PICKLE_VERSION)
        return _make_board(*data)


def legal_moves(board: Board) -> tuple[int, ...]:
    """Return the columns with a free cell, ascending. A finished game has none."""
    if outcome(board):
        return ()
    black, white = _bitboards(board)
    return tuple([column for column in _COLUMNS if not (black | white) & _CELL[column, _HEIGHT]])


def apply(board: Board, move: int) -> Board:
    """Return the board after the side to move drops a checker into a column, from 1 to 7.

    A full column or a finished game raises :class:`~draughts_core.IllegalMoveError`, and a
    number that is no column raises :class:`~draughts_core.DraughtsError`.
    """
    ending = outcome(board)
    move = as_int("a column", move, 1, _WIDTH)
    if ending:
        raise IllegalMoveError(f"the game is over ({ending})", Refusal.GAME_OVER)
    black, white = _bitboards(board)
    occupied = black | white
    if occupied & _CELL[move, _HEIGHT]:
        raise IllegalMoveError(f"column {move} is full", Refusal.COLUMN_FULL)
    # Adding the bottom cell carries up through the checkers, into the lowest free cell.
    cell = (occupied + _CELL[move, 1]) & ~occupied
    if board.turn is Color.BLACK:
        return _make_board(black | cell, white)
    return _make_board(black, white | cell)


def outcome(board: Board) -> Outcome | None:
    """Return how the game has ended, or None if it goes on."""
    if not isinstance(board, Board):
        # The draughts board has the same name, so the message needs the module too.
        found = f"{type(board).__module__}.{type(board).__name__}".removeprefix("builtins.")
        raise TypeError(f"board must be four_in_a_row.Board, not {found}")
    black, white = _bitboards(board)
    last_player = board.turn.opponent
    if _has_line(black if last_player is Color.BLACK else white):
        return Outcome(Termination.FOUR_IN_A_ROW, last_player)
    if (black | white).bit_count() == len(_CELL):
        return Outcome(Termination.GRID_FULL)
    return None


def _has_line(cells: int) -> bool:
    for step in _DIRECTIONS:
        pairs = cells & (cells >> step)
        if pairs & (pairs >> 2 * step):
            return True
    return False


def _bitboards(board: Board) -> tuple[int, int]:
    return board._black, board._white


def _make_board(black: int, white: int) -> Board:
    board = object.__new__(Board)
    board.__attrs_init__(black, white)
    return board
