"""The check of move lists."""

import functools
import pickle
from unittest.mock import Mock

import pytest
from bench.planted import (
    FAULTS,
    Plain,
    after,
    check_boards,
    paths,
    playing,
    sampled,
)
from helpers import board, needs_kernel

import draughts_core as dc
from draughts_core import bench
from draughts_core.bench import _drivers
from draughts_core.bench._check_moves import check_lists
from draughts_core.bench._conventions import Convention
from draughts_core.bench._drivers import Deadline, FunctionDriver


@needs_kernel
@pytest.mark.parametrize(
    ("game", "changes", "from_start"),
    [
        *(sampled(game, [], False, slow=game != "frisian") for game in FAULTS),
        sampled("english", [], True, slow=True),
        sampled("english", ["merged routes"], False, slow=True),
        sampled("russian", ["every landing square"], False, slow=True),
    ],
)
def test_a_right_generator_passes(game, changes, from_start):
    assert Plain(game, *changes).faults(from_start) == ()


def test_a_fault_is_shrunk_and_holds_the_moves():
    small = dc.ENGLISH.with_options(width=4, height=6)
    (fault,) = bench.check_moves(playing(small.with_options(forced_capture=False)), rules=small)
    assert len(fault.board.pieces()) == 2
    assert (fault.missing, fault.played, fault.misplayed) == ((), (), ())
    assert all(not dc.is_legal(fault.board, path) for path in fault.extra) and fault.extra
    assert f"Seen in {fault.positions} positions" in str(fault)
    assert pickle.loads(pickle.dumps(fault)) == fault


@needs_kernel
def test_a_fault_from_the_start_comes_with_its_game():
    def generator(played):
        return [path for path in paths(after(played)[0]) if path != (26, 31)]

    (fault,) = bench.check_moves(generator, from_start=True)
    assert functools.reduce(dc.apply, fault.played, dc.Board()) == fault.board
    assert [move.path for move in fault.missing] == [(26, 31)]


@pytest.mark.parametrize(("generator", "asked"), [(paths, 100), (lambda b: [], 80)])
def test_time_is_kept_back_only_to_shrink_a_fault(generator, asked, monkeypatch):
    questions = []
    monkeypatch.setattr(_drivers, "time", Mock(monotonic=questions.__len__))
    driver = FunctionDriver(lambda b: questions.append(b) or generator(b), Deadline(100))
    checked = check_lists(driver, dc.ENGLISH, list(Convention))
    assert (checked.is_cut_short, len(checked.answers)) == (True, asked)


def test_a_wrong_position_says_which_is_whose():
    (fault,) = check_boards(lambda b: {"18x27": "W:W:BK27"}, board("B:W23:B18")).faults
    assert "After 18x27 the generator gives W:W:BK27; the right position is W:W:B27" in str(fault)


@needs_kernel
def test_each_exception_is_a_fault_with_its_file_and_line():
    def crashing(position):
        if position.piece_at(5) and position.piece_at(5).king:
            raise KeyError(5)
        if position.piece_at(28) and position.piece_at(28).king:
            raise KeyError(28)
        return paths(position)

    first = crashing.__code__.co_firstlineno
    faults = bench.check_moves(crashing)
    assert {fault.cause for fault in faults} == {
        f"it raises KeyError: {square} (test_check_moves.py, line {first + line}, in crashing)"
        for square, line in ((5, 2), (28, 4))
    }
    assert [len(fault.board.pieces()) for fault in faults] == [2, 2]


@needs_kernel
def test_merge_routes_as_a_house_rule_is_required():
    merging = dc.ENGLISH.with_options(merge_routes=True)
    (fault,) = bench.check_moves(playing(dc.ENGLISH), rules=merging)
    assert fault.cause.endswith("as with merge_routes=False")


def test_bad_arguments():
    with pytest.raises(TypeError, match="generator must be a function"):
        bench.check_moves("my:moves")
    with pytest.raises(TypeError, match="rules"):
        bench.check_moves(paths, rules="english")
