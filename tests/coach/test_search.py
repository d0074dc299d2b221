"""The search keeps to its limits, whatever the position."""

import math
import tracemalloc

import pytest
from helpers import needs_kernel, skip_if_too_wide

import draughts_core as dc
from draughts_core.coach import _analysis, _search
from draughts_core.coach._analysis import run
from draughts_core.coach._evaluation import Evaluation
from draughts_core.coach._search import Request, Search
from draughts_core.coach._weights import evaluation_for

MANY_ROUTES_AHEAD = "B:WKe1:Bc7,e7,g7,b6,d6,f6,h6,a5,c5,e5,g5,b4,f4,a3,c3,e3,g3,b2,d2,f2,h2"
MANY_MOVES = "W:WKd2:Bc13,e13,g13,i13,k13,g11,i11,e9,g9,k9,m9,g7,k7,m7,c5,g5,c3,e3,g3,i3,k3,m3"


def request_for(board, **limits):
    indices = tuple(range(len(dc.legal_moves(board))))
    return Request(board, indices, indices, 60, 2**62, math.inf, 0, 0, None)._replace(**limits)


def test_a_position_too_tangled_to_list_does_not_stop_the_search_above_it():
    board = dc.Board.from_fen(MANY_ROUTES_AHEAD, rules=dc.TURKISH)
    assert dc.coach.choose(board, level="medium") in dc.legal_moves(board)
    assert len(dc.coach.rank_moves(board, nodes=1)) == len(dc.legal_moves(board))


def test_a_huge_capture_counts_for_its_side_although_it_is_not_listed():
    board = dc.Board.from_fen(MANY_ROUTES_AHEAD, rules=dc.TURKISH)
    evaluation = evaluation_for(board.rules)
    unseen, _, _ = run(request_for(board, depth=0), evaluation)
    seen, _, _ = run(request_for(board, depth=1), evaluation)
    before = {line[0]: score for score, line in unseen}
    assert any(len(line) == 1 and score < before[line[0]] - 1000 for score, line in seen)


@pytest.mark.slow
@needs_kernel  # Python takes seconds to list these moves
def test_with_no_time_every_move_gets_a_score_and_the_longest_capture_is_chosen():
    rules = dc.RUSSIAN.with_options(width=14, height=14)
    skip_if_too_wide(rules)
    board, evaluation = dc.Board.from_fen(MANY_MOVES, rules=rules), evaluation_for(rules)
    moves, request = dc.legal_moves(board), request_for(board, seconds=0)
    found, depth, nodes = run(request, evaluation)
    assert (len(found), depth) == (len(moves), 1)
    assert nodes < 1000
    for way in (run, lambda *arguments: Search(*arguments).run()):
        ((_, line),), _, nodes = way(request._replace(exact=()), evaluation)
        assert len(moves[line[0]].captured) == max(len(move.captured) for move in moves)
        assert nodes < 1000


@pytest.mark.slow
@needs_kernel
def test_moves_that_are_too_many_for_the_time_are_listed_only_once(monkeypatch):
    rules = dc.RUSSIAN.with_options(width=14, height=14)
    skip_if_too_wide(rules)
    board = dc.Board.from_fen(MANY_MOVES, rules=rules)
    monkeypatch.delattr(_analysis, "run")
    ranked = dc.coach.rank_moves(board, seconds=0.001)
    victims = sorted((len(move.captured) for move in dc.legal_moves(board)), reverse=True)
    assert [len(each.move.captured) for each in ranked] == victims
    assert dc.coach.analyse(board, seconds=0.001) == ranked[0]
    assert dc.coach.hint(board, seconds=0.001).move == ranked[0].move


def new_evaluation(rules):
    return Evaluation(rules, evaluation_for(rules).weights)


def nodes_to_depth_10(board, evaluation, **limits):
    request = request_for(board, exact=(), on_progress=lambda found: found[1] >= 10)
    return run(request._replace(**limits), evaluation)[2]


@needs_kernel
def test_only_a_search_that_the_clock_alone_ends_builds_on_the_last_such():
    board, evaluation = dc.Board(), new_evaluation(dc.ENGLISH)
    fresh = nodes_to_depth_10(board, evaluation)
    assert nodes_to_depth_10(board, evaluation) < fresh
    assert nodes_to_depth_10(board, evaluation, nodes=10**9) == fresh
    assert nodes_to_depth_10(board, evaluation, depth=59) == fresh


@needs_kernel
def test_a_player_gains_nothing_by_the_opponents_search():
    board, shared = dc.apply(dc.Board(), "11-15"), new_evaluation(dc.ENGLISH)
    nodes_to_depth_10(dc.Board(), shared)
    assert nodes_to_depth_10(board, shared) == nodes_to_depth_10(board, new_evaluation(dc.ENGLISH))


@needs_kernel
@pytest.mark.parametrize(
    ("rules", "fen"),
    [
        (dc.ENGLISH.with_options(move_limit=5), "W:WK29,K30,K31:BK3,K4"),
        (dc.INTERNATIONAL, "W:WK46,K47,K48:BK3"),
    ],
    ids=["move limit", "endgame clock"],
)
def test_a_search_near_a_draw_is_not_built_on(rules, fen):
    board, evaluation = dc.Board.from_fen(fen, rules=rules), new_evaluation(rules)
    assert nodes_to_depth_10(board, evaluation) == nodes_to_depth_10(board, evaluation)


def test_pythons_table_takes_sixteen_bytes_for_each_entry(monkeypatch):
    monkeypatch.setattr(_search, "_MAX_TABLE_SIZE", 512)
    board = dc.Board.from_fen("W:WK29,K30:BK3,K4")
    request, evaluation = request_for(board, nodes=1500), evaluation_for(board.rules)
    Search(request, evaluation).run()  # fills the caches of moves and keys
    tracemalloc.start()
    try:
        search = Search(request, evaluation)
        search.run()
        table = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*_search.py")])
    finally:
        tracemalloc.stop()
    assert 512 * 16 <= sum(trace.size for trace in table.traces) < 30_000


def test_a_budget_that_ends_as_the_best_move_is_refuted_gives_another_move():
    start = dc.Board.from_fen("B:We7,Kf4,a3:Bb2", rules=dc.RUSSIAN)  # b2-c1 loses in two moves
    found = [dc.coach.analyse(start, nodes=nodes) for nodes in range(10, 400, 10)]
    assert all(each.score > -100 for each in found)
    assert {str(each.move) for each in found[14:]} == {"b2-a1"}
