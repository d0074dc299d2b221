"""The length of a classical win under the draw rules. The kernel has a twin, node for node.

Draw rules can only delay a win or turn it into a draw, so the tables name the attacker and give a
lower bound on the plies. That bound is exact where no rule can apply so soon. Elsewhere iterative
deepening asks whether the attacker wins within some plies, and so finds the least. It would never
show a draw, so it takes turns with a search that asks whether the attacker wins at all.

Higher counts never help the attacker, so an entry of the table bounds its position with other
counts too. Nor does it help to come back to a position, unless a count has restarted on the way.
So repetition needs only the game's history, and those positions of the line where such a count
runs, which are called watched.
"""

import contextlib
import copy
import itertools
import math
import operator
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from attrs import define, field

from draughts_core import Board, Move, Progress, Rules
from draughts_core._core.board import (
    board_after,
    draw_counters,
    history_of,
    judge,
    state_of,
    with_history,
)
from draughts_core._core.compiled import compiled
from draughts_core._core.rules import Endgame, Force
from draughts_core._core.state import ENEMY, KINGS, OWN, SIDE, State
from draughts_core.endgames._files import NO_BOUND, TableSet
from draughts_core.endgames._index import mover_wins

#: The plies of a win that cannot be forced.
NEVER = 0xFFFF

_MAX_DEPTH = 250  # two frames a ply must fit on the stack
_DRAW_SHARE = 3  # times the work of the last depth
_SHORT_MOVE_LIMIT = 60
_LINKS_FOR_EACH_ENTRY = 8
_CLOCK_EVERY = 64  # expansions


@define(eq=False)
class _ProofNode:
    """A position with its counts, and the bounds on the plies of the attacker's win."""

    board: Board  # without its history
    key: State | None  # None for the root, which the history has counted already
    attacker_moves: bool
    follows_history: bool
    #: The least classical plies of the watched positions. A win no longer than that meets none.
    floor: int = NEVER
    #: The quiet plies, and then each endgame's clock.
    counts: tuple[int, ...] = ()
    classical: int = NEVER
    lower: int = NEVER
    upper: int = NEVER
    #: Whether a refuted assumption shows a win, and one that stands and would imply a draw.
    is_won: bool = False
    support: "_Assumption | None" = None


@define(eq=False)
class _Assumption:
    """That a node is drawn."""

    node: _ProofNode
    number: int
    dependents: list["_Assumption"] = field(factory=list)
    is_refuted: bool = False
    is_queued: bool = False


@define
class _Bounds:
    """An entry of the table."""

    lower: int = 0
    upper: int = NEVER
    assumption: _Assumption | None = None


class _Result(NamedTuple):
    #: An upper bound if it is within the budget, and otherwise a lower one.
    plies: int
    #: Whether a repetition within the line decided it, so that the table may not keep it.
    depends_on_path: bool = False


class _LimitError(Exception):
    """Unwinds the search when its work, its memory or its time is spent."""


class Prover:
    """Searches from one board, or from those a move later.

    :param history: the positions that have occurred, that of the board last.
    """

    def __init__(
        self,
        rules: Rules,
        values: TableSet,
        history: Sequence[State],
        max_work: int,
        max_entries: int,
        seconds: float = math.inf,
    ) -> None:
        self._rules, self._parts, self._values = rules, compiled(rules), values
        #: The moves that it has tried, and the most that it may.
        self.work, self.max_work = 0, max_work
        self._max_entries, self._deadline = max_entries, time.monotonic() + seconds
        self._is_late = False
        self._expansions = self._entries = self._links = self._checked = 0
        self._table: defaultdict[State | None, dict[tuple[int, ...], _Bounds]] = defaultdict(dict)
        self._assumptions: list[_Assumption] = []
        self._recheck: list[_Assumption] = []
        self._root = history[-1] if history else None
        self._repetitions = rules.repetition_limit or math.inf
        self._times: Counter[State | None] = Counter(history)
        drawing = [state for state in history if self._times[state] + 1 >= self._repetitions]
        self._history_floor = min(filter(None, map(values.value, drawing)), default=NEVER + 1) - 1

    def plies(self, board: Board, value: int, within: int) -> int | None:
        """Return the plies of a win, NEVER, any number over ``within``, or None if it cannot tell.

        The game must go on, and ``value`` is the board's in the tables.
        """
        state = state_of(board)
        is_root = state == self._root
        root = _ProofNode(
            with_history(board, ()),
            None if is_root else state,
            attacker_moves=mover_wins(self._rules, value),
            follows_history=is_root or bool(history_of(board)),
        )
        root.lower = root.classical = value - 1
        self._set_counts(root)
        try:
            return self._deepen(root, within)
        except _LimitError:
            return None

    def _deepen(self, root: _ProofNode, within: int) -> int | None:
        if root.upper < NEVER:
            return root.upper
        budget = root.lower
        while budget <= min(within, _MAX_DEPTH):
            start = self.work
            plies = self._search(copy.copy(root), budget, ()).plies
            if plies <= budget or plies == NEVER:
                return plies
            budget = plies
            until = self.work + _DRAW_SHARE * (self.work - start)
            if within == NEVER and self._is_drawn(root, until):
                return NEVER
        if budget > within or budget == NEVER:
            return budget
        return NEVER if self._has_refuge(root, math.inf) else None

    # The nodes

    def _children(self, node: _ProofNode, floor: int, budget: int) -> list[_ProofNode]:
        self._expansions += 1
        if self._expansions % _CLOCK_EVERY == 0:
            self._is_late = time.monotonic() > self._deadline
        if self._is_late or self.work >= self.max_work:
            raise _LimitError
        moves = self._parts.generator.legal_moves(state_of(node.board))
        self.work += len(moves)
        return [self._child(node, move, floor, budget) for move in moves]

    def _child(self, node: _ProofNode, move: Move, floor: int, budget: int) -> _ProofNode:
        after = board_after(node.board, move)
        state, is_reversible = state_of(after), bool(history_of(after))
        child = _ProofNode(
            with_history(after, ()),
            state,
            attacker_moves=not node.attacker_moves,
            follows_history=is_reversible and node.follows_history,
            floor=floor if is_reversible else NEVER,
        )
        has_table = state[OWN] and not (self._parts.goal.first_king and state[KINGS])
        value = self._values.value(state) if has_table else 1
        if not value or mover_wins(self._rules, value) != child.attacker_moves:
            return child
        child.lower = child.classical = value - 1
        if not child.classical:
            child.upper = 0
        elif child.classical <= budget:
            if self._times[state] + 1 >= self._repetitions or judge(child.board):
                child.lower = NEVER
            else:
                self._set_counts(child)
        return child

    def _set_counts(self, node: _ProofNode) -> None:
        """Set the counts, and the bounds that need no search."""
        _, quiet_plies, clocks = draw_counters(node.board)
        quiet_plies = min(quiet_plies, 2 * (self._rules.move_limit or 0))
        node.counts = (quiet_plies, *(clocks or [0] * len(self._parts.endgames)))
        floor = min(node.floor, self._history_floor) if node.follows_history else node.floor
        if self._is_too_slow(node):
            node.lower = NEVER
        elif node.classical <= floor and node.classical <= self._safe_plies(node):
            node.upper = node.classical

    def _is_too_slow(self, node: _ProofNode) -> bool:
        """Tell whether kings alone would need more plies to reach a capture than they have left."""
        own, enemy, kings, _, _ = state_of(node.board)
        if own | enemy != kings:
            return False
        (quiet_plies, *clocks), limit = node.counts, self._rules.move_limit
        quiet_left = 2 * limit - quiet_plies if limit else NEVER
        endgames = self._parts.endgames
        left = quiet_left + sum(2 * each.moves for each in endgames if each.replaces_move_limit)
        for endgame, clock in zip(endgames, clocks, strict=True):
            # Past the move limit, to leave the endgame that replaces it is to draw.
            if clock and not (_can_restart(endgame) and quiet_left):
                left = min(left, 2 * endgame.moves - clock)
        longest = self._values.longest_after_capture[kings.bit_count()]
        return longest != NO_BOUND and node.classical > left + longest

    def _safe_plies(self, node: _ProofNode) -> int:
        """Return some plies within which no count can run out, whatever is played."""
        (quiet_plies, *clocks), limit = node.counts, self._rules.move_limit
        safe = 2 * limit - quiet_plies if limit else NEVER
        if not clocks:
            return safe
        state = state_of(node.board)
        own, enemy = state[OWN].bit_count(), state[ENEMY].bit_count()
        # A clock runs only once both sides have a king.
        start = max(
            self._plies_to_crown(state, OWN, enemy), self._plies_to_crown(state, ENEMY, own)
        )
        for endgame, clock in zip(self._parts.endgames, clocks, strict=True):
            fewer, more = sorted(map(_fewest_pieces, (endgame.one, endgame.other)))
            has_pieces = min(own, enemy) >= fewer and max(own, enemy) >= more
            if not has_pieces or own + enemy < endgame.pieces[0]:
                continue
            if endgame.moves:
                safe = min(safe, start + 2 * endgame.moves - clock)
            elif not self._values.has_instant_draws:
                safe = min(safe, 1)
        return safe

    def _plies_to_crown(self, state: State, whose: int, opponents: int) -> int:
        """Return the least plies before a side has a king, if it leaves the other a piece."""
        pieces, geometry = state[OWN] if whose == OWN else state[ENEMY], self._parts.geometry
        if pieces & state[KINGS]:
            return 0
        if state[SIDE] == (whose == OWN):
            rows = geometry.cell_of[geometry.square_of[pieces & -pieces]][0]
        else:
            foremost = geometry.square_of[1 << pieces.bit_length() - 1]
            rows = geometry.height - 1 - geometry.cell_of[foremost][0]
        jumps_straight = any(not way.across for way in self._parts.movement.man_captures)
        rows -= (4 if jumps_straight else 2) * (opponents - 1)
        return 2 * max(rows, 1) - (whose == OWN)

    def _men_can_stall(self) -> bool:
        """Tell whether a step that can be undone restarts the move limit."""
        is_progress = self._rules.progress is Progress.CAPTURE_OR_MAN_MOVE
        return is_progress and bool(self._parts.generator.sideways_steps)

    def _is_watched(self, node: _ProofNode) -> bool:
        """Tell whether a count is running that could be lower if the position came again."""
        quiet_plies, *clocks = node.counts
        running = itertools.compress(self._parts.endgames, clocks)
        may_fall = any(map(_can_restart, running)) or (quiet_plies > 0 and self._men_can_stall())
        return may_fall and self._rules.repetition_limit is not None

    # The table

    def _recall(self, node: _ProofNode) -> None:
        """Tell a node what is known of its position with lower counts, and with higher ones."""
        for counts, entry in self._table.get(node.key, {}).items():
            assumption = entry.assumption
            if all(map(operator.le, counts, node.counts)):
                node.lower = max(node.lower, entry.lower)
                is_first = assumption and not (
                    node.support and node.support.number < assumption.number
                )
                if assumption and is_first and not assumption.is_refuted:
                    node.support = assumption
            if all(map(operator.ge, counts, node.counts)):
                if entry.upper <= node.floor:
                    node.upper = min(node.upper, entry.upper)
                if assumption and assumption.is_refuted:
                    node.is_won = True

    def _entry_for(self, node: _ProofNode) -> _Bounds:
        entries = self._table[node.key]
        if node.counts not in entries:
            if self._entries >= self._max_entries:
                raise _LimitError
            self._entries += 1
            entries[node.counts] = _Bounds()
        return entries[node.counts]

    def _raised(self, counts: tuple[int, ...], plies: int) -> tuple[int, ...]:
        """Raise the counts as far as a win in some plies allows, so that it serves more nodes."""
        limits = (self._rules.move_limit or 0, *(each.moves for each in self._parts.endgames))
        return tuple(max(n, 2 * moves - plies) for n, moves in zip(counts, limits, strict=True))

    # The search for a win

    def _search(self, node: _ProofNode, budget: int, path: tuple[State | None, ...]) -> _Result:
        """Tell whether the attacker wins within some plies. The path has the watched positions."""
        if node.lower <= budget < node.upper:
            self._recall(node)
        if node.lower > budget:
            return _Result(node.lower)
        result = _Result(node.upper)
        if node.upper > budget:
            result = self._search_moves(node, budget - 1, path)
            if result.plies <= budget:
                node.counts = self._raised(node.counts, result.plies)
            entry = self._entry_for(node)
            if result.plies <= budget:
                entry.upper = min(entry.upper, result.plies)
            elif not result.depends_on_path:
                entry.lower = max(entry.lower, result.plies)
        # This is asked last, as a failure that needs no repetition holds for every path.
        is_repeated = path.count(node.key) + self._times[node.key] + 1 >= self._repetitions
        if result.plies <= budget and node.key in path and is_repeated:
            return _Result(NEVER, depends_on_path=True)
        return result

    def _search_moves(
        self, node: _ProofNode, budget: int, path: tuple[State | None, ...]
    ) -> _Result:
        floor = node.floor
        if self._is_watched(node):
            floor, path = min(floor, node.classical), (*path, node.key)
        children = self._children(node, floor, budget)
        for child in children:
            if child.lower <= budget < child.upper:
                self._recall(child)
        if node.attacker_moves:
            children.sort(key=lambda child: -1 if child.upper <= budget else child.lower)
        else:
            children.sort(key=lambda child: -child.lower)
        results = []
        for child in children:
            result = self._search(child, budget, path)
            if (result.plies <= budget) == node.attacker_moves:  # the mover needs no other
                results = [result]
                break
            results.append(result)
        plies = (min if node.attacker_moves else max)(result.plies for result in results)
        return _Result(min(plies + 1, NEVER), any(result.depends_on_path for result in results))

    # The search for a draw

    def _is_drawn(self, root: _ProofNode, until: int) -> bool:
        """Try to show that the attacker never wins, until some work is done."""
        limit = self._rules.move_limit
        if not limit or limit > _SHORT_MOVE_LIMIT or self._men_can_stall():
            return self._has_refuge(root, until)
        # Every line ends soon, and then it is quickest to follow them all to their ends.
        max_work, self.max_work = self.max_work, min(until, self.max_work)
        plies = 0
        with contextlib.suppress(_LimitError):
            plies = self._search(copy.copy(root), _MAX_DEPTH, ()).plies
        self.max_work = max_work
        return plies == NEVER

    def _has_refuge(self, node: _ProofNode, until: float) -> bool:
        """Look for a set of positions that the defender can stay in for ever.

        Each is assumed to be drawn until that is refuted. Once none is left to check, all are true.
        """
        root = self._assume_drawn(node)
        while not root.is_refuted:
            if not self._recheck and self._checked == len(self._assumptions):
                return True
            if self.work >= until:
                break
            if self._recheck:
                assumption = self._recheck.pop()
            else:
                assumption = self._assumptions[self._checked]
                self._checked += 1
            assumption.is_queued = False
            try:
                self._check(assumption)
            except _LimitError:
                self._check_again(assumption)  # in a later call
                raise
        return False

    def _assume_drawn(self, node: _ProofNode) -> _Assumption:
        entry = self._entry_for(node)
        if entry.assumption is None:
            entry.assumption = _Assumption(node, len(self._assumptions))
            self._assumptions.append(entry.assumption)
        return entry.assumption

    def _check_again(self, assumption: _Assumption) -> None:
        if not (assumption.is_queued or assumption.is_refuted):
            assumption.is_queued = True
            self._recheck.append(assumption)

    def _check(self, assumption: _Assumption) -> None:
        """Refute a draw, or rest it on all the attacker's moves, or on one of the defender's."""
        children = self._children(assumption.node, NEVER, NEVER)
        for child in children:
            if child.lower < NEVER and child.upper == NEVER:
                self._recall(child)
        holding = [child for child in children if child.upper == NEVER and not child.is_won]
        if assumption.node.attacker_moves:
            assumption.is_refuted = len(holding) < len(children)
        else:
            assumption.is_refuted = not holding
            holding = sorted(holding, key=_safety, reverse=True)[:1]
        if assumption.is_refuted:
            for dependent in reversed(assumption.dependents):
                self._check_again(dependent)
            return
        for child in holding:
            if child.lower < NEVER:
                support = child.support or self._assume_drawn(child)
                if self._links >= _LINKS_FOR_EACH_ENTRY * self._max_entries:
                    raise _LimitError
                self._links += 1
                support.dependents.append(assumption)


def _safety(node: _ProofNode) -> tuple[bool, bool, int]:
    """Prefer a sure draw, then one that adds no assumption, and then a slow win."""
    return node.lower == NEVER, node.lower < NEVER and node.support is not None, node.lower


def _can_restart(endgame: Endgame) -> bool:
    forces = endgame.one, endgame.other
    return any(force.on_long_diagonal or force.off_long_diagonal for force in forces)


def _fewest_pieces(force: Force) -> int:
    return max(force.pieces[0], force.kings[0])
