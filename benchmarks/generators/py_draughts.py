"""List py-draughts' moves for `draughts-core bench`: a FEN in, `move=FEN ...` out.

It shares its import name with pydraughts, so it needs an environment of its own:

    python -m venv build/py-draughts
    build/py-draughts/bin/pip install py-draughts==1.10.1
    draughts-core bench --moves --rules english \\
        --pipe "build/py-draughts/bin/python benchmarks/generators/py_draughts.py english"
"""

import sys
from collections.abc import Iterator

import draughts

BOARDS = {
    "english": draughts.AmericanBoard,
    "international": draughts.StandardBoard,
    "brazilian": draughts.BrazilianBoard,
    "russian": draughts.RussianBoard,
    "frisian": draughts.FrisianBoard,
    "frysk": draughts.FryskBoard,
    "antidraughts": draughts.AntidraughtsBoard,
    "breakthrough": draughts.BreakthroughBoard,
}


def moves(rules: str, fen: str) -> Iterator[str]:
    """Yield each move with the position after it."""
    board = BOARDS[rules].from_fen(fen)
    for move in board.legal_moves:
        board.push(move)
        after = board.fen.removeprefix('[FEN "').removesuffix('"]')
        board.pop()
        yield f"{move}={after}"


if __name__ == "__main__":
    for line in sys.stdin:
        print(*moves(sys.argv[1], line.strip()), flush=True)
