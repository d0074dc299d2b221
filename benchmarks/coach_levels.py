"""Play each level of the coach against the one below it.

Every opening is played twice, with the sides swapped. The scores depend on the seed alone;
the seconds depend on the machine and the back end.
"""

import argparse
import itertools
import random
import statistics
import sys
import time
from collections import Counter, defaultdict

from tqdm import tqdm

import draughts_core as dc
from draughts_core.coach import Level, choose

OPENING_PLIES = 3
TARGET = 0.75


def varied_openings(count: int, rng: random.Random) -> list[dc.Board]:
    """Draw different positions from all those that the first few plies can reach."""
    boards = [dc.Board()]
    for _ in range(OPENING_PLIES):
        boards = [dc.apply(board, move) for board in boards for move in dc.legal_moves(board)]
    return rng.sample(list(dict.fromkeys(boards)), count)


def play(
    board: dc.Board,
    players: dict[dc.Color, Level],
    rng: random.Random,
    seconds: dict[Level, list[float]],
) -> Level | None:
    """Return the winner of one game, and note the time of each move that offered a choice."""
    while (ending := dc.outcome(board)) is None:
        level = players[board.turn]
        started = time.perf_counter()
        move = choose(board, level=level, rng=rng)
        if len(dc.legal_moves(board)) > 1:
            seconds[level].append(time.perf_counter() - started)
        board = dc.apply(board, move)
    return players[ending.winner] if ending.winner else None


def main() -> int:
    """Print the results, and return 1 if a level misses the target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--openings", type=int, default=20, help="two games each (default: 20)")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    options = parser.parse_args()

    rng = random.Random(options.seed)
    games = list(itertools.product(varied_openings(options.openings, rng), dc.Color))
    print(f"English draughts, {len(games)} games a match, {dc.backend()} back end", flush=True)

    seconds: dict[Level, list[float]] = defaultdict(list)
    scores = []
    for weaker, stronger in itertools.pairwise(Level):
        winners = Counter(
            play(opening, {color: stronger, color.opponent: weaker}, rng, seconds)
            for opening, color in tqdm(games, unit="game", leave=False, disable=None)
        )
        scores.append((winners[stronger] + winners[None] / 2) / len(games))
        print(
            f"{stronger.name} against {weaker.name}: {scores[-1]:.1%} "
            f"({winners[stronger]} won, {winners[None]} drawn, {winners[weaker]} lost)",
            flush=True,
        )

    hard = seconds[Level.HARD]
    print(
        f"HARD, over {len(hard):,} moves with a choice: "
        f"median {statistics.median(hard):.2f} s, longest {max(hard):.2f} s"
    )
    return 0 if min(scores) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
