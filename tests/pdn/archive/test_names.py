"""Which names are one player's, and which a search finds."""

import re

import pytest

from draughts_core import pdn
from draughts_core.pdn._archive._names import player_key

IVANOV = "\u0418\u0432\u0430\u043d\u043e\u0432"
GAO, WENLONG = "\u9ad8", "\u6587\u9f99"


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
    ("one", "other"),
    [
        *(("Pine", "Pine++"), ("Pine+", "Pine++"), ("Pine", "Pine--"), ("C Bot", "C# Bot")),
        *(("Engine 1.10", "Engine 10.1"), ("Engine 1.5", "Engine 15"), ("Level 1", "Level -1")),
        *(("Bot v2 d8", "Bot d8 v2"), ("Engine", "Engine 2")),
    ],
)
def test_signs_and_the_order_of_numbers_count(one, other):
    games = [pdn.Game(tags={"White": name}, mainline=["11-15"]) for name in (one, other)]
    assert len(pdn.players(games)) == len(pdn.unique(games, same_players=True)) == 2
    assert list(pdn.find(games, player=other)) == games[1:]


def test_two_names_that_meet_in_a_game_are_two_players():
    pairs = [("Wei Li", "Li Wei"), ("wei  li", "Ann"), ("ann", "LI WEI"), ("Bot", "bot")]
    games = [pdn.Game(tags={"White": white, "Black": black}) for white, black in pairs]
    assert {frozenset(row.spellings) for row in pdn.players(games)} == {
        *map(frozenset, [("Wei Li", "wei  li"), ("Li Wei", "LI WEI"), ("Ann", "ann")]),
        *map(frozenset, [("Bot",), ("bot",)]),
    }
