import threading

import pytest

from draughts_core._base.threads import ThreadPool

PATIENCE = 60  # seconds that pass only if a test fails


@pytest.mark.parametrize("jobs", [1, 3])
def test_tasks_may_be_added_as_results_come(jobs):
    found, stops = {}, []
    with ThreadPool(jobs, lambda task: task * task, lambda: stops.append(1)) as pool:
        pool.submit([1, 2])
        for task, result in pool.results():
            found[task] = result
            pool.submit([task + 2] if task < 4 else [])
    assert (found, stops) == ({1: 1, 2: 4, 3: 9, 4: 16, 5: 25}, [])


def test_one_job_starts_no_thread():
    with ThreadPool(1, lambda _: threading.current_thread(), print) as pool:
        pool.submit([0])
        assert list(pool.results()) == [(0, threading.current_thread())]


def test_an_error_stops_what_runs_and_nothing_more_begins():
    stopped, begun = threading.Event(), []

    def work(task):
        begun.append(task)
        return stopped.wait(PATIENCE) if task == 0 else 1 / 0

    pool = ThreadPool(2, work, stopped.set)
    with pytest.raises(ZeroDivisionError), pool:
        pool.submit(range(9))
        list(pool.results())
    assert (sorted(begun), stopped.is_set()) == ([0, 1], True)
