"""The promise to stored data. The files in data/stored are never written again."""

import json
import pickle
import pickletools

import pytest
from helpers import DATA, after, board

import draughts_core as dc
from draughts_core import bench, coach, four_in_a_row, pdn

STORED = DATA / "stored"
HOUSE = dc.RUSSIAN.with_options(move_limit=None, progress=dc.Progress.CAPTURE_OR_CROWNING)


def boards():
    return [
        dc.Board(),
        after(board("B:WK32:BK1"), "1-5 32-28 5-1 28-32"),
        after(board("W:WKc1,e1:BKb8", HOUSE), "c1-d2 b8-a7"),
    ]


def games():
    variation = [pdn.Node("22-18", starting_comments=["Or"]), "15x22"]
    notes = {"comments": ["A long note. " * 9, " padded "], "nags": [14], "strength": "!?"}
    return [
        pdn.Game.from_moves(
            ["11-15", pdn.Node("23-19", variations=[variation], **notes)],
            tags={"Event": 'The "Caf\u00e9" cup'},
            comments=["Before"],
            outcome=dc.Outcome(dc.Termination.RESIGNATION, dc.Color.WHITE),
        ),
        pdn.Game.from_moves(["c3:e5"], start=board("W:Wc3:Bd4,h8", HOUSE)),
    ]


def test_a_guess_stays_a_guess():
    stored = list(pdn.read(STORED / "guessed-rules-v1.pdn"))
    assert [game.rules for game in stored] == [dc.INTERNATIONAL, dc.RUSSIAN]
    assert [found.code for found in stored[1].check()] == ["guessed-rules"]
    told = pdn.read(STORED / "guessed-rules-v1.pdn", rules=dc.BRAZILIAN)
    assert [game.rules for game in told] == [dc.INTERNATIONAL, dc.BRAZILIAN]


def values():
    read, broken = pdn.loads('% note\n[Event "a"] 11x15 (9-13) 1-0\n[Event "b"] 11-15 {oops')
    return {
        "boards": boards(),
        "games": [*games(), read, read.with_tags({"Round": "2"}), broken],
        "moves": dc.legal_moves(board("W:Wb6:Bc7,f6", dc.RUSSIAN)),
        "rules": HOUSE,
        "position": boards()[1].position,
        "piece": dc.Piece(dc.Color.WHITE, king=True),
        "outcome": dc.Outcome(dc.Termination.REPETITION),
        "diagnostic": pdn.Diagnostic(pdn.Severity.ERROR, "bad-fen", "words", 1, 2, 3),
        "hint": coach.Hint(dc.Move([11, 15]), "words"),
        "bug": bench.Bug(dc.Board(), (dc.Move([11, 15]),), 1, 7, 8),
        "table": bench.Table("start", dc.Board(), (7, 49), "words"),
        "grid": four_in_a_row.apply(four_in_a_row.Board(), 4),
    }


def test_version_1_of_to_dict():
    stored = json.loads((STORED / "boards-v1.json").read_bytes())
    assert list(map(dc.Board.from_dict, stored)) == boards()


def test_version_1_of_our_pdn():
    stored = list(pdn.read(STORED / "games-v1.pdn"))
    assert stored == games()
    assert [(g.outcome(), g.boards()) for g in stored] == [
        (g.outcome(), g.boards()) for g in games()
    ]


def test_version_1_of_the_pickles():
    stored, expected = pickle.loads((STORED / "values-v1.pickle").read_bytes()), values()
    assert stored == expected
    assert pdn.dumps(stored["games"]) == pdn.dumps(expected["games"])
    assert [(d.code, d.line, d.column) for d in stored["games"][-1].check()] == [
        ("unclosed-comment", 3, 19)
    ]
    assert str(stored["moves"][0]) == "b6:d8:g5"


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_no_pickle_names_a_private_module(protocol):
    data = pickle.dumps(values(), protocol)
    names = {str(word) for _, word, _ in pickletools.genops(data) if "draughts_core" in str(word)}
    assert names
    assert not [name for name in names if "._" in name.split()[0]]
    assert pickle.loads(data) == values()


@pytest.mark.parametrize(
    "value",
    [
        dc.POOL,
        dc.Move([1, 5]),
        dc.Board().position,
        games()[0],
        pdn.Node("1-5"),
        four_in_a_row.Board(),
    ],
    ids=repr,
)
def test_an_unknown_version_is_refused(value):
    restore, (version, *data) = value.__reduce__()
    with pytest.raises(dc.DraughtsError, match="a newer release may read it"):
        restore(version + 1, *data)


def test_version_1_of_a_bench_run(cli):
    ran = cli("bench", "--rules", "english", "--depth", 3, "--compare", STORED / "bench-v1.json")
    assert (ran.status, ran.out.splitlines()[2][-1]) == (0, "x")
