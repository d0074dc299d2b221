"""The promise to stored data, for what was played under the draw rules of release 1.1."""

import itertools
import json
import pickle
import shutil

import pytest
from helpers import DATA, board, needs_kernel

import draughts_core as dc
from draughts_core import LiveGame, Outcome, endgames, pdn
from draughts_core._core.board import make_board
from draughts_core.endgames import _solver
from draughts_core.endgames._index import balances, either_way, positions

STORED = DATA / "stored"
ROWS = json.loads((STORED / "former-draws-v2.json").read_bytes())
GAMES, BOARDS, BATCH = pickle.loads((STORED / "former-draws-v2.pickle").read_bytes())
LIMIT = Outcome("endgame-limit")
TINY = dc.TURKISH.with_options(width=4, height=4)


@pytest.mark.parametrize(("row", "pickled"), list(zip(ROWS, GAMES, strict=True)))
def test_a_game_keeps_its_moves_and_its_end(row, pickled):
    game = LiveGame.from_dict(row["game"])
    assert game == pickled == LiveGame.from_dict(game.to_dict())
    assert [list(move.path) for move in game.moves] == row["game"]["moves"]
    assert game.board.key() == row["key"]
    if row["outcome"]:
        assert game.outcome().to_dict() == row["outcome"]


def test_a_new_game_with_the_same_moves_goes_on():
    game = LiveGame(GAMES[0].start)
    for move in GAMES[0].moves:
        game = game.play(move)
    assert (GAMES[0].outcome(), LiveGame.from_dict(game.to_dict()).outcome()) == (LIMIT, None)


def test_a_board_keeps_its_counts():
    assert [each.to_dict() for each in BOARDS] == [row["board"] for row in ROWS]
    assert [dc.Board.from_dict(row["board"]) for row in ROWS] == BOARDS
    assert dc.outcome(BOARDS[0]) == LIMIT
    assert dc.outcome(dc.apply(BOARDS[0], "f2-g1")) is None


def test_a_batch_keeps_its_ends():
    assert BATCH.outcomes() == (LIMIT, None)
    assert BATCH.board(0) == BOARDS[0]


def test_a_record_keeps_its_moves_and_its_result():
    for record, game in zip(pdn.read(STORED / "former-draws-v2.pdn"), GAMES, strict=True):
        read = LiveGame.from_pdn(record)
        assert (read.moves, read.start.rules, record.check()) == (game.moves, game.start.rules, ())
        if record.tags["Result"] != "*":
            assert read.outcome().winner is game.outcome().winner


@pytest.mark.slow
def test_turkish_tables_serve_with_and_without_their_second_set(tmp_path):
    shutil.copytree(STORED / "endgames-turkish-v1", tmp_path, dirs_exist_ok=True)
    before = endgames.load(tmp_path)
    completed = endgames.build(tmp_path, rules=TINY, pieces=3)
    materials = [each for balance in balances(TINY, 3) for each in either_way(balance)]
    states = [state for each in materials for state in positions(TINY, each) if state]
    boards = [make_board(TINY, state) for state in states[:: 101 if dc.backend() == "c" else 1499]]
    verdicts = list(map(completed.probe, boards))
    assert list(map(before.probe, boards)) == verdicts
    assert [before.probe(each, draw_rules=False) for each in boards] != verdicts


@needs_kernel
@pytest.mark.parametrize("ask", [endgames.Tables.probe, endgames.Tables.best_moves])
def test_older_turkish_tables_are_completed_rather_than_give_up(tmp_path, monkeypatch, ask):
    completed = endgames.build(tmp_path / "new", rules=TINY, pieces=4)
    shutil.copytree(tmp_path / "new", tmp_path / "old", ignore=shutil.ignore_patterns("*-draws"))
    older, start = endgames.load(tmp_path / "old"), board("W:WKa1,Kb1:BKc3,Kd4", TINY)
    materials = [each for balance in balances(TINY, 4) for each in either_way(balance)]
    states = itertools.islice(positions(TINY, materials[-1]), 0, None, 37)
    boards = [start, *(make_board(TINY, state) for state in states if state)]
    expected = [ask(completed, each) for each in boards]
    monkeypatch.setattr("draughts_core.endgames._tables.MAX_WORK", 2000)
    monkeypatch.setattr(_solver, "_in_memory", {})
    assert [ask(older, each) for each in boards] == expected
    assert _solver.in_memory(TINY).table_of[materials[-1]].solve(deadline=0)


def test_version_1_of_the_tables_with_draws():
    tables, start = endgames.load(STORED / "endgames-draws-v1"), board("W:WKa1:Ba3", TINY)
    assert {table.path.suffix for table in tables._with_draws.table_of.values()} == {
        ".endgame-draws"
    }
    assert str(tables.probe(start, draw_rules=False)) == "White wins in 1 ply"
    assert tables._with_draws.value(start._state) == 0


def test_version_3_of_a_game():
    stored = json.loads((STORED / "game-v3.json").read_bytes())
    game = LiveGame.from_dict(stored)
    assert (game.moves, game.outcome()) == (GAMES[0].moves, None)
