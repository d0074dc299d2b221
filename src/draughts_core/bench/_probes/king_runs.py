"""Positions that show when a king must rest, and what ends its run of steps."""

import functools
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

from attrs import evolve

from draughts_core._api.backend import apply, legal_moves
from draughts_core._api.perft import perft
from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of
from draughts_core._core.rules import Rules
from draughts_core._core.state import KINGS, OWN, RUNS
from draughts_core.bench._probes.setups import Probe, Setup, pick, probe_of, under

_SETUPS = 1000
_FINALISTS = 6
_EXAMPLES = 2


def whole_runs(rules: Rules, rng: Random) -> Iterator[Probe]:
    """Yield cramped kings, deep enough for a run to be too long, to have no man, or to break."""
    if not (run := compiled(rules).movement.longest_king_run):
        return
    unlimited = _unlimited(rules)
    everywhere, too_long = compiled(rules).geometry.all_squares, "K" * (run + 1)
    for men, turns in ((0, too_long), (1, too_long), (3, too_long), (2, "K" * run + "MK")):
        setups = (Setup(rules).sprinkled(rng, men, 1, 0, everywhere) for _ in range(_SETUPS))
        boards = [setup.sprinkled(rng, 1, 0, 1, everywhere).board for setup in setups]
        boards.sort(key=lambda board: perft(board, 3))
        fitting = (board for board in boards if _can_play(under(unlimited, board), turns))
        depth = 2 * len(turns) - 1
        board = min(islice(fitting, _FINALISTS), key=lambda each: perft(each, depth - 2))
        yield Probe(board, depth, perft(board, depth))


def _can_play(board: Board, turns: str) -> bool:
    """Tell whether the mover's next turns can be steps of a king (K) and of a man (M)."""
    bit_of = compiled(board.rules).geometry.bit_of
    for move in legal_moves(board):
        by_king = bool(bit_of[move.origin] & state_of(board)[KINGS])
        if not move.captured and by_king == (turns[0] == "K"):
            after = apply(board, move)
            replies = (apply(after, reply) for reply in legal_moves(after))
            if not turns[1:] or any(_can_play(each, turns[1:]) for each in replies):
                return True
    return False


def begun_runs(rules: Rules, rng: Random) -> Iterator[Probe]:
    """Yield boards whose FEN holds a run. The first tells whether a generator reads that part."""
    if not (run := compiled(rules).movement.longest_king_run):
        return

    def begun(men: int, kings: int, enemies: int, steps: int) -> Board:
        everywhere = compiled(rules).geometry.all_squares
        setup = Setup(rules).sprinkled(rng, men, enemies, 0, everywhere)
        _, own, enemy, crowned = setup.sprinkled(rng, kings, 0, 1, everywhere)
        runs = ((pick(rng, bits_of(own & crowned)), steps),) if own & ~crowned else ()
        return make_board(rules, (own, enemy, crowned, 0, runs))

    resting = (begun(1, 1, 1, run) for _ in range(_SETUPS))
    board = next(b for b in resting if 0 < perft(b, 1) < perft(without_runs(b), 1))
    yield Probe(board, 1, perft(board, 1))

    seen: Counter[object] = Counter()
    for number in range(4 * _SETUPS):
        men, kings, enemies = pick(rng, (1, 2, 3)), pick(rng, (1, 2)), pick(rng, (2, 3, 4))
        board = begun(men, kings, enemies, run - number % 2)
        events = set(_events(board))
        if any(seen[event] < _EXAMPLES for event in events):
            seen.update(events)
            yield probe_of(board, 300)

    # The other king's run must start from nothing.
    pairs = sorted((begun(3, 2, 1, 1) for _ in range(_SETUPS)), key=lambda each: perft(each, 3))
    fitting = (
        b for b in pairs if state_of(b)[RUNS] and _can_play(_without_runner(b), "K" * (run + 1))
    )
    board = min(islice(fitting, _FINALISTS), key=lambda each: perft(each, 2 * run - 1))
    yield Probe(board, 2 * run + 1, perft(board, 2 * run + 1))


def without_runs(board: Board) -> Board:
    """Return the board as a generator sees it that ignores the end of the FEN."""
    return make_board(board.rules, (*state_of(board)[:RUNS], ()))


@functools.lru_cache(1)
def _unlimited(rules: Rules) -> Rules:
    return evolve(rules, movement=compiled(rules).movement._replace(longest_king_run=0))


def _without_runner(board: Board) -> Board:
    own, enemy, kings, side, ((runner, _),) = state_of(board)
    return make_board(_unlimited(board.rules), (own ^ runner, enemy, kings ^ runner, side, ()))


def _events(board: Board) -> Iterator[object]:
    """Yield each kind of move and reply after which no capture hides whether a king may step."""
    bit_of, kings = compiled(board.rules).geometry.bit_of, state_of(board)[KINGS]
    for king, steps in state_of(board)[RUNS]:
        for move in legal_moves(board):
            origin, after = bit_of[move.origin], apply(board, move)
            kind = steps, origin == king, bool(origin & kings), bool(move.captured), move.crowns
            for reply in legal_moves(after):
                later = apply(after, reply)
                own, crowned = state_of(later)[OWN], state_of(later)[KINGS]
                if own & crowned and not any(each.captured for each in legal_moves(later)):
                    yield kind, bool(reply.captured), bool(own & ~crowned)
