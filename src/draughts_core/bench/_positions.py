"""The positions that a generator is asked about, made from the rules and a fixed seed.

They are made for one colour, and turned round for the other. Any generator should take them: no
man stands on its far row, and no side is too large.
"""

import contextlib
import functools
import math
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, combinations, count, islice, pairwise, product, tee
from random import Random
from typing import Concatenate, NamedTuple, ParamSpec, TypeAlias, TypeVar

from attrs import evolve

from draughts_core import Board, DraughtsError, Move, Rules, apply, divide, legal_moves, perft
from draughts_core._base.wording import counted
from draughts_core._core.board import make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of
from draughts_core._core.state import KINGS, OWN, RUNS, SIDE
from draughts_core.bench._drivers import NO_DEADLINE, Deadline
from draughts_core.bench._mutations import mutated_rules, with_every_route, with_rules, without_runs

_Item = TypeVar("_Item")
_Rest = ParamSpec("_Rest")
_SEED = 1
_POOL = 4000  # random positions
_MIN_DEPTH = 3  # the mover's next turn shows where a piece has landed, and as what
_MAX_DEPTH = 8
_RULE_SETS_CACHED = 8
_TOO_MANY = 30  # times the leaves that were wanted


class Probe(NamedTuple):
    """One question for a generator, with its answer."""

    board: Board
    depth: int
    leaves: int


def cached_by_rules(
    make: Callable[Concatenate[Rules, _Rest], Iterator[_Item]],
) -> Callable[Concatenate[Rules, _Rest], Iterator[_Item]]:
    """Yield things as they are made, and keep those of the last rule sets that were finished."""
    made: dict[Rules, list[_Item]] = {}

    @functools.wraps(make)
    def again(rules: Rules, /, *args: _Rest.args, **kwargs: _Rest.kwargs) -> Iterator[_Item]:
        if rules in made:
            yield from made[rules]
            return
        items = []
        for item in make(rules, *args, **kwargs):
            items.append(item)
            yield item
        if len(made) >= _RULE_SETS_CACHED:
            made.clear()
        made[rules] = items

    return again


@cached_by_rules
def probes(rules: Rules, deadline: Deadline = NO_DEADLINE) -> Iterator[Probe]:
    """Yield the probes as they are made, the most telling first.

    They are the same on every machine and back end. None has a king's run in its FEN.
    """
    made = _for_both_colors(_for_one_color(rules, deadline))
    for probe in _with_new_features(made, lambda probe: {probe}):
        deadline.check()
        yield probe


def positions(rules: Rules, deadline: Deadline = NO_DEADLINE) -> Iterator[Board]:
    """Yield each board of :func:`probes` once."""
    return _with_new_features((p.board for p in probes(rules, deadline)), lambda board: {board})


@cached_by_rules
def probes_with_runs(rules: Rules) -> Iterator[Probe]:
    """Yield the probes whose FEN holds a king's run, which not every generator reads."""
    return _for_both_colors(begun_runs(rules, Random(_SEED)))


def _for_one_color(rules: Rules, deadline: Deadline) -> Iterator[Probe]:
    """Take turns among the kinds of position. Each has its own seed, so none waits for another."""
    rng = (Random(_SEED + number) for number in count())
    play, crowds, scatter, pooled = islice(rng, 4)
    histories, climbed = tee(hill_climbs(rules, next(rng), deadline))
    at_random = (scattered(rules, pooled) for _ in range(_POOL))
    pool, same_pool = tee(_in_turn(at_random, chain.from_iterable(climbed)))
    yield probe_of(Board(rules))
    yield from _in_turn(
        (probe_of(board, 300) for board in _from_play(rules, play)),
        (probe_of(_cluster(rules, crowds), 600) for _ in range(24)),
        (probe_of(scattered(rules, scatter)) for _ in range(30)),
        # A capture of the last piece leaves no leaves, so these are asked at depth 1 too.
        (p for *_, top in histories for p in (Probe(top, 1, perft(top, 1)), probe_of(top))),
        map(probe_of, _with_new_features(pool, lambda b: {*shapes(b), *_near_ties(b)}, _EXAMPLES)),
        map(probe_of, _telling_rules_apart(rules, same_pool)),
    )
    yield from use_every_hop(rules, next(rng))
    yield from _in_a_kings_place(rules, next(rng))
    yield from whole_runs(rules, next(rng))


def _in_turn(*streams: Iterable[_Item]) -> Iterator[_Item]:
    waiting = deque(map(iter, streams))
    while waiting:
        stream = waiting.popleft()
        for item in islice(stream, 1):
            yield item
            waiting.append(stream)


def _for_both_colors(some: Iterable[Probe]) -> Iterator[Probe]:
    return (each for p in some for each in (p, p._replace(board=p.board.flipped())))


def probe_of(board: Board, wanted: int = 150) -> Probe:
    """Choose the depth at which a board first has the wanted number of leaves."""
    probe = Probe(board, 1, perft(board, 1))
    while probe.depth < (_MIN_DEPTH if probe.leaves >= wanted else _MAX_DEPTH):
        leaves = perft(board, probe.depth + 1)
        if not 0 < leaves <= _TOO_MANY * wanted:
            break
        probe = Probe(board, probe.depth + 1, leaves)
    return probe


def pick(rng: Random, items: Iterable[_Item]) -> _Item:
    """Choose by ``random()``, the one method whose results every Python keeps."""
    choices = tuple(items)
    return choices[int(rng.random() * len(choices))]


class Setup(NamedTuple):
    """The pieces, as sets of squares. Side 0 is to move."""

    rules: Rules
    own: int = 0
    enemy: int = 0
    kings: int = 0

    @property
    def board(self) -> Board:
        """The board."""
        return make_board(self.rules, (self.own, self.enemy, self.kings, 0, ()))

    def cleared(self, squares: int) -> "Setup":
        """Take away what stands on some squares."""
        return Setup(self.rules, self.own & ~squares, self.enemy & ~squares, self.kings & ~squares)

    def put(self, square: int, *, own: bool, king: bool) -> "Setup":
        """Add a piece if its side has one to spare, crowned if it has to be."""
        rules, mine, theirs, kings = self.cleared(square)
        parts = compiled(rules)
        king = king or bool(square & parts.geometry.crowning_row[0 if own else 1])
        is_full = (mine if own else theirs).bit_count() >= parts.start[OWN].bit_count()
        if is_full or (king and parts.goal.first_king):
            return self
        if king:
            kings |= square
        if own:
            return Setup(rules, mine | square, theirs, kings)
        return Setup(rules, mine, theirs | square, kings)

    def with_random_pieces(
        self, rng: Random, own: int, enemy: int, kings: float, squares: int
    ) -> "Setup":
        """Add about so many pieces for each side on some squares, with a share of kings."""
        setup, free = self, list(bits_of(squares & ~(self.own | self.enemy)))
        for number in range(min(own + enemy, len(free))):
            square = pick(rng, free)
            free.remove(square)
            setup = setup.put(square, own=number >= enemy, king=rng.random() < kings)
        return setup


# Positions that between them use every step and jump from every square.

_TRIES = 60
_NEIGHBOURS_TRIED = 12


class Hop(NamedTuple):
    """A step, or one jump of a capture. The squares are bits, and a step's victim is 0."""

    king: bool
    origin: int
    victim: int
    target: int


def hops(rules: Rules) -> dict[Hop, int]:
    """Return all the hops of side 0, each with the squares that it needs empty."""
    parts = compiled(rules)
    geometry, movement = parts.geometry, parts.movement
    found = {}
    for king in (False,) if parts.goal.first_king else (False, True):
        reach = None if king and movement.flying_kings else 1
        landing_reach = 1 if movement.lands_right_behind else reach
        steps = movement.king_steps if king else movement.man_steps
        captures = movement.king_captures if king else movement.man_captures
        for origin in geometry.square_of:
            if origin & geometry.crowning_row[0] and not king:
                continue
            for shift in geometry.shifts(steps, 0):
                line = geometry.ray(origin, shift, geometry.all_squares)
                for place, target in enumerate(line[:reach]):
                    found[Hop(king, origin, 0, target)] = sum(line[: place + 1])
            for shift in geometry.shifts(captures, 0):
                line = geometry.ray(origin, shift, geometry.all_squares)
                for place, victim in enumerate(line[:reach]):
                    for end, target in enumerate(line[place + 1 :][:landing_reach], place + 2):
                        found[Hop(king, origin, victim, target)] = sum(line[:end]) - victim
    return found


def hops_of(board: Board, move: Move) -> Iterator[Hop]:
    """Yield the hops that a move is made of."""
    bit_of = compiled(board.rules).geometry.bit_of
    king = bool(state_of(board)[KINGS] & bit_of[move.origin])
    victims = [bit_of[square] for square in move.captured] or [0]
    for (origin, target), victim in zip(pairwise(move.path), victims, strict=True):
        yield Hop(king, bit_of[origin], victim, bit_of[target])


def _legal_hops(board: Board) -> set[Hop]:
    return {hop for move in legal_moves(board) for hop in hops_of(board, move)}


def use_every_hop(rules: Rules, rng: Random) -> Iterator[Probe]:
    """Yield probes that between them play each hop, with more play after it."""
    unused = hops(rules)
    # The longest first, as their positions hold the shorter ones too.
    for hop in sorted(unused, key=lambda hop: -unused[hop].bit_count()):
        for _ in range(_TRIES):
            if hop not in unused:
                break
            board = _around(rules, hop, unused, rng).board
            if hop not in _legal_hops(board):
                continue
            probe = probe_of(board)
            counts = divide(board, probe.depth)
            used = {each for move in counts if counts[move] for each in hops_of(board, move)}
            if hop in used:
                yield probe
                for each in used:
                    unused.pop(each, None)


def _around(rules: Rules, first: Hop, unused: dict[Hop, int], rng: Random) -> Setup:
    """Set up one hop, add others of its kind that leave it legal, and then a few bystanders."""
    alike = tuple(h for h in unused if (h.king, bool(h.victim)) == (first.king, bool(first.victim)))
    same_piece = tuple(hop for hop in alike if hop.origin == first.origin)
    most_movers = 2 if first.king and rules.flying_kings else 4
    setup, empty = Setup(rules), 0
    placed: list[Hop] = []
    for hop in (first, *same_piece, *(pick(rng, alike) for _ in range(_NEIGHBOURS_TRIED))):
        clash = hop.origin & (setup.enemy | empty) or hop.victim & (setup.own | empty)
        if clash or unused[hop] & (setup.own | setup.enemy):
            continue
        larger = setup.put(hop.origin, own=True, king=hop.king)
        if hop.victim:
            larger = larger.put(hop.victim, own=False, king=rng.random() < 0.2)
        if larger != setup:
            legal = _legal_hops(larger.board)
            if larger.own.bit_count() > most_movers or not legal.issuperset([*placed, hop]):
                continue
        setup, empty = larger, empty | unused[hop]
        if hop in legal:
            placed.append(hop)
    free = compiled(rules).geometry.all_squares & ~empty
    return setup.with_random_pieces(rng, pick(rng, (0, 1)), pick(rng, (1, 2, 3)), 0.1, free)


# The longest captures and move lists, found by changing one square at a time.

_Score: TypeAlias = Callable[[Sequence[Move]], int]
_CLIMBS = 4
_CHANGES_FOR_EACH_SQUARE = 20
_MAX_ROUTES = 600  # a slow generator must still get through them


def longest_capture(moves: Sequence[Move]) -> int:
    """Return the most pieces that one of some moves takes."""
    return max((len(move.captured) for move in moves), default=0)


def hill_climbs(rules: Rules, rng: Random, deadline: Deadline) -> Iterator[list[Board]]:
    """Yield each hill climb as the boards on its way, the best last."""
    for _ in range(_CLIMBS):
        for king in (True, False):
            yield _climb(rules, rng, longest_capture, king=king, movers=1)
            yield _climb(rules, rng, _captures, king=king, movers=3)
    # Under a ranking most climbs get stuck early.
    tries = range(4 * _CLIMBS if compiled(rules).movement.ranking else _CLIMBS)
    crowds = []
    for _ in tries:
        deadline.check()
        crowds.append(_climb(rules, rng, _captures, king=True, movers=10))
    yield from sorted(crowds, key=lambda boards: len(legal_moves(boards[-1])))[-2:]
    unranked = _climb(with_every_route(rules), rng, _captures, king=True, movers=6)
    yield [with_rules(rules, board) for board in unranked]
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
        if not changed.enemy:
            continue
        reached = score(legal_moves(changed.board))
        if reached < best:
            continue
        if len(legal_moves(with_rules(every_route, changed.board))) <= _MAX_ROUTES:
            if reached > best:
                boards.append(changed.board)
            setup, best = changed, reached
    return [*boards, setup.board]


# Positions that show when a king must rest, and what ends its run of steps.

_SETUPS = 1000
_CANDIDATES = 6
_RUN_EXAMPLES = 2


def whole_runs(rules: Rules, rng: Random) -> Iterator[Probe]:
    """Yield cramped kings, deep enough for a run to be too long, to have no man, or to break."""
    run, all_squares = rules.longest_king_run, compiled(rules).geometry.all_squares
    if not run:
        return
    unlimited = rules.with_options(longest_king_run=None)
    too_long = "K" * (run + 1)
    for men, turns in ((0, too_long), (1, too_long), (3, too_long), (2, "K" * run + "MK")):
        setups = (
            Setup(rules).with_random_pieces(rng, men, 1, 0, all_squares) for _ in range(_SETUPS)
        )
        boards = [setup.with_random_pieces(rng, 1, 0, 1, all_squares).board for setup in setups]
        boards.sort(key=lambda board: perft(board, 3))
        fitting = (board for board in boards if _can_play(with_rules(unlimited, board), turns))
        depth = 2 * len(turns) - 1
        board = min(islice(fitting, _CANDIDATES), key=lambda each: perft(each, depth - 2))
        yield Probe(board, depth, perft(board, depth))


def _can_play(board: Board, turns: str, idle: int = 0) -> bool:
    """Tell whether the mover's next turns can be steps of a king (K) and of a man (M).

    The piece on ``idle`` stays where it is.
    """
    bit_of, kings = compiled(board.rules).geometry.bit_of, state_of(board)[KINGS]
    for move in legal_moves(board):
        by_king = bool(bit_of[move.origin] & kings)
        if not move.captured and by_king == (turns[0] == "K") and bit_of[move.origin] != idle:
            after = apply(board, move)
            replies = (apply(after, reply) for reply in legal_moves(after))
            if not turns[1:] or any(_can_play(each, turns[1:], idle) for each in replies):
                return True
    return False


def begun_runs(rules: Rules, rng: Random) -> Iterator[Probe]:
    """Yield boards whose FEN holds a run. The first tells whether a generator reads that part."""
    run, all_squares = rules.longest_king_run, compiled(rules).geometry.all_squares
    if not run:
        return

    def begun(men: int, kings: int, enemies: int, steps: int) -> Board:
        setup = Setup(rules).with_random_pieces(rng, men, enemies, 0, all_squares)
        _, own, enemy, crowned = setup.with_random_pieces(rng, kings, 0, 1, all_squares)
        runs = ((pick(rng, bits_of(own & crowned)), steps),) if own & ~crowned else ()
        return make_board(rules, (own, enemy, crowned, 0, runs))

    resting = (begun(1, 1, 1, run) for _ in range(_SETUPS))
    board = next(b for b in resting if 0 < perft(b, 1) < perft(without_runs(b), 1))
    yield Probe(board, 1, perft(board, 1))

    boards = (
        begun(pick(rng, (1, 2, 3)), pick(rng, (1, 2)), pick(rng, (2, 3, 4)), run - number % 2)
        for number in range(4 * _SETUPS)
    )
    for board in _with_new_features(boards, lambda each: set(_events(each)), _RUN_EXAMPLES):
        yield probe_of(board, 300)

    # The other king's run must start from nothing.
    pairs = sorted((begun(3, 2, 1, 1) for _ in range(_SETUPS)), key=lambda each: perft(each, 3))
    unlimited = rules.with_options(longest_king_run=None)
    fitting = (
        b
        for b in pairs
        for runner, _ in state_of(b)[RUNS]
        if _can_play(with_rules(unlimited, b), "K" * (run + 1), runner)
    )
    board = min(islice(fitting, _CANDIDATES), key=lambda each: perft(each, 2 * run - 1))
    yield Probe(board, 2 * run + 1, perft(board, 2 * run + 1))


def _events(board: Board) -> Iterator[Hashable]:
    """Yield each kind of move and reply after which no capture hides whether a king may step."""
    bit_of, kings = compiled(board.rules).geometry.bit_of, state_of(board)[KINGS]
    for king, steps in state_of(board)[RUNS]:
        for move in legal_moves(board):
            origin, after = bit_of[move.origin], apply(board, move)
            kind = steps, origin == king, bool(origin & kings), bool(move.captured), move.crowns
            for reply in legal_moves(after):
                later = apply(after, reply)
                own, _, crowned, _, _ = state_of(later)
                if own & crowned and not any(each.captured for each in legal_moves(later)):
                    yield kind, bool(reply.captured), bool(own & ~crowned)


# Random positions, and the rare cases among them.

_EXAMPLES = 3  # of each rare thing
_MAX_VICTIMS_COMPARED = 7
_NEAR = 4.3
_MIN_AFTER_A_KING, _MAX_AFTER_A_KING = 10, 2000  # leaves


def scattered(rules: Rules, rng: Random) -> Board:
    """Return some men and kings of each side, anywhere on the board."""
    most = max(len(rules.squares) // 3, 3)
    own, enemy = pick(rng, range(2, most)), pick(rng, range(3, most + 3))
    kings = pick(rng, (0.1, 0.3, 0.6))
    all_squares = compiled(rules).geometry.all_squares
    return Setup(rules).with_random_pieces(rng, own, enemy, kings, all_squares).board


def _cluster(rules: Rules, rng: Random) -> Board:
    """A few pieces close together, so that men soon tread where kings have stood or fallen."""
    return Setup(rules).with_random_pieces(rng, 4, 4, 0.3, pick(rng, _neighbourhoods(rules))).board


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
        board = _cluster(rules, rng)
        kings, places = state_of(board)[KINGS], set()
        for move in legal_moves(board):
            if left := [s for s in (move.origin, *move.captured) if bit_of[s] & kings]:
                places |= {
                    (reply.destination, reply.destination == move.origin)
                    for reply in legal_moves(apply(board, move))
                    if reply.destination in left and not bit_of[reply.origin] & kings
                }
        if all(seen[place] >= _EXAMPLES - 1 for place in places):
            continue
        leaves = perft(board, 4)
        if _MIN_AFTER_A_KING < leaves < _MAX_AFTER_A_KING:
            seen.update(places)
            yield Probe(board, 4, leaves)


def _from_play(rules: Rules, rng: Random) -> Iterator[Board]:
    board = Board(rules)
    for _ in range(16):
        for _ in range(7):
            moves = legal_moves(board)
            board = apply(board, pick(rng, moves)) if moves else Board(rules)
        yield without_runs(board)


def _with_new_features(
    items: Iterable[_Item], features_of: Callable[[_Item], set[Hashable]], examples: int = 1
) -> Iterator[_Item]:
    """Yield each item with a feature of which there are too few examples yet."""
    seen: Counter[Hashable] = Counter()
    for item in items:
        found = features_of(item)
        if any(seen[feature] < examples for feature in found):
            seen.update(found)
            yield item


def _telling_rules_apart(rules: Rules, pool: Iterable[Board]) -> Iterator[Board]:
    """Yield a few boards for each rule that one could miss."""
    other_routes = evolve(rules, merge_routes=not rules.merge_routes)
    wanted = dict.fromkeys([other_routes, *mutated_rules(rules).values()], _EXAMPLES)
    for board in pool:
        moves, told = len(legal_moves(board)), False
        for wrong in [each for each, left in wanted.items() if left]:
            with contextlib.suppress(DraughtsError):  # other rules may allow too many routes
                if len(legal_moves(with_rules(wrong, board))) != moves:
                    wanted[wrong] -= 1
                    told = True
        if told:
            yield board


def shapes(board: Board) -> Iterator[tuple[str, bool]]:
    """Yield each odd shape that a legal capture has, and whether a king makes it."""
    geometry, kings = compiled(board.rules).geometry, state_of(board)[KINGS]
    captures = [move for move in legal_moves(board) if move.captured]
    victims_between: dict[tuple[int, int], set[int]] = {}
    for move in captures:
        bits = [geometry.bit_of[square] for square in move.path]
        victims = victims_between.setdefault((move.origin, move.destination), set(move.captured))
        far_row = geometry.crowning_row[0]
        has = {
            "ring": move.origin == move.destination,
            "through its start": move.origin in move.path[1:-1],
            "one square twice": len(set(bits[1:])) < len(bits[1:]),
            "shared ends": victims != set(move.captured),
            "past the far row": any(bit & far_row for bit in bits[1:-1]),
            "crowns after several jumps": move.crowns and len(move.captured) > 1,
        }
        king = bool(bits[0] & kings)
        yield from ((name, king) for name, holds in has.items() if holds)


def _near_ties(board: Board) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yield the men and kings that a legal capture takes, beside those of a near rival."""

    def victim_counts(of: Board) -> set[tuple[int, int]]:
        bit_of, kings = compiled(of.rules).geometry.bit_of, state_of(of)[KINGS]
        taken = ([bool(bit_of[s] & kings) for s in move.captured] for move in legal_moves(of))
        return {
            (each.count(False), each.count(True))
            for each in taken
            if len(each) <= _MAX_VICTIMS_COMPARED
        }

    if compiled(board.rules).movement.ranking:
        rivals = victim_counts(with_rules(with_every_route(board.rules), board))
        for best, rival in product(victim_counts(board), rivals):
            if abs(best[0] - rival[0] + 2 * (best[1] - rival[1])) <= 1:
                yield best, rival


# The positions for move lists.

_LIST_POOL, _MAX_FROM_LIST_POOL = 6000, 1000


@cached_by_rules
def positions_for_lists(rules: Rules, deadline: Deadline = NO_DEADLINE) -> Iterator[Board]:
    """Yield the positions of the check by counts, and what a list needs beside them."""
    rng = Random(_SEED + 1)
    made = []
    for board in positions(rules, deadline):
        made.append(board)
        yield board
    for probe in probes_with_runs(rules):
        yield from _with_a_line(probe.board, rng)
    # A count looks several plies ahead, and a list only one.
    later = (each for board in made for each in _with_a_line(board, rng))
    pool = chain(made, later, (scattered(rules, rng) for _ in range(_LIST_POOL)))
    asked = set(made)
    new = _with_new_features(pool, lambda b: {*features(b), ("moves", len(legal_moves(b)))})
    for board in islice((each for each in new if each not in asked), _MAX_FROM_LIST_POOL):
        yield board
        yield board.flipped()


def _with_a_line(board: Board, rng: Random) -> Iterator[Board]:
    yield board
    for _ in range(2):
        if moves := legal_moves(board):
            board = make_board(board.rules, state_of(apply(board, pick(rng, moves))))
            yield board


def features(board: Board) -> Iterator[Hashable]:
    """Yield what a position tries: its captures, and how they compete."""
    bit_of, (_, _, kings, side, _) = compiled(board.rules).geometry.bit_of, state_of(board)
    captures = [move for move in legal_moves(board) if move.captured]
    for move in captures:
        king = bool(kings & bit_of[move.origin])
        yield "length", side, king, len(move.captured)
        for place, hop in enumerate(pairwise(move.path)):
            yield "jump", side, king, hop, bool(place) and not king
    if any(len(move.captured) > 1 for move in captures):
        yield from (("shape", side, *shape) for shape in shapes(board))
    for king in sorted({bool(kings & bit_of[move.origin]) for move in captures}):
        yield from (("near tie", side, king, *tie) for tie in sorted(_near_ties(board)))


def has_capture(board: Board) -> bool:
    """Tell whether the side to move can capture."""
    return any(move.captured for move in legal_moves(board))


# Shrinking, and saying what was covered.

_FEW_PIECES = 8  # with no more, taking two away at once is tried too


def smaller_boards(board: Board) -> Iterator[Board]:
    """Yield the board with some pieces removed, to shrink a fault.

    Each side keeps a piece, as some generators take an empty side for a finished game.
    """
    own, enemy, kings, side, runs = state_of(board)
    if runs:
        yield without_runs(board)
    pieces = list(bits_of(own | enemy))
    halves = [sum(pieces[start :: 1 << power]) for power in (1, 2) for start in range(1 << power)]
    pairs = map(sum, combinations(pieces, 2)) if len(pieces) <= _FEW_PIECES else ()
    for gone in filter(None, (*halves, *pieces, *pairs)):
        left = own & ~gone, enemy & ~gone
        has_men = sum(each for each in left if each & ~kings)
        if all(left):
            kept = tuple(run for run in runs if run[0] & has_men)
            yield make_board(board.rules, (*left, kings & ~gone, side, kept))


def coverage(boards: Sequence[Board], other_gaps: Sequence[str]) -> str:
    """Say what the legal moves of some boards hold, and what they lack."""
    used = set()
    for board in boards:
        side = state_of(board)[SIDE]
        used |= {(side, hop) for hop in _legal_hops(board.flipped() if side else board)}
    every = set(product((0, 1), hops(boards[0].rules)))
    lists = [legal_moves(board) for board in boards]
    has_rings = any(move.origin == move.destination for moves in lists for move in moves)
    covered = (
        f"Covered: {len(used & every):,} of the {len(every):,} steps and jumps of men and kings of "
        f"both colours, captures of up to {counted(max(map(longest_capture, lists)), 'piece')}"
        f"{', rings' if has_rings else ''} and lists of up to "
        f"{counted(max(map(len, lists)), 'move')}."
    )
    gaps = [f"the other {len(every - used):,} steps and jumps"] if every - used else []
    gaps += other_gaps if has_rings else ["rings", *other_gaps]
    return f"{covered}\nNot covered: {'; '.join(gaps)}." if gaps else covered
