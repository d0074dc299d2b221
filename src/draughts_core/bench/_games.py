"""Games from the start, for a generator that cannot be given a position.

Random games seldom reach a ring or a long capture. So the games that came nearest are taken back
a few plies and played on, again and again, and each thing that is new keeps its shortest game.
"""

import functools
import math
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, pairwise, takewhile
from random import Random
from typing import NamedTuple

from draughts_core import Board, Move, Rules, apply, legal_moves, outcome
from draughts_core._core.board import state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of, shifted
from draughts_core._core.state import KINGS, RUNS
from draughts_core.bench._positions import cached_by_rules, features, has_capture, pick

_SEED = 1
_WHOLE_GAMES, _BRANCHES = 250, 3000
_LONGEST_GAME, _BRANCH_PLIES, _PLIES_TAKEN_BACK = 160, 8, 6
# Some generators end a game soon after 30 plies with no capture. Only the quiet games go on, so
# that such a rule hides no other fault.
_MAX_QUIET_PLIES, _PLIES_OF_A_QUIET_GAME = 30, 120
_QUIET_GAMES, _QUIET_STARTS, _QUIET_TRIES = 3, 16, 200
_MAX_POSITIONS = 1500
_KEPT_GOALS = 12


class GamePosition(NamedTuple):
    """A position in a game."""

    board: Board
    played: tuple[Move, ...] = ()
    parent: "GamePosition | None" = None
    plies_since_capture: int = 0
    #: The squares that a king has left, and those where one fell, if no man has come there since.
    left: int = 0
    fell: int = 0


def _after(node: GamePosition, move: Move) -> GamePosition:
    bit_of, (_, _, kings, _, _) = compiled(node.board.rules).geometry.bit_of, state_of(node.board)
    quiet = 0 if move.captured else node.plies_since_capture + 1
    gone = ~bit_of[move.destination]
    left = (node.left | kings & bit_of[move.origin]) & gone
    fell = (node.fell | kings & sum(bit_of[square] for square in move.captured)) & gone
    return GamePosition(apply(node.board, move), (*node.played, move), node, quiet, left, fell)


def plies_since_capture(played: tuple[Move, ...]) -> int:
    """Count the steps at the end of a game."""
    return sum(1 for _ in takewhile(lambda move: not move.captured, reversed(played)))


def steps_of_kings(board: Board, played: tuple[Move, ...]) -> int:
    """Count the plies since a capture or a man's move, in the game that has led to a board."""
    kings = {square for square, piece in board.pieces().items() if piece.king}
    for plies, move in enumerate(reversed(played)):
        if move.captured or move.crowns or move.destination not in kings:
            return plies
        kings ^= {move.origin, move.destination}
    return len(played)


def _features_in_play(node: GamePosition) -> Iterator[Hashable]:
    """Add the steps, and what a generator's own board may have got wrong on the way."""
    board, moves = node.board, legal_moves(node.board)
    bit_of, (_, _, kings, side, runs) = compiled(board.rules).geometry.bit_of, state_of(board)
    yield "moves", side, len(moves)
    if moves and moves[0].captured:
        yield from features(board)
    else:
        for move in moves:
            yield "step", side, move.path, not kings & bit_of[move.path[0]]
        if runs:
            yield "runs", side, tuple(steps for _, steps in runs), _kind_of_own_move(node)
        # The mover's last move shows only now, in the steps of its piece.
        if node.parent and (before := node.parent.parent):
            last = node.played[-2]
            square = bit_of[last.destination]
            if any(move.origin == last.destination for move in moves):
                if last.crowns:
                    yield "crowned", side, square, bool(last.captured)
                elif square & (before.left | before.fell) & ~kings:
                    yield "in a king's place", side, square, bool(square & before.fell)


def _kind_of_own_move(node: GamePosition) -> Hashable:
    """Say which of the mover's last turns were captures, and which kept to one piece."""
    own = node.played[-2:-10:-2]
    return tuple((bool(a.captured), a.destination == b.origin) for b, a in pairwise(own))


@functools.lru_cache(1)
def _rings(rules: Rules) -> dict[int, list[tuple[int, int]]]:
    """Return for each square the victims and the landings of the smallest rings from it."""
    geometry, found = compiled(rules).geometry, {}
    shifts = geometry.shifts(compiled(rules).movement.king_captures, 0)
    for origin in geometry.square_of:
        rings = []
        for one, other in combinations(shifts, 2):
            squares = [origin]
            for shift in (one, one, other, other, -one, -one, -other):
                squares.append(shifted(squares[-1], shift) & geometry.all_squares)
            if one != -other and squares[-1]:
                rings.append((sum(squares[1::2]), sum(squares[2::2])))
        found[origin] = rings
    return found


def _goals(node: GamePosition) -> Iterator[tuple[Hashable, int]]:
    """Yield how near a position is to each thing that is rare."""
    own, enemy, kings, side, _ = state_of(node.board)
    rings, moves = _rings(node.board.rules), legal_moves(node.board)
    for king in bits_of(own & kings):
        for victims, landings in rings[king]:
            blocked = landings & (own | enemy) | victims & own
            yield ("ring", side), 2 * (victims & enemy).bit_count() - blocked.bit_count()
    if moves and moves[0].captured:
        yield ("capture", side, bool(own & kings)), max(len(move.captured) for move in moves)


class _GameSearch:
    def __init__(self, rules: Rules) -> None:
        self._rng = Random(_SEED)
        self._start = GamePosition(Board(rules))
        self.shortest: dict[Hashable, GamePosition] = {}
        self._nearest: dict[Hashable, list[tuple[int, GamePosition]]] = {}
        self._record(self._start)

    def play_game(self) -> None:
        self._play(self._start, _LONGEST_GAME, calm=self._rng.random())

    def play_branch(self) -> None:
        nearest = pick(self._rng, self._nearest.values()) if self._nearest else [(0, self._start)]
        _, node = pick(self._rng, nearest)
        for _ in range(pick(self._rng, range(_PLIES_TAKEN_BACK))):
            node = node.parent or node
        self._play(node, _BRANCH_PLIES, calm=0.8)

    def _play(self, node: GamePosition, plies: int, calm: float) -> None:
        """Play at random. A calm game avoids captures, so kings come while the board is full."""
        for _ in range(min(plies, _LONGEST_GAME - len(node.played))):
            moves = legal_moves(node.board)
            if not moves:
                return
            for _ in range(4):
                move = pick(self._rng, moves)
                replies = legal_moves(apply(node.board, move))
                if not (replies and replies[0].captured) or self._rng.random() > calm:
                    break
            node = _after(node, move)
            ending = outcome(node.board)
            if node.plies_since_capture > _MAX_QUIET_PLIES or (ending and not ending.winner):
                return
            self._record(node)

    def _record(self, node: GamePosition) -> None:
        for feature in _features_in_play(node):
            known = self.shortest.setdefault(feature, node)
            if len(node.played) < len(known.played):
                self.shortest[feature] = node
        for goal, score in _goals(node):
            nearest = self._nearest.setdefault(goal, [])
            if len(nearest) < _KEPT_GOALS or score >= nearest[-1][0]:
                nearest.insert(0, (score, node))
                nearest.sort(key=lambda entry: -entry[0])
                del nearest[_KEPT_GOALS:]


@cached_by_rules
def games(rules: Rules) -> Iterator[GamePosition]:
    """Yield distinct positions in play, a few at once and the rest when the search has ended."""
    search, given = _GameSearch(rules), set[tuple[Move, ...]]()

    def unasked(
        nodes: Iterable[GamePosition], most: float = _MAX_POSITIONS
    ) -> Iterator[GamePosition]:
        for node in nodes:
            if node.played not in given and len(given) < most:
                given.add(node.played)
                yield node

    search.play_game()
    yield from unasked(list(search.shortest.values()))
    for _ in range(_WHOLE_GAMES):
        search.play_game()
        for _ in range(_BRANCHES // _WHOLE_GAMES):
            search.play_branch()
    # There are more steps and jumps than can be asked about, so they come last.
    by_rarity = sorted(search.shortest.items(), key=lambda item: _is_common(item[0]))
    yield from unasked([node for _, node in by_rarity])
    yield from unasked(_quiet_games(search.shortest.values()), math.inf)


def _is_common(feature: Hashable) -> bool:
    return isinstance(feature, tuple) and feature[0] in ("step", "jump")


def _quiet_games(nodes: Iterable[GamePosition]) -> Iterator[GamePosition]:
    """Yield each ply of long games with no capture: some where men move, and some of kings."""
    rng = Random(_SEED)
    calm = (
        node for node in nodes if not (has_capture(node.board) or has_capture(node.board.passed()))
    )
    # Each from an opening of its own, as a fault on the way ends a game.
    by_opening = {node.played[:4]: node for node in sorted(calm, key=_quiet_game_rank)}
    starts = sorted(by_opening.values(), key=_quiet_game_rank, reverse=True)
    for kings_first, share, length in (
        (False, starts[0::2], len),
        (True, starts[1::2], _most_steps_of_kings),
    ):
        lines = [_quiet_line(node, rng, kings_first) for node in share[:_QUIET_STARTS]]
        for line in sorted(lines, key=length, reverse=True)[:_QUIET_GAMES]:
            yield from line


def _most_steps_of_kings(line: list[GamePosition]) -> int:
    return max(steps_of_kings(node.board, node.played) for node in line[::10])


def _quiet_game_rank(node: GamePosition) -> tuple[int, bool, int]:
    """Rank first a short game where both sides have kings, and men whose moves put off a draw."""
    own, enemy, kings, _, _ = state_of(node.board)
    fewer_kings = min((own & kings).bit_count(), (enemy & kings).bit_count(), 2)
    return fewer_kings, ((own | enemy) & ~kings).bit_count() > 2, -len(node.played)


def _quiet_line(start: GamePosition, rng: Random, kings_first: bool) -> list[GamePosition]:
    """Search for steps that repeat no position, and stop short of every draw of the rules."""
    seen = {state_of(node.board)[:RUNS] for node in line_to(start)}
    bit_of, waiting, best = compiled(start.board.rules).geometry.bit_of, [start], start
    for _ in range(_QUIET_TRIES):
        if not waiting or best.plies_since_capture >= _PLIES_OF_A_QUIET_GAME:
            break
        node = waiting.pop()
        best = max(best, node, key=lambda each: each.plies_since_capture)
        seen.add(state_of(node.board)[:RUNS])
        favoured = state_of(node.board)[KINGS] if kings_first else 0
        steps = legal_moves(node.board)
        for move in sorted(steps, key=lambda m: (bool(favoured & bit_of[m.origin]), rng.random())):
            after = _after(node, move)
            is_new = state_of(after.board)[:RUNS] not in seen
            if is_new and not (has_capture(after.board) or outcome(after.board)):
                waiting.append(after)
    return line_to(best)[-1 - best.plies_since_capture :]


def line_to(last: GamePosition) -> list[GamePosition]:
    """Return every position of a game, from the start to a given one."""
    line = [last]
    while parent := line[-1].parent:
        line.append(parent)
    return line[::-1]
