"""Summing an archive up."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from pathlib import Path

import pytest

import draughts_core as dc
from draughts_core import pdn

CLUB = """
[Black "M\u00fcller, Ann"] [White "Bo Birch"] [Date "1985"]
1. 11-15 23-19 2. 9-14 22-17 1-0

[Black "Birch, Bo"] [White "ann MULLER"] [Date "1986"]
1. 9-14 23-19 2. 11-15 27-23 1/2-1/2

[Black "Bo Birch"] [White "M\u00fcller, Ann"]
1. 11-15 22-18 *

[GameType "20"] [Black "M\u00fcller, Ann"] [White "Bo Birch"]
1. 32-28 2-0
"""
COUNTS = ("games", "wins", "draws", "losses")


def stats(cli, text, *options):
    ran = cli("stats", "-", "--json", *options, stdin=text)
    assert ran.status == 0
    return json.loads(ran.out)


def table(answer):
    name = "player" if "players" in answer else "move"
    return {row[name]: tuple(map(row.get, COUNTS)) for row in answer[f"{name}s"]}


def test_each_rule_set_has_its_table(cli):
    assert cli("stats", "-", stdin=CLUB) == (
        0,
        "english: 3 games, where 1-0 is a win for Black\n"
        "player       games  wins  draws  losses  unknown  score\n"
        "Bo Birch         3     0      1       1        1  25.0%\n"
        "M\u00fcller, Ann      3     1      1       0        1  75.0%\n"
        "\n"
        "international: 1 game, where 1-0 is a win for White\n"
        "player       games  wins  draws  losses  unknown   score\n"
        "Bo Birch         1     1      0       0        0  100.0%\n"
        "M\u00fcller, Ann      1     0      0       1        0    0.0%\n",
        "4 of 4 games in 1 file\n1 game without a result, counted as unknown\n",
    )


def test_json_and_csv_have_the_same_rows(cli):
    answer = stats(cli, CLUB)
    assert (answer["version"], answer["summary"]["counted"]) == (1, 4)
    assert answer["players"][0].pop("spellings") == ["Bo Birch", "Birch, Bo"]
    written = cli("stats", "-", "--csv", stdin=CLUB).out.removeprefix("\ufeff")
    rows = list(csv.DictReader(io.StringIO(written)))
    assert (len(rows), rows[0]) == (4, {k: str(v) for k, v in answer["players"][0].items()})


def test_it_takes_the_conditions_of_find(cli):
    answer = stats(cli, CLUB, "--date", "1985", "--player", "birch")
    assert table(answer) == {"Bo Birch": (1, 0, 0, 1), "M\u00fcller, Ann": (1, 1, 0, 0)}
    assert answer["lacking"]["date"] == 2
    assert stats(cli, CLUB + CLUB, "--unique")["players"] == stats(cli, CLUB)["players"]
    assert stats(cli, CLUB, "--moves", "9-14")["summary"]["counted"] == 1


@pytest.mark.parametrize("game", ['[GameType "21"]\n11-15 1-0', '[GameType "20"]\n32-28 2-0'])
def test_p1_is_the_side_that_moves_first(cli, game):
    assert table(stats(cli, f'[P2 "Bo"] [p1 " Ann "] {game}'))["Ann"] == (1, 1, 0, 0)


@pytest.mark.parametrize(
    ("rest", "note", "record"),
    [
        ("11-15 *", "unfinished", (1, 0, 0, 0)),
        ("11-15", "unfinished", (1, 0, 0, 0)),
        ("11-15 0-0", "unclear", (1, 0, 0, 0)),
        ('[Result "Ann won"] 11-15 *', "unclear", (1, 0, 0, 0)),
        ('[Result "1-0"] 11-15 0-1', "unclear", (1, 0, 0, 0)),
        ('[Result "1-0"] [Result "0-1"] 11-15 *', "unclear", (1, 0, 0, 0)),
        ("11-15 23-19 9-20 1-0", "broken", (1, 1, 0, 0)),
        ('[GameType "55"] 11-15 1-0', "no_rules", None),
        ("32-28 19-23 28x19 14x23 37-32 2-0", "guessed_rules", (1, 0, 0, 1)),
        ('[Result "2-0"] 2-0', "guessed_rules", (1, 1, 0, 0)),
    ],
)
def test_what_is_not_counted_in_full_is_said(cli, rest, note, record):
    answer = stats(cli, f'[Black "Ann"] [White "Bo"] {rest}')
    assert (table(answer).get("Ann"), answer["summary"][note]) == (record, 1)


def test_names_that_are_missing_doubled_or_all_signs(cli):
    names = [("?", "Ann"), ("Ann", "Ann"), ("***", "=+=")]
    text = "".join(f'[Black "{a}"] [White "{b}"]\n11-15 1-0\n\n' for a, b in names)
    answer = stats(cli, text)
    assert table(answer) == {"Ann": (3, 1, 0, 2), "***": (1, 1, 0, 0), "=+=": (1, 0, 0, 1)}
    assert (answer["summary"]["nameless"], answer["summary"]["against_self"]) == (1, 1)
    assert ",'=+=," in cli("stats", "-", "--csv", stdin=text).out


def test_wide_letters_line_up(cli):
    out = cli("stats", "-", stdin='[Black "\u9ad8\u6587"] [White "abcd"] 11-15 1-1').out
    narrow, wide = out.splitlines()[2:]
    assert wide.replace("\u9ad8\u6587", "abcd") == narrow


def test_next(cli):
    assert table(stats(cli, CLUB, "--next")) == {
        "11-15": (2, 1, 0, 0),
        "9-14": (1, 0, 1, 0),
        "32-28": (1, 1, 0, 0),
    }
    answer = stats(cli, CLUB, "--next", "--moves", "1. 11-15 23-19 2. 9-14")
    assert table(answer) == {"22-17": (1, 0, 0, 1), "27-23": (1, 0, 1, 0)}
    assert answer["summary"]["not_reached"] == 2
    assert stats(cli, CLUB, "--next", "--fen", answer["moves"][0]["fen"]) == answer
    fen = dc.apply(dc.Board(), "11-15").fen()
    assert stats(cli, CLUB, "--next", "--fen", fen, "--moves", "23-19 9-14") == answer
    assert "results for White" in cli("stats", "-", "--next", "--fen", fen, stdin=CLUB).out


@pytest.mark.parametrize("form", [[], ["--next"]])
def test_moves_under_rules_of_your_own(cli, form):
    rules = "english,width=6,height=6"
    text = '[Black "Ann"] [White "Bo"] 1. 4-7 13-10 1-0'
    answer = stats(cli, text, *form, "--rules", rules, "--moves", "4-7")
    (row, *_) = answer["moves" if form else "players"]
    assert (row["games"], sorted(row["rules"].split(","))) == (1, sorted(rules.split(",")))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--next", "--moves", "11-19"], "11-19 is illegal"),
        (["--next", "--moves", "11-19", "--player", "nobody"], "11-19 is illegal"),
        (["--next", "--moves", "hello"], "not a line of moves"),
        (["--next", "--fen", "B:W99:B1"], "99"),
        (["--next", "--moves", "11-15", "--moves", "9-14"], "once each"),
        (["--date", "soon"], "soon"),
    ],
)
def test_a_wrong_call(cli, options, words):
    ran = cli("stats", "-", *options, stdin=CLUB)
    assert (ran.status, ran.out, words in ran.err) == (2, "", True)


def test_a_missing_file_does_not_hide_the_others(cli):
    Path("club.pdn").write_text(CLUB, encoding="utf-8")
    ran = cli("stats", "none.pdn", "club.pdn")
    assert (ran.status, "none.pdn" in ran.err, "Bo Birch" in ran.out) == (2, True, True)


def plain_key(name):
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", re.sub("['`]", "", bare.lower()))
    initials = "".join(word for word in words if len(word) == 1)
    return " ".join(sorted([word for word in words if len(word) > 1] + [initials])).strip()


def plain_loop(games):
    """Count through the public API alone, by rule set, row and column."""
    players, moves = Counter(), Counter()
    for game in games:
        rules, result = game.rules, game.tags.get("Result", "*")
        points = {"1-0": 2, "2-0": 2, "1/2-1/2": 1, "1-1": 1, "0-1": 0, "0-2": 0}.get(result)
        if any(found.code == "result-mismatch" for found in game.check()):
            ending = dc.outcome(game.boards()[-1])
            points = 2 * (ending.winner is rules.first_player) if ending and ending.winner else None
        first = next(game.walk(), None)
        if first and first.before.position == dc.Board(rules).position:
            moves.update((rules.name, str(first.move), name) for name in columns(points))
        sides = [str(rules.first_player), str(rules.first_player.opponent)]
        for side, spare in zip(sides, ("P1", "P2"), strict=True):
            if key := plain_key(game.tags.get(side) or game.tags.get(spare, "")):
                players.update((rules.name, key, name) for name in columns(points))
            points = None if points is None else 2 - points
    return players, moves


def columns(points):
    return "games", {2: "wins", 1: "draws", 0: "losses", None: "unknown"}[points]


@pytest.mark.slow
def test_it_agrees_with_a_plain_loop_over_real_files(cli, archive):
    files = [f for f in sorted(archive.glob("*/*.pdn")) if f.parent.name != "syntax"]
    if dc.backend() != "c":
        files = [file for file in files if file.stat().st_size < 60_000]
    players, moves = plain_loop(game for file in files for game in pdn.read(file))
    assert len({rules for rules, _, _ in players}) > 5
    for expected, options, label in ((players, [], "player"), (moves, ["--next"], "move")):
        rows = json.loads(cli("stats", *files, "--json", *options).out)[f"{label}s"]
        name_of = plain_key if label == "player" else str
        found = {
            (row["rules"], name_of(row[label]), name): row[name]
            for row in rows
            for name in (*COUNTS, "unknown")
            if row[name]
        }
        assert found == expected
