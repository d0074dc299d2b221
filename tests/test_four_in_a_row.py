import copy
import itertools
import pickle
from collections import Counter

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import four_in_a_row
from draughts_core.four_in_a_row import Board, apply, legal_moves, outcome

DRAWN_GAME = "271156452347345622674663154275323536411177"
WON_IN_THE_LAST_CELL = "567555452343641722571334167142211647237366"


def after(columns):
    board = Board()
    for column in columns:
        board = apply(board, int(column))
    return board


def owners_of_lines(board):
    """Find lines the slow way, cell by cell."""
    grid = {cell: board.piece_at(*cell) for cell in itertools.product(range(1, 8), range(1, 7))}
    return {
        color
        for (column, row), color in grid.items()
        for right, up in [(1, 0), (0, 1), (1, 1), (1, -1)]
        if color and all(grid.get((column + n * right, row + n * up)) is color for n in (1, 2, 3))
    }


def test_public_names():
    assert four_in_a_row.__all__ == ["Board", "apply", "legal_moves", "outcome"]


def test_checkers_fall_and_the_sides_take_turns():
    board = after("443")
    assert (Board().turn, board.turn) == (dc.Color.BLACK, dc.Color.WHITE)
    assert [board.piece_at(4, row) for row in (1, 2, 3)] == [dc.Color.BLACK, dc.Color.WHITE, None]
    assert board.piece_at(3, 1) is dc.Color.BLACK


def test_perft():
    ways_to = {Board(): 1}
    counts = []
    for _ in range(7):
        children = Counter()
        for board, ways in ways_to.items():
            for column in legal_moves(board):
                children[apply(board, column)] += ways
        ways_to = children
        counts.append(children.total())
    counts.append(sum(ways * len(legal_moves(board)) for board, ways in ways_to.items()))
    assert counts == [7, 49, 343, 2401, 16807, 117649, 823536, 5673234]


@pytest.mark.parametrize(
    ("columns", "winner"),
    [
        pytest.param("1122334", dc.Color.BLACK, id="across"),
        pytest.param("17271727", dc.Color.WHITE, id="up"),
        pytest.param("12233434474", dc.Color.BLACK, id="rising"),
        pytest.param("76655454414", dc.Color.BLACK, id="falling"),
        pytest.param(WON_IN_THE_LAST_CELL, dc.Color.WHITE, id="last-cell"),
    ],
)
def test_four_in_a_line_win(columns, winner):
    assert outcome(after(columns[:-1])) is None
    ending = outcome(after(columns))
    assert ending == dc.Outcome(dc.Termination.FOUR_IN_A_ROW, winner)
    assert str(ending) == f"{winner} wins with four in a row"
    assert legal_moves(after(columns)) == ()


def test_a_line_does_not_run_from_the_top_of_a_column_into_the_next():
    board = after("211117161")
    assert {board.piece_at(*cell) for cell in [(1, 4), (1, 5), (1, 6), (2, 1)]} == {dc.Color.BLACK}
    assert outcome(board) is None


def test_a_full_grid_with_no_line_is_a_draw():
    board = after(DRAWN_GAME)
    assert outcome(board) == dc.Outcome(dc.Termination.GRID_FULL)
    assert str(outcome(board)) == "Draw: the grid is full"
    assert legal_moves(board) == ()


@given(st.randoms(use_true_random=False))
def test_the_outcome_agrees_with_a_look_at_every_line(rng):
    previous = board = Board()
    while moves := legal_moves(board):
        previous, board = board, apply(board, rng.choice(moves))
    assert owners_of_lines(previous) == set()
    assert owners_of_lines(board) == {outcome(board).winner} - {None}


@pytest.mark.parametrize(
    ("columns", "reason", "message"),
    [
        ("333333", dc.Refusal.COLUMN_FULL, "column 3 is full"),
        ("1212121", dc.Refusal.GAME_OVER, "over .*Black wins"),
        (DRAWN_GAME, dc.Refusal.GAME_OVER, "over .*Draw"),
    ],
)
def test_a_refusal_gives_its_reason(columns, reason, message):
    board = after(columns)
    assert 3 not in legal_moves(board)
    with pytest.raises(dc.IllegalMoveError, match=message) as refusal:
        apply(board, 3)
    assert refusal.value.reason is reason


@pytest.mark.parametrize("column", [0, 8, -1])
def test_a_column_off_the_grid(column):
    with pytest.raises(dc.DraughtsError, match="column must be from 1 to 7"):
        apply(Board(), column)
    with pytest.raises(dc.DraughtsError, match="column must be from 1 to 7"):
        Board().piece_at(column, 1)


def test_a_row_off_the_grid():
    with pytest.raises(dc.DraughtsError, match="row must be from 1 to 6"):
        Board().piece_at(1, 7)


@pytest.mark.parametrize("column", ["4", 4.0, True, None])
def test_a_column_of_the_wrong_type(column):
    with pytest.raises(TypeError, match="column must be int"):
        apply(Board(), column)


@pytest.mark.parametrize("call", [legal_moves, outcome, lambda board: apply(board, 1)])
def test_a_draughts_board_is_the_wrong_type(call):
    with pytest.raises(TypeError, match=r"four_in_a_row\.Board, not draughts_core\.Board"):
        call(dc.Board())


def test_it_prints_as_a_grid():
    assert str(after("4437")).splitlines() == [
        "| . . . . . . . |",
        "| . . . . . . . |",
        "| . . . . . . . |",
        "| . . . . . . . |",
        "| . . . w . . . |",
        "| . . b b . . w |",
        "+---------------+",
        "  1 2 3 4 5 6 7",
    ]
    assert repr(after("4437")).endswith("/...w.../..bb..w>")


def test_a_board_is_a_value():
    board = after("1234")
    assert {board, after("3412"), copy.deepcopy(board), pickle.loads(pickle.dumps(board))} == {
        board
    }
    assert board != after("2143")
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        board._black = 0


def test_a_pickle_from_a_later_format_is_refused():
    restore, (version, *data) = Board().__reduce__()
    with pytest.raises(dc.DraughtsError, match="format version"):
        restore(version + 1, *data)
