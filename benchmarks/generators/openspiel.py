"""List OpenSpiel's moves for `draughts-core bench`: the moves played in, `move=FEN ...` out.

Its "checkers" is English draughts, and cannot be given a position:

    python -m venv build/openspiel
    build/openspiel/bin/pip install open_spiel==2.0.2
    draughts-core bench --moves --from-start \\
        --pipe "build/openspiel/bin/python benchmarks/generators/openspiel.py"
"""

import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import pyspiel

GAME = pyspiel.load_game("checkers")
# The side that starts, our Black, sits at the bottom there: square 1 is g1.
NAMES = [f + str(rank) for rank in range(1, 9) for f in ("geca" if rank % 2 else "hfdb")]
SQUARES = {name: str(number) for number, name in enumerate(NAMES, 1)}
PIECES = {"W": {"+": "", "*": "K"}, "B": {"o": "", "8": "K"}}


@lru_cache(maxsize=4096)
def replay(played: tuple[str, ...]) -> pyspiel.State:
    """Return the state after some moves. Each hop is an action of its own."""
    if not played:
        return GAME.new_initial_state()
    state = replay(played[:-1]).clone()
    path = [NAMES[int(square) - 1] for square in re.split("[-x]", played[-1])]
    for start, end in pairwise(path):
        state.apply_action(state.string_to_action(start + end))
    return state


def fen(state: pyspiel.State, turn: str) -> str:
    """Read the pieces from its diagram, whose rows begin with their rank."""
    rows = str(state).splitlines()[:8]
    cells = {f + row[0]: cell for row in rows for f, cell in zip("abcdefgh", row[1:], strict=True)}
    sides = [
        side + ",".join(kinds[cells[n]] + SQUARES[n] for n in NAMES if cells[n] in kinds)
        for side, kinds in PIECES.items()
    ]
    return ":".join([turn, *sides])


def moves(state: pyspiel.State, so_far: str = "") -> Iterator[str]:
    """Yield each whole turn with the position after it: hop on until the player changes."""
    mover = state.current_player()
    for action in state.legal_actions():
        hop, child = state.action_to_string(action), state.child(action)
        sign = "x" if abs(int(hop[1]) - int(hop[3])) == 2 else "-"
        text = (so_far or SQUARES[hop[:2]]) + sign + SQUARES[hop[2:]]
        if child.current_player() == mover:
            yield from moves(child, text)
        else:
            yield f"{text}={fen(child, 'WB'[mover])}"


if __name__ == "__main__":
    for line in sys.stdin:
        print(*moves(replay(tuple(line.split()))), flush=True)
