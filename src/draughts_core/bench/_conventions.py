"""The ways in which right generators count capture routes, and finding out which one follows."""

import functools
import math
from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from draughts_core._api.backend import apply, legal_moves
from draughts_core._api.perft import perft
from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.rules import Rules
from draughts_core._core.state import State
from draughts_core.bench._drivers import CountFunction, ask, require_time
from draughts_core.bench._mutations import under
from draughts_core.bench._positions import positions

_BOARDS_SEARCHED = 300
_VOTES = 6  # for each pair of conventions, so that a fault of the generator is outvoted
_SUBTREES_KEPT = 1 << 17


class Counting(NamedTuple):
    """One way to count. The rules say whether routes are merged."""

    rules: Rules
    #: Whether each square where a flying king can touch down on its line makes a route.
    every_landing: bool = False

    def __str__(self) -> str:
        if self.rules.merge_routes:
            return "routes with the same ends and victims count once"
        if self.every_landing:
            return "routes count apart, and so does every landing square of a king along one line"
        return "routes with the same ends and victims count apart"

    def perft(self, board: Board, depth: int, deadline: float = math.inf) -> int:
        """Count the leaves this way."""
        board = under(self.rules, board)
        if not self.every_landing:
            return perft(board, depth)

        @functools.lru_cache(_SUBTREES_KEPT)
        def count(state: State, plies: int) -> int:
            require_time(deadline)
            at = make_board(self.rules, state)
            moves = legal_moves(at)
            if plies == 1:
                return sum(self.routes(at, move) for move in moves)
            return sum(self.routes(at, m) * count(state_of(apply(at, m)), plies - 1) for m in moves)

        return count(state_of(board), depth) if depth else 1

    def routes(self, board: Board, move: Move) -> int:
        """Return how many times a legal move is counted."""
        if not self.every_landing or len(move.captured) < 2:
            return 1
        return math.prod(_landing_choices(board, move))


def _landing_choices(board: Board, move: Move) -> Iterator[int]:
    """Yield the number of free squares behind each victim that has the next one on its line."""
    geometry, movement = compiled(board.rules).geometry, compiled(board.rules).movement
    own, enemy, kings, side, _ = state_of(board)
    path = [geometry.bit_of[square] for square in move.path]
    victims = [geometry.bit_of[square] for square in move.captured]
    squares, king = geometry.all_squares, path[0] & kings
    empty = squares ^ own ^ enemy | path[0]
    for at, victim, following in zip(path, victims, victims[1:], strict=False):
        if movement.crowns_in_passing:
            king |= at & geometry.crowning_row[side]
        if movement.victims_leave_at_once:
            empty |= victim
        shift = next(s for s in geometry.every_shift if victim in geometry.ray(at, s, squares))
        line = geometry.ray(victim, shift, squares) + geometry.ray(victim, -shift, squares)
        if king and following in line:
            yield len(geometry.ray(victim, shift, empty))


def countings(rules: Rules, *, either_way: bool) -> list[Counting]:
    """Return the ways that are no fault, the rules' own first."""
    ways = [rules]
    if either_way:
        ways.append(rules.with_options(merge_routes=not rules.merge_routes))
    found = [Counting(each) for each in ways]
    movement = compiled(rules).movement
    if movement.flying_kings and not movement.lands_right_behind:
        found += [Counting(each, every_landing=True) for each in ways if not each.merge_routes]
    return found


def counting_of(counter: CountFunction, ways: list[Counting], deadline: float) -> Counting | None:
    """Return the way that gives a counter's answers on most of the boards where ways differ."""
    if len(ways) == 1:
        return ways[0]
    votes, asked = dict.fromkeys(ways, 0), 0
    wanted = dict.fromkeys(combinations(ways, 2), _VOTES)
    for board in islice(positions(ways[0].rules, deadline), _BOARDS_SEARCHED):
        counts = {way: way.perft(board, 1) for way in ways}
        if told := [(a, b) for (a, b), left in wanted.items() if left and counts[a] != counts[b]]:
            found = ask(counter, board.fen(), 1)
            asked += 1
            for way in ways:
                votes[way] += counts[way] == found
            for pair in told:
                wanted[pair] -= 1
        if not any(wanted.values()):
            break
    best = max(ways, key=votes.__getitem__)
    return best if 2 * votes[best] > asked else None
