"""Windows' shells leave ``*.pdn`` to the program."""

import os
import subprocess
from pathlib import Path

import pytest
from helpers import COMMAND


@pytest.fixture(autouse=True)
def games(cli):
    Path("club [1]").mkdir()
    for name, text in {"b": "9-13 *", "a": "11-15 *", "club [1]/c": "11-19 *"}.items():
        Path(f"{name}.pdn").write_text(text)


def test_the_files_that_match_are_read_in_order(cli):
    assert cli("validate", "*.pdn").out.startswith("2 games in 2 files")
    assert cli("format", "?.pdn").out == "1. 11-15 *\n\n1. 9-13 *\n"


def test_a_bracket_is_part_of_a_name(cli):
    assert "11-19 is illegal" in cli("validate", Path("club [1]", "*.pdn")).out


def test_a_pattern_that_matches_nothing_is_named_and_the_rest_is_read(cli):
    ran = cli("validate", "*.txt", "a.pdn")
    assert (ran.status, "*.txt: no file matches" in ran.err, "1 valid" in ran.out) == (
        2,
        True,
        True,
    )


def test_a_command_that_takes_one_file(cli):
    assert cli("show", "a*") == cli("show", "a.pdn")
    assert "matches a.pdn, b.pdn" in cli("show", "*.pdn").err


@pytest.mark.skipif(os.name == "nt", reason="no name has a star here")
def test_a_file_with_a_star_in_its_name_is_itself(cli):
    Path("*.pdn").write_text("10-14 *")
    assert cli("format", "*.pdn").out == "1. 10-14 *\n"


@pytest.mark.parametrize("command", ["find", "format", "review", "stats"])
def test_the_file_that_standard_output_goes_to_is_not_read(tmp_path, command):
    (file := tmp_path / "a.pdn").write_text("11-15 *\n")
    with file.open("ab") as output:
        ran = subprocess.run([*COMMAND, command, file], stdout=output, stderr=subprocess.PIPE)
    assert (ran.returncode, b"it is the output too" in ran.stderr) == (2, True)
    assert file.read_text() == "11-15 *\n"
