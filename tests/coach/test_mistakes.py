"""Why a move was bad."""

import itertools
from collections import Counter

import pytest
from helpers import after, board, needs_kernel

import draughts_core as dc
from draughts_core import coach, pdn
from draughts_core.coach import Idea
from draughts_core.coach._analysis import SearchResult
from draughts_core.coach._mistakes import why_worse
from draughts_core.coach._search import WIN


def result(start, moves, score):
    texts = moves.split()
    boards = itertools.accumulate(texts, dc.apply, initial=start)
    return SearchResult(tuple(map(dc.parse_move, boards, texts)), score)


@pytest.mark.parametrize(
    ("fen", "played", "best", "words", "refutation", "idea", "squares"),
    [
        (
            "W:W19,20,21,25,26,27,31:B5,7,9,11,12,13,14",
            ("25-22 14-17 21x14 9x18x25 27-23", -100),
            ("27-23", 0),
            "It walks into a shot and loses two pieces for one if play goes 25-22 14-17 21x14 "
            "9x18x25; 27-23 was better.",
            "14-17 21x14 9x18x25",
            "shot",
            (14, 22),
        ),
        (
            "W:W22,23,27,32:B1,2,14,15",
            ("32-28 1-6 28-24", 0),
            ("23-18 14x23 27x18x11", 100),
            "It misses 23-18, a shot that wins two pieces for one: 23-18 14x23 27x18x11.",
            "1-6",
            "shot",
            (23, 15),
        ),
        (
            "B:WK11:BK10,12",
            ("10-15 11x18 12-16", 20 - WIN),
            ("10-14", WIN - 19),
            "It loses a king: 10-15 11x18, and White can force a win; 10-14 wins against any "
            "defence, in 10 moves at most.",
            "11x18",
            "win-piece",
            (15,),
        ),
        (
            "B:WK2,25:B4,26",
            ("4-8 2-6", -60),
            ("26-31", 0),
            "It misses 26-31, which gets a king.",
            "2-6",
            "crown",
            (31,),
        ),
        (
            "B:W10:B2,12",
            ("2-7 10x3", -160),
            ("12-16", 0),
            "It loses one piece: 2-7 10x3; 12-16 was better.",
            "10x3",
            "win-piece",
            (7,),
        ),
        (
            "B:W9:B1,12",
            ("1-5 9-6 12-16 6-1 16-19", -60),
            ("12-16 9-5", 0),
            "It lets White get a king with 9-6 12-16 6-1; 12-16 was better.",
            "9-6 12-16 6-1",
            "crown",
            (1,),
        ),
        (
            "B:W32:B11",
            ("11-16 32-28", 6 - WIN),
            ("11-15", 0),
            "It lets White force a win in 3 moves at most with 32-28; 11-15 was better.",
            "32-28",
            "win",
            (),
        ),
        (
            "B:W23,31:B1,3,7,12",
            ("1-6 23-19", -30),
            ("12-16 31-27", 0),
            "It allows 23-19, and White holds back Black's man on 12; 12-16 was better.",
            "23-19",
            "restrain",
            (12,),
        ),
        (
            "B:W29,30,31,32:B9",
            ("9-13 32-28", -60),
            ("9-14 32-28", 0),
            "It misses 9-14, which gains ground in the centre, on 14.",
            "32-28",
            "centre",
            (14,),
        ),
        (
            "B:W32:B6",
            ("6-9 32-28", -60),
            ("6-10 32-28", 0),
            "It gives White the better game with 32-28; 6-10 was better.",
            "32-28",
            None,
            (),
        ),
    ],
)
def test_why_a_move_is_worse(fen, played, best, words, refutation, idea, squares):
    start = board(fen)
    reason, line = why_worse(start, result(start, *played), result(start, *best))
    assert (reason.text, " ".join(map(str, line))) == (words, refutation)
    assert (reason.idea, reason.squares) == (idea, squares)


def test_a_man_that_hangs_is_named_although_the_line_wins_it_back_in_passing():
    start = after(dc.Board(), "11-15 23-19")
    line = "15-18 22x15 9-14 25-22 5-9 29-25 7-11 22-17 11x18 19-15 10x19 17x10 6x15"
    line += " 26-23 19x26 30x5"
    reason, _ = why_worse(start, result(start, line, -65), result(start, "9-14", 0))
    assert reason.text == "It loses one piece: 15-18 22x15; 9-14 was better."


def test_a_capture_that_takes_as_much_as_the_best_has_missed_nothing():
    start = board("W:W26,27,36,40,44,45,46,48,50:B1,4,5,6,8,9,10,11,13,15,16,18,34", dc.FRISIAN)
    played = result(start, "40x29 18-22 27x18 8x28x30 45-40", -135)
    reason, _ = why_worse(start, played, result(start, "44x24 1-7", 0))
    assert reason.text == (
        "It takes one piece, but then loses two pieces for one with 18-22 27x18 8x28x30; "
        "44x24 was better."
    )


def test_a_loss_that_the_best_move_shares_is_not_blamed():
    start = board("W:W17,36,42,47:B1,8,12", dc.INTERNATIONAL)
    played, best = result(start, "42-37 12x21 47-42", -60), result(start, "47-41 12x21 41-37", 0)
    assert why_worse(start, played, best).reason.text.startswith("It gives Black")


def test_a_gain_in_the_refutation_is_named_beside_the_verdict():
    start = board("B:W17,36,47:B1,6,7,8", dc.INTERNATIONAL)
    played = result(start, "7-12 36-31 12x21 47-42", -60)
    reason, _ = why_worse(start, played, result(start, "7-11 36-31 11x22 47-42", 0))
    assert "although White gives up one piece with 36-31 12x21" in reason.text


def test_in_giveaway_a_piece_taken_is_the_fault():
    start = board("B:W23,32:B1,14", dc.ENGLISH.with_options(giveaway=True))
    played, best = result(start, "1-5 23-18 14x23 32-28", -100), result(start, "14-17", 0)
    assert why_worse(start, played, best).reason.text.startswith("It makes Black take one piece")


def test_a_move_that_ends_the_game_has_no_refutation():
    start = after(board("W:WK4,K23:BK1"), "4-8 1-5 8-4 5-1 4-8 1-5 8-4")
    reason, line = why_worse(start, result(start, "5-1", 0), result(start, "5-9", 50))
    assert (reason.text, line) == ("It allows a draw by repetition; 5-9 was better.", ())


@needs_kernel
@pytest.mark.parametrize(
    ("name", "games"),
    [
        ("english/tinsley", 2),
        pytest.param("international/dutch_1996", 50, marks=pytest.mark.exhaustive),
        pytest.param("russian/ussr", 50, marks=pytest.mark.exhaustive),
        pytest.param("english/tinsley", 100, marks=pytest.mark.exhaustive),
    ],
)
def test_marks_in_real_games_name_a_consequence_that_their_refutation_shows(archive, name, games):
    ideas = Counter()
    for game in itertools.islice(pdn.read(archive / f"{name}.pdn"), 1, 3 * games, 3):
        if any(each.severity is pdn.Severity.ERROR for each in game.check()):
            continue
        for start, judged in zip(game.boards(), coach.review(game), strict=False):
            if not judged.mark:
                assert (judged.refutation, judged.idea, judged.squares) == ((), None, ())
                continue
            ideas[judged.idea] += 1
            line = (judged.move, *judged.refutation)
            end = after(start, " ".join(map(str, line)))
            assert judged.refutation or dc.outcome(end)
            if " loses " in judged.reason[:40] and judged.idea in (Idea.SHOT, Idea.WIN_PIECE):
                lost = {square for move in line[1::2] for square in move.captured}
                assert lost and ("misses" in judged.reason or {*judged.squares} == lost)
            if judged.idea is Idea.CROWN and "misses" not in judged.reason:
                assert judged.squares[0] in [m.destination for m in line[1::2] if m.crowns]
    assert games < 50 or ideas[None] <= ideas.total() / 10, ideas
