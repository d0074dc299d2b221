"""The bench command: what its flags mean, what it prints, and its exit status."""

import json
import shlex
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import DATA, ROOT, needs_kernel

import draughts_core as dc
from draughts_core import bench

SMALL = ("bench", "--table", "start", "--depth", 3)
RIGHT, WRONG = (("--python", f"theirs:{name}") for name in ("right", "wrong"))
SOURCE = """
import functools, draughts_core as dc
def counting(rules):
    return lambda fen, depth: dc.perft(dc.Board.from_fen(fen, rules=rules), depth)
right = counting(dc.ENGLISH)
wrong = counting(dc.ENGLISH.with_options(forced_capture=False))
moves = dc.legal_moves
def pool(board):
    return moves(dc.Board.from_pieces(board.pieces(), turn=board.turn, rules=dc.POOL))
def played(so_far):
    return moves(functools.reduce(dc.apply, so_far, dc.Board()))
"""


@pytest.fixture(autouse=True)
def theirs(cli):
    Path("theirs.py").write_text(SOURCE)


@pytest.fixture
def call(cli, monkeypatch):
    """Gives the arguments that some words pass to the library."""

    def arguments(*words):
        calls, report = [], bench.run(table="start", depth=1)
        with monkeypatch.context() as patch:
            patch.setattr(bench, "run", lambda *a, **k: calls.append((a, k)) or report)
            assert cli("bench", *words).status == 0
        return calls[0]

    return arguments


def test_every_table_is_checked_and_the_back_end_is_named(cli):
    ran = cli("bench", "--depth", 2)
    assert ran.status == 0
    assert f"{dc.backend()} back end, 1 job, no hash table" in ran.out
    assert ran.out.endswith(f"{len(bench.tables())} tables: all counts right\n")


def test_each_flag_reaches_the_library(call):
    words = "--rules pool --seconds 5 --no-merge-routes --fen B:W32:B1 --table start --deep"
    words += " --repeat 3 --timeout 7 --jobs 2 --hash-mb 4 --compare a.json --fail-below 0.5"
    _, keywords = call(*RIGHT, *words.split())
    del keywords["progress"]
    assert keywords == {
        "rules": dc.POOL,
        "seconds": 5,
        "merge_routes": False,
        "positions": ["B:W32:B1"],
        "table": "start",
        "depth": None,
        "deep": True,
        "repeat": 3,
        "timeout": 7,
        "jobs": 2,
        "hash_mb": 4,
        "compare": Path("a.json"),
        "fail_below": 0.5,
    }


def test_options_belong_to_the_generator_before_them(call):
    generators, _ = call(
        *("--command", "bin/prog -x {fen} {depth}", "--moves-pipe", "prog", "--from-start"),
        *("--python", "a:b", "--python", "a:b", "--from-start", "--count-regex", "n=(.+)"),
        *("--pipe", "prog", "--name", "mine", "--moves-python", "a:c"),
    )
    command = bench.Program("bin/prog -x {fen} {depth}", count_regex="n=(.+)")
    pipe = bench.Program("prog", pipe=True)
    assert generators == (
        bench.Generator("prog -x", perft=command, moves=pipe, from_start=True),
        bench.Generator("a:b", perft="a:b"),
        bench.Generator("a:b (2)", moves="a:b", from_start=True),
        bench.Generator(
            "mine", perft=bench.Program("prog", pipe=True, count_regex="n=(.+)"), moves="a:c"
        ),
    )


@pytest.mark.parametrize("flag", ["--moves", "--from-start"])
def test_a_flag_for_all_the_generators(call, flag):
    generators, _ = call(flag, "--python", "a:b", "--python", "a:c")
    found = [(each.perft, each.moves, each.from_start) for each in generators]
    assert found == [(None, name, flag == "--from-start") for name in ("a:b", "a:c")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_positions(call, encoding):
    text = '# mine\r\n[FEN "B:W32:B1"]\r\n\r\nW:WK14:B1,2 # a king\r\n'
    Path("mine.txt").write_bytes(text.encode(encoding))
    _, keywords = call(*RIGHT, "--fens", "mine.txt")
    assert [board.fen() for board in keywords["positions"]] == ["B:W32:B1", "W:WK14:B1,2"]


def test_the_exit_status_is_that_of_the_worst_verdict(cli):
    assert cli(*SMALL, *RIGHT).status == 0
    assert cli(*SMALL, *RIGHT, *WRONG).status == 1
    ran = cli(*SMALL, *WRONG, "--pipe", "/no/such/engine --perft")
    assert (ran.status, "engine --perft: there is no program" in ran.err) == (2, True)
    assert "engine --perft: not run" in ran.out


def test_the_forms_of_the_report(cli):
    run = json.loads(cli(*SMALL, *RIGHT, "--json").out)
    assert run.keys() == bench.run(table="start", depth=1).to_dict().keys()
    assert cli(*SMALL, *WRONG, "--markdown", "--junit", "run.xml").out.startswith("| generator |")
    assert ElementTree.parse("run.xml").find(".//failure") is not None


@needs_kernel
def test_a_report_names_flags_and_not_keywords(cli):
    assert "as with --no-merge-routes" in cli("bench", *RIGHT, "--merge-routes", "--json").out
    assert "as with --rules pool" in cli("bench", "--moves", "--python", "theirs:pool").out
    chatty = shlex.join([sys.executable, "-c", "print('1 or 2')"]) + " {fen} {depth}"
    assert "give --count-regex" in cli(*SMALL, "--command", chatty).out


@pytest.mark.slow
def test_the_example_passes_in_every_form(cli):
    shutil.copy(ROOT / "examples" / "my_generator.py", ".")
    program = f"{shlex.quote(sys.executable)} my_generator.py {{fen}} {{depth}}"
    both = "--python", "my_generator:perft", "--moves-python", "my_generator:moves"
    played = "--python", "theirs:played", "--from-start"
    ran = cli(*SMALL, *both, "--command", program, *played, "--json")
    results = json.loads(ran.out)["generators"]
    assert ran.status == 0
    assert [each["asked_for"] for each in results] == ["counts", "counts", "games"]
    assert all(each["ours_over_theirs"] > 0 for each in results)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--name", "a", *RIGHT), "must follow a --python"),
        ((*RIGHT, "--name", "a", "--name", "b"), "'b' must follow"),
        ((*RIGHT, "--name", "a", *WRONG, "--name", "a"), "two generators have the name 'a'"),
        ((*RIGHT, "--name", " "), "is empty"),
        (("--moves-python", "a:b"), "--moves-python 'a:b' must follow"),
        (("--moves", *RIGHT, "--moves-pipe", "a"), "that has no moves yet"),
        (("--fail-below", 0.9), "give --compare"),
        (("--fail-below", "nan"), "must be above 0"),
        (("--moves",), "need a --python"),
        (("--moves", *RIGHT, "--table", "start"), "--table is for counts"),
        ((*RIGHT, "--from-start", "--fen", "B:W32:B1"), "cannot be given a FEN"),
        (("--seconds", 0), "must be above 0"),
        (("--json", "--markdown"), "give one of them"),
        (("--junit", "nowhere/run.xml"), "not a file in an existing folder"),
        (("--junit", "games.pdn", "--deep"), "would replace the games"),
        ((*RIGHT, "--compare", "ours.json", "--fail-below", 1), "no speed of 'theirs:right'"),
        (("--compare", "missing.json"), "missing.json: No such file"),
        ((*RIGHT, "--fens", "bad.txt"), "bad.txt, line 2"),
        (("--fen", "B:W32:B1"), "check your generator"),
        (("--count-regex", "(.*)"), "give --command or --pipe"),
        (("--pipe", "prog", "--count-regex", "nodes"), "--count-regex: 'nodes' needs one group"),
        (("--pipe", ""), "there is no program"),
        (("--command", "prog"), "needs {fen} and {depth}"),
        (("--python", "no_such_module:perft"), "ModuleNotFoundError"),
        (("--python", "perft"), "not of the form module:function"),
    ],
)
def test_a_wrong_call_is_status_2(cli, arguments, words):
    shutil.copy(DATA / "stored" / "bench-v1.json", "ours.json")
    Path("bad.txt").write_text("B:W32:B1\nB:W33:B1\n")
    Path("games.pdn").write_text('[Event "a"] 1. 11-15 *')
    ran = cli("bench", *arguments)
    assert (ran.status, ran.out, words in ran.err) == (2, "", True)
