import pickle

import pytest
from helpers import any_board, board
from hypothesis import given

import draughts_core as dc


@given(any_board)
def test_both_written_forms_read_back(start):
    for move in dc.legal_moves(start):
        assert dc.parse_move(start, str(move)) == move
        assert dc.parse_move(start, dc.format_move(start, move)) == move


@given(any_board)
def test_clicking_finds_exactly_the_legal_moves(start):
    def whole_paths(path):
        squares = sorted(dc.next_squares(start, path))
        return [whole for square in squares for whole in whole_paths((*path, square))] or [path]

    found = [dc.find_move(start, path) for path in whole_paths(()) if path]
    assert tuple(found) == dc.legal_moves(start)


@pytest.mark.parametrize(
    "text", ["3x19", "3-19", "3x12x19", " 03 \u00d7 19 ", "3X12:19", "3\u201319", "c1xc5"]
)
def test_forms_of_one_capture(text):
    assert dc.parse_move(board("B:W8,16:B3"), text).path == (3, 12, 19)


def test_the_whole_path_is_written_only_where_it_is_needed():
    one, two = board("B:W8,16:B3"), board("B:W15,16,23,24:B11")
    assert [dc.format_move(one, move) for move in dc.legal_moves(one)] == ["3x19"]
    assert [dc.format_move(two, move) for move in dc.legal_moves(two)] == ["11x18x27", "11x20x27"]


def test_routes_with_one_result_are_not_ambiguous():
    assert dc.apply(board("B:W15,16,23,24:BK11"), "11x11").fen() == "W:W:BK11"


def test_russian_shorthand():
    assert str(dc.parse_move(dc.Board(dc.RUSSIAN), "cd4")) == "c3-d4"


@pytest.mark.parametrize("text", ["", "11", "11-", "11-33", "e2-e4", "11-15 22-18", "9" * 5000])
def test_text_that_is_no_move(text):
    with pytest.raises(dc.NotationError):
        dc.parse_move(dc.Board(), text)


@pytest.mark.parametrize(
    ("rules", "fen", "move", "reason", "words"),
    [
        (dc.ENGLISH, "B:W25,26:B21", "21x30x23", "MOVE_ALREADY_ENDED", "crowned"),
        (dc.ENGLISH, "B:W32:BK4", "4-11", "UNREACHABLE", "cannot step or jump to 11"),
        (dc.ENGLISH, "W:W5:B1", "5-1", "OCCUPIED", "White has no move"),
        (dc.ENGLISH, "B:W32:B27", dc.Move([27, 31]), "FOREIGN_MOVE", "another position"),
        (dc.ENGLISH, "B:W32:B27", dc.Move([27, 99]), "UNREACHABLE", "no square 99"),
        (dc.BRAZILIAN, "W:Wa1,h2:Bb2,d4,g3", "h2xf4", "LONGER_CAPTURE_REQUIRED", "a1xc3xe5"),
        (dc.RUSSIAN, "W:WKa1:Bc3,f4", "a1:d4", "CAPTURE_UNFINISHED", "cannot stop on d4"),
        (dc.RUSSIAN, "W:Wd4:Bh8", "d4-c3", "MAN_MOVES_FORWARD", "steps forward"),
    ],
)
def test_a_refusal_gives_its_reason(rules, fen, move, reason, words):
    with pytest.raises(dc.IllegalMoveError, match=words) as caught:
        dc.apply(board(fen, rules), move)
    assert pickle.loads(pickle.dumps(caught.value)).reason is dc.Refusal[reason]


def test_an_ambiguous_text_lists_its_candidates():
    start = board("B:W15,16,23,24:B11")
    with pytest.raises(dc.AmbiguousMoveError, match="11x18x27, 11x20x27") as caught:
        dc.apply(start, "11x27")
    assert pickle.loads(pickle.dumps(caught.value)).candidates == dc.legal_moves(start)
