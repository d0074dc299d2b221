"""The ways to count routes."""

from itertools import islice

from bench.planted import EVERY_LANDING, generator, on_one_back_end
from helpers import board

import draughts_core as dc
from draughts_core.bench._conventions import Convention, conventions_for
from draughts_core.bench._positions import positions


@on_one_back_end
def test_every_landing_square_is_counted_as_a_plain_generator_counts_it():
    theirs, ours = generator("russian", *EVERY_LANDING), Convention.EVERY_LANDING
    boards = list(islice(positions(dc.RUSSIAN), 150))
    counts = [ours.perft(board, 2) for board in boards]
    assert counts == [theirs(board.fen(), 2) for board in boards]
    assert counts != [dc.perft(board, 2) for board in boards]


def test_each_convention_counts_a_flying_kings_routes_its_own_way():
    ring = board("B:W13,18,K21,31,38:BK26", dc.INTERNATIONAL)
    line = board("W:WK46:B37,19", dc.INTERNATIONAL)
    merged, apart, every = ([way.perft(ring, 1), way.perft(line, 1)] for way in Convention)
    assert merged == [len(dc.legal_moves(ring)), 3]
    assert apart[0] > merged[0] and apart[1] == 3
    assert every[1] == 3 * 3


def test_the_rules_own_convention_comes_first():
    assert conventions_for(dc.ENGLISH) == [Convention.APART, Convention.MERGED]
    assert conventions_for(dc.INTERNATIONAL)[0] is Convention.MERGED
    assert conventions_for(dc.INTERNATIONAL, False) == [Convention.APART, Convention.EVERY_LANDING]
