"""The validate, format and show commands."""

import errno
import json
import os
from pathlib import Path

import pytest
from helpers import DATA, ROOT

from draughts_core import pdn
from draughts_core.pdn._replay import play_line

CLEAN, ILLEGAL = DATA / "pdn" / "clean.pdn", DATA / "pdn" / "illegal_move.pdn"
UNTIDY = 'Title\n[Event "a"] 11x15 1-0\n[Event "b"]  11-19 *\n'
TIDY = '% Title\n[Event "a"]\n[Result "1-0"]\n\n1. 11-15 *\n\n[Event "b"]  11-19 *\n'


def test_validate_a_clean_file(cli):
    summary = "6 games in 1 file: 6 valid; 0 errors, 0 warnings, 0 style notes\n"
    assert cli("validate", "--strict", ROOT / "examples" / "sample.pdn") == (0, summary, "")
    assert cli("validate", "--quiet", CLEAN) == (0, "", "")


def test_validate_names_the_place_and_sums_up(cli):
    ran = cli("validate", ILLEGAL)
    line, summary = ran.out.splitlines()
    assert ran.status == 1
    assert line.startswith(f"{ILLEGAL}:13:33: error: game 2, move 3: 1-32 is illegal")
    assert summary == "3 games in 1 file: 2 valid, 1 invalid; 1 error, 0 warnings"


def test_validate_takes_folders_and_standard_input_and_goes_on_past_a_missing_file(cli):
    Path("a/b").mkdir(parents=True)
    Path("a/b/one.PDN").write_text("11-15 *")
    Path("a/notes.txt").write_text("11-19 *")
    ran = cli("validate", "missing.pdn", "a", "-", stdin='[GameType "55"] 32-28 *')
    assert (ran.status, ran.err) == (2, "draughts-core: missing.pdn: No such file or directory\n")
    assert ran.out.startswith("<stdin>:1:1: error: game 1: not replayed")
    assert "2 games in 2 files: 1 valid, 1 not replayed" in ran.out


def test_repeated_warnings_are_summed_up_but_json_has_them_all(cli):
    lines = cli("validate", "-", stdin="11-15 odd *\n" * 10).out.splitlines()
    assert (len(lines), lines[3]) == (5, "warning: 7 more of this kind [passed-over]")
    italian = "22-18 *\n" * 10
    guess, summary = cli("validate", "-", stdin=italian).out.splitlines()
    assert (guess.endswith("[guessed-rules]"), summary.endswith("1 warning")) == (True, True)
    data = json.loads(cli("validate", "-", "--json", stdin=italian).out)
    assert [d["game"] for d in data["diagnostics"]] == list(range(1, 11))
    assert (data["summary"]["valid"], data["summary"]["warnings"]) == (10, 10)
    assert json.loads(cli("validate", "--json", CLEAN).out)["diagnostics"] == []


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        ("22-18 *", [], 0),
        ("22-18 *", ["--strict"], 1),
        ("22-18 *", ["--strict", "--rules", "italian"], 0),
        ("22-18 1-0", ["--strict", "--ignore", "guessed-rules,terminator"], 0),
        ("22-18 *", ["--ignore", "no-such-code"], 2),
        ("22-18 *", ["--encoding", "klingon"], 2),
        ("", [], 1),
        ("\0\1\2" * 50, [], 1),
    ],
)
def test_exit_status(cli, text, options, status):
    assert cli("validate", "-", *options, stdin=text).status == status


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


def test_a_flood_of_errors_is_summed_up_but_each_wrong_move_is_printed(cli):
    lines = cli("validate", "-", stdin='[GameType "55"] *\n11-19 *\n' * 20).out.splitlines()
    assert (len(lines), lines[-2]) == (27, "error: 15 more of this kind [unsupported-rules]")


def test_show(cli):
    assert cli("show", ILLEGAL, "--game", 2, "--ply", 4).status == 0
    assert cli("show", "--fen", "W:WK4:B1").out.endswith("White to move\nW:WK4:B1\n")
    assert cli("show", "W:WK4:B1") == cli("show", "--fen", "W:WK4:B1")
    assert "White to move, after 11-15\n" in cli("show", CLEAN, "--game", 3, "--ply", 1).out
    assert cli("show", CLEAN, "--output", "a.svg", "--numbers") == (0, "", "")
    assert Path("a.svg").read_text() == cli("show", CLEAN, "--svg", "--numbers").out
    assert Path("a.svg").read_text().startswith("<svg")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([CLEAN, "--game", 4], 2, "has 3 games"),
        ([CLEAN, "--ply", 13], 2, "plies 0 to 12"),
        (["--ply", 1], 2, "need a PDN file"),
        (["--output", "a.png"], 2, ".svg"),
        ([ILLEGAL, "--game", 2], 1, "line 13"),
    ],
)
def test_show_says_what_it_cannot_show(cli, arguments, status, words):
    ran = cli("show", *arguments)
    assert (ran.status, words in ran.err) == (status, True)


def test_format_replays_each_line_once(cli, monkeypatch):
    lines = []
    for module in ("_validate", "_replay"):
        monkeypatch.setattr(
            f"draughts_core.pdn.{module}.play_line",
            lambda board, line: lines.append(line) or play_line(board, line),
        )
    ran = cli("format", "--fix", "-", stdin='[GameType "21"] 11x15 (9 - 13) 22-18 15-22 *')
    assert ("1. 11-15 (1. 9-13) 1... 22-18 2. 15x22" in ran.out, len(lines)) == (True, 2)
