"""No command replaces a file of games without keeping a copy."""

import gzip
import io
import os
import sys
from pathlib import Path

import pytest
from helpers import posix_only

from draughts_core.cli import main
from draughts_core.pdn._save import holds_games

GAMES = b'[Event "mine"] 1. 9-13 22-18 1-0\n'
PACKED = gzip.compress(GAMES, mtime=0)  # each worker must give a test the same name
BENCH = "bench --rules english --table start --depth 1 --junit"
WRITERS = ["format in.pdn --output", "review in.pdn --nodes 5 --output"]
REPORTS = {
    "r.csv": "review in.pdn --nodes 5 --csv --output",
    "r.json": "review in.pdn --nodes 5 --json --output",
    "r.html": "show in.pdn --output",
    "r.svg": "show in.pdn --output",
    "r.txt": "show in.pdn --output",
    "r.xml": BENCH,
}


@pytest.fixture(autouse=True)
def _an_input(cli):
    Path("in.pdn").write_text('[Event "[x]"] 1. 11-15 23-19 2. 15-18 *\n\n1. 11-15 {[Event "a"]} *')


def names():
    return sorted(file.name for file in Path().iterdir())


@pytest.mark.parametrize(
    "data",
    [
        *(GAMES, b"11-15 23-19", b'[White "Ann"]', b"1. 11-15 {oops", b"{A note} *"),
        *(b'{"Immortal": by Lees} 11-15 *', b"+---+\n| a |\n+---+\n\n 11-15 *"),
        *(GAMES.decode().encode("utf-16"), PACKED, PACKED[:-9]),
        *(b"A title\n" + GAMES, b"<html><pre>\n" + GAMES, b"file,game,White,\n\n11-15 *"),
    ],
)
def test_what_holds_games(data):
    Path("a").write_bytes(data)
    assert holds_games("a")


@pytest.mark.parametrize(
    "data", [b"", b"Dear Sir", b'{"a": "11-15"}', b"\x89PNG\r\n\x1a\n" + bytes(99)]
)
def test_what_holds_none(data):
    Path("a").write_bytes(data)
    assert not holds_games("a")


@pytest.mark.parametrize("command", WRITERS)
def test_other_games_are_kept_and_a_second_run_just_works(cli, command):
    Path("a.pdn").write_bytes(GAMES)
    first, second = (cli(*command.split(), "a.pdn") for _ in range(2))
    assert (first.status, "kept as a.pdn.orig" in first.err) == (0, True)
    assert (second.status, "kept" in second.err) == (0, False)
    assert (names(), Path("a.pdn.orig").read_bytes()) == (["a.pdn", "a.pdn.orig", "in.pdn"], GAMES)


def test_games_that_are_written_again_need_no_copy(cli):
    Path("a.pdn").write_bytes(GAMES)
    assert cli("format", "in.pdn", "./a.pdn", "--output", "a.pdn").status == 0
    assert (names(), '"mine"' in Path("a.pdn").read_text()) == (["a.pdn", "in.pdn"], True)


def test_some_games_from_a_pipe_do_not_replace_all(cli):
    Path("a.pdn").write_bytes(GAMES)
    assert cli("format", "-", "--output", "a.pdn", stdin="11-15 *").status == 0
    assert Path("a.pdn.orig").read_bytes() == GAMES


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_replaces_a_report_and_never_games(cli, name):
    words = [*REPORTS[name].split(), name]
    assert [cli(*words).status for _ in range(2)] == [0, 0]
    assert names() == ["in.pdn", name]
    for data in (Path(name).read_bytes() + b"\n" + GAMES, GAMES):
        Path(name).write_bytes(data)
        ran = cli(*words)
        assert (ran.status, ran.out, f"{name} is left alone" in ran.err) == (2, "", True)
        assert Path(name).read_bytes() == data


@posix_only
@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_does_it_through_a_link(cli, name, link):
    Path("a.pdn").write_bytes(GAMES)
    link("a.pdn", name)
    assert (cli(*REPORTS[name].split(), name).status, Path("a.pdn").read_bytes()) == (2, GAMES)


@pytest.mark.parametrize("words", ["review - --csv --output s.txt", "show - --output s.txt"])
def test_nor_does_it_replace_standard_input(monkeypatch, words):
    Path("s.txt").write_bytes(GAMES)
    with Path("s.txt").open("rb") as file:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(file))
        assert (main(words.split()), Path("s.txt").read_bytes()) == (2, GAMES)
