"""One run of several generators: their verdicts, conventions and speeds."""

import pickle
import sys

import pytest
from bench.planted import RIGHT, SMALL, WRONG, counting, paths, playing, taking
from helpers import board, needs_kernel

import draughts_core as dc
from draughts_core import bench
from draughts_core.bench import _run, _tables
from draughts_core.bench._conventions import Convention
from draughts_core.bench._drivers import Deadline

MERGING = dc.ENGLISH.with_options(merge_routes=True)
MERGES = bench.Generator("merging", perft=counting(MERGING))


def test_every_generator_gets_its_verdict_whatever_the_others_do():
    crashing = bench.Generator("crashing", perft=lambda fen, depth: 1 // 0)
    missing = bench.Generator("missing", perft=bench.Program("/no/such/engine", pipe=True))
    unloaded = bench.Generator("unloaded", moves="no_such_module:moves")
    report = bench.run(crashing, missing, unloaded, WRONG, RIGHT, depth=2)
    verdicts = [each.verdict for each in report.generators]
    assert verdicts == ["failed", "not run", "not run", "failed", "passed"]
    assert [bool(each.faults) for each in report.generators] == [True] * 4 + [False]
    assert [each.leaves_per_second is None for each in report.generators] == [True] * 4 + [False]
    assert not report.passed
    assert {report, pickle.loads(pickle.dumps(report))} == {report}


def test_with_no_generator_ours_is_timed():
    report = bench.run(**SMALL)
    (ours,) = report.generators
    assert report.passed
    assert ours.leaves_per_second == 2 * 302 / sum(row.seconds for row in ours.results)


def test_generators_are_timed_on_the_same_work_and_the_ratios_follow_the_speeds(clock):
    fast = taking(clock, "fast", lambda depth, leaves: leaves * 1e-5)
    slow = taking(clock, "slow", lambda depth, leaves: leaves * 28e-5)
    first, second = bench.run(fast, slow, table="start").generators
    (deep,), (shallow,) = first.results, second.results
    assert deep.checked_depth > shallow.checked_depth == shallow.depth == deep.depth == 4
    assert deep.seconds == shallow.seconds
    assert first.leaves_per_second == pytest.approx(1e5)
    assert second.ours_over_theirs == pytest.approx(28 * first.ours_over_theirs)
    assert "no fault to the depths that its speed allowed" in second.notes[0]


@pytest.mark.parametrize("times", [(1, 2, 3), (3, 1, 2), (3, 2, 1)])
def test_repeat_keeps_the_fastest_time(clock, times):
    left = list(times)
    theirs = taking(clock, "uneven", lambda depth, leaves: left.pop() if depth == 3 else 0.001)
    (row,) = bench.run(theirs, repeat=3, **SMALL).generators[0].results
    assert (row.their_seconds, left) == (pytest.approx(1), [])


def test_short_work_of_ours_is_timed_again_and_again(monkeypatch):
    depths = []
    monkeypatch.setattr(_run, "_TIMING_SECONDS", 600)
    monkeypatch.setattr(_tables, "perft", lambda b, n, **_: depths.append(n) or dc.perft(b, n))
    bench.run(RIGHT, **SMALL)
    assert depths.count(3) == 50


def test_a_speed_that_is_mostly_overhead_is_called_rough(clock):
    steady = taking(clock, "steady", lambda depth, leaves: leaves * 1e-5)
    chatty = taking(clock, "chatty", lambda depth, leaves: 0.01 + leaves * 1e-5)
    results = bench.run(steady, chatty, **SMALL).generators
    assert ["is rough" in each.notes[0] for each in results] == [False, True]


def test_a_count_that_changes_when_it_is_timed_again_is_a_fault():
    answers = iter([302, 301])
    fickle = bench.Generator("f", perft=lambda f, n: next(answers) if n == 3 else RIGHT.perft(f, n))
    (result,) = bench.run(fickle, repeat=2, **SMALL).generators
    assert (result.verdict, result.leaves_per_second) == ("failed", None)


def test_functions_that_list_moves_are_timed_beside_one_figure_of_ours():
    def with_positions(position):
        return {move: dc.apply(position, move) for move in dc.legal_moves(position)}

    script = "import sys\nfor line in sys.stdin: print('1-5 1-6', flush=True)"
    sources = paths, with_positions, bench.Program([sys.executable, "-c", script], pipe=True)
    listers = [bench.Generator(str(n), moves=each) for n, each in enumerate(sources)]
    *functions, program = bench.run(*listers, positions=["B:W32:B1"], **SMALL).generators
    first, second = (each.leaves_per_second * each.ours_over_theirs for each in functions)
    assert first == pytest.approx(second)
    assert (program.verdict, program.leaves_per_second) == ("partly checked", None)


@needs_kernel
def test_a_generator_with_both_forms_is_checked_by_both_and_timed_by_its_counts():
    lax = playing(dc.ENGLISH.with_options(forced_capture=False))
    pairs = (RIGHT, paths), (WRONG, paths), (RIGHT, lax), (WRONG, lax)
    both = [bench.Generator(str(n), perft=g.perft, moves=m) for n, (g, m) in enumerate(pairs)]
    results = bench.run(*both, depth=2).generators
    kinds = [[type(fault) for fault in each.faults] for each in results]
    assert kinds == [[], [bench.Bug], [bench.Fault], [bench.Fault, bench.Bug]]
    assert (results[0].asked_for, len(results[0].results)) == ("counts", 5)


@needs_kernel
def test_counts_and_move_lists_must_follow_one_convention():
    theirs = bench.Generator("both", perft=MERGES.perft, moves=paths)
    (result,) = bench.run(theirs, depth=2).generators
    assert result.faults[0].cause.endswith("as with merge_routes=True")
    assert "must follow one convention" in result.notes[0]


def test_a_convention_is_found_out():
    results = bench.run(MERGES, RIGHT, **SMALL).generators
    assert [each.conventions for each in results] == [(Convention.MERGED,), (Convention.APART,)]
    assert [each.results[0].merge_routes for each in results] == [True, False]


@needs_kernel
@pytest.mark.parametrize("keywords", [{"merge_routes": True}, {"rules": MERGING, "table": None}])
def test_a_convention_that_is_asked_for_is_required(keywords):
    merging, apart = bench.run(MERGES, RIGHT, **SMALL | keywords).generators
    assert (merging.faults, apart.verdict, apart.conventions) == ((), "failed", ())


def test_no_convention_is_reported_that_was_not_shown():
    only_the_start = bench.Generator("start", perft=lambda fen, depth: (7, 49, 302)[depth - 1])
    lister = bench.Generator("lister", moves=paths)
    deep_bug = bench.Generator("deep", perft=lambda f, n: RIGHT.perft(f, n) + (n == 3))
    results = bench.run(deep_bug, only_the_start, **SMALL).generators
    results += bench.run(lister, positions="B:W32:B1", **SMALL).generators
    assert [each.conventions for each in results] == [(), (), ()]


def test_the_users_positions_are_checked():
    theirs = bench.Generator("k14", perft=lambda f, n: RIGHT.perft(f, n) + ("K14" in f and n == 2))
    (bug,) = bench.run(theirs, positions=[board("W:WK14:B1,2")], **SMALL).generators[0].faults
    assert bug.board.fen().startswith("W:WK14:B")


def test_a_run_that_is_cut_short_keeps_what_it_has_and_is_no_pass(clock):
    theirs = taking(clock, "slowing", lambda depth, leaves: leaves * 10)
    report = bench.run(theirs, seconds=600, **SMALL)
    (result,) = report.generators
    assert (report.passed, result.cut_short, result.results[0].depth) == (False, True, 2)


def test_one_that_ran_out_of_time_does_not_cut_down_the_work_of_the_others(monkeypatch):
    # The first generator's half of the time is up at once.
    monkeypatch.setattr(Deadline, "share", lambda self, part: self if part > 0.5 else Deadline(0))
    late, right = bench.run(MERGES, RIGHT, **SMALL).generators
    assert (late.verdict, right.results[0].depth) == ("cut short", 3)


def test_the_check_goes_on_in_the_time_that_the_tables_leave(monkeypatch):
    (whole,) = bench.run(RIGHT, positions=["B:W32:B1"], **SMALL).generators
    monkeypatch.setattr(_run, "_SHARE_BEFORE_TABLES", 0)
    (paused,) = bench.run(RIGHT, positions=["B:W32:B1"], seconds=600, **SMALL).generators
    assert (paused.verdict, paused.covers) == ("partly checked", whole.covers)


def test_seconds_bounds_our_own_run():
    assert bench.run(depth=30, seconds=0.3).generators[0].verdict == "cut short"


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({}, "needs perft or moves"),
        ({"perft": len, "from_start": True}, "from_start is for moves"),
        ({"perft": bench.Program("prog {fen}")}, "needs {fen} and {depth}"),
        ({"moves": bench.Program("prog {fen} {depth}")}, "needs {fen} and no other"),
        ({"moves": bench.Program("prog {fen}"), "from_start": True}, "needs {moves}"),
        ({"perft": bench.Program("prog {fen}", pipe=True)}, "takes no {fen}"),
        ({"moves": bench.Program("prog {fen}", count_regex="(.)")}, "this program lists moves"),
    ],
)
def test_a_bad_generator(keywords, words):
    with pytest.raises(dc.DraughtsError, match=words):
        bench.Generator("mine", **keywords)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: bench.Generator("mine", perft=7), TypeError, "perft must be"),
        (lambda: bench.run(len), TypeError, "must be Generator"),
        (lambda: bench.run(rules="english"), TypeError, "rules must be"),
        (lambda: bench.run(RIGHT, RIGHT), dc.DraughtsError, "two generators have the name"),
        (lambda: bench.run(seconds=0), dc.DraughtsError, "seconds must be"),
        (lambda: bench.run(RIGHT, jobs=0), dc.DraughtsError, "jobs must be"),
        (lambda: bench.run(table="nowhere"), dc.DraughtsError, "there are start"),
        (lambda: bench.run(fail_below=1), dc.DraughtsError, "give compare"),
        (lambda: bench.run(positions=["B:W32:B1"]), dc.DraughtsError, "none is given"),
    ],
)
def test_a_bad_call(call, error, words):
    with pytest.raises(error, match=words):
        call()
