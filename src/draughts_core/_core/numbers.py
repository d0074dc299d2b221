"""A position as numbers. Users store them, so neither form can ever change."""

from typing import TypeAlias

from draughts_core._base.hashing import hash_words
from draughts_core._core.compiled import plan_of
from draughts_core._core.geometry import Geometry
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.state import State

#: Black's men, Black's kings, White's men and White's kings.
Bitboards: TypeAlias = tuple[int, int, int, int]

_BLACK = Color.BLACK  # looking a member up is slow


def bitboards_of(geometry: Geometry, state: State) -> Bitboards:
    """Return the four sets, in which bit n-1 is square n."""
    own, enemy, kings, side, _ = state
    numbered = geometry.numbered
    black, white = (own, enemy) if geometry.colors[side] is _BLACK else (enemy, own)
    black, white, kings = numbered(black), numbered(white), numbered(kings)
    return black & ~kings, black & kings, white & ~kings, white & kings


def key_of(rules: Rules, state: State) -> int:
    """Hash the four sets, and then the turn with Black's and White's king runs."""
    geometry, (own, _, _, side, runs) = rules._geometry, state
    words = list(bitboards_of(geometry, state))
    if len(geometry.squares) > 64:
        words = [half for word in words for half in (word % 2**64, word >> 64)]
    white_moves = geometry.colors[side] is not _BLACK
    last = int(white_moves)
    for king, steps in runs:
        is_white = bool(king & own) == white_moves
        last |= (geometry.square_of[king] << 8 | steps) << (32 if is_white else 16)
    return hash_words(plan_of(rules).key, [*words, last])
