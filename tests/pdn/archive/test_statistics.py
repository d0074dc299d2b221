"""The moves that games played in a position."""

import copy
import json
import pickle
import random
from pathlib import Path

import pytest
from attrs import astuple
from helpers import after, board, each_rule_set

import draughts_core as dc
from draughts_core import pdn


def rows(text, at):
    found = pdn.next_moves(pdn.loads(text), at)
    return [(str(row.move), row.games, row.wins, row.draws, row.losses) for row in found]


def test_results_are_the_movers_and_the_most_played_is_first():
    text = "9-14 22-18 0-1\n11-15 23-19 1-0\n11-15 23-19 2-0\n11-15 22-18 1-1\n11-15 23-19 *"
    assert rows(text, dc.Board()) == [("11-15", 4, 2, 1, 0), ("9-14", 1, 0, 0, 1)]
    assert rows(text, after(dc.Board(), "11-15")) == [("23-19", 3, 0, 0, 2), ("22-18", 1, 0, 1, 0)]


@each_rule_set
def test_a_win_goes_to_the_winner_in_every_rule_set(rules):
    rng, at, moves = random.Random(1), dc.Board(rules), []
    for _ in range(4):
        moves.append(rng.choice(dc.legal_moves(at)))
        at = dc.apply(at, moves[-1])
    ending = dc.Outcome(dc.Termination.RESIGNATION, dc.Color.BLACK)
    games = pdn.loads(pdn.dumps(pdn.Game.from_moves(moves, start=dc.Board(rules), outcome=ending)))
    for at, move in zip(games[0].boards(), moves, strict=False):
        (row,), lost = pdn.next_moves(games, at), int(at.turn is dc.Color.WHITE)
        assert astuple(row, recurse=False) == (move, 1, 1 - lost, 0, lost)


@pytest.mark.parametrize("tags", ["", '[Event "scanned"]\n'])
@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ("9-14 23-19 11-15 22-17 1-0", [("22-17", 1, 0, 0, 1)]),
        ("11-15 23-19 9-14 22-17 4-20 1-0", [("22-17", 1, 0, 0, 1)]),
        ("11-15 23-19 9-14 22-15 1-0", []),
        ("11-15 23-19 9-14 1-0", []),
        ("11-15 23-19 8-11 (9-14 22-17) 22-17 1-0", []),
        ("11-15 23-19 9-14 27-23 (22-17) 0-0", [("27-23", 1, 0, 0, 0)]),
    ],
)
def test_the_legal_main_line_counts_by_any_order_of_moves(tags, moves, expected):
    assert rows(tags + moves, after(dc.Board(), "11-15 23-19 9-14")) == expected


def test_a_game_that_comes_back_counts_once():
    text = '[FEN "B:WK32:BK1"]\n1-5 32-28 5-1 28-32 1-6 32-27 1/2-1/2'
    assert rows(text, board("B:WK32:BK1")) == [("1-5", 1, 0, 1, 0)]


def test_a_later_set_up_may_have_more_pieces():
    text = '[FEN "B:WK32:BK1"] 1-5 32-28 /FEN "B:WK32,K31:BK1"/ 1-6 *'
    assert rows(text, board("B:WK32,K31:BK1")) == [("1-6", 1, 0, 0, 0)]


def test_a_win_on_the_board_decides():
    text = '[FEN "B:W18:B14"] 14x23 0-1\n[FEN "B:W18:B14"] 14x23 1-0'
    assert rows(text, board("B:W18:B14")) == [("14x23", 2, 2, 0, 0)]


def test_rules_must_agree_but_for_their_draws():
    text = '[GameType "20"] 32-28 2-0\n[Variant "Antidraughts"] 31-27 2-0\n[GameType "55"] 32-28 *'
    patient = dc.INTERNATIONAL.with_options(move_limit=None)
    assert rows(text, dc.Board(patient)) == [("32-28", 1, 1, 0, 0)]
    assert rows(text, dc.Board(dc.RULE_SETS["antidraughts"])) == [("31-27", 1, 1, 0, 0)]
    assert rows(text, dc.Board()) == []


def test_it_takes_a_file_and_gives_values(tmp_path):
    (path := tmp_path / "book.pdn").write_text("11-15 1-0")
    (row,) = pdn.next_moves(path, dc.Board())
    assert {pickle.loads(pickle.dumps(row)), copy.deepcopy(row)} == {row}
    assert b"_statistics" not in pickle.dumps(row)
    with pytest.raises(TypeError, match="board"):
        pdn.next_moves(path, "B:W18:B14")
    with pytest.raises(TypeError, match="a game"):
        pdn.next_moves([path], dc.Board())


@pytest.mark.parametrize(
    ("text", "rules", "games"),
    [
        ("1. c3-d4 f6-e5 *", dc.BRAZILIAN, 1),
        ("1. 11-15 22-18 *", dc.POOL, 1),
        ("1. 4-7 *", dc.ENGLISH.with_options(width=6, height=6), 1),
        ("1. c3-d4 f6-e5 *", dc.ENGLISH, 0),
        ('[GameType "25"] 1. c3-d4 *', dc.BRAZILIAN, 0),
        ('1. c3-d4 *\n\n[FEN "W:We5:Bd4,b8"] e5-f6 *', dc.BRAZILIAN, 0),
    ],
)
def test_a_file_is_read_under_the_boards_rules_unless_it_shows_others(tmp_path, text, rules, games):
    (file := tmp_path / "a.pdn").write_text(text)
    assert sum(row.games for row in pdn.next_moves(file, dc.Board(rules))) == games


def test_players_are_the_rows_of_stats(cli):
    Path("a.pdn").write_text(
        '[GameType "20"] [White "Cy"] [Black "Bo"] 32-28 0-2\n\n'
        '[Black "Ann"] [White "bo"] 11-15 1-0\n\n[Black "Bo"] [White "Cy"] 11-15 1-1\n\n'
        '[Black "Bo"] [White "Ann"] 11-15 *'
    )
    rows = pdn.players("a.pdn")
    assert [(r.rules.name, r.name, r.games, r.wins, r.draws, r.losses) for r in rows] == [
        ("english", "Bo", 3, 0, 1, 1),
        ("english", "Ann", 2, 1, 0, 0),
        ("english", "Cy", 1, 0, 1, 0),
        ("international", "Bo", 1, 1, 0, 0),
        ("international", "Cy", 1, 0, 0, 1),
    ]
    printed = json.loads(cli("stats", "a.pdn", "--json").out)["players"]
    assert [tuple(row["spellings"]) for row in printed] == [row.spellings for row in rows]
    assert pickle.loads(pickle.dumps(rows)) == rows
