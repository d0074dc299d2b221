"""The learnt weights: their files, their reader, and the script that makes them."""

import random
import runpy
import zlib
from array import array

import numpy as np
import pytest
from helpers import ROOT, needs_kernel, python

import draughts_core as dc
from draughts_core._api.backend import engine_for
from draughts_core._core.board import state_of
from draughts_core.coach._evaluation import Evaluation, general_weights, layout_of
from draughts_core.coach._weights import evaluation_for, read_weights, write_weights

FOLDER = ROOT / "src" / "draughts_core" / "coach" / "weights"
LEARNT = ["brazilian", "english", "international", "italian", "pool", "russian"]
TINY = dc.ENGLISH.with_options(width=4, height=6)


def test_six_rule_sets_are_learnt_in_under_a_megabyte():
    assert sorted(file.stem for file in FOLDER.iterdir()) == LEARNT
    assert sum(file.stat().st_size for file in FOLDER.iterdir()) < 1_000_000


@pytest.mark.parametrize("name", LEARNT)
def test_a_man_is_worth_about_a_hundred(name):
    start = dc.Board(dc.RULE_SETS[name])
    gains = []
    for square, piece in start.pieces().items():
        if piece.color is not start.turn:
            rest = {n: each for n, each in start.pieces().items() if n != square}
            fewer = dc.Board.from_pieces(rest, turn=start.turn, rules=start.rules)
            gains.append(evaluation_for(start.rules).score(state_of(fewer), 0))
    assert 50 < sum(gains) / len(gains) < 150


def test_house_rules_keep_the_weights_unless_they_change_the_play():
    assert (
        evaluation_for(dc.ENGLISH.with_options(move_limit=9)).weights
        == evaluation_for(dc.ENGLISH).weights
    )
    for rules in (dc.ENGLISH.with_options(giveaway=True), TINY, dc.CZECH):
        assert evaluation_for(rules).weights == general_weights(rules)


def test_they_are_read_on_first_use():
    code = "import draughts_core.coach._weights as w; print(w.evaluation_for.cache_info().currsize)"
    assert python(code).stdout.strip() == "0"


def any_weights(rules, most):
    rng = random.Random(1)
    return array("h", [rng.randint(-most - 1, most) for _ in range(2 * layout_of(rules).size)])


def test_a_file_comes_back_whole_or_is_refused():
    weights, rng = any_weights(TINY, 32767), random.Random(2)
    data = write_weights(weights, TINY, "a test")
    assert read_weights(data, TINY) == weights
    header = data[: data.index(b"}\n") + 2]
    damaged = [b"", data[:-1], data + b"x", data[1:], header + zlib.compress(bytes(10**7))]
    for at in rng.sample(range(len(header) + 2, len(data) - 8), 20):
        damaged.append(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])
    for each in damaged:
        with pytest.raises(dc.DraughtsError, match="file of weights for english is damaged"):
            read_weights(each, TINY)
    with pytest.raises(dc.DraughtsError, match="other rules"):
        read_weights(data, dc.ENGLISH)
    with pytest.raises(dc.DraughtsError, match="a newer release may read it"):
        read_weights(data.replace(b'"version": 1', b'"version": 2'), TINY)


@needs_kernel
def test_the_kernel_refuses_weights_that_do_not_fit_and_survives_wild_ones():
    from draughts_core._kernel._native import Searcher

    weights = any_weights(TINY, 32767)
    found = Evaluation(TINY, weights).searcher.search(
        dc.Board(TINY), (), (0,), (), 9, 5000, 9, 0, 0, None
    )
    assert found[1] > 1
    regions = bytes(n for _, ranks in layout_of(TINY).regions for n in (len(ranks), *ranks))
    sound = {
        "cells": bytes(24),
        "regions": regions,
        "weights": weights.tobytes(),
        "start_pieces": 8,
    }
    flags = dict.fromkeys(("chases", "trades", "men_can_return"), False)
    Searcher(engine_for(TINY), **sound, **flags)
    for change in (
        {"cells": bytes(23)},
        {"weights": sound["weights"][:-4]},
        {"weights": b""},
        {"regions": regions[:-1]},
        {"regions": regions[:-1] + b"\xff"},
        {"regions": bytes(200)},
        {"start_pieces": 0},
    ):
        with pytest.raises(ValueError, match="do not fit"):
            Searcher(engine_for(TINY), **sound | change, **flags)


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "tools" / "learn_weights.py"))


@pytest.mark.parametrize("rules", [dc.RUSSIAN, dc.ITALIAN, dc.TURKISH, TINY], ids=repr)
def test_the_script_sees_the_features_that_the_search_does(rules, script):
    rng, board = random.Random(1), dc.Board(rules)
    views = Evaluation(rules, any_weights(rules, 1))._views
    while moves := dc.legal_moves(board) if not dc.outcome(board) else ():
        board = dc.apply(board, rng.choice(moves))
        own, enemy, kings, side, _ = state_of(board)
        row = np.zeros((1, len(rules.squares)), np.uint8)
        for square, piece in board.pieces().items():
            row[0, -square if side else square - 1] = (
                1 + 2 * (piece.color is not board.turn) + piece.king
            )
        numbers = script["features"](rules, row)[1]
        assert sorted(numbers) == sorted(views[side].features(own, enemy, kings))
        if (own | enemy).bit_count() % 2 == 0:  # the opposition is then the same in both views
            theirs = views[1 - side].features(enemy, own, kings)
            assert sorted(script["twins_of"](rules)[numbers]) == sorted(theirs)


@needs_kernel
@pytest.mark.slow
def test_the_script_learns_any_rule_set_and_one_seed_gives_one_result(script):
    small = dc.CZECH.with_options(width=6, height=6)
    *_, first = script["learn"](small, 300, 100, 1)
    *_, second = script["learn"](small, 300, 100, 1)
    assert first == second
    assert sum(map(bool, first)) > 3000
