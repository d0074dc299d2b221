import json
import runpy
import subprocess
import sys

import pytest
from helpers import ROOT, board

import draughts_core as dc

EXAMPLES = ROOT / "examples"


def load(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def test_click_to_move():
    example = load("click_to_move")
    state = json.dumps({"board": board("B:W8,16:B3,1").to_dict(), "path": []})
    seen = []
    for square in (1, 3, 7, 3, 12, 19, 19):
        state = example["click"](state, square)
        seen.append(example["view"](state)["clickable"])
    assert seen == [[3], [12], [3], [12], [19], [], []]
    assert example["view"](state)["status"] == "Black wins: White has no pieces left"


def test_the_search_gives_one_man_for_two():
    start = board("W:W22,23,27,32:B1,14,15")
    example = load("search")
    values = {str(m): -example["value"](dc.apply(start, m), 3, {}) for m in dc.legal_moves(start)}
    assert str(example["best_move"](start, 4)) == max(values, key=values.get) == "23-18"


def test_opening_statistics(tmp_path, capsys):
    file = tmp_path / "games.pdn"
    file.write_text("11-15 22-18 1-0\n11-15 22-18 1/2-1/2\n9-13 22-18 0-1\n9-13 * 9-19 1-0")
    assert load("openings")["openings"](str(file)) == {
        "11-15 22-18": {"Black": 1, "Draw": 1},
        "9-13 22-18": {"White": 1},
    }
    assert "9-19 is illegal" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["click_to_move", "search", "openings"])
def test_each_example_runs_as_a_program(name):
    words = [sys.executable, EXAMPLES / f"{name}.py", EXAMPLES / "sample.pdn"]
    assert subprocess.run(words, capture_output=True, text=True, check=True).stdout
