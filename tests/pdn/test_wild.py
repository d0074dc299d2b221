"""What real programs write, and what must survive ``format --in-place``."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import DATA, played

from draughts_core import pdn


def cases(*folders):
    listed = [
        case | {"path": DATA / folder / case["file"]}
        for folder in folders
        for case in json.loads((DATA / folder / "expected.json").read_bytes())
    ]
    return pytest.mark.parametrize("case", listed, ids=lambda case: case["file"])


@cases("pdn_wild", "pdn_unseen")
def test_a_wild_file(case):
    games = list(pdn.read(case["path"]))
    found = [diagnostic for game in games for diagnostic in game.check()]
    for game, moves in zip(games, case["moves"], strict=True):
        errors = [d for d in game.check() if d.severity is pdn.Severity.ERROR]
        assert bool(errors) == (moves is None), errors
        if moves is not None:
            assert (game.rules.name, played(game).split()) == (case["rules"], moves)
    assert case.get("says", "") in " ".join(map(str, found))
    assert not {diagnostic.code for diagnostic in found} & set(case.get("no_codes", []))
    for game, tags in zip(games, case.get("tags", []), strict=False):
        assert {name: game.tags[name] for name in tags} == tags
    for game, winner in zip(games, case.get("winners", []), strict=False):
        assert winner is None or game.outcome().winner.value == winner
    for game, comments in zip(games, case.get("game_comments", []), strict=False):
        assert comments is None or list(game.comments) == comments
    text = pdn.dumps(games)
    assert all(f"{{{comment}}}" in text for comment in case.get("comments", []))
    assert [(game, game.rules) for game in pdn.loads(text)] == [(g, g.rules) for g in games]


@cases("pdn_archives")
def test_a_file_from_an_archive(case, cli):
    games, path = list(pdn.read(case["path"])), case["path"]
    assert cli("validate", path).status == case.get("error", 0)
    twice = pdn.loads(cli("find", path, path).out)
    assert twice == 2 * games
    written = cli("format", path).out
    assert pdn.loads(written) == games
    assert all(text in written for text in case.get("written", []))
    if "moves" in case:
        assert [(g.rules.name, played(g).split()) for g in games] == [
            (case["rules"], moves) for moves in case["moves"]
        ]
    if "winners" in case:
        assert [game.outcome().winner.value for game in games] == case["winners"]
    if "players" in case:
        assert sorted(row.name for row in pdn.players(path)) == case["players"]


@cases("encodings")
def test_no_name_is_lost(case, cli):
    file = Path(shutil.copy(case["path"], "a.pdn"))
    original = file.read_bytes()
    ran = cli("format", "--in-place", file)
    is_mixed = case["file"] in ("one_bad_byte.pdn", "utf8_cut_name.pdn")  # these may be misread
    assert is_mixed or case["holds"] in file.read_text(encoding="utf-8")
    assert "[guessed-encoding]" in ran.err
    assert (ran.status, Path("a.pdn.orig").read_bytes()) == (0, original)
    assert "the original is kept as a.pdn.orig" in ran.err
