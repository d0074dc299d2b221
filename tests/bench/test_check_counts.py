"""The conformance check, tried on a right generator and on many with one fault each."""

import pickle
import re

import pytest
from bench.planted import EVERY_LANDING, FAULTS, generator, on_one_back_end, planted, sampled
from helpers import ROOT, board

import draughts_core as dc
from draughts_core import bench


def bug_of(game, fault):
    return bench.check(generator(game, *FAULTS[game][fault]), rules=dc.RULE_SETS[game])


@on_one_back_end
@pytest.mark.parametrize("game", [sampled(game, slow=game == "english") for game in FAULTS])
def test_a_right_generator_passes(game):
    assert bench.check(generator(game), rules=dc.RULE_SETS[game]) is None


SAMPLE = [
    ("english", "a capture to 32 does not crown"),
    ("english", "a flag stays on 18"),
    ("english", "a list of 32"),
    ("english", "a ring of Black's counts once"),
    ("english", "steps from 7 are repeated"),
    ("international", "a ring of four counts twice"),
    ("english", "a lost position is a leaf"),
    ("international", "merged by ends alone"),
    ("international", "victims leave at once"),
    ("russian", "d8 does not crown in passing"),
    ("frisian", "a king is worth two men"),
]


@on_one_back_end
@pytest.mark.parametrize(("game", "fault"), planted(SAMPLE))
def test_a_planted_fault_is_caught(game, fault):
    bug = bug_of(game, fault)
    assert bug.expected == dc.perft(bug.board, bug.depth) != bug.found
    assert bug.found == generator(game, *FAULTS[game][fault])(bug.board.fen(), bug.depth)


@pytest.mark.parametrize(
    ("fault", "pieces", "words"),
    [
        ("a missing step", 2, "Legal moves: 20-24\nIt counts 0 moves"),
        ("eight jumps", 11, "may lead to a wrong position"),
        ("merged routes", 7, "as with merge_routes=True"),
        ("Black always moves", 2, "the side to move is ignored"),
    ],
)
@pytest.mark.slow
def test_the_position_is_shrunk_and_the_cause_named(fault, pieces, words):
    bug = bug_of("english", fault)
    assert len(bug.board.pieces()) <= pieces
    assert words in str(pickle.loads(pickle.dumps(bug)))


@pytest.mark.exhaustive
@on_one_back_end
def test_a_route_for_every_landing_square_is_no_fault_and_hides_none():
    assert bench.check(generator("russian", *EVERY_LANDING), rules=dc.RUSSIAN) is None
    faulty = generator("russian", *EVERY_LANDING, FAULTS["russian"]["the most pieces"])
    assert "the most pieces must" in bench.check(faulty, rules=dc.RUSSIAN).cause


@pytest.mark.parametrize("fault", ["a missing jump", "a step round the edge", "no ring"])
def test_no_cause_is_guessed(fault):
    assert bug_of("english", fault).cause is None


@pytest.mark.slow
@on_one_back_end
def test_a_generator_need_not_read_a_run_from_the_fen():
    def counter(fen, depth):
        return dc.perft(dc.Board.from_fen(fen.partition(":+")[0], rules=dc.FRYSK), depth)

    assert bench.check(counter, rules=dc.FRYSK) is None


def test_counts_that_vary_are_named_as_that():
    answers = iter(range(1000, 2000))
    assert "another count" in bench.check(lambda fen, depth: next(answers)).cause


def test_bad_arguments():
    with pytest.raises(TypeError, match="counter must be a function"):
        bench.check("my:perft")
    with pytest.raises(TypeError, match="rules"):
        bench.check(len, rules="english")
    with pytest.raises(bench.CounterError, match="crashed"):
        bench.check(len)


def test_a_crash_is_shrunk_and_has_its_file_and_line():
    crashing = generator("english", "    found, far =", "    [0, 0][len(taken)]\n    found, far =")
    with pytest.raises(bench.CounterError, match=r"IndexError.*, line \d+, in jumps") as caught:
        bench.check(crashing)
    depth, fen = re.search(r"at depth (\d+) of (\S+):", str(caught.value)).groups()
    assert (depth, len(board(fen).pieces())) == ("1", 3)
    with pytest.raises(IndexError):
        crashing(fen, 1)


EXAMPLE = (ROOT / "examples" / "my_generator.py").read_text(encoding="utf-8")
EXAMPLE_FAULTS = {
    "none": ("", ""),
    "optional captures": ("return captures or [", "return captures + ["),
    "men jump backwards": ("for down, right in ways(piece):", "for down, right in ways('B'):"),
    "a jump goes on after crowning": ("[] if crowned else ", ""),
}


def example(fault):
    right, wrong = EXAMPLE_FAULTS[fault]
    assert right in EXAMPLE
    namespace = {"__name__": "planted"}
    exec(EXAMPLE.replace(right, wrong), namespace)
    return namespace["perft"]


def test_a_right_generator_has_no_bug():
    for table in bench.tables():
        if table.board.rules == dc.ENGLISH:
            assert bench.find_bug(example("none"), table.board, 3) is None


@pytest.mark.parametrize(
    ("fault", "start", "depth", "path", "expected", "found"),
    [
        ("optional captures", dc.Board(), 5, ["9-13", "22-17"], 1, 8),
        ("men jump backwards", board("W:W19:B18,1"), 4, ["19-15"], 4, 1),
        ("a jump goes on after crowning", board("W:W29,26:B21,1"), 4, ["29-25"], 2, 0),
    ],
)
def test_a_planted_fault_is_found_where_it_first_shows(fault, start, depth, path, expected, found):
    bug = bench.find_bug(example(fault), start, depth)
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


def test_a_crash_is_not_shrunk_into_another():
    def counter(fen, depth):
        if len(board(fen).pieces()) < 24:
            raise KeyError("this one takes only full boards")
        return 7 // (depth == 1)

    (fault,) = bench.run(bench.Generator("f", perft=counter), table="start").generators[0].faults
    assert (fault.board, fault.depth, "ZeroDivisionError" in fault.cause) == (dc.Board(), 2, True)
