"""A small English move generator of the kind that ``draughts-core bench`` can check.

As a function it is ``my_generator:perft``, and as a program ``python my_generator.py FEN DEPTH``.
"""

import sys
from collections.abc import Iterator

Cell = tuple[int, int]
Grid = dict[Cell, str]  # b and w are men, B and W kings
CELLS = [(row, column) for row in range(8) for column in range(8) if (row + column) % 2]


def ways(piece: str) -> list[Cell]:
    """Return the directions that a piece moves in."""
    rows = {"b": [1], "w": [-1]}.get(piece, [-1, 1])
    return [(down, right) for down in rows for right in (-1, 1)]


def moved(grid: Grid, origin: Cell, target: Cell) -> Grid:
    """Move a piece, and crown it on the far row."""
    after = dict(grid)
    piece = after.pop(origin)
    after[target] = piece.upper() if target[0] in (0, 7) else piece
    return after


def jumps(grid: Grid, at: Cell) -> Iterator[Grid]:
    """Yield the grid after each whole capture by one piece."""
    piece = grid[at]
    for down, right in ways(piece):
        over, target = (at[0] + down, at[1] + right), (at[0] + 2 * down, at[1] + 2 * right)
        if (
            target in CELLS
            and target not in grid
            and grid.get(over, piece).lower() != piece.lower()
        ):
            after = moved(grid, at, target)
            del after[over]
            crowned = after[target] != piece
            yield from ([] if crowned else list(jumps(after, target))) or [after]


def children(grid: Grid, side: str) -> list[Grid]:
    """Return the grid after each legal move."""
    own = [cell for cell, piece in grid.items() if piece.lower() == side]
    captures = [after for cell in own for after in jumps(grid, cell)]
    targets = [(at, (at[0] + down, at[1] + right)) for at in own for down, right in ways(grid[at])]
    return captures or [moved(grid, at, to) for at, to in targets if to in CELLS and to not in grid]


def count(grid: Grid, side: str, depth: int) -> int:
    """Count the leaves."""
    other = "w" if side == "b" else "b"
    return sum(count(child, other, depth - 1) for child in children(grid, side)) if depth else 1


def perft(fen: str, depth: int) -> int:
    """Count from a FEN such as ``B:W21,K30:B1,K9``. A list may be empty."""
    side, *lists = fen.lower().split(":")
    grid = {
        CELLS[int(name.lstrip("k")) - 1]: pieces[0].upper() if "k" in name else pieces[0]
        for pieces in lists
        for name in pieces[1:].split(",")
        if name
    }
    return count(grid, side, depth)


if __name__ == "__main__":
    print(perft(sys.argv[1], int(sys.argv[2])))
