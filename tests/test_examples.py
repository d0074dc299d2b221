import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT, board, needs_kernel

import draughts_core as dc

EXAMPLES = ROOT / "examples"


def load(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


@needs_kernel
def test_self_play_learns_to_beat_random_play():
    example, rng = load("self_play"), np.random.default_rng(1)
    weights = example["train"](range(600), rng)
    assert example["score_against_random"](0 * weights, 200, rng) < 0.7
    assert example["score_against_random"](weights, 200, rng) > 0.85


def test_the_tree_search_sees_a_win_behind_a_double_jump():
    example, start = load("tree_search"), board("W:W8,9:B5,7")
    batch = dc.ml.Batch.from_boards([start, start.flipped()])
    actions = example["best_actions"](batch, 150, np.random.default_rng(1))
    assert str(dc.ml.move_of(start, actions[:1])) == "8-3" and actions[0] == actions[1]


@needs_kernel
def test_the_tree_search_beats_random_play():
    example, rng = load("tree_search"), np.random.default_rng(1)
    assert example["score_against_random"](12, 20, rng) >= 0.9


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


@pytest.mark.parametrize("name", ["search", "openings"])
def test_each_example_runs_as_a_program(name):
    words = [sys.executable, EXAMPLES / f"{name}.py", EXAMPLES / "sample.pdn"]
    assert subprocess.run(words, capture_output=True, text=True, check=True).stdout


@pytest.mark.slow
def test_the_five_lines_that_check_a_generator(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    code = (ROOT / "docs" / "perft.md").read_text("utf-8").split("```")[1].removeprefix("python")
    namespace = {}
    exec(code, namespace)
    namespace["test_my_generator"]()
    namespace["legal_moves"] = lambda fen: []
    with pytest.raises(AssertionError):
        namespace["test_my_generator"]()


@pytest.mark.slow
def test_the_script_that_times_two_generators(monkeypatch, capsys):
    monkeypatch.chdir(ROOT / "examples")
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "perft.md").read_text("utf-8"), re.S
    )
    assert [len(code.splitlines()) < 10 for code in blocks] == [True, True]
    exec(blocks[1], {})
    _, function, program, *_ = capsys.readouterr().out.splitlines()
    assert re.fullmatch(r"function +partly checked +counts .*x", function)
    assert re.fullmatch(r"program +partly checked +counts .*x", program)
