"""Set-ups that any generator should take: no man on its far row, and no side too large."""

import functools
from collections.abc import Iterable
from random import Random
from typing import NamedTuple, TypeVar

from attrs import evolve

from draughts_core._api.perft import perft
from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of
from draughts_core._core.rules import Rules
from draughts_core._core.state import OWN

_Item = TypeVar("_Item")
_LEAST_DEPTH = 3  # the mover's next turn shows where a piece has landed, and as what
_MOST_DEPTH = 8
_TOO_MANY = 30  # times the leaves that were wanted


class Probe(NamedTuple):
    """One question for a generator, with its answer."""

    board: Board
    depth: int
    leaves: int


def probe_of(board: Board, wanted: int = 150) -> Probe:
    """Choose the depth at which a board first has the wanted number of leaves."""
    probe = Probe(board, 1, perft(board, 1))
    while probe.depth < (_LEAST_DEPTH if probe.leaves >= wanted else _MOST_DEPTH):
        leaves = perft(board, probe.depth + 1)
        if not 0 < leaves <= _TOO_MANY * wanted:
            break
        probe = Probe(board, probe.depth + 1, leaves)
    return probe


def pick(rng: Random, items: Iterable[_Item]) -> _Item:
    """Choose by ``random()``, the one method whose results every Python keeps."""
    choices = tuple(items)
    return choices[int(rng.random() * len(choices))]


def under(rules: Rules, board: Board) -> Board:
    """Return the same position under other rules for the same board."""
    own, enemy, kings, side, runs = state_of(board)
    most = compiled(rules).movement.longest_king_run
    runs = tuple((king, min(steps, most)) for king, steps in runs if most)
    return make_board(rules, (own, enemy, kings, side, runs))


@functools.lru_cache(1)
def with_every_route(rules: Rules) -> Rules:
    """Return rules under which any whole capture may be played."""
    return evolve(rules, movement=compiled(rules).movement._replace(ranking=()), merge_routes=False)


class Setup(NamedTuple):
    """The pieces, as sets of squares. Side 0 is to move."""

    rules: Rules
    own: int = 0
    enemy: int = 0
    kings: int = 0

    @property
    def board(self) -> Board:
        """The board."""
        return make_board(self.rules, (self.own, self.enemy, self.kings, 0, ()))

    def cleared(self, squares: int) -> "Setup":
        """Take away what stands on some squares."""
        return Setup(self.rules, self.own & ~squares, self.enemy & ~squares, self.kings & ~squares)

    def put(self, square: int, *, own: bool, king: bool) -> "Setup":
        """Add a piece if its side has one to spare, crowned if it has to be."""
        rules, mine, theirs, kings = self.cleared(square)
        king = king or bool(square & compiled(rules).geometry.crowning_row[not own])
        full = (mine if own else theirs).bit_count() >= compiled(rules).start[OWN].bit_count()
        if full or (king and compiled(rules).goal.first_king):
            return self
        return Setup(rules, mine | square * own, theirs | square * (not own), kings | square * king)

    def sprinkled(self, rng: Random, own: int, enemy: int, kings: float, squares: int) -> "Setup":
        """Add about so many pieces for each side on some squares, with a share of kings."""
        setup, free = self, list(bits_of(squares & ~(self.own | self.enemy)))
        for number in range(min(own + enemy, len(free))):
            free.remove(square := pick(rng, free))
            setup = setup.put(square, own=number >= enemy, king=rng.random() < kings)
        return setup
