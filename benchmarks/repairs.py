"""Plants one slip in each of 1,000 games of some files, and counts the right suggestions.

python benchmarks/repairs.py oca.pdn dutch_1996.pdn
"""

import itertools
import random
import sys
import time
from collections import Counter

import draughts_core as dc
from draughts_core import pdn

GAMES = 1000


def slipped(text: str, rules: dc.Rules, rng: random.Random) -> str:
    """Make one of the slips of a pen, a typist or a scanner."""
    sign = "x" if "x" in text else "-"
    squares, which = text.split(sign), rng.choice([0, -1])
    kind, name = rng.random(), squares[which]
    at = rng.randrange(len(name))
    if kind < 0.45:
        squares[which] = name[:at] + rng.choice("0123456789") + name[at + 1 :]
    elif kind < 0.7:
        squares[which] = str(int(name) + rng.choice([-1, 1]))
    elif kind < 0.8:
        squares[which] = str(rng.choice(rules.squares))
    elif kind < 0.87:
        squares.reverse()
    elif kind < 0.94:
        squares[which] = name[::-1]
    else:
        squares[which] = name.replace("1", "l", 1).replace("0", "O", 1)
    return sign.join(squares)


def verdict(game: pdn.Game, rng: random.Random) -> str:
    """Say what becomes of one slip."""
    boards = game.boards()
    texts = list(map(dc.format_move, boards, game.moves()))
    ply = rng.randrange(len(texts))
    written = [*texts[:ply], slipped(texts[ply], boards[0].rules, rng), *texts[ply + 1 :]]
    tags = f'[Variant "{boards[0].rules.name}"] [FEN "{boards[0].fen()}"]'
    found = [each for read in pdn.loads(f"{tags} {' '.join(written)} *") for each in read.check()]
    if not (errors := [each for each in found if each.severity is pdn.Severity.ERROR]):
        return "does not show"
    if not (suggestion := errors[0].suggestion):
        return "no suggestion"
    return "right" if (suggestion.ply, suggestion.meant) == (ply + 1, texts[ply]) else "wrong"


def main() -> None:
    """Print the counts for each file."""
    for name in sys.argv[1:]:
        rng, started = random.Random(1), time.perf_counter()
        games = [game for game in itertools.islice(pdn.read(name), GAMES) if game.moves()]
        counts: Counter[str] = Counter()
        for game in itertools.cycle(games):
            counts[verdict(game, rng)] += 1
            if counts.total() - counts["does not show"] == GAMES:
                break
        print(f"{name}: {dict(counts.most_common())} in {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main()
