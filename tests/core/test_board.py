import copy
import json
import pickle

import pytest
from helpers import after, any_board, board
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc

SHUFFLED = after(board("B:WK32:BK1"), "1-5 32-28 5-1 28-32")
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner),
    max_leaves=4,
)


@given(any_board)
def test_round_trips(start):
    assert board(start.fen(), start.rules).position == start.position
    assert dc.Board.from_dict(json.loads(json.dumps(start.to_dict()))) == start
    for value in (start, start.position, start.rules, dc.outcome(start), *dc.legal_moves(start)):
        for twin in (pickle.loads(pickle.dumps(value)), copy.deepcopy(value), copy.copy(value)):
            assert (twin, hash(twin), repr(twin)) == (value, hash(value), repr(value))


def test_equality_covers_history_and_the_position_does_not():
    fresh = board(SHUFFLED.fen())
    assert fresh != SHUFFLED
    assert len({fresh.position, SHUFFLED.position}) == 1
    assert fresh.position != board(fresh.fen(), dc.POOL).position


def test_a_very_long_game_can_be_pickled():
    old = after(SHUFFLED, "1-5 32-28 5-1 28-32 " * 400)
    assert pickle.loads(pickle.dumps(old)).repetitions == 402


def test_values_are_frozen():
    for value, name in ((SHUFFLED, "quiet_plies"), (dc.Move([1, 5]), "path"), (dc.POOL, "name")):
        with pytest.raises(AttributeError):
            setattr(value, name, 0)


def test_pieces():
    start = board("B:W21,K30:B1")
    assert start.piece_at(30) == dc.Piece(dc.Color.WHITE, king=True)
    assert start.piece_at(2) is None
    assert list(start.pieces()) == [1, 21, 30]
    with pytest.raises(dc.DraughtsError, match="from 1 to 32, not 33"):
        start.piece_at(33)
    with pytest.raises(dc.NotationError, match="no square 'a2'"):
        dc.RUSSIAN.parse_square("a2")


def test_text_forms():
    start = board("B:W21,K30:B1,K9")
    assert repr(start) == "<Board B:W21,K30:B1,K9>"
    assert str(start).splitlines()[1:4] == [
        "|   b   .   .   . |     1   2   3   4",
        "| .   .   .   .   |   5   6   7   8",
        "|   B   .   .   . |     9  10  11  12",
    ]
    assert repr(dc.POOL.with_options(move_limit=None)) == "POOL.with_options(move_limit=None)"
    assert board("W:W29:BK4", dc.RUSSIAN).fen() == "W:Wa1:BKh8"


@pytest.mark.parametrize(
    "fen", ["b:w21,k30:b1,2,3", " B : W 21, K30 : B1\u20133 .", "B:B03,02,01:WK30,21,"]
)
def test_a_fen_as_people_type_it(fen):
    assert board(fen).fen() == "B:W21,K30:B1,2,3"


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("", "side to move"),
        ("W:Wa1:Bc3", "are those the rules"),
        ("B:W21", "no list for Black"),
        ("B:W21 22:B1", "'21 22' is not a square"),
        ("B:W24-21:B1", "runs backwards"),
        ("B:W0:B1", "no square '0'"),
        ("B:W" + "9" * 5000 + ":B1", "no square"),
        ("B:W\x1b[31m:B1", r"\\x1b"),
    ],
    ids=range(8),
)
def test_a_bad_fen_names_its_fault(fen, cause):
    with pytest.raises(dc.FenError, match=cause):
        board(fen)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"rules": "chess"}, "not a rule set"),
        ({"options": {"move_limit": "x"}}, "move_limit"),
        ({"history": ["B:WK4:BK1"]}, "no king's step"),
        ({"quiet_plies": -1}, "quiet_plies"),
        ({"endgame_plies": {"x": 1}}, "not an endgame"),
        ({"extra": 1}, "'extra' is unknown"),
    ],
)
def test_damaged_saved_state_names_its_fault(change, cause):
    with pytest.raises(dc.DraughtsError, match=cause):
        dc.Board.from_dict(SHUFFLED.to_dict() | change)


@given(st.sampled_from(list(SHUFFLED.to_dict())), JSON)
def test_any_saved_value_is_refused_or_kept_whole(key, value):
    data = SHUFFLED.to_dict() | {key: value}
    try:
        restored = dc.Board.from_dict(data)
    except dc.DraughtsError as error:
        assert "saved board" in str(error)
    else:
        assert restored.to_dict() == data


@pytest.mark.parametrize(
    "call",
    [
        lambda: dc.Board("english"),
        lambda: dc.Board.from_fen(b"B:W21:B1"),
        lambda: dc.Board.from_dict([]),
        lambda: dc.Board().piece_at(True),
        lambda: dc.legal_moves("B:W21:B1"),
        lambda: dc.legal_moves(),
        lambda: dc.apply(dc.Board(), 1115),
        lambda: dc.apply(None, "11-15"),
        lambda: dc.outcome(None),
        lambda: dc.format_move(dc.Board(), "11-15"),
        lambda: dc.next_squares(dc.Board(), ["11"]),
        lambda: dc.ENGLISH.with_options(move_limit="40"),
        lambda: dc.ENGLISH.with_options(flying_kings="yes"),
        lambda: dc.ENGLISH.with_options(flying_men=True),
    ],
)
def test_a_wrong_type_is_a_type_error(call):
    with pytest.raises(TypeError):
        call()


def test_house_rules_that_make_no_sense_are_refused():
    with pytest.raises(dc.DraughtsError, match="makes no sense in International"):
        dc.INTERNATIONAL.with_options(forced_capture=False)
    with pytest.raises(dc.DraughtsError, match="repetition_limit must be from 2"):
        dc.ENGLISH.with_options(repetition_limit=1)


def test_a_square_may_be_given_by_its_name():
    start = dc.Board(dc.RUSSIAN)
    assert start.piece_at("c3") == start.piece_at("22") == dc.Piece(dc.Color.WHITE)
    assert start.piece_at("d4") is None
    with pytest.raises(dc.NotationError, match="no square 'c4'"):
        start.piece_at("c4")


def test_a_passed_turn_keeps_the_pieces_and_drops_the_past():
    passed = SHUFFLED.passed()
    assert passed == dc.Board.from_pieces(SHUFFLED.pieces(), turn=SHUFFLED.turn.opponent)
    assert passed.passed().position == SHUFFLED.position


def test_the_unicode_diagram_has_a_symbol_for_each_letter():
    start = board("W:W21,K22:B1,K2")
    rows, caption = str(start).rsplit("\n", 1)
    assert start.unicode() == rows.translate(str.maketrans("wWbB", "⛀⛁⛂⛃")) + "\n" + caption


def test_the_turn_may_be_given_by_its_value():
    pieces = dc.Board().pieces()
    assert dc.Board.from_pieces(pieces, turn="white").turn is dc.Color.WHITE
    with pytest.raises(dc.DraughtsError, match="not a valid Color"):
        dc.Board.from_pieces(pieces, turn="green")
