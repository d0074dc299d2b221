"""The promise to stored data, for the forms that came with release 1.1."""

import json
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, board, game
from pydantic import TypeAdapter

import draughts_core as dc
from draughts_core import bench, coach, endgames, ml, pdn
from draughts_core._core.options import DEFINING

STORED = DATA / "stored"
TINY = dc.ENGLISH.with_options(name="Tiny", width=4, height=4, men_capture_backwards=True)
#: Between them, these two depart from their parents in every option that defines a game.
MIRRORED = dc.ENGLISH.with_options(
    name='Tom\'s "100%" game, [2] \u00e9',
    width=10,
    height=6,
    start_rows=(0,),
    mirrored=True,
    flying_kings=True,
    king_landing="behind-last-king",
    capture_priority=("most-value", "by-king", "most-pieces", "most-kings", "kings-earliest"),
    men_capture_kings=False,
    crowns_in_passing=True,
    longest_king_run=2,
)
STRAIGHT = dc.FRISIAN.with_options(
    width=6,
    height=6,
    steps="orthogonal",
    captures="orthogonal",
    capture_priority=(),
    victims_leave_at_once=True,
    turns_back=True,
    first_king_wins=True,
    longest_king_run=None,
)
OWN_BENCH = "bench", "--rules", "english,width=6,height=6", "--table", "start", "--depth", 2
AS_PYDANTIC = TypeAdapter(list[tuple[dc.Rules, dc.LiveGame, dc.Board, dc.Move, dc.Outcome]])


def timed_game(rules):
    live = dc.LiveGame(dc.Board(rules))
    for ply, clock in enumerate((3723.5, 600, None, 59.999, 0.001, 12)):
        moves = dc.legal_moves(live.board)
        live = live.play(moves[ply * 7 % len(moves)], clock=clock)
    return live.time_out(live.board.turn)


def games():
    return [timed_game(rules) for rules in (MIRRORED, STRAIGHT, dc.ENGLISH)]


def with_parts():
    return [(g.start.rules, g, g.board, g.moves[-1], g.outcome()) for g in games()]


def values():
    move, reply = dc.Move([11, 15]), dc.Move([23, 19])
    records = pdn.read(STORED / "own-rules-v1.pdn")
    return [
        *with_parts(),
        *zip(records, (live.board.position for live in games()), strict=True),
        (dc.Lines.BOTH, dc.Priority.MOST_VALUE, dc.Landing.BEHIND_VICTIM),
        coach.Hint(move, "words", coach.Idea.CENTRE, (move, reply), (15,), 0.25),
        coach.ReviewedMove(reply, move, -1.5, 1.75, "??", "words", (move, reply), True),
        bench.Fault(dc.Board(), (move,), (reply,), ("9-18", (9, 1)), ((move, "W:W:B"),), "why", 7),
        pdn.NextMove(move, 10, 4, 3, 2),
    ]


def batch_with_an_ending():
    start = board("B:W18:B14")
    batch = ml.Batch.from_boards([start, dc.Board()])
    batch.step([*ml.actions_of(start, "14x23"), *ml.actions_of(dc.Board(), "11-15")], restart=False)
    return batch


def detailed_samples():
    """With lists in place of arrays, as NumPy's own pickles differ between its releases."""
    samples = next(ml.read_pdn([game("1. 11-15 1-0")], details=True))
    return ml.DetailedSamples(*(array.tolist() for array in samples))


def test_the_samples_use_every_defining_option():
    used = {name for live in games() for name in live.start.to_dict()["options"]}
    assert used >= DEFINING.keys()


def test_own_rules_and_clocks_in_pdn():
    stored = list(pdn.read(STORED / "own-rules-v1.pdn"))
    assert list(map(dc.LiveGame.from_pdn, stored)) == games()
    assert [each.check() for each in stored] == [(), (), ()]


def test_own_rules_and_clocks_in_to_dict():
    stored = json.loads((STORED / "own-rules-v2.json").read_bytes())
    assert list(map(dc.LiveGame.from_dict, stored)) == games()


def test_own_rules_and_clocks_in_a_pydantic_dump():
    stored = AS_PYDANTIC.validate_json((STORED / "own-rules-pydantic-v1.json").read_bytes())
    assert stored == with_parts()
    assert [str(move) for *_, move, _ in stored] == [str(live.moves[-1]) for live in games()]


def test_the_pickles():
    *stored, batch, samples = pickle.loads((STORED / "values-1.1.pickle").read_bytes())
    assert stored == values()
    assert batch.outcomes() == (dc.Outcome("no-pieces", "black"), None)
    np.testing.assert_equal(batch.observations(), batch_with_an_ending().observations())
    assert type(samples) is ml.DetailedSamples
    assert samples._asdict() == detailed_samples()._asdict()


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_no_pickle_names_a_private_module(protocol):
    data = pickle.dumps([*values(), batch_with_an_ending(), detailed_samples()], protocol)
    words = [str(word) for _, word, _ in pickletools.genops(data)]
    modules = {word.split()[0] for word in words if word.startswith("draughts_core")}
    assert modules and not [module for module in modules if "._" in module]


def test_a_later_batch_is_refused():
    restore, (version, *data) = batch_with_an_ending().__reduce__()
    with pytest.raises(dc.DraughtsError, match="a newer release may read it"):
        restore(version + 1, *data)


def test_endgame_tables_for_own_rules(tmp_path):
    fens = [
        f"{turn}:W{white}:B{black}"
        for turn in "BW"
        for white in ("K3", "K6", "K8", "6", "7")
        for black in ("K1", "K5", "2", "4")
    ]
    boards = [board(fen, TINY) for fen in fens]
    with (
        endgames.load(STORED / "endgames-own-rules-v1") as stored,
        endgames.build(tmp_path, rules=TINY, pieces=2) as built,
    ):
        assert (stored.rules, stored.pieces) == (built.rules, 2)
        assert list(map(stored.probe, boards)) == list(map(built.probe, boards))
        assert stored.probe(board("B:W4:B2", TINY)) == endgames.Verdict("black", 1)


def test_a_review_knows_its_own_remarks(cli):
    stored = STORED / "reviewed-v1.pdn"
    (before,) = pdn.read(stored)
    blunder = before.mainline[2]
    assert (blunder.strength, blunder.commands()["eval"]) == ("??", "0.69")
    again = game(cli("review", stored, "--nodes", 100).out).mainline[2]
    assert (again.strength, len(again.comments), len(again.variations)) == ("??", 1, 1)
    assert again.comments[0].count("Coach:") == 1


def test_our_bench_run_of_own_rules(cli):
    ran = cli(*OWN_BENCH, "--compare", STORED / "bench-v1-own-rules.json", "--json")
    (row,) = json.loads(ran.out)["results"]
    (saved,) = json.loads((STORED / "bench-v1-own-rules.json").read_bytes())["results"]
    assert (row["rules"], row["leaves"]) == (saved["rules"], saved["leaves"])
    assert row["now_over_saved"] == pytest.approx(saved["seconds"] / row["seconds"])


def test_a_saved_time_that_would_overflow_is_refused(cli):
    run = json.loads((STORED / "bench-v1-own-rules.json").read_bytes())
    run["results"][0]["seconds"] = 1e308
    Path("saved.json").write_text(json.dumps(run), "utf-8")
    ran = cli(*OWN_BENCH, "--compare", "saved.json", "--json")
    assert (ran.status, "is not a saved run" in ran.err) == (2, True)


def test_a_bench_run_of_a_generator_that_lists_moves(cli):
    Path("theirs.py").write_text("from draughts_core import legal_moves", "utf-8")
    stored = STORED / "bench-v1-moves.json"
    named = "--python", "theirs:legal_moves", "--name", "right"
    ran = cli(*OWN_BENCH, "--moves", *named, "--fen", "B:W18:B1", "--compare", stored, "--json")
    (now,) = json.loads(ran.out)["generators"]
    saved, wrong = json.loads(stored.read_bytes())["generators"]
    assert now["now_over_saved"] == pytest.approx(
        now["leaves_per_second"] / saved["leaves_per_second"]
    )
    assert [fault["kind"] for fault in wrong["faults"]] == ["wrong moves"]
