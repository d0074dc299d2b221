"""The find command."""

import csv
import io
import json
from pathlib import Path

import pytest

from draughts_core import pdn

GAMES = [
    '[Black "M\u00fcller, \u0141ukasz"] [Date "1985.03.17"] [Round "1"]\n11-15  23-19 9-14 1-0',
    '[White "=cmd()"] [Date "17-03-1990"] [Round "10"]\n9-14 23-19 11-15 (5-9) {why} 1/2-1/2',
    '[Event "broken"] [Date "1985.??.??"]\n11-15 23-19 9-20',
    '[GameType "20"] [FEN "W:WK46,K47,32:BK5,28"]\n32x23 2-0',
    '[Event "again"]\n9-14 23-19 11-15 *',
]
BOTH_WAYS = "W:W19,21,22,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,10,12,14,15"


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        (["--player", "lukasz MULLER"], [1]),
        (["--date", "1985"], [1, 3]),
        (["--date", "1985.03"], [1]),
        (["--date", "1985.03.18..1990-03-17"], [2]),
        (["--date", "1980-1989"], [1, 3]),
        (["--date", "1986.."], [2]),
        (["--result", "1-0"], [1, 4]),
        (["--result", "white"], [4]),
        (["--result", "draw"], [2]),
        (["--tag", "round=1"], [1]),
        (["--moves", "1. 11-15 23-19"], [1, 3]),
        (["--fen", BOTH_WAYS], [1, 2, 5]),
        (["--fen", BOTH_WAYS.replace("5,6,7,8,10,12,14,15", "6-12,14")], [2]),
        (["--material", "1Kv2K1M"], [4]),
        (["--unique"], [1, 2, 3, 4]),
        (["--date", "1985", "--result", "black", "--moves", "11-15"], [1]),
    ],
)
def test_each_condition(cli, options, numbers):
    ran = cli("find", "-", *options, stdin="\n\n".join(GAMES))
    assert (ran.status, ran.out) == (0, "\n".join(f"{GAMES[n - 1]}\n" for n in numbers))
    assert f"{len(numbers)} of 5 games in 1 file" in ran.err
    assert "1 broken" in ran.err


def test_the_other_forms(cli):
    Path("a.pdn").write_text("\n\n".join(GAMES), encoding="utf-8")
    ran = cli("find", ".", "--count", "--unique")
    assert (ran.out, "game 5 is dropped, as it repeats a.pdn:4: game 2" in ran.err) == ("4\n", True)
    rows = list(csv.DictReader(io.StringIO(cli("find", ".", "--csv").out)))
    assert (rows[1]["White"], [row["plies"] for row in rows]) == ("'=cmd()", list("33213"))
    data = json.loads(cli("find", ".", "--json", "--tag", "Event=broken").out)
    assert [(g["game"], g["moves"], g["broken"]) for g in data["games"]] == [
        (3, ["11-15", "23-19"], True)
    ]
    assert data["summary"] == {"files": 1, "games": 5, "found": 1, "broken": 1, "repeats": 0}
    assert data["lacking"] == {"Event tag": 3}


@pytest.mark.parametrize(
    "condition",
    ["--date=soon", "--date=1990..1980", "--result=won", "--moves=11-30", "--moves=a", "--fen=x"],
)
def test_a_condition_that_makes_no_sense_is_a_wrong_call(cli, condition):
    ran = cli("find", "-", condition, stdin="11-15 *")
    assert (ran.status, ran.out) == (2, "")


def test_games_keep_their_rules_among_new_neighbours(cli, tmp_path):
    files = {
        "czech.pdn": '[Event "c"] 1. c3-d4 f6-e5 2. d4xf6 g7xe5 *',
        "english.pdn": 'A title\n[Event "e"] [FEN "W:W32:B1"] 32-28 *\n[Result "1-0"] *',
        "italian.pdn": '[Event "i"] 1. 21-17 *\n[Event "set-up"] [FEN "W:W32:B1"] 32-28 1-0',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for words in (
        [*files],
        ["italian.pdn", "--tag", "Event=set-up"],
        ["czech.pdn", "--rules", "czech"],
    ):
        wanted = [game["rules"] for game in json.loads(cli("find", *words, "--json").out)["games"]]
        assert [game.rules.name for game in pdn.loads(cli("find", *words).out)] == wanted
    assert "GameType" not in cli("find", "english.pdn").out


def test_a_set_up_among_the_first_moves_is_no_ballot(cli):
    ran = cli("find", "-", "--json", stdin='1. 9-13 /FEN "W:W32:B1"/ 32-28 *')
    assert (ran.status, json.loads(ran.out)["games"][0]["ballot"]) == (0, None)


def game(result="*", note="", **tags):
    head = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
    return f"{head}1. 11-15 {note} 23-19 {result}\n\n"


def test_unique_counts_the_games_of_other_players(cli):
    text = "".join(game(White=name) for name in ("Long, A.A.", "A Long", "Rex"))
    ran = cli("find", "-", "--same-moves", "--json", stdin=text)
    assert "2 repeats dropped, 1 of them between other players" in ran.err
    assert json.loads(ran.out)["summary"]["other_players"] == 1
    for flags in (["--same-players"], ["--unique", "--same-players"]):
        ran = cli("find", "-", *flags, "--count", stdin=text)
        assert (ran.out, "other players" in ran.err) == ("2\n", False)


@pytest.mark.parametrize("flag", ["--same-moves", "--same-players"])
@pytest.mark.parametrize(
    ("results", "conflicts"),
    [("1-0 0-1", 1), ("1-0 2-0 *", 0), ("1-1 1/2-1/2", 0), ("* 1-0", 0), ("* 1-0 1-1", 1)],
)
def test_copies_that_disagree_on_the_result_are_reported(cli, flag, results, conflicts):
    first, *others = results.split()
    text = game(first, "{best}", Event="a") + "".join(game(each, Result=each) for each in others)
    ran = cli("find", "-", flag, "--json", stdin=text)
    assert json.loads(ran.out)["summary"]["result_conflicts"] == conflicts
    assert ran.err.count("disagree on the result") == conflicts
    assert ("lacks its result, 1-0" in ran.err) == (first == "*")


def test_games_that_lack_what_is_asked_are_counted(cli):
    text = game("1-0", White="Long", Black="Rex", Date="1985.03.17", Site="New  York")
    text += game(White="Long", Date="1985.??.??", Site="?") + game(Date="????.??.??")
    conditions = ["--player=long", "--date=1985.03", "--result=1-0", "--tag=Site=new york"]
    ran = cli("find", "-", *conditions, "--json", stdin=text)
    lacking = {"player": 2, "date": 1, "exact date": 1, "result": 2, "Site tag": 2}
    assert json.loads(ran.out)["lacking"] == lacking | {"clear result": 0}
    assert ran.err == (
        "1 of 3 games in 1 file; 2 games lack a player's name; 1 game lacks a date; 1 game lacks "
        "a date exact enough to tell; 2 games lack a result; 2 games lack the Site tag\n"
    )
    assert "lack" not in cli("find", "-", "--moves=11-15", stdin=text).err


def test_rows_give_the_result_as_it_is_judged(cli):
    text = '[Result "0-1"] [FEN "B:W18:B14"] 14x23 *\n\n' + game("0-1", Result="1-0")
    text += game(Result="0-2") + game("1/2-1/2") + game(Result="0-0") + game(Result="Black wins")
    text += '[GameType "20"] 32-28 2-0'
    results = ["1-0", "*", "0-2", "1/2-1/2", "0-0", "*", "2-0"]
    winners = ["black", None, "white", None, None, None, "white"]
    games = json.loads(cli("find", "-", "--json", stdin=text).out)["games"]
    assert [(g["result"], g["winner"]) for g in games] == list(zip(results, winners, strict=True))
    assert games[0]["tags"]["Result"] == "0-1"
    rows = csv.DictReader(io.StringIO(cli("find", "-", "--csv", stdin=text).out))
    assert [(row["Result"], row["winner"] or None) for row in rows] == [
        (g["result"], g["winner"]) for g in games
    ]


def test_namesakes_stay_apart_when_their_meeting_is_not_found(cli):
    text = game(Black="Wei Li", White="Li Wei", Date="1990")
    text += "".join(game(Black=name, White="Ann", Date="1985") for name in ("Wei Li", "Li Wei"))
    assert cli("find", "-", "--date=1985", "--unique", "--count", stdin=text).out == "2\n"
    for flags in ([], ["--unique"]):
        rows = json.loads(cli("stats", "-", "--date=1985", *flags, "--json", stdin=text).out)
        assert [row["player"] for row in rows["players"]] == ["Ann", "Li Wei", "Wei Li"]


def test_unclear_results_are_counted(cli):
    text = game("0-1", Result="1-0") + game(Result="Black wins") + game("2-0", Result="1-0")
    assert "2 games lack a clear result" in cli("find", "-", "--result=black", stdin=text).err
