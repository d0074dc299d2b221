"""Play each level of the coach against the one below it. The scores depend on the seed alone."""

import itertools

from draughts_core import engines
from draughts_core.coach import Level

if __name__ == "__main__":
    for weaker, stronger in itertools.pairwise(Level):
        result = engines.match(stronger, weaker, games=40, seed=1)
        print(f"{stronger.name} against {weaker.name}: {result}", flush=True)
