"""How the pieces move, in every rule set. The C kernel is held to this module by the tests."""

import functools
from operator import attrgetter
from typing import TypeAlias

from draughts_core._core.game.move import Move, make_move
from draughts_core._core.game.state import BLACK, State
from draughts_core._core.rules.geometry import bits_of, shifted
from draughts_core._core.rules.rule_set import Priority, Rules

_Squares: TypeAlias = tuple[int, ...]
_by_path = attrgetter("path")
_KEPT_MOVES = 8192


class Generator:
    """Finds and plays the moves of one rule set."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.geometry = geometry = rules._geometry
        self._man_capture_directions = [
            geometry.directions if rules._men_capture_backwards else forward
            for forward in geometry.forward
        ]
        self.bit_of = geometry.bit_of
        self._neighbours = {
            bit: sum(shifted(bit, direction) for direction in geometry.directions)
            for bit in geometry.square_of
        }
        # Moves are made once and reused, and so are the lists of steps that men often have.
        self._move = functools.lru_cache(_KEPT_MOVES)(functools.partial(make_move, rules=rules))
        self._step = functools.cache(self._make_step)
        self._men_steps = functools.lru_cache(_KEPT_MOVES)(self._make_men_steps)

    def legal_moves(self, state: State) -> tuple[Move, ...]:
        """Return every legal move, sorted by path."""
        if not (capturers := self.capturers(state)):
            return self.steps(state, state[0])
        captures = self._captures_by(state, capturers)
        if self.rules._priorities:
            captures = self.required(state, captures)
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
        for step in self.steps(state, state[0] & self.bit_of.get(path[0], 0)):
            if step.path == path:
                return step.crowns == move.crowns
        return False

    def play(self, state: State, move: Move) -> State:
        """Return the position after a legal move."""
        own, enemy, kings, side = state
        bit_of, path = self.bit_of, move.path
        origin, destination = bit_of[path[0]], bit_of[path[-1]]
        if move.captured:
            for square in move.captured:
                enemy ^= bit_of[square]
            kings &= own | enemy
        if kings & origin or move.crowns:
            kings = kings & ~origin | destination
        return enemy, own ^ origin | destination, kings, 1 - side

    def steps(self, state: State, pieces: int) -> tuple[Move, ...]:
        """Return the plain moves of some of the mover's pieces, sorted by path."""
        own, enemy, kings, side = state
        empty = self.geometry.everywhere ^ own ^ enemy
        men = pieces & ~kings
        one, other = self.geometry.forward[side]
        if side == BLACK:
            moves = self._men_steps(side, men & empty >> one, men & empty >> other)
        else:
            moves = self._men_steps(side, men & empty << -one, men & empty << -other)
        if men == pieces:
            return moves
        king_steps = [
            self._step(king, target, False)
            for king in bits_of(pieces & kings)
            for direction in self.geometry.directions
            for target in self._reach(king, direction, empty, flying=self.rules._flying_kings)
        ]
        return tuple(sorted([*moves, *king_steps], key=_by_path))

    def _make_men_steps(self, side: int, *free_to_go: int) -> tuple[Move, ...]:
        """Take the men that can step each of the two ways forward."""
        crowning_row, moves = self.geometry.crowning_row[side], []
        for direction, men in zip(self.geometry.forward[side], free_to_go, strict=True):
            for man in bits_of(men):
                target = shifted(man, direction)
                moves.append(self._step(man, target, bool(target & crowning_row)))
        return tuple(sorted(moves, key=_by_path))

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
        return self._captures_by(state, self.capturers(state))

    def _captures_by(self, state: State, pieces: int) -> list[Move]:
        moves: list[Move] = []
        while origin := pieces & -pieces:
            pieces ^= origin
            path = (self.geometry.square_of[origin],)
            moves += self._jumps(state, origin, origin, bool(origin & state[2]), state[1], path, ())
        if len(moves) > 1:
            moves.sort(key=_by_path)
        return moves

    def _jumps(
        self,
        state: State,
        origin: int,
        at: int,
        king: bool,
        prey: int,
        path: _Squares,
        taken: _Squares,
        skip: int = 0,
    ) -> list[Move]:
        """Return the whole captures that go on from a square, in any direction but ``skip``."""
        own, enemy, kings, side = state
        rules, geometry = self.rules, self.geometry
        flying = king and rules._flying_kings
        allowed = prey if king or rules._men_capture_kings else prey & ~kings
        # The piece has left its square. Its victims stay on theirs until the move ends.
        empty = geometry.everywhere ^ own ^ enemy | origin
        moves: list[Move] = []
        for direction in geometry.directions if king else self._man_capture_directions[side]:
            victim = at << direction if direction > 0 else at >> -direction
            while flying and victim & empty:
                victim = shifted(victim, direction)
            if direction == skip or not victim & allowed:
                continue
            if not (landings := self._reach(victim, direction, empty, flying=flying)):
                continue
            now_taken = (*taken, geometry.square_of[victim])
            longer: list[Move] = []
            ending: list[Move] = []
            for landing in landings:
                now_path = (*path, geometry.square_of[landing])
                far_row = bool(landing & geometry.crowning_row[side])
                crowned = king or (far_row and rules._crowns_in_passing)
                # Going straight on is one move, named by the first landing square.
                no_way = 0 if landing == landings[0] else direction
                if crowned or self._neighbours[landing] & (prey ^ victim):
                    longer += self._jumps(
                        state, origin, landing, crowned, prey ^ victim, now_path, now_taken, no_way
                    )
                if not longer:
                    crowns = not origin & kings and (king or far_row)
                    ending.append(self._move(now_path, now_taken, crowns))
            # A piece that can go on from any landing square may not stop on another.
            moves += longer or ending
        return moves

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
        kings, bit_of = state[2], self.bit_of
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
