"""The bare position that the generators work on."""

from typing import Final, TypeAlias

from draughts_core._core.geometry import Geometry

#: The kings whose steps in a row are being counted, as their bit and that count, ascending.
#: Each side has one at most.
Runs: TypeAlias = tuple[tuple[int, int], ...]

#: The mover's pieces, the opponent's pieces, the kings of both, the side to move, and the runs.
#: A plain tuple, because making, hashing and comparing it is the hot path of the library.
State: TypeAlias = tuple[int, int, int, int, Runs]

OWN: Final = 0
ENEMY: Final = 1
KINGS: Final = 2
SIDE: Final = 3
RUNS: Final = 4


def make_state(by_side: tuple[int, int], kings: int, side: int, runs: Runs = ()) -> State:
    """Build a state from the pieces of side 0 and of side 1."""
    return by_side[side], by_side[1 - side], kings, side, runs


def by_side(state: State) -> tuple[int, int]:
    """Return the pieces of side 0 and of side 1."""
    own, enemy, _, side, _ = state
    return (enemy, own) if side else (own, enemy)


def flipped_state(geometry: Geometry, state: State) -> State:
    """Return a position turned round, with the colours swapped."""
    turned, (own, enemy, kings, side, runs) = geometry.turned, state
    runs = runs and tuple([(turned(king), steps) for king, steps in reversed(runs)])
    return turned(own), turned(enemy), turned(kings), 1 - side, runs
