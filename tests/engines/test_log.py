"""A match saves whole games, or says why it cannot."""

import subprocess
from pathlib import Path

import pytest
from helpers import COMMAND, posix_only

from draughts_core import pdn
from draughts_core.cli import match


def files():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


@posix_only
@pytest.mark.parametrize("blocks", [0, 3])
def test_a_match_on_a_full_disk_leaves_whole_games_and_names_the_file(tmp_path, blocks):
    limited = ["sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh", *COMMAND]
    command = [*limited, "match", "easy", "easy", "--seed", "1", "--output", "m.pdn"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    saved = ran.stdout.count("Game ")
    assert ran.returncode == 2
    assert f"m.pdn: File too large, so game {saved + 1} was not saved" in ran.stderr
    if blocks:
        games = list(pdn.read(tmp_path / "m.pdn"))
        assert len(games) == saved > 0
        assert pdn.dumps(games) == (tmp_path / "m.pdn").read_text()
    else:
        assert not list(tmp_path.iterdir())


def test_a_match_that_cannot_start_names_its_cause_and_leaves_no_file(cli):
    ran = cli("match", "no-such-engine hub", "easy")
    assert (ran.status, files()) == (2, {})
    assert "No such file or directory: 'no-such-engine'" in ran.err


def test_a_match_goes_on_in_a_file_that_was_replaced_meanwhile(cli, monkeypatch):
    def replace_the_file(_line):
        pdn.write("match.pdn", pdn.read("match.pdn"))

    monkeypatch.setattr(match, "say", replace_the_file)
    assert cli("match", "easy", "easy", "--games", 4, "--max-plies", 10).status == 0
    assert len(list(pdn.read("match.pdn"))) == 4


@pytest.mark.parametrize("text", ['[FEN "W:W21,22:B1,2"]\n', "1. 11-15 % a note", "11-15 *"])
def test_the_games_that_are_in_the_file_stay_as_they_are(cli, text):
    Path("match.pdn").write_text(text)
    assert cli("match", "easy", "easy", "--games", 2, "--max-plies", 6).status == 0
    first, *others = pdn.read("match.pdn")
    assert ([first], [game.check() for game in others]) == (pdn.loads(text), [(), ()])
