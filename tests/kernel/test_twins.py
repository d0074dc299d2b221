"""The C kernel is held to the Python code."""

import os
import random
import sys
import sysconfig

import pytest
from attrs import evolve
from helpers import (
    after,
    any_board,
    attempt,
    board,
    crowded,
    each_rule_set,
    kernel_bits,
    needs_kernel,
    python,
    skip_if_too_wide,
)
from hypothesis import given
from hypothesis import strategies as st
from invariants import play_text_both_ways, read_fen_both_ways

import draughts_core as dc
from draughts_core import strategies
from draughts_core._api.perft import leaf_counter
from draughts_core._core import reference as play
from draughts_core._core.board import make_board
from draughts_core._core.geometry import DIAGONAL
from draughts_core._core.rules import Movement


@needs_kernel
@given(any_board, any_board)
def test_moves_their_order_boards_and_errors(start, elsewhere):
    legal = play.legal_moves(start)
    assert dc.legal_moves(start) == legal
    assert list(map(str, dc.legal_moves(start))) == list(map(str, legal))
    assert dc.outcome(start) == play.outcome(start)
    moves = [*legal, *play.legal_moves(elsewhere)]
    for move in (*moves, *map(str, moves), None, "x"):
        assert attempt(dc.apply, start, move) == attempt(play.apply, start, move)


@needs_kernel
@each_rule_set
@given(data=st.data())
def test_counts(rules, data):
    start = data.draw(strategies.boards(rules=rules))
    depth = 4 if len(dc.legal_moves(start)) < 4 else 2
    assert dc.perft(start, depth) == play.LeafCounter(rules, 0).count(start._state, depth)


@needs_kernel
@pytest.mark.parametrize(
    ("rules", "fen", "least"),
    [
        (dc.ENGLISH, "B:W6,7,8,14,15,16,22,23,24:BK1,K2,K3,K4,K12,K20,K28,K25,K17,K9", 10),
        (dc.RUSSIAN, "W:WKa1,Kc1,Ke1,Kg1:Bb2,d2,f2,b4,d4,f4,b6,d6,f6", 64),
        (dc.INTERNATIONAL, "W:WK6,K36,K47,K49:B7,8,9,10,17,18,19,20,27,28,29,30,37,38,39,40", 320),
        (dc.ENGLISH, "B:WK17-32:BK1-16", 0),
        (dc.INTERNATIONAL, "B:W:BK1-49", 1),
    ],
)
def test_the_fullest_boards_and_the_longest_lists(rules, fen, least):
    start = board(fen, rules.with_options(merge_routes=False))
    legal = play.legal_moves(start)
    assert len(legal) >= least
    assert dc.legal_moves(start) == legal
    assert dc.perft(start, 3) == play.LeafCounter(start.rules, 0).count(start._state, 3)


def mistyped(text, rng):
    """Half the time, drop, add or change a few characters."""
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        at, junk = rng.randint(0, len(text)), rng.choice([*"0129,:-xKkWBaj. \0", "", "10", "é"])
        text = text[:at] + junk + text[at + rng.randint(0, 2) :]
    return text


@needs_kernel
@each_rule_set
def test_text_gives_the_same_answer_and_the_same_error(rules):
    rng, notation = random.Random(1), rules._notation_in(not rules._algebraic)
    for _ in range(150):
        start = crowded(rules, rng)
        ranges = f"W:W{rng.randint(1, 40)}-{rng.randint(9, 50)}:BK{rng.randint(1, 8)}-9"
        turn, white, black = start.fen().split(":")
        for fen in (start.fen(), f"{turn}:{black}:{white}", f"{turn}:W:{black}", ranges):
            read_fen_both_ways(mistyped(fen, rng), rules)
        legal = attempt(dc.legal_moves, start)
        for move in rng.choices(legal, k=3) if legal and isinstance(legal[0], dc.Move) else ():
            path = rng.choice([move.path, (move.origin, move.destination), move.path[:2]])
            text = rng.choice([rules._notation, notation]).write(path, capture=rng.random() < 0.5)
            play_text_both_ways(start, mistyped(text, rng))
            play_text_both_ways(start, text[0] + text[-2:])


def test_one_state_has_the_moves_of_each_rule_set():
    forwards = board("B:W10:B14")
    backwards = make_board(dc.ENGLISH.with_options(men_capture_backwards=True), forwards._state)
    assert list(map(str, dc.legal_moves(forwards))) == ["14-17", "14-18"]
    assert list(map(str, dc.legal_moves(backwards))) == ["14x7"]


@pytest.mark.parametrize("captured", [[16], [15, 16]])
def test_a_capture_must_name_its_own_victims(captured):
    with pytest.raises(dc.IllegalMoveError):
        dc.apply(board("B:W15:B11"), dc.Move([11, 18], captured))


def test_king_runs_are_part_of_a_position():
    start = board("W:WK47,50:BK3,1", dc.FRISIAN.with_options(repetition_limit=2))
    again = after(start, "47-41 3-9 41-47 9-3")
    assert again.pieces() == start.pieces()
    assert dc.outcome(again) is None
    assert again.flipped().position != start.flipped().position
    assert again.flipped().flipped() == again


@needs_kernel
@each_rule_set
def test_valid_calls_never_fall_back(rules):
    """A kernel that left every call to Python would pass all the comparisons."""
    skip_if_too_wide(rules)
    start, entered = dc.Board(rules), set()
    move, turn = dc.legal_moves(start)[0], start.turn
    forms = [move, move.path, str(move)]
    if not sysconfig.get_config_var("Py_GIL_DISABLED"):  # where another thread may change a list
        forms.append(list(move.path))
    sys.setprofile(lambda frame, event, _: event == "call" and entered.add(frame.f_code.co_name))
    try:
        for given_as in forms:
            later = dc.apply(start, given_as)
            dc.legal_moves(later), dc.outcome(later)
        start.fen(), start.bitboards(), start.key(), start.flipped(), hash(start.position)
        dc.Board.from_pieces(start.pieces(), turn=turn, rules=rules)
        dc.Board.from_fen(start.fen(), rules=rules)
    finally:
        sys.setprofile(None)
    assert entered == {"_from_pieces"}


@needs_kernel
def test_a_rule_that_c_does_not_know_is_not_ignored(monkeypatch):
    from draughts_core._kernel import description

    assert description.make_engine(dc.ENGLISH) is not None
    fields = description._movement(dc.ENGLISH) | {"huffing": True}
    monkeypatch.setattr(description, "_movement", lambda rules: fields)
    assert description.make_engine(dc.ENGLISH) is None


@needs_kernel
@pytest.mark.skipif(not os.environ.get("DRAUGHTS_CORE_COMPILER"), reason="is about clang-cl")
def test_a_windows_wheel_has_the_whole_kernel():
    assert kernel_bits() == 128


def test_the_environment_picks_the_back_end():
    ask = "import draughts_core as dc; print(dc.backend())"
    unbuilt = "import sys; sys.modules['draughts_core._kernel._native'] = None; " + ask
    assert python(ask, DRAUGHTS_CORE_BACKEND="python").stdout == "python\n"
    assert python(unbuilt, DRAUGHTS_CORE_BACKEND="").stdout == "python\n"
    assert "the C kernel is not built" in python(unbuilt, DRAUGHTS_CORE_BACKEND="c").stderr
    assert "must be 'c' or 'python'" in python(ask, DRAUGHTS_CORE_BACKEND="rust").stderr


@needs_kernel
@given(any_board)
def test_what_a_board_says_of_itself(start):
    from draughts_core._kernel.native import REPLACED

    assert start.fen() == REPLACED["fen"](start)
    assert list(start.pieces().items()) == list(REPLACED["pieces"](start).items())
    for name in ("bitboards", "key", "flipped"):
        assert getattr(start, name)() == REPLACED[name](start)
    assert start.position == REPLACED["position"].fget(start)
    assert hash(start.position) == dc.Position.__hash__(start.position)


@needs_kernel
@pytest.mark.parametrize(
    ("rules", "path"),
    [
        (dc.ENGLISH, "scalar"),
        (dc.ENGLISH.with_options(move_limit=9), "scalar"),
        (dc.INTERNATIONAL, "scalar"),
        (dc.RUSSIAN, "scalar"),
        (dc.ANTIDRAUGHTS, "scalar"),
        (dc.FRISIAN, "scalar"),
        (evolve(dc.ENGLISH, movement=Movement(man_steps=DIAGONAL)), "scalar, any board"),
        (dc.FRISIAN.with_options(width=12, height=12), "scalar, any board"),
        (dc.TURKISH, "scalar"),
        (dc.ENGLISH.with_options(merge_routes=True), "scalar"),
    ],
    ids=repr,
)
def test_each_rule_set_gets_its_code_path(rules, path, monkeypatch):
    skip_if_too_wide(rules)
    monkeypatch.setenv("DRAUGHTS_CORE_VECTOR", "0")
    assert leaf_counter(rules, 0).path == path
