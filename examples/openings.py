"""Opening statistics from a PDN archive: python openings.py FILE"""

import sys
from collections import Counter, defaultdict

import draughts_core as dc
from draughts_core import pdn


def openings(path: str, plies: int = 2) -> dict[str, Counter[str]]:
    """Count the results of the English games that begin each way."""
    results: dict[str, Counter[str]] = defaultdict(Counter)
    for game in pdn.read(path):
        try:
            moves, ended = game.moves(), game.outcome()
        except pdn.PdnError as error:
            print(f"left out: {error}", file=sys.stderr)
            continue
        if ended and len(moves) >= plies and game.boards()[0] == dc.Board():
            opening = " ".join(str(move) for move in moves[:plies])
            results[opening][str(ended.winner or "Draw")] += 1
    return results


if __name__ == "__main__":
    for name, tally in sorted(openings(sys.argv[1]).items(), key=lambda item: -item[1].total()):
        print(f"{name:12} Black {tally['Black']}, White {tally['White']}, drawn {tally['Draw']}")
