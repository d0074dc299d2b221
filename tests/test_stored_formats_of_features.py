"""The promise to stored data, for the formats beyond those in test_stored_formats.py."""

import hashlib
import json
import pickle
import pickletools

import numpy as np
import pytest
from helpers import DATA, RULE_SETS, after, board

import draughts_core as dc
from draughts_core import coach, endgames, engines, ml

STORED = DATA / "stored"


def played(rules, plies):
    game = dc.LiveGame(dc.Board(rules))
    while len(game.moves) < plies and not game.outcome():
        moves = dc.legal_moves(game.board)
        game = game.play(moves[len(game.moves) * 7 % len(moves)])
    return game


def boards():
    house = dc.ENGLISH.with_options(giveaway=True, flying_kings=True, men_capture_backwards=True)
    return [
        *(played(rules, 45).board for rules in (*RULE_SETS, house)),
        dc.Board(),
        dc.Board(dc.POOL.with_options(move_limit=None, first_player=dc.Color.WHITE)),
        after(board("W:WK47,32:BK4,6", dc.FRISIAN), "47-42 4-9 42-47 9-4"),
        after(board("W:WK71,K72:BK1", dc.CANADIAN), "71-65 1-7 65-71 7-1"),
    ]


def values():
    game = played(dc.RUSSIAN, 8)
    timed_out = game.time_out(dc.Color.WHITE)
    return [
        *boards(),
        game,
        timed_out,
        played(dc.ENGLISH, 999),
        game.moves[-1],
        timed_out.outcome(),
    ]


def numbers():
    def digest(array):
        return hashlib.sha256(json.dumps(array.tolist()).encode()).hexdigest()[:16]

    return [
        {
            "fen": each.fen(),
            "key": each.key(),
            "bitboards": list(each.bitboards()),
            "actions": [list(ml.actions_of(each, move)) for move in dc.legal_moves(each)],
            "hops": digest(ml.hops(each.rules)),
            "planes": digest(ml.encode([each])),
        }
        for each in boards()
    ]


def batch():
    start = board("B:W18,19,26,27,32:B2,3,8,11,15,20,21")
    games = ml.Batch.from_boards([start])
    games.step(ml.actions_of(start, "15x22x31")[:1])
    return games


def pickled():
    move = dc.Move([11, 15])
    return [
        *values(),
        endgames.Verdict(dc.Color.BLACK, 3),
        coach.Analysis(move, 0.5, (move,), 1),
        engines.MatchResult(1, 0, 0, (played(dc.ENGLISH, 3).to_pdn(),)),
        engines.ballots()[4],
        dc.pdn.Suggestion(1, "11-19", "11-15"),
    ]


def test_version_1_of_to_dict():
    stored = json.loads((STORED / "dicts-v1.json").read_bytes())
    assert [getattr(dc, kind).from_dict(data) for kind, data in stored] == values()


def test_keys_bitboards_planes_and_actions_never_change():
    assert json.loads((STORED / "numbers-v1.json").read_bytes()) == numbers()


def test_version_1_of_the_pickles():
    *stored, games = pickle.loads((STORED / "features-v1.pickle").read_bytes())
    assert stored == pickled()
    np.testing.assert_equal(games.observations(), batch().observations())


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_no_pickle_names_a_private_module(protocol):
    words = [
        str(word)
        for _, word, _ in pickletools.genops(pickle.dumps([*pickled(), batch()], protocol))
    ]
    modules = {word.split()[0] for word in words if word.startswith("draughts_core")}
    assert modules and not [module for module in modules if "._" in module]


def test_version_1_of_the_endgame_tables(tmp_path):
    stored, built = endgames.load(STORED / "endgames-v1"), endgames.build(tmp_path, pieces=2)
    names = [f"{kind}{square}" for kind in ("K", "") for square in range(5, 29, 3)]
    for fen in (
        f"{turn}:W{white}:B{black}" for turn in "BW" for white in names for black in ("K1", "3")
    ):
        assert stored.probe(board(fen)) == built.probe(board(fen))
    assert stored.probe(board("B:WK29:BK18")) == endgames.Verdict(dc.Color.BLACK, 3)
