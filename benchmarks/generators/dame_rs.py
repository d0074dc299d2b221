"""List dame-rs' moves for `draughts-core bench`: a FEN in, `move=FEN ...` out.

It plays International draughts only:

    python -m venv build/dame-rs
    build/dame-rs/bin/pip install dame-rs==0.2.0
    draughts-core bench --moves --rules international \\
        --pipe "build/dame-rs/bin/python benchmarks/generators/dame_rs.py"
"""

import sys
from collections.abc import Iterator

import dame


def moves(fen: str) -> Iterator[str]:
    """Yield each move as Hub writes it, for it keeps no path, with the position after it."""
    board = dame.Board(fen)
    for move in board.legal_moves:
        board.push(move)
        after = board.fen()
        board.pop()
        yield f"{move.hub()}={after}"


if __name__ == "__main__":
    for line in sys.stdin:
        print(*moves(line.strip()), flush=True)
