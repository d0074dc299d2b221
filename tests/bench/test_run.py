"""What bench does for somebody's generator beyond the tables."""

import json
import shlex
import sys
from pathlib import Path

import pytest

SMALL = ("bench", "--table", "start", "--depth", 3)
COUNT = "dc.perft(dc.Board.from_fen(fen, rules=rules), int(depth))"


def pipe(answer=f"print({COUNT}, flush=True)", first="", rules="dc.ENGLISH"):
    code = (
        f"import sys, time, draughts_core as dc\nrules = {rules}\n{first}\n"
        f"for fen, depth in map(str.split, sys.stdin): {answer}"
    )
    return "--pipe", shlex.join([sys.executable, "-c", code])


def test_a_pipe_is_started_once_and_its_start_is_not_timed(cli):
    first = "open('starts', 'a').write('x'); print('Engine 2'); time.sleep(1.5)"
    ran = cli("bench", "--depth", 2, *pipe(first=first), "--json", "--timeout", 1.4)
    run = json.loads(ran.out)
    assert (ran.status, Path("starts").read_text()) == (0, "x")
    assert run["conformance"]["right"] == run["conformance"]["counts"] > 300
    assert "510 of the 510" in run["conformance"]["covers"]


@pytest.mark.slow
def test_a_fault_stops_the_run_and_the_other_way_to_count_routes_is_named(cli):
    merging = pipe(rules="dc.ENGLISH.with_options(merge_routes=True)")
    ran = cli("bench", *merging, "--no-merge-routes")
    assert (ran.status, "as with --merge-routes" in ran.out, "leaves/s" in ran.out) == (
        1,
        True,
        False,
    )
    assert cli("bench", *merging, "--merge-routes", "--depth", 3).out.endswith(
        "5 tables: all counts right\n"
    )


def test_tables_that_are_left_out_are_named(cli):
    assert (
        "Left out: 4 tables"
        in cli("bench", "--rules", "english", "--merge-routes", "--depth", 1).out
    )


def test_a_run_that_was_cut_short_says_so(cli):
    ran = cli("bench", "--table", "start", *pipe(f"time.sleep(0.25); print({COUNT}, flush=True)"))
    assert (ran.status, "right" in ran.out) == (0, False)
    assert "1 cut short for time" in ran.out
    assert "leaves out the conformance check" in ran.out


def test_count_regex(cli):
    regex = "--count-regex", r"Nodes searched: ([\d,]+)"
    chatty = f"print('depth', depth, '\\nNodes searched:', {COUNT}, 'in 3 ms\\n12', flush=True)"
    assert cli(*SMALL, *pipe(chatty), *regex).status == 0
    once = (
        f"import sys, draughts_core as dc; rules = dc.ENGLISH; _, fen, depth = sys.argv; {chatty}"
    )
    command = "--command", shlex.join([sys.executable, "-c", once]) + " {fen} {depth}"
    assert cli(*SMALL, *command, *regex).status == 0
    assert "finds no count" in cli(*SMALL, *command, "--count-regex", r"total (\d+)").out


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("sys.exit('no board')", "crashed with exit status 1 at depth 1"),
        ("sys.exit()", "ended with no answer"),
        ("print(7 if depth == '1' else 'nodes 49', flush=True)", "give --count-regex"),
        ("depth == '1' and print(7, flush=True)", "does it flush"),
    ],
)
def test_a_pipe_that_gives_no_count(cli, answer, words):
    ran = cli(*SMALL, *pipe(answer), "--timeout", 1)
    assert (ran.status, words in ran.out) == (1, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_users_positions(cli, encoding):
    Path("mine.txt").write_bytes(
        '# mine\r\n[FEN "B:W32:B1"]\r\n\r\nW:WK14:B1,2 # a king\r\n'.encode(encoding)
    )
    assert (
        "3 positions of yours"
        in cli(*SMALL, *pipe(), "--fens", "mine.txt", "--fen", "B:W30:B2").out
    )
    ran = cli(*SMALL, *pipe(f"print({COUNT} + ('K14' in fen), flush=True)"), "--fens", "mine.txt")
    assert (ran.status, "goes wrong in W:WK14:B" in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((*pipe(), "--fens", "bad.txt"), "bad.txt, line 2"),
        (("--fen", "B:W32:B1"), "check your generator"),
        (("--count-regex", "(.*)"), "give --command or --pipe"),
        ((*pipe(), "--count-regex", "nodes"), "needs one group"),
        (("--pipe", "prog {fen}"), "takes no {fen}"),
        (("--pipe", ""), "there is no program"),
    ],
)
def test_bad_options(cli, arguments, words):
    Path("bad.txt").write_text("B:W32:B1\nB:W33:B1\n")
    ran = cli("bench", *arguments)
    assert (ran.status, ran.out, words in ran.err) == (2, "", True)
