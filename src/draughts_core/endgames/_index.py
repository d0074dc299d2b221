"""Which tables there are, and where a position stands in them. The files depend on all of it."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import TypeAlias

from draughts_core import DraughtsError, Rules
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of
from draughts_core._core.options import CHANGING_PLAY
from draughts_core._core.rules import STANDARD
from draughts_core._core.state import State

MAX_PIECES = 8

#: The kings and the men of the side to move, and then those of the other side.
Material: TypeAlias = tuple[tuple[int, int], tuple[int, int]]


def rules_of_tables(rules: Rules) -> Rules:
    """Drop the house rules that change no verdict, or say why there can be no tables."""
    parts = compiled(rules)
    if parts.movement.longest_king_run:
        raise DraughtsError(
            f"{parts.title} can have no endgame tables: its legal moves depend on "
            "how often a king has moved running, and not on the pieces and the turn alone"
        )
    options = {k: value for k, value in parts.house_rules.items() if k in CHANGING_PLAY}
    return STANDARD[parts.base].with_options(**options)


def has_instant_draws(rules: Rules) -> bool:
    """Tell whether some positions are drawn whatever their past, which needs tables of its own."""
    return any(not endgame.moves for endgame in compiled(rules).endgames)


def balances(rules: Rules, pieces: int) -> list[Material]:
    """Return one of each two materials that are solved together, those with fewer men first."""
    armies = [(kings, men) for kings in range(pieces) for men in range(pieces) if kings + men]
    has_kings = not compiled(rules).goal.first_king
    found = [
        (one, other)
        for one, other in itertools.product(armies, repeat=2)
        if one >= other and sum(one + other) == pieces
        if has_kings or one[0] == other[0] == 0
    ]
    return sorted(found, key=lambda balance: balance[0][1] + balance[1][1])


def either_way(material: Material) -> list[Material]:
    """Return a material with each side to move, as they follow each other in a file."""
    return sorted({material, (material[1], material[0])}, reverse=True)


def needed_by(rules: Rules, balance: Material) -> set[Material]:
    """Return the materials that a capture or a crowning can lead to, if the game goes on."""
    has_kings = not compiled(rules).goal.first_king
    return {
        ((kings_left, men_left), (kings + crowned, men - crowned))
        for (kings, men), (other_kings, other_men) in either_way(balance)
        for crowned in ((0, 1) if men and has_kings else (0,))
        for kings_left, men_left in itertools.product(range(other_kings + 1), range(other_men + 1))
        if kings_left + men_left
    } - set(either_way(balance))


def name_of(material: Material) -> str:
    """Write two kings and a man against a king as ``2K1Mv1K0M``."""
    return "v".join(f"{kings}K{men}M" for kings, men in material)


def entries(rules: Rules, material: Material) -> int:
    """Return the number of indices, which counts those at which pieces would share a square."""
    return math.prod(math.comb(len(bits), count) for bits, count in _groups(rules, material, 0))


def positions(rules: Rules, material: Material) -> Iterator[State | None]:
    """Yield the position at each index, with side 0 to move, or None where there is none."""
    placements = [
        [sum(placed) for placed in itertools.combinations(reversed(bits), count)][::-1]
        for bits, count in _groups(rules, material, 0)
    ]
    pieces = sum(map(sum, material))
    for men, other_men, kings, other_kings in itertools.product(*placements):
        own, enemy = men | kings, other_men | other_kings
        is_position = (own | enemy).bit_count() == pieces
        yield (own, enemy, kings | other_kings, 0, ()) if is_position else None


def index_of(rules: Rules, state: State) -> tuple[Material, int]:
    """Return a position's material, and its index among such positions."""
    own, enemy, kings, side, _ = state
    sets = own & ~kings, enemy & ~kings, own & kings, enemy & kings
    men, other_men, own_kings, other_kings = map(int.bit_count, sets)
    material, index = ((own_kings, men), (other_kings, other_men)), 0
    for pieces, (bits, count) in zip(sets, _groups(rules, material, side), strict=True):
        squares = sorted(map(bits.index, bits_of(pieces)))
        rank = sum(map(math.comb, squares, itertools.count(1)))
        index = index * math.comb(len(bits), count) + rank
    return material, index


@functools.lru_cache(1024)
def _groups(rules: Rules, material: Material, side: int) -> list[tuple[list[int], int]]:
    """Return the squares and the size of each group of pieces, the most significant first.

    Each side counts the squares from its own end, so a board and its flip have one index.
    """
    (kings, men), (other_kings, other_men) = material
    geometry = compiled(rules).geometry
    bits, far_row = list(geometry.square_of), geometry.crowning_row[0].bit_count()
    ours, theirs = (bits[::-1], bits) if side else (bits, bits[::-1])
    return [
        (ours[:-far_row], men),
        (theirs[:-far_row], other_men),
        (ours, kings),
        (theirs, other_kings),
    ]


def mover_wins(rules: Rules, value: int) -> bool:
    """Tell who wins a position that is no draw."""
    return (value % 2 == 0) != rules.giveaway
