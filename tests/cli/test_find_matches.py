"""Names, dates and repeats: what ``find`` matches, and what it says of the rest."""

import json
import os
import re
import subprocess

import pytest
from helpers import COMMAND, posix_only

from draughts_core import pdn
from draughts_core.pdn._archive._names import player_key

IVANOV = "\u0418\u0432\u0430\u043d\u043e\u0432"
GAO, WENLONG = "\u9ad8", "\u6587\u9f99"


def game(result="*", note="", **tags):
    head = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
    return f"{head}1. 11-15 {note} 23-19 {result}\n\n"


@pytest.mark.parametrize(
    ("wanted", "found", "missed"),
    [
        ("Jordan, A.", "Jordan, A.|Alfred Jordan|JORDAN,A.B.", "Jordan, R.|Jordan"),
        ("j jordan", "Jordan, J.|Jo Jordan", "Jordan, A."),
        ("king", "R King|KingsRow", "Brooking|Hosking, T."),
        ("Tinsley, M.F.", "MF Tinsley|mf tinsley|Tinsley ,M.F.|Marion F. Tinsley", "M Tinsley"),
        ("MF Tinsley", "Tinsley, M.F.|M F TINSLEY|Tinsley MF", "Tinsley, M."),
        ("Young, A.", "Young WRA", "Young, R."),
        ("Ed Smith", "Edward Smith|ED SMITH", "Smith, E.J."),
        ("O'Dea", "O\u2019Dea, J.|ODea", "Dean, O."),
        ("grady", "TJ O'Grady", "McGrady"),
        ("jean pierre", "Jean-Pierre Dubois", "Jean Dubois"),
        ("W. van der Kooij", "Kooij,van der,W.|W.  van der Kooij", "A. van der Kooij"),
        (f"{IVANOV.upper()} \u0432", f"{IVANOV} \u0412.\u041d.", f"{IVANOV} \u0410."),
        (WENLONG, GAO + WENLONG, GAO),
        (GAO + WENLONG, f"{GAO} {WENLONG}|{WENLONG} {GAO}", WENLONG),
        ("\uc774", "\uc774\uc138\ub3cc", "\uc784\uc138\ub3cc"),
    ],
)
def test_each_word_begins_a_different_word_of_one_name(wanted, found, missed):
    games = [pdn.Game(tags={"White": name}) for name in f"{found}|{missed}".split("|")]
    assert [each.tags["White"] for each in pdn.find(games, player=wanted)] == found.split("|")


def test_a_players_key_minds_letters_and_the_order_of_initials():
    players = [
        ["Tinsley, M.F.", "MF Tinsley", "m f tinsley", "TINSLEY MF"],
        ["Tinsley, F.M."],
        ["M Tinsley"],
        ["O'Grady, T.", "T O\u00b4Grady", "T. Ogrady"],
        ["M\u00fcller-Lee, \u0141ukasz", "Lukasz MULLER LEE"],
        [GAO + WENLONG, f"{WENLONG} {GAO}"],
        [GAO + WENLONG[::-1]],
    ]
    keys = [set(map(player_key, names)) for names in players]
    assert [len(each) for each in keys] == [1] * len(set().union(*keys))


@pytest.mark.slow
def test_players_agree_with_a_plain_loop(archive):
    games = list(pdn.read(archive / "english" / "oca.pdn"))
    for surname, initial in (("Jordan", "A"), ("Jordan", "R"), ("King", "R"), ("Long", "A")):
        pattern = re.compile(rf"{surname}\w*, (\w\.)*{initial}")
        expected = [g for g in games if any(pattern.match(g.tags[t]) for t in ("White", "Black"))]
        assert expected
        found = pdn.find(games, player=f"{surname}, {initial}.")
        assert list(map(id, found)) == list(map(id, expected))


@pytest.mark.parametrize(
    ("pairs", "kept"),
    [
        ("Tinsley, M.F.|Rex / MF Tinsley|M Rex / M Tinsley|rex / Marion Tinsley|Rex, M.", [0]),
        ("Jordan|Rex / Jordan, A.|Rex / Jordan, R.|Rex / R Jordan|Rex", [0, 2]),
        ("Douglas, W.J.|Rex / Douglas, J.W.|Rex", [0, 1]),
        ("H. van der Zee|Rex / H. van der Pal|Rex / Zee,van der,H.|Rex", [0, 1]),
        ("A. van Leeuwen|Rex / A.L. van Berkel|Rex", [0, 1]),
        ("Long|Rex / Rex|Long", [0, 1]),
        ("Long|Rex / ?|? / |", [0, 1]),
    ],
)
def test_a_repeat_may_need_the_same_players(pairs, kept):
    names = [pair.split("|") for pair in pairs.split(" / ")]
    games = pdn.loads("".join(game(White=white, Black=black) for white, black in names))
    assert pdn.unique(games, same_players=True) == [games[place] for place in kept]
    assert pdn.unique(games, same_moves=True) == [games[0]]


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


def test_of_equal_copies_the_one_with_a_result_is_kept():
    games = pdn.loads(game(Result="*") + game("1-0", Result="1-0"))
    assert pdn.unique(games) == [games[1]]


@pytest.mark.parametrize(
    ("written", "within", "not_within"),
    [
        ("2007/2008", "2007..2008", "2007"),
        ("1950-51", "1950..1951", "1950"),
        ("195?.??.??", "1950..1959", "1950..1958"),
        ("19850317", "1985.03.17", "..1900"),
        ("1-2 June 2002", "2002.06.01..2002.06.02", "2002.06.01"),
        ("March 17th, 1985", "1985.03.17", "1985.03.18"),
        ("??.03.1985", "1985.03", "1985.03.01"),
        ("03/17/1985", "1985.03.17", "1985.04"),
        ("1985.02.??", "1985.02.01..1985.02.28", "1985.02.01..1985.02.27"),
        ("1985.17.03", "1985", "1985.06.."),
    ],
)
def test_dates_as_files_write_them(written, within, not_within):
    games = [pdn.Game(tags={"Date": written})]
    assert [len(list(pdn.find(games, date=text))) for text in (within, not_within)] == [1, 0]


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


def test_unclear_results_are_counted(cli):
    text = game("0-1", Result="1-0") + game(Result="Black wins") + game("2-0", Result="1-0")
    assert "2 games lack a clear result" in cli("find", "-", "--result=black", stdin=text).err


def test_games_that_differ_in_a_set_up_are_no_repeats():
    fens = ["W:W32:B1", "W:W31,32:B1", "W:W32,31:B1"]
    games = pdn.loads("".join(f'1. 9-13 /FEN "{fen}"/ 32-28 *\n\n' for fen in fens))
    assert pdn.unique(games) == list(games[:2])


def print_csv(tmp_path, encoding, stdout):
    file = tmp_path / "a.pdn"
    file.write_text(game(White=IVANOV, Black="=\u00e9()"), encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    words = [*COMMAND, "find", file, "--csv"]
    return subprocess.run(words, env=environment, stdout=stdout, check=True).stdout


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_redirected_csv_is_utf8_with_a_mark(tmp_path, encoding):
    text = print_csv(tmp_path, encoding, subprocess.PIPE).decode()
    assert text.startswith("\ufefffile,")
    assert f",{IVANOV},'=\u00e9()," in text


@posix_only
def test_csv_on_a_terminal_has_its_encoding_and_no_mark(tmp_path):
    ours, theirs = os.openpty()
    with os.fdopen(ours, "rb", 0) as screen, os.fdopen(theirs, "wb", 0) as terminal:
        print_csv(tmp_path, "cp1251", terminal)
        shown = b""
        while shown.count(b"\n") < 2:
            shown += screen.read(4096)
    assert shown.startswith(b"file,")
    assert IVANOV.encode("cp1251") in shown
