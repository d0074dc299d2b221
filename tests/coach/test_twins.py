"""The kernel's search and Python's visit the same nodes, and so give the same answers."""

import math
import random

import pytest
from helpers import needs_kernel, skip_if_too_wide

import draughts_core as dc
from draughts_core.coach._analysis import run
from draughts_core.coach._search import DECIDED, Request, Search
from draughts_core.coach._weights import evaluation_for

pytestmark = needs_kernel

RULES = [
    *dc.RULE_SETS.values(),
    dc.ENGLISH.with_options(forced_capture=False),
    dc.ENGLISH.with_options(move_limit=3, repetition_limit=2),
    dc.ENGLISH.with_options(width=4, height=6, move_limit=None, repetition_limit=None),
    dc.RUSSIAN.with_options(width=6, height=6),
    dc.TURKISH.with_options(width=4, height=6, steps="both"),
    dc.INTERNATIONAL.with_options(width=14, height=14),
]


def boards(rules, rng):
    """The middle of a game, its end, and kings that have wandered for a while."""
    played = [dc.Board(rules)]
    while len(played) < 300 and not dc.outcome(played[-1]):
        played.append(dc.apply(played[-1], rng.choice(dc.legal_moves(played[-1]))))
    yield played[len(played) // 3]
    yield played[max(len(played) - 8, 0)]
    squares = rng.sample(rules.squares, 4)
    kings = {n: dc.Piece("black" if n in squares[:1] else "white", king=True) for n in squares}
    board = dc.Board.from_pieces(kings, turn="white", rules=rules)
    for _ in range(12):
        after = [dc.apply(board, move) for move in dc.legal_moves(board) if not move.captured]
        board = rng.choice([each for each in after if not dc.outcome(each)] or [board])
    if not dc.outcome(board):
        yield board


def assert_alike(request):
    evaluation = evaluation_for(request.board.rules)
    assert evaluation.searcher
    assert run(request, evaluation) == Search(request, evaluation).run(), request


@pytest.mark.parametrize("rules", RULES, ids=repr)
def test_both_give_the_same_scores_lines_and_counts(rules):
    skip_if_too_wide(rules)
    rng = random.Random(repr(rules))
    for board in boards(rules, rng):
        indices = tuple(range(len(dc.legal_moves(board))))
        plain = Request(board, indices, (), 60, 2500, math.inf, 0, 0, None)
        assert_alike(plain)
        assert_alike(plain._replace(depth=0, seed=5, noise=80))
        assert_alike(plain._replace(nodes=400, seed=rng.getrandbits(62), noise=30))
        assert_alike(plain._replace(nodes=700, exact=indices[-2:]))


@pytest.mark.slow
@pytest.mark.parametrize("rules", [dc.ENGLISH, dc.INTERNATIONAL, dc.RUSSIAN], ids=repr)
def test_they_stay_alike_in_a_long_search(rules):
    for board in boards(rules, random.Random(1)):
        indices = tuple(range(len(dc.legal_moves(board))))
        assert_alike(Request(board, indices, (), 60, 40_000, math.inf, 0, 0, None))


def test_a_search_tells_of_its_progress_and_can_be_stopped():
    board, told = dc.Board(), []

    def second_time(results):
        told.append(results)
        return len(told) % 2 == 0

    request = Request(board, tuple(range(7)), (), 60, 10**9, math.inf, 0, 0, None, second_time)
    evaluation = evaluation_for(board.rules)
    for search in (run, lambda *given: Search(*given).run()):
        _, depth, nodes = search(request, evaluation)
        assert (nodes, depth >= told[-1][1] > 0) == (told[-1][2], True)
        with pytest.raises(ZeroDivisionError):
            search(request._replace(on_progress=lambda _: 1 / 0), evaluation)


def test_they_use_endgame_tables_alike(tmp_path):
    small = dc.ENGLISH.with_options(width=6, height=6)
    with dc.endgames.build(tmp_path, pieces=3, rules=small) as tables:
        board = dc.Board.from_fen("B:WK8,K18:BK1,K5", rules=small)
        indices = tuple(range(len(dc.legal_moves(board))))
        request = Request(board, indices, indices, 60, 3000, math.inf, 0, 0, tables)
        assert_alike(request)
        scores = [score for score, _ in run(request, evaluation_for(small))[0]]
        assert min(scores) > DECIDED
        for limit in (None, 2, 4):
            rules = small.with_options(move_limit=limit, repetition_limit=2)
            for fen in (board.fen(), "B:WK8:BK1,K11"):
                other = dc.Board.from_fen(fen, rules=rules)
                indices = tuple(range(len(dc.legal_moves(other))))
                assert_alike(Request(other, indices, indices, 60, 1500, math.inf, 0, 0, tables))


def test_they_give_up_on_the_same_huge_captures():
    fen = "B:WKe1:Bc7,e7,g7,b6,d6,f6,h6,a5,c5,e5,g5,b4,f4,a3,c3,e3,g3,b2,d2,f2,h2"
    board = dc.Board.from_fen(fen, rules=dc.TURKISH)
    indices = tuple(range(len(dc.legal_moves(board))))
    assert_alike(Request(board, indices, indices, 2, 5000, math.inf, 0, 0, None))
