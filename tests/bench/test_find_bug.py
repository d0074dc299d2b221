import pickle

import pytest
from helpers import ROOT, board

import draughts_core as dc
from draughts_core import bench

SOURCE = (ROOT / "examples" / "my_generator.py").read_text(encoding="utf-8")
FAULTS = {
    "none": ("", ""),
    "optional captures": ("return captures or [", "return captures + ["),
    "men jump backwards": ("for down, right in ways(piece):", "for down, right in ways('B'):"),
    "a jump goes on after crowning": ("[] if crowned else ", ""),
}


def generator(fault):
    right, wrong = FAULTS[fault]
    assert right in SOURCE
    namespace = {"__name__": "planted"}
    exec(SOURCE.replace(right, wrong), namespace)
    return namespace["perft"]


def test_a_right_generator_has_no_bug():
    for table in bench.tables():
        if table.board.rules == dc.ENGLISH:
            assert bench.find_bug(generator("none"), table.board, 3) is None


@pytest.mark.parametrize(
    ("fault", "start", "depth", "path", "expected", "found"),
    [
        ("optional captures", dc.Board(), 5, ["9-13", "22-17"], 1, 8),
        ("men jump backwards", board("W:W19:B18,1"), 4, ["19-15"], 4, 1),
        ("a jump goes on after crowning", board("W:W29,26:B21,1"), 4, ["29-25"], 2, 0),
    ],
)
def test_a_planted_fault_is_found_where_it_first_shows(fault, start, depth, path, expected, found):
    bug = bench.find_bug(generator(fault), start, depth)
    assert list(map(str, bug.path)) == path
    for move in bug.path:
        start = dc.apply(start, move)
    assert bug.board == start
    assert (bug.expected, bug.found) == (expected, found)
    assert all(str(part) in str(bug) for part in (start, start.fen(), *dc.legal_moves(start)))
    assert pickle.loads(pickle.dumps(bug)) == bug


@pytest.mark.parametrize(
    ("counter", "words"),
    [
        (lambda fen, depth: 1 // 0, "crashed at depth 1 of B:W21.*ZeroDivisionError"),
        (lambda fen, depth: "7", "unreadable answer"),
        (lambda fen, depth: None, "unreadable answer"),
    ],
)
def test_a_counter_that_gives_no_count(counter, words):
    with pytest.raises(bench.CounterError, match=words):
        bench.find_bug(counter, dc.Board(), 2)


def test_every_table_names_its_source():
    assert {table.board.rules.name for table in bench.tables() if table.source} == {*dc.RULE_SETS}
