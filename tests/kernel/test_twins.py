"""The C kernel is held to the Python code."""

import pytest
from attrs import evolve
from helpers import any_board, attempt, board, each_rule_set, needs_kernel, python
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import strategies
from draughts_core._api.perft import leaf_counter
from draughts_core._core import reference as play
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
        (evolve(dc.ENGLISH, movement=Movement(man_steps=DIAGONAL)), "scalar, any rules"),
        (dc.CANADIAN, "scalar, any board"),
        (dc.TURKISH, "scalar, any board"),
        (dc.ENGLISH.with_options(merge_routes=True), "scalar"),
    ],
    ids=repr,
)
def test_each_rule_set_gets_its_code_path(rules, path, monkeypatch):
    monkeypatch.setenv("DRAUGHTS_CORE_VECTOR", "0")
    assert leaf_counter(rules, 0).path == path
