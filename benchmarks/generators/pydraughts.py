"""List pydraughts' moves for `draughts-core bench`: a FEN in, `move=FEN ...` out.

It shares its import name with py-draughts, so it needs an environment of its own:

    python -m venv build/pydraughts
    build/pydraughts/bin/pip install pydraughts==0.6.7
    draughts-core bench --moves --rules english \\
        --pipe "build/pydraughts/bin/python benchmarks/generators/pydraughts.py english"
"""

import sys
from collections.abc import Iterator

import draughts

VARIANTS = {"international": "standard", "frysk": "frysk!"}  # the others have our names


def square_name(variant: str, square: int) -> str:
    """Where squares are written with letters, it numbers them from a1."""
    if variant == "turkish":
        row, column = divmod(square - 1, 8)
    elif variant in ("russian", "brazilian"):
        row, place = divmod(square - 1, 4)
        column = 2 * place + row % 2
    else:
        return str(square)
    return f"{'abcdefgh'[column]}{row + 1}"


def moves(rules: str, fen: str) -> Iterator[str]:
    """Yield each move's whole path with the position after it."""
    board = draughts.Board(VARIANTS.get(rules, rules), fen)
    for move in board.legal_moves():
        path = [square_name(board.variant, square) for square in move.steps_move]
        board.push(move)
        after = board.fen
        board.pop()
        yield f"{('x' if move.captures else '-').join(path)}={after}"


if __name__ == "__main__":
    for line in sys.stdin:
        print(*moves(sys.argv[1], line.strip()), flush=True)
