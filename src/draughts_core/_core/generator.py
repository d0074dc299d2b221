"""How the pieces move, in every rule set. The C kernel is held to this module by the tests."""

import functools
from collections.abc import Iterator
from operator import attrgetter
from typing import TypeAlias

from draughts_core._core.geometry import bits_of, shifted
from draughts_core._core.move import Move, make_move
from draughts_core._core.rules import Priority, Rules
from draughts_core._core.state import State

_Squares: TypeAlias = tuple[int, ...]
_by_path = attrgetter("path")


class Generator:
    """Finds and plays the moves of one rule set."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.geometry = geometry = rules._geometry
        self._man_capture_directions = [
            geometry.directions if rules._men_capture_backwards else forward
            for forward in geometry.forward
        ]
        # Steps are made once and reused: by side, origin and free squares ahead for men,
        # and by origin and destination for kings.
        self._ahead = [
            {bit: shifted(bit, left) | shifted(bit, right) for bit in geometry.square_of}
            for left, right in geometry.forward
        ]
        self._man_steps = functools.cache(self._make_man_steps)
        self._step = functools.cache(self._make_step)

    def legal_moves(self, state: State) -> tuple[Move, ...]:
        """Return every legal move, sorted by path."""
        if not self.capturers(state):
            return self.steps(state, state[0])
        captures = self.required(state, self.captures(state))
        if self.rules.merge_routes:
            captures = _one_for_each_result(captures)
        if self.rules.forced_capture:
            return tuple(captures)
        return tuple(sorted([*captures, *self.steps(state, state[0])], key=_by_path))

    def is_legal(self, state: State, move: Move) -> bool:
        """Tell whether :meth:`legal_moves` holds a move, without making them all for a step."""
        if move.captured:
            return move in self.legal_moves(state)
        if self.rules.forced_capture and self.capturers(state):
            return False
        path = move.path
        for step in self.steps(state, state[0] & self.geometry.bit_of.get(path[0], 0)):
            if step.path == path:
                return step.crowns == move.crowns
        return False

    def play(self, state: State, move: Move) -> State:
        """Return the position after a legal move."""
        own, enemy, kings, side = state
        bit_of = self.geometry.bit_of
        origin, destination = bit_of[move.path[0]], bit_of[move.path[-1]]
        for square in move.captured:
            enemy ^= bit_of[square]
            kings &= ~bit_of[square]
        if kings & origin or move.crowns:
            kings = kings & ~origin | destination
        return enemy, own ^ origin | destination, kings, 1 - side

    def steps(self, state: State, pieces: int) -> tuple[Move, ...]:
        """Return the plain moves of some of the mover's pieces, sorted by path."""
        own, enemy, kings, side = state
        empty = self.geometry.everywhere ^ own ^ enemy
        left, right = self.geometry.forward[side]
        free_ahead = shifted(empty, -left) | shifted(empty, -right)
        pieces &= free_ahead | kings
        ahead = self._ahead[side]
        moves: tuple[Move, ...] = ()
        while pieces:
            piece = pieces & -pieces
            pieces ^= piece
            if piece & kings:
                moves += self._king_steps(piece, empty)
            else:
                moves += self._man_steps(side, piece, ahead[piece] & empty)
        return moves

    def _make_man_steps(self, side: int, origin: int, targets: int) -> tuple[Move, ...]:
        crowning_row = self.geometry.crowning_row[side]
        return tuple(self._step(origin, to, bool(to & crowning_row)) for to in bits_of(targets))

    def _king_steps(self, origin: int, empty: int) -> tuple[Move, ...]:
        targets = [
            target
            for direction in self.geometry.directions
            for target in self._reach(origin, direction, empty, flying=self.rules._flying_kings)
        ]
        return tuple([self._step(origin, target, False) for target in sorted(targets)])

    def _make_step(self, origin: int, destination: int, crowns: bool) -> Move:
        square_of = self.geometry.square_of
        return make_move((square_of[origin], square_of[destination]), (), crowns, self.rules)

    def _reach(self, start: int, direction: int, empty: int, *, flying: bool) -> list[int]:
        """Return where a piece can stop in one direction."""
        if flying:
            return self.geometry.ray(start, direction, empty)
        target = shifted(start, direction) & empty
        return [target] if target else []

    def capturers(self, state: State) -> int:
        """Return the set of the mover's pieces that can jump."""
        own, enemy, kings, side = state
        empty = self.geometry.everywhere ^ own ^ enemy
        prey = enemy if self.rules._men_capture_kings else enemy & ~kings
        found = 0
        for direction in self._man_capture_directions[side]:
            if direction > 0:
                found |= (empty >> direction & prey) >> direction
            else:
                found |= (empty << -direction & prey) << -direction
        found &= own
        if own & kings:
            for direction in self.geometry.directions:
                takeoff = shifted(shifted(empty, -direction) & enemy, -direction)
                found |= takeoff & own & kings
                while self.rules._flying_kings and takeoff & empty:
                    takeoff = shifted(takeoff & empty, -direction)
                    found |= takeoff & own & kings
        return found

    def captures(self, state: State) -> list[Move]:
        """Return every capture played to its end, before priorities apply, sorted by path."""
        moves = [
            move
            for origin in bits_of(self.capturers(state))
            for move in self._captures_from(state, origin)
        ]
        moves.sort(key=_by_path)
        return moves

    def _captures_from(self, state: State, origin: int) -> Iterator[Move]:
        own, enemy, kings, side = state
        rules, geometry = self.rules, self.geometry
        square_of, crowning_row = geometry.square_of, geometry.crowning_row[side]
        was_king = bool(origin & kings)
        # The piece has left its square. Its victims stay on theirs until the move ends.
        empty = geometry.everywhere ^ own ^ enemy | origin

        def jumps(
            at: int, king: bool, prey: int, path: _Squares, taken: _Squares, skip: int = 0
        ) -> Iterator[Move]:
            flying = king and rules._flying_kings
            allowed = prey if king or rules._men_capture_kings else prey & ~kings
            for direction in geometry.directions if king else self._man_capture_directions[side]:
                victim = shifted(at, direction)
                while flying and victim & empty:
                    victim = shifted(victim, direction)
                if direction == skip or not victim & allowed:
                    continue
                landings = self._reach(victim, direction, empty, flying=flying)
                now_taken = (*taken, square_of[victim])
                goes_on = False
                for landing in landings:
                    for move in jumps(
                        landing,
                        king or (rules._crowns_in_passing and bool(landing & crowning_row)),
                        prey ^ victim,
                        (*path, square_of[landing]),
                        now_taken,
                        # Going straight on is one move, named by the first landing square.
                        skip=0 if landing == landings[0] else direction,
                    ):
                        goes_on = True
                        yield move
                # A piece that can go on from any landing square may not stop on another.
                for landing in () if goes_on else landings:
                    crowns = not was_king and (king or bool(landing & crowning_row))
                    yield make_move((*path, square_of[landing]), now_taken, crowns, rules)

        return jumps(origin, was_king, enemy, (square_of[origin],), ())

    def required(self, state: State, captures: list[Move]) -> list[Move]:
        """Keep the captures that the rule set's priorities allow."""
        for priority in self.rules._priorities:
            if len(captures) > 1:
                ranks = [self.rank(state, move, priority) for move in captures]
                best = max(ranks)
                captures = [m for m, rank in zip(captures, ranks, strict=True) if rank == best]
        return captures

    def rank(self, state: State, move: Move, priority: Priority) -> tuple[int, ...]:
        """Score a capture by one priority. The highest must be played."""
        kings, bit_of = state[2], self.geometry.bit_of
        if priority is Priority.MOST_PIECES:
            return (len(move.captured),)
        if priority is Priority.BY_KING:
            return (bool(kings & bit_of[move.origin]),)
        takes_king = tuple(bool(kings & bit_of[square]) for square in move.captured)
        return (sum(takes_king),) if priority is Priority.MOST_KINGS else takes_king


def result_of(move: Move) -> tuple[int, int, frozenset[int], bool]:
    """Return what a move does to the board, whichever route it takes."""
    return move.origin, move.destination, frozenset(move.captured), move.crowns


def _one_for_each_result(captures: list[Move]) -> list[Move]:
    first: dict[object, Move] = {}
    for move in captures:
        first.setdefault(result_of(move), move)
    return list(first.values())


@functools.lru_cache(maxsize=64)
def generator_for(rules: Rules) -> Generator:
    """Return the shared generator of a rule set."""
    return Generator(rules)
