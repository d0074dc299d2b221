import functools
import json
import pickle
import random
from array import array
from collections import Counter

import pytest
from helpers import DATA, board, fits_kernel, needs_kernel
from hypothesis import given, settings
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import Color, coach, endgames
from draughts_core._api.backend import index_in_tables
from draughts_core._core.board import make_board
from draughts_core.endgames import Verdict
from draughts_core.endgames._index import (
    balances,
    either_way,
    entries,
    index_of,
    name_of,
    needed_by,
    positions,
)
from draughts_core.endgames._solver import solve, solve_in_python

KNOWN = json.loads((DATA / "endgames.json").read_bytes())
IN_C = dc.backend() == "c"
SOLVABLE = [rules for rules in dc.RULE_SETS.values() if rules not in (dc.FRISIAN, dc.FRYSK)]
SOLVABLE += [
    dc.ENGLISH.with_options(giveaway=True),
    dc.ENGLISH.with_options(forced_capture=False, men_capture_backwards=True),
    dc.BREAKTHROUGH.with_options(giveaway=True),
]


def test_the_known_english_figures(tables):
    rows = {f"{row['mover']}v{row['other']}": row for row in KNOWN["english"]}
    materials = [m for n in (2, 3) for each in balances(dc.ENGLISH, n) for m in either_way(each)]
    assert len(materials) == 16
    for material in materials:
        states = filter(None, positions(dc.ENGLISH, material))
        boards = (make_board(dc.ENGLISH, state) for state in states)
        verdicts = Counter(tables.probe(each, draw_rules=False) for each in boards)
        row, winners = rows[name_of(material)], (Color.BLACK, None, Color.WHITE)
        assert [sum(n for v, n in verdicts.items() if v.winner is w) for w in winners] == row["wdl"]
        assert max(v.plies for v in verdicts if v.winner is Color.BLACK) == row["longest_win"]


def test_the_known_international_longest_wins(tmp_path):
    tables = endgames.build(tmp_path, rules=dc.INTERNATIONAL, pieces=3 if IN_C else 2)
    checked = 0
    for row in KNOWN["international_longest_wins"]:
        start = board(row["fen"], dc.INTERNATIONAL)
        if verdict := tables.probe(start, draw_rules=False):
            material, _ = index_of(start.rules, start._state)
            values = tables._classical.table_of[material].values(material)
            assert verdict == Verdict(Color.WHITE, row["plies"])
            assert max(value for value in values if value % 2 == 0) == row["plies"] + 1
            checked += 1
    assert checked == (16 if IN_C else 4)


@st.composite
def endings(draw, rules, most):
    squares = draw(st.lists(st.sampled_from(rules.squares), min_size=1, max_size=most, unique=True))
    pieces = {}
    for square in squares:
        color, row = draw(st.sampled_from(Color)), rules.locate(square)[0]
        is_far = row == (rules.height - 1 if color is Color.BLACK else 0)
        pieces[square] = dc.Piece(color, is_far or draw(st.booleans()))
    return dc.Board.from_pieces(pieces, turn=draw(st.sampled_from(Color)), rules=rules)


def follows_from_the_next(tables, start):
    probe = functools.partial(tables.probe, draw_rules=False)
    verdicts = {move: probe(dc.apply(start, move)) for move in dc.legal_moves(start)}
    wins = [v.plies + 1 for v in verdicts.values() if v.winner is start.turn]
    if not verdicts:
        expected = Verdict(dc.outcome(start).winner, 0)
    elif wins:
        expected = Verdict(start.turn, min(wins))
    elif Verdict(None, None) in verdicts.values():
        expected = Verdict(None, None)
    else:
        expected = Verdict(start.turn.opponent, max(v.plies + 1 for v in verdicts.values()))
    assert probe(start) == expected
    assert bool(tables.best_moves(start, draw_rules=False)) == bool(verdicts)
    assert probe(start.flipped()).plies == expected.plies


@pytest.mark.parametrize("rules", SOLVABLE, ids=repr)
@pytest.mark.mostly_slow
def test_each_verdict_follows_from_those_one_move_on(rules, tmp_path):
    is_small = len(rules.squares) <= 50
    tables = endgames.build(tmp_path, rules=rules, pieces=3 if IN_C and is_small else 2)

    @settings(max_examples=60)
    @given(endings(rules, tables.pieces))
    def check(start):
        follows_from_the_next(tables, start)
        if fits_kernel(rules) and len(start.pieces()) > 1:
            assert index_in_tables(start) == index_of(rules, start._state)

    check()


@needs_kernel
@pytest.mark.parametrize("rules", SOLVABLE, ids=repr)
@pytest.mark.mostly_slow
def test_the_two_solvers_agree(rules, tmp_path):
    is_small = len(rules.squares) == 32
    tables = endgames.build(tmp_path, rules=rules, pieces=2 + is_small)
    for balance in balances(rules, 2) + (balances(rules, 3)[-1:] if is_small else []):
        solved = {m: tables._classical.table_of[m].values(m) for m in needed_by(rules, balance)}
        assert_solved_alike(rules, balance, solved)


def assert_solved_alike(rules, balance, solved):
    results = []
    for solver in (solve, solve_in_python):
        results.append([array("H", [0]) * entries(rules, m) for m in either_way(balance)])
        list(solver(rules, balance, solved, results[-1]))
    assert results[0] == results[1]


@needs_kernel
@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        dc.INTERNATIONAL.with_options(width=6, height=6),
        dc.POOL.with_options(width=6, height=6, forced_capture=False),
        dc.ENGLISH.with_options(width=6, height=6, giveaway=True),
        dc.RUSSIAN.with_options(width=6, height=6),
        dc.TURKISH.with_options(width=4, height=4),
    ],
    ids=repr,
)
def test_the_two_solvers_agree_on_long_captures(rules, tmp_path):
    table_of = endgames.build(tmp_path, rules=rules, pieces=4)._classical.table_of
    for balance in ((1, 1), (1, 1)), ((1, 2), (1, 0)):
        solved = {m: table_of[m].values(m) for m in needed_by(rules, balance)}
        assert_solved_alike(rules, balance, solved)


@pytest.mark.slow
def test_what_the_tables_do_not_hold(tables, tmp_path):
    assert (tables.probe(dc.Board()), tables.best_moves(dc.Board())) == (None, ())
    relaxed = dc.ENGLISH.with_options(move_limit=None, first_player=Color.WHITE)
    assert str(tables.probe(board("B:WK32:BK1,K2", relaxed))) == "Black wins in 33 plies"
    for rules in (dc.POOL, dc.FRISIAN, dc.ENGLISH.with_options(flying_kings=True)):
        with pytest.raises(endgames.TableError, match="are for ENGLISH, not"):
            tables.probe(board("B:WK32:BK1", rules))
    with pytest.raises(dc.DraughtsError, match="depend on how often a king has moved"):
        endgames.build(tmp_path, rules=dc.FRISIAN, pieces=2)


def test_tables_and_verdicts_pickle(tables):
    start = board("B:WK32:BK1,K2")
    copied, verdict = pickle.loads(data := pickle.dumps((tables, tables.probe(start))))
    assert copied.probe(start) == verdict
    assert b"endgames._" not in data


def test_the_coach_plays_endings_perfectly(tables):
    game, rng = dc.LiveGame(board("B:WK32:BK1,K2")), random.Random(1)
    assert "in 17 moves" in coach.hint(game.board, tables=tables).reason
    found = coach.analyse(game.board, depth=2, tables=tables)
    assert (len(found.line), found.score > 1000) == (33, True)
    while not game.outcome():
        game = game.play(coach.choose(game.board, level=coach.Level.EASY, rng=rng, tables=tables))
    assert (len(game.moves), game.outcome().winner) == (33, Color.BLACK)
    assert "Black can force a win in" in coach.hint(game.undo().undo().board, tables=tables).reason
    assert "holds the draw" in coach.hint(board("B:WK32:BK1"), tables=tables).reason


@needs_kernel
def test_the_two_solvers_agree_on_instant_draws(tmp_path):
    rules = dc.TURKISH.with_options(width=4, height=4)
    built = endgames.build(tmp_path, rules=rules, pieces=3)._with_draws
    for balance in balances(rules, 2) + balances(rules, 3):
        solved = {m: built.table_of[m].values(m) for m in needed_by(rules, balance)}
        values = [array("H", [9]) * entries(rules, m) for m in either_way(balance)]
        list(solve_in_python(rules, balance, solved, values, with_draws=True))
        assert list(map(list, values)) == [
            list(built.table_of[m].values(m)) for m in either_way(balance)
        ]
