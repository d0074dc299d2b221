"""Following every route that a capture can take, and choosing those that must be played."""

import functools
from operator import attrgetter
from typing import TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._core.geometry import shifted
from draughts_core._core.move import Move, make_move
from draughts_core._core.movement import Priority
from draughts_core._core.rules import Rules
from draughts_core._core.state import ENEMY, KINGS, State

#: The jumps that are tried in one position, over all its routes, before it is refused.
MOST_JUMPS = 200_000
_KEPT_MOVES = 8192

_Squares: TypeAlias = tuple[int, ...]
by_path = attrgetter("path")


def too_many_routes() -> DraughtsError:
    """Build the error for a position past :data:`MOST_JUMPS`."""
    return DraughtsError(
        f"the position has too many capture routes to list: together they make over "
        f"{MOST_JUMPS:,} jumps, which no real game comes near"
    )


class Captures:
    """Finds the captures of one rule set."""

    def __init__(self, rules: Rules) -> None:
        self._geometry = geometry = rules._geometry
        self._movement = movement = rules._movement
        self._man_shifts = [geometry.shifts(movement.man_captures, side) for side in (0, 1)]
        self._king_shifts = [geometry.shifts(movement.king_captures, side) for side in (0, 1)]
        self._neighbours = {
            bit: sum(shifted(bit, shift) for shift in geometry.every_shift)
            for bit in geometry.square_of
        }
        self._move = functools.lru_cache(_KEPT_MOVES)(functools.partial(make_move, rules=rules))

    def capturers(self, state: State) -> int:
        """Return the set of the mover's pieces that can jump."""
        own, enemy, kings, side, _ = state
        empty = self._geometry.everywhere ^ own ^ enemy
        prey = enemy if self._movement.men_capture_kings else enemy & ~kings
        found = 0
        for shift in self._man_shifts[side]:
            if shift > 0:
                found |= (empty >> shift & prey) >> shift
            else:
                found |= (empty << -shift & prey) << -shift
        if not (own_kings := own & kings):
            return found & own
        found &= own ^ own_kings
        flying = self._movement.flying_kings
        for shift in self._king_shifts[side]:
            takeoff = (
                (empty >> shift & enemy) >> shift
                if shift > 0
                else (empty << -shift & enemy) << -shift
            )
            found |= takeoff & own_kings
            while flying and takeoff & empty:
                takeoff = shifted(takeoff & empty, -shift)
                found |= takeoff & own_kings
        return found

    def routes(self, state: State, pieces: int) -> list[Move]:
        """Return every capture by some pieces, played to its end and sorted by path."""
        moves: list[Move] = []
        jumps_left = [MOST_JUMPS]
        while origin := pieces & -pieces:
            pieces ^= origin
            path, king = (self._geometry.square_of[origin],), bool(origin & state[KINGS])
            moves += self._go_on(
                state, origin, origin, king, state[ENEMY], path, (), (), jumps_left
            )
        if len(moves) > 1:
            moves.sort(key=by_path)
        return moves

    def _go_on(
        self,
        state: State,
        origin: int,
        at: int,
        king: bool,
        prey: int,
        path: _Squares,
        taken: _Squares,
        barred: tuple[int, ...],
        jumps_left: list[int],
    ) -> list[Move]:
        """Return the whole captures that go on from a square, by any shift that is not barred."""
        own, enemy, kings, side, _ = state
        movement, geometry = self._movement, self._geometry
        flying = king and movement.flying_kings
        allowed = prey if king or movement.men_capture_kings else prey & ~kings
        in_the_way = prey if movement.victims_leave_at_once else enemy
        empty = geometry.everywhere ^ own ^ in_the_way | origin
        moves: list[Move] = []
        for shift in self._king_shifts[side] if king else self._man_shifts[side]:
            victim = at << shift if shift > 0 else at >> -shift
            while flying and victim & empty:
                victim = shifted(victim, shift)
            if not victim & allowed or shift in barred:
                continue
            if not (behind := (victim << shift if shift > 0 else victim >> -shift) & empty):
                continue
            jumps_left[0] -= 1
            if jumps_left[0] < 0:
                raise too_many_routes()
            glides = flying and not movement.lands_right_behind
            left, now_taken = prey ^ victim, (*taken, geometry.square_of[victim])
            longer: list[Move] = []
            ending: list[Move] = []
            for to in geometry.ray(victim, shift, empty) if glides else (behind,):
                now_path = (*path, geometry.square_of[to])
                far_row = bool(to & geometry.crowning_row[side])
                crowned = king or (far_row and movement.crowns_in_passing)
                if crowned or self._neighbours[to] & left:
                    # Keeping to the line is one move, named by the first landing square.
                    barred_next: tuple[int, ...] = (shift, -shift)
                    if to == behind:
                        barred_next = () if movement.turns_back else (-shift,)
                    longer += self._go_on(
                        state,
                        origin,
                        to,
                        crowned,
                        left,
                        now_path,
                        now_taken,
                        barred_next,
                        jumps_left,
                    )
                if not longer:
                    crowns = not origin & kings and (king or far_row)
                    ending.append(self._move(now_path, now_taken, crowns))
            # A piece that can go on from any landing square may not stop on another.
            moves += longer or ending
        return moves

    def required(self, state: State, captures: list[Move]) -> list[Move]:
        """Keep the captures that the rule set's ranking allows."""
        for priority in self._movement.ranking:
            if len(captures) > 1:
                ranks = [self.rank(state, move, priority) for move in captures]
                best = max(ranks)
                captures = [m for m, rank in zip(captures, ranks, strict=True) if rank == best]
        return captures

    def rank(self, state: State, move: Move, priority: Priority) -> tuple[int, ...]:
        """Score a capture by one priority. The highest must be played."""
        pieces, kings, bit_of = len(move.captured), state[KINGS], self._geometry.bit_of
        if priority is Priority.MOST_PIECES:
            return (pieces,)
        if priority is Priority.BY_KING:
            return (bool(kings & bit_of[move.origin]),)
        king_places = [n for n, square in enumerate(move.captured) if kings & bit_of[square]]
        if priority is Priority.MOST_KINGS:
            return (len(king_places),)
        if priority is Priority.MOST_VALUE:
            return pieces + len(king_places), pieces
        return tuple(-place for place in king_places)


def result_of(move: Move) -> tuple[int, int, frozenset[int], bool]:
    """Return what a move does to the board, whichever route it takes."""
    return move.origin, move.destination, frozenset(move.captured), move.crowns


def one_for_each_result(captures: list[Move]) -> list[Move]:
    """Keep the first of the routes that do the same."""
    first: dict[object, Move] = {}
    for move in captures:
        first.setdefault(result_of(move), move)
    return list(first.values())
