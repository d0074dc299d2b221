"""The validate command."""

import json
from pathlib import Path

import pytest
from helpers import DATA, ROOT

CLEAN, ILLEGAL = DATA / "pdn" / "clean.pdn", DATA / "pdn" / "illegal_move.pdn"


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


def test_a_flood_of_errors_is_summed_up_but_each_wrong_move_is_printed(cli):
    lines = cli("validate", "-", stdin='[GameType "55"] *\n11-19 *\n' * 20).out.splitlines()
    assert (len(lines), lines[-2]) == (27, "error: 15 more of this kind [unsupported-rules]")


@pytest.mark.parametrize("form", [[], ["--json"], ["--strict"]])
def test_jobs_give_the_same_output(cli, form):
    arguments = ["validate", DATA / "pdn", "missing.pdn", "-", DATA / "pdn_wild", *form]
    assert cli(*arguments, "--jobs", 2, stdin="11-19") == cli(*arguments, stdin="11-19")
