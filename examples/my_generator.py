"""A small English move generator of the kind that ``draughts-core bench`` can check.

It lists moves as ``my_generator:moves``. It counts them as ``my_generator:perft``, and as the
program ``python my_generator.py FEN DEPTH``.
"""

import sys
from collections.abc import Iterator
from typing import Any

Cell = tuple[int, int]
Grid = dict[Cell, str]  # b and w are men, B and W kings
Turn = tuple[list[Cell], Grid]  # a path, and the grid after it
CELLS = [(row, column) for row in range(8) for column in range(8) if (row + column) % 2]
OTHER = {"b": "w", "w": "b"}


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


def jumps(grid: Grid, path: list[Cell]) -> Iterator[Turn]:
    """Yield each whole capture by the piece at the end of a path."""
    at = path[-1]
    piece = grid[at]
    for down, right in ways(piece):
        over, target = (at[0] + down, at[1] + right), (at[0] + 2 * down, at[1] + 2 * right)
        if (
            target in CELLS
            and target not in grid
            and grid.get(over, piece).lower() != piece.lower()
        ):
            after, longer = moved(grid, at, target), [*path, target]
            del after[over]
            crowned = after[target] != piece
            yield from ([] if crowned else list(jumps(after, longer))) or [(longer, after)]


def turns(grid: Grid, side: str) -> list[Turn]:
    """Return the legal moves."""
    own = [cell for cell, piece in grid.items() if piece.lower() == side]
    captures = [turn for cell in own for turn in jumps(grid, [cell])]
    targets = [(at, (at[0] + down, at[1] + right)) for at in own for down, right in ways(grid[at])]
    steps = [(at, to) for at, to in targets if to in CELLS and to not in grid]
    return captures or [([at, to], moved(grid, at, to)) for at, to in steps]


def count(grid: Grid, side: str, depth: int) -> int:
    """Count the leaves."""
    if not depth:
        return 1
    return sum(count(child, OTHER[side], depth - 1) for _, child in turns(grid, side))


def read(fen: str) -> tuple[Grid, str]:
    """Read a FEN such as ``B:W21,K30:B1,K9``. A list may be empty."""
    side, *lists = fen.lower().split(":")
    grid = {
        CELLS[int(name.lstrip("k")) - 1]: pieces[0].upper() if "k" in name else pieces[0]
        for pieces in lists
        for name in pieces[1:].split(",")
        if name
    }
    return grid, side


def write(grid: Grid, side: str) -> str:
    """Write a FEN."""
    lists: dict[str, list[str]] = {"w": [], "b": []}
    for cell, piece in sorted(grid.items()):
        lists[piece.lower()].append(f"{'K' if piece.isupper() else ''}{CELLS.index(cell) + 1}")
    return f"{side.upper()}:W{','.join(lists['w'])}:B{','.join(lists['b'])}"


def legal_moves(fen: str) -> dict[tuple[int, ...], str]:
    """Map each move of a position, as its squares, to the FEN after it."""
    grid, side = read(fen)
    return {
        tuple(CELLS.index(cell) + 1 for cell in path): write(after, OTHER[side])
        for path, after in turns(grid, side)
    }


def moves(board: Any) -> dict[tuple[int, ...], str]:
    """Take the Board that ``bench --moves`` gives."""
    return legal_moves(board.fen())


def perft(fen: str, depth: int) -> int:
    """Count from a position."""
    return count(*read(fen), depth)


if __name__ == "__main__":
    print(perft(sys.argv[1], int(sys.argv[2])))
