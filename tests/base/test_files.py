"""format loses nothing: no name, no link, no owner and no game."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from helpers import COMMAND, posix_only, python

from draughts_core import pdn

IVAN = "\u0418\u0432\u0430\u043d"
GAME = f'[Black "{IVAN}"] 11-15 *'


def names():
    return sorted(str(file) for file in Path().rglob("*") if file.is_file())


def test_an_encoding_for_a_folder_leaves_its_utf8_alone_run_after_run(cli):
    Path("a.pdn").write_bytes(GAME.encode("cp1251"))
    Path("b.pdn").write_bytes(GAME.encode())
    for _ in range(2):
        assert cli("format", "--in-place", ".", "--encoding", "cp1251").status == 0
        assert [IVAN in Path(name).read_text("utf-8") for name in ("a.pdn", "b.pdn")] == [
            True,
            True,
        ]
        assert names() == ["a.pdn", "a.pdn.orig", "b.pdn", "b.pdn.orig"]
        assert Path("a.pdn.orig").read_bytes() == GAME.encode("cp1251")


@pytest.mark.parametrize("how", [["--in-place"], ["--output", "./a.pdn"]])
def test_the_original_is_kept_after_a_guess_and_never_overwritten(cli, how):
    Path("a.pdn").write_bytes(GAME.encode("cp866"))
    Path("a.pdn.orig").write_text("older")
    assert "kept as" in cli("format", "a.pdn", *how).err
    assert [Path(name).read_bytes() for name in names()[1:]] == [b"older", GAME.encode("cp866")]


def test_a_program_that_rewrites_a_guessed_file_keeps_it_too(tmp_path):
    (file := tmp_path / "a.pdn").write_bytes(GAME.encode("cp1251"))
    with pytest.warns(UserWarning, match="a.pdn.orig"):
        pdn.write(file, pdn.read(file))
    assert (tmp_path / "a.pdn.orig").read_bytes() == GAME.encode("cp1251")


def test_the_callers_rules_are_not_stamped_on_games_that_speak_against_them(cli):
    english = '[FEN "W:W22:B1"] 22-18 1-0\n\n[Event "forfeit"] 1-0\n'
    Path("a.pdn").write_text(english)
    Path("b.pdn").write_text('[Event "forfeit"] 1-0\n\nc3-d4 *')
    assert "[rules-mismatch]" in cli("format", "--in-place", ".", "--rules", "russian").err
    assert Path("a.pdn").read_text() == english
    assert Path("b.pdn").read_text().count('[GameType "25"]') == 2


def test_the_output_is_no_input(cli):
    Path("d").mkdir()
    Path("d/a.pdn").write_text("11-15 *")
    for _ in range(2):
        assert cli("format", "d", "--output", "d/all.pdn") == (0, "", "")
        assert Path("d/all.pdn").read_text() == "1. 11-15 *\n"
    Path("d/all.pdn").write_text("9-13 *")
    assert "could be lost" in cli("format", "d", "--output", "d/all.pdn").err
    assert Path("d/all.pdn.orig").read_text() == "9-13 *"


@pytest.mark.parametrize("text", ["11x15 *", "11-15" + " " * 99 + "*"], ids=["grows", "shrinks"])
def test_hard_links_stay_one_file(cli, text):
    Path("a.pdn").write_text(text)
    os.link("a.pdn", "b.pdn")
    assert cli("format", "--in-place", "a.pdn").status == 0
    assert (Path("b.pdn").read_text(), names()) == ("1. 11-15 *\n", ["a.pdn", "b.pdn"])


@pytest.mark.skipif(not hasattr(os, "setxattr") or os.geteuid(), reason="needs root on Linux")
def test_the_owner_and_the_attributes_stay(cli):
    Path("a.pdn").write_text("11x15 *")
    os.chown("a.pdn", 1234, 567)
    os.setxattr("a.pdn", "user.club", b"harbour")
    assert cli("format", "--in-place", "a.pdn").status == 0
    after = Path("a.pdn").stat()
    assert (after.st_uid, after.st_gid, os.getxattr("a.pdn", "user.club")) == (
        1234,
        567,
        b"harbour",
    )


@posix_only
def test_sigterm_leaves_no_temporary_file(tmp_path):
    ran = python(
        "import signal; from draughts_core import pdn\n"
        f"pdn.write({str(tmp_path / 'a.pdn')!r}, map(signal.raise_signal, [signal.SIGTERM]))"
    )
    assert (ran.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])


@posix_only
@pytest.mark.parametrize(
    ("setting", "cause"), [("exec >&-", "is closed"), ("ulimit -f 1; exec >out", "too large")]
)
def test_output_that_cannot_be_written_is_status_2(setting, cause, tmp_path):
    shell = [
        "sh",
        "-c",
        f'{setting}; exec "$@"',
        "sh",
        COMMAND[0],
        "-u",
        *COMMAND[1:],
        "format",
        "-",
    ]
    game = "11-15 {" + "a" * 3000 + "} *"
    ran = subprocess.run(shell, input=game, cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, cause in ran.stderr, ran.stderr.count("\n")) == (2, True, 1)
