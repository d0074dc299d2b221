"""The legal moves of any rule set. The C engine is held to this module by the tests."""

import functools

from draughts_core._core.captures import Captures, by_path, one_for_each_result
from draughts_core._core.geometry import bits_of, shifted
from draughts_core._core.move import Move, make_move
from draughts_core._core.rules import Rules
from draughts_core._core.state import ENEMY, KINGS, OWN, Runs, State

_KEPT_LISTS = 8192


class Generator:
    """Finds and plays the moves of one rule set."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._geometry = geometry = rules._geometry
        self._movement = movement = rules._movement
        self._ends_with_a_king = rules._goal.first_king
        self._bit_of = geometry.bit_of
        self._man_shifts = [geometry.shifts(movement.man_steps, side) for side in (0, 1)]
        self._king_shifts = [geometry.shifts(movement.king_steps, side) for side in (0, 1)]
        self.captures = Captures(rules)
        # Moves are made once and reused, and so are the lists of steps that men often have.
        self._step = functools.cache(self._make_step)
        self._men_steps = functools.lru_cache(_KEPT_LISTS)(self._make_men_steps)

    def legal_moves(self, state: State) -> tuple[Move, ...]:
        """Return every legal move, sorted by path."""
        if self._ends_with_a_king and state[KINGS]:
            return ()
        if not (capturers := self.captures.capturers(state)):
            return self.steps(state, state[OWN])
        captures = self.captures.routes(state, capturers)
        if len(captures) > 1:
            captures = self.captures.required(state, captures)
            if self._rules.merge_routes:
                captures = one_for_each_result(captures)
        if self._rules.forced_capture:
            return tuple(captures)
        return tuple(sorted([*captures, *self.steps(state, state[OWN])], key=by_path))

    def can_move(self, state: State) -> bool:
        """Tell whether there is a legal move, without listing the captures."""
        if self._ends_with_a_king and state[KINGS]:
            return False
        own, _, kings, _, _ = state
        return bool(
            self.steps(state, own & ~kings)
            or self.captures.capturers(state)
            or self.steps(state, own & kings)
        )

    def is_legal(self, state: State, move: Move) -> bool:
        """Tell whether :meth:`legal_moves` holds a move, without making them all."""
        own, enemy, kings, side, _ = state
        path, bit_of = move.path, self._bit_of
        piece = own & bit_of.get(path[0], 0)
        if not piece or (self._ends_with_a_king and kings):
            return False
        if move.captured:
            has_rivals = self._movement.ranking or self._rules.merge_routes
            return move in (
                self.legal_moves(state) if has_rivals else self.captures.routes(state, piece)
            )
        target = bit_of.get(path[1], 0) & ~(own | enemy)
        if (
            not target
            or len(path) > 2
            or (self._rules.forced_capture and self.captures.capturers(state))
        ):
            return False
        if piece & kings:
            return not move.crowns and self._king_reaches(state, piece, target)
        is_step = target.bit_length() - piece.bit_length() in self._man_shifts[side]
        return is_step and move.crowns == bool(target & self._geometry.crowning_row[side])

    def is_king_step(self, before: State, after: State) -> bool:
        """Tell whether a king's step leads from one position to another, capture or no capture."""
        king, target = before[OWN] & before[KINGS] & ~after[ENEMY], after[ENEMY] & ~before[OWN]
        return (
            king.bit_count() == 1
            and self._king_reaches(before, king, target)
            and self.play(before, self._step(king, target, False)) == after
        )

    def _king_reaches(self, state: State, king: int, target: int) -> bool:
        own, enemy, _, side, runs = state
        if runs and king & self.resting(runs):
            return False
        empty = self._geometry.everywhere ^ own ^ enemy
        for shift in self._king_shifts[side]:
            reached = (king << shift if shift > 0 else king >> -shift) & empty
            while reached & ~target and self._movement.flying_kings:
                reached = shifted(reached, shift) & empty
            if reached == target != 0:
                return True
        return False

    def play(self, state: State, move: Move) -> State:
        """Return the position after a legal move."""
        own, enemy, kings, side, runs = state
        bit_of, path = self._bit_of, move.path
        origin, destination = bit_of[path[0]], bit_of[path[-1]]
        if move.captured:
            for square in move.captured:
                enemy ^= bit_of[square]
            kings &= own | enemy
        if self._movement.longest_king_run:
            runs = _runs_after((own, enemy, kings, side, runs), move, origin, destination)
        if kings & origin or move.crowns:
            kings = kings & ~origin | destination
        return enemy, own ^ origin | destination, kings, 1 - side, runs

    def resting(self, runs: Runs) -> int:
        """Return the set of kings that may capture, but not step."""
        return sum(king for king, steps in runs if steps >= self._movement.longest_king_run)

    def steps(self, state: State, pieces: int) -> tuple[Move, ...]:
        """Return the plain moves of some of the mover's pieces, sorted by path."""
        own, enemy, kings, side, runs = state
        empty = self._geometry.everywhere ^ own ^ enemy
        men = pieces & ~kings
        free_to_go: tuple[int, ...] = (side,)
        for shift in self._man_shifts[side]:
            free_to_go += (men & (empty >> shift if shift > 0 else empty << -shift),)
        moves = self._men_steps(*free_to_go)
        if men == pieces:
            return moves
        reach = None if self._movement.flying_kings else 1
        king_steps = [
            self._step(king, target, False)
            for king in bits_of(pieces & kings & ~self.resting(runs) if runs else pieces & kings)
            for shift in self._king_shifts[side]
            for target in self._geometry.ray(king, shift, empty)[:reach]
        ]
        return tuple(sorted([*moves, *king_steps], key=by_path))

    def _make_men_steps(self, side: int, *free_to_go: int) -> tuple[Move, ...]:
        """Take the men that can step each of their ways."""
        crowning_row, moves = self._geometry.crowning_row[side], []
        for shift, men in zip(self._man_shifts[side], free_to_go, strict=True):
            for man in bits_of(men):
                target = shifted(man, shift)
                moves.append(self._step(man, target, bool(target & crowning_row)))
        return tuple(sorted(moves, key=by_path))

    def _make_step(self, origin: int, destination: int, crowns: bool) -> Move:
        square_of = self._geometry.square_of
        return make_move((square_of[origin], square_of[destination]), (), crowns, self._rules)


def _runs_after(state: State, move: Move, origin: int, destination: int) -> Runs:
    """Take a position whose victims have left. A run lasts only while its side has a man."""
    own, enemy, kings, _, runs = state
    kept = [(king, steps) for king, steps in runs if king & enemy and enemy & ~kings]
    if origin & kings and not move.captured and own & ~kings:
        kept.append((destination, dict(runs).get(origin, 0) + 1))
    return tuple(sorted(kept))
