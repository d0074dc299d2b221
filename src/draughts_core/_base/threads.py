"""Numbered tasks, done side by side and reported in order."""

import contextlib
import threading
import time
from collections.abc import Callable, Generator, Sequence
from typing import Generic, TypeVar

from draughts_core._base import signals

Done = TypeVar("Done")

#: Does the task with some number. It may give up once the event is set.
Worker = Callable[[int, threading.Event], Done]

_POLL = 0.1  # seconds; on Windows Ctrl-C does not end a wait
_TIME_TO_STOP = 1.0  # a thread that takes longer cannot be ended, and is left behind


def run_in_order(
    workers: Sequence[Worker[Done]],
    count: int,
    report: Callable[[int, Done], None],
    abort: Callable[[], None],
) -> None:
    """Share tasks among workers, and report each in the caller's thread.

    After Ctrl-C or a worker's error, those that were done ahead of their turn are reported too.

    :param abort: ends whatever the workers are waiting for.
    """
    if len(workers) == 1:  # with no thread, Ctrl-C reaches even a function that hangs
        never = threading.Event()
        for number in range(count):
            report(number, workers[0](number, never))
        return
    pool: _Pool[Done] = _Pool(count)
    try:
        with pool.running(workers, abort):
            for number in range(count):
                if not pool.wait_for(number):
                    break
                report(number, pool.done.pop(number))
    except KeyboardInterrupt as interrupt:
        pool.errors.insert(0, interrupt)
    for number in sorted(pool.done):
        report(number, pool.done.pop(number))
    if pool.errors:
        raise pool.errors[0]


class _Pool(Generic[Done]):
    def __init__(self, count: int) -> None:
        self.done: dict[int, Done] = {}
        self.errors: list[BaseException] = []
        self._numbers = iter(range(count))
        self._changed = threading.Condition()
        self._stop = threading.Event()

    @contextlib.contextmanager
    def running(
        self, workers: Sequence[Worker[Done]], abort: Callable[[], None]
    ) -> Generator[None, None, None]:
        """Give each worker a thread for the time of a block."""
        threads = []
        try:
            for worker in workers:
                thread = threading.Thread(target=self._work, args=[worker], daemon=True)
                thread.start()
                threads.append(thread)
            yield
        except BaseException:
            self._end(threads, abort)
            raise
        self._end(threads, abort if self.errors else lambda: None)

    def wait_for(self, number: int) -> bool:
        """Wait until a task is done, or some worker has failed. Tell whether all is well."""
        with self._changed:
            while number not in self.done and not self.errors:
                self._changed.wait(_POLL)
            return not self.errors

    def _end(self, threads: list[threading.Thread], abort: Callable[[], None]) -> None:
        with signals.deferred():
            with self._changed:
                self._stop.set()
            abort()
            deadline = time.monotonic() + _TIME_TO_STOP
            for thread in threads:
                thread.join(max(deadline - time.monotonic(), 0))

    def _work(self, worker: Worker[Done]) -> None:
        try:
            while (number := self._take()) is not None:
                result = worker(number, self._stop)
                with self._changed:
                    if not self._stop.is_set():  # or else the abort may have decided it
                        self.done[number] = result
                        self._changed.notify()
        except BaseException as error:
            with self._changed:
                if not self._stop.is_set():
                    self.errors.append(error)
                    self._changed.notify()

    def _take(self) -> int | None:
        with self._changed:
            return None if self._stop.is_set() else next(self._numbers, None)
