"""The bare position that the generators work on."""

from typing import TypeAlias

from draughts_core._core.rules.pieces import Color

#: The mover's pieces, the opponent's pieces, the kings of both, and the side to move.
#: A plain tuple, because making, hashing and comparing it is the hot path of the library.
State: TypeAlias = tuple[int, int, int, int]

BLACK, WHITE = 0, 1
COLOR_OF = (Color.BLACK, Color.WHITE)


def make_state(black: int, white: int, kings: int, turn: Color) -> State:
    """Build a state from the sets of each colour."""
    return (black, white, kings, BLACK) if turn is Color.BLACK else (white, black, kings, WHITE)


def by_color(state: State) -> tuple[int, int]:
    """Return Black's pieces and White's."""
    own, enemy, _, side = state
    return (own, enemy) if side == BLACK else (enemy, own)
