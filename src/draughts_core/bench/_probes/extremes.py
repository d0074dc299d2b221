"""The longest captures and the longest move lists, found by changing one square at a time."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import TypeAlias

from draughts_core._api.backend import legal_moves
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of
from draughts_core._core.move import Move
from draughts_core._core.rules import Rules
from draughts_core.bench._probes.setups import Setup, pick, under, with_every_route

_Score: TypeAlias = Callable[[Sequence[Move]], int]
_CLIMBS = 4
_CHANGES_FOR_EACH_SQUARE = 20
_MOST_ROUTES = 600  # a slow generator must still get through them


def longest_capture(moves: Sequence[Move]) -> int:
    """Return the most pieces that one of some moves takes."""
    return max((len(move.captured) for move in moves), default=0)


def climbs(rules: Rules, rng: Random) -> Iterator[list[Board]]:
    """Yield each climb as the boards on its way, the best last."""
    for _ in range(_CLIMBS):
        for king in (True, False):
            yield _climb(rules, rng, longest_capture, king=king, movers=1)
            yield _climb(rules, rng, _captures, king=king, movers=3)
    # Under a ranking most climbs get stuck early.
    tries = range(4 * _CLIMBS if compiled(rules).movement.ranking else _CLIMBS)
    crowds = [_climb(rules, rng, _captures, king=True, movers=10) for _ in tries]
    yield from sorted(crowds, key=lambda boards: len(legal_moves(boards[-1])))[-2:]
    unranked = _climb(with_every_route(rules), rng, _captures, king=True, movers=6)
    yield [under(rules, board) for board in unranked]
    for king in (True, True, False):
        yield _climb(rules, rng, _steps, king=king, movers=len(rules.squares))


def _captures(moves: Sequence[Move]) -> int:
    return sum(bool(move.captured) for move in moves)


def _steps(moves: Sequence[Move]) -> int:
    return len(moves) - _captures(moves)


def _climb(rules: Rules, rng: Random, score: _Score, *, king: bool, movers: int) -> list[Board]:
    every_route = with_every_route(rules)
    geometry = compiled(rules).geometry
    squares = tuple(geometry.square_of)
    homes = tuple(bits_of(geometry.all_squares & ~(0 if king else geometry.crowning_row[0])))
    setup = Setup(rules).put(squares[-1], own=False, king=False)
    best, boards = 0, []
    for _ in range(_CHANGES_FOR_EACH_SQUARE * len(squares)):
        own = rng.random() < (0.9 if score is _steps else 0.2)
        changed, pieces = setup, setup.own if own else setup.enemy
        if pieces and (rng.random() < 0.5 or (own and pieces.bit_count() >= movers)):
            changed = changed.cleared(pick(rng, bits_of(pieces)))
        crowned = king if own else score is not _steps and rng.random() < 0.2
        changed = changed.put(pick(rng, homes if own else squares), own=own, king=crowned)
        if not changed.enemy or (reached := score(legal_moves(changed.board))) < best:
            continue
        if len(legal_moves(under(every_route, changed.board))) <= _MOST_ROUTES:
            boards += [changed.board] * (reached > best)
            setup, best = changed, reached
    return [*boards, setup.board]
