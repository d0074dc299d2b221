"""A run as text, Markdown, JSON and JUnit XML."""

import json
from xml.etree import ElementTree

from bench.planted import RIGHT, SMALL, WRONG, paths
from helpers import needs_kernel

from draughts_core import bench
from draughts_core.bench._reports import _times


def crash(fen, depth):
    raise ValueError("\x1b[2J <b>no</b> ]]> \0\n```")


def test_the_summary_comes_first_and_our_code_path_is_left_out():
    text = str(bench.run(RIGHT, WRONG, **SMALL))
    heading, first, second, *_ = text.splitlines()
    assert heading.split()[:2] == ["generator", "verdict"]
    assert first.split()[:3] == ["right", "partly", "checked"]
    assert second.split() == ["wrong", "failed", "counts", "-", "-", "-"]
    assert "code path" not in text
    assert "code path" in str(bench.run(**SMALL))


def test_a_fault_is_fields_and_still_text():
    lister = bench.Generator("lister", moves=lambda b: {"14x23": b.fen(), "14-17": None})
    generators = WRONG, bench.Generator("crash", perft=crash), lister
    run = bench.run(*generators, positions=["B:W18:B14"], **SMALL).to_dict()
    assert json.loads(json.dumps(run)) == run
    wrong, crashed, listed = (each["faults"][0] for each in run["generators"])
    assert (wrong["kind"], wrong["cause"]) == ("wrong count", "a capture may be declined")
    assert wrong["found"] > wrong["expected"] == len(wrong["legal_moves"])
    assert wrong["fen"] in wrong["text"]
    assert (crashed["kind"], crashed["depth"], crashed["fen"]) == ("no count", 1, "B:W18:B14")
    assert (listed["kind"], listed["extra"]) == ("wrong moves", ["14-17"])
    assert listed["misplayed"] == [{"move": "14x23", "expected": "W:W:B23", "found": "B:W18:B14"}]


def test_a_users_text_stays_text():
    name = "a|b <i>*c*</i> [d](e)\x1b[31m\n# f\udcff"
    report = bench.run(bench.Generator(name, perft=crash), RIGHT, **SMALL)
    assert str(report).replace("\n", "").isprintable()
    markdown = report.to_markdown().splitlines()
    assert markdown[2].startswith(
        r"| a\|b \<i\>\*c\*\</i\> \[d\](e)\\x1b\[31m\\n\# f\\udcff | failed |"
    )
    assert [line[:4] for line in markdown if "<b>" in line] == ["    "]
    (suite,) = ElementTree.fromstring(report.to_junit())
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert suite[0].get("name").startswith("a|b <i>")
    assert "<b>no</b> ]]>" in suite[0].find("failure").text


def test_our_own_run_as_markdown_and_junit():
    report = bench.run(**SMALL)
    assert "| english | start | apart | 3 | 302 |" in report.to_markdown()
    assert ElementTree.fromstring(report.to_junit())[0][0].get("name") == "draughts_core"


def test_a_ratio_has_three_significant_digits():
    ratios = 0.004321, 0.9996, 12.04, 43079
    assert [*map(_times, ratios)] == ["0.00432x", "1.00x", "12.0x", "43,100x"]


@needs_kernel
def test_markdown_says_what_a_pass_stands_for():
    markdown = bench.run(bench.Generator("mine", moves=paths)).to_markdown()
    details = markdown.partition("### mine: passed\n\n")[2].splitlines()
    headings = [line.split(":")[0].strip() for line in details[:4]]
    assert headings == ["Conventions", "Move lists", "Covered", "Not covered"]
