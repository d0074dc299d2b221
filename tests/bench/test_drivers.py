"""Generators in other processes: their answers, crashes and hangs."""

import os
import re
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bench.planted import SMALL

import draughts_core as dc
from draughts_core import bench

COUNT = "dc.perft(dc.Board.from_fen(fen), int(depth))"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(code, *more, **options):
    return bench.Program([sys.executable, "-c", code, "{fen}", "{depth}", *more], **options)


def pipe(answer=f"print({COUNT}, flush=True)", first="", **options):
    code = (
        f"import sys, time, draughts_core as dc\n{first}\n"
        f"for fen, depth in map(str.split, sys.stdin): {answer}"
    )
    return bench.Program(shlex.join([sys.executable, "-c", code]), pipe=True, **options)


def result(perft, **options):
    return bench.run(bench.Generator("theirs", perft=perft), **SMALL | options).generators[0]


def failure(perft, **options):
    (fault,) = result(perft, **options).faults
    return str(fault)


@pytest.mark.slow
def test_a_pipe_is_started_once_and_has_longer_to_start():
    first = "open('starts', 'a').write('x'); print('Engine 2'); time.sleep(1.5)"
    passed = result(pipe(first=first), table=None, depth=2, timeout=1.4)
    assert (passed.verdict, Path("starts").read_text()) == ("passed", "x")
    assert "510 of the 510" in passed.covers


def test_count_regex():
    regex = r"^Nodes searched: ([\d,]+)"
    chatty = f"print('depth', depth, '\\nNodes searched:', {COUNT}, 'in 3 ms\\n12', flush=True)"
    assert result(pipe(chatty, count_regex=re.compile(regex))).faults == ()
    once = "print('depth 1\\nNodes searched: 7 in 3 ms\\n12')"
    assert result(command(once, count_regex=regex), depth=1).faults == ()
    assert "a count that 'total (.+)' finds" in failure(command(once, count_regex="total (.+)"))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("sys.exit('no board')", "crashed with exit status 1 at depth 1"),
        ("sys.exit()", "ended with no answer"),
        ("print(7 if depth == '1' else 'nodes 49', flush=True)", "give count_regex"),
        ("depth == '1' and print(7, flush=True)", "does it flush"),
    ],
)
@pytest.mark.mostly_slow
def test_a_pipe_that_gives_no_count(answer, words):
    assert words in failure(pipe(answer), timeout=1)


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
@pytest.mark.mostly_slow
def test_a_command_that_gives_no_count(code, words):
    assert words in failure(command(code), timeout=1 if words == "hung" else 60)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("os._exit(3)", "crashed with exit status 3"),
        ("time.sleep(99)", "hung"),
        ("return 7.0", "unreadable"),
        ("random.choice([])", "(theirs.py, line 3, in perft)"),
    ],
)
@pytest.mark.mostly_slow
def test_a_named_function_that_gives_no_count(body, words):
    Path("theirs.py").write_text(f"import os, random, time\ndef perft(fen, depth):\n    {body}\n")
    assert words in failure("theirs:perft", timeout=1 if words == "hung" else 60)


@pytest.mark.parametrize("frames", [0, 200])
@pytest.mark.slow
def test_a_crash_keeps_its_cause_and_not_the_chatter_of_earlier_answers(frames):
    panic = "thread 'main' panicked at src/main.rs:9:5:\nindex out of bounds\n"
    panic += "  at a frame\n" * frames + "note: run with `RUST_BACKTRACE=1`"
    chatter = "print('thinking', file=sys.stderr, flush=True), time.sleep(0.05)"
    answer = f"sys.exit({panic!r}) if depth != '1' else ({chatter}, print(7, flush=True))"
    (fault,) = result(pipe(answer)).faults
    assert "\n    thread 'main' panicked at src/main.rs:9:5:\n    index out of" in str(fault)
    assert "thinking" not in str(fault) and str(fault).count("\n") <= 13
    assert (fault.depth, len(fault.board.pieces())) == (2, 2)


def test_no_shell_sees_the_command():
    text = shlex.join([sys.executable, "-c", "print('nodes: 7')"]) + " {fen} {depth} ; touch made"
    assert (result(bench.Program(text), depth=1).faults, Path("made").exists()) == ((), False)


LISTER = """
import sys, draughts_core as dc
def moves(board):
    return {str(m): dc.apply(board, m).fen() for m in dc.legal_moves(board) if m.origin != 9}
if __name__ == "__main__":
    print("" if sys.argv[1:] else "My engine, version 1", flush=True)
    for line in sys.argv[1:] or sys.stdin:
        print(*map("=".join, moves(dc.Board.from_fen(line)).items()), flush=True)
"""


@pytest.mark.parametrize(
    "moves",
    [
        "mine:moves",
        bench.Program([sys.executable, "mine.py"], pipe=True),
        bench.Program([sys.executable, Path("mine.py"), "{fen}"]),
    ],
)
def test_move_lists_from_another_process(moves):
    Path("mine.py").write_text(LISTER)
    fens = "B:W32:B9", "B:W32:B1", "W:W:B1"
    report = bench.run(bench.Generator("mine", moves=moves), positions=fens, table="start")
    (fault,) = report.generators[0].faults
    assert [str(move) for move in fault.missing] == ["9-13", "9-14"]


SLEEP = "import time; time.sleep(600)"


@pytest.mark.parametrize(
    "keywords",
    [
        {"perft": "stuck:answer"},
        {"perft": "hanging:answer"},
        {"moves": "hanging:answer"},
        {"perft": pipe(first=SLEEP)},
        {"perft": command(SLEEP)},
    ],
)
@pytest.mark.mostly_slow
def test_seconds_ends_a_generator_in_mid_answer(keywords):
    Path("hanging.py").write_text(SLEEP)
    Path("stuck.py").write_text(f"def answer(fen, depth): {SLEEP}")
    report = bench.run(bench.Generator("stuck", **keywords), seconds=0.7, timeout=600)
    assert (report.passed, report.generators[0].verdict) == (False, "cut short")
    assert ElementTree.fromstring(report.to_junit()).find(".//skipped") is not None


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"command": 7}, TypeError, "command must be"),
        ({"command": "prog", "pipe": "yes"}, TypeError, "pipe must be"),
        ({"command": "prog", "count_regex": "("}, dc.DraughtsError, "is not valid"),
        ({"command": "prog", "count_regex": "nodes"}, dc.DraughtsError, "needs one group"),
    ],
)
def test_a_bad_program(options, error, words):
    with pytest.raises(error, match=words):
        bench.Program(**options)
