"""The three ways in which right generators count the routes of a capture."""

import enum
import functools
import math
from collections.abc import Callable, Sequence

from attrs import evolve

from draughts_core import Board, Move, Rules, apply, legal_moves, perft
from draughts_core._core.board import make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.state import State
from draughts_core.bench._drivers import NO_DEADLINE, Deadline

_SUBTREES_CACHED = 1 << 17


class Convention(enum.StrEnum):
    """How often a capture counts that can take the same pieces by several routes."""

    MERGED = "routes with the same ends and victims count once"
    APART = "routes with the same ends and victims count apart"
    EVERY_LANDING = "routes count apart, and so does every landing square of a king along one line"

    @property
    def merges_routes(self) -> bool:
        """The ``merge_routes`` of the rules that go with it."""
        return self is Convention.MERGED

    def board(self, board: Board) -> Board:
        """Return the position under rules that merge routes or not, as this convention does."""
        return make_board(_with_merging(board.rules, self.merges_routes), state_of(board))

    def multiplicity(self, board: Board, routes: Sequence[Move]) -> int:
        """Return how many moves some routes with one result count as."""
        if self is Convention.EVERY_LANDING:
            return sum(_landing_choices(board, route) for route in routes)
        return 1 if self.merges_routes else len(routes)

    def perft(self, board: Board, depth: int, deadline: Deadline = NO_DEADLINE) -> int:
        """Count the leaves by this convention."""
        if self is Convention.EVERY_LANDING:
            return self.walk(board, depth, deadline, lambda each: each)
        return perft(self.board(board), depth)

    def walk(
        self, board: Board, depth: int, deadline: Deadline, read: Callable[[Board], Board]
    ) -> int:
        """Count in Python, with each position under the rules that ``read`` gives it."""

        @functools.lru_cache(_SUBTREES_CACHED)
        def count(state: State, plies: int) -> int:
            deadline.check()
            at, leaves = self.board(read(make_board(board.rules, state))), 0
            for move in legal_moves(at):
                below = count(state_of(apply(at, move)), plies - 1) if plies > 1 else 1
                leaves += self.multiplicity(at, [move]) * below
            return leaves

        return count(state_of(board), depth) if depth else 1


@functools.lru_cache(256)
def _with_merging(rules: Rules, merge_routes: bool) -> Rules:
    return rules if rules.merge_routes == merge_routes else evolve(rules, merge_routes=merge_routes)


def conventions_for(rules: Rules, merge_routes: bool | None = None) -> list[Convention]:
    """Return the conventions that agree with ``merge_routes``, the rules' own first."""
    found = [Convention.MERGED, Convention.APART]
    movement = compiled(rules).movement
    if movement.flying_kings and not movement.lands_right_behind:
        found.append(Convention.EVERY_LANDING)
    found.sort(key=lambda each: each.merges_routes != rules.merge_routes)
    return [each for each in found if merge_routes in (None, each.merges_routes)]


def chosen_merging(rules: Rules) -> bool | None:
    """Return ``merge_routes`` if it is a house rule, and so the user's choice."""
    return rules.merge_routes if "merge_routes" in compiled(rules).house_rules else None


def _landing_choices(board: Board, move: Move) -> int:
    """Count the ways to play a route, as a king may land anywhere between victims on one line."""
    if len(move.captured) < 2:
        return 1
    geometry, movement = compiled(board.rules).geometry, compiled(board.rules).movement
    if not movement.flying_kings or movement.lands_right_behind:
        return 1
    own, enemy, _, _, _ = state_of(board)
    path = [geometry.bit_of[square] for square in move.path]
    victims = [geometry.bit_of[square] for square in move.captured]
    squares = geometry.all_squares
    empty, choices = squares ^ own ^ enemy | path[0], []
    for at, victim, following in zip(path, victims, victims[1:], strict=False):
        if movement.victims_leave_at_once:
            empty |= victim
        shift = next(s for s in geometry.every_shift if victim in geometry.ray(at, s, squares))
        line = geometry.ray(victim, shift, squares) + geometry.ray(victim, -shift, squares)
        if following in line:
            choices.append(len(geometry.ray(victim, shift, empty)))
    return math.prod(choices)
