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
STORED = ROOT / "tests" / "data" / "stored" / "weights-v1"
TINY = dc.ENGLISH.with_options(width=4, height=6)
MIDDLE_GAME = (
    "W:W25,28,32,33,35,37,38,39,40,42,43,45,46,47,48,49,50"
    ":B1,3,5,6,8,9,11,12,13,14,15,16,19,20,21,23,24,27"
)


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


@pytest.mark.parametrize(
    ("rules", "checksum", "fen", "score"),
    [
        (dc.ENGLISH, -33659089, "B:WK6,21,22,26,28:B3,5,13,19,K20", 27),
        (dc.INTERNATIONAL, -4177526504, MIDDLE_GAME, 20),
    ],
    ids=["english", "international"],
)
def test_a_file_of_version_1_opens_and_scores_as_it_did(rules, checksum, fen, score):
    weights = read_weights((STORED / f"{rules.name}.weights").read_bytes(), rules)
    assert sum(number * weight for number, weight in enumerate(weights)) == checksum
    board = dc.Board.from_fen(fen, rules=rules)
    assert Evaluation(rules, weights).score(state_of(board), 0) == score


@pytest.mark.parametrize("kings", [3, 4])
def test_a_spare_english_king_is_a_clear_lead(kings):
    white, black = [15, 18, 19, 22, 23][: kings + 1], [1, 5, 6, 2][:kings]
    fen = "B:W{}:B{}".format(*(",".join(f"K{n}" for n in side) for side in (white, black)))
    assert evaluation_for(dc.ENGLISH).score(state_of(dc.Board.from_fen(fen)), 0) < -60


def any_weights(rules, most):
    rng, layout = random.Random(1), layout_of(rules)
    count = 2 * layout.size + layout.network_size
    return array("h", [rng.randint(-most - 1, most) for _ in range(count)])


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
        read_weights(data.replace(b'"version": 2', b'"version": 3'), TINY)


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
def test_the_script_judges_as_the_search_does(rules, script):
    rng, board = np.random.default_rng(1), dc.Board(rules)
    model = script["Model"](rules, rng.integers(-20, 20, (2, layout_of(rules).size)) / 100, rng)
    model.network[2] *= 10
    evaluation = Evaluation(rules, model.in_points(0.01))
    model.take_network(np.array(evaluation.weights[model.pairs.size :]), 0.01)
    views, twins = evaluation._views, script["twins_of"](rules)
    evaluation._chases = False  # this term is not learnt
    while not dc.outcome(board):
        moves = dc.legal_moves(board)
        board = dc.apply(board, moves[rng.integers(len(moves))])
        own, enemy, kings, side, _ = state = state_of(board)
        row = np.zeros((1, len(rules.squares)), np.uint8)
        for square, piece in board.pieces().items():
            row[0, -square if side else square - 1] = (
                1 + 2 * (piece.color is not board.turn) + piece.king
            )
        assert evaluation.score(state, 0) == pytest.approx(100 * model.judge(row)[0][0], abs=2)
        if (own | enemy).bit_count() % 2 == 0:  # the opposition is then the same in both views
            ours = views[side].features(own, enemy, kings)
            assert sorted(twins[ours]) == sorted(views[1 - side].features(enemy, own, kings))


def test_the_scripts_gradients_are_those_of_its_loss(script):
    rng = np.random.default_rng(1)
    model = script["Model"](TINY, np.zeros((2, layout_of(TINY).size)), rng)
    squares = (rng.integers(1, 5, (50, 12)) * (rng.random((50, 12)) < 0.5)).astype(np.uint8)
    targets = rng.random(50).astype(np.float32)

    def loss():
        logits = model.judge(squares)[0].astype(float)
        return np.sum(np.logaddexp(0, logits) - targets * logits)

    gradients = model.judge(squares, targets)[1]
    for weights, gradient in zip([model.pairs, *model.network], gradients, strict=True):
        step = 0.001 * rng.choice([0, 1], weights.shape) * np.sign(gradient)
        weights += step
        above = loss()
        weights -= 2 * step
        assert above - loss() == pytest.approx(2 * np.sum(gradient * step), rel=0.02)
        weights += step


@needs_kernel
@pytest.mark.slow
def test_the_script_learns_any_rule_set_and_one_seed_gives_one_result(script):
    small = dc.CZECH.with_options(width=6, height=6)
    *_, first = script["learn"](small, 300, 100, 1)
    *_, second = script["learn"](small, 300, 100, 1)
    assert first == second
    assert sum(map(bool, first)) > 3000
