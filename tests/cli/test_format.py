"""The format command."""

import errno
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import DATA

from draughts_core import pdn
from draughts_core.pdn._replay import play_line

CLEAN = DATA / "pdn" / "clean.pdn"
UNTIDY = 'Title\n[Event "a"] 11x15 1-0\n[Event "b"]  11-19 *\n'
TIDY = '% Title\n[Event "a"]\n[Result "1-0"]\n\n1. 11-15 *\n\n[Event "b"]  11-19 *\n'


def test_format_carries_errors_and_passed_over_text_through(cli):
    ran = cli("format", "-", stdin=UNTIDY)
    assert (ran.status, ran.out) == (1, TIDY)
    assert "[passed-over]" in ran.err
    assert "[illegal-move]" in ran.err


def test_format_checks_and_replaces(cli):
    file = Path("a.pdn")
    file.write_bytes(CLEAN.read_text(encoding="utf-8").encode("utf-16"))
    assert cli("format", "--check", ".")[:2] == (1, "would reformat a.pdn\n")
    assert cli("format", file, "--output", "b.pdn") == (0, "", "")
    assert cli("format", "--in-place", ".") == (0, "reformatted a.pdn\n", "")
    assert cli("format", "--check", ".") == (0, "", "")
    assert file.read_bytes() == pdn.dumps(pdn.read(CLEAN)).encode() == Path("b.pdn").read_bytes()


@pytest.mark.parametrize("fault", ["full disk", "bad bytes", "no game"])
def test_a_file_that_cannot_be_formatted_stays_whole(cli, monkeypatch, fault):
    data = b"Dear Sir" if fault == "no game" else b'11x15 * [Event "\xff"] *'
    Path("a.pdn").write_bytes(data)

    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    encoding = "utf-8" if fault == "bad bytes" else "latin-1"
    ran = cli("format", "--in-place", "a.pdn", "--encoding", encoding)
    assert ran.status == (2 if fault == "full disk" else 1)
    assert "draughts-core: a.pdn" in ran.err
    assert [(file.name, file.read_bytes()) for file in Path().iterdir()] == [("a.pdn", data)]


def test_format_replays_each_line_once(cli, monkeypatch):
    lines = []
    for module in ("_validate", "_replay"):
        monkeypatch.setattr(
            f"draughts_core.pdn.{module}.play_line",
            lambda board, line, *rest: lines.append(line) or play_line(board, line, *rest),
        )
    ran = cli("format", "--fix", "-", stdin='[GameType "21"] 11x15 (9 - 13) 22-18 15-22 *')
    assert ("1. 11-15 (1. 9-13) 1... 22-18 2. 15x22" in ran.out, len(lines)) == (True, 2)


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize("name", ["title_line", "no_terminators", "illegal_move", "variations"])
def test_the_diff_applies(cli, name):
    file = Path(shutil.copy(DATA / "pdn" / f"{name}.pdn", "a.pdn"))
    expected, ran = cli("format", file).out, cli("format", "--diff", file)
    subprocess.run(["patch", "-F0", "a.pdn"], input=ran.out.encode(), check=True)
    assert (ran.status, file.read_text(encoding="utf-8")) == (1, expected)
    assert cli("format", "--diff", file, "--ignore", "illegal-move")[:2] == (0, "")


def test_each_file_is_replaced_and_compared_on_its_own(cli):
    Path("a.pdn").write_bytes('[White "J\u00f6rg M\u00fcller"] 11x15 *'.encode("cp1252"))
    Path("b.pdn").write_text("\n\n9x13 *\n")
    assert cli("format", "--diff", ".").out.endswith("-9x13 *\n+1. 9-13 *\n")
    Path("b.pdn").write_bytes(b"9x13 *\n")
    assert cli("format", "--in-place", ".").status == 0
    assert sorted(file.name for file in Path().iterdir()) == ["a.pdn", "a.pdn.orig", "b.pdn"]


def test_the_worst_failure_gives_the_exit_status(cli):
    Path("b.pdn").write_text("Dear Sir")
    assert cli("format", "--check", "missing.pdn", "b.pdn").status == 2
