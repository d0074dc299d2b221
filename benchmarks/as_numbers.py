"""Time the calls that turn a board into numbers and back, each beside one ``apply``."""

import functools
import timeit

from calls import play

import draughts_core as dc

ROUNDS = 30
CALLS = {
    "apply(board, move)": "for board, move, _, _, _ in cases: apply(board, move)",
    "apply(board, path)": "for board, _, path, _, _ in cases: apply(board, path)",
    "bitboards()": "for board, _, _, _, _ in cases: board.bitboards()",
    "key()": "for board, _, _, _, _ in cases: board.key()",
    "flipped()": "for board, _, _, _, _ in cases: board.flipped()",
    "from_pieces": "for _, _, _, pieces, turn in cases: from_pieces(pieces, turn=turn)",
}

if __name__ == "__main__":
    boards: list[dc.Board] = []
    play(dc.Board(), 20, boards)
    firsts = [(board, move) for board in boards for move in dc.legal_moves(board)[:1]]
    cases = [(board, move, list(move.path), board.pieces(), board.turn) for board, move in firsts]
    names = {"cases": cases, "apply": dc.apply, "from_pieces": dc.Board.from_pieces}
    seconds = functools.partial(timeit.timeit, number=1, globals=names)
    rounds = [list(map(seconds, CALLS.values())) for _ in range(ROUNDS)]
    best = [min(times) / len(cases) for times in zip(*rounds, strict=True)]
    for name, each in zip(CALLS, best, strict=True):
        print(f"{name:20} {each * 1e6:5.2f} µs {each / best[0]:5.1f}")
