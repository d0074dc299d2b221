"""The games for a generator that plays from the start."""

from bench.planted import after
from helpers import needs_kernel

import draughts_core as dc
from draughts_core.bench._games import games


@needs_kernel
def test_games_from_the_start_reach_rings_and_long_captures():
    moves = [move for node in games(dc.ENGLISH) for move in dc.legal_moves(node.board)]
    assert any(move.origin in move.path[1:] for move in moves)
    assert max(len(move.captured) for move in moves) >= 5


@needs_kernel
def test_quiet_games_stop_just_short_of_a_draw_and_repeat_no_position():
    nodes = list(games(dc.ENGLISH))
    longest = max(nodes, key=lambda node: after(node.played)[1]).played
    assert after(longest)[1] == 120
    assert len({after(longest[:plies])[0].fen() for plies in range(len(longest))}) == len(longest)
    assert max(after(node.played)[2] for node in nodes) == 2 * dc.ENGLISH.move_limit - 1
    assert all(ending.winner for node in nodes if (ending := dc.outcome(node.board)))
