import json
import pickle
import re
import shlex
import sys
from pathlib import Path

import pytest
from helpers import board, codes

import draughts_core as dc
from draughts_core import engines, pdn
from draughts_core.coach import Level

PLAYERS = """
import os, time
import draughts_core as dc
def first(board):
    print("thinking")
    return dc.legal_moves(board)[0]
def raises(board): raise RuntimeError("a} [%clk 1] /FEN \\x1b\\n{b")
def forgets(board):
    pass
def dies(board): os._exit(3)
def hangs(board): time.sleep(600)
def cheats(board): return [1, 32]
"""


def first(board):
    return dc.legal_moves(board)[0]


def test_the_ballots():
    ballots = engines.ballots()
    assert [ballot.number for ballot in ballots] == list(range(1, 175))
    assert sum(ballot.status is engines.BallotStatus.CROSSBOARD for ballot in ballots) == 144
    assert (ballots[-1].name, " ".join(map(str, ballots[-1].moves))) == (
        "Skunk",
        "12-16 24-20 10-15",
    )
    assert pickle.loads(pickle.dumps(ballots)) == ballots


def test_find_selects_and_labels_by_ballot(cli):
    Path("a.pdn").write_text(
        "12-16 24-20 10-15 * 10-15 24-20 12-16 21-17 * 9-13 21-17 5-9 * 9-13 *"
    )
    for ballot, count in [(174, 2), ("skunk", 2), ("crossboard", 1), ("barred", 0)]:
        assert len(list(pdn.find("a.pdn", ballot=ballot))) == count
    labelled = pdn.loads(cli("find", "a.pdn", "--label-ballots").out)
    assert [game.tags.get("Ballot") for game in labelled] == ["174", "174", "1", None]
    assert json.loads(cli("find", "a.pdn", "--ballot", 1, "--json").out)["games"][0]["ballot"] == 1
    assert "is not a ballot" in cli("find", "a.pdn", "--ballot", 175).err


def test_each_ballot_is_played_from_both_sides():
    seen = []
    result = engines.match(Level.MEDIUM, first, games=4, seed=1, on_game=seen.append)
    assert (result.wins, [len(each.games) for each in seen]) == (4, [1, 2, 3, 4])
    assert (
        result
        == engines.match("medium", first, games=4, seed=1)
        == pickle.loads(pickle.dumps(result))
    )
    for one, other in (result.games[:2], result.games[2:]):
        ballot = engines.ballots()[int(one.tags["Ballot"]) - 1]
        assert one.moves()[:3] == other.moves()[:3] == ballot.moves
        assert one.tags["Black"] == other.tags["White"] == "Coach (medium)"
    assert codes(pdn.dumps(result.games), strict=True) == []


def test_the_whole_deck_is_every_ballot_that_is_not_barred():
    with pytest.warns(UserWarning, match="repeat"):
        games = engines.match(first, first, games=400, max_plies=4, seed=1).games
    playable = [b for b in engines.ballots() if b.status is not engines.BallotStatus.BARRED]
    assert {int(game.tags["Ballot"]) for game in games} == {b.number for b in playable}


@pytest.mark.parametrize("rules", [dc.FRYSK, dc.TURKISH, dc.THAI, dc.ANTIDRAUGHTS], ids=repr)
def test_other_rules_begin_at_random_and_every_game_ends(rules):
    result = engines.match(first, first, rules=rules, games=4, max_plies=30, seed=2)
    assert result.wins == result.losses
    assert result.games[0].moves()[:4] != result.games[2].moves()[:4]
    assert all(game.outcome() and len(game.moves()) <= 30 for game in result.games)
    assert codes(pdn.dumps(result.games), strict=True) == []


def test_wrong_calls():
    for options, words in [
        ({"games": 3}, "from both sides"),
        ({"openings": []}, "no openings"),
        ({"openings": [board("B:W18:B")]}, "opening 1 cannot be played: its game is over"),
        ({"openings": [dc.Board(), dc.Board(dc.POOL)]}, "opening 2 .* has the rules POOL"),
    ]:
        with pytest.raises(dc.DraughtsError, match=words):
            engines.match(first, first, **options)


def test_a_function_that_exits_forfeits():
    result = engines.match(lambda board: sys.exit(), first, openings=[dc.Board()])
    assert result.losses == 2
    assert result.games[0].comments == ("Black forfeits: SystemExit",)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("raises", "RuntimeError: a"),
        ("forgets", "a path of squares, not NoneType"),
        ("dies", "crashed with exit status 3"),
        ("hangs", "hung"),
        ("cheats", "1-32 is illegal"),
    ],
)
def test_a_fault_forfeits_one_game_only(cli, name, words):
    Path("players.py").write_text(PLAYERS)
    timeout = 0.3 if name == "hangs" else 60
    ran = cli("match", f"players:{name}", "easy", "--games", 2, "--timeout", timeout, "--json")
    facts = json.loads(ran.out)
    assert (ran.status, facts["losses"], facts["forfeits"]["first"], facts["elo"]) == (
        0,
        2,
        2,
        None,
    )
    for game in pdn.read("match.pdn"):
        assert game.outcome().termination is dc.Termination.FORFEIT
        (said,) = game.mainline[-1].comments
        assert words in said
        assert re.findall(r"(\w+)\.py:", said) == (["players"] if name == "raises" else [])
    assert cli("validate", "--strict", "match.pdn").status == 0


def test_openings_from_a_file_and_games_added_to_one(cli):
    Path("players.py").write_text(PLAYERS)
    Path("open.pdn").write_text('[GameType "25"] 1. c3-d4 f6-g5 2. b2-c3 1-0')
    Path("match.pdn").write_text("1. 11-15")
    ran = cli("match", "players:first", "easy", "--openings", "open.pdn", "--opening-plies", 2)
    assert "players:first against Coach (easy): " in ran.out and "thinking" not in ran.out
    old, *new = pdn.read("match.pdn")
    assert (len(old.moves()), [str(game.moves()[1]) for game in new]) == (1, ["f6-g5"] * 2)


def test_a_match_that_cannot_begin_writes_nothing(cli):
    Path("old.pdn").write_bytes("{\u00e9} 11-15".encode("cp1252"))
    assert "cannot be loaded" in cli("match", "nowhere:f", "easy").err
    assert "A player is easy, medium or hard" in cli("match", "meduim", "easy").err
    assert "not UTF-8" in cli("match", "easy", "easy", "--output", "old.pdn").err
    assert [file.name for file in Path().iterdir()] == ["old.pdn"]


def test_a_match_against_a_real_engine(cli):
    pytest.importorskip("dame")
    dame = shlex.join([sys.executable, "-m", "dame", "hub"])
    ran = cli(
        "match",
        dame,
        "easy",
        "--games",
        2,
        "--depth",
        6,
        "--first-option",
        "hash=1",
        "--seed",
        1,
        "--json",
    )
    facts = json.loads(ran.out)
    assert (facts["rules"], facts["wins"], facts["forfeits"]["second"]) == ("international", 2, 0)
    assert cli("validate", "--strict", "match.pdn").status == 0


def test_a_function_that_meets_itself_is_started_again_after_a_crash(cli):
    Path("once.py").write_text(
        "import os, draughts_core as dc\n"
        "def play(board):\n"
        "    if os.path.exists('fuse') and board.turn is dc.Color.WHITE:\n"
        "        os.remove('fuse'), os._exit(1)\n"
        "    return dc.legal_moves(board)[0]"
    )
    Path("fuse").touch()
    ran = cli("match", "once:play", "once:play", "--games", 4, "--json")
    assert json.loads(ran.out)["forfeits"] == {"first": 0, "second": 1}


def test_a_whole_game_gives_only_its_opening():
    whole = engines.match(first, first, games=2, seed=1).games[0]
    result = engines.match(first, first, openings=[whole])
    assert (len(whole.moves()) > 20, result.games[0].tags["OpeningPlies"]) == (True, "8")


def test_a_strength_is_a_player(cli):
    result = engines.match(6, "easy", games=2, max_plies=8, seed=1)
    assert result.games[0].tags["Black"] == "Coach (strength 6)"
    ran = cli("match", 1, "strength:2", "--games", 2, "--max-plies", 8)
    assert "Coach (strength 1) against Coach (strength 2)" in ran.out


def test_the_coach_plays_by_the_tables(cli):
    small = dc.ENGLISH.with_options(width=6, height=6)
    start = board("B:WK8:BK1,K11", small)
    with dc.endgames.build("tables", pieces=3, rules=small) as tables:
        plies = tables.probe(start).plies
        result = engines.match(1, 1, openings=[start], tables=tables)
        assert [len(game.moves()) for game in result.games] == [plies] * 2
        with pytest.raises(dc.DraughtsError, match=r"are for .*, not POOL"):
            engines.match(1, 1, rules=dc.POOL, tables=tables)
    assert cli("match", 1, 1, "--games", 2, "--tables", "tables").status == 0
    assert {game.rules for game in pdn.read("match.pdn")} == {small}
    ran = cli("match", 1, 1, "--tables", "nowhere")
    assert (ran.status, "nowhere" in ran.err) == (2, True)


def test_a_strength_out_of_range(cli):
    with pytest.raises(dc.DraughtsError, match="strength must be from 1 to 20, not 21"):
        engines.match(21, 1)
    with pytest.raises(TypeError, match="not bool"):
        engines.match(True, 1)
    for text in ("0", "strength:21", "2.5"):
        ran = cli("match", text, "easy")
        assert (ran.status, f"from 1 to 20, not '{text}'" in ran.err) == (2, True)
