"""Where the squares are, as rows and columns and as bits.

Rows and columns count from 0 at square 1's corner. A set of squares is an int with one bit for
each, in the order of their numbers. Between the rows lie ghost bits that are no squares, so a
step is the same shift everywhere and a step off the side lands on a ghost::

    .  0  .  1  .  2  .  3
    4  .  5  .  6  .  7  .   (8)
    .  9  . 10  . 11  . 12
"""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from draughts_core._base.errors import as_int
from draughts_core._core.pieces import Color


class Direction(NamedTuple):
    """One way along a line, as the piece's owner sees it. Each part is -1, 0 or 1."""

    ahead: int
    across: int


Directions: TypeAlias = frozenset[Direction]

#: PDN numbers squares with two digits, and the kernel's sets have 128 bits.
LONGEST_SIDE, MOST_BITS = 14, 128

DIAGONAL = frozenset(Direction(ahead, across) for ahead in (-1, 1) for across in (-1, 1))
ORTHOGONAL = frozenset({Direction(1, 0), Direction(-1, 0), Direction(0, 1), Direction(0, -1)})


def never_back(directions: Directions) -> Directions:
    """Keep the directions that lead forwards or sideways."""
    return frozenset(direction for direction in directions if direction.ahead >= 0)


def bits_of(squares: int) -> Iterator[int]:
    """Yield each single bit of a set, in the order of the square numbers."""
    while squares:
        bit = squares & -squares
        yield bit
        squares ^= bit


def shifted(squares: int, shift: int) -> int:
    """Move a set one step. The result may hold ghosts: mask it with real squares."""
    return squares << shift if shift > 0 else squares >> -shift


class Geometry:
    """The look-up tables of one board.

    Its sides are numbered: side 0 starts on the low squares, and side 1 on the high ones.
    """

    def __init__(
        self,
        width: int,
        height: int,
        *,
        lines: Directions = DIAGONAL,
        dark_only: bool | None = None,
        mirrored: bool = False,
        on_low_squares: Color = Color.BLACK,
    ) -> None:
        self.width = width
        self.height = height
        self.lines = lines
        self.mirrored = mirrored
        #: The colour of each side.
        self.colors = (on_low_squares, on_low_squares.opponent)
        #: Whether play keeps to the squares of one colour.
        self.dark_only = lines >= DIAGONAL if dark_only is None else dark_only
        # A row of dark squares is walked two columns at a time, which needs a wider margin.
        self._stride = width + (3 if self.dark_only and lines > DIAGONAL else 1)
        cells = [
            (row, column)
            for row in range(height)
            for column in range(width)
            if not self.dark_only or (row + column) % 2 != mirrored
        ]
        self.cell_of = dict(enumerate(cells, start=1))
        self.squares = tuple(self.cell_of)
        self.bit_of = {
            square: 1 << (row * self._stride + column) // (2 if self.dark_only else 1)
            for square, (row, column) in self.cell_of.items()
        }
        self.square_of = {bit: square for square, bit in self.bit_of.items()}
        self.all_squares = sum(self.square_of)
        self._row_sets = [0] * height
        gaps: dict[int, int] = {}
        for square, bit in self.bit_of.items():
            self._row_sets[self.cell_of[square][0]] |= bit
            ghosts = bit.bit_length() - square
            gaps[ghosts] = gaps.get(ghosts, 0) | bit
        self._runs_of_squares = tuple(gaps.items())  # each with the ghosts before it
        self._mirror = f"0{self.all_squares.bit_length() + self.bit_of[1].bit_length() - 1}b"
        #: The shift for each way along the board's lines.
        self.every_shift = self.shifts(lines, side=0)
        #: For each side.
        self.crowning_row = (self.rows([height - 1]), self.rows([0]))
        self.long_diagonal = sum(
            self.bit_of[square]
            for square, (row, column) in self.cell_of.items()
            if column == (row if mirrored else height - 1 - row)
        )

    def shifts(self, directions: Directions, side: int) -> tuple[int, ...]:
        """Return the shifts that move one side's pieces in some directions, ascending."""
        shifts = []
        for ahead, across in directions:
            shift = ahead * self._stride + across
            # Dark squares have half the bits. Along a row or a column the next is two squares on.
            if self.dark_only and ahead and across:
                shift //= 2
            shifts.append(-shift if side else shift)
        return tuple(sorted(shifts))

    def locate(self, square: int) -> tuple[int, int]:
        """Return a square's row and column, from 0 at the top left as White sees the board."""
        row, column = self.cell_of[square]
        if self.colors[0] is Color.WHITE:
            return self.height - 1 - row, self.width - 1 - column
        return row, column

    @functools.cached_property
    def square_at(self) -> dict[tuple[int, int], int]:
        """The inverse of :meth:`locate`."""
        return {self.locate(square): square for square in self.squares}

    def numbered(self, squares: int) -> int:
        """Return a set without its ghosts, so that bit n-1 is square n."""
        packed = 0
        for ghosts, run in self._runs_of_squares if squares else ():
            packed |= (squares & run) >> ghosts
        return packed

    def turned(self, squares: int) -> int:
        """Return a set as it lies when the board is turned round."""
        return squares and int(format(squares, self._mirror)[::-1], 2)

    def rows(self, wanted: Iterable[int]) -> int:
        """Return the set of all the squares in some rows."""
        return sum(self._row_sets[row] for row in set(wanted))

    def ray(self, start: int, shift: int, free: int) -> list[int]:
        """Return the free squares in a line from a square, up to the first that is not."""
        squares = []
        while start := (start << shift if shift > 0 else start >> -shift) & free:
            squares.append(start)
        return squares

    def between(self, one: int, other: int) -> list[int] | None:
        """Return the square numbers between two others, or None if they share no line."""
        for shift in self.every_shift:
            ray = self.ray(self.bit_of[one], shift, self.all_squares)
            line = [self.square_of[bit] for bit in ray]
            if other in line:
                return line[: line.index(other)]
        return None

    def as_square(self, square: int) -> int:
        """Return a user's number of a square, or raise."""
        return as_int("a square", square, 1, len(self.squares))


#: There are a few hundred boards at most, and tables hang on each.
shared_geometry = functools.cache(Geometry)

_FILES = "abcdefghijklmnopqrstuvwxyz"
#: Match the name of a file and of a row, on any of our boards.
FILE, ROW = "[a-nA-N]", "(?:1[0-4]|[0-9])"


class Notation:
    """Writes squares in one style, and reads them in any."""

    def __init__(
        self, geometry: Geometry, algebraic: bool, capture_sign: str, black_on_a1: bool
    ) -> None:
        self.geometry = geometry
        self.algebraic = algebraic
        self.capture_sign = capture_sign
        self._black_on_a1 = black_on_a1
        #: The letters of the files. Some programs skip j, and call the last of ten k.
        self.files = {letter: letter for letter in _FILES[: geometry.width]}
        self.files |= {"k": "j"} if geometry.width == 10 else {}

    @functools.cached_property
    def coordinates(self) -> dict[int, str]:
        """Each square's file and row."""
        width, height = self.geometry.width, self.geometry.height
        cells = {square: self.geometry.locate(square) for square in self.geometry.squares}
        return {
            square: f"{_FILES[width - 1 - column]}{row + 1}"
            if self._black_on_a1
            else f"{_FILES[column]}{height - row}"
            for square, (row, column) in cells.items()
        }

    @functools.cached_property
    def name_of(self) -> dict[int, str]:
        """Each square as this style writes it."""
        return self.coordinates if self.algebraic else {n: str(n) for n in self.geometry.squares}

    @functools.cached_property
    def _square_named(self) -> dict[str, int]:
        return {name: n for n, lettered in self.coordinates.items() for name in (str(n), lettered)}

    def square_named(self, name: str) -> int | None:
        """Read ``9``, ``09`` or ``c3``; None if this board has no such square."""
        name = name.lower().lstrip("0")
        return self._square_named.get(self.files.get(name[:1], name[:1]) + name[1:])

    def write(self, path: Sequence[int], *, capture: bool) -> str:
        """Join the names of some squares as a step or as a capture."""
        sign = self.capture_sign if capture else "-"
        return sign.join([self.name_of.get(square) or str(square) for square in path])


#: There are only a few notations, and tables hang on each.
shared_notation = functools.cache(Notation)
