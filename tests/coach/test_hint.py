import copy
import pickle
import random
import re

import pytest

import draughts_core as dc
from draughts_core import coach
from draughts_core.coach import Level
from draughts_core.coach._analysis import SearchResult, search
from draughts_core.coach._hint import explain

# 23-19 gives a man to the king, and then 21x14x5 takes it and another.
TWO_FOR_ONE = "W:W18,21,22,23,25:B4,9,11,13,K26"


@pytest.fixture
def quick_hard(monkeypatch):
    """Shrink the largest budget, which takes seconds a move on the Python back end."""
    monkeypatch.setattr("draughts_core.coach._hint.USUAL_NODES", 2_000)


def position(fen, moves="", rules=dc.ENGLISH):
    return after(dc.Board.from_fen(fen, rules=rules), moves.split())


def after(board, moves):
    for move in moves:
        board = dc.apply(board, move)
    return board


def can_force_a_win(board, winner, plies):
    """Try every line, with none of the search's short cuts."""
    if ending := dc.outcome(board):
        return ending.winner is winner
    enough = any if board.turn is winner else all
    return plies > 0 and enough(
        can_force_a_win(dc.apply(board, move), winner, plies - 1) for move in dc.legal_moves(board)
    )


GIVEAWAY = dc.ENGLISH.with_options(giveaway=True)


@pytest.mark.usefixtures("quick_hard")
class TestHint:
    @pytest.mark.parametrize(
        ("fen", "move", "reason"),
        [
            ("B:W6,13,24:B2", "2x9", "It is forced: you must jump, and this is the only way."),
            ("W:W29:B5,11", "29-25", "It is forced: there is no other legal move."),
            ("W:W13,24:B9", "13x6", "It leaves Black with no pieces, and wins the game."),
            ("B:W13:B4,9,K10", "10-6", "It leaves White with no move, and wins the game."),
            (TWO_FOR_ONE, "23-19", "It wins two pieces for one: 23-19 26x17 21x14x5."),
            ("B:W17,18,21,23,25:B4,9,11,13,K26", "13x22x29", "It wins two pieces."),
            ("B:WK2,25:B4,26", "26-31", "It crowns a man on 31."),
            ("W:WK2,25:B4,K30", "25-21", "It saves the piece on 25 from capture."),
            (
                "W:WK8,K10,15,20,26,28:B17,K30",
                "10-14",
                "It trades one piece for one: 10-14 30x23 14x21.",
            ),
        ],
    )
    def test_set_positions(self, fen, move, reason):
        board = position(fen)
        assert coach.hint(board) == coach.Hint(dc.parse_move(board, move), reason)

    def test_a_quiet_move_claims_only_that_it_is_safe(self):
        hint = coach.hint(dc.Board())
        assert hint.reason == "It leaves White no jump, and the search found nothing better."
        assert not dc.must_capture(dc.apply(dc.Board(), hint.move))

    def test_a_win_against_any_defence_is_one(self):
        board = position("W:WK4,K5,K11:BK14")
        hint = coach.hint(board)
        claim, _, example = hint.reason.removesuffix(".").partition(", for example ")
        assert claim == "It wins the game against any defence"
        assert dc.outcome(after(board, example.split())).winner is dc.Color.WHITE
        assert can_force_a_win(dc.apply(board, hint.move), dc.Color.WHITE, len(example.split()))

    def test_a_lost_game_is_called_lost(self):
        board = position("B:Wa5,c5,d4,a3,g3:Be7", rules=dc.RUSSIAN)
        assert coach.hint(board).reason.startswith("Every move loses if White plays well")
        assert can_force_a_win(board, dc.Color.WHITE, 6)

    def test_a_draw_is_named(self):
        board = position("W:WK4,K23:BK1", "4-8 1-5 8-4 5-1 4-8 1-5 8-4")
        assert coach.hint(board).reason == "It ends the game in a draw by repetition."

    def test_moves_are_written_in_the_notation_of_the_rules(self):
        board = position("B:Wc5,d4,h4,a3,d2,h2:Bh8,g7,f6,a5", rules=dc.RUSSIAN)
        assert coach.hint(board).reason == "It wins three pieces for one: f6-g5 h4:f6 g7:e5:c3:e1."

    def test_a_hint_is_a_value_with_a_public_name(self):
        hint = coach.hint(position(TWO_FOR_ONE))
        data = pickle.dumps((hint, Level.HARD))
        assert pickle.loads(data) == (hint, Level.HARD)
        assert b"coach._" not in data
        assert {hint, copy.deepcopy(hint), coach.hint(position(TWO_FOR_ONE))} == {hint}


@pytest.mark.parametrize(
    ("fen", "moves", "reason"),
    [
        pytest.param(
            "B:W22,23,32:B5,7,9,10,14",
            "14-18 23x14 10x17x26",
            "It wins two pieces for one if play goes 14-18 23x14 10x17x26.",
            id="a reply that is not forced is not stated as fact",
        ),
        pytest.param(
            "B:W18,19,26,27,30,32:B14,15",
            "14x23",
            "You must jump, and this is the best jump that the search found.",
            id="a capture that can be answered is no win",
        ),
        pytest.param(
            "B:W23,32:B1,14",
            "14-18 23x14",
            "The search found nothing better, and expects 14-18 23x14.",
            id="a move into a jump is not called safe",
        ),
    ],
)
def test_a_reason_claims_no_more_than_its_line_shows(fen, moves, reason):
    start = position(fen)
    line = []
    for text in moves.split():
        line.append(dc.parse_move(after(start, line), text))
    assert explain(start, SearchResult(tuple(line), score=0)) == reason


@pytest.mark.parametrize(
    ("rules", "fen", "reason"),
    [
        (dc.BREAKTHROUGH, "W:W6,40:B20", "It crowns the first king, and wins the game."),
        (GIVEAWAY, "B:W18:B10", "It wins the game against any defence, for example 10-1"),
        (GIVEAWAY, "B:W18:B14", "It loses the game, but so does every"),
    ],
)
def test_hints_follow_the_goal(rules, fen, reason):
    assert coach.hint(dc.Board.from_fen(fen, rules=rules)).reason.startswith(reason)


def test_in_giveaway_winning_a_piece_is_no_reason():
    rng, now, reasons = random.Random(1), dc.Board(GIVEAWAY), []
    while not dc.outcome(now):
        reasons.append(explain(now, search(now, nodes=300)))
        now = dc.apply(now, rng.choice(dc.legal_moves(now)))
    assert any(reason.startswith("It gives") for reason in reasons)
    assert not [r for r in reasons if re.match(r"It (wins \w+ piece|saves|crowns|trades)", r)]
