import random

import pytest
from helpers import after, board, house_rules
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import Color, Outcome, Termination


def aged(start, quiet_plies):
    return dc.Board.from_dict(start.to_dict() | {"quiet_plies": quiet_plies})


@given(house_rules([dc.ENGLISH, dc.ITALIAN]), st.integers(0, 2**32))
def test_outcome_agrees_with_a_recount_of_the_whole_game(rules, seed):
    rng, rules = random.Random(seed), rules.with_options(giveaway=False)
    now = board(rng.choice(["B:WK29,K32:BK1,K4", "W:WK29,21,28:BK4,5,12"]), rules)
    seen, quiet = [now.fen()], 0
    while (legal := dc.legal_moves(now)) and len(seen) < 130:
        move = rng.choice(legal)
        by_man = not now.piece_at(move.origin).king
        by_men_too = rules.progress is dc.Progress.CAPTURE_OR_MAN_MOVE
        quiet = 0 if move.captured or (by_man if by_men_too else move.crowns) else quiet + 1
        mover, now = now.turn, dc.apply(now, move)
        seen.append(now.fen())

        expected = None
        if not dc.legal_moves(now):
            has_pieces = any(piece.color is now.turn for piece in now.pieces().values())
            expected = Outcome(Termination.BLOCKED if has_pieces else Termination.NO_PIECES, mover)
        elif rules.move_limit and quiet >= 2 * rules.move_limit:
            expected = Outcome(Termination.MOVE_LIMIT)
        elif rules.repetition_limit and seen.count(seen[-1]) >= rules.repetition_limit:
            expected = Outcome(Termination.REPETITION)
        assert dc.outcome(now) == expected
        assert (now.quiet_plies, now.repetitions) == (quiet, seen.count(seen[-1]))


def test_the_draw_comes_on_ply_80_and_not_on_79():
    start = board("B:WK32:BK1", dc.ENGLISH.with_options(repetition_limit=None))
    at_79 = after(start, "1-5 32-28 5-1 28-32 " * 19 + "1-5 32-28 5-1")
    assert (at_79.quiet_plies, dc.outcome(at_79)) == (79, None)
    at_80 = dc.apply(at_79, "28-32")
    assert dc.outcome(at_80) == Outcome(Termination.MOVE_LIMIT)
    assert dc.apply(at_80, "1-5").quiet_plies == 81  # reported, never enforced


@pytest.mark.parametrize(
    ("fen", "move"), [("B:WK32:BK1,12", "12-16"), ("B:WK32,K6:BK1", "1x10")], ids=["man", "capture"]
)
def test_progress_on_ply_80_resets_the_count(fen, move):
    now = dc.apply(aged(board(fen), 79), move)
    assert (now.quiet_plies, dc.outcome(now)) == (0, None)


def test_a_win_on_ply_80_is_a_win():
    now = dc.apply(aged(board("B:W5:BK6"), 79), "6-1")
    assert (now.quiet_plies, dc.outcome(now)) == (80, Outcome(Termination.BLOCKED, Color.BLACK))


def test_a_repetition_needs_the_same_side_to_move():
    start = board("W:WKa1:BKh6,Kh4,a7,b8,c7,d8,b6", dc.RUSSIAN)
    now = after(start, "a1-b2 h6-g5 b2-c3 g5-h6 c3-a1")
    assert (now.pieces(), now.repetitions) == (start.pieces(), 1)


@pytest.mark.parametrize(
    ("rules", "moves", "times"),
    [
        (dc.ENGLISH, 40, 3),
        (dc.INTERNATIONAL, 25, 3),
        (dc.BRAZILIAN, 15, 3),
        (dc.RUSSIAN, 15, 3),
        (dc.POOL, 30, 3),
        (dc.ITALIAN, 40, 4),
        (dc.CZECH, 15, 3),
        (dc.FRISIAN, None, None),
        (dc.FRYSK, None, None),
        (dc.ANTIDRAUGHTS, None, 3),
        (dc.BREAKTHROUGH, None, None),
        (dc.CANADIAN, 25, 3),
        (dc.SPANISH, 20, 3),
        (dc.PORTUGUESE, 20, 3),
        (dc.TURKISH, None, 3),
        (dc.THAI, None, 3),
        (dc.SPANTSIRETTI, None, 3),
    ],
)
def test_each_rule_set_has_its_limits(rules, moves, times):
    assert (rules.move_limit, rules.repetition_limit) == (moves, times)


@pytest.mark.parametrize(
    ("rules", "fen", "shuffle", "moves"),
    [
        (dc.INTERNATIONAL, "W:WK47,K49,50:BK2", "47-42 2-7 42-47 7-2", 16),
        (dc.INTERNATIONAL, "W:WK47,50:BK2", "47-42 2-7 42-47 7-2", 5),
        (dc.INTERNATIONAL, "W:WK47:BK2", "47-42 2-7 42-47 7-2", 5),
        (dc.INTERNATIONAL, "W:WK47,K48,K49,50:BK2", "47-42 2-7 42-47 7-2", None),
        (dc.INTERNATIONAL, "W:WK47,K48,K49:BK5", "49-44 5-10 44-49 10-5", 5),
        (dc.INTERNATIONAL, "W:WK47,K49,46:BK5", "49-44 5-10 44-49 10-5", 16),
        (dc.RUSSIAN, "W:WKc1,a1,g1:BKh8", "c1-d2 h8-g7 d2-c1 g7-h8", 30),
        (dc.BRAZILIAN, "W:WKc1,a1,g1:BKh8", "c1-d2 h8-g7 d2-c1 g7-h8", 30),
        (dc.RUSSIAN, "W:WKc1,Ke1,Kg1:BKb8", "c1-d2 b8-a7 d2-c1 a7-b8", 15),
        (dc.RUSSIAN, "W:WKc1,e1,g1:BKh8", "c1-d2 h8-g7 d2-c1 g7-h8", 5),
        (dc.RUSSIAN, "W:WKc1,e1:BKb8", "c1-d2 b8-a7 d2-c1 a7-b8", 5),
        (dc.BRAZILIAN, "W:WKc1,e1:BKb8,h8", "c1-d2 b8-a7 d2-c1 a7-b8", 30),
        (dc.RUSSIAN, "W:WKc1,e1,g1:BKb8,h8,f8", "c1-d2 b8-a7 d2-c1 a7-b8", 60),
        (dc.CZECH, "W:WKc1,Ke1,Kg1:BKb8", "c1-d2 b8-a7 d2-c1 a7-b8", 15),
        (dc.CZECH, "W:WKc1,Ke1,Kg1:BKh8", "c1-d2 h8-g7 d2-c1 g7-h8", 5),
        (dc.CZECH, "W:WKc1,e1:BKb8", "c1-d2 b8-a7 d2-c1 a7-b8", 5),
        (dc.POOL, "W:WK30,K31,K32:BK1", "30-26 1-5 26-30 5-1", 13),
        (dc.POOL, "W:WK30,K31,32:BK1", "30-26 1-5 26-30 5-1", None),
        (dc.RUSSIAN, "W:WKc1,Ke1,g1:BKb8", "c1-d2 b8-a7 d2-c1 a7-b8", 30),
        (dc.ENGLISH, "W:WK30,K31,K32:BK1", "30-26 1-5 26-30 5-1", None),
        (dc.FRISIAN, "W:WK47,K50:BK1", "47-42 1-6 42-47 6-1", 7),
        (dc.FRYSK, "W:WK47:BK1", "47-42 1-6 42-47 6-1", 2),
        (dc.ANTIDRAUGHTS, "W:WK47:BK2", "47-42 2-7 42-47 7-2", None),
        (dc.CANADIAN, "W:WK68,K70,K71:BK1", "68-62 1-7 62-68 7-1", 16),
        (dc.SPANISH, "W:WK1,K2,K3:BK29", "2-6 29-25 6-2 25-29", 12),
        (dc.PORTUGUESE, "W:WK2,K3,K8:BK29", "2-6 29-25 6-2 25-29", None),
    ],
)
def test_endgame_limits(rules, fen, shuffle, moves):
    now, plies = board(fen, rules.with_options(move_limit=None, repetition_limit=None)), 0
    while plies < 130 and dc.outcome(now) is None:
        now = dc.Board.from_dict(dc.apply(now, shuffle.split()[plies % 4]).to_dict())
        plies += 1
    expected = (2 * moves, Outcome(Termination.ENDGAME_LIMIT)) if moves else (130, None)
    assert (plies, dc.outcome(now)) == expected


def test_a_crowning_restarts_the_clock_of_kings_on_both_sides_and_a_man_move_does_not():
    start = board("W:WKc1,e7:BKb8,h6", dc.RUSSIAN)
    now = after(start, "c1-a3 b8-a7 a3-b2 h6-g5")
    assert now.to_dict()["endgame_plies"] == {"four-or-five-pieces": 4}
    assert dc.apply(now, "e7-f8").to_dict()["endgame_plies"] == {}


@pytest.mark.parametrize(
    ("rules", "fen", "moves", "clocks"),
    [
        # The capture leaves two against one, which starts that clock and lets the other run on.
        (dc.INTERNATIONAL, "W:WK47,K50,28:BK4", "28-22 4x27", {"up-to-three-against-one": 2}),
        (dc.RUSSIAN, "W:WKc1,e1,g3:BKb8,h8", "e1-d2 b8xh2", {}),
        (dc.INTERNATIONAL, "W:W6:BK36", "6-1", {}),
        (
            dc.INTERNATIONAL,
            "W:W6:BK36",
            "6-1 36-31",
            {"up-to-three-against-one": 1, "up-to-two-against-one": 1},
        ),
    ],
)
def test_where_endgame_clocks_start_and_restart(rules, fen, moves, clocks):
    assert after(board(fen, rules), moves).to_dict()["endgame_plies"] == clocks


def test_an_outcome_must_make_sense():
    assert str(Outcome(Termination.RESIGNATION, Color.WHITE)) == "White wins: Black resigned"
    with pytest.raises(dc.DraughtsError, match="needs a winner"):
        Outcome(Termination.RESIGNATION)
    with pytest.raises(dc.DraughtsError, match="is a draw"):
        Outcome(Termination.AGREEMENT, Color.WHITE)
