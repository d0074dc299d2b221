"""The coach with endgame tables, where a draw rule comes first."""

import pytest
from helpers import after, board

import draughts_core as dc
from draughts_core import coach, endgames

SMALL = dc.ENGLISH.with_options(width=6, height=6)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return endgames.build(tmp_path_factory.mktemp("tables"), rules=SMALL, pieces=3)


def aged(fen, quiet_plies):
    return dc.Board.from_dict(board(fen, SMALL).to_dict() | {"quiet_plies": quiet_plies})


def test_a_win_that_comes_too_late_is_a_draw(tables):
    plies = tables.probe(aged("B:WK18:BK1,K2", 0)).plies
    in_time, late = aged("B:WK18:BK1,K2", 80 - plies), aged("B:WK18:BK1,K2", 77)
    assert f"wins in {plies} plies." in coach.hint(in_time, tables=tables).reason
    assert len(coach.analyse(in_time, depth=1, tables=tables).line) == plies
    assert (coach.hint(late, tables=tables).idea, coach.hint(late, tables=tables).score) == (
        "draw",
        0,
    )
    assert {each.score for each in coach.rank_moves(late, depth=2, tables=tables)} == {0}


def test_each_move_is_ranked_by_its_verdict(tables):
    for quiet_plies in range(50, 80, 3):
        start = aged("B:WK18:BK1,K2", quiet_plies)
        verdicts = dict(tables.rank_moves(start))
        for each in coach.rank_moves(start, depth=2, tables=tables):
            assert (each.score > 1000) == (verdicts[each.move].winner is start.turn)
        assert coach.choose(start, level="easy", tables=tables) in tables.best_moves(start)


def test_a_trade_into_a_win_that_takes_too_long_is_no_win(tables):
    fen = "B:WK8,K18:BK1,K5"
    assert coach.analyse(board(fen, SMALL), depth=6, tables=tables).score > 1000
    hurried = board(fen, SMALL.with_options(move_limit=1))
    assert coach.analyse(hurried, depth=6, tables=tables).score < 5


def test_a_review_marks_the_move_that_allows_a_repetition(tables):
    moves = "1-4 18-15 4-1 15-18 1-4 18-15"
    start = after(board("B:WK18:BK1,K2", SMALL), moves)
    assert tables.probe(start).winner is dc.Color.BLACK
    game = dc.LiveGame(start).play("4-1").play("15-18")
    first, reply = coach.review(game, nodes=200, tables=tables)
    assert (first.mark, first.score, reply.mark) == ("??", 0, "")
    assert first.best in tables.best_moves(start)
