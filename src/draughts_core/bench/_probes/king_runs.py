"""Cramped kings, counted deep enough for a run of steps to end and to start again.

No FEN here holds a run, as not every generator reads that part.
"""

from collections.abc import Iterator
from itertools import islice
from random import Random

from attrs import evolve

from draughts_core._api.backend import apply, legal_moves
from draughts_core._api.perft import perft
from draughts_core._core.board.board import Board
from draughts_core._core.game.state import KINGS
from draughts_core._core.rules.rule_set import Rules
from draughts_core.bench._probes.setups import Probe, Setup, under

_SETUPS = 1000
_FINALISTS = 6


def king_runs(rules: Rules, rng: Random) -> Iterator[Probe]:
    """Yield a run that is too long, one with no man beside it, and one that a man breaks."""
    if not (run := rules._movement.longest_king_run):
        return
    unlimited = evolve(rules, movement=evolve(rules._movement, longest_king_run=0))
    everywhere, too_long = rules._geometry.everywhere, "K" * (run + 1)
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
    bit_of = board.rules._geometry.bit_of
    for move in legal_moves(board):
        by_king = bool(bit_of[move.origin] & board._state[KINGS])
        if not move.captured and by_king == (turns[0] == "K"):
            after = apply(board, move)
            replies = (apply(after, reply) for reply in legal_moves(after))
            if not turns[1:] or any(_can_play(each, turns[1:]) for each in replies):
                return True
    return False
