"""Where the squares are, as rows and columns and as bits.

Rows and columns count from 0 at the top left, seen from White. A set of squares is an int
with one bit for each. Every second row is followed by a ghost bit that is no square, so a
diagonal step is the same shift everywhere and a step off the side lands on a ghost::

    .  0  .  1  .  2  .  3
    4  .  5  .  6  .  7  .   (8)
    .  9  . 10  . 11  . 12
"""

from collections.abc import Iterable, Iterator

from draughts_core._core.errors import require_int


def bits_of(squares: int) -> Iterator[int]:
    """Yield each single bit of a set, in the order of the square numbers."""
    while squares:
        bit = squares & -squares
        yield bit
        squares ^= bit


def shifted(squares: int, direction: int) -> int:
    """Move a set one step. The result may hold ghosts: mask it with real squares."""
    return squares << direction if direction > 0 else squares >> -direction


class Geometry:
    """The look-up tables of one shape of board. Each shape exists once."""

    def __init__(self, width: int, height: int, *, mirrored: bool = False) -> None:
        self.width = width
        self.height = height
        cells = [
            (row, column)
            for row in range(height)
            for column in range(width)
            if (row + column) % 2 == (0 if mirrored else 1)
        ]
        self.cell_of = dict(enumerate(cells, start=1))
        self.squares = tuple(self.cell_of)
        self.bit_of = {
            square: 1 << (row * (width + 1) + column) // 2
            for square, (row, column) in self.cell_of.items()
        }
        self.square_of = {bit: square for square, bit in self.bit_of.items()}
        self.everywhere = sum(self.square_of)

        near, far = width // 2, width // 2 + 1
        self.directions = (-far, -near, near, far)
        # These two are indexed by side: Black, then White.
        self.forward = ((near, far), (-far, -near))
        self.crowning_row = (self.rows([height - 1]), self.rows([0]))
        self.long_diagonal = sum(
            self.bit_of[square]
            for square, (row, column) in self.cell_of.items()
            if column == (row if mirrored else height - 1 - row)
        )

    def rows(self, wanted: Iterable[int]) -> int:
        """Return the set of all the squares in some rows."""
        rows = set(wanted)
        return sum(self.bit_of[square] for square, cell in self.cell_of.items() if cell[0] in rows)

    def ray(self, start: int, direction: int, free: int) -> list[int]:
        """Return the free squares in a line from a square, up to the first that is not."""
        squares = []
        while start := shifted(start, direction) & free:
            squares.append(start)
        return squares

    def between(self, one: int, other: int) -> list[int] | None:
        """Return the square numbers between two others, or None if they share no diagonal."""
        for direction in self.directions:
            ray = self.ray(self.bit_of[one], direction, self.everywhere)
            line = [self.square_of[bit] for bit in ray]
            if other in line:
                return line[: line.index(other)]
        return None

    def require_square(self, square: int) -> None:
        """Raise unless the value is the number of a square."""
        if type(square) is not int or square not in self.bit_of:
            require_int("a square", square, 1, len(self.squares))


BOARD_8X8 = Geometry(8, 8)
BOARD_8X8_MIRRORED = Geometry(8, 8, mirrored=True)
BOARD_10X10 = Geometry(10, 10)
