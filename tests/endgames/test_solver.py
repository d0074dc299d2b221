"""Tables that are solved in memory."""

import math
import os
import threading
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import posix_only

import draughts_core as dc
from draughts_core import endgames
from draughts_core.endgames import _solver

TINY = dc.ENGLISH.with_options(width=4, height=4)
BALANCE = (0, 2), (0, 1)


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(_solver, "_in_memory", {})
    return _solver.in_memory(TINY).table_of[BALANCE]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    built = endgames.build(tmp_path_factory.mktemp("tiny"), rules=TINY, pieces=3)
    return built._classical.table_of[BALANCE].values(BALANCE)


def watch(monkeypatch, before):
    """Call something at the start of each solve."""
    real = _solver.solve
    monkeypatch.setattr(_solver, "solve", lambda *given: before(given[1]) or real(*given))


def test_threads_share_one_solve_of_just_what_is_needed(table, expected, monkeypatch):
    solved = []
    watch(monkeypatch, solved.append)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(table.values, [BALANCE] * 4)) == {expected}
    assert len(solved) == len(set(solved))
    assert max(sum(one + other) for one, other in solved) == 3


def test_work_that_runs_out_of_time_is_kept(table, expected, monkeypatch):
    solved, ticks = [], iter(range(10**6))
    watch(monkeypatch, solved.append)
    monkeypatch.setattr(_solver, "time", type("Clock", (), {"monotonic": ticks.__next__}))
    calls = 1
    while not table.solve(next(ticks) + 2):  # one step each
        calls += 1
    assert calls > len(solved) == len(set(solved))
    assert table.solve(-math.inf)
    assert table.values(BALANCE) == expected


def test_a_solve_that_was_interrupted_starts_again(table, expected, monkeypatch):
    errors = [KeyboardInterrupt]

    def interrupt(balance):
        if balance == BALANCE and errors:
            raise errors.pop()

    watch(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        table.solve(math.inf)
    assert table.values(BALANCE) == expected


def test_values_of_two_bytes(table, monkeypatch):
    def long_wins(_rules, _balance, _solved, values, _with_draws):
        for part in values:
            part[:] = array("H", [300]) * len(part)
        yield 0

    monkeypatch.setattr(_solver, "solve", long_wins)
    assert table.value(BALANCE, 1) == 300


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_solve_in_mid_step_holds_up_no_timed_thread_and_no_fork(table, expected, monkeypatch):
    parent, is_inside, may_go = os.getpid(), threading.Event(), threading.Event()

    def stall(_balance):
        if os.getpid() == parent:
            is_inside.set()
            may_go.wait(60)

    watch(monkeypatch, stall)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(table.values, BALANCE)
        is_inside.wait(60)
        is_solved = table.solve(_solver.time.monotonic() + 0.01)
        if not (child := os.fork()):
            is_done = table.solve(_solver.time.monotonic() + 30)
            os._exit(0 if is_done and table.values(BALANCE) == expected else 1)
        status = os.waitpid(child, 0)[1]
        may_go.set()
    assert (is_solved, status, slow.result()) == (False, 0, expected)
