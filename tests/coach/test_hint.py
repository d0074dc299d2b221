import copy
import pickle

import pytest
from helpers import after, board, needs_kernel, python, skip_if_too_wide

import draughts_core as dc
from draughts_core import coach
from draughts_core.coach import Hint, Idea, _hint, _plans
from draughts_core.coach._analysis import SearchResult
from draughts_core.coach._exchanges import Story
from draughts_core.coach._tactics import MoveContext

GIVEAWAY = dc.ENGLISH.with_options(giveaway=True)
TWO_FOR_ONE = "W:W22,23,27,32:B1,2,14,15"


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    """The usual one takes seconds a hint on the Python back end."""
    monkeypatch.setattr(_hint, "NODES", 4_000)


def result(start, moves, score=0):
    line = []
    for text in moves.split():
        line.append(dc.parse_move(start, text))
        start = dc.apply(start, line[-1])
    return SearchResult(tuple(line), score)


def reason(start, lines, threat=None):
    """Explain the first of some scored lines, with the last as the natural move."""
    results = [result(start, *line) for line in lines.items()]

    def look(passed):
        if threat and dc.is_legal(passed, threat.split()[0]):
            return result(passed, threat, 300)
        return SearchResult(dc.legal_moves(passed)[:1], -300)

    return _hint.explain(MoveContext(start, results[0], results, results[::-1], look))


@pytest.mark.parametrize(
    ("rules", "fen", "idea", "words"),
    [
        (dc.ENGLISH, "B:W6,13,24:B2", "forced", "It is forced: you must jump, and this is the"),
        (dc.ENGLISH, "W:W29:B5,11", "forced", "It is forced: no other move is legal. Black "),
        (dc.ENGLISH, "W:W13,24:B9", "win", "It leaves Black with no pieces, and wins the game."),
        (dc.ENGLISH, "B:W13:B4,9,K10", "win", "It leaves White with no move, and wins the game."),
        (dc.ENGLISH, TWO_FOR_ONE, "shot", "to take two: 23-18 14x23 27x18x11. "),
        (dc.RUSSIAN, "B:Wa5,c5,d4,a3,g3:Be7", "resist", "White can force a win in "),
        (dc.RUSSIAN, "B:Wc5,d4,h4,a3,d2,h2:Bh8,g7,f6,a5", "shot", "f6-g5 h4:f6 g7:e5:c3:e1."),
        (dc.RUSSIAN, "W:WKe5,f4:Be7,Kh6,c5,a3", "limit-loss", "No move seems to save all"),
        (dc.ENGLISH, "B:WK12,13,14,21,22,23:B1,15,16,20", "parry", "This blocks the jump."),
        (dc.BREAKTHROUGH, "W:W6,40:B20", "win", "It crowns the first king, and wins the game."),
        (GIVEAWAY, "B:W18:B10", "win", "wins against any defence, in "),
        (GIVEAWAY, "B:W18:B14", "resist", "It loses the game, but so does every"),
    ],
)
def test_set_positions(rules, fen, idea, words):
    hint = coach.hint(board(fen, rules))
    assert hint.idea is Idea(idea)
    assert words in hint.reason


def test_a_draw_is_named():
    hint = coach.hint(after(board("W:WK4,K23:BK1"), "4-8 1-5 8-4 5-1 4-8 1-5 8-4"))
    assert (hint.idea, hint.reason) == (Idea.DRAW, "It ends the game in a draw by repetition.")


@pytest.mark.parametrize(
    ("fen", "lines", "threat", "idea", "words"),
    [
        (
            "B:W22,23,32:B5,7,9,10,14",
            {"14-18 23x14 10x17x26": 100, "7-11": 0},
            None,
            "shot",
            "to take two if play goes 14-18 23x14 10x17x26.",
        ),
        (
            "W:W19,20,21,25,26,27,31:B5,7,9,11,12,13,14",
            {"27-23": 0, "25-22 14-17 21x14 9x18x25": -100},
            None,
            "avoid-shot",
            "25-22 looks natural, but Black then wins two pieces for one with 14-17 21x14 9x18x25.",
        ),
        (
            "B:W23,32:B1,14",
            {"14-17": 0, "14-18 23x14": -100},
            None,
            "avoid-loss",
            "14-18 looks natural, but loses one piece",
        ),
        (
            "W:W22,23,31,32:B1,2,14,15",
            {"31-27": 0, "32-28": 0},
            "23-18 14x23 27x18x11",
            "threat",
            "It threatens a shot that wins two pieces for one",
        ),
        (
            "W:WK2,25:B4,K30",
            {"25-21": 0, "2-6 30x21": -100},
            "30x21",
            "parry",
            "Black threatens to take your man on 25 with 30x21. This steps out of the way.",
        ),
        (
            "B:W23,32:B5,9,14",
            {"14-18 23x14 9x18": 150, "14-17": 100},
            None,
            "trade-ahead",
            "It trades one piece for one: 14-18 23x14 9x18. You have more pieces",
        ),
        (
            "B:W23,31,32:B5,9,14",
            {"14-18 23x14 9x18": 0, "14-17": 0},
            None,
            "trade",
            "That leaves you a man on 18, in the centre.",
        ),
        ("B:WK2,25:B4,26", {"26-31": 0, "4-8": -20}, None, "crown", "It makes a king on 31"),
    ],
)
def test_ideas_are_read_from_the_lines(fen, lines, threat, idea, words):
    found = reason(board(fen), lines, threat)
    assert found.idea == idea
    assert words in found.text


def test_in_giveaway_the_same_lines_mean_the_opposite():
    start = board("B:W23,32:B1,14", GIVEAWAY)
    assert reason(start, {"14-18 23x14": 100, "14-17": 0}).idea is Idea.GIVE_AWAY
    start = board(TWO_FOR_ONE, GIVEAWAY)
    assert reason(start, {"32-28": 0, "23-18 14x23 27x18x11": -100}).idea is Idea.AVOID_LOSS


def test_a_plan_is_the_idea_only_if_the_scores_bear_it_out():
    assert reason(dc.Board(), {"11-15": 5, "10-14": 0, "9-13": -10}).idea is Idea.CENTRE
    assert reason(dc.Board(), {"11-15": 5, "10-14": -30, "9-13": 5}).idea is None


@pytest.mark.parametrize(
    ("plan", "rules", "fen", "follows", "squares", "does_not"),
    [
        (_plans.runs_for_king, dc.ENGLISH, "B:W21:B1,19", "19-24", (24, 32), "1-5"),
        (_plans.storms_double_corner, dc.ENGLISH, "B:WK32:BK1,K15", "15-19", (28, 32), "15-10"),
        (_plans.shelters, dc.ENGLISH, "W:WK23:BK1,K2", "23-27", (28, 32), "23-18"),
        (_plans.chases, dc.ENGLISH, "B:WK29:BK1,K15", "15-18", (29,), "15-11"),
        (_plans.takes_centre, dc.ENGLISH, "B:W32:B11", "11-15", (15,), "11-16"),
        (_plans.supports, dc.ENGLISH, "B:W22:B7,15", "7-11", (15,), "15-19"),
        (_plans.restrains, dc.ENGLISH, "B:W21:B10", "10-14", (21,), "10-15"),
        (_plans.develops, dc.ENGLISH, "B:W32:B4,9,10,11,12,15", "4-8", (8,), "15-19"),
        (_plans.keeps_back_row, dc.ENGLISH, "B:W18:B1,3,12", "12-16", (1, 3), "1-5"),
        (
            _plans.takes_long_diagonal,
            dc.RUSSIAN,
            "W:WKb8:Ba7,h6",
            "b8-e5",
            tuple(sorted(dc.RUSSIAN.parse_square(f"{f}{n}") for n, f in enumerate("abcdefgh", 1))),
            "b8-d6",
        ),
    ],
)
def test_plans(plan, rules, fen, follows, squares, does_not):
    start = board(fen, rules)
    assert plan(start, dc.parse_move(start, follows)).squares == squares
    assert plan(start, dc.parse_move(start, does_not)) is None


def test_a_flying_king_has_no_use_for_the_double_corner():
    start = board("B:WK32:BK1,K14", dc.ENGLISH.with_options(flying_kings=True))
    assert not any(_plans.storms_double_corner(start, move) for move in dc.legal_moves(start))


@pytest.mark.parametrize(
    ("fen", "line", "score", "idea", "words"),
    [
        (
            "B:WK6,23,29,30,31:B13,20,21,22,K32",
            "32-27 31x24 20x27 6-9",
            0,
            "sacrifice",
            "It gives up a king for a man",
        ),
        (
            "B:WK18,20,24,28:BK9,22,23,26",
            "23-27 18x25 9-14 20-16 26-30 25-21",
            0,
            "sacrifice",
            "It gives up one piece to get a king",
        ),
        (
            "B:W23,32:B1,9,14",
            "14-18 23x14x5",
            -200,
            "sacrifice",
            "It gives up two pieces: 14-18 23x14x5.",
        ),
        (
            "B:W23,32:B1,10",
            "10-14 32-28 1-5 28-24 14-18 23x14",
            -100,
            None,
            "Expect to lose one piece later.",
        ),
        (
            "B:W23,32:B1,10",
            "10-14 32-28 1-5 28-24 14-18 23x14",
            100,
            None,
            "Expect to sacrifice one piece later.",
        ),
        ("W:WK7,18,31,32:B1,20,22,23", "18-15 23-26 7-11 26-30", 0, None, "Black to get a king."),
    ],
)
def test_what_the_line_costs_is_never_left_out(fen, line, score, idea, words):
    start = board(fen)
    other = next(str(move) for move in dc.legal_moves(start) if not line.startswith(str(move)))
    found = reason(start, {line: score, other: score})
    assert words in found.text
    assert idea is None or found.idea == idea


@pytest.mark.parametrize(
    ("plan", "fen", "agrees", "belies"),
    [
        (
            _plans.runs_for_king,
            "B:WK29,K32:B1,15",
            "15-19 29-25",
            "15-19 32-27 1-5 29-25 19-23 27x18 5-9 18-15",
        ),
        (_plans.keeps_back_row, "W:WK7,18,31,32:B1,20,22,23", "7-10 1-5", "7-10 23-26 10-7 26-30"),
        (_plans.keeps_back_row, "B:W18:B1,3,12", "12-16 18-14 16-19", "12-16 18-14 1-6"),
        (_plans.takes_centre, "B:W23,28:B7,11", "11-15 28-24", "11-15 23-19 15x24 28x19"),
    ],
)
def test_a_plan_is_dropped_if_its_line_belies_it(plan, fen, agrees, belies):
    start = board(fen)
    good, bad = (Story(start, result(start, line).line) for line in (agrees, belies))
    claim = plan(start, good.whole.line[0])
    assert (good.bears_out(claim), bad.bears_out(claim)) == (True, False)


def test_a_position_too_tangled_to_list_does_not_stop_a_hint():
    fen = "B:WKe1:Bc7,e7,g7,b6,d6,f6,h6,a5,c5,e5,g5,b4,f4,a3,c3,e3,g3,b2,d2,f2,h2"
    start = board(fen, dc.TURKISH)
    assert coach.hint(start, seconds=0.05).move in dc.legal_moves(start)


@pytest.mark.slow
@needs_kernel  # Python takes seconds to list these moves
def test_a_position_with_very_many_moves_gets_a_hint_and_a_ranking():
    rules = dc.RUSSIAN.with_options(width=14, height=14)
    skip_if_too_wide(rules)
    fen = "W:WKd2:Bc13,e13,g13,i13,k13,g11,i11,e9,g9,k9,m9,g7,k7,m7,c5,g5,c3,e3,g3,i3,k3,m3"
    start = board(fen, rules)
    ranked, hint = coach.rank_moves(start, seconds=0.01), coach.hint(start, seconds=0.01)
    assert len(ranked) == len(dc.legal_moves(start))
    assert len(hint.move.captured) == len(ranked[0].move.captured)


def test_a_hint_is_a_value_with_a_public_name():
    hint = coach.hint(board(TWO_FOR_ONE))
    data = pickle.dumps(hint)
    assert pickle.loads(data) == hint
    assert b"coach._" not in data
    assert {hint, copy.deepcopy(hint), coach.hint(board(TWO_FOR_ONE))} == {hint}


def test_a_hint_needs_only_a_move_and_a_reason():
    move = dc.Move([11, 15])
    assert Hint(move, "words") == Hint(move, "words", None, (), (), None)
    assert Hint(move, "words", "centre").idea is Idea.CENTRE
    for wrong in ({"idea": 1}, {"line": [move]}, {"line": ("11-15",)}, {"squares": ("a1",)}):
        with pytest.raises(TypeError, match="must be"):
            Hint(move, "words", **wrong)


@pytest.mark.parametrize("seconds", [1e-9, 0.02])
def test_any_time_is_enough_for_a_hint(seconds):
    assert coach.hint(dc.Board(), seconds=seconds).move in dc.legal_moves(dc.Board())


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf")])
def test_a_time_that_makes_no_sense(seconds):
    with pytest.raises(dc.DraughtsError, match="seconds must be above 0"):
        coach.hint(dc.Board(), seconds=seconds)


@needs_kernel
def test_both_back_ends_give_one_hint():
    code = """
import draughts_core as dc
from draughts_core.coach import _hint
_hint.NODES = 1_500
board = dc.Board()
for _ in range(14):
    print(hint := dc.coach.hint(board))
    board = dc.apply(board, hint.move)
"""
    ours, reference = (python(code, DRAUGHTS_CORE_BACKEND=name).stdout for name in ("c", "python"))
    assert ours.count("Hint(") == 14
    assert ours == reference
