"""The legal moves of any rule set. The C engine is held to this module by the tests."""

import functools
from operator import attrgetter
from typing import Any, TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._core.geometry import bits_of, shifted
from draughts_core._core.move import Move, make_move
from draughts_core._core.options import Priority
from draughts_core._core.rules import Rules
from draughts_core._core.state import ENEMY, KINGS, OWN, Runs, State

#: The jumps that are tried in one position, over all its routes, before it is refused.
MOST_JUMPS = 200_000
_KEPT_MOVES = _KEPT_LISTS = 8192
_LONG_CAPTURE = 4  # victims; shorter routes seldom meet

_Squares: TypeAlias = tuple[int, ...]
by_path = attrgetter("path")


def too_many_routes() -> DraughtsError:
    """Build the error for a position past :data:`MOST_JUMPS`."""
    return DraughtsError(
        f"the position has too many capture routes to list: together they make over "
        f"{MOST_JUMPS:,} jumps, which no real game comes near"
    )


class _CaptureSearch:
    """What the search of one position has spent and found."""

    __slots__ = ("jumps", "known")

    def __init__(self) -> None:
        self.jumps = 0
        #: For each point of a long capture, the jumps from there on and the moves that they made.
        self.known: dict[object, tuple[int, list[Move]]] = {}


class Captures:
    """Finds the captures of one rule set."""

    def __init__(self, rules: Rules, most_jumps: int | None = None) -> None:
        self._most_jumps = most_jumps
        self._geometry = geometry = rules._geometry
        self._movement = movement = rules._movement
        self._man_shifts = [geometry.shifts(movement.man_captures, side) for side in (0, 1)]
        self._king_shifts = [geometry.shifts(movement.king_captures, side) for side in (0, 1)]
        self._neighbours = {
            bit: sum(shifted(bit, shift) for shift in geometry.every_shift)
            for bit in geometry.square_of
        }
        self._move = functools.lru_cache(_KEPT_MOVES)(functools.partial(make_move, rules=rules))
        self._rules = rules
        # A victim that stays blocks the way back by itself, and then more routes meet.
        self._bars_way_back = movement.victims_leave_at_once and not movement.turns_back
        self._lines = functools.cache(self._make_lines)
        # To explain one illegal move, a position is asked about several times. That is dear where
        # its captures are long.
        self._latest_routes: tuple[State, int, list[Move]] | None = None
        self._refused: tuple[State, int] | None = None
        self._latest_required: tuple[State | None, list[Move], list[Move]] = None, [], []

    def capturers(self, state: State) -> int:
        """Return the set of the mover's pieces that can jump."""
        own, enemy, kings, side, _ = state
        empty = self._geometry.all_squares ^ own ^ enemy
        targets = enemy if not kings or self._movement.men_capture_kings else enemy & ~kings
        found = 0
        for shift in self._man_shifts[side]:
            if shift > 0:
                found |= (empty >> shift & targets) >> shift
            else:
                found |= (empty << -shift & targets) << -shift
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
        """Return every capture by some pieces, whole and sorted by path. Do not change the list."""
        if self._refused == (state, pieces):
            raise too_many_routes()
        if latest := self._latest_routes:
            if latest[:2] == (state, pieces):
                return latest[2]
            self._latest_routes = None
        moves: list[Move] = []
        search, left = _CaptureSearch(), pieces
        while origin := left & -left:
            left ^= origin
            path, king = (self._geometry.square_of[origin],), bool(origin & state[KINGS])
            try:
                moves += self._go_on(
                    state, origin, origin, king, state[ENEMY], path, (), (), search
                )
            except DraughtsError:
                self._refused = state, pieces
                raise
        if len(moves) > 1:
            moves.sort(key=by_path)
        if search.known:
            self._latest_routes = state, pieces, moves
        return moves

    def _go_on(
        self,
        state: State,
        origin: int,
        at: int,
        king: bool,
        targets: int,
        path: _Squares,
        taken: _Squares,
        barred: tuple[int, ...],
        search: _CaptureSearch,
    ) -> list[Move]:
        """Return the whole captures that go on from a square, by any shift that is not barred."""
        point, jumps_before = None, search.jumps
        if len(taken) >= _LONG_CAPTURE:
            point = origin, at, king, targets, barred
            if point in search.known:
                return self._same_endings(path, taken, point, search)
        own, enemy, kings, side, _ = state
        movement, geometry = self._movement, self._geometry
        flying = king and movement.flying_kings
        allowed = targets if king or movement.men_capture_kings else targets & ~kings
        in_the_way = targets if movement.victims_leave_at_once else enemy
        empty = geometry.all_squares ^ own ^ in_the_way | origin
        moves: list[Move] = []
        for shift, reach in self._lines(at, king, side):
            if not reach & allowed or shift in barred:
                continue
            victim = reach
            if flying:
                met = reach & ~empty
                victim = met & -met if shift > 0 else 1 << met.bit_length() - 1
                if not victim & allowed:
                    continue
            if not (behind := (victim << shift if shift > 0 else victim >> -shift) & empty):
                continue
            search.jumps += 1
            if search.jumps > (self._most_jumps or MOST_JUMPS):
                raise too_many_routes()
            glides = flying and not movement.lands_right_behind
            stops_short = movement.stops_behind_last_king and victim & kings
            left, now_taken = targets ^ victim, (*taken, geometry.square_of[victim])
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
                        barred_next = (-shift,) if self._bars_way_back else ()
                    longer += self._go_on(
                        state,
                        origin,
                        to,
                        crowned,
                        left,
                        now_path,
                        now_taken,
                        barred_next,
                        search,
                    )
                if not longer and (to == behind or not stops_short):
                    crowns = not origin & kings and (king or far_row)
                    ending.append(self._move(now_path, now_taken, crowns))
            # A piece that can go on from any landing square may not stop on another.
            moves += longer or ending
        if point:
            search.known[point] = search.jumps - jumps_before, moves
        return moves

    def _make_lines(self, at: int, king: bool, side: int) -> list[tuple[int, int]]:
        """Return each shift that a piece can jump by, with the squares where a victim may stand."""
        geometry, lines = self._geometry, []
        for shift in self._king_shifts[side] if king else self._man_shifts[side]:
            squares = geometry.ray(at, shift, geometry.all_squares)[:-1]
            reach = squares if king and self._movement.flying_kings else squares[:1]
            if reach:
                lines.append((shift, sum(reach)))
        return lines

    def _same_endings(
        self, path: _Squares, taken: _Squares, point: object, search: _CaptureSearch
    ) -> list[Move]:
        """Go on as a route did that took the same pieces in another order."""
        jumps, moves = search.known[point]
        search.jumps += jumps
        if search.jumps > (self._most_jumps or MOST_JUMPS):
            raise too_many_routes()
        hops, rules = len(taken), self._rules
        return [
            make_move(path + m.path[hops + 1 :], taken + m.captured[hops:], m.crowns, rules)
            for m in moves
        ]

    def required(self, state: State, captures: list[Move]) -> list[Move]:
        """Keep the captures that the rule set's ranking allows."""
        if not self._movement.ranking:
            return captures
        latest_state, latest_captures, kept = self._latest_required
        if captures is latest_captures and state == latest_state:
            return kept
        kept = captures
        for priority in self._movement.ranking:
            if len(kept) > 1:
                ranks = self.ranks(state, kept, priority)
                best = max(ranks)
                kept = [move for move, rank in zip(kept, ranks, strict=True) if rank == best]
        self._latest_required = state, captures, kept
        return kept

    def ranks(self, state: State, captures: list[Move], priority: Priority) -> list[Any]:
        """Score captures by one priority. The highest must be played."""
        if priority is Priority.MOST_PIECES:
            return [len(move.captured) for move in captures]
        kings = {self._geometry.square_of[king] for king in bits_of(state[KINGS])}
        if priority is Priority.BY_KING:
            return [move.path[0] in kings for move in captures]
        victims = [move.captured for move in captures]
        if priority is Priority.MOST_KINGS:
            return [len(kings.intersection(taken)) for taken in victims]
        if priority is Priority.MOST_VALUE:
            return [(len(taken) + len(kings.intersection(taken)), len(taken)) for taken in victims]
        return [[-n for n, square in enumerate(taken) if square in kings] for taken in victims]


def result_of(move: Move) -> tuple[int, int, frozenset[int], bool]:
    """Return what a move does to the board, whichever route it takes."""
    return move.origin, move.destination, frozenset(move.captured), move.crowns


def one_for_each_result(captures: list[Move]) -> list[Move]:
    """Keep the first of the routes that do the same."""
    first: dict[object, Move] = {}
    for move in captures:
        first.setdefault(result_of(move), move)
    return list(first.values())


class Generator:
    """Finds and plays the moves of one rule set.

    :param most_jumps: a lower limit than :data:`MOST_JUMPS`.
    """

    def __init__(self, rules: Rules, most_jumps: int | None = None) -> None:
        self._rules = rules
        self._geometry = geometry = rules._geometry
        self._movement = movement = rules._movement
        self._ends_with_a_king = rules._goal.first_king
        self._counts_runs = bool(movement.longest_king_run)
        self._bit_of = geometry.bit_of
        self._man_shifts = [geometry.shifts(movement.man_steps, side) for side in (0, 1)]
        self._king_shifts = [geometry.shifts(movement.king_steps, side) for side in (0, 1)]
        self.captures = Captures(rules, most_jumps)
        #: The paths of the steps that keep a man on its row, and which it can therefore take back.
        self.sideways_steps = frozenset(
            (square, geometry.square_of[target])
            for square, bit in geometry.bit_of.items()
            for direction in movement.man_steps
            if not direction.ahead
            for side in (0, 1)
            for shift in geometry.shifts(frozenset([direction]), side)
            if (target := shifted(bit, shift) & geometry.all_squares)
        )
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

    def is_reversible_step(self, before: State, after: State) -> bool:
        """Tell whether a step that can be undone leads from one position to another.

        A capture that was on the board does not rule it out.
        """
        own, enemy, kings, side, _ = before
        piece, target = own & ~after[ENEMY], after[ENEMY] & ~(own | enemy)
        if piece.bit_count() != 1 or target.bit_count() != 1:
            return False
        if piece & kings and not self._movement.longest_king_run:  # this spares making the move
            moved = enemy, own ^ piece ^ target, kings ^ piece ^ target, 1 - side, ()
            is_near = target.bit_length() - piece.bit_length() in self._king_shifts[side]
            return after == moved and (is_near or self._king_reaches(before, piece, target))
        step = self._step(piece, target, False)
        if piece & kings:
            is_possible = self._king_reaches(before, piece, target)
        else:
            is_possible = step.path in self.sideways_steps
        return is_possible and self.play(before, step) == after

    def _king_reaches(self, state: State, king: int, target: int) -> bool:
        own, enemy, _, side, runs = state
        if runs and king & self.resting(runs):
            return False
        empty = self._geometry.all_squares ^ own ^ enemy
        for shift in self._king_shifts[side]:
            if (shift > 0) != (target > king):
                continue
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
        if self._counts_runs:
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
        empty = self._geometry.all_squares ^ own ^ enemy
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
