"""The coach with endgame tables: a user's, and those that it solves in memory."""

import random

import pytest
from helpers import after, board, needs_kernel

import draughts_core as dc
from draughts_core import coach, endgames
from draughts_core.endgames import _solver

SMALL = dc.ENGLISH.with_options(width=6, height=6)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return endgames.build(tmp_path_factory.mktemp("tables"), rules=SMALL, pieces=3)


def aged(fen, quiet_plies):
    return dc.Board.from_dict(board(fen, SMALL).to_dict() | {"quiet_plies": quiet_plies})


def test_a_win_that_comes_too_late_is_a_draw(tables):
    plies = tables.probe(aged("B:WK18:BK1,K2", 0)).plies
    in_time, late = aged("B:WK18:BK1,K2", 80 - plies), aged("B:WK18:BK1,K2", 77)
    assert f"in {(plies + 1) // 2} moves at most." in coach.hint(in_time, tables=tables).reason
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


@needs_kernel
def test_a_hint_is_perfect_unasked_and_names_the_plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hint = coach.hint(board("B:WK32:BK1,K2"))
    assert (hint.idea, len(hint.line)) == ("win", 33)
    assert "against any defence, in 17 moves at most" in hint.reason
    assert "The plan is to drive White's king out of the double corner, then trap" in hint.reason
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@needs_kernel
def test_the_only_win_of_a_king_against_three_men():
    start = board("W:WK48:B8,15,19", dc.INTERNATIONAL)
    hint = coach.hint(start)
    assert (str(hint.move), hint.reason[:19]) == ("48-34", "Only this move wins")
    assert coach.choose(start, level="hard") == hint.move
    (judged,) = coach.review(dc.LiveGame(start).play("48-26"))
    assert (judged.mark, judged.best, judged.score, judged.idea) == ("??", hint.move, 0, "draw")
    assert judged.reason.startswith(f"It lets Black hold the draw with {judged.refutation[0]}")


@needs_kernel
def test_a_drawn_ending_is_played_with_care():
    """To the tables, a move that gives a piece away and still draws is as good as any."""
    start = board("B:WK32,K28:BK19,K23", dc.ENGLISH)
    hint = coach.hint(start)
    assert (hint.idea, hint.score) == ("draw", 0)
    for move in (hint.move, coach.choose(start, level="hard", rng=random.Random(1))):
        assert not dc.must_capture(dc.apply(start, move))


@needs_kernel
@pytest.mark.parametrize(
    ("ask", "is_solved"),
    [
        (lambda start: coach.choose(start, level="hard"), True),
        (lambda start: coach.choose(start, strength=17), False),
        (lambda start: coach.analyse(start, depth=2), False),
        (lambda start: coach.review(dc.LiveGame(start).play("1-5")), True),
        (lambda start: coach.hint(board(start.fen(), SMALL.with_options(move_limit=9))), False),
        (lambda start: coach.hint(board(start.fen(), dc.FRISIAN)), False),
        (lambda start: coach.hint(board(start.fen(), dc.ENGLISH.with_options(move_limit=9))), True),
    ],
)
def test_who_solves_an_ending(monkeypatch, ask, is_solved):
    monkeypatch.setattr(_solver, "_in_memory", {})
    ask(board("B:WK18:BK1,K2"))
    assert list(_solver._in_memory) == [dc.ENGLISH] * is_solved


@needs_kernel
def test_with_too_little_time_the_search_answers_and_a_later_call_goes_on(monkeypatch):
    monkeypatch.setattr(_solver, "_in_memory", {})
    start = board("B:WK32:BK1,K2")
    assert coach.hint(start, seconds=1e-9).score < 1000
    assert coach.hint(start).score > 1000
    assert coach.hint(start, seconds=1e-9).score > 1000


@needs_kernel
def test_tables_with_fewer_pieces_do_not_get_in_the_way(tmp_path, tables):
    start = board("B:WK32:BK1,K2")
    assert coach.hint(start, tables=endgames.build(tmp_path / "a", pieces=2)) == coach.hint(start)
    with pytest.raises(endgames.TableError, match="are for"):
        coach.hint(board("B:WK31,K32:BK1,K2"), tables=tables)
