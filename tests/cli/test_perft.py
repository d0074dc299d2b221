"""The perft and bench commands."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import attrs
import pytest
from helpers import ROOT

import draughts_core as dc
from draughts_core import bench

EXAMPLE = ROOT / "examples" / "my_generator.py"
SMALL = ("bench", "--table", "start", "--depth", 3)


def program(code):
    return f"{shlex.join([sys.executable, '-c', code])} {{fen}} {{depth}}"


def test_perft(cli):
    assert cli("perft", 5) == (0, "7361\n", "")
    assert cli("perft", 3, "--rules", "International").out == "658\n"
    assert cli("perft", 2, "--fen", "B:W32:B1", "--divide").out == "1-5 2\n1-6 2\n4\n"
    assert cli("perft", 1, "--fen", "B:W15,16,23,24:BK11", "--merge-routes").out == "1\n"
    data = json.loads(cli("perft", 4, "--divide", "--json", "--jobs", 2, "--hash-mb", 1).out)
    assert (data["leaves"], sum(data["divide"].values())) == (1469, 1469)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["perft", "-1"], "no whole number"),
        (["perft", "256"], "from 0 to 255"),
        (["perft", "2", "--fen", "B:W33:B1"], "no square '33'"),
        (["perft", "2", "--rules", "chess"], "is no rule set"),
        (["bench", "--table", "nowhere"], "there are start"),
        (["bench", "--command", "prog"], "needs {fen} and {depth}"),
        (["bench", "--command", "no-such-program {fen} {depth}"], "there is no program"),
        (["bench", "--python", "no_such_module:perft"], "ModuleNotFoundError"),
        (["bench", "--compare", "missing.json"], "missing.json: No such file"),
        (["bench", "--compare", EXAMPLE], "no run that bench --json saved"),
        ([], "COMMAND"),
    ],
)
def test_a_wrong_call_is_status_2(cli, arguments, words):
    ran = cli(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err


def test_bench_checks_every_table_and_names_the_back_end(cli):
    ran = cli("bench", "--depth", 2)
    assert ran.status == 0
    assert f"{dc.backend()} back end, 1 job, no hash table" in ran.out
    assert ran.out.endswith(f"{len(bench.tables())} tables: all counts right\n")


def test_a_wrong_count_is_status_1(cli, monkeypatch):
    wrong = attrs.evolve(bench.tables()[0], counts=(7, 50, 302))
    monkeypatch.setattr("draughts_core.cli.bench.tables", lambda: [wrong])
    ran = cli("bench")
    assert ran.status == 1
    assert "counts 49; the table has 50" in ran.out


def test_compare_never_mixes_runs_with_and_without_a_hash_table(cli):
    Path("run.json").write_text(cli(*SMALL, "--json", "--repeat", 2).out)
    assert cli(*SMALL, "--compare", "run.json").out.splitlines()[2].endswith("x")
    assert "not saved" in cli("bench", "--depth", 1, "--compare", "run.json").out
    refused = cli(*SMALL, "--compare", "run.json", "--hash-mb", 1)
    assert (refused.status, "cannot be compared" in refused.err) == (2, True)


@pytest.mark.parametrize(
    "theirs",
    [
        ("--python", "my_generator:perft"),
        ("--command", f"{shlex.quote(sys.executable)} my_generator.py {{fen}} {{depth}}"),
    ],
)
@pytest.mark.slow
def test_their_generator_is_checked_and_timed(cli, theirs):
    shutil.copy(EXAMPLE, ".")
    ran = cli(*SMALL, *theirs, "--json")
    (row,) = json.loads(ran.out)["results"]
    assert (ran.status, row["their_leaves"], row["fault"]) == (0, 302, None)
    assert row["their_seconds"] > 0

    Path("my_generator.py").write_text(EXAMPLE.read_text().replace("captures or [", "captures + ["))
    ran = cli(*SMALL, *theirs)
    assert ran.status == 1
    assert "Reached by: 9-13 22-17" in ran.out


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("raise SystemExit('no board')", "crashed with exit status 1 at depth 1"),
        ("import os; os.abort()", "crashed by signal 6" if os.name == "posix" else "crashed"),
        ("import time; time.sleep(99)", "hung"),
        ("print('depth 1: 7 in 2 ms')", "unreadable answer"),
        ("print(-7)", "unreadable answer"),
        ("while True: print(7 * 10**50)", "unreadable answer"),
    ],
)
def test_a_program_that_gives_no_count(cli, code, words):
    ran = cli(*SMALL, "--command", program(code), "--timeout", 1 if words == "hung" else 60)
    assert (ran.status, words in ran.out) == (1, True)


def test_no_shell_sees_the_command(cli):
    ran = cli(
        "bench",
        "--table",
        "start",
        "--depth",
        1,
        "--command",
        program("print('nodes: 7')") + " ; touch made",
    )
    assert (ran.status, Path("made").exists()) == (0, False)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("os._exit(3)", "crashed (exit code 3)"),
        ("time.sleep(99)", "hung"),
        ("return 7.0", "unreadable"),
    ],
)
def test_a_function_that_gives_no_count(cli, body, words):
    Path("theirs.py").write_text(f"import os, time\ndef perft(fen, depth):\n    {body}\n")
    ran = cli(*SMALL, "--python", "theirs:perft", "--timeout", 1 if words == "hung" else 60)
    assert (ran.status, words in ran.out) == (1, True)
