"""Plants one fault in each of 1,000 games of some files, and counts the right suggestions.

python benchmarks/repairs.py oca.pdn dutch_1996.pdn

Only a slip can be mended by changing one move, so for the other faults any suggestion is wrong.
"""

import argparse
import itertools
import random
from collections import Counter

import draughts_core as dc
from draughts_core import pdn

KINDS = ("slip", "dropped move", "dropped pair", "doubled move", "doubled pair")
KINDS += ("swapped with the reply", "swapped over a pair")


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


#: A move's number, or "" for the second player's, and its text.
Ply = tuple[str, str]


def planted(kind: str, plies: list[Ply], at: int, rules: dc.Rules, rng: random.Random) -> list[Ply]:
    """Return the plies with one fault. A number goes with its move, or with a swap stays."""
    before, rest = plies[:at], plies[at:]
    if kind == "slip":
        return [*before, (rest[0][0], slipped(rest[0][1], rules, rng)), *rest[1:]]
    size = 2 if kind.endswith("pair") else 1
    if kind.startswith("dropped"):
        return before + rest[size:]
    if kind.startswith("doubled"):
        return before + rest[:size] + rest
    if len(rest) <= size:
        return plies
    first, second = (rest[0][0], rest[size][1]), (rest[size][0], rest[0][1])
    return [*before, first, *rest[1:size], second, *rest[size + 1 :]]


def verdict(kind: str, game: pdn.Game, rng: random.Random, options: argparse.Namespace) -> str:
    """Say what becomes of one fault."""
    boards = game.boards()
    rules, texts = boards[0].rules, list(map(dc.format_move, boards, game.moves()))
    is_numbered = [not options.no_numbers and ply % 2 == 0 for ply in range(len(texts))]
    plies = [(f"{n // 2 + 1}. " * is_numbered[n], text) for n, text in enumerate(texts)]
    at = rng.randrange(max(len(texts) - options.last, 0), len(texts))
    at -= at % 2 if kind in ("dropped pair", "doubled pair") else 0
    moves = " ".join(number + text for number, text in planted(kind, plies, at, rules, rng))
    tags = f'[Variant "{rules.name}"] [FEN "{boards[0].fen()}"]'
    found = [each for read in pdn.loads(f"{tags} {moves} *") for each in read.check()]
    if not (errors := [each for each in found if each.severity is pdn.Severity.ERROR]):
        return "does not show"
    if not (suggestion := errors[0].suggestion):
        return "no suggestion"
    is_right = kind == "slip" and (suggestion.ply, suggestion.meant) == (at + 1, texts[at])
    return "right" if is_right else "wrong"


def main() -> None:
    """Print the counts for each file and each kind of fault."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--last", type=int, default=1000, help="plant within so many last plies")
    parser.add_argument("--no-numbers", action="store_true", help="write no move numbers")
    options = parser.parse_args()
    for name in options.files:
        games = [game for game in itertools.islice(pdn.read(name), options.games) if game.moves()]
        for kind in KINDS:
            rng, counts = random.Random(1), Counter[str]()
            for game in itertools.cycle(games):
                counts[verdict(kind, game, rng, options)] += 1
                if counts.total() - counts["does not show"] == options.games:
                    break
            print(f"{name}, {kind}: {dict(counts.most_common())}", flush=True)


if __name__ == "__main__":
    main()
