"""Time English perft with two jobs beside one. They take turns, and each keeps its best round."""

import time

import draughts_core as dc

ROUNDS = 5


def seconds(depth: int, jobs: int) -> float:
    """Return the time of one count."""
    started = time.perf_counter()
    dc.perft(dc.Board(), depth, jobs=jobs)
    return time.perf_counter() - started


if __name__ == "__main__":
    plies = 13 if dc.backend() == "c" else 9
    pairs = [(seconds(plies, 1), seconds(plies, 2)) for _ in range(ROUNDS)]
    one, two = map(min, zip(*pairs, strict=True))
    print(f"{dc.backend()}, perft({plies}): {one:.2f} s and {two:.2f} s, {one / two:.2f}x")
