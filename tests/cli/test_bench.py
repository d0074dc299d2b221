"""Several generators in one run of bench, its reports, saved runs and its time."""

import json
import shlex
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import DATA, ROOT, needs_kernel

from draughts_core.bench import _run
from draughts_core.bench._reports import _times

SMALL = ("bench", "--table", "start", "--depth", 3)
RIGHT, WRONG, CRASH = (("--python", f"theirs:{name}") for name in ("right", "wrong", "crash"))
SOURCE = r"""
import time, draughts_core as dc
def under(rules):
    return lambda fen, depth: dc.perft(dc.Board.from_fen(fen, rules=rules), depth)
right = under(dc.ENGLISH)
wrong = under(dc.ENGLISH.with_options(forced_capture=False))
merging = under(dc.ENGLISH.with_options(merge_routes=True))
def crash(fen, depth):
    raise ValueError("\x1b[2J <b>no</b> ]]> \0\n```")
def moves(board):
    return [move.path for move in dc.legal_moves(board)]
def declining(board):
    rules = dc.ENGLISH.with_options(forced_capture=False)
    return moves(dc.Board.from_fen(board.fen(), rules=rules))
def played(so_far):
    board = dc.Board()
    for move in so_far:
        board = dc.apply(board, move)
    return moves(board)
def stuck(*question):
    time.sleep(600)
def stuck_later(fen, depth):
    return right(fen, depth) if depth < 3 else stuck(fen, depth)
"""


@pytest.fixture(autouse=True)
def theirs(cli):
    Path("theirs.py").write_text(SOURCE)


def verdicts(ran):
    return {each["name"]: each["verdict"] for each in json.loads(ran.out)["generators"]}


def test_every_generator_gets_its_verdict_whatever_the_others_do(cli):
    missing = "--pipe", "/no/such/engine --perft"
    ran = cli(
        "bench", "--depth", 2, "--json", *CRASH, *missing, *WRONG, *RIGHT, "--name", "mine", *WRONG
    )
    assert verdicts(ran) == {
        "theirs:crash": "failed",
        "engine --perft": "not run",
        "theirs:wrong": "failed",
        "mine": "passed",
        "theirs:wrong (2)": "failed",
    }
    assert (ran.status, "there is no program" in ran.err) == (2, True)


def test_the_users_result_comes_first_and_our_code_path_is_left_out(cli):
    ran = cli(*SMALL, *RIGHT, "--name", "mine", *WRONG)
    heading, first, second, *_ = ran.out.splitlines()
    assert (ran.status, heading.split()[:2]) == (1, ["generator", "verdict"])
    assert first.split()[:3] == ["mine", "partly", "checked"]
    assert second.split()[:2] == ["theirs:wrong", "failed"]
    assert "code path" not in ran.out
    assert "code path" in cli(*SMALL).out


def test_a_fault_is_fields_and_still_text(cli):
    run = json.loads(cli("bench", *WRONG, *CRASH, "--json").out)
    (wrong,), (crash,) = (each["faults"] for each in run["generators"])
    assert (wrong["kind"], wrong["cause"]) == ("wrong count", "a capture may be declined")
    assert wrong["found"] > wrong["expected"] == len(wrong["legal_moves"])
    assert wrong["fen"] in run["conformance"]["fault"] == wrong["text"]
    assert (crash["kind"], crash["depth"], crash["fen"][:5]) == ("no count", 1, "B:W21")


def test_a_users_text_stays_text(cli):
    name = "a|b <i>*c*</i> [d](e)\x1b[31m\n# f\udcff"
    arguments = *SMALL, *CRASH, "--name", name, *RIGHT, "--junit", "run.xml"
    assert cli(*arguments).out.replace("\n", "").isprintable()
    markdown = cli(*arguments, "--markdown").out.splitlines()
    assert markdown[2].startswith(
        r"| a\|b \<i\>\*c\*\</i\> \[d\](e)\\x1b\[31m\\n\# f\\udcff | failed |"
    )
    assert [line[:4] for line in markdown if "<b>" in line] == ["    "]
    (suite,) = ElementTree.parse("run.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert suite[0].get("name").startswith("a|b <i>")
    assert "<b>no</b> ]]>" in suite[0].find("failure").text


def test_our_own_run_as_markdown_and_junit(cli):
    ran = cli(*SMALL, "--markdown", "--junit", "run.xml")
    assert "| english | start | apart | 3 | 302 |" in ran.out
    assert ElementTree.parse("run.xml").find(".//testcase").get("name") == "draughts_core"


@pytest.mark.slow
def test_the_way_to_count_routes_is_found_out(cli):
    ran = cli("bench", "--depth", 3, "--python", "theirs:merging", *RIGHT, "--json")
    merging, right = json.loads(ran.out)["generators"]
    assert ran.status == 0
    assert "count once" in merging["conventions"][0]
    assert "count apart" in right["conventions"][0]
    assert {row["merge_routes"] for row in merging["results"]} == {True}


@needs_kernel
def test_every_landing_square_is_no_fault_in_the_tables(cli):
    plain = (ROOT / "tests" / "bench" / "plain.py").read_text()
    plain = plain.replace('"english"', '"international"', 1).replace("way == barred", "False")
    Path("plain.py").write_text(plain.replace("if SIZE == 10:", "if False:"))
    arguments = "--rules", "international", "--table", "woldouby", "--depth", 9, "--json"
    ran = cli("bench", "--python", "plain:perft", *arguments)
    (generator,) = json.loads(ran.out)["generators"]
    (row,) = generator["results"]
    assert (ran.status, "every landing square" in generator["conventions"][0]) == (0, True)
    assert row["their_leaves"] == row["expected"] > row["leaves"]


def saved_with(cli, *arguments, theirs=1.0, ours=1.0, named=True):
    """Save a run, with its times made so much longer that no machine's noise matters."""
    run = json.loads(cli(*SMALL, *arguments, "--json").out)
    if not named:
        del run["generators"]
    for holder in (run, *run.get("generators", ())):
        for row in holder["results"]:
            row["seconds"] *= ours
            row["their_seconds"] = row["their_seconds"] and row["their_seconds"] * theirs
    Path("run.json").write_text(json.dumps(run))
    return "--compare", "run.json", "--fail-below", 0.9


@pytest.mark.parametrize("named", [True, False])
def test_compare_goes_by_the_users_speed(cli, named):
    ran = cli(*SMALL, *RIGHT, *saved_with(cli, *RIGHT, theirs=1e-9, ours=1e9, named=named))
    assert (ran.status, "too slow" in ran.out, "below 0.9" in ran.out) == (1, True, True)
    faster = saved_with(cli, *RIGHT, theirs=1e9, ours=1e-9, named=named)
    assert cli(*SMALL, *RIGHT, "--name", "renamed", *faster).status == 0
    # A slower generator stops at a lesser depth, and must not get away by that.
    slower = saved_with(cli, *RIGHT, theirs=1e-9, named=named)
    assert "below 0.9" in cli(*SMALL, "--depth", 2, *RIGHT, *slower).out


def test_fail_below_goes_by_our_speed_in_our_own_run(cli):
    assert cli(*SMALL, *saved_with(cli, ours=1e9)).status == 0
    assert cli(*SMALL, *saved_with(cli, ours=1e-9)).status == 1


def test_generators_are_matched_by_name_and_one_that_was_not_saved_is_no_pass(cli):
    old, new = (*RIGHT, "--name", "old"), (*RIGHT, "--name", "new")
    ran = cli(*SMALL, *new, *old, *saved_with(cli, *old, theirs=1e9), "--json")
    assert (ran.status, verdicts(ran)) == (1, {"new": "too slow", "old": "partly checked"})


def test_a_stored_run_of_several_generators_opens(cli):
    stored = DATA / "stored" / "bench-v1-generators.json"
    names = *RIGHT, "--name", "function", *RIGHT, "--name", "program"
    run = json.loads(cli(*SMALL, *names, "--compare", stored, "--json").out)
    assert [each["now_over_saved"] > 0 for each in run["generators"]] == [True, True]
    before = json.loads(stored.read_bytes())
    assert run.keys() >= before.keys()
    assert run["generators"][0].keys() >= before["generators"][0].keys()


@pytest.mark.parametrize("kind", ["--python", "--pipe", "--command"])
def test_seconds_ends_a_generator_in_mid_answer(cli, kind):
    sleeper = shlex.join([sys.executable, "-c", "import time; time.sleep(600)"])
    text = {"--python": "theirs:stuck", "--pipe": sleeper, "--command": sleeper + " {fen} {depth}"}
    ran = cli("bench", kind, text[kind], "--seconds", 1, "--timeout", 600, "--junit", "run.xml")
    assert (ran.status, "Cut short by --seconds" in ran.out, "passed" in ran.out) == (
        1,
        True,
        False,
    )
    assert ElementTree.parse("run.xml").find(".//skipped") is not None


def test_a_run_that_is_cut_short_keeps_what_it_has_and_is_no_pass(cli):
    ran = cli(*SMALL, "--python", "theirs:stuck_later", "--seconds", 4, "--json")
    run = json.loads(ran.out)
    assert (ran.status, run["cut_short"], run["results"][0]["depth"]) == (1, True, 2)
    assert verdicts(ran) == {"theirs:stuck_later": "cut short"}


def test_the_check_goes_on_in_the_time_that_the_tables_leave(cli, monkeypatch):
    arguments = *SMALL, *RIGHT, "--fen", "B:W32:B1", "--json"
    whole = json.loads(cli(*arguments).out)["conformance"]
    monkeypatch.setattr(_run, "_SHARE_OF_THE_CHECK", 0)
    ran = cli(*arguments, "--seconds", 600)
    assert (ran.status, json.loads(ran.out)["conformance"]) == (0, whole)


def test_seconds_bounds_our_own_run(cli):
    assert "Cut short by --seconds" in cli("bench", "--depth", 30, "--seconds", 0.3).out


def test_generators_that_list_moves(cli):
    both = "--python", "theirs:moves", "--python", "theirs:declining"
    arguments = *SMALL, "--fen", "B:W14,32:B1,9", "--moves", *both
    ran = cli(*arguments, "--json")
    right, wrong = json.loads(ran.out)["generators"]
    assert (ran.status, right["faults"], right["results"]) == (1, [], [])
    assert (right["asked_for"], right["leaves"]) == ("moves", 1)
    assert (wrong["faults"][0]["kind"], wrong["verdict"]) == ("wrong moves", "failed")
    assert "Extra: " in cli(*arguments).out


def test_a_program_that_lists_moves_gets_no_speed(cli):
    script = "import sys\nfor line in sys.argv[1:] or sys.stdin: print('1-5 1-6', flush=True)"
    program = shlex.join([sys.executable, "-c", script])
    arguments = *SMALL, "--fen", "B:W32:B1", "--fen", "B:W31:B1", "--moves"
    arguments += "--pipe", program, "--command", program + " {fen}"
    alone = cli(*arguments).out
    assert ("leaves a second" in alone, "gets no speed" in alone) == (False, True)
    arguments += "--python", "theirs:moves"
    assert "includes its adapter" in cli(*arguments, "--markdown").out
    generators = json.loads(cli(*arguments, "--json").out)["generators"]
    for key in ("leaves_per_second", "ours_over_theirs"):
        assert [each[key] is None for each in generators] == [True, True, False]


def test_a_ratio_has_three_significant_digits():
    ratios = 0.004321, 0.9996, 12.04, 43079
    assert [*map(_times, ratios)] == ["0.00432x", "1.00x", "12.0x", "43,100x"]


@needs_kernel
def test_markdown_says_what_a_pass_stands_for(cli):
    ran = cli("bench", "--moves", "--markdown", "--python", "theirs:moves")
    details = ran.out.partition("### theirs:moves: passed\n\n")[2].splitlines()
    assert [line.split(":")[0].strip() for line in details] == [
        "Conventions",
        "Covered",
        "Not covered",
    ]


def test_compare_goes_by_the_speed_of_move_lists(cli):
    arguments = *SMALL, "--fen", "B:W32:B1", "--moves", "--python", "theirs:moves"
    run = json.loads(cli(*arguments, "--json").out)
    for speed, status in ((1e15, 1), (1e-6, 0)):
        run["generators"][0]["leaves_per_second"] = speed
        Path("run.json").write_text(json.dumps(run))
        assert cli(*arguments, "--compare", "run.json", "--fail-below", 1).status == status


@pytest.mark.slow
def test_from_start_is_for_the_generator_before_it_or_for_all(cli):
    played = "--python", "theirs:played"
    ran = cli("bench", "--depth", 2, *played, "--from-start", *RIGHT, "--json")
    kinds = [(each["asked_for"], each["verdict"]) for each in json.loads(ran.out)["generators"]]
    assert kinds == [("moves", "passed"), ("counts", "passed")]
    ran = cli("bench", "--from-start", *played, *played, "--json")
    assert list(verdicts(ran).values()) == ["passed", "passed"]


@pytest.mark.parametrize("flags", [(), ("--moves",)])
def test_seconds_ends_an_import_that_hangs(cli, flags):
    Path("hanging.py").write_text("import time; time.sleep(600)")
    ran = cli("bench", "--python", "hanging:f", *flags, "--seconds", 0.5, "--json")
    assert (ran.status, verdicts(ran)) == (1, {"hanging:f": "cut short"})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--name", "a", *RIGHT), "must follow a --python"),
        ((*RIGHT, "--name", "a", "--name", "b"), "'b' must follow"),
        ((*RIGHT, "--name", "a", *WRONG, "--name", "a"), "two generators have the --name 'a'"),
        ((*RIGHT, "--name", " "), "is empty"),
        (("--fail-below", 0.9), "give --compare"),
        (("--fail-below", "nan"), "is no ratio"),
        (("--moves",), "need a --python"),
        (("--moves", *RIGHT, "--table", "start"), "--table is for counts"),
        ((*RIGHT, "--from-start", "--fen", "B:W32:B1"), "cannot be given a FEN"),
        (("--seconds", 0), "is no time"),
        (("--json", "--markdown"), "give one of them"),
        (("--junit", "nowhere/run.xml"), "no file in an existing folder"),
        ((*RIGHT, "--compare", "ours.json", "--fail-below", 1), "no speed of 'theirs:right'"),
    ],
)
def test_bad_options(cli, arguments, words):
    shutil.copy(DATA / "stored" / "bench-v1.json", "ours.json")
    ran = cli("bench", *arguments)
    assert (ran.status, ran.out, words in ran.err) == (2, "", True)
