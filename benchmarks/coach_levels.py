"""Play each strength of the coach against a lower one. The scores depend on the seed alone.

python benchmarks/coach_levels.py [--games N] [--rules NAME] [STRENGTH ...]
"""

import argparse
import itertools

from draughts_core import engines
from draughts_core.cli._options import add_rules

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strengths", nargs="*", type=int, default=range(1, 21))
    parser.add_argument("--games", type=int, default=200)
    add_rules(parser)
    options = parser.parse_args()
    for weaker, stronger in itertools.pairwise(options.strengths):
        result = engines.match(stronger, weaker, rules=options.rules, games=options.games, seed=1)
        print(f"{stronger} against {weaker}: {result}", flush=True)
