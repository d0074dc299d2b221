"""Any game that with_options accepts runs in the kernel, and plays as the naive rules say."""

import contextlib
import itertools
import json
import random

import naive
import numpy as np
import pytest
from core.test_draws import MATERIALS, play_and_compare, set_up
from core.test_generator import results
from helpers import DATA, board, crowded, each_rule_set, fits_kernel, kernel_bits, needs_kernel

import draughts_core as dc
from draughts_core import ml
from draughts_core._api.backend import engine_for
from draughts_core._api.perft import leaf_counter
from draughts_core._core import reference
from draughts_core.ml._encoding import encoding_of

SIDES = range(4, 15, 2)
CHOICES = {
    "width": [*SIDES, 8, 8, 10],
    "height": [*SIDES, 8, 8, 10],
    "steps": [*dc.Lines, "diagonal"],
    "captures": list(dc.Lines),
    "king_landing": list(dc.Landing),
    "longest_king_run": [None, None, 1, 2, 3, 9],
    "move_limit": [None, 2, 5],
    "repetition_limit": [None, 2, 3],
    "progress": list(dc.Progress),
    "first_king_wins": [False] * 5 + [True],
}
SWITCHES = ["forced_capture", "merge_routes", "giveaway", "flying_kings", "men_capture_backwards"]
SWITCHES += ["mirrored", "men_capture_kings", "crowns_in_passing", "victims_leave_at_once"]
SWITCHES += ["turns_back"]


def drawn_rules(rng):
    """Change a few options, which keeps near the kernel's special cases, or many."""
    while True:
        options = {name: rng.choice(values) for name, values in CHOICES.items()}
        options |= {name: rng.random() < 0.5 for name in SWITCHES}
        options["capture_priority"] = rng.sample(list(dc.Priority), rng.randint(0, 5))
        chosen = rng.sample(list(options), rng.choice([2, 4, 8, len(options)]))
        base = rng.choice(list(dc.RULE_SETS.values()))
        with contextlib.suppress(dc.DraughtsError):
            return base.with_options(**{name: options[name] for name in chosen})


def set_ups(rules, rng):
    played = dc.Board(rules)
    for _ in range(rng.randint(0, 60)):
        played = (
            dc.apply(played, rng.choice(moves)) if (moves := dc.legal_moves(played)) else played
        )
    yield played
    # More pieces than these can have too many routes for the naive rules.
    pieces = crowded(rules, rng).pieces()
    kept = dict(rng.sample(list(pieces.items()), min(len(pieces), 11)))
    for turn in dc.Color:
        yield dc.Board.from_pieces(kept, turn=turn, rules=rules)


def naive_leaves(start):
    return sum(len(naive.results(dc.apply(start, move))) for move in dc.legal_moves(start))


@each_rule_set
def test_the_attributes_state_the_standard_games(rules):
    assert naive.game_of(dc.Board(rules)) == naive.GAMES[rules.name]


@pytest.mark.parametrize("seed", range(60))
def test_drawn_rules_play_as_the_naive_ones(seed):
    rng = random.Random(seed)
    rules = drawn_rules(rng)
    for start in set_ups(rules, rng):
        assert results(start) == naive.results(start), start
        assert dc.legal_moves(start) == reference.legal_moves(start), start
    if len(dc.legal_moves(start)) < 40:
        assert dc.perft(start, 2) == naive_leaves(start), start
    for material in rng.sample(MATERIALS, 2):
        play_and_compare(set_up(rules, material, rng), 0.6, rng, plies=20)


@needs_kernel
@pytest.mark.parametrize("seed", range(60))
def test_drawn_rules_count_alike_on_every_path(seed, monkeypatch):
    rng, counters = random.Random(seed), []
    rules = drawn_rules(rng)
    for bits, hash_mb in (("0", 0), ("256", 0), ("512", 0), ("512", 1)):
        monkeypatch.setenv("DRAUGHTS_CORE_VECTOR", bits)
        counters.append(leaf_counter(rules, hash_mb))
    for start in set_ups(rules, rng):
        for depth in range(1, 9):
            counts = {counter.count(start._state, depth) for counter in counters}
            assert len(counts) == 1, (start, depth)
            if max(counts) < 3000:
                assert counts == {reference.LeafCounter(rules, 0).count(start._state, depth)}, start
            if max(counts) > (3000 if engine_for(rules) else 100):
                break


@pytest.mark.parametrize(
    "table",
    json.loads((DATA / "perft_variants.json").read_bytes()),  # dctl's; each names its source
    ids=lambda table: str(table["options"]),
)
def test_the_published_tables(table):
    start = board(table["fen"], dc.RULE_SETS[table["rules"]].with_options(**table["options"]))
    most = 20_000_000 if fits_kernel(start.rules) else 30_000
    counts = [count for count in table["counts"] if count < most]
    assert [dc.perft(start, depth + 1) for depth in range(len(counts))] == counts


def every_board():
    for width, height, steps in itertools.product(SIDES, SIDES, ["diagonal", "both"]):
        with contextlib.suppress(dc.DraughtsError):
            yield dc.INTERNATIONAL.with_options(
                width=width, height=height, steps=steps, captures="both"
            )


@pytest.mark.skipif(kernel_bits() < 128, reason="needs a kernel with 128-bit integers")
def test_the_kernel_holds_every_board():
    too_long = set()
    for rules in every_board():
        assert engine_for(rules), rules
        assert len(rules.squares) < 90 or encoding_of(rules).native, rules
        if not engine_for(rules.with_options(capture_priority=list(dc.Priority))):
            too_long.add((rules.width, rules.height))
    assert too_long == {(8, 14), (14, 8)}  # a rank has no bit for each of their victims


def test_a_batch_lists_every_action_of_many_kings():
    rules = dc.TURKISH.with_options(width=10, height=10, steps="both")
    kings = [rules.square_at(row, (3 * row + shift) % 10) for row in range(10) for shift in (0, 5)]
    pieces = dict.fromkeys(kings, dc.Piece(dc.Color.WHITE, king=True))
    pieces |= dict.fromkeys([rules.square_at(0, 9)], dc.Piece(dc.Color.BLACK, king=True))
    start = dc.Board.from_pieces(pieces, turn="white", rules=rules)
    masks = ml.Batch.from_boards([start, start]).masks()
    actions = sorted(ml.actions_of(start, move)[0] for move in dc.legal_moves(start))
    assert len(actions) > 400
    assert np.flatnonzero(masks[0]).tolist() == np.flatnonzero(masks[1]).tolist() == actions


def test_a_file_alone_names_the_pieces_on_its_highest_rows_too():
    rules = dc.RUSSIAN.with_options(width=14, height=14)
    with pytest.raises(dc.AmbiguousMoveError):
        dc.apply(board("W:WKc13,Kc11:Bn2", rules), "cd12")
