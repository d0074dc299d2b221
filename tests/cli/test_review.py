import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from helpers import game

import draughts_core as dc
from draughts_core import DraughtsError, coach, endgames, pdn

SET_UP = '[FEN "B:W23,32:B10,15"]'
LOST = f'[Black "=Ann\x1b[2J"]\n[Result "0-1"]\n{SET_UP}\n1. 15-19 23x16 2. 10-15 0-1\n'
BROKEN = '[Event "Broken"]\n1. 11-15  22-18 {as typed} 2. 9-13 *\n'


@pytest.fixture
def review(cli):
    return lambda *arguments, stdin="": cli("review", "--nodes", 200, *arguments, stdin=stdin)


def test_pdn_has_scores_for_white_a_mark_a_remark_and_the_better_line(review):
    ran = review("-", stdin=LOST)
    reviewed = game(ran.out)
    first = reviewed.mainline[0]
    assert (ran.status, first.strength, len(first.variations)) == (0, "??", 1)
    assert "Coach: This move lost the game. It " in first.comments[0]
    assert all(float(node.commands()["eval"]) > 0.5 for node in reviewed.mainline)
    assert reviewed.check(strict=True) == game(LOST).check() == ()
    assert ran.err.startswith("1 of 1 game reviewed; 1 of 3 moves marked")


@pytest.mark.parametrize("mark", ["!", "(?)", " $5"])
def test_what_a_game_had_is_kept(review, mark):
    others = "(15-18 {a}) (10-14!)"
    text = f"{SET_UP} {{Start}} 15-19{mark} $14 {{Mine}} {others}\n%aside\n23x16 {{[%eval 7]}} *"
    old, out = game(text), review("-", stdin=text).out
    new = game(out)
    assert (new.comments, new.mainline[1]) == (old.comments, old.mainline[1])
    assert new.mainline[0].replace(comments=["Mine"]) == old.mainline[0]
    assert new.mainline[0].comments[0] == "Mine"
    assert "Coach: A blunder." in new.mainline[0].comments[1]
    assert "\n%aside\n" in out


def test_a_second_run_changes_nothing_and_errors_are_carried_through(review):
    Path("a.pdn").write_text(f"{LOST}\n{BROKEN}\n11-15 23-19 *")
    first = review("a.pdn", "--in-place")
    once = Path("a.pdn").read_text()
    assert (first.status, first.out) == (1, "reviewed a.pdn\n")
    assert "9-13 is illegal" in first.err
    assert "2 of 3 games reviewed" in first.err
    assert BROKEN in once
    assert once.count("[%eval") == 5
    assert review("a.pdn", "--in-place").out == ""
    assert review("a.pdn").out == once


@pytest.mark.parametrize("form", [[], ["--json"], ["--csv"]])
@pytest.mark.slow
def test_jobs_give_the_same_output(review, monkeypatch, form):
    monkeypatch.setattr("draughts_core.coach._reviewer._BATCH", 3)
    Path("a.pdn").write_text("\n".join([LOST, BROKEN, "11-15 23-19 *\n"] * 2))
    alone = review("a.pdn", *form)
    assert review("a.pdn", "--jobs", 2, *form) == alone
    assert "4 of 6 games" in alone.err


def test_json_and_csv(review):
    Path("a.pdn").write_text(f"{LOST}\n{BROKEN}")
    data = json.loads(review("a.pdn", "--json").out)
    lost, broken = data["games"]
    assert (data["version"], data["summary"]["reviewed"], broken["reviewed"]) == (1, 1, False)
    assert lost["tags"]["Black"] == "=Ann\x1b[2J"
    assert [move["lost_game"] for move in lost["moves"]] == [True, False, False]
    review("a.pdn", "--csv", "--output", "a.csv")
    rows = list(csv.DictReader(io.StringIO(Path("a.csv").read_text("utf-8-sig"))))
    assert [(row["number"], row["side"]) for row in rows[:2]] == [("1", "black"), ("1", "white")]
    assert [float(row["score"]) for row in rows] == [move["score"] for move in lost["moves"]]
    assert (rows[0]["file"], rows[0]["Black"]) == ("a.pdn", r"'=Ann\x1b[2J")


@pytest.mark.parametrize(
    ("tags", "words"),
    [
        ('[Result "1-0"]', "1-0 says Black won, but at the end White is"),
        ('[Result "1/2-1/2"]', "1/2-1/2 says a draw, but at the end White is"),
        ('[Result "0-1"]', None),
        ('[Result "*"]', None),
        ('[Result "1-0"] [Termination "time-out"]', None),
        ('[GameType "20"] [Result "2-0"]', None),
        ('[GameType "20"] [Result "1-1"]', None),
        ('[GameType "20"] [Result "0-2"]', "0-2 says Black won, but at the end White is"),
    ],
)
def test_results_that_the_final_position_contradicts(review, tags, words):
    ran = review("-", "--json", stdin=f'{tags} [FEN "B:W24-32:B1-4"]')
    (only,) = json.loads(ran.out)["games"]
    assert (ran.status, bool(only["contradiction"])) == (0, bool(words))
    assert f"<stdin>:1: game 1: the Result {words}" in ran.err or not words


def test_a_result_that_a_win_on_the_board_contradicts(review):
    ran = review("-", stdin='[Result "0-1"] [FEN "B:W18:B15"] 15x22 0-1')
    assert "says White won, but at the end Black has a forced win" in ran.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--json", "--in-place"], "would replace the games"),
        (["--csv", "--output", "./a.pdn"], "would replace the games"),
        (["missing.pdn", "--output", "a.pdn"], "missing.pdn: No such file"),
        (["-", "--in-place"], "standard input cannot be replaced"),
        (["--nodes", "9" * 19], "--nodes must be from 1"),
    ],
)
def test_a_wrong_call_loses_nothing(review, arguments, words):
    Path("a.pdn").write_text(LOST)
    ran = review("a.pdn", *arguments)
    assert (ran.status, words in ran.err, Path("a.pdn").read_text()) == (2, True, LOST)


def test_ctrl_c_leaves_the_file_alone(review, monkeypatch, tmp_path):
    def stop(_game, nodes, tables):
        raise KeyboardInterrupt(nodes)

    monkeypatch.setattr("draughts_core.coach._reviewer.review", stop)
    Path("a.pdn").write_text(LOST)
    assert review("a.pdn", "--in-place").status == 130
    assert [path.read_text() for path in tmp_path.iterdir()] == [LOST]


def test_a_packed_file_in_a_given_encoding_stays_packed_and_is_kept(review):
    original = gzip.compress(LOST.replace("=Ann\x1b[2J", "\u0410\u043d\u044f").encode("cp1251"))
    Path("a.pdn.gz").write_bytes(original)
    review("a.pdn.gz", "--in-place", "--encoding", "cp1251")
    assert Path("a.pdn.gz.orig").read_bytes() == original
    assert (
        pdn.loads(gzip.decompress(Path("a.pdn.gz").read_bytes()).decode())[0].mainline[0].strength
    )


def test_a_refutation_that_was_not_played_is_a_variation(review):
    ran = review("-", stdin=f"{SET_UP} 15-19 *")
    _, refutation = game(ran.out).mainline[0].variations
    assert [node.text for node in refutation] == ["15-19", "23x16"]
    assert review("-", stdin=ran.out).out == ran.out
    row = json.loads(review("-", "--json", stdin=ran.out).out)["games"][0]["moves"][0]
    assert (row["refutation"], row["idea"], row["squares"]) == (["23x16"], "win-piece", [19])


def test_a_game_that_fails_does_not_stop_the_others(review, monkeypatch):
    def fail_once(game, **options):
        if game.tags.get("Event") == "Tangled":
            raise DraughtsError("too many routes")
        return coach.review(game, **options)

    monkeypatch.setattr("draughts_core.coach._reviewer.review", fail_once)
    ran = review("-", stdin='[Event "Tangled"] 11-15 *\n\n9-13 *')
    assert (ran.status, ran.out.count("[%eval"), len(pdn.loads(ran.out))) == (1, 1, 2)
    assert "<stdin>:1: game 1: too many routes; the game is kept without its review" in ran.err


def test_a_game_that_ends_in_a_position_too_tangled_to_list_is_reviewed(review):
    fen = "B:WKe1:Bc7,e7,g7,b6,d6,f6,h6,a5,c5,e5,g5,b4,f4,a3,c3,e3,g3,b2,d2,f2,h2"
    ran = review("-", stdin=f'[GameType "30"] [Result "0-1"] [FEN "{fen}"] h6-h5 0-1')
    assert (ran.status, ran.out.count("[%eval")) == (0, 1)


def test_games_whose_rules_are_disputed_are_counted_as_a_fault(review):
    ran = review("-", "--rules", "pool", stdin="c3-d4 *\n\n11-15 *")
    assert (ran.status, "1 game skipped, as the rules are in doubt" in ran.err) == (1, True)


@pytest.mark.parametrize("jobs", [1, 2])
def test_tables_serve_the_games_of_their_rules(review, cli, jobs):
    small = "english,width=6,height=6"
    cli("endgames", "build", "--pieces", 2, "--rules", small)
    start = dc.Board.from_fen("B:WK18:BK1", rules=endgames.load("endgames").rules)
    text = f'{dc.LiveGame(start).play("1-4").to_pdn()}\n[GameType "20"] 32-28 *'
    ran = review("-", "--tables", "endgames", "--jobs", jobs, stdin=text)
    assert (ran.status, ran.out.count("[%eval"), "{[%eval 0.00]}" in ran.out) == (0, 2, True)
    assert "the tables are not for the rules of 1 game" in ran.err
    assert review("-", "--tables", "missing", stdin=text).status == 2
