"""All the probes of one rule set, hardest first."""

import contextlib
import functools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, product, zip_longest
from random import Random
from typing import NamedTuple

from draughts_core._api.backend import apply, legal_moves
from draughts_core._api.perft import perft
from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.rules import Rules
from draughts_core._core.state import KINGS
from draughts_core.bench._misreadings import misreadings
from draughts_core.bench._probes.every_move import hops, use_every_hop
from draughts_core.bench._probes.extremes import climbs, longest_capture
from draughts_core.bench._probes.king_runs import begun_runs, whole_runs, without_runs
from draughts_core.bench._probes.setups import (
    Probe,
    Setup,
    pick,
    probe_of,
    under,
    with_every_route,
)

_SEED = 1
_POOL = 4000
_EXAMPLES = 3  # of each rare thing
_SMALL_HAUL = 7
_NEAR = 4.3
_LEAST_AFTER_A_KING, _MOST_AFTER_A_KING = 10, 2000  # leaves


class Selection(NamedTuple):
    """The probes, and what they hold between them for the two colours."""

    probes: tuple[Probe, ...]
    #: Those whose FEN holds a king's run, which not every generator reads.
    with_runs: tuple[Probe, ...]
    hops_used: int
    hops_in_all: int
    longest_capture: int
    longest_list: int


@functools.lru_cache(8)
def selection(rules: Rules) -> Selection:
    """Make the probes of a rule set. They are the same on every machine and back end."""
    rng = Random(_SEED)
    ways_up = list(climbs(rules, rng))
    tops = [boards[-1] for boards in ways_up]
    pool = [board for boards in ways_up for board in boards]
    pool += [_scattered(rules, rng) for _ in range(_POOL)]
    every_hop, used = use_every_hop(rules, rng)
    groups = [
        # A capture of the last piece leaves no leaves, so these are asked at depth 1 too.
        [*(Probe(board, 1, perft(board, 1)) for board in tops), *map(probe_of, tops)],
        [probe_of(board) for board in _rarities(pool)],
        [probe_of(_melee(rules, rng), 600) for _ in range(24)],
        [probe_of(board) for board in pool[-30:]],
        [probe_of(board, 300) for board in _from_play(rules, rng)],
    ]
    mixed = [probe for probes in zip_longest(*groups) for probe in probes if probe]
    probes = dict.fromkeys(
        [*mixed, *every_hop, *_in_a_kings_place(rules, rng), *whole_runs(rules, rng)]
    )
    lists = [legal_moves(probe.board) for probe in probes]
    longest = max(map(longest_capture, lists)), max(map(len, lists))
    both = _for_both_colors(probes), _for_both_colors(begun_runs(rules, rng))
    return Selection(*both, 2 * len(used), 2 * len(hops(rules)), *longest)


def _for_both_colors(probes: Iterable[Probe]) -> tuple[Probe, ...]:
    return tuple(each for p in probes for each in (p, p._replace(board=p.board.flipped())))


def _scattered(rules: Rules, rng: Random) -> Board:
    most = len(rules.squares) // 3
    own, enemy = pick(rng, range(2, most)), pick(rng, range(3, most + 3))
    kings = pick(rng, (0.1, 0.3, 0.6))
    return (
        Setup(rules).sprinkled(rng, own, enemy, kings, compiled(rules).geometry.all_squares).board
    )


def _melee(rules: Rules, rng: Random) -> Board:
    """A few pieces close together, so that men soon tread where kings have stood or fallen."""
    return Setup(rules).sprinkled(rng, 4, 4, 0.3, pick(rng, _neighbourhoods(rules))).board


@functools.lru_cache(1)
def _neighbourhoods(rules: Rules) -> tuple[int, ...]:
    cells = {bit: rules.locate(square) for square, bit in compiled(rules).geometry.bit_of.items()}
    return tuple(
        sum(bit for bit, cell in cells.items() if math.dist(cell, centre) < _NEAR)
        for centre in cells.values()
    )


def _in_a_kings_place(rules: Rules, rng: Random) -> Iterator[Probe]:
    """Yield for each square a man that moves to where a king has just stood or fallen."""
    bit_of, seen = compiled(rules).geometry.bit_of, Counter[object]()
    for _ in range(_POOL):
        board = _melee(rules, rng)
        kings, places = state_of(board)[KINGS], set()
        for move in legal_moves(board):
            if left := [s for s in (move.origin, *move.captured) if bit_of[s] & kings]:
                places |= {
                    (reply.destination, reply.destination == move.origin)
                    for reply in legal_moves(apply(board, move))
                    if reply.destination in left and not bit_of[reply.origin] & kings
                }
        rare = any(seen[place] < _EXAMPLES - 1 for place in places)
        if rare and _LEAST_AFTER_A_KING < (leaves := perft(board, 4)) < _MOST_AFTER_A_KING:
            seen.update(places)
            yield Probe(board, 4, leaves)


def _from_play(rules: Rules, rng: Random) -> Iterator[Board]:
    board = Board(rules)
    for _ in range(16):
        for _ in range(7):
            moves = legal_moves(board)
            board = apply(board, pick(rng, moves)) if moves else Board(rules)
        yield without_runs(board)


def _rarities(pool: list[Board]) -> Iterator[Board]:
    """Yield a few boards for each odd shape of capture, and for each rule that one could miss."""
    seen: Counter[object] = Counter()
    for board in pool:
        shapes = {*_shapes(board), *_close_contests(board)}
        if any(seen[shape] < _EXAMPLES for shape in shapes):
            seen.update(shapes)
            yield board
    for wrong in misreadings(pool[0].rules).values():
        telling = (b for b in pool if len(legal_moves(b)) != len(legal_moves(under(wrong, b))))
        with contextlib.suppress(DraughtsError):  # other rules may allow too many routes
            yield from islice(telling, _EXAMPLES)


def _shapes(board: Board) -> Iterator[tuple[str, bool]]:
    geometry, captures = (
        compiled(board.rules).geometry,
        [m for m in legal_moves(board) if m.captured],
    )
    victims_between: dict[tuple[int, int], set[int]] = {}
    for move in captures:
        bits = [geometry.bit_of[square] for square in move.path]
        victims = victims_between.setdefault((move.origin, move.destination), set(move.captured))
        far_row = geometry.crowning_row[0]
        shapes = {
            "ring": move.origin == move.destination,
            "through its start": move.origin in move.path[1:-1],
            "one square twice": len(set(bits[1:])) < len(bits[1:]),
            "shared ends": victims != set(move.captured),
            "past the far row": any(bit & far_row for bit in bits[1:-1]),
            "crowns after several jumps": move.crowns and len(move.captured) > 1,
        }
        king = bool(bits[0] & state_of(board)[KINGS])
        yield from ((name, king) for name, holds in shapes.items() if holds)


def _close_contests(board: Board) -> Iterator[tuple[object, object]]:
    """Yield the men and kings that a legal capture takes, beside those of a near rival."""

    def hauls(of: Board) -> set[tuple[int, int]]:
        bit_of, kings = compiled(of.rules).geometry.bit_of, state_of(of)[KINGS]
        taken = ([bool(bit_of[s] & kings) for s in move.captured] for move in legal_moves(of))
        return {(each.count(False), each.count(True)) for each in taken if len(each) <= _SMALL_HAUL}

    if compiled(board.rules).movement.ranking:
        rivals = hauls(under(with_every_route(board.rules), board))
        for best, rival in product(hauls(board), rivals):
            if abs(best[0] - rival[0] + 2 * (best[1] - rival[1])) <= 1:
                yield best, rival
