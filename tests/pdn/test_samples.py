"""Whole files with known answers: the project's own, and public ones where they are at hand."""

import json

import pytest
from helpers import DATA, RULE_SETS, played

import draughts_core as dc
from draughts_core import pdn

FOLDER = DATA / "pdn"
CASES = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def has_error(game):
    return any(found.severity is pdn.Severity.ERROR for found in game.check())


def invalid(games):
    return [number for number, game in enumerate(games, start=1) if has_error(game)]


def assert_round_trip(games):
    text = pdn.dumps(games)
    again = pdn.loads(text)
    assert again == games
    for before, after in zip(games, again, strict=True):
        if dict(before.tags) != dict(after.tags):  # only a FEN is ever spelled another way
            assert dict(before.tags) | {"FEN": before.boards()[0].fen()} == dict(after.tags)
    assert pdn.dumps(again) == text


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_own_file(case):
    games = list(pdn.read(FOLDER / case["file"]))
    assert invalid(games) == case.get("invalid", [])
    if "same_as" in case:
        clean = pdn.read(FOLDER / case["same_as"])
        assert [(g.tags, g.moves()) for g in games] == [(g.tags, g.moves()) for g in clean]
    elif "moves" in case:
        assert [played(game).split() for game in games] == case["moves"]
    else:
        assert len(games) == case["games"]
    assert_round_trip(games)


@pytest.mark.slow
def test_every_public_file_gets_its_verdicts(archive):
    lists = [archive / "expected.json", archive / "expected_further.json"]
    for expected in [file for path in lists for file in json.loads(path.read_bytes())]:
        (rules,) = [rules for rules in RULE_SETS if rules.name == expected["rules"]]
        games = list(pdn.read(archive / expected["file"]))
        if dc.backend() == "python" and len(games) > 5000:
            assert invalid(games[::10]) == []  # all of them take a minute
            continue
        bad = invalid(games)
        good = [game for number, game in enumerate(games, start=1) if number not in bad]
        assert (len(games), bad) == (expected["games"], [g["game"] for g in expected["invalid"]])
        assert sum(len(game.moves()) for game in good) == expected["plies"]
        assert {game.boards()[0].rules for game in good[:1000]} == {rules}
        assert_round_trip(games[:1000])


def test_games_that_were_played_out_have_the_winner_of_their_result(archive):
    decided = 0
    for expected in json.loads((archive / "expected_further.json").read_bytes()):
        for game in pdn.read(archive / expected["file"]):
            if (ending := dc.outcome(game.boards()[-1])) and ending.winner:
                assert game.tags["Result"].startswith("0") == (ending.winner is dc.Color.BLACK)
                decided += 1
    assert decided > 15


def test_the_one_error_in_tinsley(archive):
    found = pdn.validate(archive / "english" / "tinsley.pdn")
    errors = [(d.game, d.line, d.code) for d in found if d.severity is pdn.Severity.ERROR]
    assert errors == [(541, 5588, "illegal-move")]


def test_the_standards_syntax_samples(archive):
    samples = sorted((archive / "syntax").glob("*.pdn"))
    assert len(samples) > 5
    for sample in samples:
        errors = {d.code for d in pdn.validate(sample) if d.severity is pdn.Severity.ERROR}
        fails = sample.name.startswith("fail_")
        assert errors - {"rules-needed"} == ({"unmatched-bracket"} if fails else set()), sample.name
