import pytest
from helpers import any_board, attempt, board
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc


@pytest.mark.parametrize("move", ["11-15", " 11x15 ", [11, 15], (11, 15), dc.Move([11, 15])])
def test_a_legal_move_in_each_form(move):
    assert dc.is_legal(dc.Board(), move) is True


@pytest.mark.parametrize(
    "move",
    ["", "hello", "11-99", "22-18", "\ud800", [], [11], [0, -1], dc.Move([11, 15], crowns=True)],
    ids=ascii,
)
def test_anything_else_is_not_legal(move):
    assert dc.is_legal(dc.Board(), move) is False


def test_text_that_fits_two_moves_is_not_legal():
    start = board("B:W6,7,14,15:B2")
    assert [dc.is_legal(start, text) for text in ("2x18", "2x9x18")] == [False, True]


@pytest.mark.parametrize("move", [None, 11, b"11-15", {11, 15}, ["11", "15"]], ids=repr)
def test_a_wrong_type_raises(move):
    with pytest.raises(TypeError):
        dc.is_legal(dc.Board(), move)


@given(any_board, st.lists(st.integers(1, 60), min_size=2, max_size=3))
def test_just_what_apply_takes_is_legal(start, squares):
    moves = [*dc.legal_moves(start)[:3], *dc.legal_moves(start.flipped())[:3], dc.Move(squares)]
    for move in moves:
        for form in (move, str(move), move.path, (move.origin, move.destination)):
            assert dc.is_legal(start, form) == isinstance(attempt(dc.apply, start, form), dc.Board)
