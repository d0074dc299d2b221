"""Time International draughts beside dame-rs, a library in Rust. Each keeps its best round."""

import argparse
import timeit
from collections.abc import Callable, Iterator

import dame
from calls import play, walk

import draughts_core as dc

RULES = dc.INTERNATIONAL
Work = Callable[[], object]


def push_and_pop(board: dame.Board, depth: int) -> int:
    """Make every move down to the leaves, as calls.walk does."""
    if depth == 0:
        return 1
    leaves = 0
    for move in board.legal_moves:
        board.push(move)
        leaves += push_and_pop(board, depth - 1)
        board.pop()
    return leaves


def jobs() -> Iterator[tuple[str, Work, Work, int]]:
    """Yield each job's name, our way and theirs, and the units of work in it."""
    start, boards = dc.Board(RULES), []
    play(start, 20, boards)
    boards = [board for board in boards if dc.legal_moves(board)]
    fens = [board.fen() for board in boards]
    theirs = list(map(dame.Board, fens))
    texts = [str(dc.legal_moves(board)[0]) for board in boards]
    from_fen, apply = dc.Board.from_fen, dc.apply

    def push_texts() -> None:
        for board, text in zip(theirs, texts, strict=True):
            board.push(board.parse_move(text))
            board.pop()

    yield (
        "a board from a FEN",
        lambda: [from_fen(fen, rules=RULES) for fen in fens],
        lambda: [dame.Board(fen) for fen in fens],
        len(fens),
    )
    yield (
        "a FEN from a board",
        lambda: [board.fen() for board in boards],
        lambda: [board.fen() for board in theirs],
        len(fens),
    )
    yield "a move as text", lambda: list(map(apply, boards, texts)), push_texts, len(texts)
    leaves = dc.perft(start, 6)
    assert leaves == push_and_pop(dame.Board(), 6)
    yield (
        "a leaf, through the API",
        lambda: walk(start, 6),
        lambda: push_and_pop(dame.Board(), 6),
        leaves,
    )
    leaves = dc.perft(start, 9)
    assert leaves == dame.perft(dame.Board(), 9)
    yield "a leaf of perft", lambda: dc.perft(start, 9), lambda: dame.perft(dame.Board(), 9), leaves


def main() -> None:
    """Print a row for each job."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = parser.parse_args().rounds
    print("| job | ours, ns | dame-rs, ns | ratio |\n|---|--:|--:|--:|")
    for name, *ways, units in jobs():
        times = [[timeit.timeit(way, number=1) for way in ways] for _ in range(rounds)]
        ours, theirs = (min(each) / units * 1e9 for each in zip(*times, strict=True))
        print(f"| {name} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
